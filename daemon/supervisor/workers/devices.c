#include "daemon/supervisor/workers/devices.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "daemon/base/log.h"
#include "daemon/base/memory_table.h"
#include "daemon/device/device.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/workers/visibility.h"

_Static_assert(MAX_WORKER_SLOTS >= RUNTIME_COUNT * MAX_GPUS + 2,
               "the CPU and a missing GPU fit too");

_Static_assert(MAX_WORKER_SLOTS <= SUPERVISOR_WRITER, "each worker has a number of its own");

struct devices devices;

static const struct worker_slot_handlers *slot_handlers;

static struct {
    enum runtime runtime;
    struct child *child;
    Control__StartResult *results[RUNTIME_COUNT]; /* kept, since the slots point into them */
    unsigned gpu_count;                           /* with those that the config leaves out */
    bool stopping;
} probe;

static const char *runtime_name(void)
{
    return word_name(&runtime_words, probe.runtime);
}

static struct worker_slot *add_slot(const char *name, const char *runtime, const char *library)
{
    struct worker_slot *slot = &devices.slots[devices.count];

    *slot = (struct worker_slot){.handlers = slot_handlers,
                                 .index = devices.count++,
                                 .runtime = runtime,
                                 .library = library};
    COPY_TEXT(slot->name, name);
    return slot;
}

/* GPUs that have no ID all report the same UUID. */
static unsigned count_earlier_with_uuid(const struct worker_slot *slot, const char *uuid)
{
    unsigned count = 0;

    for (const struct worker_slot *other = devices.slots; other < slot; other++)
        count += other->probed_device && strcmp(other->probed_device->uuid, uuid) == 0;
    return count;
}

/* The file in which the device's workers record how much memory each user has been granted. Without
 * a state folder it is a memfd, which outlives a worker but not the daemon. */
static int open_grants_file(const struct worker_slot *slot)
{
    const char *uuid = slot->probed_device ? slot->probed_device->uuid : "";
    char path[PATH_MAX + 64];

    snprintf(path, sizeof path, "%s/grants-%s-%u", supervisor.state_dir, *uuid ? uuid : slot->name,
             count_earlier_with_uuid(slot, uuid));

    int fd =
        *supervisor.state_dir ? open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600) : -1;
    return fd >= 0 ? fd : memfd_create("gemmd-grants", MFD_CLOEXEC);
}

static void start_slot(struct worker_slot *slot)
{
    struct reason why;

    slot->grants_fd = open_grants_file(slot);
    if (slot->grants_fd >= 0) {
        worker_slot_start(slot);
        return;
    }
    reason_set(&why, "cannot make a record of users' memory: %m");
    worker_slot_set_unusable(slot, why.text);
}

/* A GPU keeps its number whichever others the config leaves out. */
static struct worker_slot *add_gpu(void)
{
    char name[sizeof devices.slots->name];

    snprintf(name, sizeof name, "gpu:%u", probe.gpu_count++);
    return add_slot(name, runtime_name(), supervisor.config.libraries[probe.runtime]);
}

static bool entry_names(const char *entry, int index, const Gemmd__Device *device)
{
    struct selector selector;

    return selector_parse(entry, &selector) && selector_matches(&selector, index, device);
}

static bool is_wanted(int index, const Gemmd__Device *device)
{
    const struct text_list *wanted = &supervisor.config.gpus;

    for (size_t i = 0; i < wanted->count; i++)
        if (entry_names(wanted->texts[i], index, device))
            return true;
    return !wanted->texts;
}

/* The runtime has applied the daemon's own *_VISIBLE_DEVICES, and so numbers the GPUs in its own
 * way. */
static int machine_index_of(unsigned ordinal)
{
    struct visibility visibility = visibility_of_daemon();
    struct selector selector;

    return visibility_select(&visibility, probe.runtime, (int)ordinal, &selector) &&
                   selector.kind == BY_INDEX
               ? selector.index
               : -1;
}

static void note_absence(const char *cause)
{
    reason_set(&devices.absences[probe.runtime], "%s: %s", runtime_name(), cause);
}

static struct found_gpu *note_gpu(const Control__StartResult *result, unsigned ordinal)
{
    struct visibility visibility = visibility_of_daemon();
    struct gpu_list list = {probe.runtime, result->devices, result->n_devices,
                            !*visibility_text(&visibility, probe.runtime).text};
    struct found_gpu *gpu = &devices.found[devices.found_count++];

    *gpu = (struct found_gpu){probe.runtime, machine_index_of(ordinal), NULL,
                              gpu_nodes_find(&list, ordinal)};
    return gpu;
}

static void add_gpus(const Control__StartResult *result)
{
    if (result->unusable)
        worker_slot_set_unusable(add_gpu(), result->reason);
    if (!result->unusable && result->n_devices == 0) {
        log_line(LEVEL_INFO, "no %s GPU: %s", runtime_name(), result->reason);
        note_absence(result->reason);
    }
    for (unsigned i = 0; i < result->n_devices; i++) {
        struct found_gpu *found = note_gpu(result, i);

        if (!is_wanted((int)probe.gpu_count, result->devices[i])) {
            note_absence("the config's gpus leaves out some of its GPUs");
            probe.gpu_count++;
            continue;
        }

        struct worker_slot *slot = add_gpu();
        slot->ordinal = i;
        slot->machine_index = found->machine_index;
        found->slot = slot;
        slot->probed_device = result->devices[i];
        start_slot(slot);
    }
}

static bool is_served(const char *entry)
{
    for (struct worker_slot *slot = devices.slots + 1; slot < devices.slots + devices.count; slot++)
        if (entry_names(entry, (int)strtol(slot->name + strlen("gpu:"), NULL, 10),
                        slot->probed_device))
            return true;
    return false;
}

/* A GPU that the config names but the machine lacks is shown as a failed device, so that it is
 * noticed and clients do not fall back to the CPU. */
static void report_missing_gpus(void)
{
    const struct text_list *wanted = &supervisor.config.gpus;
    struct reason missing = {""};

    for (size_t i = 0; i < wanted->count; i++)
        if (!is_served(wanted->texts[i]))
            reason_set(&missing, "%s%s%s", missing.text, *missing.text ? ", " : "",
                       wanted->texts[i]);
    if (!*missing.text)
        return;
    reason_set(&missing, "none of the %u GPUs found is what the config's gpus calls %s",
               probe.gpu_count, missing.text);
    worker_slot_set_unusable(add_slot("gpu:missing", "none", ""), missing.text);
}

static void probe_from(enum runtime runtime);

static void on_probe_message(void *owner, Control__FromWorker *message, int *fd)
{
    (void)owner;
    (void)fd;
    probe.results[probe.runtime] = child_keep_start_result(message);
}

static void on_probe_gone(void *owner, const char *how, bool was_killed)
{
    struct reason why;

    (void)owner;
    (void)was_killed;
    probe.child = NULL;
    if (probe.stopping)
        return;
    reason_set(&why, "the process that lists its devices %s", how ? how : "said nothing");
    if (probe.results[probe.runtime])
        add_gpus(probe.results[probe.runtime]);
    else
        worker_slot_set_unusable(add_gpu(), why.text);
    probe_from(probe.runtime + 1);
}

static bool start_probe(void)
{
    static const struct child_handlers handlers = {on_probe_message, on_probe_gone};
    Control__Start start = CONTROL__START__INIT;
    Control__ToWorker message = CONTROL__TO_WORKER__INIT;
    struct reason why;

    if (child_start(&supervisor.loop, &handlers, NULL, &probe.child, &why) != GEMMD_OK) {
        worker_slot_set_unusable(add_gpu(), why.text);
        return false;
    }
    start.runtime = (char *)runtime_name();
    start.library = supervisor.config.libraries[probe.runtime];
    message.body_case = CONTROL__TO_WORKER__BODY_PROBE;
    message.probe = &start;
    child_send(probe.child, &message, -1);
    return true;
}

/* One runtime at a time, so that the GPUs get the same numbers on every start. */
static void probe_from(enum runtime runtime)
{
    const struct text_list *gpus = &supervisor.config.gpus;

    for (probe.runtime = runtime; probe.runtime < RUNTIME_COUNT; probe.runtime++) {
        if (!(supervisor.config.runtimes >> probe.runtime & 1))
            note_absence("the config's runtimes leaves it out");
        else if (gpus->texts && gpus->count == 0)
            note_absence("the config's gpus is empty");
        else if (start_probe())
            return;
    }
    report_missing_gpus();
    devices.all_found = true;
    slot_handlers->on_change();
}

void devices_start(const struct worker_slot_handlers *handlers)
{
    slot_handlers = handlers;
    start_slot(add_slot("cpu", "cpu", ""));
    probe_from(RUNTIME_CUDA);
}

bool devices_have_all_been_tried(void)
{
    for (unsigned i = 0; i < devices.count; i++)
        if (devices.slots[i].state == SLOT_STARTING)
            return false;
    return devices.all_found;
}

/* Where every GPU has failed, clients get a GPU's error: they must not silently get the CPU. */
struct worker_slot *devices_find(const char *name)
{
    bool any_gpu = strcmp(name, "gpu") == 0 || !*name;

    for (struct worker_slot *slot = devices.slots; slot < devices.slots + devices.count; slot++)
        if (any_gpu ? slot > devices.slots && slot->state != SLOT_FAILED
                    : strcmp(slot->name, name) == 0 || entry_names(name, -1, slot->probed_device))
            return slot;
    if (any_gpu && devices.count > 1)
        return &devices.slots[1];
    return *name ? NULL : &devices.slots[0];
}

static gemmd_status no_such_device(const char *name, struct reason *why)
{
    struct word names[MAX_WORKER_SLOTS];

    for (unsigned i = 0; i < devices.count; i++)
        names[i] = (struct word){i, devices.slots[i].name};
    return REFUSE(why, GEMMD_NO_DEVICE,
                  "device is \"%.40s\" but must be one that the daemon has: %s", name,
                  word_choices(&(struct vocabulary){names, devices.count}).text);
}

gemmd_status devices_check_ready(const struct worker_slot *slot, const char *name,
                                 struct reason *why)
{
    if (slot->state == SLOT_FAILED)
        return REFUSE(why, GEMMD_NO_DEVICE, "%s is unusable: %.280s%s", slot->name,
                      slot->why_failed.text,
                      *name || slot == devices.slots ? "" : "; GEMMD_DEVICE=cpu uses the CPU");
    return worker_slot_is_serving(slot) ? GEMMD_OK : GEMMD_PENDING;
}

gemmd_status devices_pick(const char *name, struct worker_slot **slot, struct reason *why)
{
    if (!devices.all_found && strcmp(name, "cpu") != 0)
        return GEMMD_PENDING;
    *slot = devices_find(name);
    return *slot ? devices_check_ready(*slot, name, why) : no_such_device(name, why);
}

gemmd_status devices_model(const char *name, const Gemmd__Device **model, struct reason *why)
{
    const struct worker_slot *slot = devices_find(name);

    if (!slot)
        return no_such_device(name, why);
    *model = worker_slot_device(slot);
    return *model ? GEMMD_OK : REFUSE(why, GEMMD_NO_DEVICE, "%s has never been usable", slot->name);
}

void devices_stop(void)
{
    probe.stopping = true;
    if (probe.child)
        child_kill(probe.child);
    for (unsigned i = 0; i < devices.count; i++)
        worker_slot_stop(&devices.slots[i]);
}

void devices_kill(void)
{
    for (unsigned i = 0; i < devices.count; i++)
        if (devices.slots[i].worker)
            child_kill(devices.slots[i].worker);
}
