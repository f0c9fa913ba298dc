/* What twin.c and twin.F90 both call, with Fortran's conventions. */
#include <mpi.h>

/* The standard ABI has these instead of the conversions for Fortran. */
#if MPI_ABI_VERSION > 0
#define TO_NUMBER(kind) MPI_##kind##_toint
#define FROM_NUMBER(kind) MPI_##kind##_fromint
#else
#define TO_NUMBER(kind) MPI_##kind##_c2f
#define FROM_NUMBER(kind) MPI_##kind##_f2c
#endif

/* Completes the caller's receive, and gives it a send to complete in return. */
void swap_requests_(int *comm, int *other, int *request);
void say_deleted_(int *value);
