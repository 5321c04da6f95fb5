#include "client-lib/hipblaslt/free.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "client-lib/hipblaslt/session.h"
#include "kernels/runtime/hip_names.h"
#include "proto/base/util.h"

#define HIP_ERROR_NOT_INITIALIZED 3

typedef int free_function(void *pointer);
HIPBLASLT_EXPORT free_function hipFree;

/* A HIP that was loaded with RTLD_LOCAL is in no scope, so it is also sought by name. */
void *find_hip_function(void *scope, const char *name)
{
    static const char *const libraries[] = {HIP_LIBRARY_NAMES};
    void *found = dlsym(scope, name);

    for (size_t i = 0; i < COUNT_OF(libraries) && !found; i++) {
        void *library = dlopen(libraries[i], RTLD_NOW | RTLD_NOLOAD);

        found = library ? dlsym(library, name) : NULL;
    }
    return found;
}

static free_function *find_real_free(void)
{
    void *found = find_hip_function(RTLD_NEXT, "hipFree");
    free_function *function;

    memcpy((void *)&function, (const void *)&found, sizeof found);
    return function;
}

/* The program's own handle searches as its calls do. RTLD_DEFAULT would search this library too,
 * even if it was loaded with RTLD_LOCAL. */
bool program_calls_our_free(void)
{
    static const char in_this_library;
    void *program = dlopen(NULL, RTLD_NOW);
    Dl_info found, own;
    bool is_ours = dladdr(dlsym(program, "hipFree"), &found) && dladdr(&in_this_library, &own) &&
                   found.dli_fbase == own.dli_fbase;

    dlclose(program);
    return is_ours;
}

int hipFree(void *pointer)
{
    static _Atomic(free_function *) real_free;
    free_function *function = real_free;

    if (!function)
        real_free = function = find_real_free();
    if (pointer)
        sessions_forget(pointer);
    return function ? function(pointer) : HIP_ERROR_NOT_INITIALIZED;
}
