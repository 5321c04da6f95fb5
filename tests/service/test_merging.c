/* Requests that share a launch, and one that takes several. */
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernels/ops/problem_text.h"
#include "tests/support/tuned_service.h"

#define MEMBERS 8

/* A request on a queue of its own, and what is needed to judge it. */
struct member {
    struct sample sample;
    struct placement placement;
    gemmd_queue queue;
    gemmd_plan plan;
    gemmd_ticket ticket; /* of its last submission */
};

static gemmd_arg *arg_for(struct member *member, gemmd_role role)
{
    gemmd_arg *arg = member->placement.args;

    while (arg->kind != GEMMD_ARG_OPERAND || arg->key != role)
        arg++;
    return arg;
}

/* It takes the `shared` operands from the first member. */
static void describe(struct member *members, size_t index, struct recipe recipe, uint64_t shared,
                     uint32_t flags)
{
    struct member *member = &members[index];

    member->sample = make_sample(recipe);
    FOR_EACH_ROLE_IN(role, index ? shared : 0) {
        const struct image *from = &members->sample.images[role];

        memcpy(member->sample.images[role].before, from->before, from->bytes);
    }
    assert_ok(gemmd_plan_create(conn, &member->sample.recipe.problem,
                                &(gemmd_plan_options){sizeof(gemmd_plan_options), flags},
                                &member->plan));
}

/* As describe(), and gives it a queue and buffers for the operands that are its own. */
static void enlist(struct member *members, size_t index, struct recipe recipe, uint64_t shared,
                   uint32_t flags)
{
    struct member *member = &members[index];
    struct placement *placement = &member->placement;

    describe(members, index, recipe, shared, flags);

    struct sample own = member->sample;
    FOR_EACH_ROLE_IN(role, index ? shared : 0)
        own.images[role].before = NULL;
    assert_ok(placement_create(conn, &own, GEMMD_DEVICE_BUFFER, placement));
    FOR_EACH_ROLE_IN(role, index ? shared : 0)
        placement->args[placement->arg_count++] = *arg_for(members, (gemmd_role)role);
    assert_ok(gemmd_queue_create(conn, &member->queue));
}

static void submit(struct member *member)
{
    assert_ok(gemmd_submit(member->queue, member->plan, member->placement.args,
                           member->placement.arg_count, &member->ticket));
}

static void judge(struct member *member)
{
    assert_ok(gemmd_wait(member->queue, member->ticket, GEMMD_FOREVER));
    assert_ok(placement_fetch(&member->placement, &member->sample));
    judge_or_fail(&member->sample, "a shared launch");
    sample_free(&member->sample);
}

/* The worker is stopped meanwhile, so that it finds them all waiting. Returns the counter's rise.
 */
static uint64_t run_together(struct member *members, const char *counter)
{
    uint64_t before = daemon_count(&service, counter);
    pid_t worker = daemon_worker(&service);

    usleep(20000);
    await_sleep(worker); /* a queue that it was still polling would go first, and alone */
    freeze(worker);
    for (size_t i = 0; i < MEMBERS; i++)
        submit(&members[i]);
    kill(worker, SIGCONT);
    for (size_t i = 0; i < MEMBERS; i++)
        judge(&members[i]);
    return daemon_count(&service, counter) - before;
}

static void require_a_gpu(void)
{
    if (service.kind == ON_CPU)
        skip();
}

static unsigned for_device(unsigned on_simulator, unsigned on_gpu)
{
    return service.kind == ON_GPU ? on_gpu : on_simulator;
}

TEST(requests_on_the_same_weights_are_stacked)
{
    static const struct {
        const char *tokens, *lines, *rest;
        uint64_t shared;
    } cases[] = {
        {"n", "m", "type=bf16 trans_a=T", ROLE(A)},
        {"n", "m", "type=f16 activation=gelu c.type=f32 bias.type=f16 b.ld=1032 d.ld=2048",
         ROLE(A) | ROLE(BIAS)},
        {"m", "n", "type=f16 order=row trans_b=T bias_axis=column bias.type=f32",
         ROLE(B) | ROLE(BIAS)},
        {"n", "m", "type=f32 trans_b=T b.order=row c.type=f32 c.ld=broadcast", ROLE(A)},
        {"n", "m", "type=bf16 trans_a=T a.type=i4 scale_a_mode=block32 zero_a.type=bf16",
         ROLE(A) | ROLE(SCALE_A) | ROLE(ZERO_A)},
    };
    struct member members[MEMBERS];
    char text[256];

    require_a_gpu();
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        for (size_t i = 0; i < MEMBERS; i++) {
            snprintf(text, sizeof text, "matmul %s=%zu %s=%u k=%u %s", cases[c].tokens,
                     1 + i * 3 % 7, cases[c].lines, for_device(136, 2040), for_device(72, 1024),
                     cases[c].rest);
            enlist(members, i, recipe_of_text(text, FILL_INTEGERS), cases[c].shared, 0);
        }
        assert_int_equal(run_together(members, "stacked"), MEMBERS);
    }
}

/* Hopper has the kernel that needs no copies. */
static bool stacks_in_one_launch(void)
{
    gemmd_device_info device = {.struct_size = sizeof device};

    assert_ok(gemmd_get_device(conn, &device));
    return strncmp(device.architecture, "sm_90", 5) == 0 && !test_hip_library(service.kind);
}

static void write_operands(const struct member *member)
{
    FOR_EACH_ROLE(role) {
        const struct image *image = &member->sample.images[role];

        if (member->placement.buffers[role].id)
            assert_ok(gemmd_buffer_write(member->placement.buffers[role], 0, image->before,
                                         image->bytes));
    }
}

/* The first member's tokens are all NaN, and the judge expects the others' results to be exact.
 * A GPU's buffers are slow to make, so a stack has those of the larger one before it. */
static void check_stack(struct member *members, bool is_largest, const char *rest, unsigned tokens,
                        uint64_t shared)
{
    const struct image *b = &members->sample.images[GEMMD_ROLE_B];
    char text[256];

    for (size_t i = 0; i < MEMBERS; i++) {
        snprintf(text, sizeof text, "matmul n=%zu %s", tokens - i % 2, rest);
        (is_largest ? enlist : describe)(members, i, recipe_of_text(text, FILL_INTEGERS), shared,
                                         0);
        if (i == 0)
            memset(b->before, 0xff, b->bytes);
        if (i == 0 || !is_largest)
            write_operands(&members[i]);
    }
    assert_int_equal(run_together(members, stacks_in_one_launch() ? "hopper_stack" : "stacked"),
                     MEMBERS);
}

TEST(a_stack_of_any_size_keeps_one_members_nans_from_the_others)
{
    static const struct {
        const char *rest;
        unsigned max_tokens;
        uint64_t shared;
    } cases[] = {
        {"m=136 k=72 type=bf16 trans_a=T", 32, ROLE(A)},
        {"m=136 k=1608 type=f16 trans_a=T d.type=f32 c.type=f32 b.ld=2048", 32, ROLE(A)},
        {"m=200 k=520 type=bf16 c.type=bf16 d.ld=256 bias.type=f32", 32, ROLE(A) | ROLE(BIAS)},
        {"m=136 k=1424 type=f8 trans_a=T d.type=f32 scale_b.type=f32", 16, ROLE(A) | ROLE(SCALE_B)},
        {"m=4104 k=72 type=f16 scale_a_mode=vector scale_a.type=f32", 8, ROLE(A) | ROLE(SCALE_A)}};
    static const unsigned tokens[] = {32, 16, 12, 8, 2};
    struct member members[MEMBERS];

    require_a_gpu();
    for (size_t c = 0; c < for_device(1, COUNT_OF(cases)); c++) {
        unsigned max_tokens = for_device(8, cases[c].max_tokens);

        for (size_t t = 0; t < COUNT_OF(tokens); t++)
            if (tokens[t] <= max_tokens)
                check_stack(members, tokens[t] == max_tokens, cases[c].rest, tokens[t],
                            cases[c].shared);
    }
}

TEST(what_each_token_has_to_itself_keeps_requests_from_being_stacked)
{
    static const char *const cases[] = {"bias_axis=column bias.type=f32", "amax_d.type=f32",
                                        "scale_b_mode=vector scale_b.type=f32", "bias.type=f32"};
    struct member members[MEMBERS];
    char text[256];

    require_a_gpu();
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        snprintf(text, sizeof text, "matmul m=64 n=4 k=64 type=f16 %s", cases[c]);
        for (size_t i = 0; i < MEMBERS; i++)
            enlist(members, i, recipe_of_text(text, FILL_INTEGERS), ROLE(A), 0);
        assert_int_equal(run_together(members, "stacked"), 0);
    }
}

static uint64_t merge_alike(const char *problem)
{
    struct member members[MEMBERS];

    for (size_t i = 0; i < MEMBERS; i++) {
        struct recipe recipe = recipe_of_text(problem, FILL_INTEGERS);

        recipe.in_place = recipe.beta != 0;
        enlist(members, i, recipe, recipe.optional_roles & ROLE(BIAS), 0);
    }
    return run_together(members, "merged");
}

TEST(like_requests_share_a_launch)
{
    static const char *const cases[] = {
        "matmul m=64 n=64 k=32 type=bf16 trans_a=T",
        "matmul m=40 n=56 k=24 type=f16 order=row c.type=f16",
        "matmul m=33 n=20 k=16 type=f16 trans_a=T activation=relu bias.type=f16",
        "matmul m=512 n=512 k=512 type=bf16 trans_a=T",
        "matmul m=200 n=130 k=256 type=f8 trans_a=T d.type=f32"};

    require_a_gpu();
    for (size_t c = 0; c < for_device(3, COUNT_OF(cases)); c++) {
        uint64_t merged = merge_alike(cases[c]);

        if (test_hip_library(service.kind))
            continue;
        /* A batch's operands must lie near each other, and now and then the driver moves on to
         * addresses that are far from the last. */
        if (merged != MEMBERS && (merged = merge_alike(cases[c])) != MEMBERS)
            fail_msg("%" PRIu64 " of %d were merged for %s", merged, MEMBERS, cases[c]);
    }
}

TEST(unlike_requests_share_a_launch_as_a_group)
{
    struct member members[MEMBERS];
    char text[256];

    require_a_gpu();
    for (size_t i = 0; i < MEMBERS; i++) {
        snprintf(text, sizeof text, "matmul m=%zu n=%zu k=8 type=f16 trans_a=T%s", 8 + 8 * i,
                 16 - i, i % 2 ? " bias.type=f32" : "");
        enlist(members, i, recipe_of_text(text, FILL_INTEGERS), 0, 0);
    }
    assert_int_equal(run_together(members, "merged"), MEMBERS);
}

TEST(a_reproducible_plan_is_not_merged)
{
    struct member members[MEMBERS];

    require_a_gpu();
    for (size_t i = 0; i < MEMBERS; i++)
        enlist(members, i, recipe_of_text("matmul m=136 n=4 k=72 type=f16", FILL_UNIFORM), ROLE(A),
               i % 2 ? GEMMD_PLAN_REPRODUCIBLE : 0);
    assert_int_equal(run_together(members, "merged"), MEMBERS / 2);
}

/* The device counts as shared for some seconds after a second client has had a turn. */
static gemmd_conn bring_company(void)
{
    gemmd_conn other;
    gemmd_queue queue;

    assert_ok(daemon_connect(&service, &other));
    assert_ok(gemmd_queue_create(other, &queue));

    struct tally tally = make_tally(other);
    assert_ok(gemmd_wait(queue, submit_tally(queue, &tally), GEMMD_FOREVER));
    return other;
}

TEST(a_long_product_is_sliced_beside_other_clients)
{
    /* Mixed types take several passes on the matrix cores, without which these would be too brief.
     */
    static const char *const on_simulator[] = {
        "matmul m=600 n=530 k=400 type=f32 b.type=bf16 d.type=f16 c.type=f16 bias.type=f32 "
        "activation=relu",
        "matmul m=64 n=64 k=200 batch=70 type=f32 b.type=f16 a.batch_stride=12800 "
        "d.batch_stride=4096"};
    static const char *const on_gpu[] = {
        "matmul m=3000 n=2800 k=1500 type=f32 c.type=f32 bias.type=f32 activation=relu",
        "matmul m=1536 n=1408 k=2048 batch=3 type=f64 d.batch_stride=2162688"};
    struct member member;

    require_a_gpu();
    for (size_t c = 0; c < COUNT_OF(on_gpu); c++) {
        uint64_t before = daemon_count(&service, "slices"), requests;
        struct recipe recipe =
            recipe_of_text((service.kind == ON_GPU ? on_gpu : on_simulator)[c], FILL_INTEGERS);

        recipe.in_place = recipe.beta != 0;
        enlist(&member, 0, recipe, 0, 0);

        gemmd_conn other = bring_company();
        requests = daemon_count(&service, "requests");
        submit(&member);
        assert_ok(gemmd_wait(member.queue, 1, GEMMD_FOREVER));
        assert_int_equal(daemon_count(&service, "requests"), requests + 1);
        assert_true(daemon_count(&service, "slices") > before + 1);
        assert_ok(gemmd_disconnect(other));
        judge(&member);
    }
}

/* What is long on a whole GPU would take the judge minutes, so there it gets two compute units. */
static void enlist_deep(struct member *member, uint32_t flags)
{
    const gemmd_plan_options options = {sizeof options, flags, .compute_units = for_device(0, 2)};
    const char *text = service.kind == ON_GPU
                           ? "matmul m=136 n=120 k=65000 type=f32 d.type=bf16 c.type=f32 "
                             "bias.type=f32 activation=relu"
                           : "matmul m=24 n=20 k=40000 type=f16 b.type=bf16 c.type=f32 "
                             "bias.type=f32 activation=relu";

    enlist(member, 0, recipe_of_text(text, FILL_UNIFORM), 0, 0);
    assert_ok(gemmd_plan_create(conn, &member->sample.recipe.problem, &options, &member->plan));
}

/* Each of them has one tile, so only k can be cut. They must take turns with the partial sums. */
TEST(products_that_are_long_only_in_k_are_sliced_and_a_reproducible_one_keeps_its_bits)
{
    struct member members[3];
    const struct image *d = &members->sample.images[GEMMD_ROLE_D];

    require_a_gpu();
    for (size_t i = 0; i < COUNT_OF(members); i++)
        enlist_deep(&members[i], i == 0 ? GEMMD_PLAN_REPRODUCIBLE : 0);

    uint64_t before = daemon_count(&service, "slices");
    submit(members);
    assert_ok(gemmd_wait(members->queue, 1, GEMMD_FOREVER));
    assert_true(daemon_count(&service, "slices") > before + 1);
    assert_ok(placement_fetch(&members->placement, &members->sample));
    assert_ok(placement_reset(&members->placement, &members->sample));

    void *alone = memcpy(test_malloc(d->bytes), d->after, d->bytes);
    gemmd_conn other = bring_company();
    for (size_t i = 0; i < COUNT_OF(members); i++)
        submit(&members[i]);
    assert_ok(gemmd_wait(members->queue, 2, GEMMD_FOREVER));
    assert_ok(placement_fetch(&members->placement, &members->sample));
    assert_memory_equal(d->after, alone, d->bytes);
    test_free(alone);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        judge(&members[i]);
    assert_ok(gemmd_disconnect(other));
}

/* The first element is the largest, so it shows if a later slice replaces the amax. */
static void check_sliced(const char *text, enum fill fill)
{
    uint64_t before = daemon_count(&service, "slices");
    struct member member;

    enlist(&member, 0, recipe_of_text(text, fill), 0, 0);
    /* What is long on a whole GPU would take the judge minutes. */
    if (service.kind == ON_GPU)
        assert_ok(gemmd_plan_create(
            conn, &member.sample.recipe.problem,
            &(gemmd_plan_options){sizeof(gemmd_plan_options), .compute_units = 2}, &member.plan));

    gemmd_role input = member.sample.images[GEMMD_ROLE_A].before ? GEMMD_ROLE_A : GEMMD_ROLE_X;
    struct image *image = &member.sample.images[input];
    image_set(image, (struct cell){0}, 1024);
    assert_ok(gemmd_buffer_write(member.placement.buffers[input], 0, image->before, image->bytes));

    gemmd_conn other = bring_company();
    submit(&member);
    judge(&member);
    placement_destroy(&member.placement);
    if (daemon_count(&service, "slices") < before + 2)
        fail_msg("%s was not sliced", text);
    assert_ok(gemmd_disconnect(other));
}

/* Mixed types and rounding make these long enough. */
TEST(so_is_one_with_any_feature)
{
    static const char *const features[] = {
        "b.type=bf16 amax_d.type=f32",
        "activation=swish activation_mode=gated bias.type=f32 amax_d.type=f32 aux.type=f32",
        "activation=relu activation_mode=gated bias_axis=column bias_gradient.type=f32",
        "activation=relu activation_mode=gated trans_a=T bias.type=f32",
        "b.type=bf16 trans_a=T a.order=col16_4r8 b.order=col16_4r8 sum_a.type=f32 sum_b.type=f32",
        "a.order=col16_4r8 trans_b=T b.order=col16_4r8 activation=relu activation_mode=gated"};
    const char *sizes = service.kind == ON_GPU ? "m=1560 n=1064 k=2056 type=f16 d.type=f32"
                                               : "m=530 n=270 k=800 type=f16 compute_a=xf32";
    char text[256];

    require_a_gpu();
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        snprintf(text, sizeof text, "matmul %s %s", sizes, features[i]);
        check_sliced(text, FILL_INTEGERS);
    }
}

TEST(so_are_many_short_rows)
{
    static const struct {
        const char *text;
        unsigned on_cpu, on_simulator;
    } cases[] = {{"amax n=2 x.ld=3 type=bf16 m=", 1 << 21, 1 << 21},
                 {"softmax n=2 type=f32 m=", 1 << 19, 1 << 18},
                 {"layernorm n=3 type=f64 mean.type=f64 m=", 1 << 19, 1 << 17},
                 {"transform m=2 a.ld=3 type=f64 n=", 1 << 20, 1 << 19}};
    char text[256];

    if (service.kind == ON_GPU)
        skip();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snprintf(text, sizeof text, "%s%u", cases[i].text,
                 service.kind == ON_CPU ? cases[i].on_cpu : cases[i].on_simulator);
        check_sliced(text, FILL_UNIFORM);
    }
}

static void run_sliced(gemmd_problem problem, gemmd_buffer x, gemmd_buffer y)
{
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, x, 0),
                        gemmd_operand_arg(GEMMD_ROLE_Y, y, 0)};
    uint64_t before = daemon_count(&service, "slices");
    gemmd_conn other = bring_company();

    assert_ok(gemmd_run(conn, &problem, args, COUNT_OF(args)));
    assert_true(daemon_count(&service, "slices") > before + 1);
    assert_ok(gemmd_disconnect(other));
}

static float float_at(gemmd_buffer buffer, uint64_t index)
{
    float value;

    assert_ok(gemmd_buffer_read(buffer, index * sizeof value, &value, sizeof value));
    return value;
}

/* The matrix is too large for the judge, so it holds zeros, but for its first element. */
TEST(an_amax_and_a_causal_mask_carry_on_from_slice_to_slice)
{
    uint64_t side = service.kind == ON_CPU ? 8192 : for_device(1280, 24576);
    gemmd_buffer x = make_buffer(conn, GEMMD_DEVICE_BUFFER, side * side * sizeof(float));
    gemmd_buffer amax = make_buffer(conn, GEMMD_DEVICE_BUFFER, sizeof(float));
    gemmd_problem softmax = rows_of(GEMMD_OP_SOFTMAX, GEMMD_F32, side, side);

    assert_ok(gemmd_buffer_write(x, 0, &(float){-3}, sizeof(float)));
    assert_ok(gemmd_buffer_write(amax, 0, &(float){9}, sizeof(float)));
    run_sliced(rows_of(GEMMD_OP_AMAX, GEMMD_F32, side, side), x, amax);
    assert_true(float_at(amax, 0) == 3);

    softmax.masking = GEMMD_CAUSAL;
    run_sliced(softmax, x, x);
    for (uint64_t row = 0; row < side - 1; row += side / 16 + 1) {
        assert_true(fabsf(float_at(x, row * side + row) * (float)(row + 1) - 1) < 1e-5);
        assert_true(float_at(x, row * side + row + 1) == 0);
    }
}

/* It submits a group of `members` such products on zeros, and is killed before they are done. */
static void run_until_killed(const char *text, const char *solution, size_t members)
{
    gemmd_problem problem = problem_of_text(text);
    gemmd_plan_options options = {sizeof options, .solution = solution};
    gemmd_arg args[4 * (ROLE_LIMIT + 1)];
    struct problem_key key;
    struct reason why;
    struct call call;
    gemmd_queue queue;
    gemmd_plan plan;
    gemmd_conn own;
    size_t count = 0;

    assert_int_equal(key_from_text(text, &key, &why), GEMMD_OK);
    assert_int_equal(key_call(&key, NULL, &call, &why), GEMMD_OK);
    assert_ok(daemon_connect(&service, &own));
    assert_ok(gemmd_plan_create(own, &problem, &options, &plan));
    assert_ok(gemmd_queue_create(own, &queue));
    for (size_t i = 0; i < members; i++) {
        if (i > 0)
            args[count++] = gemmd_next_arg(plan);
        FOR_EACH_ROLE_IN(role, call.roles)
            args[count++] = gemmd_operand_arg(
                role, make_buffer(own, GEMMD_DEVICE_BUFFER, call.operands[role].extent_bytes), 0);
    }
    assert_ok(gemmd_submit(queue, plan, args, count, NULL));
    _exit(gemmd_wait(queue, 1, GEMMD_FOREVER) != GEMMD_OK);
}

#define LONG_PRODUCT "matmul m=256 n=256 k=16384 batch=2000 d.batch_stride=65536 type=bf16"

/* Each would take hundreds of slices. */
TEST(the_slices_of_a_killed_client_are_dropped)
{
    static const struct {
        const char *problem, *solution;
        size_t members;
    } cases[] = {{LONG_PRODUCT " amax_d.type=f32", NULL, 1},
                 {LONG_PRODUCT, "cpu_matmul", 1},
                 {LONG_PRODUCT, NULL, 2},
                 {"matmul m=1 n=1 k=1 batch=400000000 d.batch_stride=1 type=f8", NULL, 1}};

    for (size_t i = 0; i < COUNT_OF(cases) && service.kind == ON_CPU; i++) {
        uint64_t before = daemon_count(&service, "slices");
        uint64_t queues = daemon_count(&service, "queues");
        pid_t worker = daemon_worker(&service), child = fork_child();

        if (child == 0)
            run_until_killed(cases[i].problem, cases[i].solution, cases[i].members);
        while (daemon_count(&service, "slices") == before) {
            assert_int_equal(waitpid(child, NULL, WNOHANG), 0);
            usleep(1000);
        }
        freeze(worker);
        before = daemon_count(&service, "slices");
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
        kill(worker, SIGCONT);
        while (daemon_count(&service, "queues") > queues)
            usleep(1000);
        assert_in_range(daemon_count(&service, "slices") - before, 0, 50);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(requests_on_the_same_weights_are_stacked),
        SERVICE_TEST(a_stack_of_any_size_keeps_one_members_nans_from_the_others),
        SERVICE_TEST(what_each_token_has_to_itself_keeps_requests_from_being_stacked),
        SERVICE_TEST(like_requests_share_a_launch),
        SERVICE_TEST(unlike_requests_share_a_launch_as_a_group),
        SERVICE_TEST(a_reproducible_plan_is_not_merged),
        SERVICE_TEST(a_long_product_is_sliced_beside_other_clients),
        SERVICE_TEST(
            products_that_are_long_only_in_k_are_sliced_and_a_reproducible_one_keeps_its_bits),
        SERVICE_TEST(so_is_one_with_any_feature),
        SERVICE_TEST(so_are_many_short_rows),
        SERVICE_TEST(an_amax_and_a_causal_mask_carry_on_from_slice_to_slice),
        SERVICE_TEST(the_slices_of_a_killed_client_are_dropped),
    };

    return RUN_SERVICE_TESTS(tests, "cpu_threads: 1\n");
}
