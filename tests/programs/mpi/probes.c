/* Looks for a function of MPI 4.0: as a program, and again as a library that it loads later. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *, char ***), MPI_Finalize(void);
int MPI_Send_c() __attribute__((weak));

void probe(void) {
    printf("weak %d, dlsym %d\n", MPI_Send_c != 0, dlsym(RTLD_DEFAULT, "MPI_Send_c") != 0);
}

int main(int argc, char **argv) {
    MPI_Init(0, 0);
    probe();
    ((void (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "probe"))();
    return MPI_Finalize();
}
