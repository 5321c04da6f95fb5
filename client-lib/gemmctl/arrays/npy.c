#include "client-lib/gemmctl/arrays/npy.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/whole_file.h"
#include "kernels/reference/numbers.h"
#include "proto/base/util.h"

#define MAGIC "\x93NUMPY"
#define MAGIC_BYTES 6
#define MAX_HEADER_BYTES (1u << 20)
#define HEADER_ALIGNMENT 64
#define TOO_LONG "is damaged, or holds more than one array"
#define MAX_ELEMENTS (UINT64_C(1) << 56)

static bool count_elements(const struct shape *shape, uint64_t *count)
{
    *count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        if (__builtin_mul_overflow(*count, shape->axes[axis], count) || *count > MAX_ELEMENTS)
            return false;
    return true;
}

uint64_t shape_elements(const struct shape *shape)
{
    uint64_t count;

    if (!count_elements(shape, &count))
        fatal("the size of shape %s overflows", shape_text(shape).text);
    return count;
}

struct shape_text shape_text(const struct shape *shape)
{
    struct shape_text out = {"("};
    size_t used = 1;

    for (int axis = 0; axis < shape->rank; axis++)
        used += (size_t)snprintf(out.text + used, sizeof out.text - used, "%s%" PRIu64,
                                 axis ? ", " : "", shape->axes[axis]);
    copy_text(out.text + used, sizeof out.text - used, shape->rank == 1 ? ",)" : ")");
    return out;
}

static void read_exactly(FILE *file, const char *path, const char *part, void *to, uint64_t bytes)
{
    size_t got = fread(to, 1, bytes, file);

    if (ferror(file))
        fatal("cannot read %s: %m", path);
    if (got < bytes)
        fatal("%s is truncated: its %s ends after %zu of %" PRIu64 " bytes", path, part, got,
              bytes);
}

static uint32_t read_preamble(FILE *file, const char *path)
{
    unsigned char magic[MAGIC_BYTES] = {0}, version[2], length[4] = {0};

    if (fread(magic, 1, sizeof magic, file) < sizeof magic && ferror(file))
        fatal("cannot read %s: %m", path);
    if (memcmp(magic, MAGIC, MAGIC_BYTES) != 0)
        fatal("%s is not a .npy file%s", path,
              memcmp(magic, "PK", 2) == 0 ? ", but a zip archive such as .npz; unzip it first"
                                          : "");
    read_exactly(file, path, "version", version, sizeof version);
    if (version[0] < 1 || version[0] > 3)
        fatal("%s has format version %d.%d, but it must be 1 to 3", path, version[0], version[1]);
    read_exactly(file, path, "header's length", length, version[0] == 1 ? 2 : 4);
    return length[0] | length[1] << 8 | length[2] << 16 | (uint32_t)length[3] << 24;
}

static void read_header(FILE *file, struct array *array)
{
    static char text[MAX_HEADER_BYTES + 1];
    uint32_t bytes = read_preamble(file, array->path);
    struct reason why;

    if (bytes > MAX_HEADER_BYTES)
        fatal("%s: its header is damaged: it claims %u bytes", array->path, bytes);
    read_exactly(file, array->path, "header", text, bytes);
    text[bytes] = '\0';
    if (!npy_parse_header(text, array, &why))
        fatal("%s: %s", array->path, why.text);
}

void reverse_items(unsigned char *data, uint64_t count, unsigned item_bytes)
{
    for (unsigned char *item = data; item < data + count * item_bytes; item += item_bytes) {
        for (unsigned low = 0, high = item_bytes - 1; low < high; low++, high--) {
            unsigned char byte = item[low];

            item[low] = item[high];
            item[high] = byte;
        }
    }
}

uint64_t npy_read_header(FILE *file, struct array *array)
{
    struct stat status;
    uint64_t count;

    read_header(file, array);
    if (!count_elements(&array->shape, &count))
        fatal("%s: the size of its shape %s overflows", array->path,
              shape_text(&array->shape).text);

    /* A damaged shape must not be taken for a lack of memory, so ask for no more than is there. */
    uint64_t bytes = count * array->item_bytes;
    bool is_regular = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode);
    uint64_t present = is_regular ? (uint64_t)(status.st_size - ftell(file)) : bytes;
    if (bytes != present)
        fatal("%s %s: shape %s needs %" PRIu64 " bytes of data, but it has %" PRIu64, array->path,
              bytes > present ? "is truncated" : TOO_LONG, shape_text(&array->shape).text, bytes,
              present);
    return bytes;
}

struct array npy_read(const char *path)
{
    bool is_input = strcmp(path, "-") == 0;
    struct array array = {.path = is_input ? "standard input" : path};
    FILE *file = is_input ? stdin : fopen(path, "rbe");

    if (!file)
        fatal("cannot open %s: %m", path);

    uint64_t bytes = npy_read_header(file, &array);
    array.data = allocate(bytes, 1);
    read_exactly(file, array.path, "data", array.data, bytes);
    if (fgetc(file) != EOF)
        fatal("%s " TOO_LONG ": there is more data than shape %s needs", array.path,
              shape_text(&array.shape).text);
    if (!is_input)
        fclose(file);
    if (array.swapped_bytes)
        reverse_items(array.data, bytes / array.swapped_bytes, array.swapped_bytes);
    return array;
}

/* The real part is part 0, and the imaginary part 1. */
static double array_value(const struct array *array, uint64_t index, unsigned part)
{
    const void *data = array->data;
    bool is_signed = array->kind == 'i';

    if (array->kind == 'c')
        return number_load(number_component_type(array->type), data, 2 * index + part);
    if (part)
        return 0;
    if (array->type)
        return number_load(array->type, data, index);
    switch (array->item_bytes) {
    case 1:
        return is_signed ? ((const int8_t *)data)[index] : ((const uint8_t *)data)[index];
    case 2:
        return is_signed ? ((const int16_t *)data)[index] : ((const uint16_t *)data)[index];
    case 4:
        return is_signed ? (double)((const int32_t *)data)[index] : ((const uint32_t *)data)[index];
    default:
        return is_signed ? (double)((const int64_t *)data)[index]
                         : (double)((const uint64_t *)data)[index];
    }
}

/* For each axis of `shape`, the array's stride; 0 where it is broadcast. */
static void broadcast_strides(const struct array *array, const struct shape *shape,
                              uint64_t *strides)
{
    int rank = array->shape.rank;
    uint64_t stride = 1;

    for (int i = 0; i < rank; i++) {
        int axis = array->fortran_order ? i : rank - 1 - i;

        if (array->shape.axes[axis] != 1)
            strides[shape->rank - rank + axis] = stride;
        stride *= array->shape.axes[axis];
    }
}

static void store_element(const struct array *array, uint64_t from, gemmd_type type, void *data,
                          uint64_t to)
{
    gemmd_type part_type = number_component_type(type);
    double value = array_value(array, from, 0);

    if (part_type != type) {
        number_store(part_type, data, 2 * to, value);
        number_store(part_type, data, 2 * to + 1, array_value(array, from, 1));
        return;
    }
    number_store(type, data, to, value);
    if (number_is_integer(type) && number_bits(type) <= 32 &&
        number_load(type, data, to) != nearbyint(value))
        fatal("%s holds %.17g, which does not fit in int%u", array->path, value, number_bits(type));
}

void *array_gather(const struct array *array, const struct shape *shape, gemmd_type type)
{
    uint64_t count = shape_elements(shape), from = 0;
    uint64_t strides[MAX_AXES] = {0}, at[MAX_AXES] = {0};
    void *gathered = allocate(number_array_bytes(type, count), 1);

    if (type == array->type && !array->fortran_order && count == shape_elements(&array->shape))
        return memcpy(gathered, array->data, count * array->item_bytes);
    broadcast_strides(array, shape, strides);
    for (uint64_t to = 0; to < count; to++) {
        store_element(array, from, type, gathered, to);
        for (int axis = shape->rank - 1; axis >= 0; axis--) {
            from += strides[axis];
            if (++at[axis] < shape->axes[axis])
                break;
            from -= strides[axis] * at[axis];
            at[axis] = 0;
        }
    }
    return gathered;
}

static bool write_contents(FILE *file, const struct shape *shape, gemmd_type type, const void *data)
{
    const size_t preamble_bytes = MAGIC_BYTES + 4;
    char header[sizeof(struct shape_text) + 128];
    uint64_t count = shape_elements(shape);
    int used =
        snprintf(header, sizeof header, "{'descr': '%c%s', 'fortran_order': False, 'shape': %s, }",
                 __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>',
                 npy_dtype_named(word_name(&type_words, type))->code, shape_text(shape).text);
    int length =
        (int)(round_up(preamble_bytes + (size_t)used + 1, HEADER_ALIGNMENT) - preamble_bytes);

    return fprintf(file, MAGIC "%c%c%c%c%-*s\n", 1, 0, length & 0xff, length >> 8, length - 1,
                   header) > 0 &&
           fwrite(data, number_bits(type) / 8, count, file) == count && fflush(file) == 0;
}

void npy_write(const char *path, const struct shape *shape, gemmd_type type, const void *data)
{
    struct draft draft;
    struct reason why;

    draft_open(&draft, path);
    if (!write_contents(draft.file, shape, type, data)) {
        reason_set(&why, "%m");
        draft_abandon(&draft, why.text);
    }
    draft_publish(&draft);
}
