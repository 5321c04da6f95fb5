/* Choosing among a few partitions of a call, each shrunk until it fits, by their estimated times.
 */
#include <math.h>

#include "daemon/staging/layout.h"
#include "daemon/staging/partition.h"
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

        for (enum tensor_dim dim = 0; dim < TENSOR_DIM_COUNT; dim++)
            elements *= layout.strides[dim] ? (double)layout.counts[dim] : 1;
        bytes += elements * type_bits(call->operands[role].tensor.type) / 8;
    }
    return bytes;
}

/* About `length` over `parts`, as far as the axis can be cut. */
static uint64_t part_length(const struct partition *partition, enum axis axis, uint64_t length,
                            uint64_t parts)
{
    uint64_t part = ceil_div(length, parts);

    if (axis == AXIS_BATCH)
        return part;
    if (must_stay_whole(partition->call, axis))
        return length;
    return min_u64(round_up(part, part > SPAN_GRAIN ? WHOLE_TILE_GRAIN : SPAN_GRAIN), length);
}

static bool halve(const struct partition *partition, enum axis axis, uint64_t *length)
{
    uint64_t before = *length;

    *length = part_length(partition, axis, before, 2);
    return *length < before;
}

/* Halves whichever takes the most memory, of the prologue, the piece buffers and the block. */
static bool shrink(struct partition *partition)
{
    uint64_t prologue_bytes = 0, block_bytes = 0, buffer_bytes = 0;

    FOR_EACH_ROLE_IN(role, partition->roles) {
        const struct region *region = &partition->regions[role];

        *(region->follows_streamed ? &prologue_bytes : &block_bytes) += region->stay_bytes;
        buffer_bytes += PIECE_BUFFERS * region->buffer_bytes;
    }
    if (2 * prologue_bytes <= max_u64(block_bytes, buffer_bytes)) {
        if (buffer_bytes > block_bytes &&
            halve(partition, partition->streamed, &partition->streamed_panel))
            return true;
        if (halve(partition, partition->stationary, &partition->block) ||
            halve(partition, partition->streamed, &partition->streamed_panel))
            return true;
    }
    if (!partition->prologue_panels)
        return false;
    partition->prologue_panels /= 2;
    return true;
}

static bool fit(struct partition *partition, uint64_t memory_bytes)
{
    do {
        if (!partition->prologue_panels || partition->stationary_panel >= partition->block) {
            partition->stationary_panel = partition->block;
            partition->prologue_panels = 0;
        }
        if (partition_lay_out(partition) <= memory_bytes)
            return true;
    } while (shrink(partition));
    return false;
}

static double worthwhile_pieces(const struct call *call, uint64_t roles,
                                const struct target *target)
{
    return bytes_of(call, roles) / target->bus_bytes_per_ns / MIN_BUS_NS;
}

static bool divide(struct partition *partition, uint64_t panels, const struct target *target)
{
    uint64_t length = partition_length(partition, partition->streamed);

    partition->block = partition->stationary_panel =
        partition_length(partition, partition->stationary);
    partition->streamed_panel = part_length(partition, partition->streamed, length, panels);
    partition_lay_out(partition);

    uint64_t stationary_roles = partition_roles_following(partition, true, false);
    uint64_t stationary_panels = (uint64_t)fmin(
        (double)panels, worthwhile_pieces(partition->call, stationary_roles, target));
    if (stationary_panels > 1 && partition->streamed != AXIS_BATCH) {
        partition->stationary_panel =
            part_length(partition, partition->stationary, partition->block, stationary_panels);
        partition->prologue_panels = ceil_div(ceil_div(length, partition->streamed_panel), 2);
    }
    return fit(partition, target->staging_bytes);
}

struct tally {
    double matrices, blocks, streamed_panels, pieces;
};

static struct tally count_pieces(const struct partition *partition)
{
    struct tally tally = {
        (double)partition_length(partition, AXIS_OUTER) *
            (partition->streamed == AXIS_BATCH ? 1
                                               : (double)partition_length(partition, AXIS_BATCH)),
        (double)ceil_div(partition_length(partition, partition->stationary), partition->block),
        (double)ceil_div(partition_length(partition, partition->streamed),
                         partition->streamed_panel)};

    tally.pieces = tally.matrices * tally.blocks *
                   (tally.streamed_panels +
                    (double)ceil_div(partition->block, partition->stationary_panel) - 1);
    return tally;
}

static double transfers_for(const struct partition *partition, const struct window *window)
{
    double count = 0;

    FOR_EACH_ROLE_IN(role, partition->roles) {
        struct operand part =
            operand_in_window(partition->call, role, &partition->call->operands[role], window);
        struct operand packed = packed_like(&part, 0);

        count += (double)transfers_between(&packed, &part).count;
    }
    return count;
}

/* Of one matrix, or of one batch if that is what is streamed. */
static double matrix_bytes(const struct partition *partition, uint64_t roles)
{
    struct window window =
        partition_window(partition, partition_length(partition, partition->stationary),
                         partition_length(partition, partition->streamed));
    struct call matrix;

    call_in_window(partition->call, &window, &matrix);
    return bytes_of(&matrix, roles);
}

/* The longest of the three activities, and the share of the others that nothing overlaps. */
static double estimate_ns(const struct partition *partition, const struct catalogue *catalogue,
                          struct choice choice)
{
    struct window window = partition_window(partition, partition->block, partition->streamed_panel);
    struct tally tally = count_pieces(partition);
    double panels = tally.matrices * tally.blocks * tally.streamed_panels;
    double ns_per_byte = tally.matrices / catalogue->target.bus_bytes_per_ns,
           work = choice.estimate_ns;
    uint64_t outputs = partition->roles & partition->call->output_roles;
    struct call part;

    if (tally.pieces > MAX_PIECES ||
        tally.pieces * transfers_for(partition, &window) > MAX_TRANSFERS)
        return INFINITY;
    call_in_window(partition->call, &window, &part);
    if (catalogue_estimate(catalogue, choice.index, &part, &choice))
        work = panels * choice.estimate_ns;

    double up = ns_per_byte *
                (matrix_bytes(partition, partition->roles & ~outputs) +
                 (tally.blocks - 1) *
                     matrix_bytes(partition, partition_roles_following(partition, false, true)));
    double down = ns_per_byte * matrix_bytes(partition, outputs),
           longest = fmax(work, fmax(up, down));
    double stationary =
        ns_per_byte * matrix_bytes(partition, partition_roles_following(partition, true, false));
    return longest + (up + work + down - longest) / panels +
           fmin(stationary, fmax(work, down)) / (partition->prologue_panels ? 4 : 1) +
           tally.pieces * PIECE_NS;
}

static void consider(struct partition draft, const struct catalogue *catalogue,
                     struct choice choice, struct partition *best)
{
    double max_panels =
        fmin(MAX_PANELS, worthwhile_pieces(draft.call, draft.roles, &catalogue->target));

    for (uint64_t panels = 1; (double)panels <= max_panels; panels *= 2) {
        struct partition partition = draft;

        if (!divide(&partition, panels, &catalogue->target))
            continue;
        partition.estimate_ns = estimate_ns(&partition, catalogue, choice);
        if (partition.estimate_ns < best->estimate_ns)
            *best = partition;
    }
}

bool partition_choose(const struct call *call, const struct catalogue *catalogue,
                      struct choice choice, struct partition *partition)
{
    uint64_t roles = roles_to_stage(call);

    if (!catalogue->target.staging_bytes || call->problem.op != GEMMD_OP_MATMUL || call->next ||
        worthwhile_pieces(call, roles, &catalogue->target) < 1 || !can_be_staged(call, roles))
        return false;

    /* In a tie the first wins, whose pieces of D are whole lines. */
    enum axis along = lies_by_columns(&call->operands[GEMMD_ROLE_D].tensor) ? AXIS_M : AXIS_N;
    enum axis across = along == AXIS_M ? AXIS_N : AXIS_M;
    partition->estimate_ns = INFINITY;
    consider((struct partition){call, roles, along, across}, catalogue, choice, partition);
    consider((struct partition){call, roles, across, along}, catalogue, choice, partition);
    if (call->problem.batch > 1)
        consider((struct partition){call, roles, along, AXIS_BATCH}, catalogue, choice, partition);
    return isfinite(partition->estimate_ns);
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
