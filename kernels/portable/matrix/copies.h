// Panels for a chip that copies from memory to shared memory without registers. Such a panel lies
// as its operand does: each of its rows is a line or, across k, one k of every line.
#ifndef KERNELS_PORTABLE_MATRIX_COPIES_H
#define KERNELS_PORTABLE_MATRIX_COPIES_H

#include "kernels/portable/matrix/panel.h"

namespace
{

// The block copies one patch at a time, with a chunk for each thread.
template <typename P, bool IS_ACROSS_> struct CopiedPanel : P {
    static constexpr bool IS_MN_MAJOR = IS_ACROSS_;
    static constexpr uint32_t ROWS = IS_MN_MAJOR ? P::DEPTH : P::LINES, ROW_BYTES = P::BYTES / ROWS;
    static constexpr uint32_t PATCH_BYTES = ROW_BYTES < BANKS_BYTES ? ROW_BYTES : BANKS_BYTES;
    static constexpr uint32_t ABREAST = PATCH_BYTES / CHUNK_BYTES;
    static constexpr uint32_t PATCH_ROWS = P::THREADS / ABREAST,
                              ROW_PATCHES = ROW_BYTES / PATCH_BYTES;

    static_assert(ROWS % PATCH_ROWS == 0, "whole patches fill it");
    static_assert(PATCH_ROWS % SWIZZLE_LINES == 0,
                  "they are evenly spaced in a swizzled operand too");
};

// Chunks change places, so that one chunk of eight neighbouring rows lies in different banks.
template <typename C> KERNEL_INLINE constexpr uint32_t copied_offset(Coord coord)
{
    return (coord.row * C::ROW_BYTES + coord.col) ^
           coord.row % 8 * C::PATCH_BYTES / BANKS_BYTES * CHUNK_BYTES;
}

// The line and the k of a row and a byte of it.
template <typename C> KERNEL_INLINE constexpr place place_of(Coord coord)
{
    const uint32_t element = coord.col / C::ELEMENT_BYTES;

    return {C::IS_MN_MAJOR ? element : coord.row, C::IS_MN_MAJOR ? coord.row : element, 0, 0};
}

// How a thread copies its chunks of each panel of one tile.
struct Copier {
    uint64_t from, step_bytes;
    uint32_t down_bytes, right_bytes; // from patch to patch in memory
    int lines_left;                   // from that of its first chunk
    uint32_t to;
};

template <typename C>
KERNEL_INLINE Copier copier_of(const tensor &input, const Loader &loader, uint32_t lines,
                               uint32_t step)
{
    const uint32_t thread = opaque(thread_id());
    const Coord own = {thread / C::ABREAST, thread % C::ABREAST * CHUNK_BYTES};

    return {loader.start + step * loader.step_bytes + bytes_to<C>(input, place_of<C>(own)),
            loader.step_bytes,
            (uint32_t)bytes_to<C>(input, place_of<C>({C::PATCH_ROWS, 0})),
            (uint32_t)bytes_to<C>(input, place_of<C>({0, C::PATCH_BYTES})),
            (int)lines - (int)place_of<C>(own).row,
            copied_offset<C>(own)};
}

// Starts the copies of the next step, if there is one. Lines past the last keep what they held, and
// their accumulators are dropped.
template <typename C> KERNEL_INLINE void start_copies(Copier &copier, bool has_step, char *panel)
{
    const int lines_left = has_step ? copier.lines_left : 0;

    FOR_EACH_INDEX(i, C::THREAD_CHUNKS) {
        const uint32_t down = i / C::ROW_PATCHES, right = i % C::ROW_PATCHES;
        const Coord patch = {down * C::PATCH_ROWS, right * C::PATCH_BYTES};
        const uint64_t from = copier.from + uint64_t{opaque(copier.down_bytes)} * down +
                              uint64_t{opaque(copier.right_bytes)} * right;

        start_chunk_copy_if((int)place_of<C>(patch).row < lines_left,
                            panel + copier.to + copied_offset<C>(patch), from);
    }
    copier.from += copier.step_bytes;
}

// Where this lane reads its first operand.
template <typename C> KERNEL_INLINE uint32_t copied_read_offset(Side side, uint32_t wave_line)
{
    const uint32_t lane = thread_id() % LANES;
    const Coord coord =
        C::IS_MN_MAJOR ? transposed_operand_coord(side, lane) : operand_coord(side, lane);

    if (C::IS_MN_MAJOR)
        return copied_offset<C>({coord.row, coord.col + wave_line * C::ELEMENT_BYTES});
    return copied_offset<C>({coord.row + wave_line, coord.col});
}

template <typename C>
KERNEL_INLINE Operand read_operand(const char *panel, uint32_t first, uint32_t square,
                                   uint32_t slice)
{
    const uint32_t line = square * MATRIX_SIDE, byte = slice * SLICE_BYTES;

    if (C::IS_MN_MAJOR)
        return load_transposed_operand(
            panel,
            moved_by(first, copied_offset<C>({byte / C::ELEMENT_BYTES, line * C::ELEMENT_BYTES})));
    return load_operand(panel, moved_by(first, copied_offset<C>({line, byte})));
}

} // namespace

#endif
