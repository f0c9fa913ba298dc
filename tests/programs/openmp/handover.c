/* A lock that one thread sets and another unsets, as happens when an untied task changes threads. */
#include <omp.h>

int main(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
    for (int i = 0; i < 4; i++) {
        omp_set_lock(&lock);
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num() == 1) omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
}
