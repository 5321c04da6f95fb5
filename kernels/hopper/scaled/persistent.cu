// The persistent kernel, for one product or a group of them. The build compiles this file once for
// each row of SCALED_PERSISTENT_LIST, which it defines as macros.
//
// A block takes tile after tile, of up to 256 rows. The warp that loads the scales runs furthest
// ahead, so it also finds the tiles (tiles.cuh). One thread loads the operands, and two blocks of a
// cluster lie side by side and multicast A. The consumer warpgroups take alternate m64 blocks, so
// that a short tile still keeps several at work, and one promotes while another has the tensor
// cores. Blocks that lie past D's edge are neither loaded nor multiplied.
#define KERNEL_PLAIN

#include "kernels/hopper/scaled/epilogue.cuh"
#include "kernels/hopper/scaled/mainloop.cuh"
#include "kernels/hopper/scaled/tiles.cuh"

#define IS_GROUP_single false
#define IS_GROUP_group true
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)

namespace scaled
{

constexpr bool IS_GROUP = JOIN(IS_GROUP_, KERNEL_KIND);
constexpr int COLS = COL_COUNT, COUNT = COLS / 2;
constexpr int CONSUMERS = CONSUMER_COUNT, THREADS = SCALED_PERSISTENT_THREADS(CONSUMERS);
constexpr int MAX_ROWS = SCALED_MAX_ROWS(CONSUMERS), MAX_BLOCKS = MAX_ROWS / WGMMA_M / CONSUMERS;
constexpr int PRODUCER_REGISTERS = CONSUMERS == 2 ? 40 : 32,
              CONSUMER_REGISTERS = CONSUMERS == 2 ? 232 : 160;
constexpr uint32_t CONSUMER_WARPS = CONSUMERS * WARPGROUP_WARPS;

// The columns that are sure to lie in one block of scales, wherever the tile starts.
constexpr int RUN_COLS = COLS & -COLS;

using Scales = ScaleStage<MAX_ROWS, COLS>;
using SharedScales = ScalesOfRuns<COLS / RUN_COLS>;

KERNEL_INLINE void tma_multicast(uint32_t to, const tensor_map &map, Coordinates at,
                                 uint32_t barrier)
{
    asm volatile(TMA_LOAD ".multicast::cluster [%0], [%1, {%2, %3, %4, %5}], [%6], %7;" ::"r"(to),
                 "l"(&map), "r"(at.inner), "r"(at.line), "r"(at.batch), "r"(at.outer), "r"(barrier),
                 "h"(uint16_t(3))
                 : "memory");
}

// The blocks of a cluster load alternate m64 blocks of A.
KERNEL_INLINE void load_k_tiles(const scaled_product &product, const WorkUnit &unit,
                                OperandRing &ring)
{
    const uint32_t boxes = (unit.rows - 1) / WGMMA_M + 1, peers = __clusterSizeInBlocks();
    const uint32_t bytes = (boxes * product.a_box_lines + (unit.cols ? COLS : 0)) * SCALED_K_TILE;
    Coordinates a = box_at(product.matmul.a, unit.origin(), unit.row);
    Coordinates b = box_at(product.matmul.b, unit.origin(), unit.col);

    pdl_wait();
    NO_UNROLL
    for (uint32_t left = unit.k_tiles; left > 0; left--, ring.advance()) {
        ring.await_empty();
        if (elect_one()) {
            mbarrier_arrive_expect_tx(ring.full(), bytes);
            if (unit.cols)
                tma_load(stage_address(ring) + ring.layout.b_offset, product.b_map, b, ring.full());
            NO_UNROLL
            for (uint32_t box = __clusterRelativeBlockRank(); box < boxes; box += peers) {
                const uint32_t to = stage_address(ring) + box * M64_BYTES;
                const Coordinates at = {b.inner, a.line + int(box) * WGMMA_M, a.batch, a.outer};

                if (peers > 1)
                    tma_multicast(to, product.a_map, at, ring.full());
                else
                    tma_load(to, product.a_map, at, ring.full());
            }
        }
        __syncwarp();
        b.inner += SCALED_K_TILE;
    }
}

KERNEL_INLINE void load_operands(const scaled_args &args)
{
    OperandRing ring{args.layout};

    for (TileRing tiles{args.layout}; await_tile(tiles);) {
        const WorkUnit unit = unit_in(tiles);

        tiles.release_and_advance();
        load_k_tiles(product_of<IS_GROUP>(args, unit.member), unit, ring);
    }
    // No block may exit while another can still arrive on its barriers.
    NO_UNROLL
    for (uint32_t i = 0; i < args.layout.stages[RING_OF_OPERANDS]; i++, ring.advance())
        ring.await_empty();
}

// For a whole warp. TMA may remember other maps that lay at the same place in the workspace. The
// fence serves the whole block, since the other warps use these maps only once they hear of the
// tile.
KERNEL_INLINE void ready_maps(const scaled_product &product)
{
    const tensor_map *maps[] = {&product.b_map, &product.a_map, &product.d_map};

    FOR_EACH_INDEX(i, 3) {
        if constexpr (IS_GROUP)
            asm volatile("fence.proxy.tensormap::generic.acquire.sys [%0], 128;" ::"l"(maps[i])
                         : "memory");
        if (lane_id() == 0)
            prefetch_tensor_map(*maps[i]);
    }
}

// A lone product's first tile is found while the kernel before still runs.
KERNEL_INLINE void find_tiles_and_load_scales(const scaled_args &args)
{
    ScaleRing ring{args.layout};
    TileRing tiles{args.layout};
    uint32_t member = 0;

    NO_UNROLL
    for (uint32_t tile = in_clusters(block_id()); tile < args.tiles;
         tile = tile_after<IS_GROUP>(args, tile)) {
        if constexpr (IS_GROUP) {
            pdl_wait();
            member = member_with(args, tile, member);
            ready_maps(product_of<true>(args, member));
        }

        const scaled_product &product = product_of<IS_GROUP>(args, member);
        const WorkUnit unit = locate<COLS>(product, member, tile - product.first_tile);

        announce(tiles, unit);

        const ScaleSource of_rows(product.a_scales, unit.origin(), unit.row, unit.rows, 0);
        const ScaleSource of_cols(product.b_scales, unit.origin(), unit.col, unit.cols, 0);
        pdl_wait();
        Scales::fill(ring, of_rows, of_cols, unit.cols_share_scales ? RUN_COLS : 0, unit.k_tiles);
    }
    announce(tiles, {});
    await_scale_copies();
}

// One warp of a consumer warpgroup.
struct Consumer {
    static constexpr uint32_t BLOCK_STEP = CONSUMERS * WGMMA_M;

    const scaled_args &args;
    const uint32_t first_row; // of its warpgroup's first m64 block
    OperandRing operands{args.layout};
    ScaleRing scales{args.layout};
    Staging<COLS> staging{args.layout};
    float acc[MAX_BLOCKS][COUNT];

    // Every block that multicasts writes into the stage, so one lane tells each.
    KERNEL_INLINE void release(uint32_t empty)
    {
        if (thread_id() % 32 < __clusterSizeInBlocks())
            asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(
                             map_to_block(thread_id() % 32, empty))
                         : "memory");
    }

    __device__ __forceinline__ void start_block(uint32_t (&sums)[COUNT], int block) const
    {
        const uint32_t stage = stage_address(operands);

        start_sums(sums, stage + (first_row + block * BLOCK_STEP) * SCALED_K_TILE,
                   stage + args.layout.b_offset);
    }

    // `k_tile` counts within the stage of scales. Waiting for that stage each time keeps ptxas from
    // reading the scales between a k-tile's wgmmas, which would delay the later ones.
    template <typename Kind, int PENDING, typename WhenRead>
    __device__ __forceinline__ void promote_block(uint32_t (&sums)[COUNT], int block,
                                                  uint32_t k_tile, WhenRead when_read)
    {
        const float *of_k_tile = Scales::of_k_tile(scales, k_tile);

        scales.await_full();
        promote<Kind, PENDING>(acc[block], sums,
                               of_k_tile + first_row + block * BLOCK_STEP + row_in_block(),
                               of_k_tile + Scales::FIRST_COL, when_read);
    }

    template <int BLOCKS, typename Kind>
    __device__ __forceinline__ void multiply_k_tile(uint32_t k_tile)
    {
        operands.await_full();
        FOR_EACH_INDEX(block, BLOCKS) {
            uint32_t sums[COUNT];

            start_block(sums, block);
            promote_block<Kind, 0>(sums, block, k_tile, [&] {
                if (block == BLOCKS - 1)
                    release(operands.empty());
            });
        }
        if (BLOCKS == 0)
            release(operands.empty());
        operands.advance();
    }

    // With one m64 block there are registers for two sets of sums, so that one is promoted while
    // the next is made. This takes all the k-tiles of a stage of scales.
    template <typename Kind> __device__ __forceinline__ void multiply_overlapped()
    {
        uint32_t sums[2][COUNT], empty = 0;

        FOR_EACH_INDEX(i, SCALE_STAGE_K_TILES) {
            operands.await_full();
            start_block(sums[i % 2], 0);
            if (i > 0)
                promote_block<Kind, 1>(sums[(i - 1) % 2], 0, i - 1, [&] { release(empty); });
            empty = operands.empty();
            operands.advance();
        }
        promote_block<Kind, 0>(sums[(SCALE_STAGE_K_TILES - 1) % 2], 0, SCALE_STAGE_K_TILES - 1,
                               [&] { release(empty); });
    }

    template <int FIRST, int END> __device__ __forceinline__ void clear_blocks()
    {
        FOR_EACH_INDEX(i, (END - FIRST) * COUNT)
            acc[FIRST + i / COUNT][i % COUNT] = 0;
    }

    // Unused accumulators are set last, so that their registers are free until then.
    template <int BLOCKS, typename Kind, bool OVERLAPS = false>
    __device__ __forceinline__ void multiply(uint32_t k_tiles)
    {
        clear_blocks<0, BLOCKS>();
        NO_UNROLL
        for (uint32_t first = 0; first < k_tiles; first += SCALE_STAGE_K_TILES) {
            const uint32_t count = min(k_tiles - first, SCALE_STAGE_K_TILES);

            if (BLOCKS == 0)
                scales.await_full();
            if (OVERLAPS && count == SCALE_STAGE_K_TILES) {
                multiply_overlapped<Kind>();
            } else {
                NO_UNROLL
                for (uint32_t i = 0; i < count; i++)
                    multiply_k_tile<BLOCKS, Kind>(i);
            }
            scales.release_and_advance();
        }
        clear_blocks<BLOCKS, MAX_BLOCKS>();
    }

    // The votes tell the compiler that the warp does not diverge.
    __device__ __forceinline__ void multiply(const WorkUnit &unit, uint32_t k_tiles)
    {
        const uint32_t rows = unit.cols ? unit.rows : 0;
        const bool has_runs = COLS != SCALE_BLOCK_LINES || __any_sync(~0u, unit.cols_share_scales);

        if (MAX_BLOCKS > 1 && __any_sync(~0u, rows > first_row + BLOCK_STEP))
            has_runs ? multiply<MAX_BLOCKS, SharedScales>(k_tiles)
                     : multiply<MAX_BLOCKS, ScalesOfColumns>(k_tiles);
        else if (__any_sync(~0u, rows > first_row))
            has_runs ? multiply<1, SharedScales, (MAX_BLOCKS > 1)>(k_tiles)
                     : multiply<1, ScalesOfColumns>(k_tiles);
        else
            multiply<0, SharedScales>(k_tiles);
    }

    __device__ WarpTile warp_tile(const WorkUnit &unit, uint32_t row) const
    {
        return {
            unit.row + row, unit.col, unit.batch, unit.outer, min(unit.rows - row, WARP_TILE_ROWS),
            unit.cols};
    }

    // The tensor cores wait for this, so the commonest case has straight code. Otherwise the second
    // m64 block moves into the first one's registers, so that the epilogue exists once.
    __device__ __forceinline__ void finish(const WorkUnit &unit, uint32_t row)
    {
        const scaled_product &product = product_of<IS_GROUP>(args, unit.member);
        const matmul_args &matmul = product.matmul;
        const uint32_t rows = unit.cols ? unit.rows : 0;

        if (matmul.epilogue.count == 0 && matmul.d.type == GEMMD_BF16 && matmul.d.col_stride == 1) {
            FOR_EACH_INDEX(block, MAX_BLOCKS)
                if (row + block * BLOCK_STEP < rows)
                    store_rows<true>(product.d_map, warp_tile(unit, row + block * BLOCK_STEP),
                                     acc[block], staging);
            return;
        }
        NO_UNROLL
        for (; row < rows; row += BLOCK_STEP) {
            const WarpTile tile = warp_tile(unit, row);

            NO_UNROLL
            for (uint32_t i = 0; i < matmul.epilogue.count; i++)
                apply_stage(product, i, tile, acc[0], staging);
            store(product, tile, acc[0], staging);
            FOR_EACH_INDEX(i, COUNT)
                acc[0][i] = acc[MAX_BLOCKS - 1][i];
        }
    }
};

// The registers have no room for the tile's place during the mainloop, so it stays in the ring.
KERNEL_INLINE void consume(const scaled_args &args, uint32_t warp)
{
    Consumer self{args, warp / WARPGROUP_WARPS * WGMMA_M};
    TileRing tiles{args.layout};

    pdl_wait();
    for (uint32_t k_tiles; (k_tiles = await_tile(tiles)); tiles.release_and_advance()) {
        self.multiply(unit_in(tiles), k_tiles);
        self.finish(WorkUnit(unit_in(tiles)),
                    self.first_row + warp % WARPGROUP_WARPS * WARP_TILE_ROWS);
    }
    // Shared memory must outlast the TMA stores that read it.
    self.staging.drain();
}

KERNEL_INLINE void run_block(const scaled_args &args)
{
    const uint32_t warp = warp_id();

    if (args.tiles == 0)
        return pdl_wait();
    if (warp == 0)
        OperandRing{args.layout}.initialise(1, CONSUMER_WARPS * __clusterSizeInBlocks());
    else if (warp == 1)
        ScaleRing{args.layout}.initialise(32, CONSUMER_WARPS);
    else if (warp == 2)
        TileRing{args.layout}.initialise(1, CONSUMER_WARPS + 1);
    else if (warp == 3 && !IS_GROUP)
        ready_maps(args.product);
    __syncwarp();
    cluster_barrier();
    if (warp < CONSUMER_WARPS) {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(CONSUMER_REGISTERS));
        consume(args, warp);
    } else {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(PRODUCER_REGISTERS));
        if (warp == CONSUMER_WARPS) {
            load_operands(args);
        } else if (warp == CONSUMER_WARPS + 1) {
            find_tiles_and_load_scales(args);
        } else if (thread_id() == THREADS - 1) {
            pdl_wait_and_launch_dependents();
            if (block_id() == 0)
                send_signal(args.signal);
        }
    }
}

} // namespace scaled

#define NAME_OF(kind, consumers, cols) hopper_scaled_##kind##_##consumers##x##cols
#define CHOSEN_NAME(...) NAME_OF(__VA_ARGS__)
extern "C" __global__ void __launch_bounds__(scaled::THREADS, 1)
    CHOSEN_NAME(KERNEL_KIND, CONSUMER_COUNT, COL_COUNT)(const __grid_constant__ scaled_args args)
{
    scaled::run_block(args);
}
