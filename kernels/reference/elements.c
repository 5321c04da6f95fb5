/* Reading single elements and checking them, for the judge of every operation. */
#include <inttypes.h>
#include <math.h>

#include "kernels/reference/judge.h"
#include "kernels/reference/numbers.h"
#include "proto/words.h"

struct reason *judge_fault(const struct judge *judge)
{
    return judge->verdict->wrong++ == 0 ? &judge->verdict->first_fault : NULL;
}

static bool is_acceptable(gemmd_type type, double got, double expected, double tolerance)
{
    double rounded = number_round(type, expected);

    if (got == rounded || isnan(rounded))
        return got == rounded || isnan(got);
    return got >= number_round(type, expected - tolerance) &&
           got <= number_round(type, expected + tolerance);
}

double scale_of(const struct sample *sample, gemmd_role scale, struct cell line_and_depth)
{
    const gemmd_problem *problem = &sample->recipe.problem;
    gemmd_scale_mode mode =
        scale == GEMMD_ROLE_SCALE_A ? problem->scale_a_mode : problem->scale_b_mode;

    line_and_depth.row /= mode == GEMMD_SCALE_BLOCK_128X128 ? 128 : 1;
    line_and_depth.col /= block_depth(mode);
    return value_or(sample, scale, line_and_depth, 1);
}

void judge_element(const struct judge *judge, gemmd_role role, struct cell cell, double expected,
                   double tolerance)
{
    judge_component(judge, role, &judge->sample->images[role], cell, expected, tolerance);
}

void judge_component(const struct judge *judge, gemmd_role role, const struct image *image,
                     struct cell cell, double expected, double tolerance)
{
    struct verdict *verdict = judge->verdict;
    uint64_t index = image_index(image, cell);
    double got = number_load(image->type, image->after + image->offset, index);
    struct reason *fault;

    verdict->checked++;
    if (isfinite(got) && isfinite(expected)) {
        verdict->error_squares += (got - expected) * (got - expected);
        verdict->expected_squares += expected * expected;
        verdict->largest_error = fmax(verdict->largest_error, fabs(got - expected));
    }
    if (!is_acceptable(image->type, got, expected, tolerance) && (fault = judge_fault(judge)))
        reason_set(fault,
                   "%s[%" PRIu64 ", %" PRIu64 "] of matrix (%" PRIu64 ", %" PRIu64
                   ") is %.9g but should be %.9g, within %.3g before rounding",
                   word_name(&role_words, role), cell.row, cell.col, cell.outer, cell.batch, got,
                   expected, tolerance);
    /* With each element put back, any difference that remains is a stray write. */
    code_store(image->type, image->after + image->offset, index,
               code_load(image->type, image->before + image->offset, index));
}
