// From accumulators to D. A thread's accumulators belong to two lines and many tokens, while D's
// rows are tokens, so the tile is transposed through shared memory.
//
// If the block has all of k, and the epilogue is at most the factors, the results are rounded first
// and the rest is a copy. Otherwise the sums stay in f32. Each block of a split then takes a share
// of the tokens, adds all the blocks' sums for those in a fixed order, and runs the epilogue.
#ifndef KERNELS_HOPPER_TOKENS_RESULTS_CUH
#define KERNELS_HOPPER_TOKENS_RESULTS_CUH

#include "kernels/common/product.h"
#include "kernels/hopper/tokens/block.cuh"

namespace tokens
{

using split_k::Vector;

constexpr uint32_t WARP_LINES = 16;

// A thread has so many tokens in hand at once, to hide the latency of its loads.
constexpr int BATCH = 4;

KERNEL_INLINE float *factor_table(const tokens_args &args, int kind)
{
    return reinterpret_cast<float *>(shared + args.factors_offset) + kind * MAX_TILE_SIDE;
}

// For all consumers, while their first stage is on its way.
KERNEL_INLINE void fetch_factors(const tokens_args &args, const Tile &tile)
{
    NO_UNROLL
    for (uint32_t i = thread_id(); i < MAX_TILE_SIDE; i += consumer_threads()) {
        const place at = {min(tile.tokens.first + i, uint32_t(args.matmul.m) - 1),
                          min(tile.lines.first + i, uint32_t(args.matmul.n) - 1), 0, 0};
        const fragment one = {pattern_of_run(1), at, 1, 1};
        float values[FACTOR_COUNT];

        FOR_EACH_INDEX(kind, FACTOR_COUNT) {
            values[kind] = args.factors[kind].constant;
            if (args.factors[kind].tensor.address)
                fragment_load(&one, &args.factors[kind].tensor, &values[kind]);
        }
        FOR_EACH_INDEX(kind, FACTOR_COUNT)
            factor_table(args, kind)[i] = values[kind];
    }
}

// A thread's accumulator i is for its first line + i / 2 % 2 * 8, and its first token + i / 4 * 8 +
// i % 2.
template <int COUNT>
KERNEL_INLINE void apply_factors(const tokens_args &args, uint32_t warp, float (&acc)[COUNT])
{
    const uint32_t line = warp * WARP_LINES + lane_id() / 4, token = lane_id() % 4 * 2;
    const float *const line_scale = factor_table(args, LINE_SCALE) + line;
    const float *const token_scale = factor_table(args, TOKEN_SCALE) + token;
    const float *const bias = factor_table(args, BIAS) + line;

    FOR_EACH_INDEX(i, COUNT)
        acc[i] = acc[i] * line_scale[i / 2 % 2 * 8] * token_scale[i / 4 * 8 + i % 2] +
                 bias[i / 2 % 2 * 8];
}

KERNEL_INLINE uint32_t results_at(const tokens_args &args, uint32_t token, uint32_t byte)
{
    return shared_base() + TOKENS_BARRIER_BYTES + token * args.result_pitch + byte;
}

// Where a thread starts to put its accumulators, or 0 if its warp has none of the tile's lines. A
// warp runs only some 350 instructions in a microsecond, so all such addresses are worked out while
// the first stage is on its way, and kept opaque.
KERNEL_INLINE uint32_t first_result(const tokens_args &args, uint32_t warp)
{
    const uint32_t lane = lane_id(), line = warp * WARP_LINES;
    const uint32_t address = args.rounds_in_registers
                                 ? results_at(args, lane % 8, 2 * (line + (lane & 8)))
                                 : results_at(args, lane % 4 * 2, 4 * (line + lane / 4));

    return opaque(line * K_TILE_BYTES < args.weight_bytes ? address : 0);
}

template <bool IS_BF16, int COUNT>
KERNEL_INLINE void put_rounded(const tokens_args &args, uint32_t to, const float (&acc)[COUNT])
{
    FOR_EACH_INDEX(i, COUNT / 4)
        asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, %2};" ::"r"(
                         to + 8 * i * args.result_pitch),
                     "r"(pack_pair(IS_BF16, acc[4 * i], acc[4 * i + 1])),
                     "r"(pack_pair(IS_BF16, acc[4 * i + 2], acc[4 * i + 3]))
                     : "memory");
}

template <typename Value> KERNEL_INLINE Value &shared_at(uint32_t address)
{
    return *static_cast<Value *>(__cvta_shared_to_generic(address));
}

// Once no consumer reads the stages any more.
template <int COUNT>
KERNEL_INLINE void put_results(const tokens_args &args, uint32_t warp, uint32_t to,
                               float (&acc)[COUNT])
{
    if (!to)
        return;
    if (!args.rounds_in_registers) {
        FOR_EACH_INDEX(i, COUNT)
            shared_at<float>(to + (i / 4 * 8 + i % 2) * args.result_pitch + i / 2 % 2 * 8 * 4) =
                acc[i];
        return;
    }
    if (args.factors_offset)
        apply_factors(args, warp, acc);
    if (args.matmul.d.type == GEMMD_BF16)
        put_rounded<true>(args, to, acc);
    else
        put_rounded<false>(args, to, acc);
}

// A thread's part of the results: one vector of each of some tokens. Those are interleaved among
// the blocks of a split. It counts from the tile's corner.
struct Part {
    uint32_t first, step, end, line;
};

KERNEL_INLINE Part part_of_thread(const tokens_args &args, const Tile &tile)
{
    const uint32_t shift = args.rounds_in_registers ? 3 : 2, vectors = tile.lines.count >> shift;
    const uint32_t rows = consumer_threads() / vectors, row = thread_id() / vectors;

    return {row * args.splits + own_split(args), min(rows * args.splits, MAX_TILE_SIDE),
            row < rows ? tile.tokens.count : 0, (thread_id() - row * vectors) << shift};
}

// The same as addresses in shared memory and in D.
struct Share {
    uint32_t from, step, end, d_step;
    uint64_t d;

    __device__ __forceinline__ bool has(int i) const
    {
        return from + i * step < end;
    }

    __device__ __forceinline__ Vector &vector(int i) const
    {
        return shared_at<Vector>(from + i * step);
    }

    __device__ __forceinline__ void advance(int tokens)
    {
        from = opaque(from + tokens * step);
        d = opaque(d + uint64_t(d_step) * tokens);
    }
};

KERNEL_INLINE Share share_of(const tokens_args &args, const Tile &tile)
{
    const Part part = part_of_thread(args, tile);
    const tensor &d = args.matmul.d;
    const uint32_t d_bytes = d.type == GEMMD_F32 ? 4 : 2,
                   d_pitch = uint32_t(d.row_stride) * d_bytes;
    const uint32_t byte = part.line * (args.rounds_in_registers ? 2 : 4);

    return {opaque(results_at(args, part.first, byte)), opaque(part.step * args.result_pitch),
            opaque(results_at(args, part.end, 0)), opaque(part.step * d_pitch),
            opaque(d.address + uint64_t(tile.tokens.first + part.first) * d_pitch +
                   (tile.lines.first + part.line) * d_bytes)};
}

// Past the share's end this repeats the first token, which frees the loads of branches.
KERNEL_INLINE void read_batch(const Share &mine, uint32_t offset, Vector (&batch)[BATCH])
{
    FOR_EACH_INDEX(i, BATCH)
        batch[i] = shared_at<Vector>(mine.from + offset + (mine.has(i) ? i * mine.step : 0));
}

// With ROUNDS_TO, the vectors are sums for a D of that type. Without, they are as D takes them.
template <gemmd_type ROUNDS_TO = 0>
KERNEL_INLINE void store_batch(const Share &mine, const Vector (&batch)[BATCH])
{
    FOR_EACH_INDEX(i, BATCH) {
        const uint64_t to = mine.d + uint64_t(mine.d_step) * i;
        const float *const at = batch[i].at;

        if (mine.has(i) && ROUNDS_TO)
            __stwb(reinterpret_cast<uint2 *>(to),
                   {pack_pair(ROUNDS_TO == GEMMD_BF16, at[0], at[1]),
                    pack_pair(ROUNDS_TO == GEMMD_BF16, at[2], at[3])});
        else if (mine.has(i))
            __stwb(reinterpret_cast<float4 *>(to), {at[0], at[1], at[2], at[3]});
    }
}

template <gemmd_type ROUNDS_TO = 0> KERNEL_INLINE void copy_to_d(Share mine)
{
    NO_UNROLL
    for (; mine.has(0); mine.advance(BATCH)) {
        Vector batch[BATCH];

        read_batch(mine, 0, batch);
        store_batch<ROUNDS_TO>(mine, batch);
    }
}

KERNEL_INLINE void load_remote(uint32_t address, Vector &to)
{
    asm volatile("ld.shared::cluster.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(to.at[0]), "=f"(to.at[1]), "=f"(to.at[2]), "=f"(to.at[3])
                 : "r"(address)
                 : "memory");
}

// Leaves the totals in place of this block's own sums, which no other block reads.
template <int SPLITS> KERNEL_INLINE void add_splits(const tokens_args &args, Share mine)
{
    constexpr int AT_ONCE = SPLITS == 2 ? 4 : SPLITS <= 4 ? 3 : 1;
    const uint32_t pair_bit = SPLITS == 2 ? args.multicast_shift : 0;
    const uint32_t place = SPLITS == 2 ? place_in_pair(args) : 0;

    NO_UNROLL
    for (; mine.has(0); mine.advance(AT_ONCE)) {
        Vector parts[AT_ONCE][SPLITS] = {};

        FOR_EACH_INDEX(i, AT_ONCE)
            FOR_EACH_INDEX(split, SPLITS)
                if (i == 0 || mine.has(i))
                    load_remote(map_to_block(split << pair_bit | place, mine.from + i * mine.step),
                                parts[i][split]);
        FOR_EACH_INDEX(i, AT_ONCE) {
            FOR_EACH_INDEX(split, SPLITS - 1)
                split_k::add_vector(parts[i][0], parts[i][split + 1]);
            if (mine.has(i))
                mine.vector(i) = parts[i][0];
        }
    }
}

// From the sums of a gate to those of its other half.
KERNEL_INLINE uint32_t up_offset(const tokens_args &args)
{
    return args.weight_bytes / K_TILE_BYTES / 2 * sizeof(float);
}

KERNEL_INLINE void add_splits(const tokens_args &args, Share mine)
{
    NO_UNROLL
    for (int boxes = args.up_line ? 2 : 1; boxes > 0; boxes--, mine.from += up_offset(args)) {
#define AS_BRANCH(count)      \
    if (args.splits == count) \
        add_splits<count>(args, mine);
        TOKENS_SPLIT_LIST(AS_BRANCH)
#undef AS_BRANCH
    }
}

// Asks into the L2 what the epilogue will load, while the mainloop runs.
KERNEL_INLINE void prefetch_epilogue(const tokens_args &args, const Tile &tile)
{
    const Part part = part_of_thread(args, tile);

    NO_UNROLL
    for (uint32_t i = 0; i < args.matmul.epilogue.count; i++) {
        const tensor &from = args.matmul.epilogue.stages[i].tensor;
        const uint32_t end = from.row_stride ? part.end : min(part.end, part.first + 1);

        NO_UNROLL
        for (uint32_t token = part.first; token < end && from.address; token += part.step) {
            const place at = {tile.tokens.first + token, tile.lines.first + part.line, 0, 0};

            asm volatile("prefetch.global.L2 [%0];" ::"l"(
                from.address + tensor_index(&from, at) * (from.type == GEMMD_F32 ? 4 : 2)));
        }
    }
}

// Leaves the results in place of the sums.
KERNEL_INLINE void run_epilogue(const tokens_args &args, const Tile &tile, Share mine)
{
    const Part part = part_of_thread(args, tile);

    NO_UNROLL
    for (uint32_t token = part.first; token < part.end; token = opaque(token + BATCH * part.step)) {
        const place origin = {tile.tokens.first + token, tile.lines.first + part.line, 0, 0};
        const fragment piece = {pattern_of(BATCH, part.step, 4, 1, 1), origin,
                                int(part.end - token), 4};
        float gate[4 * BATCH] = {}, scratch[4 * BATCH];
        Vector batch[BATCH];

        read_batch(mine, 0, batch);
        NO_UNROLL
        for (int phase = first_phase(&args.matmul); phase <= PHASE_RESULT; phase++) {
            if (phase == PHASE_UP)
                read_batch(mine, up_offset(args), batch);
            run_phase(&args.matmul, phase, piece, reinterpret_cast<float *>(batch), gate, scratch);
        }
        FOR_EACH_INDEX(i, BATCH)
            if (mine.has(i))
                mine.vector(i) = batch[i];
        mine.advance(BATCH);
    }
}

// For all consumers, once each has put its results in shared memory.
KERNEL_INLINE void store_tile(const tokens_args &args, const Tile &tile, const Share &mine)
{
    const bool is_in_cluster = args.splits > 1 || args.multicast_shift;

    if (args.splits > 1) {
        split_k::publish_to_cluster();
        add_splits(args, mine);
        __syncwarp();
    } else {
        sync_consumers();
    }
    if (is_in_cluster)
        split_k::cluster_arrive();
    if (!args.rounds_in_registers && (args.matmul.epilogue.count || args.up_line))
        run_epilogue(args, tile, mine);
    if (args.rounds_in_registers || args.matmul.d.type == GEMMD_F32)
        copy_to_d(mine);
    else if (args.matmul.d.type == GEMMD_BF16)
        copy_to_d<GEMMD_BF16>(mine);
    else
        copy_to_d<GEMMD_F16>(mine);
    __syncwarp();
    // A block's shared memory must outlast its peers' reading, and their arrivals on its barriers.
    if (is_in_cluster)
        split_k::cluster_wait();
}

} // namespace tokens

#endif
