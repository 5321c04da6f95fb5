/* CUDA_MEMCPY2D, the argument of cuMemcpy2DAsync(). */
#ifndef KERNELS_RUNTIME_CUDA_LINE_COPY_H
#define KERNELS_RUNTIME_CUDA_LINE_COPY_H

#include <stddef.h>
#include <stdint.h>

#define CUDA_MEMORY_UNIFIED 4

struct cuda_line_copy {
    struct cuda_lines {
        size_t x, y;
        int memory_type;
        void *host;
        uint64_t address;
        void *array;
        size_t pitch;
    } from, to;
    size_t line_bytes, lines;
};

/* The driver tells from the address which kind of memory it is. */
static inline struct cuda_lines cuda_lines_at(uint64_t address, size_t pitch)
{
    return (struct cuda_lines){
        .memory_type = CUDA_MEMORY_UNIFIED, .address = address, .pitch = pitch};
}

#endif
