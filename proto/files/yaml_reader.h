/* Walks YAML text, and keeps the line that a mistake is to be reported at. */
#ifndef PROTO_YAML_READER_H
#define PROTO_YAML_READER_H

#include <stdbool.h>

#include <yaml.h>

#include "proto/base/reason.h"

struct yaml_reader {
    yaml_document_t document;
    size_t line; /* of the node that was last looked at, from 1 */
    struct reason *why;
};

typedef gemmd_status yaml_visitor(struct yaml_reader *reader, const yaml_node_t *root,
                                  void *context);

/* Visits each document that is not empty. After a failure, `line` is where it lies. */
gemmd_status yaml_read(const char *text, size_t bytes, yaml_visitor *visit, void *context,
                       size_t *line, struct reason *why);

/* Refuses a node of another type, calling it `what`. */
gemmd_status yaml_expect(struct yaml_reader *reader, const yaml_node_t *node, yaml_node_type_t type,
                         const char *what);
gemmd_status yaml_text(struct yaml_reader *reader, const yaml_node_t *node, const char *what,
                       const char **text);

/* A sequence's items, or a mapping's pairs. */
size_t yaml_count(const yaml_node_t *node);
const yaml_node_t *yaml_item(struct yaml_reader *reader, const yaml_node_t *sequence, size_t index);
gemmd_status yaml_pair(struct yaml_reader *reader, const yaml_node_t *mapping, size_t index,
                       const char **key, const yaml_node_t **value);

/* NULL if the node is no mapping, or has no such key. */
const yaml_node_t *yaml_find(struct yaml_reader *reader, const yaml_node_t *node, const char *key);

/* Whether it is how YAML says "no value". */
bool yaml_is_null(const yaml_node_t *node);

#endif
