#include "daemon/staging/partition.h"

#include "daemon/staging/layout.h"
#include "proto/base/util.h"

#define REGION_ALIGNMENT 256

uint64_t partition_length(const struct partition *partition, enum axis axis)
{
    return whole_window(partition->call).spans[axis].count;
}

static uint64_t prologue_length(const struct partition *partition)
{
    return min_u64(partition->prologue_panels * partition->streamed_panel,
                   partition_length(partition, partition->streamed));
}

struct window partition_window(const struct partition *partition, uint64_t stationary_count,
                               uint64_t streamed_count)
{
    struct window window = whole_window(partition->call);

    window.spans[AXIS_BATCH].count = window.spans[AXIS_OUTER].count = 1;
    window.spans[partition->stationary].count = stationary_count;
    window.spans[partition->streamed].count = streamed_count;
    return window;
}

static struct operand packed_part(const struct partition *partition, gemmd_role role,
                                  const struct window *window, uint64_t address)
{
    struct operand part =
        operand_in_window(partition->call, role, &partition->call->operands[role], window);

    return packed_like(&part, address);
}

static uint64_t packed_bytes(const struct partition *partition, gemmd_role role,
                             struct window window)
{
    return round_up(packed_part(partition, role, &window, 0).extent_bytes, REGION_ALIGNMENT);
}

static struct window stay_window(const struct partition *partition, const struct region *region)
{
    return partition_window(partition, partition->block,
                            region->follows_streamed
                                ? prologue_length(partition)
                                : partition_length(partition, partition->streamed));
}

static struct region measure_region(const struct partition *partition, gemmd_role role)
{
    bool is_output = partition->call->output_roles & ROLE_BIT(role);
    struct region region = {
        is_output || operand_follows(partition->call, role, partition->stationary),
        is_output || operand_follows(partition->call, role, partition->streamed)};
    bool follows_both = region.follows_stationary && region.follows_streamed;

    if (!region.follows_streamed || (!follows_both && partition->prologue_panels))
        region.stay_bytes = packed_bytes(partition, role, stay_window(partition, &region));
    if (region.follows_streamed)
        region.buffer_bytes =
            packed_bytes(partition, role,
                         partition_window(partition, partition->block, partition->streamed_panel));
    if (follows_both && partition->prologue_panels)
        region.buffer_bytes =
            max_u64(region.buffer_bytes,
                    packed_bytes(partition, role,
                                 partition_window(partition, partition->stationary_panel,
                                                  prologue_length(partition))));
    return region;
}

uint64_t partition_lay_out(struct partition *partition)
{
    uint64_t end = MAXIMA_BYTES;

    FOR_EACH_ROLE_IN(role, partition->roles) {
        struct region *region = &partition->regions[role];

        *region = measure_region(partition, role);
        region->stay_offset = end;
        region->buffer_offset = end + region->stay_bytes;
        end = region->buffer_offset + PIECE_BUFFERS * region->buffer_bytes;
    }
    return end;
}

uint64_t partition_roles_following(const struct partition *partition, bool stationary,
                                   bool streamed)
{
    uint64_t roles = 0;

    FOR_EACH_ROLE_IN(role, partition->roles) {
        if (partition->regions[role].follows_stationary == stationary &&
            partition->regions[role].follows_streamed == streamed)
            roles |= ROLE_BIT(role);
    }
    return roles;
}

bool partition_uses_buffer(const struct partition *partition, gemmd_role role,
                           const struct partition_piece *piece)
{
    const struct region *region = &partition->regions[role];

    return region->follows_streamed &&
           (region->follows_stationary ||
            piece->window.spans[partition->streamed].start >= prologue_length(partition));
}

struct operand partition_staged_operand(const struct partition *partition, gemmd_role role,
                                        const struct partition_piece *piece, unsigned number,
                                        uint64_t staging_address)
{
    const struct region *region = &partition->regions[role];
    struct window window = piece->window;

    if (partition_uses_buffer(partition, role, piece))
        return packed_part(partition, role, &window,
                           staging_address + region->buffer_offset +
                               number % PIECE_BUFFERS * region->buffer_bytes);

    struct window all = stay_window(partition, region);
    struct operand staying =
        packed_part(partition, role, &all, staging_address + region->stay_offset);
    window.spans[partition->stationary].start -= piece->block_start;
    return operand_in_window(partition->call, role, &staying, &window);
}

struct walk {
    const struct partition *partition;
    bool (*visit)(const struct partition_piece *piece, void *context);
    void *context;
};

static struct span next_panel(uint64_t *arrived, uint64_t panel, uint64_t length)
{
    struct span span = {*arrived, min_u64(panel, length - *arrived)};

    *arrived += span.count;
    return span;
}

/* What one step along the stationary axis, or else the streamed one, brings of what stays. */
static double staying_bytes_per_step(const struct partition *partition, bool stationary)
{
    uint64_t bytes = 0;

    FOR_EACH_ROLE_IN(role, partition_roles_following(partition, stationary, !stationary))
        bytes += partition->regions[role].stay_bytes;
    return (double)bytes /
           (double)max_u64(stationary ? partition->block : prologue_length(partition), 1);
}

/* The axis that has had fewer bytes goes next, since its panel allows the most work for a byte. */
static bool walk_block(const struct walk *walk, struct window window, struct span block)
{
    const struct partition *partition = walk->partition;
    uint64_t length = partition_length(partition, partition->streamed),
             prologue = prologue_length(partition), stationary = 0, streamed = 0;
    double stationary_step_bytes = staying_bytes_per_step(partition, true),
           streamed_step_bytes = staying_bytes_per_step(partition, false);

    while (stationary < block.count || streamed < length) {
        bool stationary_is_behind =
            streamed >= prologue ||
            (double)stationary * stationary_step_bytes <= (double)streamed * streamed_step_bytes;
        struct partition_piece piece = {window, block.start,
                                        stationary < block.count && stationary_is_behind};
        struct span *spans = piece.window.spans;

        piece.brings_streamed = !piece.brings_stationary || streamed == 0;
        spans[partition->stationary] =
            piece.brings_stationary
                ? next_panel(&stationary, partition->stationary_panel, block.count)
                : (struct span){0, stationary};
        spans[partition->streamed] = piece.brings_streamed
                                         ? next_panel(&streamed, partition->streamed_panel, length)
                                         : (struct span){0, streamed};
        spans[partition->stationary].start += block.start;
        if (!walk->visit(&piece, walk->context))
            return false;
    }
    return true;
}

static bool walk_matrix(const struct walk *walk, uint64_t batch, uint64_t outer)
{
    const struct partition *partition = walk->partition;
    uint64_t length = partition_length(partition, partition->stationary);
    struct window window = partition_window(partition, 0, 0);

    window.spans[AXIS_BATCH].start = batch;
    window.spans[AXIS_OUTER].start = outer;
    for (uint64_t done = 0; done < length;)
        if (!walk_block(walk, window, next_panel(&done, partition->block, length)))
            return false;
    return true;
}

bool partition_walk(const struct partition *partition,
                    bool (*visit)(const struct partition_piece *piece, void *context),
                    void *context)
{
    uint64_t batches =
        partition->streamed == AXIS_BATCH ? 1 : partition_length(partition, AXIS_BATCH);
    struct walk walk = {partition, visit, context};

    for (uint64_t outer = 0; outer < partition_length(partition, AXIS_OUTER); outer++)
        for (uint64_t batch = 0; batch < batches; batch++)
            if (!walk_matrix(&walk, batch, outer))
                return false;
    return true;
}
