#include "proto/shared_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

gemmd_status shared_memory_create(const char *name, uint64_t bytes, int *fd, struct reason *why)
{
    struct rlimit file_size;

    /* Past this limit ftruncate() would raise SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && bytes > file_size.rlim_cur)
        return REFUSE(why, GEMMD_NO_MEMORY,
                      "%" PRIu64 " bytes of shared memory exceed the file size limit (ulimit -f)",
                      bytes);

    int made = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (made >= 0 && ftruncate(made, (off_t)bytes) == 0 &&
        fcntl(made, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
        *fd = made;
        return GEMMD_OK;
    }
    reason_set(why, "cannot make %" PRIu64 " bytes of shared memory: %m", bytes);
    if (made >= 0)
        close(made);
    return GEMMD_NO_MEMORY;
}

gemmd_status shared_memory_map(int fd, uint64_t bytes, void **data, struct reason *why)
{
    struct statfs filesystem;
    struct stat file;
    int seals = fcntl(fd, F_GET_SEALS);

    /* The seal comes first, or the size could change after it is read. Huge-page files are out
     * because a hole punched in one may not be refillable. */
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstatfs(fd, &filesystem) != 0 ||
        filesystem.f_type != TMPFS_MAGIC || fstat(fd, &file) != 0)
        return REFUSE(why, GEMMD_INVALID,
                      "the descriptor must be an ordinary memfd sealed with F_SEAL_SHRINK");
    if ((uint64_t)file.st_size < bytes)
        return REFUSE(why, GEMMD_OUT_OF_BOUNDS,
                      "bytes is %" PRIu64 " but the descriptor holds only %" PRIu64, bytes,
                      (uint64_t)file.st_size);

    void *mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapped == MAP_FAILED) {
        gemmd_status status = errno == ENOMEM ? GEMMD_NO_MEMORY : GEMMD_INVALID;

        return REFUSE(why, status, "cannot map %" PRIu64 " bytes for reading and writing: %m",
                      bytes);
    }
    *data = mapped;
    return GEMMD_OK;
}
