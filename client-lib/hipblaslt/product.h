/* From the arguments of hipblasLtMatmul() to a request. */
#ifndef HIPBLASLT_PRODUCT_H
#define HIPBLASLT_PRODUCT_H

#include "client-lib/hipblaslt/request.h"

struct matrix {
    const struct layout *layout;
    const void *data;
};

struct product {
    const struct matmul_desc *desc;
    struct matrix a, b, c, d;
    const void *alpha, *beta;
    bool is_for_heuristic; /* for the heuristic: no pointer is needed, and alpha and beta are 1 */
    struct workspace workspace;
};

/* The problem is checked, unless m is 0, when there is nothing to do. With pointer arrays it is of
 * one product of the batch, and its matrices' pointers are those of the arrays. */
gemmd_status product_translate(const struct product *product, struct request *request);

/* The compute type's, except that complex matrices have complex scalars. */
gemmd_type product_scalar_type(const struct product *product);

/* Whether the request describes as floats an alpha or a beta that the device holds as halves. */
bool has_half_scalars_on_device(const struct product *product);

static inline bool has_pointer_arrays(const struct product *product)
{
    return product->d.layout->batch_mode == HIPBLASLT_BATCH_MODE_POINTER_ARRAY;
}

#endif
