#include "daemon/supervisor/results/change.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/supervisor/config/state.h"
#include "kernels/ops/problem_text.h"

_Static_assert(MAX_TUNING_PROBLEM_LENGTH < PROBLEM_TEXT_BYTES, "every stored problem fits a text");

static gemmd_status no_memory(struct reason *why)
{
    return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for tuning results");
}

/* Once this has succeeded, so many changes cannot fail. */
static gemmd_status reserve(struct table_change *change, size_t changes, struct reason *why)
{
    change->keys = calloc(changes + 1, sizeof(Gemmd__Tuning *));
    return change->keys ? GEMMD_OK : no_memory(why);
}

static void drop(struct table_change *change, struct result_entry *entry)
{
    result_table_remove(entry);
    entry->next_in_bucket = change->removed;
    change->removed = entry;
}

static void forget(struct table_change *change, struct result_entry *entry)
{
    drop(change, entry);
    change->keys[change->count++] = entry->tuning;
    change->forgotten++;
}

/* This changes two keys at most, since it may evict an entry. The caller has reserved room. */
static void put(struct table_change *change, struct result_entry *entry)
{
    struct result_entry *old = result_table_find(entry->tuning), *evicted = NULL;

    if (old)
        drop(change, old);
    else if (result_table.stored_count >= supervisor.config.tuning_results)
        evicted = result_table_oldest_evictable();
    if (evicted)
        forget(change, evicted);
    result_table_add(entry);
    change->keys[change->count++] = entry->tuning;
    ++*(old ? &change->replaced : &change->added);
}

static gemmd_status check_room(size_t new_keys, struct reason *why)
{
    uint64_t limit = supervisor.config.tuning_results;

    if (new_keys == 0 || result_table.stored_count + new_keys <= limit ||
        result_table_evictable_count() >=
            new_keys - (limit - min_u64(limit, result_table.stored_count)))
        return GEMMD_OK;
    return REFUSE(why, GEMMD_LIMIT,
                  "the store would pass tuning_results, which is %" PRIu64
                  "; raise that, or use 'gemmctl tuning forget'",
                  limit);
}

gemmd_status change_add_result(struct table_change *change, struct result_entry *entry,
                               struct reason *why)
{
    gemmd_status status = check_room(!result_table_find(entry->tuning), why);

    if (status == GEMMD_OK)
        status = reserve(change, 2, why);
    if (status == GEMMD_OK)
        put(change, entry);
    else
        result_entry_free(entry);
    return status;
}

/* The fault goes first, where no limit on the timings can lose it. */
static struct result_entry *with_earlier_timings(const Gemmd__Tuning *fault,
                                                 const Gemmd__Tuning *old)
{
    Gemmd__Timing *list[MAX_TIMINGS] = {fault->timings[0]};
    Gemmd__Tuning merged = *old;

    merged.timings = list;
    merged.n_timings = 1;
    for (size_t i = 0; i < old->n_timings && merged.n_timings < MAX_TIMINGS; i++)
        if (strcmp(old->timings[i]->solution, list[0]->solution) != 0)
            list[merged.n_timings++] = old->timings[i];
    return result_entry_create(&merged, false);
}

/* A fault is kept even past the limit: there is at most one for each solution. */
gemmd_status change_add_fault(struct table_change *change, struct result_entry *entry,
                              struct reason *why)
{
    const struct result_entry *old = result_table_find(entry->tuning);
    struct result_entry *merged = NULL;

    if (old && strcmp(old->tuning->release, entry->tuning->release) == 0)
        merged = with_earlier_timings(entry->tuning, old->tuning);
    if (merged) {
        result_entry_free(entry);
        entry = merged;
    }

    gemmd_status status = reserve(change, 2, why);
    if (status == GEMMD_OK)
        put(change, entry);
    else
        result_entry_free(entry);
    return status;
}

struct result_entry *result_entry_from_file(const Gemmd__Tuning *tuning, bool is_shipped)
{
    Gemmd__Tuning ours = *tuning;
    struct problem_text problem;
    struct problem_key key;
    struct reason unused;

    if (key_from_text(tuning->problem, &key, &unused) == GEMMD_OK) {
        key_to_text(&key, &problem);
        ours.problem = problem.text;
    }
    ours.origin = (char *)(is_shipped ? ORIGIN_SHIPPED : ORIGIN_IMPORTED);
    return result_entry_create(&ours, is_shipped);
}

static gemmd_status read_list(const Gemmd__TuningList *list, struct list *entries, size_t *new_keys,
                              struct reason *why)
{
    for (size_t i = 0; i < list->n_tunings; i++) {
        if (tuning_check(list->tunings[i], why) != GEMMD_OK)
            return REFUSE(why, GEMMD_INVALID, "the result for \"%.100s\": %s",
                          list->tunings[i]->problem, why->text);

        struct result_entry *entry = result_entry_from_file(list->tunings[i], false);
        if (!entry)
            return no_memory(why);
        list_append(entries, &entry->node);
        *new_keys += !result_table_find(entry->tuning);
    }
    return GEMMD_OK;
}

static bool is_newer(const Gemmd__Tuning *tuning)
{
    const struct result_entry *old = result_table_find(tuning);

    return !old || old->tuning->tuned_at < tuning->tuned_at;
}

gemmd_status change_import(struct table_change *change, const Gemmd__TuningList *list,
                           struct reason *why)
{
    struct list entries;
    size_t new_keys = 0;

    list_init(&entries);

    gemmd_status status = read_list(list, &entries, &new_keys, why);
    if (status == GEMMD_OK)
        status = check_room(new_keys, why);
    if (status == GEMMD_OK)
        status = reserve(change, 2 * list->n_tunings, why);
    for (struct list *node; (node = list_take(&entries));) {
        struct result_entry *entry = CONTAINER_OF(node, struct result_entry, node);

        if (status == GEMMD_OK && is_newer(entry->tuning)) {
            put(change, entry);
        } else {
            change->kept++;
            result_entry_free(entry);
        }
    }
    return status;
}

gemmd_status change_forget(struct table_change *change, const Gemmd__Device *model,
                           const char *problem, struct reason *why)
{
    struct problem_text canonical;
    struct problem_key key;
    struct reason unused;

    if (key_from_text(problem, &key, &unused) == GEMMD_OK) {
        key_to_text(&key, &canonical);
        problem = canonical.text;
    }
    TRY(reserve(change, result_table.stored_count, why));
    LIST_FOR_EACH(node, &result_table.entries) {
        struct result_entry *entry = CONTAINER_OF(node, struct result_entry, node);

        if (!entry->is_shipped && (!model || tuning_is_of_model(entry->tuning, model)) &&
            (!*problem || strcmp(entry->tuning->problem, problem) == 0))
            forget(change, entry);
    }
    return GEMMD_OK;
}

void change_clear(struct table_change *change)
{
    for (struct result_entry *next, *entry = change->removed; entry; entry = next) {
        next = entry->next_in_bucket;
        result_entry_free(entry);
    }
    free((void *)change->keys);
    *change = (struct table_change){0};
}
