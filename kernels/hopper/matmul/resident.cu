// Blocks that stay resident and walk through the tiles. One thread feeds the ring while one or two
// warpgroups multiply, so a tile's epilogue overlaps the loading of the next. The build compiles
// this once for each kernel, whose row of the catalogue it defines as macros.
#define KERNEL_PLAIN

#include "kernels/hopper/matmul/fused.cuh"
#include "kernels/hopper/matmul/load.cuh"
#include "kernels/hopper/matmul/lookahead.cuh"
#include "kernels/hopper/matmul/multiply.cuh"
#include "kernels/hopper/matmul/stream_k.cuh"

struct OneJob {
    static constexpr bool IS_LIST = false;
    const job_args &args;

    __device__ uint32_t count() const
    {
        return 1;
    }

    __device__ const job &operator[](uint32_t) const
    {
        return args.job;
    }

    __device__ void prefetch() const
    {
        prefetch_first_share(args.crew, args.job);
    }

    __device__ void acquire(const tensor_map &) const
    {
    }
};

// Its jobs have neither block scales nor stream-K, which saves registers.
struct JobList {
    static constexpr bool IS_LIST = true;
    const job_list_args &args;

    __device__ uint32_t count() const
    {
        return uint32_t(args.count);
    }

    __device__ const job &operator[](uint32_t index) const
    {
        const job *jobs = (const job *)args.address;

        __builtin_assume(__isGlobal(jobs));
        return jobs[index];
    }

    __device__ void prefetch() const
    {
    }

    // The copy engine may remember another map that lay at the same address.
    __device__ void acquire(const tensor_map &map) const
    {
        asm volatile("fence.proxy.tensormap::generic.acquire.sys [%0], 128;" ::"l"(&map)
                     : "memory");
    }
};

template <typename T, typename Jobs> KERNEL_INLINE void load_all(const Jobs &jobs)
{
    const crew &team = jobs.args.crew;
    Cursor cursor(team);
    Walk walk;
    uint32_t begun = 0;

    if constexpr (Jobs::IS_LIST)
        await_start(team, loader_gate());
    for (uint32_t i = 0; i < jobs.count(); i++) {
        if (walk.tile < jobs[i].schedule.end_tile) {
            jobs.acquire(jobs[i].a_map);
            jobs.acquire(jobs[i].b_map);
        }
        for (Share share; walk.next(team, jobs[i].schedule, share);) {
            shares_begun(team) = ++begun;
            load_share<T>(team, jobs[i], share, cursor, !Jobs::IS_LIST && begun == 1);
        }
    }
    finish_loading(team, cursor);
}

// A warp's bands of one tile, a slab apart.
struct Bands {
    Band first;
    int rows_left; // from its first row to the edge of the tile or of D

    // `row` is the first band's in the block's tile.
    __device__ Bands(const crew &team, const job &work, uint32_t tile, uint32_t row)
    {
        const Corner corner = corner_of(team, work.schedule, tile);
        const int cols = int(work.matmul.n) - int(corner.col);
        const int rows = min(int(work.matmul.m) - int(corner.row), int(work.schedule.tile_rows));

        rows_left = cols > 0 ? rows - int(row) : -SLAB_ROWS;
        first = {corner.row + row,
                 corner.col,
                 batch_in(team, team.scatter.d, corner.batch),
                 corner.outer + corner.slice * uint32_t(work.matmul.outer_batch),
                 0,
                 min(uint32_t(cols), work.schedule.tile_cols)};
        // Keeps the arithmetic ahead of the sums, where a first tile's costs nothing.
        asm volatile(""
                     : "+r"(first.row), "+r"(first.col), "+r"(first.batch), "+r"(first.outer),
                       "+r"(first.cols), "+r"(rows_left));
    }

    __device__ bool has(int slab) const
    {
        return slab * SLAB_ROWS < rows_left;
    }

    __device__ Band operator[](int slab) const
    {
        Band band = first;

        band.row += slab * SLAB_ROWS;
        band.rows = min(rows_left - slab * SLAB_ROWS, STRIP_ROWS);
        return band;
    }
};

// One warp of those that multiply.
template <typename T, typename Jobs> struct Consumer {
    const Jobs &jobs;
    const crew &team;
    const uint32_t warp;
    Strips strips;
    Cursor cursor;
    uint32_t shares_seen = 0;

    __device__ Consumer(const Jobs &jobs_, uint32_t warp_)
        : jobs(jobs_), team(jobs.args.crew),
          warp(warp_), strips{team.strips_offset + warp * team.strips_per_warp * STRIP_BYTES, 0},
          cursor(team)
    {
    }

    // The warpgroup's first row in the block's tile, and the warp's.
    __device__ uint32_t group_row() const
    {
        return team.takes_turns ? 0 : warp / 4 * T::SLABS * SLAB_ROWS;
    }

    __device__ uint32_t own_row() const
    {
        return group_row() + warp % 4 * STRIP_ROWS;
    }

    // On a tile that they share, the second lets the first sum the last steps ahead of it. The ring
    // is full while it waits, so the first cannot get a further phase ahead.
    __device__ Turn turn_for(uint32_t steps) const
    {
        const uint32_t consumer = warp / 4, other = turn_barrier(team, consumer ^ 1);

        if (team.takes_turns)
            return {turn_barrier(team, consumer), ((shares_seen + 1) / 2 % 2) ^ 1, 0, other};
        if (consumer == 0)
            return {0, 0, 0, other};
        return {turn_barrier(team, 1), shares_seen % 2, steps - min(steps, team.stages.value - 1),
                0};
    }

    __device__ __forceinline__ void sum(const job &work, const Pass &pass, typename T::Sums &sums)
    {
        if (!Jobs::IS_LIST && shares_seen <= team.takes_turns)
            await_start(team, consumer_gate(warp / 4));
        FOR_EACH_INDEX(outlet, OUTLET_COUNT)
            if (Jobs::IS_LIST && work.outlets[outlet].is_mapped)
                jobs.acquire(work.outlet_maps[outlet]);

        if (team.takes_turns)
            barrier_wait(pass.turn.own, pass.turn.phase);
        sum_share<T>(team, pass, cursor, sums);
    }

    // A second slab moves into the first one's registers, so that the epilogue exists once.
    __device__ __forceinline__ void finish(const job &work, uint32_t tile, const Bands &bands,
                                           const typename T::Sums &sums)
    {
        const bool is_whole = Jobs::IS_LIST || tile < work.schedule.end_tile;
        float values[T::COUNT];

        FOR_EACH_INDEX(i, T::COUNT)
            values[i] = f32_of_bits(sums[0][i]);
        NO_UNROLL
        for (int slab = 0; slab < T::SLABS && bands.has(slab); slab++) {

            if (is_whole ||
                join_parts(team, work.schedule, tile, own_row() + slab * SLAB_ROWS, values))
                finish_band(team, work, bands[slab], values, strips);
            FOR_EACH_INDEX(i, T::COUNT)
                values[i] = f32_of_bits(sums[T::SLABS - 1][i]);
        }
    }

    __device__ __forceinline__ void take(const job &work, const Share &share)
    {
        const Bands bands(team, work, share.tile, own_row());
        const Pass pass =
            pass_for(team, work, !Jobs::IS_LIST, share.steps, group_row(),
                     {bands.first.row - own_row(), bands.first.col}, turn_for(share.steps));
        typename T::Sums sums;

        if (Jobs::IS_LIST && __all_sync(~0u, bands.rows_left + int(warp % 4) * STRIP_ROWS <= 0))
            return sit_out(team, pass, cursor);
        sum(work, pass, sums);
        finish(work, share.tile, bands, sums);
    }
};

template <typename T, typename Jobs>
KERNEL_INLINE void multiply_all(const Jobs &jobs, uint32_t warp)
{
    const crew &team = jobs.args.crew;
    Consumer<T, Jobs> self(jobs, warp);
    Walk walk;

    if constexpr (Jobs::IS_LIST)
        await_start(team, consumer_gate(warp / 4));
    for (uint32_t i = 0; i < jobs.count(); i++) {
        for (Share share; walk.next(team, jobs[i].schedule, share); self.shares_seen++) {
            if (team.takes_turns && self.shares_seen % 2 != warp / 4)
                self.cursor.skip(team, share.steps);
            else
                self.take(jobs[i], share);
        }
    }
    self.strips.drain();
    signal_end(jobs.args.ending, block_count() * team.consumers * 4);
}

template <typename T, typename Jobs>
KERNEL_INLINE void serve_consumers(const Jobs &jobs, uint32_t warp)
{
    const crew &team = jobs.args.crew;

    if (warp == loading_warp(team)) {
        if (elect_one())
            load_all<T>(jobs);
        return;
    }
    if (warp == helping_warp(team) && elect_one()) {
        jobs.prefetch();
        help(team, jobs.args.signal);
    }
    __syncwarp();
    leave_set_up(team);
    if (warp == helping_warp(team))
        look_ahead(jobs);
}

template <typename T, typename Jobs> KERNEL_INLINE void run_block(const Jobs &jobs)
{
    const crew &team = jobs.args.crew;
    const uint32_t warp = warp_id();

    if (team.consumers == 0)
        return await_earlier_kernels();
    set_up_ring(team, warp, 4);
    if (warp >= loading_warp(team)) {
        if constexpr (T::REGISTERS > EVEN_REGISTERS)
            asm volatile(
                "setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(3 * EVEN_REGISTERS - 2 * T::REGISTERS));
        serve_consumers<T>(jobs, warp);
    } else {
        if constexpr (T::REGISTERS > EVEN_REGISTERS)
            asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(T::REGISTERS));
        multiply_all<T>(jobs, warp);
    }
}

#define DEFINE_resident(name, slabs, cols, registers)                                        \
    extern "C" __global__ void BOUNDS(registers) name(const __grid_constant__ job_args args) \
    {                                                                                        \
        run_block<Tile<slabs, cols, registers>>(OneJob{args});                               \
    }
#define DEFINE_light DEFINE_resident
#define DEFINE_grouped(name, slabs, cols, registers)                                              \
    extern "C" __global__ void BOUNDS(registers) name(const __grid_constant__ job_list_args args) \
    {                                                                                             \
        run_block<Tile<slabs, cols, registers>>(JobList{args});                                   \
    }
#define DEFINE_KERNEL(family, slabs, cols, registers) \
    DEFINE_##family(hopper_##family##_##slabs##x##cols, slabs, cols, registers)
#define DEFINE_CHOSEN(...) DEFINE_KERNEL(__VA_ARGS__)
DEFINE_CHOSEN(FAMILY, SLAB_COUNT, COL_COUNT, REGISTER_COUNT)
