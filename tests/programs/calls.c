#include "keep.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile int sink;

KEEP void leaf(void) { sink++; }

KEEP void ends_in_a_call(void) { leaf(); }

KEEP void recurse(int depth)
{
    if (depth > 1)
        recurse(depth - 1);
    sink++;
}

KEEP void nap(int milliseconds) { usleep(1000 * milliseconds); }

int main(int argc, char **argv)
{
    for (int i = 0; i < 1000; i++) {
        leaf();
        ends_in_a_call();
    }
    recurse(argc > 1 ? atoi(argv[1]) : 3);
    nap(10);
    nap(40);
    printf("%d\n", sink);
    return 0;
}
