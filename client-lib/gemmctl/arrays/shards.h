/* A checkpoint in several .safetensors files, its shards. An index, model.safetensors.index.json,
 * says which shard has each tensor. These exit with a message if anything is wrong. */
#ifndef GEMMCTL_SHARDS_H
#define GEMMCTL_SHARDS_H

#include "client-lib/gemmctl/arrays/safetensors.h"

struct shard {
    char *path;
    struct tensors tensors;
};

struct shards {
    struct shard *items;
    size_t count;
};

struct shards shards_of_file(const char *path);
struct shards shards_of_index(const char *path);

/* Those of its index. With none, its model.safetensors, or else all its .safetensors files. */
struct shards shards_of_folder(const char *path);

void shards_free(struct shards *shards);

#endif
