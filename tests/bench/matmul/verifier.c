#include "tests/bench/matmul/verifier.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "kernels/reference/numbers.h"
#include "proto/words.h"
#include "tests/bench/matmul/compare.h"
#include "tests/bench/matmul/expected.h"

#define MIN_PROBES 16
#define MAX_PROBES 256
#define PROBED_PRODUCTS 2000000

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

/* With nothing to trust yet, an output is compared with itself, which finds poison. */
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
