#include "client-lib/hipblaslt/stored_product.h"

#include <stdlib.h>

#include "client-lib/hipblaslt/group.h"
#include "client-lib/hipblaslt/half_scalars.h"
#include "client-lib/hipblaslt/int4_weights.h"
#include "client-lib/hipblaslt/matmul.h"
#include "kernels/common/tensor.h"
#include "proto/base/util.h"

#define GROUP_FUNCTION "GroupedGemm::run"

static const void *pointer_to(const struct stored_scalar *scalar)
{
    return scalar->on_device ? scalar->on_device : scalar->value;
}

static struct product view_of(const struct stored_product *stored)
{
    return (struct product){&stored->desc,
                            {&stored->a.layout, stored->a.data},
                            {&stored->b.layout, stored->b.data},
                            {&stored->c.layout, stored->c.data},
                            {&stored->d.layout, stored->d.data},
                            pointer_to(&stored->alpha),
                            pointer_to(&stored->beta),
                            stored->is_for_heuristic,
                            stored->workspace};
}

gemmd_status stored_product_translate(const struct stored_product *stored, struct request *request)
{
    struct product product = view_of(stored);

    return product_translate(&product, request);
}

bool stored_product_has_half_scalars_on_device(const struct stored_product *product)
{
    struct product view = view_of(product);

    return has_half_scalars_on_device(&view);
}

uint64_t stored_product_workspace_bytes(const struct stored_product *product)
{
    struct product view = view_of(product);

    return int4_workspace_bytes(&view);
}

gemmd_type stored_product_scalar_type(const struct stored_product *product)
{
    struct product view = view_of(product);

    return product_scalar_type(&view);
}

static struct stored_scalar store(const void *pointer, bool is_on_device, gemmd_type type)
{
    struct stored_scalar scalar = {is_on_device ? pointer : NULL};

    if (pointer && !is_on_device)
        memcpy(scalar.value, pointer, type_bits(type) / 8);
    return scalar;
}

gemmd_status stored_product_set_scalars(struct stored_product *product, const void *alpha,
                                        const void *beta)
{
    gemmd_type type = stored_product_scalar_type(product);
    int32_t mode = product->desc.pointer_mode;

    if ((!alpha || !beta) && !is_empty(&product->d.layout))
        return FAIL(GEMMD_INVALID, "%s must not be NULL", alpha ? "beta" : "alpha");
    product->alpha = store(alpha, mode != HIPBLASLT_POINTER_MODE_HOST, type);
    product->beta = store(beta, mode == HIPBLASLT_POINTER_MODE_DEVICE, type);
    return GEMMD_OK;
}

/* A shape that suits every type, order and scale mode. */
static void give_plain_shape(struct layout *layout)
{
    layout->rows = layout->cols = layout->ld = 256;
    layout->batch_count = 1;
}

struct stored_product stored_product_of_plain_shape(const struct stored_product *product)
{
    struct stored_product plain = *product;

    plain.is_for_heuristic = true;
    plain.desc.aux_ld = plain.desc.aux_stride = 0;
    give_plain_shape(&plain.a.layout);
    give_plain_shape(&plain.b.layout);
    give_plain_shape(&plain.c.layout);
    give_plain_shape(&plain.d.layout);
    return plain;
}

gemmd_type stored_product_bias_type(const struct stored_product *product)
{
    const struct epilogue *epilogue = epilogue_of(product->desc.epilogue);
    gemmd_role role = epilogue && epilogue->bias_role ? epilogue->bias_role : GEMMD_ROLE_BIAS;
    struct stored_product with_bias = stored_product_of_plain_shape(product);
    struct request request;

    /* The type does not depend on the sizes, but an empty product has no bias. */
    if (!epilogue || !epilogue->bias_role)
        with_bias.desc.epilogue = HIPBLASLT_EPILOGUE_BIAS;
    return stored_product_translate(&with_bias, &request) == GEMMD_OK
               ? problem_layout(&request.problem, role)->type
               : 0;
}

gemmd_status stored_product_check(const struct stored_product *product)
{
    struct request request;

    return stored_product_translate(product, &request);
}

gemmd_status stored_product_rank(hipblasLtHandle_t handle, const struct stored_product *product,
                                 struct plan_hints chosen, struct ranked_solutions *ranked)
{
    struct product view = view_of(product);
    struct request request;

    ranked->count = 0;
    TRY(product_translate(&view, &request));
    if (is_empty(view.d.layout) || has_pointer_arrays(&view))
        return GEMMD_OK;
    return rank_solutions(&request.problem, matmul_hints(handle, view.desc, chosen), true, ranked);
}

gemmd_status stored_product_is_tuned(hipblasLtHandle_t handle, const struct stored_product *product,
                                     bool *is_tuned)
{
    struct plan_hints hints = matmul_hints(handle, &product->desc, (struct plan_hints){0});
    struct request request;

    *is_tuned = false;
    if (stored_product_translate(product, &request) != GEMMD_OK || is_empty(&product->d.layout))
        return GEMMD_OK;
    return is_choice_tuned(&request.problem, hints, is_tuned);
}

gemmd_status stored_product_run(hipblasLtHandle_t handle, const struct stored_product *product,
                                struct plan_hints chosen, hipStream_t native)
{
    struct product view = view_of(product);

    return matmul_run(handle, &view, chosen, native);
}

/* A group's products that are not empty. The arrays have an entry for each. */
struct group_run {
    struct group group;
    size_t count;
    struct request *requests;
    struct call *calls;
    float **widened_scalars;
};

static gemmd_status add_product(struct group_run *run, const struct stored_product *stored,
                                hipStream_t native)
{
    struct product product = view_of(stored);
    struct request *request = &run->requests[run->count];
    size_t at = run->count;

    TRY(product_translate(&product, request));
    if (has_pointer_arrays(&product))
        return FAIL(GEMMD_UNSUPPORTED, "a group takes no pointer arrays");
    if (request->problem.m == 0)
        return GEMMD_OK;
    run->count++;
    TRY(int4_unpack_zero_points(&product, native));
    if (has_half_scalars_on_device(&product))
        TRY(half_scalars_widen(native, request, &run->widened_scalars[at]));
    return request_bind(request, &run->calls[at]);
}

/* Only products that may share a request are compared, so the cost grows as the count does. */
static gemmd_status check_overlaps(const struct group_run *run)
{
    struct reason why;

    for (size_t first = 0; first < run->count; first += GEMMD_MAX_GROUP) {
        size_t count = min_u64(run->count - first, GEMMD_MAX_GROUP);
        gemmd_status status = calls_check_overlaps(run->calls + first, count, &why);

        if (status != GEMMD_OK)
            return FAIL(status, "%s", why.text);
    }
    return GEMMD_OK;
}

static gemmd_status submit_group(struct group_run *run, struct handle *handle,
                                 const struct stored_product *products, size_t count,
                                 hipStream_t native)
{
    for (size_t i = 0; i < count; i++) {
        gemmd_status status = add_product(run, &products[i], native);

        if (status != GEMMD_OK)
            return FAIL(status, "product %zu: %s", i, gemmd_last_error());
    }
    TRY(check_overlaps(run));
    for (size_t i = 0; i < run->count; i++) {
        request_log(GROUP_FUNCTION, &run->calls[i]);
        TRY(group_add(&run->group, &run->requests[i], &run->calls[i]));
    }
    TRY(group_flush(&run->group));

    uint32_t scanned_call = numerics_count(&handle->numerics);
    for (size_t i = 0; i < run->count; i++)
        TRY(numerics_scan(&handle->numerics, scanned_call, &run->requests[i], native));
    return GEMMD_OK;
}

static gemmd_status run_group(struct group_run *run, struct handle *handle,
                              const struct stored_product *products, size_t count,
                              struct plan_hints chosen, hipStream_t native)
{
    if (!run->requests || !run->calls || !run->widened_scalars)
        return FAIL(GEMMD_NO_MEMORY, "no memory for a group of %zu products", count);
    /* A group has one plan, so what any of its descriptors asks for holds for all. */
    for (size_t i = count; i-- > 0;)
        chosen = matmul_hints(handle, &products[i].desc, chosen);
    group_start(&run->group, chosen, native);
    return submit_group(run, handle, products, count, native);
}

gemmd_status stored_products_run_as_group(hipblasLtHandle_t handle,
                                          const struct stored_product *products, size_t count,
                                          struct plan_hints chosen, hipStream_t native)
{
    struct group_run *run = malloc(sizeof *run);

    if (!run)
        return FAIL(GEMMD_NO_MEMORY, "no memory for a group");
    run->count = 0;
    run->requests = calloc(count, sizeof *run->requests);
    run->calls = calloc(count, sizeof *run->calls);
    run->widened_scalars = (float **)calloc(count, sizeof *run->widened_scalars);

    gemmd_status status = run_group(run, handle, products, count, chosen, native);
    for (size_t i = 0; i < run->count; i++)
        free(run->widened_scalars[i]);
    free((void *)run->widened_scalars);
    free(run->calls);
    free(run->requests);
    free(run);
    return status;
}
