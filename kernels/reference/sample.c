#include "kernels/reference/sample.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/reference/judge.h"
#include "kernels/reference/numbers.h"
#include "proto/base/util.h"
#include "proto/words.h"

#define GUARD_BYTES 256
#define POISON 0xff

#define OUTPUT_ROLES                                                            \
    (ROLE(D) | ROLE(Y) | ROLE(MEAN) | ROLE(INVVAR) | ROLE(AUX) | ROLE(AMAX_D) | \
     ROLE(BIAS_GRADIENT) | ROLE(SUM_A) | ROLE(SUM_B))
#define SCALE_ROLES \
    (ROLE(SCALE_A) | ROLE(SCALE_B) | ROLE(SCALE_C) | ROLE(SCALE_D) | ROLE(SCALE_AUX))

#define AS_REFERENCE(constant, number, name) [number] = &reference_of_##constant,
static const struct reference_op *const references[OP_LIMIT] = {GEMMD_OP_LIST(AS_REFERENCE)};

const struct reference_op *reference_of(gemmd_op op)
{
    return references[op];
}

static struct image_draft lay_out(const gemmd_problem *problem, gemmd_role role)
{
    const struct reference_op *op = reference_of(problem->op);
    const gemmd_layout *layout = problem_layout(problem, role);
    struct cell counts = {1, 1, max_u64(problem->batch, 1), max_u64(problem->outer_batch, 1)};
    struct image_draft draft = {layout,
                                problem->order ? problem->order : op->default_order,
                                {.type = own_type(problem, role),
                                 .counts = counts,
                                 .padded = counts,
                                 .strides = {0, 0, layout->batch_stride, layout->outer_stride}}};

    if (!layout->type && op->default_type)
        draft.image.type = op->default_type(problem, role);
    op->lay_out(&draft, problem, role);
    return draft;
}

struct image image_of(const gemmd_problem *problem, gemmd_role role)
{
    return lay_out(problem, role).image;
}

uint64_t packed_batch_stride(const gemmd_problem *problem, gemmd_role role)
{
    return lay_out(problem, role).span;
}

void pack_heads(gemmd_problem *problem, uint64_t roles)
{
    FOR_EACH_ROLE(role) {
        gemmd_layout *layout = problem_layout(problem, role);

        if (!(roles & ROLE_BIT(role)))
            continue;
        layout->batch_stride = packed_batch_stride(problem, role);
        layout->outer_stride = layout->batch_stride * image_of(problem, role).counts.batch;
    }
}

static double draw_fraction(uint64_t *state)
{
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

/* By Box and Muller's method. */
static double draw_normal(uint64_t *state)
{
    double radius = sqrt(-2 * log(1 - draw_fraction(state)));

    return radius * cos(2 * M_PI * draw_fraction(state));
}

static double draw_scale(enum fill fill, gemmd_type type, uint64_t *state)
{
    if (fill == FILL_INTEGERS)
        return (double)(1 + random_next(state) % 2);
    if (type == GEMMD_UE8M0)
        return ldexp(1, (int)(random_next(state) % 5) - 2);
    return 0.5 + draw_fraction(state);
}

/* Types too coarse for fractions get their whole range. */
static double draw(enum fill fill, gemmd_type type, uint64_t index, uint64_t *state)
{
    double span = number_bits(type) < 8 ? 14 : 1;

    if (number_is_integer(type))
        span = number_bits(type) == 4 ? 16 : 255;
    switch (fill) {
    case FILL_UNIFORM:
        return span * (draw_fraction(state) - 0.5);
    case FILL_POSITIVE:
        return fmax(span / 2, 1) * draw_fraction(state);
    case FILL_NORMAL:
        return fmax(span / 8, 1) * draw_normal(state);
    case FILL_INTEGERS:
        return (double)(random_next(state) % 7) - 3;
    case FILL_WAVES:
        return span * sin((double)index);
    default:
        return 0;
    }
}

/* A zero point need not be whole. */
static double draw_for(gemmd_role role, enum fill fill, gemmd_type type, uint64_t index,
                       uint64_t *state)
{
    bool is_zero_point = role == GEMMD_ROLE_ZERO_A || role == GEMMD_ROLE_ZERO_B;

    if (SCALE_ROLES & ROLE_BIT(role))
        return draw_scale(fill, type, state);
    return draw(fill, type, index, state) * (is_zero_point && fill != FILL_INTEGERS ? 8 : 1);
}

static struct cell transposed_cell(struct cell cell)
{
    return (struct cell){cell.col, cell.row, cell.batch, cell.outer};
}

static void fill_real(enum fill fill, gemmd_role role, struct image image, uint64_t *state)
{
    struct cell cell = {0};

    /* Along the memory, which is much faster for large matrices. */
    if (image.strides.row < image.strides.col) {
        image.counts = transposed_cell(image.counts);
        image.padded = transposed_cell(image.padded);
        image.strides = transposed_cell(image.strides);
    }
    for (bool more = cells_exist(image.counts); more; more = cell_advance(&cell, image.counts))
        image_set(&image, cell, draw_for(role, fill, image.type, image_index(&image, cell), state));
}

static void fill_image(const struct recipe *recipe, gemmd_role role, const struct image *image)
{
    uint64_t state = recipe->seed * ROLE_LIMIT + role;

    if (number_component_type(image->type) == image->type) {
        fill_real(recipe->fill, role, *image, &state);
        return;
    }
    fill_real(recipe->fill, role, image_component(image, 0), &state);
    fill_real(recipe->fill, role, image_component(image, 1), &state);
}

static bool is_output(const gemmd_problem *problem, gemmd_role role)
{
    return ((OUTPUT_ROLES | reference_of(problem->op)->more_outputs) & ROLE_BIT(role)) &&
           !(role == GEMMD_ROLE_AUX && problem->activation_mode == GEMMD_GRADIENT);
}

static gemmd_status create_image(struct sample *sample, gemmd_role role, struct reason *why)
{
    const struct recipe *recipe = &sample->recipe;
    struct image *image = &sample->images[role];
    gemmd_role source = role == sample->replacing ? sample->replaced : role;

    *image = image_of(&recipe->problem, role);

    struct cell all = image->padded,
                last = {all.row - 1, all.col - 1, all.batch - 1, all.outer - 1};
    image->offset = GUARD_BYTES + recipe->misplace[source] *
                                      number_array_bytes(number_component_type(image->type), 1);
    image->bytes =
        image->offset + GUARD_BYTES +
        number_array_bytes(image->type, cells_exist(all) ? image_index(image, last) + 1 : 0);
    image->before = malloc(image->bytes);
    image->after = is_output(&recipe->problem, role) ? malloc(image->bytes) : NULL;
    if (!image->before || (is_output(&recipe->problem, role) && !image->after))
        return REFUSE(why, GEMMD_NO_MEMORY, "no memory for the %" PRIu64 " bytes of %s",
                      image->bytes, word_name(&role_words, role));
    memset(image->before, POISON, image->bytes);
    if (!is_output(&recipe->problem, source))
        fill_image(recipe, source, image);
    return GEMMD_OK;
}

uint64_t required_roles(const gemmd_problem *problem)
{
    const struct reference_op *op = reference_of(problem->op);

    return op->required_roles | (op->roles_of_modes ? op->roles_of_modes(problem) : 0);
}

gemmd_role result_role(const gemmd_problem *problem)
{
    return reference_of(problem->op)->result;
}

gemmd_role replaced_role(const gemmd_problem *problem)
{
    return reference_of(problem->op)->replaced;
}

bool chip_has_inexact_sums(const char *architecture)
{
    return strncmp(architecture, "gfx11", strlen("gfx11")) == 0;
}

gemmd_status sample_create(const struct recipe *recipe, struct sample *sample, struct reason *why)
{
    uint64_t roles = required_roles(&recipe->problem) | recipe->optional_roles;

    gemmd_status status = GEMMD_OK;

    *sample = (struct sample){.recipe = *recipe};
    if (recipe->in_place) {
        sample->replaced = replaced_role(&recipe->problem);
        sample->replacing = result_role(&recipe->problem);
    }
    FOR_EACH_ROLE(role) {
        if (status == GEMMD_OK && (roles & ROLE_BIT(role)))
            status = create_image(sample, role, why);
    }
    if (status != GEMMD_OK)
        sample_free(sample);
    else if (reference_of(recipe->problem.op)->prepare)
        reference_of(recipe->problem.op)->prepare(sample);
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
