#include "daemon/supervisor/workers/visibility.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "proto/base/util.h"

#define AS_VARIABLE_NAME(name) #name,
static const char *const names[] = {VISIBILITY_VARIABLE_LIST(AS_VARIABLE_NAME)};

struct visibility visibility_of_daemon(void)
{
    struct visibility visibility;

    for (int i = 0; i < VARIABLE_COUNT; i++)
        visibility.values[i] = getenv(names[i]);
    return visibility;
}

gemmd_status visibility_of_client(const Gemmd__Hello *hello, struct visibility *visibility,
                                  struct reason *why)
{
    for (size_t given = 0; given < hello->n_environment; given++) {
        for (int i = 0; i < VARIABLE_COUNT; i++) {
            if (visibility->values[i] || strcmp(hello->environment[given]->name, names[i]) != 0)
                continue;
            visibility->values[i] = strdup(hello->environment[given]->value);
            if (!visibility->values[i])
                return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for the hello");
        }
    }
    return GEMMD_OK;
}

void visibility_clear(struct visibility *visibility)
{
    for (int i = 0; i < VARIABLE_COUNT; i++)
        free(visibility->values[i]);
}

/* HIP obeys CUDA's variable where its own is not set. */
static enum variable own_variable(const struct visibility *visibility, enum runtime runtime)
{
    return runtime == RUNTIME_HIP && visibility->values[HIP_VISIBLE_DEVICES] ? HIP_VISIBLE_DEVICES
                                                                             : CUDA_VISIBLE_DEVICES;
}

static enum variable deciding_variable(const struct visibility *visibility, enum runtime runtime)
{
    enum variable own = own_variable(visibility, runtime);

    return runtime == RUNTIME_HIP && !visibility->values[own] ? ROCR_VISIBLE_DEVICES : own;
}

struct reason visibility_text(const struct visibility *visibility, enum runtime runtime)
{
    enum variable variable = deciding_variable(visibility, runtime);
    struct reason text = {""};

    if (visibility->values[variable])
        reason_set(&text, "%s=\"%.100s\"", names[variable], visibility->values[variable]);
    return text;
}

bool visibility_hides_all(const struct visibility *visibility, enum runtime runtime)
{
    static const char *const nothing[] = {"", "-1", "none", "NoDevFiles" /* Slurm's */};
    const char *value = visibility->values[deciding_variable(visibility, runtime)];

    for (size_t i = 0; value && i < COUNT_OF(nothing); i++)
        if (strcasecmp(value, nothing[i]) == 0)
            return true;
    return false;
}

/* A list ends at its first entry that makes no sense. Without a list, every GPU is in its place. */
static bool select_from(const char *list, int position, struct selector *selector)
{
    char entry[64];

    *selector = (struct selector){BY_INDEX, position};
    for (int i = 0; list && i <= position; i++) {
        list += strspn(list, " ");

        size_t length = strcspn(list, ", ");
        copy_text(entry, min_u64(length + 1, sizeof entry), list);
        if (!selector_parse(entry, selector))
            return false;
        list += length;
        list += strspn(list, " ");
        list += *list == ',';
    }
    return true;
}

/* HIP's numbers count among the GPUs that the layer beneath it shows. */
bool visibility_select(const struct visibility *visibility, enum runtime runtime, int ordinal,
                       struct selector *selector)
{
    if (!select_from(visibility->values[own_variable(visibility, runtime)], ordinal, selector))
        return false;
    return runtime != RUNTIME_HIP || selector->kind != BY_INDEX ||
           select_from(visibility->values[ROCR_VISIBLE_DEVICES], selector->index, selector);
}
