// From accumulators to D, for the narrow and wide kernels. VectorStore writes whole vectors, where
// the epilogue is at most alpha and beta * C. finish_fragment() takes any plain epilogue.
#ifndef KERNELS_HOPPER_PLAIN_EPILOGUE_CUH
#define KERNELS_HOPPER_PLAIN_EPILOGUE_CUH

#include "kernels/hopper/ptx.cuh"
#include "kernels/hopper/split_k_rules.h"

namespace split_k
{

constexpr int VECTOR = 16 / sizeof(real);
constexpr gemmd_type REAL_TYPE = IS_DOUBLE ? GEMMD_F64 : GEMMD_F32;

struct __align__(16) Vector
{
    real at[VECTOR];
};

KERNEL_INLINE real device_multiplier_value(multiplier by)
{
    by.device_value_type = REAL_TYPE;
    return multiplier_value(&by);
}

// For one tile of a product that suits_vectors().
struct VectorStore {
    const tensor &d;
    const uint64_t d_origin;
    real alpha = 1, beta = 0;
    const real *c = nullptr;
    uint64_t c_stride = 0;

    __device__ __forceinline__ VectorStore(const matmul_args &args, const place &origin)
        : d(args.d), d_origin(tensor_index(&args.d, origin))
    {
        const uint32_t next = starts_by_scaling(&args.epilogue);
        const stage &adding = args.epilogue.stages[next];

        if (next)
            alpha = device_multiplier_value(args.epilogue.stages[0].multiplier);
        if (args.epilogue.count == next)
            return;
        beta = device_multiplier_value(adding.multiplier);
        c = reinterpret_cast<real *>(adding.tensor.address) + tensor_index(&adding.tensor, origin);
        c_stride = adding.tensor.row_stride;
    }

    __device__ __forceinline__ Vector load_c(uint32_t row, uint32_t col) const
    {
        return beta == 0 ? Vector{} : *reinterpret_cast<const Vector *>(c + row * c_stride + col);
    }

    __device__ __forceinline__ void store(uint32_t row, uint32_t col, Vector acc,
                                          const Vector &of_c) const
    {
        const uint64_t index = d_origin + row * d.row_stride + col;

        FOR_EACH_INDEX(i, VECTOR) {
            acc.at[i] = alpha == 0 ? 0 : acc.at[i] * alpha;
            if (beta != 0)
                acc.at[i] += beta * of_c.at[i];
        }
        if (IS_DOUBLE || d.type == GEMMD_F32)
            *reinterpret_cast<Vector *>(d.address + index * sizeof(real)) = acc;
        else if constexpr (!IS_DOUBLE)
            *reinterpret_cast<uint2 *>(d.address + index * 2) = {
                pack_pair(d.type == GEMMD_BF16, acc.at[0], acc.at[1]),
                pack_pair(d.type == GEMMD_BF16, acc.at[VECTOR - 2], acc.at[VECTOR - 1])};
    }
};

// Runs one stage with its kind and types as the caller knows them.
KERNEL_INLINE void run_stage_as(const epilogue &all, uint32_t index, uint8_t kind, gemmd_type type,
                                const fragment &piece, real *values, real *scratch)
{
    epilogue one = {
        {kind}, 1, 0, all.activation, all.clamp_min, all.clamp_max, {all.stages[index]}};

    one.stages[0].tensor.type = type;
    one.stages[0].multiplier.device_value_type = GEMMD_F64;
    run_stage(&one, 0, &piece, values, scratch);
}

// The plain stages of an f64 product. Its operands are f64 or f32, and saying so spares the code
// for every other format.
KERNEL_INLINE void apply_f64_epilogue(const epilogue &all, const fragment &piece, real *values,
                                      real *scratch)
{
    NO_UNROLL
    for (uint32_t i = 0; i < all.count; i++) {
        const uint8_t kind = all.kinds[i];

        if (kind <= STAGE_ADD && all.stages[i].tensor.type == GEMMD_F64)
            run_stage_as(all, i, kind, GEMMD_F64, piece, values, scratch);
        else if (kind <= STAGE_ADD)
            run_stage_as(all, i, kind, GEMMD_F32, piece, values, scratch);
        else if (kind == STAGE_SCALE)
            run_stage_as(all, i, STAGE_SCALE, 0, piece, values, scratch);
        else
            run_stage_as(all, i, STAGE_ACTIVATE, 0, piece, values, scratch);
    }
}

template <int COUNT>
KERNEL_INLINE void finish_fragment(const matmul_args &args, const fragment &piece,
                                   real (&values)[COUNT])
{
    real scratch[COUNT];
    tensor d = args.d;

    if constexpr (IS_DOUBLE) {
        d.type = GEMMD_F64;
        apply_f64_epilogue(args.epilogue, piece, values, scratch);
    } else {
        epilogue_apply(&args.epilogue, &piece, values, scratch);
    }
    fragment_store(&piece, &d, values);
}

} // namespace split_k

#endif
