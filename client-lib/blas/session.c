#include "client-lib/blas/session.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include "client-lib/blas/settings.h"
#include "client-lib/blas/tally.h"
#include "proto/base/reason.h"
#include "proto/base/util.h"

#define CONNECT_TIMEOUT_MS 2000
#define FIRST_PAUSE_NS NS_PER_S
#define LONGEST_PAUSE_NS (60 * NS_PER_S)

/* A larger scratch buffer is given back after its call, which was long enough to pay for that. */
#define LEAST_SCRATCH_BYTES (UINT64_C(1) << 20)
#define MAX_KEPT_BYTES (UINT64_C(128) << 20)

static struct state {
    pthread_mutex_t lock;
    struct session session;
    int64_t pause_ns, next_try_ns;
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The thread that held the lock may not exist in the child, and its handles are void there. */
static void start_afresh(void)
{
    state = (struct state){.lock = PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, start_afresh);
}

static int64_t copier_count(void)
{
    cpu_set_t cpus;

    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return MAX_COPIERS;
    return (int64_t)min_u64(MAX_COPIERS, (uint64_t)CPU_COUNT(&cpus));
}

static gemmd_status make_window(struct session *session)
{
    void *data;

    session->copiers = copier_count();

    uint64_t bytes = (uint64_t)(session->copiers * SLOT_BYTES);
    TRY(gemmd_buffer_create(session->conn, GEMMD_HOST_BUFFER, bytes, &session->window));
    TRY(gemmd_buffer_data(session->window, &data));
    madvise(data, bytes, MADV_DONTFORK);
    session->window_data = data;
    return GEMMD_OK;
}

/* What went wrong, or NULL. No call waits for a restart, since the program's own BLAS is there. */
static const char *open_session(struct session *session)
{
    gemmd_connect_options options = {sizeof options, CONNECT_TIMEOUT_MS,
                                     .recovery_ms = GEMMD_NO_RECOVERY};
    gemmd_device_info device = {sizeof device};

    if (gemmd_connect(&options, &session->conn) || gemmd_get_device(session->conn, &device))
        return gemmd_last_error();
    if (strcmp(device.runtime, "cpu") == 0 && !settings()->accepts_cpu)
        return "the daemon's device is the CPU, which gets calls only if " MIN_FLOPS_VARIABLE
               " is 0";
    return make_window(session) ? gemmd_last_error() : NULL;
}

static void close_and_pause(void)
{
    if (state.session.conn.id)
        gemmd_disconnect(state.session.conn);
    state.session = (struct session){0};
    state.pause_ns = state.pause_ns ? 2 * state.pause_ns : FIRST_PAUSE_NS;
    if (state.pause_ns > LONGEST_PAUSE_NS)
        state.pause_ns = LONGEST_PAUSE_NS;
    state.next_try_ns = monotonic_ns() + state.pause_ns;
}

struct session *session_enter(void)
{
    pthread_mutex_lock(&state.lock);
    if (!state.session.conn.id && monotonic_ns() >= state.next_try_ns) {
        const char *trouble = open_session(&state.session);

        if (trouble) {
            tally_explain(trouble);
            close_and_pause();
        }
    }
    if (state.session.conn.id)
        return &state.session;
    pthread_mutex_unlock(&state.lock);
    return NULL;
}

static void drop_scratch(struct session *session)
{
    if (session->scratch_bytes)
        gemmd_buffer_destroy(session->scratch);
    session->scratch_bytes = 0;
}

gemmd_status session_reserve(struct session *session, uint64_t bytes)
{
    if (bytes <= session->scratch_bytes)
        return GEMMD_OK;
    drop_scratch(session);
    bytes = round_up(bytes, LEAST_SCRATCH_BYTES);
    TRY(gemmd_buffer_create(session->conn, GEMMD_DEVICE_BUFFER, bytes, &session->scratch));
    session->scratch_bytes = bytes;
    return GEMMD_OK;
}

void session_leave(struct session *session, bool has_failed)
{
    if (has_failed)
        close_and_pause();
    else
        state.pause_ns = 0;
    if (session->scratch_bytes > MAX_KEPT_BYTES)
        drop_scratch(session);
    pthread_mutex_unlock(&state.lock);
}
