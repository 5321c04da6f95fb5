#include "proto/files/yaml_reader.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NESTING 256

gemmd_status yaml_expect(struct yaml_reader *reader, const yaml_node_t *node, yaml_node_type_t type,
                         const char *what)
{
    static const char *const forms[] = {[YAML_SCALAR_NODE] = "a single value",
                                        [YAML_SEQUENCE_NODE] = "a list",
                                        [YAML_MAPPING_NODE] = "made of \"key: value\" pairs"};

    reader->line = node->start_mark.line + 1;
    if (node->type != type)
        return REFUSE(reader->why, GEMMD_INVALID, "%.60s must be %s", what, forms[type]);
    return GEMMD_OK;
}

gemmd_status yaml_text(struct yaml_reader *reader, const yaml_node_t *node, const char *what,
                       const char **text)
{
    TRY(yaml_expect(reader, node, YAML_SCALAR_NODE, what));
    *text = (const char *)node->data.scalar.value;
    if (strlen(*text) != node->data.scalar.length)
        return REFUSE(reader->why, GEMMD_INVALID, "%.60s holds a null character", what);
    return GEMMD_OK;
}

size_t yaml_count(const yaml_node_t *node)
{
    if (node->type == YAML_SEQUENCE_NODE)
        return (size_t)(node->data.sequence.items.top - node->data.sequence.items.start);
    return (size_t)(node->data.mapping.pairs.top - node->data.mapping.pairs.start);
}

const yaml_node_t *yaml_item(struct yaml_reader *reader, const yaml_node_t *sequence, size_t index)
{
    return yaml_document_get_node(&reader->document, sequence->data.sequence.items.start[index]);
}

gemmd_status yaml_pair(struct yaml_reader *reader, const yaml_node_t *mapping, size_t index,
                       const char **key, const yaml_node_t **value)
{
    const yaml_node_pair_t *pair = &mapping->data.mapping.pairs.start[index];

    *value = yaml_document_get_node(&reader->document, pair->value);
    return yaml_text(reader, yaml_document_get_node(&reader->document, pair->key), "a key", key);
}

const yaml_node_t *yaml_find(struct yaml_reader *reader, const yaml_node_t *node, const char *key)
{
    for (size_t i = 0; node->type == YAML_MAPPING_NODE && i < yaml_count(node); i++) {
        const yaml_node_pair_t *pair = &node->data.mapping.pairs.start[i];
        const yaml_node_t *name = yaml_document_get_node(&reader->document, pair->key);

        if (name->type == YAML_SCALAR_NODE &&
            strcmp((const char *)name->data.scalar.value, key) == 0)
            return yaml_document_get_node(&reader->document, pair->value);
    }
    return NULL;
}

bool yaml_is_null(const yaml_node_t *node)
{
    if (node->type != YAML_SCALAR_NODE || node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return false;

    const char *text = (const char *)node->data.scalar.value;
    return !*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0;
}

/* Documents are built here from libyaml's events. Its own loader refuses an anchor that is defined
 * again, which YAML allows and files that are joined together need. */
struct loader {
    struct yaml_reader reader;
    yaml_parser_t parser;
    yaml_event_t event; /* the latest */
    const char *text;
    size_t bytes;
    void *anchors; /* a tree of the document's */
};

struct anchor {
    const char *name;
    int node;
};

static gemmd_status no_memory(struct loader *loader)
{
    return REFUSE(loader->reader.why, GEMMD_NO_MEMORY, "out of memory");
}

/* For a bad byte libyaml gives only the offset. */
static size_t line_of_mistake(const struct loader *loader)
{
    size_t line = 1;

    if (loader->parser.error != YAML_READER_ERROR)
        return loader->parser.problem_mark.line + 1;
    for (size_t i = 0; i < loader->parser.problem_offset && i < loader->bytes; i++)
        line += loader->text[i] == '\n';
    return line;
}

static bool is_indented_by_tab(const struct loader *loader, size_t line)
{
    size_t i = 0;

    for (; i < loader->bytes && (line > 1 || loader->text[i] == ' '); i++)
        line -= loader->text[i] == '\n';
    return i < loader->bytes && loader->text[i] == '\t';
}

static gemmd_status next_event(struct loader *loader)
{
    yaml_event_delete(&loader->event);
    if (yaml_parser_parse(&loader->parser, &loader->event)) {
        loader->reader.line = loader->event.start_mark.line + 1;
        return GEMMD_OK;
    }
    loader->reader.line = line_of_mistake(loader);
    return REFUSE(loader->reader.why, GEMMD_INVALID, "this is not YAML: %s%s",
                  loader->parser.problem ? loader->parser.problem : "out of memory",
                  is_indented_by_tab(loader, loader->reader.line)
                      ? "; indent with spaces, and not tabs"
                      : "");
}

static int compare_anchors(const void *a, const void *b)
{
    return strcmp(((const struct anchor *)a)->name, ((const struct anchor *)b)->name);
}

static gemmd_status define_anchor(struct loader *loader, const char *name, int node)
{
    size_t name_bytes = strlen(name) + 1;
    struct anchor *anchor = malloc(sizeof *anchor + name_bytes);

    if (!anchor)
        return no_memory(loader);
    anchor->name = memcpy(anchor + 1, name, name_bytes);

    struct anchor **kept = tsearch(anchor, &loader->anchors, compare_anchors);
    if (!kept || *kept != anchor)
        free(anchor);
    if (!kept)
        return no_memory(loader);
    (*kept)->node = node;
    return GEMMD_OK;
}

static gemmd_status follow_alias(struct loader *loader, int *node)
{
    struct anchor wanted = {(const char *)loader->event.data.alias.anchor};
    struct anchor **found = tfind(&wanted, &loader->anchors, compare_anchors);

    if (!found)
        return REFUSE(loader->reader.why, GEMMD_INVALID,
                      "this is not YAML: no anchor comes before the alias *%.60s", wanted.name);
    *node = (*found)->node;
    return GEMMD_OK;
}

/* Adds the scalar, or the empty list or map, that the latest event starts. */
static gemmd_status add_node(struct loader *loader, int *node)
{
    yaml_document_t *document = &loader->reader.document;
    const yaml_event_t *event = &loader->event;
    const yaml_char_t *anchor;

    if (event->type == YAML_SCALAR_EVENT) {
        anchor = event->data.scalar.anchor;
        *node = yaml_document_add_scalar(document, NULL, event->data.scalar.value,
                                         (int)event->data.scalar.length, event->data.scalar.style);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = event->data.sequence_start.anchor;
        *node = yaml_document_add_sequence(document, NULL, event->data.sequence_start.style);
    } else {
        anchor = event->data.mapping_start.anchor;
        *node = yaml_document_add_mapping(document, NULL, event->data.mapping_start.style);
    }
    if (!*node)
        return no_memory(loader);
    yaml_document_get_node(document, *node)->start_mark = event->start_mark;
    return anchor ? define_anchor(loader, (const char *)anchor, *node) : GEMMD_OK;
}

/* Takes the events of one node, from the latest on, and the one after them. */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it */
static gemmd_status load_node(struct loader *loader, unsigned depth, int *node)
{
    yaml_document_t *document = &loader->reader.document;
    yaml_event_type_t type = loader->event.type;
    int key, item;

    if (depth == MAX_NESTING)
        return REFUSE(loader->reader.why, GEMMD_LIMIT,
                      "lists and maps are nested more than %d deep", MAX_NESTING);
    TRY(type == YAML_ALIAS_EVENT ? follow_alias(loader, node) : add_node(loader, node));
    TRY(next_event(loader));
    if (type == YAML_ALIAS_EVENT || type == YAML_SCALAR_EVENT)
        return GEMMD_OK;

    bool is_map = type == YAML_MAPPING_START_EVENT;
    while (loader->event.type != (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
        if (is_map)
            TRY(load_node(loader, depth + 1, &key));
        TRY(load_node(loader, depth + 1, &item));
        if (!(is_map ? yaml_document_append_mapping_pair(document, *node, key, item)
                     : yaml_document_append_sequence_item(document, *node, item)))
            return no_memory(loader);
    }
    return next_event(loader);
}

static gemmd_status load_and_visit(struct loader *loader, yaml_visitor *visit, void *context)
{
    int node;

    TRY(next_event(loader));
    TRY(load_node(loader, 0, &node));

    const yaml_node_t *root = yaml_document_get_node(&loader->reader.document, node);
    return yaml_is_null(root) ? GEMMD_OK : visit(&loader->reader, root, context);
}

static gemmd_status read_document(struct loader *loader, yaml_visitor *visit, void *context)
{
    if (!yaml_document_initialize(&loader->reader.document, NULL, NULL, NULL, true, true))
        return no_memory(loader);

    gemmd_status status = load_and_visit(loader, visit, context);
    yaml_document_delete(&loader->reader.document);
    tdestroy(loader->anchors, free);
    loader->anchors = NULL;
    return status;
}

gemmd_status yaml_read(const char *text, size_t bytes, yaml_visitor *visit, void *context,
                       size_t *line, struct reason *why)
{
    struct loader loader = {.reader.why = why, .text = text, .bytes = bytes};
    gemmd_status status = GEMMD_OK;

    *line = 1;
    if (!yaml_parser_initialize(&loader.parser))
        return no_memory(&loader);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)text, bytes);
    while (status == GEMMD_OK && loader.event.type != YAML_STREAM_END_EVENT) {
        status = next_event(&loader);
        if (status == GEMMD_OK && loader.event.type == YAML_DOCUMENT_START_EVENT)
            status = read_document(&loader, visit, context);
    }
    *line = loader.reader.line;
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    return status;
}
