/* The BLAS that the program would have called without this library. */
#ifndef BLAS_OWN_BLAS_H
#define BLAS_OWN_BLAS_H

typedef void (*blas_function)(void);

/* `name` must be a constant, and `caller` is an address in the calling code. If no library has the
 * function, this ends the process, as the dynamic linker would have. */
blas_function own_blas_find(const char *name, const void *caller);

#endif
