/* Work whose page faults and context switches are known. */
#include <sys/mman.h>
#include <unistd.h>

#include "../keep.h"

KEEP void touch(int pages) {
    for (int page = 0; page < pages; page++) {
        volatile char *byte = mmap(0, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        *byte = 1;
        munmap((void *)byte, 1);
    }
}

KEEP void nap(int times) {
    while (times--) usleep(500);
}
