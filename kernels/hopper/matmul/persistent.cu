// The persistent, warp-specialised GEMM kernel. It serves one GEMM or a group of them.
//
// A block stays on its SM and takes tile after tile from the tile scheduler (scheduler.cuh). Its
// warps have three roles:
// - One thread of the producer warp fills a pipeline of stages in shared memory by TMA, a k-tile of
//   A and B to a stage. The blocks of a cluster may multicast one operand (producer.cuh).
// - One to three consumer warpgroups run wgmma on each stage, into accumulators in registers
//   (mainloop.cuh). They apply the epilogue there (epilogue.cuh), and store D through staging
//   buffers (store.cuh). Consumers share a tile, or two of them ping-pong: each has tiles of its
//   own, and runs wgmma while the other stores.
// - The prefetch warp warms the caches (epilogue_prefetch.cuh).
// The producer runs ahead, so a tile's epilogue overlaps the loading of the next.
//
// Below come the producer, the consumer, and run_block(), which gives each warp its role. The build
// compiles this file once for each kernel, whose row of catalogue.h it defines as macros.
#define KERNEL_PLAIN

#include "kernels/hopper/matmul/epilogue.cuh"
#include "kernels/hopper/matmul/epilogue_prefetch.cuh"
#include "kernels/hopper/matmul/mainloop.cuh"
#include "kernels/hopper/matmul/producer.cuh"
#include "kernels/hopper/stream_k.cuh"

struct SingleGemm {
    static constexpr bool IS_GROUPED = false;
    const gemm_args &args;

    __device__ uint32_t count() const
    {
        return 1;
    }

    __device__ const gemm_params &operator[](uint32_t) const
    {
        return args.gemm;
    }

    __device__ void prefetch() const
    {
        WorkUnit unit;

        prefetch_tensor_maps(args.gemm);
        if (TileScheduler(args.launch).next(args.launch, args.gemm.schedule, unit))
            prefetch_unit(args.launch, args.gemm, unit);
        if (args.gemm.outputs[OUTPUT_D].uses_tma)
            prefetch_tensor_map(args.gemm.output_maps[OUTPUT_D]);
    }

    __device__ void acquire(const tensor_map &) const
    {
    }
};

// Its GEMMs have neither block scales nor stream-K, which saves registers.
struct GroupedGemms {
    static constexpr bool IS_GROUPED = true;
    const grouped_gemm_args &args;

    __device__ uint32_t count() const
    {
        return uint32_t(args.count);
    }

    __device__ const gemm_params &operator[](uint32_t index) const
    {
        const gemm_params *gemms = (const gemm_params *)args.address;

        __builtin_assume(__isGlobal(gemms));
        return gemms[index];
    }

    __device__ void prefetch() const
    {
    }

    // TMA may remember another map that lay at the same address.
    __device__ void acquire(const tensor_map &map) const
    {
        asm volatile("fence.proxy.tensormap::generic.acquire.sys [%0], 128;" ::"l"(&map)
                     : "memory");
    }
};

// The producer: one thread loads the k-tiles of each work unit, as far ahead as there are stages.
template <typename T, typename Gemms> KERNEL_INLINE void run_producer(const Gemms &gemms)
{
    const launch_config &launch = gemms.args.launch;
    PipelineState pipe(launch);
    TileScheduler scheduler(launch);
    uint32_t begun = 0;

    if constexpr (Gemms::IS_GROUPED) {
        await_set_up(launch);
        pdl_wait();
    } else if (__builtin_expect(gemms.args.first_unit.k_tiles > 0, true)) {
        units_begun(launch) = ++begun;
        if (gemms.args.first_unit.a.boxes + gemms.args.first_unit.b.boxes == 2)
            load_first_unit<false>(gemms.args, pipe);
        else
            load_first_unit<true>(gemms.args, pipe);
        scheduler.tile += block_count();
    }
    for (uint32_t i = 0; i < gemms.count(); i++) {
        if (scheduler.tile < gemms[i].schedule.end_tile) {
            gemms.acquire(gemms[i].a_map);
            gemms.acquire(gemms[i].b_map);
        }
        for (WorkUnit unit; scheduler.next(launch, gemms[i].schedule, unit);) {
            units_begun(launch) = ++begun;
            load_work_unit<T>(launch, gemms[i], unit, pipe, !Gemms::IS_GROUPED && begun == 1);
        }
    }
    producer_tail(launch, pipe);
}

// A warp's parts of one tile: a warp tile in each m64 block.
struct WarpTiles {
    WarpTile first;
    int rows_left; // from its first row to the edge of the tile or of D

    // `row` is the first warp tile's in the block's tile.
    __device__ WarpTiles(const launch_config &launch, const gemm_params &gemm, uint32_t tile,
                         uint32_t row)
    {
        const TileCoord coord = tile_coord_of(launch, gemm.schedule, tile);
        const int cols = int(gemm.cols) - int(coord.col);
        const int rows = min(int(gemm.rows) - int(coord.row), int(gemm.schedule.tile_rows));

        rows_left = cols > 0 ? rows - int(row) : -WGMMA_M;
        first = {coord.row + row,
                 coord.col,
                 batch_offset_of(launch, launch.batch_offsets.d, coord.batch),
                 coord.outer + coord.k_slice * gemm.outer_batch,
                 0,
                 min(uint32_t(cols), gemm.schedule.tile_cols)};
        // Keeps the arithmetic ahead of the mainloop, where a first tile's costs nothing.
        asm volatile(""
                     : "+r"(first.row), "+r"(first.col), "+r"(first.batch), "+r"(first.outer),
                       "+r"(first.cols), "+r"(rows_left));
    }

    __device__ bool has(int m64) const
    {
        return m64 * WGMMA_M < rows_left;
    }

    __device__ WarpTile operator[](int m64) const
    {
        WarpTile warp_tile = first;

        warp_tile.row += m64 * WGMMA_M;
        warp_tile.rows = min(rows_left - m64 * WGMMA_M, WARP_TILE_ROWS);
        return warp_tile;
    }
};

// Returns whether this warp now has the complete accumulators. `row` is its first in the block's
// tile.
template <int COUNT>
KERNEL_INLINE bool fix_up_stream_k(const launch_config &launch, const tile_schedule &schedule,
                                   uint32_t tile, uint32_t row, float (&acc)[COUNT])
{
    const uint32_t streamed = tile - schedule.end_tile, k_tiles = schedule.k_tiles.value;
    const StreamKFixup<float, COUNT> fixup(
        streamed * k_tiles / schedule.k_tiles_per_cluster,
        ((streamed + 1) * k_tiles - 1) / schedule.k_tiles_per_cluster, schedule.counters,
        schedule.partials, streamed,
        (multicast_rank(launch) * launch.tile_rows + row) / WARP_TILE_ROWS,
        launch.tile_rows / WARP_TILE_ROWS << launch.multicast_shift);

    return fixup.reduce(cluster_id(launch), acc);
}

// One warp of a consumer warpgroup.
template <typename T, typename Gemms> struct Consumer {
    const Gemms &gemms;
    const launch_config &launch;
    const uint32_t warp;
    StagingBuffers staging;
    PipelineState pipe;
    uint32_t units_seen = 0;

    __device__ Consumer(const Gemms &gemms_, uint32_t warp_)
        : gemms(gemms_), launch(gemms.args.launch),
          warp(warp_), staging{launch.staging_offset +
                                   warp * launch.staging_buffers * STAGING_BUFFER_BYTES,
                               0},
          pipe(launch)
    {
    }

    // The warpgroup's first row in the block's tile, and the warp's. The widest tile has no
    // register to keep the latter in.
    __device__ uint32_t group_row() const
    {
        return launch.is_ping_pong ? 0 : warp / 4 * T::M64_BLOCKS * WGMMA_M;
    }

    __device__ uint32_t own_row() const
    {
        return group_row() + opaque(warp) % 4 * WARP_TILE_ROWS;
    }

    // Without ping-pong, the other consumers let the first multiply the last k-tiles ahead.
    __device__ MmaOrder order_for(uint32_t k_tiles) const
    {
        const uint32_t consumer = warp / 4, other = order_barrier(launch, consumer ^ 1);

        if (launch.is_ping_pong)
            return {order_barrier(launch, consumer), ((units_seen + 1) / 2 % 2) ^ 1, 0, other};
        if (consumer == 0)
            return {0, 0, 0, other};
        return {order_barrier(launch, 1), units_seen % 2,
                k_tiles - min(k_tiles, uint32_t{launch.lead_k_tiles}), 0};
    }

    __device__ __forceinline__ void mainloop(const gemm_params &gemm, const Mainloop &loop,
                                             typename T::Accumulators &acc)
    {
        if (!Gemms::IS_GROUPED && units_seen <= launch.is_ping_pong)
            pdl_wait();
        FOR_EACH_INDEX(output, OUTPUT_COUNT)
            if (Gemms::IS_GROUPED && gemm.outputs[output].uses_tma)
                gemms.acquire(gemm.output_maps[output]);

        if (launch.is_ping_pong)
            mbarrier_wait(loop.order.own, loop.order.phase);
        run_mainloop<T>(launch, loop, pipe, acc);
    }

    __device__ __forceinline__ void finish(const gemm_params &gemm, const WarpTile &warp_tile,
                                           float (&values)[T::COUNT])
    {
        if (!Gemms::IS_GROUPED && gemm.bare_store_type == GEMMD_BF16)
            store_bare<SixteenBits<true>>(launch, gemm, warp_tile, values, staging);
        else if (!Gemms::IS_GROUPED && gemm.bare_store_type == GEMMD_F16)
            store_bare<SixteenBits<false>>(launch, gemm, warp_tile, values, staging);
        else if (!Gemms::IS_GROUPED && gemm.bare_store_type == GEMMD_F32)
            store_bare<ThirtyTwoBits>(launch, gemm, warp_tile, values, staging);
        else
            run_fused_epilogue(launch, gemm, warp_tile, values, staging);
    }

    // A second m64 block moves into the first one's registers, so that the epilogue exists once.
    __device__ __forceinline__ void epilogue(const gemm_params &gemm, uint32_t tile,
                                             const WarpTiles &warp_tiles,
                                             const typename T::Accumulators &acc)
    {
        const bool is_whole = Gemms::IS_GROUPED || tile < gemm.schedule.end_tile;
        float values[T::COUNT];

        FOR_EACH_INDEX(i, T::COUNT)
            values[i] = f32_of_bits(acc[0][i]);
        NO_UNROLL
        for (int m64 = 0; m64 < T::M64_BLOCKS && warp_tiles.has(m64); m64++) {
            if (is_whole ||
                fix_up_stream_k(launch, gemm.schedule, tile, own_row() + m64 * WGMMA_M, values))
                finish(gemm, warp_tiles[m64], values);
            FOR_EACH_INDEX(i, T::COUNT)
                values[i] = f32_of_bits(acc[T::M64_BLOCKS - 1][i]);
        }
    }

    __device__ __forceinline__ void process(const gemm_params &gemm, const WorkUnit &unit)
    {
        // 1. Find where the tile lies, in D and in the stages.
        const WarpTiles warp_tiles(launch, gemm, unit.tile, own_row());
        const Mainloop loop = mainloop_for(
            launch, gemm, !Gemms::IS_GROUPED, unit.k_tiles, group_row(),
            {warp_tiles.first.row - own_row(), warp_tiles.first.col}, order_for(unit.k_tiles));
        typename T::Accumulators acc;

        if (Gemms::IS_GROUPED &&
            __all_sync(~0u, warp_tiles.rows_left + int(warp % 4) * WARP_TILE_ROWS <= 0))
            return skip_mainloop(launch, loop, pipe);
        // 2. Multiply its k-tiles as they arrive.
        mainloop(gemm, loop, acc);
        // 3. Do any stream-K fix-up, apply the epilogue and store.
        epilogue(gemm, unit.tile, warp_tiles, acc);
    }
};

template <typename T, typename Gemms>
KERNEL_INLINE void run_consumer(const Gemms &gemms, uint32_t warp)
{
    const launch_config &launch = gemms.args.launch;
    Consumer<T, Gemms> self(gemms, warp);
    TileScheduler scheduler(launch);

    if constexpr (Gemms::IS_GROUPED)
        pdl_wait();
    for (uint32_t i = 0; i < gemms.count(); i++) {
        for (WorkUnit unit; scheduler.next(launch, gemms[i].schedule, unit); self.units_seen++) {
            // With ping-pong, every other work unit is the other consumer's.
            if (launch.is_ping_pong && self.units_seen % 2 != warp / 4)
                self.pipe.skip(launch, unit.k_tiles);
            else
                self.process(gemms[i], unit);
        }
    }
    // Shared memory must outlast the TMA stores that read it.
    self.staging.drain();
    signal_end(gemms.args.end_signal, block_count() * launch.consumers * 4);
}

template <typename T, typename Gemms>
KERNEL_INLINE void run_producer_warpgroup(const Gemms &gemms, uint32_t warp)
{
    const launch_config &launch = gemms.args.launch;

    if (warp == producer_warp(launch)) {
        if (elect_one())
            run_producer<T>(gemms);
        return;
    }
    pass_set_up(launch);
    if (warp == prefetch_warp(launch) && elect_one()) {
        gemms.prefetch();
        pdl_hand_over(launch, gemms.args.signal);
    }
    __syncwarp();
    leave_set_up(launch);
    if (warp == prefetch_warp(launch))
        prefetch_epilogue_operands(gemms);
}

template <typename T, typename Gemms> KERNEL_INLINE void run_block(const Gemms &gemms)
{
    const launch_config &launch = gemms.args.launch;
    const uint32_t warp = warp_id();

    if (launch.consumers == 0)
        return pdl_wait();
    // The producer's warpgroup gives its registers to the consumers, and all take up their roles.
    if (warp >= producer_warp(launch)) {
        if constexpr (MOVES_REGISTERS(T::REGISTERS))
            asm volatile(
                "setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(PRODUCER_REGISTERS_OF(T::REGISTERS)));
        run_producer_warpgroup<T>(gemms, warp);
    } else {
        set_up_pipeline(launch, warp, WARPGROUP_WARPS);
        if constexpr (MOVES_REGISTERS(T::REGISTERS))
            asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(T::REGISTERS));
        run_consumer<T>(gemms, warp);
    }
}

#define DEFINE_persistent(name, m64_blocks, cols, registers)                                  \
    extern "C" __global__ void BOUNDS(registers) name(const __grid_constant__ gemm_args args) \
    {                                                                                         \
        run_block<Tile<m64_blocks, cols, registers>>(SingleGemm{args});                       \
    }
#define DEFINE_light DEFINE_persistent
#define DEFINE_triple DEFINE_persistent
#define DEFINE_grouped(name, m64_blocks, cols, registers)                 \
    extern "C" __global__ void BOUNDS(registers)                          \
        name(const __grid_constant__ grouped_gemm_args args)              \
    {                                                                     \
        run_block<Tile<m64_blocks, cols, registers>>(GroupedGemms{args}); \
    }
#define DEFINE_KERNEL(kind, m64_blocks, cols, registers) \
    DEFINE_##kind(hopper_##kind##_##m64_blocks##x##cols, m64_blocks, cols, registers)
#define DEFINE_CHOSEN(...) DEFINE_KERNEL(__VA_ARGS__)
DEFINE_CHOSEN(KERNEL_KIND, M64_COUNT, COL_COUNT, REGISTER_COUNT)
