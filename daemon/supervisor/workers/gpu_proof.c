#include "daemon/supervisor/workers/gpu_proof.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "daemon/supervisor/workers/devices.h"

#define REMEDY                                                                               \
    "The daemon's config can admit this user with allow_users or allow_groups, or everyone " \
    "with \"gpu_access: all\". GEMMD_DEVICE=cpu uses the CPU"

/* NULL if no proof is needed. A device that was never listed has failed, and serves nobody. */
static const struct node_set *nodes_to_prove(const struct gpu_proof *proof,
                                             const struct worker_slot *slot)
{
    for (unsigned i = 0; proof->is_required && i < devices.found_count; i++)
        if (devices.found[i].slot == slot)
            return &devices.found[i].nodes;
    return NULL;
}

/* The index of the first that the client cannot open, or -1. */
static int first_closed(const struct gpu_proof *proof, const struct node_set *set)
{
    for (unsigned i = 0; i < set->count; i++)
        if (proof->errors[set->indices[i]])
            return (int)set->indices[i];
    return -1;
}

/* A node's mode gives EACCES, a device cgroup EPERM, and a container without the node ENOENT. */
static const char *remedy_for(int error)
{
    if (error == EACCES)
        return "Join that node's group. ";
    return error == EPERM || error == ENOENT ? "Ask for the GPU in the job or pod. " : "";
}

gemmd_status gpu_proof_check_open(const struct gpu_proof *proof, const struct worker_slot *slot,
                                  struct reason *why)
{
    const struct node_set *set = nodes_to_prove(proof, slot);

    if (set && set->count == 0)
        return REFUSE(why, GEMMD_DENIED, "user %u cannot prove a right to %s, since %s. " REMEDY,
                      proof->uid, slot->name, set->why_none);

    int closed = set ? first_closed(proof, set) : -1;
    if (closed < 0)
        return GEMMD_OK;

    int error = proof->errors[closed];
    return REFUSE(why, GEMMD_DENIED,
                  "user %u may not use %s, since this process cannot open %s (%s). %s" REMEDY,
                  proof->uid, slot->name, gpu_nodes.nodes[closed].path, strerror(error),
                  remedy_for(error));
}

static int count_closed_up_to(const struct gpu_proof *proof, enum runtime runtime, int last)
{
    int count = 0;

    for (const struct found_gpu *gpu = devices.found; gpu < devices.found + devices.found_count;
         gpu++)
        count += gpu->runtime == runtime && gpu->machine_index >= 0 && gpu->machine_index <= last &&
                 first_closed(proof, &gpu->nodes) >= 0;
    return count;
}

int gpu_proof_machine_index(const struct gpu_proof *proof, enum runtime runtime, int own_index)
{
    int index = own_index;

    while (index - count_closed_up_to(proof, runtime, index) < own_index)
        index++;
    return index;
}

const struct gpu_node *gpu_proof_missing(const struct gpu_proof *proof,
                                         const struct worker_slot *slot)
{
    const struct node_set *set = nodes_to_prove(proof, slot);

    for (unsigned i = 0; set && i < set->count; i++)
        if (!proof->is_proven[set->indices[i]])
            return &gpu_nodes.nodes[set->indices[i]];
    return NULL;
}

/* The reason is for a client that knows nothing of proofs, and so takes this as a refusal. */
void gpu_proof_ask(struct gpu_proof *proof, const struct gpu_node *wanted, struct channel *channel,
                   uint64_t id)
{
    Gemmd__NodeQuery query = GEMMD__NODE_QUERY__INIT;
    Gemmd__Reply reply = GEMMD__REPLY__INIT;
    char *paths[MAX_GPU_NODES];

    for (unsigned i = 0; i < gpu_nodes.count; i++)
        paths[i] = gpu_nodes.nodes[i].path;
    proof->wanted = wanted;
    query.paths = paths;
    query.n_paths = gpu_nodes.count;
    query.wanted = (char *)(wanted ? wanted->path : "");
    reply.id = id;
    reply.status = GEMMD_DENIED;
    reply.reason = (char *)"a client must prove that it may open the GPU's device node, as "
                           "libgemmd does from 0.2.0. " REMEDY;
    reply.body_case = GEMMD__REPLY__BODY_NODE_QUERY;
    reply.node_query = &query;
    channel_send(channel, &reply.base, NULL, 0);
}

/* An O_PATH descriptor needs no right to the node. Without AT_STATX_DONT_SYNC, a file on FUSE could
 * block the supervisor. */
static bool is_opening_of(int fd, const struct gpu_node *node)
{
    int flags = fcntl(fd, F_GETFL);
    struct statx file;

    return flags >= 0 && (flags & (O_ACCMODE | O_PATH)) == O_RDWR &&
           statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE, &file) == 0 &&
           S_ISCHR(file.stx_mode) &&
           makedev(file.stx_rdev_major, file.stx_rdev_minor) == node->number;
}

gemmd_status gpu_proof_take(struct gpu_proof *proof, const Gemmd__NodeProof *answer,
                            const struct frame *frame, struct reason *why)
{
    proof->has_answered = true;
    for (unsigned i = 0; i < gpu_nodes.count && i < answer->n_errors; i++)
        if (!proof->errors[i])
            proof->errors[i] = (uint16_t)min_u64(answer->errors[i], UINT16_MAX);
    if (!proof->wanted)
        return GEMMD_OK;
    if (frame->fds_lost)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no room for another descriptor");

    ptrdiff_t index = proof->wanted - gpu_nodes.nodes;
    proof->is_proven[index] = frame->fd_count == 1 && is_opening_of(frame->fds[0], proof->wanted);
    if (!proof->is_proven[index] && !proof->errors[index])
        proof->errors[index] = ENODEV;
    return GEMMD_OK;
}
