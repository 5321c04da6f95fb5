/* A batch of matrices as a kernel sees it, and reading and writing pieces of one. */
#ifndef KERNELS_COMMON_TENSOR_H
#define KERNELS_COMMON_TENSOR_H

#include "kernels/common/formats.h"

/* Strides count elements. That of a dimension with one element is 0, so a vector broadcasts. */
struct tensor {
    uint64_t address; /* on the device; 0: the operand is absent */
    uint64_t row_stride, col_stride, batch_stride, outer_stride;
    gemmd_type type;
    uint32_t padding;
};

struct place {
    uint64_t row, col, batch, outer;
};

/* The elements that one thread handles at once: `rows` rows that lie `row_step` apart, each with
 * `cols` elements in runs of `run`, the runs `run_step` apart. Values are kept row after row. On a
 * GPU the pattern is constant, so that all the loops here unroll and values stay in registers. */
struct pattern {
    int rows, row_step, cols, run, run_step;
};

struct fragment {
    struct pattern pattern;
    struct place origin;      /* inside the matrix */
    int rows_left, cols_left; /* from the origin to the matrix's edges, or at least far enough */
};

#define FRAGMENT_REACH (1 << 30)

KERNEL_INLINE struct pattern pattern_of(int rows, int row_step, int cols, int run, int run_step)
{
    struct pattern pattern = {rows, row_step, cols, run, run_step};

    return pattern;
}

/* `count` neighbours in one row. */
KERNEL_INLINE struct pattern pattern_of_run(int count)
{
    return pattern_of(1, 0, count, 1, 1);
}

KERNEL_INLINE int distance_to_edge(uint64_t from, uint64_t edge)
{
    return edge - from < FRAGMENT_REACH ? (int)(edge - from) : FRAGMENT_REACH;
}

KERNEL_INLINE struct fragment fragment_at(struct pattern pattern, struct place origin,
                                          uint64_t rows, uint64_t cols)
{
    struct fragment fragment = {pattern, origin, distance_to_edge(origin.row, rows),
                                distance_to_edge(origin.col, cols)};

    return fragment;
}

KERNEL_INLINE int fragment_count(const struct fragment *fragment)
{
    return fragment->pattern.rows * fragment->pattern.cols;
}

KERNEL_INLINE int pattern_col(struct pattern pattern, int c)
{
    return c / pattern.run * pattern.run_step + c % pattern.run;
}

KERNEL_INLINE uint64_t tensor_index(const struct tensor *tensor, struct place place)
{
    return place.row * tensor->row_stride + place.col * tensor->col_stride +
           place.batch * tensor->batch_stride + place.outer * tensor->outer_stride;
}

KERNEL_INLINE uint32_t clamp_offset(int offset, int left)
{
    return (uint32_t)(offset < left ? offset : left - 1);
}

/* Loads repeat the edge element instead of skipping, which frees them of branches. */
#define DEFINE_FRAGMENT_ACCESS(constant, name, storage)                                           \
    KERNEL_INLINE void fragment_load_##name(const struct fragment *f, const struct tensor *t,     \
                                            float *values)                                        \
    {                                                                                             \
        const storage *origin = (const storage *)t->address + tensor_index(t, f->origin);         \
                                                                                                  \
        UNROLL                                                                                    \
        for (int r = 0; r < f->pattern.rows; r++) {                                               \
            const storage *row =                                                                  \
                origin + clamp_offset(r * f->pattern.row_step, f->rows_left) * t->row_stride;     \
                                                                                                  \
            UNROLL                                                                                \
            for (int c = 0; c < f->pattern.cols; c++)                                             \
                values[r * f->pattern.cols + c] = decode_##name(                                  \
                    row[clamp_offset(pattern_col(f->pattern, c), f->cols_left) * t->col_stride]); \
        }                                                                                         \
    }                                                                                             \
                                                                                                  \
    KERNEL_INLINE void fragment_store_##name(const struct fragment *f, const struct tensor *t,    \
                                             const float *values)                                 \
    {                                                                                             \
        uint64_t origin = tensor_index(t, f->origin);                                             \
                                                                                                  \
        UNROLL                                                                                    \
        for (int r = 0; r < f->pattern.rows; r++) {                                               \
            uint64_t row = origin + (uint32_t)(r * f->pattern.row_step) * t->row_stride;          \
                                                                                                  \
            UNROLL                                                                                \
            for (int c = 0; c < f->pattern.cols; c++) {                                           \
                int col = pattern_col(f->pattern, c);                                             \
                                                                                                  \
                if (r * f->pattern.row_step < f->rows_left && col < f->cols_left)                 \
                    ((storage *)t->address)[row + (uint32_t)col * t->col_stride] =                \
                        (storage)encode_##name(values[r * f->pattern.cols + c]);                  \
            }                                                                                     \
        }                                                                                         \
    }
NUMBER_FORMAT_LIST(DEFINE_FRAGMENT_ACCESS)

KERNEL_INLINE void fragment_load(const struct fragment *f, const struct tensor *t, float *values)
{
#define AS_BRANCH(constant, name, storage)  \
    if (t->type == (constant))              \
        fragment_load_##name(f, t, values); \
    else
    NUMBER_FORMAT_LIST(AS_BRANCH)
    __builtin_unreachable();
#undef AS_BRANCH
}

KERNEL_INLINE void fragment_store(const struct fragment *f, const struct tensor *t,
                                  const float *values)
{
#define AS_BRANCH(constant, name, storage)   \
    if (t->type == (constant))               \
        fragment_store_##name(f, t, values); \
    else
    NUMBER_FORMAT_LIST(AS_BRANCH)
    __builtin_unreachable();
#undef AS_BRANCH
}

KERNEL_INLINE float tensor_get(const struct tensor *tensor, struct place place)
{
    struct fragment one = {pattern_of_run(1), place, 1, 1};
    float value;

    fragment_load(&one, tensor, &value);
    return value;
}

KERNEL_INLINE void tensor_set(const struct tensor *tensor, struct place place, float value)
{
    struct fragment one = {pattern_of_run(1), place, 1, 1};

    fragment_store(&one, tensor, &value);
}

#endif
