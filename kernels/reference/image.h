/* An operand's elements in host memory. Layouts are worked out afresh from docs/operations.md, and
 * not by the daemon's code. */
#ifndef KERNELS_REFERENCE_IMAGE_H
#define KERNELS_REFERENCE_IMAGE_H

#include "kernels/reference/numbers.h"
#include "proto/problem.h"

struct cell {
    uint64_t row, col, batch, outer;
};

/* One operand's memory, and its shape after any transpose. */
struct image {
    gemmd_type type;
    struct cell counts, strides;
    struct cell padded;     /* the counts, with a swizzled order's padding */
    unsigned swizzle_run;   /* along the stride of 1; 0: not swizzled */
    uint64_t offset, bytes; /* of its first element, and of all the memory */
    unsigned char *before;
    unsigned char *after; /* of an output: for the caller to fill before judging */
};

/* The functions that run for every element are inline, since a call would copy the cell. */
static inline uint64_t image_index(const struct image *image, struct cell cell)
{
    uint64_t matrix = cell.batch * image->strides.batch + cell.outer * image->strides.outer;
    uint64_t run = image->swizzle_run;

    if (!run)
        return matrix + cell.row * image->strides.row + cell.col * image->strides.col;

    bool down = image->strides.row == 1;
    uint64_t k = down ? cell.row : cell.col, r = down ? cell.col : cell.row;
    return matrix + r / 16 * 16 * (down ? image->padded.row : image->padded.col) +
           k / run * 16 * run + r % 16 * run + k % run;
}

/* The real (0) or imaginary (1) parts of a complex image. */
struct image image_component(const struct image *image, unsigned component);

/* These read and write the memory as it is before the operation. */
static inline double image_get(const struct image *image, struct cell cell)
{
    return number_load(image->type, image->before + image->offset, image_index(image, cell));
}

static inline void image_set(struct image *image, struct cell cell, double value)
{
    number_store(image->type, image->before + image->offset, image_index(image, cell), value);
}

/* Steps through every cell below `counts`, starting from all zeros. False after the last. */
static inline bool cell_advance(struct cell *cell, struct cell counts)
{
    if (++cell->col < counts.col)
        return true;
    cell->col = 0;
    if (++cell->row < counts.row)
        return true;
    cell->row = 0;
    if (++cell->batch < counts.batch)
        return true;
    cell->batch = 0;
    return ++cell->outer < counts.outer;
}

bool cells_exist(struct cell counts);

#define FOR_EACH_CELL(at, counts)                                                    \
    for (bool more_##at = ((at) = (struct cell){0}, cells_exist(counts)); more_##at; \
         more_##at = cell_advance(&(at), counts))

/* An image as it is being laid out. An operation gives it a shape by one of the functions below. */
struct image_draft {
    const gemmd_layout *layout;
    gemmd_order order; /* unless the layout names one */
    struct image image;
    uint64_t span; /* the elements of one matrix, with all its padding */
};

void lay_matrix(struct image_draft *draft, uint64_t rows, uint64_t cols, bool transposed);

/* The other dimension's stride is 0, so a vector can be indexed like the matrix it goes with. */
void lay_vector(struct image_draft *draft, bool per_row, uint64_t rows, uint64_t cols);

/* The scales of a matrix of `rows` rows, whose blocks lie along the `depth` elements of each. */
void lay_scales(struct image_draft *draft, gemmd_scale_mode mode, uint64_t rows, uint64_t depth);

/* One element for the whole batch. */
void lay_single(struct image_draft *draft);

static inline gemmd_type default_scale_type(gemmd_scale_mode mode)
{
    return mode == GEMMD_SCALE_BLOCK_32 ? GEMMD_UE8M0 : GEMMD_F32;
}

/* How many elements along k share a block scale. */
static inline uint64_t block_depth(gemmd_scale_mode mode)
{
    if (mode == GEMMD_SCALE_BLOCK_32 || mode == GEMMD_SCALE_BLOCK_64)
        return mode == GEMMD_SCALE_BLOCK_32 ? 32 : 64;
    return 128;
}

/* What A or B is rounded to before it is multiplied, or 0. Terms hold a value exactly. */
static inline gemmd_type input_rounding(const gemmd_problem *problem, gemmd_role input)
{
    gemmd_type type = input == GEMMD_ROLE_A ? problem->compute_a : problem->compute_b;

    return type == GEMMD_F32_TERMS ? 0 : type;
}

/* The type that the operand names, or else the problem's. */
static inline gemmd_type own_type(const gemmd_problem *problem, gemmd_role role)
{
    return problem_layout(problem, role)->type ? problem_layout(problem, role)->type
                                               : problem->type;
}

#endif
