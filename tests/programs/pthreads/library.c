/* Uses threads of its own, also before the program starts, as MPI and plugins do. */
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *helps(void *argument) {
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    return argument;
}

void run_on_thread(void *(*routine)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, routine ? routine : helps, NULL);
    pthread_join(thread, NULL);
}

__attribute__((constructor)) static void early(void) { run_on_thread(NULL); }
