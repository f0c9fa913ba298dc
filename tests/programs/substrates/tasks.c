/* A task within a task, and a lock, in a team whose one thread makes the order certain. */
#include <omp.h>

int main(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(1)
    {
#pragma omp task
        {
#pragma omp task
            {
                omp_set_lock(&lock);
                omp_unset_lock(&lock);
            }
#pragma omp taskwait
        }
#pragma omp taskwait
    }
}
