/* Choosing among a few cuts of a call, each shrunk until it fits, by their estimated times. */
#include <math.h>

#include "daemon/staging/cut.h"
#include "daemon/staging/layout.h"
#include "proto/base/util.h"

/* What a piece's copies and events cost, and the least time on the bus that makes up for it. */
#define PIECE_NS 10000.0
#define MIN_BUS_NS 20000.0

#define MAX_PANELS 16
#define MAX_TRANSFERS 768

/* Small outputs are written once, which is as well done in place. */
static uint64_t roles_to_stage(const struct call *call)
{
    uint64_t small_outputs =
        call->output_roles & ~(ROLE_BIT(GEMMD_ROLE_D) | ROLE_BIT(GEMMD_ROLE_AUX));

    return call_host_roles(call) & ~small_outputs;
}

static bool can_be_staged(const struct call *call, uint64_t roles)
{
    FOR_EACH_ROLE_IN(role, call->roles) {
        const struct operand *operand = &call->operands[role];

        if (!operand->extent_bytes || !lies_on_bytes(operand) ||
            (roles & ROLE_BIT(role) && !is_transferable(operand)))
            return false;
    }
    return true;
}

static double bytes_of(const struct call *call, uint64_t roles)
{
    double bytes = 0;

    FOR_EACH_ROLE_IN(role, roles) {
        struct layout layout = layout_of(&call->operands[role]);
        double elements = 1;

        for (enum extent extent = 0; extent < EXTENT_COUNT; extent++)
            elements *= layout.strides[extent] ? (double)layout.counts[extent] : 1;
        bytes += elements * type_bits(call->operands[role].tensor.type) / 8;
    }
    return bytes;
}

/* About `length` over `parts`, as far as the axis can be cut. */
static uint64_t part_length(const struct cut *cut, enum axis axis, uint64_t length, uint64_t parts)
{
    uint64_t part = ceil_div(length, parts);

    if (axis == AXIS_BATCH)
        return part;
    if (must_stay_whole(cut->call, axis))
        return length;
    return min_u64(round_up(part, part > SPAN_GRAIN ? WHOLE_TILE_GRAIN : SPAN_GRAIN), length);
}

static bool halve(const struct cut *cut, enum axis axis, uint64_t *length)
{
    uint64_t before = *length;

    *length = part_length(cut, axis, before, 2);
    return *length < before;
}

/* The operands that follow the stationary axis or the streamed one, as given. */
static uint64_t roles_following(const struct cut *cut, bool stationary, bool streamed)
{
    uint64_t roles = 0;

    FOR_EACH_ROLE_IN(role, cut->roles) {
        if (cut->regions[role].follows_stationary == stationary &&
            cut->regions[role].follows_streamed == streamed)
            roles |= ROLE_BIT(role);
    }
    return roles;
}

/* Halves whichever takes the most memory, of the prologue, the piece buffers and the block. */
static bool shrink(struct cut *cut)
{
    uint64_t prologue_bytes = 0, block_bytes = 0, buffer_bytes = 0;

    FOR_EACH_ROLE_IN(role, cut->roles) {
        const struct region *region = &cut->regions[role];

        *(region->follows_streamed ? &prologue_bytes : &block_bytes) += region->stay_bytes;
        buffer_bytes += PIECE_BUFFERS * region->buffer_bytes;
    }
    if (2 * prologue_bytes <= max_u64(block_bytes, buffer_bytes)) {
        if (buffer_bytes > block_bytes && halve(cut, cut->streamed, &cut->streamed_panel))
            return true;
        if (halve(cut, cut->stationary, &cut->block) ||
            halve(cut, cut->streamed, &cut->streamed_panel))
            return true;
    }
    if (!cut->prologue_panels)
        return false;
    cut->prologue_panels /= 2;
    return true;
}

static bool fit(struct cut *cut, uint64_t memory_bytes)
{
    do {
        if (!cut->prologue_panels || cut->stationary_panel >= cut->block) {
            cut->stationary_panel = cut->block;
            cut->prologue_panels = 0;
        }
        if (cut_lay_out(cut) <= memory_bytes)
            return true;
    } while (shrink(cut));
    return false;
}

static double worthwhile_pieces(const struct call *call, uint64_t roles,
                                const struct target *target)
{
    return bytes_of(call, roles) / target->bus_bytes_per_ns / MIN_BUS_NS;
}

static bool divide(struct cut *cut, uint64_t panels, const struct target *target)
{
    uint64_t length = cut_length(cut, cut->streamed);

    cut->block = cut->stationary_panel = cut_length(cut, cut->stationary);
    cut->streamed_panel = part_length(cut, cut->streamed, length, panels);
    cut_lay_out(cut);

    uint64_t stationary_roles = roles_following(cut, true, false);
    uint64_t stationary_panels =
        (uint64_t)fmin((double)panels, worthwhile_pieces(cut->call, stationary_roles, target));
    if (stationary_panels > 1 && cut->streamed != AXIS_BATCH) {
        cut->stationary_panel = part_length(cut, cut->stationary, cut->block, stationary_panels);
        cut->prologue_panels = ceil_div(ceil_div(length, cut->streamed_panel), 2);
    }
    return fit(cut, target->staging_bytes);
}

struct tally {
    double matrices, blocks, streamed_panels, pieces;
};

static struct tally count_pieces(const struct cut *cut)
{
    struct tally tally = {
        (double)cut_length(cut, AXIS_OUTER) *
            (cut->streamed == AXIS_BATCH ? 1 : (double)cut_length(cut, AXIS_BATCH)),
        (double)ceil_div(cut_length(cut, cut->stationary), cut->block),
        (double)ceil_div(cut_length(cut, cut->streamed), cut->streamed_panel)};

    tally.pieces =
        tally.matrices * tally.blocks *
        (tally.streamed_panels + (double)ceil_div(cut->block, cut->stationary_panel) - 1);
    return tally;
}

static double transfers_for(const struct cut *cut, const struct window *window)
{
    double count = 0;

    FOR_EACH_ROLE_IN(role, cut->roles) {
        struct operand part =
            operand_in_window(cut->call, role, &cut->call->operands[role], window);
        struct operand packed = packed_like(&part, 0);

        count += (double)transfers_between(&packed, &part).count;
    }
    return count;
}

/* Of one matrix, or of one batch if that is what is streamed. */
static double matrix_bytes(const struct cut *cut, uint64_t roles)
{
    struct window window =
        cut_window(cut, cut_length(cut, cut->stationary), cut_length(cut, cut->streamed));
    struct call matrix;

    call_in_window(cut->call, &window, &matrix);
    return bytes_of(&matrix, roles);
}

/* The longest of the three activities, and the share of the others that nothing overlaps. */
static double estimate_ns(const struct cut *cut, const struct catalogue *catalogue,
                          struct choice choice)
{
    struct window window = cut_window(cut, cut->block, cut->streamed_panel);
    struct tally tally = count_pieces(cut);
    double panels = tally.matrices * tally.blocks * tally.streamed_panels;
    double ns_per_byte = tally.matrices / catalogue->target.bus_bytes_per_ns,
           work = choice.estimate_ns;
    uint64_t outputs = cut->roles & cut->call->output_roles;
    struct call part;

    if (tally.pieces > MAX_PIECES || tally.pieces * transfers_for(cut, &window) > MAX_TRANSFERS)
        return INFINITY;
    call_in_window(cut->call, &window, &part);
    if (catalogue_price(catalogue, choice.index, &part, &choice))
        work = panels * choice.estimate_ns;

    double up =
        ns_per_byte * (matrix_bytes(cut, cut->roles & ~outputs) +
                       (tally.blocks - 1) * matrix_bytes(cut, roles_following(cut, false, true)));
    double down = ns_per_byte * matrix_bytes(cut, outputs), longest = fmax(work, fmax(up, down));
    double stationary = ns_per_byte * matrix_bytes(cut, roles_following(cut, true, false));
    return longest + (up + work + down - longest) / panels +
           fmin(stationary, fmax(work, down)) / (cut->prologue_panels ? 4 : 1) +
           tally.pieces * PIECE_NS;
}

static void consider(struct cut draft, const struct catalogue *catalogue, struct choice choice,
                     struct cut *best)
{
    double max_panels =
        fmin(MAX_PANELS, worthwhile_pieces(draft.call, draft.roles, &catalogue->target));

    for (uint64_t panels = 1; (double)panels <= max_panels; panels *= 2) {
        struct cut cut = draft;

        if (!divide(&cut, panels, &catalogue->target))
            continue;
        cut.estimate_ns = estimate_ns(&cut, catalogue, choice);
        if (cut.estimate_ns < best->estimate_ns)
            *best = cut;
    }
}

bool cut_choose(const struct call *call, const struct catalogue *catalogue, struct choice choice,
                struct cut *cut)
{
    uint64_t roles = roles_to_stage(call);

    if (!catalogue->target.staging_bytes || call->problem.op != GEMMD_OP_MATMUL || call->next ||
        worthwhile_pieces(call, roles, &catalogue->target) < 1 || !can_be_staged(call, roles))
        return false;

    /* In a tie the first wins, whose pieces of D are whole lines. */
    enum axis along = lies_by_columns(&call->operands[GEMMD_ROLE_D].tensor) ? AXIS_M : AXIS_N;
    enum axis across = along == AXIS_M ? AXIS_N : AXIS_M;
    cut->estimate_ns = INFINITY;
    consider((struct cut){call, roles, along, across}, catalogue, choice, cut);
    consider((struct cut){call, roles, across, along}, catalogue, choice, cut);
    if (call->problem.batch > 1)
        consider((struct cut){call, roles, along, AXIS_BATCH}, catalogue, choice, cut);
    return isfinite(cut->estimate_ns);
}

/* Kernels read A again for each tile along n, and B for each along m. */
static double times_read(const gemmd_problem *problem, gemmd_role role)
{
    if (problem->op != GEMMD_OP_MATMUL || (role != GEMMD_ROLE_A && role != GEMMD_ROLE_B))
        return 1;
    return (double)ceil_div(role == GEMMD_ROLE_A ? problem->n : problem->m, WHOLE_TILE_GRAIN);
}

double unstaged_ns(const struct call *call, const struct target *target, double device_ns)
{
    double bytes = 0;

    for (; call && target->bus_bytes_per_ns > 0; call = call->next) {
        FOR_EACH_ROLE_IN(role, call_host_roles(call))
            bytes += operand_bytes(&call->operands[role]) * times_read(&call->problem, role);
    }
    return bytes > 0 ? fmax(device_ns, bytes / target->bus_bytes_per_ns) : device_ns;
}
