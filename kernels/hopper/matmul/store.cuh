// From a warp's registers to D or aux. The values pass through a staging buffer in shared memory,
// 128 bytes of each row at a time, and leave it by a TMA store where they can.
#ifndef KERNELS_HOPPER_MATMUL_STORE_CUH
#define KERNELS_HOPPER_MATMUL_STORE_CUH

#include "kernels/hopper/matmul/pipeline.cuh"

// A warp's 16 rows. A thread has two of them, 8 apart, and in each two neighbours out of every 8:
// value i is in row i / 2 % 2 and column i / 4 * 8 + i % 2, counted from its first.
struct WarpTile {
    uint32_t row, col, batch, outer;
    uint32_t rows, cols; // that lie inside D and the tile

    __device__ place origin() const
    {
        return {row, col, batch, outer};
    }
};

// A warp's staging buffers, used in turn.
struct StagingBuffers {
    uint32_t first, current;

    // Waits until TMA has read what the staging buffer last held. Returns its offset.
    __device__ uint32_t acquire(const launch_config &launch) const
    {
        if (launch.staging_buffers == 2)
            asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory");
        else
            drain();
        __syncwarp();
        return first + current * STAGING_BUFFER_BYTES;
    }

    __device__ void commit(const launch_config &launch)
    {
        asm volatile("cp.async.bulk.commit_group;" ::: "memory");
        current = (current + 1) & (launch.staging_buffers - 1);
    }

    __device__ void drain() const
    {
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    }
};

// Each warp that stores comes here when it has, and the last of them signals. One that had nothing
// to do may come before the previous kernel has finished with the counter.
KERNEL_INLINE void signal_end(const end_signal &end, uint32_t warps)
{
    if (!end.signal.address)
        return;
    pdl_wait();
    asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
    __syncwarp();
    if (lane_id() == 0)
        arrive_at_end(end, warps);
}

KERNEL_INLINE uint32_t swizzled(uint32_t row, uint32_t byte)
{
    return row * LINE_BYTES + (byte ^ row % 8 * 16);
}

template <bool AS_BF16> struct SixteenBits {
    static constexpr int BYTES = 2;

    // These take 16 columns, of which the first is the staging buffer's `col`.
    static __device__ void put(uint32_t buffer, uint32_t lane, int col, const float *v, float)
    {
        const uint32_t row = swizzled(lane % 16, lane / 16 * 16) ^ col * BYTES;

        asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                         shared_base() + buffer + row),
                     "r"(pack_pair(AS_BF16, v[0], v[1])), "r"(pack_pair(AS_BF16, v[2], v[3])),
                     "r"(pack_pair(AS_BF16, v[4], v[5])), "r"(pack_pair(AS_BF16, v[6], v[7]))
                     : "memory");
    }
};

template <int BYTES> KERNEL_INLINE char *pair_in(uint32_t buffer, uint32_t lane, int col, int pair)
{
    const uint32_t first = swizzled(lane / 4, lane % 4 * 2 * BYTES);

    return shared_memory + buffer + (first ^ (col + pair / 2 * 8) * BYTES) +
           pair % 2 * 8 * LINE_BYTES;
}

struct ThirtyTwoBits {
    static constexpr int BYTES = 4;

    static __device__ void put(uint32_t buffer, uint32_t lane, int col, const float *v, float)
    {
        FOR_EACH_INDEX(pair, 4)
            *(float2 *)pair_in<BYTES>(buffer, lane, col, pair) = {v[2 * pair], v[2 * pair + 1]};
    }
};

struct E4m3Bits {
    static constexpr int BYTES = 1;

    // The instruction saturates an infinity too, so that is first made a NaN.
    static __device__ void put(uint32_t buffer, uint32_t lane, int col, const float *v, float scale)
    {
        FOR_EACH_INDEX(pair, 4) {
            const float low = v[2 * pair] * scale, high = v[2 * pair + 1] * scale;
            uint16_t codes;

            asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;"
                : "=h"(codes)
                : "f"(fmaf(high, 0, high)), "f"(fmaf(low, 0, low)));
            *(uint16_t *)pair_in<BYTES>(buffer, lane, col, pair) = codes;
        }
    }
};

// Registers cannot be indexed, so this branches to the code for the staging buffer that starts at
// `col`.
template <typename Format, int COUNT>
KERNEL_INLINE void fill_as(uint32_t buffer, uint32_t col, const float (&values)[COUNT], float scale)
{
    constexpr int WIDTH = LINE_BYTES / Format::BYTES;
    const uint32_t lane = lane_id();

    FOR_EACH_INDEX(candidate, (2 * COUNT + WIDTH - 1) / WIDTH) {
        if (col != candidate * WIDTH)
            continue;
        FOR_EACH_INDEX(i, WIDTH / 16)
            if (candidate * WIDTH + i * 16 < 2 * COUNT)
                Format::put(buffer, lane, i * 16, values + candidate * WIDTH / 2 + i * 8, scale);
    }
}

template <int COUNT>
KERNEL_INLINE void fill_buffer(gemmd_type type, uint32_t buffer, uint32_t col,
                               const float (&values)[COUNT], float scale)
{
    if (type == GEMMD_BF16)
        fill_as<SixteenBits<true>>(buffer, col, values, scale);
    else if (type == GEMMD_F16)
        fill_as<SixteenBits<false>>(buffer, col, values, scale);
    else if (type == GEMMD_E4M3)
        fill_as<E4m3Bits>(buffer, col, values, scale);
    else
        fill_as<ThirtyTwoBits>(buffer, col, values, scale);
}

template <typename Grain>
KERNEL_INLINE void copy_out_in(uint32_t buffer, char *to, uint64_t pitch, uint32_t rows,
                               uint32_t bytes)
{
    constexpr uint32_t PER_ROW = LINE_BYTES / sizeof(Grain), LANES = PER_ROW < 32 ? PER_ROW : 32;
    const uint32_t first_row = lane_id() / LANES;

    NO_UNROLL
    for (uint32_t byte = lane_id() % LANES * sizeof(Grain); byte < bytes;
         byte += LANES * sizeof(Grain)) {
        char *next = to + first_row * pitch + byte;

        _Pragma("unroll 4") for (uint32_t row = first_row; row < rows;
                                 row += 32 / LANES, next += 32 / LANES * pitch)
            __stcg((Grain *)next, *(const Grain *)(shared_memory + buffer + swizzled(row, byte)));
    }
}

// TMA cannot store part of a staging buffer, nor to rows that are not aligned.
KERNEL_INLINE void copy_out(uint32_t buffer, char *to, uint64_t pitch, uint32_t rows,
                            uint32_t bytes)
{
    const uint32_t low_bits = uint32_t(uintptr_t(to)) | uint32_t(pitch) | bytes;

    if (low_bits % 16 == 0)
        copy_out_in<uint4>(buffer, to, pitch, rows, bytes);
    else if (low_bits % 8 == 0)
        copy_out_in<uint2>(buffer, to, pitch, rows, bytes);
    else if (low_bits % 4 == 0)
        copy_out_in<uint32_t>(buffer, to, pitch, rows, bytes);
    else if (low_bits % 2 == 0)
        copy_out_in<uint16_t>(buffer, to, pitch, rows, bytes);
    else
        copy_out_in<uint8_t>(buffer, to, pitch, rows, bytes);
}

KERNEL_INLINE void tma_store(const tensor_map &map, const WarpTile &warp_tile, uint32_t col,
                             uint32_t buffer)
{
    fence_async_proxy();
    __syncwarp();
    if (elect_one())
        asm volatile("cp.async.bulk.tensor.4d.global.shared::cta.bulk_group"
                     " [%0, {%1, %2, %3, %4}], [%5];" ::"l"(&map),
                     "r"(warp_tile.col + col), "r"(warp_tile.row), "r"(warp_tile.batch),
                     "r"(warp_tile.outer), "r"(shared_base() + buffer)
                     : "memory");
}

KERNEL_INLINE char *first_byte(const output &to, const WarpTile &warp_tile, uint32_t element_bytes)
{
    return (char *)to.address + warp_tile.row * to.row_bytes + warp_tile.batch * to.batch_bytes +
           warp_tile.outer * to.outer_bytes + uint64_t{warp_tile.col} * element_bytes;
}

// Straight code, since the tensor cores may be waiting. A lane stores 16 bytes of every fourth row.
template <typename Format, int COUNT>
KERNEL_INLINE void store_aligned(const launch_config &launch, const output &to,
                                 const tensor_map &map, fused_op op, const WarpTile &warp_tile,
                                 const float (&values)[COUNT], float scale, StagingBuffers &staging)
{
    constexpr int WIDTH = LINE_BYTES / Format::BYTES;
    const uint32_t row = lane_id() / 8, byte = lane_id() % 8 * 16;
    char *mine = first_byte(to, warp_tile, Format::BYTES) + row * to.row_bytes + byte;

    FOR_EACH_INDEX(index, (2 * COUNT + WIDTH - 1) / WIDTH) {
        if (index * WIDTH >= min(warp_tile.cols, op.end_col))
            break;
        if (index * WIDTH < op.first_col)
            continue;

        const uint32_t buffer = staging.acquire(launch);
        fill_as<Format>(buffer, index * WIDTH, values, scale);
        if (to.uses_tma && (index + 1) * WIDTH <= warp_tile.cols) {
            tma_store(map, warp_tile, index * WIDTH, buffer);
        } else {
            __syncwarp();
            FOR_EACH_INDEX(i, WARP_TILE_ROWS / 4) {
                const uint4 piece =
                    *(const uint4 *)(shared_memory + buffer + swizzled(row + 4 * i, byte));

                if (row + 4 * i < warp_tile.rows &&
                    index * LINE_BYTES + byte < warp_tile.cols * Format::BYTES)
                    __stcg((uint4 *)(mine + 4 * i * to.row_bytes + index * LINE_BYTES), piece);
            }
        }
        staging.commit(launch);
    }
}

// For a tile whose columns fill whole staging buffers. TMA leaves out what lies past D's edge.
template <typename Format, int COUNT>
KERNEL_INLINE void store_by_tma(const launch_config &launch, const tensor_map &map,
                                const WarpTile &warp_tile, const float (&values)[COUNT],
                                StagingBuffers &staging)
{
    constexpr int WIDTH = LINE_BYTES / Format::BYTES;

    FOR_EACH_INDEX(index, 2 * COUNT / WIDTH) {
        if (index > 0 && index * WIDTH >= warp_tile.cols)
            break;

        const uint32_t buffer = staging.acquire(launch);
        fill_as<Format>(buffer, index * WIDTH, values, 1);
        tma_store(map, warp_tile, index * WIDTH, buffer);
        staging.commit(launch);
    }
}

// The commonest epilogue, without the list of fused ops, whose every step would miss a cache in a
// block's first tile.
template <typename Format, int COUNT>
KERNEL_INLINE void store_bare(const launch_config &launch, const gemm_params &gemm,
                              const WarpTile &warp_tile, const float (&values)[COUNT],
                              StagingBuffers &staging)
{
    constexpr int WIDTH = LINE_BYTES / Format::BYTES;
    // Else the compiler keeps the map's address in registers through the mainloop.
    const tensor_map &map = gemm.output_maps[opaque(uint32_t{OUTPUT_D})];

    store_by_tma<Format>(launch, map, warp_tile, values, staging);
    if constexpr (2 * COUNT % WIDTH != 0)
        store_aligned<Format>(launch, gemm.outputs[OUTPUT_D], map,
                              {FUSED_STORE, 0, OUTPUT_D, 2 * COUNT / WIDTH * WIDTH, 2 * COUNT},
                              warp_tile, values, 1, staging);
}

// For a 16-bit D whose columns are contiguous and aligned. A warp has a sector of each column, and
// a lane stores half of one.
template <bool AS_BF16, int COUNT>
KERNEL_INLINE void store_transposed(const output &to, const WarpTile &warp_tile,
                                    const float (&values)[COUNT], uint32_t buffer)
{
    constexpr int PIECE_BYTES = 16 * WARP_TILE_ROWS * 2, PIECES = COUNT / 8;
    constexpr int AT_ONCE = STAGING_BUFFER_BYTES / PIECE_BYTES;
    const uint32_t lane = lane_id(), col = lane / 2, row = lane % 2 * 8;
    // A piece is four squares of 8 x 8, each of which stmatrix writes a column at a time.
    const uint32_t written = shared_base() + buffer + lane * 16;
    const char *read = shared_memory + buffer + (col / 8 * 16 + row + col % 8) * 16;
    const int cols_left = row < warp_tile.rows ? int(warp_tile.cols - col) : 0;
    char *next = (char *)to.address + (warp_tile.col + col) * to.row_bytes +
                 warp_tile.batch * to.batch_bytes + warp_tile.outer * to.outer_bytes +
                 uint64_t{warp_tile.row + row} * 2;

    FOR_EACH_INDEX(round, (PIECES + AT_ONCE - 1) / AT_ONCE) {
        FOR_EACH_INDEX(i, min(AT_ONCE, PIECES - round * AT_ONCE)) {
            const float *v = values + (round * AT_ONCE + i) * 8;

            asm volatile(
                "stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                    written + i * PIECE_BYTES),
                "r"(pack_pair(AS_BF16, v[0], v[1])), "r"(pack_pair(AS_BF16, v[2], v[3])),
                "r"(pack_pair(AS_BF16, v[4], v[5])), "r"(pack_pair(AS_BF16, v[6], v[7]))
                : "memory");
        }
        __syncwarp();
        FOR_EACH_INDEX(i, min(AT_ONCE, PIECES - round * AT_ONCE)) {
            const uint4 piece = *(const uint4 *)(read + i * PIECE_BYTES);

            if ((round * AT_ONCE + i) * 16 < cols_left)
                __stcg((uint4 *)next, piece);
            next += 16 * to.row_bytes;
        }
        __syncwarp();
    }
}

template <int COUNT>
KERNEL_INLINE void store_unaligned(const launch_config &launch, const output &to,
                                   const WarpTile &warp_tile, const float (&values)[COUNT],
                                   float scale, StagingBuffers &staging)
{
    const uint32_t shift =
        to.type == GEMMD_E4M3 ? 0 : 2 - (to.type == GEMMD_F16 || to.type == GEMMD_BF16);
    const uint32_t width = LINE_BYTES >> shift;
    char *first = first_byte(to, warp_tile, 1 << shift);

    NO_UNROLL
    for (uint32_t col = 0; col < warp_tile.cols; col += width, first += LINE_BYTES) {
        const uint32_t buffer = staging.acquire(launch);

        // Else the compiler scales all the values ahead of the loop, and runs out of registers.
        asm volatile("" : "+f"(scale));
        fill_buffer(to.type, buffer, col, values, scale);
        __syncwarp();
        copy_out(buffer, first, to.row_bytes, warp_tile.rows,
                 min(warp_tile.cols - col, width) << shift);
    }
}

// Only E4M3 takes the scale, and only an aligned output a range of columns.
template <int COUNT>
KERNEL_INLINE void store_warp_tile(const launch_config &launch, const gemm_params &gemm,
                                   fused_op op, const WarpTile &warp_tile,
                                   const float (&values)[COUNT], float scale,
                                   StagingBuffers &staging)
{
    const output &to = gemm.outputs[op.output];
    const tensor_map &map = gemm.output_maps[op.output];

    if constexpr (CAN_SWAP(2 * COUNT)) {
        if (to.is_transposed && to.type == GEMMD_BF16)
            return store_transposed<true>(to, warp_tile, values, staging.acquire(launch));
        if (to.is_transposed)
            return store_transposed<false>(to, warp_tile, values, staging.acquire(launch));
    }
    if (!to.is_aligned)
        store_unaligned(launch, to, warp_tile, values, scale, staging);
    else if (to.type == GEMMD_BF16)
        store_aligned<SixteenBits<true>>(launch, to, map, op, warp_tile, values, scale, staging);
    else if (to.type == GEMMD_F16)
        store_aligned<SixteenBits<false>>(launch, to, map, op, warp_tile, values, scale, staging);
    else if (to.type == GEMMD_E4M3)
        store_aligned<E4m3Bits>(launch, to, map, op, warp_tile, values, scale, staging);
    else
        store_aligned<ThirtyTwoBits>(launch, to, map, op, warp_tile, values, scale, staging);
}

#endif
