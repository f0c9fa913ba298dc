#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

/* By the time the profile is written, the library's name leads nowhere. */
int main(void)
{
    void *library = dlopen("./libwork.so", RTLD_NOW);
    if (!library) {
        puts(dlerror());
        return 1;
    }
    int (*work)(int) = (int (*)(int))dlsym(library, "work");
    if (chdir("/"))
        return 1;
    printf("%d\n", work(1) + work(2));
    return dlclose(library);
}
