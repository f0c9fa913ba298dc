/* Leaves a signal handler by siglongjmp, so often that some signal finds the thread in a hook. */
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

#include "../keep.h"

static sigjmp_buf back;
static volatile long sum;

KEEP void tiny(void) { sum++; }
static void on_alarm(int signal) { siglongjmp(back, signal); }

int main(void) {
    signal(SIGALRM, on_alarm);
    for (volatile int round = 0; round < 100; round++) {
        if (!sigsetjmp(back, 1)) {
            ualarm(500, 0);
            for (;;) tiny();
        }
    }
    usleep(600000);
}
