// The HIP simulator: a libamdhip64 that runs the portable kernels' source on the CPU, for tests
// only. It checks indexing, barriers and the daemon's use of the runtime. It says nothing of AMD's
// speed, rounding or real runtime.
//
// The environment sets it up:
//   HIPSIM_DEVICES, HIPSIM_ARCH, HIPSIM_MODEL, HIPSIM_UNITS, HIPSIM_VERSION
//                    what it claims to have and to be
//   HIPSIM_APU       if set, the devices say that they are integrated with the CPU
//   HIPSIM_NO_UUIDS  if set, all devices have one placeholder for a UUID, as GPUs with no ID do
//   HIPSIM_NO_VIRTUAL_MEMORY, HIPSIM_EXCLUSIVE
//                    if set, the driver is too old, or the devices are in exclusive-process mode
//   HIPSIM_LEAKS     which memory handles it never frees: none, imports (as most releases) or all
//   GPU_MAX_HW_QUEUES     as in HIP: the daemon's streams beyond this many, or 4, share queues
//   HIP_VISIBLE_DEVICES   the numbers of those that it shows
//   HIPSIM_CONTROL   a folder in which a test makes files to inject trouble:
//                      hold          kernels wait while it exists
//                      slow_up       copies to the device start late while it exists
//                      slow_down     likewise those to the host
//                      fault         the next kernel faults, and the file is removed
//                      hold_<kernel>, slow_<kernel>, fault_<kernel>, skip_<kernel>
//                                    that kernel waits, takes 30 ms more, faults or does nothing
//                      costly_<kernel>   it takes 10 s more by the events' clock alone
//                      other_program while it exists another process has the GPU: kernels take
//                                    1,000 s more by that clock, and empty ones are late. Each adds
//                                    a letter to the file, e if it is empty and k if not
//                      disturb_<kernel>  that process disturbs one run for each letter in the file
//                      hold_import   opening an IPC handle waits while it exists
//                      hold_close    likewise closing one
//                      <function>    its next call fails, and the file is removed
#ifndef TESTS_HIPSIM_H
#define TESTS_HIPSIM_H

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#define HIP_API extern "C" __attribute__((visibility("default")))

enum HipError {
    hipSuccess = 0,
    hipErrorInvalidValue = 1,
    hipErrorOutOfMemory = 2,
    hipErrorNoDevice = 100,
    hipErrorInvalidDevice = 101,
    hipErrorInvalidImage = 200,
    hipErrorNotFound = 500,
    hipErrorNotReady = 600,
    hipErrorIllegalAddress = 700,
};

inline HipError result_of(bool succeeded)
{
    return succeeded ? hipSuccess : hipErrorInvalidValue;
}

constexpr size_t DEVICE_MEMORY_BYTES = size_t{1} << 30;
constexpr uint32_t MAX_BLOCK_THREADS = 1024;

const char *setting(const char *name, const char *otherwise);
int number_setting(const char *name, const char *otherwise);
const char *simulated_architecture();

// Its number in the machine. A process uses only one.
int current_device();

std::string control_path(const char *name);
bool control_exists(const char *name);

void await_removal(const char *name);

// Removes the file, and says whether it was there.
bool control_take(const char *name);

class Stream;

// In order, on the stream's own thread. After a fault nothing more runs, and every call fails.
HipError stream_enqueue(Stream *stream, std::function<void()> work);
// Likewise, for work that reads no device memory.
HipError stream_enqueue_without_reads(Stream *stream, std::function<void()> work);
// Whether the stream is being captured, in which case the work has gone into its graph.
bool capture_work(const Stream *stream, const std::function<void()> &work);
// For a call that a capture forbids unless the thread has relaxed that. It fails the capture too.
bool fails_capture();
// A program's null stream takes turns with all streams that are not non-blocking. The daemon has
// none.
bool is_in_daemon();
// Blocks all other threads' enqueuing meanwhile, as NVIDIA's driver does when it unpins.
void await_all_streams();
// HIP keeps its record of a range until the stream of each copy that used it has been waited for.
void note_copy(Stream *stream, const void *range);
bool has_unretired_copy(const char *start, size_t bytes);
// The stream's last work is an empty kernel. Whatever the load on this machine, queries then find
// it finished, or else unfinished until the stream is given more.
void note_empty_kernel(Stream *stream, bool is_late);
// From a stream's work: its later events read this much later, though no time passes.
void advance_stream_clock(unsigned seconds);
void raise_fault();
HipError last_fault();

// Whether the device could reach all of these bytes.
bool is_device_visible(const void *address, size_t bytes);
void make_visible(const void *start, size_t bytes);
bool hide(const void *start);
bool has_virtual_memory_at(const void *start);
// New device memory is a file of zeros until this fills it with rubbish, before any possible read.
void fill_new_memory();
bool is_whole_of_new_memory(const void *start, size_t bytes);
// Spares that memory its rubbish. False if it is too late for that.
bool leave_new_memory_zero(const void *start);
// A program may use its pageable memory as soon as the call that copies it has returned.
HipError copy_pageable(void *to, const void *from, size_t bytes, Stream *stream);

// Runs each block's work-items as fibres on the calling thread.
void run_grid(uint32_t blocks, uint32_t threads, const std::function<void()> &kernel);

#endif
