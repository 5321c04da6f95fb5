#include "daemon/supervisor/config.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <yaml.h>

#include "daemon/base/log.h"
#include "daemon/supervisor/quantity.h"
#include "daemon/supervisor/selector.h"
#include "kernels/ops/problem_text.h"
#include "proto/protocol.h"
#include "proto/util.h"

static const struct word runtimes[] = {{RUNTIME_CUDA, "cuda"}, {RUNTIME_HIP, "hip"}};
const struct vocabulary runtime_words = {runtimes, COUNT_OF(runtimes)};

static const struct word switches[] = {{1, "yes"},   {0, "no"}, {1, "true"},
                                       {0, "false"}, {1, "on"}, {0, "off"}};
static const struct vocabulary switch_words = {switches, COUNT_OF(switches)};

static const struct word modes[] = {
    {TUNING_BACKGROUND, "background"}, {TUNING_MANUAL, "manual"}, {TUNING_OFF, "off"}};
static const struct vocabulary tuning_words = {modes, COUNT_OF(modes)};

static const struct word classes[] = {{0, "normal"}, {1, "latency"}};
static const struct vocabulary class_words = {classes, COUNT_OF(classes)};

enum value_kind {
    PATH,
    QUANTITY,
    WORD,
    WORD_SET,
    TEXT_LIST,
    SHARE_LIST,
    USER,
    GROUP
};

struct key {
    const char *name;
    enum value_kind kind;
    size_t offset;
    const struct quantity *quantity;
    const struct vocabulary *words;
    const char *example;                                         /* of a list's contents */
    gemmd_status (*check)(const char *text, struct reason *why); /* of each text in one */
};

static gemmd_status check_problem(const char *text, struct reason *why);
static gemmd_status check_gpu(const char *text, struct reason *why);

#define SHARE_EXAMPLE "{user: alice, weight: 200}"

#define AT(member) offsetof(struct config, member)
static const struct key keys[] = {
    {"socket", PATH, AT(socket), NULL, NULL},
    {"socket_mode", QUANTITY, AT(socket_mode), &file_mode, NULL},
    {"state_dir", PATH, AT(state_dir), NULL, NULL},
    {"log_level", WORD, AT(log_level), NULL, &log_level_words},
    {"bench_log", WORD, AT(bench_log), NULL, &switch_words},
    {"profile_log", WORD, AT(profile_log), NULL, &switch_words},
    {"check_numerics", QUANTITY, AT(check_numerics), &interval_or_zero, NULL},
    {"runtimes", WORD_SET, AT(runtimes), NULL, &runtime_words},
    {"cuda_library", PATH, AT(libraries[RUNTIME_CUDA]), NULL, NULL},
    {"hip_library", PATH, AT(libraries[RUNTIME_HIP]), NULL, NULL},
    {"gpus", TEXT_LIST, AT(gpus), NULL, NULL, "0, 2", check_gpu},
    {"shares", SHARE_LIST, AT(shares), NULL, NULL, SHARE_EXAMPLE},
    {"cpu_threads", QUANTITY, AT(cpu_threads), &thread_count, NULL},
    {"host_memory", QUANTITY, AT(host_memory_bytes), &byte_size, NULL},
    {"staging_memory", QUANTITY, AT(staging_bytes), &byte_size_or_zero, NULL},
    {"imports", WORD, AT(imports), NULL, &switch_words},
    {"import_timeout", QUANTITY, AT(import_timeout_ms), &duration_ms, NULL},
    {"hello_timeout", QUANTITY, AT(hello_timeout_ms), &duration_ms, NULL},
    {"stop_timeout", QUANTITY, AT(stop_timeout_ms), &duration_ms, NULL},
    {"check_solutions", WORD, AT(check_solutions), NULL, &switch_words},
    {"tuning", WORD, AT(tuning), NULL, &tuning_words},
    {"shipped_tuning", WORD, AT(shipped_tuning), NULL, &switch_words},
    {"tuning_idle", QUANTITY, AT(tuning_idle_ms), &short_duration_ms, NULL},
    {"tuning_share", QUANTITY, AT(tuning_share_percent), &percentage, NULL},
    {"tuning_time", QUANTITY, AT(tuning_time_ms), &duration_ms, NULL},
    {"tuning_memory", QUANTITY, AT(tuning_bytes), &byte_size, NULL},
    {"tuning_results", QUANTITY, AT(tuning_results), &result_count, NULL},
    {"tune_at_start", TEXT_LIST, AT(tune_at_start), NULL, NULL,
     "matmul m=512 n=512 k=512 type=bf16", check_problem},
};

_Static_assert(COUNT_OF(keys) <= 64, "each has a bit in a section");

#define NOBODY UINT64_MAX

struct share_entry {
    uint64_t user, group, weight, class;
};

static const struct key share_keys[] = {
    {"user", USER, offsetof(struct share_entry, user)},
    {"group", GROUP, offsetof(struct share_entry, group)},
    {"weight", QUANTITY, offsetof(struct share_entry, weight), &share_weight},
    {"class", WORD, offsetof(struct share_entry, class), NULL, &class_words},
};

/* A set of keys, and the struct that their offsets are in. */
struct section {
    const struct key *keys;
    size_t key_count;
    void *values;
    uint64_t seen; /* a bit for each key */
};

struct reading {
    struct config *config;
    yaml_document_t document;
    size_t line; /* of what is being read, from 0 */
    struct reason *why;
};

void config_set_defaults(struct config *config)
{
    const char *runtime_dir = getenv("XDG_RUNTIME_DIR");
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);

    *config = (struct config){.socket = SYSTEM_SOCKET_PATH,
                              .socket_mode = 0660,
                              .log_level = LEVEL_INFO,
                              .runtimes = (1u << RUNTIME_COUNT) - 1,
                              .host_memory_bytes = memory / 4 * 3,
                              .staging_bytes = UINT64_C(1) << 30,
                              .imports = true,
                              .import_timeout_ms = 5000,
                              .hello_timeout_ms = 10000,
                              .stop_timeout_ms = 10000,
                              .tuning = TUNING_BACKGROUND,
                              .shipped_tuning = true,
                              .check_solutions = true,
                              .tuning_idle_ms = 10,
                              .tuning_share_percent = 25,
                              .tuning_time_ms = 2000,
                              .tuning_bytes = UINT64_C(4) << 30,
                              .tuning_results = 10000};
    if (geteuid() != 0 && runtime_dir && *runtime_dir)
        snprintf(config->socket, sizeof config->socket, "%s/" USER_SOCKET_NAME, runtime_dir);
}

static void clear_texts(struct text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->texts[i]);
    free((void *)list->texts);
    *list = (struct text_list){0};
}

void config_clear(struct config *config)
{
    clear_texts(&config->tune_at_start);
    clear_texts(&config->gpus);
    free(config->shares.rules);
    config->shares = (struct share_list){0};
}

static gemmd_status text_of(struct reading *reading, const yaml_node_t *node, const char *what,
                            const char **text)
{
    reading->line = node->start_mark.line;
    if (node->type != YAML_SCALAR_NODE || node->data.scalar.length == 0)
        return REFUSE(reading->why, GEMMD_INVALID, "%s must be a single value", what);
    *text = (const char *)node->data.scalar.value;
    return GEMMD_OK;
}

static gemmd_status read_word(struct reading *reading, const struct key *key,
                              const yaml_node_t *node, uint32_t *number)
{
    const char *text;

    TRY(text_of(reading, node, key->name, &text));
    if (!word_parse(key->words, text, number))
        return REFUSE(reading->why, GEMMD_INVALID, "%s is \"%.60s\" but must be %s", key->name,
                      text, word_choices(key->words).text);
    return GEMMD_OK;
}

static gemmd_status read_word_set(struct reading *reading, const struct key *key,
                                  const yaml_node_t *node, uint64_t *set)
{
    uint32_t number;

    *set = 0;
    if (node->type != YAML_SEQUENCE_NODE)
        return REFUSE(reading->why, GEMMD_INVALID, "%s must be a list, such as [%s] or []",
                      key->name, key->words->words[0].name);
    for (yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++) {
        TRY(read_word(reading, key, yaml_document_get_node(&reading->document, *item), &number));
        *set |= UINT64_C(1) << number;
    }
    return GEMMD_OK;
}

static gemmd_status check_problem(const char *text, struct reason *why)
{
    struct problem_key problem;

    return key_from_text(text, &problem, why);
}

static gemmd_status check_gpu(const char *text, struct reason *why)
{
    struct selector selector;

    if (selector_parse(text, &selector))
        return GEMMD_OK;
    return REFUSE(why, GEMMD_INVALID,
                  "gpus has \"%.60s\" but a GPU must be a number, a UUID or a PCI address, such as "
                  "1, GPU-8932f937 or 0000:3b:00.0",
                  text);
}

static bool is_blank(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE && node->data.scalar.length == 0;
}

/* Makes zeroed room for the list's items, even if it has none. */
static gemmd_status begin_list(struct reading *reading, const struct key *key,
                               const yaml_node_t *node, size_t item_bytes, void **items,
                               size_t *count)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return REFUSE(reading->why, GEMMD_INVALID, "%s must be a list, such as [%s]", key->name,
                      key->example);
    *count = (size_t)(node->data.sequence.items.top - node->data.sequence.items.start);
    *items = calloc(*count + 1, item_bytes);
    return *items ? GEMMD_OK : REFUSE(reading->why, GEMMD_NO_MEMORY, "no memory for %s", key->name);
}

static const yaml_node_t *item_of(struct reading *reading, const yaml_node_t *list, size_t index)
{
    return yaml_document_get_node(&reading->document, list->data.sequence.items.start[index]);
}

static gemmd_status read_texts(struct reading *reading, const struct key *key,
                               const yaml_node_t *node, struct text_list *list)
{
    const char *text;
    size_t count;
    void *room;

    TRY(begin_list(reading, key, node, sizeof(char *), &room, &count));
    for (*list = (struct text_list){room}; list->count < count; list->count++) {
        TRY(text_of(reading, item_of(reading, node, list->count), "an entry", &text));
        TRY(key->check(text, reading->why));
        list->texts[list->count] = strdup(text);
        if (!list->texts[list->count])
            return REFUSE(reading->why, GEMMD_NO_MEMORY, "no memory for %s", key->name);
    }
    return GEMMD_OK;
}

static gemmd_status read_account(struct reading *reading, const struct key *key, const char *text,
                                 uint64_t *id)
{
    if (quantity_parse(&account_id, text, id))
        return GEMMD_OK;

    const struct passwd *user = key->kind == USER ? getpwnam(text) : NULL;
    const struct group *group = key->kind == GROUP ? getgrnam(text) : NULL;
    if (!user && !group)
        return REFUSE(reading->why, GEMMD_INVALID, "this machine has no %s named \"%.60s\"",
                      key->name, text);
    *id = user ? user->pw_uid : group->gr_gid;
    return GEMMD_OK;
}

static gemmd_status read_pairs(struct reading *reading, const yaml_node_t *map,
                               struct section *section);

/* NOLINTBEGIN(misc-no-recursion): a share has no key that holds shares */
static gemmd_status read_share(struct reading *reading, const yaml_node_t *node,
                               struct share_rule *rule)
{
    struct share_entry entry = {NOBODY, NOBODY};
    struct section section = {share_keys, COUNT_OF(share_keys), &entry};

    if (node->type == YAML_MAPPING_NODE)
        TRY(read_pairs(reading, node, &section));
    reading->line = node->start_mark.line;
    if ((entry.user == NOBODY) == (entry.group == NOBODY))
        return REFUSE(reading->why, GEMMD_INVALID,
                      "a share must name either a user or a group, as in " SHARE_EXAMPLE);
    *rule = (struct share_rule){entry.user == NOBODY, (uint32_t)min_u64(entry.user, entry.group),
                                entry.weight, entry.class};
    return GEMMD_OK;
}

static gemmd_status read_shares(struct reading *reading, const struct key *key,
                                const yaml_node_t *node, struct share_list *list)
{
    size_t count;
    void *room;

    TRY(begin_list(reading, key, node, sizeof *list->rules, &room, &count));
    for (*list = (struct share_list){room}; list->count < count; list->count++)
        TRY(read_share(reading, item_of(reading, node, list->count), &list->rules[list->count]));
    return GEMMD_OK;
}

static gemmd_status read_value(struct reading *reading, const struct key *key,
                               const yaml_node_t *node, void *member)
{
    const char *text;
    uint32_t number;

    if (key->kind == TEXT_LIST)
        return is_blank(node) ? GEMMD_OK : read_texts(reading, key, node, member);
    if (key->kind == SHARE_LIST)
        return is_blank(node) ? GEMMD_OK : read_shares(reading, key, node, member);
    if (key->kind == WORD_SET)
        return read_word_set(reading, key, node, member);
    if (key->kind == WORD) {
        TRY(read_word(reading, key, node, &number));
        *(uint64_t *)member = number;
        return GEMMD_OK;
    }
    TRY(text_of(reading, node, key->name, &text));
    if (key->kind == USER || key->kind == GROUP)
        return read_account(reading, key, text, member);
    if (key->kind == QUANTITY && !quantity_parse(key->quantity, text, member))
        return REFUSE(reading->why, GEMMD_INVALID, "%s is \"%.60s\" but must be %s", key->name,
                      text, key->quantity->rule);
    if (key->kind == PATH && strlen(text) >= PATH_MAX)
        return REFUSE(reading->why, GEMMD_INVALID, "%s is longer than a path may be", key->name);
    if (key->kind == PATH)
        copy_text(member, PATH_MAX, text);
    return GEMMD_OK;
}

static gemmd_status read_pair(struct reading *reading, const yaml_node_pair_t *pair,
                              struct section *section)
{
    struct word names[COUNT_OF(keys)];
    struct vocabulary vocabulary = {names, section->key_count};
    const char *name;
    uint32_t index;

    for (uint32_t i = 0; i < section->key_count; i++)
        names[i] = (struct word){i, section->keys[i].name};
    TRY(text_of(reading, yaml_document_get_node(&reading->document, pair->key), "a key", &name));
    if (!word_parse(&vocabulary, name, &index))
        return REFUSE(reading->why, GEMMD_INVALID, "unknown key \"%.60s\"; did you mean %s?", name,
                      word_nearest(&vocabulary, name));
    if (section->seen >> index & 1)
        return REFUSE(reading->why, GEMMD_INVALID, "%s is set twice", name);
    section->seen |= UINT64_C(1) << index;

    const struct key *key = &section->keys[index];
    return read_value(reading, key, yaml_document_get_node(&reading->document, pair->value),
                      (char *)section->values + key->offset);
}

static gemmd_status read_pairs(struct reading *reading, const yaml_node_t *map,
                               struct section *section)
{
    for (yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top;
         pair++)
        TRY(read_pair(reading, pair, section));
    return GEMMD_OK;
}
/* NOLINTEND(misc-no-recursion) */

static gemmd_status read_document(struct reading *reading, struct section *section)
{
    const yaml_node_t *root = yaml_document_get_root_node(&reading->document);

    if (!root || is_blank(root))
        return GEMMD_OK;
    reading->line = root->start_mark.line;
    if (root->type != YAML_MAPPING_NODE)
        return REFUSE(reading->why, GEMMD_INVALID, "the file must consist of \"key: value\" lines");
    return read_pairs(reading, root, section);
}

static gemmd_status read_documents(struct reading *reading, yaml_parser_t *parser)
{
    struct section section = {keys, COUNT_OF(keys), reading->config};
    bool more = true;
    gemmd_status status = GEMMD_OK;

    while (more && status == GEMMD_OK) {
        if (!yaml_parser_load(parser, &reading->document)) {
            reading->line = parser->problem_mark.line;
            return REFUSE(reading->why, GEMMD_INVALID, "this is not YAML: %s",
                          parser->problem ? parser->problem : "out of memory");
        }
        more = yaml_document_get_root_node(&reading->document) != NULL;
        status = read_document(reading, &section);
        yaml_document_delete(&reading->document);
    }
    return status;
}

gemmd_status config_read(struct config *config, const char *path, struct reason *why)
{
    struct reading reading = {.config = config, .why = why};
    FILE *file = fopen(path, "re");
    yaml_parser_t parser;

    if (!file)
        return REFUSE(why, GEMMD_INVALID, "cannot open %s: %m", path);
    if (!yaml_parser_initialize(&parser)) {
        fclose(file);
        return REFUSE(why, GEMMD_NO_MEMORY, "no memory to read %s", path);
    }
    yaml_parser_set_input_file(&parser, file);

    gemmd_status status = read_documents(&reading, &parser);
    if (status != GEMMD_OK)
        reason_set(why, "%s:%zu: %s", path, reading.line + 1, why->text);
    yaml_parser_delete(&parser);
    fclose(file);
    return status;
}
