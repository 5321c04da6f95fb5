#include "daemon/supervisor/devices.h"

#include <string.h>

#include "daemon/base/log.h"
#include "daemon/supervisor/supervisor.h"

struct devices devices;

static struct {
    enum runtime runtime;
    struct child *child;
    Control__News *news[RUNTIME_COUNT]; /* kept, since the posts point into them */
    bool stopping;
} probe;

static const char *runtime_name(void)
{
    return word_name(&runtime_words, probe.runtime);
}

static struct post *add_gpu(void)
{
    struct post *post = &devices.posts[devices.count];

    snprintf(post->name, sizeof post->name, "gpu:%u", devices.count++ - 1);
    post->runtime = runtime_name();
    post->library = supervisor.config.libraries[probe.runtime];
    return post;
}

static void add_gpus(const Control__News *news)
{
    if (news->unusable)
        post_set_unusable(add_gpu(), news->reason);
    else if (news->n_devices == 0)
        log_line(LEVEL_INFO, "no %s GPU: %s", runtime_name(), news->reason);
    for (unsigned i = 0; i < news->n_devices && devices.count < MAX_POSTS; i++) {
        struct post *post = add_gpu();

        post->ordinal = i;
        post->surveyed = news->devices[i];
        post_start(post);
    }
}

static void probe_from(enum runtime runtime);

static void on_probe_news(void *owner, Control__News *news)
{
    (void)owner;
    probe.news[probe.runtime] = news;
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
    if (probe.news[probe.runtime])
        add_gpus(probe.news[probe.runtime]);
    else
        post_set_unusable(add_gpu(), why.text);
    probe_from(probe.runtime + 1);
}

static bool start_probe(void)
{
    static const struct child_handlers handlers = {on_probe_news, on_probe_gone};
    Control__Start start = CONTROL__START__INIT;
    Control__Order order = CONTROL__ORDER__INIT;
    struct reason why;

    if (child_start(&supervisor.loop, &handlers, NULL, &probe.child, &why) != GEMMD_OK) {
        post_set_unusable(add_gpu(), why.text);
        return false;
    }
    start.runtime = (char *)runtime_name();
    start.library = supervisor.config.libraries[probe.runtime];
    order.body_case = CONTROL__ORDER__BODY_PROBE;
    order.probe = &start;
    child_send(probe.child, &order, -1);
    return true;
}

/* One runtime at a time, so that the GPUs get the same numbers on every start. */
static void probe_from(enum runtime runtime)
{
    for (probe.runtime = runtime; probe.runtime < RUNTIME_COUNT; probe.runtime++)
        if ((supervisor.config.runtimes >> probe.runtime & 1) && start_probe())
            return;
    devices.all_found = true;
    supervisor_on_change();
}

void devices_start(void)
{
    devices.posts[devices.count++] = (struct post){.name = "cpu", .runtime = "cpu", .library = ""};
    post_start(&devices.posts[0]);
    probe_from(RUNTIME_CUDA);
}

bool devices_are_settled(void)
{
    for (unsigned i = 0; i < devices.count; i++)
        if (devices.posts[i].state == POST_STARTING)
            return false;
    return devices.all_found;
}

/* Where every GPU has failed, clients get a GPU's error: they must not fall to the CPU unawares. */
static struct post *find_post(const char *name)
{
    bool any_gpu = strcmp(name, "gpu") == 0 || !*name;

    for (struct post *post = devices.posts; post < devices.posts + devices.count; post++)
        if (any_gpu ? post > devices.posts && post->state != POST_FAILED
                    : strcmp(post->name, name) == 0)
            return post;
    if (any_gpu && devices.count > 1)
        return &devices.posts[1];
    return *name ? NULL : &devices.posts[0];
}

static gemmd_status no_such_device(const char *name, struct reason *why)
{
    struct word names[MAX_POSTS];

    for (unsigned i = 0; i < devices.count; i++)
        names[i] = (struct word){i, devices.posts[i].name};
    return REFUSE(why, GEMMD_NO_DEVICE,
                  "device is \"%.40s\" but must be one that the daemon has: %s", name,
                  word_choices(&(struct vocabulary){names, devices.count}).text);
}

gemmd_status devices_pick(const char *name, struct post **post, struct reason *why)
{
    if (!devices.all_found && strcmp(name, "cpu") != 0)
        return GEMMD_PENDING;
    *post = find_post(name);
    if (!*post)
        return no_such_device(name, why);
    if ((*post)->state == POST_FAILED)
        return REFUSE(why, GEMMD_NO_DEVICE, "%s is unusable: %.280s%s", (*post)->name,
                      (*post)->why_failed.text,
                      *name || *post == devices.posts ? "" : "; GEMMD_DEVICE=cpu uses the CPU");
    return (*post)->state == POST_READY && child_is_listening((*post)->worker) ? GEMMD_OK
                                                                               : GEMMD_PENDING;
}

gemmd_status devices_model(const char *name, const Gemmd__Device **model, struct reason *why)
{
    const struct post *post = find_post(name);

    if (!post)
        return no_such_device(name, why);
    *model = post_model(post);
    return *model ? GEMMD_OK : REFUSE(why, GEMMD_NO_DEVICE, "%s has never been usable", post->name);
}

void devices_stop(void)
{
    probe.stopping = true;
    if (probe.child)
        child_kill(probe.child);
    for (unsigned i = 0; i < devices.count; i++)
        post_stop(&devices.posts[i]);
}

void devices_kill(void)
{
    for (unsigned i = 0; i < devices.count; i++)
        if (devices.posts[i].worker)
            child_kill(devices.posts[i].worker);
}
