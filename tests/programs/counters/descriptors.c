/* Prints what a program can notice of the counters' descriptors. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "work.h"

static int counters(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < 2048; descriptor++) {
        char link[64], file[64] = "";
        sprintf(link, "/proc/self/fd/%d", descriptor);
        count += readlink(link, file, sizeof file - 1) > 0 && strstr(file, "perf_event");
    }
    return count;
}

KEEP void *worker(void *count) {
    *(int *)count = counters();
    return 0;
}

KEEP void threads(void) {
    int inside = 0;
    for (int turn = 0; turn < 50; turn++) {
        pthread_t thread;
        pthread_create(&thread, 0, worker, &inside);
        pthread_join(thread, 0);
    }
    printf("%d inside, %d after\n", inside, counters());
}

KEEP void child(void) {
    if (fork() == 0) {
        touch(7);
        exit(0);
    }
    int status;
    wait(&status);
    printf("child %d\n", status);
    touch(500);
}

KEEP void closing(void) {
    for (int descriptor = 3; descriptor < 2048; descriptor++) close(descriptor);
    int files[16];
    long consumed = 0;
    for (int file = 0; file < 16; file++) files[file] = open("/proc/self/exe", O_RDONLY);
    touch(1);
    for (int file = 0; file < 16; file++) consumed += lseek(files[file], 0, SEEK_CUR);
    printf("%ld consumed\n", consumed);
}

int main(int argc, char **argv) {
    const char *what = argc > 1 ? argv[1] : "";
    if (!strcmp(what, "threads")) threads();
    if (!strcmp(what, "child")) child();
    if (!strcmp(what, "closing")) closing();
    if (!strcmp(what, "exec")) execlp("ls", "ls", "-l", "/proc/self/fd", (char *)0);
    return 0;
}
