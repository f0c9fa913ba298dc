/* Untied tasks that offer to be put aside. */
__attribute__((noinline)) static void work(void) { __asm__ volatile(""); }

int main(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int i = 0; i < 20; i++) {
#pragma omp task untied
        {
            work();
#pragma omp taskyield
            work();
        }
    }
}
