/* The parts of a general product that come after its mainloop, for every kernel. */
#ifndef KERNELS_COMMON_PRODUCT_H
#define KERNELS_COMMON_PRODUCT_H

#include "kernels/common/args.h"

/* A gated product goes through these in turn: the gate, the other half, and their product. Any
 * other has only the last. */
enum phase {
    PHASE_GATE,
    PHASE_UP,
    PHASE_RESULT,
};

KERNEL_INLINE enum phase first_phase(const struct matmul_args *args)
{
    return is_gated(args) ? PHASE_GATE : PHASE_RESULT;
}

/* Whether the phase starts from accumulators of its own. */
KERNEL_INLINE bool phase_has_accumulators(const struct matmul_args *args, int phase)
{
    return phase != PHASE_RESULT || !is_gated(args);
}

/* Where a place of D lies for this phase in A, in B and in the epilogue's tensors. */
KERNEL_INLINE struct place place_in_phase(const struct matmul_args *args, int phase,
                                          struct place place)
{
    place.row += phase == PHASE_UP ? args->up_row : 0;
    place.col += phase == PHASE_UP ? args->up_col : 0;
    return place;
}

/* `gate` keeps the first half's values from one phase to the next. */
KERNEL_INLINE void run_phase(const struct matmul_args *args, int phase, struct fragment fragment,
                             real *values, real *gate, real *scratch)
{
    const struct epilogue *epilogue = &args->epilogue;
    uint32_t first = phase_has_accumulators(args, phase) ? 0 : epilogue->activation_stage + 1u;
    uint32_t end = phase == PHASE_RESULT ? epilogue->count
                                         : epilogue->activation_stage + (phase == PHASE_GATE);

    fragment.origin = place_in_phase(args, phase, fragment.origin);
    epilogue_run(epilogue, first, end, &fragment, values, scratch);
    if (phase == PHASE_RESULT)
        return;
    FOR_EACH_INDEX(i, fragment_count(&fragment)) {
        if (phase == PHASE_GATE)
            gate[i] = values[i];
        else
            values[i] *= gate[i];
    }
}

KERNEL_INLINE void sum_stored_rows(const struct product *product, const struct tensor *input,
                                   const struct tensor *sums, uint64_t rows, uint64_t first,
                                   uint64_t step)
{
    const struct matmul_args *matmul = &product->matmul;

    for (uint64_t row = first; sums->address && row < rows * matmul->batch * matmul->outer_batch;
         row += step) {
        struct place start = place_of_row(row, rows, matmul->batch);
        real sum = 0;

        for (struct place at = start; at.col < product->stored_k; at.col++)
            sum += stored_input_get(input, at);
        tensor_set(sums, start, sum);
    }
}

/* The outputs beside D, once D is complete. Each of `step` threads calls it with its own number. */
KERNEL_INLINE void finish_product(const struct product *product, uint64_t first, uint64_t step)
{
    const struct matmul_args *matmul = &product->matmul;

    sum_stored_rows(product, &matmul->a, &product->sum_a, matmul->m + matmul->up_row, first, step);
    sum_stored_rows(product, &matmul->b, &product->sum_b, matmul->n + matmul->up_col, first, step);
    if (first == 0 && product->amax.address)
        store_amax(&product->amax, f32_of_bits(product->amax_bits), product->continues_amax);
}

#endif
