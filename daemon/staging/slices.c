#include "daemon/staging/slices.h"

#include <math.h>
#include <string.h>

#include "daemon/staging/layout.h"
#include "daemon/tuning/choice_cache.h"

/* What slicing may add to the whole's time, and what it may where a slice is still this many times
 * too long. */
#define USUAL_COST 1.08
#define DESPERATE_COST 2.0
#define FAR_TOO_LONG 16

/* Each slice would leave its own amax in place of the last one's. */
static bool can_be_sliced(const struct call *call)
{
    FOR_EACH_ROLE_IN(role, call->roles) {
        if (!call->operands[role].extent_bytes || !lies_on_bytes(&call->operands[role]))
            return false;
    }
    return call->problem.op == GEMMD_OP_MATMUL && !call->next && !call_has(call, GEMMD_ROLE_AMAX_D);
}

static struct window window_at(const struct slices *slices, const uint64_t *lengths)
{
    struct window window = whole_window(&slices->call);

    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        window.spans[axis] =
            (struct span){slices->starts[axis],
                          min_u64(lengths[axis], window.spans[axis].count - slices->starts[axis])};
    return window;
}

struct trial {
    uint64_t lengths[AXIS_COUNT];
    double slice_ns, total_ns;
};

/* Infinite if the axis cannot be halved, or the solution takes no such slice. */
static struct trial halved(const struct slices *slices, const struct catalogue *catalogue,
                           enum axis axis)
{
    struct window whole = whole_window(&slices->call);
    struct trial trial = {.total_ns = INFINITY};
    struct choice choice;
    struct call part;

    memcpy(trial.lengths, slices->lengths, sizeof trial.lengths);
    trial.lengths[axis] =
        round_up(ceil_div(trial.lengths[axis], 2), axis <= AXIS_N ? GOOD_GRAIN : 1);
    if (trial.lengths[axis] >= slices->lengths[axis] ||
        (axis <= AXIS_N && must_stay_whole(&slices->call, axis)))
        return trial;

    struct window first = window_at(slices, trial.lengths);
    call_part(&slices->call, &first, &part);
    if (!catalogue_price(catalogue, slices->choice.index, &part, &choice))
        return trial;
    trial.total_ns = trial.slice_ns = choice.estimate_ns * slices->correction;
    for (enum axis each = 0; each < AXIS_COUNT; each++)
        trial.total_ns *= (double)whole.spans[each].count / (double)trial.lengths[each];
    return trial;
}

/* Where the model sees no difference, the longer side goes, which keeps a slice's operands few. */
static struct trial best_halving(const struct slices *slices, const struct catalogue *catalogue)
{
    bool is_tall = slices->lengths[AXIS_M] > slices->lengths[AXIS_N];
    const enum axis order[] = {AXIS_OUTER, AXIS_BATCH, is_tall ? AXIS_M : AXIS_N,
                               is_tall ? AXIS_N : AXIS_M};
    struct trial best = {.total_ns = INFINITY};

    for (size_t i = 0; i < COUNT_OF(order); i++) {
        struct trial trial = halved(slices, catalogue, order[i]);

        if (trial.total_ns < 0.98 * best.total_ns)
            best = trial;
    }
    return best;
}

bool slices_plan(const struct catalogue *catalogue, const struct call *call, struct choice choice,
                 double most_ns, struct slices *slices)
{
    double slice_ns = choice.estimate_ns;
    struct window whole = whole_window(call);
    struct choice predicted;
    bool is_cut = false;

    if (slice_ns <= most_ns || !can_be_sliced(call) ||
        !catalogue_price(catalogue, choice.index, call, &predicted))
        return false;
    *slices = (struct slices){*call, choice, choice.estimate_ns / predicted.estimate_ns};
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        slices->lengths[axis] = whole.spans[axis].count;
    while (slice_ns > most_ns) {
        struct trial trial = best_halving(slices, catalogue);
        double cost = slice_ns > FAR_TOO_LONG * most_ns ? DESPERATE_COST : USUAL_COST;

        if (trial.total_ns > cost * choice.estimate_ns)
            break;
        memcpy(slices->lengths, trial.lengths, sizeof trial.lengths);
        slice_ns = trial.slice_ns;
        is_cut = true;
    }
    return is_cut;
}

/* A slice at an edge may be too thin for the whole's solution. */
bool slices_take(struct slices *slices, const struct catalogue *catalogue, struct call *part,
                 struct choice *choice)
{
    struct window window = window_at(slices, slices->lengths), whole = whole_window(&slices->call);

    call_part(&slices->call, &window, part);
    if (!catalogue_price(catalogue, slices->choice.index, part, choice))
        *choice = choose(&(struct choice_cache){0}, catalogue, part);
    choice->estimate_ns *= slices->correction;
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
        slices->starts[axis] += slices->lengths[axis];
        if (slices->starts[axis] < whole.spans[axis].count)
            return true;
        slices->starts[axis] = 0;
    }
    return false;
}
