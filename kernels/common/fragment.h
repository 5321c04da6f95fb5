/* Reading and writing many elements of a tensor with one decision about their type. */
#ifndef KERNELS_COMMON_FRAGMENT_H
#define KERNELS_COMMON_FRAGMENT_H

#include "kernels/common/tensor.h"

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

KERNEL_INLINE uint32_t clamp_offset(int offset, int left)
{
    return (uint32_t)(offset < left ? offset : left - 1);
}

KERNEL_INLINE bool fragment_has(const struct fragment *f, int r, int c)
{
    return r * f->pattern.row_step < f->rows_left && pattern_col(f->pattern, c) < f->cols_left;
}

/* Past an edge these give the element at the edge, which frees loads of branches. */
KERNEL_INLINE uint64_t fragment_row_index(const struct fragment *f, const struct tensor *t, int r)
{
    return tensor_index(t, f->origin) +
           clamp_offset(r * f->pattern.row_step, f->rows_left) * t->row_stride;
}

KERNEL_INLINE uint64_t fragment_col_offset(const struct fragment *f, const struct tensor *t, int c)
{
    return clamp_offset(pattern_col(f->pattern, c), f->cols_left) * t->col_stride;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_VALUE(f, r, c)                     \
    UNROLL                                          \
    for (int r = 0; (r) < (f)->pattern.rows; (r)++) \
        UNROLL                                      \
    for (int c = 0; (c) < (f)->pattern.cols; (c)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define DEFINE_FRAGMENT_ACCESS(constant, name, storage)                                         \
    KERNEL_INLINE void fragment_load_##name(const struct fragment *f, const struct tensor *t,   \
                                            real *values)                                       \
    {                                                                                           \
        FOR_EACH_VALUE(f, r, c)                                                                 \
            values[r * f->pattern.cols + c] =                                                   \
                decode_##name(((const storage *)t->address +                                    \
                               fragment_row_index(f, t, r))[fragment_col_offset(f, t, c)]);     \
    }                                                                                           \
                                                                                                \
    KERNEL_INLINE void fragment_store_##name(const struct fragment *f, const struct tensor *t,  \
                                             const real *values)                                \
    {                                                                                           \
        FOR_EACH_VALUE(f, r, c)                                                                 \
            if (fragment_has(f, r, c))                                                          \
                ((storage *)t->address +                                                        \
                 fragment_row_index(f, t,                                                       \
                                    r))[(uint32_t)pattern_col(f->pattern, c) * t->col_stride] = \
                    (storage)encode_##name((float)values[r * f->pattern.cols + c]);             \
    }
COMMON_FORMAT_LIST(DEFINE_FRAGMENT_ACCESS)

KERNEL_INLINE void fragment_load(const struct fragment *f, const struct tensor *t, real *values)
{
#define AS_BRANCH(constant, name, storage)     \
    if (!IS_DOUBLE && t->type == (constant)) { \
        fragment_load_##name(f, t, values);    \
        return;                                \
    }
    COMMON_FORMAT_LIST(AS_BRANCH)
#undef AS_BRANCH
    if (IS_PLAIN)
        __builtin_unreachable();
    FOR_EACH_VALUE(f, r, c)
        values[r * f->pattern.cols + c] =
            element_get(t, fragment_row_index(f, t, r) + fragment_col_offset(f, t, c));
}

KERNEL_INLINE void fragment_store(const struct fragment *f, const struct tensor *t,
                                  const real *values)
{
#define AS_BRANCH(constant, name, storage)     \
    if (!IS_DOUBLE && t->type == (constant)) { \
        fragment_store_##name(f, t, values);   \
        return;                                \
    }
    COMMON_FORMAT_LIST(AS_BRANCH)
#undef AS_BRANCH
    if (IS_PLAIN)
        __builtin_unreachable();
    FOR_EACH_VALUE(f, r, c)
        if (fragment_has(f, r, c))
            element_set(t, fragment_row_index(f, t, r) + fragment_col_offset(f, t, c),
                        values[r * f->pattern.cols + c]);
}

#endif
