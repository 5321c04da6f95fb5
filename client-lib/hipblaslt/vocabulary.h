/* hipBLASLt's numbers in gemmd's terms. Those that gemmd has nothing for are GEMMD_UNSUPPORTED. */
#ifndef HIPBLASLT_VOCABULARY_H
#define HIPBLASLT_VOCABULARY_H

#include "client-lib/hipblaslt/descriptors.h"
#include "client-lib/hipblaslt/log.h"

#define TYPE_UNSET ((int32_t)HIPBLASLT_DATATYPE_INVALID)

struct compute {
    int32_t number;
    gemmd_type scalars;          /* of a real alpha and beta */
    gemmd_type input_a, input_b; /* 0: the input is not rounded */
};

struct epilogue {
    int32_t number;
    gemmd_activation activation;
    gemmd_role bias_role; /* what the bias's pointer is for; 0: nothing */
    bool has_aux;
    gemmd_activation_mode mode;
};

/* A scale mode that is for an A of HIP_R_4I. */
struct int4_mode {
    int32_t number;
    gemmd_scale_mode blocks;
    gemmd_type scale_type;
    bool has_zero_points;
};

/* 0 or NULL if it is unknown. */
gemmd_type type_of(int32_t number);
const struct compute *compute_of(int32_t number);
const struct epilogue *epilogue_of(int32_t number);
const struct int4_mode *int4_mode_of(int32_t number);

/* The reverse of type_of(). It gives TYPE_UNSET if hipBLASLt has no such type. */
int32_t number_of_type(gemmd_type type);

/* The epilogue that is like `wanted` in all but its number, or NULL. */
const struct epilogue *epilogue_like(struct epilogue wanted);

gemmd_status translate_type(const char *name, int32_t number, gemmd_type *type);

/* TYPE_UNSET gives 0. */
gemmd_status translate_optional_type(const char *name, int32_t number, gemmd_type *type);
gemmd_status translate_transpose(const char *name, int32_t number, gemmd_transpose *transpose);
gemmd_status translate_scale_mode(const char *name, int32_t number, gemmd_scale_mode *mode);
gemmd_status translate_layout(const char *name, const struct layout *from, gemmd_layout *to);

bool is_swizzled(const struct layout *layout);

/* Such a matrix needs no pointer. */
static inline bool is_empty(const struct layout *layout)
{
    return !layout->rows || !layout->cols;
}

/* An alpha or a beta on the host. */
struct scalar {
    double real, imaginary;
};

struct scalar scalar_at(const void *pointer, gemmd_type type);

static inline bool is_zero(struct scalar scalar)
{
    return scalar.real == 0 && scalar.imaginary == 0;
}

#endif
