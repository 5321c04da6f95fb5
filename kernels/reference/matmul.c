#include <cblas.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "kernels/reference/judge.h"

/* Above this many multiplications, plain loops take too long. */
#define PLAIN_LOOP_LIMIT 4e6

/* The steepest that GELU gets. */
#define GELU_SLOPE 1.13

/* One matrix of the batch, in double: A is m x k and B is n x k, both by rows. */
struct product {
    uint64_t m, n, k;
    double *a, *b, *sums, *magnitudes;
};

static void gather(const struct image *image, struct cell matrix, bool transposed, uint64_t lines,
                   uint64_t k, double *to)
{
    bool along_k = (transposed ? image->strides.row : image->strides.col) == 1;

    for (uint64_t outer = 0; outer < (along_k ? lines : k); outer++) {
        for (uint64_t inner = 0; inner < (along_k ? k : lines); inner++) {
            uint64_t line = along_k ? outer : inner, depth = along_k ? inner : outer;

            matrix.row = transposed ? depth : line;
            matrix.col = transposed ? line : depth;
            to[line * k + depth] = image_get(image, matrix);
        }
    }
}

static void multiply(const struct product *p, double *to)
{
    if ((double)p->m * (double)p->n * (double)p->k > PLAIN_LOOP_LIMIT &&
        (p->m | p->n | p->k) <= INT_MAX) {
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)p->m, (int)p->n, (int)p->k, 1,
                    p->a, (int)p->k, p->b, (int)p->k, 0, to, (int)p->n);
        return;
    }
    for (uint64_t i = 0; i < p->m * p->n; i++) {
        to[i] = 0;
        for (uint64_t d = 0; d < p->k; d++)
            to[i] += p->a[i / p->n * p->k + d] * p->b[i % p->n * p->k + d];
    }
}

static void compute(const struct sample *sample, struct cell matrix, const struct product *p)
{
    gather(&sample->images[GEMMD_ROLE_A], matrix, false, p->m, p->k, p->a);
    gather(&sample->images[GEMMD_ROLE_B], matrix, true, p->n, p->k, p->b);
    multiply(p, p->sums);
    for (uint64_t i = 0; i < p->m * p->k; i++)
        p->a[i] = fabs(p->a[i]);
    for (uint64_t i = 0; i < p->n * p->k; i++)
        p->b[i] = fabs(p->b[i]);
    multiply(p, p->magnitudes);
}

static bool is_whole(double value)
{
    return value == rint(value);
}

/* Each of the k additions errs by at most a step of the sum of the magnitudes. Over data of mixed
 * signs the errors mostly cancel, so for large k a multiple of its root is allowed, not k. */
static double sum_tolerance(const struct recipe *recipe, uint64_t k, double magnitude,
                            double addend_magnitude)
{
    if (recipe->fill == FILL_INTEGERS && is_whole(4 * recipe->alpha) &&
        is_whole(4 * recipe->beta) && magnitude + addend_magnitude < 0x1p22)
        return 0;
    return F32_STEP *
           (fmin((double)k, 4 * sqrt((double)k)) * magnitude + 3 * (magnitude + addend_magnitude));
}

static void judge_result(const struct judge *judge, struct cell cell, const struct product *p)
{
    const struct recipe *recipe = &judge->sample->recipe;
    const struct image *c = &judge->sample->images[GEMMD_ROLE_C];
    const struct image *bias = &judge->sample->images[GEMMD_ROLE_BIAS];
    uint64_t at = cell.row * p->n + cell.col;
    double from_c = recipe->beta != 0 ? recipe->beta * image_get(c, cell) : 0;
    double from_bias = bias->before ? image_get(bias, cell) : 0;
    double x = (p->k ? recipe->alpha * p->sums[at] : 0) + from_c + from_bias;
    double tolerance = sum_tolerance(recipe, p->k, fabs(recipe->alpha) * p->magnitudes[at],
                                     fabs(from_c) + fabs(from_bias));

    if (recipe->problem.activation == GEMMD_ACT_RELU)
        x = x > 0 ? x : 0;
    if (recipe->problem.activation == GEMMD_ACT_GELU) {
        tolerance = GELU_SLOPE * tolerance + 8 * F32_STEP * fabs(x);
        x = 0.5 * x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
    }
    judge_element(judge, GEMMD_ROLE_D, cell, x, tolerance);
}

static void judge_batch(const struct judge *judge, const struct product *p)
{
    struct cell counts = judge->sample->images[GEMMD_ROLE_D].counts, cell = {0};

    for (bool more = cells_exist(counts); more; more = cell_advance(&cell, counts)) {
        if (cell.row == 0 && cell.col == 0)
            compute(judge->sample, cell, p);
        judge_result(judge, cell, p);
    }
}

void judge_matmul(const struct judge *judge)
{
    const struct recipe *recipe = &judge->sample->recipe;
    struct product p = {recipe->problem.m, recipe->problem.n,
                        recipe->alpha == 0 ? 0 : recipe->problem.k};
    double *memory = calloc((p.m + p.n) * p.k + 2 * p.m * p.n + 1, sizeof *memory);

    if (!memory) {
        reason_set(judge_fault(judge), "no memory to work out the answer");
        return;
    }
    p.a = memory;
    p.b = p.a + p.m * p.k;
    p.sums = p.b + p.n * p.k;
    p.magnitudes = p.sums + p.m * p.n;
    judge_batch(judge, &p);
    free(memory);
}
