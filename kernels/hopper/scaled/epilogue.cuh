// From a warp's accumulators to D, in the persistent kernel. The stages of the epilogue are those
// of the matmul family. D may lie either way, and leaves through staging buffers by TMA.
#ifndef KERNELS_HOPPER_SCALED_EPILOGUE_CUH
#define KERNELS_HOPPER_SCALED_EPILOGUE_CUH

#include "kernels/hopper/matmul/epilogue.cuh"
#include "kernels/hopper/scaled/catalogue.h"
#include "kernels/hopper/split_k_rules.h"

namespace scaled
{

// A warp's staging buffers, used in turn.
template <int COLS> struct Staging {
    const scaled_layout &layout;
    uint32_t current = 0;

    // Waits until TMA has read what the staging buffer last held. Returns its offset.
    __device__ uint32_t acquire() const
    {
        if (layout.staging_buffers == 2)
            asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory");
        else
            drain();
        __syncwarp();
        return layout.staging_offset +
               (warp_id() * layout.staging_buffers + current) * SCALED_STAGING_BYTES(COLS);
    }

    // The staging buffer's boxes lie side by side in D.
    template <int BOXES, int BOX_COLS>
    __device__ void send(const tensor_map &map, Coordinates at, uint32_t buffer)
    {
        fence_async_proxy();
        __syncwarp();
        if (elect_one()) {
            FOR_EACH_INDEX(box, BOXES)
                asm volatile("cp.async.bulk.tensor.4d.global.shared::cta.bulk_group"
                             " [%0, {%1, %2, %3, %4}], [%5];" ::"l"(&map),
                             "r"(at.inner + box * BOX_COLS), "r"(at.line), "r"(at.batch),
                             "r"(at.outer), "r"(shared_base() + buffer + box * STAGING_BUFFER_BYTES)
                             : "memory");
        }
        asm volatile("cp.async.bulk.commit_group;" ::: "memory");
        current = (current + 1) & (layout.staging_buffers - 1);
    }

    __device__ void drain() const
    {
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    }
};

// Stores a thread's eight values of 16 columns. Each lane gives the address of 16 bytes.
template <bool AS_BF16, bool IS_TRANSPOSED>
KERNEL_INLINE void put_matrices(uint32_t offset, const float *v)
{
#define PUT_MATRICES(instruction)                                                                 \
    asm volatile(instruction ".shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(shared_base() + offset), \
                 "r"(pack_pair(AS_BF16, v[0], v[1])), "r"(pack_pair(AS_BF16, v[2], v[3])),        \
                 "r"(pack_pair(AS_BF16, v[4], v[5])), "r"(pack_pair(AS_BF16, v[6], v[7]))         \
                 : "memory")
    if constexpr (IS_TRANSPOSED)
        PUT_MATRICES("stmatrix.sync.aligned.m8n8.x4.trans");
    else
        PUT_MATRICES("stmatrix.sync.aligned.m8n8.x4");
#undef PUT_MATRICES
}

// For a D whose rows are contiguous, in swizzled boxes.
template <typename Format, int COLS>
KERNEL_INLINE void store_swizzled(const tensor_map &map, const WarpTile &tile,
                                  const float (&values)[COLS / 2], Staging<COLS> &staging)
{
    constexpr int BOXES = SCALED_STAGING_BYTES(COLS) / STAGING_BUFFER_BYTES,
                  BOX_COLS = LINE_BYTES / Format::BYTES;

    FOR_EACH_INDEX(part, COLS / (BOXES * BOX_COLS)) {
        const int first = part * BOXES * BOX_COLS;
        const uint32_t buffer = staging.acquire(), lane = lane_id();

        FOR_EACH_INDEX(i, BOXES * BOX_COLS / 16)
            Format::put(buffer + 16 * i / BOX_COLS * STAGING_BUFFER_BYTES, lane, 16 * i % BOX_COLS,
                        values + first / 2 + 8 * i, 1);
        staging.template send<BOXES, BOX_COLS>(
            map, {int(tile.col + first), int(tile.row), int(tile.batch), int(tile.outer)}, buffer);
    }
}

// If D's columns are contiguous, a line of the box is the warp's 16 rows of one column, with TMA's
// swizzle of 32 bytes. Otherwise it is a whole row, with no swizzle.
template <bool AS_BF16, bool IS_TRANSPOSED, int COLS>
KERNEL_INLINE void store_in_one_box(const tensor_map &map, const WarpTile &tile,
                                    const float (&values)[COLS / 2], Staging<COLS> &staging)
{
    const uint32_t buffer = staging.acquire(), lane = lane_id();
    const uint32_t own = IS_TRANSPOSED
                             ? (lane / 16 * 8 + lane % 8) * 32 + (lane / 8 ^ lane / 4) % 2 * 16
                             : lane % 16 * COLS * 2 + lane / 16 * 16;

    FOR_EACH_INDEX(i, COLS / 16)
        put_matrices<AS_BF16, IS_TRANSPOSED>(buffer + own + 16 * i * (IS_TRANSPOSED ? 32 : 2),
                                             values + 8 * i);
    staging.template send<1, 0>(map,
                                {int(IS_TRANSPOSED ? tile.row : tile.col),
                                 int(IS_TRANSPOSED ? tile.col : tile.row), int(tile.batch),
                                 int(tile.outer)},
                                buffer);
}

template <bool AS_BF16, int COLS>
KERNEL_INLINE void store_rows(const tensor_map &map, const WarpTile &tile,
                              const float (&values)[COLS / 2], Staging<COLS> &staging)
{
    if constexpr (SCALED_SWIZZLES_RESULTS(COLS))
        store_swizzled<SixteenBits<AS_BF16>>(map, tile, values, staging);
    else
        store_in_one_box<AS_BF16, false>(map, tile, values, staging);
}

template <int COLS>
KERNEL_INLINE void store(const scaled_product &product, const WarpTile &tile,
                         const float (&values)[COLS / 2], Staging<COLS> &staging)
{
    const tensor &d = product.matmul.d;
    const bool is_transposed = d.col_stride != 1;

    if (d.type == GEMMD_BF16 && is_transposed)
        store_in_one_box<true, true>(product.d_map, tile, values, staging);
    else if (d.type == GEMMD_BF16)
        store_rows<true>(product.d_map, tile, values, staging);
    else if (d.type == GEMMD_F16 && is_transposed)
        store_in_one_box<false, true>(product.d_map, tile, values, staging);
    else if (d.type == GEMMD_F16)
        store_rows<false>(product.d_map, tile, values, staging);
    else if constexpr (SCALED_SWIZZLES_RESULTS(COLS))
        store_swizzled<ThirtyTwoBits>(product.d_map, tile, values, staging);
}

// A zero multiplier must keep NaNs out, which only the stages that run by pieces see to.
template <int COLS>
KERNEL_INLINE void apply_stage(const scaled_product &product, uint32_t index, const WarpTile &tile,
                               float (&values)[COLS / 2], const Staging<COLS> &staging)
{
    const matmul_args &args = product.matmul;
    const tensor &from = args.epilogue.stages[index].tensor;
    const uint32_t kind = args.epilogue.kinds[index];
    const float multiplier = multiplier_value(&args.epilogue.stages[index].multiplier);
    const bool adds = kind == STAGE_ADD;
    const bool is_linear =
        multiplier != 0 && (adds || kind == STAGE_MULTIPLY || kind == STAGE_SCALE);

    if (kind == STAGE_ACTIVATE && product.has_quick_activation)
        activate_quickly<COLS / 2>(args.epilogue, values);
    else if (is_linear && !from.col_stride)
        apply_by_row(from, adds, multiplier, tile, values);
    else if (is_linear && !from.row_stride)
        apply_by_column(from, adds, multiplier, tile, 0,
                        (float *)(shared_memory + staging.acquire()), values);
    else if (is_linear && adds && tile.cols == COLS && lies_in_vectors(&from, 2))
        add_pairs(from, multiplier, tile, values);
    else
        run_by_pieces(args, index, tile, values);
}

} // namespace scaled

#endif
