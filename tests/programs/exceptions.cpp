#include "keep.h"
#include <cstdio>

static volatile int sink;

KEEP void thrower(int value)
{
    if (value % 2)
        throw value;
    sink++;
}

KEEP void middle(int value)
{
    thrower(value);
    sink++;
}

KEEP void after() { sink++; }

int main()
{
    int caught = 0;
    for (int i = 0; i < 100; i++) {
        try {
            middle(i);
        } catch (int) {
            caught++;
        }
        after();
    }
    std::printf("%d\n", caught);
}
