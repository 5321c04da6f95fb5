#include "daemon/worker/engine/graph_cache.h"

#include <stdlib.h>
#include <string.h>

/* Enough for every length that a server's inputs are likely to have. */
#define MOST_RENDITIONS 512

/* All of a binding that its requests' checks and kernels depend on. Graphs hold nothing but
 * addresses, so one buffer is as good as another that has taken its place. */
struct bound {
    uint64_t value, address, bytes, traits;
};

struct rendition {
    struct rendition_link link;
    struct account *account;
    uint64_t hash, bytes;
    unsigned request_count;
    struct stretch *(*stretches)[MAX_LANES]; /* by first request; made when one is first wanted */
    struct bound bindings[];
};

static void destroy_rendition(struct object *object)
{
    struct rendition *rendition = (struct rendition *)object;

    for (unsigned i = 0; rendition->stretches && i < rendition->request_count; i++)
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            object_drop((struct object *)rendition->stretches[i][lane]);
    account_refund(rendition->account, &(union charge){.graph_cache = rendition->bytes});
    free(rendition->stretches);
    free(rendition);
}

static const struct object_class rendition_class = {"rendition", destroy_rendition};

/* Returns their hash. */
static uint64_t describe_bindings(const struct request *replay, struct bound *bindings)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < replay->arg_count; i++) {
        const struct buffer *buffer = (const struct buffer *)replay->args[i].object;

        bindings[i] = (struct bound){replay->args[i].value};
        if (buffer)
            bindings[i] = (struct bound){replay->args[i].value, buffer->address, buffer->bytes,
                                         (buffer->data ? 2U : 0U) | buffer->is_read_only};
        hash = hash_mix(hash_mix(hash, bindings[i].value), bindings[i].address);
    }
    return hash;
}

struct rendition *rendition_find(const struct request *replay)
{
    struct list *all = &replay->sequence->renditions;
    struct bound bindings[GEMMD_MAX_VARIABLES];
    uint64_t hash = describe_bindings(replay, bindings);

    for (struct list *node = all->previous; node != all; node = node->previous) {
        struct rendition *rendition = CONTAINER_OF(node, struct rendition, link.node);

        if (rendition->hash != hash ||
            memcmp(rendition->bindings, bindings, replay->arg_count * sizeof *bindings) != 0)
            continue;
        list_remove(node);
        list_append(all, node);
        object_hold(&rendition->link.object);
        return rendition;
    }
    return NULL;
}

/* NULL if its user has no room for it, and must go without graphs. */
static void *allocate_charged(struct account *account, uint64_t bytes)
{
    union charge charge = {.graph_cache = bytes};

    if (account_charge(account, &charge, NULL) != GEMMD_OK)
        return NULL;

    void *memory = calloc(1, bytes);
    if (!memory)
        account_refund(account, &charge);
    return memory;
}

void rendition_add(const struct request *replay)
{
    struct sequence *sequence = replay->sequence;
    uint64_t bytes = sizeof(struct rendition) + replay->arg_count * sizeof(struct bound);

    if (sequence->rendition_count == MOST_RENDITIONS)
        sequence_drop_rendition(sequence);

    struct rendition *made = allocate_charged(sequence->account, bytes);
    if (!made)
        return;
    object_init(&made->link.object, &rendition_class);
    made->hash = describe_bindings(replay, made->bindings);
    made->account = sequence->account;
    made->bytes = bytes;
    made->request_count = sequence->count;
    list_append(&sequence->renditions, &made->link.node);
    sequence->rendition_count++;
}

struct stretch *rendition_stretch(const struct request *replay, unsigned lane)
{
    struct rendition *rendition = replay->rendition;
    uint64_t table_bytes = rendition->request_count * sizeof *rendition->stretches;

    if (!rendition->stretches &&
        (rendition->stretches = allocate_charged(rendition->account, table_bytes)))
        rendition->bytes += table_bytes;
    if (!rendition->stretches)
        return NULL;

    struct stretch **place = &rendition->stretches[replay->next_part][lane];
    if (!*place || !stretch_still_holds(*place)) {
        object_drop((struct object *)*place);
        *place = stretch_record(replay, lane);
    }
    return *place;
}
