/* Marks what the library exports. */
#ifndef GEMMD_HIPBLASLT_EXPORT_H
#define GEMMD_HIPBLASLT_EXPORT_H

#define HIPBLASLT_EXPORT __attribute__((visibility("default")))

#endif
