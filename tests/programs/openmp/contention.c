/* Three threads take turns in a critical section, each as often as the argument says. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long turns = argc > 1 ? atol(argv[1]) : 0, total = 0;
#pragma omp parallel num_threads(3)
    for (long i = 0; i < turns; i++) {
#pragma omp critical
        total++;
    }
    printf("%ld\n", total);
    return 0;
}
