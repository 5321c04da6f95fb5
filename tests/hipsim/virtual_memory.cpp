// HIP's virtual memory, and the two calls of ROCr, the layer below it, that gemmd makes. Device
// memory is a memfd, mapped between guard pages and full of rubbish when new. These faults of real
// releases are played:
//   - releasing an import leaves ROCr's handle, and so the memory, in place;
//   - a mapping that fails is reported as a success, and unmapping it crashes;
//   - reserving a range whose earlier record a copy still holds crashes.
#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <map>
#include <mutex>
#include <string>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

#include "tests/hipsim/hip_abi.h"
#include "tests/hipsim/hipsim.h"

namespace
{

constexpr size_t GUARD_BYTES = size_t{1} << 20, GRANULARITY = 4096;
constexpr int RUBBISH = 0xa5, PINNED = 1, POSIX_DESCRIPTOR = 1, ON_DEVICE = 1, READ = 1,
              READ_WRITE = 3;
constexpr int ROCR_SUCCESS = 0, ROCR_INVALID_ALLOCATION = 0x1003;

// hipMemAllocationProp and hipMemAccessDesc, as in ROCm 6.
struct AllocationProperties {
    int type, handle_type, location_type, location_id;
};

struct Access {
    int location_type, location_id, flags;
};

// What a handle of ROCr's stands for.
struct Memory {
    int fd;
    ino_t inode;
    size_t bytes;
    unsigned references;
    bool is_new;
};

// What a handle of HIP's points to. Each mapping has a reference.
struct Allocation {
    uint64_t rocr_handle;
    unsigned references;
    bool leaks;
};

std::mutex lock; // the functions in this namespace need it
std::map<uint64_t, Memory> memories;
std::map<const void *, Allocation *> mappings;
uint64_t last_rocr_handle;

// New memory gets its rubbish only when something could see it. The daemon zeroes nearly all of it
// first, and then neither has to touch a page. The keys are the mapped addresses.
std::map<const void *, const Memory *> untouched;

// Only this process's handles count, and memory that several of them share counts once.
std::map<ino_t, unsigned> handle_counts;
size_t taken_bytes;

size_t free_bytes()
{
    return DEVICE_MEMORY_BYTES - std::min(taken_bytes, DEVICE_MEMORY_BYTES);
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

// Takes the descriptor.
HipError make_handle(Allocation **handle, int fd, bool is_import)
{
    const std::string leaks = setting("HIPSIM_LEAKS", "imports");
    struct stat file = {};

    if (fstat(fd, &file) != 0)
        return hipErrorOutOfMemory;

    const auto bytes = static_cast<size_t>(file.st_size);
    memories[++last_rocr_handle] = {fd, file.st_ino, bytes, 1, !is_import};
    taken_bytes += handle_counts[file.st_ino]++ == 0 ? bytes : 0;
    *handle =
        new Allocation{last_rocr_handle, 1, leaks == "all" || (leaks == "imports" && is_import)};
    return hipSuccess;
}

bool release_memory(uint64_t rocr_handle)
{
    const auto entry = memories.find(rocr_handle);

    if (entry == memories.end())
        return false;

    Memory &memory = entry->second;
    if (--memory.references > 0)
        return true;
    if (--handle_counts[memory.inode] == 0) {
        handle_counts.erase(memory.inode);
        taken_bytes -= memory.bytes;
    }
    close(memory.fd);
    memories.erase(entry);
    return true;
}

void release_allocation(Allocation *handle)
{
    if (--handle->references > 0)
        return;
    if (!handle->leaks && !release_memory(handle->rocr_handle))
        abort(); // HIP's reference was taken from it
    delete handle;
}

// Writing the file spares a fault on each page.
void fill_with_rubbish(const Memory &memory)
{
    const std::string rubbish(std::min(memory.bytes, size_t{256} << 10),
                              static_cast<char>(RUBBISH));

    for (size_t done = 0; done < memory.bytes;) {
        const ssize_t written =
            pwrite(memory.fd, rubbish.data(), std::min(rubbish.size(), memory.bytes - done),
                   static_cast<off_t>(done));

        if (written <= 0)
            abort();
        done += written;
    }
}

} // namespace

void fill_new_memory()
{
    const std::lock_guard<std::mutex> guard(lock);

    for (const auto &entry : untouched)
        fill_with_rubbish(*entry.second);
    untouched.clear();
}

bool is_whole_of_new_memory(const void *start, size_t bytes)
{
    const std::lock_guard<std::mutex> guard(lock);
    const auto entry = untouched.find(start);

    return entry != untouched.end() && entry->second->bytes == bytes;
}

bool leave_new_memory_zero(const void *start)
{
    const std::lock_guard<std::mutex> guard(lock);

    return untouched.erase(start) == 1;
}

bool has_virtual_memory_at(const void *start)
{
    const std::lock_guard<std::mutex> guard(lock);

    return mappings.count(start) > 0;
}

HIP_API HipError hipMemGetInfo(size_t *free, size_t *total)
{
    const std::lock_guard<std::mutex> guard(lock);

    *free = free_bytes();
    *total = DEVICE_MEMORY_BYTES;
    return hipSuccess;
}

HIP_API HipError hipMemCreate(Allocation **handle, size_t bytes, const AllocationProperties *wanted,
                              uint64_t)
{
    const std::lock_guard<std::mutex> guard(lock);

    if (wanted->type != PINNED || wanted->handle_type != POSIX_DESCRIPTOR ||
        wanted->location_type != ON_DEVICE || bytes == 0 || bytes % GRANULARITY)
        return hipErrorInvalidValue;
    if (control_take(__func__) || bytes > free_bytes())
        return hipErrorOutOfMemory;

    const int fd = memfd_create(memory_name().c_str(), MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, static_cast<off_t>(bytes)) != 0)
        return hipErrorOutOfMemory;
    return make_handle(handle, fd, false);
}

HIP_API HipError hipMemRelease(Allocation *handle)
{
    const std::lock_guard<std::mutex> guard(lock);

    release_allocation(handle);
    return hipSuccess;
}

HIP_API HipError hipMemExportToShareableHandle(int *fd, Allocation *handle, int type, uint64_t)
{
    fill_new_memory();

    const std::lock_guard<std::mutex> guard(lock);
    if (control_take(__func__))
        return hipErrorOutOfMemory;
    return result_of(type == POSIX_DESCRIPTOR &&
                     (*fd = fcntl(memories.at(handle->rocr_handle).fd, F_DUPFD_CLOEXEC, 0)) >= 0);
}

// The memory exists already, so it needs no room.
HIP_API HipError hipMemImportFromShareableHandle(Allocation **handle, void *descriptor, int type)
{
    const std::lock_guard<std::mutex> guard(lock);

    if (control_take(__func__))
        return hipErrorOutOfMemory;

    const int fd = descriptor_given_as(descriptor);
    if (type != POSIX_DESCRIPTOR || !is_of_this_device(fd))
        return hipErrorInvalidValue;
    return make_handle(handle, fcntl(fd, F_DUPFD_CLOEXEC, 0), true);
}

HIP_API HipError hipMemAddressReserve(char **address, size_t bytes, size_t, void *, uint64_t)
{
    if (control_take(__func__) || getenv("HIPSIM_NO_VIRTUAL_MEMORY"))
        return hipErrorOutOfMemory;

    void *start =
        mmap(nullptr, bytes + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return hipErrorOutOfMemory;
    *address = static_cast<char *>(start) + GUARD_BYTES;
    if (has_unretired_copy(*address, bytes))
        abort();
    return hipSuccess;
}

HIP_API HipError hipMemAddressFree(char *address, size_t bytes)
{
    return result_of(munmap(address - GUARD_BYTES, bytes + 2 * GUARD_BYTES) == 0);
}

HIP_API HipError hipMemMap(void *address, size_t bytes, size_t offset, Allocation *handle, uint64_t)
{
    const std::lock_guard<std::mutex> guard(lock);
    Memory &memory = memories.at(handle->rocr_handle);

    if (offset != 0 || bytes != memory.bytes)
        return hipErrorInvalidValue;
    handle->references++;
    if (control_take(__func__) ||
        mmap(address, bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, memory.fd, 0) == MAP_FAILED)
        return hipSuccess;
    mappings[address] = handle;
    if (std::exchange(memory.is_new, false))
        untouched[address] = &memory;
    return hipSuccess;
}

HIP_API HipError hipMemSetAccess(void *address, size_t bytes, const Access *access, size_t count)
{
    if (control_take(__func__))
        return hipErrorOutOfMemory;
    if (!has_virtual_memory_at(address))
        return hipErrorInvalidValue;
    make_visible(address, bytes);
    return result_of(
        count == 1 && access->location_type == ON_DEVICE &&
        (access->flags == READ || access->flags == READ_WRITE) &&
        mprotect(address, bytes, PROT_READ | (access->flags == READ ? 0 : PROT_WRITE)) == 0);
}

// It does not wait for the streams, so a kernel that still uses the memory crashes.
HIP_API HipError hipMemUnmap(void *address, size_t bytes)
{
    fill_new_memory();
    hide(address);

    const void *cleared =
        mmap(address, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    const std::lock_guard<std::mutex> guard(lock);
    const auto entry = mappings.extract(address);
    if (!entry)
        abort();
    release_allocation(entry.mapped());
    return result_of(cleared != MAP_FAILED);
}

HIP_API int hsa_amd_vmem_retain_alloc_handle(uint64_t *rocr_handle, const void *address)
{
    const std::lock_guard<std::mutex> guard(lock);
    const auto entry = mappings.find(address);

    if (entry == mappings.end())
        return ROCR_INVALID_ALLOCATION;
    *rocr_handle = entry->second->rocr_handle;
    memories.at(*rocr_handle).references++;
    return ROCR_SUCCESS;
}

HIP_API int hsa_amd_vmem_handle_release(uint64_t rocr_handle)
{
    const std::lock_guard<std::mutex> guard(lock);

    return release_memory(rocr_handle) ? ROCR_SUCCESS : ROCR_INVALID_ALLOCATION;
}
