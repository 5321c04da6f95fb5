// The calls that the simulator and forward.c share, since they can be put in terms of others. Most
// are made only by ordinary programs.
#include <cstdlib>
#include <cstring>

#include "tests/hipsim/hipsim.h"

struct Event;

HIP_API HipError hipStreamCreateWithFlags(Stream **stream, unsigned flags);
HIP_API HipError hipStreamSynchronize(Stream *stream);
HIP_API HipError hipEventCreateWithFlags(Event **event, unsigned flags);
HIP_API HipError hipMemcpyAsync(void *to, const void *from, size_t bytes, int kind, Stream *stream);
HIP_API HipError hipMemsetD8Async(void *address, unsigned char value, size_t bytes, Stream *stream);
HIP_API HipError hipGetDevicePropertiesR0600(char *properties, int ordinal);
HIP_API HipError hipGetLastError();
HIP_API const char *hipGetErrorName(HipError error);

namespace
{

constexpr int COPY_DEFAULT = 4;

// Where a member of hipDeviceProp_t is from ROCm 6 on, and where it was before.
struct Member {
    size_t at, old_at, bytes;
};

constexpr Member NAME = {0, 0, 256}, MEMORY = {288, 256, 8}, UNITS = {388, 336, 4},
                 ARCHITECTURE = {1160, 396, 256};
constexpr size_t PROPERTIES_BYTES = 1472, OLD_PROPERTIES_BYTES = 792;
constexpr int ATTRIBUTE_COMPUTE_MODE = 6, ATTRIBUTE_COMPUTE_UNITS = 63,
              ATTRIBUTE_VIRTUAL_MEMORY = 89, EXCLUSIVE_PROCESS = 3;

HipError then_wait(HipError queued, Stream *stream)
{
    return queued == hipSuccess ? hipStreamSynchronize(stream) : queued;
}

} // namespace

HIP_API HipError hipMemcpyWithStream(void *to, const void *from, size_t bytes, int kind,
                                     Stream *stream)
{
    return then_wait(hipMemcpyAsync(to, from, bytes, kind, stream), stream);
}

HIP_API HipError hipMemcpy(void *to, const void *from, size_t bytes, int kind)
{
    return hipMemcpyWithStream(to, from, bytes, kind, nullptr);
}

#define DIRECTED_COPY(name)                                                                \
    HIP_API HipError name(void *to, const void *from, size_t bytes)                        \
    {                                                                                      \
        return hipMemcpy(to, from, bytes, COPY_DEFAULT);                                   \
    }                                                                                      \
    HIP_API HipError name##Async(void *to, const void *from, size_t bytes, Stream *stream) \
    {                                                                                      \
        return hipMemcpyAsync(to, from, bytes, COPY_DEFAULT, stream);                      \
    }
DIRECTED_COPY(hipMemcpyHtoD)
DIRECTED_COPY(hipMemcpyDtoH)
DIRECTED_COPY(hipMemcpyDtoD)

HIP_API HipError hipMemcpy2D(char *to, size_t to_pitch, const char *from, size_t from_pitch,
                             size_t width, size_t height, int kind)
{
    HipError error = width > to_pitch || width > from_pitch ? hipErrorInvalidValue : hipSuccess;

    for (size_t line = 0; line < height && error == hipSuccess; line++)
        error = hipMemcpy(to + line * to_pitch, from + line * from_pitch, width, kind);
    return error;
}

HIP_API HipError hipMemsetAsync(void *address, int value, size_t bytes, Stream *stream)
{
    return bytes ? hipMemsetD8Async(address, static_cast<unsigned char>(value), bytes, stream)
                 : hipSuccess;
}

HIP_API HipError hipMemset(void *address, int value, size_t bytes)
{
    return then_wait(hipMemsetAsync(address, value, bytes, nullptr), nullptr);
}

HIP_API HipError hipStreamCreate(Stream **stream)
{
    return hipStreamCreateWithFlags(stream, 0);
}

// Streams and events last as long as the process, so destroying one frees nothing.
HIP_API HipError hipStreamDestroy(Stream *stream)
{
    return stream ? hipStreamSynchronize(stream) : hipErrorInvalidValue;
}

HIP_API HipError hipEventCreate(Event **event)
{
    return hipEventCreateWithFlags(event, 0);
}

HIP_API HipError hipEventDestroy(const Event *event)
{
    return event ? hipSuccess : hipErrorInvalidValue;
}

HIP_API HipError hipPeekAtLastError()
{
    return hipGetLastError();
}

HIP_API const char *hipGetErrorString(HipError error)
{
    return error == hipSuccess ? "no error" : hipGetErrorName(error);
}

// For programs built with headers from before ROCm 6.
HIP_API HipError hipGetDeviceProperties(char *old_properties, int ordinal)
{
    char properties[PROPERTIES_BYTES];
    const HipError error = hipGetDevicePropertiesR0600(properties, ordinal);

    memset(old_properties, 0, OLD_PROPERTIES_BYTES);
    for (const Member &member : {NAME, MEMORY, UNITS, ARCHITECTURE})
        memcpy(old_properties + member.old_at, properties + member.at, member.bytes);
    return error;
}

HIP_API HipError hipDeviceGetAttribute(int *value, int attribute, int ordinal)
{
    char properties[PROPERTIES_BYTES];
    const HipError error = hipGetDevicePropertiesR0600(properties, ordinal);

    if (attribute == ATTRIBUTE_COMPUTE_UNITS)
        memcpy(value, properties + UNITS.at, UNITS.bytes);
    else if (attribute == ATTRIBUTE_COMPUTE_MODE)
        *value = getenv("HIPSIM_EXCLUSIVE") ? EXCLUSIVE_PROCESS : 0;
    else if (attribute == ATTRIBUTE_VIRTUAL_MEMORY)
        *value = !getenv("HIPSIM_NO_VIRTUAL_MEMORY");
    else
        return hipErrorInvalidValue;
    return error;
}
