/* Makes the Nth of a program's allocations, system calls and simulated GPU calls fail. The linker
 * puts these between our own code and the C library; CMakeLists.txt lists the calls. */
#ifndef TESTS_FAILING_H
#define TESTS_FAILING_H

#include <stdatomic.h>
#include <stdint.h>

/* Names a file that holds one. Without it a process has its own. */
#define FAILING_VARIABLE "GEMMD_TEST_FUSE"

struct fuse {
    _Atomic int64_t calls_left; /* the call that takes it from 1 to 0 fails */
    char failed[32];            /* that call's name */
};

extern struct fuse *own_fuse;

/* NULL if it cannot be opened or made. */
struct fuse *fuse_map(const char *path);

#endif
