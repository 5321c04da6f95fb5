/* The vocabulary that gemmd's clients and daemon share. Every number here travels on the wire and
 * never changes its meaning; later releases only add. docs/operations.md defines the operations. */
#ifndef GEMMD_TYPES_H
#define GEMMD_TYPES_H

#include <stdint.h>

/* Each list gives X(constant, number, name). */
#define GEMMD_AS_ENUMERATOR(constant, number, name) GEMMD_##constant = (number),

#define GEMMD_STATUS_LIST(X)                                                                    \
    X(OK, 0, "ok")                                                                              \
    X(PENDING, 1, "pending")             /* not finished yet; ask again */                      \
    X(INVALID, 2, "invalid")             /* a value breaks a rule */                            \
    X(OUT_OF_BOUNDS, 3, "out of bounds") /* a range extends past its buffer */                  \
    X(BAD_HANDLE, 4, "bad handle")       /* destroyed, never made, or another connection's */   \
    X(UNSUPPORTED, 5, "unsupported")     /* unknown to this release, or to a pinned solution */ \
    X(NO_MEMORY, 6, "no memory")         /* memory or descriptors ran out */                    \
    X(LIMIT, 7, "limit")                 /* one of the daemon's limits was reached */           \
    X(CANCELLED, 8, "cancelled")         /* not run: an earlier request of its queue failed */  \
    X(NO_DAEMON, 9, "no daemon")         /* nothing answers on the socket */                    \
    X(NO_DEVICE, 10, "no device")        /* the device is absent or unusable */                 \
    X(INTERRUPTED, 11, "interrupted")    /* the worker or the connection ended midway */        \
    X(DEVICE_ERROR, 12, "device error")  /* the GPU's driver refused */                         \
    X(PROTOCOL, 13, "protocol error")    /* the peer broke the protocol or shares no version */ \
    X(FORKED, 14, "forked")              /* the handle was inherited from the parent process */ \
    X(DENIED, 15, "denied")              /* the daemon does not let this user do that */        \
    X(LOST, 16, "lost")                  /* it could not be restored after the daemon restarted */

typedef enum gemmd_status {
    GEMMD_STATUS_LIST(GEMMD_AS_ENUMERATOR)
} gemmd_status;

#define GEMMD_OP_LIST(X)            \
    X(OP_COPY, 1, "copy")           \
    X(OP_MATMUL, 2, "matmul")       \
    X(OP_SOFTMAX, 3, "softmax")     \
    X(OP_LAYERNORM, 4, "layernorm") \
    X(OP_AMAX, 5, "amax")           \
    X(OP_RMSNORM, 6, "rmsnorm")     \
    X(OP_TRANSFORM, 7, "transform") \
    X(OP_ATTENTION, 8, "attention") \
    X(OP_ROPE, 9, "rope")           \
    X(OP_GATHER, 10, "gather")      \
    X(OP_ARGMAX, 11, "argmax")      \
    X(OP_ELEMENTWISE, 12, "elementwise")

typedef uint32_t gemmd_op;
enum {
    GEMMD_OP_LIST(GEMMD_AS_ENUMERATOR)
};

/* Element types, stored in the machine's byte order. */
#define GEMMD_TYPE_LIST(X)                                                                   \
    X(BYTE, 1, "byte") /* for copies */                                                      \
    X(F32, 2, "f32")                                                                         \
    X(F16, 3, "f16")                                                                         \
    X(BF16, 4, "bf16")                                                                       \
    X(F64, 5, "f64")                                                                         \
    X(C32, 6, "f32_c") /* complex: the real part, then the imaginary */                      \
    X(C64, 7, "f64_c")                                                                       \
    X(I8, 8, "i8")                                                                           \
    X(I32, 9, "i32")                                                                         \
    X(E4M3, 10, "f8")                                                                        \
    X(E5M2, 11, "bf8")                                                                       \
    X(E4M3_FNUZ, 12, "f8_fnuz")                                                              \
    X(E5M2_FNUZ, 13, "bf8_fnuz")                                                             \
    X(E2M3, 14, "f6") /* these three are packed, lowest bits first */                        \
    X(E3M2, 15, "bf6")                                                                       \
    X(E2M1, 16, "f4")                                                                        \
    X(UE8M0, 17, "e8")  /* for block scales */                                               \
    X(TF32, 18, "xf32") /* for compute_a and compute_b */                                    \
    X(I64, 19, "i64")                                                                        \
    X(I4, 20, "i4")               /* signed, and packed with the lowest bits first */        \
    X(F32_TERMS, 21, "f32_terms") /* for compute_a and compute_b: f32, which may be split */ \
    X(I4_BIASED, 22, "i4_biased") /* i4 whose codes are its values plus 8, as in GPTQ */

typedef uint32_t gemmd_type;
enum {
    GEMMD_TYPE_LIST(GEMMD_AS_ENUMERATOR)
};

#define GEMMD_ORDER_LIST(X)                                         \
    X(COL_MAJOR, 1, "column")      /* a column's elements adjoin */ \
    X(ROW_MAJOR, 2, "row")         /* a row's elements adjoin */    \
    X(COL16_4R8, 3, "col16_4r8")   /* swizzled, for 16-bit types */ \
    X(COL16_4R16, 4, "col16_4r16") /* swizzled, for 8-bit types */

typedef uint32_t gemmd_order;
enum {
    GEMMD_ORDER_LIST(GEMMD_AS_ENUMERATOR)
};

#define GEMMD_TRANSPOSE_LIST(X) \
    X(NO_TRANS, 0, "N")         \
    X(TRANS, 1, "T")            \
    X(CONJ_TRANS, 2, "C") /* the same as T for real types */

typedef uint32_t gemmd_transpose;
enum {
    GEMMD_TRANSPOSE_LIST(GEMMD_AS_ENUMERATOR)
};

#define GEMMD_ACTIVATION_LIST(X)               \
    X(ACT_NONE, 0, "none")                     \
    X(ACT_RELU, 1, "relu")                     \
    X(ACT_GELU, 2, "gelu") /* the tanh form */ \
    X(ACT_GELU_ERF, 3, "gelu_erf")             \
    X(ACT_SWISH, 4, "swish")                   \
    X(ACT_SIGMOID, 5, "sigmoid")               \
    X(ACT_CLAMP, 6, "clamp")

typedef uint32_t gemmd_activation;
enum {
    GEMMD_ACTIVATION_LIST(GEMMD_AS_ENUMERATOR)
};

#define GEMMD_ACTIVATION_MODE_LIST(X)              \
    X(FORWARD, 0, "forward")   /* act(t) */        \
    X(GRADIENT, 1, "gradient") /* t * act'(aux) */ \
    X(GATED, 2, "gated")       /* act(first half of t) * second half of t */

typedef uint32_t gemmd_activation_mode;
enum {
    GEMMD_ACTIVATION_MODE_LIST(GEMMD_AS_ENUMERATOR)
};

/* How many elements of A or B share one scale. */
#define GEMMD_SCALE_MODE_LIST(X)                                                \
    X(SCALE_SCALAR, 0, "scalar")      /* all */                                 \
    X(SCALE_VECTOR, 1, "vector")      /* a row of op(A) or a column of op(B) */ \
    X(SCALE_BLOCK_32, 2, "block32")   /* 32 along k; MX */                      \
    X(SCALE_BLOCK_128, 3, "block128") /* 128 along k */                         \
    X(SCALE_BLOCK_128X128, 4, "block128x128")                                   \
    X(SCALE_BLOCK_64, 5, "block64") /* 64 along k; only for integer weights */

typedef uint32_t gemmd_scale_mode;
enum {
    GEMMD_SCALE_MODE_LIST(GEMMD_AS_ENUMERATOR)
};

#define GEMMD_MASKING_LIST(X) \
    X(NOT_CAUSAL, 0, "none")  \
    X(CAUSAL, 1, "causal") /* row i sees columns up to i + n - m */

typedef uint32_t gemmd_masking;
enum {
    GEMMD_MASKING_LIST(GEMMD_AS_ENUMERATOR)
};

/* Which two elements of a head RoPE turns together, of the r that it turns in all. */
#define GEMMD_PAIRING_LIST(X)                                                                \
    X(PAIR_HALVES, 0, "halves")           /* i and i + r / 2, as in Hugging Face's models */ \
    X(PAIR_INTERLEAVED, 1, "interleaved") /* 2i and 2i + 1 */

typedef uint32_t gemmd_pairing;
enum {
    GEMMD_PAIRING_LIST(GEMMD_AS_ENUMERATOR)
};

/* What an elementwise operation works out. Those below 32 take A, and the rest A and B. */
#define GEMMD_FUNCTION_LIST(X)               \
    X(FN_COPY, 0, "copy")                    \
    X(FN_NEGATIVE, 1, "negative")            \
    X(FN_ABS, 2, "abs")                      \
    X(FN_SQRT, 3, "sqrt")                    \
    X(FN_RSQRT, 4, "rsqrt")                  \
    X(FN_EXP, 5, "exp")                      \
    X(FN_LOG, 6, "log")                      \
    X(FN_TANH, 7, "tanh")                    \
    X(FN_ERF, 8, "erf")                      \
    X(FN_SIN, 9, "sin")                      \
    X(FN_COS, 10, "cos")                     \
    X(FN_FLOOR, 11, "floor")                 \
    X(FN_CEIL, 12, "ceil")                   \
    X(FN_RINT, 13, "rint")                   \
    X(FN_TRUNC, 14, "trunc")                 \
    X(FN_ADD, 32, "add")                     \
    X(FN_SUBTRACT, 33, "subtract")           \
    X(FN_MULTIPLY, 34, "multiply")           \
    X(FN_DIVIDE, 35, "divide")               \
    X(FN_FLOOR_DIVIDE, 36, "floor_divide")   \
    X(FN_REMAINDER, 37, "remainder")         \
    X(FN_POWER, 38, "power")                 \
    X(FN_MAXIMUM, 39, "maximum")             \
    X(FN_MINIMUM, 40, "minimum")             \
    X(FN_EQUAL, 41, "equal")                 \
    X(FN_NOT_EQUAL, 42, "not_equal")         \
    X(FN_LESS, 43, "less")                   \
    X(FN_LESS_EQUAL, 44, "less_equal")       \
    X(FN_GREATER, 45, "greater")             \
    X(FN_GREATER_EQUAL, 46, "greater_equal") \
    X(FN_LOGICAL_AND, 47, "logical_and")     \
    X(FN_LOGICAL_OR, 48, "logical_or")       \
    X(FN_LOGICAL_XOR, 49, "logical_xor")     \
    X(FN_SELECT, 50, "select") /* A where C is not 0, and else B */

typedef uint32_t gemmd_function;
enum {
    GEMMD_FUNCTION_LIST(GEMMD_AS_ENUMERATOR)
};

/* The axis of D along which the bias, its gradient, the alpha vector and a gate's halves lie. */
#define GEMMD_AXIS_LIST(X)                    \
    X(PER_ROW, 0, "row")       /* m values */ \
    X(PER_COLUMN, 1, "column") /* n values */

typedef uint32_t gemmd_axis;
enum {
    GEMMD_AXIS_LIST(GEMMD_AS_ENUMERATOR)
};

/* What an operand is for. The name is also its member of gemmd_problem. Roles stay below 64. */
#define GEMMD_ROLE_LIST(X)                   \
    X(ROLE_A, 1, a)                          \
    X(ROLE_B, 2, b)                          \
    X(ROLE_C, 3, c)                          \
    X(ROLE_D, 4, d)                          \
    X(ROLE_BIAS, 5, bias)                    \
    X(ROLE_X, 6, x)                          \
    X(ROLE_Y, 7, y)                          \
    X(ROLE_GAMMA, 8, gamma)                  \
    X(ROLE_MEAN, 9, mean)                    \
    X(ROLE_INVVAR, 10, invvar)               \
    X(ROLE_MASK, 11, mask)                   \
    X(ROLE_AUX, 12, aux)                     \
    X(ROLE_SCALE_A, 13, scale_a)             \
    X(ROLE_SCALE_B, 14, scale_b)             \
    X(ROLE_SCALE_C, 15, scale_c)             \
    X(ROLE_SCALE_D, 16, scale_d)             \
    X(ROLE_SCALE_AUX, 17, scale_aux)         \
    X(ROLE_ALPHA, 18, alpha)                 \
    X(ROLE_ALPHA_VECTOR, 19, alpha_vector)   \
    X(ROLE_BETA, 20, beta)                   \
    X(ROLE_AMAX_D, 21, amax_d)               \
    X(ROLE_BIAS_GRADIENT, 22, bias_gradient) \
    X(ROLE_SUM_A, 23, sum_a)                 \
    X(ROLE_SUM_B, 24, sum_b)                 \
    X(ROLE_KEYS, 25, keys)                   \
    X(ROLE_VALUES, 26, values)               \
    X(ROLE_COSINES, 27, cosines)             \
    X(ROLE_SINES, 28, sines)                 \
    X(ROLE_LENGTHS, 29, lengths)             \
    X(ROLE_INDICES, 30, indices)             \
    X(ROLE_SEEDS, 31, seeds)                 \
    X(ROLE_ZERO_A, 32, zero_a)               \
    X(ROLE_ZERO_B, 33, zero_b)

typedef uint32_t gemmd_role;
enum {
    GEMMD_ROLE_LIST(GEMMD_AS_ENUMERATOR)
};

/* Numbers given with each request. Roles, scalars and sizes use separate ranges, so that one
 * passed in place of another is refused. */
#define GEMMD_SCALAR_LIST(X)                                                                      \
    X(SCALAR_ALPHA, 64, "alpha")           /* 1 if not given */                                   \
    X(SCALAR_BETA, 65, "beta")             /* 1 if there is an operand for it to scale, else 0 */ \
    X(SCALAR_EPSILON, 66, "epsilon")       /* 1e-5 */                                             \
    X(SCALAR_ALPHA_IMAG, 67, "alpha_imag") /* 0 */                                                \
    X(SCALAR_BETA_IMAG, 68, "beta_imag")   /* 0 */                                                \
    X(SCALAR_CLAMP_MIN, 69, "clamp_min")   /* -infinity */                                        \
    X(SCALAR_CLAMP_MAX, 70, "clamp_max")   /* infinity */                                         \
    X(SCALAR_CONSTANT_A, 71, "constant_a") /* 0 */                                                \
    X(SCALAR_CONSTANT_B, 72, "constant_b") /* 0 */                                                \
    X(SCALAR_TEMPERATURE, 73, "temperature") /* 1 */

typedef uint32_t gemmd_scalar;
enum {
    GEMMD_SCALAR_LIST(GEMMD_AS_ENUMERATOR)
};

/* Sizes that a request may set below its plan's. The name is also its member of gemmd_problem. */
#define GEMMD_SIZE_LIST(X)                  \
    X(SIZE_M, 128, m)                       \
    X(SIZE_N, 129, n)                       \
    X(SIZE_K, 130, k)                       \
    X(SIZE_BATCH, 131, batch)               \
    X(SIZE_OUTER_BATCH, 132, outer_batch)   \
    X(SIZE_HEADS_PER_KV, 133, heads_per_kv) \
    X(SIZE_WINDOW, 134, window)             \
    X(SIZE_ROTATED, 135, rotated)

typedef uint32_t gemmd_size;
enum {
    GEMMD_SIZE_LIST(GEMMD_AS_ENUMERATOR)
};

#define GEMMD_BUFFER_KIND_LIST(X)                                            \
    X(HOST_BUFFER, 1, "host")         /* mapped into the client's process */ \
    X(DEVICE_BUFFER, 2, "device")     /* in the device's own memory */       \
    X(IMPORTED_BUFFER, 3, "imported") /* device memory that the client allocated itself */

typedef uint32_t gemmd_buffer_kind;
enum {
    GEMMD_BUFFER_KIND_LIST(GEMMD_AS_ENUMERATOR)
};

/* Kinds from 256 are for libraries above libgemmd, and never reach the daemon. */
#define GEMMD_ARG_KIND_LIST(X)                                              \
    X(ARG_OPERAND, 1, "operand")                                            \
    X(ARG_SCALAR, 2, "scalar")                                              \
    X(ARG_SIZE, 3, "size")                                                  \
    X(ARG_NEXT, 4, "next")         /* starts the next product of a group */ \
    X(ARG_VARIABLE, 5, "variable") /* in a sequence: whatever each replay binds */

typedef uint32_t gemmd_arg_kind;
enum {
    GEMMD_ARG_KIND_LIST(GEMMD_AS_ENUMERATOR)
};

/* Whether a plan's products may share their sums over k among blocks in some way. */
#define GEMMD_WISH_LIST(X)   \
    X(ALLOWED, 0, "allowed") \
    X(FORCED, 1, "forced")   \
    X(FORBIDDEN, 2, "forbidden")

typedef uint32_t gemmd_wish;
enum {
    GEMMD_WISH_LIST(GEMMD_AS_ENUMERATOR)
};

/* The plan ignores tuning, so a request gives the same bits on every run of one release on one
 * model of device. */
#define GEMMD_PLAN_REPRODUCIBLE 1u

/* The most arguments that one request may have, and the most products in a group. */
#define GEMMD_MAX_ARGS 2048
#define GEMMD_MAX_GROUP 512

/* The most requests in a sequence, their arguments together, its variables and its temporaries. */
#define GEMMD_MAX_SEQUENCE 2048
#define GEMMD_MAX_SEQUENCE_ARGS 16384
#define GEMMD_MAX_VARIABLES 64
#define GEMMD_MAX_TEMPORARIES 256

/* The largest head that attention takes. */
#define GEMMD_MAX_HEAD_SIZE 256

/* As the ld of C, of a mask or of an elementwise input: every column (or row, in row order) is the
 * same one. */
#define GEMMD_BROADCAST UINT64_MAX

/* How one operand lies in memory. All zeros is a packed matrix of the problem's type and order.
 * Distances count elements. */
typedef struct gemmd_layout {
    gemmd_type type;
    gemmd_order order;
    uint64_t ld;           /* from one column (or row, in row order) to the next; 0: packed */
    uint64_t batch_stride; /* from one matrix of a batch to the next; 0: all use the same */
    uint64_t outer_stride; /* likewise for the outer batch */
    uint64_t reserved[2];  /* zero */
} gemmd_layout;

/* Everything about an operation but its data. Zero selects each member's default, and a member
 * that the operation has no use for must be zero. Later releases append members. */
typedef struct gemmd_problem {
    uint32_t struct_size; /* sizeof(gemmd_problem) */
    gemmd_op op;
    gemmd_type type;   /* for every operand that names none */
    gemmd_order order; /* likewise; by default columns for matmul and transform, else rows */

    uint64_t m, n, k;     /* matmul: D is m x n and k is summed over; else m rows of n */
    uint64_t batch;       /* 0 counts as 1 */
    uint64_t outer_batch; /* a batch of batches; 0 counts as 1 */

    gemmd_transpose trans_a, trans_b;
    gemmd_activation activation;
    gemmd_axis bias_axis;
    gemmd_activation_mode activation_mode;
    gemmd_scale_mode scale_a_mode, scale_b_mode;
    gemmd_type compute_a, compute_b; /* what to round A and B to before multiplying; 0: nothing */
    gemmd_masking masking;

    gemmd_layout a, b, c, d, bias;
    gemmd_layout x, y, gamma, mean, invvar, mask;
    gemmd_layout aux, scale_a, scale_b, scale_c, scale_d, scale_aux;
    gemmd_layout alpha, alpha_vector, beta;
    gemmd_layout amax_d, bias_gradient, sum_a, sum_b;

    uint64_t heads_per_kv; /* the query heads that share a head of keys and values; 0 counts as 1 */
    uint64_t window;       /* attention sees only keys that are fewer positions away; 0: all */
    uint64_t rotated;      /* how many of a head's first elements RoPE turns; 0: all */
    gemmd_pairing pairing;
    gemmd_function function;
    gemmd_layout keys, values, cosines, sines, lengths, indices, seeds;
    gemmd_layout zero_a, zero_b; /* an integer weight q stands for scale * (q - zero) */
} gemmd_problem;

#endif
