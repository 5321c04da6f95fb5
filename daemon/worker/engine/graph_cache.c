#include "daemon/worker/engine/graph_cache.h"

#include <stdlib.h>
#include <string.h>

/* Enough for every length that a server's inputs are likely to have. */
#define MAX_ENTRIES 512

/* All of a binding that its requests' checks and kernels depend on. Graphs hold nothing but
 * addresses, so one buffer is as good as another that has taken its place. */
struct binding_key {
    uint64_t value, address, bytes, buffer_flags;
};

struct graph_cache_entry {
    struct graph_cache_link link;
    struct account *account;
    uint64_t hash, bytes;
    unsigned request_count;
    bool was_asked_for_form;
    struct form_member *member;                /* with a reference, if its replays can be joined */
    struct graph *(*graphs)[MAX_STREAM_SLOTS]; /* by first request; made when one is first wanted */
    struct binding_key bindings[];
};

static void destroy_entry(struct object *object)
{
    struct graph_cache_entry *cache_entry = (struct graph_cache_entry *)object;

    for (unsigned i = 0; cache_entry->graphs && i < cache_entry->request_count; i++)
        for (unsigned slot = 0; slot < MAX_STREAM_SLOTS; slot++)
            object_drop((struct object *)cache_entry->graphs[i][slot]);
    object_drop((struct object *)cache_entry->member);
    account_refund(cache_entry->account, &(union charge){.graph_cache = cache_entry->bytes});
    free(cache_entry->graphs);
    free(cache_entry);
}

static const struct object_class entry_class = {"graph cache entry", destroy_entry};

/* Returns their hash. */
static uint64_t describe_bindings(const struct request *request, struct binding_key *bindings)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < request->arg_count; i++) {
        const struct buffer *buffer = (const struct buffer *)request->args[i].object;

        bindings[i] = (struct binding_key){request->args[i].value};
        if (buffer)
            bindings[i] =
                (struct binding_key){request->args[i].value, buffer->address, buffer->bytes,
                                     (buffer->data ? 2U : 0U) | buffer->is_read_only};
        hash = hash_mix(hash_mix(hash, bindings[i].value), bindings[i].address);
    }
    return hash;
}

struct graph_cache_entry *graph_cache_find(const struct request *request)
{
    struct list *all = &request->replay.sequence->graph_cache;
    struct binding_key bindings[GEMMD_MAX_VARIABLES];
    uint64_t hash = describe_bindings(request, bindings);

    for (struct list *node = all->previous; node != all; node = node->previous) {
        struct graph_cache_entry *cache_entry =
            CONTAINER_OF(node, struct graph_cache_entry, link.node);

        if (cache_entry->hash != hash ||
            memcmp(cache_entry->bindings, bindings, request->arg_count * sizeof *bindings) != 0)
            continue;
        list_remove(node);
        list_append(all, node);
        object_hold(&cache_entry->link.object);
        return cache_entry;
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

void graph_cache_add(const struct request *request)
{
    struct sequence *sequence = request->replay.sequence;
    uint64_t bytes =
        sizeof(struct graph_cache_entry) + request->arg_count * sizeof(struct binding_key);

    if (sequence->graph_cache_count == MAX_ENTRIES)
        sequence_evict_graph_cache(sequence);

    struct graph_cache_entry *made = allocate_charged(sequence->account, bytes);
    if (!made)
        return;
    object_init(&made->link.object, &entry_class);
    made->hash = describe_bindings(request, made->bindings);
    made->account = sequence->account;
    made->bytes = bytes;
    made->request_count = sequence->count;
    list_append(&sequence->graph_cache, &made->link.node);
    sequence->graph_cache_count++;
}

bool graph_cache_wants_form(const struct request *request)
{
    struct graph_cache_entry *cache_entry = request->replay.cache_entry;

    if (!cache_entry || cache_entry->was_asked_for_form)
        return false;
    cache_entry->was_asked_for_form = true;
    return true;
}

void graph_cache_set_member(const struct request *request, struct form_member *member)
{
    request->replay.cache_entry->member = member;
}

struct form_member *graph_cache_member(const struct request *request)
{
    return request->replay.cache_entry ? request->replay.cache_entry->member : NULL;
}

struct graph *graph_cache_graph(const struct request *request, unsigned slot)
{
    struct graph_cache_entry *cache_entry = request->replay.cache_entry;
    uint64_t table_bytes = cache_entry->request_count * sizeof *cache_entry->graphs;

    if (!cache_entry->graphs &&
        (cache_entry->graphs = allocate_charged(cache_entry->account, table_bytes)))
        cache_entry->bytes += table_bytes;
    if (!cache_entry->graphs)
        return NULL;

    struct graph **place = &cache_entry->graphs[request->replay.next_part][slot];
    if (!*place || !graph_is_current(*place)) {
        object_drop((struct object *)*place);
        *place = graph_record(request, slot);
    }
    return *place;
}
