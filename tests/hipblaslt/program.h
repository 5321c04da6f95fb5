/* The program that the tests play: its handle, its memory and the statuses that it expects. C++ can
 * read this header too. */
#ifndef TESTS_HIPBLASLT_PROGRAM_H
#define TESTS_HIPBLASLT_PROGRAM_H

#include <hipblaslt/hipblaslt-ext-op.h>

/* Until load_runtime() the program has only host memory. */
extern hipblasLtHandle_t handle;
extern hipStream_t native;
extern bool has_runtime;

void load_runtime(void);
void *program_copy_of(const void *data, size_t bytes);
void program_read(void *data, const void *memory, size_t bytes);
void program_free(void *memory);

#define LT_TEST(name) cmocka_unit_test_setup_teardown(name, create_handle, destroy_handle)
int create_handle(void **state);

/* Fails the test if the daemon does not then free all that it made. */
int destroy_handle(void **state);

#define assert_success(call) assert_lt(call, SUCCESS, "")

/* The call must return this status, and leave a sentence that contains `part`. */
#define assert_lt(call, status, part) \
    check_lt(call, HIPBLAS_STATUS_##status, part, __FILE__, __LINE__)
void check_lt(hipblasStatus_t got, hipblasStatus_t wanted, const char *part, const char *file,
              int line);

#endif
