/* As phases.c, in a task that its one thread runs at a taskwait. */
#include <unistd.h>

void (*tell_probe)(long amount, long level);

int main(void)
{
    tell_probe(0, 80);
#pragma omp parallel num_threads(1)
    {
#pragma omp task
        {
            tell_probe(0, 80);
            usleep(200000);
            tell_probe(1000, 80);
        }
#pragma omp taskwait
    }
}
