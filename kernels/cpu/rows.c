#include "kernels/common/rows.h"
#include "kernels/cpu/functions.h"

/* A walk along one row of X, a run at a time. */
struct walk {
    const struct rows_args *args;
    struct place next;
    struct fragment run;
    int count;
    float values[RUN_ELEMENTS];
};

static void walk_start(struct walk *walk, const struct rows_args *args, uint64_t row)
{
    walk->args = args;
    walk->next = row_origin(args, row);
}

static bool walk_on(struct walk *walk)
{
    if (walk->next.col >= walk->args->n)
        return false;

    struct fragment run = run_at(walk->next, walk->args->n);
    fragment_load(&run, &walk->args->x, walk->values);
    walk->run = run;
    walk->count = run.pattern.cols;
    walk->next.col += RUN_ELEMENTS;
    return true;
}

static void load_beside(const struct walk *walk, const struct tensor *tensor, float *values)
{
    struct fragment run = run_at(walk->run.origin, walk->args->n);

    fragment_load(&run, tensor, values);
}

static void store_run(const struct walk *walk)
{
    struct fragment run = run_at(walk->run.origin, walk->args->n);

    fragment_store(&run, &walk->args->y, walk->values);
}

/* Like walk_on(), but the values are scaled and masked. */
static bool walk_on_logits(struct walk *walk)
{
    const struct rows_args *args = walk->args;
    float mask[RUN_ELEMENTS];

    if (!walk_on(walk))
        return false;

    uint64_t visible = visible_columns(args, walk->run.origin.row);
    if (args->mask.address)
        load_beside(walk, &args->mask, mask);
    for (int i = 0; i < walk->count; i++)
        walk->values[i] = walk->run.origin.col + (uint64_t)i < visible
                              ? logit(args, walk->values[i], args->mask.address ? mask[i] : 0)
                              : NEGATIVE_INFINITY;
    return true;
}

static void softmax_row(const struct rows_args *args, uint64_t row)
{
    struct walk walk;
    float largest = -INFINITY;
    double sum = 0;

    for (walk_start(&walk, args, row); walk_on_logits(&walk);)
        for (int i = 0; i < walk.count; i++)
            largest = walk.values[i] > largest ? walk.values[i] : largest;

    for (walk_start(&walk, args, row); walk_on_logits(&walk);)
        for (int i = 0; i < walk.count; i++)
            sum += softmax_value(walk.values[i], largest, 1);

    float inverse_sum = (float)(1 / sum);
    for (walk_start(&walk, args, row); walk_on_logits(&walk); store_run(&walk))
        for (int i = 0; i < walk.count; i++)
            walk.values[i] = softmax_value(walk.values[i], largest, inverse_sum);
}

static void normalise_run(struct walk *walk, float mean, float invvar)
{
    float other[RUN_ELEMENTS] = {0};

    for (int i = 0; i < walk->count; i++)
        walk->values[i] = (walk->values[i] - mean) * invvar;
    if (walk->args->gamma.address) {
        load_beside(walk, &walk->args->gamma, other);
        for (int i = 0; i < walk->count; i++)
            walk->values[i] *= other[i];
    }
    if (walk->args->bias.address) {
        load_beside(walk, &walk->args->bias, other);
        for (int i = 0; i < walk->count; i++)
            walk->values[i] += other[i];
    }
}

static void normalise_row(const struct rows_args *args, uint64_t row)
{
    struct walk walk;
    double sum = 0, squares = 0;

    for (walk_start(&walk, args, row); args->subtracts_mean && walk_on(&walk);)
        for (int i = 0; i < walk.count; i++)
            sum += walk.values[i];

    double mean = sum / (double)args->n;
    for (walk_start(&walk, args, row); walk_on(&walk);)
        for (int i = 0; i < walk.count; i++)
            squares += (walk.values[i] - mean) * (walk.values[i] - mean);

    float invvar = inverse_deviation(args, squares);
    for (walk_start(&walk, args, row); walk_on(&walk); store_run(&walk))
        normalise_run(&walk, (float)mean, invvar);
    store_statistics(args, row_origin(args, row), (float)mean, invvar);
}

void cpu_softmax(const void *rows_args, void *workspace)
{
    (void)workspace;
    for (uint64_t row = 0; row < row_count(rows_args); row++)
        softmax_row(rows_args, row);
}

void cpu_normalise(const void *rows_args, void *workspace)
{
    (void)workspace;
    for (uint64_t row = 0; row < row_count(rows_args); row++)
        normalise_row(rows_args, row);
}

void cpu_amax(const void *rows_args, void *workspace)
{
    const struct rows_args *args = rows_args;
    struct walk walk;
    float largest = 0;

    (void)workspace;
    for (uint64_t row = 0; row < row_count(args); row++)
        for (walk_start(&walk, args, row); walk_on(&walk);)
            for (int i = 0; i < walk.count; i++)
                largest = max_magnitude(largest, walk.values[i]);
    tensor_set(&args->y, (struct place){0}, largest);
}
