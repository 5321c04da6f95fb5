/* Publishing buffers and opening them. The daemon never holds an answer back: a call that must wait
 * asks again, which leaves the link free for the connection's other threads. */
#include "client-lib/src/published.h"

#include <inttypes.h>

#include "client-lib/src/buffer.h"
#include "client-lib/src/conn.h"
#include "client-lib/src/error.h"
#include "client-lib/src/lease.h"
#include "client-lib/src/missing.h"
#include "proto/base/util.h"
#include "proto/publishing.h"

#define DEFAULT_TIMEOUT_MS 600000
#define FIRST_PAUSE_NS (200 * NS_PER_US)
#define MAX_PAUSE_NS (20 * NS_PER_MS)

static gemmd_status ask_for_handle(struct buffer *buffer, Gemmd__Request *request)
{
    struct answer answer;

    if (buffer->source)
        TRY(object_restore_if_missing(buffer->source));
    TRY(link_call(conn_of(&buffer->object)->link, request, -1, GEMMD__REPLY__BODY_OPENED, &answer));

    const Gemmd__Opened *opened = answer.reply->opened;
    if (!buffer->published_id) {
        buffer->published_id = opened->id;
        buffer->bytes = opened->bytes;
        COPY_TEXT(buffer->description, opened->description);
    }
    buffer->creating_request = NULL;
    buffer->source = NULL;
    if (opened->id)
        lease_move_to_newest(conn_of(&buffer->object), &buffer->lease);
    else /* a claim leaves nothing to restore */
        buffer->object.is_missing_in_worker = buffer->object.is_released = true;
    answer_clear(&answer);
    return GEMMD_OK;
}

/* After a restart its name may mean another buffer, so it is asked for by its ID. */
gemmd_status create_published_in_worker(struct buffer *buffer)
{
    Gemmd__Open open = GEMMD__OPEN__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;

    open.handle = buffer->object.handle;
    open.id = buffer->published_id;
    request.body_case = GEMMD__REQUEST__BODY_OPEN;
    request.open = &open;
    return ask_for_handle(buffer, buffer->creating_request ? buffer->creating_request : &request);
}

static gemmd_status call_for_buffer(struct buffer *buffer, Gemmd__Request *request,
                                    enum resending resending)
{
    buffer->creating_request = request;

    gemmd_status status = conn_create_in_worker(&buffer->object, resending);
    if (status != GEMMD_OK)
        buffer->creating_request = NULL;
    return status;
}

static gemmd_status call_while_pending(struct buffer *buffer, Gemmd__Request *request,
                                       uint32_t timeout_ms)
{
    int64_t deadline = monotonic_ns() + (timeout_ms ? timeout_ms : DEFAULT_TIMEOUT_MS) * NS_PER_MS;

    for (uint64_t pause_ns = FIRST_PAUSE_NS;; pause_ns = min_u64(2 * pause_ns, MAX_PAUSE_NS)) {
        gemmd_status status = call_for_buffer(buffer, request, RESEND_ALWAYS);
        int64_t left_ns = deadline - monotonic_ns();

        if (status != GEMMD_PENDING || left_ns <= 0)
            return status;

        struct timespec pause = timespec_of_ns((int64_t)min_u64(pause_ns, (uint64_t)left_ns));
        nanosleep(&pause, NULL);
    }
}

/* A claim succeeds with no handle. */
static gemmd_status open_by_name(gemmd_conn conn, Gemmd__Open open, uint32_t timeout_ms,
                                 gemmd_buffer *buffer)
{
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    struct object *object;

    TRY(conn_create_object(conn, &buffer_class, &object));
    open.handle = object->handle;
    request.body_case = GEMMD__REQUEST__BODY_OPEN;
    request.open = &open;

    gemmd_status status = call_while_pending((struct buffer *)object, &request, timeout_ms);
    if (status != GEMMD_OK || ((struct buffer *)object)->published_id)
        return conn_finish_object(object, status, &buffer->id);
    object_put(object);
    return GEMMD_OK;
}

gemmd_status gemmd_buffer_open(gemmd_conn conn, const char *name, const gemmd_open_options *options,
                               gemmd_buffer *buffer)
{
    Gemmd__Open open = GEMMD__OPEN__INIT;
    gemmd_open_options chosen = {0};

    REQUIRE(buffer);
    buffer->id = 0;
    if (options)
        TRY(import_struct("gemmd_open_options", options, &chosen, sizeof chosen));
    if (chosen.owner && !chosen.has_owner)
        return FAIL(GEMMD_INVALID, "owner is %u, so has_owner must be set", chosen.owner);
    TRY(check_published_name(name, last_error()));
    open.name = (char *)name;
    open.set_owner_case = chosen.has_owner ? GEMMD__OPEN__SET_OWNER_OWNER : open.set_owner_case;
    open.owner = chosen.owner;
    return open_by_name(conn, open, chosen.timeout_ms, buffer);
}

static gemmd_status read_options(const char *name, const gemmd_publish_options *options,
                                 gemmd_publish_options *chosen)
{
    *chosen = (gemmd_publish_options){0};
    if (options)
        TRY(import_struct("gemmd_publish_options", options, chosen, sizeof *chosen));
    if (!chosen->description)
        chosen->description = "";
    return check_publishing(name, chosen->description, chosen->flags, chosen->audience,
                            last_error());
}

static Gemmd__Publish make_publish_message(const char *name, const gemmd_publish_options *options)
{
    Gemmd__Publish publish = GEMMD__PUBLISH__INIT;

    publish.name = (char *)name;
    publish.flags = options->flags;
    publish.audience = options->audience;
    publish.description = (char *)options->description;
    return publish;
}

static gemmd_status publish_object(struct object *source, Gemmd__Publish *publish,
                                   enum resending resending, gemmd_buffer *published)
{
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    struct object *object;

    TRY(conn_create_object((gemmd_conn){source->owner->handle}, &buffer_class, &object));
    ((struct buffer *)object)->source = source;
    publish->handle = object->handle;
    publish->source = source->handle;
    request.body_case = GEMMD__REQUEST__BODY_PUBLISH;
    request.publish = publish;

    gemmd_status status = call_for_buffer((struct buffer *)object, &request, resending);
    return conn_finish_object(object, status, &published->id);
}

static gemmd_status publish_copy(gemmd_buffer source, Gemmd__Publish publish,
                                 enum resending resending, gemmd_buffer *published)
{
    struct object *object;

    TRY(object_get(&buffer_class, source.id, &object));

    gemmd_status status = publish_object(object, &publish, resending, published);
    object_put(object);
    return status;
}

gemmd_status gemmd_buffer_publish(gemmd_buffer source, const char *name,
                                  const gemmd_publish_options *options, gemmd_buffer *published)
{
    gemmd_publish_options chosen;

    REQUIRE(published);
    published->id = 0;
    TRY(read_options(name, options, &chosen));
    return publish_copy(source, make_publish_message(name, &chosen), RESEND_IF_UNREAD, published);
}

gemmd_status publish_pack(gemmd_buffer source, uint64_t bytes, gemmd_buffer *pack)
{
    Gemmd__Publish publish = GEMMD__PUBLISH__INIT;

    publish.set_pack_bytes_case = GEMMD__PUBLISH__SET_PACK_BYTES_PACK_BYTES;
    publish.pack_bytes = bytes;
    return publish_copy(source, publish, RESEND_ALWAYS, pack);
}

gemmd_status tell_at_most_once(gemmd_conn conn, Gemmd__Request *request)
{
    struct object *object;
    struct answer answer;

    TRY(object_get(&conn_class, conn.id, &object));

    gemmd_status status = conn_call((struct conn *)object, request, RESEND_IF_UNREAD,
                                    GEMMD__REPLY__BODY__NOT_SET, &answer);
    answer_clear(&answer);
    object_put(object);
    return status;
}

gemmd_status gemmd_buffer_unpublish(gemmd_conn conn, const char *name)
{
    Gemmd__Unpublish unpublish = GEMMD__UNPUBLISH__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;

    TRY(check_published_name(name, last_error()));
    unpublish.name = (char *)name;
    request.body_case = GEMMD__REQUEST__BODY_UNPUBLISH;
    request.unpublish = &unpublish;
    return tell_at_most_once(conn, &request);
}

static void drop_claim(gemmd_conn conn, const char *name)
{
    Gemmd__DropClaim drop = GEMMD__DROP_CLAIM__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;

    drop.name = (char *)name;
    request.body_case = GEMMD__REQUEST__BODY_DROP_CLAIM;
    request.drop_claim = &drop;
    tell_at_most_once(conn, &request);
}

struct loading {
    const char *name;
    uint64_t bytes;
    gemmd_loader load;
    void *context;
    gemmd_publish_options options;
};

/* A loader that failed in the library has left a sentence that is worth keeping. */
static gemmd_status run_loader(const struct loading *loading, gemmd_buffer draft)
{
    *last_error()->text = '\0';

    gemmd_status status = loading->load(draft, loading->context);
    if (status == GEMMD_OK)
        return GEMMD_OK;
    return FAIL(status, "the loader of \"%.100s\" failed: %s", loading->name,
                *gemmd_last_error() ? gemmd_last_error() : gemmd_status_name(status));
}

/* A claim ends with its worker, and when its name is removed, so another thread or client may have
 * taken the name since. That is no failure, but leaves no handle. It also makes a second try after
 * a lost reply harmless. */
static gemmd_status publish_unless_taken(const struct loading *loading, gemmd_buffer draft,
                                         gemmd_buffer *buffer)
{
    gemmd_status status = publish_copy(
        draft, make_publish_message(loading->name, &loading->options), RESEND_ALWAYS, buffer);

    return status == GEMMD_PENDING || status == GEMMD_INVALID ? GEMMD_OK : status;
}

static gemmd_status load_and_publish(gemmd_conn conn, const struct loading *loading,
                                     gemmd_buffer *buffer)
{
    gemmd_buffer draft;
    gemmd_status status = gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, loading->bytes, &draft);

    if (status == GEMMD_OK)
        status = run_loader(loading, draft);
    if (status == GEMMD_OK)
        status = publish_unless_taken(loading, draft, buffer);

    struct reason cause = *last_error();
    gemmd_buffer_destroy(draft);
    if (status != GEMMD_OK)
        drop_claim(conn, loading->name);
    *last_error() = cause;
    return status;
}

static gemmd_status check_size(const struct loading *loading, gemmd_buffer *buffer)
{
    gemmd_buffer_info info = {.struct_size = sizeof info};

    TRY(gemmd_buffer_get_info(*buffer, &info));
    if (info.bytes == loading->bytes)
        return GEMMD_OK;
    gemmd_buffer_destroy(*buffer);
    buffer->id = 0;
    return FAIL(GEMMD_INVALID, "bytes is %" PRIu64 " but \"%s\" is published with %" PRIu64,
                loading->bytes, loading->name, info.bytes);
}

gemmd_status gemmd_buffer_open_or_load(gemmd_conn conn, const char *name, uint64_t bytes,
                                       gemmd_loader load, void *context,
                                       const gemmd_publish_options *options, gemmd_buffer *buffer)
{
    struct loading loading = {name, bytes, load, context};
    Gemmd__Open open = GEMMD__OPEN__INIT;

    REQUIRE(buffer);
    buffer->id = 0;
    REQUIRE(load);
    TRY(read_options(name, options, &loading.options));
    if (loading.options.flags & GEMMD_PUBLISH_REPLACE)
        return FAIL(GEMMD_INVALID, "GEMMD_PUBLISH_REPLACE is for gemmd_buffer_publish()");
    open.name = (char *)name;
    open.or_claim = true;
    open.audience = loading.options.audience;
    while (!buffer->id) {
        TRY(open_by_name(conn, open, loading.options.timeout_ms, buffer));
        if (!buffer->id)
            TRY(load_and_publish(conn, &loading, buffer));
    }
    return check_size(&loading, buffer);
}
