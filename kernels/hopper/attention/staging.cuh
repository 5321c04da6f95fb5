// Each consumer warp of the prefill kernel has a staging buffer in shared memory. Its lanes hold
// only pairs of neighbouring elements, so a mask on its way in and the results on their way out
// pass through there. They then move to or from global memory 16 bytes at a time, in whole lines.
#ifndef KERNELS_HOPPER_ATTENTION_STAGING_CUH
#define KERNELS_HOPPER_ATTENTION_STAGING_CUH

#include "kernels/hopper/attention/softmax.cuh"
#include "kernels/hopper/mma_sync.cuh"

namespace attention
{

// A warp's 16 rows. Those with negative numbers overhang.
struct WarpRows {
    int first_query, head, sequence;

    METHOD uint64_t start_in(const tensor &operand) const
    {
        return tensor_index(&operand, {0, 0, uint32_t(head), uint32_t(sequence)});
    }
};

// It holds slabs of 16 rows. A square is 16 columns of one, as ldmatrix and stmatrix move them.
struct Staging {
    static constexpr int SLAB_BYTES = 16 * SLAB_LINE_BYTES;

    const uint32_t address, lane = lane_id();

    // The swizzle puts the rows' chunks of 16 bytes in different banks.
    METHOD uint32_t chunk_at(uint32_t row, uint32_t chunk) const
    {
        return address + row * SLAB_LINE_BYTES + (chunk ^ row % 8) * 16;
    }

    METHOD uint32_t square_at(int square) const
    {
        return chunk_at(lane % 16, square % 4 * 2 + lane / 16) + square / 4 * SLAB_BYTES;
    }

    // Starts copying a 16-bit mask, from a key whose address is aligned in every row. The places of
    // negative keys keep what they had, which does no harm since those scores are then hidden.
    template <int KEYS>
    METHOD void fetch_mask(const tensor &mask, const WarpRows &rows, int key) const
    {
        const uint16_t *head = (const uint16_t *)mask.address + rows.start_in(mask);

        key += lane % 8 * 8;
        FOR_EACH_INDEX(i, 4) {
            const int row = 4 * i + lane / 8;
            const uint16_t *from = head + max(rows.first_query + row, 0) * mask.row_stride + key;

            FOR_EACH_INDEX(slab, KEYS / SLAB_DEPTH) {
                if (key >= -slab * SLAB_DEPTH)
                    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                                     chunk_at(row, lane % 8) + slab * SLAB_BYTES),
                                 "l"(from + slab * SLAB_DEPTH)
                                 : "memory");
            }
        }
    }

    // Scales the scores and adds what fetch_mask() has brought.
    template <bool BF16, int COUNT> METHOD void add_mask(float (&scores)[COUNT], float scale) const
    {
        asm volatile("cp.async.wait_all;" ::: "memory");
        __syncwarp();
        FOR_EACH_INDEX(square, COUNT / 8) {
            uint32_t pairs[4];

            load_matrices(square_at(square), pairs);
            FOR_EACH_INDEX(i, 8)
                scores[8 * square + i] =
                    fmaf(scores[8 * square + i], scale, widen<BF16>(pairs[i / 2] >> i % 2 * 16));
        }
        __syncwarp();
    }

    // In f32 a quad's pairs fill a sector of memory, so they need no staging.
    template <int COUNT>
    METHOD void store_f32(const float (&sums)[COUNT], const float (&inverse)[2],
                          const attention_args &args, const WarpRows &rows) const
    {
        FOR_EACH_INDEX(row, 2) {
            const int query = rows.first_query + lane / 4 + 8 * row;
            float *line = (float *)args.out.address + rows.start_in(args.out) +
                          query * args.out.row_stride + lane % 4 * 2;

            FOR_EACH_INDEX(i, COUNT / 4) {
                if (query >= 0 && 8 * i < uint32_t(args.depth))
                    __stwb((float2 *)(line + 8 * i), {sums[4 * i + 2 * row] * inverse[row],
                                                      sums[4 * i + 2 * row + 1] * inverse[row]});
            }
        }
    }

    // Divides each row's sums by its total weight, and stores them a slab at a time.
    template <bool BF16, int COUNT>
    METHOD void store(const float (&sums)[COUNT], const Softmax &softmax,
                      const attention_args &args, const WarpRows &rows) const
    {
        uint16_t *head = (uint16_t *)args.out.address + rows.start_in(args.out);
        const float inverse[2] = {inverse_of(quad_sum(softmax.total[0])),
                                  inverse_of(quad_sum(softmax.total[1]))};

        if (args.out.type == GEMMD_F32)
            return store_f32(sums, inverse, args, rows);
        FOR_EACH_INDEX(slab, 2 * COUNT / SLAB_DEPTH) {
            FOR_EACH_INDEX(square, 4) {
                const float *from = sums + 32 * slab + 8 * square;
                uint32_t pairs[4];

                FOR_EACH_INDEX(i, 4)
                    pairs[i] = pack_pair(BF16, from[2 * i] * inverse[i % 2],
                                         from[2 * i + 1] * inverse[i % 2]);
                asm volatile(
                    "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                        square_at(square)),
                    "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
                    : "memory");
            }
            __syncwarp();
            FOR_EACH_INDEX(i, 4) {
                const int row = 4 * i + lane / 8, query = rows.first_query + row;
                const uint32_t column = slab * SLAB_DEPTH + lane % 8 * 8;
                const uint4 chunk =
                    *(const uint4 *)__cvta_shared_to_generic(chunk_at(row, lane % 8));

                if (query >= 0 && column < uint32_t(args.depth))
                    __stwb((uint4 *)(head + uint32_t(query) * args.out.row_stride + column), chunk);
            }
            __syncwarp();
        }
    }
};

} // namespace attention

#endif
