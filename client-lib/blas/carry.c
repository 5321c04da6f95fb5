#include "client-lib/blas/carry.h"

#include <pthread.h>
#include <signal.h>

#include "client-lib/blas/tally.h"
#include "proto/util.h"

#define COLUMN_ALIGNMENT 16

/* So that even a matrix that would fit a few slots keeps every porter busy. */
#define LEAST_LOAD_BYTES (INT64_C(512) << 10)

struct haul {
    const struct session *session;
    const struct cargo *cargo;
    bool is_to_device;
    int64_t column_bytes, load_columns;
    _Atomic int64_t next_column;
    atomic_bool has_failed;
};

struct porter {
    struct haul *haul;
    uint64_t slot; /* its offset in the window */
    pthread_t thread;
    struct range dropped;
};

int64_t device_ld(gemmd_type type, int64_t rows)
{
    return (int64_t)round_up((uint64_t)rows, (uint64_t)(COLUMN_ALIGNMENT / element_bytes(type)));
}

static struct range rows_in_part(const struct cargo *cargo, int64_t column)
{
    if (cargo->part == UPPER)
        return (struct range){0, column + 1};
    if (cargo->part == LOWER)
        return (struct range){column, cargo->rows - column};
    return (struct range){0, cargo->rows};
}

static void copy_columns(const struct porter *porter, struct range columns)
{
    const struct haul *haul = porter->haul;
    const struct cargo *cargo = haul->cargo;
    int64_t size = element_bytes(cargo->type);
    char *staged = haul->session->window_data + porter->slot;

    for (int64_t j = columns.first; j < columns.first + columns.count; j++) {
        struct range rows = rows_in_part(cargo, j);
        char *own = cargo->data + j * cargo->ld * size;
        char *to = haul->is_to_device ? staged : own, *from = haul->is_to_device ? own : staged;

        memcpy(to + rows.first * size, from + rows.first * size, (size_t)(rows.count * size));
        if (cargo->has_real_diagonal)
            memset(to + j * size + size / 2, 0, (size_t)size / 2);
        staged += haul->column_bytes;
    }
}

static bool cross_bus(const struct porter *porter, struct range columns)
{
    static const gemmd_problem copy = {sizeof copy, GEMMD_OP_COPY, .n = SLOT_BYTES};
    const struct haul *haul = porter->haul;
    const struct session *session = haul->session;
    gemmd_arg args[] = {
        gemmd_operand_arg(haul->is_to_device ? GEMMD_ROLE_X : GEMMD_ROLE_Y, session->window,
                          porter->slot),
        gemmd_operand_arg(haul->is_to_device ? GEMMD_ROLE_Y : GEMMD_ROLE_X, session->scratch,
                          haul->cargo->offset + (uint64_t)(columns.first * haul->column_bytes)),
        gemmd_size_arg(GEMMD_SIZE_N, (uint64_t)(columns.count * haul->column_bytes)),
    };

    if (gemmd_run(session->conn, &copy, args, COUNT_OF(args)) == GEMMD_OK)
        return true;
    tally_explain(gemmd_last_error());
    return false;
}

/* Up to `most` of the columns that nobody has taken. */
static struct range take_columns(struct haul *haul, int64_t most)
{
    int64_t first = atomic_fetch_add(&haul->next_column, most), left = haul->cargo->columns - first;

    return (struct range){first, left < most ? left : most};
}

static void *work(void *context)
{
    struct porter *porter = context;
    struct haul *haul = porter->haul;
    struct range load;

    while (!haul->has_failed && (load = take_columns(haul, haul->load_columns)).count > 0) {
        if (haul->is_to_device)
            copy_columns(porter, load);
        if (!cross_bus(porter, load)) {
            porter->dropped = load;
            haul->has_failed = true;
        } else if (!haul->is_to_device) {
            copy_columns(porter, load);
        }
    }
    return NULL;
}

/* The program's signals belong to its own threads, but a fault must reach its handler. */
static bool start_porter(struct porter *porter)
{
    sigset_t blocked, before;

    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);

    bool has_started = pthread_create(&porter->thread, NULL, work, porter) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

static int64_t choose_load_columns(const struct haul *haul)
{
    uint64_t column_bytes = (uint64_t)haul->column_bytes;
    uint64_t share = ceil_div((uint64_t)haul->cargo->columns, (uint64_t)haul->session->porters);

    return (int64_t)min_u64(max_u64(share, LEAST_LOAD_BYTES / column_bytes),
                            SLOT_BYTES / column_bytes);
}

static void add_shortfall(struct shortfall *shortfall, struct range columns)
{
    if (columns.count > 0)
        shortfall->columns[shortfall->count++] = columns;
}

/* The threads last only as long as the haul, so none is left to trouble a fork() or an exit(). */
static bool carry(struct haul *haul, struct shortfall *shortfall)
{
    const struct cargo *cargo = haul->cargo;
    struct porter porters[MAX_PORTERS] = {{haul}};
    int64_t count = 1;

    haul->column_bytes = device_ld(cargo->type, cargo->rows) * element_bytes(cargo->type);
    haul->load_columns = choose_load_columns(haul);
    for (; count < haul->session->porters && count * haul->load_columns < cargo->columns; count++) {
        porters[count] = (struct porter){haul, (uint64_t)(count * SLOT_BYTES)};
        if (!start_porter(&porters[count]))
            break;
    }
    work(&porters[0]);
    shortfall->count = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i > 0)
            pthread_join(porters[i].thread, NULL);
        add_shortfall(shortfall, porters[i].dropped);
    }
    add_shortfall(shortfall, take_columns(haul, cargo->columns));
    return !haul->has_failed;
}

bool carry_to_device(const struct session *session, const struct cargo *cargo)
{
    return carry(&(struct haul){session, cargo, true}, &(struct shortfall){0});
}

bool carry_from_device(const struct session *session, const struct cargo *cargo,
                       struct shortfall *shortfall)
{
    return carry(&(struct haul){session, cargo, false}, shortfall);
}
