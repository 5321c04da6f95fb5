/* The keys and values of hipBLASLt's YAML, as bench's flags. Most keys are the flags' own names. */
#include <stdlib.h>

#include "client-lib/gemmctl/bench/problem_reader.h"
#include "client-lib/gemmctl/bench/profile_line.h"

struct rename {
    const char *from, *to;
};

/* clang-format off */
static const struct rename keys[] = {
    {"M", "sizem"}, {"N", "sizen"}, {"K", "sizek"},
    {"swizzle_a", "swizzleA"}, {"swizzle_b", "swizzleB"},
    {"requested_solution_num", "requested_solution"}, {"gsu_vector", "splitk"},
    {"wgm_vector", "wgm"},
    /* TunableOp's. */
    {"activation", "activation_type"},
    /* The tuning utility's. */
    {"DataTypeA", "a_type"}, {"DataTypeB", "b_type"}, {"DataTypeC", "c_type"},
    {"DataTypeD", "d_type"}, {"ComputeDataType", "compute_type"},
    {"TransposeA", "transA"}, {"TransposeB", "transB"}, {"UseBias", "bias_vector"},
    {"ColdIter", "cold_iters"}, {"Iter", "iters"}, {"AlgoMethod", "algo_method"},
    {"RotatingBuffer", "rotating"}, {"SplitK", "splitk"},
};

/* These are for hipBLASLt's own tests and logs, and say nothing about the work. */
static const char *const remarks[] = {
    "name", "category", "gpu_arch", "gpu_arch_exclude", "known_bug_platforms", "unit_check",
    "norm_check", "norm_check_assert", "allclose_check", "timing", "pad", "threads", "streams",
    "devices", "algo", "api_method", "use_ext", "use_ext_setproblem", "user_allocated_workspace",
    "workspace_size", "print_solution_found", "call_count", "solution_name", "kernel_name",
    "dump_matrix", "tensile_solution_selection_method", "c_noalias_d", "ulp_check", "fast_check",
    "fast_check_repeat", "fast_check_inject", "placement", "placement_offset", "requires_streamk",
    "integer_exact_pattern", "allow_no_solution", "a2a_world",
    /* How long its bench goes on timing. */
    "adaptive", "warmup_time", "sample_time", "measure_time", "max_measure_time", "min_iters",
    "max_iters", "noise_threshold", "stability_threshold", "stability_window", "stability_interval",
};

static const struct rename infinities[] = {{".inf", "inf"}, {"-.inf", "-inf"}};
/* clang-format on */

#define RENAMED(table, text) renamed(table, COUNT_OF(table), text)

static const char *renamed(const struct rename *table, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(table[i].from, text) == 0)
            return table[i].to;
    return text;
}

static bool is_remark(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(remarks); i++)
        if (strcasecmp(remarks[i], key) == 0)
            return true;
    return false;
}

static const char *value_for(const struct flag *flag, const char *value)
{
    uint32_t is_on;

    if (flag->words == &transpose_words && word_parse(&truth_words, value, &is_on))
        return is_on ? "T" : "N";
    if (flag->implied && word_parse(&truth_words, value, &is_on))
        return is_on ? "1" : "0";
    return RENAMED(infinities, value);
}

/* The last value that any of the settings gives this flag. */
static const struct setting *last_for(const struct setting *settings, size_t count,
                                      const char *name)
{
    while (count-- > 0)
        if (strcmp(RENAMED(keys, settings[count].key), name) == 0)
            return &settings[count];
    return NULL;
}

/* A count of like products, which bench takes as a size that comes that many times. */
static gemmd_status add_group(const char *value, const struct setting *m, struct words *words,
                              struct reason *why)
{
    char *end;
    uint64_t count = strtoull(value, &end, 10);

    if (*end || count > GEMMD_MAX_GROUP)
        return REFUSE(why, GEMMD_INVALID, "grouped_gemm is \"%.40s\" but must be a count up to %d",
                      value, GEMMD_MAX_GROUP);
    words_add(words, format_text("--grouped_gemm"));
    for (uint64_t i = m ? 1 : 0; i < count; i++)
        words_add(words, format_text("--sizem=%s", m ? m->value : "128"));
    return GEMMD_OK;
}

/* The tuning utility names it even where it changes nothing. */
static void add_input_type(const char *value, const struct setting *a, struct words *words)
{
    if (strcasecmp(value, "s") == 0 || (a && strcasecmp(value, a->value) == 0))
        return;
    words_add(words, format_text("--compute_input_typeA=%s", value));
    words_add(words, format_text("--compute_input_typeB=%s", value));
}

static gemmd_status add_flag(const char *name, const struct setting *setting, struct words *words,
                             struct reason *why)
{
    const struct flag *flag = bench_flag_named(name);
    bool is_switch = flag && flag_is_switch(flag);
    uint32_t is_on = true;
    bool is_truth = word_parse(&truth_words, setting->value, &is_on);

    /* What later releases of hipBLASLt add cannot matter while it is switched off. */
    if (!is_on && (!flag || is_switch))
        return GEMMD_OK;
    if (!flag)
        return REFUSE(why, GEMMD_INVALID, "\"%.60s\" is not a key of a problem", setting->key);
    if (is_switch && !is_truth)
        return REFUSE(why, GEMMD_INVALID, "%s is \"%.40s\" but must be true or false", setting->key,
                      setting->value);
    words_add(words, is_switch ? format_text("--%s", name)
                               : format_text("--%s=%s", name, value_for(flag, setting->value)));
    return GEMMD_OK;
}

static bool has_value(const struct setting *setting, const char *value)
{
    return setting && strcasecmp(setting->value, value) == 0;
}

/* TunableOp has no key for a bias. Its lines have an activation, or a scale's type beside a
 * bias's, only if there is one. It names a complex product's types as if they were real. */
static void add_tunableop_flags(const struct setting *settings, size_t count, struct words *words)
{
    const struct setting *activation = last_for(settings, count, "activation_type");
    const struct setting *compute = last_for(settings, count, "compute_type");
    bool has_typed_scale = false;

    for (size_t i = 0; i < count; i++)
        has_typed_scale |=
            strcmp(settings[i].key, "scaleA") == 0 && has_value(&settings[i], "f32_r");
    if ((activation && strcmp(activation->key, "activation") == 0) ||
        (has_typed_scale && last_for(settings, count, "bias_type")))
        words_add(words, format_text("--bias_vector"));
    if (has_value(compute, "f32_c") || has_value(compute, "f64_c"))
        for (const char *matrix = "abcd"; *matrix; matrix++)
            words_add(words, format_text("--%c_type=%s", *matrix, compute->value));
}

/* Of a group that lists its members, each repeat of a size or a stride counts. */
static bool is_overridden(const struct setting *settings, size_t count,
                          const struct setting *setting, const struct setting *group)
{
    const char *name = RENAMED(keys, setting->key);

    if (has_value(group, MEMBERS_FOLLOW) && setting > group && bench_flag_named(name) &&
        bench_flag_named(name)->kind == FLAG_COUNTS)
        return false;
    return last_for(settings, count, name) != setting;
}

gemmd_status settings_to_words(const struct setting *settings, size_t count, struct words *words,
                               struct reason *why)
{
    const struct setting *group = last_for(settings, count, "grouped_gemm");

    TRY(words_split(words, "bench --api_method c", why));
    for (const struct setting *setting = settings; setting < settings + count; setting++) {
        const char *name = RENAMED(keys, setting->key);

        /* A "*" is how hipBLASLt's defaults say that there is none. */
        if (is_remark(name) || has_value(setting, "*") ||
            is_overridden(settings, count, setting, group))
            continue;
        if (strcmp(name, "ComputeInputDataType") == 0)
            add_input_type(setting->value, last_for(settings, count, "a_type"), words);
        else if (setting == group && has_value(group, MEMBERS_FOLLOW))
            words_add(words, format_text("--grouped_gemm"));
        else if (setting == group && !word_parse(&truth_words, setting->value, &(uint32_t){0}))
            TRY(add_group(setting->value, last_for(settings, count, "sizem"), words, why));
        else
            TRY(add_flag(name, setting, words, why));
    }
    add_tunableop_flags(settings, count, words);
    return GEMMD_OK;
}
