/* hipFree(), for programs that find this library before HIP's: an import would otherwise keep the
 * memory in use. */
#ifndef HIPBLASLT_FREE_H
#define HIPBLASLT_FREE_H

#include <stdbool.h>

bool program_calls_our_free(void);

#endif
