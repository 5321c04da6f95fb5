#include "client-lib/gemmctl/arrays/safetensors.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <cJSON.h>

#include "client-lib/gemmctl/base/cli.h"

#define LENGTH_BYTES 8
#define MAX_HEADER_BYTES 100000000 /* the format's own limit */
#define MAX_EXACT_DOUBLE 0x1p53

static const struct dtype {
    const char *theirs, *ours;
    unsigned bits;
} dtypes[] = {
    {"F64", "f64", 64},
    {"F32", "f32", 32},
    {"F16", "f16", 16},
    {"BF16", "bf16", 16},
    {"F8_E4M3", "f8", 8},
    {"F8_E5M2", "bf8", 8},
    {"F8_E4M3FNUZ", "f8_fnuz", 8},
    {"F8_E5M2FNUZ", "bf8_fnuz", 8},
    {"F8_E8M0", "e8", 8},
    {"F6_E2M3", "f6", 6},
    {"F6_E3M2", "bf6", 6},
    {"F4", "f4", 4},
    {"C64", "f32_c", 64},
    {"BOOL", "bool", 8},
    {"I8", "i8", 8},
    {"I16", "i16", 16},
    {"I32", "i32", 32},
    {"I64", "i64", 64},
    {"U8", "u8", 8},
    {"U16", "u16", 16},
    {"U32", "u32", 32},
    {"U64", "u64", 64},
};

struct source {
    const char *path;
    uint64_t data_offset, data_bytes;
};

static cJSON *read_header(FILE *file, struct source *source)
{
    struct stat status;
    char start[LENGTH_BYTES + 1] = "";
    uint64_t length;

    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode))
        fatal("%s must be a regular file", source->path);
    if (fread(start, 1, sizeof start, file) < sizeof start || start[LENGTH_BYTES] != '{')
        fatal("%s is not a .safetensors file%s", source->path,
              strncmp(start, "version h", sizeof start) == 0
                  ? ", but a Git LFS pointer to one; run `git lfs pull`"
                  : "");
    memcpy(&length, start, sizeof length);
    length = le64toh(length);
    if (length == 0 || length > MAX_HEADER_BYTES ||
        length > (uint64_t)status.st_size - LENGTH_BYTES)
        fatal("%s is truncated or damaged: its header claims %" PRIu64 " bytes", source->path,
              length);
    source->data_offset = LENGTH_BYTES + length;
    source->data_bytes = (uint64_t)status.st_size - source->data_offset;

    char *text = allocate(length + 1, 1);
    *text = '{';
    cJSON *header = fread(text + 1, 1, length - 1, file) == length - 1
                        ? cJSON_ParseWithOpts(text, NULL, true)
                        : NULL;
    free(text);
    if (!header)
        fatal("%s: its header is damaged: it is not JSON", source->path);
    return header;
}

/* How many there were, or -1 if it is not a list of at most so many whole numbers. */
static int read_numbers(const cJSON *list, uint64_t *numbers, int max_count)
{
    const cJSON *item;
    int count = 0;

    if (!cJSON_IsArray(list))
        return -1;
    cJSON_ArrayForEach(item, list)
    {
        double value = cJSON_GetNumberValue(item);

        if (count == max_count || !(value >= 0 && value < MAX_EXACT_DOUBLE) ||
            value != (double)(uint64_t)value)
            return -1;
        numbers[count++] = (uint64_t)value;
    }
    return count;
}

static const struct dtype *read_dtype(const struct source *source, const cJSON *entry)
{
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entry, "dtype"));

    for (size_t i = 0; name && i < COUNT_OF(dtypes); i++)
        if (strcmp(name, dtypes[i].theirs) == 0)
            return &dtypes[i];
    fatal("%s: tensor \"%s\" has dtype \"%s\", which gemmctl does not know", source->path,
          entry->string, name ? name : "");
}

static void read_tensor(const struct source *source, const cJSON *entry, struct tensor *tensor)
{
    const struct dtype *dtype = read_dtype(source, entry);
    struct shape *shape = &tensor->shape;
    uint64_t range[2];

    shape->rank =
        read_numbers(cJSON_GetObjectItemCaseSensitive(entry, "shape"), shape->axes, MAX_AXES);
    if (shape->rank < 0 ||
        read_numbers(cJSON_GetObjectItemCaseSensitive(entry, "data_offsets"), range, 2) != 2 ||
        range[0] > range[1])
        fatal("%s: its header is damaged: tensor \"%s\" needs a shape and two rising data_offsets",
              source->path, entry->string);
    if (range[1] > source->data_bytes)
        fatal("%s is truncated: tensor \"%s\" ends at byte %" PRIu64
              " of the data, which has %" PRIu64,
              source->path, entry->string, range[1], source->data_bytes);
    tensor->type = dtype->ours;
    tensor->offset = source->data_offset + range[0];
    tensor->bytes = range[1] - range[0];
    if (shape_elements(shape) * dtype->bits != 8 * tensor->bytes)
        fatal("%s: tensor \"%s\" has %" PRIu64 " bytes, which is wrong for %s of shape %s",
              source->path, entry->string, tensor->bytes, dtype->theirs, shape_text(shape).text);
    tensor->name = format_text("%s", entry->string);
}

struct tensors safetensors_read(FILE *file, const char *path)
{
    struct source source = {path};
    cJSON *header = read_header(file, &source);
    struct tensors tensors = {
        allocate((uint64_t)cJSON_GetArraySize(header), sizeof *tensors.items)};
    const cJSON *entry;

    cJSON_ArrayForEach(entry, header)
    {
        if (strcmp(entry->string, "__metadata__") != 0)
            read_tensor(&source, entry, &tensors.items[tensors.count++]);
    }
    cJSON_Delete(header);
    if (tensors.count == 0)
        fatal("%s has no tensors", path);
    return tensors;
}

void tensors_free(struct tensors *tensors)
{
    for (size_t i = 0; i < tensors->count; i++)
        free(tensors->items[i].name);
    free(tensors->items);
}
