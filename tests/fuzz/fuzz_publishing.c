/* What four connections of two users ask about published buffers, as the supervisor decides it. The
 * input is a series of steps: a byte that picks the connection, a byte of length, and a request.
 * A Release closes a handle to the buffer of that ID, a Hello ends the connection, and a Resume
 * ends the worker. IDs count up from 1, so that requests can name them. */
#include <fcntl.h>
#include <unistd.h>

#include "daemon/supervisor/clients/user_limits.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/published/readers.h"
#include "daemon/supervisor/published/requests.h"
#include "daemon/supervisor/workers/devices.h"
#include "daemon/worker/session/publish_messages.h"
#include "tests/fuzz/fuzz.h"

#define CONNECTIONS 4
#define MAX_IDS 2048
#define SOURCE_BYTES 4096

static struct connection {
    uint64_t client;
    uint32_t uid;
    int lease;
    unsigned handles[MAX_IDS];
} connections[CONNECTIONS], *requester;

static uint64_t last_id, last_client;
static gemmd_status last_status;

gemmd_status __wrap_draw_published_id(uint64_t *id, struct reason *why);
void __wrap_child_send(struct child *child, const Control__ToWorker *message, int fd);

gemmd_status __wrap_draw_published_id(uint64_t *id, struct reason *why)
{
    *id = ++last_id;
    return *id < MAX_IDS ? GEMMD_OK : REFUSE(why, GEMMD_NO_MEMORY, "no more IDs");
}

static void check_opened(const Gemmd__Opened *opened, const Control__BufferLocation *place)
{
    struct publication *publication = publication_with_id(opened->id);

    REQUIRE(publication && publication->state != PREPARING);
    REQUIRE(publication->uid == requester->uid || publication->audience == GEMMD_FOR_EVERYONE);
    REQUIRE(backing_publication(publication)->uid == publication->uid);
    REQUIRE(place->offset <= place->memory_bytes &&
            opened->bytes <= place->memory_bytes - place->offset);
}

/* Takes the reply, as the worker would. */
void __wrap_child_send(struct child *child, const Control__ToWorker *message, int fd)
{
    (void)child;
    last_status = (gemmd_status)message->publication_reply->status;
    if (message->location) {
        check_opened(message->publication_reply->opened, message->location);
        requester->handles[message->publication_reply->opened->id]++;
    }
    if (!message->location && last_status == GEMMD_OK && fd >= 0) {
        if (requester->lease >= 0)
            close(requester->lease);
        requester->lease = fd;
    } else if (fd >= 0) {
        close(fd);
    }
}

static void send_publication_request(Gemmd__Request *request)
{
    Control__PublicationRequest publication_request = CONTROL__PUBLICATION_REQUEST__INIT;
    bool publishes = request->body_case == GEMMD__REQUEST__BODY_PUBLISH;
    struct reason why;

    if (check_published_request(request, &why) != GEMMD_OK ||
        (publishes && draw_published_id(&publication_request.id, &why) != GEMMD_OK))
        return;
    publication_request.request = request;
    publication_request.client = requester->client;
    publication_request.uid = publication_request.gid = requester->uid;
    publication_request.bytes = publishes ? SOURCE_BYTES : 0;

    int fd = publishes ? open("/dev/null", O_RDONLY | O_CLOEXEC) : -1;
    published_on_request(devices.slots, &publication_request, &fd);
    if (fd >= 0)
        close(fd);
    if (publishes && last_status == GEMMD_OK)
        requester->handles[publication_request.id]++;
}

static void close_handle(uint64_t id)
{
    if (id >= MAX_IDS || !requester->handles[id])
        return;
    requester->handles[id]--;
    readers_close_handle(requester->client, id);
}

/* It keeps its lease until it takes the next. */
static void reconnect(struct connection *connection)
{
    readers_forget_client(connection->client);
    *connection = (struct connection){++last_client, connection->uid, connection->lease};
}

static void take_step(Gemmd__Request *request)
{
    switch (request->body_case) {
    case GEMMD__REQUEST__BODY_RELEASE:
        close_handle(request->release->handle);
        break;
    case GEMMD__REQUEST__BODY_HELLO:
        reconnect(requester);
        break;
    case GEMMD__REQUEST__BODY_RESUME:
        readers_forget_worker(devices.slots);
        publications_forget_worker(devices.slots);
        for (size_t i = 0; i < CONNECTIONS; i++)
            reconnect(&connections[i]);
        break;
    default:
        send_publication_request(request);
    }
    uv_run(&supervisor.loop, UV_RUN_NOWAIT);
}

static void do_nothing(uv_check_t *check)
{
    (void)check;
}

/* The loop looks at its descriptors only while it has a handle that keeps it alive. */
static void become_supervisor(void)
{
    static struct counters counters;
    static uv_check_t alive;
    struct reason why;

    if (devices.count)
        return;
    devices.slots[devices.count++] = (struct worker_slot){.name = "cpu", .counters = &counters};
    supervisor.config.connections_per_user = CONNECTIONS;
    REQUIRE(uv_loop_init(&supervisor.loop) == 0 && limits_open(&why) == GEMMD_OK);
    uv_check_init(&supervisor.loop, &alive);
    uv_check_start(&alive, do_nothing);
}

static void expire_timer(uv_handle_t *handle, void *unused)
{
    uv_timer_t *timer = (uv_timer_t *)handle;

    (void)unused;
    if (handle->type == UV_TIMER && uv_is_active(handle))
        uv_timer_start(timer, timer->timer_cb, 0, 0);
}

/* Once its readers have gone and its names are removed, nothing may be left. */
static void check_all_ends(void)
{
    for (size_t i = 0; i < CONNECTIONS; i++) {
        reconnect(&connections[i]);
        if (connections[i].lease >= 0)
            close(connections[i].lease);
    }
    uv_walk(&supervisor.loop, expire_timer, NULL);
    uv_run(&supervisor.loop, UV_RUN_NOWAIT);
    while (!list_is_empty(&publications)) {
        struct publication *last = PUBLICATION_AT(publications.previous);

        REQUIRE(last->state == KEPT && list_is_empty(&last->refs));
        publication_withdraw(last);
    }
    REQUIRE(devices.slots->counters->published_bytes == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    become_supervisor();
    last_id = 0;
    for (uint32_t i = 0; i < CONNECTIONS; i++)
        connections[i] = (struct connection){++last_client, 61001 + i / 2, -1};
    for (size_t at = 0; at + 2 <= size && at + 2 + data[at + 1] <= size; at += 2 + data[at + 1]) {
        Gemmd__Request *request = gemmd__request__unpack(NULL, data[at + 1], data + at + 2);

        requester = &connections[data[at] % CONNECTIONS];
        if (request) {
            take_step(request);
            gemmd__request__free_unpacked(request, NULL);
        }
    }
    check_all_ends();
    return 0;
}
