/* Calls a tiny function as often as its argument says. */
#include <stdlib.h>

__attribute__((noinline)) void tiny(void) { __asm__ volatile(""); }

int main(int argc, char **argv)
{
    for (long calls = atol(argv[1]); calls--;)
        tiny();
}
