/* Loads a library with a hot function, unloads it, and does the same with another. */
#include <dlfcn.h>
#include <stdio.h>

#include "../keep.h"

#ifdef HOT
static volatile long sum;
KEEP void HOT(void) { sum++; }
long run(int calls) {
    for (int i = 0; i < calls; i++) HOT();
    return sum;
}
#else
static long use(const char *path, int calls) {
    void *library = dlopen(path, RTLD_NOW);
    long result = ((long (*)(int))dlsym(library, "run"))(calls);
    dlclose(library);
    return result;
}
int main(void) {
    long first = use("./first.so", 5000000);
    printf("%ld %ld\n", first, use("./second.so", 100));
}
#endif
