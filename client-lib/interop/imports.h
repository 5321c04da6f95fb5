/* The program's allocations that a stream has met. They are known by the runtime's ID, since an
 * address can come back as part of another. */
#ifndef INTEROP_IMPORTS_H
#define INTEROP_IMPORTS_H

#include "client-lib/interop/runtime.h"

struct imports {
    const struct runtime *runtime;
    gemmd_conn conn;
    struct import *first;
};

/* Makes a pointer's argument an operand's, if its memory is or can be imported. */
gemmd_status imports_resolve(struct imports *imports, gemmd_arg *arg);

void imports_forget(struct imports *imports, uint64_t address);
void imports_clear(struct imports *imports);

#endif
