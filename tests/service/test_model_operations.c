/* What test_drawn leaves out of attention, RoPE, gather, argmax and the elementwise operation:
 * refusals, a decoder's sizes, special values, slices, and indices that change while kernels run.
 */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

#include "kernels/ops/call.h"
#include "kernels/reference/indices.h"
#include "proto/words.h"
#include "tests/support/tuned_service.h"

#define ATTENTION "attention m=2 n=8 k=4 type=f32"
#define ROPE "rope m=2 n=8 k=4 type=f32"

#define assert_plan_refused(text, change, part)                                       \
    do {                                                                              \
        gemmd_problem p = problem_of_text(text);                                      \
        gemmd_plan plan;                                                              \
                                                                                      \
        change;                                                                       \
        assert_status(gemmd_plan_create(conn, &p, NULL, &plan), GEMMD_INVALID, part); \
    } while (0)

TEST(problems_that_break_a_rule)
{
    assert_plan_refused(ATTENTION, p.k = 257, "at most 256 elements");
    assert_plan_refused(ATTENTION, p.n = (1 << 21) + 1, "at most 2097152 keys");
    assert_plan_refused(ATTENTION, p.heads_per_kv = 2, "must divide the batch of 1 heads");
    assert_plan_refused(ATTENTION, p.batch = p.heads_per_kv = 257, "heads_per_kv is 257");
    assert_plan_refused(ATTENTION, p.lengths.type = GEMMD_F32, "must be i32 or i64");
    assert_plan_refused(ATTENTION, p.lengths.batch_stride = 1, "its batch_stride must be 0");
    assert_plan_refused(ATTENTION, p.rotated = 2, "attention has no use for it");
    assert_plan_refused(ROPE, p.k = 5, "k is 5 but must be even");
    assert_plan_refused(ROPE, p.rotated = 6, "rotated is 6");
    assert_plan_refused("gather m=2 n=2 k=2 type=f32", p.x.type = GEMMD_E2M1, "x has type f4");
    assert_plan_refused("argmax m=2 n=2 type=f32", p.n = 0, "rows of 1 to");
    assert_plan_refused("argmax m=2 n=2 type=f32", p.n = UINT64_C(1) << 31, "rows of 1 to");
    assert_plan_refused("elementwise m=2 n=2 type=f32", p.b.ld = 2, "no such operand");
    assert_plan_refused("matmul m=2 n=2 k=2 type=f32", p.a.type = GEMMD_I64, "a has type i64");
}

/* Each of the roles has 1 KiB of one buffer. An `extra` operand lies in that buffer too. */
static gemmd_status run_with(const char *text, uint64_t roles, gemmd_arg extra)
{
    gemmd_problem problem = problem_of_text(text);
    gemmd_buffer buffer = make_buffer(conn, GEMMD_DEVICE_BUFFER, (uint64_t)ROLE_LIMIT << 10);
    gemmd_arg args[ROLE_LIMIT + 1];
    size_t count = 0;

    FOR_EACH_ROLE_IN(role, roles)
        args[count++] = gemmd_operand_arg((gemmd_role)role, buffer, role << 10);
    if (extra.kind == GEMMD_ARG_OPERAND)
        extra = gemmd_operand_arg(extra.key, buffer, extra.value);
    if (extra.kind)
        args[count++] = extra;
    return gemmd_run(conn, &problem, args, count);
}

TEST(requests_that_break_a_rule)
{
    const uint64_t rope = ROLE(X) | ROLE(Y) | ROLE(COSINES) | ROLE(SINES),
                   end = (uint64_t)ROLE_LIMIT << 10;
    const char *const sum = "elementwise m=2 n=2 type=f32 function=add";
    const gemmd_arg none = {0}, constant = gemmd_scalar_arg(GEMMD_SCALAR_CONSTANT_B, 1);

    assert_status(run_with(sum, ROLE(A) | ROLE(D), none), GEMMD_INVALID, "no constant_b stands");
    assert_status(run_with(sum, ROLE(A) | ROLE(B) | ROLE(D), constant), GEMMD_INVALID,
                  "constant_b is given");
    assert_ok(run_with(sum, ROLE(A) | ROLE(D), constant));
    assert_status(run_with(ROPE, rope | ROLE(A), none), GEMMD_INVALID, "go together");
    assert_status(run_with(ROPE, rope, gemmd_size_arg(GEMMD_SIZE_K, 3)), GEMMD_INVALID, "even");
    assert_status(run_with("argmax m=2 n=2 type=f32", ROLE(X) | ROLE(Y),
                           gemmd_scalar_arg(GEMMD_SCALAR_TEMPERATURE, 2)),
                  GEMMD_INVALID, "temperature is given");
    assert_status(run_with("argmax m=2 n=2 type=f32", ROLE(X) | ROLE(Y) | ROLE(SEEDS),
                           gemmd_scalar_arg(GEMMD_SCALAR_TEMPERATURE, -1)),
                  GEMMD_INVALID, "temperature is -1");

    /* An index could reach any row, so all of a table or a cache must be there. */
    assert_status(run_with(ROPE, rope | ROLE(A),
                           (gemmd_arg){GEMMD_ARG_OPERAND, GEMMD_ROLE_KEYS, .value = end - 124}),
                  GEMMD_OUT_OF_BOUNDS, "keys spans 128 bytes");
    assert_status(run_with("gather m=1 n=2 k=9 type=f32", ROLE(INDICES) | ROLE(Y),
                           (gemmd_arg){GEMMD_ARG_OPERAND, GEMMD_ROLE_X, .value = end - 8}),
                  GEMMD_OUT_OF_BOUNDS, "x spans 72 bytes");
    /* Smaller groups mean more heads of keys than the plan had. */
    assert_status(run_with(ATTENTION
                           " batch=4 heads_per_kv=2 y.batch_stride=8 values.batch_stride=1000",
                           ROLE(X) | ROLE(Y) | ROLE(KEYS) | ROLE(VALUES),
                           gemmd_size_arg(GEMMD_SIZE_HEADS_PER_KV, 1)),
                  GEMMD_OUT_OF_BOUNDS, "values spans");
}

/* The text gives the sizes, and this packs the heads and the sequences. */
static struct recipe packed_recipe(const char *text, uint64_t batch, uint64_t heads_per_kv,
                                   uint64_t sequences)
{
    struct recipe recipe = recipe_of_text(text, FILL_NORMAL);
    gemmd_problem *p = &recipe.problem;

    p->batch = batch;
    p->heads_per_kv = heads_per_kv;
    p->outer_batch = sequences;
    pack_heads(p, (required_roles(p) | recipe.optional_roles) &
                      ~(ROLE(COSINES) | ROLE(SINES) | ROLE(LENGTHS)));
    p->lengths.outer_stride = (recipe.optional_roles & ROLE(LENGTHS)) != 0;
    recipe.temperature = 0.7;
    return recipe;
}

#define CACHED " lengths.type=i32 a.type=bf16 b.type=bf16 keys.type=bf16 values.type=bf16"

TEST(a_decoders_sizes)
{
    check_recipe(packed_recipe("attention m=1 n=2500 k=64 type=f32 lengths.type=i32", 4, 4, 2));
    check_recipe(
        packed_recipe("attention m=3 n=700 k=256 type=f64 window=200 masking=causal", 2, 2, 1));
    check_recipe(packed_recipe("rope m=1 n=300 k=64 type=bf16" CACHED, 32, 4, 2));
    check_recipe(packed_recipe("gather m=3 n=2048 k=50 type=bf16 indices.type=i64", 1, 0, 1));
    check_recipe(packed_recipe("argmax m=1 n=128256 type=f32", 1, 0, 1));
    check_recipe(packed_recipe("argmax m=2 n=128256 type=bf16 seeds.type=i64", 1, 0, 1));
}

TEST(argmax_takes_the_first_nan_and_else_the_first_of_a_tie)
{
    struct sample sample = make_sample(recipe_of_text("argmax m=3 n=9000 type=f32", FILL_INTEGERS));
    struct image *x = &sample.images[GEMMD_ROLE_X];

    image_set(x, (struct cell){0, 5}, INFINITY);
    image_set(x, (struct cell){0, 4100}, NAN);
    image_set(x, (struct cell){0, 8999}, NAN);
    for (uint64_t column = 0; column < 9000; column++)
        image_set(x, (struct cell){1, column}, -INFINITY);
    check_sample(&sample, GEMMD_DEVICE_BUFFER);
    sample_free(&sample);
}

TEST(keys_that_a_mask_hides_count_for_nothing)
{
    struct sample sample =
        make_sample(packed_recipe("attention m=3 n=200 k=64 type=bf16 mask.type=f32", 1, 0, 1));
    struct cell cell;

    /* The first query sees no key, and the second only the last few. */
    FOR_EACH_CELL(cell, sample.images[GEMMD_ROLE_MASK].counts) {
        if (cell.row == 0 || (cell.row == 1 && cell.col < 190))
            image_set(&sample.images[GEMMD_ROLE_MASK], cell, -INFINITY);
    }
    check_sample(&sample, GEMMD_DEVICE_BUFFER);
    sample_free(&sample);
}

/* Each value of A meets each of B. */
static void check_function_on(gemmd_function function, gemmd_type type, const double *values,
                              size_t count)
{
    struct recipe recipe = recipe_of(rows_of(GEMMD_OP_ELEMENTWISE, type, count, count), FILL_ZEROS);
    struct cell cell;

    recipe.problem.function = function;
    recipe.optional_roles = ROLE(A) | (function >= GEMMD_FN_ADD ? ROLE(B) : 0);

    struct sample sample = make_sample(recipe);
    FOR_EACH_CELL(cell, sample.images[GEMMD_ROLE_D].counts) {
        image_set(&sample.images[GEMMD_ROLE_A], cell, values[cell.row]);
        if (function >= GEMMD_FN_ADD)
            image_set(&sample.images[GEMMD_ROLE_B], cell, values[cell.col]);
    }
    check_sample(&sample, GEMMD_DEVICE_BUFFER);
    sample_free(&sample);
}

TEST(every_function_on_special_values)
{
    static const double values[] = {0,     -0.0,  1,    -1,    2,        -3,        0.5, -2.5, 0.99,
                                    1e-5,  -0.2,  5.5,  -67.0, 3,        -0.75,     20,  100,  -104,
                                    1e-20, 1e-40, 3e12, -1e30, INFINITY, -INFINITY, NAN};

    for (size_t i = 0; i < function_words.count; i++) {
        gemmd_function function = function_words.words[i].number;
        bool is_periodic = function == GEMMD_FN_SIN || function == GEMMD_FN_COS;
        double tested[COUNT_OF(values)];

        /* The sine is specified only below 2^45. */
        for (size_t v = 0; v < COUNT_OF(values); v++)
            tested[v] = is_periodic && values[v] == -1e30 ? -3e13 : values[v];
        check_function_on(function, GEMMD_F32, tested, COUNT_OF(values));
        check_function_on(function, GEMMD_F64, tested, COUNT_OF(values));
    }
}

/* A device counts as shared once a second client has had a turn, and then slices are short. */
static void check_in_slices(struct recipe recipe)
{
    uint64_t before = daemon_count(&service, "slices");
    struct sample sample = make_sample(recipe);
    struct placement placement;
    gemmd_queue queue, others_queue;
    gemmd_ticket ticket;
    gemmd_conn other;
    gemmd_plan plan;

    assert_ok(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &placement));
    assert_ok(gemmd_plan_create(conn, &recipe.problem, NULL, &plan));
    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(daemon_connect(&service, &other));
    assert_ok(gemmd_queue_create(other, &others_queue));

    struct tally tally = make_tally(other);
    assert_ok(gemmd_wait(others_queue, submit_tally(others_queue, &tally), GEMMD_FOREVER));
    assert_ok(gemmd_submit(queue, plan, placement.args, placement.arg_count, &ticket));
    assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
    assert_ok(placement_fetch(&placement, &sample));
    judge_or_fail(&sample, "slices");
    assert_ok(gemmd_disconnect(other));
    if (daemon_count(&service, "slices") < before + 2)
        fail_msg("the %s was not sliced", word_name(&op_words, recipe.problem.op));
    placement_destroy(&placement);
    sample_free(&sample);
}

TEST(long_calls_are_sliced)
{
    /* What is long on another device would take the reference minutes. All cut calls alike. */
    if (service.kind != ON_HIPSIM)
        skip();
    check_in_slices(packed_recipe(
        "attention m=64 n=300 k=8 type=f64 masking=causal lengths.type=i32", 18, 3, 2));
    check_in_slices(
        packed_recipe("attention m=1400 n=1450 k=2 type=f64 masking=causal window=150", 2, 2, 1));
    check_in_slices(
        packed_recipe("rope m=3400 n=3500 k=32 type=bf16 order=column" CACHED, 4, 4, 1));
    check_in_slices(packed_recipe("gather m=2500 n=301 k=50 type=f32", 1, 0, 1));
    check_in_slices(packed_recipe("argmax m=3000 n=200 type=f32 seeds.type=i32", 1, 0, 1));
    check_in_slices(
        packed_recipe("elementwise m=800 n=700 type=f64 function=tanh a.type=f64", 1, 0, 1));
}

struct scribbler {
    int32_t *words;
    size_t count;
    int32_t extent;
    atomic_bool must_stop;
};

/* Valid values and wild ones take turns, so that a kernel which checked one read and used another
 * would soon be caught. */
static void *scribble(void *context)
{
    struct scribbler *scribbler = context;
    const int32_t wild[] = {INT32_MAX, -1, scribbler->extent + 1, INT32_MIN, 1 << 20};

    for (uint64_t turn = 0; !scribbler->must_stop; turn++)
        for (size_t i = 0; i < scribbler->count; i++)
            __atomic_store_n(&scribbler->words[i],
                             turn % 2 ? wild[turn / 2 % COUNT_OF(wild)]
                                      : (int32_t)((turn + i) % (uint64_t)scribbler->extent),
                             __ATOMIC_RELAXED);
    return NULL;
}

/* All that lies around the inputs reads as NaN, so a stray read shows in the results. */
static void assert_nothing_strayed(const struct sample *sample, gemmd_role role)
{
    const struct image *image = &sample->images[role];
    struct cell cell;

    FOR_EACH_CELL(cell, image->counts) {
        uint64_t index = image_index(image, cell);

        assert_true(role != GEMMD_ROLE_Y ||
                    isfinite(number_load(image->type, image->after + image->offset, index)));
        code_store(image->type, image->after + image->offset, index,
                   code_load(image->type, image->before + image->offset, index));
    }
    assert_memory_equal(image->after, image->before, image->bytes);
}

static void run_and_inspect(const char *solution, const struct placement *placement,
                            struct sample *sample)
{
    const gemmd_plan_options pinned = {sizeof pinned, .solution = solution};
    gemmd_ticket ticket;
    gemmd_queue queue;
    gemmd_plan plan;

    assert_ok(gemmd_plan_create(conn, &sample->recipe.problem, &pinned, &plan));
    assert_ok(gemmd_queue_create(conn, &queue));
    for (int run = 0; run < (service.kind == ON_HIPSIM ? 3 : 30); run++) {
        assert_ok(gemmd_submit(queue, plan, placement->args, placement->arg_count, &ticket));
        assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
        assert_ok(placement_fetch(placement, sample));
        FOR_EACH_ROLE(role) {
            if (sample->images[role].after)
                assert_nothing_strayed(sample, role);
        }
    }
}

static void run_with_every_solution(const struct placement *placement, struct sample *sample)
{
    const char *solution;
    gemmd_plan ranking;
    size_t rank = 0;

    assert_ok(gemmd_plan_create(conn, &sample->recipe.problem, NULL, &ranking));
    for (; gemmd_plan_solution(ranking, rank, &solution) == GEMMD_OK && solution; rank++)
        run_and_inspect(solution, placement, sample);
    assert_true(rank > 0);
}

/* The indices lie in a host buffer, where the device reads whatever the client last wrote. */
static void check_changing_indices(struct recipe recipe, gemmd_role role, uint64_t extent)
{
    recipe.optional_roles &= ~ROLE_BIT(role); /* so that no part of a cache is left as NaN */

    struct sample sample = make_sample(recipe);
    struct scribbler scribbler = {.count = 256, .extent = (int32_t)extent};
    gemmd_buffer indices = make_buffer(conn, GEMMD_HOST_BUFFER, scribbler.count * sizeof(int32_t));
    struct placement placement;
    pthread_t thread;
    size_t place = 0;

    assert_ok(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &placement));
    while (place < placement.arg_count && placement.args[place].key != role)
        place++;
    placement.arg_count += place == placement.arg_count;
    placement.args[place] = gemmd_operand_arg(role, indices, 0);
    assert_ok(gemmd_buffer_data(indices, (void **)&scribbler.words));
    assert_int_equal(pthread_create(&thread, NULL, scribble, &scribbler), 0);
    run_with_every_solution(&placement, &sample);
    scribbler.must_stop = true;
    pthread_join(thread, NULL);
    placement_destroy(&placement);
    sample_free(&sample);
}

TEST(indices_that_change_in_mid_run_reach_nothing_outside_their_operands)
{
    check_changing_indices(packed_recipe("gather m=256 n=256 k=40 type=f32", 1, 0, 1),
                           GEMMD_ROLE_INDICES, 40);
    check_changing_indices(packed_recipe("rope m=5 n=40 k=64 type=bf16" CACHED, 8, 4, 4),
                           GEMMD_ROLE_LENGTHS, 40);
    check_changing_indices(
        packed_recipe("attention m=1 n=600 k=128 type=bf16 lengths.type=i32", 4, 2, 3),
        GEMMD_ROLE_LENGTHS, 600);
    check_changing_indices(
        packed_recipe("attention m=140 n=300 k=64 type=f16 masking=causal lengths.type=i64", 1, 0,
                      2),
        GEMMD_ROLE_LENGTHS, 300);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(problems_that_break_a_rule),
        SERVICE_TEST(requests_that_break_a_rule),
        SERVICE_TEST(a_decoders_sizes),
        SERVICE_TEST(argmax_takes_the_first_nan_and_else_the_first_of_a_tie),
        SERVICE_TEST(keys_that_a_mask_hides_count_for_nothing),
        SERVICE_TEST(every_function_on_special_values),
        SERVICE_TEST(long_calls_are_sliced),
        SERVICE_TEST(indices_that_change_in_mid_run_reach_nothing_outside_their_operands),
    };

    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return RUN_SERVICE_TESTS(tests, "");
}
