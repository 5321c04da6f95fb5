// Attention for a few queries, whose speed is that of reading the keys and the values.
//
// A tile is up to eight rows that share a head of keys, so one pass over the cache serves them all.
// The keys are dealt out in steps, round-robin, to all the warps that work on the tile. That
// divides any length evenly. A warp loads its keys and values straight into the operands of
// mma.sync, and asks for the next step's as soon as it has used these. At the end the warps'
// results are added up (parts.cuh).
//
// A lane loads 16 neighbouring bytes, which is not the order in which mma.sync numbers an operand's
// elements. That does no harm as long as the depth is permuted alike in the queries and the keys,
// and the results are put back in order.
#include "kernels/hopper/attention/parts.cuh"
#include "kernels/hopper/mma_sync.cuh"

namespace attention
{

struct Chunk {
    uint32_t at[4];
};

// Zeros if it is not wanted. A branch would keep the loads from being in flight together.
KERNEL_INLINE Chunk load_if(bool is_wanted, uint64_t address)
{
    Chunk chunk = {};

    asm volatile("{ .reg .pred wanted; setp.ne.u32 wanted, %5, 0;\n"
                 "@wanted ld.global.L1::no_allocate.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4]; }"
                 : "+r"(chunk.at[0]), "+r"(chunk.at[1]), "+r"(chunk.at[2]), "+r"(chunk.at[3])
                 : "l"(address), "r"(uint32_t(is_wanted))
                 : "memory");
    return chunk;
}

// Rows are numbered by query, and then by the heads that share the keys.
struct DecodeTile {
    uint32_t first_row, rows, key_head, sequence;

    METHOD DecodeTile(const decode_args &args, uint32_t number)
        : first_row(number % args.tiles_per_head * DECODE_ROWS),
          rows(min(DECODE_ROWS,
                   uint32_t(args.attention.m * args.attention.heads_per_kv) - first_row)),
          key_head(number / args.tiles_per_head % args.key_heads),
          sequence(number / args.tiles_per_head / args.key_heads)
    {
    }

    // Rows beyond the last repeat it.
    METHOD place place_of(const attention_args &args, uint32_t row) const
    {
        const uint32_t group = args.heads_per_kv, number = first_row + min(row, rows - 1);

        return {number / group, 0, key_head * group + number % group, sequence};
    }

    METHOD uint64_t start_in(const tensor &cache) const
    {
        const tensor own = tensor_of_sequence(&cache, sequence);

        return opaque(own.address + 2 * own.batch_stride * key_head);
    }
};

// The keys that a query sees, counted from the sequence's end. That needs no length, and leaves
// little to do once the length is known.
struct Reach {
    static constexpr int LONG_ENOUGH = 1 << 30;

    Span from_end;

    METHOD Reach(const attention_args &args, uint32_t query)
        : from_end(span_of(args, LONG_ENOUGH, query))
    {
        from_end = {int(opaque(uint32_t(from_end.first - LONG_ENOUGH))),
                    int(opaque(uint32_t(from_end.end - LONG_ENOUGH)))};
    }

    METHOD Span at(int length) const
    {
        return {max(length + from_end.first, 0), max(length + from_end.end, 0)};
    }
};

// One warp's pass over its steps. A quad has a row of the scores, and each of its lanes two of
// every eight keys. The sums are transposed: a quad has 8 of every 64 columns, and each lane two
// rows.
template <int DEPTH, int KEYS, bool BF16> struct Stream {
    // Whether there are registers for a step's keys and its values at once.
    static constexpr bool HOLDS_BOTH = DEPTH < 256;

    const attention_args &args;
    const uint64_t keys_start, values_start;
    const uint32_t quad = thread_id() % 32 / 4, member = thread_id() % 4;

    Chunk queries[DEPTH / 32], keys[KEYS / 8][DEPTH / 32], values[KEYS / 4][DEPTH / 64];
    float scores[KEYS / 4], sums[DEPTH / 16][4] = {};
    Weights weights = {HIDDEN, 0};

    // The key, within its step, of the lane's score or its line of values.
    METHOD int key_of(int index) const
    {
        return index / 2 * 8 + 2 * member + index % 2;
    }

    // The lane's share of a line, which is evenly spaced chunks from number `own` on.
    template <int COUNT>
    METHOD void load_line(Chunk (&line)[COUNT], bool is_wanted, uint64_t start, uint32_t own) const
    {
        FOR_EACH_INDEX(i, COUNT)
            line[i] = load_if(is_wanted && 8 * own + i * DEPTH / COUNT < uint32_t(args.depth),
                              start + 16 * own + 2 * i * DEPTH / COUNT);
    }

    KERNEL_INLINE uint64_t line_of(const tensor &cache, uint64_t start, uint32_t key)
    {
        return start + uint64_t(key) * uint32_t(2 * cache.row_stride);
    }

    METHOD void load_keys(int first, int end)
    {
        FOR_EACH_INDEX(i, KEYS / 8) {
            const int key = first + 8 * i + quad;

            load_line(keys[i], key < end, line_of(args.keys, keys_start, key), member);
        }
    }

    METHOD void load_values(int first, int end)
    {
        FOR_EACH_INDEX(i, KEYS / 4) {
            const int key = first + key_of(i);

            load_line(values[i], key < end, line_of(args.values, values_start, key), quad);
        }
    }

    METHOD void load_step(int first, int end)
    {
        load_keys(first, end);
        load_values(first, end);
    }

    // The L2 cache is coherent, so this may come before the end of the kernel before.
    METHOD void prefetch(int first) const
    {
        const int key = first + thread_id() % KEYS;

        FOR_EACH_INDEX(i, DEPTH / 64) {
            if (key < int(args.n) && 64 * i < uint32_t(args.depth))
                asm volatile("prefetch.global.L2 [%0];\nprefetch.global.L2 [%1];" ::"l"(
                                 line_of(args.keys, keys_start, key) + 128 * i),
                             "l"(line_of(args.values, values_start, key) + 128 * i));
        }
    }

    // A weight of 0 would not cancel a NaN.
    METHOD void clear_values(int first, int end)
    {
        FOR_EACH_INDEX(i, KEYS / 4) {
            FOR_EACH_INDEX(chunk, DEPTH / 64)
                values[i][chunk] = first + key_of(i) < end ? values[i][chunk] : Chunk{};
        }
    }

    // The instruction has 16 rows for the tile's 8. So the upper rows take one half of each chunk
    // of the queries and the lower the other, and each half of the keys' chunk has its own
    // accumulators.
    METHOD void multiply_keys()
    {
        FOR_EACH_INDEX(i, KEYS / 8) {
            float upper[4] = {}, lower[4] = {};

            FOR_EACH_INDEX(chunk, DEPTH / 32) {
                const uint32_t *query = queries[chunk].at, *key = keys[i][chunk].at;
                const Chunk halves = {query[0], query[2], query[1], query[3]};

                mma_sync<BF16>(upper, halves.at, key[0], key[1]);
                mma_sync<BF16>(lower, halves.at, key[2], key[3]);
            }
            FOR_EACH_INDEX(j, 2)
                scores[2 * i + j] = (upper[j] + lower[2 + j]) * args.scale;
        }
    }

    METHOD void mask_scores(int first, Span span, int64_t mask_row)
    {
        if (args.mask.address) {
            FOR_EACH_INDEX(i, KEYS / 4) {
                const int64_t at = mask_row + min(first + key_of(i), int(args.n) - 1);

                scores[i] += args.mask.type == GEMMD_F32
                                 ? mask_at<BF16>((const float *)args.mask.address + at)
                                 : mask_at<BF16>((const uint16_t *)args.mask.address + at);
            }
        }
        FOR_EACH_INDEX(i, KEYS / 4) {
            const int key = first + key_of(i);

            scores[i] = key >= span.first && key < span.end ? scores[i] : HIDDEN;
        }
    }

    // Turns the scores into weights, and shrinks what came before to suit the largest score.
    METHOD void weigh()
    {
        float largest = weights.largest;

        FOR_EACH_INDEX(i, KEYS / 4)
            largest = fmaxf(largest, scores[i]);
        largest = quad_max(largest);

        const float pivot = pivot_of(largest);
        const float shrink = fast_exp2((weights.largest - pivot) * LOG2_E);
        weights = {largest, weights.total * shrink};
        FOR_EACH_INDEX(i, KEYS / 4) {
            scores[i] = fast_exp2((scores[i] - pivot) * LOG2_E);
            weights.total += scores[i];
        }
        FOR_EACH_INDEX(row, 2) {
            const float factor = __shfl_sync(ALL_LANES, shrink, 4 * (2 * member + row));

            FOR_EACH_INDEX(i, DEPTH / 8)
                sums[i / 2][i % 2 * 2 + row] *= factor;
        }
    }

    // A register of the operand has one column of two keys, so the keys' words are interleaved.
    METHOD void multiply_values()
    {
        constexpr uint32_t LOW_HALVES = 0x5410, HIGH_HALVES = 0x7632;

        FOR_EACH_INDEX(i, KEYS / 16) {
            const uint32_t first = pack_pair(BF16, scores[4 * i], scores[4 * i + 1]);
            const uint32_t second = pack_pair(BF16, scores[4 * i + 2], scores[4 * i + 3]);

            FOR_EACH_INDEX(word, DEPTH / 16) {
                Chunk columns;

                FOR_EACH_INDEX(j, 4)
                    columns.at[j] =
                        __byte_perm(values[4 * i + j / 2 * 2][word / 4].at[word % 4],
                                    values[4 * i + j / 2 * 2 + 1][word / 4].at[word % 4],
                                    j % 2 ? HIGH_HALVES : LOW_HALVES);
                mma_sync<BF16>(sums[word], columns.at, first, second);
            }
        }
    }

    METHOD void store(Part<DEPTH> &part) const
    {
        const float total = quad_sum(weights.total);

        if (member == 0)
            part.rows[quad].weights = {weights.largest, total};
        FOR_EACH_INDEX(row, 2) {
            FOR_EACH_INDEX(i, DEPTH / 32)
                *(float4 *)&part.rows[2 * member + row].sums[i / 2 * 64 + 8 * quad + i % 2 * 4] = {
                    sums[2 * i][row], sums[2 * i][2 + row], sums[2 * i + 1][row],
                    sums[2 * i + 1][2 + row]};
        }
    }

    // Starts loading the first step, and returns the sequence's length. Without a window that step
    // does not depend on the length. It is then asked for first, and may reach beyond it.
    METHOD int start(const DecodeTile &tile, int &key, const signal &earlier_work)
    {
        const uint64_t query = opaque(args.queries.address +
                                      2 * tensor_index(&args.queries, tile.place_of(args, quad)));
        const Reach first_query(args, tile.place_of(args, 0).row);
        tensor lengths = tensor_of_sequence(&args.lengths, tile.sequence);

        lengths.address = opaque(lengths.address);
        if (!args.window)
            prefetch(key);
        pdl_wait_and_signal(earlier_work);
        load_line(queries, true, query, member);
        if (HOLDS_BOTH && !args.window)
            load_step(key, args.n);

        // The warp must agree on it. Other warps need not, since no barrier depends on it.
        const int length = uniform(int(bounded_length(&lengths, 0, uint32_t(args.n), args.n)));
        key += first_query.at(length).first;
        if (HOLDS_BOTH && args.window)
            load_step(key, length);
        return length;
    }

    // The warp has every `stride`th key from `key` on, counted from the first that the tile sees.
    METHOD void run(const DecodeTile &tile, int key, int stride, const signal &earlier_work)
    {
        const place own = tile.place_of(args, quad);
        const int64_t mask_row = opaque(tensor_index(&args.mask, own));
        const Reach own_query(args, own.row),
            last_query(args, tile.place_of(args, DECODE_ROWS).row);
        const int length = start(tile, key, earlier_work), end = last_query.at(length).end;
        const Span span = own_query.at(length);

        if (HOLDS_BOTH && key + KEYS > end)
            clear_values(key, end);
        // Registers are refilled as soon as what they held has been multiplied.
        NO_UNROLL
        for (; key < end; key += stride) {
            if constexpr (!HOLDS_BOTH)
                load_keys(key, end);
            multiply_keys();
            if constexpr (!HOLDS_BOTH)
                load_values(key, end);
            else if (key + stride < end)
                load_keys(key + stride, end);
            mask_scores(key, span, mask_row);
            weigh();
            multiply_values();
            if (HOLDS_BOTH && key + stride < end)
                load_values(key + stride, end);
        }
    }
};

// The results have the type of the queries, or f32. `row` is the address of the first.
template <int DEPTH, bool BF16>
KERNEL_INLINE void store_row(const attention_args &args, uint64_t row, const Share<DEPTH> &share)
{
    const uint32_t column = thread_id() % 32 * share.COLUMNS;
    const float inverse = inverse_of(share.weights.total);

    if (column >= uint32_t(args.depth))
        return;
    FOR_EACH_INDEX(i, share.COLUMNS) {
        if (args.out.type == GEMMD_F32)
            __stwb((float *)row + column + i, share.sums.at[i] * inverse);
        else
            __stwb((uint16_t *)row + column + i,
                   uint16_t(pack_pair(BF16, share.sums.at[i] * inverse, 0)));
    }
}

template <int DEPTH, int KEYS, bool BF16> KERNEL_INLINE void decode(const decode_args &args)
{
    const attention_args &problem = args.attention;
    const uint32_t splits = args.slices * args.cluster_blocks, warp = uniform(thread_id() / 32);

    if (splits == 0)
        return;
    // The product that follows in a decoder can then load its weights meanwhile.
    asm volatile("griddepcontrol.launch_dependents;");

    // 1. Work out all that needs no memory, while the kernel before is still running. Without
    // opaque(), here and in the stream, the compiler would put that work off until after the wait.
    const uint32_t number = block_id() / splits, split = block_id() % splits;
    const uint32_t rank = opaque(split % args.cluster_blocks);
    const DecodeTile tile(args, number);
    const uint64_t out_row =
        opaque(problem.out.address + tensor_index(&problem.out, tile.place_of(problem, warp)) *
                                         (problem.out.type == GEMMD_F32 ? 4 : 2));
    const bool has_row = warp < tile.rows;
    Part<DEPTH> *parts = reinterpret_cast<Part<DEPTH> *>(shared + DECODE_HEADER_BYTES);
    Stream<DEPTH, KEYS, BF16> stream = {problem, tile.start_in(problem.keys),
                                        tile.start_in(problem.values)};

    if (args.cluster_blocks > 1)
        Inbox<DEPTH>::open(args.cluster_blocks, tile.rows);

    // 2. Go through this warp's keys.
    stream.run(tile, (split * DECODE_ROWS + warp) * KEYS, splits * DECODE_ROWS * KEYS, args.signal);
    stream.store(parts[warp]);
    __syncthreads();

    // 3. Add up the warps, the blocks of the cluster and the slices. One block is left to store.
    Share<DEPTH> share = Share<DEPTH>::sum_of(parts, DECODE_ROWS);
    if (args.cluster_blocks > 1 && has_row)
        share.add_over_cluster({parts + DECODE_ROWS}, rank, args.cluster_blocks);
    if (rank != 0)
        return;
    if (args.slices > 1 &&
        !share.add_over_slices((Part<DEPTH> *)args.parts + number * args.slices,
                               (uint32_t *)args.counters + number, split / args.cluster_blocks,
                               args.slices, has_row))
        return;
    if (has_row)
        store_row<DEPTH, BF16>(problem, out_row, share);
}

} // namespace attention

#define DEFINE_KERNEL(type, is_bf16, depth, keys, blocks)                          \
    extern "C" __global__ void __launch_bounds__(DECODE_THREADS, blocks)           \
        hopper_decode_##type##_8x##depth(const __grid_constant__ decode_args args) \
    {                                                                              \
        attention::decode<depth, keys, is_bf16>(args);                             \
    }
#define DEFINE_KERNELS(...) \
    DEFINE_KERNEL(f16, false, __VA_ARGS__) DEFINE_KERNEL(bf16, true, __VA_ARGS__)
DECODE_TILE_LIST(DEFINE_KERNELS)
