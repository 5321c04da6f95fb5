/* A .safetensors file. Every tensor that passes must lie within it. */
#include "client-lib/gemmctl/arrays/safetensors.h"
#include "tests/fuzz/fuzz.h"

static uint64_t file_bytes;

static void read_tensors(const char *path, FILE *file)
{
    struct tensors tensors = safetensors_read(file, path);

    for (const struct tensor *t = tensors.items; t < tensors.items + tensors.count; t++)
        REQUIRE(t->offset <= file_bytes && t->bytes <= file_bytes - t->offset &&
                shape_elements(&t->shape) <= 2 * t->bytes);
    tensors_free(&tensors);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    file_bytes = size;
    read_as_file(data, size, read_tensors);
    return 0;
}
