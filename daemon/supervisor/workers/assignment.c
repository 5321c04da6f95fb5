#include "daemon/supervisor/workers/assignment.h"

#include <string.h>

#include "daemon/device/device.h"
#include "daemon/supervisor/supervisor.h"
#include "daemon/supervisor/workers/devices.h"

/* The GPUs as one client sees them. */
struct sight {
    struct post *posts[RUNTIME_COUNT * MAX_POSTS]; /* NULL: one that the daemon does not have */
    size_t count;
    struct reason limit; /* the variable that shapes it; empty if none does */
};

static bool is_of(const struct post *post, enum runtime runtime)
{
    return strcmp(post->runtime, word_name(&runtime_words, runtime)) == 0;
}

/* A runtime that could not even list its GPUs answers for all of them, with its error. */
static struct post *find_selected(enum runtime runtime, const struct selector *selector)
{
    for (struct post *post = devices.posts; post < devices.posts + devices.count; post++)
        if (is_of(post, runtime) &&
            (!post->surveyed || selector_matches(selector, post->machine_index, post->surveyed)))
            return post;
    return NULL;
}

static void look_at_runtime(const struct visibility *visibility, const struct gpu_proof *proof,
                            enum runtime runtime, struct sight *sight)
{
    struct reason limit = visibility_text(visibility, runtime);
    struct selector selector;
    size_t first = sight->count;

    for (struct post *post = devices.posts; post < devices.posts + devices.count; post++)
        if (is_of(post, runtime))
            sight->posts[sight->count++] = post;
    if (sight->count == first || !*limit.text)
        return;
    sight->limit = limit;
    sight->count = first;
    if (visibility_hides_all(visibility, runtime))
        return;
    for (int i = 0; i < MAX_GPUS && visibility_select(visibility, runtime, i, &selector); i++) {
        if (selector.kind == BY_INDEX)
            selector.index = gpu_proof_machine_index(proof, runtime, selector.index);
        sight->posts[sight->count++] = find_selected(runtime, &selector);
    }
    /* A value that makes no sense must not pass for a wish to use the CPU. */
    if (sight->count == first)
        sight->posts[sight->count++] = NULL;
}

/* While the daemon starts, it is worth waiting for a GPU, or all would crowd on to the first. */
static int readiness(const struct post *post)
{
    if (post->state == POST_FAILED)
        return 0;
    return (post_is_serving(post) || !supervisor.ready ? 3 : 1) + !post_is_unhealthy(post);
}

static bool is_better(const struct post *post, const struct post *best)
{
    if (readiness(post) != readiness(best) || post->state == POST_FAILED)
        return readiness(post) > readiness(best);

    uint64_t load = post_load(post), best_load = post_load(best);
    return load != best_load ? load < best_load
                             : post->counters->device_bytes < best->counters->device_bytes;
}

/* Where every one is closed to the client, the first gives the reason. */
static struct post *least_loaded(const struct sight *sight, const struct gpu_proof *proof)
{
    struct post *best = NULL, *closed = NULL;
    struct reason why;

    for (size_t i = 0; i < sight->count; i++) {
        struct post *post = sight->posts[i];

        if (post && gpu_proof_check_open(proof, post, &why) != GEMMD_OK)
            closed = closed ? closed : post;
        else if (post && (!best || is_better(post, best)))
            best = post;
    }
    return best ? best : closed;
}

/* In a job that has no GPU, a variable's numbers all lie past the end of the machine's list. */
static gemmd_status check_some_gpu_is_open(const struct gpu_proof *proof, struct reason *why)
{
    gemmd_status status = GEMMD_OK;

    for (unsigned i = devices.count - 1; i > 0; i--)
        if ((status = gpu_proof_check_open(proof, &devices.posts[i], why)) == GEMMD_OK)
            break;
    return status;
}

/* Under a variable, "gpu:N" counts along its list, as the program's other libraries do. */
static struct post *find_in_sight(const struct sight *sight, const char *name)
{
    struct selector selector;

    if (strncmp(name, "gpu:", 4) == 0 && selector_parse(name + 4, &selector) &&
        selector.kind == BY_INDEX)
        return (size_t)selector.index < sight->count ? sight->posts[selector.index] : NULL;

    struct post *post = devices_find(name);
    for (size_t i = 0; i < sight->count; i++)
        if (sight->posts[i] == post)
            return post;
    return NULL;
}

static gemmd_status choose_device(const char *name, const struct visibility *visibility,
                                  const struct gpu_proof *proof, struct post **post,
                                  struct reason *why)
{
    bool wants_any = !*name || strcmp(name, "gpu") == 0;
    struct sight sight = {0};

    if (!devices.all_found || strcmp(name, "cpu") == 0)
        return devices_pick(name, post, why);
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        look_at_runtime(visibility, proof, runtime, &sight);
    if (!*sight.limit.text && (!wants_any || sight.count == 0))
        return devices_pick(name, post, why);
    if (!*name && sight.count == 0)
        return devices_pick("cpu", post, why);
    *post = wants_any ? least_loaded(&sight, proof) : find_in_sight(&sight, name);
    if (*post)
        return devices_admit(*post, name, why);
    TRY(check_some_gpu_is_open(proof, why));
    return REFUSE(why, GEMMD_NO_DEVICE,
                  "with %.130s, device \"%.40s\" is none of the daemon's GPUs; "
                  "`gemmctl devices` lists them",
                  sight.limit.text, *name ? name : "gpu");
}

gemmd_status assign_device(const char *name, const struct visibility *visibility,
                           const struct gpu_proof *proof, struct post **post, struct reason *why)
{
    *post = NULL;

    gemmd_status status = choose_device(name, visibility, proof, post, why);
    if (*post)
        TRY(gpu_proof_check_open(proof, *post, why));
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
