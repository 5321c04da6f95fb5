/* The commands that work on arrays in files. matmul and the row operations each describe one
 * request, declared here, whose operands come from .npy files and whose result goes to one.
 * `buffers load` reads .npy files and safetensors checkpoints (npy.h, safetensors.h, shards.h), and
 * publishes their arrays (packing.h). */
#ifndef GEMMCTL_FILE_REQUEST_H
#define GEMMCTL_FILE_REQUEST_H

#include "client-lib/gemmctl/arrays/npy.h"
#include "client-lib/gemmctl/base/cli.h"
#include "proto/problem.h"

/* An array, and the shape and type in which the device gets it. */
struct file_operand {
    struct array array;
    struct shape shape;
};

struct file_request {
    const char *output_path;
    gemmd_type precision; /* 0: that of the files */
    gemmd_problem problem;
    struct file_operand inputs[ROLE_LIMIT];
    gemmd_arg args[ROLE_LIMIT + SCALAR_COUNT];
    size_t arg_count;
};

#define FILE_REQUEST_FLAGS(request)                                                                \
    {"output", 'o', FLAG_TEXT, &(request).output_path, "the result's file; - is standard output"}, \
        {"precision", 0, FLAG_TYPE, &(request).precision, "convert the main inputs to this type"}, \
    {                                                                                              \
        "device", 0, FLAG_TEXT, &connect_options.device, "cpu, gpu or gpu:N; else $GEMMD_DEVICE"   \
    }

/* Call this once the options have been parsed. */
void file_request_begin(struct file_request *request, gemmd_op op);

struct file_operand *file_request_read(struct file_request *request, gemmd_role role,
                                       const char *path);

/* Reads a vector for the last axis, if there is a path. */
void file_request_read_vector(struct file_request *request, gemmd_role role, const char *path,
                              uint64_t length);

/* An input that only adds or scales keeps its own type where it can. */
gemmd_type side_input_type(const struct file_request *request, const struct array *array);

/* Sets the problem's type from --precision, else from the main inputs, which may be one array. */
void file_request_choose_type(struct file_request *request, const struct array *first,
                              const struct array *second);

void file_request_add_scalar(struct file_request *request, gemmd_scalar key, double value);

/* Runs it, writes the result and frees everything. */
void file_request_finish(struct file_request *request, gemmd_role output,
                         const struct shape *shape);

#endif
