#include "daemon/supervisor/workers/assignment.h"

#include <string.h>

#include "daemon/device/device.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/workers/devices.h"

/* The GPUs as one client sees them. */
struct visible_gpus {
    struct worker_slot
        *slots[RUNTIME_COUNT * MAX_WORKER_SLOTS]; /* NULL: one that the daemon does not have */
    size_t count;
    struct reason variable; /* the *_VISIBLE_DEVICES that applies; empty if none */
};

static bool is_of(const struct worker_slot *slot, enum runtime runtime)
{
    return strcmp(slot->runtime, word_name(&runtime_words, runtime)) == 0;
}

/* A runtime that could not even list its GPUs has one failed slot, which matches any selector. */
static struct worker_slot *find_selected(enum runtime runtime, const struct selector *selector)
{
    for (struct worker_slot *slot = devices.slots; slot < devices.slots + devices.count; slot++)
        if (is_of(slot, runtime) &&
            (!slot->probed_device ||
             selector_matches(selector, slot->machine_index, slot->probed_device)))
            return slot;
    return NULL;
}

static void add_visible_gpus(const struct visibility *visibility, const struct gpu_proof *proof,
                             enum runtime runtime, struct visible_gpus *visible)
{
    struct reason variable = visibility_text(visibility, runtime);
    struct selector selector;
    size_t first = visible->count;

    for (struct worker_slot *slot = devices.slots; slot < devices.slots + devices.count; slot++)
        if (is_of(slot, runtime))
            visible->slots[visible->count++] = slot;
    if (visible->count == first || !*variable.text)
        return;
    visible->variable = variable;
    visible->count = first;
    if (visibility_hides_all(visibility, runtime))
        return;
    for (int i = 0; i < MAX_GPUS && visibility_select(visibility, runtime, i, &selector); i++) {
        if (selector.kind == BY_INDEX)
            selector.index = gpu_proof_machine_index(proof, runtime, selector.index);
        visible->slots[visible->count++] = find_selected(runtime, &selector);
    }
    /* A value that makes no sense must not be taken as a request for the CPU. */
    if (visible->count == first)
        visible->slots[visible->count++] = NULL;
}

/* Higher is better. While the daemon starts, a GPU that is still starting counts as ready, or every
 * client would go to the first one. */
static int readiness(const struct worker_slot *slot)
{
    if (slot->state == SLOT_FAILED)
        return 0;
    return (worker_slot_is_serving(slot) || !supervisor.ready ? 3 : 1) +
           !worker_slot_is_unhealthy(slot);
}

static bool is_better(const struct worker_slot *slot, const struct worker_slot *best)
{
    if (readiness(slot) != readiness(best) || slot->state == SLOT_FAILED)
        return readiness(slot) > readiness(best);

    uint64_t load = worker_slot_load(slot), best_load = worker_slot_load(best);
    return load != best_load ? load < best_load
                             : slot->counters->device_bytes < best->counters->device_bytes;
}

/* If the client may open none of them, this returns the first, whose error explains why. */
static struct worker_slot *least_loaded(const struct visible_gpus *visible,
                                        const struct gpu_proof *proof)
{
    struct worker_slot *best = NULL, *closed = NULL;
    struct reason why;

    for (size_t i = 0; i < visible->count; i++) {
        struct worker_slot *slot = visible->slots[i];

        if (slot && gpu_proof_check_open(proof, slot, &why) != GEMMD_OK)
            closed = closed ? closed : slot;
        else if (slot && (!best || is_better(slot, best)))
            best = slot;
    }
    return best ? best : closed;
}

/* In a job that has no GPU, a variable's numbers all lie past the end of the machine's list. */
static gemmd_status check_some_gpu_is_open(const struct gpu_proof *proof, struct reason *why)
{
    gemmd_status status = GEMMD_OK;

    for (unsigned i = devices.count - 1; i > 0; i--)
        if ((status = gpu_proof_check_open(proof, &devices.slots[i], why)) == GEMMD_OK)
            break;
    return status;
}

/* Under *_VISIBLE_DEVICES, "gpu:N" counts along that list, as the program's other libraries do. */
static struct worker_slot *find_visible(const struct visible_gpus *visible, const char *name)
{
    struct selector selector;

    if (strncmp(name, "gpu:", 4) == 0 && selector_parse(name + 4, &selector) &&
        selector.kind == BY_INDEX)
        return (size_t)selector.index < visible->count ? visible->slots[selector.index] : NULL;

    struct worker_slot *slot = devices_find(name);
    for (size_t i = 0; i < visible->count; i++)
        if (visible->slots[i] == slot)
            return slot;
    return NULL;
}

static gemmd_status choose_device(const char *name, const struct visibility *visibility,
                                  const struct gpu_proof *proof, struct worker_slot **slot,
                                  struct reason *why)
{
    bool wants_any = !*name || strcmp(name, "gpu") == 0;
    struct visible_gpus visible = {0};

    if (!devices.all_found || strcmp(name, "cpu") == 0)
        return devices_pick(name, slot, why);
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        add_visible_gpus(visibility, proof, runtime, &visible);
    if (!*visible.variable.text && (!wants_any || visible.count == 0))
        return devices_pick(name, slot, why);
    if (!*name && visible.count == 0)
        return devices_pick("cpu", slot, why);
    *slot = wants_any ? least_loaded(&visible, proof) : find_visible(&visible, name);
    if (*slot)
        return devices_check_ready(*slot, name, why);
    TRY(check_some_gpu_is_open(proof, why));
    return REFUSE(why, GEMMD_NO_DEVICE,
                  "with %.130s, device \"%.40s\" is none of the daemon's GPUs; "
                  "`gemmctl devices` lists them",
                  visible.variable.text, *name ? name : "gpu");
}

gemmd_status assign_device(const char *name, const struct visibility *visibility,
                           const struct gpu_proof *proof, struct worker_slot **slot,
                           struct reason *why)
{
    *slot = NULL;

    gemmd_status status = choose_device(name, visibility, proof, slot, why);
    if (*slot)
        TRY(gpu_proof_check_open(proof, *slot, why));
    return status;
}

bool assignment_needs_closed_nodes(const char *name, const struct visibility *visibility,
                                   const struct gpu_proof *proof)
{
    bool has_variable = false;

    for (int i = 0; i < VARIABLE_COUNT; i++)
        has_variable |= visibility->values[i] != NULL;
    return has_variable && proof->is_required && !proof->has_answered && devices.all_found &&
           gpu_nodes.count > 0 && strcmp(name, "cpu") != 0;
}
