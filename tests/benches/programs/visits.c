/* Visits of empty functions: visits flat|few|many|deep|wide|threads */
#include "timing.h"
#include <pthread.h>
#include <string.h>

#define KEEP __attribute__((noinline))
#define CALLS 20000

#define TEN(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) \
    each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define HUNDRED(each, n) TEN(each, n##0) TEN(each, n##1) TEN(each, n##2) TEN(each, n##3) TEN(each, n##4) \
    TEN(each, n##5) TEN(each, n##6) TEN(each, n##7) TEN(each, n##8) TEN(each, n##9)
#define THOUSAND(each) HUNDRED(each, 0) HUNDRED(each, 1) HUNDRED(each, 2) HUNDRED(each, 3) HUNDRED(each, 4) \
    HUNDRED(each, 5) HUNDRED(each, 6) HUNDRED(each, 7) HUNDRED(each, 8) HUNDRED(each, 9)

#define DEFINE(n) KEEP void timed##n(void) { __asm__ volatile("# " #n); }
#define CALL(n) timed##n();
THOUSAND(DEFINE)

KEEP void flat(void)
{
    for (int i = 0; i < CALLS; i++)
        timed000();
}

KEEP void few(void)
{
    for (int i = 0; i < CALLS / 50; i++)
        timed000();
}

KEEP void wide(void)
{
    for (int i = 0; i < CALLS / 1000; i++) {
        THOUSAND(CALL)
    }
}

KEEP void descend(int levels)
{
    if (levels > 1)
        descend(levels - 1);
    else
        time_in_turns(flat, CALLS, 1);
    __asm__ volatile("");
}

KEEP void *on_thread(void *prints)
{
    time_in_turns(flat, CALLS, prints != 0);
    return 0;
}

int main(int argc, char **argv)
{
    const char *shape = argv[argc - 1];
    if (!strcmp(shape, "threads")) {
        pthread_t other;
        pthread_create(&other, 0, on_thread, 0);
        on_thread(&other);
        pthread_join(other, 0);
    } else if (!strcmp(shape, "few")) {
        time_in_turns(few, CALLS / 50, 1);
    } else if (!strcmp(shape, "many")) {
        for (int i = 0; i < 20000000 / CALLS; i++)
            flat();
    } else if (!strcmp(shape, "deep")) {
        /* With the root, main, flat and the timed function itself, that is depth 90. */
        descend(86);
    } else {
        time_in_turns(strcmp(shape, "wide") ? flat : wide, CALLS, 1);
    }
    return 0;
}
