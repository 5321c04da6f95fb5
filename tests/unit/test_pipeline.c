/* Drawn products, staged as if over a slow bus into little memory, so that small ones are cut in
 * every way. Likewise drawn calls and groups, sliced as finely as they can be. */
#include <math.h>
#include <stdlib.h>

#include "daemon/staging/partial_sums.h"
#include "daemon/staging/pipeline.h"
#include "daemon/staging/slices.h"
#include "tests/support/draw.h"
#include "tests/support/tuned_service.h"
#include "tests/unit/stream_player.h"

#define DRAWS 150
#define GUARD_BYTES 4096
#define RUBBISH 0xff

static struct device *cpu;
static struct catalogue catalogue;

static struct {
    unsigned prologues, blocks, batches, reused_buffers, maxima, continued_maxima, sliced_pieces;
} seen;

/* An output is computed in `after`, which starts as `before`. */
static void bind_operands(struct sample *sample, uint64_t host_roles, struct arguments *arguments)
{
    FOR_EACH_ROLE(role) {
        const struct image *image = &sample->images[role];

        if (!image->before)
            continue;
        if (image->after)
            memcpy(image->after, image->before, image->bytes);
        arguments->roles_given |= ROLE_BIT(role);
        arguments->bindings[role] =
            (struct binding){(uintptr_t)(image->after ? image->after : image->before), image->bytes,
                             image->offset, (host_roles & ROLE_BIT(role)) != 0};
    }
}

static void give_scalar(struct arguments *arguments, gemmd_scalar key, double value)
{
    arguments->scalars_given |= SCALAR_BIT(key);
    arguments->scalars[SCALAR_INDEX(key)] = value;
}

static void bind(struct sample *sample, uint64_t host_roles, struct call *call)
{
    const struct recipe *recipe = &sample->recipe;
    gemmd_problem problem = recipe->problem;
    struct arguments arguments = {0};
    struct reason why;

    bind_operands(sample, host_roles, &arguments);
    give_scalar(&arguments, GEMMD_SCALAR_ALPHA, recipe->alpha);
    give_scalar(&arguments, GEMMD_SCALAR_BETA, recipe->beta);
    give_scalar(&arguments, GEMMD_SCALAR_EPSILON, recipe->epsilon);
    arguments.scalars_given &= operation_of(&problem)->scalars;
    if (is_complex(&problem)) {
        give_scalar(&arguments, GEMMD_SCALAR_ALPHA_IMAG, recipe->alpha_imag);
        give_scalar(&arguments, GEMMD_SCALAR_BETA_IMAG, recipe->beta_imag);
    }
    if (problem.activation == GEMMD_ACT_CLAMP) {
        give_scalar(&arguments, GEMMD_SCALAR_CLAMP_MIN, recipe->clamp_min);
        give_scalar(&arguments, GEMMD_SCALAR_CLAMP_MAX, recipe->clamp_max);
    }
    if (problem_check(&problem, &why) != GEMMD_OK ||
        call_bind(&problem, problem_expected_roles(&problem), &arguments, call, &why) != GEMMD_OK)
        give_up("%s", why.text);
}

static void note(const struct partition *partition)
{
    uint64_t streamed = partition_length(partition, partition->streamed);

    seen.prologues += partition->prologue_panels > 0;
    seen.blocks += partition->block < partition_length(partition, partition->stationary);
    seen.batches += partition->streamed == AXIS_BATCH;
    seen.reused_buffers += streamed > PIECE_BUFFERS * partition->streamed_panel;
    seen.maxima +=
        call_has(partition->call, GEMMD_ROLE_AMAX_D) && streamed > partition->streamed_panel;
}

static void play_partition(const struct partition *partition, uint64_t *random)
{
    static struct pipeline pipeline;
    struct target target = catalogue.target;
    uint64_t bytes = round_up(target.staging_bytes, GUARD_BYTES) + 2 * GUARD_BYTES;
    unsigned char *memory = aligned_alloc(GUARD_BYTES, bytes);
    struct steps *steps = player_steps();

    assert_non_null(memory);
    memset(memory, RUBBISH, bytes);
    target.staging = (uintptr_t)memory + GUARD_BYTES;
    /* Now and then the pieces are sliced as far as the cost model lets them be. */
    pipeline_begin(&pipeline, partition, &catalogue, ANY_SOLUTION,
                   (struct slice_goal){below(random, 5) ? INFINITY : 1});
    while (!pipeline_has_ended(&pipeline)) {
        pipeline_advance(&pipeline, &target, steps);
        seen.sliced_pieces += pipeline.has_slices_left;
    }
    steps_drain(steps);
    player_play(cpu, random);
    for (uint64_t i = 0; i < GUARD_BYTES; i++)
        assert_true(memory[i] == RUBBISH &&
                    memory[GUARD_BYTES + target.staging_bytes + i] == RUBBISH);
    free(memory);
}

static void check_one(struct recipe recipe, uint64_t *random)
{
    struct sample sample = make_sample(recipe);
    struct choice ranking[MAX_SOLUTIONS];
    struct call call;
    struct partition partition;

    bind(&sample, below(random, 2) ? UINT64_MAX : random_next(random), &call);
    catalogue.target.bus_bytes_per_ns = 1e-3 / (double)(1 + below(random, 100));
    catalogue.target.staging_bytes = UINT64_C(1) << (18 + below(random, 6));
    catalogue_rank(&catalogue, &call, ranking);
    if (!call_is_empty(&call) && partition_choose(&call, &catalogue, ranking[0], &partition)) {
        note(&partition);
        play_partition(&partition, random);
        judge_or_fail(&sample, "the pipeline");
    }
    sample_free(&sample);
}

TEST(any_cut_in_any_order_gives_the_whole_result)
{
    static const gemmd_type families[] = {GEMMD_F32, GEMMD_F32, GEMMD_F32, GEMMD_F32,
                                          GEMMD_F64, GEMMD_I8,  GEMMD_I4,  GEMMD_C32};
    uint64_t random = 1;

    for (unsigned i = 0; i < DRAWS; i++)
        check_one(draw_larger_matmul(&random, families[i % COUNT_OF(families)]), &random);
    print_message(
        "%u with a prologue, %u in blocks, %u along the batch, %u reusing slots, %u maxima\n",
        seen.prologues, seen.blocks, seen.batches, seen.reused_buffers, seen.maxima);
    assert_true(seen.prologues && seen.blocks && seen.batches && seen.reused_buffers &&
                seen.maxima && seen.sliced_pieces);
}

#define SLICED_DRAWS 60
#define GROUP_MEMBERS 5

/* By this, no slice wastes anything. */
static double count_elements(const struct solution *self, const struct call *call,
                             const struct target *target)
{
    double count = 0;

    (void)self;
    (void)target;
    for (; call; call = call->next)
        count += (double)(max_u64(call->problem.m, 1) * max_u64(call->problem.n, 1) *
                          call->problem.batch * call->problem.outer_batch);
    return count;
}

static void run_slice(const struct call *slice, uint64_t *random)
{
    struct choice choice = choose(&(struct choice_cache){0}, &catalogue, slice);
    const struct solution *solution = catalogue.solutions[choice.index];
    struct partition partition;

    if (partition_choose(slice, &catalogue, choice, &partition)) {
        seen.continued_maxima += slice->continues_amax && call_has(slice, GEMMD_ROLE_AMAX_D);
        play_partition(&partition, random);
        return;
    }

    struct steps *steps = player_steps();
    solution->lower(solution, slice, &catalogue.target, steps);
    steps_drain(steps);
    player_play(cpu, random);
}

/* Runs the call or group in slices of at most so many elements, and returns the largest's. */
static double run_in_slices(const struct call *call, double max_elements, uint64_t *random)
{
    static struct call parts[GROUP_MEMBERS];
    static struct slices slices;
    struct choice choice = choose(&(struct choice_cache){0}, &catalogue, call);
    struct solution solution = *catalogue.solutions[choice.index];
    const struct solution *only = &solution;
    struct catalogue even = {&only, 1, catalogue.target, catalogue.tiers};
    double largest = 0;

    solution.estimate_ns = count_elements;
    choice = (struct choice){0, count_elements(only, call, NULL)};

    bool is_sliced =
        slices_plan(&even, call, choice, (struct slice_goal){max_elements}, true, parts, &slices);
    for (bool has_more = true; has_more;) {
        has_more = is_sliced && slices_take(&slices, &even, call, parts, &choice);
        run_slice(is_sliced ? parts : call, random);
        largest = fmax(largest, choice.estimate_ns);
    }
    return largest;
}

/* The elements of the smallest slice that the rules in docs/sharing.md allow. */
static double finest_slice(const struct call *call)
{
    const gemmd_problem *p = &call->problem;
    bool per_row = p->bias_axis == GEMMD_PER_ROW, is_gated = p->activation_mode == GEMMD_GATED;
    bool keeps_along = is_gated && call_has(call, per_row ? GEMMD_ROLE_SUM_A : GEMMD_ROLE_SUM_B);
    bool keeps_across =
        call_has(call, GEMMD_ROLE_BIAS_GRADIENT) ||
        (call_has(call, GEMMD_ROLE_X) && p->op != GEMMD_OP_AMAX && p->op != GEMMD_OP_COPY);
    bool has_packed = type_bits(call->operands[GEMMD_ROLE_A].tensor.type) < 8 ||
                      type_bits(call->operands[GEMMD_ROLE_B].tensor.type) < 8;
    uint64_t along = max_u64(per_row ? p->m : p->n, 1), across = max_u64(per_row ? p->n : p->m, 1);

    return (double)(min_u64(along, keeps_along ? along : WHOLE_TILE_GRAIN) *
                    min_u64(across, keeps_across ? across : WHOLE_TILE_GRAIN) *
                    (has_packed ? min_u64(p->batch, 4) * min_u64(p->outer_batch, 4) : 1));
}

static void check_sliced(struct recipe recipe, uint64_t *random)
{
    struct sample sample = make_sample(recipe);
    struct call call;

    bind(&sample, 0, &call);
    if (!call_is_empty(&call)) {
        assert_true(run_in_slices(&call, 1, random) <= finest_slice(&call));
        judge_or_fail(&sample, "its slices");
    }
    sample_free(&sample);
}

TEST(the_slices_of_any_product_are_small_and_give_the_whole_result)
{
    static const gemmd_type families[] = {GEMMD_F32, GEMMD_F32, GEMMD_F32, GEMMD_F32,
                                          GEMMD_F64, GEMMD_I8,  GEMMD_I4,  GEMMD_C32};
    uint64_t random = 2;

    for (unsigned i = 0; i < SLICED_DRAWS; i++)
        check_sliced(draw_larger_matmul(&random, families[i % COUNT_OF(families)]), &random);
}

static double count_products(const struct solution *self, const struct call *call,
                             const struct target *target)
{
    return count_elements(self, call, target) * (double)call->problem.k;
}

/* Returns whether k was cut. */
static bool run_cut_along_k(const struct call *call, void *area, uint64_t *random)
{
    static struct call_slices slices;
    static struct call part;
    struct choice choice = choose(&(struct choice_cache){0}, &catalogue, call);
    struct solution solution = *catalogue.solutions[choice.index];
    const struct solution *only = &solution;
    const struct catalogue even = {&only, 1, catalogue.target, catalogue.tiers};

    solution.estimate_ns = count_products;
    choice = (struct choice){0, count_products(only, call, NULL)};

    const struct slice_goal goal = {choice.estimate_ns / 8, .partial_sums = (uintptr_t)area};
    bool is_sliced = call_slices_plan(&even, call, choice, goal, &slices);
    for (bool has_more = true; has_more;) {
        has_more = is_sliced && call_slices_take(&slices, &even, &part, &choice);
        run_slice(is_sliced ? &part : call, random);
    }
    return is_sliced && call_slices_cut_k(&slices);
}

/* The area starts with NaNs, which the first slice must not read. */
static bool check_cut_along_k(struct recipe recipe, uint64_t *random)
{
    static _Alignas(64) unsigned char area[PARTIAL_SUMS_BYTES];
    struct sample sample = make_sample(recipe);
    struct call call;

    memset(area, RUBBISH, 1 << 20);
    bind(&sample, below(random, 3) ? 0 : random_next(random), &call);

    bool is_cut = run_cut_along_k(&call, area, random);
    judge_or_fail(&sample, "its slices along k");
    sample_free(&sample);
    return is_cut;
}

TEST(a_product_that_is_cut_along_k_gives_the_whole_result)
{
    static const char *const models[] = {
        "matmul m=60 n=40 k=2400 type=bf16",
        "matmul m=300 n=20 k=2400 type=f8",
        "matmul m=20 n=24 k=2400 type=f64",
        "matmul m=16 n=8 k=2400 batch=3 d.batch_stride=128 type=f32",
        "matmul m=8 n=40 k=2400 type=f16 b.type=f4",
        "matmul m=20 n=24 k=2400 type=i8"};
    static const char *const others[] = {
        "matmul m=9 n=7 k=1300 type=bf16 a.type=i4 trans_a=T scale_a_mode=block64 zero_a.type=bf16",
        "matmul m=9 n=7 k=1300 type=f32_c c.type=f32_c trans_a=C",
        "matmul m=40 n=30 k=1300 type=f16 a.order=col16_4r8 b.order=col16_4r8",
        "matmul m=40 n=30 k=1300 type=f16 trans_a=T trans_b=T a.order=col16_4r8 b.order=col16_4r8"};
    uint64_t random = 6;
    unsigned cut = 0;

    catalogue.target.bus_bytes_per_ns = 1e-3;
    catalogue.target.staging_bytes = UINT64_C(1) << 22;
    for (unsigned i = 0; i < SLICED_DRAWS; i++) {
        const gemmd_problem model = problem_of_text(models[i % COUNT_OF(models)]);

        cut += check_cut_along_k(draw_matmul_like(&random, &model), &random);
    }
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cut += check_cut_along_k(recipe_of_text(others[i], FILL_UNIFORM), &random);
    assert_true(cut > SLICED_DRAWS / 2);
}

TEST(so_are_those_of_the_other_operations)
{
    uint64_t random = 3;

    for (unsigned i = 0; i < SLICED_DRAWS; i++) {
        check_sliced(draw_rows(&random), &random);
        check_sliced(draw_larger_transform(&random), &random);
    }
    check_sliced(recipe_of(rows_of(GEMMD_OP_COPY, 0, 0, 1000), FILL_UNIFORM), &random);
}

TEST(the_slices_of_a_product_on_host_buffers_can_be_staged)
{
    uint64_t random = 5;

    /* So slow that even a staged product is long. */
    catalogue.target.bus_bytes_per_ns = 1e-4;
    catalogue.target.staging_bytes = UINT64_C(1) << 22;
    for (unsigned i = 0; i < SLICED_DRAWS / 2; i++) {
        struct sample sample = make_sample(draw_larger_matmul(&random, GEMMD_F32));
        struct call call;

        bind(&sample, UINT64_MAX, &call);
        if (!call_is_empty(&call)) {
            run_in_slices(&call, 1, &random);
            judge_or_fail(&sample, "its staged slices");
        }
        sample_free(&sample);
    }
    assert_true(seen.continued_maxima > 0);
}

/* Some members share a slice, and others take several. */
TEST(the_slices_of_a_group_are_small_and_give_every_result)
{
    static struct sample samples[GROUP_MEMBERS];
    static struct call calls[GROUP_MEMBERS];
    uint64_t random = 4;

    for (unsigned round = 0; round < SLICED_DRAWS / 10; round++) {
        struct call *first = NULL;
        double max_count = 20000, allowed = max_count;

        for (unsigned i = GROUP_MEMBERS; i-- > 0;) {
            samples[i] = make_sample(
                (below(&random, 3) ? draw_matmul : draw_larger_matmul)(&random, GEMMD_F32));
            bind(&samples[i], 0, &calls[i]);
            calls[i].member = i;
            calls[i].next = first;
            first = call_is_empty(&calls[i]) ? first : &calls[i];
            allowed = fmax(allowed, finest_slice(&calls[i]));
        }
        assert_true(run_in_slices(first, max_count, &random) <= allowed);
        for (unsigned i = 0; i < GROUP_MEMBERS; i++) {
            judge_or_fail(&samples[i], "a group's slices");
            sample_free(&samples[i]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_cut_in_any_order_gives_the_whole_result),
        cmocka_unit_test(the_slices_of_any_product_are_small_and_give_the_whole_result),
        cmocka_unit_test(a_product_that_is_cut_along_k_gives_the_whole_result),
        cmocka_unit_test(so_are_those_of_the_other_operations),
        cmocka_unit_test(the_slices_of_a_product_on_host_buffers_can_be_staged),
        cmocka_unit_test(the_slices_of_a_group_are_small_and_give_every_result),
    };
    struct reason why;

    if (cpu_open(1, &cpu, &why) != GEMMD_OK || catalogue_init(&catalogue, cpu, &why) != GEMMD_OK)
        give_up("%s", why.text);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
