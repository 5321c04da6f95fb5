/* The designs that are offered as solutions. A name gives the block's tile, and then:
 *   a2, b2       two blocks share A, or B, by multicast
 *   ab2          whichever of those suits each member of a group
 *   turns        the two warpgroups have tiles of their own
 *   half         a block leaves room on its multiprocessor for one of the next kernel's
 *   twice, x4    two or four blocks share each multiprocessor
 *   stream       stream-K
 *   split        k is cut within a cluster, into as many pieces as fill the GPU, up to 8 or 16
 *   sliced       k is cut between blocks, or between clusters of eight
 *   group        it takes a group in one launch */
#ifndef KERNELS_HOPPER_MATMUL_DESIGNS_H
#define KERNELS_HOPPER_MATMUL_DESIGNS_H

#define SHARE_A(shift) .sharer_shift = (shift), .shares_a = true
#define SHARE_B(shift) .sharer_shift = (shift)
#define SHARE_EITHER(shift) .sharer_shift = (shift), .shares_either = true
#define PER_UNIT(shift) .room_shift = (shift), .fill_shift = (shift)

/* X(name, kernel, warpgroups that multiply, the other members of struct design) */
#define DESIGN_LIST(X)                                                                   \
    X("128x256", resident_1x256, 2)                                                      \
    X("128x256_b2", resident_1x256, 2, SHARE_B(1))                                       \
    X("128x256_a2", resident_1x256, 2, SHARE_A(1))                                       \
    X("128x256_b2_stream", resident_1x256, 2, SHARE_B(1), .streams = true)               \
    X("128x224_b2", resident_1x224, 2, SHARE_B(1))                                       \
    X("128x208", resident_1x208, 2)                                                      \
    X("128x208_b2", resident_1x208, 2, SHARE_B(1))                                       \
    X("128x192", resident_1x192, 2)                                                      \
    X("128x192_b2", resident_1x192, 2, SHARE_B(1))                                       \
    X("128x192_a2", resident_1x192, 2, SHARE_A(1))                                       \
    X("128x192_b2_stream", resident_1x192, 2, SHARE_B(1), .streams = true)               \
    X("128x160", resident_1x160, 2)                                                      \
    X("128x160_a2", resident_1x160, 2, SHARE_A(1))                                       \
    X("256x160_a2", resident_2x160, 2, SHARE_A(1))                                       \
    X("128x160_turns", resident_2x160, 2, .takes_turns = true)                           \
    X("128x160_turns_a2", resident_2x160, 2, .takes_turns = true, SHARE_A(1))            \
    X("128x160_turns_b2", resident_2x160, 2, .takes_turns = true, SHARE_B(1))            \
    X("128x144", resident_1x144, 2)                                                      \
    X("256x144_a2", resident_2x144, 2, SHARE_A(1))                                       \
    X("128x144_turns_a2", resident_2x144, 2, .takes_turns = true, SHARE_A(1))            \
    X("128x128", resident_1x128, 2)                                                      \
    X("128x128_b2", resident_1x128, 2, SHARE_B(1))                                       \
    X("128x128_a2", resident_1x128, 2, SHARE_A(1))                                       \
    X("128x128_b2_stream", resident_1x128, 2, SHARE_B(1), .streams = true)               \
    X("128x128_turns", resident_2x128, 2, .takes_turns = true)                           \
    X("128x128_turns_a2", resident_2x128, 2, .takes_turns = true, SHARE_A(1))            \
    X("128x128_turns_b2", resident_2x128, 2, .takes_turns = true, SHARE_B(1))            \
    X("128x96", resident_1x96, 2)                                                        \
    X("128x96_b2", resident_1x96, 2, SHARE_B(1))                                         \
    X("128x96_a2", resident_1x96, 2, SHARE_A(1))                                         \
    X("128x64", resident_1x64, 2)                                                        \
    X("128x64_b2", resident_1x64, 2, SHARE_B(1))                                         \
    X("64x224", resident_1x224, 1)                                                       \
    X("64x160", resident_1x160, 1)                                                       \
    X("64x128", resident_1x128, 1)                                                       \
    X("64x128_a2", resident_1x128, 1, SHARE_A(1))                                        \
    X("64x128_twice", resident_1x128, 1, PER_UNIT(1))                                    \
    X("64x128_turns", resident_1x128, 2, .takes_turns = true)                            \
    X("64x128_stream", resident_1x128, 1, .streams = true)                               \
    X("64x96", resident_1x96, 1)                                                         \
    X("64x96_a2", resident_1x96, 1, SHARE_A(1))                                          \
    X("64x64", resident_1x64, 1)                                                         \
    X("64x64_b2", resident_1x64, 1, SHARE_B(1))                                          \
    X("64x64_half", resident_1x64, 1, .room_shift = 1)                                   \
    X("64x64_twice", resident_1x64, 1, PER_UNIT(1))                                      \
    X("64x64_turns", resident_1x64, 2, .takes_turns = true)                              \
    X("64x64_x4", light_1x64, 1, PER_UNIT(2))                                            \
    X("64x32_x4", light_1x32, 1, PER_UNIT(2))                                            \
    X("128x128_split", split_1x128, 2, .splits = 8)                                      \
    X("128x64_split", split_1x64, 2, .splits = 8)                                        \
    X("64x128_split_half", split_1x128, 1, .splits = 8, .room_shift = 1)                 \
    X("64x64_split", split_1x64, 1, .splits = 8)                                         \
    X("64x64_split_half", split_1x64, 1, .splits = 8, .room_shift = 1)                   \
    X("64x64_split_twice", split_1x64, 1, .splits = 8, PER_UNIT(1))                      \
    X("128x128_split16", split_1x128, 2, .splits = 16)                                   \
    X("128x64_split16", split_1x64, 2, .splits = 16)                                     \
    X("64x64_split16", split_1x64, 1, .splits = 16)                                      \
    X("128x128_sliced", resident_1x128, 2, .slices = true, .splits = 1)                  \
    X("128x128_b2_sliced", resident_1x128, 2, SHARE_B(1), .slices = true, .splits = 1)   \
    X("64x128_sliced", resident_1x128, 1, .slices = true, .splits = 1)                   \
    X("64x64_sliced", resident_1x64, 1, .slices = true, .splits = 1)                     \
    X("64x64_sliced8_half", split_1x64, 1, .slices = true, .splits = 8, .room_shift = 1) \
    X("128x256_group", grouped_1x256, 2)                                                 \
    X("128x256_ab2_group", grouped_1x256, 2, SHARE_EITHER(1))                            \
    X("128x192_group", grouped_1x192, 2)                                                 \
    X("128x192_b2_group", grouped_1x192, 2, SHARE_B(1))                                  \
    X("128x128_group", grouped_1x128, 2)                                                 \
    X("64x192_group", grouped_1x192, 1)                                                  \
    X("64x128_turns_group", grouped_1x128, 2, .takes_turns = true)

#endif
