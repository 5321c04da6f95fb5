// A thread's part of a transform, from its elements of A and B to its runs of D.
#ifndef KERNELS_HOPPER_ROWS_TRANSFORM_CUH
#define KERNELS_HOPPER_ROWS_TRANSFORM_CUH

#include "kernels/hopper/rows/runs.cuh"

namespace streaming
{

using Values = float[THREAD_ELEMENTS];

// A thread's runs in one operand: `count` of them (or all that it holds), `step` elements apart.
struct Runs {
    place first;
    uint64_t step;
    int count;
};

template <int WIDTH> KERNEL_INLINE void load_runs(const tensor &operand, Runs own, Values &values)
{
    const uint64_t index = tensor_index(&operand, own.first);

    with_format(operand.type, [&](auto format) {
        constexpr gemmd_type TYPE = decltype(format)::type;
        uint64_t address = operand.address + index * BYTES_OF<TYPE>;
        Run<TYPE, WIDTH> runs[THREAD_ELEMENTS / WIDTH] = {};

        FOR_EACH_INDEX(i, THREAD_ELEMENTS / WIDTH) {
            if (i < own.count)
                runs[i].load(address);
            address += own.step * BYTES_OF<TYPE>;
        }
        FOR_EACH_INDEX(i, THREAD_ELEMENTS / WIDTH)
            runs[i].decode(values + i * WIDTH);
    });
}

template <int WIDTH>
KERNEL_INLINE void store_runs(const tensor &operand, Runs own, const Values &values)
{
    const uint64_t index = tensor_index(&operand, own.first);

    with_format(operand.type, [&](auto format) {
        constexpr gemmd_type TYPE = decltype(format)::type;
        uint64_t address = operand.address + index * BYTES_OF<TYPE>;

        FOR_EACH_INDEX(i, THREAD_ELEMENTS / WIDTH) {
            if (i < own.count)
                Run<TYPE, WIDTH>::encode(values + i * WIDTH).store(address);
            address += own.step * BYTES_OF<TYPE>;
        }
    });
}

// A product of two floats rounds alike in either precision, and in f32 needs no conversions.
KERNEL_INLINE void scale(Values &values, double multiplier)
{
    if ((float)multiplier == multiplier) {
        FOR_EACH_INDEX(i, THREAD_ELEMENTS)
            values[i] *= (float)multiplier;
    } else {
        FOR_EACH_INDEX(i, THREAD_ELEMENTS)
            values[i] = (float)(values[i] * multiplier);
    }
}

// load(operand, values) gives this thread's elements of D's shape.
template <int WIDTH, bool HAS_B, typename Load>
KERNEL_INLINE void transform(const transform_args &args, Runs in_d, Load load)
{
    const tensor &scales = args.a_conversion.scales;
    double alpha = multiplier_value(&args.alpha);
    Values values = {};

    if (alpha != 0) {
        if (scales.address)
            alpha *= global_at<float>(address_of(scales, in_d.first, sizeof(float)));
        load(args.a, values);
    }
    if constexpr (HAS_B) {
        const double beta = multiplier_value(&args.beta);
        Values others = {};

        if (beta != 0)
            load(args.b, others);
        FOR_EACH_INDEX(i, THREAD_ELEMENTS)
            values[i] = (float)(alpha * values[i] + beta * others[i]);
    } else if (alpha != 1) {
        scale(values, alpha);
    }
    store_runs<WIDTH>(args.d, in_d, values);
}

KERNEL_INLINE int left_before(uint64_t from, uint64_t edge)
{
    return from < edge ? distance_to_edge(from, edge) : 0;
}

// Tiles are numbered down raster groups, so that those in flight together cover long spans of both
// rows and columns.
KERNEL_INLINE place block_origin(const transform_kernel_args &all, uint32_t tile_cols)
{
    const uint32_t tiles = all.tiles_down * all.tiles_across, batch = (uint32_t)all.transform.batch;
    const uint32_t matrix = block_id() / tiles, in_matrix = block_id() % tiles;
    const uint32_t group_start =
        in_matrix / (all.raster_group * all.tiles_across) * all.raster_group;
    const uint32_t height = min(all.raster_group, all.tiles_down - group_start);
    const uint32_t in_group = in_matrix - group_start * all.tiles_across;

    return {(uint64_t)(group_start + in_group % height) * all.tile_rows,
            (uint64_t)(in_group / height) * tile_cols, matrix % batch, matrix / batch};
}

} // namespace streaming

#endif
