/* hipBLASLt's row operations, run by the gemmd daemon. Each takes m dense rows of n elements. */
#ifndef GEMMD_HIPBLASLT_EXT_OP_H
#define GEMMD_HIPBLASLT_EXT_OP_H

#include "hipblaslt.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For f32, with a dim of 1 and rows of at most 256. */
HIPBLASLT_EXPORT hipblasStatus_t hipblasltExtSoftmax(hipDataType datatype, uint32_t m, uint32_t n,
                                                     uint32_t dim, void *output, void *input,
                                                     hipStream_t stream);

/* For f32. mean and invvar, which is 1 / sqrt(variance + eps), get m values. gamma and beta have n,
 * and either may be NULL. */
HIPBLASLT_EXPORT hipblasStatus_t hipblasltExtLayerNorm(hipDataType datatype, void *output,
                                                       void *mean, void *invvar, void *input,
                                                       uint32_t m, uint32_t n, float eps,
                                                       void *gamma, void *beta, hipStream_t stream);

/* The one largest magnitude. Each type is f32 or f16. */
HIPBLASLT_EXPORT hipblasStatus_t hipblasltExtAMax(hipDataType datatype, hipDataType outDatatype,
                                                  void *output, void *input, uint32_t m, uint32_t n,
                                                  hipStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
