// Models of what CDNA's own kernels wait for by hand. A read of LDS, a write to it and a copy into
// it each fill their target with rubbish at once, and are carried out only by the wait that covers
// them. So a kernel that lacks a wait gives wrong results.
//
// To show that, a test can write "KIND N BLOCK" in the control file `omit`. From that block on,
// every work-item then leaves out that one of its calls, counted from 0. KIND is barrier,
// wave_barrier, shared_wait or copy_wait. The last also leaves out a wait for NVIDIA's cp.async.
//
// A read of 16 bytes in which two lanes meet in a bank ends the process.
#ifndef TESTS_HIPSIM_CDNA_H
#define TESTS_HIPSIM_CDNA_H

#include <cstddef>
#include <cstdint>

#include "tests/hipsim/matrix_cores.h"

void begin_cdna_block();

void bare_barrier();
void omittable_wave_barrier();

// Counts a wait for copies.
bool copy_wait_is_omitted();

void post_shared_read(void *to, const char *from, size_t bytes);
void post_shared_write(char *to, const void *value, size_t bytes);
void await_shared();

// Of 16 bytes, or of zeros if `from` is null.
void post_direct_copy(char *to, const char *from);
void await_direct_copies_but(size_t count);

// As post_instruction(), with this lane's E8M0 scales.
void post_scaled_instruction(const Instruction &instruction, Registers a, Registers b,
                             uint8_t a_scale, uint8_t b_scale, void *acc);

#endif
