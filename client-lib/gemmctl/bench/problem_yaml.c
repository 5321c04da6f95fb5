/* hipBLASLt's YAML. Within an entry a list gives a problem for each of its items, and a map adds
 * its keys to the entry's. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "client-lib/gemmctl/bench/problem_reader.h"
#include "proto/files/yaml_reader.h"

/* Aliases let a short file go round in circles, or multiply out without end. */
#define MAX_DEPTH 1024
#define MAX_PROBLEMS 100000
#define MAX_STEPS (100 * (size_t)MAX_PROBLEMS)

/* What is left to do for the problem that is being put together. */
struct task {
    const char *key;
    const yaml_node_t *node;
    const struct task *next;
};

struct expansion {
    struct problem_reader *reader;
    struct spliced spliced;
    struct yaml_reader *yaml;
    struct file_line place; /* of the entry */
    struct setting settings[MAX_DEPTH];
    size_t setting_count, depth, steps, problem_count;
    bool only_counts;
};

static struct file_line place_of_line(const struct expansion *x, size_t line)
{
    size_t count = x->spliced.line_count;

    return count ? x->spliced.places[min_u64(max_u64(line, 1), count) - 1] : x->place;
}

static void take_settings(struct expansion *x)
{
    struct words words = {0};
    struct reason why;

    /* hipBLASLt's tests of wrong calls hold no work, and its bench passes over them too. */
    for (const struct setting *s = x->settings; s < x->settings + x->setting_count; s++)
        if (strcmp(s->key, "function") == 0 && strstr(s->value, "_bad_arg"))
            return;
    if (settings_to_words(x->settings, x->setting_count, &words, &why) == GEMMD_OK)
        reader_take(x->reader, x->place, &words);
    else
        reader_report(x->reader, x->place, why.text);
    words_free(&words);
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it */
static gemmd_status expand(struct expansion *x, const struct task *task);

static gemmd_status expand_with(struct expansion *x, const char *key, const char *value,
                                const struct task *next)
{
    x->settings[x->setting_count++] = (struct setting){key, value};

    gemmd_status status = expand(x, next);
    x->setting_count--;
    return status;
}

/* "FIRST..LAST" or "FIRST..LAST..STEP" */
static bool parse_range(const char *text, uint64_t bounds[3])
{
    char *end;

    bounds[2] = 1;
    for (size_t i = 0; i < 3 && isdigit((unsigned char)*text); i++, text = end + 2) {
        bounds[i] = strtoull(text, &end, 10);
        if (bounds[i] > INT64_MAX || strncmp(end, "..", 2) != 0)
            return i > 0 && !*end && bounds[i] <= INT64_MAX && bounds[2] > 0 &&
                   bounds[0] <= bounds[1];
    }
    return false;
}

/* A key with no value is passed over, unless that would change the problem in silence. */
static gemmd_status check_valueless(const char *key, struct reason *why)
{
    WORDS(sizes, {0, "M"}, {0, "N"}, {0, "K"});

    if (isdigit((unsigned char)*key))
        return REFUSE(why, GEMMD_INVALID,
                      "\"%.40s\" follows a comma, but a number must have none in it", key);
    if (word_parse(&sizes, key, &(uint32_t){0}))
        return REFUSE(why, GEMMD_INVALID, "%s has no value", key);
    return GEMMD_OK;
}

static gemmd_status expand_scalar(struct expansion *x, const struct task *task)
{
    uint64_t range[3];
    const char *text;
    char digits[24];

    if (yaml_is_null(task->node)) {
        TRY(check_valueless(task->key, x->yaml->why));
        return expand(x, task->next);
    }
    TRY(yaml_text(x->yaml, task->node, task->key, &text));
    if (!parse_range(text, range))
        return expand_with(x, task->key, text, task->next);
    for (uint64_t value = range[0]; value <= range[1]; value += range[2]) {
        snprintf(digits, sizeof digits, "%" PRIu64, value);
        TRY(expand_with(x, task->key, digits, task->next));
    }
    return GEMMD_OK;
}

/* The tuning utility's [M, N, K] or [M, N, batch, K]. */
static gemmd_status expand_sizes(struct expansion *x, const yaml_node_t *sizes,
                                 const struct task *next)
{
    static const char *const keys[] = {"M", "N", "batch_count", "K"};
    struct task tasks[COUNT_OF(keys)];

    TRY(yaml_expect(x->yaml, sizes, YAML_SEQUENCE_NODE, "each of ProblemSizes"));

    size_t count = yaml_count(sizes);
    if (count != 3 && count != 4)
        return REFUSE(x->yaml->why, GEMMD_INVALID, "a size must be [M, N, K] or [M, N, batch, K]");
    for (size_t i = 0; i < count; i++)
        tasks[i] = (struct task){i + 1 < count ? keys[i] : "K", yaml_item(x->yaml, sizes, i),
                                 i + 1 < count ? &tasks[i + 1] : next};
    return expand(x, tasks);
}

static gemmd_status expand_list(struct expansion *x, const struct task *task)
{
    for (size_t i = 0; i < yaml_count(task->node); i++) {
        const yaml_node_t *item = yaml_item(x->yaml, task->node, i);

        if (strcmp(task->key, "ProblemSizes") == 0)
            TRY(expand_sizes(x, item, task->next));
        else
            TRY(expand(x, &(struct task){task->key, item, task->next}));
    }
    return GEMMD_OK;
}

/* "function: {matmul: PRECISIONS}" */
static gemmd_status expand_functions(struct expansion *x, const struct task *task)
{
    struct task precisions = {"precision", NULL, task->next};
    const char *name;

    for (size_t i = 0; i < yaml_count(task->node); i++) {
        TRY(yaml_pair(x->yaml, task->node, i, &name, &precisions.node));
        TRY(expand_with(x, task->key, name, &precisions));
    }
    return GEMMD_OK;
}

/* What YAML's "<<" merges in comes first, so that the map's own keys override it. */
static gemmd_status chain_pairs(struct expansion *x, const yaml_node_t *map, struct task *tasks,
                                const struct task **first)
{
    for (int is_merge = 0; is_merge <= 1; is_merge++) {
        for (size_t i = yaml_count(map); i-- > 0;) {
            TRY(yaml_pair(x->yaml, map, i, &tasks[i].key, &tasks[i].node));
            if ((strcmp(tasks[i].key, "<<") == 0) == is_merge) {
                tasks[i].next = *first;
                *first = &tasks[i];
            }
        }
    }
    return GEMMD_OK;
}

static gemmd_status expand_map(struct expansion *x, const struct task *task)
{
    struct task *tasks = allocate(yaml_count(task->node), sizeof *tasks);
    const struct task *first = task->next;
    gemmd_status status = chain_pairs(x, task->node, tasks, &first);

    if (status == GEMMD_OK)
        status = expand(x, first);
    free(tasks);
    return status;
}

/* Of the maps in "<<: [A, B]", the earlier wins. */
static gemmd_status expand_merges(struct expansion *x, const struct task *task)
{
    struct task *tasks = allocate(yaml_count(task->node), sizeof *tasks);
    const struct task *first = task->next;

    for (size_t i = 0; i < yaml_count(task->node); i++) {
        tasks[i] = (struct task){task->key, yaml_item(x->yaml, task->node, i), first};
        first = &tasks[i];
    }

    gemmd_status status = expand(x, first);
    free(tasks);
    return status;
}

static gemmd_status expand_node(struct expansion *x, const struct task *task)
{
    if (task->node->type == YAML_SCALAR_NODE)
        return expand_scalar(x, task);
    if (task->node->type == YAML_SEQUENCE_NODE)
        return strcmp(task->key, "<<") == 0 ? expand_merges(x, task) : expand_list(x, task);
    return strcmp(task->key, "function") == 0 ? expand_functions(x, task) : expand_map(x, task);
}

static gemmd_status expand(struct expansion *x, const struct task *task)
{
    if (x->depth == MAX_DEPTH)
        return REFUSE(x->yaml->why, GEMMD_LIMIT,
                      "this entry refers to itself, or has too many keys");
    if (++x->steps > MAX_STEPS || (!task && ++x->problem_count > MAX_PROBLEMS))
        return REFUSE(x->yaml->why, GEMMD_LIMIT,
                      "this entry multiplies out to too many problems; the most is %d",
                      MAX_PROBLEMS);
    if (!task) {
        if (!x->only_counts)
            take_settings(x);
        return GEMMD_OK;
    }
    x->depth++;

    gemmd_status status = expand_node(x, task);
    x->depth--;
    return status;
}
/* NOLINTEND(misc-no-recursion) */

static gemmd_status expand_from_start(struct expansion *x, const struct task *task,
                                      bool only_counts)
{
    x->steps = x->problem_count = 0;
    x->only_counts = only_counts;
    return expand(x, task);
}

/* An entry may also be a line of text, and a table of tuning results has its text in `problem`. */
static gemmd_status expand_entry(struct expansion *x, const yaml_node_t *entry,
                                 const yaml_node_t *defaults)
{
    const yaml_node_t *problem = yaml_find(x->yaml, entry, "problem");
    struct task own = {"an entry", entry}, inherited = {"Defaults", defaults, &own};
    const char *line;

    if (!problem && entry->type == YAML_MAPPING_NODE) {
        /* So that none of an entry that is refused has run. */
        TRY(expand_from_start(x, defaults ? &inherited : &own, true));
        return expand_from_start(x, defaults ? &inherited : &own, false);
    }
    if (yaml_text(x->yaml, problem ? problem : entry, "", &line) == GEMMD_OK &&
        reader_take_line(x->reader, x->place, line))
        return GEMMD_OK;
    return REFUSE(
        x->yaml->why, GEMMD_INVALID,
        "an entry must be a map such as {M: 8, N: 8, K: 8}, a command or a problem's text");
}

static void take_entry(struct expansion *x, const yaml_node_t *entry, const yaml_node_t *defaults)
{
    x->place = place_of_line(x, entry->start_mark.line + 1);
    if (expand_entry(x, entry, defaults) != GEMMD_OK)
        reader_report(x->reader, x->place, x->yaml->why->text);
}

static gemmd_status take_list(struct expansion *x, const yaml_node_t *list, const char *what,
                              const yaml_node_t *defaults)
{
    if (!list || yaml_is_null(list))
        return GEMMD_OK;
    TRY(yaml_expect(x->yaml, list, YAML_SEQUENCE_NODE, what));
    for (size_t i = 0; i < yaml_count(list); i++)
        take_entry(x, yaml_item(x->yaml, list, i), defaults);
    return GEMMD_OK;
}

static gemmd_status take_devices(struct expansion *x, const yaml_node_t *devices)
{
    TRY(yaml_expect(x->yaml, devices, YAML_SEQUENCE_NODE, "devices"));
    for (size_t i = 0; i < yaml_count(devices); i++)
        TRY(take_list(x, yaml_find(x->yaml, yaml_item(x->yaml, devices, i), "problems"), "problems",
                      NULL));
    return GEMMD_OK;
}

static const char *file_of(const struct expansion *x, const yaml_node_t *node)
{
    return place_of_line(x, node->start_mark.line + 1).file;
}

/* Each included file may have its own. Tests take the last that comes before them or is in their
 * file, and failing that the first. */
static gemmd_status find_defaults(struct expansion *x, const yaml_node_t *root, size_t tests,
                                  const char *file, const yaml_node_t **defaults)
{
    const yaml_node_t *value;
    const char *key;

    *defaults = NULL;
    for (size_t i = 0; i < yaml_count(root); i++) {
        TRY(yaml_pair(x->yaml, root, i, &key, &value));
        if (strcmp(key, "Defaults") == 0 && (i < tests || file_of(x, value) == file || !*defaults))
            *defaults = value;
    }
    return GEMMD_OK;
}

/* With included files, a heading can come more than once. The other headings only define. */
static gemmd_status take_document(struct yaml_reader *yaml, const yaml_node_t *root, void *context)
{
    const yaml_node_t *value, *defaults;
    struct expansion *x = context;
    const char *key;

    x->yaml = yaml;
    if (root->type != YAML_MAPPING_NODE)
        return take_list(x, root, "the file", NULL);
    for (size_t i = 0; i < yaml_count(root); i++) {
        TRY(yaml_pair(yaml, root, i, &key, &value));
        if (strcmp(key, "Tests") == 0) {
            TRY(find_defaults(x, root, i, file_of(x, value), &defaults));
            TRY(take_list(x, value, key, defaults));
        } else if (strcmp(key, "devices") == 0) {
            TRY(take_devices(x, value));
        } else if (strcmp(key, "Bench") == 0) {
            take_entry(x, value, NULL);
        }
    }
    return GEMMD_OK;
}

void reader_take_yaml(struct problem_reader *reader, struct file_line place, char *text)
{
    struct expansion *x = allocate(1, sizeof *x);
    struct reason why;
    size_t line;

    x->reader = reader;
    x->place = place;
    splice_includes(reader, place, text, &x->spliced);
    if (yaml_read(x->spliced.text, x->spliced.bytes, take_document, x, &line, &why) != GEMMD_OK)
        reader_report(reader, place_of_line(x, line), why.text);
    spliced_free(&x->spliced);
    free(x);
}
