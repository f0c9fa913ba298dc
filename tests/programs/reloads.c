/* With NAME defined this is a library. Else it loads two, the second where the first was. */
#include "keep.h"

#ifdef NAME
static volatile int sink;
KEEP void NAME(void) { sink++; }
#else
#include <dlfcn.h>
#include <stdio.h>

KEEP void *use(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*function)(void) = (void (*)(void))dlsym(library, name);
    function();
    function();
    dlclose(library);
    remove(path);
    return (void *)function;
}

int main(void)
{
    void *first = use("./libone.so", "one");
    puts(first == use("./libtwo.so", "two") ? "same address" : "another address");
    return 0;
}
#endif
