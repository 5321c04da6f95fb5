// A block's share of a product. For each of its tiles, the producers load k-tiles of A and B while
// the consumers multiply earlier ones. The accumulators then pass through shared memory, so that
// one epilogue, which all threads run, serves every tile and unit and stores whole pieces.
#ifndef KERNELS_HOPPER_RESIDENT_PRODUCT_CUH
#define KERNELS_HOPPER_RESIDENT_PRODUCT_CUH

#include "kernels/hopper/matmul/wgmma.cuh"
#include "kernels/hopper/resident/operands.cuh"

namespace resident
{

// The padding keeps the rows that a warp writes together in different banks.
KERNEL_INLINE float *staged_at(uint32_t tile, uint32_t row, uint32_t col)
{
    return reinterpret_cast<float *>(block_buffer()) + row * (tile + 8) + col;
}

// Likewise for sums that have been rounded to 16 bits already.
KERNEL_INLINE uint16_t *packed_at(uint32_t tile, uint32_t row, uint32_t col)
{
    return reinterpret_cast<uint16_t *>(block_buffer()) + row * (tile + 8) + col;
}

// With no epilogue, the tensor cores' sums are rounded first, which halves what must be staged.
KERNEL_INLINE bool stages_packed(const job &job)
{
    return !job.stage_count && element_bytes(job.d_type) == 2 && job.a_type != GEMMD_F32;
}

// The consumers take a large tile's rows in halves, and a medium tile's columns. The tensor cores
// keep too few bits of a sum of FP8 products, so each k-tile's sum is promoted to f32. There are
// registers for only 64 columns of such sums at a time.
template <int TILE, int BYTES> struct TensorCores {
    static constexpr bool SPLITS_ROWS = TILE == LARGE_TILE, PROMOTES = BYTES == 1;
    static constexpr int COLS = SPLITS_ROWS ? TILE : TILE / 2, COUNT = COLS / 2;
    static constexpr int PARTS = PROMOTES && SPLITS_ROWS ? 2 : 1;
    static constexpr int FIRST_KIND = PROMOTES ? WGMMA_E4M3_E4M3 : WGMMA_F16_KK;
    static constexpr int KINDS = PROMOTES ? 4 : 8;

    uint32_t acc[COUNT] = {};
    const uint32_t warpgroup = warp_id() / WARPGROUP_WARPS;

    template <int KIND, int N>
    static __device__ __forceinline__ void issue(uint32_t (&sums)[N], uint32_t a, uint32_t b)
    {
        wgmma_fence();
        FOR_EACH_INDEX(quarter, WGMMAS_PER_K_TILE)
            wgmma<wgmma_kind(FIRST_KIND + KIND)>(
                sums, smem_descriptor < !PROMOTES && KIND & 2 > (a, quarter),
                smem_descriptor < !PROMOTES && KIND & 1 > (b, quarter), !PROMOTES || quarter > 0);
        wgmma_commit();
        wgmma_wait<0>();
        fence_acc(sums);
    }

    template <int KIND> __device__ __forceinline__ void multiply(uint32_t a, uint32_t b)
    {
        if (SPLITS_ROWS)
            a += warpgroup * M64_BYTES;
        else
            b += warpgroup * COLS * (!PROMOTES && KIND & 1 ? BYTES : K_TILE_BYTES);
        fence_async_proxy();
        if constexpr (PROMOTES) {
            FOR_EACH_INDEX(part, PARTS) {
                uint32_t partial[COUNT / PARTS];

                issue<KIND>(partial, a, b + part * M64_BYTES);
                FOR_EACH_INDEX(i, COUNT / PARTS) {
                    uint32_t &sum = acc[part * COUNT / PARTS + i];

                    sum = bits_of_f32(f32_of_bits(sum) + f32_of_bits(partial[i]));
                }
            }
        } else {
            issue<KIND>(acc, a, b);
        }
    }

    // Each kind of wgmma has a loop of its own, which is found by halving the range of kinds.
    template <int FIRST, int NUMBER>
    __device__ __forceinline__ void run_kind(int kind, Pipeline<TILE> &pipeline, uint32_t k_tiles)
    {
        if constexpr (NUMBER == 1)
            pipeline.consume(k_tiles, [&](uint32_t a, uint32_t b) { multiply<FIRST>(a, b); });
        else if (kind < FIRST + NUMBER / 2)
            run_kind<FIRST, NUMBER / 2>(kind, pipeline, k_tiles);
        else
            run_kind<FIRST + NUMBER / 2, NUMBER / 2>(kind, pipeline, k_tiles);
    }

    // The kinds are numbered as in WGMMA_KIND_LIST.
    __device__ __forceinline__ void run(const job &job, Pipeline<TILE> &pipeline, uint32_t k_tiles)
    {
        const int kind = PROMOTES ? 2 * (job.a_type == GEMMD_E5M2) + (job.b_type == GEMMD_E5M2)
                                  : 4 * (job.a_type == GEMMD_BF16) +
                                        2 * (load_method_in(&job, 0) == COPY_MN_MAJOR) +
                                        (load_method_in(&job, 1) == COPY_MN_MAJOR);

        run_kind<0, KINDS>(__shfl_sync(~0u, kind, 0), pipeline, k_tiles);
    }

    template <bool AS_BF16> __device__ __forceinline__ void pack(uint32_t row, uint32_t col) const
    {
        FOR_EACH_INDEX(pair, COUNT / 2)
            *reinterpret_cast<uint32_t *>(packed_at(TILE, row + pair % 2 * 8, col + pair / 2 * 8)) =
                pack_pair(AS_BF16, f32_of_bits(acc[2 * pair]), f32_of_bits(acc[2 * pair + 1]));
    }

    __device__ __forceinline__ void stage(const job &job) const
    {
        const uint32_t warp = thread_id() / 32, lane = thread_id() % 32;
        const uint32_t row = (SPLITS_ROWS ? warp : warp % WARPGROUP_WARPS) * 16 + lane / 4;
        const uint32_t col = (SPLITS_ROWS ? 0 : warpgroup * COLS) + lane % 4 * 2;

        if (stages_packed(job))
            return job.d_type == GEMMD_BF16 ? pack<true>(row, col) : pack<false>(row, col);
        FOR_EACH_INDEX(pair, COUNT / 2)
            *reinterpret_cast<uint2 *>(staged_at(TILE, row + pair % 2 * 8, col + pair / 2 * 8)) = {
                acc[2 * pair], acc[2 * pair + 1]};
    }
};

// For f32. The consumers form a square, and each has every sixteenth row and column of the tile.
template <int TILE> struct FmaUnits {
    static constexpr int SIDE = 16, EACH = TILE / SIDE;

    float acc[EACH][EACH] = {};
    const uint32_t row = thread_id() / SIDE, col = thread_id() % SIDE;

    static __device__ __forceinline__ float4 read(uint32_t tile, uint32_t line, int chunk, int i)
    {
        return *static_cast<float4 *>(
            __cvta_shared_to_generic(tile + chunk_offset(line, chunk) + i * SIDE * K_TILE_BYTES));
    }

    __device__ __forceinline__ void multiply(uint32_t a, uint32_t b)
    {
#pragma unroll 4
        for (int chunk = 0; chunk < LINE_CHUNKS; chunk++) {
            FOR_EACH_INDEX(i, EACH)
                FOR_EACH_INDEX(j, EACH) {
                    const float4 x = read(a, row, chunk, i), y = read(b, col, chunk, j);

                    acc[i][j] =
                        fmaf(x.w, y.w, fmaf(x.z, y.z, fmaf(x.y, y.y, fmaf(x.x, y.x, acc[i][j]))));
                }
        }
    }

    __device__ __forceinline__ void run(const job &, Pipeline<TILE> &pipeline, uint32_t k_tiles)
    {
        pipeline.consume(k_tiles, [&](uint32_t a, uint32_t b) { multiply(a, b); });
    }

    __device__ __forceinline__ void stage(const job &) const
    {
        FOR_EACH_INDEX(i, EACH)
            FOR_EACH_INDEX(j, EACH)
                *staged_at(TILE, row + i * SIDE, col + j * SIDE) = acc[i][j];
    }
};

// Leaves the tile's sums in shared memory.
template <int TILE, int BYTES> KERNEL_INLINE void multiply_tile(const job &job, const Spot &origin)
{
    const uint32_t warpgroup = warp_id() / WARPGROUP_WARPS;
    Pipeline<TILE> pipeline;

    if (warpgroup >= CONSUMER_THREADS / WARPGROUP_THREADS) {
        const uint32_t is_b = warpgroup % 2, first_row = is_b ? origin.col : origin.row;
        const job_tensor tensor = is_b ? job.b : job.a;

        Producer<TILE, BYTES>{pipeline,
                              is_b * Pipeline<TILE>::OPERAND_BYTES,
                              address_of(tensor, BYTES, {first_row, 0, origin.batch, origin.outer}),
                              tensor.row_stride * BYTES,
                              tensor.col_stride * BYTES,
                              int((is_b ? job.n : job.m) - first_row),
                              job.k}
            .run(load_method_in(&job, is_b));
        return;
    }

    std::conditional_t<BYTES == 4, FmaUnits<TILE>, TensorCores<TILE, BYTES>> unit;
    unit.run(job, pipeline, divide_up(job.k * BYTES, K_TILE_BYTES));
    // The sums take the place of the stages, which the other consumers may still be reading.
    asm volatile("bar.sync 1, %0;" ::"n"(CONSUMER_THREADS) : "memory");
    pipeline.save();
    unit.stage(job);
}

// As run_stage() of kernels/common/epilogue.h.
KERNEL_INLINE void run_job_stage(const job &job, const job_operand &stage, const Spot &spot,
                                 Piece &values)
{
    const stage_kind kind = stage_kind(stage.stage_kind);

    if (kind == STAGE_SCALE) {
        FOR_EACH_INDEX(i, PIECE)
            values.at[i] = stage.multiplier == 0 ? 0 : values.at[i] * stage.multiplier;
    } else if (kind == STAGE_ACTIVATE) {
        activate(job.activation, {job.epilogue.clamp_min, job.epilogue.clamp_max}, values.at,
                 PIECE);
    } else if (kind == STAGE_STORE) {
        store_piece(stage.tensor, stage.type, spot, values);
    } else if (kind != STAGE_ADD || stage.multiplier != 0) {
        const Piece loaded = load_piece(stage.tensor, stage.type, spot);

        FOR_EACH_INDEX(i, PIECE) {
            if (kind == STAGE_ADD)
                values.at[i] += stage.multiplier * loaded.at[i];
            else if (kind == STAGE_MULTIPLY_ALPHA && loaded.at[i] == 0)
                values.at[i] = 0;
            else
                values.at[i] *= loaded.at[i];
        }
    }
}

// A thread's pieces of a tile: one column of them, in every so many rows.
struct TileStore {
    uint32_t tile, col, step, first_row, rows;
    Spot spot;
    uint64_t address;
    bool is_packed, is_plain;

    __device__ __forceinline__ TileStore(const job &job, const Spot &origin) : tile(job.variant)
    {
        const uint32_t shift = __ffs(tile / PIECE) - 1;

        col = (thread_id() & (tile / PIECE - 1)) * PIECE;
        step = RESIDENT_THREADS >> shift;
        first_row = thread_id() >> shift;
        spot = {origin.row + first_row, origin.col + col, origin.batch, origin.outer};
        spot.count = min(job.n - spot.col, PIECE);
        rows = spot.col < job.n ? min(tile, job.m - origin.row) : 0;
        address = address_of(job.d, 2, spot);
        is_packed = stages_packed(job);
        is_plain = is_packed && is_vector(job.d, address | job.d.row_stride * 2, 16, spot);
    }

    __device__ __forceinline__ uint4 packed(uint32_t row) const
    {
        return *reinterpret_cast<uint4 *>(packed_at(tile, row, col));
    }

    __device__ __forceinline__ void copy(uint32_t step_bytes) const
    {
        FOR_EACH_INDEX(i, LARGE_TILE * LARGE_TILE / PIECE / RESIDENT_THREADS)
            if (first_row + i * step < rows)
                __stcg(reinterpret_cast<uint4 *>(address + i * step_bytes),
                       packed(first_row + i * step));
    }

    __device__ __forceinline__ void run(const job &job)
    {
        const uint32_t type = job.d_type, stage_count = job.stage_count;

        if (is_plain)
            return copy(step * job.d.row_stride * 2);
        NO_UNROLL
        for (uint32_t row = first_row; row < rows; row += step, spot.row += step) {
            Piece values = is_packed ? decode_pairs(type, packed(row))
                                     : *reinterpret_cast<Piece *>(staged_at(tile, row, col));

            NO_UNROLL
            for (uint32_t i = 0; i < stage_count; i++)
                run_job_stage(job, job.epilogue.stages[i], spot, values);
            if (element_bytes(type) == 1)
                store_fp8_piece(job.d, type, spot, values);
            else
                store_piece(job.d, type, spot, values);
        }
    }
};

KERNEL_INLINE void multiply_tile_of_any_kind(const job &job, const Spot &origin)
{
    const uint32_t bytes = __shfl_sync(~0u, element_bytes(job.a_type), 0);
    const bool is_medium = __shfl_sync(~0u, job.variant == MEDIUM_TILE, 0);

    if (bytes == 2)
        is_medium ? multiply_tile<MEDIUM_TILE, 2>(job, origin)
                  : multiply_tile<LARGE_TILE, 2>(job, origin);
    else if (bytes == 1)
        is_medium ? multiply_tile<MEDIUM_TILE, 1>(job, origin)
                  : multiply_tile<LARGE_TILE, 1>(job, origin);
    else
        is_medium ? multiply_tile<MEDIUM_TILE, 4>(job, origin)
                  : multiply_tile<SMALL_TILE, 4>(job, origin);
}

KERNEL_INLINE void run_product(const job &job, uint32_t block)
{
    const uint32_t tile = job.variant, shift = __ffs(tile) - 1;
    const uint32_t down = (job.m + tile - 1) >> shift, across = (job.n + tile - 1) >> shift;

    for (uint32_t index = block; index < down * across * job_matrices(&job); index += job.blocks) {
        const uint32_t row = small_quotient(index, across), matrix = small_quotient(row, down);
        Spot origin = start_of_matrix(job, matrix);

        origin.row = (row - matrix * down) * tile;
        origin.col = (index - row * across) * tile;
        if (index != block)
            block_barrier(); // the tile before has left the buffer
        multiply_tile_of_any_kind(job, origin);

        TileStore store(job, origin);
        block_barrier();
        store.run(job);
    }
}

} // namespace resident

#endif
