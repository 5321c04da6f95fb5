/* Sequences: recording, binding, and replaying with and without graphs. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/tuned_service.h"

#define WIDTH 8
#define MAX_TOKENS 24
#define LAYERS 6
#define CLIENT_COUNT 7
#define MATRIX_BYTES (sizeof(float) * WIDTH * MAX_TOKENS)

/* On a GPU, graphs are built in the background. */
#define MAX_TRIES 2000

enum variable {
    INPUT = 0,
    OUTPUT = 63,
    TOKENS = 7,
    GAIN = 20
};

/* Each layer turns every token's elements round by one place and multiplies them by GAIN. */
struct model {
    gemmd_plan plan;
    gemmd_buffer turn, between;
    gemmd_arg args[LAYERS][5];
    gemmd_request requests[LAYERS];
    gemmd_sequence sequence;
    gemmd_queue queue;
};

static gemmd_arg activations(const struct model *model, gemmd_role role, unsigned level)
{
    if (level == 0 || level == LAYERS)
        return gemmd_variable_operand_arg(role, level ? OUTPUT : INPUT, level ? 64 : 0);
    return gemmd_operand_arg(role, model->between, level % 2 * MATRIX_BYTES);
}

static void describe_model(struct model *model)
{
    gemmd_problem problem = matmul_of(GEMMD_F32, WIDTH, MAX_TOKENS, WIDTH);
    float turn[WIDTH][WIDTH] = {0};

    for (int i = 0; i < WIDTH; i++)
        turn[i][(i + 1) % WIDTH] = 1;
    model->turn = make_buffer(conn, GEMMD_DEVICE_BUFFER, sizeof turn);
    model->between = make_buffer(conn, GEMMD_DEVICE_BUFFER, 2 * MATRIX_BYTES);
    assert_ok(gemmd_buffer_write(model->turn, 0, turn, sizeof turn));
    assert_ok(gemmd_plan_create(conn, &problem, NULL, &model->plan));
    assert_ok(gemmd_queue_create(conn, &model->queue));
    for (unsigned i = 0; i < LAYERS; i++) {
        gemmd_arg *args = model->args[i];

        args[0] = gemmd_operand_arg(GEMMD_ROLE_A, model->turn, 0);
        args[1] = activations(model, GEMMD_ROLE_B, i);
        args[2] = activations(model, GEMMD_ROLE_D, i + 1);
        args[3] = gemmd_variable_size_arg(GEMMD_SIZE_N, TOKENS, 2);
        args[4] = gemmd_variable_scalar_arg(GEMMD_SCALAR_ALPHA, GAIN);
        model->requests[i] = (gemmd_request){model->plan, args, 5};
    }
}

static void make_model(struct model *model)
{
    describe_model(model);
    assert_ok(gemmd_sequence_create(conn, model->requests, LAYERS, &model->sequence));
}

struct call_data {
    gemmd_buffer input, output;
    uint64_t input_offset, pairs; /* of tokens */
    double gain;
};

static struct call_data make_call(gemmd_buffer_kind kind, uint64_t pairs)
{
    return (struct call_data){make_buffer(conn, kind, 2 * MATRIX_BYTES),
                              make_buffer(conn, kind, 64 + MATRIX_BYTES), 0, pairs, 2};
}

static gemmd_status replay_with(const struct model *model, const gemmd_arg *bindings, size_t count)
{
    gemmd_ticket ticket;

    TRY(gemmd_replay(model->queue, model->sequence, bindings, count, &ticket));
    return gemmd_wait(model->queue, ticket, GEMMD_FOREVER);
}

static gemmd_status start_replay(const struct model *model, const struct call_data *call,
                                 gemmd_ticket *ticket)
{
    gemmd_arg bindings[] = {gemmd_scalar_binding(GAIN, call->gain),
                            gemmd_operand_binding(OUTPUT, call->output, 0),
                            gemmd_size_binding(TOKENS, call->pairs),
                            gemmd_operand_binding(INPUT, call->input, call->input_offset)};

    return gemmd_replay(model->queue, model->sequence, bindings, COUNT_OF(bindings), ticket);
}

static gemmd_status replay(const struct model *model, const struct call_data *call)
{
    gemmd_ticket ticket;

    TRY(start_replay(model, call, &ticket));
    return gemmd_wait(model->queue, ticket, GEMMD_FOREVER);
}

/* With new data each time, so that no earlier result can pass for this one. */
static void replay_and_check(const struct model *model, const struct call_data *call)
{
    static uint64_t random = 1;
    float in[MAX_TOKENS][WIDTH], out[MAX_TOKENS][WIDTH] = {0};

    for (int i = 0; i < MAX_TOKENS * WIDTH; i++)
        in[i / WIDTH][i % WIDTH] = (float)(1 + below(&random, 1000));
    assert_ok(gemmd_buffer_write(call->input, call->input_offset, in, sizeof in));
    assert_ok(gemmd_buffer_write(call->output, 64, out, sizeof out));
    assert_ok(replay(model, call));
    assert_ok(gemmd_buffer_read(call->output, 64, out, sizeof out));
    for (uint64_t token = 0; token < MAX_TOKENS; token++)
        for (int i = 0; i < WIDTH; i++)
            assert_true(out[token][(i + LAYERS) % WIDTH] ==
                        (token < 2 * call->pairs ? in[token][i] * pow(call->gain, LAYERS) : 0));
}

static void replay_until_graphed(const struct model *model, const struct call_data *call)
{
    uint64_t before = daemon_count(&service, "graphed");
    int tries = 0;

    do
        replay_and_check(model, call);
    while (service.kind != ON_CPU && daemon_count(&service, "graphed") == before &&
           ++tries < MAX_TRIES);
    assert_int_equal(daemon_count(&service, "graphed") - before,
                     service.kind == ON_CPU ? 0 : LAYERS);
}

TEST(one_recording_serves_every_length_buffer_and_scalar)
{
    struct call_data calls[] = {make_call(GEMMD_DEVICE_BUFFER, 12),
                                make_call(GEMMD_HOST_BUFFER, 12)};
    struct model model;

    make_model(&model);
    for (size_t i = 0; i < 2 * COUNT_OF(calls); i++) {
        struct call_data call = calls[i % COUNT_OF(calls)];

        replay_until_graphed(&model, &call);
        call.pairs = 5;
        replay_until_graphed(&model, &call);
        call.input_offset = 4;
        replay_until_graphed(&model, &call);
        call.gain = -0.5;
        replay_until_graphed(&model, &call);
        call.pairs = 0;
        replay_and_check(&model, &call);
        replay_and_check(&model, &call);
    }
}

TEST(bindings_that_never_repeat_take_no_graphs)
{
    struct call_data call = make_call(GEMMD_HOST_BUFFER, 1);
    struct model model;

    make_model(&model);
    for (int i = 0; i < 600; i++) {
        call.input_offset = i % 150 * sizeof(float);
        call.pairs = 1 + i / 150;
        assert_ok(replay(&model, &call));
    }
    assert_int_equal(daemon_count(&service, "graphs"), 0);
    replay_until_graphed(&model, &call);
}

TEST(a_smaller_buffer_in_the_same_place_is_checked_anew)
{
    struct call_data call = make_call(GEMMD_DEVICE_BUFFER, 12);
    struct model model;

    make_model(&model);
    replay_until_graphed(&model, &call);

    uint64_t buffers = daemon_count(&service, "buffers");
    assert_ok(gemmd_buffer_destroy(call.output));
    assert_true(daemon_reaches(&service, "buffers", buffers - 1));
    call.output = make_buffer(conn, GEMMD_DEVICE_BUFFER, 63 + MATRIX_BYTES);
    assert_status(replay(&model, &call), GEMMD_OUT_OF_BOUNDS, "request 5 of the sequence: d");
}

TEST(a_replay_that_is_refused_changes_nothing)
{
    struct call_data call = make_call(GEMMD_HOST_BUFFER, 12);
    float between[2 * WIDTH * MAX_TOKENS], one = 1;
    struct model model;

    make_model(&model);
    assert_ok(gemmd_buffer_write(call.input, 0, &one, sizeof one));
    call.output = make_buffer(conn, GEMMD_HOST_BUFFER, 100);
    for (int i = 0; i < 3; i++)
        assert_status(replay(&model, &call), GEMMD_OUT_OF_BOUNDS, "request 5 of the sequence");
    assert_ok(gemmd_buffer_read(model.between, 0, between, sizeof between));
    for (size_t i = 0; i < COUNT_OF(between); i++)
        assert_true(between[i] == 0);
}

TEST(bad_bindings_are_named)
{
    struct call_data call = make_call(GEMMD_HOST_BUFFER, 1);
    const struct {
        gemmd_arg last;
        gemmd_status status;
        const char *part;
    } cases[] = {
        {gemmd_size_binding(8, 1), GEMMD_INVALID, "the sequence has no variable 8"},
        {gemmd_size_binding(64, 1), GEMMD_INVALID, "is 64 but must be below 64"},
        {gemmd_scalar_binding(TOKENS, 1), GEMMD_INVALID, "variable 7 is of kind size, but"},
        {gemmd_scalar_binding(GAIN, 1), GEMMD_INVALID, "variable 20 is bound twice"},
        {gemmd_next_arg((gemmd_plan){0}), GEMMD_INVALID, "a binding's kind is 4"},
        {gemmd_operand_binding(TOKENS, (gemmd_buffer){5}, 0), GEMMD_BAD_HANDLE, "variable 7:"},
        {gemmd_size_binding(TOKENS, 13), GEMMD_INVALID, "request 0 of the sequence: "},
        {gemmd_size_binding(TOKENS, UINT64_C(1) << 63), GEMMD_INVALID, "request 0 of the sequence"},
    };
    gemmd_arg bindings[] = {gemmd_operand_binding(INPUT, call.input, 0),
                            gemmd_operand_binding(OUTPUT, call.output, 0),
                            gemmd_scalar_binding(GAIN, 1), gemmd_size_binding(TOKENS, 1)};
    struct model model;

    make_model(&model);
    assert_status(replay_with(&model, bindings, 3), GEMMD_INVALID, "variable 7 is not bound");
    assert_status(replay_with(&model, NULL, 1), GEMMD_INVALID, "bindings must not be NULL");
    bindings[1].value = UINT64_MAX - 63;
    assert_status(replay_with(&model, bindings, 4), GEMMD_INVALID,
                  "request 5 of the sequence: the offset of d is 18446744073709551615");
    bindings[1].value = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bindings[3] = cases[i].last;
        assert_status(replay_with(&model, bindings, 4), cases[i].status, cases[i].part);
    }
    replay_and_check(&model, &call);
}

TEST(bad_recordings_are_named)
{
    const struct {
        gemmd_arg arg;
        gemmd_status status;
        const char *part;
    } cases[] = {
        {gemmd_variable_size_arg(GEMMD_SIZE_N, 64, 1), GEMMD_INVALID,
         "request 2: a variable's number"},
        {gemmd_variable_size_arg(GEMMD_SIZE_N, GAIN, 1), GEMMD_INVALID,
         "request 2: variable 20 is of kind size here, but scalar earlier"},
        {gemmd_variable_size_arg(200, TOKENS, 1), GEMMD_UNSUPPORTED, "a variable's key is 200"},
        {{GEMMD_ARG_VARIABLE, GEMMD_SCALAR_BETA, {GAIN}, 1}, GEMMD_UNSUPPORTED, "takes no value"},
        {gemmd_operand_arg(GEMMD_ROLE_C, (gemmd_buffer){5}, 0), GEMMD_BAD_HANDLE, "request 2: c:"},
    };
    gemmd_sequence sequence;
    struct model model;
    gemmd_ticket ticket;

    describe_model(&model);
    assert_ok(gemmd_submit(model.queue, model.plan, model.args[0], 5, &ticket));
    assert_status(gemmd_wait(model.queue, ticket, GEMMD_FOREVER), GEMMD_INVALID,
                  "only a request in a sequence may have variables");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        model.args[2][3] = cases[i].arg;
        assert_status(gemmd_sequence_create(conn, model.requests, LAYERS, &sequence),
                      cases[i].status, cases[i].part);
    }
    assert_status(gemmd_sequence_create(conn, model.requests, GEMMD_MAX_SEQUENCE + 1, &sequence),
                  GEMMD_LIMIT, "at most 2048 requests");
    model.requests[1].arg_count = GEMMD_MAX_SEQUENCE_ARGS;
    assert_status(gemmd_sequence_create(conn, model.requests, LAYERS, &sequence), GEMMD_LIMIT,
                  "at most 16384 arguments");
    assert_int_equal(daemon_count(&service, "sequences"), 0);
}

TEST(a_sequence_keeps_what_it_uses_and_outlives_its_handle)
{
    struct call_data call = make_call(GEMMD_DEVICE_BUFFER, 3);
    struct tally tally = make_tally(conn);
    gemmd_request counting[] = {{tally.plan, tally.args, 4}, {tally.plan, tally.args, 4}};
    gemmd_sequence twice;
    gemmd_ticket ticket;
    struct model model;

    make_model(&model);
    assert_ok(gemmd_buffer_destroy(model.turn));
    assert_ok(gemmd_plan_destroy(model.plan));
    replay_until_graphed(&model, &call);

    assert_ok(gemmd_sequence_create(conn, counting, 2, &twice));
    for (int i = 0; i < 200; i++)
        assert_ok(gemmd_replay(model.queue, twice, NULL, 0, &ticket));
    assert_ok(gemmd_sequence_destroy(twice));
    assert_ok(gemmd_wait(model.queue, ticket, GEMMD_FOREVER));
    assert_true(*tally.value == 400);
    assert_status(gemmd_replay(model.queue, twice, NULL, 0, NULL), GEMMD_BAD_HANDLE, "sequence");
}

TEST(the_longest_and_the_shortest_sequence_run)
{
    static gemmd_request requests[GEMMD_MAX_SEQUENCE];
    struct tally tally = make_tally(conn);
    struct model model;

    assert_ok(gemmd_queue_create(conn, &model.queue));
    for (size_t i = 0; i < GEMMD_MAX_SEQUENCE; i++)
        requests[i] = (gemmd_request){tally.plan, tally.args, 4};
    assert_ok(gemmd_sequence_create(conn, requests, 0, &model.sequence));
    assert_ok(replay_with(&model, NULL, 0));
    assert_ok(gemmd_sequence_create(conn, requests, GEMMD_MAX_SEQUENCE, &model.sequence));
    for (int i = 1; i <= 3; i++) {
        assert_ok(replay_with(&model, NULL, 0));
        assert_true(*tally.value == i * GEMMD_MAX_SEQUENCE);
    }
}

static void await_a_graph(void)
{
    for (int tries = 0; tries < MAX_TRIES && daemon_count(&service, "graphs") == 0; tries++)
        usleep(5000);
}

/* Some go into graphs, and between those are a staged product and a long one. */
TEST(every_kind_of_request_keeps_its_result_in_a_sequence)
{
    static const struct {
        const char *text;
        gemmd_buffer_kind kind;
        bool needs_gpu;
    } cases[] = {
        {"matmul m=64 n=64 k=64 type=bf16 trans_a=T", GEMMD_DEVICE_BUFFER},
        {"softmax m=9 n=100 type=f16", GEMMD_DEVICE_BUFFER},
        {"matmul m=35 n=17 k=9 type=f16 activation=gelu bias.type=f16", GEMMD_DEVICE_BUFFER},
        {"matmul m=520 n=512 k=2 type=f32", GEMMD_HOST_BUFFER},
        {"layernorm m=5 n=64 type=f32", GEMMD_HOST_BUFFER},
        {"amax m=70 n=30 type=bf16", GEMMD_DEVICE_BUFFER},
        {"matmul m=16 n=8 k=4096 type=bf16 trans_a=T", GEMMD_DEVICE_BUFFER},
        {"matmul m=64 n=64 k=16384 type=f16", GEMMD_DEVICE_BUFFER, true},
        {"matmul m=1024 n=1024 k=1024 type=f32", GEMMD_DEVICE_BUFFER, true},
        {"matmul m=512 n=512 k=512 type=bf16 trans_a=T", GEMMD_DEVICE_BUFFER, true},
        {"matmul m=257 n=129 k=65 type=bf16", GEMMD_DEVICE_BUFFER, true},
    };
    static struct sample samples[COUNT_OF(cases)];
    struct placement placements[COUNT_OF(cases)];
    gemmd_request requests[COUNT_OF(cases)];
    uint64_t before = daemon_count(&service, "graphed");
    struct model model;
    size_t count = 0;

    for (; count < COUNT_OF(cases) && (service.kind == ON_GPU || !cases[count].needs_gpu);
         count++) {
        samples[count] = make_sample(recipe_of_text(cases[count].text, FILL_UNIFORM));
        assert_ok(placement_create(conn, &samples[count], cases[count].kind, &placements[count]));
        requests[count] = (gemmd_request){{0}, placements[count].args, placements[count].arg_count};
        assert_ok(
            gemmd_plan_create(conn, &samples[count].recipe.problem, NULL, &requests[count].plan));
    }
    assert_ok(gemmd_queue_create(conn, &model.queue));
    assert_ok(gemmd_sequence_create(conn, requests, count, &model.sequence));
    for (int round = 0; round < 4; round++) {
        for (size_t i = 0; i < count; i++)
            assert_ok(placement_reset(&placements[i], &samples[i]));
        assert_ok(replay_with(&model, NULL, 0));
        for (size_t i = 0; i < count; i++) {
            assert_ok(placement_fetch(&placements[i], &samples[i]));
            judge_or_fail(&samples[i], cases[i].text);
        }
        if (round == 1 && service.kind != ON_CPU)
            await_a_graph();
    }
    assert_true(service.kind == ON_CPU || daemon_count(&service, "graphed") > before);
    for (size_t i = 0; i < count; i++)
        sample_free(&samples[i]);
}

TEST(a_graph_that_cannot_be_made_costs_only_speed)
{
    static const char *const calls[] = {"hipStreamBeginCapture", "hipGraphInstantiateWithFlags",
                                        "hipGraphUpload"};
    struct call_data call = make_call(GEMMD_HOST_BUFFER, 1);
    struct model model;

    require_simulator();
    make_model(&model);
    for (size_t i = 0; i < COUNT_OF(calls); i++, call.pairs++) {
        struct path control = daemon_file(&service, calls[i]);

        write_file(control.text, "");
        for (int tries = 0; access(control.text, F_OK) == 0 && tries < MAX_TRIES; tries++)
            replay_and_check(&model, &call);
        assert_int_not_equal(access(control.text, F_OK), 0);
        replay_and_check(&model, &call);
        assert_int_equal(daemon_count(&service, "graphs"), 0);
    }
    replay_until_graphed(&model, &call);
    write_file(daemon_file(&service, "hipGraphLaunch").text, "");
    assert_status(replay(&model, &call), GEMMD_DEVICE_ERROR, "cannot launch a graph");
    replay_and_check(&model, &call);
}

TEST(a_graph_follows_tuning)
{
    const char *text = "matmul m=8 n=24 k=8 type=f32";
    struct call_data call = make_call(GEMMD_DEVICE_BUFFER, 12);
    struct ranked ranked = ranking_of(text, FREELY);
    Gemmd__TuningChanged changed;
    struct made_up result;
    struct model model;

    if (service.kind == ON_CPU)
        skip();
    make_model(&model);
    replay_until_graphed(&model, &call);
    make_up(&result, text, ranked.names[1].text, ranked.names[0].text);
    assert_ok(put_results(&result, 1, &changed));
    assert_true(daemon_reaches(&service, "tuned_problems", 1));

    uint64_t before = daemon_count(&service, ranked.names[0].text);
    replay_until_graphed(&model, &call);
    assert_int_equal(daemon_count(&service, ranked.names[0].text), before);
    assert_true(daemon_count(&service, ranked.names[1].text) >= LAYERS);
}

/* Another client's graph of softmaxes, left at its first kernel until the file is removed. */
static gemmd_conn start_stuck_graph(struct path hold)
{
    gemmd_problem problem = rows_of(GEMMD_OP_SOFTMAX, GEMMD_F32, 1, WIDTH);
    uint64_t graphed = daemon_count(&service, "graphed");
    gemmd_request requests[MAX_TOKENS];
    struct model other;
    gemmd_conn on;

    assert_ok(daemon_connect(&service, &on));
    other.between = make_buffer(on, GEMMD_DEVICE_BUFFER, MATRIX_BYTES);
    assert_ok(gemmd_plan_create(on, &problem, NULL, &other.plan));
    assert_ok(gemmd_queue_create(on, &other.queue));

    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, other.between, 0),
                        gemmd_operand_arg(GEMMD_ROLE_Y, other.between, 0)};
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        requests[i] = (gemmd_request){other.plan, args, COUNT_OF(args)};
    assert_ok(gemmd_sequence_create(on, requests, COUNT_OF(requests), &other.sequence));
    for (int i = 0; i < MAX_TRIES && daemon_count(&service, "graphed") == graphed; i++)
        assert_ok(replay_with(&other, NULL, 0));
    write_file(hold.text, "");
    assert_ok(gemmd_replay(other.queue, other.sequence, NULL, 0, NULL));
    assert_true(daemon_reaches(&service, "queue_depth", 1));
    return on;
}

TEST(graphs_of_different_clients_run_side_by_side)
{
    require_simulator();

    struct path hold = daemon_file(&service, "hold_portable_softmax");
    struct call_data call = make_call(GEMMD_DEVICE_BUFFER, 12);
    gemmd_conn other = start_stuck_graph(hold);
    struct model model;

    make_model(&model);
    replay_until_graphed(&model, &call);
    assert_int_equal(daemon_count(&service, "queue_depth"), 1);
    unlink(hold.text);
    assert_ok(gemmd_disconnect(other));
}

static void replay_side_by_side(const struct model *models, const struct call_data *calls,
                                int count)
{
    /* Under the sanitizers, many simulated replays would outlast the period of contention. */
    int rounds = service.kind == ON_GPU ? 20 : 3;
    gemmd_ticket tickets[CLIENT_COUNT];

    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < count; i++)
            assert_ok(start_replay(&models[i], &calls[i], &tickets[i]));
    for (int i = 0; i < count; i++)
        assert_ok(gemmd_wait(models[i].queue, tickets[i], GEMMD_FOREVER));
}

/* Only recording a graph, or doing without one, looks its problems up. */
static bool replays_as_recorded(const struct model *model, const struct call_data *call)
{
    uint64_t lookups = daemon_count(&service, "cache_hits");

    replay_and_check(model, call);
    return daemon_count(&service, "cache_hits") == lookups;
}

/* The device then counts as contended for some seconds, so this comes last. */
TEST(graphs_are_recorded_anew_under_contention_and_keep_their_results)
{
    struct model models[CLIENT_COUNT];
    struct call_data calls[CLIENT_COUNT];

    if (service.kind == ON_CPU)
        skip();
    for (int i = 0; i < CLIENT_COUNT; i++) {
        make_model(&models[i]);
        calls[i] = make_call(GEMMD_DEVICE_BUFFER, 12);
    }
    replay_until_graphed(models, calls);
    assert_true(replays_as_recorded(models, calls));
    for (int tries = 0; replays_as_recorded(models, calls); tries++) {
        assert_true(tries < 100);
        replay_side_by_side(models + 1, calls + 1, CLIENT_COUNT - 1);
    }
    for (int i = 0; i < CLIENT_COUNT; i++)
        replay_until_graphed(&models[i], &calls[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(one_recording_serves_every_length_buffer_and_scalar),
        SERVICE_TEST(bindings_that_never_repeat_take_no_graphs),
        SERVICE_TEST(a_smaller_buffer_in_the_same_place_is_checked_anew),
        SERVICE_TEST(a_replay_that_is_refused_changes_nothing),
        SERVICE_TEST(bad_bindings_are_named),
        SERVICE_TEST(bad_recordings_are_named),
        SERVICE_TEST(a_sequence_keeps_what_it_uses_and_outlives_its_handle),
        SERVICE_TEST(the_longest_and_the_shortest_sequence_run),
        SERVICE_TEST(every_kind_of_request_keeps_its_result_in_a_sequence),
        SERVICE_TEST(a_graph_that_cannot_be_made_costs_only_speed),
        SERVICE_TEST(graphs_of_different_clients_run_side_by_side),
        SERVICE_TEST(a_graph_follows_tuning),
        SERVICE_TEST(graphs_are_recorded_anew_under_contention_and_keep_their_results),
    };

    /* For all the lanes. */
    setenv("HIPSIM_UNITS", "132", 1);
    setenv("GPU_MAX_HW_QUEUES", "15", 1);
    return RUN_SERVICE_TESTS(tests, "tuning: manual\nshipped_tuning: no");
}
