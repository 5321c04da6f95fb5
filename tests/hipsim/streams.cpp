#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "tests/hipsim/hipsim.h"

namespace
{
std::atomic<HipError> sticky_error{hipSuccess};
}

// Streams and their threads last as long as the process.
class Stream
{
  public:
    Stream()
    {
        std::thread(&Stream::run, this).detach();
    }

    void add(std::function<void()> work)
    {
        const std::lock_guard<std::mutex> guard(lock);

        queue.push_back(std::move(work));
        added++;
        changed.notify_all();
    }

    bool is_idle()
    {
        const std::lock_guard<std::mutex> guard(lock);

        return done == added;
    }

    uint64_t position()
    {
        const std::lock_guard<std::mutex> guard(lock);

        return added;
    }

    void await(uint64_t goal)
    {
        std::unique_lock<std::mutex> guard(lock);

        changed.wait(guard, [this, goal] { return done >= goal; });
    }

    void await()
    {
        await(position());
    }

  private:
    void run()
    {
        std::unique_lock<std::mutex> guard(lock);

        for (;;) {
            changed.wait(guard, [this] { return !queue.empty(); });

            const std::function<void()> work = std::move(queue.front());
            queue.pop_front();
            guard.unlock();
            if (sticky_error == hipSuccess)
                work();
            guard.lock();
            done++;
            changed.notify_all();
        }
    }

    std::mutex lock;
    std::condition_variable changed;
    std::deque<std::function<void()>> queue;
    uint64_t added = 0, done = 0;
};

namespace
{
std::mutex streams_lock;
std::vector<Stream *> streams;
} // namespace

HipError stream_enqueue(Stream *stream, std::function<void()> work)
{
    if (!stream)
        return hipErrorInvalidValue; // the daemon must never use the null stream
    if (capture_work(stream, work))
        return sticky_error;

    const std::lock_guard<std::mutex> guard(streams_lock);
    stream->add(std::move(work));
    return sticky_error;
}

void await_all_streams()
{
    const std::lock_guard<std::mutex> guard(streams_lock);

    for (Stream *stream : streams)
        stream->await();
}

void raise_fault()
{
    sticky_error = hipErrorIllegalAddress;
}

HIP_API HipError hipStreamCreateWithFlags(Stream **stream, unsigned)
{
    const std::lock_guard<std::mutex> guard(streams_lock);

    if (control_take(__func__))
        return hipErrorOutOfMemory;
    streams.push_back(*stream = new Stream());
    return hipSuccess;
}

HIP_API HipError hipStreamQuery(Stream *stream)
{
    return sticky_error != hipSuccess || stream->is_idle() ? sticky_error.load() : hipErrorNotReady;
}

HIP_API HipError hipStreamSynchronize(Stream *stream)
{
    stream->await();
    return sticky_error;
}

// One that has not been recorded has no stream, and holds nothing up.
struct Event {
    Stream *stream;
    uint64_t position;
    bool is_timed;
    std::chrono::steady_clock::time_point reached;
};

HIP_API HipError hipEventCreateWithFlags(Event **event, unsigned flags)
{
    const std::lock_guard<std::mutex> guard(streams_lock);
    static auto *const events = new std::deque<Event>();

    *event = &events->emplace_back();
    (*event)->is_timed = flags == 0;
    return hipSuccess;
}

HIP_API HipError hipEventRecord(Event *event, Stream *stream)
{
    if (control_take(__func__))
        return hipErrorInvalidValue;
    if (event->is_timed)
        return stream_enqueue(stream,
                              [event] { event->reached = std::chrono::steady_clock::now(); });
    event->stream = stream;
    event->position = stream->position();
    return sticky_error;
}

HIP_API HipError hipEventElapsedTime(float *ms, const Event *start, const Event *end)
{
    *ms = std::chrono::duration<float, std::milli>(end->reached - start->reached).count();
    return start->is_timed && end->is_timed ? sticky_error.load() : hipErrorInvalidValue;
}

HIP_API HipError hipStreamWaitEvent(Stream *stream, Event *event, unsigned)
{
    if (control_take(__func__))
        return hipErrorInvalidValue;
    return stream_enqueue(stream, [recorded = *event] {
        if (recorded.stream)
            recorded.stream->await(recorded.position);
    });
}

HIP_API HipError hipStreamWriteValue64(Stream *stream, uint64_t *address, uint64_t value, unsigned)
{
    if (!is_device_visible(address, sizeof *address))
        return hipErrorInvalidValue;
    return stream_enqueue(stream, [=] { __atomic_store_n(address, value, __ATOMIC_RELEASE); });
}
