/* The main thread has 1000 page faults and 20 naps, and a second thread 300 faults. */
#include <pthread.h>

#include "work.h"

KEEP void *worker(void *unused) {
    touch(300);
    return unused;
}

int main(void) {
    pthread_t thread;
    touch(1000);
    nap(20);
    pthread_create(&thread, 0, worker, 0);
    return pthread_join(thread, 0);
}
