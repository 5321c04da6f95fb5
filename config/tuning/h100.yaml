# Tuning results, for 'gemmctl tuning import'.
---
format: 1
devices:
- architecture: sm_90
  chip: "10de:2330"
  compute_units: 132
  problems:
  - problem: matmul m=6144 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 19.962, hopper_64x96: 20.014, hopper_64x128: 20.166, hopper_64x128_a2: 20.275, hopper_64x64: 20.406, hopper_64x64_split_twice: 20.543, hopper_64x96_a2: 20.546, hopper_64x128_split_half: 20.690, hopper_64x160: 20.789, hopper_64x128_stream: 20.805, hopper_64x224: 22.663, hopper_64x128_sliced: 23.364, portable_matrix_half_16x64_stream: 28.945, portable_matrix_half_16x64_split: 29.084, portable_matrix_half_64x64_stream: 30.312, portable_matrix_half_64x64_split: 30.338, portable_matrix_half_16x64: 31.743, portable_matrix_half_64x64: 32.509, hopper_64x128_turns_group: 32.658, hopper_128x128_group: 32.694, portable_matrix_half_128x128_stream: 33.915, hopper_64x192_group: 34.548, hopper_128x192_group: 38.126, hopper_128x192_b2_group: 39.532, hopper_128x256_group: 39.654, hopper_128x256_ab2_group: 40.989}
    release: "0.1.0"
    date: 2026-12-31T17:55:49Z
  - problem: matmul m=6144 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 19.724, hopper_64x128: 20.266, hopper_64x96: 20.330, hopper_64x128_split_half: 20.558, hopper_64x64: 20.640, hopper_64x64_split_twice: 20.692, hopper_64x96_a2: 20.698, hopper_64x128_a2: 20.791, hopper_64x160: 21.206, hopper_64x128_stream: 21.815, hopper_64x224: 23.367, hopper_64x128_sliced: 24.492, portable_matrix_half_16x64_stream: 29.920, portable_matrix_half_16x64_split: 30.919, portable_matrix_half_64x64_stream: 31.012, portable_matrix_half_64x64_split: 31.801, portable_matrix_half_16x64: 32.824, portable_matrix_half_64x64: 33.235, hopper_128x128_group: 33.247, hopper_64x128_turns_group: 33.564, hopper_64x192_group: 35.018, portable_matrix_half_128x128_stream: 35.445, hopper_128x192_b2_group: 41.408, hopper_128x192_group: 41.554, hopper_128x256_ab2_group: 41.563, hopper_128x256_group: 41.908}
    release: "0.1.0"
    date: 2026-12-31T17:55:49Z
  - problem: matmul m=6144 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 19.876, hopper_64x96: 20.255, hopper_64x128: 20.287, hopper_64x96_a2: 20.585, hopper_64x128_a2: 20.624, hopper_64x64_split_twice: 21.084, hopper_64x128_split_half: 21.195, hopper_64x160: 21.280, hopper_64x128_stream: 21.283, hopper_64x64: 21.353, hopper_64x224: 23.939, hopper_64x128_sliced: 24.121, portable_matrix_half_16x64_split: 31.291, portable_matrix_half_64x64_stream: 31.713, portable_matrix_half_64x64_split: 31.839, hopper_64x128_turns_group: 32.847, portable_matrix_half_16x64: 32.876, portable_matrix_half_64x64: 33.687, hopper_128x128_group: 35.292, hopper_64x192_group: 35.931, portable_matrix_half_128x128_stream: 36.845, hopper_128x192_group: 40.263, hopper_128x192_b2_group: 40.497, hopper_128x256_group: 41.985, hopper_128x256_ab2_group: 42.270, portable_matrix_half_16x64_stream: 43.180}
    release: "0.1.0"
    date: 2026-12-31T17:55:50Z
  - problem: matmul m=6144 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x96
    timings_us: {hopper_64x96: 20.267, hopper_64x96_a2: 20.688, hopper_64x128: 20.765, hopper_64x64: 20.917, hopper_64x128_a2: 21.413, hopper_64x64_half: 21.448, hopper_64x64_split_twice: 21.761, hopper_64x128_stream: 21.963, hopper_64x160: 22.225, hopper_64x128_split_half: 23.410, hopper_64x128_sliced: 24.525, hopper_64x224: 25.570, hopper_64x128_turns_group: 31.827, portable_matrix_half_64x64_split: 33.511, hopper_128x128_group: 33.725, portable_matrix_half_64x64_stream: 34.329, portable_matrix_half_64x64: 34.610, hopper_64x192_group: 37.026, portable_matrix_half_128x128_split: 39.132, portable_matrix_half_128x128_stream: 39.704, hopper_128x192_group: 40.068, hopper_128x192_b2_group: 41.001, hopper_128x256_group: 42.797, hopper_128x256_ab2_group: 43.350}
    release: "0.1.0"
    date: 2026-12-31T17:55:50Z
  - problem: matmul m=6144 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 21.325, hopper_64x96: 22.488, hopper_64x64_twice: 22.722, hopper_128x96: 22.899, hopper_64x96_a2: 22.931, hopper_64x128: 23.080, hopper_128x96_a2: 23.352, hopper_128x128: 23.703, hopper_64x64_b2: 23.726, hopper_128x128_split: 24.225, hopper_128x128_a2: 24.496, hopper_64x64_turns: 24.989, hopper_64x64: 24.992, hopper_64x160: 25.279, hopper_64x128_a2: 25.353, hopper_128x144: 26.111, hopper_128x128_sliced: 27.535, hopper_128x160: 27.671, hopper_64x224: 27.683, hopper_128x160_a2: 27.687, hopper_64x64_half: 31.106, hopper_128x192: 31.660, hopper_128x192_a2: 32.066, hopper_64x128_turns_group: 33.871, hopper_128x208: 33.997, hopper_128x128_group: 35.631, hopper_64x128_stream: 36.343, hopper_64x192_group: 36.814, portable_matrix_half_64x64_split: 38.937, hopper_128x256_a2: 40.359, hopper_128x256: 40.513, portable_matrix_half_128x128_split: 41.883}
    release: "0.1.0"
    date: 2026-12-31T17:55:51Z
  - problem: matmul m=6144 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x96_b2
    timings_us: {hopper_128x96_b2: 25.193, hopper_128x96: 25.376, hopper_128x128_b2: 25.833, hopper_128x128: 26.368, hopper_128x96_a2: 27.159, hopper_128x128_b2_stream: 27.262, hopper_128x144: 29.194, hopper_128x128_a2: 29.923, hopper_64x224: 30.346, hopper_128x192_b2_stream: 30.439, hopper_128x160: 30.467, hopper_64x128_twice: 30.936, hopper_128x64_b2: 30.955, hopper_64x96: 31.522, hopper_128x64: 32.418, hopper_64x128_turns: 33.027, hopper_128x160_a2: 33.552, hopper_128x192_b2: 33.584, hopper_128x192: 33.928, hopper_64x64_twice: 34.002, hopper_128x192_a2: 34.421, hopper_128x256_b2_stream: 34.527, hopper_64x128: 35.243, hopper_64x96_a2: 35.735, hopper_64x64_b2: 35.856, hopper_64x64: 35.861, hopper_128x208_b2: 35.982, hopper_64x64_turns: 36.116, hopper_128x208: 36.372, hopper_64x192_group: 36.604, hopper_128x128_group: 36.929, hopper_64x128_a2: 38.277}
    release: "0.1.0"
    date: 2026-12-31T17:55:51Z
  - problem: matmul m=6144 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x192
    timings_us: {hopper_128x192: 38.115, hopper_128x192_b2: 38.125, hopper_128x192_a2: 39.552, hopper_128x208: 39.725, hopper_128x208_b2: 40.179, hopper_128x96_b2: 40.614, hopper_128x96: 41.069, hopper_128x224_b2: 41.478, hopper_128x256_b2: 44.754, hopper_128x256_a2: 44.908, hopper_128x256: 45.049, hopper_128x128_turns_b2: 45.222, hopper_128x128_b2: 45.458, hopper_128x128_b2_stream: 45.494, hopper_128x192_b2_stream: 45.599, hopper_128x128: 45.714, hopper_128x96_a2: 46.188, hopper_128x192_b2_group: 46.591, hopper_128x128_turns: 46.751, hopper_128x64: 47.461, hopper_128x192_group: 48.312, hopper_64x128: 48.722, hopper_64x224: 48.959, hopper_128x128_turns_a2: 49.157, hopper_128x128_a2: 49.279, hopper_256x144_a2: 49.579, hopper_64x128_turns: 49.701, hopper_64x128_twice: 49.835, hopper_128x144: 50.834, hopper_64x192_group: 52.164, hopper_128x64_b2: 53.022, hopper_64x160: 53.713}
    release: "0.1.0"
    date: 2026-12-31T17:55:51Z
  - problem: matmul m=6144 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x192
    timings_us: {hopper_128x192: 74.688, hopper_128x128_turns: 74.772, hopper_128x192_b2: 75.344, hopper_128x128_turns_b2: 75.588, hopper_128x192_a2: 75.764, hopper_128x128: 75.836, hopper_128x128_b2: 77.190, hopper_128x208: 77.707, hopper_128x128_turns_a2: 78.659, hopper_128x128_a2: 78.859, hopper_128x192_b2_stream: 78.876, hopper_128x208_b2: 79.243, hopper_128x96: 79.944, hopper_128x128_b2_stream: 80.878, hopper_128x224_b2: 82.072, hopper_128x144: 82.890, hopper_128x256_b2_stream: 83.123, hopper_128x144_turns_a2: 84.425, hopper_128x192_b2_group: 85.527, hopper_128x192_group: 85.569, hopper_128x96_b2: 86.095, hopper_128x96_a2: 87.138, hopper_128x160_turns_b2: 87.714, hopper_128x160_turns: 88.156, hopper_128x160: 88.991, hopper_128x256: 91.661, hopper_128x160_turns_a2: 91.770, hopper_128x160_a2: 91.803, hopper_128x256_b2: 92.062, hopper_64x128_twice: 92.788, hopper_64x224: 93.639, hopper_128x256_a2: 94.106}
    release: "0.1.0"
    date: 2026-12-31T17:55:52Z
  - problem: matmul m=6144 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 150.400, hopper_128x256_b2: 151.152, hopper_128x128_turns_a2: 151.376, hopper_128x256_a2: 151.664, hopper_128x192_a2: 152.296, hopper_128x160_turns_a2: 152.721, hopper_128x256_ab2_group: 152.737, hopper_128x192: 153.513, hopper_128x192_b2: 153.711, hopper_128x128_a2: 154.206, hopper_128x256_b2_stream: 154.454, hopper_128x192_b2_stream: 155.528, hopper_128x160_turns: 156.253, hopper_128x160_a2: 156.418, hopper_128x208_b2: 156.831, hopper_128x128_turns: 157.904, hopper_128x192_group: 158.580, hopper_128x160_turns_b2: 158.960, hopper_128x192_b2_group: 160.594, hopper_128x256_group: 160.990, hopper_128x160: 161.584, hopper_128x96: 162.013, hopper_128x128_turns_b2: 162.558, hopper_256x144_a2: 163.169, hopper_128x208: 163.812, hopper_128x128_b2_stream: 163.911, hopper_128x128: 164.159, hopper_128x144_turns_a2: 165.760, hopper_128x128_b2: 166.189, hopper_128x144: 168.533, hopper_64x224: 170.348, hopper_128x224_b2: 171.372}
    release: "0.1.0"
    date: 2026-12-31T17:55:52Z
  - problem: matmul m=4096 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_twice
    timings_us: {hopper_64x64_split_twice: 14.123, hopper_64x64_half: 14.165, hopper_64x64_split_half: 14.443, hopper_64x64: 15.092, hopper_64x96: 15.092, hopper_64x96_a2: 15.306, hopper_64x64_split: 15.427, hopper_64x128_stream: 15.903, hopper_64x128_split_half: 16.005, hopper_64x128_a2: 16.175, hopper_64x128: 16.213, hopper_64x160: 17.762, hopper_64x64_sliced: 18.338, hopper_64x128_sliced: 19.372, portable_matrix_half_16x64_split: 21.886, portable_matrix_half_16x64_stream: 22.238, portable_matrix_half_64x64_split: 22.580, hopper_64x224: 22.776, portable_matrix_half_64x64_stream: 22.838, portable_matrix_half_128x128_split: 24.242, portable_matrix_half_128x128_stream: 25.442, hopper_64x128_turns_group: 26.008, hopper_128x128_group: 27.729, hopper_64x192_group: 31.616, hopper_128x192_group: 32.085}
    release: "0.1.0"
    date: 2026-12-31T17:55:52Z
  - problem: matmul m=4096 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_twice
    timings_us: {hopper_64x64_split_twice: 14.229, hopper_64x64_split_half: 14.143, hopper_64x64_split: 14.289, hopper_64x64_half: 14.327, hopper_64x128_split_half: 14.530, hopper_64x96: 14.894, hopper_64x64: 15.005, hopper_64x96_a2: 15.144, hopper_64x128: 15.572, hopper_64x128_stream: 15.731, hopper_64x128_a2: 15.944, hopper_64x160: 17.262, hopper_64x64_sliced: 19.046, hopper_64x128_sliced: 19.656, hopper_64x224: 20.493, portable_matrix_half_16x64_stream: 22.389, portable_matrix_half_16x64_split: 22.730, portable_matrix_half_64x64_split: 22.926, portable_matrix_half_64x64_stream: 23.043, portable_matrix_half_128x128_stream: 24.844, portable_matrix_half_128x128_split: 25.146, hopper_64x128_turns_group: 28.305, hopper_128x128_group: 29.485, hopper_64x192_group: 32.911, hopper_128x192_group: 35.099}
    release: "0.1.0"
    date: 2026-12-31T17:55:53Z
  - problem: matmul m=4096 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 15.168, hopper_64x64: 15.578, hopper_64x96: 15.587, hopper_64x64_split: 15.606, hopper_64x128_split_half: 16.061, hopper_64x128: 16.515, hopper_64x64_half: 16.834, hopper_64x64_split_twice: 16.867, hopper_64x128_a2: 17.185, hopper_64x128_stream: 17.438, hopper_64x96_a2: 17.464, hopper_64x160: 19.204, hopper_64x64_sliced: 19.264, hopper_64x128_sliced: 20.267, hopper_64x224: 22.670, portable_matrix_half_64x64_stream: 24.862, portable_matrix_half_64x64_split: 25.340, portable_matrix_half_16x64_split: 26.568, portable_matrix_half_128x128_split: 26.907, portable_matrix_half_16x64_stream: 27.153, portable_matrix_half_128x128_stream: 27.232, hopper_64x128_turns_group: 28.049, hopper_128x128_group: 32.160, hopper_128x192_group: 33.840, hopper_128x192_b2_group: 35.340, hopper_64x192_group: 35.354}
    release: "0.1.0"
    date: 2026-12-31T17:55:53Z
  - problem: matmul m=4096 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 14.769, hopper_64x64_split: 15.231, hopper_64x64_split_twice: 15.417, hopper_64x64_split_half: 15.837, hopper_64x96: 15.862, hopper_64x96_a2: 16.919, hopper_64x64_half: 17.019, hopper_64x128_stream: 17.064, hopper_64x128: 17.451, hopper_64x128_a2: 17.631, hopper_64x128_split_half: 18.047, hopper_64x64_sliced: 18.449, hopper_64x160: 18.853, hopper_64x128_sliced: 19.320, hopper_64x224: 23.449, portable_matrix_half_64x64_split: 25.138, portable_matrix_half_64x64_stream: 25.640, portable_matrix_half_128x128_stream: 28.218, portable_matrix_half_128x128_split: 28.570, hopper_128x128_group: 32.302, hopper_64x128_turns_group: 33.008, hopper_64x192_group: 33.888, hopper_128x192_b2_group: 36.402, hopper_128x192_group: 38.894}
    release: "0.1.0"
    date: 2026-12-31T17:55:53Z
  - problem: matmul m=4096 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 15.155, hopper_128x64_split: 16.486, hopper_64x64: 16.687, hopper_128x64: 17.014, hopper_64x96: 17.859, hopper_64x128: 17.895, hopper_128x128_split: 18.547, hopper_64x64_half: 19.037, hopper_64x64_split_twice: 19.276, hopper_64x128_a2: 19.293, hopper_64x160: 19.403, hopper_64x128_stream: 19.580, hopper_128x96: 19.668, hopper_128x96_a2: 20.362, hopper_64x96_a2: 20.669, hopper_128x128_sliced: 21.079, hopper_128x128: 21.796, hopper_128x128_a2: 22.233, hopper_64x128_split_half: 22.247, hopper_64x128_sliced: 22.442, hopper_64x224: 22.967, hopper_128x144: 24.694, hopper_128x160: 26.529, hopper_128x160_a2: 26.621, hopper_64x128_turns_group: 28.751, portable_matrix_half_128x128_stream: 30.333, hopper_64x192_group: 30.359, portable_matrix_half_64x64_stream: 30.655, portable_matrix_half_64x64_split: 30.693, portable_matrix_half_128x128_split: 30.737, hopper_128x192_a2: 30.967, hopper_128x192: 31.262}
    release: "0.1.0"
    date: 2026-12-31T17:55:54Z
  - problem: matmul m=4096 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x64_b2
    timings_us: {hopper_128x64_b2: 18.984, hopper_128x64: 18.909, hopper_64x64_twice: 20.522, hopper_128x128_b2_stream: 20.602, hopper_128x96: 21.211, hopper_64x128: 21.376, hopper_128x96_b2: 21.460, hopper_128x128_split: 21.703, hopper_64x160: 21.890, hopper_64x128_a2: 22.769, hopper_128x128: 22.786, hopper_128x128_b2: 22.905, hopper_64x64_turns: 23.846, hopper_128x128_b2_sliced: 23.894, hopper_64x224: 23.982, hopper_128x128_a2: 24.033, hopper_64x64: 24.502, hopper_64x64_b2: 24.916, hopper_128x96_a2: 25.035, hopper_128x192_b2_stream: 25.342, hopper_128x144: 25.562, hopper_64x96: 26.503, hopper_128x128_sliced: 26.555, hopper_128x256_b2_stream: 27.230, hopper_128x160: 27.402, hopper_128x160_a2: 28.203, hopper_64x96_a2: 28.449, hopper_64x128_turns_group: 28.656, hopper_64x64_half: 29.076, hopper_64x128_stream: 30.007, hopper_128x192: 31.313, hopper_128x192_b2: 31.623}
    release: "0.1.0"
    date: 2026-12-31T17:55:54Z
  - problem: matmul m=4096 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_b2
    timings_us: {hopper_128x128_b2: 26.294, hopper_128x128: 26.610, hopper_128x144: 27.980, hopper_128x128_a2: 28.762, hopper_128x160: 29.464, hopper_64x128_twice: 31.342, hopper_128x64: 31.703, hopper_128x160_a2: 31.817, hopper_64x128: 33.134, hopper_64x128_turns: 33.142, hopper_128x192: 33.483, hopper_128x64_b2: 33.715, hopper_128x192_b2: 34.174, hopper_128x128_b2_stream: 34.539, hopper_128x192_a2: 34.962, hopper_128x256_b2_stream: 35.633, hopper_64x160: 35.941, hopper_128x208: 36.315, hopper_128x208_b2: 36.413, hopper_64x64_twice: 36.571, hopper_128x96: 36.941, hopper_64x128_a2: 37.299, hopper_128x96_b2: 37.364, hopper_128x224_b2: 38.274, hopper_128x128_group: 39.814, hopper_64x96: 40.708, hopper_128x96_a2: 40.870, hopper_128x192_b2_stream: 41.590, hopper_128x256: 41.980, hopper_128x256_b2: 42.402, hopper_128x256_a2: 42.427, hopper_64x96_a2: 45.194}
    release: "0.1.0"
    date: 2026-12-31T17:55:54Z
  - problem: matmul m=4096 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 49.637, hopper_128x256_b2: 50.032, hopper_128x256_a2: 50.480, hopper_128x128_turns: 50.544, hopper_128x128: 50.853, hopper_128x128_turns_b2: 51.131, hopper_128x128_b2: 52.882, hopper_128x128_turns_a2: 53.900, hopper_128x128_a2: 54.907, hopper_256x144_a2: 54.913, hopper_128x144: 55.525, hopper_128x144_turns_a2: 57.505, hopper_256x160_a2: 58.780, hopper_128x160_turns_b2: 58.935, hopper_128x160_turns: 59.181, hopper_128x96: 59.535, hopper_128x128_b2_stream: 59.615, hopper_128x192_b2_stream: 59.690, hopper_128x256_b2_stream: 59.764, hopper_64x128_twice: 59.890, hopper_128x160: 60.010, hopper_128x256_ab2_group: 60.216, hopper_128x256_group: 60.399, hopper_128x160_turns_a2: 60.434, hopper_128x160_a2: 60.439, hopper_128x96_a2: 62.968, hopper_128x96_b2: 64.592, hopper_64x224: 68.917, hopper_128x192_b2: 69.272, hopper_128x128_group: 69.421, hopper_128x192: 69.558, hopper_128x192_a2: 71.103}
    release: "0.1.0"
    date: 2026-12-31T17:55:55Z
  - problem: matmul m=4096 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 99.707, hopper_128x256_a2: 100.181, hopper_128x256_b2: 100.277, hopper_128x128_turns_a2: 100.971, hopper_128x128_a2: 102.800, hopper_128x128_turns: 104.757, hopper_128x128_turns_b2: 106.585, hopper_128x192_b2_stream: 107.039, hopper_128x256_b2_stream: 107.839, hopper_128x128: 108.973, hopper_128x128_b2: 109.503, hopper_128x128_b2_stream: 109.978, hopper_128x192_b2: 109.978, hopper_128x192: 111.740, hopper_128x144_turns_a2: 112.064, hopper_128x256_group: 112.096, hopper_128x256_ab2_group: 112.377, hopper_256x144_a2: 112.485, hopper_128x192_a2: 112.874, hopper_128x144: 113.966, hopper_128x208: 114.625, hopper_64x224: 116.429, hopper_128x160_turns: 117.845, hopper_128x208_b2: 119.455, hopper_128x160_turns_b2: 119.768, hopper_128x160_a2: 120.017, hopper_128x160: 120.449, hopper_128x192_b2_group: 121.486, hopper_256x160_a2: 122.729, hopper_128x96: 122.750, hopper_128x224_b2: 123.734, hopper_128x160_turns_a2: 123.928}
    release: "0.1.0"
    date: 2026-12-31T17:55:55Z
  - problem: matmul m=28672 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 79.520, hopper_64x128_a2: 79.717, hopper_64x64_x4: 80.016, hopper_64x96: 80.869, hopper_64x128_stream: 81.141, hopper_64x96_a2: 81.977, hopper_64x224: 82.041, hopper_64x64_twice: 82.139, hopper_64x64: 82.463, hopper_64x64_half: 82.715, hopper_64x128_turns: 82.841, hopper_64x128: 82.895, portable_matrix_half_64x64: 83.641, hopper_64x160: 83.824, portable_matrix_half_16x64: 83.965, hopper_64x128_twice: 84.062, portable_matrix_half_16x64_stream: 89.065, hopper_128x256_group: 89.832, portable_matrix_half_128x128: 90.621, hopper_128x256_ab2_group: 90.750, portable_matrix_half_64x64_stream: 92.241, hopper_64x128_turns_group: 92.911, hopper_128x128_group: 94.456, portable_matrix_half_128x128_stream: 100.291, hopper_64x192_group: 102.819, hopper_128x192_group: 104.051, hopper_128x192_b2_group: 115.688}
    release: "0.1.0"
    date: 2026-12-31T17:55:56Z
  - problem: matmul m=28672 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 79.472, hopper_64x128_stream: 79.720, hopper_64x64_twice: 79.744, hopper_64x64: 79.832, hopper_64x224: 80.192, hopper_64x64_x4: 80.278, hopper_64x128_a2: 80.288, hopper_64x128_turns: 80.448, hopper_64x96_a2: 81.463, hopper_64x96: 81.576, hopper_64x64_half: 82.075, hopper_64x128: 82.261, hopper_64x128_twice: 82.567, portable_matrix_half_16x64: 83.147, hopper_64x160: 83.179, portable_matrix_half_64x64: 84.477, portable_matrix_half_128x128: 89.288, hopper_128x128_group: 89.586, hopper_64x128_turns_group: 90.013, portable_matrix_half_16x64_stream: 91.625, hopper_128x256_ab2_group: 92.181, hopper_128x256_group: 92.342, portable_matrix_half_64x64_stream: 94.614, portable_matrix_half_128x128_stream: 99.772, hopper_64x192_group: 100.932, hopper_128x192_group: 103.761, hopper_128x192_b2_group: 108.032}
    release: "0.1.0"
    date: 2026-12-31T17:55:56Z
  - problem: matmul m=28672 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 81.061, hopper_64x64: 81.125, hopper_64x128_a2: 81.547, hopper_64x128_stream: 81.877, hopper_64x128: 81.877, hopper_64x96_a2: 82.224, hopper_64x96: 82.275, hopper_64x64_twice: 82.977, hopper_64x64_half: 83.032, hopper_64x224: 83.470, hopper_64x128_twice: 83.953, hopper_64x128_turns: 84.128, hopper_64x64_x4: 84.205, hopper_64x160: 84.589, portable_matrix_half_64x64: 88.810, hopper_64x128_turns_group: 93.634, hopper_128x256_group: 95.027, portable_matrix_half_128x128: 95.235, hopper_128x128_group: 96.057, hopper_128x256_ab2_group: 97.713, portable_matrix_half_64x64_stream: 100.366, portable_matrix_half_16x64: 100.421, portable_matrix_half_16x64_stream: 101.101, hopper_64x192_group: 102.132, portable_matrix_half_128x128_stream: 105.289, hopper_128x192_group: 106.660, hopper_128x192_b2_group: 112.811}
    release: "0.1.0"
    date: 2026-12-31T17:55:56Z
  - problem: matmul m=28672 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x224
    timings_us: {hopper_64x224: 81.461, hopper_64x128_a2: 82.107, hopper_64x128_turns: 83.003, hopper_64x64_turns: 83.253, hopper_64x64_twice: 83.936, hopper_64x128_twice: 84.011, hopper_64x128_stream: 84.317, hopper_64x128: 84.415, hopper_64x96_a2: 84.656, hopper_64x64: 84.667, hopper_64x160: 84.765, hopper_64x96: 86.678, hopper_128x256_ab2_group: 90.570, hopper_64x64_half: 90.592, hopper_64x128_turns_group: 92.516, portable_matrix_half_64x64: 92.669, hopper_128x128_group: 93.784, hopper_64x64_x4: 95.741, hopper_128x256_group: 95.806, portable_matrix_half_128x128: 96.998, hopper_64x192_group: 102.967, portable_matrix_half_64x64_stream: 103.251, hopper_128x192_group: 106.880, portable_matrix_half_128x128_stream: 110.138, hopper_128x192_b2_group: 112.521}
    release: "0.1.0"
    date: 2026-12-31T17:55:57Z
  - problem: matmul m=28672 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_a2
    timings_us: {hopper_128x128_a2: 84.341, hopper_128x128_turns_a2: 84.875, hopper_128x128: 85.861, hopper_64x224: 86.469, hopper_128x144_turns_a2: 86.592, hopper_128x128_turns: 87.229, hopper_64x64_b2: 87.579, hopper_128x64: 88.748, hopper_128x256_a2: 88.959, hopper_128x160_turns_a2: 90.101, hopper_128x160_a2: 90.135, hopper_64x128_twice: 90.445, hopper_128x256: 90.512, hopper_128x144: 90.545, hopper_128x160: 91.410, hopper_64x160: 91.543, hopper_128x96_a2: 91.676, hopper_64x128_turns: 92.286, hopper_128x160_turns: 92.996, hopper_128x96: 93.195, hopper_64x64: 93.672, hopper_64x96: 93.883, hopper_64x128: 94.371, hopper_64x64_turns: 95.779, hopper_128x128_group: 95.868, hopper_64x64_twice: 96.467, hopper_128x256_ab2_group: 98.064, hopper_64x128_a2: 98.230, portable_matrix_half_128x128: 99.173, hopper_128x256_group: 100.514, hopper_64x128_stream: 102.388, hopper_64x96_a2: 103.054}
    release: "0.1.0"
    date: 2026-12-31T17:55:57Z
  - problem: matmul m=28672 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x224_b2
    timings_us: {hopper_128x224_b2: 97.429, hopper_128x160_turns_b2: 102.421, hopper_128x160_turns: 106.208, hopper_128x128_b2_stream: 107.164, hopper_128x256_b2: 107.205, hopper_128x256: 107.977, hopper_128x128_turns_b2: 109.301, hopper_128x160: 109.321, hopper_128x128_b2: 109.400, hopper_128x256_b2_stream: 110.801, hopper_128x160_a2: 111.276, hopper_128x192_b2_stream: 111.626, hopper_128x256_a2: 112.224, hopper_128x96_b2: 112.473, hopper_128x128_turns: 113.761, hopper_128x160_turns_a2: 113.919, hopper_64x224: 116.675, hopper_128x256_group: 116.946, hopper_128x256_ab2_group: 117.353, hopper_128x64_b2: 117.579, hopper_128x128: 117.601, hopper_64x128: 118.166, hopper_256x144_a2: 118.313, hopper_128x128_a2: 118.403, hopper_128x192_b2: 118.527, hopper_128x96: 119.555, hopper_128x128_turns_a2: 120.425, hopper_64x128_turns: 120.809, hopper_64x160: 121.171, hopper_128x96_a2: 122.300, hopper_64x128_twice: 124.277, hopper_128x192: 127.790}
    release: "0.1.0"
    date: 2026-12-31T17:55:57Z
  - problem: matmul m=28672 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 184.112, hopper_128x128: 190.480, hopper_128x224_b2: 190.576, hopper_128x128_b2_stream: 193.112, hopper_128x128_turns_b2: 201.988, hopper_128x192_b2: 202.296, hopper_128x160: 204.848, hopper_128x192_a2: 205.508, hopper_128x160_turns_a2: 206.800, hopper_128x128_b2: 206.976, hopper_128x192: 207.684, hopper_128x192_b2_stream: 209.595, hopper_128x256_b2: 209.648, hopper_128x128_turns_a2: 209.736, hopper_128x256_b2_stream: 209.948, hopper_128x160_turns: 210.904, hopper_128x256: 211.611, hopper_128x128_a2: 212.018, hopper_128x160_a2: 212.655, hopper_128x160_turns_b2: 213.699, hopper_128x192_group: 214.053, hopper_128x192_b2_group: 215.503, hopper_128x256_a2: 216.193, hopper_64x160: 216.777, hopper_256x160_a2: 218.227, hopper_128x128_group: 219.466, hopper_128x144_turns_a2: 219.519, hopper_128x96: 219.873, hopper_128x144: 220.616, hopper_128x256_group: 222.915, hopper_128x96_b2: 223.818, hopper_64x224: 225.304}
    release: "0.1.0"
    date: 2026-12-31T17:55:58Z
  - problem: matmul m=28672 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 347.040, hopper_128x160_turns_b2: 348.768, hopper_128x160: 357.936, hopper_128x256_b2_stream: 360.112, hopper_128x128_turns_b2: 360.611, hopper_128x128: 361.595, hopper_128x256_a2: 362.241, hopper_128x192_b2_stream: 363.259, hopper_128x128_b2: 363.734, hopper_128x256_group: 364.923, hopper_128x256: 369.264, hopper_128x128_b2_stream: 369.280, hopper_128x160_turns_a2: 372.052, hopper_128x256_ab2_group: 373.410, hopper_128x208: 374.496, hopper_128x208_b2: 375.956, hopper_64x224: 376.228, hopper_256x160_a2: 378.774, hopper_128x192_b2: 383.119, hopper_128x144: 384.002, hopper_128x192: 385.156, hopper_128x160_a2: 386.039, hopper_128x128_turns: 387.125, hopper_128x256_b2: 390.588, hopper_128x224_b2: 392.965, hopper_128x192_group: 395.070, hopper_128x192_a2: 396.292, hopper_64x192_group: 397.276, hopper_128x192_b2_group: 398.566, hopper_128x128_turns_a2: 400.128, hopper_128x144_turns_a2: 401.248, hopper_256x144_a2: 410.720}
    release: "0.1.0"
    date: 2026-12-31T17:55:58Z
  - problem: matmul m=28672 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x160_turns_a2
    timings_us: {hopper_128x160_turns_a2: 705.312, hopper_128x128_turns_b2: 720.864, hopper_128x256_b2_stream: 729.760, hopper_128x256: 734.553, hopper_128x256_ab2_group: 737.298, hopper_128x256_group: 738.960, hopper_128x208_b2: 739.328, hopper_128x192_b2: 740.332, hopper_128x160: 740.874, hopper_128x128_b2_stream: 742.354, hopper_128x208: 742.848, hopper_128x256_a2: 747.552, hopper_128x144_turns_a2: 751.528, hopper_128x192: 751.925, hopper_128x256_b2: 752.611, hopper_256x160_a2: 757.812, hopper_128x160_a2: 763.843, hopper_128x192_b2_group: 774.606, hopper_128x192_group: 775.364, hopper_128x128_b2: 775.544, hopper_128x192_a2: 776.086, hopper_128x160_turns: 776.917, hopper_128x224_b2: 779.012, hopper_128x160_turns_b2: 779.698, hopper_128x192_b2_stream: 803.967, hopper_128x144: 809.601, hopper_256x144_a2: 811.082, hopper_128x128_turns_a2: 820.075, hopper_64x192_group: 833.185, hopper_128x128_a2: 843.406, hopper_128x96_b2: 890.898, hopper_128x128: 896.315}
    release: "0.1.0"
    date: 2026-12-31T17:55:59Z
  - problem: matmul m=4096 n=1 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 40.552, hopper_64x128_stream: 41.827, hopper_64x128_sliced: 41.907, hopper_64x96: 42.235, hopper_64x64_half: 42.488, hopper_64x128_split_half: 43.067, hopper_64x64_split_half: 43.077, hopper_64x64_sliced: 43.258, hopper_64x64_split_twice: 43.464, hopper_64x64: 44.419, hopper_64x96_a2: 45.100, hopper_64x128: 47.485, hopper_64x128_a2: 48.816, portable_matrix_half_16x64_split: 50.034, hopper_64x160: 50.153, portable_matrix_half_64x64_split: 50.849, portable_matrix_half_16x64_stream: 51.520, portable_matrix_half_64x64_stream: 53.440, portable_matrix_half_128x128_split: 57.336, portable_matrix_half_128x128_stream: 59.050, hopper_64x128_turns_group: 59.509, hopper_128x128_group: 63.581, hopper_64x224: 67.178, hopper_64x192_group: 70.899, hopper_128x192_b2_group: 87.073, hopper_128x192_group: 87.187}
    release: "0.1.0"
    date: 2026-12-31T17:55:59Z
  - problem: matmul m=4096 n=16 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 40.746, hopper_64x128_stream: 42.051, hopper_64x96: 42.694, hopper_64x128_split_half: 42.890, hopper_64x64_sliced: 43.152, hopper_64x64_split_half: 43.168, hopper_64x128_sliced: 43.711, hopper_64x64: 43.950, hopper_64x64_half: 44.028, hopper_64x96_a2: 44.060, hopper_64x64_split_twice: 44.293, hopper_64x128: 45.431, hopper_64x128_a2: 47.254, hopper_64x160: 51.470, portable_matrix_half_16x64_split: 53.307, portable_matrix_half_64x64_split: 53.979, portable_matrix_half_16x64_stream: 55.447, portable_matrix_half_64x64_stream: 56.268, portable_matrix_half_128x128_split: 58.124, hopper_64x128_turns_group: 59.805, portable_matrix_half_128x128_stream: 60.426, hopper_64x224: 63.478, hopper_128x128_group: 65.786, hopper_64x192_group: 74.580, hopper_128x192_group: 89.750, hopper_128x192_b2_group: 90.661}
    release: "0.1.0"
    date: 2026-12-31T17:56:00Z
  - problem: matmul m=4096 n=32 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 40.912, hopper_64x64: 42.378, hopper_64x128_stream: 42.714, hopper_64x64_split_half: 42.966, hopper_64x96: 43.197, hopper_64x128_sliced: 43.882, hopper_64x64_sliced: 43.905, hopper_64x64_split_twice: 44.796, hopper_64x64_half: 45.047, hopper_64x128_split_half: 45.267, hopper_64x96_a2: 45.493, hopper_64x128: 47.796, hopper_64x128_a2: 48.332, hopper_64x160: 53.410, portable_matrix_half_64x64_split: 54.591, portable_matrix_half_64x64_stream: 57.837, portable_matrix_half_128x128_split: 59.437, hopper_64x128_turns_group: 60.876, portable_matrix_half_128x128_stream: 62.831, portable_matrix_half_16x64_split: 65.490, hopper_64x224: 66.490, hopper_128x128_group: 68.690, portable_matrix_half_16x64_stream: 69.052, hopper_64x192_group: 75.937, hopper_128x192_b2_group: 90.153, hopper_128x192_group: 90.230}
    release: "0.1.0"
    date: 2026-12-31T17:56:00Z
  - problem: matmul m=4096 n=64 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 41.688, hopper_64x64: 42.325, hopper_64x64_split_twice: 42.891, hopper_64x64_sliced: 43.627, hopper_64x128_stream: 43.749, hopper_64x64_split_half: 44.024, hopper_64x128_sliced: 44.614, hopper_64x96: 45.291, hopper_64x96_a2: 47.722, hopper_64x128_split_half: 49.610, hopper_64x128: 50.431, hopper_64x128_a2: 51.764, hopper_64x64_half: 52.026, portable_matrix_half_64x64_split: 55.699, hopper_64x160: 56.110, portable_matrix_half_64x64_stream: 59.288, portable_matrix_half_128x128_split: 61.421, portable_matrix_half_128x128_stream: 66.412, hopper_64x128_turns_group: 66.859, hopper_64x224: 70.693, hopper_128x128_group: 71.173, hopper_64x192_group: 77.529, hopper_128x192_b2_group: 91.313, hopper_128x192_group: 91.718}
    release: "0.1.0"
    date: 2026-12-31T17:56:00Z
  - problem: matmul m=4096 n=128 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 43.277, hopper_128x64_split: 44.251, hopper_128x128_split: 46.091, hopper_128x64: 48.326, hopper_128x128_sliced: 48.507, hopper_64x64: 48.799, hopper_64x128_sliced: 49.712, hopper_64x128: 50.211, hopper_64x160: 53.344, hopper_64x96: 54.581, hopper_64x64_half: 54.799, hopper_64x128_a2: 55.638, hopper_64x128_stream: 55.776, hopper_64x64_split_twice: 56.796, hopper_128x96: 58.803, hopper_128x96_a2: 60.879, hopper_64x96_a2: 61.001, hopper_64x128_turns_group: 61.267, hopper_64x128_split_half: 62.722, portable_matrix_half_128x128_split: 64.941, hopper_64x224: 67.309, hopper_128x128: 67.538, hopper_128x128_a2: 68.069, portable_matrix_half_128x128_stream: 71.101, portable_matrix_half_64x64_split: 71.233, hopper_64x192_group: 72.858, hopper_128x144: 75.476, portable_matrix_half_64x64_stream: 77.685, hopper_128x128_group: 82.411, hopper_128x160_a2: 82.953, hopper_128x160: 83.441, hopper_128x192_b2_group: 91.921}
    release: "0.1.0"
    date: 2026-12-31T17:56:01Z
  - problem: matmul m=4096 n=256 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x128_b2_stream
    timings_us: {hopper_128x128_b2_stream: 55.520, hopper_128x128_b2_sliced: 57.068, hopper_128x64_b2: 57.800, hopper_128x128_split: 59.320, hopper_128x128_sliced: 59.516, hopper_128x192_b2_stream: 60.732, hopper_128x64: 61.107, hopper_128x256_b2_stream: 61.368, hopper_64x128: 62.477, hopper_64x128_turns_group: 64.630, hopper_128x96_b2: 67.575, hopper_128x96: 69.377, hopper_128x128_b2: 72.069, hopper_64x160: 72.289, hopper_128x128: 72.371, hopper_64x128_a2: 73.676, hopper_128x128_a2: 74.402, hopper_128x96_a2: 76.123, hopper_64x192_group: 77.485, hopper_64x224: 78.374, hopper_64x64_turns: 79.401, hopper_128x144: 80.755, hopper_64x64_twice: 81.033, hopper_64x64_b2: 81.775, hopper_128x128_group: 83.064, hopper_64x64: 83.316, hopper_128x160: 87.248, hopper_128x160_a2: 87.957, hopper_64x96: 90.021, hopper_64x64_half: 93.422, hopper_64x96_a2: 99.670, hopper_64x128_stream: 100.787}
    release: "0.1.0"
    date: 2026-12-31T17:56:01Z
  - problem: matmul m=4096 n=512 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 89.445, hopper_128x128_b2: 90.549, hopper_128x128_a2: 93.888, hopper_128x144: 98.176, hopper_128x128_group: 102.991, hopper_128x160: 103.851, hopper_128x160_a2: 107.498, hopper_128x256_b2_stream: 109.998, hopper_128x128_b2_stream: 112.510, hopper_128x192_b2: 118.887, hopper_128x192_b2_stream: 119.242, hopper_128x192: 120.080, hopper_128x192_a2: 120.825, hopper_64x128_twice: 122.155, hopper_128x208_b2: 126.548, hopper_128x208: 127.397, hopper_128x64: 127.855, hopper_128x192_b2_group: 128.693, hopper_64x128_turns_group: 129.404, hopper_128x96_b2: 131.445, hopper_128x192_group: 131.755, hopper_128x64_b2: 133.189, hopper_64x128: 133.888, hopper_128x96: 133.923, hopper_64x160: 134.450, hopper_64x128_turns: 135.746, hopper_128x224_b2: 136.480, hopper_64x128_a2: 142.765, hopper_128x96_a2: 145.093, hopper_128x256_a2: 152.193, hopper_128x256: 152.605, hopper_128x256_b2: 153.144}
    release: "0.1.0"
    date: 2026-12-31T17:56:01Z
  - problem: matmul m=4096 n=1024 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 177.616, hopper_128x256_b2: 177.888, hopper_128x128_turns: 178.696, hopper_128x256_a2: 178.736, hopper_128x128: 179.560, hopper_128x128_turns_b2: 179.632, hopper_128x128_turns_a2: 184.820, hopper_128x128_a2: 184.970, hopper_128x128_b2: 185.289, hopper_128x256_group: 186.594, hopper_128x128_group: 187.967, hopper_128x256_ab2_group: 188.402, hopper_128x192_b2_stream: 188.771, hopper_128x256_b2_stream: 193.391, hopper_128x144: 196.438, hopper_128x144_turns_a2: 198.229, hopper_256x144_a2: 198.932, hopper_128x128_b2_stream: 200.205, hopper_128x96: 203.704, hopper_256x160_a2: 210.802, hopper_128x96_b2: 211.053, hopper_128x160_turns_b2: 211.722, hopper_128x160: 212.041, hopper_128x160_turns: 213.648, hopper_128x160_turns_a2: 215.456, hopper_128x160_a2: 216.644, hopper_128x96_a2: 232.548, hopper_64x192_group: 242.827, hopper_64x224: 242.978, hopper_128x192: 253.022, hopper_128x192_b2: 253.073, hopper_128x192_a2: 253.926}
    release: "0.1.0"
    date: 2026-12-31T17:56:02Z
  - problem: matmul m=4096 n=2048 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 352.672, hopper_128x128_b2: 360.208, hopper_128x256_group: 361.696, hopper_128x256_ab2_group: 362.976, hopper_128x192_b2_stream: 366.032, hopper_128x256_b2_stream: 373.120, hopper_128x256_b2: 373.579, hopper_128x256_a2: 375.048, hopper_128x128_turns_b2: 376.960, hopper_256x144_a2: 383.346, hopper_128x192_a2: 384.746, hopper_128x192_b2: 384.815, hopper_128x192: 385.156, hopper_128x128: 385.600, hopper_128x128_turns_a2: 390.757, hopper_128x128_a2: 392.635, hopper_128x192_group: 393.796, hopper_128x144: 394.309, hopper_128x192_b2_group: 396.255, hopper_128x144_turns_a2: 400.388, hopper_128x128_turns: 401.856, hopper_128x96: 404.281, hopper_128x208_b2: 410.394, hopper_128x208: 411.589, hopper_256x160_a2: 421.015, hopper_128x160_turns: 426.103, hopper_128x160_turns_b2: 426.342, hopper_64x224: 429.894, hopper_128x160: 432.148, hopper_128x160_turns_a2: 434.265, hopper_128x160_a2: 436.519, hopper_128x224_b2: 444.306}
    release: "0.1.0"
    date: 2026-12-31T17:56:02Z
  - problem: matmul m=10240 n=1 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 58.260, hopper_64x224: 59.016, hopper_64x96_a2: 59.428, hopper_64x64_twice: 59.488, hopper_64x96: 59.828, hopper_64x160: 60.024, hopper_64x128_a2: 62.957, hopper_64x128: 63.394, hopper_64x64: 64.203, hopper_64x64_turns: 64.600, portable_matrix_half_16x64_split: 65.545, hopper_64x192_group: 66.538, hopper_64x64_half: 66.950, portable_matrix_half_16x64_stream: 67.927, portable_matrix_half_64x64_split: 68.546, hopper_64x128_turns_group: 69.602, portable_matrix_half_64x64_stream: 70.745, portable_matrix_half_16x64: 71.087, hopper_128x128_group: 73.206, hopper_128x192_b2_group: 75.294, portable_matrix_half_64x64: 75.628, hopper_128x256_group: 76.811, hopper_128x192_group: 79.216, portable_matrix_half_128x128_stream: 80.502, hopper_128x256_ab2_group: 80.685}
    release: "0.1.0"
    date: 2026-12-31T17:56:03Z
  - problem: matmul m=10240 n=16 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 58.176, hopper_64x160: 59.232, hopper_64x224: 59.576, hopper_64x96_a2: 59.792, hopper_64x64_twice: 60.076, hopper_64x96: 60.128, hopper_64x64_turns: 62.319, hopper_64x64: 62.481, hopper_64x128_a2: 63.403, hopper_64x128: 63.451, hopper_64x64_half: 66.249, portable_matrix_half_16x64_split: 68.949, hopper_128x128_group: 69.095, portable_matrix_half_16x64_stream: 69.758, portable_matrix_half_64x64_split: 69.822, hopper_64x128_turns_group: 70.550, hopper_64x192_group: 71.480, portable_matrix_half_16x64: 72.781, portable_matrix_half_64x64_stream: 73.687, portable_matrix_half_64x64: 75.894, hopper_128x192_group: 76.209, hopper_128x256_group: 77.560, hopper_128x192_b2_group: 77.568, hopper_128x256_ab2_group: 80.745, portable_matrix_half_128x128_stream: 81.457}
    release: "0.1.0"
    date: 2026-12-31T17:56:03Z
  - problem: matmul m=10240 n=32 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 58.620, hopper_64x160: 58.740, hopper_64x224: 59.916, hopper_64x96_a2: 59.952, hopper_64x96: 60.244, hopper_64x64_twice: 60.264, hopper_64x64_turns: 61.476, hopper_64x64: 61.835, hopper_64x128_a2: 62.600, hopper_64x128: 63.278, hopper_64x64_half: 67.638, hopper_64x128_turns_group: 68.866, hopper_128x128_group: 69.464, portable_matrix_half_64x64_split: 70.763, hopper_64x192_group: 71.257, portable_matrix_half_64x64_stream: 74.462, portable_matrix_half_64x64: 75.937, hopper_128x192_group: 76.590, hopper_128x256_group: 76.606, hopper_128x192_b2_group: 78.519, hopper_128x256_ab2_group: 80.807, portable_matrix_half_128x128_stream: 83.964, portable_matrix_half_16x64_stream: 87.870}
    release: "0.1.0"
    date: 2026-12-31T17:56:03Z
  - problem: matmul m=10240 n=64 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x160
    timings_us: {hopper_64x160: 59.036, hopper_64x64_twice: 59.708, hopper_64x128_stream: 59.772, hopper_64x96_a2: 60.560, hopper_64x96: 60.960, hopper_64x224: 60.972, hopper_64x64_turns: 64.635, hopper_64x128_a2: 65.052, hopper_64x64: 65.220, hopper_64x128: 65.453, hopper_128x128_group: 69.291, hopper_64x192_group: 70.269, hopper_64x128_turns_group: 72.080, hopper_64x64_half: 73.875, portable_matrix_half_64x64_split: 74.339, portable_matrix_half_64x64: 78.066, portable_matrix_half_64x64_stream: 78.106, hopper_128x192_group: 78.138, hopper_128x192_b2_group: 78.466, hopper_128x256_group: 79.388, hopper_128x256_ab2_group: 82.297, portable_matrix_half_128x128_stream: 87.874}
    release: "0.1.0"
    date: 2026-12-31T17:56:04Z
  - problem: matmul m=10240 n=128 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x96_a2
    timings_us: {hopper_128x96_a2: 61.244, hopper_128x96: 61.716, hopper_64x160: 62.112, hopper_128x144: 63.312, hopper_128x128_a2: 63.592, hopper_128x160: 63.624, hopper_128x128: 64.894, hopper_128x160_a2: 65.058, hopper_64x128_twice: 67.422, hopper_64x64_b2: 67.585, hopper_64x96: 67.610, hopper_64x224: 67.773, hopper_128x192: 69.127, hopper_128x208: 71.434, hopper_64x96_a2: 71.638, hopper_64x128_stream: 71.671, hopper_128x192_a2: 71.736, hopper_64x64_turns: 72.739, hopper_64x192_group: 73.294, hopper_128x128_group: 73.318, hopper_128x64: 73.400, hopper_64x64: 73.783, hopper_64x128_turns: 74.036, hopper_64x128: 74.982, hopper_64x64_twice: 78.350, hopper_64x128_a2: 79.287, hopper_128x256: 80.021, hopper_128x256_a2: 80.820, hopper_128x192_b2_group: 81.179, hopper_128x192_group: 81.277, hopper_64x64_half: 88.967, portable_matrix_half_128x128: 89.236}
    release: "0.1.0"
    date: 2026-12-31T17:56:04Z
  - problem: matmul m=10240 n=256 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160
    timings_us: {hopper_128x160: 69.168, hopper_128x160_a2: 72.264, hopper_128x128_b2_stream: 75.132, hopper_128x192_b2: 76.032, hopper_128x192: 76.532, hopper_128x208_b2: 77.961, hopper_128x224_b2: 78.200, hopper_128x192_a2: 78.843, hopper_128x208: 79.488, hopper_128x256_b2_stream: 79.609, hopper_128x192_b2_stream: 80.186, hopper_128x96_b2: 82.873, hopper_128x256_b2: 84.447, hopper_64x160: 85.155, hopper_128x192_group: 85.386, hopper_64x128_turns: 85.979, hopper_128x256: 86.012, hopper_128x192_b2_group: 86.870, hopper_128x96: 87.446, hopper_128x256_a2: 89.482, hopper_128x96_a2: 89.910, hopper_128x64_b2: 90.446, hopper_256x144_a2: 93.866, hopper_64x192_group: 94.130, hopper_128x64: 94.468, hopper_64x128: 96.512, hopper_128x256_ab2_group: 96.520, hopper_64x224: 97.797, hopper_128x128_turns_b2: 98.110, hopper_128x256_group: 98.119, hopper_128x128_b2: 98.588, hopper_64x128_twice: 101.291}
    release: "0.1.0"
    date: 2026-12-31T17:56:04Z
  - problem: matmul m=10240 n=512 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 128.688, hopper_128x160: 129.288, hopper_256x160_a2: 129.792, hopper_128x160_turns_b2: 129.968, hopper_128x160_turns_a2: 132.472, hopper_128x160_a2: 133.296, hopper_128x128_b2_stream: 139.227, hopper_64x224: 140.960, hopper_128x256_b2_stream: 141.327, hopper_128x192_b2_stream: 146.528, hopper_128x128_turns: 146.728, hopper_128x128: 146.845, hopper_128x192_b2: 148.962, hopper_64x160: 148.962, hopper_128x192: 149.162, hopper_128x128_turns_b2: 150.896, hopper_128x128_b2: 151.296, hopper_128x64: 152.646, hopper_128x192_a2: 153.129, hopper_128x64_b2: 153.163, hopper_128x96: 153.363, hopper_128x96_b2: 153.779, hopper_128x208: 155.413, hopper_128x208_b2: 155.780, hopper_128x192_group: 157.413, hopper_128x128_a2: 157.447, hopper_128x128_turns_a2: 158.414, hopper_128x192_b2_group: 158.847, hopper_128x128_group: 162.981, hopper_64x128_twice: 164.665, hopper_128x144: 165.515, hopper_128x224_b2: 166.182}
    release: "0.1.0"
    date: 2026-12-31T17:56:05Z
  - problem: matmul m=10240 n=1024 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160_turns_b2
    timings_us: {hopper_128x160_turns_b2: 251.680, hopper_256x160_a2: 252.560, hopper_128x128_turns: 252.560, hopper_128x160: 254.768, hopper_128x128_b2: 257.360, hopper_128x160_turns: 258.553, hopper_128x160_turns_a2: 259.577, hopper_128x128_turns_b2: 259.641, hopper_128x128: 260.569, hopper_128x192_b2_stream: 261.040, hopper_128x160_a2: 262.649, hopper_64x224: 264.185, hopper_128x128_turns_a2: 267.482, hopper_128x224_b2: 269.914, hopper_128x128_a2: 270.842, hopper_128x256_b2_stream: 270.970, hopper_128x128_b2_stream: 271.706, hopper_64x192_group: 272.058, hopper_128x144: 272.410, hopper_128x96_b2: 272.890, hopper_128x96: 273.242, hopper_128x192: 282.715, hopper_128x128_group: 283.259, hopper_128x192_b2: 284.027, hopper_128x256_a2: 285.564, hopper_128x144_turns_a2: 285.884, hopper_128x256_b2: 286.492, hopper_128x256: 287.100, hopper_128x192_b2_group: 291.580, hopper_128x256_ab2_group: 292.540, hopper_128x256_group: 293.148, hopper_128x192_a2: 294.396}
    release: "0.1.0"
    date: 2026-12-31T17:56:05Z
  - problem: matmul m=10240 n=2048 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160_turns_b2
    timings_us: {hopper_128x160_turns_b2: 506.208, hopper_128x256: 511.424, hopper_256x160_a2: 516.896, hopper_128x256_b2: 518.044, hopper_128x256_ab2_group: 519.136, hopper_128x256_group: 522.048, hopper_128x160_turns_a2: 527.096, hopper_128x160_turns: 528.472, hopper_128x128_turns_b2: 529.957, hopper_128x160: 531.948, hopper_128x128_b2_stream: 535.520, hopper_128x192_b2: 536.184, hopper_128x160_a2: 538.104, hopper_128x128_b2: 539.371, hopper_128x192_b2_stream: 541.181, hopper_128x144_turns_a2: 542.050, hopper_128x144: 543.354, hopper_128x192: 545.599, hopper_128x256_a2: 546.178, hopper_128x128_turns_a2: 563.921, hopper_128x192_b2_group: 568.519, hopper_128x192_a2: 573.951, hopper_128x128_a2: 586.660, hopper_128x128: 592.272, hopper_128x224_b2: 595.893, hopper_128x96_b2: 604.185, hopper_128x192_group: 604.258, hopper_128x256_b2_stream: 606.249, hopper_64x224: 621.891, hopper_128x96: 626.816, hopper_64x192_group: 632.320, hopper_256x144_a2: 635.253}
    release: "0.1.0"
    date: 2026-12-31T17:56:06Z
  - problem: matmul m=8192 n=1 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 45.840, hopper_64x64_split_twice: 46.460, hopper_64x64_half: 48.224, hopper_64x128_a2: 48.348, hopper_64x128_stream: 48.395, hopper_64x128: 48.648, hopper_64x128_split_half: 49.008, hopper_64x128_sliced: 49.163, hopper_64x224: 49.487, hopper_64x160: 50.224, hopper_64x96_a2: 52.528, hopper_64x96: 52.837, portable_matrix_half_16x64_split: 56.340, hopper_128x128_group: 57.334, hopper_64x128_turns_group: 57.762, portable_matrix_half_16x64_stream: 59.393, portable_matrix_half_64x64_split: 60.953, portable_matrix_half_64x64_stream: 61.831, hopper_64x192_group: 62.726, portable_matrix_half_16x64: 65.260, portable_matrix_half_64x64: 67.255, portable_matrix_half_128x128_split: 68.158, portable_matrix_half_128x128_stream: 71.103, hopper_128x192_b2_group: 71.753, hopper_128x192_group: 73.019, hopper_128x256_ab2_group: 73.257, hopper_128x256_group: 75.276}
    release: "0.1.0"
    date: 2026-12-31T17:56:06Z
  - problem: matmul m=8192 n=16 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 45.549, hopper_64x64_split_twice: 46.720, hopper_64x64_half: 47.219, hopper_64x128: 48.013, hopper_64x160: 48.029, hopper_64x128_stream: 48.523, hopper_64x128_sliced: 48.963, hopper_64x224: 49.404, hopper_64x128_split_half: 49.429, hopper_64x128_a2: 49.514, hopper_64x96: 52.603, hopper_64x96_a2: 54.137, portable_matrix_half_16x64_split: 57.126, hopper_64x128_turns_group: 58.113, portable_matrix_half_16x64_stream: 59.059, hopper_128x128_group: 59.098, portable_matrix_half_64x64_split: 59.668, hopper_64x192_group: 59.894, portable_matrix_half_64x64_stream: 61.572, portable_matrix_half_16x64: 65.043, portable_matrix_half_128x128_split: 66.260, hopper_128x192_group: 66.292, portable_matrix_half_64x64: 66.655, portable_matrix_half_128x128_stream: 68.378, hopper_128x192_b2_group: 70.288, hopper_128x256_group: 73.442, hopper_128x256_ab2_group: 75.592}
    release: "0.1.0"
    date: 2026-12-31T17:56:06Z
  - problem: matmul m=8192 n=32 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 45.709, hopper_64x64_split_twice: 46.995, hopper_64x64_half: 47.475, hopper_64x128_stream: 47.942, hopper_64x160: 48.115, hopper_64x128_a2: 48.682, hopper_64x128: 48.772, hopper_64x128_split_half: 49.711, hopper_64x128_sliced: 49.788, hopper_64x224: 51.314, hopper_64x96: 52.369, hopper_64x96_a2: 53.142, hopper_64x128_turns_group: 54.712, portable_matrix_half_16x64_split: 58.902, hopper_128x128_group: 59.803, hopper_64x192_group: 60.080, portable_matrix_half_64x64_split: 60.260, portable_matrix_half_64x64_stream: 63.227, portable_matrix_half_16x64: 66.116, portable_matrix_half_128x128_split: 66.876, portable_matrix_half_64x64: 67.513, hopper_128x192_b2_group: 67.983, hopper_128x192_group: 69.843, portable_matrix_half_128x128_stream: 70.461, hopper_128x256_group: 73.363, hopper_128x256_ab2_group: 74.123, portable_matrix_half_16x64_stream: 74.612}
    release: "0.1.0"
    date: 2026-12-31T17:56:07Z
  - problem: matmul m=8192 n=64 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 46.467, hopper_64x128: 47.981, hopper_64x128_a2: 48.282, hopper_64x64_split_twice: 48.803, hopper_64x160: 48.838, hopper_64x64_half: 49.488, hopper_64x128_stream: 49.799, hopper_64x128_sliced: 51.509, hopper_64x96: 52.702, hopper_64x128_split_half: 52.967, hopper_64x96_a2: 53.291, hopper_64x224: 54.199, hopper_128x128_group: 57.102, hopper_64x192_group: 60.206, hopper_64x128_turns_group: 61.651, portable_matrix_half_64x64_split: 62.985, portable_matrix_half_64x64_stream: 66.122, hopper_128x192_group: 69.258, portable_matrix_half_64x64: 69.673, portable_matrix_half_128x128_split: 70.638, hopper_128x192_b2_group: 70.690, hopper_128x256_group: 72.589, portable_matrix_half_128x128_stream: 75.259, hopper_128x256_ab2_group: 76.580}
    release: "0.1.0"
    date: 2026-12-31T17:56:07Z
  - problem: matmul m=8192 n=128 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 48.678, hopper_64x64_b2: 50.275, hopper_64x64_twice: 50.522, hopper_128x128_split: 51.002, hopper_64x128: 51.365, hopper_128x96: 51.379, hopper_128x128: 51.463, hopper_128x96_a2: 52.243, hopper_64x128_a2: 52.468, hopper_128x128_a2: 53.137, hopper_128x144: 53.961, hopper_64x64_turns: 54.454, hopper_64x64: 54.765, hopper_64x160: 55.245, hopper_64x224: 55.382, hopper_128x160: 56.089, hopper_128x128_sliced: 57.561, hopper_128x160_a2: 58.074, hopper_64x128_turns_group: 59.449, hopper_64x128_stream: 60.403, hopper_64x96: 60.818, hopper_64x96_a2: 62.369, hopper_64x64_half: 62.642, hopper_128x192: 62.668, hopper_128x128_group: 64.471, hopper_128x192_a2: 64.510, hopper_64x192_group: 64.770, hopper_128x208: 66.976, hopper_128x192_b2_group: 73.029, portable_matrix_half_128x128_split: 73.308, portable_matrix_half_64x64: 73.327, portable_matrix_half_64x64_split: 75.890}
    release: "0.1.0"
    date: 2026-12-31T17:56:08Z
  - problem: matmul m=8192 n=256 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128_b2
    timings_us: {hopper_128x128_b2: 55.176, hopper_128x128: 56.304, hopper_128x128_a2: 59.708, hopper_128x144: 59.716, hopper_128x128_b2_stream: 62.555, hopper_128x64_b2: 62.851, hopper_128x160: 63.168, hopper_64x128_twice: 64.224, hopper_128x160_a2: 64.620, hopper_128x192_b2_stream: 66.001, hopper_128x192_b2: 67.975, hopper_128x64: 68.279, hopper_128x256_b2_stream: 68.395, hopper_128x192: 68.617, hopper_128x128_group: 70.541, hopper_128x208_b2: 71.306, hopper_64x128: 72.285, hopper_128x192_a2: 72.737, hopper_128x208: 73.074, hopper_64x128_turns: 73.296, hopper_64x128_turns_group: 74.472, hopper_128x224_b2: 75.147, hopper_64x64_twice: 75.739, hopper_64x160: 76.932, hopper_128x192_group: 77.877, hopper_128x192_b2_group: 78.215, hopper_128x96_b2: 78.922, hopper_64x96: 79.785, hopper_128x96: 81.200, hopper_128x96_a2: 83.174, hopper_128x256_b2: 83.503, hopper_128x256: 83.602}
    release: "0.1.0"
    date: 2026-12-31T17:56:08Z
  - problem: matmul m=8192 n=512 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 101.637, hopper_128x256: 101.349, hopper_128x128_turns: 101.840, hopper_128x128: 102.043, hopper_128x256_a2: 102.677, hopper_128x128_turns_b2: 103.035, hopper_128x128_b2: 104.228, hopper_128x128_a2: 107.152, hopper_128x128_b2_stream: 107.163, hopper_128x144: 107.218, hopper_128x256_ab2_group: 107.726, hopper_128x256_b2_stream: 107.836, hopper_128x256_group: 108.697, hopper_128x192_b2_stream: 109.624, hopper_128x128_turns_a2: 109.822, hopper_128x128_group: 110.352, hopper_256x144_a2: 112.007, hopper_128x96: 113.641, hopper_128x144_turns_a2: 114.556, hopper_128x96_b2: 114.865, hopper_256x160_a2: 115.638, hopper_64x128_twice: 117.194, hopper_128x160_turns_b2: 117.966, hopper_128x160_turns: 118.044, hopper_128x160: 118.628, hopper_128x160_a2: 123.738, hopper_128x160_turns_a2: 124.080, hopper_128x96_a2: 129.101, hopper_64x192_group: 130.392, hopper_128x64: 131.529, hopper_128x64_b2: 131.992, hopper_64x128_turns_group: 132.014}
    release: "0.1.0"
    date: 2026-12-31T17:56:08Z
  - problem: matmul m=8192 n=1024 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 202.592, hopper_128x256: 203.440, hopper_128x128_turns_b2: 203.584, hopper_128x256_b2: 203.696, hopper_128x256_a2: 204.144, hopper_128x128: 205.056, hopper_128x256_b2_stream: 206.469, hopper_128x128_b2: 207.005, hopper_128x128_b2_stream: 208.729, hopper_128x128_turns_a2: 208.796, hopper_128x128_a2: 211.073, hopper_128x192_b2: 213.517, hopper_128x192_b2_stream: 214.304, hopper_256x144_a2: 215.058, hopper_128x256_group: 215.727, hopper_128x256_ab2_group: 216.916, hopper_128x192_a2: 219.093, hopper_128x144: 219.160, hopper_128x144_turns_a2: 225.371, hopper_128x192: 225.572, hopper_128x192_group: 227.330, hopper_128x96: 228.636, hopper_128x128_group: 230.997, hopper_128x208: 232.889, hopper_128x192_b2_group: 233.676, hopper_128x208_b2: 233.977, hopper_256x160_a2: 235.199, hopper_128x160_turns: 238.983, hopper_128x160_turns_b2: 239.904, hopper_128x160: 242.197, hopper_128x160_turns_a2: 249.229, hopper_64x192_group: 250.736}
    release: "0.1.0"
    date: 2026-12-31T17:56:09Z
  - problem: matmul m=8192 n=2048 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 415.440, hopper_128x128_turns_b2: 413.840, hopper_128x208: 422.240, hopper_128x128_a2: 424.928, hopper_128x256_b2_stream: 446.256, hopper_128x160_turns_a2: 447.936, hopper_128x144: 448.243, hopper_128x256_a2: 448.801, hopper_128x256_b2: 449.010, hopper_128x160_turns: 450.784, hopper_128x160: 451.799, hopper_128x128_turns_a2: 452.670, hopper_128x256_ab2_group: 452.914, hopper_128x192: 455.703, hopper_128x256_group: 456.574, hopper_128x128_b2: 457.376, hopper_128x192_b2: 457.794, hopper_128x208_b2: 458.491, hopper_128x224_b2: 458.979, hopper_128x192_b2_stream: 459.746, hopper_128x96: 461.454, hopper_128x160_a2: 465.777, hopper_256x144_a2: 466.334, hopper_128x128_b2_stream: 467.276, hopper_128x128_turns: 468.112, hopper_64x192_group: 468.217, hopper_128x128: 468.286, hopper_128x144_turns_a2: 470.901, hopper_128x192_a2: 471.528, hopper_128x192_group: 475.328, hopper_64x224: 475.746, hopper_128x192_b2_group: 483.136}
    release: "0.1.0"
    date: 2026-12-31T17:56:09Z
  - problem: matmul m=6144 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 11.526, hopper_64x64_split_twice: 11.692, hopper_64x128_split_half: 11.924, hopper_64x64: 11.948, hopper_64x96_a2: 13.228, hopper_64x96: 13.267, hopper_64x128_a2: 13.322, hopper_64x128: 13.721, hopper_64x128_stream: 14.064, hopper_narrow_16x64: 15.211, hopper_64x160: 15.640, hopper_narrow_8x64: 15.772, hopper_narrow_32x128: 15.916, hopper_64x128_sliced: 16.616, hopper_narrow_32x64: 16.914, hopper_narrow_64x128: 18.560, hopper_64x224: 19.881, hopper_128x128_group: 23.100, hopper_64x128_turns_group: 23.158, hopper_narrow_128x128: 25.412, hopper_128x192_group: 30.663, hopper_64x192_group: 31.279, hopper_128x192_b2_group: 31.282}
    release: "0.1.0"
    date: 2026-12-31T17:56:09Z
  - problem: matmul m=6144 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 11.944, hopper_64x128_split_half: 11.865, hopper_64x64_split_twice: 11.943, hopper_64x64: 11.960, hopper_64x96: 12.212, hopper_64x96_a2: 12.635, hopper_64x128_a2: 13.403, hopper_64x128: 13.582, hopper_64x128_stream: 14.332, hopper_64x160: 14.598, hopper_narrow_16x64: 15.370, hopper_narrow_32x128: 16.112, hopper_64x128_sliced: 17.006, hopper_narrow_32x64: 17.012, hopper_64x224: 18.385, hopper_narrow_64x128: 18.421, hopper_narrow_8x64: 22.731, hopper_64x128_turns_group: 24.795, hopper_128x128_group: 24.950, hopper_narrow_128x128: 25.270, hopper_128x192_group: 26.527, hopper_64x192_group: 32.609, hopper_128x192_b2_group: 32.980}
    release: "0.1.0"
    date: 2026-12-31T17:56:10Z
  - problem: matmul m=6144 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 11.983, hopper_64x64_half: 12.269, hopper_64x64_split_twice: 13.160, hopper_64x96: 13.162, hopper_64x96_a2: 13.487, hopper_64x128: 13.674, hopper_64x128_split_half: 13.776, hopper_64x128_a2: 13.873, hopper_64x160: 14.615, hopper_64x128_stream: 14.822, hopper_64x128_sliced: 16.391, hopper_64x224: 18.180, hopper_narrow_64x128: 19.264, hopper_narrow_128x128: 23.654, hopper_narrow_32x64: 24.267, hopper_narrow_32x128: 24.715, hopper_128x128_group: 25.489, hopper_64x128_turns_group: 25.761, hopper_128x192_group: 27.125, hopper_128x192_b2_group: 29.060, hopper_64x192_group: 29.616, hopper_128x256_ab2_group: 33.052, hopper_128x256_group: 33.112}
    release: "0.1.0"
    date: 2026-12-31T17:56:10Z
  - problem: matmul m=6144 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 13.131, hopper_64x64_twice: 13.507, hopper_128x96: 14.400, hopper_128x96_a2: 14.686, hopper_64x96: 14.810, hopper_64x64_b2: 14.957, hopper_64x96_a2: 14.963, hopper_128x128: 15.071, hopper_64x128: 15.087, hopper_64x64_turns: 15.267, hopper_64x128_a2: 15.433, hopper_64x160: 15.789, hopper_128x128_a2: 15.838, hopper_64x64: 15.930, hopper_128x144: 16.322, hopper_128x128_split: 16.599, hopper_128x160_a2: 17.024, hopper_128x160: 17.540, hopper_64x64_half: 17.582, hopper_64x224: 19.065, hopper_128x192_a2: 19.120, hopper_128x192: 19.179, hopper_64x128_stream: 19.767, hopper_128x128_sliced: 19.999, hopper_128x256_a2: 23.865, hopper_128x256: 24.032, hopper_narrow_128x128: 24.587, hopper_128x192_b2_group: 27.301, hopper_64x128_turns_group: 27.314, hopper_128x128_group: 27.777, hopper_64x192_group: 28.293, hopper_narrow_64x128: 29.838}
    release: "0.1.0"
    date: 2026-12-31T17:56:11Z
  - problem: matmul m=6144 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x192_b2
    timings_us: {hopper_128x192_b2: 21.986, hopper_128x192_b2_stream: 22.094, hopper_128x192: 22.216, hopper_128x192_a2: 22.950, hopper_128x224_b2: 24.404, hopper_128x96: 24.864, hopper_128x96_b2: 25.318, hopper_128x256: 25.925, hopper_128x256_b2: 26.282, hopper_128x96_a2: 26.503, hopper_128x128: 27.034, hopper_128x256_a2: 27.202, hopper_128x128_b2: 27.347, hopper_64x128_twice: 28.339, hopper_128x128_b2_stream: 28.371, hopper_128x64: 28.399, hopper_128x64_b2: 28.765, hopper_128x128_a2: 28.773, hopper_128x144: 29.540, hopper_64x64_twice: 30.520, hopper_128x256_b2_stream: 31.464, hopper_128x160: 31.818, hopper_128x160_a2: 32.979, hopper_64x128_turns: 33.316, hopper_128x192_b2_group: 34.963, hopper_64x128: 35.304, hopper_128x192_group: 35.915, hopper_64x128_a2: 36.204, hopper_64x224: 36.670, hopper_64x128_turns_group: 36.682, hopper_64x64: 37.253, hopper_128x256_ab2_group: 37.526}
    release: "0.1.0"
    date: 2026-12-31T17:56:11Z
  - problem: matmul m=6144 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x192
    timings_us: {hopper_128x192: 81.472, hopper_128x192_a2: 82.760, hopper_128x192_b2: 83.228, hopper_128x256: 84.864, hopper_128x256_a2: 85.392, hopper_128x256_b2: 85.520, hopper_128x160: 87.512, hopper_128x160_a2: 87.953, hopper_128x192_b2_stream: 88.340, hopper_128x128_a2: 88.384, hopper_128x128_b2: 89.222, hopper_128x128: 89.539, hopper_128x256_b2_stream: 91.954, hopper_128x128_b2_stream: 93.735, hopper_128x144: 95.357, hopper_128x224_b2: 97.561, hopper_128x192_group: 100.214, hopper_128x192_b2_group: 100.989, hopper_128x96_b2: 102.409, hopper_128x96: 102.453, hopper_128x96_a2: 102.832, hopper_128x128_group: 108.808, hopper_128x256_group: 110.421, hopper_64x128_twice: 110.527, hopper_128x256_ab2_group: 110.606, hopper_64x128_turns_group: 123.308, hopper_64x128_turns: 130.360, hopper_64x224: 131.435, hopper_128x64_b2: 131.735, hopper_128x64: 133.022, hopper_64x160: 138.822, hopper_64x128_a2: 140.505}
    release: "0.1.0"
    date: 2026-12-31T17:56:11Z
  - problem: matmul m=4096 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 7.751, hopper_64x64_split_twice: 8.409, hopper_64x64_half: 8.559, hopper_64x64: 8.701, hopper_64x64_split: 8.850, hopper_64x128_split_half: 8.856, hopper_64x128_stream: 10.280, hopper_64x96: 10.774, hopper_64x96_a2: 10.838, hopper_narrow_8x64: 10.850, hopper_narrow_16x64: 10.901, hopper_64x128: 12.348, hopper_64x64_sliced: 12.483, hopper_64x128_a2: 12.538, hopper_64x128_sliced: 12.738, hopper_64x160: 14.026, hopper_narrow_64x128: 14.346, hopper_narrow_32x128: 14.709, hopper_narrow_32x64: 16.353, hopper_64x224: 18.638, hopper_narrow_128x128: 19.679, hopper_128x128_group: 23.174, hopper_64x128_turns_group: 23.429}
    release: "0.1.0"
    date: 2026-12-31T17:56:12Z
  - problem: matmul m=4096 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 8.201, hopper_64x64_split_twice: 8.623, hopper_64x128_split_half: 8.967, hopper_64x64: 8.969, hopper_64x64_half: 8.971, hopper_64x64_split: 9.056, hopper_64x96_a2: 10.930, hopper_64x128_stream: 11.045, hopper_64x96: 11.223, hopper_64x128: 12.147, hopper_64x128_a2: 12.178, hopper_narrow_32x128: 12.653, hopper_narrow_32x64: 12.733, hopper_64x160: 14.184, hopper_64x64_sliced: 14.406, hopper_64x128_sliced: 14.552, hopper_narrow_16x64: 14.818, hopper_narrow_64x128: 14.964, hopper_64x224: 18.552, hopper_narrow_128x128: 20.793, hopper_128x128_group: 22.005, hopper_narrow_8x64: 22.787, hopper_64x128_turns_group: 25.116}
    release: "0.1.0"
    date: 2026-12-31T17:56:12Z
  - problem: matmul m=4096 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 9.532, hopper_64x64_split_half: 9.772, hopper_64x64_split_twice: 9.908, hopper_64x64_half: 10.137, hopper_64x64_split: 10.292, hopper_64x128_split_half: 10.980, hopper_64x96: 11.285, hopper_64x96_a2: 11.586, hopper_64x128_stream: 11.921, hopper_64x128_a2: 12.397, hopper_64x128: 12.402, hopper_64x64_sliced: 13.698, hopper_64x128_sliced: 13.946, hopper_64x160: 14.033, hopper_narrow_64x128: 16.078, hopper_64x224: 18.514, hopper_narrow_128x128: 19.440, hopper_128x128_group: 22.716, hopper_64x128_turns_group: 24.615, hopper_narrow_32x128: 24.863, hopper_narrow_32x64: 25.391, hopper_128x192_group: 29.969}
    release: "0.1.0"
    date: 2026-12-31T17:56:12Z
  - problem: matmul m=4096 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 10.017, hopper_64x64: 10.520, hopper_128x64: 10.802, hopper_64x64_half: 11.150, hopper_128x64_split: 11.178, hopper_64x96: 11.787, hopper_64x64_split_twice: 11.954, hopper_128x96: 12.410, hopper_64x128_stream: 12.649, hopper_64x128_a2: 12.792, hopper_64x128: 12.795, hopper_128x128_split: 12.847, hopper_64x96_a2: 12.862, hopper_128x96_a2: 13.011, hopper_64x128_split_half: 13.516, hopper_128x128: 13.570, hopper_128x128_a2: 13.795, hopper_64x160: 14.025, hopper_64x128_sliced: 14.912, hopper_128x144: 15.110, hopper_128x128_sliced: 15.225, hopper_128x160: 15.785, hopper_128x160_a2: 16.213, hopper_128x192_a2: 17.834, hopper_128x192: 17.948, hopper_64x224: 18.196, hopper_narrow_64x128: 20.114, hopper_narrow_128x128: 20.122, hopper_64x128_turns_group: 22.382, hopper_128x256: 22.904, hopper_128x256_a2: 23.173, hopper_128x128_group: 27.145}
    release: "0.1.0"
    date: 2026-12-31T17:56:13Z
  - problem: matmul m=4096 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128_b2
    timings_us: {hopper_128x128_b2: 16.213, hopper_128x128_b2_stream: 16.336, hopper_128x128: 16.401, hopper_128x144: 16.758, hopper_128x128_a2: 17.239, hopper_128x160: 17.414, hopper_128x160_a2: 18.221, hopper_64x128_twice: 18.482, hopper_128x192: 19.023, hopper_128x64: 19.065, hopper_128x64_b2: 19.547, hopper_128x192_b2: 19.603, hopper_128x192_a2: 20.056, hopper_64x64_twice: 20.949, hopper_128x224_b2: 22.002, hopper_128x96: 22.176, hopper_128x96_b2: 22.464, hopper_64x128_turns: 23.091, hopper_128x256: 23.278, hopper_128x96_a2: 23.645, hopper_64x128: 23.748, hopper_128x192_b2_stream: 23.829, hopper_128x256_b2: 24.036, hopper_128x256_b2_stream: 24.048, hopper_128x256_a2: 24.442, hopper_64x128_a2: 25.096, hopper_64x64: 25.273, hopper_64x64_turns: 25.595, hopper_64x64_b2: 26.793, hopper_64x160: 26.869, hopper_128x128_group: 27.167, hopper_64x128_stream: 27.430}
    release: "0.1.0"
    date: 2026-12-31T17:56:13Z
  - problem: matmul m=4096 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 54.618, hopper_128x256_b2: 55.421, hopper_128x256_a2: 55.533, hopper_128x128: 57.709, hopper_128x128_a2: 57.786, hopper_128x192_a2: 58.695, hopper_128x192_b2: 59.200, hopper_128x192: 59.660, hopper_128x128_b2: 60.721, hopper_128x192_b2_stream: 60.977, hopper_128x256_b2_stream: 61.315, hopper_128x144: 61.984, hopper_128x128_b2_stream: 62.531, hopper_128x160: 66.184, hopper_128x160_a2: 66.448, hopper_128x224_b2: 69.953, hopper_64x128_twice: 70.074, hopper_128x96: 70.675, hopper_128x96_a2: 71.661, hopper_128x96_b2: 72.431, hopper_128x128_group: 73.633, hopper_128x256_group: 74.734, hopper_128x256_ab2_group: 76.105, hopper_128x192_b2_group: 76.146, hopper_128x192_group: 76.308, hopper_64x128_turns_group: 79.752, hopper_64x128_turns: 84.601, hopper_128x64: 84.635, hopper_128x64_b2: 87.370, hopper_64x128_a2: 90.666, hopper_64x128: 91.604, hopper_64x224: 92.003}
    release: "0.1.0"
    date: 2026-12-31T17:56:14Z
  - problem: matmul m=28672 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_twice
    timings_us: {hopper_64x64_twice: 40.968, hopper_64x64_turns: 41.184, hopper_64x224: 41.616, hopper_64x128_turns: 42.039, hopper_64x128: 42.155, hopper_64x128_a2: 42.157, hopper_64x64: 42.524, hopper_64x128_twice: 43.750, hopper_64x64_half: 43.845, hopper_64x160: 44.773, hopper_64x128_stream: 45.221, hopper_64x96_a2: 45.328, hopper_64x96: 45.424, hopper_narrow_32x128: 49.443, hopper_narrow_16x64: 50.749, hopper_narrow_8x64: 51.949, hopper_128x256_group: 53.910, hopper_128x128_group: 54.102, hopper_64x128_turns_group: 55.211, hopper_128x256_ab2_group: 56.245, hopper_narrow_32x64: 61.128, hopper_narrow_64x128: 63.175, hopper_64x192_group: 67.120, hopper_128x192_b2_group: 68.341, hopper_128x192_group: 68.954, hopper_narrow_128x128: 83.363}
    release: "0.1.0"
    date: 2026-12-31T17:56:14Z
  - problem: matmul m=28672 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 41.285, hopper_64x64: 41.707, hopper_64x64_twice: 41.952, hopper_64x224: 41.992, hopper_64x128_turns: 42.011, hopper_64x128_a2: 42.093, hopper_64x128: 42.811, hopper_64x128_stream: 43.605, hopper_64x128_twice: 43.632, hopper_64x160: 44.490, hopper_64x96_a2: 44.587, hopper_64x64_half: 44.674, hopper_64x96: 45.186, hopper_narrow_16x64: 50.249, hopper_narrow_32x128: 50.492, hopper_narrow_32x64: 50.918, hopper_64x128_turns_group: 52.775, hopper_128x128_group: 54.184, hopper_128x256_group: 54.497, hopper_128x256_ab2_group: 55.090, hopper_narrow_64x128: 59.397, hopper_64x192_group: 64.741, hopper_128x192_group: 65.496, hopper_128x192_b2_group: 66.004, hopper_narrow_8x64: 68.675, hopper_narrow_128x128: 78.779}
    release: "0.1.0"
    date: 2026-12-31T17:56:14Z
  - problem: matmul m=28672 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x224
    timings_us: {hopper_64x224: 42.536, hopper_64x64_turns: 43.099, hopper_64x128_a2: 43.309, hopper_64x128: 43.595, hopper_64x64_twice: 43.616, hopper_64x64: 43.733, hopper_64x128_turns: 44.667, hopper_64x64_half: 45.010, hopper_64x128_twice: 45.140, hopper_64x128_stream: 45.646, hopper_64x160: 46.484, hopper_64x96: 46.849, hopper_64x96_a2: 47.126, hopper_64x128_turns_group: 54.206, hopper_128x128_group: 56.454, hopper_128x256_group: 56.563, hopper_128x256_ab2_group: 58.674, hopper_narrow_64x128: 59.795, hopper_64x192_group: 65.177, hopper_128x192_group: 66.064, hopper_128x192_b2_group: 68.056, hopper_narrow_128x128: 75.691, hopper_narrow_32x64: 78.564, hopper_narrow_32x128: 80.648}
    release: "0.1.0"
    date: 2026-12-31T17:56:15Z
  - problem: matmul m=28672 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128_a2
    timings_us: {hopper_128x128_a2: 45.690, hopper_128x128: 46.125, hopper_128x144: 47.613, hopper_64x64_b2: 47.693, hopper_128x256_a2: 47.926, hopper_128x64: 48.011, hopper_128x256: 48.284, hopper_64x128_twice: 48.654, hopper_64x64_turns: 49.012, hopper_64x64_twice: 49.415, hopper_128x96_a2: 49.538, hopper_128x160_a2: 49.804, hopper_64x224: 49.808, hopper_128x96: 49.863, hopper_128x160: 50.103, hopper_64x160: 50.649, hopper_64x64: 50.727, hopper_64x128_turns: 51.669, hopper_64x128: 52.351, hopper_64x96: 53.592, hopper_128x192: 54.411, hopper_64x96_a2: 54.508, hopper_128x192_a2: 54.547, hopper_64x128_a2: 56.113, hopper_128x128_group: 56.327, hopper_128x256_ab2_group: 57.120, hopper_64x128_stream: 57.529, hopper_128x256_group: 59.738, hopper_64x64_half: 59.855, hopper_64x128_turns_group: 61.784, hopper_128x192_group: 68.905, hopper_128x192_b2_group: 69.366}
    release: "0.1.0"
    date: 2026-12-31T17:56:15Z
  - problem: matmul m=28672 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x224_b2
    timings_us: {hopper_128x224_b2: 104.693, hopper_128x128: 107.797, hopper_128x192: 108.592, hopper_128x192_b2: 109.056, hopper_128x128_b2: 109.707, hopper_128x160: 109.979, hopper_128x192_b2_stream: 111.445, hopper_128x192_a2: 112.259, hopper_128x128_b2_stream: 112.653, hopper_128x160_a2: 114.460, hopper_128x128_a2: 114.460, hopper_128x256_b2_stream: 114.699, hopper_64x128_twice: 115.657, hopper_128x144: 117.033, hopper_128x256: 117.105, hopper_128x256_b2: 117.344, hopper_128x256_a2: 120.000, hopper_128x128_group: 125.815, hopper_128x96_b2: 126.868, hopper_128x96: 126.892, hopper_128x96_a2: 128.938, hopper_128x192_group: 129.596, hopper_128x192_b2_group: 129.812, hopper_128x64_b2: 139.109, hopper_128x256_group: 145.678, hopper_64x128_turns_group: 145.714, hopper_128x256_ab2_group: 146.958, hopper_128x64: 148.717, hopper_64x128_turns: 155.741, hopper_64x224: 156.111, hopper_64x160: 159.725, hopper_64x128: 169.190}
    release: "0.1.0"
    date: 2026-12-31T17:56:16Z
  - problem: matmul m=28672 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x192_b2_stream
    timings_us: {hopper_128x192_b2_stream: 395.680, hopper_128x160_a2: 406.208, hopper_128x192_a2: 408.768, hopper_128x160: 409.824, hopper_128x256_a2: 410.944, hopper_128x256: 411.872, hopper_128x224_b2: 417.692, hopper_128x144: 425.239, hopper_128x128_b2_stream: 426.414, hopper_128x128_b2: 431.576, hopper_128x128: 432.751, hopper_128x128_a2: 438.660, hopper_128x192_b2: 442.825, hopper_128x256_b2: 444.107, hopper_128x192: 444.641, hopper_128x256_b2_stream: 446.777, hopper_128x192_b2_group: 450.835, hopper_128x192_group: 454.146, hopper_128x128_group: 471.554, hopper_128x256_group: 483.338, hopper_128x96: 484.050, hopper_128x96_b2: 492.060, hopper_128x96_a2: 496.439, hopper_128x256_ab2_group: 497.079, hopper_64x128_turns_group: 535.776, hopper_64x128_twice: 603.629, hopper_128x64_b2: 613.846, hopper_64x128_turns: 654.430, hopper_64x224: 670.201, hopper_64x160: 672.657, hopper_128x64: 678.246, hopper_64x128_a2: 678.745}
    release: "0.1.0"
    date: 2026-12-31T17:56:16Z
  - problem: matmul m=4096 n=1 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 22.470, hopper_64x64_half: 22.862, hopper_64x64_split_twice: 23.141, hopper_64x64_split_half: 23.350, hopper_64x128_stream: 24.021, hopper_64x128_split_half: 24.878, hopper_64x64: 25.260, hopper_64x64_sliced: 26.327, hopper_64x128_sliced: 26.478, hopper_64x96: 35.277, hopper_64x96_a2: 35.805, hopper_narrow_64x128: 37.140, hopper_64x128: 42.371, hopper_64x128_a2: 42.407, hopper_narrow_16x64: 44.056, hopper_narrow_8x64: 44.544, hopper_narrow_128x128: 45.199, hopper_128x128_group: 45.901, hopper_64x128_turns_group: 46.860, hopper_narrow_32x64: 47.565, hopper_64x160: 49.410, hopper_narrow_32x128: 55.825, hopper_128x192_group: 72.412}
    release: "0.1.0"
    date: 2026-12-31T17:56:17Z
  - problem: matmul m=4096 n=16 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 22.598, hopper_64x64_split_twice: 23.402, hopper_64x64_split_half: 23.498, hopper_64x64_half: 23.778, hopper_64x128_stream: 24.394, hopper_64x128_split_half: 24.456, hopper_64x64: 24.572, hopper_64x64_sliced: 26.605, hopper_64x128_sliced: 27.570, hopper_64x96: 29.554, hopper_64x96_a2: 29.864, hopper_narrow_32x128: 32.657, hopper_narrow_64x128: 33.579, hopper_64x128_a2: 34.605, hopper_64x128: 34.617, hopper_narrow_16x64: 37.535, hopper_narrow_128x128: 39.804, hopper_narrow_32x64: 40.098, hopper_64x128_turns_group: 40.307, hopper_64x160: 40.762, hopper_128x128_group: 41.108, hopper_128x192_group: 57.660, hopper_64x192_group: 63.081, hopper_128x192_b2_group: 65.137, hopper_narrow_8x64: 67.294}
    release: "0.1.0"
    date: 2026-12-31T17:56:17Z
  - problem: matmul m=4096 n=64 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 23.026, hopper_64x64: 23.357, hopper_64x64_split_twice: 23.800, hopper_64x64_split_half: 23.822, hopper_64x128_stream: 25.334, hopper_64x64_half: 25.790, hopper_64x128_split_half: 25.994, hopper_64x64_sliced: 26.646, hopper_64x128_sliced: 28.290, hopper_64x96: 29.396, hopper_64x96_a2: 30.145, hopper_64x128_a2: 35.188, hopper_64x128: 35.330, hopper_narrow_64x128: 37.542, hopper_64x160: 40.564, hopper_64x128_turns_group: 41.457, hopper_128x128_group: 41.592, hopper_narrow_128x128: 44.130, hopper_narrow_32x128: 46.768, hopper_narrow_32x64: 47.774, hopper_64x224: 55.281, hopper_64x192_group: 65.326, hopper_128x192_b2_group: 65.620, hopper_128x192_group: 65.839}
    release: "0.1.0"
    date: 2026-12-31T17:56:17Z
  - problem: matmul m=4096 n=128 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 24.414, hopper_128x64_split: 24.996, hopper_128x128_split: 26.866, hopper_64x64: 26.968, hopper_128x64: 27.833, hopper_64x64_half: 30.351, hopper_128x128_sliced: 30.804, hopper_64x64_split_twice: 30.906, hopper_64x96: 31.367, hopper_64x128_sliced: 31.522, hopper_64x128_split_half: 32.387, hopper_128x96: 33.807, hopper_64x96_a2: 34.387, hopper_64x128_stream: 34.468, hopper_128x96_a2: 35.072, hopper_64x128_a2: 36.651, hopper_64x128: 36.766, hopper_128x128: 38.496, hopper_128x128_a2: 39.961, hopper_64x160: 42.164, hopper_128x144: 42.760, hopper_64x128_turns_group: 44.878, hopper_128x160: 45.335, hopper_128x160_a2: 45.743, hopper_narrow_128x128: 51.166, hopper_128x128_group: 51.484, hopper_128x192: 52.945, hopper_128x192_a2: 52.961, hopper_narrow_64x128: 54.667, hopper_64x224: 56.385, hopper_128x192_b2_group: 62.167, hopper_64x192_group: 64.126}
    release: "0.1.0"
    date: 2026-12-31T17:56:18Z
  - problem: matmul m=4096 n=512 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 48.139, hopper_128x128_b2: 48.837, hopper_128x128_a2: 50.536, hopper_128x144: 50.808, hopper_128x160: 53.667, hopper_128x160_a2: 54.878, hopper_128x128_b2_stream: 58.128, hopper_64x128_twice: 58.397, hopper_128x192_b2: 59.176, hopper_128x192: 59.232, hopper_128x256_b2_stream: 59.742, hopper_128x128_group: 63.430, hopper_128x64: 63.794, hopper_128x192_a2: 64.253, hopper_128x64_b2: 64.388, hopper_128x192_b2_stream: 65.206, hopper_128x224_b2: 69.779, hopper_128x96: 70.216, hopper_128x96_b2: 71.992, hopper_64x128_turns: 73.192, hopper_64x128: 74.598, hopper_64x128_turns_group: 75.332, hopper_128x192_group: 76.498, hopper_128x96_a2: 76.840, hopper_64x128_a2: 77.058, hopper_128x192_b2_group: 77.215, hopper_128x256: 77.574, hopper_128x256_a2: 77.579, hopper_128x256_b2: 78.179, hopper_64x64_twice: 84.192, hopper_64x160: 86.271, hopper_64x96: 88.871}
    release: "0.1.0"
    date: 2026-12-31T17:56:18Z
  - problem: matmul m=4096 n=2048 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 194.512, hopper_128x192_b2_stream: 197.560, hopper_128x128_a2: 202.576, hopper_128x128_b2: 203.952, hopper_128x256_b2_stream: 204.432, hopper_128x192: 206.804, hopper_128x192_a2: 207.170, hopper_128x128_b2_stream: 207.327, hopper_128x256: 209.572, hopper_128x192_b2: 210.320, hopper_128x256_a2: 213.507, hopper_128x128: 217.546, hopper_128x144: 219.026, hopper_128x192_group: 234.642, hopper_128x160: 235.147, hopper_128x128_group: 235.704, hopper_128x256_group: 235.739, hopper_128x192_b2_group: 236.087, hopper_128x160_a2: 237.566, hopper_128x96: 245.505, hopper_128x256_ab2_group: 245.575, hopper_128x224_b2: 248.830, hopper_128x96_a2: 262.584, hopper_128x96_b2: 264.829, hopper_64x128_turns_group: 285.425, hopper_64x128_twice: 297.489, hopper_128x64_b2: 307.395, hopper_128x64: 338.418, hopper_64x224: 342.179, hopper_64x128_turns: 349.612, hopper_64x128_a2: 349.752, hopper_64x160: 351.162}
    release: "0.1.0"
    date: 2026-12-31T17:56:19Z
  - problem: matmul m=512 n=512 k=512 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.886, hopper_64x64_b2: 4.222, hopper_128x64: 4.342, hopper_128x64_b2: 4.369, hopper_64x96: 4.388, hopper_64x128: 4.479, hopper_64x64_half: 4.497, hopper_64x96_a2: 4.559, hopper_128x96: 4.603, hopper_64x128_a2: 4.654, hopper_128x96_b2: 4.807, hopper_64x160: 4.848, hopper_128x96_a2: 4.935, hopper_128x128: 5.037, hopper_64x64_split_half: 5.064, hopper_64x64_split_twice: 5.092, hopper_128x128_b2: 5.162, hopper_64x64_split: 5.298, hopper_128x160: 5.331, hopper_128x128_a2: 5.350, hopper_64x224: 5.418, hopper_128x64_split: 5.419, hopper_128x160_a2: 5.421, hopper_64x128_stream: 5.510, hopper_128x144: 5.541, hopper_64x128_split_half: 5.743, hopper_128x192: 5.930, hopper_128x128_split: 5.977, hopper_128x192_b2: 6.022, hopper_128x192_a2: 6.061, hopper_128x208: 6.219, hopper_128x208_b2: 6.575}
    release: "0.1.0"
    date: 2026-12-31T17:56:19Z
  - problem: matmul m=512 n=512 k=512 type=f16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.901, hopper_128x64: 4.451, hopper_64x128: 4.568, hopper_64x64_half: 4.603, hopper_64x96: 4.640, hopper_64x128_a2: 4.718, hopper_64x96_a2: 4.760, hopper_128x96: 5.015, hopper_128x128: 5.064, hopper_64x64_split_twice: 5.137, hopper_128x96_b2: 5.154, hopper_64x64_split_half: 5.243, hopper_128x96_a2: 5.314, hopper_128x128_b2: 5.322, hopper_64x160: 5.337, hopper_64x64_split: 5.378, hopper_128x128_a2: 5.453, hopper_128x64_split: 5.609, hopper_64x224: 5.984, hopper_64x128_split_half: 6.015, hopper_64x128_stream: 6.143, hopper_128x144: 6.158, hopper_128x160: 6.165, hopper_128x192: 6.362, hopper_128x160_a2: 6.381, hopper_128x128_split: 6.519, hopper_128x192_a2: 6.754, hopper_128x208: 6.959, hopper_128x208_b2: 7.186, hopper_128x224_b2: 7.263, hopper_128x256_b2: 7.649, hopper_64x64_sliced: 7.813}
    release: "0.1.0"
    date: 2026-12-31T17:56:19Z
  - problem: matmul m=512 n=512 k=512 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.719, hopper_64x64_b2: 3.901, hopper_64x64_half: 3.951, hopper_128x64: 4.022, hopper_128x64_b2: 4.232, hopper_64x96: 4.303, hopper_64x128: 4.372, hopper_64x96_a2: 4.613, hopper_64x128_a2: 4.613, hopper_128x96_a2: 4.667, hopper_128x96: 4.727, hopper_128x128: 4.838, hopper_128x96_b2: 4.860, hopper_64x64_split_half: 4.872, hopper_64x160: 4.876, hopper_64x64_split_twice: 4.894, hopper_128x128_a2: 5.052, hopper_64x64_split: 5.101, hopper_128x64_split: 5.228, hopper_128x128_b2: 5.295, hopper_128x160: 5.349, hopper_128x144: 5.485, hopper_64x224: 5.491, hopper_128x160_a2: 5.533, hopper_128x192: 5.707, hopper_128x192_a2: 5.797, hopper_64x128_split_half: 5.797, hopper_128x192_b2: 5.828, hopper_128x256: 6.378, hopper_128x224_b2: 6.427, hopper_128x256_a2: 6.788, hopper_128x256_b2: 6.904}
    release: "0.1.0"
    date: 2026-12-31T17:56:20Z
  - problem: matmul m=512 n=512 k=512 type=f32
    chosen: hopper_wide_f32_32x64
    timings_us: {hopper_wide_f32_32x64: 11.297, hopper_wide_f32_64x64: 12.200, hopper_wide_unfused: 13.599, hopper_wide_f32_128x64: 16.083, hopper_wide_f32_128x128: 16.311, hopper_wide_f32_128x256: 20.277, hopper_wide_f32_128x128_stream: 20.416, portable_matmul_64x64: 37.800}
    release: "0.1.0"
    date: 2026-12-31T17:56:20Z
  - problem: matmul m=512 n=512 k=512 type=f64
    chosen: hopper_wide_f64_64x64
    timings_us: {hopper_wide_f64_64x64: 11.915, hopper_wide_f64_32x64: 12.608, hopper_wide_f64_128x64: 15.888, hopper_wide_f64_64x96_stream: 16.356, hopper_wide_f64_128x64_stream: 16.644, hopper_wide_f64_128x128: 16.783, hopper_wide_unfused: 18.579, hopper_wide_f64_64x96_resident: 19.891, hopper_wide_f64_128x128_stream: 22.297, hopper_wide_f64_128x64_resident: 23.459}
    release: "0.1.0"
    date: 2026-12-31T17:56:20Z
  - problem: matmul m=1024 n=1024 k=1024 type=bf16 trans_a=T
    chosen: hopper_64x128
    timings_us: {hopper_64x128: 7.321, hopper_128x96: 7.369, hopper_128x64: 7.373, hopper_64x128_stream: 7.443, hopper_64x128_a2: 7.591, hopper_128x128: 7.781, hopper_64x160: 7.920, hopper_128x96_a2: 8.022, hopper_128x96_b2: 8.181, hopper_128x64_b2: 8.342, hopper_64x64_twice: 8.449, hopper_128x128_b2: 8.458, hopper_128x128_a2: 8.489, hopper_128x144: 8.650, hopper_64x224: 8.653, hopper_128x160: 9.319, hopper_64x64_turns: 9.404, hopper_128x160_a2: 9.693, hopper_64x96_a2: 9.980, hopper_128x192: 10.165, hopper_64x96: 10.369, hopper_64x64_half: 10.400, hopper_128x192_a2: 10.570, hopper_128x192_b2: 10.639, hopper_64x64: 10.770, hopper_128x128_split: 10.817, hopper_128x208: 10.886, hopper_128x128_b2_stream: 11.113, hopper_128x208_b2: 11.429, hopper_64x64_b2: 11.568, hopper_128x224_b2: 11.820, hopper_128x256: 12.619}
    release: "0.1.0"
    date: 2026-12-31T17:56:20Z
  - problem: matmul m=1024 n=1024 k=1024 type=f16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 7.405, hopper_64x128: 7.322, hopper_64x128_a2: 7.449, hopper_64x128_stream: 7.515, hopper_128x128: 7.824, hopper_64x64_twice: 8.030, hopper_128x128_b2: 8.176, hopper_128x128_a2: 8.335, hopper_64x64_turns: 8.957, hopper_128x96_b2: 9.242, hopper_128x96_a2: 9.272, hopper_128x144: 9.329, hopper_128x160: 9.561, hopper_128x96: 9.583, hopper_64x160: 9.635, hopper_128x160_a2: 10.266, hopper_64x224: 10.314, hopper_128x192: 10.457, hopper_64x64: 10.520, hopper_64x64_half: 10.553, hopper_128x128_b2_stream: 10.692, hopper_128x128_split: 10.938, hopper_128x192_a2: 10.975, hopper_128x208: 11.005, hopper_128x208_b2: 11.292, hopper_64x96_a2: 11.553, hopper_64x96: 11.782, hopper_128x224_b2: 12.138, hopper_128x256: 12.754, hopper_128x256_b2: 12.891, hopper_128x256_a2: 13.002, hopper_128x128_sliced: 13.834}
    release: "0.1.0"
    date: 2026-12-31T17:56:21Z
  - problem: matmul m=1024 n=1024 k=1024 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 5.950, hopper_128x96: 6.042, hopper_128x128: 6.070, hopper_64x64_twice: 6.109, hopper_128x96_b2: 6.242, hopper_128x128_b2: 6.335, hopper_128x96_a2: 6.405, hopper_64x64_turns: 6.476, hopper_128x128_a2: 6.541, hopper_64x128: 6.608, hopper_128x64_b2: 6.640, hopper_64x128_stream: 6.659, hopper_128x144: 6.777, hopper_128x160: 6.827, hopper_64x128_a2: 6.966, hopper_64x160: 7.183, hopper_128x160_a2: 7.263, hopper_128x192: 7.293, hopper_128x192_b2: 7.602, hopper_64x224: 7.665, hopper_128x192_a2: 7.699, hopper_64x64: 7.936, hopper_64x64_half: 8.073, hopper_128x224_b2: 8.565, hopper_64x96: 8.677, hopper_64x64_b2: 8.733, hopper_64x96_a2: 8.748, hopper_128x256: 8.778, hopper_128x128_split: 9.347, hopper_128x256_b2: 9.349, hopper_128x256_a2: 9.349, hopper_128x128_b2_stream: 9.925}
    release: "0.1.0"
    date: 2026-12-31T17:56:21Z
  - problem: matmul m=1024 n=1024 k=1024 type=f32
    chosen: hopper_wide_f32_128x128
    timings_us: {hopper_wide_f32_128x128: 51.357, hopper_wide_f32_128x64: 51.520, hopper_wide_unfused: 55.904, hopper_wide_f32_128x128_stream: 56.141, hopper_wide_f32_64x64: 58.404, hopper_wide_f32_128x256_stream: 59.214, hopper_wide_f32_128x256: 67.388, hopper_wide_f32_32x64: 68.548, hopper_wide_f32_128x128_resident: 94.479, portable_matmul_64x64: 100.708}
    release: "0.1.0"
    date: 2026-12-31T17:56:21Z
  - problem: matmul m=1024 n=1024 k=1024 type=f64
    chosen: hopper_wide_f64_128x64_resident
    timings_us: {hopper_wide_f64_128x64_resident: 45.408, hopper_wide_f64_128x64_stream: 45.606, hopper_wide_f64_128x64: 47.120, hopper_wide_f64_128x128: 47.478, hopper_wide_f64_64x64: 50.976, hopper_wide_f64_128x128_stream: 53.097, hopper_wide_f64_64x96_stream: 55.830, hopper_wide_unfused: 62.308, hopper_wide_f64_32x64: 70.513, hopper_wide_f64_64x96_resident: 71.731, hopper_wide_f64_128x128_resident: 81.979}
    release: "0.1.0"
    date: 2026-12-31T17:56:22Z
  - problem: matmul m=2048 n=2048 k=2048 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 25.712, hopper_128x256_b2: 26.014, hopper_128x256_a2: 26.058, hopper_128x256_b2_stream: 26.156, hopper_128x128_turns_a2: 26.714, hopper_128x128_a2: 27.298, hopper_128x128_turns: 28.379, hopper_128x128: 28.383, hopper_256x144_a2: 28.673, hopper_128x144_turns_a2: 29.095, hopper_128x144: 29.576, hopper_128x128_turns_b2: 29.604, hopper_128x160_turns: 29.767, hopper_128x160_turns_a2: 30.073, hopper_128x128_b2: 30.093, hopper_128x160_turns_b2: 30.650, hopper_128x160: 30.908, hopper_128x160_a2: 31.095, hopper_256x160_a2: 31.099, hopper_128x96_a2: 32.304, hopper_128x128_b2_stream: 32.371, hopper_128x96: 32.407, hopper_64x128_twice: 32.948, hopper_128x192_b2_stream: 34.300, hopper_128x192: 34.312, hopper_64x128_a2: 34.411, hopper_128x192_b2: 34.574, hopper_128x192_a2: 34.602, hopper_64x128_turns: 34.833, hopper_64x128: 35.024, hopper_128x96_b2: 35.079, hopper_128x256_ab2_group: 35.763}
    release: "0.1.0"
    date: 2026-12-31T17:56:22Z
  - problem: matmul m=2048 n=2048 k=2048 type=f16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 26.172, hopper_128x256_b2: 26.330, hopper_128x256_a2: 26.366, hopper_128x256_b2_stream: 26.468, hopper_128x128_turns_a2: 27.068, hopper_128x128_a2: 27.704, hopper_128x128_turns: 28.212, hopper_128x128: 28.427, hopper_128x128_turns_b2: 29.316, hopper_128x128_b2: 30.128, hopper_64x128_twice: 32.414, hopper_256x144_a2: 32.418, hopper_256x160_a2: 32.737, hopper_128x128_b2_stream: 33.044, hopper_128x192: 35.129, hopper_128x160_turns_a2: 35.270, hopper_64x128_a2: 35.993, hopper_128x192_a2: 36.013, hopper_64x128: 36.062, hopper_64x128_turns: 36.304, hopper_128x160_a2: 36.733, hopper_128x256_ab2_group: 37.197, hopper_128x256_group: 37.363, hopper_128x128_group: 37.779, hopper_128x144_turns_a2: 39.237, hopper_128x64: 39.245, hopper_128x160: 40.287, hopper_128x208_b2: 40.372, hopper_128x160_turns: 40.817, hopper_128x224_b2: 41.386, hopper_128x144: 43.083, hopper_128x96_b2: 43.685}
    release: "0.1.0"
    date: 2026-12-31T17:56:22Z
  - problem: matmul m=2048 n=2048 k=2048 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 16.260, hopper_128x256_a2: 16.416, hopper_128x256_b2: 16.572, hopper_128x256_b2_stream: 16.596, hopper_128x128_a2: 17.562, hopper_128x128: 18.354, hopper_128x144: 18.642, hopper_128x128_b2: 19.226, hopper_128x160: 19.581, hopper_128x160_a2: 19.623, hopper_64x128_twice: 19.688, hopper_128x128_b2_stream: 20.115, hopper_128x96: 20.530, hopper_128x96_a2: 21.066, hopper_128x192: 21.342, hopper_128x192_b2: 21.561, hopper_128x96_b2: 21.691, hopper_128x192_a2: 21.931, hopper_128x64: 22.192, hopper_64x128_turns: 23.164, hopper_128x64_b2: 23.262, hopper_64x64_twice: 24.800, hopper_128x224_b2: 24.851, hopper_128x192_b2_stream: 25.286, hopper_64x128: 26.442, hopper_64x128_a2: 26.564, hopper_128x256_group: 27.977, hopper_128x256_ab2_group: 28.010, hopper_64x64_turns: 28.256, hopper_128x128_group: 29.130, hopper_64x128_stream: 29.184, hopper_64x128_turns_group: 29.797}
    release: "0.1.0"
    date: 2026-12-31T17:56:23Z
  - problem: matmul m=2048 n=2048 k=2048 type=f32
    chosen: hopper_wide_f32_128x256_resident
    timings_us: {hopper_wide_f32_128x256_resident: 340.080, hopper_wide_f32_128x256: 343.120, hopper_wide_f32_128x256_stream: 344.160, hopper_wide_unfused: 356.848, hopper_wide_f32_128x128: 357.664, hopper_wide_f32_128x128_resident: 371.392, hopper_wide_f32_128x64: 373.858, hopper_wide_f32_128x128_stream: 376.642, hopper_wide_f32_64x64: 417.678, hopper_wide_f32_32x64: 498.294, portable_matmul_128x128: 512.469, portable_matmul_64x64: 725.127}
    release: "0.1.0"
    date: 2026-12-31T17:56:23Z
  - problem: matmul m=2048 n=2048 k=2048 type=f64
    chosen: hopper_wide_f64_128x128
    timings_us: {hopper_wide_f64_128x128: 327.968, hopper_wide_f64_128x64_stream: 328.320, hopper_wide_f64_128x128_resident: 332.160, hopper_wide_f64_128x128_stream: 332.608, hopper_wide_f64_128x64_resident: 333.536, hopper_wide_f64_128x64: 347.296, hopper_wide_f64_64x64: 371.071, hopper_wide_unfused: 381.795, hopper_wide_f64_64x96_stream: 392.519, hopper_wide_f64_64x96_resident: 432.558, hopper_wide_f64_32x64: 472.227}
    release: "0.1.0"
    date: 2026-12-31T17:56:23Z
  - problem: matmul m=4096 n=4096 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 200.928, hopper_128x256: 204.320, hopper_128x256_a2: 204.512, hopper_128x208: 206.016, hopper_128x256_b2_stream: 206.384, hopper_128x208_b2: 208.320, hopper_128x192_b2_stream: 213.433, hopper_128x256_group: 214.391, hopper_128x256_ab2_group: 216.714, hopper_128x128_turns_a2: 219.694, hopper_128x224_b2: 220.333, hopper_128x160_turns_b2: 221.379, hopper_128x160_turns_a2: 221.699, hopper_128x160_turns: 222.426, hopper_128x128_turns_b2: 223.632, hopper_128x128_b2: 225.175, hopper_256x144_a2: 225.175, hopper_128x128_a2: 225.423, hopper_128x160_a2: 225.885, hopper_128x128: 226.594, hopper_128x192_b2: 227.587, hopper_128x192_a2: 228.421, hopper_128x128_b2_stream: 229.467, hopper_128x128_turns: 229.946, hopper_128x192: 230.000, hopper_128x160: 231.330, hopper_128x144: 233.210, hopper_128x144_turns_a2: 236.030, hopper_128x192_b2_group: 245.449, hopper_64x192_group: 251.018, hopper_128x192_group: 252.224, hopper_256x160_a2: 258.432}
    release: "0.1.0"
    date: 2026-12-31T17:56:24Z
  - problem: matmul m=4096 n=4096 k=4096 type=f16
    chosen: hopper_128x128_turns_b2
    timings_us: {hopper_128x128_turns_b2: 221.288, hopper_128x128_turns_a2: 225.144, hopper_128x256_b2: 226.008, hopper_128x128_turns: 226.192, hopper_128x128_a2: 228.288, hopper_128x128_b2_stream: 229.848, hopper_128x256_ab2_group: 231.407, hopper_128x208_b2: 231.478, hopper_128x256_a2: 231.760, hopper_128x128_b2: 232.749, hopper_128x256: 233.561, hopper_128x128: 235.998, hopper_128x256_b2_stream: 238.187, hopper_128x224_b2: 238.452, hopper_128x192: 244.243, hopper_128x192_a2: 244.472, hopper_128x256_group: 249.221, hopper_256x144_a2: 262.834, hopper_128x192_group: 264.846, hopper_128x160_turns_a2: 265.870, hopper_128x160_a2: 274.168, hopper_256x160_a2: 282.131, hopper_128x128_group: 283.049, hopper_128x208: 286.809, hopper_64x192_group: 300.686, hopper_128x160: 306.689, hopper_128x144_turns_a2: 307.095, hopper_128x160_turns: 310.803, hopper_128x96_b2: 315.287, hopper_128x96_a2: 328.599, hopper_128x144: 335.344, hopper_64x128_turns_group: 336.915}
    release: "0.1.0"
    date: 2026-12-31T17:56:24Z
  - problem: matmul m=4096 n=4096 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 112.280, hopper_128x256_b2: 113.032, hopper_128x256_a2: 113.368, hopper_128x128: 117.184, hopper_128x256_b2_stream: 118.406, hopper_128x128_a2: 118.408, hopper_128x128_b2: 118.885, hopper_128x128_b2_stream: 119.055, hopper_128x192: 119.562, hopper_128x192_b2_stream: 119.744, hopper_128x192_b2: 120.465, hopper_128x192_a2: 121.226, hopper_128x224_b2: 121.240, hopper_128x160: 121.705, hopper_128x160_a2: 121.790, hopper_128x144: 126.429, hopper_128x192_group: 131.166, hopper_128x96: 133.647, hopper_128x96_b2: 134.000, hopper_128x128_group: 134.423, hopper_128x96_a2: 135.776, hopper_64x128_twice: 135.917, hopper_128x256_ab2_group: 139.555, hopper_128x192_b2_group: 141.726, hopper_128x256_group: 142.911, hopper_64x128_turns_group: 143.122, hopper_128x64: 145.265, hopper_128x64_b2: 149.030, hopper_64x64_turns: 155.050, hopper_64x128_turns: 164.229, hopper_64x160: 164.440, hopper_64x128_stream: 170.475}
    release: "0.1.0"
    date: 2026-12-31T17:56:25Z
  - problem: matmul m=4096 n=4096 k=4096 type=f32
    chosen: hopper_wide_f32_128x256_stream
    timings_us: {hopper_wide_f32_128x256_stream: 2562.080, hopper_wide_f32_128x256_resident: 2629.904, hopper_wide_f32_128x256: 2644.544, hopper_wide_unfused: 2697.312, hopper_wide_f32_128x128: 2739.712, hopper_wide_f32_128x64: 2770.099, hopper_wide_f32_128x128_stream: 2790.304, hopper_wide_f32_128x128_resident: 2830.052, hopper_wide_f32_64x64: 3045.172, hopper_wide_f32_32x64: 3547.212, portable_matmul_128x128: 3847.348, portable_matmul_64x64: 5496.664}
    release: "0.1.0"
    date: 2026-12-31T17:56:25Z
  - problem: matmul m=4096 n=4096 k=4096 type=f64
    chosen: hopper_wide_f64_128x128_stream
    timings_us: {hopper_wide_f64_128x128_stream: 2573.968, hopper_wide_f64_128x64_stream: 2586.320, hopper_wide_f64_128x128: 2624.128, hopper_wide_f64_128x128_resident: 2644.208, hopper_wide_f64_128x64_resident: 2886.488, hopper_wide_f64_128x64: 2954.925, hopper_wide_f64_64x64: 3051.910, hopper_wide_unfused: 3054.403, hopper_wide_f64_64x96_stream: 3195.106, hopper_wide_f64_64x96_resident: 3217.017, hopper_wide_f64_32x64: 3651.238}
    release: "0.1.0"
    date: 2026-12-31T17:56:25Z
