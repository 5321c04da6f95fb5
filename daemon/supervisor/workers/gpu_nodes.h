/* Finding the device nodes that a program must open to use a GPU without the daemon. */
#ifndef DAEMON_GPU_NODES_H
#define DAEMON_GPU_NODES_H

#include <stdbool.h>
#include <sys/types.h>

#include "daemon/device/device.h"
#include "daemon/supervisor/config/config.h"
#include "gemmd.pb-c.h"

/* One for each GPU, and the two that GPUs share: /dev/kfd and /dev/dxg. */
#define MAX_GPU_NODES (RUNTIME_COUNT * MAX_GPUS + 2)
#define MAX_NODES_OF_GPU 2

struct gpu_node {
    char path[32];
    dev_t number;
};

/* Every node that has been found. The table only grows, so an index stays valid. */
struct gpu_nodes {
    struct gpu_node nodes[MAX_GPU_NODES];
    unsigned count;
};

extern struct gpu_nodes gpu_nodes;

/* The nodes of one GPU. */
struct node_set {
    unsigned indices[MAX_NODES_OF_GPU], count;
    const char *why_none; /* if the count is 0, in which case nobody can prove access */
};

/* The GPUs that one runtime has listed, in its order. */
struct gpu_list {
    enum runtime runtime;
    Gemmd__Device *const *devices;
    size_t count;
    bool is_complete; /* no variable of the daemon's has hidden or reordered any */
};

struct node_set gpu_nodes_find(const struct gpu_list *list, size_t ordinal);

#endif
