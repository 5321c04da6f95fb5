/* Aligned columns for people. */
#ifndef GEMMCTL_TABLE_H
#define GEMMCTL_TABLE_H

#include <stddef.h>
#include <stdint.h>

/* Set `columns`, add cells row by row, then print. The first row is the heading. */
struct table {
    size_t columns;
    char **cells;
    size_t count;
};

__attribute__((format(printf, 2, 3))) void table_add(struct table *table, const char *format, ...);

/* As in "1.5 GiB". */
void table_add_bytes(struct table *table, uint64_t bytes);

/* Also frees it. Columns of numbers are aligned to the right. */
void table_print(struct table *table);

#endif
