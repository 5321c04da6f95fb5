/* Aligned columns for people. */
#ifndef GEMMCTL_TABLE_H
#define GEMMCTL_TABLE_H

#include <stddef.h>
#include <stdint.h>

#define TABLE_MAX_COLUMNS 32

/* Start from all zeros, add the headings and then the cells row by row, and print. */
struct table {
    size_t key_columns; /* how many of the first say whose a row is; may be left 0 */
    size_t columns;
    uint32_t right_aligned; /* a bit for each column */
    char **cells;
    size_t count;
};

/* Headings with "|" between them. One that starts with ">" is aligned to the right. */
void table_add_heading(struct table *table, const char *headings);

/* An empty cell shows as "-", and control characters as "?". */
__attribute__((format(printf, 2, 3))) void table_add(struct table *table, const char *format, ...);

/* As in "1.5 GiB", "12.3 us" and "45.6". The last two leave a 0 empty. */
void table_add_bytes(struct table *table, uint64_t bytes);
void table_add_ns(struct table *table, double ns);
void table_add_tflops(struct table *table, double flops, double ns);

/* Also frees it. One that is wider than output_width() is cut between columns: into several tables
 * that each repeat the key columns, or if there are none, into several lines for each row. */
void table_print(struct table *table);
void table_free(struct table *table);

struct bytes_text {
    char text[16];
};

struct bytes_text bytes_text(uint64_t bytes);

struct time_text {
    char text[32];
};

struct time_text time_text(double ns);

#endif
