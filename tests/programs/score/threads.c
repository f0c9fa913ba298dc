/* Repeats the one kind of work with threads or annotations that the argument names. */
#include <omp.h>
#include <pthread.h>
#include <scorep/SCOREP_User.h>
#include <string.h>

#define REPEAT(name, times) \
    for (int round = 0; round < (strcmp(argv[1], name) ? 0 : times); round++)

static volatile int total;

__attribute__((noinline)) void *work(void *unused)
{
    total++;
    return unused;
}

__attribute__((noinline)) void halve(int depth)
{
    for (int half = 0; depth > 0 && half < 2; half++) {
#pragma omp task
        halve(depth - 1);
    }
#pragma omp taskwait
}

int main(int argc, char **argv)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;
    omp_lock_t lock;
    SCOREP_USER_METRIC_LOCAL(residual)

    REPEAT("functions", 20000)
        work(0);
    REPEAT("parallel", 2000) {
#pragma omp parallel num_threads(2)
        total++;
    }
    REPEAT("constructs", 1) {
#pragma omp parallel num_threads(2)
        REPEAT("constructs", 1000) {
#pragma omp for schedule(dynamic) ordered
            for (int step = 0; step < 2; step++) {
#pragma omp ordered
                total++;
            }
#pragma omp single
            total++;
#pragma omp critical
            total++;
        }
    }
    REPEAT("locks", 1) {
        omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
        REPEAT("locks", 5000) {
            omp_set_lock(&lock);
            omp_unset_lock(&lock);
        }
    }
    REPEAT("taskloop", 1) {
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskloop grainsize(1)
        for (int k = 0; k < 20000; k++) __asm__ volatile("");
    }
    REPEAT("tasks", 1) {
#pragma omp parallel num_threads(2)
#pragma omp single
        halve(12);
    }
    REPEAT("untied", 1) {
#pragma omp parallel num_threads(2)
#pragma omp single
        REPEAT("untied", 5000) {
#pragma omp task untied
            {
                work(0);
#pragma omp taskyield
                work(0);
            }
        }
    }
    REPEAT("mutex", 10000) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
    REPEAT("create", 1000) {
        pthread_create(&thread, 0, work, 0);
        pthread_join(thread, 0);
    }
    REPEAT("parameters", 10000) {
        SCOREP_USER_REGION_BY_NAME_BEGIN("step", SCOREP_USER_REGION_TYPE_COMMON)
        SCOREP_USER_PARAMETER_INT64("size", 1000 * (round % 3 - 1))
        SCOREP_USER_PARAMETER_STRING("mode", round % 2 ? "odd" : "even")
        SCOREP_USER_REGION_BY_NAME_END("step")
    }
    REPEAT("instances", 10000) {
        SCOREP_USER_REGION_BY_NAME_BEGIN("step", SCOREP_USER_REGION_TYPE_DYNAMIC)
        work(0);
        SCOREP_USER_REGION_BY_NAME_END("step")
    }
    REPEAT("counter", 1) {
        SCOREP_USER_METRIC_INIT(residual, "residual", "", SCOREP_USER_METRIC_TYPE_DOUBLE,
                                SCOREP_USER_METRIC_CONTEXT_CALLPATH)
        REPEAT("counter", 10000) {
            SCOREP_USER_REGION_BY_NAME_BEGIN("step", SCOREP_USER_REGION_TYPE_COMMON)
            SCOREP_USER_METRIC_DOUBLE(residual, 1. / (round + 1))
            SCOREP_USER_REGION_BY_NAME_END("step")
        }
    }
    REPEAT("pauses", 10000) {
        SCOREP_RECORDING_OFF()
        SCOREP_RECORDING_ON()
    }
    return 0;
}
