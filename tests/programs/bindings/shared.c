#include "shared.h"
#include <stdio.h>

void swap_requests_(int *comm, int *other, int *request) {
    static int out[9];
    MPI_Request receive = FROM_NUMBER(Request)(*request), send;
    MPI_Isend(out, 9, MPI_INT, *other, 9, FROM_NUMBER(Comm)(*comm), &send);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    *request = TO_NUMBER(Request)(send);
}

void say_deleted_(int *value) { printf("deleted %d\n", *value); }
