/* Every collective on three ranks, in the form that IMMEDIATE, PERSISTENT or LARGE selects.
   Arguments that do not matter on a rank are null there. */
#include <mpi.h>
#include "../keep.h"

#if defined IMMEDIATE
#define CALL(Name, name, ...) MPI_I##name(__VA_ARGS__, &request), MPI_Wait(&request, MPI_STATUS_IGNORE)
#elif defined PERSISTENT
#define CALL(Name, name, ...)                                                     \
    MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, &request), MPI_Start(&request), \
        MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_Request_free(&request)
#elif defined LARGE
#define CALL(Name, name, ...) MPI_##Name##_c(__VA_ARGS__)
#else
#define CALL(Name, name, ...) MPI_##Name(__VA_ARGS__)
#endif
#define CASE(label, ...) KEEP void label(void) { CALL(__VA_ARGS__); }

#ifdef LARGE
typedef MPI_Count Count;
typedef MPI_Aint Offset;
#else
typedef int Count, Offset;
#endif

#define WORLD MPI_COMM_WORLD
#define INT MPI_INT
#define NONE MPI_DATATYPE_NULL
#define AT_ROOT(yes, no) (rank == 1 ? (yes) : (no))

int rank, out[64], in[64];
MPI_Request request;
Count rising[3] = {1, 2, 3}, own[3], sums[3];
Offset offsets[3] = {0, 8, 16}, byte_offsets[3] = {0, 64, 128};
MPI_Aint addresses[3] = {0, 64, 128};
MPI_Datatype types[3], own_types[3];
/* Ranks 0 and 1 against rank 2; an open line; a star around rank 0; arrows from rank 0. */
MPI_Comm inter, line, star, arrows;
int inter_root;

CASE(bcast, Bcast, bcast, in, 2, INT, 1, WORLD)
CASE(scatter, Scatter, scatter, out, 2, AT_ROOT(INT, NONE), in, 2, INT, 1, WORLD)
CASE(scatter_in_place, Scatter, scatter, out, 2, INT, AT_ROOT(MPI_IN_PLACE, in), 2, AT_ROOT(NONE, INT), 1, WORLD)
CASE(scatterv, Scatterv, scatterv, out, AT_ROOT(rising, 0), offsets, INT, in, rank + 1, INT, 1, WORLD)
CASE(gather, Gather, gather, out, 2, INT, in, 2, AT_ROOT(INT, NONE), 1, WORLD)
CASE(gatherv_in_place, Gatherv, gatherv, AT_ROOT(MPI_IN_PLACE, out), rank + 1, AT_ROOT(NONE, INT), in, AT_ROOT(rising, 0), offsets, INT, 1, WORLD)
CASE(reduce, Reduce, reduce, out, in, 2, INT, MPI_SUM, 1, WORLD)
CASE(reduce_in_place, Reduce, reduce, AT_ROOT(MPI_IN_PLACE, out), in, 2, INT, MPI_SUM, 1, WORLD)
CASE(allgather, Allgather, allgather, out, 2, INT, in, 2, INT, WORLD)
CASE(allgatherv, Allgatherv, allgatherv, out, rank + 1, INT, in, rising, offsets, INT, WORLD)
CASE(allgatherv_in_place, Allgatherv, allgatherv, MPI_IN_PLACE, 9, NONE, in, rising, offsets, INT, WORLD)
CASE(allreduce, Allreduce, allreduce, out, in, 2, INT, MPI_SUM, WORLD)
CASE(allreduce_in_place, Allreduce, allreduce, MPI_IN_PLACE, in, 2, INT, MPI_SUM, WORLD)
CASE(alltoall, Alltoall, alltoall, out, 2, INT, in, 2, INT, WORLD)
CASE(alltoallv, Alltoallv, alltoallv, out, rising, offsets, INT, in, own, offsets, INT, WORLD)
CASE(alltoallv_in_place, Alltoallv, alltoallv, MPI_IN_PLACE, 0, 0, NONE, in, sums, offsets, INT, WORLD)
CASE(alltoallw, Alltoallw, alltoallw, out, rising, byte_offsets, types, in, own, byte_offsets, own_types, WORLD)
CASE(reduce_scatter, Reduce_scatter, reduce_scatter, out, in, rising, INT, MPI_SUM, WORLD)
CASE(reduce_scatter_in_place, Reduce_scatter_block, reduce_scatter_block, MPI_IN_PLACE, in, 2, INT, MPI_SUM, WORLD)
CASE(scan, Scan, scan, out, in, 2, INT, MPI_SUM, WORLD)
CASE(scan_in_place, Scan, scan, MPI_IN_PLACE, in, 2, INT, MPI_SUM, WORLD)
CASE(exscan, Exscan, exscan, out, in, 2, INT, MPI_SUM, WORLD)
CASE(alone, Allreduce, allreduce, out, in, 2, INT, MPI_SUM, MPI_COMM_SELF)
CASE(inter_bcast, Bcast, bcast, in, 2, INT, inter_root, inter)
CASE(inter_gather, Gather, gather, out, 2, INT, in, 2, INT, inter_root, inter)
CASE(inter_allgather, Allgather, allgather, out, 2, INT, in, 2, INT, inter)
CASE(on_line, Neighbor_allgather, neighbor_allgather, out, 2, INT, in, 2, INT, line)
CASE(on_star, Neighbor_alltoall, neighbor_alltoall, out, 2, INT, in, 2, INT, star)
CASE(on_arrows, Neighbor_alltoallw, neighbor_alltoallw, out, rising + 1, addresses, types + 1, in, own, addresses, own_types, arrows)

KEEP void prepare(void) {
    MPI_Comm half;
    MPI_Comm_rank(WORLD, &rank);
    types[0] = MPI_CHAR, types[1] = INT, types[2] = MPI_DOUBLE;
    for (int i = 0; i < 3; i++) own[i] = rank + 1, own_types[i] = types[rank], sums[i] = rank + i + 1;
    MPI_Comm_split(WORLD, rank / 2, rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank < 2 ? 2 : 0, 0, &inter);
    inter_root = rank == 0 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 0;
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
    MPI_Graph_create(WORLD, 3, (int[]){2, 3, 4}, (int[]){1, 2, 0, 0}, 0, &star);
    MPI_Dist_graph_create_adjacent(WORLD, rank != 0, (int[]){0}, (int[]){1}, rank ? 0 : 2, (int[]){1, 2},
                                   (int[]){1, 1}, MPI_INFO_NULL, 0, &arrows);
}

int main(void) {
    MPI_Init(0, 0);
    prepare();
    bcast(), scatter(), scatter_in_place(), scatterv();
    gather(), gatherv_in_place(), reduce(), reduce_in_place();
    allgather(), allgatherv(), allgatherv_in_place(), allreduce(), allreduce_in_place();
    alltoall(), alltoallv(), alltoallv_in_place(), alltoallw();
    reduce_scatter(), reduce_scatter_in_place(), scan(), scan_in_place(), exscan(), alone();
    inter_bcast(), inter_gather(), inter_allgather(), on_line(), on_star(), on_arrows();
    return MPI_Finalize();
}
