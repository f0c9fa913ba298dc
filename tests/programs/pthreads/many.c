/* Runs argv[1] threads, four alive at once, and prints the most memory that it had, in KiB. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_barrier_t together;

static void *work(void *argument) {
    pthread_barrier_wait(&together);
    return argument;
}

int main(int argc, char **argv) {
    pthread_t threads[4];
    pthread_barrier_init(&together, NULL, 4);
    for (int left = atoi(argv[1]); left > 0; left -= 4) {
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, NULL);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    }
    char line[200];
    FILE *status = fopen("/proc/self/status", "r");
    for (int size; fgets(line, sizeof line, status);)
        if (sscanf(line, "VmHWM: %d", &size) == 1) printf("%d\n", size);
}
