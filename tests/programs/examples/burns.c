/* Plays the kernel: in `burn`, rank 0 advances the powercap counter in argv[1] by 3 J, in steps of
   0.25 J. The counter wraps at 2 J. Each step waits until the plugin has read it. */
#include <mpi.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

/* Two readings, so that the first one has been stamped with its time. */
static void await_readings(const char *counter) {
    char events[256];
    int watcher = inotify_init();
    inotify_add_watch(watcher, counter, IN_CLOSE_NOWRITE);
    for (int i = 0; i < 2; i++)
        read(watcher, events, sizeof events);
    close(watcher);
}

static void idle(const char *counter) { await_readings(counter); }

static void burn(const char *counter) {
    await_readings(counter);
    for (int step = 1; step <= 12; step++) {
        FILE *file = fopen("next", "w");
        fprintf(file, "%d\n", step * 250000 % 2000000);
        fclose(file);
        rename("next", counter);
        await_readings(counter);
    }
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        burn(argv[1]);
        idle(argv[1]);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
