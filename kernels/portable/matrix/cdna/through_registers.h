// The ping-pong mainloop of gfx90a and gfx942. Their LDS holds one step, so the next waits in
// registers. A step has four phases of moving data, each followed by a quarter of the multiplying:
//
//   phase   loads from memory   reads from LDS       writes to LDS
//   0       the next B          A's first half
//   1       the next A          B's second half
//   2                           A's second half      the next B
//   3                           the next B's first   the next A
//
// The second group does each of these one barrier after the first. So whatever a phase writes, both
// groups have read by the phase before, and neither reads until the phase after.
#ifndef KERNELS_PORTABLE_MATRIX_CDNA_THROUGH_REGISTERS_H
#define KERNELS_PORTABLE_MATRIX_CDNA_THROUGH_REGISTERS_H

#include "kernels/portable/matrix/cdna/phases.h"

namespace
{

constexpr uint32_t PANEL_BYTES = PINGPONG_SIDE * PINGPONG_STEP_BYTES;
constexpr uint32_t SQUARE_BYTES = MATRIX_SIDE * PINGPONG_STEP_BYTES;
constexpr uint32_t LINE_CHUNKS = PINGPONG_STEP_BYTES / CHUNK_BYTES;

constexpr int SHARED_BYTES = 2 * PANEL_BYTES;

// The line that a row of LDS holds. Two squares then give a lane eight neighbours in D, and the
// eight lines of an MN-major chunk need only four addresses.
KERNEL_INLINE constexpr uint32_t line_of_row(uint32_t row)
{
    return row / 32 * 32 + row / 4 % 4 * 8 + row / 16 % 2 * 4 + row % 4;
}

// Chunks change places within a row, so that neither reads nor writes meet in a bank.
KERNEL_INLINE uint32_t offset_in_panel(uint32_t row, uint32_t byte)
{
    return row * PINGPONG_STEP_BYTES + (byte ^ (row % 8 ^ row / 8 % 2 * 2) * CHUNK_BYTES);
}

// In an MN-major operand, which has 16 bits, a thread has eight lines at four neighbouring k.
KERNEL_INLINE Spot spot_of(bool is_mn_major, uint32_t thread, int chunk)
{
    if (is_mn_major)
        return {thread / 128 * 64 + thread / 16 % 2 * 32 + thread % 4 * 8,
                thread / 32 % 4 * 16 + thread / 4 % 4 * 4 + chunk};
    return {line_of_row(thread / LINE_CHUNKS + chunk * CDNA_THREADS / LINE_CHUNKS),
            thread % LINE_CHUNKS * CHUNK_BYTES};
}

// Where a thread writes its chunks. A K-major operand needs only the first.
struct Targets {
    uint32_t at[4];
};

KERNEL_INLINE Targets targets_of(bool is_mn_major, Side side)
{
    const uint32_t thread = opaque(thread_id());
    const Spot spot = spot_of(true, thread, 0);
    Targets targets;

    FOR_EACH_INDEX(i, 4)
        targets.at[i] =
            side * PANEL_BYTES +
            (is_mn_major
                 ? offset_in_panel(spot.line / 32 * 32 + spot.line / 8 % 4 * 4 + i, 2 * spot.depth)
                 : offset_in_panel(thread / LINE_CHUNKS, thread % LINE_CHUNKS * CHUNK_BYTES));
    // Else the compiler adds the side's offset in the mainloop.
    for (uint32_t &at : targets.at)
        at = is_mn_major ? opaque(at) : at;
    return targets;
}

KERNEL_INLINE void write_step(bool is_mn_major, const Chunk (&chunks)[STEP_CHUNKS],
                              const Targets &targets, char *shared)
{
    if (!is_mn_major) {
        FOR_EACH_INDEX(i, STEP_CHUNKS)
            write_shared(shared + targets.at[0] + i * CDNA_THREADS * CHUNK_BYTES, chunks[i]);
        return;
    }
    FOR_EACH_INDEX(line, 8)
        write_shared(shared + targets.at[line % 4] + line / 4 * SQUARE_BYTES,
                     Pair{halves_of(chunks[0][line / 2], chunks[1][line / 2], line % 2),
                          halves_of(chunks[2][line / 2], chunks[3][line / 2], line % 2)});
}

// That transposition takes as many vector instructions as a step may have. So if both operands are
// MN-major, A's elements are written to LDS one at a time instead, which takes none. Every other 16
// lanes then have their two pairs of k in the other order, so that 32 lanes reach all the banks.
KERNEL_INLINE bool swaps_pairs()
{
    return lane_id() / 16 % 2;
}

KERNEL_INLINE Offsets with_pairs_swapped(const Offsets &offsets)
{
    const bool swaps = swaps_pairs();
    Offsets swapped;

    FOR_EACH_INDEX(i, STEP_CHUNKS)
        swapped.of[i] = swaps ? opaque(offsets.of[i ^ 2]) : opaque(offsets.of[i]);
    return swapped;
}

KERNEL_INLINE Targets targets_of_pair(Targets targets, int pair)
{
    for (uint32_t &at : targets.at)
        at = opaque(at + (pair ^ swaps_pairs()) * sizeof(uint32_t));
    return targets;
}

KERNEL_INLINE void write_elements(const Chunk (&chunks)[STEP_CHUNKS], const Targets (&pairs)[2],
                                  char *shared)
{
    FOR_EACH_INDEX(i, STEP_CHUNKS) {
        FOR_EACH_INDEX(line, 8)
            write_shared(shared + pairs[i / 2].at[line % 4] + line / 4 * SQUARE_BYTES +
                             i % 2 * sizeof(uint16_t),
                         (uint16_t)(chunks[i][line / 2] >> line % 2 * 16));
        // Else the compiler joins neighbours in registers after all.
        keep_order();
    }
}

KERNEL_INLINE void load_step(Source &source, const Offsets &offsets, bool exists,
                             Chunk (&chunks)[STEP_CHUNKS])
{
    const Buffer buffer = next_step_of(source, exists);

    FOR_EACH_INDEX(i, STEP_CHUNKS)
        chunks[i] = buffer_load(buffer, offsets.of[i]);
    source.address += source.step_bytes;
    keep_order();
}

// Where a lane reads each half of a step, in its wave's first square.
struct Reader {
    uint32_t at[2];
};

KERNEL_INLINE Reader reader_of(Side side)
{
    const uint32_t lane = lane_id(), byte = lane / MATRIX_SIDE * CHUNK_BYTES;
    const uint32_t row =
        (side == SIDE_A ? group_id() : wave_id() % WAVES_ACROSS) * WAVE_LINES + lane % MATRIX_SIDE;

    return {{side * PANEL_BYTES + offset_in_panel(row, byte),
             side * PANEL_BYTES + offset_in_panel(row, byte + SLICE_BYTES)}};
}

template <int FIRST, int COUNT>
KERNEL_INLINE void read_squares(const char *panel, const Reader &reader, Fragments &fragments)
{
    FOR_EACH_INDEX(i, COUNT)
        FOR_EACH_INDEX(half, 2)
            read_shared(fragments.of[FIRST + i][half],
                        panel + reader.at[half] + (FIRST + i) * SQUARE_BYTES);
    keep_order();
}

struct Pipeline {
    Source a, b;
    uint32_t steps;
};

KERNEL_INLINE void start_pipeline(Pipeline &pipeline, const Chunk (&a)[STEP_CHUNKS],
                                  const Chunk (&b)[STEP_CHUNKS], char *shared)
{
    write_step(pipeline.a.is_mn_major, a, targets_of(pipeline.a.is_mn_major, SIDE_A), shared);
    write_step(pipeline.b.is_mn_major, b, targets_of(pipeline.b.is_mn_major, SIDE_B), shared);
}

template <typename L>
KERNEL_INLINE void run_steps(Pipeline pipeline, char *shared, Accumulators &acc)
{
    constexpr int HALF = SQUARES / 2;
    constexpr bool BY_ELEMENTS = L::A_IS_MN_MAJOR && L::B_IS_MN_MAJOR;
    const Targets a_targets = targets_of(L::A_IS_MN_MAJOR, SIDE_A),
                  b_targets = targets_of(L::B_IS_MN_MAJOR, SIDE_B);
    const Targets a_pairs[] = {BY_ELEMENTS ? targets_of_pair(a_targets, 0) : a_targets,
                               BY_ELEMENTS ? targets_of_pair(a_targets, 1) : a_targets};
    const Offsets in_a = offsets_in(pipeline.a, L::A_IS_MN_MAJOR);
    const Offsets a_offsets = BY_ELEMENTS ? with_pairs_swapped(in_a) : in_a,
                  b_offsets = offsets_in(pipeline.b, L::B_IS_MN_MAJOR);
    const Reader a_reader = reader_of(SIDE_A), b_reader = reader_of(SIDE_B);
    Chunk next_a[STEP_CHUNKS], next_b[STEP_CHUNKS];
    Fragments a, b;

    read_squares<0, HALF>(shared, b_reader, b);
    NO_UNROLL
    do {
        load_step(pipeline.b, b_offsets, pipeline.steps > 1, next_b);
        read_squares<0, SQUARES>(shared, a_reader, a);
        multiplying_phase<L, 0, HALF>(a, b, acc[0]);

        load_step(pipeline.a, a_offsets, pipeline.steps > 1, next_a);
        read_squares<HALF, HALF>(shared, b_reader, b);
        multiplying_phase<L, HALF, HALF>(a, b, acc[0]);

        read_squares<0, SQUARES>(shared + HALF_LINES * PINGPONG_STEP_BYTES, a_reader, a);
        write_step(L::B_IS_MN_MAJOR, next_b, b_targets, shared);
        multiplying_phase<L, 0, HALF>(a, b, acc[1]);

        read_squares<0, HALF>(shared, b_reader, b);
        if constexpr (BY_ELEMENTS)
            write_elements(next_a, a_pairs, shared);
        else
            write_step(L::A_IS_MN_MAJOR, next_a, a_targets, shared);
        multiplying_phase<L, HALF, HALF>(a, b, acc[1]);
    } while (--pipeline.steps);
}

} // namespace

#endif
