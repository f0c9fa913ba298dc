/* Keeps a function, and every call of it, at any level of optimisation. */
#define KEPT __attribute__((noinline))
static volatile int one = 1;

KEPT static int from_header(void) { return one; }
