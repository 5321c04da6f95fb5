/* The fused attention kernels: Hopper's on that GPU, and those for the portable matrix cores there
 * and on each chip that the simulator plays. test_drawn covers the operation's other forms. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "kernels/reference/indices.h"
#include "tests/support/service.h"

static const char *chip;

struct shape {
    uint64_t queries, keys, depth, heads, heads_per_kv, sequences;
};

static bool is_hopper(void)
{
    return strcmp(chip, "sm_90") == 0;
}

static bool is_fused(const char *solution)
{
    return strstr(solution, "_attention_") && !strstr(solution, "general");
}

/* Hopper has a kernel for prefill and one for decode, and a second tile for the least depth. */
static unsigned fused_solutions_for(uint64_t depth)
{
    return (depth <= 128) + (is_hopper() ? 2 + (depth <= 64) : 0);
}

static struct recipe attention_of(gemmd_type type, struct shape shape, uint64_t optional_roles)
{
    gemmd_problem problem = {sizeof problem,     GEMMD_OP_ATTENTION, type,
                             .m = shape.queries, .n = shape.keys,    .k = shape.depth};

    problem.batch = shape.heads;
    problem.heads_per_kv = shape.heads_per_kv;
    problem.outer_batch = shape.sequences;
    pack_heads(&problem, required_roles(&problem) | (optional_roles & ROLE(MASK)));
    problem.lengths.outer_stride = (optional_roles & ROLE(LENGTHS)) != 0;

    struct recipe recipe = recipe_of(problem, FILL_NORMAL);
    recipe.optional_roles = optional_roles;
    return recipe;
}

/* As a product leaves them: each token's heads lie side by side, and here with a gap after them. */
static void interleave_heads(gemmd_problem *p)
{
    gemmd_layout *layouts[] = {&p->x, &p->y, &p->keys, &p->values};

    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        layouts[i]->batch_stride = p->k;
        layouts[i]->ld = p->batch / (i < 2 ? 1 : p->heads_per_kv) * p->k + 8 * i;
        layouts[i]->outer_stride = layouts[i]->ld * (i < 2 ? p->m : p->n);
    }
}

/* Fetches the results too. False if the solution declines. */
static bool run_with(struct sample *sample, const struct placement *placement,
                     gemmd_plan_options options)
{
    gemmd_ticket ticket;
    gemmd_queue queue;
    gemmd_plan plan;

    assert_ok(placement_reset(placement, sample));
    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(gemmd_plan_create(conn, &sample->recipe.problem, &options, &plan));
    assert_ok(gemmd_submit(queue, plan, placement->args, placement->arg_count, &ticket));

    gemmd_status status = gemmd_wait(queue, ticket, GEMMD_FOREVER);
    assert_ok(gemmd_plan_destroy(plan));
    assert_ok(gemmd_queue_destroy(queue));
    if (status == GEMMD_UNSUPPORTED)
        return false;
    assert_ok(status);
    assert_ok(placement_fetch(placement, sample));
    return true;
}

/* Judges each fused solution that takes the sample, frees it, and says how many there were. */
static unsigned check_fused(struct sample sample)
{
    gemmd_plan_options options = {sizeof options};
    struct placement placement;
    gemmd_plan ranking;
    unsigned ran = 0;

    assert_ok(gemmd_plan_create(conn, &sample.recipe.problem, &options, &ranking));
    assert_ok(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &placement));
    for (size_t rank = 0;
         gemmd_plan_solution(ranking, rank, &options.solution) == GEMMD_OK && options.solution;
         rank++) {
        if (is_fused(options.solution) && run_with(&sample, &placement, options)) {
            judge_or_fail(&sample, options.solution);
            ran++;
        }
    }
    placement_destroy(&placement);
    assert_ok(gemmd_plan_destroy(ranking));
    sample_free(&sample);
    return ran;
}

static void check_all(struct sample sample)
{
    assert_int_equal(check_fused(sample), fused_solutions_for(sample.recipe.problem.k));
}

/* Gives a sequence its length, and NaNs beyond it. Before it there are none. */
static void set_length(struct sample *sample, uint64_t sequence, int64_t length)
{
    struct cell cell;

    image_set(&sample->images[GEMMD_ROLE_LENGTHS], (struct cell){.outer = sequence},
              (double)length);
    for (gemmd_role role = GEMMD_ROLE_KEYS; role <= GEMMD_ROLE_VALUES; role++) {
        struct image *cache = &sample->images[role];

        FOR_EACH_CELL(cell, cache->counts) {
            if (cell.outer == sequence && (int64_t)cell.row >= length)
                image_set(cache, cell, NAN);
            else if (cell.outer == sequence && isnan(image_get(cache, cell)))
                image_set(cache, cell, 2 * sin((double)(cell.row * cell.row + 5 * cell.col)));
        }
    }
}

static struct recipe draw_call(uint64_t *random, unsigned number)
{
    static const uint64_t depths[] = {64, 128, 32, 80, 128, 64, 256, 8, 168};
    uint64_t scale = service.kind == ON_GPU ? 3 : 1, group = 1 + below(random, 5);
    bool is_decode = number % 4 == 0;
    struct shape shape = {.depth = depths[number % COUNT_OF(depths)], .heads_per_kv = group};

    shape.queries = 1 + below(random, is_decode ? 4 : 150 * scale / group);
    shape.keys = 1 + below(random, (is_decode ? 300 : 130) * scale);
    shape.heads = group * (1 + (below(random, 3) == 0));
    shape.sequences = 1 + (below(random, 3) == 0);

    struct recipe recipe =
        attention_of(number % 2 ? GEMMD_F16 : GEMMD_BF16, shape,
                     (below(random, 2) ? ROLE(LENGTHS) : 0) | (below(random, 3) ? 0 : ROLE(MASK)));
    gemmd_problem *p = &recipe.problem;

    p->masking = below(random, 2) ? GEMMD_CAUSAL : 0;
    p->window = below(random, 3) ? 0 : 1 + below(random, 100 * scale);
    p->mask.type = recipe.optional_roles & ROLE(MASK) && below(random, 2) ? GEMMD_F32 : 0;
    p->mask.batch_stride *= below(random, 2);
    p->lengths.type = recipe.optional_roles & ROLE(LENGTHS) && below(random, 2) ? GEMMD_I64 : 0;
    p->y.type = below(random, 4) ? 0 : GEMMD_F32;
    recipe.has_bad_indices = below(random, 4) == 0;
    recipe.alpha = below(random, 4) ? 1 : 9;
    if (below(random, 2))
        interleave_heads(p);
    return recipe;
}

TEST(drawn_shapes_layouts_and_masks)
{
    uint64_t random = strtoull(chip + 3, NULL, 16);

    for (unsigned i = 0; i < (service.kind == ON_GPU ? 36 : 18); i++)
        check_all(make_sample(draw_call(&random, i)));
}

/* The lengths end within a step, at its end and before the queries do, and two are out of range. */
TEST(nothing_beyond_a_length_reaches_a_result)
{
    static const int64_t lengths[] = {37, 0, 128, 2, INT32_MIN, 131, INT32_MAX};

    for (uint64_t i = 0; i < (service.kind == ON_GPU ? 6 : 2); i++) {
        struct shape shape = {3, 140, 64 << i / 2, 2, 2, COUNT_OF(lengths)};
        struct recipe recipe = attention_of(i % 2 ? GEMMD_BF16 : GEMMD_F16, shape, ROLE(LENGTHS));

        recipe.problem.masking = i % 2 ? GEMMD_CAUSAL : 0;

        struct sample sample = make_sample(recipe);
        for (size_t sequence = 0; sequence < COUNT_OF(lengths); sequence++)
            set_length(&sample, sequence, lengths[sequence]);
        check_all(sample);
    }
}

/* Models hide keys with -inf, or with the lowest finite number. A row of the latter has equal
 * scores, so its result is the mean of the values, and must not overflow on the way. */
TEST(masks_that_hide_whole_steps_and_whole_rows)
{
    static const double hiding[] = {-INFINITY, -FLT_MAX, -1e9};
    struct recipe recipe = attention_of(GEMMD_F16, (struct shape){9, 300, 64, 1, 1, 1}, ROLE(MASK));
    struct cell cell;

    recipe.problem.mask.type = GEMMD_F32;

    struct sample sample = make_sample(recipe);
    FOR_EACH_CELL(cell, sample.images[GEMMD_ROLE_MASK].counts) {
        if (cell.row < 3 || (cell.row < 6 ? cell.col < 290 : cell.col > 10))
            image_set(&sample.images[GEMMD_ROLE_MASK], cell, hiding[cell.row % 3]);
    }
    check_all(sample);
}

/* Hopper's kernel for prefill copies such a mask in chunks, unless a length puts a step off them.
 */
TEST(a_mask_whose_rows_are_aligned)
{
    for (uint64_t i = 0; i < (service.kind == ON_GPU ? 3 : 0) + 1; i++) {
        struct shape shape = {service.kind == ON_GPU ? 210 : 20, 296, 32 << i, 2, 1, 2};
        struct recipe recipe =
            attention_of(i % 2 ? GEMMD_BF16 : GEMMD_F16, shape, ROLE(MASK) | ROLE(LENGTHS));
        struct sample sample = make_sample(recipe);

        set_length(&sample, 0, 280);
        set_length(&sample, 1, 131);
        check_all(sample);
    }
}

/* These split the keys within a cluster, through the workspace, and both ways at once. */
TEST(a_long_cache_is_split)
{
    static const struct shape shapes[] = {{1, 700, 64, 4, 4, 1},
                                          {5, 3500, 128, 2, 2, 1},
                                          {1, 30000, 16, 2, 2, 1},
                                          {1, 2500, 256, 2, 1, 1}};

    for (size_t i = 0; i < (service.kind == ON_GPU ? COUNT_OF(shapes) : 1); i++) {
        struct sample sample = make_sample(attention_of(GEMMD_BF16, shapes[i], ROLE(LENGTHS)));

        set_length(&sample, 0, (int64_t)shapes[i].keys - 9);
        check_all(sample);
    }
}

/* Hopper's kernel for prefill declines it. */
TEST(a_negative_scale)
{
    struct recipe recipe = attention_of(GEMMD_BF16, (struct shape){5, 90, 72, 2, 1, 1}, 0);

    recipe.alpha = -2;
    assert_int_equal(check_fused(make_sample(recipe)), 1 + is_hopper());
}

TEST(operands_that_cannot_be_loaded_in_chunks_are_declined)
{
    for (int fault = 0; fault < 3; fault++) {
        struct shape shape = {2, 20, fault == 0 ? 60 : 64, 1, 1, 1};
        struct recipe recipe = attention_of(GEMMD_F16, shape, 0);

        recipe.misplace[GEMMD_ROLE_VALUES] = fault == 1 ? 4 : 0;
        recipe.problem.keys.ld = fault == 2 ? 68 : 0;
        assert_int_equal(check_fused(make_sample(recipe)), 0);
    }
}

/* A block of Hopper's kernel for prefill goes from tile to tile, and these have from one step to
 * more than its stages. Were its counter left wrong, the next call would miss tiles. */
TEST(more_tiles_than_the_gpu_has_room_for)
{
    static const struct shape shapes[] = {{2, 650, 8, 30, 3, 10},
                                          {200, 200, 8, 8, 2, 10},
                                          {2, 280, 72, 10, 2, 15},
                                          {2, 140, 136, 10, 5, 15}};

    if (service.kind != ON_GPU)
        skip_because("it needs a real GPU");
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct recipe recipe = attention_of(GEMMD_BF16, shapes[i], ROLE(LENGTHS));

        recipe.problem.masking = GEMMD_CAUSAL;
        check_all(make_sample(recipe));
    }
}

TEST(a_sequences_bits_do_not_depend_on_the_others_lengths)
{
    const gemmd_plan_options options = {sizeof options, .flags = GEMMD_PLAN_REPRODUCIBLE};
    struct shape shape = {1, service.kind == ON_GPU ? 6000 : 400, 64, 4, 4, 2};
    struct sample sample = make_sample(attention_of(GEMMD_F16, shape, ROLE(LENGTHS)));
    const struct image *out = &sample.images[GEMMD_ROLE_Y];
    uint16_t first[4 * 64];

    set_length(&sample, 0, (int64_t)shape.keys - 1);
    for (int64_t run = 0; run < 3; run++) {
        struct placement placement;

        set_length(&sample, 1, run * (int64_t)shape.keys / 2);
        assert_ok(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &placement));
        assert_true(run_with(&sample, &placement, options));
        if (run == 0)
            memcpy(first, out->after + out->offset, sizeof first);
        assert_memory_equal(first, out->after + out->offset, sizeof first);
        judge_or_fail(&sample, "a reproducible plan");
        placement_destroy(&placement);
    }
    sample_free(&sample);
}

TEST(they_come_first_for_a_models_shapes)
{
    static const struct shape shapes[] = {{4096, 4096, 128, 32, 4, 1},
                                          {128, 128, 32, 12, 1, 32},
                                          {1, 512, 64, 32, 4, 1},
                                          {1, 2048, 128, 32, 1, 33},
                                          {1, 8192, 128, 32, 4, 32}};
    const char *first;
    gemmd_plan plan;

    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        gemmd_problem problem = attention_of(GEMMD_BF16, shapes[i], 0).problem;
        const char *on_hopper =
            problem.m > 1 ? "hopper_attention_prefill" : "hopper_attention_decode";

        assert_ok(gemmd_plan_create(conn, &problem, NULL, &plan));
        assert_ok(gemmd_plan_solution(plan, 0, &first));
        if (!is_fused(first) || (is_hopper() && !strstr(first, on_hopper)))
            fail_msg("%s comes first for shape %zu", first, i);
    }
}

static int run_on_device(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(drawn_shapes_layouts_and_masks),
        SERVICE_TEST(nothing_beyond_a_length_reaches_a_result),
        SERVICE_TEST(masks_that_hide_whole_steps_and_whole_rows),
        SERVICE_TEST(a_mask_whose_rows_are_aligned),
        SERVICE_TEST(a_long_cache_is_split),
        SERVICE_TEST(a_negative_scale),
        SERVICE_TEST(operands_that_cannot_be_loaded_in_chunks_are_declined),
        SERVICE_TEST(more_tiles_than_the_gpu_has_room_for),
        SERVICE_TEST(a_sequences_bits_do_not_depend_on_the_others_lengths),
        SERVICE_TEST(they_come_first_for_a_models_shapes),
    };
    gemmd_device_info device = {.struct_size = sizeof device};

    start_service("tuning: manual");
    if (daemon_connect(&service, &conn) || gemmd_get_device(conn, &device) ||
        gemmd_disconnect(conn))
        give_up("%s", gemmd_last_error());
    chip = device.architecture;
    return finish_service(cmocka_run_group_tests_name(chip, tests, NULL, NULL));
}

int main(void)
{
    return run_on_each_chip(run_on_device);
}
