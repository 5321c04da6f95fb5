#include "client-lib/hipblaslt/algorithms.h"

#include <inttypes.h>

#include "client-lib/hipblaslt/log.h"
#include "kernels/portable/matrix/chips.h"
#include "proto/base/util.h"

#define ALGO_MAGIC 0x646d6d67u /* "gmmd" */

/* The data of a hipblasLtMatmulAlgo_t. hipBLASLt has its index first too, and a flag in byte 8. */
struct algo {
    uint32_t index, compute_units, unused, magic;
};

_Static_assert(sizeof(struct algo) == sizeof((hipblasLtMatmulAlgo_t){0}.data), "it fills the data");

extern const struct family hopper_matmul_family, hopper_narrow_family, hopper_resident_family,
    hopper_wide_family, hopper_gemv_family, hopper_scaled_family, hopper_tokens_family,
    hopper_batched_family;

#define AS_MATRIX_FAMILY(chip, ...) &matrix_##chip##_family,

static const struct family *const matmul_families[] = {&cpu_family,
                                                       &portable_family,
                                                       &hopper_matmul_family,
                                                       &hopper_narrow_family,
                                                       &hopper_resident_family,
                                                       &hopper_wide_family,
                                                       &hopper_gemv_family,
                                                       &hopper_scaled_family,
                                                       &hopper_tokens_family,
                                                       &hopper_batched_family,
                                                       MATRIX_CHIP_LIST(AS_MATRIX_FAMILY)};

static const char *name_in(const struct family *family, uint32_t index)
{
    for (size_t i = 0; i < family->solution_count; i++) {
        const struct solution *solution = &family->solutions[i];

        if (solution->op == GEMMD_OP_MATMUL && solution_index(solution->name) == index)
            return solution->name;
    }
    return NULL;
}

const char *algorithm_name(uint32_t index)
{
    const char *name = index ? NULL : "daemon_choice";

    for (size_t i = 0; i < COUNT_OF(matmul_families) && !name; i++)
        name = name_in(matmul_families[i], index);
    return name;
}

void algorithm_write(struct plan_hints hints, size_t max_workspace_bytes,
                     hipblasLtMatmulHeuristicResult_t *result)
{
    struct algo algo = {hints.solution, hints.compute_units, .magic = ALGO_MAGIC};

    *result = (hipblasLtMatmulHeuristicResult_t){.algo.max_workspace_bytes = max_workspace_bytes,
                                                 .state = HIPBLAS_STATUS_SUCCESS,
                                                 .wavesCount = 1};
    memcpy(result->algo.data, &algo, sizeof algo);
}

/* A program may have saved only the index. The magic number vouches for an index that came from a
 * daemon with newer solutions than this library knows. */
gemmd_status algorithm_read(const hipblasLtMatmulAlgo_t *algo, struct plan_hints *hints)
{
    struct algo data = {0};

    if (algo)
        memcpy(&data, algo->data, sizeof data);
    *hints = (struct plan_hints){data.index, data.magic == ALGO_MAGIC ? data.compute_units : 0};
    if (data.magic == ALGO_MAGIC || algorithm_name(data.index))
        return GEMMD_OK;
    return FAIL(GEMMD_UNSUPPORTED, "algorithm %d is not from this library's heuristic",
                (int32_t)data.index);
}

gemmd_status check_workspace_limit(uint64_t needed_bytes, uint64_t allowed_bytes)
{
    if (needed_bytes <= allowed_bytes)
        return GEMMD_OK;
    return FAIL(GEMMD_UNSUPPORTED,
                "the zero points need a workspace of %" PRIu64 " bytes, but its limit is %" PRIu64,
                needed_bytes, allowed_bytes);
}
