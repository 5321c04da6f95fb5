// What follows the products whose epilogue is not fused. It is compiled once for each kind of
// `real`: float for sums in f32, and double for those in f64 and for integers.
#include "kernels/hopper/matmul/finish.cuh"

KERNEL_INLINE real sum_of_bits(uint32_t bits)
{
    return IS_WIDE ? real(int32_t(bits)) : real(f32_of_bits(bits));
}

// Each helper adds some of the slices, with several loads in flight, and then all add up their
// sums. A run's helpers lie evenly spaced through the warp.
KERNEL_INLINE void add_slices(const finish_args &args, const uint4 *first, Values &values)
{
    constexpr int AT_ONCE = 8;
    const uint32_t helpers = 1 << args.helper_shift, spacing = 32 >> args.helper_shift;
    const uint32_t stride = uint32_t(args.slice_stride / FINISH_RUN);

    FOR_EACH_INDEX(i, FINISH_RUN)
        values[i] = 0;
    NO_UNROLL
    for (uint32_t slice = lane_id() >> (5 - args.helper_shift); slice < args.slices;
         slice += AT_ONCE * helpers) {
        uint4 loaded[AT_ONCE] = {};

        FOR_EACH_INDEX(i, AT_ONCE)
            if (slice + i * helpers < args.slices)
                loaded[i] = __ldcg(first + (slice + i * helpers) * stride);
        FOR_EACH_INDEX(i, AT_ONCE) {
            values[0] += sum_of_bits(loaded[i].x);
            values[1] += sum_of_bits(loaded[i].y);
            values[2] += sum_of_bits(loaded[i].z);
            values[3] += sum_of_bits(loaded[i].w);
        }
    }
    NO_UNROLL
    for (uint32_t apart = spacing; apart < 32; apart *= 2)
        FOR_EACH_INDEX(i, FINISH_RUN)
            values[i] += __shfl_xor_sync(~0u, values[i], apart);
}

KERNEL_INLINE void load_sums(bool are_f64, const uint4 *first, Values &values)
{
    if (are_f64) {
        FOR_EACH_INDEX(i, FINISH_RUN)
            values[i] = real(__ldcg((const double *)first + i));
        return;
    }
    const uint4 loaded = __ldcg(first);

    values[0] = sum_of_bits(loaded.x);
    values[1] = sum_of_bits(loaded.y);
    values[2] = sum_of_bits(loaded.z);
    values[3] = sum_of_bits(loaded.w);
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
extern "C" __global__ void __launch_bounds__(FINISH_THREADS, IS_WIDE ? 4 : 8)
    FOR_REAL(hopper_finish)(const __grid_constant__ finish_args args)
{
    const matmul_args &matmul = args.matmul;
    const uint32_t spacing = 32 >> args.helper_shift;
    const uint32_t own =
        (block_id() * FINISH_THREADS + thread_id()) / 32 * spacing + (lane_id() & (spacing - 1));
    const uint32_t index = min(own, args.runs - 1), line = index / args.runs_per_row;
    const uint32_t matrix = line / args.rows;
    const place origin = {line % args.rows, index % args.runs_per_row * FINISH_RUN,
                          matrix % args.batch, matrix / args.batch};
    const fragment run = fragment_at(pattern_of_run(FINISH_RUN), origin, matmul.m, matmul.n);
    uint64_t whole_store = address_for_one_store(matmul.d, run);
    const bool are_f64 = IS_WIDE && args.sums.type == GEMMD_F64;
    uint4 *sums =
        (uint4 *)args.sums.address + (tensor_index(&args.sums, origin) / FINISH_RUN << are_f64);
    Values values = {};

    // Keeps the arithmetic ahead of the wait, where it costs nothing.
    asm volatile("" : "+l"(whole_store), "+l"(sums));
    await_previous_kernel();
    if (args.slices > 1)
        add_slices(args, sums, values);
    if (own >= args.runs || lane_id() >= spacing)
        return;
    if (args.slices == 1 || matmul.epilogue.count)
        run_epilogue(matmul, run, values, [&](bool is_up, Values &loaded) {
            if (args.slices == 1)
                load_sums(are_f64, sums + (is_up ? args.up_offset / FINISH_RUN << are_f64 : 0),
                          loaded);
            if (args.slices == 0)
                FOR_EACH_INDEX(i, FINISH_RUN)
                    loaded[i] = 0;
        });

    const float4 results = {float(values[0]), float(values[1]), float(values[2]), float(values[3])};
    if (!IS_WIDE && whole_store)
        store_at_once(matmul.d.type, whole_store, results);
    else
        fragment_store(&run, &matmul.d, values);
    if (!IS_WIDE && args.keeps_results)
        __stcg((float4 *)sums, results);
    if (are_f64 && args.keeps_results)
        FOR_EACH_INDEX(i, FINISH_RUN)
            __stcg((double *)sums + i, double(values[i]));
}

// A block has a square of threads, which lies so that a warp's elements adjoin.
KERNEL(FOR_REAL(hopper_sum_lines), LINE_SUM_THREADS, line_sum_args)
{
    BLOCK_SHARED real shares[LINE_SUM_SIDE][LINE_SUM_SIDE + 1];
    const bool across = lies_by_columns(&args.from);
    const uint32_t mine = across ? lane_id() : thread_id() / 32;
    const uint32_t share = across ? thread_id() / 32 : lane_id();
    const uint64_t line = uint64_t{block_id()} * LINE_SUM_SIDE + mine;
    const bool is_inside = line < args.lines * args.batch * args.outer_batch;
    const place start = is_inside ? place_of_row(line, args.lines, args.batch) : place{};
    real sum = 0;

    await_previous_kernel();
    _Pragma("unroll 4") for (uint64_t k = share; is_inside && k < args.depth; k += LINE_SUM_SIDE)
        sum += element_get(&args.from,
                           swizzled_index(&args.from, {start.row, k, start.batch, start.outer}));
    shares[mine][share] = sum;
    block_barrier();
    if (!is_inside || share != 0)
        return;
    for (int i = 1; i < LINE_SUM_SIDE; i++)
        sum += shares[mine][i];
    tensor_set(&args.to, start, sum);
}

#ifndef KERNEL_WIDE
// The word is one of the counters, so it is left zero.
KERNEL(hopper_move_amax, 1, amax_args)
{
    await_previous_kernel();
    if (!args.word)
        return;
    store_amax(&args.to, *(const float *)args.word, args.continues);
    *(uint32_t *)args.word = 0;
}
#endif
