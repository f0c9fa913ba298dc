/* With an argument, the library's thread calls the program. */
#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *called_back(void *argument) {
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    return argument;
}

int main(int argc, char **argv) {
    for (int round = 0; round < 2; round++) {
        void *library = dlopen("./library.so", RTLD_LAZY);
        void (*run_on_thread)(void *(*)(void *)) = dlsym(library, "run_on_thread");
        run_on_thread(argc > 1 ? called_back : NULL);
        dlclose(library);
    }
}
