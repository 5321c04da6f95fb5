/* hipBLASLt's scale modes for an A of 4-bit integers. Their scales lie as gemmd's do. Their zero
 * points are 4-bit integers behind the scales, but gemmd takes floats. So before each product a
 * transform unpacks them into the program's workspace. */
#ifndef HIPBLASLT_INT4_WEIGHTS_H
#define HIPBLASLT_INT4_WEIGHTS_H

#include "client-lib/hipblaslt/product.h"

/* What an A of HIP_R_4I is in the descriptor's encoding, whatever its scale mode is. */
gemmd_type int4_type_of_a(const struct matmul_desc *desc);

/* For a product with one of those modes, whose request has its types and sizes. */
gemmd_status int4_add_scales(const struct product *product, struct request *request);

/* What the zero points take, or 0. No other product needs a workspace. It does not depend on n, not
 * even if that is 0, since programs ask once and then change n. */
uint64_t int4_workspace_bytes(const struct product *product);

/* Queues the transform, if the product has zero points. It must have been translated. */
gemmd_status int4_unpack_zero_points(const struct product *product, hipStream_t native);

#endif
