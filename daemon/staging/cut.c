#include "daemon/staging/cut.h"

#include "daemon/staging/layout.h"
#include "proto/base/util.h"

#define REGION_ALIGNMENT 256

uint64_t cut_length(const struct cut *cut, enum axis axis)
{
    return whole_window(cut->call).spans[axis].count;
}

static uint64_t prologue_length(const struct cut *cut)
{
    return min_u64(cut->prologue_panels * cut->streamed_panel, cut_length(cut, cut->streamed));
}

struct window cut_window(const struct cut *cut, uint64_t stationary_count, uint64_t streamed_count)
{
    struct window window = whole_window(cut->call);

    window.spans[AXIS_BATCH].count = window.spans[AXIS_OUTER].count = 1;
    window.spans[cut->stationary].count = stationary_count;
    window.spans[cut->streamed].count = streamed_count;
    return window;
}

static struct operand packed_part(const struct cut *cut, gemmd_role role,
                                  const struct window *window, uint64_t address)
{
    struct operand part = operand_in_window(cut->call, role, &cut->call->operands[role], window);

    return packed_like(&part, address);
}

static uint64_t packed_bytes(const struct cut *cut, gemmd_role role, struct window window)
{
    return round_up(packed_part(cut, role, &window, 0).extent_bytes, REGION_ALIGNMENT);
}

static struct window stay_window(const struct cut *cut, const struct region *region)
{
    return cut_window(cut, cut->block,
                      region->follows_streamed ? prologue_length(cut)
                                               : cut_length(cut, cut->streamed));
}

static struct region measure_region(const struct cut *cut, gemmd_role role)
{
    bool is_output = cut->call->output_roles & ROLE_BIT(role);
    struct region region = {is_output || operand_follows(cut->call, role, cut->stationary),
                            is_output || operand_follows(cut->call, role, cut->streamed)};
    bool follows_both = region.follows_stationary && region.follows_streamed;

    if (!region.follows_streamed || (!follows_both && cut->prologue_panels))
        region.stay_bytes = packed_bytes(cut, role, stay_window(cut, &region));
    if (region.follows_streamed)
        region.buffer_bytes =
            packed_bytes(cut, role, cut_window(cut, cut->block, cut->streamed_panel));
    if (follows_both && cut->prologue_panels)
        region.buffer_bytes = max_u64(
            region.buffer_bytes,
            packed_bytes(cut, role, cut_window(cut, cut->stationary_panel, prologue_length(cut))));
    return region;
}

uint64_t cut_lay_out(struct cut *cut)
{
    uint64_t end = MAXIMA_BYTES;

    FOR_EACH_ROLE_IN(role, cut->roles) {
        struct region *region = &cut->regions[role];

        *region = measure_region(cut, role);
        region->stay_offset = end;
        region->buffer_offset = end + region->stay_bytes;
        end = region->buffer_offset + PIECE_BUFFERS * region->buffer_bytes;
    }
    return end;
}

bool cut_uses_buffer(const struct cut *cut, gemmd_role role, const struct cut_piece *piece)
{
    const struct region *region = &cut->regions[role];

    return region->follows_streamed &&
           (region->follows_stationary ||
            piece->window.spans[cut->streamed].start >= prologue_length(cut));
}

struct operand cut_staged_part(const struct cut *cut, gemmd_role role,
                               const struct cut_piece *piece, unsigned number,
                               uint64_t staging_address)
{
    const struct region *region = &cut->regions[role];
    struct window window = piece->window;

    if (cut_uses_buffer(cut, role, piece))
        return packed_part(cut, role, &window,
                           staging_address + region->buffer_offset +
                               number % PIECE_BUFFERS * region->buffer_bytes);

    struct window all = stay_window(cut, region);
    struct operand staying = packed_part(cut, role, &all, staging_address + region->stay_offset);
    window.spans[cut->stationary].start -= piece->block_start;
    return operand_in_window(cut->call, role, &staying, &window);
}

struct walk {
    const struct cut *cut;
    bool (*visit)(const struct cut_piece *piece, void *context);
    void *context;
};

static struct span next_panel(uint64_t *arrived, uint64_t panel, uint64_t length)
{
    struct span span = {*arrived, min_u64(panel, length - *arrived)};

    *arrived += span.count;
    return span;
}

static bool walk_block(const struct walk *walk, struct window window, struct span block)
{
    const struct cut *cut = walk->cut;
    uint64_t length = cut_length(cut, cut->streamed), prologue = prologue_length(cut),
             stationary = 0, streamed = 0;

    while (stationary < block.count || streamed < length) {
        bool stationary_is_behind =
            streamed >= prologue ||
            (double)stationary * (double)prologue <= (double)streamed * (double)block.count;
        struct cut_piece piece = {window, block.start,
                                  stationary < block.count && stationary_is_behind};
        struct span *spans = piece.window.spans;

        piece.brings_streamed = !piece.brings_stationary || streamed == 0;
        spans[cut->stationary] = piece.brings_stationary
                                     ? next_panel(&stationary, cut->stationary_panel, block.count)
                                     : (struct span){0, stationary};
        spans[cut->streamed] = piece.brings_streamed
                                   ? next_panel(&streamed, cut->streamed_panel, length)
                                   : (struct span){0, streamed};
        spans[cut->stationary].start += block.start;
        if (!walk->visit(&piece, walk->context))
            return false;
    }
    return true;
}

static bool walk_matrix(const struct walk *walk, uint64_t batch, uint64_t outer)
{
    const struct cut *cut = walk->cut;
    uint64_t length = cut_length(cut, cut->stationary);
    struct window window = cut_window(cut, 0, 0);

    window.spans[AXIS_BATCH].start = batch;
    window.spans[AXIS_OUTER].start = outer;
    for (uint64_t done = 0; done < length;)
        if (!walk_block(walk, window, next_panel(&done, cut->block, length)))
            return false;
    return true;
}

bool cut_walk(const struct cut *cut, bool (*visit)(const struct cut_piece *piece, void *context),
              void *context)
{
    uint64_t batches = cut->streamed == AXIS_BATCH ? 1 : cut_length(cut, AXIS_BATCH);
    struct walk walk = {cut, visit, context};

    for (uint64_t outer = 0; outer < cut_length(cut, AXIS_OUTER); outer++)
        for (uint64_t batch = 0; batch < batches; batch++)
            if (!walk_matrix(&walk, batch, outer))
                return false;
    return true;
}
