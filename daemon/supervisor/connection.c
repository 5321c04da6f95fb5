#include "daemon/supervisor/connection.h"

#include <inttypes.h>
#include <stdlib.h>

#include "daemon/base/closer.h"
#include "daemon/base/reply.h"
#include "daemon/supervisor/admin.h"
#include "daemon/supervisor/clients/access.h"
#include "daemon/supervisor/clients/admin_request.h"
#include "daemon/supervisor/clients/user_limits.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/published/restore.h"
#include "daemon/supervisor/workers/assignment.h"
#include "daemon/supervisor/workers/connection_counts.h"
#include "proto/base/printable.h"

enum stage {
    AWAITING_HELLO,
    AWAITING_DEVICE,
    AWAITING_PROOF,
    SERVING_ADMIN
};

struct connection {
    struct channel channel;
    uv_timer_t hello_timer;
    struct list node;
    enum stage stage;
    Control__NewClient new_client;      /* filled in for the worker, as the handshake goes on */
    struct counted_connection *counted; /* NULL once a worker has the connection */
    bool wants_admin;
    char device[48]; /* as the hello names it */
    struct visibility visibility;
    struct gpu_proof proof;
    struct printable_name name;
};

static struct list connections = {&connections, &connections};
static uint64_t last_client_id;

static void refuse_hello(struct connection *connection, gemmd_status status,
                         const struct reason *why)
{
    reply_status(&connection->channel, connection->new_client.hello_id, status, why);
    channel_close(&connection->channel);
}

static void admit_admin(struct connection *connection)
{
    if (!supervisor.ready)
        return;
    connection->stage = SERVING_ADMIN;
    reply_welcome(&connection->channel, connection->new_client.hello_id,
                  connection->new_client.version, NULL, -1);
}

static void hand_over(struct connection *connection, struct worker_slot *slot)
{
    connection_counts_hand_over(connection->counted, slot, connection->new_client.client);
    connection->counted = NULL;
    worker_slot_hand_over(slot, channel_detach(&connection->channel), &connection->new_client);
}

static void on_hello_timeout(uv_timer_t *timer)
{
    struct connection *connection = CONTAINER_OF(timer, struct connection, hello_timer);
    struct reason why;

    reason_set(&why, "no %s came within the hello_timeout of %" PRIu64 " ms",
               connection->stage == AWAITING_PROOF ? "proof" : "hello",
               supervisor.config.hello_timeout_ms);
    reply_and_hang_up(&connection->channel, GEMMD_PROTOCOL, &why);
}

static void await_client(struct connection *connection, enum stage stage)
{
    connection->stage = stage;
    uv_timer_start(&connection->hello_timer, on_hello_timeout, supervisor.config.hello_timeout_ms,
                   0);
}

static void ask_for_proof(struct connection *connection, const struct gpu_node *wanted)
{
    await_client(connection, AWAITING_PROOF);
    gpu_proof_ask(&connection->proof, wanted, &connection->channel,
                  connection->new_client.hello_id);
}

/* Proof is asked only for a device that is ready, since opening an idle NVIDIA GPU's node starts
 * the whole adapter. The device is chosen again after each answer, as the loads may have
 * changed. */
static void try_to_admit(struct connection *connection)
{
    struct reason why;
    struct worker_slot *slot;

    if (connection->stage != AWAITING_DEVICE || connection->channel.closing || restore_is_pending())
        return;
    if (connection->wants_admin) {
        admit_admin(connection);
        return;
    }

    struct gpu_proof *proof = &connection->proof;
    gemmd_status status =
        assign_device(connection->device, &connection->visibility, proof, &slot, &why);
    const struct gpu_node *missing = status == GEMMD_OK ? gpu_proof_missing(proof, slot) : NULL;

    if (status == GEMMD_OK && !missing)
        hand_over(connection, slot);
    else if (missing ||
             assignment_needs_closed_nodes(connection->device, &connection->visibility, proof))
        ask_for_proof(connection, missing);
    else if (status != GEMMD_PENDING)
        refuse_hello(connection, status, &why);
}

static gemmd_status handle_hello(struct connection *connection, const Gemmd__Request *request,
                                 struct reason *why)
{
    if (request->body_case != GEMMD__REQUEST__BODY_HELLO)
        return REFUSE(why, GEMMD_PROTOCOL, "the first message must be a hello");

    const Gemmd__Hello *hello = request->hello;
    if (hello->newest_version < PROTOCOL_OLDEST_VERSION ||
        hello->oldest_version > PROTOCOL_NEWEST_VERSION)
        return REFUSE(why, GEMMD_PROTOCOL,
                      "the client speaks protocol versions %u to %u, but gemmd " GEMMD_RELEASE
                      " speaks %d to %d",
                      hello->oldest_version, hello->newest_version, PROTOCOL_OLDEST_VERSION,
                      PROTOCOL_NEWEST_VERSION);
    if (hello->admin && *hello->device)
        return REFUSE(why, GEMMD_INVALID, "an admin connection names no device");
    if (!hello->admin && is_admin(&supervisor.config, CREDENTIALS_OF(&connection->new_client)))
        TRY(connection_counts_check_room(connection->new_client.uid, connection->counted, why));
    connection->new_client.version =
        (uint32_t)min_u64(hello->newest_version, PROTOCOL_NEWEST_VERSION);
    connection->name = printable_name(hello->name);
    connection->new_client.name = connection->name.text;
    connection->new_client.check_numerics = hello->check_numerics;
    connection->new_client.wants_pidfd = hello->want_pidfd;
    connection->new_client.client = hello->admin ? 0 : ++last_client_id;
    connection->new_client.may_import =
        may_import(&supervisor.config, CREDENTIALS_OF(&connection->new_client));
    connection->proof.is_required =
        must_prove_gpu_access(&supervisor.config, CREDENTIALS_OF(&connection->new_client));
    connection->proof.uid = connection->new_client.uid;
    connection->wants_admin = hello->admin;
    COPY_TEXT(connection->device, hello->device);
    TRY(visibility_of_client(hello, &connection->visibility, why));
    assign_share(&supervisor.config.shares, &connection->new_client);
    limits_fill_in(&connection->new_client);
    return GEMMD_OK;
}

static gemmd_status handle_proof(struct connection *connection, const Gemmd__Request *request,
                                 const struct frame *frame, struct reason *why)
{
    if (request->body_case != GEMMD__REQUEST__BODY_NODE_PROOF)
        return REFUSE(why, GEMMD_PROTOCOL, "a NodeQuery must be answered with a NodeProof");
    TRY(refuse_unknown_fields(&request->base, why));
    return gpu_proof_take(&connection->proof, request->node_proof, frame, why);
}

static void handle_handshake(struct connection *connection, const Gemmd__Request *request,
                             const struct frame *frame)
{
    struct reason why;
    gemmd_status status = connection->stage == AWAITING_HELLO
                              ? handle_hello(connection, request, &why)
                              : handle_proof(connection, request, frame, &why);

    uv_timer_stop(&connection->hello_timer);
    connection->stage = AWAITING_DEVICE;
    connection->new_client.hello_id = request->id;
    if (status == GEMMD_OK)
        try_to_admit(connection);
    else
        refuse_hello(connection, status, &why);
}

static void on_frame(struct channel *channel, struct frame *frame)
{
    struct connection *connection = CONTAINER_OF(channel, struct connection, channel);
    Gemmd__Request *request = request_unpack(channel, frame);
    struct reason why;

    if (!request)
        return;
    if (connection->stage == SERVING_ADMIN) {
        admin_dispatch(channel, request, CREDENTIALS_OF(&connection->new_client));
        return;
    }
    if (connection->stage != AWAITING_DEVICE)
        handle_handshake(connection, request, frame);
    else
        reply_and_hang_up(channel,
                          REFUSE(&why, GEMMD_PROTOCOL, "a client must wait for the welcome"), &why);
    gemmd__request__free_unpacked(request, NULL);
}

static void free_connection(struct connection *connection)
{
    visibility_clear(&connection->visibility);
    free(connection->new_client.groups);
    free(connection);
}

static void on_timer_closed(uv_handle_t *handle)
{
    free_connection(CONTAINER_OF(handle, struct connection, hello_timer));
}

static void on_closed(struct channel *channel)
{
    struct connection *connection = CONTAINER_OF(channel, struct connection, channel);

    list_remove(&connection->node);
    connection_counts_remove(connection->counted);
    admin_requests_detach(channel);
    uv_close((uv_handle_t *)&connection->hello_timer, on_timer_closed);
}

/* This runs before anything is read. An administrator must be able to investigate even at their own
 * limit of connections, so theirs are checked only when the hello shows that they are for a
 * device. */
static gemmd_status accept_user(struct connection *connection, struct reason *why)
{
    const struct credentials *who = CREDENTIALS_OF(&connection->new_client);

    TRY(check_may_connect(&supervisor.config, who, why));
    if (!is_admin(&supervisor.config, who)) {
        TRY(connection_counts_check_room(who->uid, NULL, why));
        TRY(channel_charge_to(&connection->channel, who->uid, why));
    }
    connection->counted = connection_counts_add(who->uid);
    if (!connection->counted)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another connection");
    return GEMMD_OK;
}

void connection_open(int socket)
{
    static const struct channel_handlers handlers = {on_frame, reply_and_hang_up, on_closed};
    struct connection *connection = calloc(1, sizeof *connection);
    struct reason why;

    if (!connection) {
        closer_close_socket(socket, NULL);
        return;
    }
    control__new_client__init(&connection->new_client);
    if (!read_credentials(socket, &connection->new_client) ||
        !channel_open(&connection->channel, &supervisor.loop, socket, &handlers)) {
        free_connection(connection);
        closer_close_socket(socket, NULL);
        return;
    }
    connection->channel.keeps_only_known_fds = true;
    list_append(&connections, &connection->node);
    uv_timer_init(&supervisor.loop, &connection->hello_timer);

    gemmd_status status = accept_user(connection, &why);
    if (status == GEMMD_OK)
        await_client(connection, AWAITING_HELLO);
    else
        reply_and_hang_up(&connection->channel, status, &why);
}

void connections_retry(void)
{
    LIST_FOR_EACH(node, &connections)
        try_to_admit(CONTAINER_OF(node, struct connection, node));
}

void connections_close(void)
{
    LIST_FOR_EACH(node, &connections)
        channel_close(&CONTAINER_OF(node, struct connection, node)->channel);
}
