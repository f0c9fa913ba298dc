#include "keep.h"
#include <setjmp.h>

static jmp_buf back;
static volatile int sink;

KEEP void jump(void) { longjmp(back, 1); }

KEEP void middle(void)
{
    jump();
    sink++;
}

KEEP void returns_at_once(void)
{
    if (!setjmp(back))
        middle();
}

KEEP void after(void) { sink++; }

int main(void)
{
    for (volatile int i = 0; i < 1000; i++) {
        returns_at_once();
        if (!setjmp(back))
            middle();
        after();
    }
    return 0;
}
