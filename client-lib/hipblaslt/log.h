/* HIPBLASLT_LOG_LEVEL, _MASK and _FILE, and how a call ends. Inside the library a failure is a
 * gemmd_status with a sentence in gemmd_last_error(). */
#ifndef HIPBLASLT_LOG_H
#define HIPBLASLT_LOG_H

#include <stdbool.h>

#include <gemmd/gemmd.h>
#include <hipblaslt/hipblaslt.h>

#include "proto/base/reason.h"

enum log_layer {
    LOG_ERROR = 1,
    LOG_TRACE = 2,
    LOG_HINTS = 4,
    LOG_INFO = 8,
    LOG_API = 16,
    LOG_BENCH = 32,
    LOG_PROFILE = 64 | 128,
    LOG_ALERT = 256, /* an error that a status cannot explain; shown unless logging is set off */
};

bool log_wants(enum log_layer layer);

/* With the time, the process, the layer and the function, if that layer is wanted. */
__attribute__((format(printf, 3, 4))) void log_entry(enum log_layer layer, const char *function,
                                                     const char *format, ...);

/* With nothing before it, whatever is wanted. */
__attribute__((format(printf, 1, 2))) void log_plain(const char *format, ...);

#define LOG_CALL(...) log_entry(LOG_API, __func__, __VA_ARGS__)

__attribute__((format(printf, 1, 2))) void set_error(const char *format, ...);
#define FAIL(status, ...) (set_error(__VA_ARGS__), (gemmd_status)(status))

/* These end one of the API's calls, and log the cause of a failure. */
hipblasStatus_t finish_call(const char *function, gemmd_status status);
hipblasStatus_t refuse_null(const char *function, const char *name, hipblasStatus_t status);

#define FINISH_CALL(status) finish_call(__func__, status)
#define REQUIRE(pointer, status)                                             \
    do {                                                                     \
        if (!(pointer))                                                      \
            return refuse_null(__func__, #pointer, HIPBLAS_STATUS_##status); \
    } while (0)

/* For the functions that take a product's descriptors under these names. */
#define REQUIRE_DESCRIPTORS()             \
    REQUIRE(handle, NOT_INITIALIZED);     \
    REQUIRE(matmulDesc, NOT_INITIALIZED); \
    REQUIRE(Adesc, NOT_INITIALIZED);      \
    REQUIRE(Bdesc, NOT_INITIALIZED);      \
    REQUIRE(Cdesc, NOT_INITIALIZED);      \
    REQUIRE(Ddesc, NOT_INITIALIZED)

#endif
