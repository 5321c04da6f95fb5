#include "daemon/staging/call_slices.h"

#include <math.h>
#include <string.h>

#include "daemon/staging/layout.h"
#include "daemon/staging/partial_sums.h"
#include "daemon/tuning/ranking.h"

/* What slicing may add to the whole's time where a slice is still this many times too long. */
#define MAX_SLICING_COST 2.0
#define FAR_TOO_LONG 16

/* The model's likeliest solutions are tried for slices that are this much too long, or that add
 * this much to the whole's time. One takes over if its own are this much shorter, or cheaper. */
#define MAX_ALTERNATIVES 4
#define MUCH_LONGER 1.25
#define MUCH_COSTLIER 1.025

/* So many rows keep their operands as well aligned as the whole's. */
#define ROW_GRAIN 32

/* So many matrices of any packed type fill whole bytes. */
#define PACKED_BATCH_GRAIN 4

/* Each slice along k pays again to join the parts of its few tiles, so those are this much longer.
 */
#define K_SLICE_STRETCH 1.4

/* Cutting k is tried for so many sizes of window, and for each with so many lengths. */
#define WINDOWS_TRIED 2
#define K_LENGTHS_TRIED 4

/* Other products wait for the partial sums from the first slice of a window to its last. */
#define MAX_WINDOW_NS 500e6

static bool can_slice(const struct call *call, const struct catalogue *catalogue, enum axis axis)
{
    if (axis <= AXIS_N && call->problem.op == GEMMD_OP_MATMUL && catalogue->target.staging_bytes &&
        call_host_roles(call))
        return !must_stay_whole(call, axis);
    return can_divide_in_place(call, axis);
}

static uint64_t grain_of(const struct call *call, enum axis axis)
{
    if (axis <= AXIS_N)
        return axis == AXIS_M && call_has(call, GEMMD_ROLE_X) ? ROW_GRAIN : WHOLE_TILE_GRAIN;
    if (axis == AXIS_BATCH && call->problem.heads_per_kv)
        return call->problem.heads_per_kv;
    FOR_EACH_ROLE_IN(role, call->roles) {
        if (!lies_on_bytes(&call->operands[role]))
            return PACKED_BATCH_GRAIN;
    }
    return 1;
}

/* A slice of an attention holds all the keys, so over a long cache one grain can be too long. Its
 * heads then divide those that share their keys, so that no slice has parts of two such groups. */
static uint64_t part_of_grain(enum axis axis, uint64_t length)
{
    uint64_t part = ceil_div(length, 2);

    while (axis == AXIS_BATCH && length % part)
        part--;
    return part;
}

static uint64_t half_of(const struct call_slices *slices, enum axis axis)
{
    uint64_t length = slices->lengths[axis], grain = grain_of(&slices->call, axis);

    return slices->divides_grains && length <= grain ? part_of_grain(axis, length)
                                                     : round_up(ceil_div(length, 2), grain);
}

static struct window window_at(const struct call_slices *slices, const uint64_t *lengths)
{
    struct window window = whole_window(&slices->call);

    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        window.spans[axis] =
            (struct span){slices->starts[axis],
                          min_u64(lengths[axis], window.spans[axis].count - slices->starts[axis])};
    return window;
}

struct slicing {
    uint64_t lengths[AXIS_COUNT];
    double slice_ns, total_ns;
};

static double count_along(const struct call *call, const uint64_t *lengths, enum axis axis)
{
    return lengths[axis] ? (double)whole_window(call).spans[axis].count / (double)lengths[axis] : 1;
}

/* Of all the slices, given the first one's. Only the first along n sum the lines of A, and only the
 * first along m those of B. */
static double total_ns_of(const struct call_slices *slices, const struct catalogue *catalogue,
                          const uint64_t *lengths, struct call *first, double first_ns)
{
    const struct call *call = &slices->call;
    double down = count_along(call, lengths, AXIS_M), across = count_along(call, lengths, AXIS_N);
    double matrices =
        count_along(call, lengths, AXIS_BATCH) * count_along(call, lengths, AXIS_OUTER);
    double with_sums =
        fmax(call_has(call, GEMMD_ROLE_SUM_A) * down, call_has(call, GEMMD_ROLE_SUM_B) * across);
    struct choice bare = {.estimate_ns = first_ns};

    call_leave_out(first, OPERAND_SUMS);
    if (with_sums > 0)
        catalogue_estimate(catalogue, slices->choice.index, first, &bare);
    return matrices * (with_sums * first_ns + (down * across - with_sums) * bare.estimate_ns);
}

/* Infinite if the axis cannot be halved, or the solution takes no such slice. */
static struct slicing halved(const struct call_slices *slices, const struct catalogue *catalogue,
                             enum axis axis)
{
    struct slicing slicing = {.total_ns = INFINITY};
    struct choice choice;
    struct call slice;

    memcpy(slicing.lengths, slices->lengths, sizeof slicing.lengths);
    slicing.lengths[axis] = half_of(slices, axis);
    if (slicing.lengths[axis] >= slices->lengths[axis] ||
        !can_slice(&slices->call, catalogue, axis))
        return slicing;

    struct window first = window_at(slices, slicing.lengths);
    call_in_window(&slices->call, &first, &slice);
    /* The last queries of a causal attention see the most keys, so it is judged by those. */
    if (slice.problem.op == GEMMD_OP_ATTENTION)
        slice.rows_below = slices->call.rows_below;
    if (!catalogue_estimate(catalogue, slices->choice.index, &slice, &choice))
        return slicing;
    slicing.slice_ns = choice.estimate_ns * slices->correction;
    slicing.total_ns = total_ns_of(slices, catalogue, slicing.lengths, &slice, choice.estimate_ns) *
                       slices->correction;
    return slicing;
}

/* Where the model sees no difference, the longer side goes, which keeps a slice's operands few. */
static struct slicing best_halving(const struct call_slices *slices,
                                   const struct catalogue *catalogue)
{
    bool is_tall = slices->lengths[AXIS_M] > slices->lengths[AXIS_N];
    const enum axis order[] = {AXIS_OUTER, AXIS_BATCH, is_tall ? AXIS_M : AXIS_N,
                               is_tall ? AXIS_N : AXIS_M};
    struct slicing best = {.total_ns = INFINITY};

    for (size_t i = 0; i < COUNT_OF(order); i++) {
        struct slicing slicing = halved(slices, catalogue, order[i]);

        if (slicing.total_ns < 0.98 * best.total_ns)
            best = slicing;
    }
    return best;
}

static bool is_sliced(const struct call_slices *slices)
{
    struct window whole = whole_window(&slices->call);

    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        if (slices->lengths[axis] < whole.spans[axis].count)
            return true;
    return false;
}

static struct slicing unsliced(const struct call_slices *slices)
{
    struct window whole = whole_window(&slices->call);
    struct slicing slicing = {.slice_ns = slices->choice.estimate_ns,
                              .total_ns = slices->choice.estimate_ns};

    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        slicing.lengths[axis] = whole.spans[axis].count;
    return slicing;
}

static struct slicing adopt(struct call_slices *slices, struct slicing slicing)
{
    memcpy(slices->lengths, slicing.lengths, sizeof slicing.lengths);
    return slicing;
}

/* The most that slicing may multiply the whole's time by, to shorten slices of this length. */
static double bearable_cost(const struct call_slices *slices, double slice_ns, double max_ns)
{
    if (slice_ns > FAR_TOO_LONG * max_ns)
        return MAX_SLICING_COST;
    return SLICING_COST + (slice_ns > MUCH_LONGER * max_ns ? slices->spare_cost : 0);
}

/* Halves the slices for as long as they are too long, and the waste over `whole_ns` is bearable.
 * Returns the last trial that stood. */
static struct slicing halve_slices(struct call_slices *slices, const struct catalogue *catalogue,
                                   double whole_ns, double max_ns)
{
    struct slicing kept = adopt(slices, unsliced(slices));

    while (kept.slice_ns > max_ns) {
        slices->divides_grains =
            slices->call.problem.op == GEMMD_OP_ATTENTION && kept.slice_ns > FAR_TOO_LONG * max_ns;

        struct slicing slicing = best_halving(slices, catalogue);
        if (slicing.total_ns > bearable_cost(slices, kept.slice_ns, max_ns) * whole_ns)
            break;
        kept = adopt(slices, slicing);
    }
    return kept;
}

/* Cuts the window's k evenly, into as few slices as are short enough. Infinite if it cannot. */
static struct slicing cut_along_k(const struct call_slices *slices,
                                  const struct catalogue *catalogue, struct slicing slicing,
                                  double max_ns)
{
    const uint64_t k = slices->call.problem.k;
    double count = 1;

    for (unsigned i = 0; i < K_LENGTHS_TRIED && slicing.slice_ns > max_ns; i++) {
        struct choice choice;
        struct call slice;

        count = ceil(count * slicing.slice_ns / max_ns);
        slicing.lengths[AXIS_K] = max_u64((uint64_t)((double)k / count) / K_GRAIN, 1) * K_GRAIN;
        count = (double)k / (double)slicing.lengths[AXIS_K];

        struct window first = window_at(slices, slicing.lengths);
        call_in_window(&slices->call, &first, &slice);
        if (!partial_sums_fit(&slice))
            return (struct slicing){.total_ns = INFINITY};
        use_partial_sums(&slice, slices->partial_sums, false, false);
        if (!catalogue_estimate(catalogue, slices->choice.index, &slice, &choice))
            return (struct slicing){.total_ns = INFINITY};
        slicing.slice_ns = slicing.total_ns = choice.estimate_ns * slices->correction;
        for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
            slicing.total_ns *= count_along(&slices->call, slicing.lengths, axis);
    }
    return slicing;
}

/* Halves the window until it is short enough and its partial sums fit, and tries the first few of
 * which that is so. */
static struct slicing best_cut_along_k(struct call_slices *slices,
                                       const struct catalogue *catalogue, double max_ns)
{
    struct slicing window =
        halve_slices(slices, catalogue, slices->choice.estimate_ns, MAX_WINDOW_NS);
    struct slicing best = {.total_ns = INFINITY};

    for (unsigned tried = 0; tried < WINDOWS_TRIED && window.slice_ns > max_ns;) {
        struct slicing slicing = cut_along_k(slices, catalogue, window, max_ns);

        tried += isfinite(slicing.total_ns) != 0;
        if (slicing.total_ns < best.total_ns)
            best = slicing;
        adopt(slices, window);
        window = best_halving(slices, catalogue);
    }
    return best;
}

static bool is_better(struct slicing alternative, struct slicing current, double max_ns)
{
    if (current.slice_ns > max_ns && current.slice_ns > MUCH_LONGER * alternative.slice_ns)
        return true;
    return alternative.slice_ns <= fmax(max_ns, current.slice_ns) &&
           current.total_ns > MUCH_COSTLIER * alternative.total_ns;
}

/* One request at a time can keep partial sums, so k is cut only where the other axes do badly. */
static struct slicing shorten_slices(struct call_slices *slices, const struct catalogue *catalogue,
                                     double whole_ns, double max_ns)
{
    struct slicing halves = halve_slices(slices, catalogue, whole_ns, max_ns);

    if ((halves.slice_ns <= MUCH_LONGER * max_ns && halves.total_ns <= SLICING_COST * whole_ns) ||
        !slices->partial_sums || !can_keep_partial_sums(&slices->call, &catalogue->target))
        return halves;

    struct slicing cut = best_cut_along_k(slices, catalogue, K_SLICE_STRETCH * max_ns);
    double bearable_ns =
        fmax(halves.total_ns, bearable_cost(slices, halves.slice_ns, max_ns) * whole_ns);
    return adopt(slices,
                 cut.total_ns <= bearable_ns && is_better(cut, halves, max_ns) ? cut : halves);
}

/* Ranking all solutions takes about as long as a shared device's queue lasts, so for a call like
 * the last the only alternative is that one's winner. */
static unsigned list_alternatives(const struct call_slices *slices,
                                  const struct catalogue *catalogue, struct last_slice_choice *last,
                                  struct choice alternatives[MAX_SOLUTIONS])
{
    struct call_class class = call_class_of(&slices->call);

    if (last->incumbent == slices->choice.index && memcmp(&last->class, &class, sizeof class) == 0)
        return catalogue_estimate(catalogue, last->winner, &slices->call, alternatives);
    *last = (struct last_slice_choice){class, slices->choice.index};
    return (unsigned)min_u64(catalogue_rank(catalogue, &slices->call, alternatives),
                             MAX_ALTERNATIVES);
}

/* The best for the whole may be poor for its parts: stream-K, for one, pays for joining its tiles
 * in every slice. */
static void try_alternatives(struct call_slices *slices, const struct catalogue *catalogue,
                             struct slicing current, struct slice_goal goal)
{
    const struct choice incumbent = slices->choice;
    struct choice alternatives[MAX_SOLUTIONS];
    unsigned count = list_alternatives(slices, catalogue, goal.last_slice_choice, alternatives);
    struct call_slices alternative = *slices;

    for (unsigned i = 0; i < count; i++) {
        alternative.choice = alternatives[i];
        alternative.choice.estimate_ns *= alternative.correction;
        if (alternative.choice.index == incumbent.index)
            continue;

        struct slicing slicing =
            shorten_slices(&alternative, catalogue, incumbent.estimate_ns, goal.max_ns);
        if (is_sliced(&alternative) && is_better(slicing, current, goal.max_ns) &&
            !ranking_knows_flaw(&alternative.call, alternative.choice.index)) {
            *slices = alternative;
            current = slicing;
        }
    }
    goal.last_slice_choice->winner = slices->choice.index;
}

bool call_slices_plan(const struct catalogue *catalogue, const struct call *call,
                      struct choice choice, struct slice_goal goal, struct call_slices *slices)
{
    struct choice predicted;

    if (choice.estimate_ns <= goal.max_ns ||
        !catalogue_estimate(catalogue, choice.index, call, &predicted))
        return false;
    *slices = (struct call_slices){*call, choice, choice.estimate_ns / predicted.estimate_ns,
                                   goal.partial_sums, goal.spare_cost};

    struct slicing current = shorten_slices(slices, catalogue, choice.estimate_ns, goal.max_ns);
    if (goal.last_slice_choice && !call_slices_cut_k(slices) &&
        (current.slice_ns > MUCH_LONGER * goal.max_ns ||
         current.total_ns > MUCH_COSTLIER * choice.estimate_ns))
        try_alternatives(slices, catalogue, current, goal);
    return is_sliced(slices);
}

struct choice slice_choice(const struct catalogue *catalogue, unsigned solution,
                           const struct call *slice)
{
    struct choice choice;

    if (catalogue_estimate(catalogue, solution, slice, &choice))
        return choice;
    return catalogue_best(catalogue, slice);
}

bool call_slices_take(struct call_slices *slices, const struct catalogue *catalogue,
                      struct call *slice, struct choice *choice)
{
    struct window window = window_at(slices, slices->lengths), whole = whole_window(&slices->call);

    call_in_window(&slices->call, &window, slice);
    if (call_slices_cut_k(slices))
        use_partial_sums(slice, slices->partial_sums, window.spans[AXIS_K].start == 0,
                         window.spans[AXIS_K].start + slice->problem.k == slices->call.problem.k);
    for (enum axis axis = AXIS_M; axis < AXIS_COUNT; axis++)
        slice->continues_amax |= slices->starts[axis] > 0;
    call_leave_out(slice, (slices->starts[AXIS_N] ? ROLE_BIT(GEMMD_ROLE_SUM_A) : 0) |
                              (slices->starts[AXIS_M] ? ROLE_BIT(GEMMD_ROLE_SUM_B) : 0));
    *choice = slice_choice(catalogue, slices->choice.index, slice);
    choice->estimate_ns *= slices->correction;
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
        slices->starts[axis] += slices->lengths[axis];
        if (slices->starts[axis] < whole.spans[axis].count)
            return true;
        slices->starts[axis] = 0;
    }
    return false;
}
