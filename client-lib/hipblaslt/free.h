/* hipFree(), for programs that find this library before HIP's: an import would otherwise keep the
 * memory in use. */
#ifndef HIPBLASLT_FREE_H
#define HIPBLASLT_FREE_H

#include <stdbool.h>

bool program_calls_our_free(void);

/* One of HIP's functions, or NULL. `scope` is RTLD_DEFAULT or RTLD_NEXT. */
void *find_hip_function(void *scope, const char *name);

#endif
