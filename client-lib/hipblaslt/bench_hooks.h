/* The functions that hipBLASLt exports for its own benchmark program. */
#ifndef HIPBLASLT_BENCH_HOOKS_H
#define HIPBLASLT_BENCH_HOOKS_H

struct bench_flags {
    char text[96];
};

/* The flags for the bench log that repeat what the program has set, each after a space. */
struct bench_flags bench_flags_now(void);

#endif
