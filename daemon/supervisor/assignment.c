#include "daemon/supervisor/assignment.h"

#include <string.h>

#include "daemon/device/device.h"
#include "daemon/supervisor/devices.h"
#include "daemon/supervisor/supervisor.h"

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

static void look_at_runtime(const struct visibility *visibility, enum runtime runtime,
                            struct sight *sight)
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
    for (int i = 0; i < MAX_GPUS && visibility_select(visibility, runtime, i, &selector); i++)
        sight->posts[sight->count++] = find_selected(runtime, &selector);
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

static struct post *least_loaded(const struct sight *sight)
{
    struct post *best = NULL;

    for (size_t i = 0; i < sight->count; i++)
        if (sight->posts[i] && (!best || is_better(sight->posts[i], best)))
            best = sight->posts[i];
    return best;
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

gemmd_status assign_device(const char *name, const struct visibility *visibility,
                           struct post **post, struct reason *why)
{
    bool wants_any = !*name || strcmp(name, "gpu") == 0;
    struct sight sight = {0};

    if (!devices.all_found || strcmp(name, "cpu") == 0)
        return devices_pick(name, post, why);
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        look_at_runtime(visibility, runtime, &sight);
    if (!*sight.limit.text && (!wants_any || sight.count == 0))
        return devices_pick(name, post, why);
    if (!*name && sight.count == 0)
        return devices_pick("cpu", post, why);
    *post = wants_any ? least_loaded(&sight) : find_in_sight(&sight, name);
    if (!*post)
        return REFUSE(why, GEMMD_NO_DEVICE,
                      "with %.130s, device \"%.40s\" is none of the daemon's GPUs; "
                      "`gemmctl devices` lists them",
                      sight.limit.text, *name ? name : "gpu");
    return devices_admit(*post, name, why);
}
