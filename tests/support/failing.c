#include "tests/support/failing.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/base/util.h"

static struct fuse private_fuse;
struct fuse *own_fuse = &private_fuse;

/* The simulator calls it too. */
__attribute__((visibility("default"))) bool test_call_fails(const char *name);

bool test_call_fails(const char *name)
{
    if (own_fuse->calls_left <= 0 || --own_fuse->calls_left != 0)
        return false;
    COPY_TEXT(own_fuse->failed, name);
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp,
 * bugprone-macro-parentheses): the linker's names */
#define WRAP(type, name, failure, error, parameters, ...) \
    type __real_##name parameters;                        \
    type __wrap_##name parameters;                        \
    type __wrap_##name parameters                         \
    {                                                     \
        if (!test_call_fails(#name))                      \
            return __real_##name(__VA_ARGS__);            \
        errno = error;                                    \
        return failure;                                   \
    }

/* clang-format off */
WRAP(void *, malloc, NULL, ENOMEM, (size_t bytes), bytes)
WRAP(void *, calloc, NULL, ENOMEM, (size_t count, size_t bytes), count, bytes)
WRAP(void *, realloc, NULL, ENOMEM, (void *old, size_t bytes), old, bytes)
WRAP(void *, aligned_alloc, NULL, ENOMEM, (size_t to, size_t bytes), to, bytes)
WRAP(char *, strdup, NULL, ENOMEM, (const char *text), text)
WRAP(void *, mmap, MAP_FAILED, ENOMEM, (void *at, size_t bytes, int how, int flags, int fd, off_t from),
     at, bytes, how, flags, fd, from)
WRAP(int, memfd_create, -1, EMFILE, (const char *name, unsigned flags), name, flags)
WRAP(int, ftruncate, -1, ENOSPC, (int fd, off_t bytes), fd, bytes)
WRAP(int, socket, -1, EMFILE, (int domain, int type, int protocol), domain, type, protocol)
WRAP(int, socketpair, -1, EMFILE, (int domain, int type, int protocol, int *ends),
     domain, type, protocol, ends)
WRAP(int, eventfd, -1, EMFILE, (unsigned value, int flags), value, flags)
WRAP(int, epoll_create1, -1, EMFILE, (int flags), flags)
WRAP(ssize_t, sendmsg, -1, ENOBUFS, (int fd, const struct msghdr *message, int flags),
     fd, message, flags)
WRAP(ssize_t, recvmsg, -1, ENOMEM, (int fd, struct msghdr *message, int flags), fd, message, flags)
WRAP(int, pthread_create, EAGAIN, EAGAIN,
     (pthread_t *thread, const pthread_attr_t *how, void *(*body)(void *), void *context),
     thread, how, body, context)
/* clang-format on */
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, bugprone-macro-parentheses)
 */

struct fuse *fuse_map(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void *shared =
        fd >= 0 && __real_ftruncate(fd, sizeof(struct fuse)) == 0
            ? __real_mmap(NULL, sizeof(struct fuse), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
            : MAP_FAILED;

    if (fd >= 0)
        close(fd);
    return shared == MAP_FAILED ? NULL : shared;
}

__attribute__((constructor)) static void join_shared_fuse(void)
{
    const char *path = getenv(FAILING_VARIABLE);

    if (path && !(own_fuse = fuse_map(path)))
        abort();
}
