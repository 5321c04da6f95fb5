#include "tests/bench/matmul/compare.h"

#include <math.h>
#include <pthread.h>
#include <unistd.h>

#include "kernels/reference/numbers.h"
#include "tests/bench/common/harness.h"

#define MAX_THREADS 12
#define MIN_ELEMENTS_PER_THREAD (UINT64_C(1) << 19)

struct reader {
    gemmd_type type;
    const float *table; /* for 16-bit types */
};

struct search_range {
    pthread_t thread;
    struct reader reader;
    const void *x, *y;
    double error, step;
    uint64_t at, end; /* `at` stops at a difference */
};

static struct reader reader_of(gemmd_type type)
{
    static float tables[2][1 << 16];
    float *table = tables[type == GEMMD_F16];

    if (number_bits(type) != 16)
        return (struct reader){type};
    if (table[1] == 0)
        for (uint64_t code = 0; code < COUNT_OF(tables[0]); code++)
            table[code] = (float)number_of_code(type, code);
    return (struct reader){type, table};
}

static inline double read_at(struct reader reader, const void *array, uint64_t index)
{
    if (reader.table)
        return reader.table[((const uint16_t *)array)[index]];
    if (reader.type == GEMMD_I32)
        return ((const int32_t *)array)[index];
    return reader.type == GEMMD_F32 ? ((const float *)array)[index]
                                    : ((const double *)array)[index];
}

/* The widest spacing of a type's numbers, relative to their size. */
static double relative_spacing(gemmd_type type)
{
    static const double steps[] = {[GEMMD_F32] = 0x1p-23,
                                   [GEMMD_F16] = 0x1p-10,
                                   [GEMMD_BF16] = 0x1p-7,
                                   [GEMMD_F64] = 0x1p-52,
                                   [GEMMD_I32] = 0};

    return steps[type];
}

static void *search_for_difference(void *argument)
{
    struct search_range range = *(struct search_range *)argument;

    for (; range.at < range.end; range.at++) {
        double x = read_at(range.reader, range.x, range.at);
        double y = read_at(range.reader, range.y, range.at);

        if (!(fabs(x - y) <= range.error + range.step * (fabs(y) + range.error)))
            break;
    }
    ((struct search_range *)argument)->at = range.at;
    return NULL;
}

uint64_t first_difference(gemmd_type type, const void *x, const void *y, uint64_t count,
                          double error)
{
    uint64_t threads = min_u64(min_u64(MAX_THREADS, (uint64_t)sysconf(_SC_NPROCESSORS_ONLN)),
                               count / MIN_ELEMENTS_PER_THREAD + 1);
    struct search_range ranges[MAX_THREADS];
    uint64_t first = count;

    for (uint64_t i = 0; i < threads; i++) {
        ranges[i] =
            (struct search_range){.reader = reader_of(type), x, y, error, relative_spacing(type)};
        ranges[i].at = count * i / threads;
        ranges[i].end = count * (i + 1) / threads;
        if (pthread_create(&ranges[i].thread, NULL, search_for_difference, &ranges[i]) != 0)
            give_up("cannot start a thread");
    }
    for (uint64_t i = 0; i < threads; i++) {
        pthread_join(ranges[i].thread, NULL);
        if (ranges[i].at < ranges[i].end)
            first = min_u64(first, ranges[i].at);
    }
    return first;
}

double largest_magnitude(gemmd_type type, const void *x, uint64_t count)
{
    struct reader reader = reader_of(type);
    double largest = 0;

    for (uint64_t i = 0; i < count; i++) {
        double magnitude = fabs(read_at(reader, x, i));

        largest = magnitude > largest ? magnitude : largest;
    }
    return largest;
}
