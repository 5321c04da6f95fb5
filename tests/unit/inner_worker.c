#include "tests/unit/inner_worker.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "control.pb-c.h"
#include "daemon/base/channel.h"
#include "daemon/base/memory_table.h"
#include "daemon/worker/worker.h"
#include "proto/frame.h"
#include "proto/shared_memory.h"
#include "proto/socket_address.h"
#include "tests/support/test.h"

#define MAX_FILES 256

static struct {
    pthread_mutex_t lock;
    unsigned count;
    ino_t inodes[MAX_FILES];
    void *addresses[MAX_FILES];
} mapped = {PTHREAD_MUTEX_INITIALIZER};

static struct {
    pthread_t thread;
    int supervisor_fd, listener, exit_status;
} inner;

void *__real_mmap(void *hint, size_t bytes, int access, int flags, int fd, off_t offset);
void *__wrap_mmap(void *hint, size_t bytes, int access, int flags, int fd, off_t offset);
int __wrap_munmap(void *address, size_t bytes);

void *__wrap_mmap(void *hint, size_t bytes, int access, int flags, int fd, off_t offset)
{
    struct stat file;
    unsigned i = 0;

    if (fstat(fd, &file) != 0)
        return __real_mmap(hint, bytes, access, flags, fd, offset);
    pthread_mutex_lock(&mapped.lock);
    while (i < mapped.count && mapped.inodes[i] != file.st_ino)
        i++;
    if (i == MAX_FILES)
        abort();
    if (i == mapped.count) {
        mapped.inodes[mapped.count++] = file.st_ino;
        mapped.addresses[i] = __real_mmap(NULL, (size_t)file.st_size, access, flags, fd, 0);
    }
    pthread_mutex_unlock(&mapped.lock);
    return mapped.addresses[i];
}

/* The other side may still be using it. */
int __wrap_munmap(void *address, size_t bytes)
{
    (void)address;
    (void)bytes;
    return 0;
}

/* Takes the descriptors. */
static void send_to_worker(Control__ToWorker message, const int *fds, unsigned fd_count)
{
    struct frame frame;
    struct reason why;

    message.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&control__to_worker__descriptor);
    assert_true(frame_pack(&frame, &message.base));
    for (unsigned i = 0; i < fd_count; i++)
        frame.fds[frame.fd_count++] = fds[i];
    assert_int_equal(frame_send(inner.supervisor_fd, &frame, &why), FRAME_COMPLETE);
    frame_clear(&frame);
}

static void *run_worker(void *unused)
{
    (void)unused;
    inner.exit_status = worker_main();
    return NULL;
}

static void start_worker(void)
{
    Gemmd__Diagnostics diagnostics = GEMMD__DIAGNOSTICS__INIT;
    Control__Start start = CONTROL__START__INIT;
    struct reason why;
    int ends[2], fds[START_FD_COUNT];

    /* The number is taken first, so that the pair cannot have it. */
    dup2(STDERR_FILENO, SUPERVISOR_FD);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    dup2(ends[1], SUPERVISOR_FD);
    close(ends[1]);
    inner.supervisor_fd = ends[0];
    /* First, since here the worker's thread shares the variables that this sets. */
    assert_int_equal(memory_table_create(&fds[START_FD_MEMORY_TABLE], &why), 0);
    assert_int_equal(pthread_create(&inner.thread, NULL, run_worker, NULL), 0);

    diagnostics.log_level = (char *)"warning";
    start.runtime = start.name = (char *)"cpu";
    start.diagnostics = &diagnostics;
    start.cpu_threads = 1;
    start.host_memory_bytes = UINT64_C(1) << 30;
    assert_int_equal(
        shared_memory_create("counters", sizeof(struct counters), &fds[START_FD_COUNTERS], &why),
        0);
    fds[START_FD_GRANTS] = memfd_create("grants", MFD_CLOEXEC);
    send_to_worker(
        (Control__ToWorker){.body_case = CONTROL__TO_WORKER__BODY_START, .start = &start}, fds,
        START_FD_COUNT);
}

static void *admit_client(void *unused)
{
    struct pollfd client = {accept(inner.listener, NULL, NULL), POLLIN};
    Control__NewClient new_client = CONTROL__NEW_CLIENT__INIT;
    struct frame frame = {0};
    struct reason why;

    (void)unused;
    while (frame_receive(client.fd, &frame, &why) == FRAME_PARTIAL)
        poll(&client, 1, -1);

    Gemmd__Request *hello = gemmd__request__unpack(NULL, frame.body_bytes, frame.body);
    new_client.hello_id = hello->id;
    new_client.version = PROTOCOL_NEWEST_VERSION;
    new_client.client = 1;
    send_to_worker((Control__ToWorker){.body_case = CONTROL__TO_WORKER__BODY_NEW_CLIENT,
                                       .new_client = &new_client},
                   &client.fd, 1);
    gemmd__request__free_unpacked(hello, NULL);
    frame_clear(&frame);
    return NULL;
}

static gemmd_conn connect_through(const char *path)
{
    gemmd_connect_options options = {sizeof options, .socket = path,
                                     .recovery_ms = GEMMD_NO_RECOVERY};
    struct sockaddr_un address;
    struct reason why;
    pthread_t acceptor;
    gemmd_conn conn;

    inner.listener = socket(AF_UNIX, SOCK_STREAM, 0);
    assert_int_equal(socket_address(path, &address, &why), GEMMD_OK);
    assert_int_equal(bind(inner.listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(inner.listener, 1), 0);
    assert_int_equal(pthread_create(&acceptor, NULL, admit_client, NULL), 0);
    assert_int_equal(gemmd_connect(&options, &conn), GEMMD_OK);
    pthread_join(acceptor, NULL);
    close(inner.listener);
    unlink(path);
    return conn;
}

gemmd_conn inner_worker_start(void)
{
    char folder[] = "/tmp/gemmd-test-XXXXXX", path[64];

    start_worker();
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/socket", folder);

    gemmd_conn conn = connect_through(path);
    rmdir(folder);
    return conn;
}

int inner_worker_stop(void)
{
    Control__Stop stop = CONTROL__STOP__INIT;

    send_to_worker((Control__ToWorker){.body_case = CONTROL__TO_WORKER__BODY_STOP, .stop = &stop},
                   NULL, 0);
    pthread_join(inner.thread, NULL);
    return inner.exit_status;
}
