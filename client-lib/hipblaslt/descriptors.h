/* What the API's opaque pointers point to. They hold whatever was set, unchecked. */
#ifndef HIPBLASLT_DESCRIPTORS_H
#define HIPBLASLT_DESCRIPTORS_H

#include <gemmd/types.h>
#include <hipblaslt/hipblaslt.h>

struct layout {
    int32_t type, order, batch_count, batch_mode;
    uint64_t rows, cols;
    int64_t ld, batch_stride;
};

struct matmul_desc {
    int32_t compute_type, scale_type, pointer_mode, trans_a, trans_b, epilogue;
    int32_t bias_type, aux_type, input_type_a, input_type_b, scale_a_mode, scale_b_mode;
    int32_t bias_stride, compute_units, stream_k, has_uniform_sum_order, int4_encoding;
    float clamp_min, clamp_max;
    int64_t aux_ld, aux_stride;
    const void *bias, *aux, *amax_d, *scale_a, *scale_b, *scale_c, *scale_d, *scale_aux;
    const void *scale_vector_a, *scale_vector_b; /* ROCm 6's; they outrank scale_a and scale_b */
};

/* Gives every attribute its default, and checks the two types. */
gemmd_status matmul_desc_start(struct matmul_desc *desc, hipblasComputeType_t compute_type,
                               hipDataType scale_type);

/* The program's scratch memory for one product. */
struct workspace {
    void *data;
    uint64_t bytes;
};

struct preference {
    uint64_t workspace_bytes;
    int32_t search_mode, compute_units;
};

struct transform_desc {
    int32_t scale_type, pointer_mode, trans_a, trans_b;
};

#endif
