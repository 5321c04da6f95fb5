#include "client-lib/gemmctl/arrays/shards.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>

#include <cJSON.h>

#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/whole_file.h"

#define USUAL_SHARD "model.safetensors"
#define USUAL_INDEX USUAL_SHARD ".index.json"

/* A line of an index. */
struct entry {
    const char *tensor, *shard;
    bool is_found;
};

struct index {
    const char *path;
    struct entry *entries;
    size_t count;
};

/* Takes the path. */
static struct shard *add_shard(struct shards *shards, char *path)
{
    FILE *file = fopen(path, "rbe");

    if (!file)
        fatal("cannot open %s: %m", path);
    shards->items = grow(shards->items, shards->count, sizeof *shards->items);
    shards->items[shards->count] = (struct shard){path, safetensors_read(file, path)};
    fclose(file);
    return &shards->items[shards->count++];
}

struct shards shards_of_file(const char *path)
{
    struct shards shards = {0};

    add_shard(&shards, format_text("%s", path));
    return shards;
}

static int compare_tensors(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->tensor, ((const struct entry *)b)->tensor);
}

static int compare_shards(const void *a, const void *b)
{
    return strverscmp(((const struct entry *)a)->shard, ((const struct entry *)b)->shard);
}

/* An index is often downloaded, and must not make its reader publish files from elsewhere. */
static bool stays_in_folder(const char *name)
{
    return *name && *name != '/' && strncmp(name, "../", 3) != 0 && !strstr(name, "/../");
}

static struct index read_entries(const cJSON *root, const char *path)
{
    const cJSON *map = cJSON_GetObjectItemCaseSensitive(root, "weight_map"), *line;
    struct index index = {path};

    if (!cJSON_IsObject(map) || !map->child)
        fatal("%s is not the index of a checkpoint: it has no weight_map of tensors", path);
    index.entries = allocate((uint64_t)cJSON_GetArraySize(map), sizeof *index.entries);
    cJSON_ArrayForEach(line, map)
    {
        const char *shard = cJSON_GetStringValue(line);

        if (!shard || !stays_in_folder(shard))
            fatal("%s: tensor \"%s\" needs the name of a file in the index's folder", path,
                  line->string);
        index.entries[index.count++] = (struct entry){line->string, shard};
    }
    return index;
}

/* Where several shards have one tensor, the index says which counts. */
static void keep_own_tensors(struct shard *shard, const char *name, const struct index *index)
{
    struct tensors *tensors = &shard->tensors;
    size_t kept = 0;

    for (struct tensor *t = tensors->items; t < tensors->items + tensors->count; t++) {
        struct entry *entry = bsearch(&(struct entry){t->name}, index->entries, index->count,
                                      sizeof *entry, compare_tensors);

        if (entry && strcmp(entry->shard, name) != 0) {
            free(t->name);
            continue;
        }
        if (entry)
            entry->is_found = true;
        tensors->items[kept++] = *t;
    }
    tensors->count = kept;
}

static struct shards read_shards(const struct index *index)
{
    int folder_length = (int)(basename(index->path) - index->path);
    struct entry *by_shard = allocate(index->count, sizeof *by_shard);
    struct shards shards = {0};

    memcpy(by_shard, index->entries, index->count * sizeof *by_shard);
    qsort(by_shard, index->count, sizeof *by_shard, compare_shards);
    qsort(index->entries, index->count, sizeof *index->entries, compare_tensors);
    for (size_t i = 0; i < index->count; i++) {
        const char *name = by_shard[i].shard;

        if (i == 0 || strcmp(name, by_shard[i - 1].shard) != 0)
            keep_own_tensors(
                add_shard(&shards, format_text("%.*s%s", folder_length, index->path, name)), name,
                index);
    }
    free(by_shard);
    return shards;
}

struct shards shards_of_index(const char *path)
{
    struct contents contents;

    if (!read_whole(path, &contents))
        fatal("cannot read %s: %m", path);

    cJSON *root = cJSON_ParseWithOpts(contents.text, NULL, true);
    free(contents.text);
    if (!root)
        fatal("%s is not JSON", path);

    struct index index = read_entries(root, path);
    struct shards shards = read_shards(&index);
    for (const struct entry *entry = index.entries; entry < index.entries + index.count; entry++)
        if (!entry->is_found)
            fatal("%s puts tensor \"%s\" in %s, which does not have it", path, entry->tensor,
                  entry->shard);
    free(index.entries);
    cJSON_Delete(root);
    return shards;
}

struct paths {
    char **items;
    size_t count;
};

/* As in a shell, hidden files do not match, such as those that macOS adds to an archive. */
static struct paths find_files(const char *folder, const char *pattern)
{
    struct dirent **names;
    struct paths paths = {0};
    int count = scandir(folder, &names, NULL, versionsort);

    if (count < 0)
        fatal("cannot read %s: %m", folder);
    for (int i = 0; i < count; i++) {
        if (fnmatch(pattern, names[i]->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0) {
            paths.items = grow((void *)paths.items, paths.count, sizeof(char *));
            paths.items[paths.count++] = format_text("%s/%s", folder, names[i]->d_name);
        }
        free(names[i]);
    }
    free((void *)names);
    return paths;
}

struct shards shards_of_folder(const char *path)
{
    static const struct {
        const char *pattern;
        bool is_index;
    } choices[] = {{USUAL_INDEX, true},
                   {USUAL_SHARD, false},
                   {"*.safetensors.index*.json", true},
                   {"*.safetensors", false}};
    struct shards shards = {0};

    for (size_t i = 0; i < COUNT_OF(choices) && shards.count == 0; i++) {
        struct paths found = find_files(path, choices[i].pattern);

        if (choices[i].is_index && found.count > 1)
            fatal("%s has several indexes; name one of them, such as %s", path, found.items[0]);
        for (size_t f = 0; f < found.count; f++) {
            if (choices[i].is_index)
                shards = shards_of_index(found.items[f]);
            else
                add_shard(&shards, format_text("%s", found.items[f]));
            free(found.items[f]);
        }
        free((void *)found.items);
    }
    if (shards.count == 0)
        fatal("%s is a folder with no .safetensors files", path);
    return shards;
}

void shards_free(struct shards *shards)
{
    for (size_t i = 0; i < shards->count; i++) {
        free(shards->items[i].path);
        tensors_free(&shards->items[i].tensors);
    }
    free(shards->items);
}
