/* Preloaded, it stands for a disk that is running out.
 * DISK_FREE: the bytes that it says are free, less those of the file that is asked about.
 * DISK_QUOTA: the size past which a file of raw events cannot grow, with no notice.
 * DISK_ARCHIVE: the bytes after which streams, which only libotf2 uses, fail. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

int fstatvfs(int file, struct statvfs *disk)
{
    struct stat status;
    int result = REAL(fstatvfs)(file, disk);
    if (getenv("DISK_FREE") && fstat(file, &status) == 0)
        disk->f_bavail = (atol(getenv("DISK_FREE")) - status.st_size) / disk->f_frsize;
    return result;
}

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t offset)
{
    if (getenv("DISK_QUOTA") && offset + (long)count > atol(getenv("DISK_QUOTA")))
        return errno = EDQUOT, -1;
    return REAL(pwrite64)(file, bytes, count, offset);
}

size_t fwrite(const void *bytes, size_t size, size_t count, FILE *stream)
{
    static long written;
    if (getenv("DISK_ARCHIVE") && (written += size * count) > atol(getenv("DISK_ARCHIVE")))
        return errno = ENOSPC, 0;
    return REAL(fwrite)(bytes, size, count, stream);
}
