// What the device can reach, pinned host memory, and fills and copies.
#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/hipsim/hipsim.h"

namespace
{

constexpr unsigned DAWDLE_US = 20000;

struct Range {
    char *start;
    size_t bytes;
};

std::mutex lock;
std::map<const char *, size_t> visible;
std::map<void *, Range> registered; // by the host's address

bool is_registered(const void *address)
{
    const std::lock_guard<std::mutex> guard(lock);

    return std::any_of(registered.begin(), registered.end(), [=](const auto &entry) {
        return address >= entry.second.start && address < entry.second.start + entry.second.bytes;
    });
}

void dawdle_over_copy(const void *to)
{
    if (control_exists(is_registered(to) ? "slow_down" : "slow_up"))
        usleep(DAWDLE_US);
}

// The start of the visible range that has all of these bytes, or null.
const char *range_of(const void *address, size_t bytes)
{
    const std::lock_guard<std::mutex> guard(lock);
    const char *start = static_cast<const char *>(address);
    auto after = visible.upper_bound(start);

    if (after == visible.begin() || (--after, start + bytes > after->first + after->second))
        return nullptr;
    return after->first;
}

HipError enqueue_copy(Stream *stream, const void *to, const void *from, std::function<void()> copy)
{
    const HipError error = stream_enqueue(stream, [to, copy = std::move(copy)] {
        dawdle_over_copy(to);
        copy();
    });

    for (const void *address : {to, from})
        if (error == hipSuccess && has_virtual_memory_at(range_of(address, 1)))
            note_copy(stream, range_of(address, 1));
    return error;
}

} // namespace

void make_visible(const void *start, size_t bytes)
{
    const std::lock_guard<std::mutex> guard(lock);

    visible[static_cast<const char *>(start)] = bytes;
}

bool hide(const void *start)
{
    const std::lock_guard<std::mutex> guard(lock);

    return visible.erase(static_cast<const char *>(start)) == 1;
}

bool is_device_visible(const void *address, size_t bytes)
{
    return range_of(address, bytes) != nullptr;
}

// Where it can, the device gets another address for the same pages, as it may on real hardware.
HIP_API HipError hipHostRegister(void *data, size_t bytes, unsigned)
{
    if (control_take(__func__))
        return hipErrorOutOfMemory;

    void *alias = mremap(data, 0, bytes, MREMAP_MAYMOVE);
    const Range range = {static_cast<char *>(alias == MAP_FAILED ? data : alias), bytes};
    make_visible(range.start, bytes);

    const std::lock_guard<std::mutex> guard(lock);
    return result_of(registered.emplace(data, range).second);
}

HIP_API HipError hipHostGetDevicePointer(void **address, void *data, unsigned)
{
    const std::lock_guard<std::mutex> guard(lock);

    if (control_take(__func__) || !registered.count(data))
        return hipErrorInvalidValue;
    *address = registered[data].start;
    return hipSuccess;
}

HIP_API HipError hipHostUnregister(void *data)
{
    await_all_streams();

    const std::lock_guard<std::mutex> guard(lock);
    const auto entry = registered.extract(data);
    if (!entry)
        return hipErrorInvalidValue;
    visible.erase(entry.mapped().start);
    return result_of(entry.mapped().start == data ||
                     munmap(entry.mapped().start, entry.mapped().bytes) == 0);
}

HIP_API HipError hipMemsetD8Async(void *address, unsigned char value, size_t bytes, Stream *stream)
{
    if (control_take(__func__) || !is_device_visible(address, bytes))
        return hipErrorInvalidValue;
    if (value == 0 && is_whole_of_new_memory(address, bytes))
        return stream_enqueue_without_reads(stream, [=] {
            if (!leave_new_memory_zero(address))
                memset(address, 0, bytes);
        });
    return stream_enqueue(stream, [=] { memset(address, value, bytes); });
}

HIP_API HipError hipMemcpy2DAsync(char *to, size_t to_pitch, const char *from, size_t from_pitch,
                                  size_t width, size_t height, int, Stream *stream)
{
    if (control_take(__func__) || width > to_pitch || width > from_pitch)
        return hipErrorInvalidValue;
    if (is_device_visible(to, (height - 1) * to_pitch + width) &&
        is_device_visible(from, (height - 1) * from_pitch + width))
        return enqueue_copy(stream, to, from, [=] {
            for (size_t line = 0; line < height; line++)
                memcpy(to + line * to_pitch, from + line * from_pitch, width);
        });

    HipError error = is_in_daemon() ? hipErrorInvalidValue : hipSuccess;
    for (size_t line = 0; line < height && error == hipSuccess; line++)
        error = copy_pageable(to + line * to_pitch, from + line * from_pitch, width, stream);
    return error;
}

HIP_API HipError hipMemcpyAsync(void *to, const void *from, size_t bytes, int, Stream *stream)
{
    if (!is_in_daemon() && (!is_device_visible(to, bytes) || !is_device_visible(from, bytes)))
        return copy_pageable(to, from, bytes, stream);
    if (!is_device_visible(to, bytes) && !is_device_visible(from, bytes))
        return hipErrorInvalidValue;
    return enqueue_copy(stream, to, from, [=] { memcpy(to, from, bytes); });
}
