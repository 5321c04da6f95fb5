// The simulator's counterpart of kernels/portable/matrix/cdna/instructions_amd.h.
#ifndef TESTS_HIPSIM_CDNA_SIM_H
#define TESTS_HIPSIM_CDNA_SIM_H

#include <string>

#include "tests/hipsim/cdna.h"
#include "tests/hipsim/machine_sim.h"

using Pair = Vector<uint32_t, 2>;

struct Buffer {
    uint64_t address;
    uint32_t bytes;
};

KERNEL_INLINE Buffer buffer_at(uint64_t address, uint32_t bytes)
{
    return {address, bytes};
}

// Null if the access is out of range. The chips force some alignment on it, so all is demanded.
KERNEL_INLINE char *address_in(Buffer buffer, uint64_t offset, size_t bytes)
{
    if (offset + bytes > buffer.bytes)
        return nullptr;
    if ((buffer.address + offset) % bytes)
        abort();
    return reinterpret_cast<char *>(buffer.address + offset);
}

template <typename T = Chunk> KERNEL_INLINE T buffer_load(Buffer buffer, uint32_t offset)
{
    T value = {};

    if (const char *from = address_in(buffer, offset, sizeof value))
        memcpy(&value, from, sizeof value);
    return value;
}

#define wave_barrier omittable_wave_barrier
#define buffer_load_once buffer_load
#define buffer_load_word buffer_load<uint32_t>

template <typename Words>
KERNEL_INLINE void buffer_store(Buffer buffer, uint32_t offset, Words words)
{
    if (char *to = address_in(buffer, offset, sizeof words))
        memcpy(to, &words, sizeof words);
}

KERNEL_INLINE void keep_order()
{
}

template <int> KERNEL_INLINE void set_priority()
{
}

KERNEL_INLINE uint32_t uniform(uint32_t value)
{
    return value;
}

KERNEL_INLINE uint32_t halves_of(uint32_t first, uint32_t second, bool are_high)
{
    return are_high ? first >> 16 | (second & 0xffff0000) : (first & 0xffff) | second << 16;
}

template <typename T> KERNEL_INLINE void read_shared(T &to, const char *from)
{
    post_shared_read(&to, from, sizeof to);
}

template <typename T> KERNEL_INLINE void write_shared(char *to, const T &value)
{
    post_shared_write(to, &value, sizeof value);
}

KERNEL_INLINE void start_copy(Buffer buffer, uint32_t offset, char *to)
{
    post_direct_copy(to + thread_id() % MAX_LANES * sizeof(Chunk),
                     address_in(buffer, offset, sizeof(Chunk)));
}

template <int COUNT> KERNEL_INLINE void await_all_copies_but()
{
    await_direct_copies_but(COUNT);
}

KERNEL_INLINE void read_shared_transposed(Chunk &to, int half, const char *from)
{
    const uint32_t lane = thread_id() % MAX_LANES;
    const uint64_t *rows = exchange_in_wave(reinterpret_cast<uintptr_t>(from)) + lane / 16 * 16;

    for (size_t row = 0; row < 4; row++)
        post_shared_read(reinterpret_cast<uint16_t *>(&to[2 * half]) + row,
                         reinterpret_cast<const char *>(rows[4 * row + lane % 16 / 4]) +
                             lane % 4 * sizeof(uint16_t),
                         sizeof(uint16_t));
}

template <int A_FORMAT, int B_FORMAT>
__attribute__((noinline)) static void post_f8f6f4(const Chunk *a, const Chunk *b, uint8_t a_scale,
                                                  uint8_t b_scale, void *acc)
{
    static const Instruction &model = instruction_named(
        KERNEL_CHIP, ("f8f6f4_" + std::to_string(10 * A_FORMAT + B_FORMAT)).c_str());

    post_scaled_instruction(model, {a, A_FORMAT == 4 ? sizeof *a : 2 * sizeof *a},
                            {b, B_FORMAT == 4 ? sizeof *b : 2 * sizeof *b}, a_scale, b_scale, acc);
}

template <int A_FORMAT, int B_FORMAT, int A_BYTE, int B_BYTE>
KERNEL_INLINE void multiply_scaled(const Chunk *a, const Chunk *b, uint32_t a_scales,
                                   uint32_t b_scales, Vector<float, 4> &acc)
{
    post_f8f6f4<A_FORMAT, B_FORMAT>(a, b, a_scales >> 8 * A_BYTE, b_scales >> 8 * B_BYTE, &acc);
}

template <int A_FORMAT, int B_FORMAT>
KERNEL_INLINE void multiply_unscaled(const Chunk *a, const Chunk *b, Vector<float, 4> &acc)
{
    post_f8f6f4<A_FORMAT, B_FORMAT>(a, b, 127, 127, &acc);
}

#endif
