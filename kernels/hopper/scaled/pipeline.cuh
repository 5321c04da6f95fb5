// The pipelines of the scaled kernels. One thread fills the operands' stages by TMA. A warp fills
// the scales' stages by cp.async, which takes scales in any layout and alignment.
#ifndef KERNELS_HOPPER_SCALED_PIPELINE_CUH
#define KERNELS_HOPPER_SCALED_PIPELINE_CUH

#include "kernels/hopper/matmul/producer.cuh"
#include "kernels/hopper/scaled/catalogue.h"

namespace scaled
{

// A position in a ring of stages. Each has a `full` mbarrier, and after it an `empty` one.
template <scaled_ring RING> struct Ring {
    const scaled_layout &layout;
    uint32_t stage = 0, phase = 0;

    __device__ uint32_t full() const
    {
        return shared_base() + layout.barriers_offset + (RING * SCALED_MAX_STAGES + stage) * 16;
    }

    __device__ uint32_t empty() const
    {
        return full() + 8;
    }

    __device__ void await_full() const
    {
        mbarrier_wait(full(), phase);
    }

    // It passes at once on the first lap.
    __device__ void await_empty() const
    {
        mbarrier_wait(empty(), phase ^ 1);
    }

    // The step must divide the number of stages.
    __device__ void advance(uint32_t step = 1)
    {
        stage += step;
        if (stage >= layout.stages[RING]) {
            stage -= layout.stages[RING];
            phase ^= 1;
        }
    }

    // For a whole warp that has read all that it needs of the stage.
    __device__ void release_and_advance()
    {
        __syncwarp();
        if (thread_id() % 32 == 0)
            mbarrier_arrive(empty());
        advance();
    }

    // For a whole warp. The writers are counted in threads, and the readers in warps.
    __device__ void initialise(uint32_t writers, uint32_t readers)
    {
        stage = lane_id();
        if (stage < layout.stages[RING]) {
            mbarrier_init(full(), writers);
            mbarrier_init(empty(), readers);
        }
        fence_mbarrier_init();
    }
};

using OperandRing = Ring<RING_OF_OPERANDS>;
using ScaleRing = Ring<RING_OF_SCALES>;

KERNEL_INLINE uint32_t stage_address(const OperandRing &ring)
{
    return shared_base() + ring.stage * ring.layout.stage_bytes;
}

// Where the lines of one operand that a tile has find their scales.
struct ScaleSource {
    uint64_t address; // of the matrix's scales for this lane's next k-tile
    uint64_t line_bytes, k_tile_bytes;
    uint32_t first_line, lines, line_shift;

    __device__ ScaleSource(const conversion &from, const place &origin, uint32_t first_line_,
                           uint32_t lines_, uint32_t first_k_tile)
        : address(from.scales.address +
                  4 * tensor_index(&from.scales,
                                   {0, first_k_tile + lane_id() / 8, origin.batch, origin.outer})),
          line_bytes(4 * from.scales.row_stride), k_tile_bytes(4 * from.scales.col_stride),
          first_line(first_line_), lines(lines_), line_shift(from.row_shift)
    {
    }

    __device__ uint64_t of_line(uint32_t line) const
    {
        return address + ((first_line + line) >> line_shift) * line_bytes;
    }

    KERNEL_INLINE void copy_if(bool is_wanted, uint32_t to, uint64_t from)
    {
        asm volatile("{ .reg .pred p;\nsetp.ne.u32 p, %2, 0;\n@p cp.async.ca.shared.global [%0], "
                     "[%1], 4; }" ::"r"(to),
                     "l"(from), "r"(uint32_t(is_wanted))
                     : "memory");
    }

    // A lane copies every eighth line of one k-tile. Columns are reordered, so that the four of
    // every sixteen that one thread has lie together. The first copy after a branch is slow beside
    // wgmma, so they come in runs, each of which lies within one block of lines.
    template <int RUN_LINES, bool ARE_COLS>
    __device__ void copy_lines(uint32_t to, bool is_inside_k) const
    {
        const uint32_t own = lane_id() % 8, end = is_inside_k ? lines : 0;
        const uint64_t step = line_shift ? 0 : 8 * line_bytes;

        to += 4 * (ARE_COLS ? own / 2 * 4 + own % 2 : own);
        NO_UNROLL
        for (uint32_t first = 0; first < lines; first += RUN_LINES) {
            const uint64_t from = of_line(first + own);

            FOR_EACH_INDEX(i, RUN_LINES / 8)
                copy_if(first + own + 8 * i < end,
                        to + 4 * (first + (ARE_COLS ? i / 2 * 16 + i % 2 * 2 : 8 * i)),
                        from + i * step);
        }
    }

    // One scale for each run of so many lines, of which there are at most eight.
    __device__ void copy_shared(uint32_t run_lines, uint32_t to, bool is_inside_k) const
    {
        const uint32_t own = lane_id() % 8;

        copy_if(is_inside_k && own * run_lines < lines, to + 4 * own, of_line(own * run_lines));
    }
};

// A stage of scales for a tile of this size. Each k-tile has its rows' scales and then its
// columns'. Those of lines past an edge are left as they were, and meet only results that are never
// stored.
template <int ROWS, int COLS> struct ScaleStage {
    static constexpr uint32_t PITCH = SCALE_PITCH(ROWS, COLS), FIRST_COL = ROWS;

    static __device__ const float *of_k_tile(const ScaleRing &ring, uint32_t index)
    {
        return (const float *)(shared_memory + ring.layout.scales_offset +
                               ring.stage * SCALE_STAGE_BYTES(ROWS, COLS)) +
               index * PITCH;
    }

    // For a whole warp, of which each lane is a writer. It fills the stages of so many k-tiles. If
    // `run_cols` is not 0, that many columns share each scale.
    static __device__ void fill(ScaleRing &ring, ScaleSource rows, ScaleSource cols,
                                uint32_t run_cols, uint32_t k_tiles)
    {
        NO_UNROLL
        for (uint32_t first = 0; first < k_tiles; first += SCALE_STAGE_K_TILES, ring.advance()) {
            const uint32_t to = uint32_t(__cvta_generic_to_shared(of_k_tile(ring, lane_id() / 8)));
            const bool is_inside_k = first + lane_id() / 8 < k_tiles;

            ring.await_empty();
            rows.copy_lines<WGMMA_M, false>(to, is_inside_k);
            if (run_cols)
                cols.copy_shared(run_cols, to + 4 * FIRST_COL, is_inside_k);
            else
                cols.copy_lines<(COLS < WGMMA_M ? COLS : WGMMA_M), true>(to + 4 * FIRST_COL,
                                                                         is_inside_k);
            rows.address += SCALE_STAGE_K_TILES * rows.k_tile_bytes;
            cols.address += SCALE_STAGE_K_TILES * cols.k_tile_bytes;
            asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(ring.full())
                         : "memory");
            __syncwarp();
        }
    }
};

// A thread must outlast its copies.
KERNEL_INLINE void await_scale_copies()
{
    asm volatile("cp.async.wait_all;" ::: "memory");
}

// An operand that all matrices of a batch share has only one in its tensor map.
KERNEL_INLINE Coordinates box_at(const tensor &operand, const place &origin, uint32_t line)
{
    return {0, int(line), operand.batch_stride ? int(origin.batch) : 0,
            operand.outer_stride ? int(origin.outer) : 0};
}

} // namespace scaled

#endif
