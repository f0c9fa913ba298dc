/* Threads that end at any instruction, that die with a mutex, and that outlive the program. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "../keep.h"

static atomic_int rounds;
static pthread_mutex_t mutex;

KEEP void tiny(void) { rounds++; }

static void *spins(void *can_be_cancelled) {
    if (can_be_cancelled) pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;) {
        tiny();
        for (volatile int i = 0; i < 100; i++) {}
    }
}

static void *dies(void *unused) {
    pthread_mutex_lock(&mutex);
    return unused;
}

static pthread_t start(void *can_be_cancelled) {
    pthread_t thread;
    rounds = 0;
    pthread_create(&thread, NULL, spins, can_be_cancelled);
    while (rounds < 100) usleep(10);
    return thread;
}

int main(void) {
    for (int i = 0; i < 10; i++) {
        pthread_t thread = start(&mutex);
        pthread_cancel(thread);
        pthread_join(thread, NULL);
    }
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&mutex, &attributes);
    pthread_t thread;
    pthread_create(&thread, NULL, dies, NULL);
    pthread_detach(start(NULL));
    pthread_join(thread, NULL);
    printf("%d\n", pthread_mutex_lock(&mutex) == EOWNERDEAD);
    pthread_mutex_consistent(&mutex);
    pthread_mutex_unlock(&mutex);
}
