/* Temporaries, and which replays run as one. tests/python/test_joined.py checks a decoder's. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/service.h"

#define WIDTH 32
#define LAYERS 6 /* even, so that the vector ends where it began */
#define MAX_TYPES 2
#define MEMBERS 5
#define VECTOR_BYTES (WIDTH * sizeof(float))
#define MAX_ROUNDS 500
#define FIRST_USER 61001
#define USER_BYTES (UINT64_C(40) << 20)
#define PAGE_BYTES (UINT64_C(2) << 20)

/* Its replay copies a vector in, turns it round by one place in each layer, and copies it out. */
struct member {
    gemmd_conn conn;
    gemmd_queue queue;
    gemmd_sequence sequence;
    gemmd_buffer vectors; /* the input and then the output */
    float *values;
    gemmd_ticket ticket;
};

static gemmd_status load_weights(gemmd_buffer draft, void *unused)
{
    float turn[WIDTH][WIDTH] = {0};

    (void)unused;
    for (int i = 0; i < WIDTH; i++)
        turn[i][(i + 1) % WIDTH] = 1;
    return gemmd_buffer_write(draft, 0, turn, sizeof turn);
}

static gemmd_plan plan_for(const struct member *member, gemmd_problem problem, uint32_t flags)
{
    gemmd_plan_options options = {sizeof options, flags};
    gemmd_plan plan;

    assert_ok(gemmd_plan_create(member->conn, &problem, &options, &plan));
    return plan;
}

/* After the layers comes a product with no alpha in each of the types, which copies C to D. They
 * all have half as many elements as the vector, so only f64 copies the whole of it. */
static void record(struct member *member, gemmd_buffer turn, uint32_t flags,
                   const gemmd_type *types, unsigned type_count)
{
    gemmd_buffer between = make_buffer(member->conn, GEMMD_DEVICE_BUFFER, 2 * VECTOR_BYTES);
    gemmd_plan multiplying = plan_for(member, matmul_of(GEMMD_F32, WIDTH, 1, WIDTH), flags);
    gemmd_plan copying = plan_for(member, rows_of(GEMMD_OP_ELEMENTWISE, GEMMD_F32, 1, WIDTH), 0);
    gemmd_arg layers[2][3];
    gemmd_arg in[] = {gemmd_variable_operand_arg(GEMMD_ROLE_A, 0, 0),
                      gemmd_operand_arg(GEMMD_ROLE_D, between, 0)};
    gemmd_arg across[] = {gemmd_operand_arg(GEMMD_ROLE_C, between, 0),
                          gemmd_operand_arg(GEMMD_ROLE_D, between, VECTOR_BYTES),
                          gemmd_scalar_arg(GEMMD_SCALAR_ALPHA, 0)};
    gemmd_arg out[] = {gemmd_operand_arg(GEMMD_ROLE_A, between, type_count ? VECTOR_BYTES : 0),
                       gemmd_variable_operand_arg(GEMMD_ROLE_D, 0, VECTOR_BYTES)};
    gemmd_request requests[LAYERS + MAX_TYPES + 2], *next = requests;

    for (unsigned i = 0; i < 2; i++) {
        layers[i][0] = gemmd_operand_arg(GEMMD_ROLE_A, turn, 0);
        layers[i][1] = gemmd_operand_arg(GEMMD_ROLE_B, between, i * VECTOR_BYTES);
        layers[i][2] = gemmd_operand_arg(GEMMD_ROLE_D, between, (1 - i) * VECTOR_BYTES);
    }
    *next++ = (gemmd_request){copying, in, 2};
    for (unsigned i = 0; i < LAYERS; i++)
        *next++ = (gemmd_request){multiplying, layers[i % 2], 3};
    for (unsigned i = 0; i < type_count; i++)
        *next++ =
            (gemmd_request){plan_for(member, matmul_of(types[i], WIDTH / 2, 1, 8), 0), across, 3};
    *next++ = (gemmd_request){copying, out, 2};
    assert_ok(gemmd_sequence_create_with_temporaries(
        member->conn, requests, (size_t)(next - requests), &between, 1, &member->sequence));
    assert_ok(gemmd_buffer_destroy(between));
}

static void open_member(struct member *member, gemmd_buffer turn, uint32_t flags)
{
    assert_ok(gemmd_queue_create(member->conn, &member->queue));
    member->vectors = make_buffer(member->conn, GEMMD_HOST_BUFFER, 2 * VECTOR_BYTES);
    assert_ok(gemmd_buffer_data(member->vectors, (void **)&member->values));
    record(member, turn, flags, NULL, 0);
}

static void open_members(struct member *members, uint32_t flags)
{
    for (struct member *member = members; member < members + MEMBERS; member++) {
        gemmd_buffer turn;

        assert_ok(daemon_connect(&service, &member->conn));
        assert_ok(gemmd_buffer_open_or_load(member->conn, "turn", WIDTH * VECTOR_BYTES,
                                            load_weights, NULL, NULL, &turn));
        open_member(member, turn, flags);
    }
}

static void close_members(const struct member *members, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        assert_ok(gemmd_disconnect(members[i].conn));
}

static void submit(struct member *member, uint64_t offset)
{
    static unsigned last_value;
    gemmd_arg binding = gemmd_operand_binding(0, member->vectors, offset);

    for (int i = 0; i < WIDTH; i++)
        member->values[i] = (float)++last_value;
    assert_ok(gemmd_replay(member->queue, member->sequence, &binding, 1, &member->ticket));
}

static void check(const struct member *member)
{
    assert_ok(gemmd_wait(member->queue, member->ticket, GEMMD_FOREVER));
    for (int i = 0; i < WIDTH; i++)
        assert_true(member->values[WIDTH + (i + LAYERS) % WIDTH] == member->values[i]);
}

/* Leaves the worker stopped, so that it finds the replays all at once. */
static pid_t submit_together(struct member *members, unsigned count)
{
    pid_t worker = daemon_worker(&service);

    freeze(worker);
    for (unsigned i = 0; i < count; i++)
        submit(&members[i], 0);
    return worker;
}

/* Returns how many replays were joined. */
static uint64_t run_round(struct member *members, unsigned count)
{
    uint64_t before = daemon_count(&service, "joined");

    kill(submit_together(members, count), SIGCONT);
    for (unsigned i = 0; i < count; i++)
        check(&members[i]);
    return daemon_count(&service, "joined") - before;
}

/* A form needs two replays to be known, and its memory is allocated in the background. */
static void run_until_joined(struct member *members, unsigned count)
{
    for (int round = 0; run_round(members, count) == 0 && service.kind != ON_CPU; round++)
        assert_true(round < MAX_ROUNDS);
}

static void a_refused_replay_leaves_the_others_joined(void **state)
{
    struct member members[MEMBERS], *refused = &members[MEMBERS - 1];
    uint64_t joins = daemon_count(&service, "joins");

    (void)state;
    open_members(members, 0);
    run_until_joined(members, MEMBERS);
    assert_int_equal(daemon_count(&service, "joins") > joins, service.kind != ON_CPU);

    pid_t worker = submit_together(members, MEMBERS - 1);
    submit(refused, VECTOR_BYTES);
    kill(worker, SIGCONT);
    assert_status(gemmd_wait(refused->queue, refused->ticket, GEMMD_FOREVER), GEMMD_OUT_OF_BOUNDS,
                  "request 7 of the sequence");
    for (unsigned i = 0; i < MEMBERS - 1; i++)
        check(&members[i]);
    run_until_joined(members, MEMBERS);
    close_members(members, MEMBERS);
}

TEST(each_product_without_alpha_gets_a_solution_for_its_own_type)
{
    static const gemmd_type types[MAX_TYPES] = {GEMMD_F32, GEMMD_F64};
    struct member members[MEMBERS];
    gemmd_buffer turn;

    open_members(members, 0);
    for (unsigned i = 0; i < MEMBERS; i++) {
        assert_ok(gemmd_buffer_open(members[i].conn, "turn", NULL, &turn));
        record(&members[i], turn, 0, types, MAX_TYPES);
    }
    run_until_joined(members, MEMBERS);
    close_members(members, MEMBERS);
}

/* It is killed at any moment: between replays, while one waits, or while one is a member. */
static pid_t start_doomed_client(void)
{
    struct member members[MEMBERS];
    pid_t child = fork_child();

    if (child)
        return child;
    open_members(members, 0);
    for (;;) {
        for (unsigned i = 0; i < MEMBERS; i++)
            submit(&members[i], 0);
        for (unsigned i = 0; i < MEMBERS; i++)
            check(&members[i]);
    }
}

static void a_client_that_dies_harms_no_other_member(void **state)
{
    struct member members[MEMBERS];

    (void)state;
    open_members(members, 0);
    for (int death = 0; death < 3; death++) {
        pid_t child = start_doomed_client();

        for (int round = 0; run_round(members, 1) == 0 && service.kind != ON_CPU; round++)
            assert_true(round < 10 * MAX_ROUNDS);
        for (unsigned i = 0; i < MEMBERS; i++)
            submit(&members[i], 0);
        kill(child, SIGKILL);
        assert_int_equal(await_process(child), 128 + SIGKILL);
        for (unsigned i = 0; i < MEMBERS; i++)
            check(&members[i]);
    }
    run_until_joined(members, MEMBERS);
    close_members(members, MEMBERS);
}

static void reproducible_plans_and_a_lone_queue_are_never_joined(void **state)
{
    struct member reproducible[MEMBERS], plain[MEMBERS];

    (void)state;
    open_members(reproducible, GEMMD_PLAN_REPRODUCIBLE);
    open_members(plain, 0);
    run_until_joined(plain, MEMBERS);
    for (int round = 0; round < 8; round++) {
        assert_int_equal(run_round(reproducible, MEMBERS), 0);
        assert_int_equal(run_round(plain, 1), 0);
    }
    close_members(reproducible, MEMBERS);
    close_members(plain, MEMBERS);
}

/* Each is another user's, and opens the weights that this process has published for everyone. */
static void open_members_of_other_users(struct member *members)
{
    const gemmd_publish_options for_all = {sizeof for_all, .audience = GEMMD_FOR_EVERYONE};
    const gemmd_open_options roots = {sizeof roots, .has_owner = 1};
    gemmd_buffer draft = make_buffer(conn, GEMMD_DEVICE_BUFFER, WIDTH * VECTOR_BYTES), turn;

    assert_ok(load_weights(draft, NULL));
    assert_ok(gemmd_buffer_publish(draft, "for all", &for_all, &turn));
    assert_int_equal(chmod(service.folder, 0711), 0);
    for (unsigned i = 0; i < MEMBERS; i++) {
        assert_int_equal(seteuid(FIRST_USER + i), 0);

        gemmd_status status = daemon_connect(&service, &members[i].conn);
        assert_int_equal(seteuid(0), 0);
        assert_ok(status);
        assert_ok(gemmd_buffer_open(members[i].conn, "for all", &roots, &turn));
        open_member(&members[i], turn, 0);
    }
}

/* Makes buffers until the member's user is at their limit, and returns how many. */
static unsigned take_all_pages(const struct member *member, gemmd_buffer *pages)
{
    unsigned count = 0;

    while (gemmd_buffer_create(member->conn, GEMMD_DEVICE_BUFFER, PAGE_BYTES, &pages[count]) ==
           GEMMD_OK)
        assert_true(++count < USER_BYTES / PAGE_BYTES);
    return count;
}

static void destroy_pages(const gemmd_buffer *pages, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        assert_ok(gemmd_buffer_destroy(pages[i]));
}

static void users_are_joined_and_one_who_has_room_pays_for_the_memory(void **state)
{
    gemmd_buffer pages[MEMBERS][USER_BYTES / PAGE_BYTES];
    struct member members[MEMBERS];
    unsigned room = 0;

    (void)state;
    if (service.kind == ON_CPU)
        skip();
    if (geteuid() != 0)
        skip_because("only root can connect as other users");
    open_members_of_other_users(members);
    for (unsigned i = 0; i < MEMBERS; i++)
        room = take_all_pages(&members[i], pages[i]);
    for (int round = 0; round < 8; round++)
        assert_int_equal(run_round(members, MEMBERS), 0);
    /* The memory goes with its payer, and then another pays. */
    for (unsigned count = MEMBERS; count > MEMBERS - 2; count--) {
        destroy_pages(pages[count - 1], room);
        run_until_joined(members, count);
        assert_int_equal(take_all_pages(&members[count - 1], pages[count - 1]), room - 1);
        close_members(&members[count - 1], 1);
        for (int round = 0; run_round(members, count - 1) != 0; round++)
            assert_true(round < MAX_ROUNDS);
    }
    close_members(members, MEMBERS - 2);
}

static gemmd_status create_with(const gemmd_buffer *temporaries, size_t count)
{
    gemmd_sequence sequence;

    return gemmd_sequence_create_with_temporaries(conn, &(gemmd_request){0}, 0, temporaries, count,
                                                  &sequence);
}

static void bad_temporaries_are_named(void **state)
{
    gemmd_buffer buffers[GEMMD_MAX_TEMPORARIES + 1] = {make_buffer(conn, GEMMD_DEVICE_BUFFER, 8)};

    (void)state;
    assert_status(create_with(buffers, COUNT_OF(buffers)), GEMMD_LIMIT, "at most 256");
    assert_status(create_with(NULL, 1), GEMMD_INVALID, "temporaries");
    assert_status(create_with(buffers, 2), GEMMD_BAD_HANDLE, "temporary 1");
    buffers[1] = make_buffer(conn, GEMMD_HOST_BUFFER, 8);
    assert_status(create_with(buffers, 2), GEMMD_INVALID, "temporary 1: it must be a device");
    assert_ok(gemmd_buffer_publish(buffers[0], "constant", NULL, &buffers[1]));
    assert_status(create_with(buffers, 2), GEMMD_INVALID, "not published");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(a_refused_replay_leaves_the_others_joined),
        SERVICE_TEST(each_product_without_alpha_gets_a_solution_for_its_own_type),
        SERVICE_TEST(a_client_that_dies_harms_no_other_member),
        SERVICE_TEST(reproducible_plans_and_a_lone_queue_are_never_joined),
        SERVICE_TEST(users_are_joined_and_one_who_has_room_pays_for_the_memory),
        SERVICE_TEST(bad_temporaries_are_named),
    };

    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return RUN_SERVICE_TESTS(
        tests, "tuning: manual\nsocket_mode: 0666\ngpu_access: all\ndevice_memory_per_user: 40MiB");
}
