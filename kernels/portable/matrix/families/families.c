/* A family for each chip. It has three solutions for each tile of matrix/catalogue.h, the packed
 * solutions, and on CDNA those of the kernels that are written for it. */
#include "kernels/portable/matrix/cdna/solution.h"
#include "kernels/portable/matrix/packed/solution.h"
#include "kernels/portable/matrix/solution.h"
#include "proto/base/util.h"

/* CDNA's own kernels: X(chip, name). */
#define CDNA_KERNELS(X, chip) \
    X(chip, pingpong_f32) X(chip, pingpong_f64) X(chip, decode) X(chip, decode_narrow)
#define OWN_KERNELS_gfx90a(X) CDNA_KERNELS(X, gfx90a)
#define OWN_KERNELS_gfx942(X) CDNA_KERNELS(X, gfx942)
#define OWN_KERNELS_gfx950(X) CDNA_KERNELS(X, gfx950) X(gfx950, pack_mx_scales)
#define OWN_KERNELS_gfx1100(X)
#define OWN_KERNELS_gfx1201(X)
#define OWN_KERNELS_sm_80(X)

/* PINGPONG(chip, input, the kind whose elements are as wide, `real`, how many times as fast as that
 * kind's instruction its own is), and DECODE(chip, word of its name, kind, kernel, supports()). */
#define CDNA_SOLUTIONS(PINGPONG, DECODE, chip)             \
    PINGPONG(chip, half, half, f32, 1)                     \
    PINGPONG(chip, i8, i8, f64, 1)                         \
    DECODE(chip, half, half, decode, cdna_decode_supports) \
    DECODE(chip, narrow, half, decode_narrow, cdna_narrow_decode_supports)
#define OWN_SOLUTIONS_gfx90a(PINGPONG, DECODE) CDNA_SOLUTIONS(PINGPONG, DECODE, gfx90a)
#define OWN_SOLUTIONS_gfx942(PINGPONG, DECODE) \
    CDNA_SOLUTIONS(PINGPONG, DECODE, gfx942)   \
    PINGPONG(gfx942, fp8, fp8, f32, 1)         \
    PINGPONG(gfx942, tf32, f32, f32, 4)        \
    DECODE(gfx942, fp8, fp8, decode, cdna_decode_supports)
#define OWN_SOLUTIONS_gfx950(PINGPONG, DECODE) \
    CDNA_SOLUTIONS(PINGPONG, DECODE, gfx950)   \
    PINGPONG(gfx950, fp8, fp8, f32, 2)         \
    DECODE(gfx950, fp8, fp8, decode, cdna_decode_supports)
#define OWN_SOLUTIONS_gfx1100(PINGPONG, DECODE)
#define OWN_SOLUTIONS_gfx1201(PINGPONG, DECODE)
#define OWN_SOLUTIONS_sm_80(PINGPONG, DECODE)

/* The packed solutions: X(chip, form, tile). Each ping-pong solution has one too. */
#define CDNA_PACKED(X, chip) \
    X(chip, half, 64x64) X(chip, half, 128x128) X(chip, f32, 128x128) X(chip, f64, 128x128)
#define RDNA_PACKED(X, chip) X(chip, half, 64x64) X(chip, half, 128x128) X(chip, i8, 128x128)
#define PACKED_gfx90a(X) CDNA_PACKED(X, gfx90a)
#define PACKED_gfx942(X) CDNA_PACKED(X, gfx942)
#define PACKED_gfx950(X) CDNA_PACKED(X, gfx950) X(gfx950, mx, pingpong)
#define PACKED_gfx1100(X) RDNA_PACKED(X, gfx1100)
#define PACKED_gfx1201(X) RDNA_PACKED(X, gfx1201) X(gfx1201, fp8, 128x128)
#define PACKED_sm_80(X) \
    X(sm_80, half, 64x64) X(sm_80, half, 128x128) X(sm_80, i8, 128x128) X(sm_80, f64, 128x128)

/* Rough speeds beside the usual mainloop, for the estimates. None is from an AMD GPU. */
#define PINGPONG_SPEEDUP 1.3
#define SCALED_SPEEDUP_f32 0.6
#define SCALED_SPEEDUP_f64 0.45

#define KERNEL_OF(chip, name) &chip##_kernels[KERNEL_##chip##_##name]

#define AS_TILE_ID(chip, kind, m, n, ...) KERNEL_##chip##_##kind##_##m##x##n,
#define AS_OWN_ID(chip, name) KERNEL_##chip##_##name,
#define AS_TILE_KERNEL(chip, kind, m, n, step, waves_m, waves_n)             \
    {MATRIX_KERNEL_NAME(kind, m, n), MATRIX_THREADS(chip, waves_m, waves_n), \
     ASKS_FOR_SHARED_##chip ? MATRIX_SHARED_BYTES(chip, kind, m, n, step, waves_m) : 0},
#define SCALED_KERNEL(chip, name, real) \
    {name, SCALED_THREADS(chip, real),  \
     ASKS_FOR_SHARED_##chip ? SCALED_SHARED_BYTES(chip, real) : 0},
#define AS_OWN_KERNEL(chip, name) {"portable_matrix_" #name, CDNA_THREADS},
#define AS_PACKED_KERNEL(name) {"portable_matrix_" #name, PACK_THREADS},

#define DEFINE_KERNELS(chip)                                                             \
    enum {                                                                               \
        KERNEL_##chip##_gather_f32,                                                      \
        KERNEL_##chip##_gather_f64,                                                      \
        KERNEL_##chip##_scaled_f32,                                                      \
        KERNEL_##chip##_scaled_f64,                                                      \
        MATRIX_TILE_LIST(AS_TILE_ID, chip)                                               \
        OWN_KERNELS_##chip(AS_OWN_ID) KERNEL_##chip##_first_packed                       \
    };                                                                                   \
    static const struct kernel chip##_kernels[] = {                                      \
        {"portable_matrix_gather_f32", GATHER_THREADS},                                  \
        {"portable_matrix_gather_f64", GATHER_THREADS},                                  \
        SCALED_KERNEL(chip, "portable_matrix_scaled_128x128", f32)                       \
            SCALED_KERNEL(chip, "portable_matrix_i8_scaled_64x64", f64)                  \
                MATRIX_TILE_LIST(AS_TILE_KERNEL, chip) OWN_KERNELS_##chip(AS_OWN_KERNEL) \
                    PACKED_KERNEL_LIST(AS_PACKED_KERNEL)};
#define AS_KERNELS(chip, ...) DEFINE_KERNELS(chip)
MATRIX_CHIP_LIST(AS_KERNELS)

/* A configuration is named for its chip and for what follows "portable_matrix_" in its solution. */
#define DEFINE_TILE(suffix, decomposition, real, chip, kind, m, n, step, waves_m, waves_n) \
    static const struct matrix_config chip##_##kind##_##m##x##n##suffix = {                \
        &matrix_##chip##_chip,                                                             \
        KERNEL_OF(chip, kind##_##m##x##n),                                                 \
        KERNEL_OF(chip, gather_##real),                                                    \
        KIND_##kind,                                                                       \
        m,                                                                                 \
        n,                                                                                 \
        step,                                                                              \
        (waves_m) * (waves_n),                                                             \
        MATRIX_SHARED_BYTES(chip, kind, m, n, step, waves_m),                              \
        decomposition,                                                                     \
        .speedup = 1};
#define DEFINE_TILES(...)                                   \
    DEFINE_TILE(, 0, __VA_ARGS__)                           \
    DEFINE_TILE(_split, DECOMPOSITION_SPLIT_K, __VA_ARGS__) \
    DEFINE_TILE(_stream, DECOMPOSITION_STREAM_K, __VA_ARGS__)
#define DEFINE_F32_TILES(...) DEFINE_TILES(f32, __VA_ARGS__)
#define DEFINE_F64_TILES(...) DEFINE_TILES(f64, __VA_ARGS__)

#define PINGPONG_FIELDS(chip, input, kind, real, rate)                                         \
    &matrix_##chip##_chip, KERNEL_OF(chip, pingpong_##real), NULL, KIND_##kind, PINGPONG_SIDE, \
        PINGPONG_SIDE, PINGPONG_STEP_BYTES, CDNA_THREADS / LANES_##chip,                       \
        2 * PINGPONG_SIDE *PINGPONG_STEP_BYTES,                                                \
        .speedup = (rate)*PINGPONG_SPEEDUP, .is_pingpong = true, .has_block_per_tile = true,   \
        .format_base = INPUT_##input * FORMAT_LIMIT,                                           \
        .rounds_to = INPUT_##input == INPUT_tf32 ? GEMMD_TF32 : 0
#define DEFINE_PINGPONG(chip, input, ...)                           \
    static const struct matrix_config chip##_##input##_pingpong = { \
        PINGPONG_FIELDS(chip, input, __VA_ARGS__)};
#define DEFINE_DECODE(name, word, tokens, code, supports)                  \
    static const struct matrix_config name##_##word##_decode = {           \
        &matrix_##name##_chip, KERNEL_OF(name, code), NULL, KIND_##tokens, \
        .format_base = KIND_##tokens == KIND_fp8 ? DECODES_FP8 : 0};

#define DEFINE_SCALED(chip, name, kind, real)                                                 \
    static const struct matrix_config chip##_##name = {&matrix_##chip##_chip,                 \
                                                       KERNEL_OF(chip, scaled_##real),        \
                                                       NULL,                                  \
                                                       KIND_##kind,                           \
                                                       SCALED_SIDE_##real,                    \
                                                       SCALED_SIDE_##real,                    \
                                                       SCALED_STEP_BYTES(chip),               \
                                                       SCALED_WAVES_M(real) * SCALED_WAVES_N, \
                                                       SCALED_SHARED_BYTES(chip, real),       \
                                                       .speedup = SCALED_SPEEDUP_##real,      \
                                                       .has_block_per_tile = true};

#define AS_CONFIGS(chip, ...)                                             \
    TILES_f32_##chip(DEFINE_F32_TILES) TILES_f64_##chip(DEFINE_F64_TILES) \
        OWN_SOLUTIONS_##chip(DEFINE_PINGPONG, DEFINE_DECODE)              \
            DEFINE_SCALED(chip, scaled_128x128, half, f32)                \
                DEFINE_SCALED(chip, i8_scaled_64x64, i8, f64)
MATRIX_CHIP_LIST(AS_CONFIGS)

/* MX always needs its scales packed, so it has no other solution. */
static const struct matrix_config gfx950_mx_pingpong = {
    PINGPONG_FIELDS(gfx950, mx, fp8, f32, 2), .scale_packer = KERNEL_OF(gfx950, pack_mx_scales)};

#define SOLUTION(chip, name, supports, ...) \
    {"portable_matrix_" #name, GEMMD_OP_MATMUL, &chip##_##name, supports, __VA_ARGS__},
/* A chip that has a ring of stages fills it by copies, which async_mainloop.h waits for by hand. */
#define TILE_WAITS(chip) (RING_BYTES_##chip > 0 ? WAITS_IN_ONE_LOOP : WAITS_OF_COMPILER)
#define TILE_SOLUTION(chip, name)                                           \
    SOLUTION(chip, name, matrix_supports, matrix_estimate_ns, matrix_lower, \
             matrix_k_decompositions, .waits_by_hand = TILE_WAITS(chip))
#define AS_TILE_SOLUTIONS(chip, kind, m, n, ...)  \
    TILE_SOLUTION(chip, kind##_##m##x##n)         \
    TILE_SOLUTION(chip, kind##_##m##x##n##_split) \
    TILE_SOLUTION(chip, kind##_##m##x##n##_stream)
#define PACKED_SOLUTION(chip, form, tile, by_hand)                                                \
    {"portable_matrix_" #form "_" #tile "_packed",                                                \
     GEMMD_OP_MATMUL,                                                                             \
     &(const struct packed_config){&chip##_##form##_##tile, FORM_##form, &matrix_##chip##_family, \
                                   KERNEL_OF(chip, first_packed)},                                \
     packed_supports,                                                                             \
     packed_estimate_ns,                                                                          \
     packed_lower,                                                                                \
     .waits_by_hand = (by_hand)},
#define AS_PACKED_SOLUTION(chip, form, tile) \
    PACKED_SOLUTION(chip, form, tile,        \
                    FORM_##form == FORM_mx ? WAITS_IN_EACH_LOOP : TILE_WAITS(chip))
#define AS_PINGPONG_SOLUTIONS(chip, input, ...)                                           \
    SOLUTION(chip, input##_pingpong, pingpong_supports, matrix_estimate_ns, matrix_lower, \
             .waits_by_hand = WAITS_IN_EACH_LOOP)                                         \
    PACKED_SOLUTION(chip, input, pingpong, WAITS_IN_EACH_LOOP)
#define AS_DECODE_SOLUTION(chip, word, tokens, code, supports)                          \
    SOLUTION(chip, word##_decode, supports, cdna_decode_estimate_ns, cdna_decode_lower, \
             .waits_by_hand = WAITS_IN_EACH_LOOP)

#define AS_FAMILY(chip, ...)                                                                       \
    static const struct solution chip##_solutions[] = {                                            \
        MATRIX_TILE_LIST(AS_TILE_SOLUTIONS, chip)                                                  \
            OWN_SOLUTIONS_##chip(AS_PINGPONG_SOLUTIONS, AS_DECODE_SOLUTION)                        \
                PACKED_##chip(AS_PACKED_SOLUTION) AS_PACKED_SOLUTION(chip, scaled, 128x128)        \
                    AS_PACKED_SOLUTION(chip, i8_scaled, 64x64)};                                   \
    const struct family matrix_##chip##_family = {"matrix",                                        \
                                                  chip##_solutions,                                \
                                                  COUNT_OF(chip##_solutions),                      \
                                                  chip##_kernels,                                  \
                                                  COUNT_OF(chip##_kernels),                        \
                                                  .large_workspace_bytes = PACKED_WORKSPACE_BYTES, \
                                                  .large_workspace_bytes_per_unit =                \
                                                      PACKED_WORKSPACE_BYTES_PER_UNIT,             \
                                                  .is_fallback = true};
MATRIX_CHIP_LIST(AS_FAMILY)
