#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "client-lib/gemmctl/arrays/npy.h"
#include "proto/base/util.h"

static bool accept(const char **at, const char *token)
{
    *at += strspn(*at, " \t\r\n");
    if (strncmp(*at, token, strlen(token)) != 0)
        return false;
    *at += strlen(token);
    return true;
}

static bool read_string(const char **at, char *to, size_t size)
{
    if (!accept(at, "'") && !accept(at, "\""))
        return false;

    const char *end = strchr(*at, (*at)[-1]);
    if (!end || (size_t)(end - *at) >= size)
        return false;
    memcpy(to, *at, (size_t)(end - *at));
    to[end - *at] = '\0';
    *at = end + 1;
    return true;
}

/* NumPy lacks bfloat16 and the 8-bit floats, so np.save writes them as V2, and as V1 or f1. */
/* clang-format off */
static const struct npy_dtype dtypes[] = {
    {"f2", "float16", "f16", GEMMD_F16}, {"f4", "float32", "f32", GEMMD_F32},
    {"f8", "float64", "f64", GEMMD_F64},
    {"c8", "complex64", "f32_c", GEMMD_C32}, {"c16", "complex128", "f64_c", GEMMD_C64},
    {"i1", "int8", "i8"}, {"i2", "int16", "i16"}, {"i4", "int32", "i32"}, {"i8", "int64", "i64"},
    {"u1", "uint8", "u8"}, {"u2", "uint16", "u16"}, {"u4", "uint32", "u32"}, {"u8", "uint64", "u64"},
    {"b1", "bool", "bool"}, {"V1", "void8", "void8"}, {"V2", "void16", "void16"},
};
/* clang-format on */

const struct npy_dtype *npy_dtype_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(dtypes); i++)
        if (strcmp(dtypes[i].name, name) == 0)
            return &dtypes[i];
    return NULL;
}

static void set_dtype(struct array *array, const struct npy_dtype *dtype, char byte_order)
{
    const char foreign = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<';

    array->dtype = dtype;
    array->type = dtype->type;
    array->kind = dtype->code[0];
    array->item_bytes = (unsigned)strtoul(dtype->code + 1, NULL, 10);
    if (byte_order == foreign)
        array->swapped_bytes = array->item_bytes / (array->kind == 'c' ? 2 : 1);
}

static bool read_descr(const char **at, struct array *array, struct reason *why)
{
    char descr[32];

    if (!read_string(at, descr, sizeof descr))
        return REFUSE(why, false, "its elements are records, but must be plain numbers");

    const char *code = descr + strspn(descr, "<>=|");
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        if (strcmp(strcmp(code, "f1") == 0 ? "V1" : code, dtypes[i].code) == 0) {
            set_dtype(array, &dtypes[i], descr[0]);
            return true;
        }
    }
    return REFUSE(why, false,
                  "its dtype is '%s'%s but must be a real or complex float of up to 64 bits, an "
                  "integer or bool",
                  descr, *code == 'f' || *code == 'c' ? ", a long double," : "");
}

static bool read_order(const char **at, struct array *array, struct reason *why)
{
    array->fortran_order = accept(at, "True");
    return array->fortran_order || accept(at, "False") ||
           REFUSE(why, false, "its header is damaged: fortran_order must be True or False");
}

static bool read_shape(const char **at, struct array *array, struct reason *why)
{
    struct shape *shape = &array->shape;
    char *end;

    reason_set(why, "its header is damaged: shape must be a tuple of up to %d sizes", MAX_AXES);
    if (!accept(at, "("))
        return false;
    for (bool separated = true; !accept(at, ")"); separated = accept(at, ",")) {
        if (!separated || !isdigit((unsigned char)**at) || shape->rank == MAX_AXES)
            return false;
        errno = 0;
        shape->axes[shape->rank++] = strtoull(*at, &end, 10);
        if (errno)
            return false;
        *at = end + (*end == 'L'); /* as Python 2 wrote long integers */
    }
    return true;
}

bool npy_parse_header(const char *text, struct array *array, struct reason *why)
{
    static const struct {
        const char *name;
        bool (*read)(const char **, struct array *, struct reason *);
    } keys[] = {{"descr", read_descr}, {"fortran_order", read_order}, {"shape", read_shape}};
    unsigned seen = 0;
    char name[32];

    for (bool more = accept(&text, "{"); more && read_string(&text, name, sizeof name);
         more = accept(&text, ",")) {
        unsigned key = 0;

        while (key < 3 && strcmp(name, keys[key].name) != 0)
            key++;
        if (key == 3 || (seen & 1u << key) || !accept(&text, ":"))
            return REFUSE(why, false, "its header is damaged at the key '%s'", name);
        seen |= 1u << key;
        if (!keys[key].read(&text, array, why))
            return false;
    }
    if (seen != 7 || !accept(&text, "}") || text[strspn(text, " \t\r\n")])
        return REFUSE(
            why, false,
            "its header is damaged: it must be a dictionary of descr, fortran_order and shape");
    return true;
}
