/* Calls two tiny functions as often as its argument says, and a slow one twice. */
#include <stdlib.h>
#include <unistd.h>

static volatile long total;

__attribute__((noinline)) void tiny(long step)
{
    total += step;
}

__attribute__((noinline)) void tinier(void)
{
    total++;
}

__attribute__((noinline)) void slow(void)
{
    usleep(2000);
}

int main(int argc, char **argv)
{
    slow();
    for (long step = atol(argv[1]); step > 0; step--) {
        tiny(step);
        tinier();
    }
    slow();
    return 0;
}
