/* Counting a finished request. A benchmark links this alone, without the rest of the worker. */
#include "daemon/worker/client/state.h"
#include "daemon/worker/requests/request.h"

void usage_count_request(const struct request *request, struct usage *usage, int64_t now_ns)
{
    struct counters *counters = worker.counters;
    bool has_failed = request->status != GEMMD_OK;
    double flops = has_failed ? 0 : request->flops;
    uint64_t latency_ns =
        now_ns > request->arrived_ns ? (uint64_t)(now_ns - request->arrived_ns) : 0;

    count_up(&counters->requests, 1);
    count_up(&counters->errors, has_failed);
    sum_up(&counters->flops, flops);
    count_up(&counters->device_ns, request->device_ns);
    sum_up(&counters->latency_ns, (double)latency_ns);
    histogram_add(&counters->latencies, latency_ns);

    count_up(&usage->requests, 1);
    count_up(&usage->errors, has_failed);
    sum_up(&usage->flops, flops);
    count_up(&usage->device_ns, request->device_ns);
    histogram_add(&usage->latencies, latency_ns);

    if (!has_failed)
        problems_charge(request->problem, flops, request->device_ns);
}
