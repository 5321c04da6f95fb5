#include "daemon/supervisor/results/table.h"

#include <stdlib.h>

#include "daemon/tuning/flaw.h"

#define BUCKET_COUNT 8192

struct result_table result_table = {{&result_table.entries, &result_table.entries}};

static struct result_entry *buckets[BUCKET_COUNT]; /* by problem alone */
static uint64_t last_serial;

static struct result_entry **bucket_of(const char *problem)
{
    uint64_t hash = 0;

    for (; *problem; problem++)
        hash = hash_mix(hash, (unsigned char)*problem);
    return &buckets[hash % BUCKET_COUNT];
}

static Gemmd__Tuning *copy_of(const Gemmd__Tuning *tuning)
{
    uint8_t *bytes = malloc(gemmd__tuning__get_packed_size(tuning) + 1);
    Gemmd__Tuning *copy =
        bytes ? gemmd__tuning__unpack(NULL, gemmd__tuning__pack(tuning, bytes), bytes) : NULL;

    free(bytes);
    return copy;
}

struct result_entry *result_entry_create(const Gemmd__Tuning *tuning, bool is_shipped)
{
    struct result_entry *entry = calloc(1, sizeof *entry);

    if (!entry)
        return NULL;
    list_init(&entry->node);
    entry->is_shipped = is_shipped;
    entry->tuning = copy_of(tuning);
    if (entry->tuning)
        return entry;
    free(entry);
    return NULL;
}

void result_entry_free(struct result_entry *entry)
{
    gemmd__tuning__free_unpacked(entry->tuning, NULL);
    free(entry);
}

void result_table_add(struct result_entry *entry)
{
    struct result_entry **bucket = bucket_of(entry->tuning->problem);

    entry->serial = ++last_serial;
    entry->next_in_bucket = *bucket;
    *bucket = entry;
    list_append(&result_table.entries, &entry->node);
    result_table.stored_count += !entry->is_shipped;
}

void result_table_remove(struct result_entry *entry)
{
    struct result_entry **link = bucket_of(entry->tuning->problem);

    while (*link != entry)
        link = &(*link)->next_in_bucket;
    *link = entry->next_in_bucket;
    list_remove(&entry->node);
    result_table.stored_count--;
}

bool tuning_is_of_model(const Gemmd__Tuning *tuning, const Gemmd__Device *device)
{
    return tuning->compute_units == device->compute_units &&
           strcmp(tuning->architecture, device->architecture) == 0 &&
           strcmp(tuning->chip, device->chip) == 0;
}

struct result_entry *result_table_find(const Gemmd__Tuning *key)
{
    Gemmd__Device model = {
        .architecture = key->architecture, .chip = key->chip, .compute_units = key->compute_units};

    for (struct result_entry *e = *bucket_of(key->problem); e; e = e->next_in_bucket)
        if (!e->is_shipped && strcmp(e->tuning->problem, key->problem) == 0 &&
            tuning_is_of_model(e->tuning, &model))
            return e;
    return NULL;
}

/* Higher is better. Each test outweighs all those after it. */
static unsigned match_score(const struct result_entry *entry, const Gemmd__Device *device)
{
    const Gemmd__Tuning *tuning = entry->tuning;

    return 16u * (strcmp(tuning->chip, device->chip) == 0) +
           8u * (tuning->compute_units == device->compute_units) + 4u * !entry->is_shipped +
           2u * !*tuning->chip + 1;
}

const struct result_entry *result_table_best_for(const Gemmd__Device *device, const char *problem)
{
    const struct result_entry *best = NULL;

    for (const struct result_entry *e = *bucket_of(problem); e; e = e->next_in_bucket)
        if (strcmp(e->tuning->problem, problem) == 0 &&
            strcmp(e->tuning->architecture, device->architecture) == 0 &&
            (!best || match_score(e, device) > match_score(best, device)))
            best = e;
    return best;
}

static bool is_evictable(const Gemmd__Tuning *tuning)
{
    for (size_t i = 0; i < tuning->n_timings; i++)
        if (flaw_named(tuning->timings[i]->flaw) == FLAW_FAULTED)
            return false;
    return strcmp(tuning->origin, ORIGIN_BACKGROUND) == 0;
}

struct result_entry *result_table_oldest_evictable(void)
{
    LIST_FOR_EACH(node, &result_table.entries) {
        struct result_entry *entry = CONTAINER_OF(node, struct result_entry, node);

        if (is_evictable(entry->tuning))
            return entry;
    }
    return NULL;
}

size_t result_table_evictable_count(void)
{
    size_t count = 0;

    LIST_FOR_EACH(node, &result_table.entries)
        count += is_evictable(CONTAINER_OF(node, struct result_entry, node)->tuning);
    return count;
}
