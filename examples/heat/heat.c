/* Heat spreading through a square plate, by Jacobi iteration.
 *
 * Each rank owns a band of rows, and its threads share that band. Only the top band has a heater,
 * which is costly to evaluate: the report shows the other ranks waiting for it.
 *
 *     heat [SIZE [STEPS]]
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* `rows` of `size` cells, between one row from each neighbour. */
struct band {
    int size, rows;
    int above, below;
    double *now, *next;
};

void create_band(struct band *band, int size, int rank, int ranks)
{
    band->size = size;
    band->rows = size / ranks + (rank < size % ranks);
    band->above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    band->below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    band->now = calloc((size_t)(band->rows + 2) * size, sizeof(double));
    band->next = calloc((size_t)(band->rows + 2) * size, sizeof(double));
    if (!band->now || !band->next)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

void exchange_rows(struct band *band)
{
    int size = band->size;
    double *first = band->now + size, *last = band->now + (size_t)band->rows * size;
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(first - size, size, MPI_DOUBLE, band->above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(last + size, size, MPI_DOUBLE, band->below, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(first, size, MPI_DOUBLE, band->above, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(last, size, MPI_DOUBLE, band->below, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

void apply_heater(struct band *band, int step)
{
    for (int column = 1; column < band->size - 1; column++) {
        double x = (double)column / band->size, heat = 0;
        for (int wave = 1; wave < 60; wave += 2)
            heat += sin(wave * M_PI * x) / wave;
        band->now[column] = 100 * heat * (1 - exp(-0.1 * step));
    }
}

/* Returns the sum of the squared changes. */
double relax(struct band *band)
{
    int size = band->size;
    double *now = band->now, *next = band->next, change = 0;
#pragma omp parallel for reduction(+ : change)
    for (int row = 1; row <= band->rows; row++) {
        for (size_t cell = (size_t)row * size + 1; cell < (size_t)(row + 1) * size - 1; cell++) {
            next[cell] = (now[cell - 1] + now[cell + 1] + now[cell - size] + now[cell + size]) / 4;
            change += (next[cell] - now[cell]) * (next[cell] - now[cell]);
        }
    }
    band->now = next;
    band->next = now;
    return change;
}

double solve(struct band *band, int steps)
{
    double change = 0;
    for (int step = 1; step <= steps; step++) {
        if (band->above == MPI_PROC_NULL)
            apply_heater(band, step);
        exchange_rows(band);
        change = relax(band);
        if (step % 10 == 0 || step == steps)
            MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    return sqrt(change);
}

int main(int argc, char **argv)
{
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int size = argc > 1 ? atoi(argv[1]) : 1200, steps = argc > 2 ? atoi(argv[2]) : 1500;

    struct band band;
    create_band(&band, size, rank, ranks);
    double residual = solve(&band, steps);
    if (rank == 0)
        printf("%d x %d cells, %d steps, residual %.6f\n", size, size, steps, residual);

    free(band.now);
    free(band.next);
    MPI_Finalize();
    return 0;
}
