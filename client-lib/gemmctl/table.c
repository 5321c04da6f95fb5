#include "client-lib/gemmctl/table.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>

#include "client-lib/gemmctl/cli.h"
#include "proto/util.h"

void table_add(struct table *table, const char *format, ...)
{
    char **cells = reallocarray(table->cells, table->count + 1, sizeof *cells);
    va_list args;

    va_start(args, format);
    if (!cells || vasprintf(&cells[table->count++], format, args) < 0)
        fatal("out of memory");
    va_end(args);
    table->cells = cells;
}

void table_add_bytes(struct table *table, uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;

    for (; amount >= 1024; unit++)
        amount /= 1024;
    table_add(table, "%.*f %s", unit ? 1 : 0, amount, units[unit]);
}

/* For printf(), so negative to align to the left. */
static int column_width(const struct table *table, size_t column)
{
    bool numeric = true;
    size_t width = 0;

    for (size_t i = column; i < table->count; i += table->columns) {
        width = max_u64(width, strlen(table->cells[i]));
        numeric &= i == column || isdigit((unsigned char)*table->cells[i]);
    }
    if (numeric)
        return (int)width;
    return column + 1 == table->columns ? 0 : -(int)width;
}

void table_print(struct table *table)
{
    for (size_t i = 0; i < table->count; i++)
        printf("%*s%s", column_width(table, i % table->columns), table->cells[i],
               (i + 1) % table->columns ? "  " : "\n");
    for (size_t i = 0; i < table->count; i++)
        free(table->cells[i]);
    free(table->cells);
    *table = (struct table){0};
}
