#include "tests/bench/matmul/compare.h"

#include <math.h>
#include <pthread.h>
#include <unistd.h>

#include "kernels/reference/numbers.h"
#include "tests/bench/common/timing.h"

#define MAX_THREADS 12
#define LEAST_SHARE (UINT64_C(1) << 19)

struct reader {
    gemmd_type type;
    const float *table; /* for 16-bit types */
};

struct share {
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
static double step_of(gemmd_type type)
{
    static const double steps[] = {[GEMMD_F32] = 0x1p-23,
                                   [GEMMD_F16] = 0x1p-10,
                                   [GEMMD_BF16] = 0x1p-7,
                                   [GEMMD_F64] = 0x1p-52,
                                   [GEMMD_I32] = 0};

    return steps[type];
}

static void *search(void *argument)
{
    struct share share = *(struct share *)argument;

    for (; share.at < share.end; share.at++) {
        double x = read_at(share.reader, share.x, share.at);
        double y = read_at(share.reader, share.y, share.at);

        if (!(fabs(x - y) <= share.error + share.step * (fabs(y) + share.error)))
            break;
    }
    ((struct share *)argument)->at = share.at;
    return NULL;
}

uint64_t first_difference(gemmd_type type, const void *x, const void *y, uint64_t count,
                          double error)
{
    uint64_t threads = min_u64(min_u64(MAX_THREADS, (uint64_t)sysconf(_SC_NPROCESSORS_ONLN)),
                               count / LEAST_SHARE + 1);
    struct share shares[MAX_THREADS];
    uint64_t first = count;

    for (uint64_t i = 0; i < threads; i++) {
        shares[i] = (struct share){.reader = reader_of(type), x, y, error, step_of(type)};
        shares[i].at = count * i / threads;
        shares[i].end = count * (i + 1) / threads;
        if (pthread_create(&shares[i].thread, NULL, search, &shares[i]) != 0)
            give_up("cannot start a thread");
    }
    for (uint64_t i = 0; i < threads; i++) {
        pthread_join(shares[i].thread, NULL);
        if (shares[i].at < shares[i].end)
            first = min_u64(first, shares[i].at);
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
