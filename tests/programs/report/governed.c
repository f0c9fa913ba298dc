/* Every rank does the same: many tiny calls, of which the last one naps. */
#include <mpi.h>
#include <unistd.h>

__attribute__((noinline)) void nap(void)
{
    usleep(50000);
}

__attribute__((noinline)) void tiny(long left)
{
    if (left == 1)
        nap();
}

__attribute__((noinline)) void solve(void)
{
    for (volatile long left = 5000000; left > 0; left--)
        tiny(left);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    solve();
    return MPI_Finalize();
}
