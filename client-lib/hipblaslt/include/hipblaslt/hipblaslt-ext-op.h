/* hipBLASLt's row operations, run by the gemmd daemon. Each takes m dense rows of n elements. */
#ifndef GEMMD_HIPBLASLT_EXT_OP_H
#define GEMMD_HIPBLASLT_EXT_OP_H

#include <stdbool.h>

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

/* ---- For hipBLASLt's benchmark program ---- */

/* These only add --flush, --rotating, --cold_iters and --iters to the lines of the bench log. */
HIPBLASLT_EXPORT void hipblasltSetFlushValue(bool flush);
HIPBLASLT_EXPORT void hipblasltSetRotatingBufferSizeValue(int mib);
HIPBLASLT_EXPORT void hipblasltSetColdIterationsValue(int count);
HIPBLASLT_EXPORT void hipblasltSetHotIterationsValue(int count);

/* The compute units of the daemon's device, or 0 if there is no daemon. */
HIPBLASLT_EXPORT int hipblasltGetCUs(void);

/* Figures about AMD's kernels. They are not known here, and are always 0. */
HIPBLASLT_EXPORT double hipblasltGetTotalGranularityValue(void);
HIPBLASLT_EXPORT double hipblasltGetTilesPerCuValue(void);
HIPBLASLT_EXPORT double hipblasltGetTile0Granularity(void);
HIPBLASLT_EXPORT double hipblasltGetTile1Granularity(void);
HIPBLASLT_EXPORT double hipblasltGetCuGranularity(void);
HIPBLASLT_EXPORT double hipblasltGetWaveGranularity(void);
HIPBLASLT_EXPORT size_t hipblasltGetMemWriteBytesD(void);
HIPBLASLT_EXPORT size_t hipblasltGetMemReadBytes(void);

#ifdef __cplusplus
}
#endif

#endif
