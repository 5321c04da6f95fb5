#include "client-lib/blas/route.h"

#include <errno.h>
#include <pthread.h>

#include "client-lib/blas/offload.h"
#include "client-lib/blas/settings.h"

/* A BLAS calls its own exported functions, as CBLAS does Fortran's, and so comes back here. */
static _Thread_local bool is_in_own_blas;

struct origin {
    const struct entry *entry;
    const void *caller;
};

static bool is_worth_sending(const struct blas_call *call)
{
    const struct settings *limits = settings();
    double flops = call_flops(call);

    return flops >= limits->min_flops && flops >= limits->min_flops_per_byte * call_bytes(call) &&
           !call_changes_nothing(call);
}

/* A thread that was cancelled on the way would never give the window back. */
static enum outcome try_daemon(const struct blas_call *call, struct remainder *remainder)
{
    int cancel_state;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);

    enum outcome outcome = offload(call, remainder);
    pthread_setcancelstate(cancel_state, NULL);
    return outcome;
}

static void compute_here(const struct blas_call *piece, void *context)
{
    const struct origin *origin = context;
    const char *name = piece->routine == GEMM ? origin->entry->gemm_name : origin->entry->name;

    origin->entry->convention->compute(own_blas_find(name, origin->caller), piece);
}

static void pass_on(const struct origin *origin, const void *arguments)
{
    const struct entry *entry = origin->entry;

    entry->convention->pass_on(own_blas_find(entry->name, origin->caller), entry->routine,
                               entry->type, arguments);
}

static void keep(struct origin *origin, const void *arguments, const struct blas_call *call,
                 enum outcome outcome, const struct remainder *remainder)
{
    /* R's and Octave's error handlers never return, which would leave the mark set for good. */
    is_in_own_blas = outcome != OUTCOME_INVALID;
    if (outcome == OUTCOME_FAILED && remainder->has_changed_c)
        remainder_compute(remainder, call, compute_here, origin);
    else
        pass_on(origin, arguments);
    is_in_own_blas = false;
}

void route(const struct entry *entry, const void *caller, const void *arguments)
{
    struct origin origin = {entry, caller};
    struct blas_call call = {entry->routine, entry->type};
    struct remainder remainder;
    int program_errno = errno;

    if (is_in_own_blas) {
        pass_on(&origin, arguments);
        return;
    }
    entry->convention->read(entry, arguments, &call);

    int64_t start_ns = tally_clock();
    enum outcome outcome = !call_is_valid(&call)     ? OUTCOME_INVALID
                           : is_worth_sending(&call) ? try_daemon(&call, &remainder)
                                                     : OUTCOME_TOO_SMALL;
    tally_count(outcome, outcome == OUTCOME_INVALID ? 0 : call_flops(&call));
    errno = program_errno;
    if (outcome != OUTCOME_SENT)
        keep(&origin, arguments, &call, outcome, &remainder);
    tally_time(outcome, start_ns);
}
