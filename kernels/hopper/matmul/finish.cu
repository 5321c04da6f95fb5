// The epilogue as a kernel of its own, for products that left their accumulators in the workspace.
// A thread takes a run of four: it adds their k-slices in order, applies the epilogue and stores
// D. The small kernels for the sums of rows and for amax follow. This file is compiled once for
// each kind of `real`: float for accumulators in f32, and double for those in f64 and for integers.
#include "kernels/hopper/matmul/finish.cuh"

KERNEL_INLINE real acc_of_bits(uint32_t bits)
{
    return IS_DOUBLE ? real(int32_t(bits)) : real(f32_of_bits(bits));
}

// Several lanes, evenly spaced through the warp, share a run. Each adds some of the k-slices, with
// several loads in flight, and then they add up their results.
KERNEL_INLINE void add_k_slices(const finish_args &args, const uint4 *first, Values &values)
{
    constexpr int AT_ONCE = 8;
    const uint32_t lanes = 1 << args.lane_shift, spacing = 32 >> args.lane_shift;
    const uint32_t stride = uint32_t(args.k_slice_stride / FINISH_RUN);

    FOR_EACH_INDEX(i, FINISH_RUN)
        values[i] = 0;
    NO_UNROLL
    for (uint32_t k_slice = lane_id() >> (5 - args.lane_shift); k_slice < args.k_slices;
         k_slice += AT_ONCE * lanes) {
        uint4 loaded[AT_ONCE] = {};

        FOR_EACH_INDEX(i, AT_ONCE)
            if (k_slice + i * lanes < args.k_slices)
                loaded[i] = __ldcg(first + (k_slice + i * lanes) * stride);
        FOR_EACH_INDEX(i, AT_ONCE) {
            values[0] += acc_of_bits(loaded[i].x);
            values[1] += acc_of_bits(loaded[i].y);
            values[2] += acc_of_bits(loaded[i].z);
            values[3] += acc_of_bits(loaded[i].w);
        }
    }
    NO_UNROLL
    for (uint32_t apart = spacing; apart < 32; apart *= 2)
        FOR_EACH_INDEX(i, FINISH_RUN)
            values[i] += __shfl_xor_sync(~0u, values[i], apart);
}

KERNEL_INLINE void load_acc(bool are_f64, const uint4 *first, Values &values)
{
    if (are_f64) {
        FOR_EACH_INDEX(i, FINISH_RUN)
            values[i] = real(__ldcg((const double *)first + i));
        return;
    }
    const uint4 loaded = __ldcg(first);

    values[0] = acc_of_bits(loaded.x);
    values[1] = acc_of_bits(loaded.y);
    values[2] = acc_of_bits(loaded.z);
    values[3] = acc_of_bits(loaded.w);
}

// Where the run is whole, aligned and of a common format; else 0.
KERNEL_INLINE uint64_t address_for_one_store(const tensor &d, const fragment &run)
{
    const uint32_t shift = d.type == GEMMD_F32 ? 2 : 1;
    const uint64_t address = d.address + (tensor_index(&d, run.origin) << shift);
    const bool is_common = d.type == GEMMD_F32 || d.type == GEMMD_F16 || d.type == GEMMD_BF16;

    return is_common && run.cols_left >= FINISH_RUN && address % (FINISH_RUN << shift) == 0
               ? address
               : 0;
}

KERNEL_INLINE void store_at_once(gemmd_type type, uint64_t address, float4 v)
{
    if (type == GEMMD_F32)
        __stcg((float4 *)address, v);
    else if (type == GEMMD_BF16)
        __stcg((uint2 *)address, {pack_pair(true, v.x, v.y), pack_pair(true, v.z, v.w)});
    else
        __stcg((uint2 *)address, {pack_pair(false, v.x, v.y), pack_pair(false, v.z, v.w)});
}

// A gate is never sliced.
extern "C" __global__ void __launch_bounds__(FINISH_THREADS, IS_DOUBLE ? 4 : 8)
    FOR_REAL(hopper_finish)(const __grid_constant__ finish_args args)
{
    const matmul_args &matmul = args.matmul;
    const uint32_t spacing = 32 >> args.lane_shift;
    const uint32_t own =
        (block_id() * FINISH_THREADS + thread_id()) / 32 * spacing + (lane_id() & (spacing - 1));
    const uint32_t index = min(own, args.runs - 1), line = index / args.runs_per_row;
    const uint32_t matrix = line / args.rows;
    const place origin = {line % args.rows, index % args.runs_per_row * FINISH_RUN,
                          matrix % args.batch, matrix / args.batch};
    const fragment run = fragment_at(pattern_of_run(FINISH_RUN), origin, matmul.m, matmul.n);
    uint64_t whole_store = address_for_one_store(matmul.d, run);
    const bool are_f64 = IS_DOUBLE && args.acc.type == GEMMD_F64;
    uint4 *acc =
        (uint4 *)args.acc.address + (tensor_index(&args.acc, origin) / FINISH_RUN << are_f64);
    Values values = {};

    // Keeps the arithmetic ahead of the wait, where it costs nothing.
    asm volatile("" : "+l"(whole_store), "+l"(acc));
    pdl_wait_and_launch_dependents();
    // 1. Add the k-slices.
    if (args.k_slices > 1)
        add_k_slices(args, acc, values);
    if (own >= args.runs || lane_id() >= spacing)
        return;
    // 2. Apply the epilogue.
    if (args.k_slices == 1 || matmul.epilogue.count)
        run_epilogue(matmul, run, values, [&](bool is_up, Values &loaded) {
            if (args.k_slices == 1)
                load_acc(are_f64, acc + (is_up ? args.up_offset / FINISH_RUN << are_f64 : 0),
                         loaded);
            if (args.k_slices == 0)
                FOR_EACH_INDEX(i, FINISH_RUN)
                    loaded[i] = 0;
        });

    // 3. Store D, and keep the results if a bias gradient will sum them.
    const float4 results = {float(values[0]), float(values[1]), float(values[2]), float(values[3])};
    if (!IS_DOUBLE && whole_store)
        store_at_once(matmul.d.type, whole_store, results);
    else
        fragment_store(&run, &matmul.d, values);
    if (!IS_DOUBLE && args.keeps_results)
        __stcg((float4 *)acc, results);
    if (are_f64 && args.keeps_results)
        FOR_EACH_INDEX(i, FINISH_RUN)
            __stcg((double *)acc + i, double(values[i]));
}

// A block has a square of threads, which lies so that a warp's elements adjoin.
KERNEL(FOR_REAL(hopper_sum_rows), OPERAND_SUM_THREADS, row_sum_args)
{
    BLOCK_SHARED real partials[OPERAND_SUM_TILE_EDGE][OPERAND_SUM_TILE_EDGE + 1];
    const bool is_mn_major = lies_by_columns(&args.from);
    const uint32_t mine = is_mn_major ? lane_id() : thread_id() / 32;
    const uint32_t part = is_mn_major ? thread_id() / 32 : lane_id();
    const uint64_t line = uint64_t{block_id()} * OPERAND_SUM_TILE_EDGE + mine;
    const bool is_inside = line < args.lines * args.batch * args.outer_batch;
    const place start = is_inside ? place_of_row(line, args.lines, args.batch) : place{};
    real sum = 0;

    pdl_wait_and_launch_dependents();
    _Pragma("unroll 4") for (uint64_t k = part; is_inside && k < args.depth;
                             k += OPERAND_SUM_TILE_EDGE) sum +=
        stored_input_get(&args.from, {start.row, k, start.batch, start.outer});
    partials[mine][part] = sum;
    block_barrier();
    if (!is_inside || part != 0)
        return;
    for (int i = 1; i < OPERAND_SUM_TILE_EDGE; i++)
        sum += partials[mine][i];
    tensor_set(&args.to, start, sum);
}

#ifndef KERNEL_DOUBLE
// The scratch word is one of the counters, so it is left zero.
KERNEL(hopper_move_amax, 1, move_amax_args)
{
    pdl_wait_and_launch_dependents();
    if (!args.scratch_address)
        return;
    store_amax(&args.to, *(const float *)args.scratch_address, args.continues);
    *(uint32_t *)args.scratch_address = 0;
}
#endif
