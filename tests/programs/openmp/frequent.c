/* Just over 2^20 empty critical sections. Prints the seconds that they took. */
#include <omp.h>
#include <stdio.h>

int main(void)
{
    double began = omp_get_wtime();
    for (int i = 0; i < 1050000; i++) {
#pragma omp critical
        __asm__ volatile("");
    }
    printf("%f\n", omp_get_wtime() - began);
    return 0;
}
