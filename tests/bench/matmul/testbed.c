#include "tests/bench/matmul/testbed.h"

#include <math.h>

#define LANDING_BYTES (UINT64_C(256) << 20)

struct rig rig = {.arenas = {{OURS, GEMMD_DEVICE_BUFFER}, {THEIRS, GEMMD_DEVICE_BUFFER}},
                  .landings = {{OURS, GEMMD_HOST_BUFFER}, {THEIRS, GEMMD_HOST_BUFFER}},
                  .host_arena = {OURS, GEMMD_HOST_BUFFER}};

static gemmd_ticket last_copy;

static void reserve_ours(struct space *space, uint64_t bytes)
{
    if (space->bytes)
        must(gemmd_buffer_destroy(space->buffer));
    must(gemmd_buffer_create(rig.conn, space->kind, bytes, &space->buffer));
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

void rig_open(void)
{
    gemmd_problem copy = {sizeof copy, GEMMD_OP_COPY, .n = ARENA_BYTES};
    gemmd_plan_options by_engine = {sizeof by_engine, .solution = "copy_engine"};
    int cache_bytes;

    rig.conn = start_bench_with(&rig.daemon, ON_GPU, "tuning: manual\n");
    must(gemmd_queue_create(rig.conn, &rig.queue));
    must(gemmd_plan_create(rig.conn, &copy, &by_engine, &rig.copy_plan));
    rig.peer = peer_open();
    CUDA_MUST(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0));
    rig.cache_bytes = (uint64_t)cache_bytes;
    for (enum side side = OURS; side < SIDE_COUNT; side++) {
        space_reserve(&rig.arenas[side], ARENA_BYTES);
        space_reserve(&rig.landings[side], LANDING_BYTES);
    }
}

int rig_close(void)
{
    must(gemmd_disconnect(rig.conn));
    return daemon_finish(&rig.daemon);
}

static gemmd_ticket submit_copy(struct spot to, struct spot from, uint64_t bytes)
{
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, from.space->buffer, from.offset),
                        gemmd_operand_arg(GEMMD_ROLE_Y, to.space->buffer, to.offset),
                        gemmd_size_arg(GEMMD_SIZE_N, bytes)};

    must(gemmd_submit(rig.queue, rig.copy_plan, args, COUNT_OF(args), &last_copy));
    return last_copy;
}

gemmd_ticket rig_copy(struct spot to, struct spot from, uint64_t bytes)
{
    if (to.space->kind == GEMMD_HOST_BUFFER && from.space->kind == GEMMD_HOST_BUFFER)
        memcpy(to.space->data + to.offset, from.space->data + from.offset, bytes);
    else if (to.space->side == OURS)
        return submit_copy(to, from, bytes);
    else
        CUDA_MUST(cudaMemcpyAsync(to.space->data + to.offset, from.space->data + from.offset, bytes,
                                  cudaMemcpyDefault, rig.peer.stream));
    return 0;
}

void rig_drain(enum side side)
{
    if (side == THEIRS)
        CUDA_MUST(cudaStreamSynchronize(rig.peer.stream));
    else if (last_copy)
        must(gemmd_wait(rig.queue, last_copy, GEMMD_FOREVER));
}

void rig_repeat(struct spot spot, uint64_t period, uint64_t bytes)
{
    for (uint64_t done = period; done < bytes; done *= 2)
        rig_copy((struct spot){spot.space, spot.offset + done}, spot, min_u64(done, bytes - done));
    rig_drain(spot.space->side);
}

void rig_fill(struct spot spot, uint64_t bytes, const void *pattern, uint64_t period)
{
    struct space *landing = &rig.landings[spot.space->side];

    memcpy(landing->data, pattern, min_u64(period, bytes));
    rig_copy(spot, (struct spot){landing}, min_u64(period, bytes));
    rig_repeat(spot, period, bytes);
}

const void *rig_fetch(struct spot spot, uint64_t bytes)
{
    struct space *landing = &rig.landings[spot.space->side];

    if (spot.space->kind == GEMMD_HOST_BUFFER)
        return spot.space->data + spot.offset;
    space_reserve(landing, bytes);
    rig_copy((struct spot){landing}, spot, bytes);
    rig_drain(landing->side);
    return landing->data;
}

double rig_time_copy_us(struct spot to, struct spot from, uint64_t bytes)
{
    enum {
        TRIES = 4,
        COPIES = 4
    };
    double least_us = INFINITY;

    for (int attempt = 0; attempt < TRIES; attempt++) {
        int64_t start = monotonic_ns();

        for (int i = 0; i < COPIES; i++)
            rig_copy(to, from, bytes);
        rig_drain(to.space->side);
        least_us = fmin(least_us, us_since(start) / COPIES);
    }
    return least_us;
}
