// The kernels that the simulator can run. Each one lists itself as the library is loaded.
#ifndef TESTS_HIPSIM_FUNCTIONS_H
#define TESTS_HIPSIM_FUNCTIONS_H

#include <cstddef>
#include <cstdint>

struct Function {
    const char *chip; // empty: any
    const char *name;
    uint32_t threads;
    size_t arg_bytes;
    void (*code)(const void *args);
    const Function *next;
};

// Returns the one that was listed before it.
const Function *list_function(const Function *function) noexcept;

#endif
