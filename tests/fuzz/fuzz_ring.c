/* A ring: 8 bytes that say how far its tail is past its head, and then its entries. The submits
 * that pass run, on buffers whose ends the sanitizer guards. Handles 1 to 3 are buffers, of which
 * the last is read-only, and the plans follow. */
#include <unistd.h>

#include "daemon/worker/requests/queue.h"
#include "proto/problem_wire.h"
#include "tests/fuzz/fuzz.h"

#define BUFFER_COUNT 3
#define BUFFER_BYTES 2048
#define HEAD (RING_BYTES - 64) /* so that entries wrap */

static const char *const problems[] = {
    "matmul m=8 n=6 k=4 type=f32 batch=2 a.batch_stride=32 d.batch_stride=48",
    "matmul m=5 n=7 k=32 type=f4 trans_a=T d.type=f16",
    "softmax m=9 n=4 type=f16",
    "layernorm m=9 n=4 type=bf16",
    "amax m=9 n=4 type=f32",
};

static const struct binding *bindings_of_buffers(void)
{
    static struct binding bindings[BUFFER_COUNT];

    for (size_t i = 0; i < BUFFER_COUNT && !bindings[i].buffer_address; i++)
        bindings[i] = (struct binding){(uintptr_t)calloc(BUFFER_BYTES, 1), BUFFER_BYTES,
                                       .is_read_only = i + 1 == BUFFER_COUNT};
    return bindings;
}

static struct object *make_plan(const char *text)
{
    Gemmd__CreatePlan create = GEMMD__CREATE_PLAN__INIT;
    gemmd_problem problem;
    struct problem_key key;
    struct wire_problem wire;
    struct reason why;
    struct plan *plan;

    REQUIRE(key_from_text(text, &key, &why) == GEMMD_OK);
    key_problem(&key, &problem);
    problem_to_wire(&problem, &wire);
    create.problem = &wire.message;
    REQUIRE(plan_create(account_of(0), &create, &plan, &why) == GEMMD_OK);
    return &plan->object;
}

static struct client *make_client(void)
{
    static struct buffer buffers[BUFFER_COUNT];
    const struct binding *bindings = bindings_of_buffers();
    struct client *client = client_create(user_of(0));
    uint64_t handle = 0;

    become_cpu_worker();
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        buffers[i] = (struct buffer){.client = client,
                                     .address = bindings[i].buffer_address,
                                     .bytes = BUFFER_BYTES,
                                     .is_read_only = bindings[i].is_read_only};
        object_init(&buffers[i].object, &buffer_class);
        client_add(client, ++handle, &buffers[i].object);
    }
    for (size_t i = 0; i < COUNT_OF(problems); i++)
        client_add(client, ++handle, make_plan(problems[i]));
    return client;
}

static bool may_be_reached(const struct operand *operand, bool is_output)
{
    const struct binding *bindings = bindings_of_buffers();

    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        uint64_t offset = operand->tensor.address - bindings[i].buffer_address;

        if (offset <= BUFFER_BYTES && operand->extent_bytes <= BUFFER_BYTES - offset)
            return !(is_output && bindings[i].is_read_only);
    }
    return false;
}

static void run_request(struct request *request)
{
    static struct call calls[GEMMD_MAX_GROUP];
    struct call *first;

    if (request->kind != RING_SUBMIT || request->status != GEMMD_OK ||
        request_bind(request, calls, &first) != GEMMD_OK || !first)
        return;
    for (const struct call *call = first; call; call = call->next) {
        FOR_EACH_ROLE_IN(role, call->roles)
            REQUIRE(!call->operands[role].extent_bytes ||
                    may_be_reached(&call->operands[role], call->output_roles & ROLE_BIT(role)));
    }
    run_on_cpu(first);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct client *client;
    Gemmd__CreateQueue create = GEMMD__CREATE_QUEUE__INIT;
    struct queue *queue;
    struct reason why;
    uint64_t ahead;
    int fds[2] = {-1, -1};

    if (size < sizeof ahead || size > RING_BYTES)
        return 0;
    client = client ? client : make_client();
    client->gone = false;
    create.ring = true;
    REQUIRE(queue_create(client, &create, fds, &queue, &why) == GEMMD_OK);
    memcpy(&ahead, data, sizeof ahead);
    ring_put(queue->ring, RING_BYTES, HEAD, data + sizeof ahead, size - sizeof ahead);
    queue->ring_read_position = HEAD;
    queue->ring->tail = HEAD + ahead;
    queue_take_from_ring(queue, 0);
    REQUIRE(client->gone || queue->ring_read_position == HEAD + ahead);
    for (struct list *node; (node = list_take(&queue->queued_requests));) {
        run_request(CONTAINER_OF(node, struct request, node));
        request_free(CONTAINER_OF(node, struct request, node));
    }
    object_drop(&queue->object);
    close(fds[0]);
    close(fds[1]);
    return 0;
}
