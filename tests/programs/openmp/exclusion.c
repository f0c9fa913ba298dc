/* Critical sections, locks and the like, in a team of two. Thread 1 waits for each lock. */
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

static int total;
static long double wide;
static omp_lock_t simple;
static omp_nest_lock_t nested;
static int taken;

__attribute__((noinline)) static void hold(void)
{
    if (omp_get_thread_num() == 0) {
        __atomic_fetch_add(&taken, 1, __ATOMIC_SEQ_CST);
        usleep(200000);
    }
    total++;
}

static void let_thread_0_take(int locks)
{
    while (omp_get_thread_num() == 1 && __atomic_load_n(&taken, __ATOMIC_SEQ_CST) < locks)
        ;
}

int main(void)
{
    omp_init_lock(&simple);
    omp_init_nest_lock(&nested);
#pragma omp parallel num_threads(2)
    {
        let_thread_0_take(1);
#pragma omp critical(Totals)
        hold();
#pragma omp barrier
        let_thread_0_take(2);
        omp_set_lock(&simple);
        hold();
        omp_unset_lock(&simple);
#pragma omp barrier
        omp_set_nest_lock(&nested);
        total += 10 * omp_test_nest_lock(&nested);
        omp_unset_nest_lock(&nested);
        omp_unset_nest_lock(&nested);
#pragma omp atomic
        wide += 0.5L;
#pragma omp flush
    }
    int first = omp_test_lock(&simple), second = omp_test_lock(&simple);
    omp_unset_lock(&simple);
#pragma omp critical
    total++;
    omp_destroy_lock(&simple);
    omp_destroy_nest_lock(&nested);
    printf("%d %.1Lf %d %d\n", total, wide, first != 0, second != 0);
    return 0;
}
