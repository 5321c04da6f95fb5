/* Layouts are worked out here afresh, from docs/operations.md, and not by the daemon's code. */
#include "kernels/reference/sample.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/reference/numbers.h"
#include "proto/util.h"
#include "proto/words.h"

#define GUARD_BYTES 256
#define POISON 0xff

#define OUTPUT_ROLES                                                               \
    (ROLE_BIT(GEMMD_ROLE_D) | ROLE_BIT(GEMMD_ROLE_Y) | ROLE_BIT(GEMMD_ROLE_MEAN) | \
     ROLE_BIT(GEMMD_ROLE_INVVAR))

uint64_t random_next(uint64_t *state)
{
    uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15); /* SplitMix64 */

    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

bool cells_exist(struct cell counts)
{
    return counts.row && counts.col && counts.batch && counts.outer;
}

bool cell_advance(struct cell *cell, struct cell counts)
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

uint64_t image_index(const struct image *image, struct cell cell)
{
    return cell.row * image->strides.row + cell.col * image->strides.col +
           cell.batch * image->strides.batch + cell.outer * image->strides.outer;
}

double image_get(const struct image *image, struct cell cell)
{
    return number_load(image->type, image->before + image->offset, image_index(image, cell));
}

void image_set(struct image *image, struct cell cell, double value)
{
    number_store(image->type, image->before + image->offset, image_index(image, cell), value);
}

/* Returns the span of the matrix with all its padding. */
static uint64_t lay_matrix(const gemmd_problem *problem, gemmd_role role, uint64_t rows,
                           uint64_t cols, bool transposed, struct image *image)
{
    const gemmd_layout *layout = problem_layout(problem, role);
    gemmd_order order = layout->order ? layout->order : problem->order;
    bool by_rows = order ? order == GEMMD_ROW_MAJOR : problem->op != GEMMD_OP_MATMUL;
    uint64_t stored_rows = transposed ? cols : rows, stored_cols = transposed ? rows : cols;
    uint64_t ld = layout->ld ? layout->ld : (by_rows ? stored_cols : stored_rows);
    uint64_t down = by_rows ? ld : 1, across = by_rows ? 1 : ld;

    image->counts.row = rows;
    image->counts.col = cols;
    image->strides.row = transposed ? across : down;
    image->strides.col = transposed ? down : across;
    return ld * (by_rows ? stored_rows : stored_cols);
}

/* The other dimension's stride is 0, so a vector can be indexed like the matrix it goes with. */
static uint64_t lay_vector(const gemmd_problem *problem, bool per_row, struct image *image)
{
    image->counts.row = per_row ? problem->m : 1;
    image->counts.col = per_row ? 1 : problem->n;
    image->strides.row = per_row;
    image->strides.col = !per_row;
    return per_row ? problem->m : problem->n;
}

static uint64_t lay_out(const gemmd_problem *problem, gemmd_role role, struct image *image)
{
    const gemmd_layout *layout = problem_layout(problem, role);
    bool is_statistic = role == GEMMD_ROLE_MEAN || role == GEMMD_ROLE_INVVAR;

    *image = (struct image){
        .type = layout->type ? layout->type : (is_statistic ? GEMMD_F32 : problem->type),
        .counts = {1, 1, max_u64(problem->batch, 1), max_u64(problem->outer_batch, 1)},
        .strides = {0, 0, layout->batch_stride, layout->outer_stride}};
    if (role == GEMMD_ROLE_A)
        return lay_matrix(problem, role, problem->m, problem->k, problem->trans_a, image);
    if (role == GEMMD_ROLE_B)
        return lay_matrix(problem, role, problem->k, problem->n, problem->trans_b, image);
    if (role == GEMMD_ROLE_BIAS && problem->op == GEMMD_OP_MATMUL)
        return lay_vector(problem, problem->bias_axis == GEMMD_PER_ROW, image);
    if (role == GEMMD_ROLE_BIAS || role == GEMMD_ROLE_GAMMA || is_statistic)
        return lay_vector(problem, is_statistic, image);
    if (role != GEMMD_ROLE_Y || problem->op != GEMMD_OP_AMAX)
        return lay_matrix(problem, role, problem->m, problem->n, false, image);
    image->counts = (struct cell){1, 1, 1, 1};
    return 0;
}

uint64_t packed_batch_stride(const gemmd_problem *problem, gemmd_role role)
{
    struct image image;

    return lay_out(problem, role, &image);
}

static double draw(enum fill fill, uint64_t index, uint64_t *state)
{
    switch (fill) {
    case FILL_UNIFORM:
        return (double)(random_next(state) >> 11) * 0x1p-53 - 0.5;
    case FILL_INTEGERS:
        return (double)(random_next(state) % 7) - 3;
    case FILL_WAVES:
        return sin((double)index);
    default:
        return 0;
    }
}

static struct cell transposed_cell(struct cell cell)
{
    return (struct cell){cell.col, cell.row, cell.batch, cell.outer};
}

static void fill_image(const struct recipe *recipe, gemmd_role role, struct image image)
{
    uint64_t state = recipe->seed * ROLE_LIMIT + role;
    struct cell cell = {0};

    /* Along the memory, which is much faster for large matrices. */
    if (image.strides.row == 1) {
        image.counts = transposed_cell(image.counts);
        image.strides = transposed_cell(image.strides);
    }
    for (bool more = cells_exist(image.counts); more; more = cell_advance(&cell, image.counts))
        image_set(&image, cell, draw(recipe->fill, image_index(&image, cell), &state));
}

static gemmd_status create_image(struct sample *sample, gemmd_role role, struct reason *why)
{
    struct image *image = &sample->images[role];
    gemmd_role source = role == sample->replacing ? sample->replaced : role;
    bool is_output = OUTPUT_ROLES & ROLE_BIT(role);

    lay_out(&sample->recipe.problem, role, image);

    struct cell counts = image->counts;
    struct cell last = {counts.row - 1, counts.col - 1, counts.batch - 1, counts.outer - 1};
    uint64_t elements = cells_exist(counts) ? image_index(image, last) + 1 : 0;
    uint64_t element_bytes = number_bytes(image->type);

    image->offset = GUARD_BYTES + sample->recipe.misplace[source] * element_bytes;
    image->bytes = image->offset + elements * element_bytes + GUARD_BYTES;
    image->before = malloc(image->bytes);
    image->after = is_output ? malloc(image->bytes) : NULL;
    if (!image->before || (is_output && !image->after))
        return REFUSE(why, GEMMD_NO_MEMORY, "no memory for the %" PRIu64 " bytes of %s",
                      image->bytes, word_name(&role_words, role));
    memset(image->before, POISON, image->bytes);
    if (!(OUTPUT_ROLES & ROLE_BIT(source)))
        fill_image(&sample->recipe, source, *image);
    return GEMMD_OK;
}

gemmd_status sample_create(const struct recipe *recipe, struct sample *sample, struct reason *why)
{
    bool is_matmul = recipe->problem.op == GEMMD_OP_MATMUL;
    uint64_t roles = is_matmul
                         ? ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B) | ROLE_BIT(GEMMD_ROLE_D)
                         : ROLE_BIT(GEMMD_ROLE_X) | ROLE_BIT(GEMMD_ROLE_Y);
    gemmd_status status = GEMMD_OK;

    *sample = (struct sample){.recipe = *recipe};
    if (recipe->in_place) {
        sample->replaced = is_matmul ? GEMMD_ROLE_C : GEMMD_ROLE_X;
        sample->replacing = is_matmul ? GEMMD_ROLE_D : GEMMD_ROLE_Y;
    }
    FOR_EACH_ROLE(role) {
        if (status == GEMMD_OK && ((roles | recipe->optional_roles) & ROLE_BIT(role)))
            status = create_image(sample, role, why);
    }
    if (status != GEMMD_OK)
        sample_free(sample);
    return status;
}

void sample_free(struct sample *sample)
{
    FOR_EACH_ROLE(role) {
        free(sample->images[role].before);
        free(sample->images[role].after);
        sample->images[role] = (struct image){0};
    }
}
