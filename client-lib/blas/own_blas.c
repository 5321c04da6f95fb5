#include "client-lib/blas/own_blas.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <unistd.h>

#include "proto/base/util.h"

#define CACHE_SETS 16
#define CACHE_WAYS 4
#define EXIT_UNDEFINED_SYMBOL 127

/* By caller, since two modules of one process may each bring a BLAS with the same names. */
struct finding {
    const char *name;
    const void *caller;
    blas_function function;
};

static _Thread_local struct finding cache[CACHE_SETS][CACHE_WAYS];

static bool is_ours(const void *address)
{
    Dl_info theirs, ours;

    return dladdr(address, &theirs) && dladdr((void *)is_ours, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

/* Searches a loaded library and its dependencies. After a find the handle stays open, so that the
 * function cannot be unloaded while the cache has it. */
static void *find_under(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);

    if (!library)
        return NULL;

    void *function = dlsym(library, name);
    if (function && !is_ours(function))
        return function;
    dlclose(library);
    return NULL;
}

struct nth_library {
    size_t skip;
    char path[PATH_MAX];
};

static int note_nth(struct dl_phdr_info *library, size_t size, void *context)
{
    struct nth_library *wanted = context;

    (void)size;
    if (wanted->skip-- > 0)
        return 0;
    COPY_TEXT(wanted->path, library->dlpi_name);
    return 1;
}

/* One walk for each library, because dlopen() inside a walk can deadlock with another thread's. */
static void *find_anywhere(const char *name)
{
    void *function = NULL;

    for (size_t i = 0; !function; i++) {
        struct nth_library library = {i};

        if (!dl_iterate_phdr(note_nth, &library))
            break;
        function = find_under(library.path, name);
    }
    return function;
}

/* In the dynamic linker's order: the global scope, then the caller's own dependencies, which is
 * where a module that was opened RTLD_LOCAL has its BLAS. A tail call hides the caller. */
static blas_function search(const char *name, const void *caller)
{
    void *function = dlsym(RTLD_NEXT, name);
    Dl_info module;

    if (!function && dladdr(caller, &module))
        function = find_under(module.dli_fname, name);
    if (!function)
        function = find_anywhere(name);
    if (!function) {
        fprintf(stderr, "gemmd-blas: the program calls %s, but has no BLAS of its own\n", name);
        _exit(EXIT_UNDEFINED_SYMBOL);
    }
    dlerror(); /* the failures on the way are not the program's */
    return (blas_function)function;
}

blas_function own_blas_find(const char *name, const void *caller)
{
    struct finding *set = cache[hash_mix((uintptr_t)name, (uintptr_t)caller) % CACHE_SETS];

    for (int way = 0; way < CACHE_WAYS; way++)
        if (set[way].name == name && set[way].caller == caller)
            return set[way].function;

    blas_function function = search(name, caller);
    for (int way = CACHE_WAYS - 1; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = (struct finding){name, caller, function};
    return function;
}
