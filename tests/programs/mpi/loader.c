/* Has no MPI of its own. It asks whether there is one, and runs a library in a local scope. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Initialized(int *) __attribute__((weak));

int main(int argc, char **argv) {
    int initialized = 1, finalized = 1;
    int (*is_finalized)(int *) = dlsym(RTLD_DEFAULT, "MPI_Finalized");
    int (*barrier)(long) = dlsym(RTLD_DEFAULT, "MPI_Barrier");
    if (MPI_Initialized(&initialized) || is_finalized(&finalized) || initialized || finalized) return 1;
    if (argc == 1) return printf("failed %d\n", barrier(0) != 0), 0;

    void *library = dlopen(argv[1], RTLD_NOW | (argc == 2 ? RTLD_LOCAL : RTLD_GLOBAL));
    int (*run)(void) = dlsym(library, "main");
    return run() || dlclose(library);
}
