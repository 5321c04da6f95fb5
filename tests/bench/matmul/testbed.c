#include "tests/bench/matmul/testbed.h"

#include <math.h>

#define LANDING_BYTES (UINT64_C(256) << 20)

struct testbed testbed = {
    .arenas = {{OURS, GEMMD_DEVICE_BUFFER}, {THEIRS, GEMMD_DEVICE_BUFFER}},
    .bounce_buffers = {{OURS, GEMMD_HOST_BUFFER}, {THEIRS, GEMMD_HOST_BUFFER}},
    .host_arena = {OURS, GEMMD_HOST_BUFFER}};

static gemmd_ticket last_copy;

static void reserve_ours(struct space *space, uint64_t bytes)
{
    if (space->bytes)
        must(gemmd_buffer_destroy(space->buffer));
    must(gemmd_buffer_create(testbed.conn, space->kind, bytes, &space->buffer));
    if (space->kind == GEMMD_HOST_BUFFER)
        must(gemmd_buffer_data(space->buffer, (void **)&space->data));
}

static void reserve_theirs(struct space *space, uint64_t bytes)
{
    bool on_host = space->kind == GEMMD_HOST_BUFFER;

    if (space->bytes)
        CUDA_MUST((on_host ? cudaFreeHost : cudaFree)(space->data));
    CUDA_MUST((on_host ? cudaMallocHost : cudaMalloc)((void **)&space->data, bytes));
}

void space_reserve(struct space *space, uint64_t bytes)
{
    if (bytes <= space->bytes)
        return;
    (space->side == OURS ? reserve_ours : reserve_theirs)(space, bytes);
    space->bytes = bytes;
}

void testbed_open(void)
{
    gemmd_problem copy = {sizeof copy, GEMMD_OP_COPY, .n = ARENA_BYTES};
    gemmd_plan_options by_engine = {sizeof by_engine, .solution = "copy_engine"};
    int cache_bytes;

    testbed.conn = start_bench_with(&testbed.daemon, ON_GPU, "tuning: manual\n");
    must(gemmd_queue_create(testbed.conn, &testbed.queue));
    must(gemmd_plan_create(testbed.conn, &copy, &by_engine, &testbed.copy_plan));
    testbed.peer = peer_open();
    CUDA_MUST(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0));
    testbed.cache_bytes = (uint64_t)cache_bytes;
    for (enum side side = OURS; side < SIDE_COUNT; side++) {
        space_reserve(&testbed.arenas[side], ARENA_BYTES);
        space_reserve(&testbed.bounce_buffers[side], LANDING_BYTES);
    }
}

int testbed_close(void)
{
    must(gemmd_disconnect(testbed.conn));
    return daemon_finish(&testbed.daemon);
}

static gemmd_ticket submit_copy(struct spot to, struct spot from, uint64_t bytes)
{
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, from.space->buffer, from.offset),
                        gemmd_operand_arg(GEMMD_ROLE_Y, to.space->buffer, to.offset),
                        gemmd_size_arg(GEMMD_SIZE_N, bytes)};

    must(gemmd_submit(testbed.queue, testbed.copy_plan, args, COUNT_OF(args), &last_copy));
    return last_copy;
}

gemmd_ticket testbed_copy(struct spot to, struct spot from, uint64_t bytes)
{
    if (to.space->kind == GEMMD_HOST_BUFFER && from.space->kind == GEMMD_HOST_BUFFER)
        memcpy(to.space->data + to.offset, from.space->data + from.offset, bytes);
    else if (to.space->side == OURS)
        return submit_copy(to, from, bytes);
    else
        CUDA_MUST(cudaMemcpyAsync(to.space->data + to.offset, from.space->data + from.offset, bytes,
                                  cudaMemcpyDefault, testbed.peer.stream));
    return 0;
}

void testbed_drain(enum side side)
{
    if (side == THEIRS)
        CUDA_MUST(cudaStreamSynchronize(testbed.peer.stream));
    else if (last_copy)
        must(gemmd_wait(testbed.queue, last_copy, GEMMD_FOREVER));
}

void testbed_repeat(struct spot spot, uint64_t period, uint64_t bytes)
{
    for (uint64_t done = period; done < bytes; done *= 2)
        testbed_copy((struct spot){spot.space, spot.offset + done}, spot,
                     min_u64(done, bytes - done));
    testbed_drain(spot.space->side);
}

void testbed_fill(struct spot spot, uint64_t bytes, const void *pattern, uint64_t period)
{
    struct space *bounce_buffer = &testbed.bounce_buffers[spot.space->side];

    memcpy(bounce_buffer->data, pattern, min_u64(period, bytes));
    testbed_copy(spot, (struct spot){bounce_buffer}, min_u64(period, bytes));
    testbed_repeat(spot, period, bytes);
}

const void *testbed_fetch(struct spot spot, uint64_t bytes)
{
    struct space *bounce_buffer = &testbed.bounce_buffers[spot.space->side];

    if (spot.space->kind == GEMMD_HOST_BUFFER)
        return spot.space->data + spot.offset;
    space_reserve(bounce_buffer, bytes);
    testbed_copy((struct spot){bounce_buffer}, spot, bytes);
    testbed_drain(bounce_buffer->side);
    return bounce_buffer->data;
}

double testbed_time_copy_us(struct spot to, struct spot from, uint64_t bytes)
{
    enum {
        TRIES = 4,
        COPIES = 4
    };
    double least_us = INFINITY;

    for (int attempt = 0; attempt < TRIES; attempt++) {
        int64_t start = monotonic_ns();

        for (int i = 0; i < COPIES; i++)
            testbed_copy(to, from, bytes);
        testbed_drain(to.space->side);
        least_us = fmin(least_us, us_since(start) / COPIES);
    }
    return least_us;
}
