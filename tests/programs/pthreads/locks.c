/* Two threads take one mutex argv[1] times each. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static long count;

static void *add(void *times) {
    for (long left = atol(times); left > 0; left--) {
        pthread_mutex_lock(&mutex);
        count++;
        pthread_mutex_unlock(&mutex);
    }
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t thread;
    pthread_create(&thread, NULL, add, argv[1]);
    add(argv[1]);
    pthread_join(thread, NULL);
    printf("%ld\n", count);
}
