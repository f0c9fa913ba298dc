/* Ends in the way that its argument names. */
#define _GNU_SOURCE
#include "keep.h"
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sink;

KEEP void leaf(void) { sink++; }
KEEP __attribute__((constructor)) void before_main(void) { sink++; }
KEEP __attribute__((destructor)) void after_main(void) { sink++; }

__attribute__((no_instrument_function)) static void exit_now(int unused) { exit(7); }

KEEP void end(const char *how)
{
    if (!strcmp(how, "exit"))
        exit(7);
    if (!strcmp(how, "_exit"))
        _exit(7);
    if (!strcmp(how, "exec"))
        execl("/bin/sh", "sh", "-c", "exit $(($1 + $9))", "0", "3", "", "", "", "", "", "", "", "4", NULL);
    if (!strcmp(how, "failed-exec"))
        execlp("./missing", "missing", NULL);
    if (!strcmp(how, "chdir") && chdir("/"))
        abort();
    if (!strcmp(how, "traps"))
        feenableexcept(FE_ALL_EXCEPT);
    if (!strcmp(how, "fork") || !strcmp(how, "vfork")) {
        if (*how == 'v' && vfork() == 0)
            _exit(0);
        if (*how == 'f' && fork() == 0) {
            leaf();
            exit(0);
        }
        wait(0);
    }
    if (!strcmp(how, "small-stack")) {
        pthread_attr_t attributes;
        pthread_t thread;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, 16384);
        pthread_create(&thread, &attributes, (void *(*)(void *))exit_now, 0);
        pthread_join(thread, 0);
    }
    if (!strcmp(how, "handler")) {
        signal(SIGALRM, exit_now);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 2000}}, 0);
        for (;;)
            leaf();
    }
}

int main(int argc, char **argv)
{
    leaf();
    end(argv[argc - 1]);
    return 7;
}
