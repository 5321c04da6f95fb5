#include "tests/bench/matmul/verifier.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernels/reference/numbers.h"
#include "proto/words.h"
#include "tests/bench/common/harness.h"
#include "tests/bench/matmul/workload.h"

#define STEEPEST_SLOPE 1.13      /* of GELU and swish */
#define ACTIVATION_ERROR 0x1p-10 /* relative to the argument: a GPU's own tanh is this coarse */

#define MAX_THREADS 12
#define MIN_ELEMENTS_PER_THREAD (UINT64_C(1) << 19)

#define MIN_PROBES 16
#define MAX_PROBES 256
#define PROBED_PRODUCTS 2000000

/* A value before the store's rounding, and how far a correct result may be from it. */
struct bounded_value {
    double value, error;
};

struct expected {
    struct bounded_value d, aux;
};

static double input_or(const struct workload *workload, gemmd_role role, struct cell cell,
                       double otherwise)
{
    const struct region *region = &workload->regions[role];

    if (!(workload->roles & ROLE_BIT(role)))
        return otherwise;
    return region->pool->values[image_index(&region->image, cell) % region->pool->count];
}

/* The product that gives a column of D. Without experts it is the whole workload. */
struct member {
    const struct workload *workload;
    uint64_t col; /* among its own */
    uint64_t starts[ROLE_LIMIT];
    struct image images[ROLE_LIMIT];
};

static void find_member(const struct workload *workload, uint64_t col, struct member *member)
{
    gemmd_problem problem = workload->problem;
    unsigned expert = 0;

    for (; expert < workload->expert_count && col >= workload->tokens[expert]; expert++)
        col -= workload->tokens[expert];
    if (workload->expert_count)
        problem.n = workload->tokens[expert];
    member->workload = workload;
    member->col = col;
    FOR_EACH_ROLE(role) {
        if (!(workload->roles & ROLE_BIT(role)))
            continue;
        member->starts[role] = workload_expert_start(workload, role, expert);
        member->images[role] = image_of(&problem, role);
    }
}

/* It is 1 if there is no such operand. */
static double factor_at(const struct member *member, gemmd_role role, struct cell cell)
{
    const struct random_pool *pool = member->workload->regions[role].pool;

    if (!(member->workload->roles & ROLE_BIT(role)))
        return 1;
    return pool
        ->values[(member->starts[role] + image_index(&member->images[role], cell)) % pool->count];
}

static struct cell scale_cell(gemmd_scale_mode mode, uint64_t line, uint64_t depth)
{
    return (struct cell){mode == GEMMD_SCALE_BLOCK_128X128 ? line / 128 : line,
                         depth / (mode == GEMMD_SCALE_BLOCK_32 ? 32 : 128)};
}

static double zero_point_at(const struct member *member, uint64_t row, uint64_t depth)
{
    if (!(member->workload->roles & ROLE(ZERO_A)))
        return 0;
    return factor_at(member, GEMMD_ROLE_ZERO_A,
                     scale_cell(member->workload->problem.scale_a_mode, row, depth));
}

/* How far a sum may be off, as a share of the root of its terms' squares, which is the typical size
 * of such a sum. Tensor cores truncate, so errors grow with k. Hopper sums FP8 products with about
 * 13 bits, and TF32 may be rounded to or truncated. Scaled integer weights may be rounded to
 * bf16. */
static double sum_error(const struct workload *workload)
{
    gemmd_type a = workload->regions[GEMMD_ROLE_A].image.type;
    gemmd_type b = workload->regions[GEMMD_ROLE_B].image.type;

    if (number_is_integer(a))
        return a == b ? 0 : 0x1p-6;
    if (workload->problem.compute_a == GEMMD_TF32 || (number_bits(a) <= 8 && number_bits(b) <= 8))
        return 0x1p-6;
    return (double)(workload->problem.k + 64) * (a == GEMMD_F64 ? 0x1p-52 : 0x1p-23);
}

static struct bounded_value before_activation(const struct workload *workload, struct cell cell)
{
    const gemmd_problem *problem = &workload->problem;
    struct member member;
    double sum = 0, squares = 0;

    find_member(workload, cell.col, &member);
    for (uint64_t depth = 0; depth < problem->k; depth++) {
        double term =
            (factor_at(&member, GEMMD_ROLE_A, (struct cell){cell.row, depth, cell.batch}) -
             zero_point_at(&member, cell.row, depth)) *
            factor_at(&member, GEMMD_ROLE_B, (struct cell){depth, member.col, cell.batch}) *
            factor_at(&member, GEMMD_ROLE_SCALE_A,
                      scale_cell(problem->scale_a_mode, cell.row, depth)) *
            factor_at(&member, GEMMD_ROLE_SCALE_B,
                      scale_cell(problem->scale_b_mode, member.col, depth));

        sum += term;
        squares += term * term;
    }
    sum += input_or(workload, GEMMD_ROLE_C, cell, 0) + input_or(workload, GEMMD_ROLE_BIAS, cell, 0);
    return (struct bounded_value){sum, sum_error(workload) * sqrt(squares)};
}

static struct bounded_value activated(gemmd_activation activation, struct bounded_value t)
{
    double x = t.value, error = STEEPEST_SLOPE * t.error + ACTIVATION_ERROR * fabs(x);

    if (activation == GEMMD_ACT_GELU)
        return (struct bounded_value){
            x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))), error};
    return activation == GEMMD_ACT_SWISH ? (struct bounded_value){x / (1 + exp(-x)), error} : t;
}

static struct bounded_value product_of(struct bounded_value x, struct bounded_value y)
{
    return (struct bounded_value){x.value * y.value,
                                  fabs(x.value) * y.error + (fabs(y.value) + y.error) * x.error};
}

/* Works out one element of the result in float64. It knows the epilogues that the benchmarks
 * use: scales, C, a bias, aux, GELU, and swish as a gate along the rows. */
static struct expected expected_at(const struct workload *workload, struct cell cell)
{
    const gemmd_problem *problem = &workload->problem;
    struct bounded_value t = before_activation(workload, cell),
                         y = activated(problem->activation, t);
    struct bounded_value scale = {input_or(workload, GEMMD_ROLE_SCALE_D, cell, 1)};

    if (problem->activation_mode == GEMMD_GATED) {
        cell.row += problem->m;
        y = product_of(y, before_activation(workload, cell));
    }
    return (struct expected){product_of(y, scale), t};
}

/* Reads whole results at the speed of memory. They are f64, f32, f16, bf16 or i32. */
struct reader {
    gemmd_type type;
    const float *table; /* for 16-bit types */
};

/* The elements that one thread compares. */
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

/* The first element that is not finite, or differs by more than `error` and the two roundings.
 * `count` if there is none. */
static uint64_t first_difference(gemmd_type type, const void *x, const void *y, uint64_t count,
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

static double largest_magnitude(gemmd_type type, const void *x, uint64_t count)
{
    struct reader reader = reader_of(type);
    double largest = 0;

    for (uint64_t i = 0; i < count; i++) {
        double magnitude = fabs(read_at(reader, x, i));

        largest = magnitude > largest ? magnitude : largest;
    }
    return largest;
}

struct probe {
    struct cell cell;
    struct expected expected;
};

/* What is known of D, or of aux. */
struct matrix_reference {
    double error;        /* the largest of the probes' */
    void *first_correct; /* the first that passed */
};

struct verifier {
    struct probe probes[MAX_PROBES];
    unsigned probe_count;
    struct matrix_reference d, aux;
};

/* The first probes go through every mix of first, last and random. */
static uint64_t pick_coordinate(unsigned probe, unsigned place, uint64_t count, uint64_t *state)
{
    unsigned how = probe < 27 ? probe / place % 3 : 2;

    return how == 0 ? 0 : (how == 1 ? count - 1 : random_next(state) % count);
}

struct verifier *verifier_create(const struct workload *workload)
{
    struct cell counts = workload->regions[GEMMD_ROLE_D].image.counts;
    struct verifier *verifier = calloc(1, sizeof *verifier);
    uint64_t state = 1;

    if (!verifier)
        give_up("out of memory");
    verifier->probe_count =
        (unsigned)min_u64(max_u64(PROBED_PRODUCTS / workload->problem.k, MIN_PROBES), MAX_PROBES);
    for (unsigned i = 0; i < verifier->probe_count; i++) {
        struct probe *probe = &verifier->probes[i];

        probe->cell.row = pick_coordinate(i, 1, counts.row, &state);
        probe->cell.col = pick_coordinate(i, 3, counts.col, &state);
        probe->cell.batch = pick_coordinate(i, 9, counts.batch, &state);
        probe->expected = expected_at(workload, probe->cell);
        verifier->d.error = fmax(verifier->d.error, probe->expected.d.error);
        verifier->aux.error = fmax(verifier->aux.error, probe->expected.aux.error);
    }
    return verifier;
}

void verifier_free(struct verifier *verifier)
{
    free(verifier->d.first_correct);
    free(verifier->aux.first_correct);
    free(verifier);
}

static gemmd_status check_probes(const struct workload *workload, gemmd_role role, const void *data,
                                 struct reason *why)
{
    const struct image *image = &workload->regions[role].image;

    for (unsigned i = 0; i < workload->verifier->probe_count; i++) {
        const struct probe *probe = &workload->verifier->probes[i];
        struct bounded_value wanted =
            role == GEMMD_ROLE_D ? probe->expected.d : probe->expected.aux;
        double got = number_load(image->type, data, image_index(image, probe->cell));

        if (!(got >= number_round(image->type, wanted.value - wanted.error) &&
              got <= number_round(image->type, wanted.value + wanted.error)))
            return REFUSE(why, GEMMD_INVALID,
                          "%s(%" PRIu64 ", %" PRIu64 ") of matrix %" PRIu64
                          " is %g, but in float64 %g, within %g",
                          word_name(&role_words, role), probe->cell.row, probe->cell.col,
                          probe->cell.batch, got, wanted.value, wanted.error);
    }
    return GEMMD_OK;
}

/* Until an output has passed, each is compared with itself, which finds the NaNs of poison. */
static gemmd_status check_all_elements(const struct workload *workload, gemmd_role role,
                                       const void *data, struct matrix_reference *reference,
                                       struct reason *why)
{
    const struct region *region = &workload->regions[role];
    const void *other = reference->first_correct ? reference->first_correct : data;
    gemmd_type type = region->image.type;
    uint64_t count = region->bytes * 8 / number_bits(type), rows = region->image.counts.row;
    uint64_t at = first_difference(type, data, other, count, 2 * reference->error);

    if (at < count)
        return REFUSE(why, GEMMD_INVALID,
                      "%s(%" PRIu64 ", %" PRIu64 ") is %g, but was %g in the first result",
                      word_name(&role_words, role), at % rows, at / rows,
                      number_load(type, data, at), number_load(type, other, at));
    if (reference->first_correct)
        return GEMMD_OK;
    reference->first_correct = malloc(region->bytes);
    if (!reference->first_correct)
        give_up("out of memory");
    memcpy(reference->first_correct, data, region->bytes);
    return GEMMD_OK;
}

static const void *fetch(const struct workload *workload, enum side side, gemmd_role role,
                         unsigned number)
{
    return fixture_fetch(
        workload_location(workload, side, role, workload_checked(workload, 0, number)),
        workload->regions[role].bytes);
}

/* Rounding keeps order, so amax must round to D's largest. That holds only without scale_d. */
static gemmd_status check_amax(const struct workload *workload, enum side side, unsigned number,
                               struct reason *why)
{
    const struct region *d = &workload->regions[GEMMD_ROLE_D];
    double amax = *(const float *)fetch(workload, side, GEMMD_ROLE_AMAX_D, number);
    double largest = largest_magnitude(d->image.type, fetch(workload, side, GEMMD_ROLE_D, number),
                                       d->bytes * 8 / number_bits(d->image.type));

    if (number_round(d->image.type, amax) != largest)
        return REFUSE(why, GEMMD_INVALID, "amax_d is %g, but D reaches %g", amax, largest);
    return GEMMD_OK;
}

static gemmd_status check_matrix(const struct workload *workload, enum side side, gemmd_role role,
                                 unsigned number, struct reason *why)
{
    struct verifier *verifier = workload->verifier;
    const void *data = fetch(workload, side, role, number);

    TRY(check_probes(workload, role, data, why));
    return check_all_elements(workload, role, data,
                              role == GEMMD_ROLE_D ? &verifier->d : &verifier->aux, why);
}

bool verify_outputs(const struct workload *workload, enum side side, unsigned number,
                    struct reason *why)
{
    return check_matrix(workload, side, GEMMD_ROLE_D, number, why) == GEMMD_OK &&
           (!(workload->roles & ROLE(AUX)) ||
            check_matrix(workload, side, GEMMD_ROLE_AUX, number, why) == GEMMD_OK) &&
           (!(workload->roles & ROLE(AMAX_D)) ||
            check_amax(workload, side, number, why) == GEMMD_OK);
}
