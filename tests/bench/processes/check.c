#include "tests/bench/processes/check.h"

#include <stdlib.h>

#include "tests/bench/common/harness.h"

#define MAX_JUDGED_PRODUCTS (UINT64_C(512) * 512 * 512)
#define PROBED_COLUMNS 8
#define PROBED_ROWS 12

static bool is_small(struct product product)
{
    return (uint64_t)product.m * product.n * product.k <= MAX_JUDGED_PRODUCTS;
}

/* Evenly spread, from the first to the last. */
static uint64_t probe(uint64_t index, uint64_t probes, uint64_t extent)
{
    return index * (extent - 1) / (probes - 1);
}

void poison_output(struct job *job, const struct operand_data *data)
{
    struct product product = data->product;
    uint64_t bytes = is_small(product) ? data_bytes(data, GEMMD_ROLE_D) : product.m * ELEMENT_BYTES;
    void *poison = memset(must_allocate(bytes), 0xff, bytes);

    for (unsigned i = 0; i < (is_small(product) ? 1 : PROBED_COLUMNS); i++)
        job_write_output(job, probe(i, PROBED_COLUMNS, product.n) * bytes, poison, bytes);
    free(poison);
}

static void probe_output(struct job *job, const struct operand_data *data)
{
    uint64_t bytes = data->product.m * ELEMENT_BYTES;
    uint16_t *codes = must_allocate(bytes);

    for (unsigned i = 0; i < PROBED_COLUMNS; i++) {
        uint64_t column = probe(i, PROBED_COLUMNS, data->product.n);

        job_read_output(job, column * bytes, codes, bytes);
        for (unsigned j = 0; j < PROBED_ROWS; j++) {
            uint64_t row = probe(j, PROBED_ROWS, data->product.m);

            if (!data_is_correct(data, row, column, codes[row]))
                give_up("a member's result is wrong at row %d, column %d", (int)row, (int)column);
        }
    }
    free(codes);
}

static void replace_input(struct sample *sample, const struct operand_data *data, gemmd_role role)
{
    const struct image *image = &sample->images[role];
    void *input = data_make(data, role);

    memcpy(image->before + image->offset, input, data_bytes(data, role));
    if (image->after)
        memcpy(image->after, image->before, image->bytes);
    free(input);
}

static void judge_output(struct job *job, const struct operand_data *data)
{
    struct sample sample = make_sample(data_problem(data));
    const struct image *d = &sample.images[GEMMD_ROLE_D];

    replace_input(&sample, data, GEMMD_ROLE_A);
    replace_input(&sample, data, GEMMD_ROLE_B);
    memcpy(d->after, d->before, d->bytes);
    job_read_output(job, 0, d->after + d->offset, data_bytes(data, GEMMD_ROLE_D));
    judge_or_exit(&sample, "a member's");
    sample_free(&sample);
}

void check_output(struct job *job, const struct operand_data *data)
{
    if (is_small(data->product))
        judge_output(job, data);
    else
        probe_output(job, data);
}
