#include "client-lib/gemmctl/monitor/published_list.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/table.h"

bool holds_name(const Gemmd__PublishedReport *buffer, uint32_t uid)
{
    return buffer->uid == uid && strcmp(buffer->state, "withdrawn") != 0;
}

struct text_set names_owned_by(const struct published_buffers *published, uint32_t uid)
{
    struct text_set names = {0};

    for (size_t i = 0; i < published->count; i++)
        if (holds_name(published->items[i], uid))
            text_set_add(&names, published->items[i]->name);
    return names;
}

bool is_pattern(const char *text)
{
    return strpbrk(text, "*?[\\") != NULL;
}

struct row {
    const Gemmd__PublishedReport *buffer;
    uint64_t memory_bytes; /* on the devices that are shown */
};

struct selection {
    struct published_buffers all;
    struct row *rows;
    size_t count, shown_count;
    uint64_t bytes, memory_bytes; /* with those that are not shown */
};

static size_t count_shown_copies(const Gemmd__PublishedReport *buffer,
                                 const struct snapshot *snapshot)
{
    size_t count = 0;

    FOR_EACH_DEVICE(device, snapshot) {
        for (size_t i = 0; i < buffer->n_copies; i++)
            count += strcmp(buffer->copies[i]->device, device->name) == 0;
    }
    return count;
}

/* Names are looked up, so that the cost of many does not grow with the square of their number. */
struct filter {
    struct text_set names;
    char **patterns;
    size_t pattern_count;
};

static struct filter make_filter(char **words)
{
    struct filter filter = {0};

    for (; *words; words++) {
        text_set_add(&filter.names, *words);
        if (is_pattern(*words)) {
            filter.patterns = grow((void *)filter.patterns, filter.pattern_count, sizeof(char *));
            filter.patterns[filter.pattern_count++] = *words;
        }
    }
    return filter;
}

static bool matches(const struct filter *filter, const char *name)
{
    for (size_t i = 0; i < filter->pattern_count; i++)
        if (fnmatch(filter->patterns[i], name, 0) == 0)
            return true;
    return text_set_has(&filter->names, name);
}

static int compare_memory(const void *first, const void *second)
{
    const struct row *a = first, *b = second;

    if (a->memory_bytes != b->memory_bytes)
        return a->memory_bytes < b->memory_bytes ? 1 : -1;
    return strverscmp(a->buffer->name, b->buffer->name);
}

/* A buffer that no device has yet is shown with all of them. */
static struct selection select_rows(const struct snapshot *snapshot, char **patterns, size_t top)
{
    struct selection found = {ask_for_published()};
    struct filter filter = make_filter(patterns);

    found.rows = allocate(found.all.count, sizeof *found.rows);
    for (size_t i = 0; i < found.all.count; i++) {
        const Gemmd__PublishedReport *buffer = found.all.items[i];
        size_t copies = count_shown_copies(buffer, snapshot);

        if ((buffer->n_copies && !copies) || (*patterns && !matches(&filter, buffer->name)))
            continue;
        found.rows[found.count++] = (struct row){buffer, copies * buffer->memory_bytes};
        found.bytes += buffer->bytes;
        found.memory_bytes += copies * buffer->memory_bytes;
    }
    found.shown_count = min_u64(found.count, top);
    if (found.shown_count < found.count)
        qsort(found.rows, found.count, sizeof *found.rows, compare_memory);
    text_set_free(&filter.names);
    free((void *)filter.patterns);
    return found;
}

static void selection_free(struct selection *selection)
{
    free(selection->rows);
    published_buffers_free(&selection->all);
}

static void add_published_row(struct table *table, const struct row *row)
{
    const Gemmd__PublishedReport *buffer = row->buffer;
    struct reason devices = {""};
    uint64_t handles = 0;

    for (size_t i = 0; i < buffer->n_copies; i++) {
        reason_set(&devices, "%s%s%s", devices.text, i ? "," : "", buffer->copies[i]->device);
        handles += buffer->copies[i]->handles;
    }
    table_add(table, "%s", buffer->name);
    table_add(table, "%u", buffer->uid);
    table_add(table, "%s", buffer->audience);
    table_add(table, "%s", buffer->state);
    table_add_bytes(table, buffer->bytes);
    table_add_bytes(table, row->memory_bytes);
    table_add(table, "%" PRIu64, handles);
    table_add(table, "%s", devices.text);
    table_add(table, "%s", buffer->description);
}

static void print_rows(const struct selection *found)
{
    struct table table = {0};

    table_add_heading(&table, "PUBLISHED|>UID|FOR|STATE|>SIZE|>MEMORY|>OPEN|ON|DESCRIPTION");
    for (size_t i = 0; i < found->shown_count; i++)
        add_published_row(&table, &found->rows[i]);
    table_print(&table);
}

void print_published(const struct snapshot *snapshot, char **patterns, size_t top)
{
    struct selection found = select_rows(snapshot, patterns, top);

    if (found.count && !*patterns)
        putchar('\n');
    if (found.shown_count)
        print_rows(&found);
    if (found.count || *patterns)
        printf("%zu published: %s in %s of memory.\n", found.count, bytes_text(found.bytes).text,
               bytes_text(found.memory_bytes).text);
    if (found.shown_count < found.count)
        printf("--top leaves out %zu of them.\n", found.count - found.shown_count);
    selection_free(&found);
}

void add_published(cJSON *root, const struct snapshot *snapshot, char **patterns, size_t top)
{
    struct selection found = select_rows(snapshot, patterns, top);
    cJSON *list = cJSON_AddArrayToObject(root, "published");

    for (size_t i = 0; i < found.shown_count; i++)
        json_add_fields(json_append(list), &found.rows[i].buffer->base);
    json_add_count(root, "published_count", found.count);
    json_add_count(root, "published_memory_bytes", found.memory_bytes);
    selection_free(&found);
}
