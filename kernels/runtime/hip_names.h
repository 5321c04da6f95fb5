/* The names under which a program may have loaded HIP, newest first. */
#ifndef KERNELS_RUNTIME_HIP_NAMES_H
#define KERNELS_RUNTIME_HIP_NAMES_H

#define HIP_LIBRARY_NAMES \
    "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"

#endif
