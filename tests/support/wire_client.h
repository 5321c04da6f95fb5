/* A client written from docs/protocol.md alone. It uses none of the project's protocol code, and
 * no protobuf library, so it fails if the document and the daemon part ways. */
#ifndef TESTS_WIRE_CLIENT_H
#define TESTS_WIRE_CLIENT_H

#include <stddef.h>
#include <stdint.h>

/* A protobuf message. These return it with one more field. */
struct wire {
    size_t size;
    uint8_t bytes[2048];
};

#define EMPTY ((struct wire){0})

struct wire with_number(struct wire message, unsigned field, uint64_t value);
struct wire with_double(struct wire message, unsigned field, double value);
struct wire with_bytes(struct wire message, unsigned field, const void *data, size_t size);
struct wire with_message(struct wire message, unsigned field, struct wire inner);

/* Fields 1, 2, 3 and so on. */
#define NUMBERS(...) \
    wire_of_numbers((const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / 8)
struct wire wire_of_numbers(const uint64_t *values, size_t count);

/* A field that is absent is 0 or empty. What get_bytes() returns ends with a NUL. */
uint64_t get_number(const struct wire *message, unsigned field);
struct wire get_bytes(const struct wire *message, unsigned field);

enum request_field {
    HELLO = 2,
    CREATE_BUFFER,
    CREATE_PLAN,
    CREATE_QUEUE,
    RELEASE,
    SUBMIT,
    WRITE,
    READ,
    GET_REPORT,
    PUBLISH = 18,
    OPEN,
    DROP_CLAIM,
    UNPUBLISH,
    TAKE_LEASE = 23,
    CREATE_SEQUENCE = 40,
    IMPORT_BUFFER,
    RESUME
};

struct wire_reply {
    uint64_t id, status;
    struct wire reason, whole;
    int fds[4];
    unsigned fd_count;
};

int wire_dial(const char *path);

/* As many as Linux lets one message carry. */
#define MAX_PASSED_FDS 253

/* The flags are those of sendmsg(). */
void wire_send_bytes(int socket, const void *data, size_t size, const int *fds, unsigned fd_count,
                     int flags);

/* Returns the request's id. */
uint64_t wire_send(int socket, unsigned field, struct wire body, const int *fds, unsigned fd_count);
struct wire_reply wire_receive(int socket);
struct wire_reply wire_call(int socket, unsigned field, struct wire body);

#endif
