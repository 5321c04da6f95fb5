#include "tests/bench/matmul/floor.h"

#include <math.h>

#include "proto/words.h"
#include "tests/bench/matmul/measure.h"

#define COPY_BYTES (UINT64_C(2) << 30)

static double measure_peak(const gemmd_problem *like)
{
    static struct candidate_set set;
    /* 8448 is 64 x 132, which gives a Hopper card whole waves of tiles. */
    struct workload workload = {{.type = like->type,
                                 .m = 8448,
                                 .n = 4096,
                                 .k = 4096,
                                 .trans_a = GEMMD_TRANS,
                                 .compute_a = like->compute_a,
                                 .compute_b = like->compute_b,
                                 .d.type = like->d.type},
                                .runs_on_cublaslt = true};

    workload_place(&workload, 0);
    candidate_set_screen(&set, &workload, SIDE_CUBLASLT, &(struct options){.is_quick = true});
    candidate_set_free(&set);
    workload_free(&workload);
    return workload_flops(&workload) / fmin(set.first.us, set.best.us);
}

double peak_flops_per_us(const struct shape *shape)
{
    static double peaks[GEMMD_TF32 + 1];
    double *peak = &peaks[shape->named_type];

    if (*peak == 0) {
        *peak = measure_peak(&shape->problem);
        printf("# the peak in %s is %.0f TFLOP/s\n", word_name(&type_words, shape->named_type),
               *peak / 1e6);
    }
    return *peak;
}

double peak_bytes_per_us(void)
{
    static double peak;
    struct memory_block *arena = &fixture.arenas[SIDE_CUBLASLT];

    if (peak == 0) {
        peak = 2.0 * COPY_BYTES /
               fixture_time_copy_us((struct location){arena, COPY_BYTES}, (struct location){arena},
                                    COPY_BYTES);
        printf("# a copy moves %.2f TB/s\n", peak / 1e6);
    }
    return peak;
}
