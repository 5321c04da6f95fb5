/* A group with user arguments, in a graph. */
#include <stdlib.h>

#include "client-lib/hipblaslt/matmul.h"
#include "client-lib/hipblaslt/stored_product.h"

#define FUNCTION "GroupedGemm::run"

/* It has copies, since the graph may outlive the group and its handle. */
struct captured_group {
    description_reader *read;
    gemmd_arg args[REQUEST_MAX_ARGS]; /* of the product that was described last */
    struct stored_product products[];
};

static gemmd_status plan_for(const struct request *request, struct plan_hints hints,
                             gemmd_local_plan **local)
{
    struct plan_cache *plans;
    gemmd_plan plan;

    TRY(plans_of_thread(&plans));
    TRY(plans_get(plans, &request->problem, hints, &plan));
    *local = as_local_plan(plan);
    return GEMMD_OK;
}

static gemmd_status check_scalars(const struct stored_product *product)
{
    if (stored_product_has_half_scalars_on_device(product))
        return FAIL(GEMMD_UNSUPPORTED, "a graph cannot read halves for alpha from the device");
    return GEMMD_OK;
}

static gemmd_status describe(void *context, const void *descriptions, size_t index,
                             gemmd_local_plan **plan, const gemmd_arg **args, size_t *arg_count)
{
    struct captured_group *group = context;
    struct stored_product product = group->products[index];
    struct request request;

    TRY(group->read(descriptions, index, &product));
    TRY(stored_product_translate(&product, &request));
    if (request.problem.m == 0)
        return GEMMD_OK;
    TRY(check_scalars(&product));
    *args = group->args;
    *arg_count = request_to_args(&request, NULL, group->args);
    return plan_for(&request, (struct plan_hints){0}, plan);
}

static void report_refusal(void *context)
{
    (void)context;
    log_entry(LOG_ALERT, FUNCTION, "a graph's group has computed nothing: %s", gemmd_last_error());
}

gemmd_status stored_products_capture(hipblasLtHandle_t handle,
                                     const struct stored_product *products, size_t count,
                                     const void *descriptions, size_t bytes,
                                     description_reader *read, hipStream_t native)
{
    struct stored_product plain = stored_product_of_plain_shape(&products[0]);
    gemmd_local_plan *like;
    struct request request;

    TRY(check_scalars(&plain));
    for (size_t i = 0; i < count; i++) {
        const struct int4_mode *mode = int4_mode_of(products[i].desc.scale_a_mode);

        if (mode && mode->has_zero_points)
            return FAIL(GEMMD_UNSUPPORTED, "a graph with user arguments takes no zero points");
    }
    TRY(stored_product_translate(&plain, &request));
    TRY(plan_for(&request, matmul_hints(handle, &plain.desc, (struct plan_hints){0}), &like));

    struct captured_group *group = malloc(sizeof *group + count * sizeof *products);
    if (!group)
        return FAIL(GEMMD_NO_MEMORY, "no memory for a group of %zu products", count);
    group->read = read;
    memcpy(group->products, products, count * sizeof *products);
    log_entry(LOG_HINTS, FUNCTION, "in a graph, user arguments get the slow general kernel");
    return gemmd_capture_late_group(like,
                                    &(gemmd_late_group){sizeof(gemmd_late_group), (uint32_t)count,
                                                        descriptions, bytes, group, describe,
                                                        report_refusal, free},
                                    native);
}
