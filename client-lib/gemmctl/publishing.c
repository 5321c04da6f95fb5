/* gemmctl buffers load and remove. */
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "client-lib/gemmctl/ask.h"
#include "client-lib/gemmctl/cli.h"
#include "client-lib/gemmctl/json.h"
#include "client-lib/gemmctl/safetensors.h"
#include "client-lib/gemmctl/table.h"
#include "client-lib/gemmctl/text.h"
#include "proto/publishing.h"

#define CHUNK_BYTES (UINT64_C(8) << 20)

/* An array in a file, and what it is to be published as. */
struct item {
    char *name, *description;
    const char *path;
    uint64_t offset, bytes;
    unsigned swapped_bytes; /* the size of each number, if it is in a foreign byte order */
};

struct load {
    const char *name;
    uint32_t audience;
    bool replaces, json;
    struct item *items;
    size_t count;
};

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcasecmp(text + strlen(text) - strlen(end), end) == 0;
}

/* The file's own name, without its extension. */
static char *stem_of(const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');

    return format_text("%.*s", (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)),
                       name);
}

static FILE *open_file(const char *path)
{
    FILE *file = fopen(path, "rbe");

    if (!file)
        fatal("cannot open %s: %m", path);
    return file;
}

static void add_item(struct load *load, struct item item)
{
    load->items = grow(load->items, load->count, sizeof *load->items);
    load->items[load->count++] = item;
}

static void add_safetensors(struct load *load, FILE *file, const char *path, const char *prefix)
{
    struct tensors tensors = safetensors_read(file, path);

    for (const struct tensor *t = tensors.items; t < tensors.items + tensors.count; t++)
        add_item(load, (struct item){format_text("%s/%s", prefix, t->name),
                                     format_text("%s %s row", t->type, shape_text(&t->shape).text),
                                     path, t->offset, t->bytes});
    tensors_free(&tensors);
}

static void add_npy(struct load *load, FILE *file, const char *path, const char *name)
{
    struct array array = {.path = path};
    uint64_t bytes = npy_read_header(file, &array);
    char type[8] = "bool";
    long offset = ftell(file);

    if (offset < 0)
        fatal("%s must be a regular file", path);
    if (array.kind != 'b')
        snprintf(type, sizeof type, "%c%u", array.kind, 8 * (array.item_bytes & 0xf));
    add_item(load, (struct item){format_text("%s", name),
                                 format_text("%s %s %s", type, shape_text(&array.shape).text,
                                             array.fortran_order ? "column" : "row"),
                                 path, (uint64_t)offset, bytes,
                                 array.foreign_byte_order ? array.item_bytes : 0});
}

static void add_file(struct load *load, const char *path)
{
    char *stem = stem_of(path);
    FILE *file = open_file(path);

    if (ends_with(path, ".safetensors"))
        add_safetensors(load, file, path, load->name ? load->name : stem);
    else
        add_npy(load, file, path, load->name ? load->name : stem);
    fclose(file);
    free(stem);
}

static bool holds_name(const Gemmd__PublishedReport *buffer, uint32_t uid)
{
    return buffer->uid == uid && strcmp(buffer->state, "withdrawn") != 0;
}

/* So that a mistake changes nothing. */
static void check_names(const struct load *load)
{
    struct published_buffers published = ask_for_published();
    struct text_set ours = {0}, taken = {0};
    struct reason why;

    for (size_t i = 0; i < published.count && !load->replaces; i++)
        if (holds_name(published.items[i], geteuid()))
            text_set_add(&taken, published.items[i]->name);
    published_buffers_free(&published);
    for (const struct item *item = load->items; item < load->items + load->count; item++) {
        if (check_publishing(item->name, item->description, 0, load->audience, &why) != GEMMD_OK)
            fatal("%s: %s", item->path, why.text);
        if (!text_set_add(&ours, item->name))
            fatal("%s: two arrays would be named \"%s\"", item->path, item->name);
        if (!text_set_add(&taken, item->name))
            fatal("\"%s\" is published already; --replace replaces it", item->name);
    }
    text_set_free(&ours);
    text_set_free(&taken);
}

static void fill_buffer(const struct item *item, gemmd_buffer buffer)
{
    static unsigned char chunk[CHUNK_BYTES];
    FILE *file = open_file(item->path);

    for (uint64_t done = 0; done < item->bytes; done += CHUNK_BYTES) {
        uint64_t bytes = min_u64(CHUNK_BYTES, item->bytes - done);

        if (fseeko(file, (off_t)(item->offset + done), SEEK_SET) != 0 ||
            fread(chunk, 1, bytes, file) < bytes)
            fatal("cannot read %s: %s", item->path, feof(file) ? "it has shrunk" : strerror(errno));
        if (item->swapped_bytes)
            reverse_items(chunk, bytes / item->swapped_bytes, item->swapped_bytes);
        must(gemmd_buffer_write(buffer, done, chunk, bytes));
    }
    fclose(file);
}

static gemmd_status publish_item(gemmd_conn conn, const struct load *load, const struct item *item)
{
    gemmd_publish_options options = {
        sizeof options, GEMMD_PUBLISH_KEEP | (load->replaces ? GEMMD_PUBLISH_REPLACE : 0),
        item->description, load->audience};
    gemmd_buffer draft, published;

    TRY(gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, item->bytes, &draft));
    fill_buffer(item, draft);
    TRY(gemmd_buffer_publish(draft, item->name, &options, &published));
    TRY(gemmd_buffer_destroy(draft));
    return gemmd_buffer_destroy(published);
}

static void print_loaded(const struct load *load)
{
    struct table table = {0};

    table_head(&table, "PUBLISHED|>SIZE|DESCRIPTION");
    for (const struct item *item = load->items; item < load->items + load->count; item++) {
        table_add(&table, "%s", item->name);
        table_add_bytes(&table, item->bytes);
        table_add(&table, "%s", item->description);
    }
    table_print(&table);
}

static void print_loaded_json(const struct load *load)
{
    cJSON *root = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(root, "published");

    for (const struct item *item = load->items; item < load->items + load->count; item++) {
        cJSON *object = json_append(list);

        cJSON_AddStringToObject(object, "name", item->name);
        json_add_count(object, "bytes", item->bytes);
        cJSON_AddStringToObject(object, "description", item->description);
    }
    json_print(root, false);
}

static void publish_all(const struct load *load)
{
    gemmd_conn conn = connect_to_device();

    for (size_t i = 0; i < load->count; i++)
        if (publish_item(conn, load, &load->items[i]) != GEMMD_OK)
            fatal("cannot publish \"%s\": %s; the %zu before it are published", load->items[i].name,
                  gemmd_last_error(), i);
    gemmd_disconnect(conn);
}

int run_buffers_load(const struct command *self, int argc, char **argv)
{
    static struct load load;
    const struct flag flags[] = {
        {"name", 0, FLAG_TEXT, &load.name,
         "of a .npy's array, or before each tensor's (the file's name)"},
        {"for", 0, FLAG_WORD, &load.audience, "who may open them (user)", &audience_words},
        {"replace", 0, FLAG_SWITCH, &load.replaces, "take names that are in use"},
        {"device", 0, FLAG_TEXT, &connect_options.device, "cpu, gpu, gpu:N or N"},
        JSON_FLAG(&load.json),
    };
    char **paths = parse_flags(self, argc, argv, flags, COUNT_OF(flags), ANY_FILES);

    if (!*paths)
        usage_error("buffers load needs a .npy or .safetensors file");
    while (*paths)
        add_file(&load, *paths++);
    check_names(&load);
    publish_all(&load);
    (load.json ? print_loaded_json : print_loaded)(&load);
    return EXIT_SUCCESS;
}

static uint32_t uid_of(const char *user)
{
    char *end;
    unsigned long long number = strtoull(user, &end, 10);

    if (*user >= '0' && *user <= '9' && !*end && number < UINT32_MAX)
        return (uint32_t)number;

    const struct passwd *entry = getpwnam(user);
    if (!entry)
        usage_error("this machine has no user named \"%s\"", user);
    return entry->pw_uid;
}

struct removal {
    uint32_t owner;
    struct link link;
    struct published_buffers published;
    cJSON *removed;
};

static bool remove_name(struct removal *removal, const char *name)
{
    Gemmd__Unpublish unpublish = GEMMD__UNPUBLISH__INIT;
    struct answer answer;

    unpublish.name = (char *)name;
    unpublish.set_owner_case = GEMMD__UNPUBLISH__SET_OWNER_OWNER;
    unpublish.owner = removal->owner;
    if (link_call(&removal->link, REQUEST(UNPUBLISH, unpublish, &unpublish), -1,
                  GEMMD__REPLY__BODY__NOT_SET, &answer) != GEMMD_OK) {
        note("%s", gemmd_last_error());
        return false;
    }
    answer_clear(&answer);
    cJSON_AddItemToArray(removal->removed, cJSON_CreateString(name));
    return true;
}

/* A name that looks like a pattern means itself if it is in use. */
static bool remove_matching(struct removal *removal, const char *pattern)
{
    Gemmd__PublishedReport **items = removal->published.items;
    bool has_matched = false, is_clean = true;

    for (size_t i = 0; i < removal->published.count; i++)
        if (holds_name(items[i], removal->owner) && strcmp(pattern, items[i]->name) == 0)
            return remove_name(removal, pattern);
    for (size_t i = 0; i < removal->published.count; i++) {
        if (holds_name(items[i], removal->owner) && fnmatch(pattern, items[i]->name, 0) == 0) {
            has_matched = true;
            is_clean &= remove_name(removal, items[i]->name);
        }
    }
    return has_matched ? is_clean : remove_name(removal, pattern);
}

/* Names are the same on every device, and there is always a CPU. */
static void open_link(struct link *link)
{
    gemmd_connect_options options = connect_options;
    struct answer welcome;

    options.device = "cpu";
    must(link_open(link, &options, false, &welcome));
    answer_clear(&welcome);
}

int run_buffers_remove(const struct command *self, int argc, char **argv)
{
    const char *user = NULL;
    bool json = false, is_clean = true;
    const struct flag flags[] = {
        {"user", 0, FLAG_TEXT, &user, "whose they are, for root and the daemon's user"},
        JSON_FLAG(&json),
    };
    char **names = parse_flags(self, argc, argv, flags, COUNT_OF(flags), ANY_FILES);
    struct removal removal = {user ? uid_of(user) : geteuid()};

    if (!*names)
        usage_error("buffers remove needs a name, or a pattern such as 'model/*'");
    open_link(&removal.link);

    cJSON *root = cJSON_CreateObject();
    removal.removed = cJSON_AddArrayToObject(root, "removed");
    for (; *names; names++) {
        removal.published = ask_for_published();
        is_clean &= remove_matching(&removal, *names);
        published_buffers_free(&removal.published);
    }
    link_close(&removal.link);
    if (json) {
        json_print(root, false);
    } else {
        printf("Removed %d.\n", cJSON_GetArraySize(removal.removed));
        cJSON_Delete(root);
    }
    return is_clean ? EXIT_SUCCESS : EXIT_FAILURE;
}
