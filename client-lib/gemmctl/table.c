#include "client-lib/gemmctl/table.h"

#include <stdarg.h>
#include <stdlib.h>

#include "client-lib/gemmctl/cli.h"
#include "client-lib/gemmctl/text.h"

void table_head(struct table *table, const char *headings)
{
    while (*headings) {
        bool is_right = *headings == '>';
        int length = (int)strcspn(headings, "|");

        table->right_aligned |= (uint32_t)is_right << table->columns++;
        table_add(table, "%.*s", length - is_right, headings + is_right);
        headings += length + (headings[length] == '|');
    }
}

void table_add(struct table *table, const char *format, ...)
{
    va_list args;
    char *cell;

    va_start(args, format);
    int length = vasprintf(&cell, format, args);
    va_end(args);
    if (length < 0)
        fatal("out of memory");
    make_printable(cell);
    table->cells = grow(table->cells, table->count, sizeof *table->cells);
    table->cells[table->count++] = cell;
}

struct bytes_text bytes_text(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    struct bytes_text shown;
    size_t unit = 0;

    for (; amount >= 1024; unit++)
        amount /= 1024;
    snprintf(shown.text, sizeof shown.text, "%.*f %s", unit ? 1 : 0, amount, units[unit]);
    return shown;
}

void table_add_bytes(struct table *table, uint64_t bytes)
{
    table_add(table, "%s", bytes_text(bytes).text);
}

/* For three figures, or all of a larger number's whole part. */
static int decimals_of(double amount)
{
    return (amount < 99.95) + (amount < 9.995) + (amount < 0.9995);
}

struct time_text time_text(double ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"us", 1e3},   {"ms", 1e6},   {"s", 1e9},
                 {"min", 60e9}, {"h", 3600e9}, {"d", 86400e9}};
    struct time_text out;
    size_t unit = 0;

    while (unit + 1 < COUNT_OF(units) && ns >= units[unit + 1].ns)
        unit++;
    snprintf(out.text, sizeof out.text, "%.*f %s", decimals_of(ns / units[unit].ns),
             ns / units[unit].ns, units[unit].name);
    return out;
}

void table_add_ns(struct table *table, double ns)
{
    struct time_text time = time_text(ns);

    table_add(table, "%s", ns > 0 ? time.text : "");
}

void table_add_tflops(struct table *table, double flops, double ns)
{
    if (flops > 0 && ns > 0)
        table_add(table, "%.*f", decimals_of(flops / ns / 1e3), flops / ns / 1e3);
    else
        table_add(table, "%s", "");
}

static const char *cell_at(const struct table *table, size_t index)
{
    return *table->cells[index] ? table->cells[index] : "-";
}

void table_print(struct table *table)
{
    size_t widths[TABLE_MAX_COLUMNS] = {0};

    for (size_t i = 0; i < table->count; i++)
        widths[i % table->columns] =
            max_u64(widths[i % table->columns], text_width(cell_at(table, i)));
    for (size_t i = 0; i < table->count; i++) {
        size_t column = i % table->columns;
        int gap = (int)(widths[column] - text_width(cell_at(table, i)));
        bool is_right = table->right_aligned >> column & 1, is_last = column + 1 == table->columns;

        printf("%*s%s%*s%s", is_right ? gap : 0, "", cell_at(table, i),
               is_right || is_last ? 0 : gap, "", is_last ? "\n" : "  ");
    }
    table_free(table);
}

void table_free(struct table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->cells[i]);
    free(table->cells);
    *table = (struct table){0};
}
