#include "client-lib/gemmctl/placement.h"

static gemmd_buffer buffer_of(const struct placement *placement, const struct sample *sample,
                              gemmd_role role)
{
    return placement->buffers[role == sample->replacing ? sample->replaced : role];
}

static void add_arg(struct placement *placement, gemmd_arg arg)
{
    placement->args[placement->arg_count++] = arg;
}

gemmd_status placement_create(gemmd_conn conn, const struct sample *sample, gemmd_buffer_kind kind,
                              struct placement *placement)
{
    const struct recipe *recipe = &sample->recipe;

    *placement = (struct placement){0};
    FOR_EACH_ROLE(role) {
        const struct image *image = &sample->images[role];

        if (!image->before)
            continue;
        if (role != sample->replacing) {
            TRY(gemmd_buffer_create(conn, kind, image->bytes, &placement->buffers[role]));
            TRY(gemmd_buffer_write(placement->buffers[role], 0, image->before, image->bytes));
        }
        add_arg(placement,
                gemmd_operand_arg(role, buffer_of(placement, sample, role), image->offset));
    }
    if (recipe->problem.op == GEMMD_OP_MATMUL) {
        add_arg(placement, gemmd_scalar_arg(GEMMD_SCALAR_ALPHA, recipe->alpha));
        add_arg(placement, gemmd_scalar_arg(GEMMD_SCALAR_BETA, recipe->beta));
    }
    if (recipe->problem.op == GEMMD_OP_LAYERNORM)
        add_arg(placement, gemmd_scalar_arg(GEMMD_SCALAR_EPSILON, recipe->epsilon));
    return GEMMD_OK;
}

void placement_destroy(struct placement *placement)
{
    FOR_EACH_ROLE(role) {
        if (placement->buffers[role].id)
            gemmd_buffer_destroy(placement->buffers[role]);
    }
    *placement = (struct placement){0};
}

gemmd_status placement_reset(const struct placement *placement, const struct sample *sample)
{
    FOR_EACH_ROLE(role) {
        const struct image *image = &sample->images[role];

        if (image->after)
            TRY(gemmd_buffer_write(buffer_of(placement, sample, role), 0, image->before,
                                   image->bytes));
    }
    return GEMMD_OK;
}

gemmd_status placement_fetch(const struct placement *placement, struct sample *sample)
{
    FOR_EACH_ROLE(role) {
        const struct image *image = &sample->images[role];

        if (image->after)
            TRY(gemmd_buffer_read(buffer_of(placement, sample, role), 0, image->after,
                                  image->bytes));
    }
    return GEMMD_OK;
}
