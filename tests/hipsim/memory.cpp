// Device memory is a memfd, mapped between guard pages and full of rubbish when new.
#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <map>
#include <mutex>
#include <string>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/hipsim/hip_abi.h"
#include "tests/hipsim/hipsim.h"

namespace
{

constexpr size_t GUARD_BYTES = size_t{1} << 20, GRANULARITY = 4096;
constexpr unsigned DAWDLE_US = 20000;
constexpr int RUBBISH = 0xa5, PINNED = 1, POSIX_DESCRIPTOR = 1, ON_DEVICE = 1, READ_WRITE = 3;

// hipMemAllocationProp and hipMemAccessDesc, as in ROCm 6.
struct AllocationProperties {
    int type, handle_type, location_type, location_id;
};

struct Access {
    int location_type, location_id, flags;
};

struct Allocation {
    int fd;
    size_t bytes;
    bool is_new, is_imported;
};

struct Range {
    char *start;
    size_t bytes;
};

std::mutex lock;
size_t allocated_bytes;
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

std::string memory_name()
{
    return "hipsim-" + std::to_string(current_device()) + "-memory";
}

// The devices are not peers, so none can reach another's memory.
bool is_of_this_device(int fd)
{
    char target[128] = "";

    return readlink(("/proc/self/fd/" + std::to_string(fd)).c_str(), target, sizeof target - 1) >
               0 &&
           strstr(target, memory_name().c_str());
}

HipError result_of(bool succeeded)
{
    return succeeded ? hipSuccess : hipErrorInvalidValue;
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
    const std::lock_guard<std::mutex> guard(lock);
    const char *start = static_cast<const char *>(address);
    auto after = visible.upper_bound(start);

    return after != visible.begin() && (--after, start + bytes <= after->first + after->second);
}

HIP_API HipError hipMemCreate(Allocation **handle, size_t bytes, const AllocationProperties *wanted,
                              uint64_t)
{
    const std::lock_guard<std::mutex> guard(lock);

    if (wanted->type != PINNED || wanted->handle_type != POSIX_DESCRIPTOR ||
        wanted->location_type != ON_DEVICE || bytes == 0 || bytes % GRANULARITY)
        return hipErrorInvalidValue;
    if (control_take(__func__) || bytes > DEVICE_MEMORY_BYTES - allocated_bytes)
        return hipErrorOutOfMemory;

    const int fd = memfd_create(memory_name().c_str(), MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, static_cast<off_t>(bytes)) != 0)
        return hipErrorOutOfMemory;
    allocated_bytes += bytes;
    *handle = new Allocation{fd, bytes, true, false};
    return hipSuccess;
}

HIP_API HipError hipMemRelease(Allocation *handle)
{
    const std::lock_guard<std::mutex> guard(lock);

    allocated_bytes -= handle->is_imported ? 0 : handle->bytes;
    close(handle->fd);
    delete handle;
    return hipSuccess;
}

HIP_API HipError hipMemExportToShareableHandle(int *fd, Allocation *handle, int type, uint64_t)
{
    if (control_take(__func__))
        return hipErrorOutOfMemory;
    return result_of(type == POSIX_DESCRIPTOR &&
                     (*fd = fcntl(handle->fd, F_DUPFD_CLOEXEC, 0)) >= 0);
}

HIP_API HipError hipMemImportFromShareableHandle(Allocation **handle, void *descriptor, int type)
{
    struct stat file = {};

    if (control_take(__func__))
        return hipErrorOutOfMemory;

    const int fd = descriptor_given_as(descriptor);
    if (type != POSIX_DESCRIPTOR || fstat(fd, &file) != 0 || !is_of_this_device(fd))
        return hipErrorInvalidValue;
    *handle = new Allocation{fcntl(fd, F_DUPFD_CLOEXEC, 0), static_cast<size_t>(file.st_size),
                             false, true};
    return hipSuccess;
}

HIP_API HipError hipMemAddressReserve(char **address, size_t bytes, size_t, void *, uint64_t)
{
    if (control_take(__func__))
        return hipErrorOutOfMemory;

    void *start =
        mmap(nullptr, bytes + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *address = static_cast<char *>(start) + GUARD_BYTES;
    return result_of(start != MAP_FAILED);
}

HIP_API HipError hipMemAddressFree(char *address, size_t bytes)
{
    return result_of(munmap(address - GUARD_BYTES, bytes + 2 * GUARD_BYTES) == 0);
}

HIP_API HipError hipMemMap(void *address, size_t bytes, size_t offset, Allocation *handle, uint64_t)
{
    if (control_take(__func__))
        return hipErrorOutOfMemory;
    if (offset != 0 || bytes != handle->bytes ||
        mmap(address, bytes, PROT_WRITE, MAP_SHARED | MAP_FIXED, handle->fd, 0) == MAP_FAILED)
        return hipErrorInvalidValue;
    if (handle->is_new)
        memset(address, RUBBISH, bytes);
    handle->is_new = false;
    return result_of(mprotect(address, bytes, PROT_NONE) == 0);
}

HIP_API HipError hipMemSetAccess(void *address, size_t bytes, const Access *access, size_t count)
{
    if (control_take(__func__))
        return hipErrorOutOfMemory;
    make_visible(address, bytes);
    return result_of(count == 1 && access->location_type == ON_DEVICE &&
                     access->flags == READ_WRITE &&
                     mprotect(address, bytes, PROT_READ | PROT_WRITE) == 0);
}

// It does not wait for the streams, so a kernel that still uses the memory crashes.
HIP_API HipError hipMemUnmap(void *address, size_t bytes)
{
    hide(address);
    return result_of(mmap(address, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                          0) != MAP_FAILED);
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
    return stream_enqueue(stream, [=] { memset(address, value, bytes); });
}

HIP_API HipError hipMemcpy2DAsync(char *to, size_t to_pitch, const char *from, size_t from_pitch,
                                  size_t width, size_t height, int, Stream *stream)
{
    if (control_take(__func__) || width > to_pitch || width > from_pitch ||
        !is_device_visible(to, (height - 1) * to_pitch + width) ||
        !is_device_visible(from, (height - 1) * from_pitch + width))
        return hipErrorInvalidValue;
    return stream_enqueue(stream, [=] {
        dawdle_over_copy(to);
        for (size_t line = 0; line < height; line++)
            memcpy(to + line * to_pitch, from + line * from_pitch, width);
    });
}

HIP_API HipError hipMemcpyAsync(void *to, const void *from, size_t bytes, int, Stream *stream)
{
    if (!is_in_daemon() && (!is_device_visible(to, bytes) || !is_device_visible(from, bytes)))
        return copy_pageable(to, from, bytes, stream);
    if (!is_device_visible(to, bytes) && !is_device_visible(from, bytes))
        return hipErrorInvalidValue;
    return stream_enqueue(stream, [=] {
        dawdle_over_copy(to);
        memcpy(to, from, bytes);
    });
}
