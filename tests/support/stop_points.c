#include "tests/support/stop_points.h"

#include <linux/sockios.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <gemmd/foreign.h>

#include "tests/support/restarts.h"
#include "tests/support/sharing.h"
#include "tests/support/wire_client.h"

#define AMPLE_MS 120000
#define RING_DEPTH 256

static int greet(bool as_admin)
{
    int socket = wire_dial(service.socket.text);

    assert_ok(wire_call(socket, HELLO, with_number(NUMBERS(1, 1), 4, as_admin)).status);
    return socket;
}

static void await_being_read(int socket)
{
    for (int unread; ioctl(socket, SIOCOUTQ, &unread) == 0 && unread > 0;)
        usleep(1000);
}

static void before_hello(void)
{
    int socket = wire_dial(service.socket.text);

    raise(SIGSTOP);
    assert_ok(wire_call(socket, HELLO, NUMBERS(1, 1)).status);
}

static void send_in_two_parts(int socket, unsigned field, struct wire body, size_t first_bytes)
{
    struct wire request = with_message(NUMBERS(1), field, body);
    uint32_t frame[2 + sizeof request.bytes / sizeof(uint32_t)] = {(uint32_t)request.size};
    size_t rest = FRAME_HEADER_BYTES + request.size - first_bytes;

    memcpy(frame + 2, request.bytes, request.size);
    assert_int_equal(send(socket, frame, first_bytes, 0), first_bytes);
    await_being_read(socket);
    raise(SIGSTOP);
    assert_int_equal(send(socket, (char *)frame + first_bytes, rest, 0), rest);
    assert_ok(wire_receive(socket).status);
}

static void amid_hello(void)
{
    send_in_two_parts(wire_dial(service.socket.text), HELLO, NUMBERS(1, 1), FRAME_HEADER_BYTES / 2);
}

static void amid_frame(void)
{
    send_in_two_parts(greet(false), CREATE_QUEUE, NUMBERS(1), FRAME_HEADER_BYTES + 1);
}

/* These may be too long for wire_receive(). */
static void take_reply(int socket, uint64_t id)
{
    struct frame frame = {0};
    struct reason why;

    while (frame_receive(socket, &frame, &why) == FRAME_PARTIAL)
        poll(&(struct pollfd){socket, POLLIN}, 1, -1);

    Gemmd__Reply *reply = gemmd__reply__unpack(NULL, frame.body_bytes, frame.body);
    assert_true(reply && reply->id == id && reply->status == GEMMD_OK);
    gemmd__reply__free_unpacked(reply, NULL);
    frame_clear(&frame);
}

/* The ids end with `last`. */
static void stop_before_reading(int socket, uint64_t last, unsigned count)
{
    assert_int_equal(poll(&(struct pollfd){socket, POLLIN}, 1, -1), 1);
    raise(SIGSTOP);
    for (uint64_t id = last - count + 1; id <= last; id++)
        take_reply(socket, id);
}

/* More than the socket and the daemon together will hold. */
static void with_unread_data(void)
{
    const unsigned count = 6;
    int socket = greet(false);
    uint64_t last = 0;

    assert_ok(wire_call(socket, CREATE_BUFFER, NUMBERS(1, GEMMD_DEVICE_BUFFER, 1 << 20)).status);
    for (unsigned i = 0; i < count; i++)
        last = wire_send(socket, READ, NUMBERS(1, 0, 1 << 20), NULL, 0);
    stop_before_reading(socket, last, count);
}

static void with_unread_descriptors(void)
{
    const unsigned count = 8;
    int socket = greet(false);
    uint64_t last = 0;

    for (unsigned i = 0; i < count; i++)
        last = wire_send(socket, CREATE_QUEUE, NUMBERS(i + 1, true), NULL, 0);
    await_being_read(socket);
    stop_before_reading(socket, last, count);
}

/* These are the supervisor's to send, and more than the socket holds. */
static void with_unread_reports(void)
{
    const unsigned count = 400;
    int socket = greet(true);
    uint64_t last = 0;

    for (unsigned i = 0; i < count; i++)
        last = wire_send(socket, GET_REPORT, EMPTY, NULL, 0);
    stop_before_reading(socket, last, count);
}

struct counting {
    gemmd_queue queue;
    struct tally tally;
    gemmd_ticket last;
    unsigned count;
};

static struct counting prepare_to_count(int64_t recovery_ms)
{
    gemmd_conn own = connect_recovering(&service, recovery_ms);
    struct counting counting = {.tally = make_tally(own)};

    assert_ok(gemmd_queue_create(own, &counting.queue));
    return counting;
}

static void fill_ring(struct counting *counting)
{
    for (; counting->last < RING_DEPTH; counting->count++)
        counting->last = submit_tally(counting->queue, &counting->tally);
}

/* One more shows that the queue still works. */
static void check_count(const struct counting *counting)
{
    gemmd_ticket last = submit_tally(counting->queue, &counting->tally);

    assert_ok(gemmd_wait(counting->queue, last, GEMMD_FOREVER));
    assert_true(*counting->tally.value == (float)(counting->count + 1));
}

static void with_unread_completions(void)
{
    struct counting counting = prepare_to_count(AMPLE_MS);
    struct pollfd finished = {.events = POLLIN};

    assert_ok(gemmd_queue_fd(counting.queue, &finished.fd));
    fill_ring(&counting);
    if (gemmd_poll(counting.queue, counting.last) == GEMMD_PENDING)
        assert_int_equal(poll(&finished, 1, -1), 1);
    raise(SIGSTOP);
    check_count(&counting);
}

static void behind_shut_gate(void)
{
    struct counting counting = prepare_to_count(AMPLE_MS);
    gemmd_gate *gate;

    assert_ok(gemmd_submit_gate(counting.queue, 1, &counting.last));
    fill_ring(&counting);
    raise(SIGSTOP);
    assert_true(*counting.tally.value == 0);
    assert_ok(gemmd_gate_open(counting.queue, &gate));
    __atomic_store_n(gate->opened, 1, __ATOMIC_RELEASE);
    check_count(&counting);
    gemmd_gate_close(gate);
}

static gemmd_status load_after_stop(gemmd_buffer buffer, void *unused)
{
    (void)unused;
    raise(SIGSTOP);
    write_pattern(buffer, 1);
    return GEMMD_OK;
}

static void amid_loading(void)
{
    gemmd_buffer buffer;
    char name[32];

    snprintf(name, sizeof name, "%d", getpid());
    assert_ok(gemmd_buffer_open_or_load(connect_recovering(&service, AMPLE_MS), name, 64,
                                        load_after_stop, NULL, NULL, &buffer));
    assert_pattern(buffer, 64, 1);
}

const struct stop_point stop_points[] = {
    {before_hello},
    {amid_hello},
    {amid_frame},
    {with_unread_data},
    {with_unread_descriptors},
    {with_unread_reports},
    {with_unread_completions, .outlasts_restart = true},
    {behind_shut_gate},
    {amid_loading, .outlasts_restart = true},
};

void stop_around_submitting(void)
{
    struct counting counting = prepare_to_count(AMPLE_MS);

    raise(SIGSTOP);
    fill_ring(&counting);
    raise(SIGSTOP);
    check_count(&counting);
}

void stop_amid_recovery(void)
{
    struct counting counting = prepare_to_count(STOP_RECOVERY_MS);

    raise(SIGSTOP);
    fill_ring(&counting);
    assert_status(gemmd_wait(counting.queue, counting.last, 20), GEMMD_PENDING, "");
    raise(SIGSTOP);
    check_count(&counting);
}

void stop_amid_import(void)
{
    static const char handle[64];
    int socket = greet(false);

    wire_send(socket, IMPORT_BUFFER, with_bytes(NUMBERS(1), 2, handle, sizeof handle), NULL, 0);
    await_being_read(socket);
    raise(SIGSTOP);
    assert_contains((char *)wire_receive(socket).reason.bytes, "open the IPC handle");
}
