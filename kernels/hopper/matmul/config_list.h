/* The kernel configurations that are offered as solutions. A name gives the block's tile, and then:
 *   a2, b2       two blocks multicast A, or B; a4, b4: four do. A cluster may do both
 *   ab2          whichever of those suits each member of a group
 *   turns        ping-pong: the two consumers have tiles of their own
 *   half         a block leaves room on its SM for one of the next kernel's
 *   twice, x4    two or four blocks share each SM
 *   stream       stream-K
 *   split        split-K within a cluster, into as many pieces as fill the GPU, up to 8 or 16
 *   sliced       split-K through the workspace, between blocks or clusters of eight
 *   swapped      A and B change places, so the columns run across D's contiguous side
 *   group        it takes a group in one launch */
#ifndef KERNELS_HOPPER_MATMUL_CONFIG_LIST_H
#define KERNELS_HOPPER_MATMUL_CONFIG_LIST_H

#define MULTICAST_A(shift) .multicast_shifts[SIDE_A] = (shift)
#define MULTICAST_B(shift) .multicast_shifts[SIDE_B] = (shift)
#define MULTICAST_EITHER(shift) MULTICAST_B(shift), .multicasts_either = true
#define SWAPPED .swaps_sides = true
#define SLICED .k_slices = true, .splits = 1
#define PER_SM(shift) .smem_shift = (shift), .occupancy_shift = (shift)

/* X(name, kernel, consumer warpgroups, the other members of struct kernel_config) */
#define CONFIG_LIST(X)                                                                     \
    X("128x256", persistent_1x256, 2)                                                      \
    X("128x256_b2", persistent_1x256, 2, MULTICAST_B(1))                                   \
    X("128x256_a2", persistent_1x256, 2, MULTICAST_A(1))                                   \
    X("128x256_b2_stream", persistent_1x256, 2, MULTICAST_B(1), .uses_stream_k = true)     \
    X("128x224", persistent_1x224, 2)                                                      \
    X("128x224_a2", persistent_1x224, 2, MULTICAST_A(1))                                   \
    X("128x224_b2", persistent_1x224, 2, MULTICAST_B(1))                                   \
    X("128x208", persistent_1x208, 2)                                                      \
    X("128x208_b2", persistent_1x208, 2, MULTICAST_B(1))                                   \
    X("128x192", persistent_1x192, 2)                                                      \
    X("128x192_b2", persistent_1x192, 2, MULTICAST_B(1))                                   \
    X("128x192_a2", persistent_1x192, 2, MULTICAST_A(1))                                   \
    X("128x192_b4", persistent_1x192, 2, MULTICAST_B(2))                                   \
    X("128x192_b2_stream", persistent_1x192, 2, MULTICAST_B(1), .uses_stream_k = true)     \
    X("192x192_a2", triple_1x192, 3, MULTICAST_A(1))                                       \
    X("192x192_b2", triple_1x192, 3, MULTICAST_B(1))                                       \
    X("192x192_a2_b2", triple_1x192, 3, MULTICAST_A(1), MULTICAST_B(1))                    \
    X("192x192_a4_b2", triple_1x192, 3, MULTICAST_A(2), MULTICAST_B(1))                    \
    X("128x176", persistent_1x176, 2)                                                      \
    X("128x176_a2", persistent_1x176, 2, MULTICAST_A(1))                                   \
    X("128x176_b2", persistent_1x176, 2, MULTICAST_B(1))                                   \
    X("128x176_b4", persistent_1x176, 2, MULTICAST_B(2))                                   \
    X("128x160", persistent_1x160, 2)                                                      \
    X("128x160_a2", persistent_1x160, 2, MULTICAST_A(1))                                   \
    X("128x160_b2", persistent_1x160, 2, MULTICAST_B(1))                                   \
    X("128x160_b4", persistent_1x160, 2, MULTICAST_B(2))                                   \
    X("128x160_a2_b2", persistent_1x160, 2, MULTICAST_A(1), MULTICAST_B(1))                \
    X("256x160_a2", persistent_2x160, 2, MULTICAST_A(1))                                   \
    X("192x160_b2", triple_1x160, 3, MULTICAST_B(1))                                       \
    X("192x160_a4_b2", triple_1x160, 3, MULTICAST_A(2), MULTICAST_B(1))                    \
    X("128x160_turns", persistent_2x160, 2, .is_ping_pong = true)                          \
    X("128x160_turns_a2", persistent_2x160, 2, .is_ping_pong = true, MULTICAST_A(1))       \
    X("128x160_turns_b2", persistent_2x160, 2, .is_ping_pong = true, MULTICAST_B(1))       \
    X("128x144", persistent_1x144, 2)                                                      \
    X("128x144_a2", persistent_1x144, 2, MULTICAST_A(1))                                   \
    X("128x144_b2", persistent_1x144, 2, MULTICAST_B(1))                                   \
    X("256x144_a2", persistent_2x144, 2, MULTICAST_A(1))                                   \
    X("128x144_turns_a2", persistent_2x144, 2, .is_ping_pong = true, MULTICAST_A(1))       \
    X("128x128", persistent_1x128, 2)                                                      \
    X("128x128_b2", persistent_1x128, 2, MULTICAST_B(1))                                   \
    X("128x128_a2", persistent_1x128, 2, MULTICAST_A(1))                                   \
    X("128x128_b4", persistent_1x128, 2, MULTICAST_B(2))                                   \
    X("128x128_a2_b2", persistent_1x128, 2, MULTICAST_A(1), MULTICAST_B(1))                \
    X("256x128_b2", persistent_2x128, 2, MULTICAST_B(1))                                   \
    X("128x128_b2_stream", persistent_1x128, 2, MULTICAST_B(1), .uses_stream_k = true)     \
    X("128x128_turns", persistent_2x128, 2, .is_ping_pong = true)                          \
    X("128x128_turns_a2", persistent_2x128, 2, .is_ping_pong = true, MULTICAST_A(1))       \
    X("128x128_turns_b2", persistent_2x128, 2, .is_ping_pong = true, MULTICAST_B(1))       \
    X("128x112", persistent_1x112, 2)                                                      \
    X("128x112_a2", persistent_1x112, 2, MULTICAST_A(1))                                   \
    X("128x112_a4", persistent_1x112, 2, MULTICAST_A(2))                                   \
    X("128x112_a2_b2", persistent_1x112, 2, MULTICAST_A(1), MULTICAST_B(1))                \
    X("128x96", persistent_1x96, 2)                                                        \
    X("128x96_b2", persistent_1x96, 2, MULTICAST_B(1))                                     \
    X("128x96_a2", persistent_1x96, 2, MULTICAST_A(1))                                     \
    X("128x96_a4", persistent_1x96, 2, MULTICAST_A(2))                                     \
    X("128x96_a2_b2", persistent_1x96, 2, MULTICAST_A(1), MULTICAST_B(1))                  \
    X("128x80", persistent_1x80, 2)                                                        \
    X("128x80_a4", persistent_1x80, 2, MULTICAST_A(2))                                     \
    X("128x64", persistent_1x64, 2)                                                        \
    X("128x64_b2", persistent_1x64, 2, MULTICAST_B(1))                                     \
    X("128x64_a4", persistent_1x64, 2, MULTICAST_A(2))                                     \
    X("128x64_a2_b2", persistent_1x64, 2, MULTICAST_A(1), MULTICAST_B(1))                  \
    X("64x224", persistent_1x224, 1)                                                       \
    X("64x160", persistent_1x160, 1)                                                       \
    X("64x160_b4", persistent_1x160, 1, MULTICAST_B(2))                                    \
    X("64x128", persistent_1x128, 1)                                                       \
    X("64x128_a2", persistent_1x128, 1, MULTICAST_A(1))                                    \
    X("64x128_b4", persistent_1x128, 1, MULTICAST_B(2))                                    \
    X("64x128_a2_b4", persistent_1x128, 1, MULTICAST_A(1), MULTICAST_B(2))                 \
    X("64x128_twice", persistent_1x128, 1, PER_SM(1))                                      \
    X("64x128_turns", persistent_1x128, 2, .is_ping_pong = true)                           \
    X("64x128_stream", persistent_1x128, 1, .uses_stream_k = true)                         \
    X("64x112_a4_b2", persistent_1x112, 1, MULTICAST_A(2), MULTICAST_B(1))                 \
    X("64x96", persistent_1x96, 1)                                                         \
    X("64x96_a2", persistent_1x96, 1, MULTICAST_A(1))                                      \
    X("64x96_a4_b2", persistent_1x96, 1, MULTICAST_A(2), MULTICAST_B(1))                   \
    X("64x80_a2", persistent_1x80, 1, MULTICAST_A(1))                                      \
    X("64x80_a4_b2", persistent_1x80, 1, MULTICAST_A(2), MULTICAST_B(1))                   \
    X("64x64", persistent_1x64, 1)                                                         \
    X("64x64_b2", persistent_1x64, 1, MULTICAST_B(1))                                      \
    X("64x64_a2", persistent_1x64, 1, MULTICAST_A(1))                                      \
    X("64x64_a2_b2", persistent_1x64, 1, MULTICAST_A(1), MULTICAST_B(1))                   \
    X("64x64_a4_b2", persistent_1x64, 1, MULTICAST_A(2), MULTICAST_B(1))                   \
    X("64x64_half", persistent_1x64, 1, .smem_shift = 1)                                   \
    X("64x64_twice", persistent_1x64, 1, PER_SM(1))                                        \
    X("64x64_turns", persistent_1x64, 2, .is_ping_pong = true)                             \
    X("64x64_x4", light_1x64, 1, PER_SM(2))                                                \
    X("64x32_x4", light_1x32, 1, PER_SM(2))                                                \
    X("128x176_b2_swapped", persistent_1x176, 2, MULTICAST_B(1), SWAPPED)                  \
    X("128x160_swapped", persistent_1x160, 2, SWAPPED)                                     \
    X("128x160_b2_swapped", persistent_1x160, 2, MULTICAST_B(1), SWAPPED)                  \
    X("256x160_a2_swapped", persistent_2x160, 2, MULTICAST_A(1), SWAPPED)                  \
    X("192x160_b2_swapped", triple_1x160, 3, MULTICAST_B(1), SWAPPED)                      \
    X("128x144_a2_swapped", persistent_1x144, 2, MULTICAST_A(1), SWAPPED)                  \
    X("128x96_a2_b2_swapped", persistent_1x96, 2, MULTICAST_A(1), MULTICAST_B(1), SWAPPED) \
    X("128x128_split", split_1x128, 2, .splits = 8)                                        \
    X("128x64_split", split_1x64, 2, .splits = 8)                                          \
    X("64x128_split_half", split_1x128, 1, .splits = 8, .smem_shift = 1)                   \
    X("64x64_split", split_1x64, 1, .splits = 8)                                           \
    X("64x64_split_half", split_1x64, 1, .splits = 8, .smem_shift = 1)                     \
    X("64x64_split_twice", split_1x64, 1, .splits = 8, PER_SM(1))                          \
    X("128x128_split16", split_1x128, 2, .splits = 16)                                     \
    X("128x64_split16", split_1x64, 2, .splits = 16)                                       \
    X("64x64_split16", split_1x64, 1, .splits = 16)                                        \
    X("128x208_b2_sliced", persistent_1x208, 2, MULTICAST_B(1), SLICED)                    \
    X("128x192_sliced", persistent_1x192, 2, SLICED)                                       \
    X("128x160_sliced", persistent_1x160, 2, SLICED)                                       \
    X("128x144_sliced", persistent_1x144, 2, SLICED)                                       \
    X("128x128_sliced", persistent_1x128, 2, SLICED)                                       \
    X("128x128_b2_sliced", persistent_1x128, 2, MULTICAST_B(1), SLICED)                    \
    X("128x128_b4_sliced", persistent_1x128, 2, MULTICAST_B(2), SLICED)                    \
    X("128x128_a2_b2_sliced", persistent_1x128, 2, MULTICAST_A(1), MULTICAST_B(1), SLICED) \
    X("128x64_sliced", persistent_1x64, 2, SLICED)                                         \
    X("64x192_sliced", persistent_1x192, 1, SLICED)                                        \
    X("64x128_sliced", persistent_1x128, 1, SLICED)                                        \
    X("64x96_sliced", persistent_1x96, 1, SLICED)                                          \
    X("64x64_sliced", persistent_1x64, 1, SLICED)                                          \
    X("64x64_b2_sliced", persistent_1x64, 1, MULTICAST_B(1), SLICED)                       \
    X("64x64_a2_b2_sliced", persistent_1x64, 1, MULTICAST_A(1), MULTICAST_B(1), SLICED)    \
    X("64x64_sliced8_half", split_1x64, 1, .k_slices = true, .splits = 8, .smem_shift = 1) \
    X("128x256_group", grouped_1x256, 2)                                                   \
    X("128x256_ab2_group", grouped_1x256, 2, MULTICAST_EITHER(1))                          \
    X("128x192_group", grouped_1x192, 2)                                                   \
    X("128x192_b2_group", grouped_1x192, 2, MULTICAST_B(1))                                \
    X("128x128_group", grouped_1x128, 2)                                                   \
    X("64x192_group", grouped_1x192, 1)                                                    \
    X("64x128_turns_group", grouped_1x128, 2, .is_ping_pong = true)

#endif
