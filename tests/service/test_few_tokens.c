/* Products, RoPE and norms of a few tokens, as a decoder has them. Hopper's kernels for those start
 * while the kernels before them are running, and load published weights at once. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/draw.h"
#include "tests/support/tuned_service.h"

#define WIDTH UINT64_C(256)
#define TOKENS UINT64_C(3)
#define WEIGHT_BYTES (WIDTH * WIDTH * sizeof(uint16_t))
#define BF16_ONE 0x3f80

static const char *const solutions[] = {"hopper_gemv", "hopper_gemv_split2", "hopper_gemv_split4"};

/* False if the device lacks the solution, or that declines the sample. */
static bool check_pinned(struct sample *sample, const struct placement *placement,
                         const char *solution, uint32_t compute_units)
{
    gemmd_plan_options options = {
        .struct_size = sizeof options, .solution = solution, .compute_units = compute_units};
    gemmd_ticket ticket;
    gemmd_queue queue;
    gemmd_plan plan;

    if (gemmd_plan_create(conn, &sample->recipe.problem, &options, &plan) != GEMMD_OK)
        return false;
    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(gemmd_submit(queue, plan, placement->args, placement->arg_count, &ticket));

    gemmd_status status = gemmd_wait(queue, ticket, GEMMD_FOREVER);
    if (status != GEMMD_UNSUPPORTED) {
        assert_ok(status);
        assert_ok(placement_fetch(placement, sample));
        judge_or_fail(sample, solution);
        assert_ok(placement_reset(placement, sample));
    }
    assert_ok(gemmd_queue_destroy(queue));
    assert_ok(gemmd_plan_destroy(plan));
    return status == GEMMD_OK;
}

static struct recipe draw_recipe(uint64_t *random, uint64_t lines, uint64_t k)
{
    static const gemmd_type results[] = {0, 0, GEMMD_F32};
    uint64_t tokens = 1 + below(random, 4U << below(random, 4));
    bool weights_are_a = below(random, 2);
    gemmd_problem p = matmul_of(below(random, 2) ? GEMMD_BF16 : GEMMD_F16,
                                weights_are_a ? lines : tokens, weights_are_a ? tokens : lines, k);

    p.trans_a = GEMMD_TRANS;
    p.a.ld = p.b.ld = k + 8 * below(random, 2);
    p.d.order = below(random, 2) ? GEMMD_ROW_MAJOR : GEMMD_COL_MAJOR;
    p.d.type = results[below(random, COUNT_OF(results))];
    if (below(random, 2)) {
        p.activation = below(random, 2) ? GEMMD_ACT_SWISH : GEMMD_ACT_RELU;
        p.activation_mode = below(random, 2) ? GEMMD_GATED : 0;
    }

    struct recipe recipe = recipe_of(p, p.activation ? FILL_UNIFORM : FILL_INTEGERS);
    recipe.optional_roles = below(random, 2) ? ROLE(BIAS) : 0;
    if ((recipe.optional_roles || p.activation_mode) && !weights_are_a)
        recipe.problem.bias_axis = GEMMD_PER_COLUMN;
    if (!p.activation_mode && below(random, 2)) {
        recipe.optional_roles |= ROLE(C);
        recipe.problem.c = p.d;
        recipe.alpha = -2;
        recipe.beta = 3;
        recipe.in_place = below(random, 2);
    }
    return recipe;
}

/* From fewer lines than blocks to several tiles for each, and from one k-tile to many steps. */
TEST(every_way_to_divide_the_weights_is_right)
{
    static const struct {
        uint64_t lines, k;
        uint32_t compute_units;
    } sizes[] = {{5, 192},      {33, 64},      {100, 2112},    {1500, 320},   {4001, 128},
                 {60, 4160, 4}, {90, 2048, 8}, {120, 1344, 4}, {1001, 448, 4}};
    unsigned runs[COUNT_OF(solutions)] = {0};
    uint64_t random = 1;

    if (service.kind != ON_GPU)
        skip_because("it needs a real GPU");
    for (size_t i = 0; i < 8 * COUNT_OF(sizes); i++) {
        struct sample sample =
            make_sample(draw_recipe(&random, sizes[i / 8].lines, sizes[i / 8].k));
        const gemmd_problem *p = &sample.recipe.problem;
        struct placement placement;

        assert_ok(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &placement));
        if (i % 2)
            publish_placed(&placement, p->m > p->n ? GEMMD_ROLE_A : GEMMD_ROLE_B);
        for (size_t s = 0; s < COUNT_OF(solutions); s++)
            runs[s] += check_pinned(&sample, &placement, solutions[s], sizes[i / 8].compute_units);
        placement_destroy(&placement);
        sample_free(&sample);
    }
    if (runs[0] == 0) /* the GPU is no Hopper */
        skip();
    /* Only a gate with more tokens than lines may be declined. */
    assert_true(runs[0] > 8 * (COUNT_OF(sizes) - 1));
    assert_true(runs[1] >= 3 * COUNT_OF(sizes) && runs[2] >= 3 * COUNT_OF(sizes));
}

/* Frees the sample. */
static bool check_once(struct sample sample, const char *solution)
{
    struct placement placement;

    assert_ok(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &placement));

    bool has_run = check_pinned(&sample, &placement, solution, 0);
    placement_destroy(&placement);
    sample_free(&sample);
    return has_run;
}

TEST(rope_of_16_bit_heads_in_any_layout)
{
    const unsigned draws = 100;
    uint64_t random = 2;
    unsigned runs = 0;

    if (service.kind != ON_GPU)
        skip_because("it needs a real GPU");
    for (unsigned i = 0; i < draws; i++) {
        struct recipe recipe = draw_rope(&random);
        gemmd_problem *p = &recipe.problem;

        p->type = i % 2 ? GEMMD_BF16 : GEMMD_F16;
        p->x.type = p->y.type = p->a.type = p->b.type = p->keys.type = p->values.type = 0;
        p->cosines.type = p->sines.type = GEMMD_F32;
        runs += check_once(make_sample(recipe), "hopper_rope_few");
    }
    if (runs == 0)
        skip();
    assert_in_range(runs, draws / 2, draws);
}

/* f32 holds the squares of neither the largest bf16 nor the smallest. */
static void spread_rows(struct image *x)
{
    static const double factors[] = {1, 1e38, 1e-25, 1e-37, 1e19, INFINITY};
    struct cell cell = {0};

    do
        image_set(x, cell, image_get(x, cell) * factors[cell.row % COUNT_OF(factors)]);
    while (cell_advance(&cell, x->counts));
}

TEST(rms_norms_of_every_length_and_magnitude)
{
    static const uint64_t lengths[] = {8, 576, 2048, 2056, 5120, 8192};

    if (service.kind != ON_GPU)
        skip_because("it needs a real GPU");
    for (size_t i = 0; i < 4 * COUNT_OF(lengths); i++) {
        gemmd_type type = i % 4 ? GEMMD_BF16 : GEMMD_F16;
        struct recipe recipe =
            recipe_of(rows_of(GEMMD_OP_RMSNORM, type, 6, lengths[i / 4]), FILL_UNIFORM);

        recipe.optional_roles = i % 3 ? ROLE(GAMMA) : 0;
        recipe.in_place = i % 5 < 2;
        recipe.epsilon = i % 2 ? 0 : recipe.epsilon;

        struct sample sample = make_sample(recipe);
        if (type == GEMMD_BF16)
            spread_rows(&sample.images[GEMMD_ROLE_X]);

        bool has_run = check_once(sample, "hopper_rmsnorm_few");
        if (i == 0 && !has_run)
            skip();
        assert_true(has_run);
    }
}

/* Products that each rotate the tokens' elements, from one of two buffers into the other. */
struct chain {
    gemmd_queue queue;
    gemmd_plan product, copy;
    gemmd_buffer tokens[2];
    gemmd_ticket ticket;
    uint64_t length, rotation; /* so far */
};

static struct chain make_chain(void)
{
    gemmd_problem product = matmul_of(GEMMD_BF16, WIDTH, TOKENS, WIDTH);
    const gemmd_problem copy = rows_of(GEMMD_OP_ELEMENTWISE, GEMMD_BF16, WIDTH, WIDTH);
    uint16_t tokens[TOKENS * WIDTH];
    struct chain chain = {0};

    product.trans_a = GEMMD_TRANS;
    assert_ok(gemmd_queue_create(conn, &chain.queue));
    assert_ok(gemmd_plan_create(
        conn, &product,
        &(gemmd_plan_options){sizeof(gemmd_plan_options), .flags = GEMMD_PLAN_REPRODUCIBLE},
        &chain.product));
    assert_ok(gemmd_plan_create(conn, &copy, NULL, &chain.copy));
    for (size_t i = 0; i < COUNT_OF(tokens); i++)
        tokens[i] = (uint16_t)(BF16_ONE + i);
    for (size_t i = 0; i < COUNT_OF(chain.tokens); i++)
        chain.tokens[i] = make_buffer(conn, GEMMD_DEVICE_BUFFER, sizeof tokens);
    assert_ok(gemmd_buffer_write(chain.tokens[0], 0, tokens, sizeof tokens));
    return chain;
}

static gemmd_buffer make_rotation(uint64_t rotation)
{
    gemmd_buffer buffer = make_buffer(conn, GEMMD_DEVICE_BUFFER, WEIGHT_BYTES);
    uint16_t *weights = calloc(1, WEIGHT_BYTES);

    assert_non_null(weights);
    for (uint64_t line = 0; line < WIDTH; line++)
        weights[line * WIDTH + (line + rotation) % WIDTH] = BF16_ONE;
    assert_ok(gemmd_buffer_write(buffer, 0, weights, WEIGHT_BYTES));
    free(weights);
    return buffer;
}

static void submit_copy(struct chain *chain, gemmd_buffer from, gemmd_buffer to)
{
    const gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_A, from, 0),
                              gemmd_operand_arg(GEMMD_ROLE_D, to, 0)};

    assert_ok(gemmd_submit(chain->queue, chain->copy, args, COUNT_OF(args), &chain->ticket));
}

static void submit_product(struct chain *chain, gemmd_buffer weights, uint64_t rotation)
{
    const gemmd_arg args[] = {
        gemmd_operand_arg(GEMMD_ROLE_A, weights, 0),
        gemmd_operand_arg(GEMMD_ROLE_B, chain->tokens[chain->length % 2], 0),
        gemmd_operand_arg(GEMMD_ROLE_D, chain->tokens[~chain->length % 2], 0)};

    assert_ok(gemmd_submit(chain->queue, chain->product, args, COUNT_OF(args), &chain->ticket));
    chain->length++;
    chain->rotation += rotation;
}

static void check_chain(const struct chain *chain)
{
    uint16_t tokens[TOKENS * WIDTH];

    assert_ok(gemmd_wait(chain->queue, chain->ticket, GEMMD_FOREVER));
    assert_ok(gemmd_buffer_read(chain->tokens[chain->length % 2], 0, tokens, sizeof tokens));
    for (size_t i = 0; i < COUNT_OF(tokens); i++)
        assert_int_equal(tokens[i], BF16_ONE + i / WIDTH * WIDTH + (i + chain->rotation) % WIDTH);
}

static unsigned round_count(void)
{
    return service.kind == ON_GPU ? 100 : 2;
}

/* Each copy may get the memory, and so the address, of the one before. */
TEST(weights_that_were_written_just_before_they_were_published_are_whole)
{
    const gemmd_publish_options options = {sizeof options, GEMMD_PUBLISH_REPLACE};
    gemmd_buffer source = make_buffer(conn, GEMMD_DEVICE_BUFFER, WEIGHT_BYTES), published;
    const gemmd_buffer rotations[] = {make_rotation(1), make_rotation(7)};
    struct chain chain = make_chain();

    for (unsigned round = 0; round < round_count(); round++) {
        submit_copy(&chain, rotations[round % 2], source);
        assert_ok(gemmd_wait(chain.queue, chain.ticket, GEMMD_FOREVER));
        assert_ok(gemmd_buffer_publish(source, "weights", &options, &published));
        submit_copy(&chain, rotations[~round % 2], source);
        for (int i = 0; i < 5; i++)
            submit_product(&chain, published, round % 2 ? 7 : 1);
        check_chain(&chain);
        assert_ok(gemmd_buffer_destroy(published));
    }
}

TEST(weights_that_the_kernel_before_writes_are_awaited)
{
    gemmd_buffer weights = make_buffer(conn, GEMMD_DEVICE_BUFFER, WEIGHT_BYTES);
    const gemmd_buffer rotations[] = {make_rotation(1), make_rotation(7)};
    struct chain chain = make_chain();

    for (unsigned round = 0; round < 3 * round_count(); round++) {
        submit_copy(&chain, rotations[round % 2], weights);
        submit_product(&chain, weights, round % 2 ? 7 : 1);
    }
    check_chain(&chain);
}

/* One product that a queue of its own runs again and again. */
struct repeated {
    struct sample sample;
    struct placement placement;
    gemmd_plan plan;
    gemmd_queue queue;
    gemmd_ticket ticket;
};

static void make_repeated(struct repeated *made, const char *problem, const char *solution,
                          uint32_t compute_units)
{
    const gemmd_plan_options options = {
        .struct_size = sizeof options, .solution = solution, .compute_units = compute_units};

    made->sample = make_sample(recipe_of_text(problem, FILL_UNIFORM));
    assert_ok(gemmd_plan_create(conn, &made->sample.recipe.problem, &options, &made->plan));
    assert_ok(placement_create(conn, &made->sample, GEMMD_DEVICE_BUFFER, &made->placement));
    assert_ok(gemmd_queue_create(conn, &made->queue));
}

static void repeat(struct repeated *product, gemmd_buffer d, uint64_t offset)
{
    gemmd_arg args[PLACEMENT_ARGS];

    for (size_t i = 0; i < product->placement.arg_count; i++) {
        args[i] = product->placement.args[i];
        if (args[i].kind == GEMMD_ARG_OPERAND && args[i].key == GEMMD_ROLE_D)
            args[i] = gemmd_operand_arg(GEMMD_ROLE_D, d, offset);
    }
    assert_ok(gemmd_submit(product->queue, product->plan, args, product->placement.arg_count,
                           &product->ticket));
}

/* Another block's wgmma on the same SM holds up a warp's loads from a stage, and TMA must not
 * refill the stage before those are done. The weights are not published, since the kernel would
 * then leave no room for that block. */
TEST(results_keep_their_bits_beside_other_products)
{
    enum {
        CALLS = 64,
        RESULT_BYTES = 768 * 16 * 2,
        OTHERS = 4
    };
    static const char problem[] = "matmul m=768 n=16 k=3072 type=f16 trans_a=T";
    static char first[RESULT_BYTES], results[CALLS][RESULT_BYTES];
    struct repeated few, others[OTHERS];
    unsigned changed = 0;

    require_hopper();
    assert_true(check_once(make_sample(recipe_of_text(problem, FILL_UNIFORM)), "hopper_gemv"));
    make_repeated(&few, problem, "hopper_gemv", 33);
    for (int i = 0; i < OTHERS; i++)
        make_repeated(&others[i], "matmul m=1024 n=512 k=3072 type=f16 trans_a=T",
                      "hopper_64x64_half", 0);

    gemmd_buffer d = make_buffer(conn, GEMMD_DEVICE_BUFFER, sizeof results);
    for (int round = 0; round < 120; round++) {
        for (uint64_t call = 0; call < CALLS; call++) {
            struct repeated *other = &others[call % OTHERS];

            repeat(other, other->placement.buffers[GEMMD_ROLE_D], 0);
            repeat(&few, d, call * RESULT_BYTES);
        }
        assert_ok(gemmd_wait(few.queue, few.ticket, GEMMD_FOREVER));
        assert_ok(gemmd_buffer_read(d, 0, results, sizeof results));
        if (round == 0)
            memcpy(first, results[0], sizeof first);
        for (int call = 0; call < CALLS; call++)
            changed += memcmp(first, results[call], sizeof first) != 0;
    }
    assert_int_equal(changed, 0);
    sample_free(&few.sample);
    for (int i = 0; i < OTHERS; i++)
        sample_free(&others[i].sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(every_way_to_divide_the_weights_is_right),
        SERVICE_TEST(rope_of_16_bit_heads_in_any_layout),
        SERVICE_TEST(rms_norms_of_every_length_and_magnitude),
        SERVICE_TEST(weights_that_were_written_just_before_they_were_published_are_whole),
        SERVICE_TEST(weights_that_the_kernel_before_writes_are_awaited),
        SERVICE_TEST(results_keep_their_bits_beside_other_products),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
