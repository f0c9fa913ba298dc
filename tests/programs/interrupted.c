/* Signals arrive at any point of the hooks, and the program has a malloc of its own. */
#include "keep.h"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

void *__libc_malloc(size_t);
static volatile long signals, sink;

KEEP void *malloc(size_t size) { return __libc_malloc(size); }
KEEP void handler(int number) { signals += number == SIGALRM; }
KEEP void leaf(void) { sink++; }

int main(void)
{
    struct itimerval often = {{0, 100}, {0, 100}}, never = {0};
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &often, 0);
    while (signals < 500)
        leaf();
    setitimer(ITIMER_REAL, &never, 0);
    printf("%ld\n", sink);
    return 0;
}
