#include "daemon/base/closer.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

struct closing {
    int fd;
    atomic_uint *count;
};

static atomic_uint *count_of(struct account *account)
{
    static atomic_uint without_account;

    return account ? account_closing_count(account) : &without_account;
}

static bool is_full(struct account *account)
{
    return *count_of(account) >= MAX_CLOSING_FDS;
}

gemmd_status closer_check_room(struct account *account, struct reason *why)
{
    if (!account || !is_full(account))
        return GEMMD_OK;
    return REFUSE(why, GEMMD_LIMIT,
                  "this user has given the daemon %d descriptors that do not close, such as "
                  "sockets that linger or files on FUSE",
                  MAX_CLOSING_FDS);
}

static bool is_memfd(int fd)
{
    return fcntl(fd, F_GET_SEALS) >= 0;
}

/* Without AT_STATX_DONT_SYNC, a file on FUSE could block the caller. */
bool fd_is_memory_or_device(int fd)
{
    struct statx file;

    return is_memfd(fd) ||
           (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE, &file) == 0 &&
            S_ISCHR(file.stx_mode));
}

bool fd_is_socket(int fd)
{
    int type;

    return getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) == 0;
}

static void *run(void *context)
{
    struct closing closing = *(struct closing *)context;

    free(context);
    close(closing.fd);
    --*closing.count;
    return NULL;
}

static bool close_on_thread(int fd, atomic_uint *count)
{
    struct closing *closing = malloc(sizeof *closing);
    pthread_t thread;

    if (!closing)
        return false;
    *closing = (struct closing){fd, count};
    ++*count;
    if (pthread_create(&thread, NULL, run, closing) == 0) {
        pthread_detach(thread);
        return true;
    }
    --*count;
    free(closing);
    return false;
}

/* The last reference goes into a socket that only its own queue refers to. Linux's garbage
 * collector frees such sockets, and the final close() starts it. */
static void leave_to_kernel(int fd)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        close(fd);
        return;
    }
    send_with_fds(ends[0], &(struct iovec){&(char){0}, 1}, 1, (const int[]){fd, ends[1]}, 2);
    close(fd);
    close(ends[1]);
    close(ends[0]);
}

/* A user at the limit can still connect, so their sockets get no more threads. Another kind of file
 * needs one even then, since FUSE is asked at every close() and not only at the last. */
void closer_close(int fd, struct account *account)
{
    if (fd < 0)
        return;
    if (is_memfd(fd))
        close(fd);
    else if ((is_full(account) && fd_is_socket(fd)) || !close_on_thread(fd, count_of(account)))
        leave_to_kernel(fd);
}

void closer_close_all(const struct passed_fds *passed, struct account *account)
{
    for (unsigned i = 0; i < passed->count; i++)
        closer_close(passed->fds[i], account);
}

/* A read would otherwise discard out-of-band data, and close the descriptors that came with it. */
void closer_prepare_socket(int socket)
{
    setsockopt(socket, SOL_SOCKET, SO_OOBINLINE, &(int){true}, sizeof(int));
}

/* The sending half stays open, so that the peer still learns by ECONNRESET that it was unread. */
void closer_close_socket(int socket, struct account *account)
{
    int unread;

    if (shutdown(socket, SHUT_RD) == 0 && ioctl(socket, FIONREAD, &unread) == 0 && unread == 0)
        close(socket);
    else
        closer_close(socket, account);
}
