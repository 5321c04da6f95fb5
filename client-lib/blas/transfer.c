#include "client-lib/blas/transfer.h"

#include <pthread.h>
#include <signal.h>

#include "client-lib/blas/tally.h"
#include "proto/base/util.h"

#define COLUMN_ALIGNMENT 16

/* So that even a matrix that would fit a few slots keeps every thread busy. */
#define LEAST_LOAD_BYTES (INT64_C(512) << 10)

struct transfer {
    const struct session *session;
    const struct matrix *matrix;
    bool is_to_device;
    int64_t column_bytes, load_columns;
    _Atomic int64_t next_column;
    atomic_bool has_failed;
};

struct copier {
    struct transfer *transfer;
    uint64_t slot; /* its offset in the window */
    pthread_t thread;
    struct range dropped;
};

int64_t device_ld(gemmd_type type, int64_t rows)
{
    return (int64_t)round_up((uint64_t)rows, (uint64_t)(COLUMN_ALIGNMENT / element_bytes(type)));
}

static struct range rows_in_part(const struct matrix *matrix, int64_t column)
{
    if (matrix->part == UPPER)
        return (struct range){0, column + 1};
    if (matrix->part == LOWER)
        return (struct range){column, matrix->rows - column};
    return (struct range){0, matrix->rows};
}

static void copy_columns(const struct copier *copier, struct range columns)
{
    const struct transfer *transfer = copier->transfer;
    const struct matrix *matrix = transfer->matrix;
    int64_t size = element_bytes(matrix->type);
    char *staged = transfer->session->window_data + copier->slot;

    for (int64_t j = columns.first; j < columns.first + columns.count; j++) {
        struct range rows = rows_in_part(matrix, j);
        char *own = matrix->data + j * matrix->ld * size;
        char *to = transfer->is_to_device ? staged : own,
             *from = transfer->is_to_device ? own : staged;

        memcpy(to + rows.first * size, from + rows.first * size, (size_t)(rows.count * size));
        if (matrix->has_real_diagonal)
            memset(to + j * size + size / 2, 0, (size_t)size / 2);
        staged += transfer->column_bytes;
    }
}

static bool cross_bus(const struct copier *copier, struct range columns)
{
    static const gemmd_problem copy = {sizeof copy, GEMMD_OP_COPY, .n = SLOT_BYTES};
    const struct transfer *transfer = copier->transfer;
    const struct session *session = transfer->session;
    gemmd_arg args[] = {
        gemmd_operand_arg(transfer->is_to_device ? GEMMD_ROLE_X : GEMMD_ROLE_Y, session->window,
                          copier->slot),
        gemmd_operand_arg(transfer->is_to_device ? GEMMD_ROLE_Y : GEMMD_ROLE_X, session->scratch,
                          transfer->matrix->offset +
                              (uint64_t)(columns.first * transfer->column_bytes)),
        gemmd_size_arg(GEMMD_SIZE_N, (uint64_t)(columns.count * transfer->column_bytes)),
    };

    if (gemmd_run(session->conn, &copy, args, COUNT_OF(args)) == GEMMD_OK)
        return true;
    tally_explain(gemmd_last_error());
    return false;
}

/* Up to `most` of the columns that nobody has taken. */
static struct range take_columns(struct transfer *transfer, int64_t most)
{
    int64_t first = atomic_fetch_add(&transfer->next_column, most),
            left = transfer->matrix->columns - first;

    return (struct range){first, left < most ? left : most};
}

static void *work(void *context)
{
    struct copier *copier = context;
    struct transfer *transfer = copier->transfer;
    struct range load;

    while (!transfer->has_failed &&
           (load = take_columns(transfer, transfer->load_columns)).count > 0) {
        if (transfer->is_to_device)
            copy_columns(copier, load);
        if (!cross_bus(copier, load)) {
            copier->dropped = load;
            transfer->has_failed = true;
        } else if (!transfer->is_to_device) {
            copy_columns(copier, load);
        }
    }
    return NULL;
}

/* The program's signals belong to its own threads, but a fault must reach its handler. */
static bool start_copier(struct copier *copier)
{
    sigset_t blocked, before;

    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);

    bool has_started = pthread_create(&copier->thread, NULL, work, copier) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

static int64_t choose_load_columns(const struct transfer *transfer)
{
    uint64_t column_bytes = (uint64_t)transfer->column_bytes;
    uint64_t share =
        ceil_div((uint64_t)transfer->matrix->columns, (uint64_t)transfer->session->copiers);

    return (int64_t)min_u64(max_u64(share, LEAST_LOAD_BYTES / column_bytes),
                            SLOT_BYTES / column_bytes);
}

static void add_shortfall(struct shortfall *shortfall, struct range columns)
{
    if (columns.count > 0)
        shortfall->columns[shortfall->count++] = columns;
}

/* The threads end with the transfer, so none is left to trouble a fork() or an exit(). */
static bool run_transfer(struct transfer *transfer, struct shortfall *shortfall)
{
    const struct matrix *matrix = transfer->matrix;
    struct copier copiers[MAX_COPIERS] = {{transfer}};
    int64_t count = 1;

    transfer->column_bytes = device_ld(matrix->type, matrix->rows) * element_bytes(matrix->type);
    transfer->load_columns = choose_load_columns(transfer);
    for (; count < transfer->session->copiers && count * transfer->load_columns < matrix->columns;
         count++) {
        copiers[count] = (struct copier){transfer, (uint64_t)(count * SLOT_BYTES)};
        if (!start_copier(&copiers[count]))
            break;
    }
    work(&copiers[0]);
    shortfall->count = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i > 0)
            pthread_join(copiers[i].thread, NULL);
        add_shortfall(shortfall, copiers[i].dropped);
    }
    add_shortfall(shortfall, take_columns(transfer, matrix->columns));
    return !transfer->has_failed;
}

bool transfer_to_device(const struct session *session, const struct matrix *matrix)
{
    return run_transfer(&(struct transfer){session, matrix, true}, &(struct shortfall){0});
}

bool transfer_from_device(const struct session *session, const struct matrix *matrix,
                          struct shortfall *shortfall)
{
    return run_transfer(&(struct transfer){session, matrix, false}, shortfall);
}
