/* An MPI for one process, with an interface of its own. With -DPROGRAM, a program that uses it. */
#include <stdio.h>
#include <string.h>

/* Any other kind of handle or status, if we passed one, would crash or change the result. */
typedef const struct { int size; } *MPI_Comm, *MPI_Datatype;
typedef struct { char count; } MPI_Status;
extern MPI_Comm world;
extern MPI_Datatype character;

int MPI_Init(int *count, char ***arguments);
int MPI_Comm_size(MPI_Comm comm, int *size);
int MPI_Sendrecv(const void *out, int out_count, MPI_Datatype out_type, int to, int out_tag, void *in,
                 int in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm, MPI_Status *status);
int MPI_Finalize(void);

#ifdef PROGRAM
int main(void) {
    char in[8] = "";
    int size;
    MPI_Status status;
    MPI_Init(0, 0);
    MPI_Comm_size(world, &size);
    MPI_Sendrecv("hello", 5, character, 0, 0, in, 7, character, 0, 0, world, &status);
    MPI_Sendrecv("j", 1, character, 0, 0, in, 7, character, 0, 0, world, 0);
    int code = MPI_Finalize();
    printf("%s %d %d %d\n", in, size, status.count, code);
}
#else
static const int one = 1;
MPI_Comm world = (MPI_Comm)&one;
MPI_Datatype character = (MPI_Datatype)&one;

int MPI_Init(int *count, char ***arguments) { return 0; }

int MPI_Comm_size(MPI_Comm comm, int *size) {
    *size = comm->size;
    return 0;
}

int MPI_Sendrecv(const void *out, int out_count, MPI_Datatype out_type, int to, int out_tag, void *in,
                 int in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm, MPI_Status *status) {
    int size;
    MPI_Comm_size(comm, &size);
    memcpy(in, out, out_count * out_type->size);
    if (status) status->count = out_count;
    return 0;
}

int MPI_Finalize(void) {
    puts("finalized");
    return 7;
}
#endif
