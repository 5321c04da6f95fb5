#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "tests/hipsim/hipsim.h"

namespace
{
std::atomic<HipError> sticky_error{hipSuccess};

// Each stream has a thread of its own.
thread_local uint64_t clock_lead_seconds;
} // namespace

// Streams and their threads last as long as the process.
class Stream
{
  public:
    explicit Stream(bool blocks) : blocking(blocks)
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

    bool is_blocking() const
    {
        return blocking;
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

    void retire(uint64_t goal)
    {
        const std::lock_guard<std::mutex> guard(lock);

        for (auto copy = copies.begin(); copy != copies.end();)
            copy = copy->second <= goal ? copies.erase(copy) : std::next(copy);
    }

    void synchronise(uint64_t goal)
    {
        await(goal);
        retire(goal);
    }

    void synchronise()
    {
        synchronise(position());
    }

    void note_empty_kernel(bool is_late)
    {
        const std::lock_guard<std::mutex> guard(lock);

        (is_late ? late_position : prompt_position) = added;
    }

    bool appears_to_have_reached(uint64_t goal)
    {
        std::unique_lock<std::mutex> guard(lock);

        changed.wait(guard, [this, goal] { return goal != prompt_position || done >= goal; });
        return done >= goal && goal != late_position;
    }

    void note_copy(const void *range)
    {
        const std::lock_guard<std::mutex> guard(lock);

        copies[range] = added;
    }

    bool has_copied(const char *start, size_t bytes)
    {
        const std::lock_guard<std::mutex> guard(lock);

        return copies.lower_bound(start) != copies.lower_bound(start + bytes);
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

    const bool blocking;
    std::mutex lock;
    std::condition_variable changed;
    std::deque<std::function<void()>> queue;
    std::map<const void *, uint64_t> copies; // the position of the last one in each range
    uint64_t added = 0, done = 0;
    uint64_t prompt_position = 0, late_position = UINT64_MAX; // of empty kernels
};

namespace
{
constexpr unsigned NON_BLOCKING = 1;

// The list changes only under both. The first is also held while all streams are waited for.
std::mutex streams_lock, list_lock;
std::vector<Stream *> streams;
Stream *null_stream;

// With streams_lock held.
Stream *add_stream(bool blocks)
{
    const std::lock_guard<std::mutex> guard(list_lock);

    return streams.emplace_back(new Stream(blocks));
}

Stream *or_null_stream(Stream *stream)
{
    if (stream)
        return stream;

    const std::lock_guard<std::mutex> guard(streams_lock);
    if (!null_stream)
        null_stream = add_stream(true);
    return null_stream;
}

HipError query(Stream *stream, uint64_t position)
{
    if (sticky_error == hipSuccess && !stream->appears_to_have_reached(position))
        return hipErrorNotReady;
    stream->retire(position);
    return sticky_error;
}

// With streams_lock held.
void take_turns_with_null_stream(Stream *stream)
{
    for (Stream *other : streams)
        if (other != stream && other->is_blocking() && stream->is_blocking() &&
            (stream == null_stream || other == null_stream))
            stream->add([other, goal = other->position()] { other->await(goal); });
}
} // namespace

bool is_in_daemon()
{
    return strcmp(program_invocation_short_name, "gemmd") == 0;
}

HipError stream_enqueue(Stream *stream, std::function<void()> work)
{
    fill_new_memory();
    return stream_enqueue_without_reads(stream, std::move(work));
}

HipError stream_enqueue_without_reads(Stream *stream, std::function<void()> work)
{
    if (!stream && is_in_daemon())
        return hipErrorInvalidValue; // the daemon must never use the null stream
    if (capture_work(stream, work))
        return sticky_error;
    stream = or_null_stream(stream);

    const std::lock_guard<std::mutex> guard(streams_lock);
    take_turns_with_null_stream(stream);
    stream->add(std::move(work));
    return sticky_error;
}

void await_all_streams()
{
    const std::lock_guard<std::mutex> guard(streams_lock);

    for (Stream *stream : streams)
        stream->synchronise();
}

void note_copy(Stream *stream, const void *range)
{
    or_null_stream(stream)->note_copy(range);
}

void note_empty_kernel(Stream *stream, bool is_late)
{
    stream->note_empty_kernel(is_late);
}

bool has_unretired_copy(const char *start, size_t bytes)
{
    const std::lock_guard<std::mutex> guard(list_lock);

    return std::any_of(streams.begin(), streams.end(),
                       [=](Stream *stream) { return stream->has_copied(start, bytes); });
}

void advance_stream_clock(unsigned seconds)
{
    clock_lead_seconds += seconds;
}

void raise_fault()
{
    sticky_error = hipErrorIllegalAddress;
}

HipError last_fault()
{
    return sticky_error;
}

// Streams that share a hardware queue are one stream here. HIP's null stream has a queue too.
HIP_API HipError hipStreamCreateWithFlags(Stream **stream, unsigned flags)
{
    const std::lock_guard<std::mutex> guard(streams_lock);
    const size_t queues = std::max(number_setting("GPU_MAX_HW_QUEUES", "4") - 1, 1);
    static size_t shared;

    if (control_take(__func__))
        return hipErrorOutOfMemory;
    *stream = is_in_daemon() && streams.size() >= queues ? streams[shared++ % queues]
                                                         : add_stream(!(flags & NON_BLOCKING));
    return hipSuccess;
}

HIP_API HipError hipStreamQuery(Stream *stream)
{
    stream = or_null_stream(stream);
    return query(stream, stream->position());
}

HIP_API HipError hipStreamSynchronize(Stream *stream)
{
    if (fails_capture())
        return hipErrorInvalidValue;
    if (!stream)
        stream_enqueue(stream, [] {});
    or_null_stream(stream)->synchronise();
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
    if (event->is_timed || !stream)
        stream_enqueue(stream, [event] {
            event->reached =
                std::chrono::steady_clock::now() + std::chrono::seconds(clock_lead_seconds);
        });
    event->stream = or_null_stream(stream);
    event->position = event->stream->position();
    return sticky_error;
}

HIP_API HipError hipEventSynchronize(const Event *event)
{
    if (event->stream)
        event->stream->synchronise(event->position);
    return sticky_error;
}

HIP_API HipError hipEventQuery(const Event *event)
{
    if (fails_capture())
        return hipErrorInvalidValue;
    return event->stream ? query(event->stream, event->position) : sticky_error.load();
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

HIP_API HipError hipLaunchHostFunc(Stream *stream, void (*function)(void *), void *data)
{
    return stream_enqueue(stream, [=] { function(data); });
}

HIP_API HipError hipStreamWriteValue64(Stream *stream, uint64_t *address, uint64_t value, unsigned)
{
    if (!is_device_visible(address, sizeof *address))
        return hipErrorInvalidValue;
    return stream_enqueue(stream, [=] { __atomic_store_n(address, value, __ATOMIC_RELEASE); });
}
