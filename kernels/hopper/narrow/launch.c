#include "kernels/hopper/narrow/launch.h"

#include "kernels/hopper/tma.h"

#define WIDEN_NS 4000.0
#define WIDENED_PER_NS 500.0

void narrow_widen_tokens(struct narrow_args *args, const struct kernel *kernel,
                         const struct target *target, struct steps *steps)
{
    if (!narrow_must_widen(args))
        return;

    struct widen_args widening = narrow_widening(args, target->workspace);
    steps_add_kernel(steps, kernel, ceil_div(widening.runs, WIDEN_THREADS), &widening,
                     sizeof widening);
    args->matmul.a = widening.to;
}

double narrow_widening_ns(const struct narrow_args *args)
{
    return narrow_must_widen(args)
               ? WIDEN_NS + (double)narrow_widened_elements(args) / WIDENED_PER_NS
               : 0;
}

/* TMA sees weights as bytes: a packed line's last may hold bits of no element, which meet a token's
 * zero. */
static void add_map(struct step *step, size_t offset, const struct matmul_args *matmul,
                    const struct tensor *input, uint64_t lines, uint32_t box_depth,
                    uint32_t box_lines)
{
    struct tensor_map_spec *map = &step->maps[step->map_count++];
    uint32_t bits = type_bits(input->type), box_bytes = box_depth * bits / 8;
    uint32_t element_bytes = bits == 16 ? 2 : 1;

    /* FP6's lines of 96 bytes cannot be swizzled, and miss each other's banks as they are. */
    *map = (struct tensor_map_spec){.offset = (uint32_t)offset,
                                    .element_bytes = (uint16_t)element_bytes,
                                    .swizzle_bytes = (uint16_t)(bits == 6 ? 0 : box_bytes),
                                    .box = {box_bytes / element_bytes, box_lines}};
    describe_for_tma(map, *input,
                     (struct place){lines, matmul->k, matmul->batch, matmul->outer_batch});
}

void narrow_add_token_map(struct step *step, size_t offset, const struct matmul_args *matmul,
                          uint32_t box_tokens)
{
    add_map(step, offset, matmul, &matmul->a, matmul->m, NARROW_TOKEN_BOX_DEPTH, box_tokens);
}

void narrow_add_weight_map(struct step *step, size_t offset, const struct matmul_args *matmul,
                           uint32_t box_depth, uint32_t box_lines)
{
    add_map(step, offset, matmul, &matmul->b, matmul->n + matmul->up_col, box_depth, box_lines);
}
