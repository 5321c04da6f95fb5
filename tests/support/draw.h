/* Whole problems drawn at random: types, layouts, offsets, scales, epilogues, and sizes around the
 * edges of tiles. All are valid. */
#ifndef TESTS_DRAW_H
#define TESTS_DRAW_H

#include "kernels/reference/sample.h"

/* Only what the fast kernels take: the common types, C, a bias, simple scales and an activation. */
struct recipe draw_plain_matmul(uint64_t *random);

/* Anything that sums as a product of this type does. GEMMD_I4 stands for i4 or i8 weights against
 * 16-bit tokens. */
struct recipe draw_matmul(uint64_t *random, gemmd_type family);

/* With the model's types and batches, sizes from half of its own up to them, and small integers. */
struct recipe draw_matmul_like(uint64_t *random, const gemmd_problem *model);

/* Likewise, but with m and n of several hundred, or with a longer batch. */
struct recipe draw_larger_matmul(uint64_t *random, gemmd_type family);

/* Integer weights as a model has them: both inputs are K-major and aligned to 16 bytes. There are
 * from half of `lines` and `k` up to about those, and from 1 up to `tokens`. */
struct recipe draw_weights_by_tokens(uint64_t *random, uint64_t lines, uint64_t tokens, uint64_t k);

/* From 16 up to so many products of small f16 or bf16 matrices with aligned lines, and no epilogue
 * but alpha. D's lines are whole multiples of 16 bytes. */
struct recipe draw_small_matrices(uint64_t *random, uint64_t batch);

struct recipe draw_transform(uint64_t *random);
struct recipe draw_larger_transform(uint64_t *random); /* with m or n of several hundred */
struct recipe draw_rows(uint64_t *random);

/* Some of their indices are out of range. */
struct recipe draw_attention(uint64_t *random);
struct recipe draw_rope(uint64_t *random);
struct recipe draw_gather(uint64_t *random);

struct recipe draw_argmax(uint64_t *random);
struct recipe draw_elementwise(uint64_t *random);

#endif
