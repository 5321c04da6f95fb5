/* gemmctl buffers load. */
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client-lib/gemmctl/arrays/packing.h"
#include "client-lib/gemmctl/arrays/shards.h"
#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/json.h"
#include "client-lib/gemmctl/base/table.h"
#include "client-lib/gemmctl/base/text.h"
#include "client-lib/gemmctl/monitor/published_list.h"
#include "proto/publishing.h"

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcasecmp(text + strlen(text) - strlen(end), end) == 0;
}

/* The file's own name, without its extension. That of an index begins at ".safetensors". */
static char *stem_of(const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');

    if (ends_with(name, ".json") && strcasestr(name, ".safetensors"))
        dot = strcasestr(name, ".safetensors");
    return format_text("%.*s", (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)),
                       name);
}

/* The name that the user gave it, even if that is a link's, unless that is "." or "..". */
static char *name_of_folder(const char *path)
{
    char *whole = format_text("%s", path);

    for (size_t length = strlen(whole); length > 1 && whole[length - 1] == '/';)
        whole[--length] = '\0';
    if (strcmp(basename(whole), ".") == 0 || strcmp(basename(whole), "..") == 0) {
        free(whole);
        if (!(whole = realpath(path, NULL)))
            fatal("cannot find %s: %m", path);
    }

    char *name = format_text("%s", basename(whole));
    free(whole);
    return name;
}

static void add_item(struct load *load, struct item item)
{
    load->items = grow(load->items, load->count, sizeof *load->items);
    load->items[load->count++] = item;
}

static void add_shards(struct load *load, struct shards shards, const char *prefix)
{
    for (const struct shard *shard = shards.items; shard < shards.items + shards.count; shard++) {
        const struct tensors *tensors = &shard->tensors;

        for (const struct tensor *t = tensors->items; t < tensors->items + tensors->count; t++)
            add_item(load,
                     (struct item){format_text("%s/%s", prefix, t->name),
                                   format_text("%s %s row", t->type, shape_text(&t->shape).text),
                                   format_text("%s", shard->path), t->offset, t->bytes});
    }
    shards_free(&shards);
}

static void add_npy(struct load *load, const char *path, const char *name)
{
    struct array array = {.path = path};
    FILE *file = fopen(path, "rbe");

    if (!file)
        fatal("cannot open %s: %m", path);

    uint64_t bytes = npy_read_header(file, &array);
    long offset = ftell(file);
    if (offset < 0)
        fatal("%s must be a regular file", path);
    fclose(file);
    add_item(load,
             (struct item){format_text("%s", name),
                           format_text("%s %s %s", array.dtype->name, shape_text(&array.shape).text,
                                       array.fortran_order ? "column" : "row"),
                           format_text("%s", path), (uint64_t)offset, bytes, array.swapped_bytes});
}

static void add_path(struct load *load, const char *path, const char *given_name)
{
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    char *own_name = is_folder ? name_of_folder(path) : stem_of(path);
    const char *name = given_name ? given_name : own_name;

    if (is_folder)
        add_shards(load, shards_of_folder(path), name);
    else if (ends_with(path, ".json"))
        add_shards(load, shards_of_index(path), name);
    else if (ends_with(path, ".safetensors"))
        add_shards(load, shards_of_file(path), name);
    else
        add_npy(load, path, name);
    free(own_name);
}

/* So that a mistake shows before any data is read. */
static void check_names(const struct load *load)
{
    struct published_buffers published = ask_for_published();
    struct text_set ours = {0}, taken = names_owned_by(&published, geteuid());
    struct reason why;

    published_buffers_free(&published);
    for (const struct item *item = load->items; item < load->items + load->count; item++) {
        if (check_publishing(item->name, item->description, 0, load->audience, &why) != GEMMD_OK)
            fatal("%s: %s", item->path, why.text);
        if (!text_set_add(&ours, item->name))
            fatal("%s: two arrays would be named \"%s\"", item->path, item->name);
        if (!load->replaces && text_set_has(&taken, item->name))
            fatal("\"%s\" is published already; --replace replaces it", item->name);
    }
    text_set_free(&ours);
    text_set_free(&taken);
}

static uint64_t total_bytes(const struct load *load)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < load->count; i++)
        bytes += load->items[i].bytes;
    return bytes;
}

static void print_total(const struct load *load, uint64_t memory_bytes, const char *device)
{
    if (load->count == 1)
        printf("Published \"%s\"", load->items->name);
    else
        printf("Published %zu buffers, from \"%s\" to \"%s\"", load->count, load->items->name,
               load->items[load->count - 1].name);
    printf(": %s in %s of memory on %s.\n", bytes_text(total_bytes(load)).text,
           bytes_text(memory_bytes).text, device);
}

static void print_loaded_json(const struct load *load, uint64_t memory_bytes, const char *device)
{
    cJSON *root = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(root, "published");

    for (const struct item *item = load->items; item < load->items + load->count; item++) {
        cJSON *object = json_append(list);

        cJSON_AddStringToObject(object, "name", item->name);
        json_add_count(object, "bytes", item->bytes);
        cJSON_AddStringToObject(object, "description", item->description);
    }
    json_add_count(root, "bytes", total_bytes(load));
    json_add_count(root, "memory_bytes", memory_bytes);
    cJSON_AddStringToObject(root, "device", device);
    json_print(root, false);
}

int run_buffers_load(const struct command *self, int argc, char **argv)
{
    static struct load load;
    const char *name = NULL;
    bool json = false;
    const struct flag flags[] = {
        {"name", 0, FLAG_TEXT, &name,
         "of a .npy's array, or before each tensor's (the file's or folder's name)"},
        {"for", 0, FLAG_WORD, &load.audience, "who may open them (user)", &audience_words},
        {"replace", 0, FLAG_SWITCH, &load.replaces, "take names that are in use"},
        {"device", 0, FLAG_TEXT, &connect_options.device, "cpu, gpu, gpu:N or N"},
        JSON_FLAG(&json),
    };
    char **paths = parse_flags(self, argc, argv, flags, COUNT_OF(flags), ANY_FILES);
    gemmd_device_info device = {.struct_size = sizeof device};

    if (!*paths)
        usage_error("buffers load needs a .npy or .safetensors file, an index or a folder");
    while (*paths)
        add_path(&load, *paths++, name);
    check_names(&load);

    gemmd_conn conn = connect_to_device();
    must(gemmd_get_device(conn, &device));

    uint64_t memory_bytes = publish_packed(conn, &load);
    gemmd_disconnect(conn);
    (json ? print_loaded_json : print_total)(&load, memory_bytes, device.name);
    return EXIT_SUCCESS;
}
