// A graph is the work that its stream was given during the capture.
#include <cstdlib>
#include <memory>
#include <vector>

#include "tests/hipsim/hipsim.h"

struct Graph {
    std::vector<std::function<void()>> work;
    std::shared_ptr<int> launches = std::make_shared<int>(); // shared with each unfinished one
};

namespace
{
thread_local const Stream *captured_stream;
thread_local Graph *captured_graph;
} // namespace

bool capture_work(const Stream *stream, const std::function<void()> &work)
{
    if (stream == captured_stream)
        captured_graph->work.push_back(work);
    return stream == captured_stream;
}

HIP_API HipError hipStreamBeginCapture(const Stream *stream, int)
{
    if (control_take(__func__) || captured_stream)
        return hipErrorInvalidValue;
    captured_stream = stream;
    captured_graph = new Graph;
    return hipSuccess;
}

HIP_API HipError hipStreamIsCapturing(const Stream *stream, int *state)
{
    *state = stream == captured_stream;
    return hipSuccess;
}

HIP_API HipError hipStreamEndCapture(const Stream *stream, Graph **graph)
{
    if (stream != captured_stream)
        return hipErrorInvalidValue;
    captured_stream = nullptr;
    *graph = captured_graph;
    return hipSuccess;
}

HIP_API HipError hipGraphInstantiateWithFlags(Graph **runnable, const Graph *graph,
                                              unsigned long long)
{
    if (control_take(__func__))
        return hipErrorOutOfMemory;
    *runnable = new Graph{graph->work};
    return hipSuccess;
}

HIP_API HipError hipGraphUpload(const Graph *, Stream *stream)
{
    return control_take(__func__) ? hipErrorOutOfMemory : stream_enqueue(stream, [] {});
}

HIP_API HipError hipGraphLaunch(const Graph *graph, Stream *stream)
{
    if (control_take(__func__))
        return hipErrorInvalidValue;
    for (const std::function<void()> &work : graph->work)
        stream_enqueue(stream, work);
    return stream_enqueue(stream, [unfinished = graph->launches]() mutable { unfinished.reset(); });
}

HIP_API HipError hipGraphDestroy(Graph *graph)
{
    delete graph;
    return hipSuccess;
}

// Not every runtime puts this off while the graph runs.
HIP_API HipError hipGraphExecDestroy(Graph *graph)
{
    if (graph->launches.use_count() > 1)
        abort();
    return hipGraphDestroy(graph);
}
