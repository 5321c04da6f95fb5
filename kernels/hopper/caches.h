/* The units in which Hopper's caches work. */
#ifndef KERNELS_HOPPER_CACHES_H
#define KERNELS_HOPPER_CACHES_H

#define SECTOR_BYTES 32 /* the least that they move */
#define CACHE_LINE_BYTES 128

#endif
