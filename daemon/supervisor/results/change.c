#include "daemon/supervisor/results/change.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/supervisor/supervisor.h"
#include "kernels/ops/problem_text.h"

_Static_assert(LONGEST_PROBLEM < PROBLEM_TEXT_BYTES, "every stored problem fits a text");

static gemmd_status no_memory(struct reason *why)
{
    return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for tuning results");
}

/* Once this has succeeded, so many changes cannot fail. */
static gemmd_status reserve(struct amendment *amendment, size_t changes, struct reason *why)
{
    amendment->keys = calloc(changes + 1, sizeof(Gemmd__Tuning *));
    return amendment->keys ? GEMMD_OK : no_memory(why);
}

static void drop(struct amendment *amendment, struct result_entry *entry)
{
    result_table_remove(entry);
    entry->next_in_bucket = amendment->removed;
    amendment->removed = entry;
}

static void forget(struct amendment *amendment, struct result_entry *entry)
{
    drop(amendment, entry);
    amendment->keys[amendment->count++] = entry->tuning;
    amendment->forgotten++;
}

/* Two changes at most. The caller has seen to it that there is room. */
static void put(struct amendment *amendment, struct result_entry *entry)
{
    struct result_entry *old = result_table_find(entry->tuning), *spare = NULL;

    if (old)
        drop(amendment, old);
    else if (result_table.stored_count >= supervisor.config.tuning_results)
        spare = result_table_most_expendable();
    if (spare)
        forget(amendment, spare);
    result_table_add(entry);
    amendment->keys[amendment->count++] = entry->tuning;
    ++*(old ? &amendment->replaced : &amendment->added);
}

static gemmd_status check_room(size_t new_keys, struct reason *why)
{
    uint64_t most = supervisor.config.tuning_results;

    if (new_keys == 0 || result_table.stored_count + new_keys <= most ||
        result_table_expendable_count() >=
            new_keys - (most - min_u64(most, result_table.stored_count)))
        return GEMMD_OK;
    return REFUSE(why, GEMMD_LIMIT,
                  "the store would pass tuning_results, which is %" PRIu64
                  "; raise that, or use 'gemmctl tuning forget'",
                  most);
}

gemmd_status amend_with_result(struct amendment *amendment, struct result_entry *entry,
                               struct reason *why)
{
    gemmd_status status = check_room(!result_table_find(entry->tuning), why);

    if (status == GEMMD_OK)
        status = reserve(amendment, 2, why);
    if (status == GEMMD_OK)
        put(amendment, entry);
    else
        result_entry_free(entry);
    return status;
}

/* The fault goes first, where no limit on the timings can lose it. */
static struct result_entry *with_earlier_timings(const Gemmd__Tuning *fault,
                                                 const Gemmd__Tuning *old)
{
    Gemmd__Timing *list[MOST_TIMINGS] = {fault->timings[0]};
    Gemmd__Tuning merged = *old;

    merged.timings = list;
    merged.n_timings = 1;
    for (size_t i = 0; i < old->n_timings && merged.n_timings < MOST_TIMINGS; i++)
        if (strcmp(old->timings[i]->solution, list[0]->solution) != 0)
            list[merged.n_timings++] = old->timings[i];
    return result_entry_create(&merged, false);
}

/* It is kept even past the limit: there is at most one for each solution. */
gemmd_status amend_with_fault(struct amendment *amendment, struct result_entry *entry,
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

    gemmd_status status = reserve(amendment, 2, why);
    if (status == GEMMD_OK)
        put(amendment, entry);
    else
        result_entry_free(entry);
    return status;
}

struct result_entry *entry_from_table(const Gemmd__Tuning *tuning, bool is_shipped)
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

        struct result_entry *entry = entry_from_table(list->tunings[i], false);
        if (!entry)
            return no_memory(why);
        list_append(entries, &entry->node);
        *new_keys += !result_table_find(entry->tuning);
    }
    return GEMMD_OK;
}

static bool is_news(const Gemmd__Tuning *tuning)
{
    const struct result_entry *old = result_table_find(tuning);

    return !old || old->tuning->tuned_at < tuning->tuned_at;
}

gemmd_status amend_by_import(struct amendment *amendment, const Gemmd__TuningList *list,
                             struct reason *why)
{
    struct list entries;
    size_t new_keys = 0;

    list_init(&entries);

    gemmd_status status = read_list(list, &entries, &new_keys, why);
    if (status == GEMMD_OK)
        status = check_room(new_keys, why);
    if (status == GEMMD_OK)
        status = reserve(amendment, 2 * list->n_tunings, why);
    for (struct list *node; (node = list_take(&entries));) {
        struct result_entry *entry = CONTAINER_OF(node, struct result_entry, node);

        if (status == GEMMD_OK && is_news(entry->tuning)) {
            put(amendment, entry);
        } else {
            amendment->kept++;
            result_entry_free(entry);
        }
    }
    return status;
}

gemmd_status amend_by_forgetting(struct amendment *amendment, const Gemmd__Device *model,
                                 const char *problem, struct reason *why)
{
    struct problem_text usual;
    struct problem_key key;
    struct reason unused;

    if (key_from_text(problem, &key, &unused) == GEMMD_OK) {
        key_to_text(&key, &usual);
        problem = usual.text;
    }
    TRY(reserve(amendment, result_table.stored_count, why));
    LIST_FOR_EACH(node, &result_table.entries) {
        struct result_entry *entry = CONTAINER_OF(node, struct result_entry, node);

        if (!entry->is_shipped && (!model || tuning_is_of_model(entry->tuning, model)) &&
            (!*problem || strcmp(entry->tuning->problem, problem) == 0))
            forget(amendment, entry);
    }
    return GEMMD_OK;
}

void amendment_clear(struct amendment *amendment)
{
    for (struct result_entry *next, *entry = amendment->removed; entry; entry = next) {
        next = entry->next_in_bucket;
        result_entry_free(entry);
    }
    free((void *)amendment->keys);
    *amendment = (struct amendment){0};
}
