/* A small model's step, as a server would run it: plan once, keep the weights on the device, and
 * queue a linear layer with GELU, a layernorm and a softmax for each batch of tokens. The plans'
 * token count is an upper bound. Each result is checked against plain loops in double. */
#include <gemmd/gemmd.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_TOKENS = 48,
    INPUTS = 192,
    OUTPUTS = 256,
    STEPS = 20
};

#define TOLERANCE 1e-3

struct weights {
    float matrix[OUTPUTS][INPUTS], bias[OUTPUTS];
};

struct activations {
    float input[MAX_TOKENS][INPUTS];
    float hidden[MAX_TOKENS][OUTPUTS], normed[MAX_TOKENS][OUTPUTS], output[MAX_TOKENS][OUTPUTS];
};

struct model {
    gemmd_queue queue;
    gemmd_plan linear, layernorm, softmax;
    gemmd_buffer weights, activations;
};

static void must(gemmd_status status)
{
    if (status == GEMMD_OK)
        return;
    fprintf(stderr, "layer: %s\n", gemmd_last_error());
    exit(EXIT_FAILURE);
}

static void randomise(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(drand48() - 0.5);
}

static struct model load_model(gemmd_conn conn, const struct weights *weights)
{
    gemmd_problem rows = {.struct_size = sizeof rows,
                          .type = GEMMD_F32,
                          .order = GEMMD_ROW_MAJOR,
                          .m = MAX_TOKENS,
                          .n = OUTPUTS};
    gemmd_problem linear = rows;
    struct model model;

    linear.op = GEMMD_OP_MATMUL;
    linear.k = INPUTS;
    linear.trans_b = GEMMD_TRANS;
    linear.bias_axis = GEMMD_PER_COLUMN;
    linear.activation = GEMMD_ACT_GELU;
    must(gemmd_plan_create(conn, &linear, NULL, &model.linear));
    rows.op = GEMMD_OP_LAYERNORM;
    must(gemmd_plan_create(conn, &rows, NULL, &model.layernorm));
    rows.op = GEMMD_OP_SOFTMAX;
    must(gemmd_plan_create(conn, &rows, NULL, &model.softmax));

    must(gemmd_queue_create(conn, &model.queue));
    must(gemmd_buffer_create(conn, GEMMD_HOST_BUFFER, sizeof(struct activations),
                             &model.activations));
    must(gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, sizeof *weights, &model.weights));
    must(gemmd_buffer_write(model.weights, 0, weights, sizeof *weights));
    return model;
}

#define WEIGHT(role, member) \
    gemmd_operand_arg(role, model->weights, offsetof(struct weights, member))
#define ACTIVATION(role, member) \
    gemmd_operand_arg(role, model->activations, offsetof(struct activations, member))

static void run_step(const struct model *model, int tokens)
{
    gemmd_arg rows = gemmd_size_arg(GEMMD_SIZE_M, (uint64_t)tokens);
    gemmd_arg linear[] = {rows, ACTIVATION(GEMMD_ROLE_A, input), WEIGHT(GEMMD_ROLE_B, matrix),
                          WEIGHT(GEMMD_ROLE_BIAS, bias), ACTIVATION(GEMMD_ROLE_D, hidden)};
    gemmd_arg layernorm[] = {rows, ACTIVATION(GEMMD_ROLE_X, hidden),
                             ACTIVATION(GEMMD_ROLE_Y, normed)};
    gemmd_arg softmax[] = {rows, ACTIVATION(GEMMD_ROLE_X, normed),
                           ACTIVATION(GEMMD_ROLE_Y, output)};
    gemmd_ticket last;

    /* The last ticket speaks for all three: after a failure, the rest are cancelled. */
    must(gemmd_submit(model->queue, model->linear, linear, 5, NULL));
    must(gemmd_submit(model->queue, model->layernorm, layernorm, 3, NULL));
    must(gemmd_submit(model->queue, model->softmax, softmax, 3, &last));
    must(gemmd_wait(model->queue, last, GEMMD_FOREVER));
}

static void expect_token(const struct weights *weights, const float *input, double *y)
{
    double mean = 0, variance = 0, sum = 0;

    for (int j = 0; j < OUTPUTS; j++) {
        double x = weights->bias[j];

        for (int i = 0; i < INPUTS; i++)
            x += (double)input[i] * weights->matrix[j][i];
        y[j] = 0.5 * x * (1 + tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)));
        mean += y[j] / OUTPUTS;
    }
    for (int j = 0; j < OUTPUTS; j++)
        variance += (y[j] - mean) * (y[j] - mean) / OUTPUTS;
    for (int j = 0; j < OUTPUTS; j++)
        sum += y[j] = exp((y[j] - mean) / sqrt(variance + 1e-5));
    for (int j = 0; j < OUTPUTS; j++)
        y[j] /= sum;
}

/* Keeps the worst relative error; a NaN stays. */
static void check_step(const struct weights *weights, const struct activations *shared, int tokens,
                       double *worst)
{
    double expected[OUTPUTS];

    for (int token = 0; token < tokens; token++) {
        expect_token(weights, shared->input[token], expected);
        for (int j = 0; j < OUTPUTS; j++) {
            double error = fabs(shared->output[token][j] / expected[j] - 1);

            if (isnan(error) || error > *worst)
                *worst = error;
        }
    }
}

int main(void)
{
    static struct weights weights;
    gemmd_device_info device = {.struct_size = sizeof device};
    gemmd_conn conn;
    void *data;
    double worst = 0;

    srand48(getpid());
    randomise((float *)&weights, sizeof weights / sizeof(float));
    must(gemmd_connect(NULL, &conn));
    must(gemmd_get_device(conn, &device));

    struct model model = load_model(conn, &weights);
    must(gemmd_buffer_data(model.activations, &data));
    for (int step = 0; step < STEPS; step++) {
        int tokens = 1 + (int)(lrand48() % MAX_TOKENS);

        randomise(data, (size_t)tokens * INPUTS);
        run_step(&model, tokens);
        check_step(&weights, data, tokens, &worst);
    }
    must(gemmd_disconnect(conn));
    printf("process %d: %d steps of linear, layernorm and softmax on %s: %s (worst error %.1e)\n",
           (int)getpid(), STEPS, device.name, worst <= TOLERANCE ? "correct" : "WRONG", worst);
    return worst <= TOLERANCE ? EXIT_SUCCESS : EXIT_FAILURE;
}
