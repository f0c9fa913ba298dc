#include "keep.h"
#include <pthread.h>
#include <unistd.h>

static _Thread_local volatile int sink;

KEEP void leaf(void) { sink++; }

KEEP void *short_lived(void *unused)
{
    leaf();
    pthread_exit(unused);
}

KEEP void *never_ends(void *started)
{
    pthread_barrier_wait(started);
    for (;;)
        pause();
}

int main(void)
{
    static pthread_barrier_t started;
    pthread_t thread;
    for (int i = 0; i < 200; i++) {
        pthread_create(&thread, 0, short_lived, 0);
        pthread_join(thread, 0);
    }
    pthread_barrier_init(&started, 0, 2);
    pthread_create(&thread, 0, never_ends, &started);
    pthread_barrier_wait(&started);
    usleep(20000);
    return 0;
}
