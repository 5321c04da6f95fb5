/* A client proves that it may use a GPU by passing a descriptor of the GPU's device node. The
 * kernel has then checked the node's mode, its ACL and the client's device cgroup, so the service
 * gives nobody a GPU that they would not have without it.
 *
 * The client also says which other nodes it cannot open. Those are said to be closed to it. That is
 * taken on trust, since it only narrows the choice. No question is asked twice, so the exchange
 * always ends. */
#ifndef DAEMON_GPU_PROOF_H
#define DAEMON_GPU_PROOF_H

#include "daemon/base/channel.h"
#include "daemon/supervisor/workers/gpu_nodes.h"
#include "daemon/supervisor/workers/worker_slot.h"

/* What is known of one client. All zeros stands for a client that needs no proof. */
struct gpu_proof {
    bool is_required, has_answered;
    uint32_t uid;
    bool is_proven[MAX_GPU_NODES];
    uint16_t
        errors[MAX_GPU_NODES];     /* why it cannot open each node; 0: as far as is known, it can */
    const struct gpu_node *wanted; /* what it was last asked for; may be NULL */
};

/* Refuses a device whose node the client is known to be unable to open, and says what to do. */
gemmd_status gpu_proof_check_open(const struct gpu_proof *proof, const struct worker_slot *slot,
                                  struct reason *why);

/* A runtime numbers only the GPUs that its process may open, and so do the variables that Slurm
 * sets. This turns such a number into the one that the GPU has in the whole machine. */
int gpu_proof_machine_index(const struct gpu_proof *proof, enum runtime runtime, int own_index);

/* A node of the device that the client has yet to prove, or NULL. */
const struct gpu_node *gpu_proof_missing(const struct gpu_proof *proof,
                                         const struct worker_slot *slot);

/* Answers request `id` with a query. With no wanted node, it asks only which are closed. */
void gpu_proof_ask(struct gpu_proof *proof, const struct gpu_node *wanted, struct channel *channel,
                   uint64_t id);

/* Takes the answer to the last query. The frame keeps its descriptors. */
gemmd_status gpu_proof_take(struct gpu_proof *proof, const Gemmd__NodeProof *answer,
                            const struct frame *frame, struct reason *why);

#endif
