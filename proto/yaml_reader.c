#include "proto/yaml_reader.h"

#include <string.h>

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

/* For a bad byte libyaml gives only the offset. */
static size_t line_of_mistake(const yaml_parser_t *parser, const char *text, size_t bytes)
{
    size_t line = 1;

    if (parser->error != YAML_READER_ERROR)
        return parser->problem_mark.line + 1;
    for (size_t i = 0; i < parser->problem_offset && i < bytes; i++)
        line += text[i] == '\n';
    return line;
}

gemmd_status yaml_read(const char *text, size_t bytes, yaml_visitor *visit, void *context,
                       size_t *line, struct reason *why)
{
    struct yaml_reader reader = {.why = why};
    gemmd_status status = GEMMD_OK;
    yaml_parser_t parser;

    *line = 1;
    if (!yaml_parser_initialize(&parser))
        return REFUSE(why, GEMMD_NO_MEMORY, "out of memory");
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, bytes);
    for (bool more = true; more && status == GEMMD_OK;) {
        if (!yaml_parser_load(&parser, &reader.document)) {
            reader.line = line_of_mistake(&parser, text, bytes);
            status = REFUSE(why, GEMMD_INVALID, "this is not YAML: %s",
                            parser.problem ? parser.problem : "out of memory");
            break;
        }

        const yaml_node_t *root = yaml_document_get_root_node(&reader.document);
        more = root != NULL;
        if (root && !yaml_is_null(root))
            status = visit(&reader, root, context);
        yaml_document_delete(&reader.document);
    }
    *line = reader.line;
    yaml_parser_delete(&parser);
    return status;
}
