#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include "client-lib/gemmctl/bench/bench.h"
#include "kernels/ops/bench_line.h"
#include "kernels/reference/numbers.h"
#include "proto/base/util.h"

/* A header line and a value line, built side by side. */
struct lines {
    char names[1024], values[1024];
};

__attribute__((format(printf, 3, 4))) static void add(struct lines *lines, const char *name,
                                                      const char *format, ...)
{
    size_t names = strlen(lines->names), values = strlen(lines->values);
    char value[64];
    va_list args;

    va_start(args, format);
    vsnprintf(value, sizeof value, format, args);
    va_end(args);
    snprintf(lines->names + names, sizeof lines->names - names, "%s%s", names ? "," : "", name);
    snprintf(lines->values + values, sizeof lines->values - values, "%s%s", names ? "," : "",
             value);
}

static void add_type(struct lines *lines, const char *name, gemmd_type type)
{
    add(lines, name, "%s%s", word_name(&type_words, type),
        number_component_type(type) == type ? "_r" : "");
}

static void add_layout(struct lines *lines, const char *ld_name, const char *stride_name,
                       const struct image *image)
{
    add(lines, ld_name, "%" PRIu64, max_u64(image->strides.row, image->strides.col));
    add(lines, stride_name, "%" PRIu64, image->strides.batch);
}

/* hipBLASLt has one bias buffer for all of these. */
static gemmd_role bias_role_of(uint64_t roles)
{
    static const gemmd_role kinds[] = {GEMMD_ROLE_BIAS, GEMMD_ROLE_BIAS_GRADIENT, GEMMD_ROLE_SUM_A,
                                       GEMMD_ROLE_SUM_B};

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (roles & ROLE_BIT(kinds[i]))
            return kinds[i];
    return 0;
}

static void add_scale_columns(struct lines *lines, const struct sample *sample)
{
    const gemmd_problem *problem = &sample->recipe.problem;
    const struct image *images = sample->images;

    add(lines, "scaleA", "%s",
        images[GEMMD_ROLE_SCALE_A].before ? bench_scale_word(problem->scale_a_mode) : "0");
    add(lines, "scaleB", "%s",
        images[GEMMD_ROLE_SCALE_B].before ? bench_scale_word(problem->scale_b_mode) : "0");
    add(lines, "scaleC", "%d", images[GEMMD_ROLE_SCALE_C].before != NULL);
    add(lines, "scaleD", "%d", images[GEMMD_ROLE_SCALE_D].before != NULL);
    add(lines, "amaxD", "%d", images[GEMMD_ROLE_AMAX_D].before != NULL);
    add(lines, "swizzle_a", "%d", images[GEMMD_ROLE_A].swizzle_run != 0);
    add(lines, "swizzle_b", "%d", images[GEMMD_ROLE_B].swizzle_run != 0);
}

static void add_matmul_columns(struct lines *lines, const struct bench *bench,
                               const struct sample *sample)
{
    const gemmd_problem *problem = &sample->recipe.problem;
    gemmd_role bias = bias_role_of(sample->recipe.optional_roles);

    if (bench->run.print_function)
        add(lines, "function", "%s", word_name(&op_words, problem->op));
    add(lines, "transA", "%s", word_name(&transpose_words, problem->trans_a));
    add(lines, "transB", "%s", word_name(&transpose_words, problem->trans_b));
    add(lines, "grouped_gemm", "%zu", bench->recipe_count > 1 ? bench->recipe_count : 0);
    add(lines, "batch_count", "%" PRIu64, problem->batch);
    add(lines, "m", "%" PRIu64, problem->m);
    add(lines, "n", "%" PRIu64, problem->n);
    add(lines, "k", "%" PRIu64, problem->k);
    add(lines, "alpha", "%g", sample->recipe.alpha);
    add_layout(lines, "lda", "stride_a", &sample->images[GEMMD_ROLE_A]);
    add(lines, "beta", "%g", sample->recipe.beta);
    add_layout(lines, "ldb", "stride_b", &sample->images[GEMMD_ROLE_B]);
    add_layout(lines, "ldc", "stride_c", &sample->images[GEMMD_ROLE_C]);
    add_layout(lines, "ldd", "stride_d", &sample->images[GEMMD_ROLE_D]);
    add_type(lines, "a_type", sample->images[GEMMD_ROLE_A].type);
    add_type(lines, "b_type", sample->images[GEMMD_ROLE_B].type);
    add_type(lines, "c_type", sample->images[GEMMD_ROLE_C].type);
    add_type(lines, "d_type", sample->images[GEMMD_ROLE_D].type);
    add(lines, "compute_type", "%s", bench->compute_type);
    add_scale_columns(lines, sample);
    add(lines, "activation_type", "%s", word_name(&activation_words, problem->activation));
    add(lines, "bias_vector", "%d", bias != 0);
    add_type(lines, "bias_type", image_of(problem, bias ? bias : GEMMD_ROLE_BIAS).type);
    add_type(lines, "aux_type", image_of(problem, GEMMD_ROLE_AUX).type);
}

static void add_row_columns(struct lines *lines, const gemmd_problem *problem)
{
    add(lines, "function", "%s", word_name(&op_words, problem->op));
    add(lines, "batch_count", "%" PRIu64, problem->batch);
    add(lines, "m", "%" PRIu64, problem->m);
    add(lines, "n", "%" PRIu64, problem->n);
    add_type(lines, "type", problem->type);
}

double bench_bytes(const struct bench *bench, const struct sample *samples)
{
    double bytes = 0;

    for (const struct sample *sample = samples; sample < samples + bench->recipe_count; sample++) {
        FOR_EACH_ROLE(role) {
            const struct image *image = &sample->images[role];

            if (image->before && (role != GEMMD_ROLE_C || sample->recipe.beta != 0))
                bytes +=
                    (double)number_array_bytes(image->type, image->counts.row * image->counts.col) *
                    (double)(image->strides.batch ? image->counts.batch : 1) *
                    (double)(image->strides.outer ? image->counts.outer : 1);
        }
    }
    return bytes;
}

/* As the daemon counts them, by the operation's descriptor. */
static double bench_flops(const struct bench *bench)
{
    double flops = 0;

    for (size_t member = 0; member < bench->recipe_count; member++) {
        struct problem_key key;
        struct reason unused;
        struct call call;

        if (bench_key(bench, member, &key, &unused) == GEMMD_OK &&
            key_call(&key, NULL, &call, &unused) == GEMMD_OK)
            flops += call_own_flops(&call);
    }
    return flops;
}

void bench_print(const struct bench *bench, const struct sample *samples,
                 const struct result *result, const char *label)
{
    const struct verdict *verdict = &result->verdict;
    double flops = bench_flops(bench);
    struct lines lines = {"", ""};

    if (samples->recipe.problem.op == GEMMD_OP_MATMUL)
        add_matmul_columns(&lines, bench, samples);
    else
        add_row_columns(&lines, &samples->recipe.problem);
    add(&lines, "rotating_buffer", "%" PRIu64, bench->run.rotating_mib);
    add(&lines, "flush", "0");
    add(&lines, "use_gpu_timer", "0");
    add(&lines, "hipblaslt-Gflops", "%g", flops / result->us / 1e3);
    add(&lines, "hipblaslt-GB/s", "%g", bench_bytes(bench, samples) / 0x1p30 / result->us * 1e6);
    add(&lines, "us", "%g", result->us);
    if (bench->run.verify) {
        double norm_error =
            verdict->error_squares ? sqrt(verdict->error_squares / verdict->expected_squares) : 0;

        add(&lines, "CPU-Gflops", "%g", flops / result->reference_us / 1e3);
        add(&lines, "CPU-us", "%g", result->reference_us);
        add(&lines, "norm_error", "%g", norm_error);
        add(&lines, "atol", "%g", verdict->largest_error);
        add(&lines, "rtol", "0");
    }
    printf("%s[%zu]:%s\n    %s\n", label, result->rank, lines.names, lines.values);
    if (bench->run.print_kernel_info)
        printf("    --Solution index: %zu\n    --Solution name:  %s\n", result->rank,
               result->solution);
}
