/* The protocol as docs/protocol.md gives it, and clients that break it. The numbers here are
 * written out on purpose: they are the contract. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/service.h"
#include "tests/support/wire_client.h"

enum handle {
    QUEUE = 1,
    PLAN,
    BUFFER,
    ROLE_BUFFERS = 100
};

static struct wire_reply succeeded(struct wire_reply reply)
{
    if (reply.status != 0)
        fail_msg("%s", (const char *)reply.reason.bytes);
    return reply;
}

static void assert_refusal(struct wire_reply reply, uint64_t status, const char *part)
{
    assert_contains((const char *)reply.reason.bytes, part);
    assert_int_equal(reply.status, status);
}

/* The daemon says why and hangs up, and its other clients carry on. */
static void assert_dropped(int socket, const char *part)
{
    struct wire_reply reply = wire_receive(socket);

    assert_int_equal(reply.id, 0);
    assert_refusal(reply, 13, part);
    assert_true(recv(socket, reply.whole.bytes, 1, 0) <= 0);
    close(socket);
    check_recipe(recipe_of(matmul_of(GEMMD_F32, 3, 4, 5), FILL_INTEGERS));
}

static int greet(void)
{
    int socket = wire_dial(service.socket.text);
    struct wire_reply reply = succeeded(wire_call(socket, HELLO, NUMBERS(7, 1)));
    struct wire welcome = get_bytes(&reply.whole, 4);

    assert_int_equal(get_number(&welcome, 1), 1);
    assert_int_equal(reply.fd_count, 0);
    return socket;
}

static struct wire write_of(uint64_t buffer, uint64_t offset, const void *data, size_t bytes)
{
    return with_bytes(NUMBERS(buffer, offset), 3, data, bytes);
}

static void read_into(int socket, uint64_t buffer, void *data, size_t bytes)
{
    struct wire_reply reply = succeeded(wire_call(socket, READ, NUMBERS(buffer, 0, bytes)));
    struct wire body = get_bytes(&reply.whole, 8), contents = get_bytes(&body, 1);

    assert_int_equal(contents.size, bytes);
    memcpy(data, contents.bytes, bytes);
}

static void create_plan(int socket, struct wire problem)
{
    succeeded(wire_call(socket, CREATE_PLAN, with_message(NUMBERS(PLAN), 2, problem)));
}

static void run_over_socket(struct recipe recipe, struct wire problem, struct wire submit)
{
    int socket = greet();
    struct sample sample = make_sample(recipe);

    succeeded(wire_call(socket, CREATE_QUEUE, NUMBERS(QUEUE)));
    create_plan(socket, problem);
    FOR_EACH_ROLE(role) {
        const struct image *image = &sample.images[role];

        if (!image->before)
            continue;
        succeeded(wire_call(socket, CREATE_BUFFER,
                            NUMBERS(ROLE_BUFFERS + role, 1 + role % 2, image->bytes)));
        succeeded(wire_call(socket, WRITE,
                            write_of(ROLE_BUFFERS + role, 0, image->before, image->bytes)));
        submit = with_message(submit, 3, NUMBERS(role, ROLE_BUFFERS + role, image->offset));
    }
    succeeded(wire_call(socket, SUBMIT, submit));
    FOR_EACH_ROLE(role) {
        if (sample.images[role].after)
            read_into(socket, ROLE_BUFFERS + role, sample.images[role].after,
                      sample.images[role].bytes);
    }
    judge_or_fail(&sample, "the socket");
    sample_free(&sample);
    close(socket);
}

TEST(matmul_runs_over_the_socket_alone)
{
    struct recipe recipe = recipe_of(matmul_of(GEMMD_BF16, 8, 5, 16), FILL_UNIFORM);
    struct wire problem = NUMBERS(2, 4, 0, 8, 9, 16, 0, 0, 1, 0, 2), submit = NUMBERS(QUEUE, PLAN);

    recipe.problem.trans_a = GEMMD_TRANS;
    recipe.problem.activation = GEMMD_ACT_GELU;
    recipe.problem.d = (gemmd_layout){GEMMD_F32, GEMMD_ROW_MAJOR, 11};
    recipe.optional_roles = ROLE_BIT(GEMMD_ROLE_C) | ROLE_BIT(GEMMD_ROLE_BIAS);
    recipe.alpha = 1.5;
    recipe.beta = -2;
    submit = with_message(submit, 4, with_double(NUMBERS(64), 2, 1.5));
    submit = with_message(submit, 4, with_double(NUMBERS(65), 2, -2));
    run_over_socket(recipe, with_message(problem, 13, NUMBERS(4, 2, 2, 11)),
                    with_message(submit, 5, NUMBERS(129, 5)));
}

TEST(the_other_operations_run_over_the_socket_alone)
{
    static const gemmd_op ops[] = {[3] = GEMMD_OP_SOFTMAX,
                                   GEMMD_OP_LAYERNORM,
                                   GEMMD_OP_AMAX,
                                   GEMMD_OP_RMSNORM,
                                   GEMMD_OP_TRANSFORM};

    for (uint64_t number = 3; number < COUNT_OF(ops); number++)
        run_over_socket(recipe_of(rows_of(ops[number], GEMMD_F16, 6, 50), FILL_UNIFORM),
                        NUMBERS(number, 3, 0, 6, 50), NUMBERS(QUEUE, PLAN));
}

TEST(a_group_runs_over_the_socket_alone)
{
    float values[] = {3, 5, 0, 0};
    struct wire products[] = {NUMBERS(QUEUE, PLAN), EMPTY};
    int socket = greet();

    succeeded(wire_call(socket, CREATE_QUEUE, NUMBERS(QUEUE)));
    create_plan(socket, NUMBERS(2, 2, 0, 1, 1, 1));
    succeeded(wire_call(socket, CREATE_BUFFER, NUMBERS(BUFFER, 2, sizeof values)));
    succeeded(wire_call(socket, WRITE, write_of(BUFFER, 0, values, sizeof values)));
    for (unsigned i = 0; i < 2; i++) {
        products[i] = with_message(products[i], 3 - i, NUMBERS(1, BUFFER, 4 * i));
        products[i] = with_message(products[i], 3 - i, NUMBERS(2, BUFFER, 4));
        products[i] = with_message(products[i], 3 - i, NUMBERS(4, BUFFER, 8 + 4 * i));
    }
    succeeded(wire_call(socket, SUBMIT, with_message(products[0], 7, products[1])));
    read_into(socket, BUFFER, values, sizeof values);
    assert_true(values[2] == 15 && values[3] == 25);
    close(socket);
}

/* Sets up to copy 4 bytes within a buffer that starts with "abcd". */
static int prepare_copy(bool with_ring, struct wire_reply *queue)
{
    int socket = greet();

    *queue = succeeded(wire_call(socket, CREATE_QUEUE, NUMBERS(QUEUE, with_ring)));
    create_plan(socket, NUMBERS(1, 0, 0, 0, 4));
    succeeded(wire_call(socket, CREATE_BUFFER, NUMBERS(BUFFER, 2, 16)));
    succeeded(wire_call(socket, WRITE, write_of(BUFFER, 0, "abcd", 4)));
    return socket;
}

static struct wire copy_to(uint64_t buffer, uint64_t offset, uint64_t seen_failure)
{
    struct wire submit = with_message(NUMBERS(QUEUE, PLAN), 3, NUMBERS(6, BUFFER, 0));

    return with_number(with_message(submit, 3, NUMBERS(7, buffer, offset)), 6, seen_failure);
}

TEST(a_failed_submit_cancels_later_ones_until_it_is_acknowledged)
{
    struct wire_reply queue;
    int socket = prepare_copy(false, &queue);
    uint64_t failed = wire_send(socket, SUBMIT, copy_to(999, 4, 0), NULL, 0);
    char contents[16];

    wire_send(socket, SUBMIT, copy_to(BUFFER, 4, 0), NULL, 0);
    assert_refusal(wire_receive(socket), 4, "y: this connection has no buffer with handle 0x3e7");
    assert_refusal(wire_receive(socket), 8, "not run");
    succeeded(wire_call(socket, SUBMIT, copy_to(BUFFER, 8, failed)));
    read_into(socket, BUFFER, contents, sizeof contents);
    assert_memory_equal(contents, "abcd\0\0\0\0abcd\0\0\0", 16);
    close(socket);
}

TEST(handles_belong_to_their_connection)
{
    struct wire_reply queue;
    int owner = prepare_copy(false, &queue), other = greet();

    assert_refusal(wire_call(other, READ, NUMBERS(BUFFER, 0, 4)), 4, "no buffer");
    assert_refusal(wire_call(other, RELEASE, NUMBERS(BUFFER)), 4, "no handle");
    assert_refusal(wire_call(other, SUBMIT, copy_to(BUFFER, 4, 0)), 4, "no queue");
    assert_refusal(wire_call(owner, CREATE_QUEUE, NUMBERS(BUFFER)), 4, "in use");
    assert_refusal(wire_call(owner, READ, NUMBERS(PLAN, 0, 4)), 4, "no buffer");
    assert_refusal(wire_call(owner, READ, NUMBERS(BUFFER, UINT64_MAX, 4)), 3, "past");
    assert_refusal(wire_call(owner, WRITE, write_of(BUFFER, 13, "abcd", 4)), 3, "past");
    assert_refusal(wire_call(owner, READ, NUMBERS(BUFFER, 0, 1 << 21)), 7, "at most");
    succeeded(wire_call(owner, RELEASE, NUMBERS(BUFFER)));
    assert_refusal(wire_call(owner, SUBMIT, copy_to(BUFFER, 4, 0)), 4, "no buffer");
    close(owner);
    close(other);
}

TEST(fields_and_messages_from_a_later_release_are_refused)
{
    int socket = greet();
    struct wire problem = with_number(NUMBERS(1, 0, 0, 0, 4), 900, 1);

    assert_refusal(wire_call(socket, CREATE_PLAN, with_message(NUMBERS(PLAN), 2, problem)), 5,
                   "gemmd.Problem has field 900");
    assert_refusal(wire_call(socket, 500, EMPTY), 5, "gemmd.Request has field 500");
    assert_refusal(wire_call(socket, GET_REPORT, EMPTY), 2, "not one that a device takes");
    assert_refusal(wire_call(socket, CREATE_PLAN, NUMBERS(PLAN)), 2, "needs a problem");
    close(socket);
}

TEST(the_hello_comes_first_and_must_share_a_version)
{
    int sockets[] = {wire_dial(service.socket.text), wire_dial(service.socket.text),
                     wire_dial(service.socket.text)};

    assert_refusal(wire_call(sockets[0], HELLO, NUMBERS(9, 8)), 13, "versions 8 to 9");
    assert_refusal(wire_call(sockets[1], RELEASE, NUMBERS(1)), 13, "must be a hello");
    assert_dropped(sockets[2], "hello_timeout");
    close(sockets[0]);
    close(sockets[1]);
}

TEST(broken_frames_end_only_their_own_connection)
{
    static const struct {
        uint32_t words[3];
        size_t bytes;
        const char *part;
    } frames[] = {
        {{100, 0, 0}, 12, "truncated: it ends after 12 of its 108 bytes"},
        {{100, 0, 0}, 3, "truncated"},
        {{0xffffffff, 0, 0}, 8, "announces 4294967295 bytes"},
        {{4, 0, 0xffffffff}, 12, "not a gemmd.Request"},
        {{0, 0, 0}, 8, "id must not be 0"},
        {{2, 3, 0x0108}, 10, "announces 3 descriptors but carries 0"},
    };

    for (size_t i = 0; i < 2 * COUNT_OF(frames); i++) {
        int socket = i % 2 ? greet() : wire_dial(service.socket.text);

        assert_int_equal(send(socket, frames[i / 2].words, frames[i / 2].bytes, 0),
                         frames[i / 2].bytes);
        shutdown(socket, SHUT_WR);
        assert_dropped(socket, frames[i / 2].part);
    }
}

static struct wire_reply offer_memory(int socket, uint64_t bytes, const int *fds, unsigned count)
{
    wire_send(socket, CREATE_BUFFER, NUMBERS(BUFFER, 1, bytes), fds, count);
    return wire_receive(socket);
}

TEST(a_host_buffer_must_be_a_sealed_memfd_of_its_size)
{
    int socket = greet(), memory = memfd_create("test", MFD_ALLOW_SEALING),
        twice[] = {memory, memory};
    char contents[4];

    assert_int_equal(write(memory, "wxyz", 4), 4);
    assert_refusal(offer_memory(socket, 4, &memory, 1), 2, "sealed with F_SEAL_SHRINK");
    assert_refusal(offer_memory(socket, 4, &socket, 1), 2, "memfd");
    assert_int_equal(fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK), 0);
    assert_refusal(offer_memory(socket, 5, &memory, 1), 3,
                   "bytes is 5 but the descriptor holds only 4");
    assert_refusal(offer_memory(socket, 4, twice, 2), 2, "2 descriptors");
    succeeded(offer_memory(socket, 4, &memory, 1));
    read_into(socket, BUFFER, contents, 4);
    assert_memory_equal(contents, "wxyz", 4);
    close(memory);
    close(socket);
}

TEST(a_client_cannot_pile_up_unread_descriptors)
{
    int socket = greet();

    for (uint64_t handle = 1; handle <= 9; handle++)
        wire_send(socket, CREATE_QUEUE, NUMBERS(handle, true), NULL, 0);
    wire_send(socket, CREATE_QUEUE, NUMBERS(10), NULL, 0);
    assert_true(daemon_reaches(&service, "queues", 9));
    for (int i = 0; i < 8; i++) {
        struct wire_reply reply = succeeded(wire_receive(socket));

        close(reply.fds[0]);
        close(reply.fds[1]);
    }
    assert_refusal(wire_receive(socket), 7, "at most 16 descriptors unread");
    close(socket);
}

/* The ring's words, by their offsets in the document. */
enum {
    TAIL = 0,
    COMPLETED = 256 / 8,
    WAKE_AT = 512 / 8,
    ENTRIES = 4096 / 8
};

struct hand_ring {
    int socket, doorbell;
    _Atomic uint64_t *words;
    size_t bytes;
};

static struct hand_ring open_ring(void)
{
    struct wire_reply queue;
    struct hand_ring ring = {.socket = prepare_copy(true, &queue)};
    struct wire created = get_bytes(&queue.whole, 7);

    assert_int_equal(queue.fd_count, 2);
    assert_int_equal(ftruncate(queue.fds[0], 0), -1);
    ring.bytes = 4096 + get_number(&created, 2);
    ring.words = mmap(NULL, ring.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, queue.fds[0], 0);
    ring.doorbell = queue.fds[1];
    close(queue.fds[0]);
    return ring;
}

static void post(const struct hand_ring *ring, uint64_t first_word, uint64_t entries, uint64_t tail)
{
    const uint64_t entry[] = {
        first_word, PLAN, 0, 1 | UINT64_C(6) << 32, BUFFER, 0, 1 | UINT64_C(7) << 32, BUFFER, 12};

    for (size_t i = 0; i < entries * COUNT_OF(entry); i++)
        ring->words[ENTRIES + i] = entry[i % COUNT_OF(entry)];
    ring->words[TAIL] = tail;
    send(ring->doorbell, "", 1, MSG_NOSIGNAL);
}

static void close_ring(const struct hand_ring *ring)
{
    munmap((void *)ring->words, ring->bytes);
    close(ring->doorbell);
}

#define SUBMIT_OF(bytes) ((bytes) | UINT64_C(1) << 32)

TEST(the_ring_works_as_documented)
{
    struct hand_ring ring = open_ring();
    char contents[16];

    ring.words[WAKE_AT] = 1;
    post(&ring, SUBMIT_OF(72), 1, 72);
    assert_int_equal(recv(ring.doorbell, contents, 1, 0), 1);
    assert_int_equal(ring.words[COMPLETED], 1);
    read_into(ring.socket, BUFFER, contents, sizeof contents);
    assert_memory_equal(contents + 12, "abcd", 4);
    assert_refusal(wire_call(ring.socket, SUBMIT, copy_to(BUFFER, 4, 0)), 2, "has a ring");
    close_ring(&ring);
    close(ring.socket);
}

TEST(a_client_that_scribbles_on_its_ring_harms_only_itself)
{
    static const struct {
        uint64_t first_word, entries, tail;
        const char *part;
    } scribbles[] = {
        {SUBMIT_OF(72), 1, UINT64_MAX, "past its head"},
        {SUBMIT_OF(0), 1, 72, "claims 0 bytes"},
        {SUBMIT_OF(70), 1, 72, "claims 70 bytes"},
        {SUBMIT_OF(96), 1, 72, "claims 96 bytes"},
        {SUBMIT_OF(60000), 1, 60000, "claims 60000 bytes"},
        {72 | UINT64_C(9) << 32, 1, 72, "unknown kind 9"},
        {SUBMIT_OF(72), 300, 21600, "at most 256 unfinished"},
    };

    for (size_t i = 0; i < COUNT_OF(scribbles); i++) {
        struct hand_ring ring = open_ring();

        post(&ring, scribbles[i].first_word, scribbles[i].entries, scribbles[i].tail);
        assert_dropped(ring.socket, scribbles[i].part);
        close_ring(&ring);
    }
}

/* The sequence squares the float that its variable 9 is bound to, into the next one. */
TEST(a_sequence_and_an_await_run_over_the_socket_alone)
{
    enum {
        SEQUENCE = 50,
        LATER
    };
    struct wire square = with_message(NUMBERS(PLAN), 2, NUMBERS(5, 1, 9, 0));
    struct wire replay =
        with_number(with_message(NUMBERS(QUEUE), 3, NUMBERS(9, BUFFER, 4)), 8, SEQUENCE);
    float values[] = {0, 3, 0};
    int socket = greet();

    square = with_message(with_message(square, 2, NUMBERS(5, 2, 9, 0)), 2, NUMBERS(5, 4, 9, 4));
    succeeded(wire_call(socket, CREATE_QUEUE, NUMBERS(QUEUE)));
    succeeded(wire_call(socket, CREATE_QUEUE, NUMBERS(LATER)));
    create_plan(socket, NUMBERS(2, 2, 0, 1, 1, 1));
    succeeded(wire_call(socket, CREATE_BUFFER, NUMBERS(BUFFER, 2, sizeof values)));
    succeeded(wire_call(socket, WRITE, write_of(BUFFER, 0, values, sizeof values)));
    succeeded(wire_call(socket, CREATE_SEQUENCE, with_message(NUMBERS(SEQUENCE), 2, square)));

    uint64_t waiting =
        wire_send(socket, SUBMIT, with_message(NUMBERS(LATER), 9, NUMBERS(QUEUE, 1)), NULL, 0);
    assert_int_not_equal(succeeded(wire_call(socket, SUBMIT, replay)).id, waiting);
    assert_int_equal(succeeded(wire_receive(socket)).id, waiting);
    read_into(socket, BUFFER, values, sizeof values);
    assert_true(values[2] == 9);
    assert_refusal(wire_call(socket, SUBMIT, with_number(replay, 2, PLAN)), 2, "has no plan");
    assert_refusal(wire_call(socket, SUBMIT, with_message(NUMBERS(LATER), 9, NUMBERS(LATER, 9))), 2,
                   "a later request of its own");
    close(socket);
}

static struct wire_reply restore_buffer(int socket, struct wire buffer, uint64_t offset, int fd)
{
    wire_send(socket, CREATE_BUFFER, with_message(buffer, 5, NUMBERS(1, offset)), &fd, fd >= 0);
    return wire_receive(socket);
}

TEST(a_restored_buffer_must_lie_within_its_descriptor_and_apart_from_others)
{
    int socket = greet(), word = 7, unsealed = memfd_create("unsealed", MFD_CLOEXEC);
    int fd = succeeded(wire_call(socket, CREATE_BUFFER, NUMBERS(BUFFER, 2, 1000, 1))).fds[0];

    succeeded(wire_call(socket, WRITE, write_of(BUFFER, 0, &word, sizeof word)));
    close(socket);
    socket = greet();
    assert_refusal(restore_buffer(socket, NUMBERS(BUFFER, 2, 1000), 0, -1), 2,
                   "with its descriptor");
    assert_refusal(restore_buffer(socket, NUMBERS(BUFFER, 2, 1000), 8, fd), 2, "ever at offset 8");
    assert_refusal(restore_buffer(socket, NUMBERS(BUFFER, 2, 1000), (2 << 20) - 256, fd), 2,
                   "ever at");
    assert_int_not_equal(restore_buffer(socket, NUMBERS(BUFFER, 2, 4 << 20), 0, fd).status, 0);
    succeeded(restore_buffer(socket, NUMBERS(BUFFER, 2, 1000), 0, fd));
    assert_refusal(restore_buffer(socket, NUMBERS(PLAN, 2, 8), 768, fd), 2, "has that place");
    word = 0;
    read_into(socket, BUFFER, &word, sizeof word);
    assert_int_equal(word, 7);

    wire_send(socket, CREATE_QUEUE, with_message(NUMBERS(QUEUE, 1), 3, EMPTY), &unsealed, 1);
    assert_refusal(wire_receive(socket), 2, "F_SEAL_SHRINK");
    close(unsealed);
    close(fd);
    close(socket);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(matmul_runs_over_the_socket_alone),
        SERVICE_TEST(the_other_operations_run_over_the_socket_alone),
        SERVICE_TEST(a_group_runs_over_the_socket_alone),
        SERVICE_TEST(a_failed_submit_cancels_later_ones_until_it_is_acknowledged),
        SERVICE_TEST(handles_belong_to_their_connection),
        SERVICE_TEST(fields_and_messages_from_a_later_release_are_refused),
        SERVICE_TEST(the_hello_comes_first_and_must_share_a_version),
        SERVICE_TEST(broken_frames_end_only_their_own_connection),
        SERVICE_TEST(a_host_buffer_must_be_a_sealed_memfd_of_its_size),
        SERVICE_TEST(a_client_cannot_pile_up_unread_descriptors),
        SERVICE_TEST(a_sequence_and_an_await_run_over_the_socket_alone),
        SERVICE_TEST(a_restored_buffer_must_lie_within_its_descriptor_and_apart_from_others),
        SERVICE_TEST(the_ring_works_as_documented),
        SERVICE_TEST(a_client_that_scribbles_on_its_ring_harms_only_itself),
    };

    return RUN_SERVICE_TESTS(tests, "hello_timeout: 1s\n");
}
