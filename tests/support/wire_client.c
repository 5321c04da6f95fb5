#include "tests/support/wire_client.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "tests/support/test.h"

enum wire_type {
    VARINT = 0,
    FIXED64 = 1,
    DELIMITED = 2
};

union fd_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(MAX_PASSED_FDS * sizeof(int))];
};

static void put(struct wire *message, const void *data, size_t size)
{
    assert_true(message->size + size < sizeof message->bytes);
    memcpy(message->bytes + message->size, data, size);
    message->size += size;
}

static void put_varint(struct wire *message, uint64_t value)
{
    for (; value > 127; value >>= 7)
        put(message, &(uint8_t){(uint8_t)(value | 128)}, 1);
    put(message, &(uint8_t){(uint8_t)value}, 1);
}

struct wire with_number(struct wire message, unsigned field, uint64_t value)
{
    put_varint(&message, field << 3 | VARINT);
    put_varint(&message, value);
    return message;
}

struct wire with_double(struct wire message, unsigned field, double value)
{
    put_varint(&message, field << 3 | FIXED64);
    put(&message, &value, sizeof value);
    return message;
}

struct wire with_bytes(struct wire message, unsigned field, const void *data, size_t size)
{
    put_varint(&message, field << 3 | DELIMITED);
    put_varint(&message, size);
    put(&message, data, size);
    return message;
}

struct wire with_message(struct wire message, unsigned field, struct wire inner)
{
    return with_bytes(message, field, inner.bytes, inner.size);
}

struct wire wire_of_numbers(const uint64_t *values, size_t count)
{
    struct wire message = EMPTY;

    for (unsigned i = 0; i < count; i++)
        message = with_number(message, i + 1, values[i]);
    return message;
}

static uint64_t take_varint(const uint8_t **at)
{
    uint64_t value = 0;

    for (int shift = 0;; shift += 7) {
        value |= (uint64_t)(**at & 127) << shift;
        if (!(*(*at)++ & 128))
            return value;
    }
}

/* A varint's value, or a delimited field's length and where it starts. */
static uint64_t find(const struct wire *message, unsigned field, const uint8_t **start)
{
    for (*start = message->bytes; *start < message->bytes + message->size;) {
        uint64_t tag = take_varint(start), value = take_varint(start);

        if (tag >> 3 == field)
            return value;
        if ((tag & 7) == DELIMITED)
            *start += value;
    }
    return 0;
}

uint64_t get_number(const struct wire *message, unsigned field)
{
    return find(message, field, &(const uint8_t *){NULL});
}

struct wire get_bytes(const struct wire *message, unsigned field)
{
    struct wire inner = EMPTY;
    const uint8_t *start;
    size_t size = find(message, field, &start);

    put(&inner, start, size);
    return inner;
}

int wire_dial(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    COPY_TEXT(address.sun_path, path);
    assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    return fd;
}

void wire_send_bytes(int socket, const void *data, size_t size, const int *fds, unsigned fd_count,
                     int flags)
{
    struct iovec part = {(void *)data, size};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    union fd_space space = {.bytes = {0}};

    if (fd_count) {
        space.header = (struct cmsghdr){CMSG_LEN(fd_count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
        memcpy(space.bytes + CMSG_LEN(0), fds, fd_count * sizeof(int));
        message.msg_control = &space;
        message.msg_controllen = CMSG_SPACE(fd_count * sizeof(int));
    }
    assert_int_equal(sendmsg(socket, &message, flags | MSG_NOSIGNAL), size);
}

uint64_t wire_send(int socket, unsigned field, struct wire body, const int *fds, unsigned fd_count)
{
    static uint64_t last_id;
    uint64_t id = ++last_id;
    struct wire request = with_message(NUMBERS(id), field, body);
    uint32_t header[] = {(uint32_t)request.size, fd_count};
    uint8_t frame[sizeof header + sizeof request.bytes];

    memcpy(frame, header, sizeof header);
    memcpy(frame + sizeof header, request.bytes, request.size);
    wire_send_bytes(socket, frame, sizeof header + request.size, fds, fd_count, 0);
    return id;
}

struct wire_reply wire_receive(int socket)
{
    struct wire_reply reply = {0};
    uint32_t header[2];
    struct iovec part = {header, sizeof header};
    union fd_space space = {.bytes = {0}};
    struct msghdr message = {NULL, 0, &part, 1, &space, sizeof space};

    assert_int_equal(recvmsg(socket, &message, MSG_WAITALL), sizeof header);
    assert_true(header[0] < sizeof reply.whole.bytes && header[1] <= 4);
    assert_int_equal(space.header.cmsg_len, header[1] ? CMSG_LEN(header[1] * sizeof(int)) : 0);
    reply.fd_count = header[1];
    memcpy(reply.fds, space.bytes + CMSG_LEN(0), sizeof reply.fds);
    reply.whole.size = header[0];
    assert_int_equal(recv(socket, reply.whole.bytes, header[0], MSG_WAITALL), header[0]);
    reply.id = get_number(&reply.whole, 1);
    reply.status = get_number(&reply.whole, 2);
    reply.reason = get_bytes(&reply.whole, 3);
    return reply;
}

struct wire_reply wire_call(int socket, unsigned field, struct wire body)
{
    uint64_t id = wire_send(socket, field, body, NULL, 0);
    struct wire_reply reply = wire_receive(socket);

    assert_int_equal(reply.id, id);
    return reply;
}
