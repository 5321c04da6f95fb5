// The kernels that the stand-in can run. Each one lists itself as the library is loaded.
#ifndef TESTS_HIPSIM_FUNCTIONS_H
#define TESTS_HIPSIM_FUNCTIONS_H

#include <cstddef>
#include <cstdint>

struct Function {
    Function(const char *of_chip, const char *its_name, uint32_t its_threads, size_t its_arg_bytes,
             void (*its_code)(const void *args)) noexcept;

    const char *chip; // empty: any
    const char *name;
    uint32_t threads;
    size_t arg_bytes;
    void (*code)(const void *args);
    const Function *next;
};

#endif
