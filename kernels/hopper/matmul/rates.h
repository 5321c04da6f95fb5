/* The cost model's constants, in nanoseconds and bytes. They are fitted together to the designs'
 * times on an H200, both to be close to those and to pick the fastest, so none is a measurement. */
#ifndef KERNELS_HOPPER_MATMUL_RATES_H
#define KERNELS_HOPPER_MATMUL_RATES_H

/* One step of one block. */
#define NS_PER_SUM 0.0181
#define TWO_LEVEL_SLOWING 1.09
#define NS_PER_SHARED_BYTE 0.00169
#define NS_PER_LOADED_BYTE 0.00756
#define NS_PER_BOX 32.2
#define LEAST_STEP_NS 129.0
#define LONE_TWO_LEVEL_NS 191.0
#define LOAD_LATENCY_NS 1200.0
#define SHARING_NS 22.8

/* One pair of multiprocessors. */
#define NS_PER_DRAWN_BYTE 0.00653
#define NS_PER_PAIR_BYTE 0.00164

/* The whole chip, which also slows for the power that moving bytes takes. */
#define NS_PER_CACHED_BYTE 6.75e-05
#define POWER_NS_PER_CACHED_BYTE 1.03e-06
#define POWER_SHARE 1.04
#define REREAD_SHARE 0.612
#define REREAD_FROM_BYTES 34.1e6

/* Finishing a tile. */
#define TILE_NS 1250.0
#define NS_PER_STORED_BYTE 0.0214
#define UNALIGNED_STORE_SLOWING 1.17
#define HIDDEN_TILE_SHARE 0.414
#define NEIGHBOURED_TILE_SHARE 0.832

/* Once for a launch. */
#define LAUNCH_NS 694.0
#define LATE_START_NS 930.0
#define DOUBLING_NS 1170.0
#define CROWDING 0.686
#define CLUSTER_NS 33.8
#define NS_PER_SPLIT_BYTE 0.0753
#define SLICE_NS 1850.0
#define NS_PER_SLICED_BYTE 0.000249
#define STREAM_NS 2380.0
#define NS_PER_STREAMED_BYTE 0.0104
#define PACK_NS 2960.0
#define NS_PER_PACKED_BYTE 0.000255

/* A group's launch, in which some members wait for memory while others multiply. The last three add
 * up to the time that its power limit allows. */
#define GROUP_MEMORY_SLOWING 1.10
#define GROUP_POWER_SHARE 0.529
#define GROUP_POWER_NS_PER_CACHED_BYTE 4.96e-05
#define GROUP_MEMORY_POWER_SHARE 0.377

#endif
