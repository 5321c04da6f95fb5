# Tuning results, for 'gemmctl tuning import'.
---
format: 1
devices:
- architecture: sm_90
  chip: "10de:2335"
  compute_units: 132
  problems:
  - problem: matmul m=6144 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x128_split_half
    timings_us: {hopper_64x128_split_half: 15.330, hopper_64x64_half: 15.819, hopper_64x96: 15.838, hopper_64x128: 15.994, hopper_64x96_a2: 16.117, hopper_64x64_split_twice: 16.587, hopper_64x128_a2: 16.721, hopper_64x160: 16.750, hopper_64x128_stream: 17.127, hopper_64x64: 17.136, hopper_64x128_sliced: 17.774, hopper_64x224: 20.170, hopper_64x128_turns_group: 24.755, portable_matrix_half_16x64_stream: 24.964, portable_matrix_half_16x64_split: 25.837, portable_matrix_half_64x64_stream: 26.403, hopper_128x128_group: 26.542, portable_matrix_half_64x64_split: 26.709, hopper_64x192_group: 33.040, hopper_128x192_group: 39.624, hopper_128x192_b2_group: 40.291}
    release: "0.1.0"
    date: 2026-12-31T18:39:57Z
  - problem: matmul m=6144 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x96
    timings_us: {hopper_64x96: 15.747, hopper_64x64_half: 15.831, hopper_64x128: 15.981, hopper_64x96_a2: 16.163, hopper_64x128_split_half: 16.176, hopper_64x128_stream: 16.841, hopper_64x64_split_twice: 16.842, hopper_64x128_a2: 16.944, hopper_64x160: 17.148, hopper_64x64: 17.204, hopper_64x128_sliced: 18.562, hopper_64x224: 20.304, portable_matrix_half_16x64_stream: 26.049, portable_matrix_half_16x64_split: 26.658, portable_matrix_half_64x64_stream: 27.141, portable_matrix_half_64x64_split: 27.931, hopper_64x128_turns_group: 28.341, hopper_64x192_group: 30.708, hopper_128x128_group: 32.444, hopper_128x192_b2_group: 33.000, hopper_128x192_group: 40.979}
    release: "0.1.0"
    date: 2026-12-31T18:39:57Z
  - problem: matmul m=6144 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x96
    timings_us: {hopper_64x96: 15.668, hopper_64x64_half: 16.019, hopper_64x96_a2: 16.189, hopper_64x128: 16.196, hopper_64x128_a2: 16.968, hopper_64x128_stream: 17.140, hopper_64x64: 17.365, hopper_64x128_split_half: 17.582, hopper_64x64_split_twice: 17.741, hopper_64x160: 17.852, hopper_64x128_sliced: 18.898, hopper_64x224: 20.690, hopper_64x128_turns_group: 26.536, portable_matrix_half_64x64_split: 28.704, portable_matrix_half_64x64_stream: 28.768, hopper_128x128_group: 31.628, hopper_64x192_group: 32.812, portable_matrix_half_16x64_stream: 35.723, hopper_128x192_b2_group: 37.452, hopper_128x192_group: 37.744}
    release: "0.1.0"
    date: 2026-12-31T18:39:58Z
  - problem: matmul m=6144 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x96
    timings_us: {hopper_64x96: 16.176, hopper_64x96_a2: 17.085, hopper_64x64: 17.265, hopper_64x128: 17.338, hopper_64x128_stream: 18.231, hopper_64x128_a2: 18.252, hopper_64x64_half: 18.310, hopper_64x64_split_twice: 18.310, hopper_64x160: 18.635, hopper_64x128_sliced: 19.818, hopper_64x128_split_half: 21.502, hopper_64x224: 22.738, hopper_64x128_turns_group: 25.691, portable_matrix_half_64x64_stream: 29.798, portable_matrix_half_64x64_split: 29.863, hopper_128x128_group: 32.795, portable_matrix_half_64x64: 33.243, hopper_64x192_group: 33.904, hopper_128x192_group: 34.426, hopper_128x192_b2_group: 36.709, portable_matrix_half_128x128_stream: 37.807, hopper_128x256_group: 39.603}
    release: "0.1.0"
    date: 2026-12-31T18:39:58Z
  - problem: matmul m=6144 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 18.062, hopper_64x96: 19.200, hopper_64x128: 19.662, hopper_128x96: 20.018, hopper_64x64_twice: 20.064, hopper_64x160: 20.291, hopper_64x96_a2: 20.835, hopper_128x128_split: 20.865, hopper_64x64_b2: 21.465, hopper_128x96_a2: 21.478, hopper_64x64_turns: 22.778, hopper_128x128_sliced: 22.804, hopper_64x128_a2: 22.847, hopper_128x128: 23.246, hopper_64x64: 23.351, hopper_128x128_a2: 23.417, hopper_64x224: 24.799, hopper_128x144: 25.531, hopper_64x128_stream: 27.466, hopper_128x160: 27.595, hopper_128x160_a2: 27.747, hopper_64x64_half: 29.293, hopper_128x192_a2: 31.931, hopper_64x128_turns_group: 32.017, hopper_128x192: 32.277, hopper_128x208: 34.437, hopper_64x192_group: 35.746, hopper_128x128_group: 37.055, hopper_128x256_a2: 41.018, hopper_128x256: 41.117, portable_matrix_half_128x128_stream: 41.361, hopper_128x192_b2_group: 42.297}
    release: "0.1.0"
    date: 2026-12-31T18:39:58Z
  - problem: matmul m=6144 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x96
    timings_us: {hopper_128x96: 22.536, hopper_128x96_b2: 22.682, hopper_128x128: 24.504, hopper_128x128_b2: 24.602, hopper_128x96_a2: 25.041, hopper_128x128_b2_stream: 25.299, hopper_128x192_b2_stream: 26.298, hopper_128x128_a2: 26.459, hopper_64x224: 26.705, hopper_128x144: 27.124, hopper_64x128_twice: 27.999, hopper_64x96: 28.458, hopper_128x160: 28.648, hopper_128x64_b2: 28.737, hopper_64x128: 29.083, hopper_128x256_b2_stream: 29.168, hopper_64x128_turns: 29.486, hopper_128x64: 29.514, hopper_128x160_a2: 30.087, hopper_64x96_a2: 31.360, hopper_64x64_twice: 31.364, hopper_64x64: 31.663, hopper_64x64_b2: 31.880, hopper_64x64_turns: 31.916, hopper_128x192_b2: 32.698, hopper_128x192: 32.839, hopper_128x192_a2: 33.109, hopper_64x128_a2: 34.000, hopper_64x128_stream: 34.685, hopper_64x160: 34.855, hopper_128x208: 35.217, hopper_128x208_b2: 35.870}
    release: "0.1.0"
    date: 2026-12-31T18:39:59Z
  - problem: matmul m=6144 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x192
    timings_us: {hopper_128x192: 37.075, hopper_128x192_b2: 37.635, hopper_128x192_a2: 37.869, hopper_128x208: 39.365, hopper_128x208_b2: 39.755, hopper_128x96: 39.971, hopper_128x96_b2: 40.901, hopper_128x224_b2: 41.011, hopper_128x96_a2: 42.922, hopper_128x128_b2_stream: 42.972, hopper_128x192_b2_stream: 44.456, hopper_128x256_b2: 44.872, hopper_128x256_a2: 45.349, hopper_128x128_turns_b2: 45.354, hopper_128x256: 45.398, hopper_128x64: 45.798, hopper_128x128: 45.957, hopper_64x128_turns: 46.028, hopper_128x128_turns: 46.077, hopper_64x224: 46.181, hopper_128x128_b2: 46.203, hopper_128x64_b2: 46.570, hopper_128x256_b2_stream: 46.855, hopper_128x128_turns_a2: 46.915, hopper_128x192_group: 47.173, hopper_64x128: 47.255, hopper_128x128_a2: 47.266, hopper_64x128_twice: 49.402, hopper_64x160: 50.580, hopper_128x192_b2_group: 50.799, hopper_256x144_a2: 51.489, hopper_64x192_group: 51.560}
    release: "0.1.0"
    date: 2026-12-31T18:39:59Z
  - problem: matmul m=6144 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 74.112, hopper_128x192: 74.352, hopper_128x128_turns_b2: 75.000, hopper_128x192_a2: 75.112, hopper_128x192_b2: 75.224, hopper_128x128: 75.280, hopper_128x128_b2: 76.554, hopper_128x128_a2: 77.697, hopper_128x128_turns_a2: 78.705, hopper_128x208: 78.978, hopper_128x208_b2: 79.976, hopper_128x96_b2: 80.446, hopper_128x192_b2_stream: 80.864, hopper_128x128_b2_stream: 80.992, hopper_128x96_a2: 82.477, hopper_128x96: 82.691, hopper_128x256_b2_stream: 83.732, hopper_128x144: 84.193, hopper_128x144_turns_a2: 85.191, hopper_128x192_b2_group: 85.226, hopper_128x224_b2: 85.396, hopper_128x192_group: 85.780, hopper_64x128_twice: 87.846, hopper_128x160_turns: 89.109, hopper_128x160: 89.946, hopper_128x160_turns_b2: 90.227, hopper_128x160_turns_a2: 90.902, hopper_64x160: 91.166, hopper_64x224: 92.677, hopper_128x160_a2: 93.061, hopper_128x256: 93.146, hopper_128x256_a2: 93.821}
    release: "0.1.0"
    date: 2026-12-31T18:40:00Z
  - problem: matmul m=6144 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 150.688, hopper_128x128_turns_a2: 151.728, hopper_128x256: 152.520, hopper_128x256_a2: 153.608, hopper_128x128_a2: 155.712, hopper_128x256_b2: 156.401, hopper_128x256_b2_stream: 156.777, hopper_128x128_turns_b2: 157.067, hopper_128x192_a2: 157.067, hopper_128x160_turns_a2: 157.144, hopper_128x192_b2: 157.273, hopper_128x192: 157.426, hopper_128x128_b2_stream: 158.725, hopper_128x192_b2_stream: 159.596, hopper_128x160_a2: 159.631, hopper_128x160_turns: 159.682, hopper_128x128: 159.904, hopper_64x224: 160.382, hopper_128x208_b2: 161.801, hopper_128x256_group: 161.869, hopper_128x256_ab2_group: 161.920, hopper_128x160_turns_b2: 162.416, hopper_128x192_group: 162.433, hopper_128x192_b2_group: 162.467, hopper_128x208: 163.219, hopper_128x128_b2: 163.595, hopper_128x96: 163.646, hopper_128x160: 164.945, hopper_128x144_turns_a2: 166.756, hopper_128x96_b2: 167.303, hopper_128x96_a2: 169.627, hopper_256x144_a2: 170.054}
    release: "0.1.0"
    date: 2026-12-31T18:40:00Z
  - problem: matmul m=4096 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 10.641, hopper_64x128_split_half: 11.472, hopper_64x64_split_twice: 11.592, hopper_64x64_half: 11.863, hopper_64x96: 12.431, hopper_64x96_a2: 12.710, hopper_64x64: 12.725, hopper_64x128_stream: 12.736, hopper_64x64_split: 13.487, hopper_64x128: 13.576, hopper_64x128_a2: 13.924, hopper_64x128_sliced: 15.083, hopper_64x64_sliced: 15.417, hopper_64x160: 15.568, portable_matrix_half_16x64_split: 19.149, portable_matrix_half_16x64_stream: 19.269, portable_matrix_half_64x64_stream: 19.492, portable_matrix_half_64x64_split: 19.682, hopper_64x224: 20.604, hopper_64x128_turns_group: 23.971, hopper_128x128_group: 29.762, hopper_64x192_group: 31.605}
    release: "0.1.0"
    date: 2026-12-31T18:40:00Z
  - problem: matmul m=4096 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 11.075, hopper_64x64_split_twice: 11.585, hopper_64x128_split_half: 11.664, hopper_64x64: 12.071, hopper_64x64_split: 12.138, hopper_64x96: 12.214, hopper_64x96_a2: 12.594, hopper_64x64_half: 12.688, hopper_64x128: 13.075, hopper_64x128_stream: 13.250, hopper_64x128_a2: 13.758, hopper_64x160: 15.177, hopper_64x128_sliced: 15.656, hopper_64x64_sliced: 15.656, portable_matrix_half_16x64_stream: 19.049, portable_matrix_half_16x64_split: 19.517, hopper_64x224: 19.696, portable_matrix_half_64x64_split: 19.764, portable_matrix_half_64x64_stream: 20.154, hopper_64x128_turns_group: 24.655, hopper_128x128_group: 25.161, hopper_64x192_group: 25.979}
    release: "0.1.0"
    date: 2026-12-31T18:40:01Z
  - problem: matmul m=4096 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 11.612, hopper_64x64_split: 12.107, hopper_64x64: 12.130, hopper_64x64_split_twice: 12.209, hopper_64x96: 12.570, hopper_64x64_half: 12.943, hopper_64x128_split_half: 12.959, hopper_64x96_a2: 13.427, hopper_64x128_stream: 13.571, hopper_64x128: 13.655, hopper_64x128_a2: 14.322, hopper_64x64_sliced: 15.786, hopper_64x128_sliced: 15.798, hopper_64x160: 15.808, hopper_64x224: 19.813, portable_matrix_half_64x64_stream: 20.969, portable_matrix_half_64x64_split: 20.996, portable_matrix_half_16x64_split: 23.888, portable_matrix_half_16x64_stream: 24.054, hopper_128x128_group: 24.887, hopper_64x192_group: 30.135, hopper_64x128_turns_group: 30.381}
    release: "0.1.0"
    date: 2026-12-31T18:40:01Z
  - problem: matmul m=4096 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 12.089, hopper_64x64_split_twice: 12.503, hopper_64x64_split: 12.511, hopper_64x64_split_half: 13.126, hopper_64x96: 13.800, hopper_64x128_stream: 14.139, hopper_64x96_a2: 14.286, hopper_64x128: 14.912, hopper_64x64_half: 15.063, hopper_64x128_a2: 15.313, hopper_64x128_sliced: 15.512, hopper_64x64_sliced: 15.640, hopper_64x128_split_half: 15.663, hopper_64x160: 17.047, hopper_64x224: 20.571, portable_matrix_half_64x64_stream: 21.556, portable_matrix_half_64x64_split: 21.597, portable_matrix_half_128x128_split: 25.214, portable_matrix_half_128x128_stream: 25.363, hopper_64x128_turns_group: 28.537, hopper_128x128_group: 29.506, hopper_64x192_group: 32.635}
    release: "0.1.0"
    date: 2026-12-31T18:40:01Z
  - problem: matmul m=4096 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 13.293, hopper_128x64_split: 14.116, hopper_64x64: 14.837, hopper_128x64: 15.073, hopper_64x128: 15.159, hopper_64x96: 15.519, hopper_128x128_split: 15.591, hopper_64x64_split_twice: 16.366, hopper_64x128_stream: 16.769, hopper_64x160: 16.796, hopper_64x64_half: 16.849, hopper_64x128_a2: 16.956, hopper_128x128_sliced: 17.581, hopper_128x96: 17.605, hopper_64x128_sliced: 18.187, hopper_128x96_a2: 18.507, hopper_64x96_a2: 18.777, hopper_64x128_split_half: 20.983, hopper_128x128: 21.541, hopper_64x224: 21.687, hopper_128x128_a2: 21.786, hopper_128x144: 23.984, hopper_128x160_a2: 26.307, hopper_128x160: 26.368, portable_matrix_half_128x128_stream: 26.667, portable_matrix_half_128x128_split: 26.683, hopper_64x192_group: 27.800, hopper_64x128_turns_group: 28.048, portable_matrix_half_64x64_split: 28.051, portable_matrix_half_64x64_stream: 28.083, hopper_128x192: 30.595, hopper_128x192_a2: 30.753}
    release: "0.1.0"
    date: 2026-12-31T18:40:02Z
  - problem: matmul m=4096 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 17.210, hopper_128x64_b2: 17.514, hopper_128x128_b2_stream: 18.333, hopper_64x128: 18.859, hopper_64x64_twice: 19.460, hopper_128x128_split: 19.579, hopper_128x96: 19.615, hopper_64x160: 19.959, hopper_128x96_b2: 20.252, hopper_64x128_a2: 21.361, hopper_128x128_b2_sliced: 21.677, hopper_64x64_turns: 22.202, hopper_128x192_b2_stream: 22.205, hopper_128x128: 22.482, hopper_128x128_b2: 22.524, hopper_64x224: 22.646, hopper_64x64: 22.711, hopper_128x128_a2: 22.720, hopper_128x96_a2: 22.811, hopper_64x64_b2: 22.985, hopper_128x128_sliced: 23.339, hopper_128x256_b2_stream: 23.693, hopper_64x96: 24.886, hopper_128x144: 25.295, hopper_64x128_stream: 25.907, hopper_64x128_turns_group: 26.667, hopper_64x96_a2: 26.748, hopper_128x160: 27.167, hopper_128x160_a2: 27.392, hopper_64x64_half: 27.911, hopper_128x192: 31.558, hopper_128x192_b2: 31.597}
    release: "0.1.0"
    date: 2026-12-31T18:40:02Z
  - problem: matmul m=4096 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 25.532, hopper_128x128_b2: 26.022, hopper_128x128_a2: 27.210, hopper_128x144: 27.426, hopper_128x160: 29.186, hopper_64x128_twice: 29.338, hopper_128x64: 29.362, hopper_128x160_a2: 29.505, hopper_128x128_b2_stream: 30.906, hopper_64x128: 31.504, hopper_64x128_turns: 31.680, hopper_128x256_b2_stream: 31.755, hopper_128x64_b2: 32.146, hopper_128x192_b2: 32.912, hopper_128x192: 33.008, hopper_128x192_b2_stream: 33.403, hopper_64x160: 33.483, hopper_128x192_a2: 33.774, hopper_64x64_twice: 33.790, hopper_64x128_a2: 34.161, hopper_128x208: 34.807, hopper_128x96_b2: 35.154, hopper_128x208_b2: 35.477, hopper_128x96: 35.805, hopper_64x96: 36.993, hopper_128x224_b2: 37.125, hopper_128x96_a2: 37.432, hopper_128x128_group: 37.564, hopper_64x96_a2: 40.456, hopper_128x256: 40.767, hopper_128x256_a2: 41.485, hopper_128x256_b2: 41.677}
    release: "0.1.0"
    date: 2026-12-31T18:40:02Z
  - problem: matmul m=4096 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 48.669, hopper_128x256_b2: 49.312, hopper_128x256_a2: 49.363, hopper_128x128_turns: 49.421, hopper_128x128: 49.814, hopper_128x128_turns_b2: 50.083, hopper_128x128_b2: 51.174, hopper_128x128_turns_a2: 51.677, hopper_128x128_a2: 52.497, hopper_128x144: 54.431, hopper_256x144_a2: 54.794, hopper_128x128_b2_stream: 54.922, hopper_64x128_twice: 56.238, hopper_128x144_turns_a2: 56.298, hopper_128x256_b2_stream: 57.232, hopper_128x192_b2_stream: 57.326, hopper_128x160_turns: 57.353, hopper_128x96: 57.749, hopper_128x160_turns_b2: 57.796, hopper_256x160_a2: 57.897, hopper_128x160: 58.441, hopper_128x96_b2: 58.958, hopper_128x160_turns_a2: 59.160, hopper_128x160_a2: 59.254, hopper_128x96_a2: 59.563, hopper_128x256_ab2_group: 60.140, hopper_128x256_group: 61.625, hopper_128x128_group: 64.640, hopper_64x128_a2: 65.097, hopper_64x128: 65.836, hopper_64x128_turns: 66.058, hopper_64x224: 66.118}
    release: "0.1.0"
    date: 2026-12-31T18:40:03Z
  - problem: matmul m=4096 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 99.392, hopper_128x256_b2: 99.477, hopper_128x256_a2: 99.520, hopper_128x128_turns_a2: 99.611, hopper_128x128_turns: 99.883, hopper_128x128_a2: 101.317, hopper_128x128: 101.475, hopper_128x128_b2_stream: 102.638, hopper_128x128_turns_b2: 103.834, hopper_128x256_b2_stream: 104.184, hopper_128x128_b2: 104.805, hopper_128x192_b2_stream: 106.296, hopper_128x256_group: 106.917, hopper_128x192: 108.520, hopper_128x144_turns_a2: 108.836, hopper_128x192_a2: 108.904, hopper_128x192_b2: 109.954, hopper_256x144_a2: 110.022, hopper_128x256_ab2_group: 111.061, hopper_128x144: 112.133, hopper_64x128_twice: 113.217, hopper_64x224: 115.239, hopper_128x208: 116.706, hopper_128x208_b2: 117.948, hopper_256x160_a2: 118.140, hopper_128x160_turns: 118.660, hopper_128x96: 119.461, hopper_128x160_turns_b2: 119.586, hopper_128x96_a2: 119.924, hopper_128x160: 120.715, hopper_128x96_b2: 120.771, hopper_128x160_turns_a2: 121.234}
    release: "0.1.0"
    date: 2026-12-31T18:40:03Z
  - problem: matmul m=28672 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_twice
    timings_us: {hopper_64x64_twice: 58.300, hopper_64x64_x4: 58.196, hopper_64x128_stream: 58.336, hopper_64x224: 58.608, hopper_64x64_turns: 59.024, hopper_64x64_half: 59.902, hopper_64x128_turns: 60.157, portable_matrix_half_16x64: 60.253, hopper_64x128_a2: 60.636, hopper_64x64: 60.652, hopper_64x128_twice: 61.123, hopper_64x128: 61.155, hopper_64x96: 61.442, hopper_64x160: 61.569, hopper_64x96_a2: 61.745, portable_matrix_half_64x64: 65.287, portable_matrix_half_16x64_stream: 67.050, hopper_128x128_group: 67.856, hopper_64x128_turns_group: 69.954, hopper_128x256_group: 70.592, hopper_128x256_ab2_group: 70.664, portable_matrix_half_64x64_stream: 72.642, hopper_64x192_group: 79.814, portable_matrix_half_128x128_stream: 82.015, hopper_128x192_group: 86.937, hopper_128x192_b2_group: 92.897}
    release: "0.1.0"
    date: 2026-12-31T18:40:04Z
  - problem: matmul m=28672 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 58.388, hopper_64x64_twice: 58.660, hopper_64x64_x4: 58.820, hopper_64x128_a2: 60.384, hopper_64x96_a2: 60.594, hopper_64x96: 60.600, hopper_64x224: 60.837, hopper_64x128_twice: 61.236, hopper_64x64: 61.388, hopper_64x64_half: 61.428, hopper_64x64_turns: 61.453, hopper_64x128: 61.898, portable_matrix_half_16x64: 61.987, hopper_64x160: 62.619, hopper_64x128_turns: 63.527, portable_matrix_half_64x64: 65.487, hopper_64x128_turns_group: 68.890, hopper_128x256_group: 69.093, portable_matrix_half_16x64_stream: 69.976, hopper_128x128_group: 71.507, hopper_128x256_ab2_group: 72.763, portable_matrix_half_64x64_stream: 74.691, portable_matrix_half_128x128_stream: 81.424, hopper_64x192_group: 81.853, hopper_128x192_group: 84.105, hopper_128x192_b2_group: 94.443}
    release: "0.1.0"
    date: 2026-12-31T18:40:04Z
  - problem: matmul m=28672 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 59.696, hopper_64x64_turns: 59.868, hopper_64x64_twice: 59.888, hopper_64x64: 60.388, hopper_64x224: 61.197, hopper_64x96_a2: 61.348, hopper_64x128_a2: 61.473, hopper_64x128_twice: 61.497, hopper_64x128_turns: 61.692, hopper_64x96: 61.781, hopper_64x64_x4: 61.788, hopper_64x128: 62.041, hopper_64x64_half: 63.000, hopper_64x160: 63.024, portable_matrix_half_64x64: 68.003, hopper_64x128_turns_group: 71.885, hopper_128x256_group: 72.770, hopper_128x128_group: 74.216, hopper_128x256_ab2_group: 75.385, portable_matrix_half_64x64_stream: 76.701, portable_matrix_half_16x64_stream: 79.089, hopper_64x192_group: 81.160, hopper_128x192_group: 85.026, portable_matrix_half_128x128_stream: 85.156, hopper_128x192_b2_group: 95.080}
    release: "0.1.0"
    date: 2026-12-31T18:40:04Z
  - problem: matmul m=28672 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x224
    timings_us: {hopper_64x224: 59.932, hopper_64x128_a2: 61.196, hopper_64x128_stream: 61.576, hopper_64x64_twice: 61.928, hopper_64x64: 62.335, hopper_64x128_turns: 62.489, hopper_64x96: 62.675, hopper_64x64_turns: 62.691, hopper_64x128_twice: 62.776, hopper_64x128: 62.788, hopper_64x96_a2: 63.695, hopper_64x160: 63.712, portable_matrix_half_64x64: 69.429, hopper_128x256_ab2_group: 69.906, hopper_64x64_half: 70.003, hopper_128x128_group: 71.898, hopper_128x256_group: 72.538, hopper_64x128_turns_group: 73.817, hopper_64x64_x4: 74.627, portable_matrix_half_64x64_stream: 80.158, hopper_64x192_group: 85.640, hopper_128x192_group: 86.798, portable_matrix_half_128x128_stream: 90.166, hopper_128x192_b2_group: 96.312}
    release: "0.1.0"
    date: 2026-12-31T18:40:05Z
  - problem: matmul m=28672 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_a2
    timings_us: {hopper_128x128_a2: 65.500, hopper_128x128_turns_a2: 66.168, hopper_128x128: 66.616, hopper_128x128_turns: 67.420, hopper_128x256_a2: 68.064, hopper_64x224: 69.088, hopper_128x144_turns_a2: 69.476, hopper_128x256: 70.225, hopper_64x128_turns: 70.876, hopper_64x128_twice: 70.884, hopper_128x144: 71.697, hopper_64x160: 71.811, hopper_128x64: 73.129, hopper_64x128: 73.349, hopper_64x64_b2: 73.601, hopper_128x256_ab2_group: 73.821, hopper_128x256_group: 74.024, hopper_128x160_turns_a2: 74.228, hopper_128x160_a2: 74.390, hopper_64x96: 74.805, hopper_128x160_turns: 74.870, hopper_128x96: 74.943, hopper_128x96_a2: 74.952, hopper_128x160: 75.684, hopper_64x64_twice: 76.961, hopper_128x128_group: 77.124, hopper_64x64: 77.539, hopper_64x64_turns: 81.330, hopper_64x128_a2: 83.331, hopper_64x96_a2: 83.380, hopper_64x128_stream: 84.006, hopper_64x128_turns_group: 84.828}
    release: "0.1.0"
    date: 2026-12-31T18:40:05Z
  - problem: matmul m=28672 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x224_b2
    timings_us: {hopper_128x224_b2: 96.107, hopper_128x128_b2_stream: 101.429, hopper_128x160_turns_b2: 101.824, hopper_128x256_b2_stream: 101.931, hopper_128x160_turns: 103.029, hopper_128x160: 103.104, hopper_128x256_b2: 103.950, hopper_128x192_b2_stream: 104.322, hopper_128x160_a2: 106.474, hopper_128x128_turns_b2: 106.555, hopper_128x256: 107.788, hopper_128x128_b2: 107.892, hopper_128x96_b2: 108.171, hopper_128x128_turns: 108.648, hopper_128x160_turns_a2: 108.811, hopper_64x224: 108.823, hopper_128x256_a2: 109.823, hopper_128x128: 111.358, hopper_128x96: 113.777, hopper_64x160: 114.067, hopper_128x64_b2: 114.230, hopper_128x128_turns_a2: 115.218, hopper_128x256_ab2_group: 115.835, hopper_256x144_a2: 116.242, hopper_128x96_a2: 117.184, hopper_128x192_b2: 117.277, hopper_128x128_a2: 118.405, hopper_64x128: 118.498, hopper_64x128_turns: 118.614, hopper_64x128_twice: 118.963, hopper_128x256_group: 119.475, hopper_128x192: 121.638}
    release: "0.1.0"
    date: 2026-12-31T18:40:05Z
  - problem: matmul m=28672 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 183.704, hopper_128x128_turns_b2: 184.816, hopper_128x128_turns_a2: 187.656, hopper_128x128: 189.872, hopper_128x224_b2: 190.408, hopper_128x192_b2: 190.876, hopper_128x128_a2: 191.166, hopper_128x160_turns_b2: 192.072, hopper_64x224: 192.465, hopper_128x192: 194.567, hopper_64x160: 195.045, hopper_128x160: 195.080, hopper_128x192_b2_stream: 195.644, hopper_128x128_b2_stream: 196.054, hopper_128x192_a2: 197.130, hopper_128x128_b2: 197.199, hopper_128x160_turns: 197.520, hopper_128x160_turns_a2: 197.643, hopper_128x256_b2_stream: 198.959, hopper_64x128_twice: 199.523, hopper_128x160_a2: 201.573, hopper_128x128_group: 201.778, hopper_128x256_b2: 202.684, hopper_128x256: 202.957, hopper_128x96: 206.050, hopper_128x192_group: 206.307, hopper_128x144_turns_a2: 206.443, hopper_128x144: 206.888, hopper_128x256_a2: 207.810, hopper_128x208_b2: 209.246, hopper_128x208: 209.417, hopper_256x160_a2: 209.502}
    release: "0.1.0"
    date: 2026-12-31T18:40:06Z
  - problem: matmul m=28672 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x160_turns_b2
    timings_us: {hopper_128x160_turns_b2: 360.560, hopper_128x128_b2_stream: 372.720, hopper_128x256_b2_stream: 376.640, hopper_128x224_b2: 377.600, hopper_128x128_b2: 378.912, hopper_128x256_group: 379.661, hopper_128x192_b2_stream: 380.672, hopper_128x160_a2: 381.793, hopper_128x128: 381.793, hopper_128x256_ab2_group: 382.077, hopper_256x160_a2: 387.337, hopper_128x208: 389.717, hopper_128x144_turns_a2: 389.753, hopper_128x144: 391.565, hopper_128x160_turns: 393.235, hopper_128x160_turns_a2: 395.012, hopper_128x208_b2: 395.545, hopper_128x192: 396.931, hopper_64x224: 397.393, hopper_128x128_a2: 399.134, hopper_128x192_b2_group: 399.454, hopper_128x128_turns: 400.129, hopper_128x192_group: 400.769, hopper_128x128_turns_b2: 402.261, hopper_128x192_b2: 402.688, hopper_128x192_a2: 403.718, hopper_128x128_turns_a2: 405.673, hopper_64x192_group: 405.957, hopper_128x160: 409.830, hopper_256x144_a2: 410.754, hopper_128x256_b2: 411.465, hopper_128x256_a2: 413.029}
    release: "0.1.0"
    date: 2026-12-31T18:40:06Z
  - problem: matmul m=28672 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x160_turns_b2
    timings_us: {hopper_128x160_turns_b2: 705.248, hopper_128x160_turns: 706.304, hopper_128x256_b2_stream: 729.088, hopper_128x192_b2_stream: 731.072, hopper_256x160_a2: 737.440, hopper_128x160_turns_a2: 737.455, hopper_128x208: 739.328, hopper_128x208_b2: 742.945, hopper_128x256: 748.323, hopper_128x144_turns_a2: 748.472, hopper_128x128_turns_b2: 748.620, hopper_128x224_b2: 749.473, hopper_128x128_b2_stream: 749.918, hopper_128x256_ab2_group: 750.475, hopper_128x160: 750.846, hopper_128x256_b2: 751.476, hopper_128x256_a2: 753.739, hopper_128x128_turns_a2: 756.113, hopper_128x160_a2: 758.116, hopper_128x192_b2: 761.788, hopper_128x256_group: 765.386, hopper_128x192: 767.946, hopper_128x192_a2: 769.318, hopper_128x144: 769.912, hopper_128x128_b2: 770.172, hopper_128x192_group: 776.218, hopper_128x192_b2_group: 779.705, hopper_256x144_a2: 793.577, hopper_128x128_a2: 795.692, hopper_128x128: 797.880, hopper_64x224: 802.702, hopper_64x192_group: 827.592}
    release: "0.1.0"
    date: 2026-12-31T18:40:07Z
  - problem: matmul m=4096 n=1 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 30.775, hopper_64x128_stream: 31.618, hopper_64x128_sliced: 32.229, hopper_64x64_split_half: 32.752, hopper_64x64_sliced: 32.889, hopper_64x64_split_twice: 33.378, hopper_64x128_split_half: 33.569, hopper_64x64_half: 34.509, hopper_64x64: 35.057, hopper_64x96: 36.719, hopper_64x96_a2: 38.377, portable_matrix_half_16x64_split: 42.912, portable_matrix_half_16x64_stream: 43.634, portable_matrix_half_64x64_split: 45.070, hopper_64x128_a2: 45.079, hopper_64x128: 45.201, portable_matrix_half_64x64_stream: 46.746, portable_matrix_half_128x128_split: 48.008, portable_matrix_half_128x128_stream: 50.975, hopper_64x160: 54.935, hopper_128x128_group: 60.976, hopper_64x128_turns_group: 61.589, hopper_64x224: 66.328, hopper_64x192_group: 69.431}
    release: "0.1.0"
    date: 2026-12-31T18:40:07Z
  - problem: matmul m=4096 n=16 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 30.553, hopper_64x64: 31.607, hopper_64x128_stream: 31.643, hopper_64x64_split_half: 32.133, hopper_64x96: 33.045, hopper_64x128_sliced: 33.429, hopper_64x64_sliced: 33.449, hopper_64x64_split_twice: 33.625, hopper_64x96_a2: 35.514, hopper_64x64_half: 35.597, hopper_64x128_split_half: 35.931, hopper_64x128: 37.736, hopper_64x128_a2: 39.602, portable_matrix_half_16x64_split: 42.801, portable_matrix_half_64x64_split: 44.533, portable_matrix_half_16x64_stream: 44.838, hopper_64x160: 45.056, portable_matrix_half_64x64_stream: 46.199, portable_matrix_half_128x128_split: 49.584, hopper_64x128_turns_group: 51.315, portable_matrix_half_128x128_stream: 52.973, hopper_64x224: 60.561, hopper_128x128_group: 63.876, hopper_64x192_group: 67.334}
    release: "0.1.0"
    date: 2026-12-31T18:40:08Z
  - problem: matmul m=4096 n=32 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 30.594, hopper_64x64: 31.670, hopper_64x128_stream: 32.046, hopper_64x64_split_half: 32.450, hopper_64x64_sliced: 33.218, hopper_64x128_sliced: 33.400, hopper_64x64_split_twice: 33.546, hopper_64x96: 34.119, hopper_64x128_split_half: 35.655, hopper_64x96_a2: 36.320, hopper_64x64_half: 37.607, hopper_64x128: 38.866, hopper_64x128_a2: 40.394, portable_matrix_half_64x64_split: 45.093, hopper_64x160: 46.239, portable_matrix_half_64x64_stream: 47.831, portable_matrix_half_128x128_split: 51.576, portable_matrix_half_128x128_stream: 54.607, hopper_64x128_turns_group: 55.721, portable_matrix_half_16x64_split: 57.690, hopper_64x224: 60.123, portable_matrix_half_16x64_stream: 60.608, hopper_128x128_group: 64.702, hopper_64x192_group: 65.408}
    release: "0.1.0"
    date: 2026-12-31T18:40:08Z
  - problem: matmul m=4096 n=64 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 31.874, hopper_64x64: 32.791, hopper_64x128_stream: 33.355, hopper_64x64_sliced: 33.758, hopper_64x128_sliced: 34.590, hopper_64x64_split_twice: 34.814, hopper_64x64_split_half: 35.325, hopper_64x96: 38.165, hopper_64x96_a2: 41.253, hopper_64x128_split_half: 42.892, hopper_64x128: 43.562, hopper_64x64_half: 44.658, hopper_64x128_a2: 45.094, portable_matrix_half_64x64_split: 47.072, hopper_64x160: 50.004, portable_matrix_half_64x64_stream: 50.027, portable_matrix_half_128x128_split: 53.427, portable_matrix_half_128x128_stream: 59.815, hopper_64x128_turns_group: 60.467, hopper_128x128_group: 63.234, hopper_64x224: 64.955, hopper_64x192_group: 70.452}
    release: "0.1.0"
    date: 2026-12-31T18:40:09Z
  - problem: matmul m=4096 n=128 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 35.800, hopper_128x64_split: 36.365, hopper_128x128_split: 37.813, hopper_128x128_sliced: 38.339, hopper_64x128_sliced: 40.007, hopper_64x64: 40.692, hopper_64x96: 41.738, hopper_128x64: 43.313, hopper_64x128: 44.133, hopper_64x128_stream: 47.767, hopper_64x128_a2: 48.830, hopper_64x160: 48.991, hopper_64x64_split_twice: 50.129, hopper_64x64_half: 50.377, hopper_64x96_a2: 53.451, hopper_128x96: 54.190, portable_matrix_half_128x128_split: 56.309, hopper_128x96_a2: 57.053, hopper_64x128_split_half: 59.065, hopper_64x128_turns_group: 59.399, portable_matrix_half_128x128_stream: 63.293, hopper_64x224: 64.258, portable_matrix_half_64x64_split: 66.393, hopper_128x128: 68.540, hopper_128x128_a2: 69.079, hopper_64x192_group: 70.324, portable_matrix_half_64x64_stream: 71.328, hopper_128x144: 77.400, hopper_128x128_group: 79.616, hopper_128x160: 84.750, hopper_128x160_a2: 85.461, hopper_128x192_b2_group: 90.660}
    release: "0.1.0"
    date: 2026-12-31T18:40:09Z
  - problem: matmul m=4096 n=256 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 51.504, hopper_128x128_b2_stream: 52.058, hopper_128x64_b2: 52.400, hopper_128x128_split: 53.997, hopper_128x192_b2_stream: 54.950, hopper_128x256_b2_stream: 55.374, hopper_128x128_b2_sliced: 55.462, hopper_128x128_sliced: 55.915, hopper_64x128: 57.497, hopper_64x160: 60.085, hopper_128x96: 63.525, hopper_128x96_b2: 63.810, hopper_64x128_turns_group: 64.268, hopper_64x64_twice: 66.911, hopper_64x128_a2: 67.847, hopper_64x64: 68.534, hopper_64x224: 72.419, hopper_64x64_turns: 74.278, hopper_64x192_group: 75.201, hopper_128x128: 75.687, hopper_128x96_a2: 75.888, hopper_128x128_b2: 76.034, hopper_64x64_b2: 76.748, hopper_128x128_a2: 77.248, hopper_64x96: 81.521, hopper_128x144: 84.296, hopper_128x128_group: 89.256, hopper_64x96_a2: 89.520, hopper_64x128_stream: 92.392, hopper_128x160: 93.384, hopper_128x160_a2: 93.890, hopper_128x192_a2: 109.083}
    release: "0.1.0"
    date: 2026-12-31T18:40:09Z
  - problem: matmul m=4096 n=512 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 90.107, hopper_128x128_b2: 91.525, hopper_128x128_a2: 92.864, hopper_128x64: 97.941, hopper_128x128_b2_stream: 98.091, hopper_128x144: 99.403, hopper_128x128_group: 100.015, hopper_64x128: 100.451, hopper_128x256_b2_stream: 100.898, hopper_128x64_b2: 101.412, hopper_64x128_twice: 101.524, hopper_64x128_turns: 102.396, hopper_128x192_b2_stream: 104.788, hopper_128x160: 107.280, hopper_128x160_a2: 107.750, hopper_64x160: 114.009, hopper_64x128_turns_group: 117.396, hopper_64x64_twice: 122.928, hopper_128x192: 124.225, hopper_64x128_a2: 124.873, hopper_128x192_b2: 125.376, hopper_128x192_a2: 126.092, hopper_128x96: 127.008, hopper_128x96_b2: 127.858, hopper_128x96_a2: 133.670, hopper_128x208_b2: 134.340, hopper_128x208: 135.134, hopper_128x192_group: 136.107, hopper_128x192_b2_group: 136.308, hopper_128x224_b2: 136.677, hopper_64x96: 139.359, hopper_64x192_group: 139.884}
    release: "0.1.0"
    date: 2026-12-31T18:40:10Z
  - problem: matmul m=4096 n=1024 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 172.968, hopper_128x256_a2: 175.384, hopper_128x256_b2: 175.568, hopper_128x128: 177.016, hopper_128x128_turns_a2: 177.912, hopper_128x128_b2: 178.488, hopper_128x128_turns: 178.814, hopper_128x128_turns_b2: 178.920, hopper_128x128_a2: 179.937, hopper_128x128_b2_stream: 182.233, hopper_128x256_b2_stream: 183.504, hopper_128x256_group: 184.041, hopper_128x144: 186.549, hopper_128x192_b2_stream: 187.493, hopper_128x256_ab2_group: 188.405, hopper_128x128_group: 189.854, hopper_128x144_turns_a2: 193.339, hopper_256x144_a2: 197.068, hopper_128x96_a2: 197.329, hopper_64x128_twice: 198.289, hopper_128x96: 201.481, hopper_128x160_turns: 203.370, hopper_64x192_group: 203.614, hopper_128x160_turns_a2: 204.721, hopper_128x160_turns_b2: 205.047, hopper_128x96_b2: 205.715, hopper_128x160: 206.089, hopper_128x160_a2: 209.704, hopper_256x160_a2: 214.573, hopper_128x64: 221.852, hopper_64x160: 222.015, hopper_64x224: 227.128}
    release: "0.1.0"
    date: 2026-12-31T18:40:10Z
  - problem: matmul m=4096 n=2048 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x256_ab2_group
    timings_us: {hopper_128x256_ab2_group: 367.344, hopper_128x128_turns_b2: 369.104, hopper_128x256_group: 370.000, hopper_128x128: 373.312, hopper_128x128_turns: 375.349, hopper_128x128_a2: 377.679, hopper_128x128_turns_a2: 379.198, hopper_128x128_b2: 380.785, hopper_128x128_group: 381.504, hopper_128x256_b2: 383.318, hopper_128x192_b2_stream: 383.824, hopper_128x256: 384.365, hopper_128x256_b2_stream: 384.398, hopper_128x256_a2: 384.601, hopper_128x192_a2: 395.812, hopper_256x144_a2: 395.947, hopper_128x192_b2: 396.554, hopper_128x192: 397.432, hopper_128x144_turns_a2: 398.851, hopper_128x192_group: 401.552, hopper_128x144: 401.889, hopper_128x192_b2_group: 403.308, hopper_64x224: 405.232, hopper_128x128_b2_stream: 406.112, hopper_64x160: 410.939, hopper_128x96: 411.310, hopper_128x96_b2: 413.539, hopper_64x192_group: 417.355, hopper_128x208: 422.352, hopper_128x208_b2: 424.412, hopper_128x96_a2: 430.659, hopper_256x160_a2: 430.794}
    release: "0.1.0"
    date: 2026-12-31T18:40:10Z
  - problem: matmul m=10240 n=1 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 43.008, hopper_64x64_twice: 43.539, hopper_64x160: 43.621, hopper_64x224: 44.293, hopper_64x96_a2: 45.835, hopper_64x96: 46.464, hopper_64x64_turns: 49.984, hopper_64x64: 50.992, hopper_64x64_half: 51.457, portable_matrix_half_16x64_split: 51.814, hopper_64x128: 52.031, hopper_64x128_a2: 52.279, hopper_64x128_turns_group: 53.339, hopper_128x128_group: 54.807, portable_matrix_half_16x64_stream: 56.373, hopper_64x192_group: 57.184, portable_matrix_half_64x64_split: 61.077, portable_matrix_half_64x64_stream: 61.371, portable_matrix_half_16x64: 62.131, hopper_128x192_group: 66.065, hopper_128x192_b2_group: 67.925, portable_matrix_half_64x64: 68.825, hopper_128x256_group: 70.262, hopper_128x256_ab2_group: 71.663, portable_matrix_half_128x128_stream: 74.082}
    release: "0.1.0"
    date: 2026-12-31T18:40:11Z
  - problem: matmul m=10240 n=16 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 42.762, hopper_64x160: 42.960, hopper_64x64_twice: 43.379, hopper_64x224: 45.146, hopper_64x96_a2: 45.546, hopper_64x96: 46.413, hopper_64x64: 48.413, hopper_64x64_turns: 49.266, hopper_64x64_half: 50.773, portable_matrix_half_16x64_split: 52.973, hopper_64x128: 53.525, hopper_64x128_a2: 54.032, hopper_64x128_turns_group: 55.058, hopper_128x128_group: 56.726, hopper_64x192_group: 57.091, portable_matrix_half_16x64_stream: 57.296, portable_matrix_half_64x64_split: 57.803, portable_matrix_half_64x64_stream: 61.517, portable_matrix_half_16x64: 63.544, portable_matrix_half_64x64: 65.615, hopper_128x192_group: 67.411, hopper_128x192_b2_group: 68.091, hopper_128x256_group: 68.566, portable_matrix_half_128x128_stream: 70.343, hopper_128x256_ab2_group: 70.573}
    release: "0.1.0"
    date: 2026-12-31T18:40:11Z
  - problem: matmul m=10240 n=32 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 43.517, hopper_64x160: 43.472, hopper_64x64_twice: 44.166, hopper_64x96_a2: 45.840, hopper_64x224: 46.592, hopper_64x96: 46.659, hopper_64x64_turns: 49.666, hopper_64x64: 49.907, hopper_64x128_turns_group: 52.988, hopper_64x128_a2: 54.242, hopper_64x128: 54.314, hopper_64x64_half: 55.789, hopper_64x192_group: 56.036, hopper_128x128_group: 56.452, portable_matrix_half_64x64_split: 58.987, portable_matrix_half_64x64_stream: 64.584, hopper_128x192_group: 65.747, hopper_128x192_b2_group: 66.079, portable_matrix_half_64x64: 67.879, hopper_128x256_ab2_group: 69.836, hopper_128x256_group: 73.963, portable_matrix_half_16x64_stream: 74.080, portable_matrix_half_128x128_stream: 75.159}
    release: "0.1.0"
    date: 2026-12-31T18:40:12Z
  - problem: matmul m=10240 n=64 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x160
    timings_us: {hopper_64x160: 43.744, hopper_64x128_stream: 44.986, hopper_64x64_twice: 45.344, hopper_64x96_a2: 46.131, hopper_64x96: 46.918, hopper_64x224: 49.479, hopper_64x64_turns: 50.421, hopper_64x64: 51.292, hopper_64x128_turns_group: 52.401, hopper_64x128_a2: 52.846, hopper_128x128_group: 53.969, hopper_64x128: 54.440, hopper_64x192_group: 59.717, hopper_64x64_half: 62.400, portable_matrix_half_64x64_split: 62.665, hopper_128x256_group: 66.290, portable_matrix_half_64x64_stream: 67.942, portable_matrix_half_64x64: 68.942, hopper_128x192_b2_group: 69.135, hopper_128x192_group: 70.296, hopper_128x256_ab2_group: 71.348, portable_matrix_half_128x128_stream: 79.779}
    release: "0.1.0"
    date: 2026-12-31T18:40:12Z
  - problem: matmul m=10240 n=128 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x96_a2
    timings_us: {hopper_128x96_a2: 48.723, hopper_128x96: 49.184, hopper_64x160: 51.638, hopper_128x144: 53.101, hopper_128x128: 53.472, hopper_128x160: 53.884, hopper_128x128_a2: 54.160, hopper_128x160_a2: 54.571, hopper_64x224: 55.907, hopper_64x128_twice: 56.254, hopper_64x64_b2: 58.688, hopper_64x96: 59.189, hopper_64x128_stream: 60.615, hopper_64x96_a2: 60.615, hopper_128x128_group: 61.212, hopper_64x192_group: 61.733, hopper_128x192: 62.009, hopper_64x128: 62.478, hopper_128x64: 62.760, hopper_64x128_turns: 63.210, hopper_128x192_a2: 63.480, hopper_64x64: 63.647, hopper_64x64_turns: 63.717, hopper_64x64_twice: 64.450, hopper_128x208: 66.409, hopper_64x128_a2: 68.361, hopper_128x192_b2_group: 68.689, hopper_128x192_group: 72.581, hopper_64x128_turns_group: 73.667, hopper_128x256: 79.030, hopper_128x256_a2: 79.435, hopper_64x64_half: 79.531}
    release: "0.1.0"
    date: 2026-12-31T18:40:12Z
  - problem: matmul m=10240 n=256 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160
    timings_us: {hopper_128x160: 68.684, hopper_128x160_a2: 70.484, hopper_128x192_b2_stream: 73.376, hopper_128x256_b2_stream: 73.616, hopper_128x128_b2_stream: 74.584, hopper_128x192: 75.877, hopper_128x192_b2: 76.896, hopper_128x192_a2: 77.334, hopper_128x208_b2: 78.764, hopper_128x208: 79.506, hopper_128x96_b2: 80.159, hopper_128x96: 82.136, hopper_128x224_b2: 82.189, hopper_64x160: 84.723, hopper_128x192_group: 85.403, hopper_128x96_a2: 87.681, hopper_128x192_b2_group: 87.839, hopper_128x64_b2: 89.693, hopper_128x256_b2: 90.241, hopper_128x256: 90.567, hopper_128x256_a2: 91.944, hopper_64x192_group: 93.286, hopper_64x128_turns: 94.646, hopper_128x64: 95.944, hopper_64x128: 96.306, hopper_128x128_turns_b2: 97.550, hopper_64x224: 97.948, hopper_128x128_b2: 99.749, hopper_128x128_turns: 100.914, hopper_256x144_a2: 100.967, hopper_64x128_turns_group: 101.055, hopper_128x128: 101.152}
    release: "0.1.0"
    date: 2026-12-31T18:40:13Z
  - problem: matmul m=10240 n=512 k=8192 type=bf16 trans_a=T
    chosen: hopper_256x160_a2
    timings_us: {hopper_256x160_a2: 129.864, hopper_128x160_turns: 129.144, hopper_128x160: 129.928, hopper_128x160_turns_b2: 130.144, hopper_128x160_turns_a2: 133.366, hopper_128x160_a2: 134.404, hopper_64x160: 135.936, hopper_128x128_b2_stream: 137.292, hopper_128x192_b2_stream: 138.568, hopper_64x128_turns: 139.079, hopper_128x256_b2_stream: 139.845, hopper_64x224: 139.984, hopper_128x128_turns: 142.494, hopper_128x128: 144.616, hopper_128x128_turns_a2: 149.243, hopper_64x128_twice: 149.515, hopper_128x192: 149.562, hopper_128x96: 149.770, hopper_128x96_b2: 150.057, hopper_64x128: 150.376, hopper_128x192_group: 151.270, hopper_128x208: 152.514, hopper_128x208_b2: 152.674, hopper_128x128_turns_b2: 152.738, hopper_128x192_b2_group: 152.786, hopper_128x64_b2: 152.802, hopper_128x128_a2: 152.881, hopper_128x192_b2: 153.376, hopper_64x128_turns_group: 153.552, hopper_128x64: 153.855, hopper_128x192_a2: 154.780, hopper_128x96_a2: 156.360}
    release: "0.1.0"
    date: 2026-12-31T18:40:13Z
  - problem: matmul m=10240 n=1024 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 260.144, hopper_128x128_turns_b2: 260.016, hopper_128x160_turns_a2: 262.192, hopper_128x160: 263.872, hopper_128x128_b2_stream: 263.968, hopper_128x256_b2_stream: 264.128, hopper_128x128_b2: 265.834, hopper_128x160_turns: 265.973, hopper_128x192_b2_stream: 266.215, hopper_128x160_turns_b2: 266.770, hopper_128x128_a2: 269.333, hopper_256x160_a2: 270.130, hopper_128x160_a2: 270.476, hopper_128x128_group: 271.931, hopper_128x128: 276.296, hopper_128x128_turns_a2: 276.608, hopper_128x224_b2: 278.305, hopper_128x96: 281.042, hopper_64x224: 281.700, hopper_128x96_b2: 285.129, hopper_64x192_group: 289.425, hopper_128x144_turns_a2: 289.910, hopper_64x160: 292.439, hopper_128x144: 295.487, hopper_128x256_b2: 298.120, hopper_128x256: 302.900, hopper_128x192_b2: 303.974, hopper_128x256_ab2_group: 306.364, hopper_128x256_group: 307.403, hopper_128x192: 307.784, hopper_128x192_a2: 308.616, hopper_128x256_a2: 308.651}
    release: "0.1.0"
    date: 2026-12-31T18:40:14Z
  - problem: matmul m=10240 n=2048 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 508.576, hopper_128x160_turns_b2: 511.712, hopper_128x256_a2: 514.784, hopper_256x160_a2: 518.080, hopper_128x128_b2_stream: 519.760, hopper_128x256_group: 520.672, hopper_128x160: 520.688, hopper_128x144_turns_a2: 523.792, hopper_128x160_a2: 526.040, hopper_128x128_b2: 526.076, hopper_128x128_turns_a2: 526.611, hopper_128x96: 534.818, hopper_128x128_a2: 535.531, hopper_128x144: 536.602, hopper_128x192_b2: 539.528, hopper_128x192_a2: 545.058, hopper_128x128_turns_b2: 548.091, hopper_128x256_b2_stream: 549.447, hopper_128x160_turns_a2: 551.124, hopper_128x128_turns: 551.409, hopper_128x96_b2: 552.944, hopper_128x128: 553.372, hopper_128x256_b2: 553.764, hopper_128x256: 555.405, hopper_128x192_b2_stream: 555.762, hopper_128x256_ab2_group: 561.650, hopper_128x224_b2: 582.166, hopper_128x192: 584.200, hopper_128x192_b2_group: 588.517, hopper_128x192_group: 589.195, hopper_64x224: 606.572, hopper_64x192_group: 615.028}
    release: "0.1.0"
    date: 2026-12-31T18:40:14Z
  - problem: matmul m=8192 n=1 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 34.480, hopper_64x64_split_twice: 34.592, hopper_64x64_half: 35.808, hopper_64x128: 36.016, hopper_64x128_sliced: 36.084, hopper_64x128_a2: 36.112, hopper_64x160: 36.417, hopper_64x128_split_half: 36.505, hopper_64x96_a2: 36.681, hopper_64x128_stream: 36.857, hopper_64x96: 41.851, hopper_64x224: 44.896, hopper_64x128_turns_group: 46.198, portable_matrix_half_16x64_split: 46.272, portable_matrix_half_16x64_stream: 48.625, hopper_128x128_group: 49.324, portable_matrix_half_64x64_split: 50.959, hopper_64x192_group: 52.255, portable_matrix_half_64x64_stream: 52.670, portable_matrix_half_16x64: 58.903, portable_matrix_half_128x128_split: 60.897, portable_matrix_half_64x64: 61.029, hopper_128x192_group: 62.268, hopper_128x192_b2_group: 63.796, portable_matrix_half_128x128_stream: 64.255, hopper_128x256_ab2_group: 68.111, hopper_128x256_group: 71.394}
    release: "0.1.0"
    date: 2026-12-31T18:40:14Z
  - problem: matmul m=8192 n=16 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 33.955, hopper_64x64_split_twice: 34.197, hopper_64x128: 34.992, hopper_64x64_half: 35.000, hopper_64x128_a2: 35.571, hopper_64x160: 35.800, hopper_64x128_stream: 36.167, hopper_64x128_sliced: 37.364, hopper_64x128_split_half: 37.581, hopper_64x224: 41.114, hopper_64x96: 42.621, hopper_64x96_a2: 43.358, hopper_64x128_turns_group: 45.937, portable_matrix_half_16x64_split: 47.253, portable_matrix_half_64x64_split: 49.910, portable_matrix_half_16x64_stream: 50.256, hopper_128x128_group: 50.598, portable_matrix_half_64x64_stream: 51.752, hopper_64x192_group: 54.976, portable_matrix_half_128x128_split: 58.087, hopper_128x192_b2_group: 58.277, portable_matrix_half_16x64: 58.331, portable_matrix_half_64x64: 60.352, portable_matrix_half_128x128_stream: 60.699, hopper_128x192_group: 65.170, hopper_128x256_group: 66.021, hopper_128x256_ab2_group: 66.530}
    release: "0.1.0"
    date: 2026-12-31T18:40:15Z
  - problem: matmul m=8192 n=32 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 33.752, hopper_64x64_split_twice: 34.696, hopper_64x128: 35.093, hopper_64x64_half: 35.320, hopper_64x128_a2: 35.627, hopper_64x160: 36.424, hopper_64x128_stream: 36.459, hopper_64x128_sliced: 37.214, hopper_64x128_split_half: 38.671, hopper_64x224: 42.245, hopper_64x96_a2: 42.809, hopper_64x96: 43.105, hopper_64x128_turns_group: 47.324, portable_matrix_half_16x64_split: 49.307, hopper_128x128_group: 49.737, portable_matrix_half_64x64_split: 50.490, hopper_64x192_group: 51.473, portable_matrix_half_64x64_stream: 53.752, portable_matrix_half_128x128_split: 57.756, portable_matrix_half_16x64: 59.627, portable_matrix_half_64x64: 60.433, portable_matrix_half_128x128_stream: 62.921, hopper_128x192_b2_group: 63.120, hopper_128x256_group: 64.598, hopper_128x192_group: 65.179, hopper_128x256_ab2_group: 66.474, portable_matrix_half_16x64_stream: 67.705}
    release: "0.1.0"
    date: 2026-12-31T18:40:15Z
  - problem: matmul m=8192 n=64 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 35.061, hopper_64x128: 36.133, hopper_64x64_split_twice: 36.640, hopper_64x128_a2: 37.344, hopper_64x160: 37.696, hopper_64x64_half: 38.432, hopper_64x128_stream: 38.472, hopper_64x128_sliced: 38.559, hopper_64x96: 42.385, hopper_64x96_a2: 43.466, hopper_64x128_split_half: 44.563, hopper_64x224: 46.665, hopper_64x128_turns_group: 48.184, hopper_128x128_group: 50.459, portable_matrix_half_64x64_split: 52.961, hopper_64x192_group: 53.939, portable_matrix_half_64x64_stream: 56.603, portable_matrix_half_128x128_split: 60.948, hopper_128x192_b2_group: 61.710, portable_matrix_half_64x64: 62.343, hopper_128x192_group: 62.986, hopper_128x256_group: 65.455, portable_matrix_half_128x128_stream: 68.439, hopper_128x256_ab2_group: 70.265}
    release: "0.1.0"
    date: 2026-12-31T18:40:15Z
  - problem: matmul m=8192 n=128 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 40.246, hopper_128x128_split: 40.333, hopper_64x64_b2: 43.267, hopper_128x96: 43.270, hopper_64x128: 43.892, hopper_64x64_twice: 44.890, hopper_128x96_a2: 45.072, hopper_128x128: 45.779, hopper_128x128_sliced: 45.964, hopper_128x128_a2: 46.209, hopper_64x128_a2: 47.163, hopper_64x160: 47.613, hopper_64x64: 48.944, hopper_128x144: 49.600, hopper_64x224: 49.746, hopper_64x64_turns: 49.951, hopper_64x128_turns_group: 50.395, hopper_64x128_stream: 51.149, hopper_128x160: 53.355, hopper_128x160_a2: 53.911, hopper_64x96: 54.037, hopper_64x192_group: 55.666, hopper_64x96_a2: 56.937, hopper_64x64_half: 57.315, hopper_128x128_group: 59.361, hopper_128x192: 61.871, hopper_128x192_a2: 62.520, hopper_128x208: 66.453, portable_matrix_half_128x128_split: 66.546, hopper_128x192_b2_group: 67.897, portable_matrix_half_64x64: 69.135, hopper_128x192_group: 72.864}
    release: "0.1.0"
    date: 2026-12-31T18:40:16Z
  - problem: matmul m=8192 n=256 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128_b2
    timings_us: {hopper_128x128_b2: 54.819, hopper_128x128: 54.800, hopper_128x128_a2: 56.794, hopper_128x128_b2_stream: 58.330, hopper_128x144: 58.931, hopper_128x192_b2_stream: 59.098, hopper_64x128_twice: 59.509, hopper_128x256_b2_stream: 60.174, hopper_128x64_b2: 60.970, hopper_128x160: 61.361, hopper_128x160_a2: 62.000, hopper_128x128_group: 64.532, hopper_128x64: 65.849, hopper_128x192_b2: 67.757, hopper_128x192: 68.423, hopper_128x192_a2: 69.026, hopper_64x128_turns: 69.733, hopper_64x128: 71.078, hopper_64x160: 71.984, hopper_128x208_b2: 72.060, hopper_128x208: 72.135, hopper_128x96_b2: 74.619, hopper_64x128_turns_group: 75.230, hopper_128x224_b2: 75.724, hopper_64x64_twice: 76.211, hopper_128x96: 76.911, hopper_64x128_a2: 77.618, hopper_64x96: 78.935, hopper_128x192_group: 80.081, hopper_128x192_b2_group: 80.932, hopper_128x96_a2: 81.948, hopper_128x256_a2: 85.503}
    release: "0.1.0"
    date: 2026-12-31T18:40:16Z
  - problem: matmul m=8192 n=512 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 101.621, hopper_128x256_b2: 102.032, hopper_128x128_turns: 102.997, hopper_128x128: 103.515, hopper_128x128_b2: 104.341, hopper_128x128_turns_b2: 106.199, hopper_128x256_a2: 106.221, hopper_128x128_a2: 107.098, hopper_128x128_turns_a2: 107.331, hopper_128x128_b2_stream: 107.467, hopper_128x192_b2_stream: 108.774, hopper_128x144: 110.039, hopper_128x256_b2_stream: 110.616, hopper_128x128_group: 110.705, hopper_128x256_ab2_group: 113.957, hopper_256x144_a2: 114.256, hopper_128x96: 114.512, hopper_128x144_turns_a2: 115.377, hopper_128x256_group: 117.664, hopper_64x128_twice: 118.374, hopper_128x96_b2: 118.785, hopper_128x64_b2: 120.016, hopper_256x160_a2: 120.194, hopper_128x160: 121.437, hopper_128x160_turns: 121.948, hopper_128x160_turns_b2: 122.125, hopper_128x96_a2: 122.502, hopper_128x64: 123.679, hopper_128x160_turns_a2: 124.933, hopper_64x128_turns: 125.233, hopper_128x160_a2: 125.976, hopper_64x128: 127.508}
    release: "0.1.0"
    date: 2026-12-31T18:40:17Z
  - problem: matmul m=8192 n=1024 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 204.592, hopper_128x128_turns_a2: 203.008, hopper_128x128: 205.040, hopper_128x256_a2: 206.000, hopper_128x128_b2_stream: 209.984, hopper_128x128_a2: 211.780, hopper_128x192_b2_stream: 211.954, hopper_128x256_ab2_group: 213.370, hopper_128x256: 215.116, hopper_128x256_group: 215.280, hopper_128x128_turns: 215.309, hopper_128x128_turns_b2: 216.112, hopper_128x128_b2: 220.200, hopper_128x256_b2_stream: 220.445, hopper_128x192: 223.082, hopper_256x144_a2: 224.602, hopper_128x192_a2: 225.249, hopper_128x192_b2: 225.912, hopper_128x144_turns_a2: 225.947, hopper_128x128_group: 227.327, hopper_128x144: 227.415, hopper_64x224: 230.699, hopper_128x96: 237.757, hopper_128x192_b2_group: 237.984, hopper_128x96_b2: 238.211, hopper_128x192_group: 238.438, hopper_128x208_b2: 239.538, hopper_128x208: 241.373, hopper_256x160_a2: 243.836, hopper_128x160_turns: 245.024, hopper_128x160_turns_b2: 247.382, hopper_128x160_turns_a2: 248.291}
    release: "0.1.0"
    date: 2026-12-31T18:40:17Z
  - problem: matmul m=8192 n=2048 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 408.800, hopper_128x256_b2_stream: 409.184, hopper_128x256: 410.784, hopper_128x256_a2: 413.120, hopper_128x128_turns_b2: 419.353, hopper_128x208_b2: 420.160, hopper_128x208: 420.704, hopper_128x128_b2: 421.344, hopper_128x128_turns: 422.553, hopper_128x128_turns_a2: 423.406, hopper_128x144: 430.126, hopper_128x128_a2: 430.197, hopper_128x128: 433.930, hopper_128x192_b2_stream: 434.179, hopper_128x256_ab2_group: 436.170, hopper_128x160_turns_b2: 449.716, hopper_128x160_turns: 450.178, hopper_64x224: 450.854, hopper_128x224_b2: 465.217, hopper_128x128_b2_stream: 466.533, hopper_128x160_turns_a2: 468.204, hopper_128x256_group: 469.768, hopper_64x192_group: 473.857, hopper_128x160: 476.843, hopper_128x160_a2: 478.656, hopper_128x192_b2: 480.683, hopper_256x144_a2: 481.927, hopper_128x144_turns_a2: 482.674, hopper_128x192_b2_group: 484.096, hopper_128x192: 484.310, hopper_128x96: 484.487, hopper_128x96_b2: 485.589}
    release: "0.1.0"
    date: 2026-12-31T18:40:17Z
  - problem: matmul m=6144 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 9.162, hopper_64x128_split_half: 9.806, hopper_64x64_split_twice: 10.074, hopper_64x64: 10.673, hopper_64x96: 12.112, hopper_64x96_a2: 12.235, hopper_64x128_stream: 12.703, hopper_64x128_a2: 13.841, hopper_64x128: 14.050, hopper_64x128_sliced: 14.365, hopper_narrow_16x64: 15.485, hopper_narrow_32x128: 15.677, hopper_64x160: 15.858, hopper_narrow_8x64: 16.007, hopper_narrow_32x64: 16.659, hopper_narrow_64x128: 18.120, hopper_64x224: 18.502, hopper_64x128_turns_group: 23.275, hopper_128x128_group: 23.557, hopper_64x192_group: 23.859, hopper_128x192_b2_group: 25.122, hopper_128x192_group: 30.553}
    release: "0.1.0"
    date: 2026-12-31T18:40:18Z
  - problem: matmul m=6144 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 9.854, hopper_64x128_split_half: 9.830, hopper_64x64_split_twice: 9.917, hopper_64x64: 10.137, hopper_64x96: 10.718, hopper_64x96_a2: 10.751, hopper_64x128_stream: 11.956, hopper_64x128: 12.028, hopper_64x128_a2: 12.130, hopper_64x160: 14.032, hopper_64x128_sliced: 14.276, hopper_narrow_32x128: 14.306, hopper_narrow_16x64: 14.314, hopper_narrow_32x64: 15.182, hopper_narrow_64x128: 16.178, hopper_64x224: 17.745, hopper_narrow_8x64: 21.193, hopper_128x128_group: 24.326, hopper_64x128_turns_group: 24.612, hopper_128x192_b2_group: 30.449, hopper_64x192_group: 32.512, hopper_128x192_group: 32.728}
    release: "0.1.0"
    date: 2026-12-31T18:40:18Z
  - problem: matmul m=6144 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 10.357, hopper_64x64_half: 10.836, hopper_64x64_split_twice: 11.307, hopper_64x96: 11.795, hopper_64x96_a2: 12.073, hopper_64x128: 12.476, hopper_64x128_a2: 12.566, hopper_64x128_split_half: 12.962, hopper_64x128_stream: 13.543, hopper_64x160: 14.314, hopper_64x128_sliced: 14.419, hopper_64x224: 18.150, hopper_narrow_64x128: 19.688, hopper_narrow_128x128: 22.678, hopper_narrow_32x64: 23.299, hopper_64x128_turns_group: 23.337, hopper_128x128_group: 24.118, hopper_narrow_32x128: 24.176, hopper_64x192_group: 25.105, hopper_128x192_b2_group: 28.841, hopper_128x192_group: 32.948}
    release: "0.1.0"
    date: 2026-12-31T18:40:18Z
  - problem: matmul m=6144 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 11.171, hopper_64x64_twice: 11.673, hopper_128x96: 12.774, hopper_64x96: 12.919, hopper_128x96_a2: 13.091, hopper_64x64_turns: 13.135, hopper_64x96_a2: 13.156, hopper_64x128: 13.195, hopper_64x64_b2: 13.805, hopper_64x128_a2: 13.959, hopper_128x128: 14.047, hopper_64x64: 14.199, hopper_128x128_a2: 14.508, hopper_128x128_split: 14.618, hopper_64x160: 14.722, hopper_128x144: 15.297, hopper_128x160: 16.244, hopper_128x160_a2: 16.260, hopper_64x64_half: 16.265, hopper_128x128_sliced: 16.297, hopper_64x128_stream: 16.631, hopper_128x192: 18.141, hopper_64x224: 18.459, hopper_128x192_a2: 18.510, hopper_128x256: 22.777, hopper_128x256_a2: 23.081, hopper_64x128_turns_group: 23.633, hopper_narrow_128x128: 23.656, hopper_128x192_b2_group: 24.794, hopper_128x128_group: 25.994, hopper_64x192_group: 28.852, hopper_narrow_64x128: 29.303}
    release: "0.1.0"
    date: 2026-12-31T18:40:19Z
  - problem: matmul m=6144 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x192
    timings_us: {hopper_128x192: 21.746, hopper_128x192_b2: 21.770, hopper_128x192_b2_stream: 21.884, hopper_128x192_a2: 22.002, hopper_128x224_b2: 24.240, hopper_128x96: 24.266, hopper_128x96_b2: 24.517, hopper_128x96_a2: 25.986, hopper_128x256_b2: 26.289, hopper_128x256: 26.305, hopper_128x256_a2: 26.657, hopper_128x128: 27.066, hopper_128x64: 27.131, hopper_128x64_b2: 27.297, hopper_128x128_b2: 27.511, hopper_128x128_b2_stream: 27.681, hopper_64x128_twice: 27.843, hopper_128x256_b2_stream: 27.932, hopper_128x128_a2: 28.135, hopper_64x64_twice: 28.236, hopper_128x144: 29.385, hopper_128x160_a2: 32.153, hopper_128x160: 32.477, hopper_64x128_turns: 32.594, hopper_64x64_turns: 33.120, hopper_128x192_group: 34.015, hopper_64x128_a2: 34.755, hopper_64x128: 34.861, hopper_64x64: 35.771, hopper_128x192_b2_group: 36.212, hopper_64x224: 36.293, hopper_64x128_stream: 36.827}
    release: "0.1.0"
    date: 2026-12-31T18:40:19Z
  - problem: matmul m=6144 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x192
    timings_us: {hopper_128x192: 80.320, hopper_128x192_a2: 80.592, hopper_128x192_b2: 80.832, hopper_128x256: 81.723, hopper_128x256_b2: 82.277, hopper_128x256_a2: 82.597, hopper_128x128_b2: 85.499, hopper_128x160: 86.128, hopper_128x128: 86.208, hopper_128x192_b2_stream: 86.689, hopper_128x128_a2: 87.295, hopper_128x160_a2: 87.626, hopper_128x256_b2_stream: 89.193, hopper_128x128_b2_stream: 91.423, hopper_64x128_twice: 91.445, hopper_128x144: 94.579, hopper_128x96: 94.956, hopper_128x224_b2: 96.225, hopper_128x96_a2: 96.763, hopper_128x96_b2: 96.786, hopper_128x192_b2_group: 97.254, hopper_128x192_group: 98.890, hopper_128x128_group: 101.988, hopper_128x256_ab2_group: 106.345, hopper_128x256_group: 106.620, hopper_128x64: 109.741, hopper_128x64_b2: 110.851, hopper_64x128_turns_group: 116.865, hopper_64x128_turns: 127.900, hopper_64x64_turns: 128.712, hopper_64x224: 129.044, hopper_64x160: 136.842}
    release: "0.1.0"
    date: 2026-12-31T18:40:19Z
  - problem: matmul m=4096 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 6.673, hopper_64x64_split_twice: 7.406, hopper_64x64: 7.484, hopper_64x64_half: 7.891, hopper_64x128_split_half: 7.919, hopper_64x64_split: 8.057, hopper_64x128_stream: 9.495, hopper_narrow_16x64: 9.635, hopper_narrow_8x64: 9.685, hopper_64x96: 10.474, hopper_64x96_a2: 10.663, hopper_64x64_sliced: 10.896, hopper_64x128_sliced: 11.015, hopper_narrow_32x64: 11.648, hopper_64x128_a2: 12.081, hopper_64x128: 12.222, hopper_64x160: 14.129, hopper_narrow_32x128: 14.253, hopper_narrow_64x128: 14.354}
    release: "0.1.0"
    date: 2026-12-31T18:40:20Z
  - problem: matmul m=4096 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 6.888, hopper_64x64_split_twice: 7.364, hopper_64x64: 7.536, hopper_64x128_split_half: 7.553, hopper_64x64_split: 7.869, hopper_64x64_half: 7.955, hopper_64x128_stream: 9.928, hopper_64x96: 10.232, hopper_64x96_a2: 10.335, hopper_narrow_32x64: 11.206, hopper_narrow_32x128: 11.283, hopper_64x64_sliced: 11.802, hopper_64x128_a2: 11.816, hopper_64x128_sliced: 11.899, hopper_64x128: 11.944, hopper_narrow_64x128: 13.609, hopper_64x160: 13.671, hopper_narrow_16x64: 13.885, hopper_narrow_8x64: 21.626}
    release: "0.1.0"
    date: 2026-12-31T18:40:20Z
  - problem: matmul m=4096 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 8.034, hopper_64x64_split_twice: 8.349, hopper_64x64_split_half: 8.518, hopper_64x64_split: 8.927, hopper_64x64_half: 9.066, hopper_64x128_split_half: 9.901, hopper_64x128_stream: 10.383, hopper_64x96_a2: 10.467, hopper_64x96: 10.525, hopper_64x128_sliced: 11.716, hopper_64x64_sliced: 11.726, hopper_64x128_a2: 11.897, hopper_64x128: 11.955, hopper_64x160: 13.553, hopper_narrow_64x128: 16.074, hopper_128x128_group: 17.432, hopper_64x224: 17.872, hopper_narrow_128x128: 18.498, hopper_64x128_turns_group: 23.588, hopper_narrow_32x128: 23.683, hopper_narrow_32x64: 24.183}
    release: "0.1.0"
    date: 2026-12-31T18:40:20Z
  - problem: matmul m=4096 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 9.201, hopper_64x64: 9.377, hopper_128x64: 9.858, hopper_128x64_split: 10.006, hopper_64x64_half: 10.465, hopper_64x64_split_twice: 10.935, hopper_64x96: 11.182, hopper_128x128_split: 11.753, hopper_128x96: 11.848, hopper_64x128_stream: 11.937, hopper_64x96_a2: 11.939, hopper_128x96_a2: 12.311, hopper_64x128: 12.482, hopper_64x128_a2: 12.612, hopper_64x128_split_half: 12.690, hopper_128x128: 13.409, hopper_128x128_sliced: 13.450, hopper_128x128_a2: 13.534, hopper_64x128_sliced: 13.828, hopper_64x160: 14.090, hopper_128x144: 14.475, hopper_128x160: 15.527, hopper_128x160_a2: 15.642, hopper_128x192_a2: 17.613, hopper_128x192: 17.661, hopper_64x224: 17.988, hopper_narrow_64x128: 20.095, hopper_narrow_128x128: 20.178, hopper_128x256: 22.978, hopper_128x256_a2: 23.069, hopper_64x128_turns_group: 24.571, hopper_128x128_group: 27.181}
    release: "0.1.0"
    date: 2026-12-31T18:40:21Z
  - problem: matmul m=4096 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 15.848, hopper_128x128_b2: 16.237, hopper_128x128_b2_stream: 16.355, hopper_128x128_a2: 16.546, hopper_128x144: 16.648, hopper_64x128_twice: 17.029, hopper_128x160: 17.907, hopper_128x160_a2: 17.995, hopper_128x64: 18.883, hopper_128x192: 19.462, hopper_128x64_b2: 19.564, hopper_128x192_b2: 19.836, hopper_128x192_a2: 19.950, hopper_64x64_twice: 20.916, hopper_128x192_b2_stream: 22.184, hopper_128x96: 22.554, hopper_128x96_b2: 22.816, hopper_128x224_b2: 22.953, hopper_128x96_a2: 23.212, hopper_128x256_b2_stream: 23.222, hopper_64x128_turns: 23.448, hopper_64x64_turns: 23.458, hopper_128x256: 24.077, hopper_64x128: 24.201, hopper_64x128_a2: 24.705, hopper_128x256_b2: 24.987, hopper_128x256_a2: 25.190, hopper_64x64: 25.596, hopper_64x128_stream: 26.978, hopper_64x64_b2: 27.024, hopper_64x160: 27.918, hopper_64x96: 29.303}
    release: "0.1.0"
    date: 2026-12-31T18:40:21Z
  - problem: matmul m=4096 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 53.478, hopper_128x256_b2: 53.984, hopper_128x256_a2: 54.115, hopper_128x128: 55.808, hopper_128x128_a2: 56.480, hopper_128x128_b2: 57.258, hopper_128x192: 57.408, hopper_128x192_a2: 57.608, hopper_128x192_b2: 57.813, hopper_128x192_b2_stream: 58.771, hopper_64x128_twice: 59.373, hopper_128x128_b2_stream: 59.875, hopper_128x256_b2_stream: 60.093, hopper_128x144: 60.542, hopper_128x160_a2: 64.408, hopper_128x160: 64.547, hopper_128x96: 66.040, hopper_128x224_b2: 67.910, hopper_128x96_b2: 68.221, hopper_128x96_a2: 68.287, hopper_128x128_group: 68.895, hopper_128x64: 69.470, hopper_128x64_b2: 71.393, hopper_128x256_ab2_group: 71.763, hopper_128x256_group: 72.503, hopper_128x192_group: 73.560, hopper_128x192_b2_group: 74.069, hopper_64x128_turns_group: 79.494, hopper_64x128_turns: 82.560, hopper_64x64_turns: 83.512, hopper_64x128_a2: 87.781, hopper_64x224: 87.853}
    release: "0.1.0"
    date: 2026-12-31T18:40:22Z
  - problem: matmul m=28672 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_twice
    timings_us: {hopper_64x64_twice: 31.447, hopper_64x64_turns: 31.611, hopper_64x224: 31.623, hopper_64x64: 32.082, hopper_64x128_twice: 32.606, hopper_64x128: 32.862, hopper_64x128_a2: 33.003, hopper_64x128_turns: 33.165, hopper_64x64_half: 33.451, hopper_64x128_stream: 35.159, hopper_64x96: 35.676, hopper_64x96_a2: 36.225, hopper_64x160: 36.862, hopper_64x128_turns_group: 42.973, hopper_narrow_8x64: 43.089, hopper_narrow_16x64: 43.933, hopper_narrow_32x128: 44.063, hopper_128x256_group: 46.375, hopper_128x256_ab2_group: 48.005, hopper_128x128_group: 48.591, hopper_128x192_group: 54.347, hopper_64x192_group: 55.653, hopper_narrow_32x64: 59.863, hopper_narrow_64x128: 60.278, hopper_128x192_b2_group: 64.040, hopper_narrow_128x128: 87.534}
    release: "0.1.0"
    date: 2026-12-31T18:40:22Z
  - problem: matmul m=28672 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_twice
    timings_us: {hopper_64x64_twice: 31.995, hopper_64x64_turns: 32.203, hopper_64x224: 32.264, hopper_64x64: 32.515, hopper_64x128_turns: 33.203, hopper_64x128: 33.312, hopper_64x128_twice: 33.538, hopper_64x128_a2: 33.986, hopper_64x64_half: 34.386, hopper_64x128_stream: 34.731, hopper_64x96: 36.750, hopper_64x96_a2: 37.275, hopper_64x160: 37.571, hopper_narrow_16x64: 43.026, hopper_narrow_32x128: 44.241, hopper_64x128_turns_group: 45.516, hopper_128x256_group: 45.921, hopper_128x128_group: 46.271, hopper_128x256_ab2_group: 46.780, hopper_narrow_32x64: 47.075, hopper_narrow_64x128: 55.672, hopper_64x192_group: 56.564, hopper_128x192_group: 57.866, hopper_128x192_b2_group: 62.167, hopper_narrow_8x64: 68.969, hopper_narrow_128x128: 83.065}
    release: "0.1.0"
    date: 2026-12-31T18:40:22Z
  - problem: matmul m=28672 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_twice
    timings_us: {hopper_64x64_twice: 32.720, hopper_64x64_turns: 32.823, hopper_64x224: 32.951, hopper_64x64: 33.678, hopper_64x128: 34.354, hopper_64x128_twice: 34.384, hopper_64x128_turns: 34.436, hopper_64x128_a2: 34.537, hopper_64x128_stream: 35.411, hopper_64x64_half: 35.881, hopper_64x96_a2: 36.879, hopper_64x160: 37.330, hopper_64x96: 37.588, hopper_128x256_ab2_group: 44.416, hopper_64x128_turns_group: 45.037, hopper_128x256_group: 45.152, hopper_128x128_group: 46.804, hopper_128x192_group: 53.770, hopper_narrow_64x128: 54.681, hopper_64x192_group: 56.646, hopper_128x192_b2_group: 62.296, hopper_narrow_128x128: 73.082, hopper_narrow_32x64: 75.401}
    release: "0.1.0"
    date: 2026-12-31T18:40:23Z
  - problem: matmul m=28672 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128_a2
    timings_us: {hopper_128x128_a2: 36.720, hopper_128x128: 36.573, hopper_64x128_twice: 37.675, hopper_128x256_a2: 37.904, hopper_128x256: 38.024, hopper_128x64: 39.223, hopper_128x144: 39.499, hopper_64x64_twice: 40.311, hopper_64x224: 40.925, hopper_128x96: 41.281, hopper_128x160_a2: 41.426, hopper_128x96_a2: 41.437, hopper_128x160: 41.534, hopper_64x64_turns: 41.868, hopper_64x160: 43.786, hopper_64x64: 43.802, hopper_64x64_b2: 44.281, hopper_64x128_turns: 45.385, hopper_128x128_group: 46.059, hopper_64x128_stream: 46.689, hopper_128x256_group: 46.920, hopper_64x128: 47.087, hopper_128x192_a2: 47.631, hopper_128x256_ab2_group: 47.702, hopper_128x192: 48.030, hopper_64x96: 48.100, hopper_64x128_a2: 48.843, hopper_64x96_a2: 50.233, hopper_64x128_turns_group: 53.438, hopper_64x64_half: 54.811, hopper_128x192_group: 61.948, hopper_128x192_b2_group: 62.029}
    release: "0.1.0"
    date: 2026-12-31T18:40:23Z
  - problem: matmul m=28672 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x224_b2
    timings_us: {hopper_128x224_b2: 103.307, hopper_128x192: 104.928, hopper_128x192_b2_stream: 105.333, hopper_128x128: 105.461, hopper_128x192_b2: 105.536, hopper_128x128_b2: 106.384, hopper_128x192_a2: 108.047, hopper_128x128_a2: 108.686, hopper_128x128_b2_stream: 108.780, hopper_128x160: 109.029, hopper_64x128_twice: 110.118, hopper_128x160_a2: 111.017, hopper_128x256: 111.928, hopper_128x256_b2_stream: 112.733, hopper_128x256_b2: 113.715, hopper_128x144: 113.833, hopper_128x256_a2: 115.869, hopper_128x96: 122.023, hopper_128x192_group: 122.709, hopper_128x96_b2: 123.561, hopper_128x96_a2: 124.780, hopper_128x192_b2_group: 124.839, hopper_128x128_group: 127.265, hopper_128x64: 127.644, hopper_128x64_b2: 130.532, hopper_128x256_group: 141.845, hopper_128x256_ab2_group: 143.111, hopper_64x128_turns_group: 143.514, hopper_64x224: 151.845, hopper_64x128_turns: 153.454, hopper_64x64_turns: 154.591, hopper_64x160: 155.336}
    release: "0.1.0"
    date: 2026-12-31T18:40:24Z
  - problem: matmul m=28672 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x192_b2_stream
    timings_us: {hopper_128x192_b2_stream: 395.072, hopper_128x192: 398.688, hopper_128x160: 401.920, hopper_128x192_a2: 402.720, hopper_128x256_a2: 403.696, hopper_128x256: 404.704, hopper_128x256_b2: 405.116, hopper_128x160_a2: 406.121, hopper_128x224_b2: 410.753, hopper_128x128_b2_stream: 418.258, hopper_128x128: 423.034, hopper_128x128_b2: 423.716, hopper_128x128_a2: 424.075, hopper_128x144: 424.901, hopper_128x192_b2: 428.599, hopper_64x128_twice: 431.077, hopper_128x256_b2_stream: 437.577, hopper_128x192_group: 439.121, hopper_128x192_b2_group: 440.629, hopper_128x256_group: 454.705, hopper_128x128_group: 456.536, hopper_128x256_ab2_group: 459.193, hopper_128x96: 464.831, hopper_128x96_b2: 466.016, hopper_128x96_a2: 469.642, hopper_64x128_turns_group: 530.794, hopper_128x64: 539.161, hopper_128x64_b2: 557.438, hopper_64x64_turns: 634.353, hopper_64x128_turns: 651.948, hopper_64x224: 661.500, hopper_64x160: 675.468}
    release: "0.1.0"
    date: 2026-12-31T18:40:24Z
  - problem: matmul m=4096 n=1 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 17.980, hopper_64x64_split_twice: 18.569, hopper_64x128_split_half: 18.992, hopper_64x64_split: 19.611, hopper_64x128_stream: 20.758, hopper_64x64_sliced: 21.989, hopper_64x64: 22.196, hopper_64x64_half: 22.256, hopper_64x128_sliced: 22.427, hopper_64x96: 30.921, hopper_64x96_a2: 31.306, hopper_narrow_64x128: 34.355, hopper_narrow_8x64: 36.995, hopper_64x128_a2: 37.129, hopper_64x128: 37.172, hopper_narrow_16x64: 37.784, hopper_64x128_turns_group: 39.877, hopper_128x128_group: 39.968, hopper_narrow_32x64: 40.856, hopper_narrow_32x128: 48.585}
    release: "0.1.0"
    date: 2026-12-31T18:40:24Z
  - problem: matmul m=4096 n=16 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 17.259, hopper_64x64_split: 18.218, hopper_64x128_split_half: 18.442, hopper_64x64_split_twice: 18.547, hopper_64x64_half: 19.835, hopper_64x128_stream: 20.306, hopper_64x64: 20.364, hopper_64x128_sliced: 22.328, hopper_64x64_sliced: 22.400, hopper_64x96: 29.198, hopper_64x96_a2: 29.353, hopper_narrow_64x128: 34.476, hopper_64x128_a2: 34.577, hopper_64x128: 35.330, hopper_narrow_16x64: 35.898, hopper_64x128_turns_group: 39.245, hopper_narrow_32x64: 39.294, hopper_64x160: 41.069, hopper_128x128_group: 41.459, hopper_narrow_32x128: 43.134, hopper_narrow_8x64: 63.554}
    release: "0.1.0"
    date: 2026-12-31T18:40:25Z
  - problem: matmul m=4096 n=64 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 18.471, hopper_64x64_split_half: 18.919, hopper_64x64_split_twice: 19.463, hopper_64x64: 19.585, hopper_64x128_stream: 20.515, hopper_64x64_sliced: 21.079, hopper_64x128_split_half: 21.859, hopper_64x128_sliced: 21.880, hopper_64x64_half: 22.787, hopper_64x96: 28.971, hopper_64x96_a2: 29.168, hopper_64x128: 34.386, hopper_64x128_a2: 34.506, hopper_narrow_64x128: 36.206, hopper_64x128_turns_group: 40.116, hopper_64x160: 40.279, hopper_128x128_group: 40.669, hopper_narrow_32x128: 41.936, hopper_narrow_32x64: 45.924, hopper_narrow_128x128: 46.471}
    release: "0.1.0"
    date: 2026-12-31T18:40:25Z
  - problem: matmul m=4096 n=128 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64_split
    timings_us: {hopper_128x64_split: 20.839, hopper_64x64_b2: 22.053, hopper_128x128_split: 22.530, hopper_64x64: 22.933, hopper_128x128_sliced: 24.125, hopper_128x64: 25.660, hopper_64x64_half: 26.440, hopper_64x64_split_twice: 26.670, hopper_64x128_sliced: 27.576, hopper_64x128_split_half: 28.662, hopper_64x128_stream: 30.280, hopper_64x96: 30.294, hopper_64x96_a2: 31.233, hopper_128x96: 31.909, hopper_128x96_a2: 33.117, hopper_64x128_a2: 35.810, hopper_64x128: 36.586, hopper_128x128: 38.244, hopper_128x128_a2: 38.826, hopper_64x160: 41.257, hopper_128x144: 42.062, hopper_64x128_turns_group: 44.388, hopper_128x160: 45.057, hopper_128x160_a2: 45.711, hopper_narrow_128x128: 49.278, hopper_128x128_group: 50.932, hopper_128x192: 52.431, hopper_128x192_a2: 52.586, hopper_narrow_64x128: 53.373, hopper_128x192_b2_group: 64.030, hopper_128x192_group: 68.251}
    release: "0.1.0"
    date: 2026-12-31T18:40:25Z
  - problem: matmul m=4096 n=512 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 48.741, hopper_128x128_b2: 49.621, hopper_128x128_a2: 50.661, hopper_128x144: 52.109, hopper_128x128_b2_stream: 54.560, hopper_64x128_twice: 55.264, hopper_128x160_a2: 55.362, hopper_128x160: 55.928, hopper_128x256_b2_stream: 58.323, hopper_128x64: 58.794, hopper_128x64_b2: 58.926, hopper_128x192_b2_stream: 59.041, hopper_128x128_group: 59.575, hopper_128x192: 60.424, hopper_128x192_a2: 60.791, hopper_128x192_b2: 61.343, hopper_64x64_twice: 63.128, hopper_128x224_b2: 71.152, hopper_128x96: 71.818, hopper_128x96_b2: 73.150, hopper_128x96_a2: 74.194, hopper_64x128_turns: 74.757, hopper_64x128_turns_group: 74.826, hopper_64x64: 75.222, hopper_64x128: 76.048, hopper_64x128_a2: 76.180, hopper_64x64_turns: 77.167, hopper_128x256: 78.258, hopper_128x192_group: 78.436, hopper_128x192_b2_group: 78.459, hopper_128x256_b2: 78.539, hopper_128x256_a2: 79.004}
    release: "0.1.0"
    date: 2026-12-31T18:40:26Z
  - problem: matmul m=4096 n=2048 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 190.712, hopper_128x256_b2: 192.992, hopper_128x256_a2: 193.296, hopper_128x192_b2_stream: 197.600, hopper_128x128: 198.912, hopper_128x256_b2_stream: 199.216, hopper_128x128_a2: 201.267, hopper_128x128_b2: 202.281, hopper_128x128_b2_stream: 203.211, hopper_128x192_a2: 206.558, hopper_128x192_b2: 206.913, hopper_128x192: 207.538, hopper_128x144: 211.443, hopper_128x128_group: 214.975, hopper_64x128_twice: 219.844, hopper_128x256_group: 223.697, hopper_128x256_ab2_group: 224.002, hopper_128x192_b2_group: 226.774, hopper_128x192_group: 228.633, hopper_128x160: 228.752, hopper_128x160_a2: 229.495, hopper_128x96: 232.538, hopper_128x64: 235.090, hopper_128x96_b2: 238.589, hopper_128x96_a2: 238.724, hopper_128x224_b2: 242.291, hopper_128x64_b2: 254.985, hopper_64x128_turns_group: 259.532, hopper_64x64_turns: 309.110, hopper_64x64: 314.992, hopper_64x128_turns: 319.285, hopper_64x128_stream: 323.004}
    release: "0.1.0"
    date: 2026-12-31T18:40:26Z
  - problem: matmul m=512 n=512 k=512 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.972, hopper_64x64_b2: 4.201, hopper_128x64: 4.432, hopper_64x64_half: 4.482, hopper_64x128: 4.485, hopper_64x96: 4.634, hopper_128x64_b2: 4.728, hopper_128x96: 4.851, hopper_64x96_a2: 4.972, hopper_64x128_a2: 5.020, hopper_64x160: 5.117, hopper_128x128: 5.150, hopper_128x96_b2: 5.200, hopper_64x64_split_half: 5.339, hopper_128x96_a2: 5.411, hopper_128x128_a2: 5.475, hopper_128x128_b2: 5.602, hopper_64x64_split_twice: 5.607, hopper_64x64_split: 5.647, hopper_64x224: 5.846, hopper_128x144: 5.846, hopper_128x160: 5.884, hopper_128x64_split: 6.011, hopper_64x128_split_half: 6.106, hopper_64x128_stream: 6.161, hopper_128x128_split: 6.176, hopper_128x160_a2: 6.664, hopper_128x192: 6.785, hopper_128x192_a2: 6.818, hopper_128x192_b2: 6.901, hopper_128x208_b2: 6.925, hopper_128x224_b2: 7.171}
    release: "0.1.0"
    date: 2026-12-31T18:40:26Z
  - problem: matmul m=512 n=512 k=512 type=f16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 4.120, hopper_128x64: 4.443, hopper_64x128: 4.548, hopper_64x128_a2: 4.666, hopper_64x96_a2: 4.710, hopper_64x64_half: 4.729, hopper_64x96: 4.829, hopper_128x96_b2: 5.061, hopper_128x96: 5.078, hopper_128x96_a2: 5.180, hopper_64x64_split_half: 5.187, hopper_64x160: 5.295, hopper_128x128: 5.337, hopper_128x128_b2: 5.474, hopper_64x64_split: 5.562, hopper_64x64_split_twice: 5.586, hopper_128x128_a2: 5.725, hopper_128x64_split: 5.812, hopper_64x224: 6.034, hopper_128x160: 6.180, hopper_128x144: 6.302, hopper_64x128_split_half: 6.330, hopper_128x192: 6.417, hopper_64x128_stream: 6.472, hopper_128x160_a2: 6.776, hopper_128x192_a2: 6.810, hopper_128x128_split: 6.913, hopper_128x208: 7.048, hopper_128x208_b2: 7.309, hopper_128x224_b2: 7.386, hopper_128x128_b2_stream: 7.902, hopper_64x64_sliced: 7.964}
    release: "0.1.0"
    date: 2026-12-31T18:40:27Z
  - problem: matmul m=512 n=512 k=512 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.641, hopper_64x64_b2: 3.788, hopper_64x64_half: 3.847, hopper_128x64: 3.907, hopper_128x64_b2: 4.219, hopper_64x96: 4.259, hopper_64x128: 4.447, hopper_64x96_a2: 4.476, hopper_128x96: 4.567, hopper_64x128_a2: 4.620, hopper_64x160: 4.775, hopper_128x96_b2: 4.822, hopper_128x96_a2: 5.016, hopper_128x128: 5.035, hopper_128x128_b2: 5.121, hopper_64x64_split_half: 5.144, hopper_128x64_split: 5.215, hopper_128x128_a2: 5.273, hopper_64x64_split_twice: 5.324, hopper_128x144: 5.327, hopper_64x64_split: 5.484, hopper_64x224: 5.605, hopper_128x160_a2: 5.665, hopper_128x160: 5.725, hopper_128x192: 5.931, hopper_64x128_split_half: 5.933, hopper_128x192_b2: 5.991, hopper_128x192_a2: 6.114, hopper_128x224_b2: 6.522, hopper_128x256: 6.628, hopper_128x256_b2: 6.753, hopper_128x256_a2: 6.844}
    release: "0.1.0"
    date: 2026-12-31T18:40:27Z
  - problem: matmul m=512 n=512 k=512 type=f32
    chosen: hopper_wide_f32_32x64
    timings_us: {hopper_wide_f32_32x64: 11.237, hopper_wide_f32_64x64: 12.000, hopper_wide_unfused: 13.573, hopper_wide_f32_128x128: 16.090, hopper_wide_f32_128x64: 16.127, hopper_wide_f32_128x128_stream: 20.170, hopper_wide_f32_128x256: 20.238, portable_matmul_64x64: 38.063}
    release: "0.1.0"
    date: 2026-12-31T18:40:27Z
  - problem: matmul m=512 n=512 k=512 type=f64
    chosen: hopper_wide_f64_32x64
    timings_us: {hopper_wide_f64_32x64: 11.612, hopper_wide_f64_64x64: 11.652, hopper_wide_f64_128x64: 15.152, hopper_wide_f64_64x96_stream: 15.365, hopper_wide_f64_128x64_stream: 15.488, hopper_wide_unfused: 16.751, hopper_wide_f64_128x128: 16.817, hopper_wide_f64_64x96_resident: 19.545, hopper_wide_f64_128x128_stream: 21.596, hopper_wide_f64_128x64_resident: 23.126}
    release: "0.1.0"
    date: 2026-12-31T18:40:27Z
  - problem: matmul m=1024 n=1024 k=1024 type=bf16 trans_a=T
    chosen: hopper_64x128
    timings_us: {hopper_64x128: 6.809, hopper_128x64: 6.786, hopper_64x128_stream: 6.925, hopper_128x96: 7.125, hopper_64x128_a2: 7.181, hopper_128x64_b2: 7.390, hopper_64x64_twice: 7.409, hopper_128x96_b2: 7.474, hopper_64x160: 7.519, hopper_128x128: 7.572, hopper_128x96_a2: 7.601, hopper_128x128_b2: 8.182, hopper_64x64_turns: 8.299, hopper_64x224: 8.367, hopper_128x128_a2: 8.454, hopper_128x144: 8.841, hopper_128x160: 9.216, hopper_64x96_a2: 9.406, hopper_64x96: 9.632, hopper_128x160_a2: 9.683, hopper_64x64_half: 9.920, hopper_128x128_b2_stream: 9.941, hopper_64x64: 9.979, hopper_128x192: 10.082, hopper_128x192_b2: 10.342, hopper_128x128_split: 10.375, hopper_128x192_a2: 10.471, hopper_64x64_b2: 10.584, hopper_128x208: 10.860, hopper_128x208_b2: 11.250, hopper_128x224_b2: 11.904, hopper_128x256: 12.511}
    release: "0.1.0"
    date: 2026-12-31T18:40:28Z
  - problem: matmul m=1024 n=1024 k=1024 type=f16
    chosen: hopper_64x128
    timings_us: {hopper_64x128: 6.717, hopper_128x64: 6.837, hopper_64x128_stream: 6.938, hopper_64x128_a2: 7.044, hopper_64x64_twice: 7.685, hopper_128x128: 7.832, hopper_128x128_b2: 7.932, hopper_128x96_b2: 8.065, hopper_128x128_a2: 8.264, hopper_128x96_a2: 8.437, hopper_128x96: 8.538, hopper_64x64_turns: 8.614, hopper_64x160: 8.673, hopper_128x144: 9.219, hopper_64x224: 9.504, hopper_128x160: 9.786, hopper_64x64: 9.803, hopper_128x128_b2_stream: 9.958, hopper_128x160_a2: 10.024, hopper_64x64_half: 10.087, hopper_128x128_split: 10.260, hopper_128x192: 10.301, hopper_128x192_a2: 10.627, hopper_64x96_a2: 10.767, hopper_64x96: 11.029, hopper_128x208: 11.327, hopper_128x208_b2: 11.447, hopper_128x224_b2: 11.958, hopper_128x256_b2: 12.594, hopper_128x256: 12.669, hopper_128x256_a2: 12.898, hopper_128x128_b2_sliced: 13.355}
    release: "0.1.0"
    date: 2026-12-31T18:40:28Z
  - problem: matmul m=1024 n=1024 k=1024 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 5.775, hopper_64x64_twice: 5.815, hopper_128x96: 5.828, hopper_128x128: 5.949, hopper_128x96_b2: 6.094, hopper_128x96_a2: 6.138, hopper_128x64_b2: 6.310, hopper_64x64_turns: 6.370, hopper_128x128_b2: 6.442, hopper_128x128_a2: 6.501, hopper_128x144: 6.545, hopper_64x128_stream: 6.628, hopper_64x128: 6.977, hopper_64x160: 7.019, hopper_64x128_a2: 7.080, hopper_128x160: 7.100, hopper_128x160_a2: 7.174, hopper_128x192_b2: 7.310, hopper_64x64: 7.483, hopper_128x192: 7.534, hopper_128x192_a2: 7.668, hopper_64x224: 7.670, hopper_64x64_half: 7.966, hopper_64x64_b2: 8.321, hopper_128x224_b2: 8.417, hopper_128x256: 8.591, hopper_64x96: 8.779, hopper_64x96_a2: 8.893, hopper_128x256_b2: 9.148, hopper_128x128_split: 9.200, hopper_128x128_b2_stream: 9.332, hopper_128x256_a2: 9.376}
    release: "0.1.0"
    date: 2026-12-31T18:40:28Z
  - problem: matmul m=1024 n=1024 k=1024 type=f32
    chosen: hopper_wide_f32_128x128
    timings_us: {hopper_wide_f32_128x128: 51.232, hopper_wide_f32_128x64: 51.718, hopper_wide_unfused: 55.424, hopper_wide_f32_128x128_stream: 55.482, hopper_wide_f32_64x64: 57.555, hopper_wide_f32_128x256_stream: 57.778, hopper_wide_f32_128x256: 67.312, hopper_wide_f32_32x64: 67.803, hopper_wide_f32_128x128_resident: 94.435, portable_matmul_64x64: 100.429}
    release: "0.1.0"
    date: 2026-12-31T18:40:29Z
  - problem: matmul m=1024 n=1024 k=1024 type=f64
    chosen: hopper_wide_f64_128x64_resident
    timings_us: {hopper_wide_f64_128x64_resident: 44.998, hopper_wide_f64_128x64_stream: 45.094, hopper_wide_f64_128x64: 46.723, hopper_wide_f64_128x128: 46.835, hopper_wide_f64_64x64: 50.145, hopper_wide_f64_128x128_stream: 52.275, hopper_wide_f64_64x96_stream: 54.941, hopper_wide_unfused: 59.705, hopper_wide_f64_32x64: 66.612, hopper_wide_f64_64x96_resident: 72.871, hopper_wide_f64_128x128_resident: 81.487}
    release: "0.1.0"
    date: 2026-12-31T18:40:29Z
  - problem: matmul m=2048 n=2048 k=2048 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 25.170, hopper_128x256_a2: 25.494, hopper_128x256_b2: 25.542, hopper_128x256_b2_stream: 25.610, hopper_128x128_turns: 25.844, hopper_128x128_turns_a2: 25.926, hopper_128x128_a2: 26.413, hopper_128x128: 26.562, hopper_128x128_turns_b2: 26.691, hopper_128x128_b2: 28.243, hopper_128x144: 28.689, hopper_256x144_a2: 28.838, hopper_128x144_turns_a2: 29.224, hopper_128x160_turns_b2: 29.687, hopper_64x128_twice: 29.747, hopper_128x160_turns_a2: 29.932, hopper_128x160_turns: 30.025, hopper_128x128_b2_stream: 30.423, hopper_256x160_a2: 30.576, hopper_128x160_a2: 30.644, hopper_128x96: 30.732, hopper_128x96_a2: 30.897, hopper_128x160: 30.982, hopper_128x96_b2: 31.223, hopper_64x128_a2: 31.428, hopper_64x128: 31.464, hopper_64x128_turns: 31.525, hopper_128x192_b2_stream: 32.892, hopper_128x64: 33.708, hopper_64x224: 34.255, hopper_128x192_a2: 34.838, hopper_128x192: 34.951}
    release: "0.1.0"
    date: 2026-12-31T18:40:29Z
  - problem: matmul m=2048 n=2048 k=2048 type=f16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 25.710, hopper_128x256_a2: 25.920, hopper_128x256_b2: 25.994, hopper_128x256_b2_stream: 26.176, hopper_128x128_turns_a2: 26.602, hopper_128x128_turns: 26.614, hopper_128x128: 27.108, hopper_128x128_a2: 27.474, hopper_128x128_turns_b2: 27.506, hopper_128x128_b2: 28.304, hopper_64x128_twice: 30.256, hopper_128x128_b2_stream: 30.494, hopper_256x144_a2: 31.472, hopper_64x128_turns: 31.492, hopper_64x128: 31.702, hopper_64x128_a2: 31.975, hopper_256x160_a2: 32.136, hopper_128x160_a2: 32.744, hopper_128x160_turns_a2: 32.873, hopper_128x64: 33.836, hopper_128x160_turns: 34.282, hopper_128x144_turns_a2: 34.460, hopper_128x192: 34.753, hopper_128x192_a2: 35.450, hopper_128x160: 35.720, hopper_128x144: 36.348, hopper_128x256_ab2_group: 36.678, hopper_64x64_twice: 36.783, hopper_128x96_b2: 37.012, hopper_64x128_stream: 37.234, hopper_128x256_group: 38.164, hopper_128x96_a2: 38.264}
    release: "0.1.0"
    date: 2026-12-31T18:40:30Z
  - problem: matmul m=2048 n=2048 k=2048 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 16.016, hopper_128x256_a2: 16.372, hopper_128x256_b2: 16.412, hopper_128x256_b2_stream: 16.433, hopper_128x128: 16.977, hopper_128x128_a2: 17.335, hopper_64x128_twice: 17.636, hopper_128x128_b2: 17.666, hopper_128x128_b2_stream: 17.827, hopper_128x144: 18.575, hopper_128x160: 18.833, hopper_128x160_a2: 19.431, hopper_128x96: 19.751, hopper_128x96_b2: 20.293, hopper_128x96_a2: 20.671, hopper_128x192_b2: 20.830, hopper_128x64: 20.938, hopper_128x192: 21.225, hopper_128x192_a2: 21.316, hopper_64x64_twice: 21.586, hopper_128x64_b2: 21.648, hopper_64x128_turns: 23.304, hopper_64x64_turns: 24.020, hopper_128x192_b2_stream: 24.093, hopper_128x224_b2: 24.424, hopper_64x128: 26.002, hopper_64x128_a2: 26.503, hopper_64x128_stream: 28.245, hopper_128x128_group: 28.561, hopper_128x256_group: 29.242, hopper_64x224: 29.426, hopper_64x64: 29.711}
    release: "0.1.0"
    date: 2026-12-31T18:40:30Z
  - problem: matmul m=2048 n=2048 k=2048 type=f32
    chosen: hopper_wide_f32_128x256_resident
    timings_us: {hopper_wide_f32_128x256_resident: 341.168, hopper_wide_f32_128x256: 343.264, hopper_wide_f32_128x256_stream: 343.520, hopper_wide_unfused: 355.520, hopper_wide_f32_128x128: 357.472, hopper_wide_f32_128x128_stream: 368.544, hopper_wide_f32_128x64: 374.401, hopper_wide_f32_128x128_resident: 377.634, hopper_wide_f32_64x64: 416.148, hopper_wide_f32_32x64: 501.615, portable_matmul_128x128: 508.341, portable_matmul_64x64: 719.698}
    release: "0.1.0"
    date: 2026-12-31T18:40:30Z
  - problem: matmul m=2048 n=2048 k=2048 type=f64
    chosen: hopper_wide_f64_128x128
    timings_us: {hopper_wide_f64_128x128: 319.936, hopper_wide_f64_128x128_stream: 323.104, hopper_wide_f64_128x64_stream: 324.576, hopper_wide_f64_128x128_resident: 325.984, hopper_wide_f64_128x64_resident: 327.808, hopper_wide_f64_128x64: 339.520, hopper_wide_f64_64x64: 354.321, hopper_wide_unfused: 358.527, hopper_wide_f64_64x96_stream: 377.422, hopper_wide_f64_64x96_resident: 418.287, hopper_wide_f64_32x64: 426.667}
    release: "0.1.0"
    date: 2026-12-31T18:40:31Z
  - problem: matmul m=4096 n=4096 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 199.512, hopper_128x128_turns_a2: 201.584, hopper_128x256_b2: 204.048, hopper_128x256_a2: 204.408, hopper_128x256: 205.152, hopper_128x128_turns_b2: 207.304, hopper_128x256_b2_stream: 208.624, hopper_128x208: 209.704, hopper_128x128: 209.812, hopper_128x208_b2: 209.992, hopper_128x128_a2: 210.083, hopper_128x128_b2_stream: 212.284, hopper_128x128_b2: 213.041, hopper_128x192_b2_stream: 213.655, hopper_128x256_group: 216.559, hopper_128x160_turns: 218.977, hopper_128x160_turns_a2: 219.157, hopper_128x256_ab2_group: 219.265, hopper_128x224_b2: 220.564, hopper_128x160_turns_b2: 221.268, hopper_128x144_turns_a2: 224.389, hopper_256x144_a2: 224.984, hopper_128x192_b2: 226.373, hopper_128x160: 226.536, hopper_128x192: 227.582, hopper_128x192_a2: 229.494, hopper_128x160_a2: 231.930, hopper_64x224: 235.628, hopper_128x96_a2: 236.548, hopper_128x144: 240.192, hopper_128x96_b2: 241.239, hopper_128x128_group: 245.532}
    release: "0.1.0"
    date: 2026-12-31T18:40:31Z
  - problem: matmul m=4096 n=4096 k=4096 type=f16
    chosen: hopper_128x128_turns_b2
    timings_us: {hopper_128x128_turns_b2: 213.128, hopper_128x128_turns: 214.968, hopper_128x128_turns_a2: 215.296, hopper_128x256_b2: 218.040, hopper_128x256_a2: 218.280, hopper_128x256: 218.888, hopper_128x128: 220.359, hopper_128x128_b2: 220.637, hopper_128x128_b2_stream: 221.650, hopper_128x256_b2_stream: 222.254, hopper_128x208_b2: 225.310, hopper_128x128_a2: 225.735, hopper_128x256_ab2_group: 228.856, hopper_128x208: 242.238, hopper_128x224_b2: 243.349, hopper_128x160_turns_a2: 244.084, hopper_128x128_group: 244.787, hopper_128x192: 246.797, hopper_128x192_a2: 247.369, hopper_128x160_turns: 248.496, hopper_128x160_a2: 251.601, hopper_128x256_group: 254.640, hopper_128x160: 257.843, hopper_256x144_a2: 258.104, hopper_128x144_turns_a2: 260.686, hopper_128x96_b2: 262.548, hopper_64x128_twice: 264.411, hopper_128x192_group: 266.731, hopper_64x128: 272.679, hopper_128x96_a2: 274.738, hopper_64x128_turns: 277.254, hopper_128x144: 278.774}
    release: "0.1.0"
    date: 2026-12-31T18:40:32Z
  - problem: matmul m=4096 n=4096 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 112.624, hopper_128x128: 117.296, hopper_128x128_b2: 117.672, hopper_128x128_a2: 118.424, hopper_64x128_twice: 118.887, hopper_128x256_b2_stream: 119.616, hopper_128x128_b2_stream: 120.166, hopper_128x192_b2_stream: 120.352, hopper_128x160: 120.861, hopper_128x192_b2: 120.909, hopper_128x192_a2: 121.430, hopper_128x192: 121.667, hopper_128x160_a2: 122.315, hopper_128x224_b2: 123.452, hopper_128x256_a2: 125.679, hopper_128x256_b2: 125.805, hopper_128x144: 128.317, hopper_128x128_group: 130.654, hopper_128x96: 133.813, hopper_128x96_b2: 134.271, hopper_128x96_a2: 134.634, hopper_128x192_b2_group: 137.383, hopper_128x64: 141.379, hopper_128x192_group: 141.489, hopper_128x64_b2: 143.164, hopper_128x256_group: 143.622, hopper_128x256_ab2_group: 143.716, hopper_64x128_turns_group: 148.913, hopper_64x64_turns: 170.520, hopper_64x128_turns: 173.000, hopper_64x160: 184.388, hopper_64x64_twice: 185.430}
    release: "0.1.0"
    date: 2026-12-31T18:40:32Z
  - problem: matmul m=4096 n=4096 k=4096 type=f32
    chosen: hopper_wide_f32_128x256_stream
    timings_us: {hopper_wide_f32_128x256_stream: 2558.032, hopper_wide_f32_128x256_resident: 2633.104, hopper_wide_f32_128x256: 2643.680, hopper_wide_unfused: 2695.936, hopper_wide_f32_128x128: 2738.128, hopper_wide_f32_128x64: 2768.997, hopper_wide_f32_128x128_stream: 2788.864, hopper_wide_f32_128x128_resident: 2824.241, hopper_wide_f32_64x64: 3039.716, hopper_wide_f32_32x64: 3542.387, portable_matmul_128x128: 3842.827, portable_matmul_64x64: 5500.003}
    release: "0.1.0"
    date: 2026-12-31T18:40:32Z
  - problem: matmul m=4096 n=4096 k=4096 type=f64
    chosen: hopper_wide_f64_128x128_stream
    timings_us: {hopper_wide_f64_128x128_stream: 2538.640, hopper_wide_f64_128x64_stream: 2547.232, hopper_wide_f64_128x128: 2576.544, hopper_wide_f64_128x128_resident: 2587.744, hopper_wide_f64_128x64_resident: 2625.680, hopper_wide_f64_128x64: 2826.569, hopper_wide_unfused: 2852.054, hopper_wide_f64_64x64: 2941.539, hopper_wide_f64_64x96_stream: 2989.096, hopper_wide_f64_64x96_resident: 3043.578, hopper_wide_f64_32x64: 3404.895}
    release: "0.1.0"
    date: 2026-12-31T18:40:33Z
