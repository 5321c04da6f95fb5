/* Finds the machine's devices, makes a worker slot for each, and looks them up by name. */
#ifndef DAEMON_DEVICES_H
#define DAEMON_DEVICES_H

#include "daemon/supervisor/workers/gpu_nodes.h"
#include "daemon/supervisor/workers/worker_slot.h"

#define MAX_WORKER_SLOTS 130

/* A GPU that a runtime has listed. */
struct found_gpu {
    enum runtime runtime;
    int machine_index;              /* as in struct worker_slot */
    const struct worker_slot *slot; /* NULL if the config leaves it out */
    struct node_set nodes;
};

struct devices {
    struct worker_slot slots[MAX_WORKER_SLOTS]; /* the CPU, then the GPUs */
    unsigned count;
    struct found_gpu found[RUNTIME_COUNT * MAX_GPUS];
    unsigned found_count;
    bool all_found;
    struct reason absences[RUNTIME_COUNT]; /* why a runtime's GPUs are not all served */
};

extern struct devices devices;

/* Starts the CPU's worker, and one for each GPU that a short-lived child finds. The supervisor
 * itself never loads a GPU runtime, since a fault in one poisons its whole process. */
void devices_start(const struct worker_slot_handlers *handlers);

/* Whether every device has been found and is no longer starting. */
bool devices_have_all_been_tried(void);

/* `name` is as in a hello, but any GPU means the first that works. NULL if there is none. */
struct worker_slot *devices_find(const char *name);

/* Whether the slot that `name` led to can be used. GEMMD_PENDING means to ask again after the next
 * change. */
gemmd_status devices_check_ready(const struct worker_slot *slot, const char *name,
                                 struct reason *why);

/* devices_find(), and then devices_check_ready(). */
gemmd_status devices_pick(const char *name, struct worker_slot **slot, struct reason *why);

/* What the device is, whether or not its worker is running. */
gemmd_status devices_model(const char *name, const Gemmd__Device **model, struct reason *why);

void devices_stop(void);
void devices_kill(void);

#endif
