/* PyTorch as a peer, in a process of its own that runs rows_torch.py. */
#ifndef TESTS_BENCH_ROWS_ROWS_TORCH_H
#define TESTS_BENCH_ROWS_ROWS_TORCH_H

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

struct torch {
    pid_t pid;
    FILE *requests, *replies;
};

/* Returns at once, while PyTorch loads. */
struct torch torch_start(void);
void torch_stop(struct torch *torch);

/* NaN where there is no PyTorch. */
double torch_time_us(struct torch *torch, const char *operation, const char *type, uint64_t m,
                     uint64_t n);

#endif
