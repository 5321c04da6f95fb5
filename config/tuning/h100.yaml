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
    timings_us: {hopper_64x64_half: 19.844, hopper_64x128: 20.193, hopper_64x64_split_twice: 20.227, hopper_64x128_a2: 20.260, hopper_64x64: 20.441, hopper_64x160: 20.483, hopper_64x128_split_half: 20.568, hopper_64x96: 20.679, hopper_64x128_stream: 20.869, hopper_64x224: 22.476, hopper_64x128_sliced: 23.014, portable_matrix_half_16x64_stream: 28.735, portable_matrix_half_16x64_split: 28.872, portable_matrix_half_64x64_stream: 29.926, portable_matrix_half_64x64_split: 30.233, portable_matrix_half_16x64: 31.377, hopper_64x128_turns_group: 32.112, portable_matrix_half_64x64: 32.802, portable_matrix_half_128x128_stream: 34.388, hopper_128x128_group: 34.666, hopper_64x192_group: 34.982, hopper_128x192_group: 39.664, hopper_128x192_b2_group: 40.267, hopper_128x256_group: 41.148, hopper_128x256_ab2_group: 41.835}
    release: "0.1.0"
    date: 2026-12-30T07:40:35Z
  - problem: matmul m=6144 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 19.715, hopper_64x128: 20.216, hopper_64x96: 20.350, hopper_64x128_split_half: 20.371, hopper_64x64: 20.442, hopper_64x64_split_twice: 20.528, hopper_64x128_stream: 20.868, hopper_64x128_a2: 20.897, hopper_64x160: 21.262, hopper_64x224: 23.278, hopper_64x128_sliced: 24.089, portable_matrix_half_16x64_stream: 30.062, portable_matrix_half_16x64_split: 30.085, portable_matrix_half_64x64_stream: 30.876, portable_matrix_half_64x64_split: 31.483, hopper_64x128_turns_group: 31.878, portable_matrix_half_16x64: 32.330, portable_matrix_half_64x64: 32.986, hopper_64x192_group: 33.932, hopper_128x128_group: 34.220, portable_matrix_half_128x128_stream: 35.492, hopper_128x192_group: 35.628, hopper_128x192_b2_group: 35.845, hopper_128x256_group: 40.955, hopper_128x256_ab2_group: 42.267}
    release: "0.1.0"
    date: 2026-12-30T07:40:35Z
  - problem: matmul m=6144 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 19.796, hopper_64x96: 20.266, hopper_64x128: 20.289, hopper_64x128_a2: 20.614, hopper_64x64: 20.841, hopper_64x64_split_twice: 21.063, hopper_64x160: 21.102, hopper_64x128_split_half: 21.170, hopper_64x128_stream: 21.690, hopper_64x128_sliced: 24.063, hopper_64x224: 24.234, hopper_64x128_turns_group: 28.410, portable_matrix_half_16x64_split: 31.497, portable_matrix_half_64x64_stream: 32.262, portable_matrix_half_64x64_split: 32.394, portable_matrix_half_16x64: 32.738, portable_matrix_half_64x64: 34.032, hopper_64x192_group: 34.285, hopper_128x128_group: 34.700, hopper_128x192_group: 35.670, portable_matrix_half_128x128_stream: 37.520, hopper_128x192_b2_group: 39.252, hopper_128x256_group: 41.866, hopper_128x256_ab2_group: 42.031, portable_matrix_half_16x64_stream: 43.610}
    release: "0.1.0"
    date: 2026-12-30T07:40:36Z
  - problem: matmul m=6144 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x96
    timings_us: {hopper_64x96: 20.301, hopper_64x128: 20.795, hopper_64x64: 20.838, hopper_64x128_a2: 21.350, hopper_64x64_half: 21.358, hopper_64x160: 22.157, hopper_64x64_split_twice: 22.416, hopper_64x128_stream: 22.682, hopper_64x128_split_half: 24.499, hopper_64x128_sliced: 24.637, hopper_64x224: 25.798, hopper_64x128_turns_group: 32.023, portable_matrix_half_64x64_split: 33.140, portable_matrix_half_64x64_stream: 33.749, hopper_128x128_group: 34.009, portable_matrix_half_64x64: 35.129, hopper_64x192_group: 35.777, portable_matrix_half_128x128_split: 38.883, hopper_128x192_group: 40.022, portable_matrix_half_128x128_stream: 40.224, hopper_128x192_b2_group: 40.667, hopper_128x256_group: 41.951, hopper_128x256_ab2_group: 43.038}
    release: "0.1.0"
    date: 2026-12-30T07:40:36Z
  - problem: matmul m=6144 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 21.398, hopper_64x96: 22.334, hopper_64x64_twice: 22.656, hopper_64x128: 22.818, hopper_128x96: 22.912, hopper_64x64_b2: 23.629, hopper_128x128_split: 24.095, hopper_128x128: 24.258, hopper_64x160: 24.811, hopper_64x64_turns: 24.892, hopper_64x64: 25.614, hopper_64x128_a2: 25.728, hopper_64x224: 27.634, hopper_128x160: 28.158, hopper_128x160_a2: 28.164, hopper_128x128_sliced: 28.174, hopper_64x64_half: 31.814, hopper_128x192: 32.497, hopper_128x192_a2: 32.503, hopper_64x128_turns_group: 33.902, hopper_64x128_stream: 35.899, hopper_128x128_group: 36.524, hopper_64x192_group: 37.795, portable_matrix_half_64x64_split: 39.337, hopper_128x256_a2: 41.029, hopper_128x256: 41.055, portable_matrix_half_128x128_split: 42.564, portable_matrix_half_128x128_stream: 44.935, hopper_128x192_b2_group: 45.768, hopper_128x192_group: 45.794, hopper_128x256_ab2_group: 53.154, hopper_128x256_group: 53.476}
    release: "0.1.0"
    date: 2026-12-30T07:40:37Z
  - problem: matmul m=6144 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x96
    timings_us: {hopper_128x96: 25.208, hopper_128x128_b2: 25.896, hopper_128x128: 26.228, hopper_128x128_b2_stream: 27.068, hopper_128x192_b2_stream: 29.505, hopper_128x160: 29.642, hopper_64x224: 29.683, hopper_64x128_twice: 30.218, hopper_64x96: 31.644, hopper_64x128_turns: 31.890, hopper_128x64: 32.087, hopper_128x256_b2_stream: 33.758, hopper_128x192_b2: 33.867, hopper_64x128: 33.972, hopper_128x160_a2: 34.012, hopper_128x192: 34.060, hopper_64x64_twice: 34.322, hopper_128x192_a2: 34.632, hopper_64x64_b2: 35.091, hopper_64x64_turns: 35.124, hopper_64x64: 35.740, hopper_64x128_a2: 36.586, hopper_128x128_group: 37.544, hopper_64x160: 37.572, hopper_128x224_b2: 38.035, hopper_64x192_group: 38.164, hopper_64x128_stream: 39.699, hopper_128x256_b2: 41.878, hopper_128x256: 42.091, hopper_64x128_turns_group: 42.123, hopper_64x64_half: 42.401, hopper_128x256_a2: 42.925}
    release: "0.1.0"
    date: 2026-12-30T07:40:37Z
  - problem: matmul m=6144 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x192
    timings_us: {hopper_128x192: 38.294, hopper_128x192_b2: 38.403, hopper_128x192_a2: 39.654, hopper_128x96: 41.562, hopper_128x224_b2: 41.674, hopper_128x256: 45.191, hopper_128x128_b2_stream: 45.437, hopper_128x256_a2: 45.463, hopper_128x128_turns: 45.702, hopper_128x256_b2: 46.007, hopper_128x128_turns_b2: 46.123, hopper_128x192_b2_stream: 46.486, hopper_128x128: 46.984, hopper_128x128_b2: 47.017, hopper_128x192_group: 48.202, hopper_128x64: 49.432, hopper_64x128_twice: 50.727, hopper_64x128_turns: 50.746, hopper_128x128_turns_a2: 51.051, hopper_64x128: 51.116, hopper_128x192_b2_group: 51.187, hopper_64x224: 51.459, hopper_64x192_group: 54.263, hopper_128x256_b2_stream: 55.046, hopper_128x160_turns: 55.266, hopper_128x160_turns_b2: 55.279, hopper_128x256_ab2_group: 55.337, hopper_256x160_a2: 55.804, hopper_64x160: 56.445, hopper_128x160: 56.581, hopper_64x64_twice: 56.684, hopper_64x128_a2: 57.073}
    release: "0.1.0"
    date: 2026-12-30T07:40:37Z
  - problem: matmul m=6144 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 75.016, hopper_128x192: 75.632, hopper_128x128_turns_b2: 76.360, hopper_128x128: 76.472, hopper_128x192_b2: 76.512, hopper_128x192_a2: 77.432, hopper_128x128_b2: 80.941, hopper_128x96: 81.181, hopper_128x128_turns_a2: 81.782, hopper_128x192_b2_stream: 82.014, hopper_128x128_b2_stream: 83.499, hopper_128x224_b2: 83.826, hopper_128x192_b2_group: 86.513, hopper_128x256_b2_stream: 86.573, hopper_128x192_group: 86.710, hopper_128x160_turns: 90.187, hopper_128x160_turns_b2: 90.393, hopper_128x160: 93.080, hopper_128x160_turns_a2: 93.338, hopper_128x256_b2: 94.025, hopper_128x256: 94.239, hopper_128x160_a2: 94.583, hopper_128x256_a2: 96.618, hopper_64x128_twice: 98.249, hopper_64x192_group: 98.377, hopper_128x128_group: 102.370, hopper_64x224: 103.108, hopper_128x256_ab2_group: 108.362, hopper_128x256_group: 108.525, hopper_64x160: 115.428, hopper_256x160_a2: 119.162, hopper_64x128_turns: 119.815}
    release: "0.1.0"
    date: 2026-12-30T07:40:38Z
  - problem: matmul m=6144 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 149.512, hopper_128x256_b2: 149.808, hopper_128x128_turns_a2: 151.296, hopper_128x192_a2: 152.040, hopper_128x192: 152.048, hopper_128x256_a2: 152.309, hopper_128x256_b2_stream: 153.462, hopper_128x192_b2: 153.528, hopper_128x160_turns: 154.977, hopper_128x160_turns_b2: 156.113, hopper_128x192_b2_stream: 156.424, hopper_128x160_turns_a2: 156.870, hopper_128x128_turns_b2: 157.101, hopper_128x128_turns: 157.298, hopper_128x192_b2_group: 158.435, hopper_128x256_group: 158.698, hopper_128x192_group: 159.011, hopper_128x256_ab2_group: 160.641, hopper_128x128: 162.946, hopper_128x160_a2: 165.762, hopper_128x128_b2_stream: 165.877, hopper_128x128_b2: 166.042, hopper_128x160: 166.783, hopper_128x96: 169.598, hopper_64x192_group: 170.438, hopper_128x224_b2: 170.471, hopper_256x160_a2: 180.976, hopper_64x224: 193.062, hopper_128x128_group: 195.433, hopper_64x128_twice: 224.315, hopper_64x160: 231.609, hopper_64x128_turns: 243.119}
    release: "0.1.0"
    date: 2026-12-30T07:40:38Z
  - problem: matmul m=4096 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 14.049, hopper_64x64_split_twice: 14.051, hopper_64x64_split_half: 14.429, hopper_64x64_split: 14.650, hopper_64x64: 15.087, hopper_64x96: 15.429, hopper_64x128_stream: 15.537, hopper_64x128: 15.602, hopper_64x128_split_half: 15.741, hopper_64x128_a2: 15.760, hopper_64x160: 17.139, hopper_64x64_sliced: 18.464, hopper_64x128_sliced: 18.622, portable_matrix_half_16x64_stream: 21.069, hopper_64x224: 21.473, portable_matrix_half_16x64_split: 21.823, portable_matrix_half_64x64_split: 22.521, portable_matrix_half_64x64_stream: 22.702, portable_matrix_half_128x128_stream: 24.575, portable_matrix_half_128x128_split: 24.668, hopper_64x128_turns_group: 27.963, hopper_128x128_group: 29.514, hopper_64x192_group: 32.692}
    release: "0.1.0"
    date: 2026-12-30T07:40:39Z
  - problem: matmul m=4096 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_twice
    timings_us: {hopper_64x64_split_twice: 14.316, hopper_64x64_split_half: 14.353, hopper_64x64_half: 14.399, hopper_64x128_split_half: 14.457, hopper_64x64_split: 14.508, hopper_64x96: 15.047, hopper_64x64: 15.480, hopper_64x128_stream: 15.968, hopper_64x128: 16.122, hopper_64x128_a2: 16.244, hopper_64x160: 17.443, hopper_64x64_sliced: 19.142, hopper_64x128_sliced: 19.145, hopper_64x224: 20.939, portable_matrix_half_16x64_split: 22.606, portable_matrix_half_16x64_stream: 22.925, portable_matrix_half_64x64_stream: 23.298, portable_matrix_half_64x64_split: 23.660, portable_matrix_half_128x128_split: 25.365, portable_matrix_half_128x128_stream: 25.436, hopper_64x128_turns_group: 26.211, hopper_128x128_group: 31.685, hopper_64x192_group: 31.833}
    release: "0.1.0"
    date: 2026-12-30T07:40:39Z
  - problem: matmul m=4096 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 14.192, hopper_64x64_split: 14.544, hopper_64x64_split_twice: 14.714, hopper_64x64: 14.755, hopper_64x64_half: 14.863, hopper_64x96: 14.999, hopper_64x128_split_half: 15.125, hopper_64x128_stream: 15.750, hopper_64x128: 15.794, hopper_64x128_a2: 16.114, hopper_64x160: 17.899, hopper_64x64_sliced: 18.784, hopper_64x128_sliced: 18.892, hopper_64x224: 21.263, portable_matrix_half_64x64_stream: 23.920, portable_matrix_half_64x64_split: 23.931, portable_matrix_half_128x128_split: 26.299, portable_matrix_half_16x64_split: 26.429, portable_matrix_half_128x128_stream: 26.465, portable_matrix_half_16x64_stream: 26.767, hopper_64x128_turns_group: 29.378, hopper_128x128_group: 32.018, hopper_64x192_group: 33.025, hopper_128x192_group: 36.269}
    release: "0.1.0"
    date: 2026-12-30T07:40:40Z
  - problem: matmul m=4096 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 14.676, hopper_64x64_split: 15.245, hopper_64x64_split_twice: 15.280, hopper_64x64_split_half: 15.429, hopper_64x96: 15.815, hopper_64x64_half: 16.871, hopper_64x128_stream: 17.105, hopper_64x128: 17.170, hopper_64x128_split_half: 17.761, hopper_64x128_a2: 17.799, hopper_64x160: 18.694, hopper_64x64_sliced: 18.734, hopper_64x128_sliced: 19.675, hopper_64x224: 22.873, portable_matrix_half_64x64_stream: 25.115, portable_matrix_half_64x64_split: 25.134, portable_matrix_half_128x128_split: 28.389, hopper_64x128_turns_group: 28.650, portable_matrix_half_128x128_stream: 28.741, hopper_128x128_group: 32.464, hopper_64x192_group: 35.004, hopper_128x192_group: 37.014, hopper_128x192_b2_group: 37.294}
    release: "0.1.0"
    date: 2026-12-30T07:40:40Z
  - problem: matmul m=4096 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 15.279, hopper_128x64_split: 16.421, hopper_64x64: 16.649, hopper_128x64: 17.004, hopper_64x128: 17.592, hopper_64x96: 17.676, hopper_128x128_split: 18.066, hopper_64x160: 18.704, hopper_64x64_split_twice: 18.791, hopper_64x64_half: 18.807, hopper_64x128_a2: 18.945, hopper_128x96: 19.361, hopper_64x128_stream: 19.451, hopper_128x128_sliced: 20.985, hopper_64x128_sliced: 21.236, hopper_64x128_split_half: 22.007, hopper_128x128: 22.021, hopper_64x224: 22.865, hopper_128x160: 26.498, hopper_128x160_a2: 27.060, hopper_64x128_turns_group: 28.492, portable_matrix_half_128x128_stream: 30.361, portable_matrix_half_128x128_split: 30.534, portable_matrix_half_64x64_split: 30.550, hopper_128x192: 31.043, portable_matrix_half_64x64_stream: 31.080, hopper_128x192_a2: 31.340, hopper_64x192_group: 32.950, hopper_128x128_group: 36.172, hopper_128x256: 40.449, hopper_128x256_a2: 40.708, hopper_128x192_group: 42.967}
    release: "0.1.0"
    date: 2026-12-30T07:40:40Z
  - problem: matmul m=4096 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 18.826, hopper_64x64_twice: 20.454, hopper_128x128_b2_stream: 20.484, hopper_64x128: 20.762, hopper_128x96: 20.899, hopper_64x160: 22.010, hopper_128x128_split: 22.066, hopper_128x128_b2: 23.038, hopper_128x128: 23.211, hopper_64x128_a2: 23.467, hopper_128x128_b2_sliced: 23.783, hopper_64x64_turns: 24.086, hopper_64x64: 24.215, hopper_64x64_b2: 24.634, hopper_64x224: 24.754, hopper_128x192_b2_stream: 24.857, hopper_128x128_sliced: 25.756, hopper_64x96: 26.415, hopper_128x256_b2_stream: 26.716, hopper_128x160_a2: 27.823, hopper_128x160: 27.849, hopper_64x128_stream: 29.781, hopper_64x64_half: 29.787, hopper_64x128_turns_group: 30.411, hopper_128x192: 31.919, hopper_128x192_b2: 32.102, hopper_128x192_a2: 32.281, hopper_128x224_b2: 36.251, hopper_64x192_group: 36.896, hopper_128x128_group: 37.632, portable_matrix_half_128x128_stream: 40.250, portable_matrix_half_128x128_split: 40.265}
    release: "0.1.0"
    date: 2026-12-30T07:40:41Z
  - problem: matmul m=4096 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_b2
    timings_us: {hopper_128x128_b2: 26.674, hopper_128x128: 27.115, hopper_128x160: 29.543, hopper_64x128_twice: 31.607, hopper_128x160_a2: 32.118, hopper_128x192: 33.756, hopper_128x64: 33.917, hopper_64x128_turns: 34.184, hopper_128x192_b2: 34.401, hopper_64x128: 34.534, hopper_128x128_b2_stream: 35.174, hopper_128x256_b2_stream: 35.399, hopper_64x64_twice: 35.731, hopper_128x128_group: 36.269, hopper_128x192_a2: 37.143, hopper_128x96: 37.176, hopper_64x128_a2: 38.151, hopper_128x224_b2: 38.694, hopper_64x160: 38.768, hopper_128x192_b2_stream: 40.153, hopper_64x96: 41.193, hopper_128x256: 41.828, hopper_128x256_b2: 43.149, hopper_128x256_a2: 43.250, hopper_64x128_turns_group: 45.183, hopper_128x192_b2_group: 45.685, hopper_64x224: 45.883, hopper_128x192_group: 46.163, hopper_64x64: 47.355, hopper_64x128_stream: 47.889, hopper_64x64_turns: 49.946, hopper_64x64_b2: 51.534}
    release: "0.1.0"
    date: 2026-12-30T07:40:41Z
  - problem: matmul m=4096 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 49.248, hopper_128x256_b2: 49.468, hopper_128x128_turns: 50.348, hopper_128x128: 50.424, hopper_128x256_a2: 51.616, hopper_128x128_b2: 52.064, hopper_128x128_turns_b2: 52.690, hopper_128x128_turns_a2: 53.905, hopper_128x256_group: 58.292, hopper_256x160_a2: 58.491, hopper_128x160_turns_b2: 58.899, hopper_128x160_turns: 59.049, hopper_128x192_b2_stream: 59.236, hopper_128x128_b2_stream: 59.457, hopper_128x256_b2_stream: 59.482, hopper_128x96: 59.648, hopper_128x160: 60.306, hopper_64x128_twice: 60.489, hopper_128x160_turns_a2: 61.721, hopper_128x160_a2: 63.161, hopper_128x256_ab2_group: 64.002, hopper_128x128_group: 65.558, hopper_128x192_b2: 68.988, hopper_128x192: 69.803, hopper_128x192_a2: 71.044, hopper_64x128_a2: 73.624, hopper_64x128: 74.165, hopper_64x160: 75.347, hopper_64x224: 75.580, hopper_64x128_turns: 75.913, hopper_128x224_b2: 79.900, hopper_128x64: 83.438}
    release: "0.1.0"
    date: 2026-12-30T07:40:41Z
  - problem: matmul m=4096 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 99.989, hopper_128x256_b2: 100.075, hopper_128x128_turns_a2: 100.293, hopper_128x256_a2: 100.299, hopper_128x128_turns: 104.363, hopper_128x256_b2_stream: 108.165, hopper_128x192_b2_stream: 108.735, hopper_128x128_turns_b2: 111.508, hopper_128x192_b2: 111.927, hopper_128x256_ab2_group: 112.504, hopper_128x128: 113.160, hopper_128x128_b2: 113.499, hopper_128x256_group: 113.567, hopper_128x192_a2: 113.692, hopper_128x128_b2_stream: 113.715, hopper_128x192: 114.178, hopper_256x160_a2: 119.373, hopper_128x160_turns: 120.006, hopper_128x160_turns_b2: 122.043, hopper_128x160_turns_a2: 122.462, hopper_128x160: 124.646, hopper_128x160_a2: 125.110, hopper_128x192_b2_group: 126.253, hopper_128x96: 126.615, hopper_128x224_b2: 126.977, hopper_128x192_group: 128.278, hopper_128x128_group: 135.283, hopper_64x128_twice: 138.248, hopper_64x224: 140.284, hopper_64x192_group: 149.383, hopper_64x128_turns: 156.874, hopper_64x128: 163.448}
    release: "0.1.0"
    date: 2026-12-30T07:40:42Z
  - problem: matmul m=28672 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_twice
    timings_us: {hopper_64x64_twice: 79.541, hopper_64x64_turns: 79.035, hopper_64x128_a2: 79.275, hopper_64x64_x4: 79.760, hopper_64x128_stream: 80.011, hopper_64x64: 80.022, hopper_64x96: 80.133, portable_matrix_half_16x64: 80.836, hopper_64x224: 80.878, hopper_64x160: 81.047, hopper_64x128_turns: 81.259, hopper_64x128: 81.544, hopper_64x128_twice: 81.830, hopper_64x64_half: 82.295, portable_matrix_half_64x64: 85.044, portable_matrix_half_16x64_stream: 88.903, hopper_128x128_group: 90.330, portable_matrix_half_128x128: 90.890, portable_matrix_half_64x64_stream: 91.313, hopper_64x128_turns_group: 92.370, hopper_128x256_ab2_group: 92.592, hopper_128x256_group: 92.613, portable_matrix_half_128x128_stream: 99.898, hopper_64x192_group: 101.674, hopper_128x192_group: 104.063, hopper_128x192_b2_group: 108.250}
    release: "0.1.0"
    date: 2026-12-30T07:40:42Z
  - problem: matmul m=28672 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 79.989, hopper_64x128_a2: 80.261, hopper_64x64_twice: 80.464, hopper_64x128_stream: 80.661, hopper_64x128: 81.440, hopper_64x128_turns: 81.621, hopper_64x64_x4: 81.949, hopper_64x96: 82.091, hopper_64x64_half: 82.385, hopper_64x64: 82.450, hopper_64x224: 82.777, hopper_64x128_twice: 83.430, hopper_64x160: 84.802, portable_matrix_half_16x64: 84.933, portable_matrix_half_64x64: 86.926, portable_matrix_half_128x128: 91.586, hopper_64x128_turns_group: 92.816, hopper_128x128_group: 93.546, portable_matrix_half_16x64_stream: 93.644, hopper_128x256_ab2_group: 94.842, portable_matrix_half_64x64_stream: 95.092, hopper_128x256_group: 95.528, hopper_64x192_group: 102.573, portable_matrix_half_128x128_stream: 103.008, hopper_128x192_group: 105.545, hopper_128x192_b2_group: 113.973}
    release: "0.1.0"
    date: 2026-12-30T07:40:42Z
  - problem: matmul m=28672 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 80.427, hopper_64x128_a2: 80.864, hopper_64x64: 81.109, hopper_64x128_turns: 81.296, hopper_64x64_twice: 81.499, hopper_64x128_stream: 81.643, hopper_64x128_twice: 81.856, hopper_64x128: 82.159, hopper_64x224: 82.202, hopper_64x64_x4: 83.423, hopper_64x96: 83.552, hopper_64x64_half: 83.790, hopper_64x160: 84.060, portable_matrix_half_64x64: 87.452, hopper_128x128_group: 88.564, portable_matrix_half_128x128: 91.222, hopper_64x128_turns_group: 91.675, hopper_128x256_ab2_group: 92.658, hopper_128x256_group: 94.041, hopper_64x192_group: 96.849, portable_matrix_half_64x64_stream: 97.789, portable_matrix_half_16x64: 98.373, portable_matrix_half_16x64_stream: 99.021, hopper_128x192_group: 103.503, portable_matrix_half_128x128_stream: 103.935, hopper_128x192_b2_group: 106.906}
    release: "0.1.0"
    date: 2026-12-30T07:40:43Z
  - problem: matmul m=28672 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x224
    timings_us: {hopper_64x224: 81.371, hopper_64x128_a2: 81.883, hopper_64x128_turns: 82.507, hopper_64x128: 82.768, hopper_64x64: 83.093, hopper_64x64_twice: 83.765, hopper_64x64_turns: 83.999, hopper_64x128_twice: 84.174, hopper_64x128_stream: 84.229, hopper_64x96: 85.680, hopper_64x160: 86.582, hopper_64x64_half: 89.373, hopper_128x256_ab2_group: 92.539, portable_matrix_half_64x64: 93.847, hopper_128x128_group: 95.386, hopper_64x64_x4: 95.529, hopper_128x256_group: 96.122, portable_matrix_half_128x128: 96.397, hopper_64x128_turns_group: 98.332, hopper_64x192_group: 103.520, portable_matrix_half_64x64_stream: 103.773, hopper_128x192_group: 108.939, hopper_128x192_b2_group: 110.401, portable_matrix_half_128x128_stream: 111.764}
    release: "0.1.0"
    date: 2026-12-30T07:40:43Z
  - problem: matmul m=28672 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns_a2
    timings_us: {hopper_128x128_turns_a2: 84.752, hopper_128x128: 85.680, hopper_64x224: 85.904, hopper_128x128_turns: 86.027, hopper_64x64_b2: 87.280, hopper_128x256: 88.053, hopper_128x256_a2: 88.419, hopper_128x160_a2: 88.715, hopper_128x64: 89.328, hopper_64x160: 89.635, hopper_128x160_turns_a2: 89.767, hopper_128x160: 90.380, hopper_64x128_twice: 90.599, hopper_128x96: 90.764, hopper_128x160_turns: 90.895, hopper_64x128_turns: 91.388, hopper_64x128: 91.793, hopper_64x64_turns: 92.483, hopper_64x64: 93.448, hopper_64x64_twice: 95.200, hopper_64x96: 95.387, hopper_128x128_group: 97.621, hopper_128x256_ab2_group: 98.071, portable_matrix_half_128x128: 98.410, hopper_64x128_a2: 98.607, hopper_128x256_group: 99.626, hopper_64x128_stream: 100.404, hopper_64x128_turns_group: 100.601, hopper_128x192_a2: 102.420, hopper_128x192: 102.694, hopper_64x192_group: 108.379, portable_matrix_half_64x64: 114.306}
    release: "0.1.0"
    date: 2026-12-30T07:40:44Z
  - problem: matmul m=28672 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x224_b2
    timings_us: {hopper_128x224_b2: 96.213, hopper_128x160_turns_b2: 102.112, hopper_128x128_b2_stream: 104.235, hopper_128x256_b2: 106.416, hopper_128x160_turns: 108.343, hopper_128x128_b2: 108.851, hopper_128x256: 109.212, hopper_128x256_b2_stream: 109.313, hopper_128x128_turns_b2: 109.632, hopper_128x160: 109.967, hopper_128x160_turns_a2: 111.073, hopper_128x256_a2: 111.930, hopper_128x160_a2: 113.476, hopper_64x224: 113.623, hopper_128x192_b2_stream: 113.679, hopper_128x128_turns: 115.642, hopper_64x128: 116.499, hopper_128x128_turns_a2: 116.699, hopper_64x160: 117.763, hopper_128x128: 117.943, hopper_128x256_ab2_group: 118.834, hopper_128x192_b2: 120.312, hopper_128x256_group: 120.335, hopper_128x96: 121.982, hopper_128x64: 125.219, hopper_128x192: 125.693, hopper_64x128_twice: 126.596, hopper_128x128_group: 127.442, hopper_64x128_turns_group: 128.051, hopper_128x192_a2: 128.604, hopper_64x128_turns: 128.886, hopper_256x160_a2: 132.338}
    release: "0.1.0"
    date: 2026-12-30T07:40:44Z
  - problem: matmul m=28672 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 183.120, hopper_128x224_b2: 187.904, hopper_128x128: 189.416, hopper_128x192_b2_stream: 194.816, hopper_128x160_turns: 197.192, hopper_128x192: 200.160, hopper_128x128_turns_b2: 200.297, hopper_128x192_b2: 200.810, hopper_128x160: 201.022, hopper_128x128_b2: 204.811, hopper_256x160_a2: 204.988, hopper_128x128_turns_a2: 207.325, hopper_128x128_b2_stream: 207.520, hopper_128x192_a2: 207.892, hopper_128x256: 209.415, hopper_128x160_a2: 210.194, hopper_128x256_b2: 210.459, hopper_128x128_group: 211.486, hopper_128x160_turns_a2: 211.575, hopper_128x256_b2_stream: 213.186, hopper_128x160_turns_b2: 213.558, hopper_128x256_a2: 214.160, hopper_64x224: 217.630, hopper_128x192_group: 217.966, hopper_128x96: 219.825, hopper_128x192_b2_group: 222.817, hopper_128x256_ab2_group: 227.031, hopper_128x256_group: 231.156, hopper_64x192_group: 232.945, hopper_64x128_twice: 241.407, hopper_64x160: 246.684, hopper_64x128: 258.440}
    release: "0.1.0"
    date: 2026-12-30T07:40:44Z
  - problem: matmul m=28672 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x160_turns_b2
    timings_us: {hopper_128x160_turns_b2: 351.952, hopper_128x128_turns: 360.448, hopper_128x128_turns_b2: 362.400, hopper_128x256_b2_stream: 376.032, hopper_128x256_ab2_group: 378.736, hopper_128x128_b2: 379.248, hopper_128x256_group: 381.240, hopper_128x160_turns: 383.230, hopper_64x224: 383.367, hopper_128x128_b2_stream: 391.359, hopper_128x160_turns_a2: 391.394, hopper_128x192_b2: 391.565, hopper_128x256_b2: 393.246, hopper_128x160: 394.309, hopper_256x160_a2: 394.893, hopper_128x256_a2: 395.441, hopper_128x192_b2_stream: 396.127, hopper_128x256: 396.608, hopper_128x192: 396.813, hopper_128x224_b2: 396.848, hopper_128x128: 403.160, hopper_128x192_b2_group: 404.532, hopper_128x192_group: 406.487, hopper_64x192_group: 407.344, hopper_128x128_turns_a2: 407.447, hopper_128x160_a2: 408.579, hopper_128x192_a2: 415.509, hopper_128x96: 426.074, hopper_128x128_group: 468.506, hopper_64x160: 512.688, hopper_64x128_twice: 570.900, hopper_64x128_stream: 626.847}
    release: "0.1.0"
    date: 2026-12-30T07:40:45Z
  - problem: matmul m=28672 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x160_turns_b2
    timings_us: {hopper_128x160_turns_b2: 720.208, hopper_128x160_turns: 722.752, hopper_128x160_turns_a2: 723.520, hopper_128x256: 749.494, hopper_128x256_a2: 749.964, hopper_128x128_b2_stream: 750.432, hopper_128x224_b2: 750.506, hopper_128x192_b2_stream: 751.360, hopper_128x160: 754.376, hopper_128x256_b2: 756.416, hopper_256x160_a2: 760.343, hopper_128x128_turns_b2: 774.737, hopper_128x192_a2: 779.692, hopper_128x160_a2: 781.753, hopper_128x192_b2: 782.043, hopper_128x128_b2: 782.657, hopper_128x192: 784.610, hopper_128x192_b2_group: 785.442, hopper_128x256_ab2_group: 787.323, hopper_128x256_group: 788.191, hopper_128x192_group: 791.337, hopper_128x256_b2_stream: 819.582, hopper_128x128_turns_a2: 828.298, hopper_64x224: 844.826, hopper_64x192_group: 855.676, hopper_128x128_turns: 902.076, hopper_128x128: 908.441, hopper_128x96: 993.177, hopper_128x128_group: 1050.354, hopper_64x160: 1264.852, hopper_64x128_twice: 1357.074, hopper_64x128_a2: 1378.592}
    release: "0.1.0"
    date: 2026-12-30T07:40:45Z
  - problem: matmul m=4096 n=1 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 40.579, hopper_64x128_stream: 41.811, hopper_64x128_sliced: 41.912, hopper_64x96: 42.136, hopper_64x64_half: 42.587, hopper_64x64_split_half: 42.776, hopper_64x64_sliced: 42.818, hopper_64x64_split_twice: 43.071, hopper_64x128: 43.610, hopper_64x128_split_half: 44.192, hopper_64x64: 44.937, hopper_64x128_a2: 46.268, portable_matrix_half_16x64_split: 51.267, hopper_64x160: 52.990, portable_matrix_half_64x64_split: 53.175, portable_matrix_half_16x64_stream: 53.645, portable_matrix_half_64x64_stream: 54.628, portable_matrix_half_128x128_split: 59.437, hopper_64x128_turns_group: 60.287, portable_matrix_half_128x128_stream: 61.159, hopper_64x224: 69.360, hopper_128x128_group: 70.016, hopper_64x192_group: 75.094, hopper_128x192_b2_group: 91.274, hopper_128x192_group: 92.383}
    release: "0.1.0"
    date: 2026-12-30T07:40:46Z
  - problem: matmul m=4096 n=16 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 40.842, hopper_64x128_stream: 42.022, hopper_64x96: 42.688, hopper_64x128_split_half: 42.755, hopper_64x64_split_half: 43.098, hopper_64x64_sliced: 43.171, hopper_64x128_sliced: 43.894, hopper_64x64_split_twice: 44.101, hopper_64x64: 44.236, hopper_64x64_half: 44.417, hopper_64x128: 45.232, hopper_64x128_a2: 47.644, hopper_64x160: 51.944, portable_matrix_half_16x64_split: 52.429, portable_matrix_half_64x64_split: 53.270, portable_matrix_half_16x64_stream: 54.389, portable_matrix_half_64x64_stream: 55.559, portable_matrix_half_128x128_split: 59.452, portable_matrix_half_128x128_stream: 60.758, hopper_64x128_turns_group: 60.764, hopper_64x224: 64.011, hopper_128x128_group: 66.998, hopper_64x192_group: 75.314, hopper_128x192_group: 89.443, hopper_128x192_b2_group: 91.124}
    release: "0.1.0"
    date: 2026-12-30T07:40:46Z
  - problem: matmul m=4096 n=32 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 40.944, hopper_64x64: 42.528, hopper_64x128_stream: 42.794, hopper_64x64_split_half: 43.024, hopper_64x96: 43.334, hopper_64x64_sliced: 43.478, hopper_64x128_sliced: 43.933, hopper_64x128_split_half: 44.800, hopper_64x64_split_twice: 44.896, hopper_64x64_half: 45.885, hopper_64x128: 46.533, hopper_64x128_a2: 48.896, hopper_64x160: 53.494, portable_matrix_half_64x64_split: 54.226, portable_matrix_half_64x64_stream: 57.584, portable_matrix_half_128x128_split: 60.319, hopper_64x128_turns_group: 61.090, portable_matrix_half_128x128_stream: 62.862, portable_matrix_half_16x64_split: 64.833, hopper_64x224: 65.854, hopper_128x128_group: 68.442, portable_matrix_half_16x64_stream: 68.750, hopper_64x192_group: 74.825, hopper_128x192_group: 90.441, hopper_128x192_b2_group: 90.871}
    release: "0.1.0"
    date: 2026-12-30T07:40:46Z
  - problem: matmul m=4096 n=64 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 41.872, hopper_64x64: 42.464, hopper_64x64_split_twice: 43.459, hopper_64x64_split_half: 43.811, hopper_64x64_sliced: 43.914, hopper_64x128_stream: 44.003, hopper_64x128_sliced: 45.261, hopper_64x96: 46.221, hopper_64x128: 51.253, hopper_64x128_split_half: 51.266, hopper_64x64_half: 52.374, hopper_64x128_a2: 52.593, portable_matrix_half_64x64_split: 56.705, hopper_64x160: 57.839, portable_matrix_half_64x64_stream: 59.630, portable_matrix_half_128x128_split: 63.271, hopper_64x128_turns_group: 65.333, portable_matrix_half_128x128_stream: 67.246, hopper_64x224: 72.910, hopper_128x128_group: 72.962, hopper_64x192_group: 80.752, hopper_128x192_b2_group: 90.405, hopper_128x192_group: 91.616}
    release: "0.1.0"
    date: 2026-12-30T07:40:47Z
  - problem: matmul m=4096 n=128 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 43.523, hopper_128x64_split: 44.538, hopper_128x128_split: 46.502, hopper_64x64: 48.784, hopper_128x128_sliced: 50.449, hopper_64x128: 50.980, hopper_128x64: 51.327, hopper_64x128_sliced: 51.655, hopper_64x160: 55.233, hopper_64x64_half: 56.386, hopper_64x128_a2: 57.507, hopper_64x128_stream: 57.573, hopper_64x64_split_twice: 57.763, hopper_64x96: 58.012, hopper_128x96: 62.062, hopper_64x128_turns_group: 63.523, hopper_64x128_split_half: 64.814, portable_matrix_half_128x128_split: 66.780, hopper_128x128: 69.893, hopper_64x224: 70.063, portable_matrix_half_128x128_stream: 72.809, portable_matrix_half_64x64_split: 73.773, hopper_64x192_group: 75.247, portable_matrix_half_64x64_stream: 80.602, hopper_128x128_group: 83.321, hopper_128x160_a2: 86.460, hopper_128x160: 87.096, hopper_128x192_a2: 101.789, hopper_128x192: 102.674, hopper_128x192_b2_group: 111.724, hopper_128x192_group: 113.415}
    release: "0.1.0"
    date: 2026-12-30T07:40:47Z
  - problem: matmul m=4096 n=256 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x128_b2_stream
    timings_us: {hopper_128x128_b2_stream: 56.048, hopper_128x128_b2_sliced: 56.964, hopper_128x128_sliced: 58.700, hopper_128x128_split: 59.428, hopper_128x64: 60.696, hopper_128x192_b2_stream: 60.968, hopper_128x256_b2_stream: 61.124, hopper_64x128: 64.654, hopper_64x128_turns_group: 67.546, hopper_64x160: 68.507, hopper_128x96: 69.646, hopper_128x128: 71.948, hopper_128x128_b2: 72.482, hopper_64x224: 73.281, hopper_64x128_a2: 75.559, hopper_64x192_group: 75.583, hopper_64x64: 80.244, hopper_64x64_b2: 82.021, hopper_64x64_twice: 82.668, hopper_64x64_turns: 83.863, hopper_128x128_group: 84.138, hopper_64x96: 84.437, hopper_128x160: 86.715, hopper_128x160_a2: 88.177, hopper_64x64_half: 91.674, hopper_128x192_b2: 102.078, hopper_128x192: 103.193, hopper_128x192_a2: 103.557, hopper_128x192_b2_group: 113.880, hopper_128x192_group: 115.471, hopper_128x224_b2: 117.200, hopper_128x256_b2: 133.040}
    release: "0.1.0"
    date: 2026-12-30T07:40:47Z
  - problem: matmul m=4096 n=512 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 89.419, hopper_128x128_b2: 90.608, hopper_128x128_group: 101.237, hopper_128x160: 103.149, hopper_128x160_a2: 104.526, hopper_128x256_b2_stream: 108.037, hopper_128x128_b2_stream: 108.262, hopper_128x192_b2_stream: 117.484, hopper_128x64: 118.230, hopper_128x192_b2: 119.945, hopper_128x192: 120.047, hopper_64x128_twice: 125.172, hopper_128x192_a2: 125.567, hopper_128x96: 128.016, hopper_128x192_group: 128.152, hopper_128x192_b2_group: 131.482, hopper_64x128_turns: 134.405, hopper_128x224_b2: 134.608, hopper_64x128_turns_group: 135.872, hopper_64x160: 137.870, hopper_64x128: 138.299, hopper_64x128_a2: 141.358, hopper_64x192_group: 148.176, hopper_128x256_b2: 148.775, hopper_128x256: 149.113, hopper_128x256_a2: 149.903, hopper_64x64_twice: 150.784, hopper_128x256_ab2_group: 159.792, hopper_128x256_group: 162.151, hopper_64x224: 165.616, hopper_64x96: 170.255, hopper_64x128_stream: 175.109}
    release: "0.1.0"
    date: 2026-12-30T07:40:48Z
  - problem: matmul m=4096 n=1024 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 179.280, hopper_128x256_b2: 180.184, hopper_128x128_turns: 180.528, hopper_128x128: 181.328, hopper_128x256_a2: 181.368, hopper_128x128_turns_b2: 182.144, hopper_128x128_b2: 187.620, hopper_128x256_ab2_group: 188.609, hopper_128x128_turns_a2: 188.865, hopper_128x256_group: 190.843, hopper_128x192_b2_stream: 193.538, hopper_128x128_group: 197.102, hopper_128x128_b2_stream: 200.598, hopper_128x256_b2_stream: 202.934, hopper_128x160_turns: 211.171, hopper_128x160_turns_b2: 212.637, hopper_128x96: 214.462, hopper_128x160_turns_a2: 218.128, hopper_256x160_a2: 219.629, hopper_128x160_a2: 222.017, hopper_128x160: 222.341, hopper_64x128_twice: 238.729, hopper_128x192: 250.700, hopper_128x192_b2: 251.843, hopper_128x192_a2: 256.021, hopper_128x192_b2_group: 260.983, hopper_128x192_group: 262.774, hopper_128x224_b2: 291.185, hopper_64x128_a2: 297.648, hopper_64x128: 299.524, hopper_64x224: 299.660, hopper_64x192_group: 299.848}
    release: "0.1.0"
    date: 2026-12-30T07:40:48Z
  - problem: matmul m=4096 n=2048 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 354.000, hopper_128x128_turns_b2: 355.792, hopper_128x256_b2: 357.248, hopper_128x256_a2: 357.296, hopper_128x128_b2: 358.784, hopper_128x128_turns_a2: 362.483, hopper_128x256_ab2_group: 363.979, hopper_128x256_group: 365.508, hopper_128x256_b2_stream: 367.394, hopper_128x192_b2_stream: 370.582, hopper_128x128_turns: 377.087, hopper_128x128: 379.656, hopper_128x192_a2: 380.469, hopper_128x192_b2_group: 386.031, hopper_128x192_group: 389.901, hopper_128x192: 397.349, hopper_128x192_b2: 406.131, hopper_256x160_a2: 411.953, hopper_128x160_turns: 414.360, hopper_128x160_turns_b2: 420.311, hopper_128x160_turns_a2: 422.816, hopper_128x160_a2: 427.727, hopper_128x160: 428.995, hopper_128x128_group: 430.329, hopper_128x224_b2: 439.338, hopper_128x128_b2_stream: 457.952, hopper_128x96: 465.065, hopper_64x224: 501.915, hopper_64x192_group: 508.095, hopper_64x128_twice: 597.764, hopper_64x128_turns: 600.626, hopper_64x128_a2: 614.351}
    release: "0.1.0"
    date: 2026-12-30T07:40:48Z
  - problem: matmul m=10240 n=1 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 58.368, hopper_64x224: 59.168, hopper_64x64_twice: 59.820, hopper_64x96: 59.876, hopper_64x160: 59.952, hopper_64x128: 63.524, hopper_64x128_a2: 64.149, hopper_64x64_turns: 64.252, hopper_64x64: 64.863, portable_matrix_half_16x64_split: 66.189, hopper_64x64_half: 66.395, hopper_128x128_group: 66.919, hopper_64x192_group: 67.395, portable_matrix_half_16x64_stream: 67.720, hopper_64x128_turns_group: 68.704, portable_matrix_half_64x64_split: 70.244, portable_matrix_half_16x64: 71.958, portable_matrix_half_64x64_stream: 72.172, portable_matrix_half_64x64: 75.235, hopper_128x192_b2_group: 76.092, hopper_128x192_group: 76.870, portable_matrix_half_128x128_stream: 80.829, hopper_128x256_ab2_group: 81.297, hopper_128x256_group: 82.892}
    release: "0.1.0"
    date: 2026-12-30T07:40:49Z
  - problem: matmul m=10240 n=16 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 58.296, hopper_64x224: 59.496, hopper_64x160: 59.632, hopper_64x64_twice: 59.968, hopper_64x96: 60.456, hopper_64x64_turns: 62.236, hopper_64x128_a2: 62.357, hopper_64x64: 63.947, hopper_64x128: 65.085, hopper_64x64_half: 66.006, hopper_128x128_group: 66.748, portable_matrix_half_16x64_split: 66.781, portable_matrix_half_16x64_stream: 69.647, portable_matrix_half_64x64_split: 70.825, hopper_64x128_turns_group: 72.505, portable_matrix_half_16x64: 72.593, hopper_64x192_group: 73.514, portable_matrix_half_64x64_stream: 74.515, hopper_128x192_group: 75.484, portable_matrix_half_64x64: 76.428, hopper_128x192_b2_group: 77.478, portable_matrix_half_128x128_stream: 81.789, hopper_128x256_ab2_group: 82.176, hopper_128x256_group: 82.233}
    release: "0.1.0"
    date: 2026-12-30T07:40:49Z
  - problem: matmul m=10240 n=32 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 58.700, hopper_64x160: 58.788, hopper_64x224: 60.080, hopper_64x64_twice: 60.196, hopper_64x96: 60.324, hopper_64x64_turns: 63.581, hopper_64x128: 64.138, hopper_64x64: 64.170, hopper_64x128_a2: 64.744, hopper_64x64_half: 67.218, hopper_128x128_group: 68.040, hopper_64x128_turns_group: 69.145, hopper_64x192_group: 69.451, portable_matrix_half_64x64_split: 72.830, hopper_128x192_b2_group: 75.894, portable_matrix_half_64x64_stream: 75.959, portable_matrix_half_64x64: 76.668, hopper_128x256_group: 77.184, hopper_128x192_group: 77.991, hopper_128x256_ab2_group: 78.910, portable_matrix_half_128x128_stream: 83.829, portable_matrix_half_16x64_stream: 88.328}
    release: "0.1.0"
    date: 2026-12-30T07:40:50Z
  - problem: matmul m=10240 n=64 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x160
    timings_us: {hopper_64x160: 58.876, hopper_64x64_twice: 59.232, hopper_64x128_stream: 59.960, hopper_64x96: 60.744, hopper_64x224: 61.448, hopper_64x128_a2: 63.685, hopper_64x128: 64.387, hopper_64x64_turns: 64.516, hopper_64x64: 64.738, hopper_128x128_group: 68.782, hopper_64x192_group: 69.516, hopper_64x128_turns_group: 72.523, portable_matrix_half_64x64_split: 73.097, hopper_64x64_half: 73.344, hopper_128x192_group: 75.817, hopper_128x192_b2_group: 76.208, portable_matrix_half_64x64: 77.197, hopper_128x256_group: 79.255, portable_matrix_half_64x64_stream: 79.622, hopper_128x256_ab2_group: 81.257, portable_matrix_half_128x128_stream: 88.795}
    release: "0.1.0"
    date: 2026-12-30T07:40:50Z
  - problem: matmul m=10240 n=128 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x160
    timings_us: {hopper_64x160: 62.036, hopper_128x96: 61.756, hopper_128x160: 64.004, hopper_128x128: 64.280, hopper_128x160_a2: 64.916, hopper_64x224: 67.634, hopper_64x96: 67.788, hopper_64x64_b2: 68.137, hopper_64x128_twice: 68.308, hopper_64x128_stream: 70.191, hopper_128x192: 70.426, hopper_128x192_a2: 70.467, hopper_128x128_group: 70.954, hopper_64x192_group: 73.503, hopper_64x128_turns: 73.633, hopper_128x64: 73.738, hopper_64x128: 74.128, hopper_64x64_turns: 74.339, hopper_64x64: 74.469, hopper_64x64_twice: 77.537, hopper_64x128_a2: 79.469, hopper_128x256_a2: 80.849, hopper_128x256: 81.344, hopper_128x192_group: 82.399, hopper_64x64_half: 88.171, hopper_64x128_turns_group: 88.666, portable_matrix_half_128x128: 89.169, hopper_128x192_b2_group: 90.752, hopper_128x256_group: 94.340, hopper_128x256_ab2_group: 94.364, portable_matrix_half_128x128_stream: 95.428, hopper_64x64_x4: 108.448}
    release: "0.1.0"
    date: 2026-12-30T07:40:50Z
  - problem: matmul m=10240 n=256 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160
    timings_us: {hopper_128x160: 69.792, hopper_128x160_a2: 72.844, hopper_128x128_b2_stream: 76.068, hopper_128x192_b2: 77.588, hopper_128x192: 77.832, hopper_128x224_b2: 79.858, hopper_128x192_a2: 79.891, hopper_128x192_b2_stream: 80.115, hopper_128x256_b2_stream: 80.705, hopper_128x96: 85.796, hopper_128x256_b2: 86.327, hopper_128x256: 86.361, hopper_64x160: 87.216, hopper_128x256_a2: 88.611, hopper_128x192_b2_group: 88.761, hopper_128x192_group: 90.405, hopper_64x128: 95.778, hopper_64x192_group: 95.911, hopper_64x128_turns: 96.866, hopper_64x224: 97.530, hopper_128x256_group: 97.572, hopper_128x64: 98.577, hopper_128x256_ab2_group: 99.698, hopper_128x128_b2: 99.814, hopper_128x128_turns_b2: 100.105, hopper_128x128: 102.073, hopper_64x128_twice: 103.269, hopper_128x128_turns: 104.606, hopper_64x128_turns_group: 105.254, hopper_256x160_a2: 105.329, hopper_128x128_turns_a2: 105.735, hopper_64x128_a2: 113.210}
    release: "0.1.0"
    date: 2026-12-30T07:40:51Z
  - problem: matmul m=10240 n=512 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 129.648, hopper_128x160: 130.232, hopper_128x160_turns_b2: 131.144, hopper_256x160_a2: 131.400, hopper_128x160_a2: 133.520, hopper_128x160_turns_a2: 134.200, hopper_128x128_b2_stream: 137.655, hopper_128x256_b2_stream: 140.357, hopper_128x192_b2_stream: 146.690, hopper_64x160: 147.079, hopper_128x192: 148.497, hopper_64x224: 148.785, hopper_128x192_b2: 150.625, hopper_128x128_turns_b2: 150.946, hopper_128x128: 151.639, hopper_128x128_turns: 152.162, hopper_128x128_b2: 153.361, hopper_128x96: 155.219, hopper_128x192_a2: 155.405, hopper_128x192_group: 160.606, hopper_128x192_b2_group: 162.092, hopper_128x128_turns_a2: 163.241, hopper_128x128_group: 169.523, hopper_128x224_b2: 171.009, hopper_64x128: 171.668, hopper_64x128_twice: 172.073, hopper_64x192_group: 175.265, hopper_128x64: 176.971, hopper_64x128_turns: 185.398, hopper_128x256: 191.343, hopper_128x256_b2: 191.765, hopper_64x128_turns_group: 195.598}
    release: "0.1.0"
    date: 2026-12-30T07:40:51Z
  - problem: matmul m=10240 n=1024 k=8192 type=bf16 trans_a=T
    chosen: hopper_256x160_a2
    timings_us: {hopper_256x160_a2: 259.008, hopper_128x160_turns: 260.336, hopper_128x128_turns_b2: 260.928, hopper_128x160_turns_b2: 261.632, hopper_128x160: 263.536, hopper_128x128_turns: 267.804, hopper_128x128_b2: 269.837, hopper_128x128: 270.427, hopper_128x160_turns_a2: 271.246, hopper_128x192_b2_stream: 271.504, hopper_128x160_a2: 272.951, hopper_128x96: 275.311, hopper_128x128_turns_a2: 279.081, hopper_128x224_b2: 280.294, hopper_64x224: 280.786, hopper_128x256_b2_stream: 281.016, hopper_128x128_b2_stream: 281.802, hopper_128x256_a2: 292.162, hopper_128x128_group: 292.555, hopper_128x256: 293.866, hopper_128x192: 294.030, hopper_128x256_b2: 296.161, hopper_128x192_b2: 299.374, hopper_128x256_ab2_group: 300.128, hopper_128x256_group: 300.554, hopper_128x192_group: 304.029, hopper_128x192_b2_group: 305.963, hopper_128x192_a2: 305.996, hopper_64x192_group: 310.389, hopper_64x160: 339.795, hopper_64x128_twice: 340.418, hopper_64x128_turns: 398.313}
    release: "0.1.0"
    date: 2026-12-30T07:40:51Z
  - problem: matmul m=10240 n=2048 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160_turns_a2
    timings_us: {hopper_128x160_turns_a2: 519.968, hopper_128x160_turns: 523.168, hopper_128x160_a2: 528.928, hopper_128x128_b2: 530.176, hopper_128x128_turns_b2: 534.992, hopper_128x192_b2_stream: 535.872, hopper_128x256_b2: 536.079, hopper_128x224_b2: 538.217, hopper_128x256_a2: 539.059, hopper_256x160_a2: 539.865, hopper_128x256: 540.461, hopper_128x160_turns_b2: 541.057, hopper_128x192_b2: 541.057, hopper_128x192_b2_group: 544.423, hopper_128x256_group: 545.720, hopper_128x192_a2: 547.473, hopper_128x192_group: 550.594, hopper_128x160: 552.732, hopper_128x128_b2_stream: 553.536, hopper_128x256_ab2_group: 554.275, hopper_128x256_b2_stream: 561.883, hopper_128x128_turns_a2: 562.760, hopper_128x192: 569.036, hopper_128x128: 569.527, hopper_128x128_turns: 607.182, hopper_64x192_group: 621.031, hopper_128x96: 624.046, hopper_64x224: 646.520, hopper_128x128_group: 688.172, hopper_64x160: 706.544, hopper_64x128_twice: 847.102, hopper_64x128_turns: 892.541}
    release: "0.1.0"
    date: 2026-12-30T07:40:52Z
  - problem: matmul m=8192 n=1 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 46.040, hopper_64x64_split_twice: 46.664, hopper_64x128_sliced: 48.180, hopper_64x128_a2: 48.416, hopper_64x128_stream: 48.448, hopper_64x128: 48.582, hopper_64x64_half: 48.780, hopper_64x128_split_half: 49.629, hopper_64x224: 49.708, hopper_64x160: 49.763, hopper_64x96: 51.494, portable_matrix_half_16x64_split: 56.076, hopper_64x128_turns_group: 58.806, portable_matrix_half_16x64_stream: 58.861, portable_matrix_half_64x64_split: 60.710, hopper_64x192_group: 62.512, hopper_128x128_group: 62.575, portable_matrix_half_64x64_stream: 62.882, portable_matrix_half_16x64: 65.086, portable_matrix_half_128x128_split: 67.046, portable_matrix_half_64x64: 67.730, hopper_128x192_b2_group: 70.800, portable_matrix_half_128x128_stream: 71.083, hopper_128x256_group: 72.413, hopper_128x192_group: 72.751, hopper_128x256_ab2_group: 75.018}
    release: "0.1.0"
    date: 2026-12-30T07:40:52Z
  - problem: matmul m=8192 n=16 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 45.434, hopper_64x64_split_twice: 46.378, hopper_64x64_half: 47.149, hopper_64x128_stream: 47.392, hopper_64x160: 47.991, hopper_64x128_split_half: 48.358, hopper_64x128: 48.842, hopper_64x224: 48.848, hopper_64x128_a2: 49.055, hopper_64x128_sliced: 49.274, hopper_64x96: 53.089, hopper_64x128_turns_group: 56.937, portable_matrix_half_16x64_split: 57.056, portable_matrix_half_64x64_split: 59.045, portable_matrix_half_16x64_stream: 59.148, hopper_64x192_group: 59.786, hopper_128x128_group: 60.463, portable_matrix_half_64x64_stream: 62.016, portable_matrix_half_16x64: 65.103, portable_matrix_half_128x128_split: 66.347, portable_matrix_half_64x64: 66.927, hopper_128x192_b2_group: 68.371, hopper_128x192_group: 68.906, portable_matrix_half_128x128_stream: 68.938, hopper_128x256_group: 70.337, hopper_128x256_ab2_group: 74.507}
    release: "0.1.0"
    date: 2026-12-30T07:40:52Z
  - problem: matmul m=8192 n=32 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 45.843, hopper_64x64_split_twice: 46.906, hopper_64x64_half: 47.587, hopper_64x128: 48.035, hopper_64x128_a2: 48.656, hopper_64x160: 49.030, hopper_64x128_split_half: 49.094, hopper_64x128_stream: 49.581, hopper_64x128_sliced: 50.839, hopper_64x224: 51.720, hopper_64x96: 52.712, hopper_64x128_turns_group: 58.599, portable_matrix_half_16x64_split: 58.696, portable_matrix_half_64x64_split: 60.712, hopper_128x128_group: 60.855, hopper_64x192_group: 62.190, portable_matrix_half_64x64_stream: 63.163, portable_matrix_half_16x64: 65.918, portable_matrix_half_128x128_split: 68.537, portable_matrix_half_64x64: 69.036, hopper_128x256_group: 69.626, hopper_128x192_b2_group: 70.320, hopper_128x192_group: 71.759, portable_matrix_half_128x128_stream: 71.791, hopper_128x256_ab2_group: 75.545, portable_matrix_half_16x64_stream: 75.960}
    release: "0.1.0"
    date: 2026-12-30T07:40:53Z
  - problem: matmul m=8192 n=64 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 45.968, hopper_64x128: 47.411, hopper_64x128_a2: 47.766, hopper_64x64_half: 48.022, hopper_64x64_split_twice: 48.070, hopper_64x160: 48.803, hopper_64x128_stream: 49.158, hopper_64x128_sliced: 50.561, hopper_64x128_split_half: 52.369, hopper_64x96: 52.830, hopper_64x224: 53.175, hopper_64x128_turns_group: 58.678, hopper_128x128_group: 60.819, portable_matrix_half_64x64_split: 61.720, hopper_64x192_group: 62.857, portable_matrix_half_64x64_stream: 65.465, hopper_128x192_group: 68.143, hopper_128x192_b2_group: 68.622, portable_matrix_half_64x64: 69.070, hopper_128x256_group: 70.578, portable_matrix_half_128x128_split: 70.597, portable_matrix_half_128x128_stream: 74.930, hopper_128x256_ab2_group: 76.509}
    release: "0.1.0"
    date: 2026-12-30T07:40:53Z
  - problem: matmul m=8192 n=128 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 48.717, hopper_64x64_twice: 50.378, hopper_64x64_b2: 50.448, hopper_64x128: 50.640, hopper_128x128_split: 51.066, hopper_128x128: 51.363, hopper_128x96: 51.881, hopper_64x128_a2: 52.962, hopper_64x64_turns: 54.675, hopper_64x64: 55.000, hopper_64x160: 55.352, hopper_64x224: 55.508, hopper_128x160: 55.769, hopper_128x160_a2: 56.902, hopper_128x128_sliced: 58.257, hopper_64x128_stream: 59.540, hopper_128x128_group: 61.897, hopper_64x96: 62.177, hopper_64x64_half: 62.340, hopper_64x192_group: 63.044, hopper_64x128_turns_group: 63.441, hopper_128x192: 63.721, hopper_128x192_a2: 65.290, portable_matrix_half_64x64: 72.663, portable_matrix_half_128x128_split: 74.597, portable_matrix_half_64x64_split: 76.616, hopper_128x192_group: 77.730, hopper_128x256_a2: 79.417, hopper_128x256: 80.836, portable_matrix_half_128x128_stream: 81.559, hopper_128x192_b2_group: 82.484, portable_matrix_half_64x64_stream: 90.137}
    release: "0.1.0"
    date: 2026-12-30T07:40:54Z
  - problem: matmul m=8192 n=256 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128_b2
    timings_us: {hopper_128x128_b2: 55.229, hopper_128x128: 56.608, hopper_128x160: 62.522, hopper_128x128_b2_stream: 62.980, hopper_64x128_twice: 65.429, hopper_128x160_a2: 66.075, hopper_128x192_b2_stream: 67.885, hopper_128x192_b2: 68.942, hopper_128x64: 69.608, hopper_128x256_b2_stream: 69.729, hopper_128x128_group: 69.810, hopper_128x192: 70.052, hopper_64x128: 73.100, hopper_128x192_a2: 74.809, hopper_128x224_b2: 75.051, hopper_64x128_turns: 75.583, hopper_64x128_turns_group: 77.824, hopper_64x160: 78.046, hopper_128x192_group: 80.663, hopper_128x96: 80.979, hopper_64x128_a2: 83.422, hopper_128x192_b2_group: 83.469, hopper_128x256_b2: 84.048, hopper_128x256: 84.209, hopper_128x256_a2: 84.795, hopper_64x64_twice: 84.835, hopper_64x96: 89.653, hopper_64x64_turns: 94.477, hopper_128x256_ab2_group: 94.820, hopper_64x64_b2: 94.921, hopper_64x64: 95.507, hopper_128x256_group: 96.798}
    release: "0.1.0"
    date: 2026-12-30T07:40:54Z
  - problem: matmul m=8192 n=512 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 103.104, hopper_128x128_turns: 103.723, hopper_128x256_a2: 104.032, hopper_128x256_b2: 104.043, hopper_128x128: 104.763, hopper_128x128_turns_b2: 105.152, hopper_128x128_b2: 106.764, hopper_128x256_b2_stream: 109.691, hopper_128x256_ab2_group: 109.949, hopper_128x128_b2_stream: 110.678, hopper_128x128_turns_a2: 111.183, hopper_128x256_group: 111.340, hopper_128x128_group: 111.755, hopper_128x192_b2_stream: 114.896, hopper_128x96: 115.793, hopper_256x160_a2: 118.317, hopper_128x160_turns_b2: 120.000, hopper_128x160_turns: 120.370, hopper_128x160: 120.381, hopper_128x160_a2: 126.472, hopper_64x128_twice: 127.414, hopper_128x160_turns_a2: 128.951, hopper_64x192_group: 128.996, hopper_128x64: 133.842, hopper_64x128_turns: 142.131, hopper_128x192: 144.273, hopper_128x192_b2: 144.801, hopper_64x160: 145.608, hopper_64x224: 146.102, hopper_128x192_a2: 147.123, hopper_64x128: 147.156, hopper_128x192_b2_group: 158.351}
    release: "0.1.0"
    date: 2026-12-30T07:40:54Z
  - problem: matmul m=8192 n=1024 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 205.664, hopper_128x128_turns_b2: 206.464, hopper_128x256_a2: 207.472, hopper_128x128: 208.832, hopper_128x128_b2: 209.808, hopper_128x256_ab2_group: 217.307, hopper_128x128_turns_a2: 217.519, hopper_128x256_group: 218.016, hopper_128x256: 219.585, hopper_128x256_b2_stream: 219.673, hopper_128x128_b2_stream: 219.832, hopper_128x256_b2: 219.885, hopper_128x192_b2_stream: 225.940, hopper_128x192: 226.081, hopper_128x192_b2: 228.447, hopper_128x192_a2: 233.885, hopper_128x96: 240.187, hopper_128x192_b2_group: 242.059, hopper_128x192_group: 242.253, hopper_128x128_group: 251.292, hopper_256x160_a2: 251.451, hopper_128x160_turns: 254.964, hopper_128x160_turns_b2: 255.211, hopper_128x160: 256.923, hopper_128x160_turns_a2: 262.591, hopper_128x160_a2: 266.439, hopper_64x224: 266.880, hopper_128x224_b2: 267.022, hopper_64x192_group: 276.043, hopper_64x128_twice: 276.061, hopper_64x160: 312.340, hopper_64x128_turns: 342.547}
    release: "0.1.0"
    date: 2026-12-30T07:40:55Z
  - problem: matmul m=8192 n=2048 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 414.400, hopper_128x256_a2: 417.136, hopper_128x128_b2: 420.624, hopper_128x256_group: 421.216, hopper_128x256_ab2_group: 421.344, hopper_128x256_b2: 427.829, hopper_128x192_b2_stream: 430.117, hopper_128x128_b2_stream: 430.891, hopper_128x224_b2: 430.992, hopper_128x256_b2_stream: 431.552, hopper_128x128_turns_b2: 431.867, hopper_128x128_turns_a2: 433.078, hopper_128x160_turns: 434.693, hopper_128x160_turns_b2: 435.567, hopper_128x160_turns_a2: 437.822, hopper_128x160_a2: 444.012, hopper_128x160: 446.637, hopper_128x192_a2: 451.919, hopper_128x192_b2: 452.760, hopper_128x192: 453.467, hopper_128x128: 456.427, hopper_128x192_group: 461.070, hopper_128x192_b2_group: 462.450, hopper_64x224: 466.622, hopper_128x128_turns: 478.633, hopper_256x160_a2: 491.889, hopper_128x96: 497.912, hopper_64x192_group: 500.536, hopper_128x128_group: 506.962, hopper_64x128_twice: 611.732, hopper_64x160: 635.351, hopper_64x128_turns: 680.570}
    release: "0.1.0"
    date: 2026-12-30T07:40:55Z
  - problem: matmul m=6144 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 11.026, hopper_64x64_split_twice: 11.559, hopper_64x64: 11.656, hopper_64x128_split_half: 11.662, hopper_64x96: 12.908, hopper_64x128_stream: 14.379, hopper_64x128_a2: 14.539, hopper_64x128: 14.736, hopper_narrow_16x64: 14.909, hopper_narrow_8x64: 15.160, hopper_narrow_32x128: 15.401, hopper_narrow_32x64: 16.521, hopper_64x128_sliced: 17.281, hopper_64x160: 17.716, hopper_narrow_64x128: 18.224, hopper_64x224: 18.960, hopper_128x128_group: 23.950, hopper_narrow_128x128: 24.950, hopper_64x128_turns_group: 25.179, hopper_128x192_b2_group: 30.814, hopper_128x192_group: 31.719, hopper_64x192_group: 31.846}
    release: "0.1.0"
    date: 2026-12-30T07:40:55Z
  - problem: matmul m=6144 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x128_split_half
    timings_us: {hopper_64x128_split_half: 11.733, hopper_64x64_split_twice: 11.879, hopper_64x64: 11.879, hopper_64x64_half: 11.913, hopper_64x96: 12.287, hopper_64x128_a2: 13.093, hopper_64x128: 13.332, hopper_64x128_stream: 13.958, hopper_narrow_16x64: 14.612, hopper_64x160: 14.957, hopper_narrow_32x128: 15.480, hopper_narrow_32x64: 16.972, hopper_64x128_sliced: 17.166, hopper_narrow_64x128: 18.098, hopper_64x224: 18.217, hopper_narrow_8x64: 22.237, hopper_64x128_turns_group: 24.879, hopper_128x128_group: 25.230, hopper_narrow_128x128: 25.700, hopper_64x192_group: 30.402, hopper_128x192_b2_group: 31.852, hopper_128x192_group: 32.011}
    release: "0.1.0"
    date: 2026-12-30T07:40:56Z
  - problem: matmul m=6144 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 11.995, hopper_64x64_half: 12.259, hopper_64x96: 13.215, hopper_64x64_split_twice: 13.310, hopper_64x128_split_half: 13.588, hopper_64x128: 13.727, hopper_64x128_a2: 13.753, hopper_64x160: 15.221, hopper_64x128_stream: 15.485, hopper_64x128_sliced: 17.028, hopper_64x224: 18.493, hopper_narrow_64x128: 19.306, hopper_narrow_128x128: 23.811, hopper_narrow_32x64: 24.604, hopper_narrow_32x128: 24.748, hopper_64x128_turns_group: 25.187, hopper_128x128_group: 25.923, hopper_128x192_b2_group: 31.019, hopper_64x192_group: 31.360, hopper_128x192_group: 31.431, hopper_128x256_ab2_group: 34.308, hopper_128x256_group: 34.749}
    release: "0.1.0"
    date: 2026-12-30T07:40:56Z
  - problem: matmul m=6144 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 13.175, hopper_64x64_twice: 13.370, hopper_64x96: 14.330, hopper_128x96: 14.390, hopper_64x64_turns: 14.564, hopper_64x128: 14.585, hopper_64x64_b2: 14.821, hopper_64x128_a2: 15.140, hopper_64x64: 15.459, hopper_128x128: 15.468, hopper_128x128_split: 16.097, hopper_64x160: 16.325, hopper_64x64_half: 17.291, hopper_128x160_a2: 17.760, hopper_128x160: 18.132, hopper_64x224: 19.063, hopper_64x128_stream: 19.089, hopper_128x128_sliced: 19.226, hopper_128x192: 19.273, hopper_128x192_a2: 19.704, hopper_128x256: 23.222, hopper_128x256_a2: 23.720, hopper_narrow_128x128: 24.645, hopper_64x128_turns_group: 27.241, hopper_128x128_group: 28.073, hopper_narrow_64x128: 29.566, hopper_64x192_group: 31.056, hopper_128x192_group: 33.037, hopper_128x192_b2_group: 33.354, hopper_128x256_group: 38.751, hopper_128x256_ab2_group: 39.466}
    release: "0.1.0"
    date: 2026-12-30T07:40:56Z
  - problem: matmul m=6144 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x192
    timings_us: {hopper_128x192: 22.908, hopper_128x192_b2: 22.853, hopper_128x192_b2_stream: 23.035, hopper_128x192_a2: 23.531, hopper_128x224_b2: 24.574, hopper_128x96: 25.051, hopper_128x256: 26.237, hopper_128x256_b2: 26.316, hopper_128x256_a2: 26.941, hopper_128x128_b2: 27.701, hopper_128x128: 28.125, hopper_128x64: 28.196, hopper_64x128_twice: 28.537, hopper_128x128_b2_stream: 29.075, hopper_64x64_twice: 30.762, hopper_128x256_b2_stream: 31.569, hopper_64x128_turns: 33.538, hopper_128x160: 34.274, hopper_128x160_a2: 34.959, hopper_64x128: 35.483, hopper_128x192_b2_group: 36.764, hopper_64x224: 36.764, hopper_128x192_group: 36.775, hopper_64x128_a2: 36.861, hopper_64x64: 36.893, hopper_64x128_turns_group: 38.755, hopper_64x64_turns: 39.161, hopper_64x64_b2: 39.422, hopper_64x96: 39.706, hopper_64x128_stream: 39.760, hopper_128x256_group: 40.739, hopper_128x256_ab2_group: 40.901}
    release: "0.1.0"
    date: 2026-12-30T07:40:57Z
  - problem: matmul m=6144 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 83.445, hopper_128x256: 83.296, hopper_128x256_a2: 84.229, hopper_128x192: 86.699, hopper_128x192_a2: 86.912, hopper_128x192_b2: 87.189, hopper_128x128: 88.955, hopper_128x256_b2_stream: 91.029, hopper_128x192_b2_stream: 91.419, hopper_128x128_b2: 91.728, hopper_128x128_b2_stream: 93.367, hopper_128x160: 94.673, hopper_128x160_a2: 95.303, hopper_128x224_b2: 97.652, hopper_128x96: 98.603, hopper_128x256_ab2_group: 99.188, hopper_64x128_twice: 101.250, hopper_128x256_group: 102.305, hopper_128x192_b2_group: 107.163, hopper_128x192_group: 107.335, hopper_128x128_group: 108.424, hopper_64x128_turns_group: 118.542, hopper_64x224: 130.619, hopper_64x128_turns: 131.788, hopper_128x64: 133.851, hopper_64x128: 141.288, hopper_64x128_stream: 142.090, hopper_64x128_a2: 143.018, hopper_64x160: 146.375, hopper_64x192_group: 156.047, hopper_64x96: 158.694, hopper_64x64_b2: 162.292}
    release: "0.1.0"
    date: 2026-12-30T07:40:57Z
  - problem: matmul m=4096 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 7.821, hopper_64x64_half: 8.611, hopper_64x64_split_twice: 8.683, hopper_64x128_split_half: 8.827, hopper_64x64: 8.998, hopper_64x64_split: 9.054, hopper_64x128_stream: 10.864, hopper_narrow_8x64: 11.513, hopper_64x96: 11.614, hopper_64x128_a2: 12.645, hopper_64x64_sliced: 12.651, hopper_64x128_sliced: 12.869, hopper_64x128: 12.894, hopper_narrow_64x128: 14.951, hopper_64x160: 15.142, hopper_narrow_32x128: 15.249, hopper_narrow_16x64: 15.759, hopper_narrow_32x64: 17.681, hopper_64x224: 18.667, hopper_narrow_128x128: 19.868, hopper_128x128_group: 24.303, hopper_64x128_turns_group: 25.011}
    release: "0.1.0"
    date: 2026-12-30T07:40:57Z
  - problem: matmul m=4096 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 7.983, hopper_64x64_split_twice: 8.517, hopper_64x64_half: 8.785, hopper_64x64_split: 8.933, hopper_64x64: 9.012, hopper_64x128_split_half: 9.020, hopper_64x128_stream: 10.646, hopper_64x96: 10.897, hopper_64x128_a2: 12.345, hopper_narrow_32x128: 12.404, hopper_64x128: 12.407, hopper_narrow_32x64: 12.621, hopper_64x64_sliced: 14.046, hopper_64x128_sliced: 14.047, hopper_narrow_64x128: 14.625, hopper_narrow_16x64: 14.708, hopper_64x160: 14.979, hopper_64x224: 18.174, hopper_narrow_128x128: 20.201, hopper_narrow_8x64: 23.046, hopper_128x128_group: 24.014, hopper_64x128_turns_group: 24.923}
    release: "0.1.0"
    date: 2026-12-30T07:40:58Z
  - problem: matmul m=4096 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 9.342, hopper_64x64_split_half: 9.517, hopper_64x64_split_twice: 9.861, hopper_64x64_half: 10.021, hopper_64x64_split: 10.135, hopper_64x128_split_half: 10.588, hopper_64x96: 11.191, hopper_64x128_stream: 11.644, hopper_64x128_a2: 12.210, hopper_64x128: 12.347, hopper_64x64_sliced: 13.493, hopper_64x128_sliced: 14.018, hopper_64x160: 14.647, hopper_narrow_64x128: 16.109, hopper_64x224: 18.016, hopper_narrow_128x128: 19.857, hopper_64x128_turns_group: 24.056, hopper_narrow_32x128: 24.197, hopper_narrow_32x64: 24.621, hopper_128x128_group: 24.820}
    release: "0.1.0"
    date: 2026-12-30T07:40:58Z
  - problem: matmul m=4096 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 10.043, hopper_64x64: 10.489, hopper_128x64: 10.908, hopper_128x64_split: 11.491, hopper_64x64_half: 11.647, hopper_64x96: 11.974, hopper_64x64_split_twice: 12.310, hopper_128x96: 12.969, hopper_64x128: 12.971, hopper_128x128_split: 12.987, hopper_64x128_a2: 13.268, hopper_64x128_split_half: 13.402, hopper_64x128_stream: 13.409, hopper_128x128: 14.167, hopper_64x160: 15.296, hopper_64x128_sliced: 15.502, hopper_128x128_sliced: 15.619, hopper_128x160: 17.403, hopper_128x160_a2: 17.583, hopper_64x224: 18.908, hopper_128x192: 19.143, hopper_128x192_a2: 19.398, hopper_narrow_64x128: 20.643, hopper_narrow_128x128: 20.929, hopper_128x256_a2: 23.603, hopper_128x256: 23.677, hopper_64x128_turns_group: 23.713, hopper_128x128_group: 28.326, hopper_64x192_group: 31.582, hopper_128x192_group: 36.245, hopper_128x192_b2_group: 36.332}
    release: "0.1.0"
    date: 2026-12-30T07:40:58Z
  - problem: matmul m=4096 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128_b2
    timings_us: {hopper_128x128_b2: 16.727, hopper_128x128: 16.646, hopper_128x128_b2_stream: 16.748, hopper_64x128_twice: 18.607, hopper_128x160: 18.671, hopper_128x64: 19.216, hopper_128x160_a2: 19.323, hopper_128x192: 20.408, hopper_128x192_a2: 21.009, hopper_128x192_b2: 21.011, hopper_64x64_twice: 22.029, hopper_128x96: 23.181, hopper_64x128_turns: 23.361, hopper_128x224_b2: 23.428, hopper_128x256: 23.912, hopper_128x256_b2_stream: 24.234, hopper_128x192_b2_stream: 24.478, hopper_64x128: 24.614, hopper_128x256_a2: 24.660, hopper_128x256_b2: 24.770, hopper_64x64_turns: 24.855, hopper_64x64: 25.104, hopper_64x128_a2: 25.365, hopper_64x64_b2: 27.709, hopper_128x128_group: 27.790, hopper_64x128_stream: 27.920, hopper_64x160: 29.136, hopper_64x96: 29.403, hopper_64x128_turns_group: 29.667, hopper_64x64_half: 30.296, hopper_128x192_group: 35.328, hopper_64x224: 35.491}
    release: "0.1.0"
    date: 2026-12-30T07:40:59Z
  - problem: matmul m=4096 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 55.162, hopper_128x256_b2: 55.149, hopper_128x256_a2: 55.549, hopper_128x128: 58.637, hopper_128x128_b2: 59.440, hopper_128x256_b2_stream: 61.223, hopper_128x128_b2_stream: 61.416, hopper_128x192_b2: 61.850, hopper_128x192_a2: 62.003, hopper_128x192: 62.563, hopper_128x192_b2_stream: 64.043, hopper_128x256_ab2_group: 69.362, hopper_128x96: 69.868, hopper_128x224_b2: 69.955, hopper_64x128_twice: 70.235, hopper_128x160: 70.781, hopper_128x160_a2: 71.201, hopper_128x256_group: 71.515, hopper_128x128_group: 75.661, hopper_128x192_b2_group: 78.907, hopper_128x192_group: 79.473, hopper_64x128_turns_group: 81.840, hopper_64x128_turns: 85.966, hopper_128x64: 86.206, hopper_64x224: 90.491, hopper_64x128: 92.151, hopper_64x128_a2: 92.151, hopper_64x128_stream: 94.604, hopper_64x64: 98.557, hopper_64x160: 98.703, hopper_64x96: 106.349, hopper_64x64_b2: 106.515}
    release: "0.1.0"
    date: 2026-12-30T07:40:59Z
  - problem: matmul m=28672 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_twice
    timings_us: {hopper_64x64_twice: 41.190, hopper_64x64_turns: 41.514, hopper_64x64: 41.888, hopper_64x128_a2: 42.090, hopper_64x128_turns: 42.195, hopper_64x128: 42.304, hopper_64x224: 42.520, hopper_64x128_twice: 43.376, hopper_64x128_stream: 44.151, hopper_64x96: 44.932, hopper_64x64_half: 45.109, hopper_64x160: 45.617, hopper_narrow_32x128: 49.108, hopper_narrow_16x64: 51.095, hopper_narrow_8x64: 51.456, hopper_128x128_group: 52.764, hopper_64x128_turns_group: 53.684, hopper_128x256_ab2_group: 55.544, hopper_128x256_group: 57.270, hopper_narrow_32x64: 60.888, hopper_narrow_64x128: 61.644, hopper_64x192_group: 65.585, hopper_128x192_group: 66.353, hopper_128x192_b2_group: 66.632, hopper_narrow_128x128: 84.081}
    release: "0.1.0"
    date: 2026-12-30T07:40:59Z
  - problem: matmul m=28672 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 41.443, hopper_64x64: 41.925, hopper_64x64_twice: 42.029, hopper_64x128_a2: 42.043, hopper_64x224: 42.061, hopper_64x128: 42.099, hopper_64x128_turns: 42.651, hopper_64x128_twice: 43.864, hopper_64x64_half: 44.171, hopper_64x128_stream: 44.360, hopper_64x96: 45.335, hopper_64x160: 46.246, hopper_narrow_32x128: 50.353, hopper_narrow_16x64: 50.736, hopper_narrow_32x64: 50.779, hopper_64x128_turns_group: 51.658, hopper_128x128_group: 53.172, hopper_128x256_ab2_group: 56.115, hopper_128x256_group: 59.150, hopper_narrow_64x128: 60.233, hopper_64x192_group: 65.559, hopper_128x192_group: 66.022, hopper_128x192_b2_group: 69.720, hopper_narrow_8x64: 70.119, hopper_narrow_128x128: 77.465}
    release: "0.1.0"
    date: 2026-12-30T07:41:00Z
  - problem: matmul m=28672 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x224
    timings_us: {hopper_64x224: 42.523, hopper_64x64_turns: 43.101, hopper_64x128_a2: 43.296, hopper_64x128: 43.440, hopper_64x64_twice: 43.568, hopper_64x64: 43.648, hopper_64x128_turns: 44.387, hopper_64x128_twice: 44.901, hopper_64x64_half: 45.507, hopper_64x128_stream: 45.758, hopper_64x96: 46.714, hopper_64x160: 48.014, hopper_64x128_turns_group: 55.535, hopper_128x128_group: 56.179, hopper_128x256_ab2_group: 57.189, hopper_128x256_group: 58.320, hopper_narrow_64x128: 60.374, hopper_128x192_group: 67.545, hopper_64x192_group: 67.856, hopper_128x192_b2_group: 69.981, hopper_narrow_128x128: 79.451, hopper_narrow_32x64: 79.653, hopper_narrow_32x128: 81.718}
    release: "0.1.0"
    date: 2026-12-30T07:41:00Z
  - problem: matmul m=28672 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 46.000, hopper_128x64: 47.523, hopper_64x64_b2: 47.645, hopper_64x128_twice: 47.747, hopper_128x256: 47.997, hopper_128x256_a2: 48.609, hopper_64x64_turns: 49.226, hopper_64x64_twice: 49.423, hopper_64x224: 49.446, hopper_128x96: 50.381, hopper_128x160_a2: 50.433, hopper_128x160: 50.928, hopper_64x64: 51.156, hopper_64x160: 51.632, hopper_64x128_turns: 52.049, hopper_64x96: 52.837, hopper_64x128: 54.036, hopper_64x128_a2: 55.638, hopper_128x192: 56.081, hopper_128x192_a2: 56.413, hopper_128x128_group: 57.188, hopper_64x128_stream: 57.416, hopper_128x256_ab2_group: 57.638, hopper_128x256_group: 58.517, hopper_64x64_half: 59.755, hopper_64x128_turns_group: 60.934, hopper_128x192_group: 70.152, hopper_narrow_128x128: 72.445, hopper_64x192_group: 74.256, hopper_128x192_b2_group: 77.076, hopper_narrow_64x128: 106.143}
    release: "0.1.0"
    date: 2026-12-30T07:41:01Z
  - problem: matmul m=28672 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x224_b2
    timings_us: {hopper_128x224_b2: 104.981, hopper_128x128: 108.085, hopper_128x128_b2: 109.899, hopper_128x128_b2_stream: 111.435, hopper_128x192: 112.944, hopper_128x192_b2: 113.408, hopper_128x256_b2: 114.093, hopper_128x256_b2_stream: 114.234, hopper_128x256: 114.234, hopper_128x192_b2_stream: 114.375, hopper_64x128_twice: 114.599, hopper_128x192_a2: 116.530, hopper_128x160: 117.308, hopper_128x256_a2: 117.743, hopper_128x160_a2: 119.922, hopper_128x96: 126.965, hopper_128x128_group: 126.988, hopper_128x192_group: 132.935, hopper_128x192_b2_group: 132.947, hopper_128x256_ab2_group: 134.325, hopper_128x256_group: 137.340, hopper_128x64: 141.650, hopper_64x128_turns_group: 146.632, hopper_64x224: 152.838, hopper_64x128_turns: 156.771, hopper_64x64_turns: 166.146, hopper_64x160: 166.440, hopper_64x128: 170.079, hopper_64x128_stream: 170.574, hopper_64x128_a2: 172.670, hopper_64x64: 180.431, hopper_64x64_b2: 187.626}
    release: "0.1.0"
    date: 2026-12-30T07:41:01Z
  - problem: matmul m=28672 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256_b2_stream
    timings_us: {hopper_128x256_b2_stream: 409.600, hopper_128x256_b2: 404.192, hopper_128x256: 404.640, hopper_128x256_a2: 412.256, hopper_128x192: 416.377, hopper_128x128_b2: 417.491, hopper_128x192_a2: 417.630, hopper_128x128: 424.140, hopper_128x224_b2: 426.541, hopper_128x192_b2_stream: 430.912, hopper_128x128_b2_stream: 431.424, hopper_128x192_b2: 433.851, hopper_128x160: 435.905, hopper_128x160_a2: 436.497, hopper_128x256_group: 449.933, hopper_128x256_ab2_group: 452.926, hopper_128x128_group: 460.097, hopper_128x192_b2_group: 466.467, hopper_128x192_group: 466.536, hopper_128x96: 518.366, hopper_64x128_turns_group: 529.539, hopper_64x128_twice: 602.045, hopper_64x224: 649.141, hopper_64x128_turns: 655.058, hopper_128x64: 667.311, hopper_64x128_a2: 675.978, hopper_64x128_stream: 682.522, hopper_64x128: 684.819, hopper_64x160: 713.640, hopper_64x192_group: 744.028, hopper_64x64_b2: 747.753, hopper_64x96: 770.100}
    release: "0.1.0"
    date: 2026-12-30T07:41:01Z
  - problem: matmul m=4096 n=1 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 22.684, hopper_64x64_half: 23.028, hopper_64x64_split_twice: 23.368, hopper_64x64_split_half: 23.458, hopper_64x128_stream: 24.570, hopper_64x128_split_half: 24.992, hopper_64x64: 25.162, hopper_64x128_sliced: 26.361, hopper_64x64_sliced: 26.541, hopper_narrow_64x128: 33.259, hopper_64x96: 36.170, hopper_64x128_a2: 37.884, hopper_64x128: 37.936, hopper_64x128_turns_group: 39.159, hopper_narrow_128x128: 39.478, hopper_narrow_32x128: 40.393, hopper_128x128_group: 42.377, hopper_narrow_16x64: 44.024, hopper_narrow_8x64: 44.234, hopper_64x160: 46.766, hopper_narrow_32x64: 47.550}
    release: "0.1.0"
    date: 2026-12-30T07:41:02Z
  - problem: matmul m=4096 n=16 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 22.662, hopper_64x64_split_twice: 23.436, hopper_64x64_split_half: 23.498, hopper_64x64_half: 23.832, hopper_64x64: 24.524, hopper_64x128_split_half: 24.586, hopper_64x128_stream: 24.932, hopper_64x64_sliced: 27.103, hopper_64x128_sliced: 28.480, hopper_64x96: 30.237, hopper_narrow_64x128: 33.886, hopper_64x128_a2: 35.789, hopper_64x128: 35.967, hopper_narrow_16x64: 38.113, hopper_narrow_128x128: 40.292, hopper_narrow_32x64: 40.798, hopper_64x128_turns_group: 42.094, hopper_128x128_group: 42.098, hopper_64x160: 43.945, hopper_narrow_32x128: 49.209, hopper_narrow_8x64: 62.957}
    release: "0.1.0"
    date: 2026-12-30T07:41:02Z
  - problem: matmul m=4096 n=64 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 23.294, hopper_64x64_split_half: 23.544, hopper_64x64: 23.602, hopper_64x64_split_twice: 23.922, hopper_64x128_stream: 25.728, hopper_64x64_half: 25.974, hopper_64x64_sliced: 26.154, hopper_64x128_split_half: 26.298, hopper_64x128_sliced: 28.341, hopper_64x96: 30.657, hopper_64x128: 35.526, hopper_64x128_a2: 35.723, hopper_narrow_64x128: 38.183, hopper_64x128_turns_group: 42.115, hopper_128x128_group: 43.161, hopper_narrow_32x128: 43.494, hopper_64x160: 43.969, hopper_narrow_128x128: 44.524, hopper_narrow_32x64: 50.719, hopper_64x224: 55.628, hopper_128x192_group: 66.387, hopper_64x192_group: 66.745, hopper_128x192_b2_group: 66.846}
    release: "0.1.0"
    date: 2026-12-30T07:41:02Z
  - problem: matmul m=4096 n=128 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 24.326, hopper_128x64_split: 24.978, hopper_64x64: 26.892, hopper_128x128_split: 27.107, hopper_128x64: 27.560, hopper_128x128_sliced: 30.117, hopper_64x64_half: 30.521, hopper_64x64_split_twice: 30.533, hopper_64x128_split_half: 32.283, hopper_64x128_sliced: 32.422, hopper_64x96: 32.454, hopper_128x96: 34.624, hopper_64x128_stream: 35.052, hopper_64x128_a2: 37.740, hopper_64x128: 38.164, hopper_128x128: 40.530, hopper_64x128_turns_group: 43.495, hopper_64x160: 45.388, hopper_narrow_128x128: 50.947, hopper_128x160: 50.992, hopper_128x160_a2: 51.616, hopper_128x128_group: 54.218, hopper_narrow_64x128: 54.810, hopper_64x224: 56.922, hopper_128x192: 57.477, hopper_128x192_a2: 57.791, hopper_64x192_group: 68.596, hopper_128x192_group: 75.554, hopper_128x192_b2_group: 77.308}
    release: "0.1.0"
    date: 2026-12-30T07:41:03Z
  - problem: matmul m=4096 n=512 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 49.120, hopper_128x128_b2: 49.888, hopper_64x128_twice: 56.202, hopper_128x160: 57.891, hopper_128x128_b2_stream: 58.652, hopper_128x160_a2: 60.610, hopper_128x128_group: 61.189, hopper_128x256_b2_stream: 61.458, hopper_128x192: 64.661, hopper_128x192_b2: 64.937, hopper_128x64: 65.098, hopper_128x192_b2_stream: 65.664, hopper_128x192_a2: 65.838, hopper_128x224_b2: 72.251, hopper_64x128_turns_group: 72.924, hopper_128x96: 74.869, hopper_64x128: 77.379, hopper_128x256: 77.998, hopper_128x256_b2: 78.604, hopper_64x128_turns: 78.772, hopper_128x256_a2: 78.806, hopper_64x128_a2: 79.129, hopper_128x192_group: 83.382, hopper_128x192_b2_group: 83.826, hopper_64x64_twice: 84.021, hopper_64x64: 89.552, hopper_64x64_b2: 92.675, hopper_64x128_stream: 92.749, hopper_64x96: 92.863, hopper_64x160: 93.448, hopper_64x64_turns: 93.677, hopper_128x256_ab2_group: 97.123}
    release: "0.1.0"
    date: 2026-12-30T07:41:03Z
  - problem: matmul m=4096 n=2048 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 191.880, hopper_128x256_a2: 192.928, hopper_128x256_b2: 193.648, hopper_128x256_b2_stream: 202.656, hopper_128x128: 204.912, hopper_128x128_b2: 210.785, hopper_128x128_b2_stream: 211.529, hopper_128x192_b2_stream: 213.488, hopper_128x192: 216.985, hopper_128x192_a2: 217.233, hopper_128x192_b2: 217.428, hopper_128x256_group: 218.970, hopper_128x128_group: 222.654, hopper_128x256_ab2_group: 231.920, hopper_128x192_b2_group: 244.197, hopper_128x96: 245.650, hopper_128x192_group: 247.864, hopper_128x160: 250.097, hopper_128x224_b2: 250.291, hopper_128x160_a2: 254.561, hopper_64x128_turns_group: 272.560, hopper_64x128_twice: 301.845, hopper_128x64: 327.002, hopper_64x128_turns: 336.745, hopper_64x224: 340.856, hopper_64x128_a2: 344.948, hopper_64x128_stream: 345.851, hopper_64x128: 346.117, hopper_64x160: 373.276, hopper_64x64_b2: 392.214, hopper_64x96: 393.082, hopper_64x192_group: 401.852}
    release: "0.1.0"
    date: 2026-12-30T07:41:03Z
  - problem: matmul m=512 n=512 k=512 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.869, hopper_64x64_b2: 4.179, hopper_128x64: 4.359, hopper_64x96: 4.393, hopper_64x64_half: 4.396, hopper_64x128: 4.494, hopper_64x160: 4.792, hopper_128x96: 4.806, hopper_64x128_a2: 4.826, hopper_64x64_split_half: 5.037, hopper_128x128: 5.088, hopper_64x64_split_twice: 5.107, hopper_64x64_split: 5.487, hopper_64x224: 5.526, hopper_128x128_b2: 5.559, hopper_128x64_split: 5.713, hopper_128x160: 5.799, hopper_64x128_stream: 5.807, hopper_64x128_split_half: 5.868, hopper_128x128_split: 6.179, hopper_128x160_a2: 6.317, hopper_128x192_b2: 6.456, hopper_128x192_a2: 6.502, hopper_128x192: 6.672, hopper_128x224_b2: 7.167, hopper_128x128_sliced: 7.220, hopper_64x64_sliced: 7.280, hopper_128x256: 7.489, hopper_128x128_b2_stream: 7.628, portable_matrix_half_16x64: 7.659, hopper_64x128_sliced: 7.688, hopper_128x256_b2: 7.748}
    release: "0.1.0"
    date: 2026-12-30T07:41:04Z
  - problem: matmul m=512 n=512 k=512 type=f16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.894, hopper_128x64: 4.476, hopper_64x128: 4.512, hopper_64x64_half: 4.569, hopper_64x128_a2: 4.703, hopper_64x96: 4.948, hopper_64x64_split_half: 5.088, hopper_128x96: 5.181, hopper_128x128: 5.263, hopper_64x64_split_twice: 5.309, hopper_64x160: 5.525, hopper_64x64_split: 5.552, hopper_128x128_b2: 5.642, hopper_128x64_split: 5.660, hopper_64x128_split_half: 5.982, hopper_64x128_stream: 6.143, hopper_64x224: 6.224, hopper_128x160: 6.248, hopper_128x192: 6.499, hopper_128x128_split: 6.662, hopper_128x160_a2: 6.686, hopper_128x192_a2: 6.884, hopper_128x224_b2: 7.682, hopper_64x64_sliced: 7.687, hopper_128x256_b2: 7.929, hopper_128x128_b2_stream: 8.025, hopper_128x128_sliced: 8.045, hopper_128x256: 8.051, hopper_128x256_a2: 8.189, portable_matrix_half_16x64: 8.252, hopper_64x128_sliced: 8.357, hopper_128x128_b2_sliced: 8.593}
    release: "0.1.0"
    date: 2026-12-30T07:41:04Z
  - problem: matmul m=512 n=512 k=512 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.617, hopper_64x64_b2: 3.793, hopper_64x64_half: 3.796, hopper_128x64: 3.901, hopper_64x128: 4.089, hopper_64x96: 4.197, hopper_64x128_a2: 4.437, hopper_128x96: 4.438, hopper_64x64_split_twice: 4.518, hopper_64x64_split_half: 4.639, hopper_128x128: 4.746, hopper_128x64_split: 4.827, hopper_64x64_split: 4.871, hopper_64x160: 4.878, hopper_128x128_b2: 5.118, hopper_64x224: 5.271, hopper_128x160: 5.273, hopper_128x160_a2: 5.435, hopper_64x128_split_half: 5.652, hopper_128x192: 5.717, hopper_128x192_a2: 5.772, hopper_128x192_b2: 5.812, hopper_128x224_b2: 6.406, hopper_128x256: 6.570, hopper_128x256_b2: 6.583, hopper_128x256_a2: 6.746, hopper_128x128_split: 6.834, hopper_64x64_sliced: 7.397, hopper_128x128_sliced: 7.469, hopper_64x128_sliced: 7.489, hopper_128x128_b2_sliced: 7.856}
    release: "0.1.0"
    date: 2026-12-30T07:41:04Z
  - problem: matmul m=512 n=512 k=512 type=f32
    chosen: hopper_wide_f32_32x64
    timings_us: {hopper_wide_f32_32x64: 11.378, hopper_wide_f32_64x64: 12.255, hopper_wide_unfused: 13.735, hopper_wide_f32_128x64: 16.220, hopper_wide_f32_128x128: 16.442, hopper_wide_f32_128x256: 20.360, hopper_wide_f32_128x128_stream: 20.436, portable_matmul_64x64: 38.165}
    release: "0.1.0"
    date: 2026-12-30T07:41:04Z
  - problem: matmul m=512 n=512 k=512 type=f64
    chosen: hopper_wide_f64_64x64
    timings_us: {hopper_wide_f64_64x64: 11.999, hopper_wide_f64_32x64: 12.694, hopper_wide_f64_64x64_stream: 13.255, hopper_wide_f64_64x64_resident: 14.838, hopper_wide_f64_128x64: 15.231, hopper_wide_f64_64x96_stream: 16.113, hopper_wide_f64_128x128: 16.327, hopper_wide_f64_128x64_stream: 17.229, hopper_wide_unfused: 18.212, hopper_wide_f64_64x96_resident: 19.235, hopper_wide_f64_128x64_resident: 22.502, hopper_wide_f64_128x128_stream: 25.026}
    release: "0.1.0"
    date: 2026-12-30T07:41:05Z
  - problem: matmul m=1024 n=1024 k=1024 type=bf16 trans_a=T
    chosen: hopper_64x128
    timings_us: {hopper_64x128: 7.331, hopper_128x64: 7.316, hopper_64x128_stream: 7.386, hopper_128x96: 7.397, hopper_64x128_a2: 7.443, hopper_128x128: 7.758, hopper_64x64_twice: 8.167, hopper_128x128_b2: 8.242, hopper_64x160: 8.513, hopper_128x160: 9.109, hopper_64x224: 9.225, hopper_64x64_turns: 9.332, hopper_128x160_a2: 9.924, hopper_128x192: 10.134, hopper_128x128_split: 10.324, hopper_64x96: 10.359, hopper_64x64: 10.545, hopper_64x64_half: 10.618, hopper_128x128_b2_stream: 10.679, hopper_128x192_a2: 10.771, hopper_128x192_b2: 10.889, hopper_64x64_b2: 11.695, hopper_128x224_b2: 11.780, hopper_128x256: 12.433, hopper_128x256_a2: 12.853, hopper_128x256_b2: 12.901, hopper_128x128_sliced: 13.267, portable_matrix_half_64x64: 13.865, hopper_128x128_b2_sliced: 14.038, hopper_128x192_b2_stream: 16.140, hopper_256x160_a2: 16.357, hopper_128x256_b2_stream: 17.209}
    release: "0.1.0"
    date: 2026-12-30T07:41:05Z
  - problem: matmul m=1024 n=1024 k=1024 type=f16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 7.290, hopper_64x128: 7.417, hopper_64x128_a2: 7.473, hopper_64x128_stream: 7.482, hopper_128x128: 7.857, hopper_64x64_twice: 7.890, hopper_128x128_b2: 8.306, hopper_64x64_turns: 9.078, hopper_128x96: 9.272, hopper_128x160: 9.506, hopper_64x64_half: 10.150, hopper_64x160: 10.224, hopper_128x192: 10.243, hopper_64x64: 10.365, hopper_128x128_b2_stream: 10.570, hopper_128x128_split: 10.920, hopper_128x160_a2: 10.920, hopper_128x192_a2: 11.011, hopper_64x224: 11.644, hopper_64x96: 11.894, hopper_128x224_b2: 12.303, hopper_128x256: 12.881, hopper_128x256_b2: 12.966, hopper_128x256_a2: 12.983, hopper_128x128_b2_sliced: 13.844, hopper_128x128_sliced: 13.925, portable_matrix_half_64x64: 14.257, hopper_128x256_b2_stream: 17.047, hopper_256x160_a2: 17.491, hopper_64x128_turns_group: 19.798, hopper_128x128_group: 19.856, hopper_128x192_group: 22.107}
    release: "0.1.0"
    date: 2026-12-30T07:41:05Z
  - problem: matmul m=1024 n=1024 k=1024 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 5.899, hopper_128x96: 5.901, hopper_64x64_twice: 5.975, hopper_128x128: 6.099, hopper_64x64_turns: 6.344, hopper_128x128_b2: 6.493, hopper_64x128: 6.871, hopper_64x128_stream: 6.940, hopper_64x128_a2: 6.984, hopper_64x160: 6.986, hopper_128x160: 7.031, hopper_128x160_a2: 7.625, hopper_128x192: 7.732, hopper_64x224: 7.763, hopper_64x64: 7.804, hopper_128x192_a2: 8.192, hopper_64x64_half: 8.192, hopper_128x192_b2: 8.246, hopper_64x64_b2: 8.591, hopper_64x96: 8.684, hopper_128x256: 8.756, hopper_128x224_b2: 8.909, hopper_128x128_split: 9.239, hopper_128x256_a2: 9.370, hopper_128x256_b2: 9.409, hopper_128x128_b2_stream: 10.308, hopper_128x192_b2_stream: 12.609, hopper_128x128_sliced: 12.845, hopper_128x128_b2_sliced: 13.121, hopper_128x256_b2_stream: 13.559, hopper_64x128_turns_group: 18.603, hopper_128x192_group: 19.571}
    release: "0.1.0"
    date: 2026-12-30T07:41:06Z
  - problem: matmul m=1024 n=1024 k=1024 type=f32
    chosen: hopper_wide_f32_128x64
    timings_us: {hopper_wide_f32_128x64: 51.856, hopper_wide_f32_128x128: 51.702, hopper_wide_f32_128x128_stream: 56.160, hopper_wide_unfused: 57.366, hopper_wide_f32_64x64: 58.967, hopper_wide_f32_128x256_stream: 59.764, hopper_wide_f32_128x256: 68.069, hopper_wide_f32_32x64: 69.457, hopper_wide_f32_128x128_resident: 95.587, portable_matmul_64x64: 100.283}
    release: "0.1.0"
    date: 2026-12-30T07:41:06Z
  - problem: matmul m=1024 n=1024 k=1024 type=f64
    chosen: hopper_wide_f64_128x64_resident
    timings_us: {hopper_wide_f64_128x64_resident: 45.414, hopper_wide_f64_128x64_stream: 45.594, hopper_wide_f64_128x64: 47.126, hopper_wide_f64_128x128: 47.242, hopper_wide_f64_64x64: 51.069, hopper_wide_f64_64x64_resident: 52.658, hopper_wide_f64_128x128_stream: 52.813, hopper_wide_f64_64x64_stream: 55.541, hopper_wide_f64_64x96_stream: 56.433, hopper_wide_unfused: 63.632, hopper_wide_f64_32x64: 70.502, hopper_wide_f64_64x96_resident: 72.253, hopper_wide_f64_128x128_resident: 83.305}
    release: "0.1.0"
    date: 2026-12-30T07:41:06Z
  - problem: matmul m=2048 n=2048 k=2048 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 25.582, hopper_128x256_a2: 25.984, hopper_128x256_b2: 26.076, hopper_128x256_b2_stream: 26.194, hopper_128x128_turns_a2: 26.456, hopper_128x128_turns: 28.859, hopper_128x128: 29.365, hopper_128x128_turns_b2: 29.643, hopper_128x160_turns: 30.049, hopper_128x128_b2: 30.700, hopper_128x160: 30.756, hopper_256x160_a2: 31.070, hopper_128x160_turns_b2: 31.170, hopper_128x160_turns_a2: 31.367, hopper_128x160_a2: 32.055, hopper_128x128_b2_stream: 33.076, hopper_64x128_twice: 33.225, hopper_128x192_b2_stream: 34.925, hopper_128x192: 35.034, hopper_128x192_b2: 35.034, hopper_128x192_a2: 35.291, hopper_64x128_turns: 35.307, hopper_64x128_a2: 35.472, hopper_64x128: 36.204, hopper_128x256_group: 36.867, hopper_128x256_ab2_group: 37.181, hopper_128x96: 37.848, hopper_64x160: 38.471, hopper_128x64: 38.612, hopper_128x224_b2: 40.092, hopper_64x224: 41.439, hopper_128x128_group: 43.115}
    release: "0.1.0"
    date: 2026-12-30T07:41:07Z
  - problem: matmul m=2048 n=2048 k=2048 type=f16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 26.078, hopper_128x256_a2: 26.332, hopper_128x256_b2: 26.354, hopper_128x256_b2_stream: 26.393, hopper_128x128_turns_a2: 26.985, hopper_128x128_turns: 28.114, hopper_128x128_turns_b2: 29.363, hopper_128x128: 29.635, hopper_128x128_b2: 30.130, hopper_256x160_a2: 32.462, hopper_128x128_b2_stream: 32.705, hopper_64x128_twice: 33.282, hopper_128x192: 35.367, hopper_64x128: 35.468, hopper_64x128_a2: 35.525, hopper_128x192_a2: 35.650, hopper_64x128_turns: 35.693, hopper_128x256_ab2_group: 36.632, hopper_128x64: 38.760, hopper_128x160_turns_a2: 39.290, hopper_128x256_group: 39.473, hopper_128x160_a2: 39.942, hopper_128x160_turns: 40.501, hopper_128x224_b2: 41.200, hopper_128x160: 41.519, hopper_128x128_group: 43.270, hopper_64x128_stream: 44.467, hopper_64x64_twice: 45.449, hopper_64x128_turns_group: 47.967, hopper_128x96: 50.450, hopper_64x64: 51.199, hopper_128x192_group: 51.285}
    release: "0.1.0"
    date: 2026-12-30T07:41:07Z
  - problem: matmul m=2048 n=2048 k=2048 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 16.342, hopper_128x256_b2: 16.612, hopper_128x256_a2: 16.641, hopper_128x256_b2_stream: 16.707, hopper_128x128: 18.196, hopper_128x128_b2_stream: 19.815, hopper_64x128_twice: 19.874, hopper_128x128_b2: 19.907, hopper_128x160: 20.389, hopper_128x160_a2: 20.495, hopper_128x96: 20.986, hopper_128x64: 22.160, hopper_128x192_b2: 22.260, hopper_128x192_a2: 22.460, hopper_128x192: 22.718, hopper_64x64_twice: 23.966, hopper_64x128_turns: 24.274, hopper_128x224_b2: 25.398, hopper_128x192_b2_stream: 25.777, hopper_64x128: 26.892, hopper_64x128_a2: 27.445, hopper_64x64_turns: 27.601, hopper_128x256_ab2_group: 28.260, hopper_128x256_group: 28.369, hopper_64x128_stream: 29.351, hopper_64x224: 30.301, hopper_64x64: 30.507, hopper_64x64_b2: 31.257, hopper_64x160: 31.728, hopper_128x128_group: 31.857, hopper_64x96: 34.031, hopper_64x128_turns_group: 35.392}
    release: "0.1.0"
    date: 2026-12-30T07:41:08Z
  - problem: matmul m=2048 n=2048 k=2048 type=f32
    chosen: hopper_wide_f32_128x256_resident
    timings_us: {hopper_wide_f32_128x256_resident: 342.864, hopper_wide_f32_128x256: 344.976, hopper_wide_f32_128x256_stream: 346.560, hopper_wide_unfused: 358.896, hopper_wide_f32_128x128: 359.312, hopper_wide_f32_128x128_stream: 371.489, hopper_wide_f32_128x128_resident: 373.472, hopper_wide_f32_128x64: 378.862, hopper_wide_f32_64x64: 421.515, hopper_wide_f32_32x64: 500.547, portable_matmul_128x128: 517.039, portable_matmul_64x64: 725.710}
    release: "0.1.0"
    date: 2026-12-30T07:41:08Z
  - problem: matmul m=2048 n=2048 k=2048 type=f64
    chosen: hopper_wide_f64_128x128
    timings_us: {hopper_wide_f64_128x128: 326.464, hopper_wide_f64_128x64_stream: 327.488, hopper_wide_f64_128x128_stream: 330.784, hopper_wide_f64_128x128_resident: 330.880, hopper_wide_f64_128x64_resident: 333.248, hopper_wide_f64_128x64: 347.056, hopper_wide_f64_64x64_stream: 363.672, hopper_wide_f64_64x64: 367.525, hopper_wide_f64_64x64_resident: 369.072, hopper_wide_unfused: 377.271, hopper_wide_f64_64x96_stream: 379.049, hopper_wide_f64_64x96_resident: 421.393, hopper_wide_f64_32x64: 464.131}
    release: "0.1.0"
    date: 2026-12-30T07:41:08Z
  - problem: matmul m=4096 n=4096 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 202.216, hopper_128x256_b2: 202.528, hopper_128x256_a2: 203.064, hopper_128x128: 207.616, hopper_128x256_b2_stream: 208.752, hopper_128x256_group: 217.920, hopper_128x192_b2_stream: 218.494, hopper_128x256_ab2_group: 220.871, hopper_128x128_turns_b2: 223.392, hopper_128x224_b2: 224.706, hopper_128x128_turns_a2: 225.121, hopper_128x160_turns_a2: 227.120, hopper_128x160_turns_b2: 227.570, hopper_128x128_b2: 229.335, hopper_128x128_turns: 229.551, hopper_128x160_turns: 230.379, hopper_128x128_b2_stream: 231.658, hopper_128x192_b2: 231.694, hopper_128x192_a2: 233.278, hopper_128x160_a2: 233.819, hopper_128x192: 237.348, hopper_128x160: 244.353, hopper_128x192_group: 245.488, hopper_128x192_b2_group: 245.614, hopper_256x160_a2: 250.602, hopper_64x192_group: 279.938, hopper_128x128_group: 287.537, hopper_128x96: 292.976, hopper_64x224: 320.636, hopper_64x128_twice: 336.772, hopper_64x128_turns: 358.616, hopper_64x160: 368.124}
    release: "0.1.0"
    date: 2026-12-30T07:41:09Z
  - problem: matmul m=4096 n=4096 k=4096 type=f16
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 218.600, hopper_128x128_turns_b2: 218.288, hopper_128x128_turns_a2: 218.624, hopper_128x256: 219.472, hopper_128x256_b2: 221.416, hopper_128x256_a2: 225.000, hopper_128x128: 225.232, hopper_128x256_b2_stream: 226.195, hopper_128x128_b2_stream: 226.278, hopper_128x128_b2: 226.859, hopper_128x256_ab2_group: 235.723, hopper_128x192: 249.335, hopper_128x224_b2: 250.215, hopper_128x192_a2: 250.564, hopper_128x256_group: 254.731, hopper_128x160_turns_a2: 258.997, hopper_128x192_group: 266.600, hopper_128x160_a2: 267.031, hopper_128x128_group: 276.792, hopper_256x160_a2: 280.610, hopper_128x160_turns: 303.834, hopper_128x160: 307.121, hopper_64x192_group: 307.918, hopper_64x128_twice: 325.746, hopper_64x128_turns_group: 333.914, hopper_64x128: 341.433, hopper_64x128_turns: 341.932, hopper_64x128_a2: 351.443, hopper_128x64: 360.325, hopper_64x128_stream: 372.127, hopper_128x96: 388.894, hopper_64x224: 427.705}
    release: "0.1.0"
    date: 2026-12-30T07:41:09Z
  - problem: matmul m=4096 n=4096 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 112.288, hopper_128x256: 112.568, hopper_128x256_a2: 112.848, hopper_128x128: 118.824, hopper_128x128_b2: 119.312, hopper_128x256_b2_stream: 120.584, hopper_128x256_group: 121.612, hopper_128x128_b2_stream: 124.097, hopper_128x224_b2: 126.842, hopper_128x128_group: 126.986, hopper_128x192_b2_stream: 127.737, hopper_64x128_twice: 130.020, hopper_128x192_a2: 130.829, hopper_128x192: 132.187, hopper_128x192_b2: 132.519, hopper_128x256_ab2_group: 132.548, hopper_128x160_a2: 135.307, hopper_128x160: 135.741, hopper_128x96: 140.248, hopper_128x192_group: 140.364, hopper_128x192_b2_group: 142.574, hopper_64x128_turns_group: 150.101, hopper_128x64: 151.603, hopper_64x128_turns: 171.482, hopper_64x64_b2: 182.793, hopper_64x224: 182.822, hopper_64x128_stream: 186.290, hopper_64x128_a2: 187.084, hopper_64x64: 187.474, hopper_64x128: 187.561, hopper_64x160: 188.254, hopper_64x192_group: 191.606}
    release: "0.1.0"
    date: 2026-12-30T07:41:10Z
  - problem: matmul m=4096 n=4096 k=4096 type=f32
    chosen: hopper_wide_f32_128x256_stream
    timings_us: {hopper_wide_f32_128x256_stream: 2564.832, hopper_wide_f32_128x256_resident: 2632.928, hopper_wide_f32_128x256: 2645.264, hopper_wide_unfused: 2700.064, hopper_wide_f32_128x128: 2743.552, hopper_wide_f32_128x64: 2772.485, hopper_wide_f32_128x128_stream: 2795.648, hopper_wide_f32_128x128_resident: 2807.111, hopper_wide_f32_64x64: 3045.198, hopper_wide_f32_32x64: 3553.696, portable_matmul_128x128: 3856.119, portable_matmul_64x64: 5509.381}
    release: "0.1.0"
    date: 2026-12-30T07:41:10Z
  - problem: matmul m=4096 n=4096 k=4096 type=f64
    chosen: hopper_wide_f64_128x128_stream
    timings_us: {hopper_wide_f64_128x128_stream: 2618.656, hopper_wide_f64_128x64_stream: 2625.264, hopper_wide_f64_128x64_resident: 2667.328, hopper_wide_f64_128x128: 2679.680, hopper_wide_f64_128x128_resident: 2685.408, hopper_wide_f64_128x64: 3031.590, hopper_wide_f64_64x64_stream: 3127.072, hopper_wide_unfused: 3129.374, hopper_wide_f64_64x64: 3132.383, hopper_wide_f64_64x64_resident: 3227.865, hopper_wide_f64_64x96_stream: 3235.548, hopper_wide_f64_64x96_resident: 3251.975, hopper_wide_f64_32x64: 3718.450}
    release: "0.1.0"
    date: 2026-12-30T07:41:10Z
