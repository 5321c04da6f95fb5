/* Each end has a thread to itself. On the pool, two workers' receivers could take every thread and
 * wait for ever for each other's senders. */
#include "daemon/worker/session/peer_copy.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/memory/mapping.h"
#include "daemon/worker/session/side_thread.h"
#include "daemon/worker/session/supervisor_link.h"

#define CHUNK_BYTES (UINT64_C(1) << 20)

struct peer_copy {
    uint64_t id, bytes;
    bool is_sender;
    int pipe, memory_fd;
    gemmd_status status;
    struct reason why;
    char *chunk;
    struct side_thread side_thread;
    struct payer owner;
    struct account *account; /* the owner's, once the copy is charged to it */
};

/* Its pipe and the memory's descriptor; its stack, that stack's guard, and the memory. */
static const union charge peer_copy_charge = {
    .open_files = 2, .mappings = 3, .messages = CHUNK_BYTES};

static gemmd_status pipe_chunk(struct peer_copy *copy, uint64_t bytes)
{
    for (uint64_t passed = 0; passed < bytes;) {
        char *rest = copy->chunk + passed;
        ssize_t count = copy->is_sender ? write(copy->pipe, rest, bytes - passed)
                                        : read(copy->pipe, rest, bytes - passed);

        if (count > 0)
            passed += (uint64_t)count;
        else if (count == 0 || errno != EINTR)
            return REFUSE(&copy->why, GEMMD_DEVICE_ERROR, "the other device's worker broke off");
    }
    return GEMMD_OK;
}

static gemmd_status copy_all_chunks(struct peer_copy *copy, uint64_t address)
{
    struct device *device = worker.device;
    uint64_t chunk = (uintptr_t)copy->chunk;

    for (uint64_t offset = 0; offset < copy->bytes; offset += CHUNK_BYTES) {
        uint64_t bytes = min_u64(CHUNK_BYTES, copy->bytes - offset);

        if (copy->is_sender)
            TRY(device->ops->copy(device, chunk, address + offset, bytes, &copy->why));
        TRY(pipe_chunk(copy, bytes));
        if (!copy->is_sender)
            TRY(device->ops->copy(device, address + offset, chunk, bytes, &copy->why));
    }
    return GEMMD_OK;
}

static gemmd_status send_all(struct peer_copy *copy)
{
    struct mapping *mapping;

    TRY(mapping_import(copy->account, copy->id, copy->memory_fd, copy->bytes, &mapping,
                       &copy->why));

    gemmd_status status = copy_all_chunks(copy, mapping->allocation.address);
    mapping_drop(mapping);
    return status;
}

/* The descriptor alone keeps the memory until a client opens it. */
static gemmd_status receive_all(struct peer_copy *copy)
{
    struct allocation allocation;

    TRY(mapping_allocate(copy->owner, copy->bytes, &allocation, &copy->why));
    copy->memory_fd = allocation.fd;

    gemmd_status status = copy_all_chunks(copy, allocation.address);
    worker.device->ops->free(worker.device, &allocation);
    return status;
}

static void perform(struct side_thread *side_thread)
{
    struct peer_copy *copy = CONTAINER_OF(side_thread, struct peer_copy, side_thread);

    pthread_setname_np(pthread_self(), "peer copy");
    copy->status = copy->is_sender ? send_all(copy) : receive_all(copy);
}

static void report_result(struct peer_copy *copy)
{
    Control__PeerCopyResult result = CONTROL__PEER_COPY_RESULT__INIT;
    Control__FromWorker to_supervisor = CONTROL__FROM_WORKER__INIT;
    bool has_arrived = copy->status == GEMMD_OK;

    result.id = copy->id;
    result.status = copy->status;
    if (!has_arrived)
        result.reason = copy->why.text;
    to_supervisor.body_case = CONTROL__FROM_WORKER__BODY_PEER_COPY_RESULT;
    to_supervisor.peer_copy_result = &result;
    send_to_supervisor(&to_supervisor, has_arrived ? copy->memory_fd : -1);
    if (has_arrived)
        copy->memory_fd = -1;
}

static void report_and_clean_up(struct peer_copy *copy)
{
    if (!copy->is_sender && copy->memory_fd >= 0)
        mapping_stop_counting(copy->owner, copy->bytes);
    if (copy->account)
        account_refund(copy->account, &peer_copy_charge);
    if (!copy->is_sender)
        report_result(copy);
    else if (copy->status != GEMMD_OK)
        log_line(LEVEL_WARNING, "cannot send published buffer %" PRIu64 ": %s", copy->id,
                 copy->why.text);
    if (copy->pipe >= 0)
        close(copy->pipe);
    if (copy->memory_fd >= 0)
        close(copy->memory_fd);
}

static void finish(struct side_thread *side_thread)
{
    struct peer_copy *copy = CONTAINER_OF(side_thread, struct peer_copy, side_thread);

    report_and_clean_up(copy);
    free(copy);
}

/* NULL if there is no room for it, and then the plan has the reason. */
static struct peer_copy *allocate(struct peer_copy *planned)
{
    struct account *account = account_of(planned->owner.uid);

    planned->status =
        account ? account_charge(account, &peer_copy_charge, &planned->why) : GEMMD_OK;
    if (planned->status != GEMMD_OK)
        return NULL;
    planned->account = account;
    planned->status = REFUSE(&planned->why, GEMMD_NO_MEMORY,
                             "the daemon is out of memory, descriptors or threads");
    return account && planned->pipe >= 0 ? malloc(sizeof *planned + CHUNK_BYTES) : NULL;
}

static void start_peer_copy(uv_loop_t *loop, const Control__PeerCopy *message, bool is_sender,
                            int pipe, int memory_fd)
{
    struct peer_copy planned = {
        message->id, message->bytes, is_sender,
        pipe,        memory_fd,      .owner = {message->uid, message->device_memory_is_auto}};
    struct peer_copy *copy = allocate(&planned);

    if (!copy) {
        report_and_clean_up(&planned);
        return;
    }
    *copy = planned;
    copy->chunk = (char *)(copy + 1);
    copy->side_thread = (struct side_thread){perform, finish};
    side_thread_start(loop, &copy->side_thread);
}

void peer_copy_send(uv_loop_t *loop, const Control__PeerCopy *message, int pipe, int memory_fd)
{
    start_peer_copy(loop, message, true, pipe, memory_fd);
}

void peer_copy_receive(uv_loop_t *loop, const Control__PeerCopy *message, int pipe)
{
    start_peer_copy(loop, message, false, pipe, -1);
}
