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

struct ferry {
    uint64_t id, bytes;
    bool is_sender;
    int pipe, memory_fd;
    gemmd_status status;
    struct reason why;
    char *chunk;
    struct aside aside;
    struct payer owner;
    struct account *account; /* the owner's, once the ferry is charged to it */
};

/* Its pipe and the memory's descriptor; its stack, that stack's guard, and the memory. */
static const union charge ferry_charge = {.open_files = 2, .mappings = 3, .messages = CHUNK_BYTES};

static gemmd_status pass_chunk(struct ferry *ferry, uint64_t bytes)
{
    for (uint64_t passed = 0; passed < bytes;) {
        char *rest = ferry->chunk + passed;
        ssize_t count = ferry->is_sender ? write(ferry->pipe, rest, bytes - passed)
                                         : read(ferry->pipe, rest, bytes - passed);

        if (count > 0)
            passed += (uint64_t)count;
        else if (count == 0 || errno != EINTR)
            return REFUSE(&ferry->why, GEMMD_DEVICE_ERROR, "the other device's worker broke off");
    }
    return GEMMD_OK;
}

static gemmd_status pass_all(struct ferry *ferry, uint64_t address)
{
    struct device *device = worker.device;
    uint64_t chunk = (uintptr_t)ferry->chunk;

    for (uint64_t offset = 0; offset < ferry->bytes; offset += CHUNK_BYTES) {
        uint64_t bytes = min_u64(CHUNK_BYTES, ferry->bytes - offset);

        if (ferry->is_sender)
            TRY(device->ops->copy(device, chunk, address + offset, bytes, &ferry->why));
        TRY(pass_chunk(ferry, bytes));
        if (!ferry->is_sender)
            TRY(device->ops->copy(device, address + offset, chunk, bytes, &ferry->why));
    }
    return GEMMD_OK;
}

static gemmd_status send_all(struct ferry *ferry)
{
    struct mapping *mapping;

    TRY(mapping_import(ferry->account, ferry->id, ferry->memory_fd, ferry->bytes, &mapping,
                       &ferry->why));

    gemmd_status status = pass_all(ferry, mapping->allocation.address);
    mapping_drop(mapping);
    return status;
}

/* The descriptor alone keeps the memory until a client opens it. */
static gemmd_status receive_all(struct ferry *ferry)
{
    struct allocation allocation;

    TRY(mapping_allocate(ferry->owner, ferry->bytes, &allocation, &ferry->why));
    ferry->memory_fd = allocation.fd;

    gemmd_status status = pass_all(ferry, allocation.address);
    worker.device->ops->free(worker.device, &allocation);
    return status;
}

static void cross(struct aside *aside)
{
    struct ferry *ferry = CONTAINER_OF(aside, struct ferry, aside);

    pthread_setname_np(pthread_self(), "ferry");
    ferry->status = ferry->is_sender ? send_all(ferry) : receive_all(ferry);
}

static void report_landing(struct ferry *ferry)
{
    Control__PeerCopyResult landing = CONTROL__PEER_COPY_RESULT__INIT;
    Control__FromWorker news = CONTROL__FROM_WORKER__INIT;
    bool has_landed = ferry->status == GEMMD_OK;

    landing.id = ferry->id;
    landing.status = ferry->status;
    if (!has_landed)
        landing.reason = ferry->why.text;
    news.body_case = CONTROL__FROM_WORKER__BODY_PEER_COPY_RESULT;
    news.peer_copy_result = &landing;
    worker_tell(&news, has_landed ? ferry->memory_fd : -1);
    if (has_landed)
        ferry->memory_fd = -1;
}

static void conclude(struct ferry *ferry)
{
    if (!ferry->is_sender && ferry->memory_fd >= 0)
        mapping_stop_counting(ferry->owner, ferry->bytes);
    if (ferry->account)
        account_refund(ferry->account, &ferry_charge);
    if (!ferry->is_sender)
        report_landing(ferry);
    else if (ferry->status != GEMMD_OK)
        log_line(LEVEL_WARNING, "cannot send published buffer %" PRIu64 ": %s", ferry->id,
                 ferry->why.text);
    if (ferry->pipe >= 0)
        close(ferry->pipe);
    if (ferry->memory_fd >= 0)
        close(ferry->memory_fd);
}

static void finish(struct aside *aside)
{
    struct ferry *ferry = CONTAINER_OF(aside, struct ferry, aside);

    conclude(ferry);
    free(ferry);
}

/* NULL if there is no room for it, and then the plan has the reason. */
static struct ferry *allocate(struct ferry *planned)
{
    struct account *account = account_of(planned->owner.uid);

    planned->status = account ? account_charge(account, &ferry_charge, &planned->why) : GEMMD_OK;
    if (planned->status != GEMMD_OK)
        return NULL;
    planned->account = account;
    planned->status = REFUSE(&planned->why, GEMMD_NO_MEMORY,
                             "the daemon is out of memory, descriptors or threads");
    return account && planned->pipe >= 0 ? malloc(sizeof *planned + CHUNK_BYTES) : NULL;
}

static void launch(uv_loop_t *loop, const Control__PeerCopy *order, bool is_sender, int pipe,
                   int memory_fd)
{
    struct ferry planned = {order->id, order->bytes,
                            is_sender, pipe,
                            memory_fd, .owner = {order->uid, order->device_memory_is_auto}};
    struct ferry *ferry = allocate(&planned);

    if (!ferry) {
        conclude(&planned);
        return;
    }
    *ferry = planned;
    ferry->chunk = (char *)(ferry + 1);
    ferry->aside = (struct aside){cross, finish};
    aside_start(loop, &ferry->aside);
}

void ferry_send(uv_loop_t *loop, const Control__PeerCopy *order, int pipe, int memory_fd)
{
    launch(loop, order, true, pipe, memory_fd);
}

void ferry_receive(uv_loop_t *loop, const Control__PeerCopy *order, int pipe)
{
    launch(loop, order, false, pipe, -1);
}
