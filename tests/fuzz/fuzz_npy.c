/* A .npy file, and the conversion of what it holds. */
#include "client-lib/gemmctl/arrays/npy.h"
#include "tests/fuzz/fuzz.h"

static void read_array(const char *path, FILE *file)
{
    struct array header = {.path = path};

    /* First on a file that is closed whatever happens. */
    uint64_t bytes = npy_read_header(file, &header);
    struct array array = npy_read(path);
    REQUIRE(shape_elements(&array.shape) * array.item_bytes == bytes);
    free(array_gather(&array, &array.shape, GEMMD_F32));
    free(array_gather(&array, &array.shape, GEMMD_I8));
    free(array.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as_file(data, size, read_array);
    return 0;
}
