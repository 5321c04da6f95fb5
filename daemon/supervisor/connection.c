#include "daemon/supervisor/connection.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/base/reply.h"
#include "daemon/supervisor/admin.h"
#include "daemon/supervisor/clients/access.h"
#include "daemon/supervisor/clients/admin_request.h"
#include "daemon/supervisor/clients/user_limits.h"
#include "daemon/supervisor/published/store_index.h"
#include "daemon/supervisor/supervisor.h"
#include "daemon/supervisor/workers/assignment.h"
#include "daemon/supervisor/workers/connection_counts.h"
#include "proto/printable.h"

enum stage {
    AWAITING_HELLO,
    AWAITING_DEVICE,
    AWAITING_PROOF,
    ADMINISTERING
};

struct visitor {
    struct channel channel;
    uv_timer_t hello_timer;
    struct list node;
    enum stage stage;
    Control__NewClient adopt;
    struct seat *seat; /* NULL once a worker has the connection */
    bool wants_admin;
    char device[48];
    struct visibility visibility;
    struct gpu_proof proof;
    struct printable_name name;
};

static struct list visitors = {&visitors, &visitors};
static uint64_t last_client_id;

static void refuse_hello(struct visitor *visitor, gemmd_status status, const struct reason *why)
{
    reply_status(&visitor->channel, visitor->adopt.hello_id, status, why);
    channel_close(&visitor->channel);
}

static void admit_admin(struct visitor *visitor)
{
    if (!supervisor.ready)
        return;
    visitor->stage = ADMINISTERING;
    reply_welcome(&visitor->channel, visitor->adopt.hello_id, visitor->adopt.version, NULL);
}

static void hand_over(struct visitor *visitor, struct post *post)
{
    seat_move(visitor->seat, post, visitor->adopt.client);
    visitor->seat = NULL;
    post_hand_over(post, channel_detach(&visitor->channel), &visitor->adopt);
}

static void on_silence(uv_timer_t *timer)
{
    struct visitor *visitor = CONTAINER_OF(timer, struct visitor, hello_timer);
    struct reason why;

    reason_set(&why, "no %s came within the hello_timeout of %" PRIu64 " ms",
               visitor->stage == AWAITING_PROOF ? "proof" : "hello",
               supervisor.config.hello_timeout_ms);
    reply_and_hang_up(&visitor->channel, GEMMD_PROTOCOL, &why);
}

static void await_client(struct visitor *visitor, enum stage stage)
{
    visitor->stage = stage;
    uv_timer_start(&visitor->hello_timer, on_silence, supervisor.config.hello_timeout_ms, 0);
}

static void ask_for_proof(struct visitor *visitor, const struct gpu_node *wanted)
{
    await_client(visitor, AWAITING_PROOF);
    gpu_proof_ask(&visitor->proof, wanted, &visitor->channel, visitor->adopt.hello_id);
}

/* Only a ready device's node is asked for, since opening an idle NVIDIA GPU starts the whole
 * adapter. The choice is made afresh after each answer, as the loads may have changed. */
static void try_to_admit(struct visitor *visitor)
{
    struct reason why;
    struct post *post;

    if (visitor->stage != AWAITING_DEVICE || visitor->channel.closing || deposit_is_pending())
        return;
    if (visitor->wants_admin) {
        admit_admin(visitor);
        return;
    }

    struct gpu_proof *proof = &visitor->proof;
    gemmd_status status = assign_device(visitor->device, &visitor->visibility, proof, &post, &why);
    const struct gpu_node *missing = status == GEMMD_OK ? gpu_proof_missing(proof, post) : NULL;

    if (status == GEMMD_OK && !missing)
        hand_over(visitor, post);
    else if (missing || assignment_needs_closed_nodes(visitor->device, &visitor->visibility, proof))
        ask_for_proof(visitor, missing);
    else if (status != GEMMD_PENDING)
        refuse_hello(visitor, status, &why);
}

static gemmd_status take_hello(struct visitor *visitor, const Gemmd__Request *request,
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
    if (!hello->admin && is_admin(&supervisor.config, CREDENTIALS_OF(&visitor->adopt)))
        TRY(seats_check_room(visitor->adopt.uid, visitor->seat, why));
    visitor->adopt.version = (uint32_t)min_u64(hello->newest_version, PROTOCOL_NEWEST_VERSION);
    visitor->name = printable_name(hello->name);
    visitor->adopt.name = visitor->name.text;
    visitor->adopt.check_numerics = hello->check_numerics;
    visitor->adopt.client = hello->admin ? 0 : ++last_client_id;
    visitor->adopt.may_import = may_import(&supervisor.config, CREDENTIALS_OF(&visitor->adopt));
    visitor->proof.is_required =
        must_prove_gpu_access(&supervisor.config, CREDENTIALS_OF(&visitor->adopt));
    visitor->proof.uid = visitor->adopt.uid;
    visitor->wants_admin = hello->admin;
    COPY_TEXT(visitor->device, hello->device);
    TRY(visibility_of_client(hello, &visitor->visibility, why));
    grant_share(&supervisor.config.shares, &visitor->adopt);
    limits_grant(&visitor->adopt);
    return GEMMD_OK;
}

static gemmd_status take_proof(struct visitor *visitor, const Gemmd__Request *request,
                               const struct frame *frame, struct reason *why)
{
    if (request->body_case != GEMMD__REQUEST__BODY_NODE_PROOF)
        return REFUSE(why, GEMMD_PROTOCOL, "a NodeQuery must be answered with a NodeProof");
    TRY(refuse_unknown_fields(&request->base, why));
    return gpu_proof_take(&visitor->proof, request->node_proof, frame, why);
}

static void greet(struct visitor *visitor, const Gemmd__Request *request, const struct frame *frame)
{
    struct reason why;
    gemmd_status status = visitor->stage == AWAITING_HELLO
                              ? take_hello(visitor, request, &why)
                              : take_proof(visitor, request, frame, &why);

    uv_timer_stop(&visitor->hello_timer);
    visitor->stage = AWAITING_DEVICE;
    visitor->adopt.hello_id = request->id;
    if (status == GEMMD_OK)
        try_to_admit(visitor);
    else
        refuse_hello(visitor, status, &why);
}

static void on_frame(struct channel *channel, struct frame *frame)
{
    struct visitor *visitor = CONTAINER_OF(channel, struct visitor, channel);
    Gemmd__Request *request = request_unpack(channel, frame);
    struct reason why;

    if (!request)
        return;
    if (visitor->stage == ADMINISTERING) {
        admin_take(channel, request, CREDENTIALS_OF(&visitor->adopt));
        return;
    }
    if (visitor->stage != AWAITING_DEVICE)
        greet(visitor, request, frame);
    else
        reply_and_hang_up(channel,
                          REFUSE(&why, GEMMD_PROTOCOL, "a client must wait for the welcome"), &why);
    gemmd__request__free_unpacked(request, NULL);
}

static void free_visitor(struct visitor *visitor)
{
    visibility_clear(&visitor->visibility);
    free(visitor->adopt.groups);
    free(visitor);
}

static void on_timer_closed(uv_handle_t *handle)
{
    free_visitor(CONTAINER_OF(handle, struct visitor, hello_timer));
}

static void on_closed(struct channel *channel)
{
    struct visitor *visitor = CONTAINER_OF(channel, struct visitor, channel);

    list_remove(&visitor->node);
    seat_free(visitor->seat);
    errands_abandon(channel);
    uv_close((uv_handle_t *)&visitor->hello_timer, on_timer_closed);
}

/* Before anything is read. An administrator must be able to see who has taken all their
 * connections, so theirs are counted only when the hello shows that they are for a device. */
static gemmd_status let_in(struct visitor *visitor, struct reason *why)
{
    const struct credentials *who = CREDENTIALS_OF(&visitor->adopt);

    TRY(check_may_connect(&supervisor.config, who, why));
    if (!is_admin(&supervisor.config, who)) {
        TRY(seats_check_room(who->uid, NULL, why));
        TRY(channel_charge_to(&visitor->channel, who->uid, why));
    }
    visitor->seat = seat_take(who->uid);
    if (!visitor->seat)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another connection");
    return GEMMD_OK;
}

void visitor_open(int socket)
{
    static const struct channel_handlers handlers = {on_frame, reply_to_broken_frame, on_closed};
    struct visitor *visitor = calloc(1, sizeof *visitor);
    struct reason why;

    if (!visitor) {
        close(socket);
        return;
    }
    control__new_client__init(&visitor->adopt);
    if (!read_credentials(socket, &visitor->adopt) ||
        !channel_open(&visitor->channel, &supervisor.loop, socket, &handlers)) {
        free_visitor(visitor);
        close(socket);
        return;
    }
    list_append(&visitors, &visitor->node);
    uv_timer_init(&supervisor.loop, &visitor->hello_timer);

    gemmd_status status = let_in(visitor, &why);
    if (status == GEMMD_OK)
        await_client(visitor, AWAITING_HELLO);
    else
        reply_and_hang_up(&visitor->channel, status, &why);
}

void visitors_retry(void)
{
    LIST_FOR_EACH(node, &visitors)
        try_to_admit(CONTAINER_OF(node, struct visitor, node));
}

void visitors_close(void)
{
    LIST_FOR_EACH(node, &visitors)
        channel_close(&CONTAINER_OF(node, struct visitor, node)->channel);
}
