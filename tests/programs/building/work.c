/* Ends in a call, which an optimiser would like to turn into a jump. */
static volatile int scale = 10;

static __attribute__((noinline)) int step(int n)
{
    return n * scale;
}

__attribute__((noinline)) int work(int n)
{
    return step(n + 1);
}
