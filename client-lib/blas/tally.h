/* Counts of calls, in memory that `gemmctl exec` shares with every process of its program. */
#ifndef BLAS_TALLY_H
#define BLAS_TALLY_H

#include <stdatomic.h>
#include <stdint.h>

#define TALLY_VARIABLE "GEMMD_BLAS_TALLY" /* names the file */
#define TALLY_MAGIC UINT64_C(0x32796c6c61746267)
#define MIN_FLOPS_VARIABLE "GEMMD_BLAS_MIN_FLOPS"

/* What became of a call: X(constant, name for scripts, words for people). All but SENT are kept. */
#define OUTCOME_LIST(X)                                \
    X(SENT, "sent", "sent")                            \
    X(TOO_SMALL, "too_small", "too small")             \
    X(INVALID, "invalid", "invalid")                   \
    X(NO_DAEMON, "no_daemon", "with no daemon to use") \
    X(FAILED, "failed", "after the daemon failed")

#define AS_OUTCOME(constant, name, words) OUTCOME_##constant,
enum outcome {
    OUTCOME_LIST(AS_OUTCOME) OUTCOME_COUNT
};

struct tally {
    uint64_t magic;
    _Atomic uint64_t calls[OUTCOME_COUNT], ns[OUTCOME_COUNT];
    _Atomic double flops[OUTCOME_COUNT]; /* a few days on a GPU would overflow 64 bits */
    atomic_flag has_trouble;             /* whoever sets it writes the text */
    char trouble[400];
};

void tally_count(enum outcome outcome, double flops);

/* The time of a call's start, for tally_time(). It reads no clock if nobody is counting. */
int64_t tally_clock(void);

/* This is apart from the count, since a call that the program's BLAS refuses may never return. */
void tally_time(enum outcome outcome, int64_t start_ns);

/* Notes why a call that was worth sending was kept. Only the first reason is remembered. */
void tally_explain(const char *trouble);

#endif
