/* The worker's code refers to the GPU kernels, which no fuzzer loads. */
#include "daemon/device/gpu.h"

const struct code_object code_objects[] = {{0}};
