/* Reading the config file. */
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/supervisor/config/config_keys.h"
#include "proto/base/util.h"
#include "proto/files/yaml_reader.h"

#define MAX_FILE_BYTES (4 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NOBODY UINT64_MAX

static const struct word classes[] = {{0, "normal"}, {1, "latency"}};
static const struct vocabulary class_words = {classes, COUNT_OF(classes)};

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
    size_t lines[MAX_KEYS]; /* where each was set; 0: nowhere */
};

static gemmd_status text_of(struct yaml_reader *reader, const yaml_node_t *node, const char *what,
                            const char **text)
{
    TRY(yaml_text(reader, node, what, text));
    if (yaml_is_null(node) || !**text)
        return REFUSE(reader->why, GEMMD_INVALID, "%s has no value; give one, or remove the line",
                      what);
    return GEMMD_OK;
}

static gemmd_status must_be(struct yaml_reader *reader, const struct key *key, const char *text,
                            const char *rule)
{
    return REFUSE(reader->why, GEMMD_INVALID, "%s is \"%.60s\" but must be %s", key->name, text,
                  rule);
}

static gemmd_status read_word(struct yaml_reader *reader, const struct key *key,
                              const yaml_node_t *node, uint64_t *value)
{
    const char *text;
    uint32_t number;

    TRY(text_of(reader, node, key->name, &text));
    if (!word_parse(key->words, text, &number))
        return must_be(reader, key, text, word_choices(key->words).text);
    *value = number;
    return GEMMD_OK;
}

static gemmd_status expect_list(struct yaml_reader *reader, const struct key *key,
                                const yaml_node_t *node)
{
    if (node->type == YAML_SEQUENCE_NODE)
        return GEMMD_OK;
    return REFUSE(reader->why, GEMMD_INVALID, "%s must be a list, such as [%s] or []", key->name,
                  key->example);
}

static gemmd_status read_word_set(struct yaml_reader *reader, const struct key *key,
                                  const yaml_node_t *node, uint64_t *set)
{
    uint64_t number;

    TRY(expect_list(reader, key, node));
    *set = 0;
    for (size_t i = 0; i < yaml_count(node); i++) {
        TRY(read_word(reader, key, yaml_item(reader, node, i), &number));
        *set |= UINT64_C(1) << number;
    }
    return GEMMD_OK;
}

/* Makes zeroed room for the list's items, even if it has none. */
static gemmd_status begin_list(struct yaml_reader *reader, const struct key *key,
                               const yaml_node_t *node, size_t item_bytes, void **items,
                               size_t *count)
{
    TRY(yaml_is_null(node) ? GEMMD_OK : expect_list(reader, key, node));
    *count = yaml_is_null(node) ? 0 : yaml_count(node);
    *items = calloc(*count + 1, item_bytes);
    return *items ? GEMMD_OK : REFUSE(reader->why, GEMMD_NO_MEMORY, "no memory for %s", key->name);
}

static gemmd_status read_texts(struct yaml_reader *reader, const struct key *key,
                               const yaml_node_t *node, struct text_list *list)
{
    const char *text;
    size_t count;
    void *room;

    TRY(begin_list(reader, key, node, sizeof(char *), &room, &count));
    for (*list = (struct text_list){room}; list->count < count; list->count++) {
        TRY(text_of(reader, yaml_item(reader, node, list->count), "an entry", &text));
        TRY(key->check(text, reader->why));
        list->texts[list->count] = strdup(text);
        if (!list->texts[list->count])
            return REFUSE(reader->why, GEMMD_NO_MEMORY, "no memory for %s", key->name);
    }
    return GEMMD_OK;
}

static gemmd_status read_id(struct yaml_reader *reader, const struct key *key,
                            const yaml_node_t *node, uint64_t *id)
{
    bool is_user = key->kind == USER || key->kind == USER_LIST;
    const char *text;

    TRY(text_of(reader, node, is_user ? "a user" : "a group", &text));
    if (quantity_parse(&user_or_group_id, text, id))
        return GEMMD_OK;

    const struct passwd *user = is_user ? getpwnam(text) : NULL;
    const struct group *group = is_user ? NULL : getgrnam(text);
    if (!user && !group)
        return REFUSE(reader->why, GEMMD_INVALID,
                      "this machine has no %s named \"%.60s\"; a number will do too",
                      is_user ? "user" : "group", text);
    *id = user ? user->pw_uid : group->gr_gid;
    return GEMMD_OK;
}

/* A key whose entries have all been commented out names nobody: it must not admit everyone. */
static gemmd_status read_ids(struct yaml_reader *reader, const struct key *key,
                             const yaml_node_t *node, struct id_list *list)
{
    size_t count;
    void *room;

    TRY(begin_list(reader, key, node, sizeof *list->ids, &room, &count));
    for (*list = (struct id_list){room}; list->count < count; list->count++)
        TRY(read_id(reader, key, yaml_item(reader, node, list->count), &list->ids[list->count]));
    return GEMMD_OK;
}

static gemmd_status read_pairs(struct yaml_reader *reader, const yaml_node_t *map,
                               struct section *section);

/* NOLINTBEGIN(misc-no-recursion): a share has no key that holds shares */
static gemmd_status read_share(struct yaml_reader *reader, const yaml_node_t *node,
                               struct share_rule *rule)
{
    struct share_entry entry = {NOBODY, NOBODY};
    struct section section = {share_keys, COUNT_OF(share_keys), &entry};

    if (node->type == YAML_MAPPING_NODE)
        TRY(read_pairs(reader, node, &section));
    reader->line = node->start_mark.line + 1;
    if ((entry.user == NOBODY) == (entry.group == NOBODY))
        return REFUSE(reader->why, GEMMD_INVALID,
                      "a share must name either a user or a group, as in " SHARE_EXAMPLE);
    *rule = (struct share_rule){entry.user == NOBODY, min_u64(entry.user, entry.group),
                                entry.weight, entry.class};
    return GEMMD_OK;
}

static gemmd_status read_shares(struct yaml_reader *reader, const struct key *key,
                                const yaml_node_t *node, struct share_list *list)
{
    size_t count;
    void *room;

    TRY(begin_list(reader, key, node, sizeof *list->rules, &room, &count));
    for (*list = (struct share_list){room}; list->count < count; list->count++)
        TRY(read_share(reader, yaml_item(reader, node, list->count), &list->rules[list->count]));
    return GEMMD_OK;
}

static gemmd_status read_path_or_quantity(struct yaml_reader *reader, const struct key *key,
                                          const yaml_node_t *node, void *member)
{
    const char *text;

    TRY(text_of(reader, node, key->name, &text));
    if (key->kind == QUANTITY)
        return quantity_parse(key->quantity, text, member)
                   ? GEMMD_OK
                   : must_be(reader, key, text, key->quantity->rule);
    if (strlen(text) >= PATH_MAX)
        return REFUSE(reader->why, GEMMD_INVALID, "%s is longer than a path may be", key->name);
    if (*text == '~' || *text == '$')
        return must_be(reader, key, text, "written out, since no shell reads this file");
    copy_text(member, PATH_MAX, text);
    return GEMMD_OK;
}

static gemmd_status read_value(struct yaml_reader *reader, const struct key *key,
                               const yaml_node_t *node, void *member)
{
    switch (key->kind) {
    case WORD:
        return read_word(reader, key, node, member);
    case WORD_SET:
        return read_word_set(reader, key, node, member);
    case TEXT_LIST:
        return yaml_is_null(node) ? GEMMD_OK : read_texts(reader, key, node, member);
    case SHARE_LIST:
        return read_shares(reader, key, node, member);
    case USER:
    case GROUP:
        return read_id(reader, key, node, member);
    case USER_LIST:
    case GROUP_LIST:
        return read_ids(reader, key, node, member);
    default:
        return read_path_or_quantity(reader, key, node, member);
    }
}

static gemmd_status read_pair(struct yaml_reader *reader, const char *name,
                              const yaml_node_t *value, struct section *section)
{
    struct word names[MAX_KEYS];
    struct vocabulary vocabulary = {names, section->key_count};
    uint32_t index;

    for (uint32_t i = 0; i < section->key_count; i++)
        names[i] = (struct word){i, section->keys[i].name};
    if (!word_parse(&vocabulary, name, &index))
        return REFUSE(reader->why, GEMMD_INVALID, "unknown key \"%.60s\"; did you mean %s?", name,
                      word_nearest(&vocabulary, name));
    if (section->lines[index])
        return REFUSE(reader->why, GEMMD_INVALID, "%s is set twice; remove this or line %zu", name,
                      section->lines[index]);
    section->lines[index] = reader->line;

    const struct key *key = &section->keys[index];
    return read_value(reader, key, value, (char *)section->values + key->offset);
}

static gemmd_status read_pairs(struct yaml_reader *reader, const yaml_node_t *map,
                               struct section *section)
{
    const yaml_node_t *value;
    const char *name;

    for (size_t i = 0; i < yaml_count(map); i++) {
        TRY(yaml_pair(reader, map, i, &name, &value));
        TRY(read_pair(reader, name, value, section));
    }
    return GEMMD_OK;
}
/* NOLINTEND(misc-no-recursion) */

static gemmd_status read_document(struct yaml_reader *reader, const yaml_node_t *root,
                                  void *section)
{
    if (yaml_expect(reader, root, YAML_MAPPING_NODE, "") != GEMMD_OK)
        return REFUSE(
            reader->why, GEMMD_INVALID,
            "the file must consist of \"key: value\" lines, with a space after the colon");
    return read_pairs(reader, root, section);
}

/* Tabs, no-break spaces and other encodings' letters are what an editor does not show. */
static void point_to_hidden_byte(const char *text, size_t bytes, size_t line, struct reason *why)
{
    size_t column = 0;

    for (size_t i = 0; i < bytes && line > 0; i++) {
        unsigned char byte = (unsigned char)text[i];

        column = byte == '\n' ? 0 : column + 1;
        line -= byte == '\n';
        if (line == 1 && byte != '\n' && byte != '\r' && (byte < ' ' || byte > '~')) {
            reason_set(why, "%s; column %zu has %s", why->text, column,
                       byte == '\t' ? "a tab, so use spaces" : "a character that is not ASCII");
            return;
        }
    }
}

gemmd_status config_parse(struct config *config, const char *name, const char *text, size_t bytes,
                          struct reason *why)
{
    struct section section = {config_keys, config_key_count, config};
    size_t line;
    gemmd_status status = yaml_read(text, bytes, read_document, &section, &line, why);

    if (status == GEMMD_OK)
        return GEMMD_OK;

    size_t mark = bytes >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    point_to_hidden_byte(text + mark, bytes - mark, line, why);
    reason_set(why, "%s:%zu: %s", name, line, why->text);
    return status;
}

static gemmd_status parse_file(struct config *config, const char *path, FILE *file, char *text,
                               struct reason *why)
{
    size_t bytes = fread(text, 1, MAX_FILE_BYTES + 1, file);

    if (ferror(file))
        return REFUSE(why, GEMMD_INVALID, "cannot read %s: %m", path);
    if (bytes > MAX_FILE_BYTES)
        return REFUSE(why, GEMMD_INVALID, "%s is larger than a config may be, which is %d MiB",
                      path, MAX_FILE_BYTES >> 20);
    return config_parse(config, path, text, bytes, why);
}

gemmd_status config_read(struct config *config, const char *path, struct reason *why)
{
    FILE *file = fopen(path, "re");

    if (!file)
        return REFUSE(why, GEMMD_INVALID, "cannot open %s: %m", path);

    char *text = malloc(MAX_FILE_BYTES + 1);
    gemmd_status status = text ? parse_file(config, path, file, text, why)
                               : REFUSE(why, GEMMD_NO_MEMORY, "no memory to read %s", path);
    free(text);
    fclose(file);
    return status;
}
