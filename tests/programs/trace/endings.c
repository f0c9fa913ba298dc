/* Ends in the middle of things, in the way that argv[1] names. */
#include "../keep.h"
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static sem_t has_started;

KEEP void leaf(void) {}

KEEP void quit(int status)
{
    exit(status == SIGALRM ? 0 : status);
}

KEEP void *work_on(void *unused)
{
    for (sem_post(&has_started);; usleep(1000))
        leaf();
    return unused;
}

KEEP void visit(long times)
{
    while (times-- > 0)
        leaf();
}

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    if (!strcmp(how, "thread")) {
        pthread_t thread;
        sem_init(&has_started, 0, 0);
        pthread_create(&thread, NULL, work_on, NULL);
        sem_wait(&has_started);
    } else if (!strcmp(how, "task")) {
#pragma omp parallel num_threads(2)
        {
#pragma omp barrier
#pragma omp single
#pragma omp task
            {
#pragma omp task
                quit(0);
#pragma omp taskwait
            }
        }
    } else if (!strcmp(how, "signal")) {
        signal(SIGALRM, quit);
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL);
        visit(1L << 60);
    } else {
        visit(3000);
        execl(how, how, (char *)NULL);
        visit(3000);
    }
    quit(0);
}
