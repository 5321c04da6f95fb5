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
    timings_us: {hopper_64x64_half: 20.350, hopper_64x96: 20.352, hopper_64x128: 20.580, hopper_64x64_split_twice: 20.676, hopper_64x128_a2: 20.697, hopper_64x64: 20.846, hopper_64x160: 21.263, hopper_64x128_stream: 21.270, hopper_64x96_a2: 21.367, hopper_64x128_split_half: 21.564, hopper_64x224: 21.651, hopper_64x128_sliced: 23.040, portable_matrix_half_16x64_stream: 28.906, portable_matrix_half_16x64_split: 29.477, portable_matrix_half_64x64_stream: 30.482, portable_matrix_half_64x64_split: 31.036, portable_matrix_half_16x64: 31.538, portable_matrix_half_64x64: 32.627, hopper_64x128_turns_group: 33.359, hopper_128x128_group: 33.654, portable_matrix_half_128x128_stream: 34.038, hopper_64x192_group: 34.897, hopper_128x192_b2_group: 38.743, hopper_128x192_group: 39.203, hopper_128x256_group: 40.410, hopper_128x256_ab2_group: 42.055}
    release: "0.1.0"
    date: 2026-12-31T16:56:21Z
  - problem: matmul m=6144 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 20.096, hopper_64x96: 20.581, hopper_64x128: 20.590, hopper_64x128_a2: 20.677, hopper_64x64: 20.860, hopper_64x96_a2: 21.022, hopper_64x160: 21.199, hopper_64x64_split_twice: 21.221, hopper_64x128_split_half: 21.509, hopper_64x128_stream: 22.089, hopper_64x224: 22.384, hopper_64x128_sliced: 23.770, portable_matrix_half_16x64_stream: 29.858, portable_matrix_half_16x64_split: 30.409, portable_matrix_half_64x64_stream: 32.037, portable_matrix_half_64x64_split: 32.303, portable_matrix_half_16x64: 32.818, portable_matrix_half_64x64: 32.894, hopper_64x128_turns_group: 33.628, hopper_128x128_group: 34.132, portable_matrix_half_128x128_stream: 35.922, hopper_64x192_group: 36.080, hopper_128x192_b2_group: 38.723, hopper_128x192_group: 39.166, hopper_128x256_group: 41.718, hopper_128x256_ab2_group: 42.842}
    release: "0.1.0"
    date: 2026-12-31T16:56:21Z
  - problem: matmul m=6144 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 20.260, hopper_64x96: 20.546, hopper_64x128_a2: 20.676, hopper_64x128: 20.677, hopper_64x96_a2: 20.871, hopper_64x64: 21.001, hopper_64x160: 21.294, hopper_64x64_split_twice: 21.409, hopper_64x128_split_half: 21.779, hopper_64x128_stream: 21.931, hopper_64x224: 23.409, hopper_64x128_sliced: 24.352, portable_matrix_half_16x64_split: 31.363, portable_matrix_half_64x64_stream: 32.427, portable_matrix_half_64x64_split: 32.599, hopper_64x128_turns_group: 32.686, portable_matrix_half_16x64: 32.837, portable_matrix_half_64x64: 33.978, hopper_128x128_group: 35.152, hopper_64x192_group: 36.317, portable_matrix_half_128x128_stream: 36.807, hopper_128x192_group: 39.041, hopper_128x192_b2_group: 40.523, hopper_128x256_group: 40.729, hopper_128x256_ab2_group: 43.066, portable_matrix_half_16x64_stream: 44.266}
    release: "0.1.0"
    date: 2026-12-31T16:56:22Z
  - problem: matmul m=6144 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x96
    timings_us: {hopper_64x96: 20.933, hopper_64x96_a2: 21.081, hopper_64x64: 21.339, hopper_64x128: 21.417, hopper_64x128_a2: 21.438, hopper_64x160: 21.957, hopper_64x64_half: 22.165, hopper_64x128_stream: 23.168, hopper_64x64_split_twice: 23.236, hopper_64x128_sliced: 24.867, hopper_64x128_split_half: 25.126, hopper_64x224: 25.762, hopper_128x128_group: 33.890, portable_matrix_half_64x64_split: 34.152, hopper_64x128_turns_group: 34.321, portable_matrix_half_64x64_stream: 34.400, portable_matrix_half_64x64: 35.197, hopper_64x192_group: 35.729, hopper_128x192_group: 38.449, portable_matrix_half_128x128_split: 39.509, hopper_128x192_b2_group: 39.516, hopper_128x256_group: 40.562, portable_matrix_half_128x128_stream: 40.820, hopper_128x256_ab2_group: 42.207}
    release: "0.1.0"
    date: 2026-12-31T16:56:22Z
  - problem: matmul m=6144 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 21.872, hopper_64x96: 22.981, hopper_128x96: 23.387, hopper_128x96_a2: 23.660, hopper_64x128: 23.769, hopper_64x64_twice: 24.176, hopper_64x64_b2: 24.176, hopper_128x128: 24.181, hopper_64x96_a2: 24.503, hopper_128x128_a2: 24.601, hopper_128x128_split: 24.982, hopper_64x160: 25.665, hopper_64x64_turns: 25.691, hopper_64x64: 26.032, hopper_128x144: 26.378, hopper_64x128_a2: 26.963, hopper_128x160_a2: 28.074, hopper_128x160: 28.118, hopper_64x224: 28.129, hopper_128x128_sliced: 28.619, hopper_128x192: 32.071, hopper_128x192_a2: 32.147, hopper_64x64_half: 32.456, hopper_128x208: 34.730, hopper_64x128_turns_group: 34.923, hopper_64x128_stream: 37.986, hopper_64x192_group: 38.560, hopper_128x128_group: 38.622}
    release: "0.1.0"
    date: 2026-12-31T16:56:23Z
  - problem: matmul m=6144 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x96_b2
    timings_us: {hopper_128x96_b2: 25.464, hopper_128x96: 25.722, hopper_128x128_b2: 26.184, hopper_128x128: 26.620, hopper_128x96_a2: 27.404, hopper_128x128_b2_stream: 27.482, hopper_128x144: 28.996, hopper_64x224: 29.523, hopper_128x160: 29.741, hopper_128x128_a2: 30.312, hopper_64x128_twice: 30.499, hopper_128x192_b2_stream: 30.612, hopper_128x64_b2: 31.268, hopper_64x96: 31.674, hopper_128x64: 31.775, hopper_128x192_b2: 32.545, hopper_64x128_turns: 32.990, hopper_64x64: 34.452, hopper_128x192: 34.501, hopper_128x192_a2: 34.586, hopper_64x128: 34.598, hopper_128x256_b2_stream: 34.610, hopper_64x64_twice: 34.736, hopper_128x160_a2: 35.092, hopper_64x96_a2: 35.348, hopper_64x64_turns: 35.404, hopper_128x208_b2: 35.583}
    release: "0.1.0"
    date: 2026-12-31T16:56:23Z
  - problem: matmul m=6144 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x192
    timings_us: {hopper_128x192: 38.304, hopper_128x192_b2: 38.653, hopper_128x192_a2: 39.990, hopper_128x208: 40.560, hopper_128x208_b2: 40.589, hopper_128x96: 41.593, hopper_128x224_b2: 41.612, hopper_128x96_b2: 42.272, hopper_128x128_turns: 45.427, hopper_128x256: 45.519, hopper_128x256_b2: 45.996, hopper_128x128_b2_stream: 46.291, hopper_128x192_b2_stream: 46.688, hopper_128x128_turns_b2: 46.753, hopper_128x96_a2: 46.838, hopper_128x256_a2: 46.982, hopper_128x128_b2: 47.139, hopper_128x128: 47.178, hopper_128x64: 47.903, hopper_128x192_b2_group: 47.982, hopper_128x64_b2: 49.046, hopper_128x192_group: 49.072, hopper_64x224: 49.301, hopper_64x128: 49.562, hopper_128x128_a2: 50.686, hopper_128x128_turns_a2: 51.052, hopper_64x128_twice: 51.607, hopper_64x128_turns: 52.058}
    release: "0.1.0"
    date: 2026-12-31T16:56:23Z
  - problem: matmul m=6144 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 75.536, hopper_128x192: 75.848, hopper_128x192_b2: 76.376, hopper_128x192_a2: 76.924, hopper_128x128: 77.020, hopper_128x128_turns_b2: 77.044, hopper_128x208: 78.327, hopper_128x128_b2: 79.601, hopper_128x128_turns_a2: 79.780, hopper_128x128_a2: 80.638, hopper_128x208_b2: 81.742, hopper_128x96: 81.785, hopper_128x192_b2_stream: 82.932, hopper_128x128_b2_stream: 83.212, hopper_128x144: 83.705, hopper_128x224_b2: 84.937, hopper_128x256_b2_stream: 85.957, hopper_128x192_group: 87.444, hopper_128x192_b2_group: 87.945, hopper_128x96_a2: 87.996, hopper_128x160_turns_b2: 89.645, hopper_128x96_b2: 89.900, hopper_128x160_turns: 89.900, hopper_128x160: 92.976, hopper_128x160_turns_a2: 93.706, hopper_128x256: 94.063}
    release: "0.1.0"
    date: 2026-12-31T16:56:24Z
  - problem: matmul m=6144 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 150.704, hopper_128x256_b2: 150.816, hopper_128x256_a2: 150.976, hopper_128x192_a2: 152.432, hopper_128x160_turns: 154.560, hopper_128x192_b2_stream: 155.712, hopper_128x160_turns_a2: 157.461, hopper_128x192_b2: 157.835, hopper_128x160_turns_b2: 158.446, hopper_128x128_turns_a2: 158.565, hopper_128x192: 158.582, hopper_128x160: 158.701, hopper_128x160_a2: 159.109, hopper_128x256_group: 160.213, hopper_128x128_turns: 161.520, hopper_128x256_b2_stream: 161.520, hopper_128x128_a2: 161.843, hopper_128x208: 161.877, hopper_128x208_b2: 161.911, hopper_128x192_b2_group: 163.643, hopper_128x256_ab2_group: 164.374, hopper_128x192_group: 167.176, hopper_128x128_turns_b2: 168.858, hopper_128x128_b2: 169.928, hopper_128x128_b2_stream: 171.117, hopper_128x144: 174.428, hopper_128x224_b2: 174.700, hopper_128x128: 175.380}
    release: "0.1.0"
    date: 2026-12-31T16:56:24Z
  - problem: matmul m=4096 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_twice
    timings_us: {hopper_64x64_split_twice: 14.551, hopper_64x64_half: 14.734, hopper_64x64_split_half: 14.811, hopper_64x64: 15.275, hopper_64x96_a2: 15.527, hopper_64x96: 15.936, hopper_64x64_split: 15.950, hopper_64x128: 16.069, hopper_64x128_split_half: 16.480, hopper_64x128_a2: 16.496, hopper_64x128_stream: 16.565, hopper_64x160: 17.932, hopper_64x128_sliced: 19.271, hopper_64x64_sliced: 19.748, hopper_64x224: 22.042, portable_matrix_half_16x64_stream: 22.221, portable_matrix_half_16x64_split: 22.753, portable_matrix_half_64x64_split: 23.560, portable_matrix_half_64x64_stream: 23.781, portable_matrix_half_128x128_stream: 25.588, portable_matrix_half_128x128_split: 26.189, hopper_64x128_turns_group: 27.336, hopper_128x128_group: 29.804, hopper_64x192_group: 33.042}
    release: "0.1.0"
    date: 2026-12-31T16:56:25Z
  - problem: matmul m=4096 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_twice
    timings_us: {hopper_64x64_split_twice: 14.651, hopper_64x64_split: 14.778, hopper_64x64_split_half: 14.790, hopper_64x64_half: 14.878, hopper_64x128_split_half: 14.976, hopper_64x96: 15.163, hopper_64x64: 15.468, hopper_64x96_a2: 15.475, hopper_64x128_a2: 15.478, hopper_64x128: 15.553, hopper_64x160: 16.599, hopper_64x128_stream: 16.618, hopper_64x64_sliced: 19.179, hopper_64x224: 20.065, hopper_64x128_sliced: 20.084, portable_matrix_half_16x64_stream: 22.707, portable_matrix_half_16x64_split: 22.835, portable_matrix_half_64x64_split: 23.243, portable_matrix_half_64x64_stream: 23.942, portable_matrix_half_128x128_stream: 25.615, portable_matrix_half_128x128_split: 25.729, hopper_64x128_turns_group: 29.355, hopper_128x128_group: 32.086, hopper_64x192_group: 32.220}
    release: "0.1.0"
    date: 2026-12-31T16:56:25Z
  - problem: matmul m=4096 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 14.690, hopper_64x64_split_half: 14.716, hopper_64x64_split_twice: 14.870, hopper_64x96: 15.074, hopper_64x96_a2: 15.089, hopper_64x64: 15.261, hopper_64x64_half: 15.318, hopper_64x128_split_half: 15.604, hopper_64x128_a2: 15.804, hopper_64x128: 16.059, hopper_64x128_stream: 16.277, hopper_64x160: 17.246, hopper_64x64_sliced: 19.592, hopper_64x128_sliced: 19.607, hopper_64x224: 20.395, portable_matrix_half_64x64_split: 23.622, portable_matrix_half_64x64_stream: 24.070, portable_matrix_half_16x64_stream: 25.793, portable_matrix_half_128x128_split: 26.131, portable_matrix_half_128x128_stream: 26.226, portable_matrix_half_16x64_split: 26.309, hopper_64x128_turns_group: 28.947, hopper_128x128_group: 30.241, hopper_64x192_group: 32.582, hopper_128x192_group: 37.506}
    release: "0.1.0"
    date: 2026-12-31T16:56:25Z
  - problem: matmul m=4096 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 14.968, hopper_64x64_split: 15.488, hopper_64x64_split_twice: 15.715, hopper_64x96: 15.793, hopper_64x96_a2: 15.895, hopper_64x64_split_half: 16.212, hopper_64x128: 16.470, hopper_64x128_a2: 16.987, hopper_64x128_stream: 17.075, hopper_64x64_half: 17.320, hopper_64x160: 17.870, hopper_64x128_split_half: 17.971, hopper_64x64_sliced: 19.099, hopper_64x128_sliced: 19.388, hopper_64x224: 20.993, portable_matrix_half_64x64_stream: 24.746, portable_matrix_half_64x64_split: 24.871, portable_matrix_half_128x128_stream: 27.690, portable_matrix_half_128x128_split: 28.104, hopper_64x128_turns_group: 29.181, hopper_128x128_group: 30.147, hopper_64x192_group: 32.059, hopper_128x192_group: 36.377, hopper_128x192_b2_group: 37.577}
    release: "0.1.0"
    date: 2026-12-31T16:56:26Z
  - problem: matmul m=4096 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 15.572, hopper_128x64_split: 16.823, hopper_64x64: 16.972, hopper_128x64: 16.999, hopper_64x96: 17.769, hopper_64x128: 17.866, hopper_128x128_split: 18.625, hopper_64x128_a2: 18.966, hopper_64x64_half: 18.972, hopper_64x160: 19.098, hopper_128x96: 19.216, hopper_64x64_split_twice: 19.434, hopper_128x96_a2: 19.751, hopper_64x128_stream: 19.807, hopper_128x128_sliced: 21.031, hopper_64x96_a2: 21.384, hopper_128x128: 21.893, hopper_64x128_sliced: 22.281, hopper_128x128_a2: 22.296, hopper_64x128_split_half: 22.549, hopper_64x224: 23.170, hopper_128x144: 24.238, hopper_128x160_a2: 26.585, hopper_128x160: 26.779, hopper_64x128_turns_group: 28.486, portable_matrix_half_128x128_stream: 30.095, portable_matrix_half_128x128_split: 30.145, portable_matrix_half_64x64_stream: 30.274, portable_matrix_half_64x64_split: 30.348}
    release: "0.1.0"
    date: 2026-12-31T16:56:26Z
  - problem: matmul m=4096 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x64_b2
    timings_us: {hopper_128x64_b2: 19.108, hopper_128x64: 19.185, hopper_64x64_twice: 20.873, hopper_64x128: 20.969, hopper_128x128_b2_stream: 21.015, hopper_128x96_b2: 21.428, hopper_128x96: 21.675, hopper_64x160: 21.886, hopper_128x128_split: 21.989, hopper_128x128_b2: 22.753, hopper_128x128: 23.190, hopper_128x128_a2: 23.205, hopper_64x128_a2: 23.496, hopper_64x64_turns: 23.792, hopper_64x64: 23.804, hopper_64x224: 23.866, hopper_128x128_b2_sliced: 24.239, hopper_64x64_b2: 24.647, hopper_128x96_a2: 25.205, hopper_128x144: 25.249, hopper_128x192_b2_stream: 25.343, hopper_64x96: 25.919, hopper_128x128_sliced: 26.768, hopper_128x160: 27.288, hopper_128x160_a2: 27.532, hopper_128x256_b2_stream: 27.637, hopper_64x64_half: 29.124}
    release: "0.1.0"
    date: 2026-12-31T16:56:27Z
  - problem: matmul m=4096 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_b2
    timings_us: {hopper_128x128_b2: 26.091, hopper_128x128: 26.542, hopper_128x144: 27.888, hopper_128x128_a2: 28.889, hopper_128x160: 29.392, hopper_64x128_twice: 30.437, hopper_128x64: 31.011, hopper_128x160_a2: 31.812, hopper_64x128_turns: 33.309, hopper_128x192_b2: 33.363, hopper_128x192: 33.693, hopper_64x128: 33.711, hopper_128x64_b2: 34.371, hopper_128x128_b2_stream: 34.906, hopper_128x208: 35.290, hopper_128x192_a2: 35.459, hopper_128x208_b2: 35.850, hopper_128x256_b2_stream: 36.299, hopper_64x160: 36.392, hopper_64x128_a2: 36.694, hopper_64x64_twice: 36.719, hopper_128x96: 37.498, hopper_128x96_b2: 37.530, hopper_128x224_b2: 38.015, hopper_128x128_group: 38.442, hopper_128x96_a2: 40.679}
    release: "0.1.0"
    date: 2026-12-31T16:56:27Z
  - problem: matmul m=4096 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 49.190, hopper_128x256_b2: 49.350, hopper_128x256_a2: 49.869, hopper_128x128: 50.198, hopper_128x128_turns: 50.269, hopper_128x128_turns_b2: 50.928, hopper_128x128_turns_a2: 52.644, hopper_128x128_a2: 52.885, hopper_128x128_b2: 53.347, hopper_128x144: 55.276, hopper_256x160_a2: 57.854, hopper_128x160_turns: 58.015, hopper_128x256_b2_stream: 58.504, hopper_128x128_b2_stream: 58.537, hopper_128x160_turns_b2: 58.684, hopper_128x192_b2_stream: 58.758, hopper_128x160: 58.852, hopper_128x96: 59.173, hopper_128x256_ab2_group: 59.287, hopper_64x128_twice: 60.037, hopper_128x160_turns_a2: 60.332, hopper_128x160_a2: 60.881, hopper_128x96_a2: 63.392, hopper_128x256_group: 63.767, hopper_128x96_b2: 65.776, hopper_128x192_b2: 68.261, hopper_128x192: 68.562}
    release: "0.1.0"
    date: 2026-12-31T16:56:27Z
  - problem: matmul m=4096 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 100.928, hopper_128x256_b2: 101.216, hopper_128x256_a2: 101.301, hopper_128x128_turns_a2: 101.648, hopper_128x128_a2: 103.392, hopper_128x256_b2_stream: 109.339, hopper_128x256_group: 109.710, hopper_128x256_ab2_group: 111.395, hopper_128x192_b2_stream: 111.545, hopper_128x192_a2: 112.492, hopper_128x192: 113.196, hopper_128x192_b2: 113.716, hopper_128x128_turns_b2: 115.055, hopper_128x128_b2: 117.202, hopper_128x128: 117.214, hopper_128x144: 119.142, hopper_128x128_b2_stream: 120.227, hopper_128x208: 121.393, hopper_256x160_a2: 121.497, hopper_128x208_b2: 121.612, hopper_128x160_turns_b2: 122.824, hopper_128x128_turns: 123.009, hopper_128x160_turns: 123.102, hopper_128x160_turns_a2: 123.425, hopper_128x160: 124.706, hopper_128x192_b2_group: 125.053, hopper_128x192_group: 125.653}
    release: "0.1.0"
    date: 2026-12-31T16:56:28Z
  - problem: matmul m=28672 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 81.760, hopper_64x64: 82.379, hopper_64x128_a2: 82.421, hopper_64x96: 82.715, hopper_64x96_a2: 83.056, hopper_64x64_x4: 83.136, hopper_64x64_twice: 83.451, hopper_64x224: 84.464, hopper_64x128: 84.603, hopper_64x128_turns: 84.795, portable_matrix_half_16x64: 84.891, hopper_64x128_stream: 84.987, hopper_64x64_half: 85.051, hopper_64x160: 86.171, hopper_64x128_twice: 87.131, portable_matrix_half_64x64: 88.443, portable_matrix_half_16x64_stream: 90.565, hopper_128x128_group: 91.994, portable_matrix_half_64x64_stream: 94.256, portable_matrix_half_128x128: 94.448, hopper_128x256_ab2_group: 96.495, hopper_128x256_group: 96.773, hopper_64x128_turns_group: 98.426, hopper_64x192_group: 101.316, portable_matrix_half_128x128_stream: 101.626, hopper_128x192_group: 106.319, hopper_128x192_b2_group: 110.756}
    release: "0.1.0"
    date: 2026-12-31T16:56:28Z
  - problem: matmul m=28672 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 82.203, hopper_64x64: 82.683, hopper_64x128_a2: 83.776, hopper_64x64_twice: 84.091, hopper_64x64_half: 84.117, hopper_64x96_a2: 84.405, hopper_64x96: 84.478, hopper_64x128_stream: 85.246, hopper_64x128: 85.376, hopper_64x224: 85.495, hopper_64x160: 86.361, hopper_64x128_twice: 86.968, hopper_64x64_x4: 87.043, hopper_64x128_turns: 87.097, portable_matrix_half_16x64: 87.162, portable_matrix_half_64x64: 87.541, hopper_64x128_turns_group: 94.761, portable_matrix_half_128x128: 95.140, hopper_128x256_ab2_group: 95.985, portable_matrix_half_16x64_stream: 96.515, hopper_128x256_group: 96.840, hopper_128x128_group: 98.128, portable_matrix_half_64x64_stream: 100.012, hopper_64x192_group: 101.343, portable_matrix_half_128x128_stream: 106.842, hopper_128x192_group: 107.448, hopper_128x192_b2_group: 111.735}
    release: "0.1.0"
    date: 2026-12-31T16:56:29Z
  - problem: matmul m=28672 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 82.437, hopper_64x64: 82.512, hopper_64x96: 85.349, hopper_64x128_stream: 85.733, hopper_64x224: 85.849, hopper_64x64_half: 86.000, hopper_64x128_a2: 86.166, hopper_64x128_turns: 86.407, hopper_64x128_twice: 86.443, hopper_64x96_a2: 86.723, hopper_64x128: 87.161, hopper_64x64_twice: 87.204, hopper_64x160: 88.220, hopper_64x64_x4: 88.297, portable_matrix_half_64x64: 91.356, hopper_128x128_group: 97.202, portable_matrix_half_128x128: 97.923, hopper_64x128_turns_group: 98.295, hopper_128x256_ab2_group: 99.420, hopper_128x256_group: 102.392, portable_matrix_half_16x64_stream: 103.703, portable_matrix_half_64x64_stream: 103.867, hopper_64x192_group: 103.955, portable_matrix_half_16x64: 104.435, hopper_128x192_group: 107.724, portable_matrix_half_128x128_stream: 111.111, hopper_128x192_b2_group: 111.483}
    release: "0.1.0"
    date: 2026-12-31T16:56:29Z
  - problem: matmul m=28672 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 85.280, hopper_64x64: 85.189, hopper_64x224: 85.424, hopper_64x96_a2: 86.037, hopper_64x128: 86.331, hopper_64x128_stream: 87.305, hopper_64x128_a2: 87.414, hopper_64x128_twice: 87.573, hopper_64x160: 87.948, hopper_64x128_turns: 87.992, hopper_64x64_twice: 88.406, hopper_64x64_half: 90.096, hopper_64x96: 90.358, portable_matrix_half_64x64: 93.891, hopper_128x128_group: 95.766, hopper_64x64_x4: 96.017, hopper_128x256_group: 98.754, hopper_128x256_ab2_group: 99.561, hopper_64x128_turns_group: 99.855, portable_matrix_half_128x128: 100.466, portable_matrix_half_64x64_stream: 106.615, hopper_64x192_group: 107.826, hopper_128x192_group: 110.759, hopper_128x192_b2_group: 114.728, portable_matrix_half_128x128_stream: 115.055}
    release: "0.1.0"
    date: 2026-12-31T16:56:29Z
  - problem: matmul m=28672 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_a2
    timings_us: {hopper_128x128_a2: 87.509, hopper_128x128_turns_a2: 88.400, hopper_128x128: 88.560, hopper_128x128_turns: 89.465, hopper_64x64_b2: 89.717, hopper_64x224: 89.979, hopper_128x256: 91.184, hopper_128x64: 91.745, hopper_128x160_a2: 92.076, hopper_128x256_a2: 92.550, hopper_128x160_turns_a2: 93.078, hopper_128x144: 93.156, hopper_128x96_a2: 93.706, hopper_64x160: 94.081, hopper_64x128_twice: 94.411, hopper_128x160: 95.568, hopper_64x128: 95.656, hopper_128x160_turns: 95.755, hopper_128x96: 95.800, hopper_64x128_turns: 96.361, hopper_64x96: 96.560, hopper_64x64_turns: 96.604, hopper_64x64: 96.703, hopper_128x128_group: 98.344, hopper_64x64_twice: 100.294, hopper_128x256_ab2_group: 100.371, hopper_64x128_a2: 101.870, portable_matrix_half_128x128: 103.335}
    release: "0.1.0"
    date: 2026-12-31T16:56:30Z
  - problem: matmul m=28672 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x224_b2
    timings_us: {hopper_128x224_b2: 98.432, hopper_128x160_turns_b2: 103.579, hopper_128x128_b2_stream: 106.645, hopper_128x256_b2: 108.693, hopper_128x128_turns_b2: 109.723, hopper_128x160: 110.265, hopper_128x128_b2: 110.434, hopper_128x160_turns: 110.953, hopper_128x256: 112.590, hopper_128x96_b2: 112.872, hopper_128x160_a2: 112.985, hopper_128x256_b2_stream: 113.910, hopper_128x256_a2: 114.599, hopper_128x160_turns_a2: 115.389, hopper_128x192_b2_stream: 116.123, hopper_128x128_turns: 116.145, hopper_64x128: 116.969, hopper_128x64_b2: 117.172, hopper_128x256_ab2_group: 117.274, hopper_64x128_turns: 117.331, hopper_64x224: 117.963, hopper_128x128: 118.888, hopper_128x96: 120.886, hopper_128x128_a2: 121.010, hopper_128x192_b2: 121.010, hopper_128x128_turns_a2: 121.146, hopper_64x160: 121.868}
    release: "0.1.0"
    date: 2026-12-31T16:56:30Z
  - problem: matmul m=28672 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns_b2
    timings_us: {hopper_128x128_turns_b2: 184.776, hopper_128x128_turns: 185.408, hopper_128x128: 191.320, hopper_128x224_b2: 191.344, hopper_128x128_b2: 192.448, hopper_128x128_b2_stream: 195.735, hopper_128x160_turns_b2: 196.218, hopper_128x192_b2_stream: 197.969, hopper_128x256_b2_stream: 198.309, hopper_128x160_turns: 199.685, hopper_128x192: 202.652, hopper_256x160_a2: 203.885, hopper_128x160: 204.046, hopper_128x256: 205.368, hopper_64x224: 206.119, hopper_128x192_b2: 206.691, hopper_128x144: 206.941, hopper_128x192_group: 207.334, hopper_128x192_b2_group: 209.175, hopper_128x256_b2: 209.247, hopper_128x208: 209.586, hopper_128x256_a2: 210.390, hopper_128x192_a2: 211.838, hopper_128x208_b2: 212.875, hopper_128x128_turns_a2: 214.001, hopper_128x96: 216.127, hopper_128x160_turns_a2: 216.288, hopper_128x256_group: 217.289}
    release: "0.1.0"
    date: 2026-12-31T16:56:31Z
  - problem: matmul m=28672 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 351.520, hopper_128x160: 365.536, hopper_128x256_ab2_group: 370.574, hopper_128x128_b2_stream: 372.896, hopper_128x128: 372.944, hopper_128x224_b2: 373.120, hopper_128x256_a2: 373.176, hopper_128x256_b2_stream: 374.306, hopper_128x128_b2: 378.964, hopper_128x160_turns_b2: 379.889, hopper_128x256_group: 380.402, hopper_128x128_turns: 381.635, hopper_64x224: 381.704, hopper_128x128_turns_b2: 382.457, hopper_128x160_turns_a2: 383.758, hopper_128x192_b2: 384.306, hopper_128x192: 384.340, hopper_256x160_a2: 387.594, hopper_128x208_b2: 387.662, hopper_128x208: 387.765, hopper_128x256_b2: 390.779, hopper_128x144: 395.505, hopper_128x192_group: 397.285, hopper_128x160_a2: 398.381, hopper_128x256: 398.758, hopper_128x192_b2_stream: 399.614, hopper_128x192_b2_group: 400.710, hopper_128x96_b2: 407.525}
    release: "0.1.0"
    date: 2026-12-31T16:56:31Z
  - problem: matmul m=28672 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 693.248, hopper_128x160_turns_b2: 691.552, hopper_128x256_b2_stream: 716.224, hopper_128x208: 722.240, hopper_128x160_turns_a2: 726.064, hopper_256x160_a2: 727.232, hopper_128x224_b2: 727.477, hopper_128x256_a2: 727.689, hopper_128x128_turns_b2: 729.031, hopper_128x208_b2: 732.352, hopper_128x128_b2_stream: 732.846, hopper_128x128_b2: 736.307, hopper_128x192: 737.226, hopper_128x160: 737.932, hopper_128x192_b2_stream: 738.285, hopper_128x256_group: 739.733, hopper_128x192_b2: 751.849, hopper_128x256_ab2_group: 753.897, hopper_128x192_b2_group: 757.005, hopper_128x192_group: 759.407, hopper_128x256_b2: 768.697, hopper_128x160_a2: 783.320, hopper_128x256: 787.064, hopper_128x144: 790.490, hopper_128x192_a2: 797.130, hopper_128x128_turns_a2: 813.837, hopper_64x192_group: 840.081}
    release: "0.1.0"
    date: 2026-12-31T16:56:32Z
  - problem: matmul m=4096 n=1 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 42.147, hopper_64x96_a2: 43.587, hopper_64x96: 43.696, hopper_64x128_stream: 43.802, hopper_64x128_sliced: 44.064, hopper_64x64_split_twice: 44.492, hopper_64x64_sliced: 44.492, hopper_64x64_split_half: 44.554, hopper_64x64_half: 44.591, hopper_64x64: 45.708, hopper_64x128_split_half: 45.869, hopper_64x128: 47.975, hopper_64x128_a2: 48.475, portable_matrix_half_16x64_split: 52.810, portable_matrix_half_16x64_stream: 53.328, portable_matrix_half_64x64_split: 53.643, portable_matrix_half_64x64_stream: 54.273, portable_matrix_half_128x128_split: 57.101, hopper_64x160: 58.219, portable_matrix_half_128x128_stream: 59.257, hopper_64x128_turns_group: 62.992, hopper_64x224: 67.667, hopper_128x128_group: 68.822, hopper_64x192_group: 71.070, hopper_128x192_group: 87.711, hopper_128x192_b2_group: 92.720}
    release: "0.1.0"
    date: 2026-12-31T16:56:32Z
  - problem: matmul m=4096 n=16 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 41.963, hopper_64x128_stream: 43.400, hopper_64x96_a2: 43.475, hopper_64x64: 43.944, hopper_64x128_split_half: 44.133, hopper_64x64_half: 44.151, hopper_64x64_sliced: 44.208, hopper_64x96: 44.549, hopper_64x128_sliced: 44.931, hopper_64x64_split_twice: 45.034, hopper_64x128: 45.141, hopper_64x128_a2: 45.411, hopper_64x64_split_half: 45.761, hopper_64x160: 48.949, portable_matrix_half_16x64_split: 53.472, portable_matrix_half_64x64_split: 55.211, portable_matrix_half_16x64_stream: 56.084, portable_matrix_half_64x64_stream: 57.112, portable_matrix_half_128x128_split: 59.298, hopper_64x128_turns_group: 59.713, hopper_64x224: 61.043, portable_matrix_half_128x128_stream: 62.669, hopper_128x128_group: 71.495, hopper_64x192_group: 72.470, hopper_128x192_group: 89.594, hopper_128x192_b2_group: 90.337}
    release: "0.1.0"
    date: 2026-12-31T16:56:32Z
  - problem: matmul m=4096 n=32 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 42.394, hopper_64x64: 43.725, hopper_64x96: 44.269, hopper_64x64_split_half: 44.291, hopper_64x96_a2: 44.294, hopper_64x64_sliced: 44.557, hopper_64x128_stream: 44.750, hopper_64x64_split_twice: 45.780, hopper_64x128_sliced: 46.153, hopper_64x64_half: 46.347, hopper_64x128_a2: 46.501, hopper_64x128: 46.540, hopper_64x128_split_half: 46.565, hopper_64x160: 49.360, portable_matrix_half_64x64_split: 55.515, portable_matrix_half_64x64_stream: 59.025, portable_matrix_half_128x128_split: 59.836, hopper_64x224: 60.840, hopper_64x128_turns_group: 61.710, portable_matrix_half_128x128_stream: 62.862, portable_matrix_half_16x64_split: 64.382, hopper_128x128_group: 67.678, portable_matrix_half_16x64_stream: 69.269, hopper_64x192_group: 72.598, hopper_128x192_group: 90.974, hopper_128x192_b2_group: 93.453}
    release: "0.1.0"
    date: 2026-12-31T16:56:33Z
  - problem: matmul m=4096 n=64 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 43.008, hopper_64x64: 43.517, hopper_64x64_split_twice: 44.528, hopper_64x64_sliced: 44.715, hopper_64x96: 45.557, hopper_64x64_split_half: 45.600, hopper_64x128_stream: 45.871, hopper_64x96_a2: 46.821, hopper_64x128_sliced: 47.502, hopper_64x128: 48.403, hopper_64x128_a2: 49.316, hopper_64x128_split_half: 52.112, hopper_64x160: 52.442, hopper_64x64_half: 52.971, portable_matrix_half_64x64_split: 57.809, portable_matrix_half_64x64_stream: 61.269, hopper_64x128_turns_group: 63.218, portable_matrix_half_128x128_split: 63.343, hopper_64x224: 66.172, portable_matrix_half_128x128_stream: 68.493, hopper_128x128_group: 70.237, hopper_64x192_group: 70.577, hopper_128x192_group: 90.878, hopper_128x192_b2_group: 92.773}
    release: "0.1.0"
    date: 2026-12-31T16:56:33Z
  - problem: matmul m=4096 n=128 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 44.842, hopper_128x64_split: 45.834, hopper_128x128_split: 47.546, hopper_128x64: 50.161, hopper_64x64: 50.724, hopper_128x128_sliced: 51.475, hopper_64x128: 52.536, hopper_64x128_sliced: 53.597, hopper_64x128_a2: 53.797, hopper_64x160: 55.641, hopper_64x96: 55.660, hopper_64x64_half: 55.835, hopper_64x64_split_twice: 57.012, hopper_64x128_stream: 57.355, hopper_128x96: 57.847, hopper_128x96_a2: 58.765, hopper_64x96_a2: 64.057, hopper_64x128_turns_group: 64.212, hopper_64x128_split_half: 64.749, portable_matrix_half_128x128_split: 65.888, hopper_64x224: 68.113, hopper_128x128_a2: 68.682, hopper_128x128: 69.284, portable_matrix_half_64x64_split: 72.952, portable_matrix_half_128x128_stream: 73.631, hopper_64x192_group: 75.126, hopper_128x144: 76.510, portable_matrix_half_64x64_stream: 79.175, hopper_128x128_group: 81.588}
    release: "0.1.0"
    date: 2026-12-31T16:56:33Z
  - problem: matmul m=4096 n=256 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x128_b2_stream
    timings_us: {hopper_128x128_b2_stream: 56.824, hopper_128x64_b2: 58.344, hopper_128x128_b2_sliced: 58.676, hopper_128x128_split: 60.924, hopper_128x128_sliced: 61.260, hopper_128x192_b2_stream: 62.348, hopper_128x256_b2_stream: 63.686, hopper_128x64: 64.314, hopper_64x128: 64.975, hopper_128x96_b2: 65.236, hopper_64x128_turns_group: 65.750, hopper_64x160: 68.067, hopper_128x96: 68.417, hopper_128x128_b2: 73.141, hopper_128x128: 73.173, hopper_128x128_a2: 73.320, hopper_64x192_group: 75.547, hopper_64x128_a2: 76.534, hopper_128x96_a2: 77.986, hopper_64x224: 78.777, hopper_128x144: 80.189, hopper_64x64_twice: 80.246, hopper_64x64: 82.040, hopper_64x64_b2: 82.147, hopper_128x128_group: 83.794, hopper_64x64_turns: 86.535, hopper_128x160: 88.175}
    release: "0.1.0"
    date: 2026-12-31T16:56:34Z
  - problem: matmul m=4096 n=512 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 89.403, hopper_128x128_b2: 90.533, hopper_128x144: 98.443, hopper_128x128_a2: 100.773, hopper_128x128_group: 102.590, hopper_128x160: 104.704, hopper_128x160_a2: 105.332, hopper_128x256_b2_stream: 110.588, hopper_128x128_b2_stream: 113.113, hopper_128x192: 121.876, hopper_128x192_b2: 122.516, hopper_128x192_b2_stream: 123.864, hopper_128x192_a2: 125.178, hopper_128x208_b2: 126.286, hopper_128x208: 126.629, hopper_128x192_group: 127.897, hopper_128x192_b2_group: 129.029, hopper_128x64: 129.817, hopper_128x64_b2: 130.937, hopper_128x96_b2: 131.337, hopper_64x128_twice: 131.542, hopper_64x128_turns_group: 132.822, hopper_64x128_turns: 134.639, hopper_128x224_b2: 135.084, hopper_128x96: 136.272, hopper_64x160: 140.706, hopper_64x128: 141.380}
    release: "0.1.0"
    date: 2026-12-31T16:56:34Z
  - problem: matmul m=4096 n=1024 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 173.680, hopper_128x256_b2: 174.720, hopper_128x256_a2: 175.992, hopper_128x128_turns: 176.192, hopper_128x128: 176.608, hopper_128x256_ab2_group: 181.732, hopper_128x256_group: 183.840, hopper_128x128_group: 186.131, hopper_128x192_b2_stream: 187.888, hopper_128x128_turns_b2: 188.289, hopper_128x128_turns_a2: 189.695, hopper_128x128_a2: 189.728, hopper_128x128_b2: 189.845, hopper_128x128_b2_stream: 192.768, hopper_128x256_b2_stream: 193.341, hopper_128x96: 196.135, hopper_128x144: 196.469, hopper_256x160_a2: 200.568, hopper_128x160_turns: 204.482, hopper_128x160: 206.071, hopper_128x160_turns_b2: 207.928, hopper_128x160_turns_a2: 210.153, hopper_128x160_a2: 213.264, hopper_128x96_b2: 226.830, hopper_128x96_a2: 228.487, hopper_128x192_b2: 241.233, hopper_128x192: 243.174, hopper_128x192_a2: 249.614}
    release: "0.1.0"
    date: 2026-12-31T16:56:35Z
  - problem: matmul m=4096 n=2048 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 350.272, hopper_128x256_a2: 354.992, hopper_128x256_ab2_group: 357.009, hopper_128x128_turns_b2: 357.328, hopper_128x256: 360.240, hopper_128x256_group: 362.639, hopper_128x128_b2: 364.496, hopper_128x192_b2_stream: 364.688, hopper_128x256_b2_stream: 369.600, hopper_128x192_a2: 378.694, hopper_128x192_b2: 379.660, hopper_128x192: 381.192, hopper_128x192_b2_group: 387.787, hopper_128x144: 392.351, hopper_128x128_turns_a2: 392.617, hopper_128x192_group: 394.049, hopper_128x128_a2: 394.116, hopper_128x128_turns: 400.878, hopper_128x128: 414.202, hopper_128x208_b2: 415.467, hopper_256x160_a2: 417.000, hopper_128x96: 417.466, hopper_128x208: 419.964, hopper_128x160_turns: 423.628, hopper_128x160_turns_b2: 427.059, hopper_128x160: 429.124, hopper_128x160_turns_a2: 429.491, hopper_128x160_a2: 431.955}
    release: "0.1.0"
    date: 2026-12-31T16:56:35Z
  - problem: matmul m=10240 n=1 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x160
    timings_us: {hopper_64x160: 60.928, hopper_64x64_twice: 60.912, hopper_64x224: 61.048, hopper_64x128_stream: 61.076, hopper_64x96: 62.116, hopper_64x96_a2: 62.137, hopper_64x128: 64.361, hopper_64x64_turns: 65.374, hopper_64x64: 65.849, portable_matrix_half_16x64_split: 67.353, hopper_64x128_a2: 67.923, hopper_64x64_half: 68.627, portable_matrix_half_16x64_stream: 69.324, hopper_64x128_turns_group: 69.427, portable_matrix_half_64x64_split: 71.374, portable_matrix_half_16x64: 71.928, hopper_64x192_group: 72.846, portable_matrix_half_64x64_stream: 72.973, hopper_128x128_group: 73.519, portable_matrix_half_64x64: 76.226, hopper_128x192_b2_group: 76.400, hopper_128x192_group: 79.677, hopper_128x256_group: 81.260, portable_matrix_half_128x128_stream: 81.933, hopper_128x256_ab2_group: 85.994}
    release: "0.1.0"
    date: 2026-12-31T16:56:35Z
  - problem: matmul m=10240 n=16 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x160
    timings_us: {hopper_64x160: 60.580, hopper_64x64_twice: 60.500, hopper_64x128_stream: 60.832, hopper_64x96: 61.996, hopper_64x224: 62.332, hopper_64x64: 62.685, hopper_64x96_a2: 62.806, hopper_64x64_turns: 62.924, hopper_64x128: 64.171, hopper_64x128_a2: 67.326, hopper_64x64_half: 68.202, portable_matrix_half_16x64_split: 68.595, hopper_128x128_group: 71.213, portable_matrix_half_16x64_stream: 71.317, portable_matrix_half_64x64_split: 72.128, portable_matrix_half_16x64: 72.810, hopper_64x192_group: 73.019, hopper_64x128_turns_group: 73.196, portable_matrix_half_64x64_stream: 75.171, portable_matrix_half_64x64: 75.781, hopper_128x192_b2_group: 77.138, hopper_128x192_group: 78.808, hopper_128x256_group: 78.816, hopper_128x256_ab2_group: 83.072, portable_matrix_half_128x128_stream: 83.257}
    release: "0.1.0"
    date: 2026-12-31T16:56:36Z
  - problem: matmul m=10240 n=32 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x160
    timings_us: {hopper_64x160: 61.280, hopper_64x128_stream: 61.480, hopper_64x64_twice: 61.576, hopper_64x96_a2: 61.700, hopper_64x224: 62.368, hopper_64x96: 63.066, hopper_64x64_turns: 63.678, hopper_64x128: 65.346, hopper_64x64: 65.427, hopper_64x128_a2: 67.660, hopper_64x64_half: 69.392, hopper_128x128_group: 72.237, hopper_64x128_turns_group: 73.076, hopper_64x192_group: 73.366, portable_matrix_half_64x64_split: 73.857, portable_matrix_half_64x64_stream: 76.936, portable_matrix_half_64x64: 77.702, hopper_128x192_group: 77.710, hopper_128x256_group: 81.441, hopper_128x192_b2_group: 81.699, hopper_128x256_ab2_group: 83.521, portable_matrix_half_128x128_stream: 86.511, portable_matrix_half_16x64_stream: 89.541}
    release: "0.1.0"
    date: 2026-12-31T16:56:36Z
  - problem: matmul m=10240 n=64 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x160
    timings_us: {hopper_64x160: 60.944, hopper_64x64_twice: 62.044, hopper_64x96_a2: 62.076, hopper_64x128_stream: 62.368, hopper_64x96: 62.372, hopper_64x224: 63.441, hopper_64x128: 64.773, hopper_64x64_turns: 66.178, hopper_64x128_a2: 66.611, hopper_64x64: 66.724, hopper_128x128_group: 71.315, hopper_64x192_group: 71.973, hopper_64x128_turns_group: 72.302, portable_matrix_half_64x64_split: 76.982, hopper_128x192_group: 77.792, hopper_64x64_half: 77.832, portable_matrix_half_64x64: 79.534, hopper_128x192_b2_group: 80.955, portable_matrix_half_64x64_stream: 81.187, hopper_128x256_group: 81.276, hopper_128x256_ab2_group: 82.231, portable_matrix_half_128x128_stream: 89.936}
    release: "0.1.0"
    date: 2026-12-31T16:56:37Z
  - problem: matmul m=10240 n=128 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x96_a2
    timings_us: {hopper_128x96_a2: 63.912, hopper_64x160: 64.156, hopper_128x96: 64.236, hopper_128x144: 65.400, hopper_128x160_a2: 66.328, hopper_128x128: 66.930, hopper_128x160: 67.288, hopper_128x128_a2: 67.442, hopper_64x128_twice: 69.150, hopper_64x64_b2: 69.158, hopper_64x224: 70.678, hopper_64x96: 70.898, hopper_128x192: 70.946, hopper_64x96_a2: 71.678, hopper_64x128_stream: 72.369, hopper_128x208: 72.385, hopper_128x192_a2: 72.979, hopper_64x64_turns: 73.564, hopper_128x128_group: 74.418, hopper_64x128_turns: 74.905, hopper_128x64: 75.418, hopper_64x128: 77.295, hopper_64x128_a2: 77.312, hopper_64x192_group: 77.710, hopper_64x64: 78.206, hopper_64x64_twice: 79.629, hopper_128x256: 79.864, hopper_128x256_a2: 79.913}
    release: "0.1.0"
    date: 2026-12-31T16:56:37Z
  - problem: matmul m=10240 n=256 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160
    timings_us: {hopper_128x160: 71.176, hopper_128x160_a2: 73.360, hopper_128x128_b2_stream: 77.212, hopper_128x192_b2: 77.976, hopper_128x192: 78.136, hopper_128x208: 78.219, hopper_128x224_b2: 79.147, hopper_128x208_b2: 81.084, hopper_128x192_a2: 81.615, hopper_128x192_b2_stream: 81.624, hopper_128x256_b2_stream: 82.178, hopper_128x96_b2: 84.001, hopper_128x256_b2: 85.111, hopper_128x256: 86.386, hopper_128x96: 86.883, hopper_128x192_group: 87.919, hopper_64x160: 89.534, hopper_128x192_b2_group: 89.683, hopper_64x128: 90.727, hopper_128x96_a2: 92.632, hopper_128x64_b2: 92.740, hopper_128x256_a2: 92.914, hopper_64x128_turns: 93.543, hopper_128x256_ab2_group: 94.289, hopper_64x192_group: 95.349, hopper_128x64: 95.548, hopper_64x224: 99.466, hopper_128x256_group: 100.567, hopper_128x128_turns_b2: 101.114}
    release: "0.1.0"
    date: 2026-12-31T16:56:37Z
  - problem: matmul m=10240 n=512 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 128.128, hopper_128x160: 129.160, hopper_128x160_turns_b2: 129.576, hopper_256x160_a2: 129.904, hopper_128x160_a2: 133.979, hopper_128x160_turns_a2: 137.296, hopper_128x128_b2_stream: 137.602, hopper_128x256_b2_stream: 138.878, hopper_128x192_b2: 143.385, hopper_128x192: 144.848, hopper_128x128_turns: 145.171, hopper_128x192_b2_stream: 146.000, hopper_128x128_turns_b2: 146.736, hopper_128x128: 147.076, hopper_128x128_b2: 147.297, hopper_64x224: 148.505, hopper_128x192_a2: 148.964, hopper_128x64_b2: 150.393, hopper_128x208: 154.322, hopper_128x208_b2: 154.339, hopper_128x96: 156.924, hopper_128x96_b2: 157.673, hopper_128x192_b2_group: 157.826, hopper_128x192_group: 158.353, hopper_128x144: 163.252, hopper_128x128_group: 163.354, hopper_128x128_turns_a2: 163.388, hopper_128x128_a2: 165.429}
    release: "0.1.0"
    date: 2026-12-31T16:56:38Z
  - problem: matmul m=10240 n=1024 k=8192 type=bf16 trans_a=T
    chosen: hopper_256x160_a2
    timings_us: {hopper_256x160_a2: 251.072, hopper_128x160: 256.112, hopper_128x192_b2_stream: 262.032, hopper_128x224_b2: 264.448, hopper_128x160_turns: 268.213, hopper_128x160_turns_b2: 268.765, hopper_128x256_b2_stream: 271.214, hopper_128x160_turns_a2: 271.318, hopper_128x128_b2_stream: 271.387, hopper_128x128_turns: 272.318, hopper_128x128: 273.250, hopper_128x128_turns_b2: 273.319, hopper_128x128_b2: 276.251, hopper_128x160_a2: 277.355, hopper_64x224: 283.255, hopper_128x96: 284.187, hopper_128x144: 284.946, hopper_128x256_b2: 292.881, hopper_128x128_turns_a2: 293.709, hopper_128x128_a2: 298.539, hopper_128x192: 298.608, hopper_128x192_b2: 299.367, hopper_128x256: 299.816, hopper_128x256_a2: 302.783, hopper_128x256_ab2_group: 304.404, hopper_64x192_group: 306.647, hopper_128x96_b2: 308.890}
    release: "0.1.0"
    date: 2026-12-31T16:56:38Z
  - problem: matmul m=10240 n=2048 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 506.080, hopper_128x256: 512.192, hopper_128x256_a2: 512.992, hopper_128x256_ab2_group: 522.944, hopper_128x192_b2_stream: 528.603, hopper_128x160_turns_b2: 533.414, hopper_128x256_b2: 533.708, hopper_128x192_b2: 534.259, hopper_128x224_b2: 534.369, hopper_128x128_b2_stream: 535.168, hopper_128x160_turns_a2: 537.932, hopper_128x160: 540.099, hopper_128x128_turns_b2: 540.466, hopper_256x160_a2: 544.396, hopper_128x256_group: 544.763, hopper_128x160_a2: 548.363, hopper_128x128_b2: 550.493, hopper_128x192: 560.189, hopper_128x256_b2_stream: 565.295, hopper_128x192_a2: 568.857, hopper_128x144: 578.848, hopper_128x192_group: 580.905, hopper_128x192_b2_group: 584.027, hopper_128x128_a2: 588.140, hopper_128x128_turns_a2: 598.020, hopper_128x208_b2: 612.051, hopper_128x96_b2: 613.997}
    release: "0.1.0"
    date: 2026-12-31T16:56:39Z
  - problem: matmul m=8192 n=1 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 47.644, hopper_64x128: 49.208, hopper_64x64_split_twice: 49.232, hopper_64x64_half: 50.084, hopper_64x128_sliced: 50.192, hopper_64x128_split_half: 50.591, hopper_64x128_a2: 50.702, hopper_64x128_stream: 50.750, hopper_64x160: 51.557, hopper_64x96_a2: 51.731, hopper_64x96: 52.056, hopper_64x224: 52.800, portable_matrix_half_16x64_split: 57.572, portable_matrix_half_16x64_stream: 60.130, hopper_64x128_turns_group: 60.462, portable_matrix_half_64x64_split: 62.117, portable_matrix_half_64x64_stream: 62.315, hopper_128x128_group: 63.003, hopper_64x192_group: 64.096, portable_matrix_half_16x64: 65.386, portable_matrix_half_64x64: 66.091, portable_matrix_half_128x128_split: 66.344, hopper_128x192_b2_group: 67.341, portable_matrix_half_128x128_stream: 70.025, hopper_128x192_group: 72.202, hopper_128x256_group: 74.315, hopper_128x256_ab2_group: 75.717}
    release: "0.1.0"
    date: 2026-12-31T16:56:39Z
  - problem: matmul m=8192 n=16 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 47.216, hopper_64x64_half: 48.614, hopper_64x128: 48.826, hopper_64x128_stream: 49.357, hopper_64x64_split_twice: 49.464, hopper_64x128_split_half: 49.567, hopper_64x160: 49.696, hopper_64x224: 50.828, hopper_64x128_a2: 51.223, hopper_64x128_sliced: 51.766, hopper_64x96: 53.778, hopper_64x96_a2: 54.864, portable_matrix_half_16x64_split: 58.214, hopper_64x128_turns_group: 59.818, hopper_128x128_group: 60.032, portable_matrix_half_16x64_stream: 60.995, portable_matrix_half_64x64_split: 61.144, portable_matrix_half_64x64_stream: 63.007, portable_matrix_half_16x64: 64.591, hopper_64x192_group: 65.885, portable_matrix_half_128x128_split: 67.450, portable_matrix_half_64x64: 67.851, hopper_128x192_b2_group: 68.349, portable_matrix_half_128x128_stream: 70.238, hopper_128x256_group: 73.077, hopper_128x192_group: 73.245, hopper_128x256_ab2_group: 75.845}
    release: "0.1.0"
    date: 2026-12-31T16:56:39Z
  - problem: matmul m=8192 n=32 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 47.226, hopper_64x64_half: 49.107, hopper_64x64_split_twice: 49.376, hopper_64x128: 49.453, hopper_64x160: 50.086, hopper_64x128_stream: 50.253, hopper_64x128_a2: 50.432, hopper_64x128_split_half: 51.035, hopper_64x128_sliced: 51.716, hopper_64x224: 51.814, hopper_64x96: 52.397, hopper_64x96_a2: 54.583, portable_matrix_half_16x64_split: 60.647, hopper_64x128_turns_group: 62.106, portable_matrix_half_64x64_split: 62.314, hopper_128x128_group: 63.060, hopper_64x192_group: 65.291, portable_matrix_half_64x64_stream: 65.622, portable_matrix_half_16x64: 66.718, portable_matrix_half_64x64: 67.768, hopper_128x192_group: 67.892, portable_matrix_half_128x128_split: 68.047, hopper_128x256_group: 72.146, portable_matrix_half_128x128_stream: 73.067, hopper_128x192_b2_group: 73.067, portable_matrix_half_16x64_stream: 75.097, hopper_128x256_ab2_group: 75.798}
    release: "0.1.0"
    date: 2026-12-31T16:56:40Z
  - problem: matmul m=8192 n=64 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 47.546, hopper_64x128: 49.651, hopper_64x128_a2: 50.000, hopper_64x160: 50.461, hopper_64x64_split_twice: 51.059, hopper_64x64_half: 51.171, hopper_64x128_stream: 51.447, hopper_64x96: 52.799, hopper_64x224: 53.679, hopper_64x128_sliced: 53.931, hopper_64x96_a2: 54.365, hopper_64x128_split_half: 55.355, hopper_64x128_turns_group: 60.033, hopper_128x128_group: 61.502, hopper_64x192_group: 62.569, portable_matrix_half_64x64_split: 63.999, portable_matrix_half_64x64_stream: 67.396, hopper_128x192_group: 69.247, portable_matrix_half_64x64: 69.493, portable_matrix_half_128x128_split: 71.292, hopper_128x256_group: 72.333, hopper_128x192_b2_group: 73.058, hopper_128x256_ab2_group: 75.711, portable_matrix_half_128x128_stream: 76.837}
    release: "0.1.0"
    date: 2026-12-31T16:56:40Z
  - problem: matmul m=8192 n=128 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 50.451, hopper_64x64_b2: 51.536, hopper_64x128: 52.646, hopper_64x64_twice: 52.662, hopper_128x96: 53.002, hopper_128x128: 53.155, hopper_128x96_a2: 54.114, hopper_128x128_split: 54.147, hopper_128x128_a2: 54.372, hopper_64x128_a2: 55.376, hopper_64x64: 57.135, hopper_64x64_turns: 57.247, hopper_64x160: 57.287, hopper_128x144: 57.551, hopper_128x160_a2: 57.703, hopper_128x160: 57.842, hopper_64x224: 58.867, hopper_128x128_sliced: 61.273, hopper_64x128_stream: 61.537, hopper_128x192: 63.930, hopper_64x96_a2: 64.102, hopper_64x128_turns_group: 64.532, hopper_64x64_half: 64.598, hopper_128x128_group: 65.338, hopper_64x96: 65.504, hopper_128x192_a2: 66.026, hopper_128x208: 67.374, hopper_64x192_group: 67.467}
    release: "0.1.0"
    date: 2026-12-31T16:56:41Z
  - problem: matmul m=8192 n=256 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128_b2
    timings_us: {hopper_128x128_b2: 55.949, hopper_128x128: 57.658, hopper_128x128_a2: 59.933, hopper_128x144: 60.275, hopper_128x128_b2_stream: 62.564, hopper_128x160: 63.483, hopper_128x64_b2: 65.535, hopper_64x128_twice: 66.041, hopper_128x192_b2_stream: 67.660, hopper_128x192_b2: 68.259, hopper_128x192: 68.746, hopper_128x160_a2: 68.992, hopper_128x256_b2_stream: 70.098, hopper_128x128_group: 70.165, hopper_128x208_b2: 70.991, hopper_128x64: 71.297, hopper_128x208: 72.416, hopper_64x128: 72.476, hopper_64x128_turns: 73.482, hopper_128x224_b2: 74.341, hopper_128x192_a2: 76.107, hopper_64x128_turns_group: 77.905, hopper_128x96_b2: 80.437, hopper_128x192_b2_group: 81.576, hopper_64x160: 82.029, hopper_128x96: 82.029, hopper_64x96: 82.328}
    release: "0.1.0"
    date: 2026-12-31T16:56:41Z
  - problem: matmul m=8192 n=512 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 102.491, hopper_128x256_b2: 103.243, hopper_128x128_turns: 103.515, hopper_128x128: 103.963, hopper_128x256_a2: 104.245, hopper_128x128_turns_b2: 104.721, hopper_128x128_b2: 105.035, hopper_128x256_group: 106.265, hopper_128x128_turns_a2: 106.463, hopper_128x256_b2_stream: 107.169, hopper_128x128_a2: 109.441, hopper_128x256_ab2_group: 110.003, hopper_128x128_group: 110.511, hopper_128x128_b2_stream: 110.875, hopper_128x144: 115.838, hopper_128x96: 116.125, hopper_128x192_b2_stream: 116.389, hopper_256x160_a2: 117.746, hopper_128x160_turns_b2: 117.856, hopper_128x96_b2: 118.275, hopper_128x160_turns: 119.356, hopper_128x160: 119.367, hopper_64x128_twice: 122.632, hopper_128x160_turns_a2: 126.161, hopper_128x160_a2: 126.393, hopper_128x64_b2: 128.830, hopper_128x96_a2: 129.889}
    release: "0.1.0"
    date: 2026-12-31T16:56:41Z
  - problem: matmul m=8192 n=1024 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 203.360, hopper_128x128_turns: 202.416, hopper_128x256: 202.720, hopper_128x256_a2: 204.848, hopper_128x128: 205.200, hopper_128x128_b2: 208.652, hopper_128x128_turns_a2: 210.279, hopper_128x128_turns_b2: 210.597, hopper_128x128_b2_stream: 211.503, hopper_128x128_a2: 213.029, hopper_128x192_b2_stream: 213.868, hopper_128x192_b2: 214.035, hopper_128x192: 214.538, hopper_128x256_b2_stream: 214.848, hopper_128x256_ab2_group: 214.975, hopper_128x144: 218.698, hopper_128x192_a2: 218.782, hopper_128x256_group: 220.224, hopper_128x192_group: 222.387, hopper_128x192_b2_group: 223.142, hopper_128x208_b2: 226.346, hopper_128x96: 228.107, hopper_128x208: 228.660, hopper_128x96_b2: 231.192, hopper_128x160_turns_b2: 231.645, hopper_128x160_turns: 231.964, hopper_256x160_a2: 233.020, hopper_128x160: 236.828}
    release: "0.1.0"
    date: 2026-12-31T16:56:42Z
  - problem: matmul m=8192 n=2048 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128_turns_b2
    timings_us: {hopper_128x128_turns_b2: 411.328, hopper_128x128_b2: 420.128, hopper_128x208_b2: 421.088, hopper_128x144: 421.829, hopper_128x208: 422.016, hopper_128x256_group: 423.712, hopper_128x128_b2_stream: 435.920, hopper_128x256_a2: 437.764, hopper_128x256_b2: 438.112, hopper_128x128_turns_a2: 439.504, hopper_128x128_a2: 439.574, hopper_128x256: 439.608, hopper_128x192_b2_stream: 441.939, hopper_128x160_turns: 442.844, hopper_128x224_b2: 443.296, hopper_128x160_turns_a2: 444.271, hopper_128x160_turns_b2: 444.688, hopper_128x256_ab2_group: 447.228, hopper_128x160: 448.376, hopper_128x256_b2_stream: 448.689, hopper_128x160_a2: 452.795, hopper_128x192_b2: 460.623, hopper_128x192_a2: 460.623, hopper_128x192: 464.450, hopper_128x192_group: 466.155, hopper_128x96: 466.955, hopper_128x128: 468.208, hopper_128x192_b2_group: 471.061}
    release: "0.1.0"
    date: 2026-12-31T16:56:42Z
  - problem: matmul m=6144 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 11.213, hopper_64x64_split_twice: 11.795, hopper_64x64: 11.821, hopper_64x128_split_half: 12.008, hopper_64x96: 13.055, hopper_64x96_a2: 13.248, hopper_64x128_a2: 14.713, hopper_narrow_16x64: 14.815, hopper_64x128: 14.897, hopper_64x128_stream: 15.103, hopper_narrow_32x128: 15.164, hopper_narrow_8x64: 15.302, hopper_narrow_32x64: 16.584, hopper_64x128_sliced: 17.178, hopper_64x160: 17.295, hopper_narrow_64x128: 17.784, hopper_64x224: 19.132, hopper_128x128_group: 23.933, hopper_64x128_turns_group: 24.368, hopper_narrow_128x128: 24.650, hopper_128x192_b2_group: 30.263, hopper_128x192_group: 30.350, hopper_64x192_group: 31.204}
    release: "0.1.0"
    date: 2026-12-31T16:56:43Z
  - problem: matmul m=6144 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 11.885, hopper_64x64_split_twice: 11.901, hopper_64x128_split_half: 11.931, hopper_64x64_half: 11.990, hopper_64x96: 12.190, hopper_64x96_a2: 12.956, hopper_64x128_a2: 13.608, hopper_64x128: 13.612, hopper_64x128_stream: 14.073, hopper_64x160: 14.266, hopper_narrow_16x64: 15.328, hopper_narrow_32x128: 15.734, hopper_narrow_32x64: 17.285, hopper_64x128_sliced: 17.295, hopper_narrow_64x128: 18.067, hopper_64x224: 18.120, hopper_narrow_8x64: 22.792, hopper_narrow_128x128: 25.148, hopper_64x128_turns_group: 25.749, hopper_128x128_group: 25.993, hopper_128x192_b2_group: 30.714, hopper_64x192_group: 30.779, hopper_128x192_group: 31.017}
    release: "0.1.0"
    date: 2026-12-31T16:56:43Z
  - problem: matmul m=6144 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 12.331, hopper_64x64_half: 12.564, hopper_64x64_split_twice: 13.418, hopper_64x96: 13.474, hopper_64x128_a2: 13.738, hopper_64x128_split_half: 13.890, hopper_64x96_a2: 13.925, hopper_64x128: 13.964, hopper_64x160: 14.759, hopper_64x128_stream: 15.153, hopper_64x128_sliced: 16.999, hopper_64x224: 18.261, hopper_narrow_64x128: 19.519, hopper_narrow_128x128: 24.030, hopper_narrow_32x64: 24.281, hopper_narrow_32x128: 24.360, hopper_64x128_turns_group: 25.494, hopper_128x128_group: 25.578, hopper_64x192_group: 26.651, hopper_128x192_b2_group: 31.036, hopper_128x192_group: 33.283, hopper_128x256_group: 34.767, hopper_128x256_ab2_group: 34.775}
    release: "0.1.0"
    date: 2026-12-31T16:56:44Z
  - problem: matmul m=6144 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 13.173, hopper_64x64_twice: 13.558, hopper_64x96: 14.337, hopper_128x96: 14.433, hopper_128x96_a2: 14.513, hopper_64x64_turns: 14.687, hopper_64x64_b2: 14.758, hopper_64x128: 14.759, hopper_128x128: 14.857, hopper_64x96_a2: 15.001, hopper_128x128_a2: 15.164, hopper_64x64: 15.238, hopper_64x160: 15.623, hopper_64x128_a2: 15.636, hopper_128x144: 16.332, hopper_128x128_split: 16.399, hopper_128x160: 16.977, hopper_128x160_a2: 17.007, hopper_64x64_half: 17.499, hopper_128x192: 18.371, hopper_128x192_a2: 18.717, hopper_64x128_stream: 18.821, hopper_64x224: 19.003, hopper_128x128_sliced: 19.221, hopper_128x256: 23.167, hopper_128x256_a2: 23.197, hopper_narrow_128x128: 24.056, hopper_128x128_group: 25.559}
    release: "0.1.0"
    date: 2026-12-31T16:56:44Z
  - problem: matmul m=6144 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x192_b2
    timings_us: {hopper_128x192_b2: 21.977, hopper_128x192_b2_stream: 22.132, hopper_128x192: 22.183, hopper_128x192_a2: 22.980, hopper_128x224_b2: 24.629, hopper_128x96: 24.690, hopper_128x96_b2: 25.094, hopper_128x256: 25.736, hopper_128x256_a2: 26.183, hopper_128x96_a2: 26.570, hopper_128x256_b2: 26.655, hopper_128x128_b2: 27.017, hopper_128x128: 27.254, hopper_128x64: 27.982, hopper_64x128_twice: 28.223, hopper_128x64_b2: 28.578, hopper_128x128_a2: 28.631, hopper_128x128_b2_stream: 28.865, hopper_128x144: 29.426, hopper_64x64_twice: 30.370, hopper_128x256_b2_stream: 30.895, hopper_128x160: 31.349, hopper_64x128_turns: 32.545, hopper_128x160_a2: 33.077, hopper_64x128: 34.252, hopper_128x192_group: 34.958, hopper_64x128_a2: 35.852}
    release: "0.1.0"
    date: 2026-12-31T16:56:44Z
  - problem: matmul m=6144 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x192_b2
    timings_us: {hopper_128x192_b2: 82.373, hopper_128x192: 82.400, hopper_128x192_a2: 82.859, hopper_128x256: 83.712, hopper_128x256_b2: 84.635, hopper_128x256_a2: 84.875, hopper_128x128: 85.668, hopper_128x160: 87.146, hopper_128x192_b2_stream: 87.430, hopper_128x160_a2: 87.874, hopper_128x128_a2: 88.510, hopper_128x256_b2_stream: 88.806, hopper_128x128_b2: 90.989, hopper_128x128_b2_stream: 91.956, hopper_128x144: 94.434, hopper_128x224_b2: 96.856, hopper_128x192_b2_group: 97.823, hopper_128x96: 99.449, hopper_128x192_group: 100.165, hopper_128x96_a2: 101.678, hopper_128x96_b2: 103.270, hopper_128x256_ab2_group: 106.692, hopper_128x256_group: 106.749, hopper_128x128_group: 107.977, hopper_64x128_twice: 108.125, hopper_64x128_turns_group: 123.316}
    release: "0.1.0"
    date: 2026-12-31T16:56:45Z
  - problem: matmul m=4096 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 8.060, hopper_64x64_split_twice: 8.490, hopper_64x64_half: 8.727, hopper_64x64: 8.861, hopper_64x64_split: 8.919, hopper_64x128_split_half: 9.172, hopper_64x128_stream: 10.337, hopper_64x96_a2: 10.572, hopper_64x96: 11.452, hopper_64x128: 12.023, hopper_64x128_a2: 12.044, hopper_64x64_sliced: 12.880, hopper_64x128_sliced: 13.268, hopper_64x160: 13.901, hopper_narrow_32x128: 14.865, hopper_narrow_64x128: 14.870, hopper_narrow_8x64: 14.938, hopper_narrow_16x64: 15.360, hopper_narrow_32x64: 17.732, hopper_64x224: 18.056, hopper_narrow_128x128: 19.750, hopper_128x128_group: 23.174, hopper_64x128_turns_group: 23.395}
    release: "0.1.0"
    date: 2026-12-31T16:56:45Z
  - problem: matmul m=4096 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 8.242, hopper_64x64_split_twice: 8.602, hopper_64x64: 8.897, hopper_64x64_half: 8.978, hopper_64x64_split: 8.984, hopper_64x128_split_half: 9.047, hopper_64x96: 10.412, hopper_64x128_stream: 10.451, hopper_64x96_a2: 10.543, hopper_64x128_a2: 11.623, hopper_64x128: 11.767, hopper_narrow_32x128: 12.070, hopper_narrow_32x64: 12.228, hopper_64x160: 13.659, hopper_64x64_sliced: 13.785, hopper_64x128_sliced: 14.037, hopper_narrow_16x64: 14.283, hopper_narrow_64x128: 14.479, hopper_64x224: 17.689, hopper_narrow_128x128: 19.864, hopper_narrow_8x64: 22.524, hopper_128x128_group: 24.236, hopper_64x128_turns_group: 24.406}
    release: "0.1.0"
    date: 2026-12-31T16:56:46Z
  - problem: matmul m=4096 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 9.602, hopper_64x64_split_twice: 10.001, hopper_64x64_split_half: 10.022, hopper_64x64_half: 10.274, hopper_64x64_split: 10.444, hopper_64x128_split_half: 11.078, hopper_64x96: 11.158, hopper_64x96_a2: 11.376, hopper_64x128_stream: 11.900, hopper_64x128: 12.110, hopper_64x128_a2: 12.366, hopper_64x64_sliced: 13.932, hopper_64x160: 13.969, hopper_64x128_sliced: 14.498, hopper_narrow_64x128: 16.254, hopper_64x224: 18.138, hopper_narrow_128x128: 19.759, hopper_128x128_group: 24.336, hopper_64x128_turns_group: 25.250, hopper_narrow_32x128: 25.293, hopper_narrow_32x64: 25.295}
    release: "0.1.0"
    date: 2026-12-31T16:56:46Z
  - problem: matmul m=4096 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 10.115, hopper_64x64: 10.591, hopper_128x64: 10.874, hopper_128x64_split: 11.371, hopper_64x64_half: 11.391, hopper_64x96: 11.667, hopper_64x64_split_twice: 11.940, hopper_128x96: 12.203, hopper_64x128: 12.472, hopper_128x96_a2: 12.645, hopper_64x128_stream: 12.708, hopper_64x128_a2: 12.824, hopper_128x128_split: 12.886, hopper_64x96_a2: 13.180, hopper_128x128: 13.573, hopper_64x128_split_half: 13.578, hopper_64x160: 13.917, hopper_128x128_a2: 13.996, hopper_128x144: 14.836, hopper_128x128_sliced: 15.281, hopper_64x128_sliced: 15.413, hopper_128x160: 15.750, hopper_128x160_a2: 15.823, hopper_128x192: 17.577, hopper_128x192_a2: 17.668, hopper_64x224: 17.925, hopper_narrow_64x128: 20.005, hopper_narrow_128x128: 20.055}
    release: "0.1.0"
    date: 2026-12-31T16:56:46Z
  - problem: matmul m=4096 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128_b2
    timings_us: {hopper_128x128_b2: 16.637, hopper_128x128: 16.601, hopper_128x128_b2_stream: 16.704, hopper_128x144: 16.999, hopper_128x128_a2: 17.546, hopper_128x160: 17.847, hopper_128x160_a2: 18.507, hopper_64x128_twice: 19.102, hopper_128x64: 19.374, hopper_128x192_b2: 19.727, hopper_128x192: 19.829, hopper_128x192_a2: 20.328, hopper_128x64_b2: 20.451, hopper_64x64_twice: 22.088, hopper_128x224_b2: 22.584, hopper_128x96: 22.952, hopper_64x128_turns: 23.086, hopper_128x96_b2: 23.182, hopper_128x256: 23.670, hopper_128x96_a2: 23.927, hopper_128x256_b2_stream: 24.067, hopper_64x128: 24.096, hopper_128x256_a2: 24.297, hopper_128x192_b2_stream: 24.522, hopper_128x256_b2: 24.662, hopper_64x128_a2: 25.325, hopper_64x64: 25.640}
    release: "0.1.0"
    date: 2026-12-31T16:56:47Z
  - problem: matmul m=4096 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 54.608, hopper_128x256_b2: 55.114, hopper_128x256_a2: 55.610, hopper_128x128_a2: 57.408, hopper_128x128: 57.696, hopper_128x192_a2: 58.726, hopper_128x192_b2: 58.856, hopper_128x192: 58.883, hopper_128x128_b2: 60.331, hopper_128x192_b2_stream: 60.573, hopper_128x144: 61.105, hopper_128x128_b2_stream: 62.202, hopper_128x256_b2_stream: 62.337, hopper_128x160: 65.090, hopper_128x160_a2: 66.672, hopper_128x224_b2: 68.994, hopper_128x96: 69.331, hopper_64x128_twice: 70.651, hopper_128x96_b2: 71.452, hopper_128x96_a2: 72.583, hopper_128x128_group: 72.670, hopper_128x256_ab2_group: 74.555, hopper_128x256_group: 74.885, hopper_128x192_group: 76.218, hopper_128x192_b2_group: 76.797, hopper_128x64: 80.115, hopper_64x128_turns_group: 81.374}
    release: "0.1.0"
    date: 2026-12-31T16:56:47Z
  - problem: matmul m=28672 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 41.605, hopper_64x64: 42.083, hopper_64x64_twice: 42.459, hopper_64x128_a2: 42.971, hopper_64x128_turns: 43.245, hopper_64x128: 43.376, hopper_64x224: 44.236, hopper_64x128_twice: 45.102, hopper_64x96: 45.845, hopper_64x128_stream: 46.070, hopper_64x64_half: 46.150, hopper_64x160: 46.220, hopper_64x96_a2: 46.610, hopper_narrow_32x128: 51.032, hopper_narrow_16x64: 51.823, hopper_narrow_8x64: 52.005, hopper_64x128_turns_group: 54.144, hopper_128x256_group: 57.844, hopper_128x128_group: 58.283, hopper_narrow_32x64: 58.459, hopper_128x256_ab2_group: 58.748, hopper_narrow_64x128: 61.459, hopper_128x192_b2_group: 69.709, hopper_128x192_group: 69.768, hopper_64x192_group: 70.345, hopper_narrow_128x128: 79.275}
    release: "0.1.0"
    date: 2026-12-31T16:56:48Z
  - problem: matmul m=28672 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 42.106, hopper_64x64: 42.672, hopper_64x128_turns: 43.328, hopper_64x128_a2: 43.370, hopper_64x128: 43.542, hopper_64x64_twice: 44.536, hopper_64x224: 44.788, hopper_64x128_twice: 45.073, hopper_64x128_stream: 45.170, hopper_64x96: 45.442, hopper_64x64_half: 45.683, hopper_64x160: 46.283, hopper_64x96_a2: 46.399, hopper_narrow_16x64: 50.682, hopper_narrow_32x64: 52.306, hopper_narrow_32x128: 53.393, hopper_128x128_group: 55.456, hopper_64x128_turns_group: 57.456, hopper_128x256_ab2_group: 57.591, hopper_narrow_64x128: 59.403, hopper_128x256_group: 61.208, hopper_128x192_b2_group: 66.778, hopper_narrow_8x64: 68.810, hopper_64x192_group: 69.172, hopper_128x192_group: 69.896, hopper_narrow_128x128: 75.771}
    release: "0.1.0"
    date: 2026-12-31T16:56:48Z
  - problem: matmul m=28672 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 43.830, hopper_64x64: 44.394, hopper_64x128_a2: 44.858, hopper_64x128: 44.870, hopper_64x64_twice: 44.966, hopper_64x128_turns: 45.200, hopper_64x224: 45.501, hopper_64x128_twice: 46.032, hopper_64x64_half: 46.747, hopper_64x96_a2: 47.482, hopper_64x96: 47.594, hopper_64x128_stream: 48.257, hopper_64x160: 48.670, hopper_128x128_group: 56.761, hopper_128x256_group: 58.441, hopper_64x128_turns_group: 59.353, hopper_128x256_ab2_group: 59.891, hopper_narrow_64x128: 60.652, hopper_128x192_group: 69.130, hopper_64x192_group: 69.393, hopper_128x192_b2_group: 69.432, hopper_narrow_128x128: 76.598, hopper_narrow_32x64: 78.140, hopper_narrow_32x128: 81.106}
    release: "0.1.0"
    date: 2026-12-31T16:56:48Z
  - problem: matmul m=28672 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128_a2
    timings_us: {hopper_128x128_a2: 46.912, hopper_128x128: 47.398, hopper_128x64: 48.352, hopper_64x64_b2: 48.400, hopper_128x144: 48.735, hopper_64x128_twice: 49.382, hopper_128x256_a2: 49.390, hopper_64x64_turns: 49.422, hopper_128x256: 49.653, hopper_128x96: 50.000, hopper_64x64_twice: 50.141, hopper_128x160_a2: 50.238, hopper_128x96_a2: 50.533, hopper_64x64: 50.854, hopper_64x224: 51.156, hopper_64x160: 51.432, hopper_64x128_turns: 51.612, hopper_128x160: 52.145, hopper_64x96: 52.877, hopper_64x128: 53.628, hopper_64x96_a2: 54.431, hopper_64x128_a2: 54.970, hopper_128x128_group: 55.079, hopper_128x192_a2: 55.670, hopper_64x128_stream: 56.055, hopper_128x192: 57.108, hopper_64x64_half: 59.304, hopper_128x256_ab2_group: 60.248}
    release: "0.1.0"
    date: 2026-12-31T16:56:49Z
  - problem: matmul m=28672 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x224_b2
    timings_us: {hopper_128x224_b2: 105.749, hopper_128x192: 107.744, hopper_128x128: 108.064, hopper_128x128_b2: 108.331, hopper_128x192_b2: 110.770, hopper_128x160: 111.472, hopper_128x192_b2_stream: 111.938, hopper_128x128_b2_stream: 112.721, hopper_128x192_a2: 113.396, hopper_128x128_a2: 115.684, hopper_128x256: 115.781, hopper_128x144: 116.202, hopper_128x160_a2: 116.347, hopper_128x256_b2_stream: 116.720, hopper_128x256_b2: 117.491, hopper_128x256_a2: 120.658, hopper_64x128_twice: 120.815, hopper_128x96: 123.657, hopper_128x96_b2: 125.199, hopper_128x192_b2_group: 126.668, hopper_128x128_group: 127.993, hopper_128x192_group: 129.366, hopper_128x96_a2: 134.304, hopper_128x64: 139.929, hopper_128x64_b2: 145.204, hopper_128x256_ab2_group: 147.216, hopper_64x128_turns_group: 147.288, hopper_128x256_group: 147.601}
    release: "0.1.0"
    date: 2026-12-31T16:56:49Z
  - problem: matmul m=28672 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x192_b2
    timings_us: {hopper_128x192_b2: 400.544, hopper_128x192: 401.856, hopper_128x192_a2: 405.184, hopper_128x256_b2_stream: 406.848, hopper_128x192_b2_stream: 419.322, hopper_128x144: 424.896, hopper_128x128_b2: 430.035, hopper_128x256_b2: 430.319, hopper_128x128_b2_stream: 430.638, hopper_128x128_a2: 433.866, hopper_128x192_b2_group: 436.988, hopper_128x160_a2: 437.307, hopper_128x192_group: 440.429, hopper_128x256_a2: 442.522, hopper_128x128: 443.586, hopper_128x160: 449.368, hopper_128x128_group: 453.092, hopper_128x96_b2: 484.982, hopper_128x256: 488.210, hopper_128x96: 491.119, hopper_128x96_a2: 494.063, hopper_128x224_b2: 498.498, hopper_128x256_ab2_group: 543.973, hopper_128x256_group: 550.820, hopper_64x128_turns_group: 559.049, hopper_128x64_b2: 623.290}
    release: "0.1.0"
    date: 2026-12-31T16:56:50Z
  - problem: matmul m=4096 n=1 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 23.086, hopper_64x64_half: 23.746, hopper_64x64_split_twice: 23.804, hopper_64x64_split_half: 24.286, hopper_64x64: 25.063, hopper_64x128_split_half: 25.516, hopper_64x128_stream: 25.554, hopper_64x64_sliced: 26.725, hopper_64x128_sliced: 27.644, hopper_64x96: 30.821, hopper_64x96_a2: 31.082, hopper_narrow_64x128: 33.387, hopper_64x128_a2: 37.025, hopper_64x128: 37.607, hopper_narrow_128x128: 39.982, hopper_64x128_turns_group: 41.671, hopper_narrow_32x64: 41.988, hopper_128x128_group: 42.189, hopper_64x160: 43.186, hopper_narrow_8x64: 44.737, hopper_narrow_16x64: 44.804, hopper_narrow_32x128: 49.272}
    release: "0.1.0"
    date: 2026-12-31T16:56:50Z
  - problem: matmul m=4096 n=16 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 23.178, hopper_64x64_split_twice: 23.770, hopper_64x64_split_half: 23.882, hopper_64x64_half: 24.554, hopper_64x64: 24.704, hopper_64x128_stream: 24.896, hopper_64x128_split_half: 25.503, hopper_64x64_sliced: 27.777, hopper_64x128_sliced: 28.088, hopper_64x96_a2: 29.065, hopper_64x96: 29.328, hopper_narrow_64x128: 33.435, hopper_64x128: 34.432, hopper_64x128_a2: 34.457, hopper_narrow_16x64: 37.288, hopper_narrow_32x128: 37.776, hopper_narrow_32x64: 39.981, hopper_narrow_128x128: 40.175, hopper_64x160: 40.373, hopper_128x128_group: 41.302, hopper_64x128_turns_group: 41.403, hopper_narrow_8x64: 65.480}
    release: "0.1.0"
    date: 2026-12-31T16:56:50Z
  - problem: matmul m=4096 n=64 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 23.799, hopper_64x64: 24.148, hopper_64x64_split_half: 24.469, hopper_64x64_split_twice: 24.651, hopper_64x128_stream: 26.096, hopper_64x64_half: 26.316, hopper_64x128_split_half: 27.002, hopper_64x64_sliced: 27.415, hopper_64x96: 29.188, hopper_64x128_sliced: 29.289, hopper_64x96_a2: 29.418, hopper_64x128_a2: 34.304, hopper_64x128: 35.155, hopper_narrow_64x128: 37.079, hopper_64x160: 40.435, hopper_64x128_turns_group: 42.302, hopper_128x128_group: 42.306, hopper_narrow_128x128: 43.713, hopper_narrow_32x64: 52.992, hopper_narrow_32x128: 53.638, hopper_64x224: 54.353, hopper_64x192_group: 63.737, hopper_128x192_b2_group: 63.823, hopper_128x192_group: 64.329}
    release: "0.1.0"
    date: 2026-12-31T16:56:51Z
  - problem: matmul m=4096 n=128 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 24.950, hopper_128x64_split: 25.552, hopper_128x64: 27.126, hopper_64x64: 27.416, hopper_128x128_split: 27.658, hopper_64x64_half: 29.709, hopper_64x96: 30.949, hopper_64x64_split_twice: 31.188, hopper_128x128_sliced: 31.314, hopper_128x96: 32.250, hopper_64x128_sliced: 32.906, hopper_128x96_a2: 32.991, hopper_64x128_split_half: 33.068, hopper_64x128_stream: 34.118, hopper_64x96_a2: 35.820, hopper_64x128_a2: 36.039, hopper_64x128: 36.083, hopper_128x128: 38.239, hopper_128x128_a2: 38.705, hopper_64x160: 41.412, hopper_128x144: 41.610, hopper_64x128_turns_group: 41.651, hopper_128x160: 44.511, hopper_128x160_a2: 44.661, hopper_narrow_128x128: 50.472, hopper_128x128_group: 50.914, hopper_128x192: 51.692, hopper_128x192_a2: 51.854, hopper_narrow_64x128: 54.228, hopper_64x224: 55.432}
    release: "0.1.0"
    date: 2026-12-31T16:56:51Z
  - problem: matmul m=4096 n=512 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 49.040, hopper_128x128_b2: 49.610, hopper_128x144: 52.400, hopper_128x128_a2: 52.522, hopper_64x128_twice: 55.269, hopper_128x160: 55.661, hopper_128x160_a2: 57.839, hopper_128x192: 60.511, hopper_128x128_b2_stream: 60.863, hopper_128x192_b2: 61.565, hopper_128x256_b2_stream: 61.627, hopper_128x64_b2: 63.074, hopper_128x192_a2: 63.142, hopper_128x64: 63.211, hopper_128x128_group: 65.360, hopper_128x192_b2_stream: 68.040, hopper_128x224_b2: 71.718, hopper_128x96: 72.531, hopper_128x96_b2: 72.765, hopper_64x128_turns_group: 73.268, hopper_128x192_group: 76.099, hopper_64x128: 77.008, hopper_64x128_turns: 78.627, hopper_128x192_b2_group: 78.647, hopper_128x256: 79.371, hopper_128x256_b2: 79.474, hopper_128x256_a2: 80.376}
    release: "0.1.0"
    date: 2026-12-31T16:56:52Z
  - problem: matmul m=4096 n=2048 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 192.200, hopper_128x256_b2: 192.760, hopper_128x256_a2: 194.168, hopper_128x192_b2_stream: 196.400, hopper_128x128_a2: 202.448, hopper_128x192_a2: 205.130, hopper_128x192_b2: 205.397, hopper_128x256_b2_stream: 205.397, hopper_128x192: 208.800, hopper_128x128_b2: 211.760, hopper_128x128_b2_stream: 215.244, hopper_128x144: 216.613, hopper_128x128: 223.137, hopper_128x256_group: 223.954, hopper_128x256_ab2_group: 229.358, hopper_128x192_b2_group: 230.354, hopper_128x160_a2: 230.442, hopper_128x128_group: 231.260, hopper_128x160: 232.700, hopper_128x192_group: 234.122, hopper_128x96: 242.103, hopper_128x224_b2: 245.107, hopper_128x96_b2: 256.039, hopper_128x96_a2: 262.723, hopper_64x128_turns_group: 273.868, hopper_128x64_b2: 308.957, hopper_64x128_twice: 317.578}
    release: "0.1.0"
    date: 2026-12-31T16:56:52Z
  - problem: matmul m=512 n=512 k=512 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.965, hopper_64x64_b2: 4.051, hopper_128x64: 4.431, hopper_64x96: 4.461, hopper_64x64_half: 4.488, hopper_128x64_b2: 4.600, hopper_64x128: 4.602, hopper_64x96_a2: 4.760, hopper_64x128_a2: 4.814, hopper_128x96: 5.054, hopper_64x160: 5.079, hopper_128x96_a2: 5.148, hopper_128x96_b2: 5.222, hopper_128x128: 5.293, hopper_64x64_split_twice: 5.343, hopper_128x128_b2: 5.415, hopper_128x128_a2: 5.482, hopper_64x64_split_half: 5.597, hopper_64x224: 5.660, hopper_128x144: 5.665, hopper_128x64_split: 5.683, hopper_64x64_split: 5.838, hopper_64x128_split_half: 6.000, hopper_128x160: 6.063, hopper_128x160_a2: 6.253, hopper_64x128_stream: 6.318, hopper_128x192: 6.574}
    release: "0.1.0"
    date: 2026-12-31T16:56:53Z
  - problem: matmul m=512 n=512 k=512 type=f16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.961, hopper_128x64: 4.452, hopper_64x64_half: 4.535, hopper_64x96: 4.701, hopper_64x128: 4.737, hopper_64x96_a2: 4.761, hopper_64x128_a2: 4.787, hopper_128x128: 5.109, hopper_128x96_a2: 5.148, hopper_128x96_b2: 5.203, hopper_128x96: 5.246, hopper_128x128_b2: 5.250, hopper_64x64_split_twice: 5.271, hopper_64x64_split_half: 5.273, hopper_64x160: 5.471, hopper_128x64_split: 5.518, hopper_64x64_split: 5.535, hopper_128x128_a2: 5.584, hopper_64x224: 5.896, hopper_64x128_split_half: 5.977, hopper_128x144: 6.028, hopper_128x160: 6.089, hopper_128x192: 6.316, hopper_64x128_stream: 6.364, hopper_128x160_a2: 6.547, hopper_128x192_a2: 6.678, hopper_128x128_split: 6.779, hopper_128x208_b2: 7.149}
    release: "0.1.0"
    date: 2026-12-31T16:56:53Z
  - problem: matmul m=512 n=512 k=512 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.715, hopper_64x64_b2: 3.848, hopper_64x64_half: 3.961, hopper_128x64: 3.987, hopper_64x96: 4.155, hopper_128x64_b2: 4.338, hopper_64x128: 4.346, hopper_128x96: 4.455, hopper_64x96_a2: 4.581, hopper_64x128_a2: 4.616, hopper_128x96_b2: 4.636, hopper_64x160: 4.742, hopper_128x128: 4.956, hopper_128x96_a2: 4.970, hopper_64x64_split_half: 5.037, hopper_128x64_split: 5.052, hopper_64x64_split: 5.074, hopper_64x64_split_twice: 5.091, hopper_128x128_b2: 5.248, hopper_128x144: 5.296, hopper_128x128_a2: 5.354, hopper_64x224: 5.497, hopper_128x160: 5.543, hopper_128x192: 5.630, hopper_128x160_a2: 5.640, hopper_64x128_split_half: 5.664, hopper_128x192_b2: 5.672}
    release: "0.1.0"
    date: 2026-12-31T16:56:53Z
  - problem: matmul m=512 n=512 k=512 type=f32
    chosen: hopper_wide_f32_32x64
    timings_us: {hopper_wide_f32_32x64: 11.208, hopper_wide_f32_64x64: 12.146, hopper_wide_unfused: 13.819, hopper_wide_f32_128x64: 16.095, hopper_wide_f32_128x128: 16.410, hopper_wide_f32_128x256: 20.594, hopper_wide_f32_128x128_stream: 20.723, portable_matmul_64x64: 37.719}
    release: "0.1.0"
    date: 2026-12-31T16:56:53Z
  - problem: matmul m=512 n=512 k=512 type=f64
    chosen: hopper_wide_f64_64x64
    timings_us: {hopper_wide_f64_64x64: 11.898, hopper_wide_f64_32x64: 12.641, hopper_wide_f64_128x64: 15.424, hopper_wide_f64_64x96_stream: 16.117, hopper_wide_f64_128x64_stream: 16.254, hopper_wide_f64_128x128: 16.417, hopper_wide_unfused: 18.670, hopper_wide_f64_64x96_resident: 19.336, hopper_wide_f64_128x128_stream: 22.035, hopper_wide_f64_128x64_resident: 22.880}
    release: "0.1.0"
    date: 2026-12-31T16:56:53Z
  - problem: matmul m=1024 n=1024 k=1024 type=bf16 trans_a=T
    chosen: hopper_128x96
    timings_us: {hopper_128x96: 7.292, hopper_128x64: 7.293, hopper_64x128: 7.365, hopper_64x128_stream: 7.443, hopper_64x128_a2: 7.525, hopper_128x128: 7.713, hopper_64x160: 7.819, hopper_128x96_a2: 7.832, hopper_128x96_b2: 7.903, hopper_128x128_b2: 7.923, hopper_64x64_twice: 7.973, hopper_128x128_a2: 8.014, hopper_128x64_b2: 8.334, hopper_128x144: 8.380, hopper_64x224: 8.599, hopper_64x64_turns: 8.746, hopper_128x160: 8.787, hopper_128x160_a2: 9.153, hopper_64x96: 9.898, hopper_128x192: 9.910, hopper_128x192_b2: 10.040, hopper_64x96_a2: 10.093, hopper_128x192_a2: 10.224, hopper_64x64_half: 10.236, hopper_128x208: 10.561, hopper_128x128_split: 10.589, hopper_128x208_b2: 10.698}
    release: "0.1.0"
    date: 2026-12-31T16:56:54Z
  - problem: matmul m=1024 n=1024 k=1024 type=f16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 7.240, hopper_64x128: 7.293, hopper_64x128_a2: 7.351, hopper_64x128_stream: 7.491, hopper_128x128: 7.675, hopper_64x64_twice: 7.950, hopper_128x128_b2: 7.950, hopper_128x128_a2: 8.044, hopper_128x96_b2: 9.009, hopper_64x64_turns: 9.055, hopper_128x144: 9.213, hopper_128x96_a2: 9.226, hopper_128x96: 9.310, hopper_128x160: 9.336, hopper_64x160: 9.631, hopper_128x192: 9.904, hopper_128x160_a2: 9.949, hopper_64x64_half: 10.232, hopper_128x192_a2: 10.493, hopper_64x64: 10.570, hopper_128x128_b2_stream: 10.630, hopper_128x128_split: 10.692, hopper_64x224: 10.929, hopper_128x208: 10.976, hopper_128x208_b2: 11.119, hopper_64x96_a2: 11.500, hopper_128x224_b2: 11.609, hopper_64x96: 11.612}
    release: "0.1.0"
    date: 2026-12-31T16:56:54Z
  - problem: matmul m=1024 n=1024 k=1024 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 5.952, hopper_128x96: 5.991, hopper_128x128: 6.024, hopper_64x64_twice: 6.168, hopper_128x128_b2: 6.273, hopper_128x96_a2: 6.405, hopper_128x96_b2: 6.407, hopper_128x128_a2: 6.408, hopper_128x144: 6.413, hopper_128x64_b2: 6.510, hopper_64x64_turns: 6.536, hopper_64x128_stream: 6.797, hopper_64x128: 6.802, hopper_128x160: 6.875, hopper_64x160: 7.029, hopper_128x160_a2: 7.063, hopper_64x128_a2: 7.126, hopper_128x192: 7.280, hopper_64x224: 7.380, hopper_128x192_b2: 7.382, hopper_128x192_a2: 7.635, hopper_64x64: 7.810, hopper_64x64_half: 8.099, hopper_128x224_b2: 8.219, hopper_128x256: 8.472, hopper_64x96_a2: 8.687}
    release: "0.1.0"
    date: 2026-12-31T16:56:55Z
  - problem: matmul m=1024 n=1024 k=1024 type=f32
    chosen: hopper_wide_f32_128x128
    timings_us: {hopper_wide_f32_128x128: 51.549, hopper_wide_f32_128x64: 51.850, hopper_wide_unfused: 55.750, hopper_wide_f32_128x128_stream: 56.275, hopper_wide_f32_64x64: 58.844, hopper_wide_f32_128x256_stream: 61.447, hopper_wide_f32_128x256: 67.881, hopper_wide_f32_32x64: 70.259, hopper_wide_f32_128x128_resident: 96.253, portable_matmul_64x64: 101.163}
    release: "0.1.0"
    date: 2026-12-31T16:56:55Z
  - problem: matmul m=1024 n=1024 k=1024 type=f64
    chosen: hopper_wide_f64_128x64_resident
    timings_us: {hopper_wide_f64_128x64_resident: 45.109, hopper_wide_f64_128x64_stream: 45.328, hopper_wide_f64_128x64: 46.699, hopper_wide_f64_128x128: 47.019, hopper_wide_f64_64x64: 50.794, hopper_wide_f64_128x128_stream: 52.707, hopper_wide_f64_64x96_stream: 56.186, hopper_wide_unfused: 62.811, hopper_wide_f64_64x96_resident: 71.666, hopper_wide_f64_32x64: 71.827, hopper_wide_f64_128x128_resident: 82.617}
    release: "0.1.0"
    date: 2026-12-31T16:56:55Z
  - problem: matmul m=2048 n=2048 k=2048 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 25.458, hopper_128x256_b2: 25.842, hopper_128x256_a2: 25.912, hopper_128x256_b2_stream: 26.006, hopper_128x128_turns_a2: 26.456, hopper_128x128_a2: 26.948, hopper_128x128: 29.069, hopper_128x128_turns: 29.606, hopper_128x144: 30.041, hopper_128x160_turns_a2: 30.283, hopper_128x160_turns: 30.416, hopper_128x128_turns_b2: 30.779, hopper_128x160_a2: 30.799, hopper_128x160_turns_b2: 30.965, hopper_128x160: 31.122, hopper_256x160_a2: 31.195, hopper_128x128_b2: 31.888, hopper_128x96_a2: 32.453, hopper_128x96: 32.562, hopper_128x128_b2_stream: 33.498, hopper_128x192_b2_stream: 34.345, hopper_128x192_b2: 34.659, hopper_128x192: 34.893, hopper_128x192_a2: 34.986, hopper_64x128_twice: 35.095, hopper_64x128_a2: 35.305, hopper_128x96_b2: 35.664}
    release: "0.1.0"
    date: 2026-12-31T16:56:56Z
  - problem: matmul m=2048 n=2048 k=2048 type=f16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 25.978, hopper_128x256_a2: 26.304, hopper_128x256_b2: 26.374, hopper_128x256_b2_stream: 26.442, hopper_128x128_turns_a2: 26.896, hopper_128x128_a2: 27.492, hopper_128x128_turns: 27.971, hopper_128x128: 29.413, hopper_128x128_turns_b2: 29.607, hopper_128x128_b2: 31.494, hopper_256x160_a2: 32.750, hopper_64x128_twice: 33.370, hopper_128x128_b2_stream: 33.852, hopper_128x192_a2: 35.281, hopper_128x192: 35.699, hopper_128x160_turns_a2: 35.747, hopper_64x128_a2: 36.031, hopper_64x128_turns: 36.334, hopper_64x128: 36.642, hopper_128x256_ab2_group: 37.144, hopper_128x160_a2: 37.501, hopper_128x64: 38.744, hopper_128x256_group: 38.922, hopper_128x160: 39.984, hopper_128x224_b2: 41.037, hopper_128x208_b2: 41.215, hopper_128x160_turns: 41.822, hopper_128x128_group: 43.434, hopper_128x96_b2: 43.645}
    release: "0.1.0"
    date: 2026-12-31T16:56:56Z
  - problem: matmul m=2048 n=2048 k=2048 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 16.373, hopper_128x256_a2: 16.581, hopper_128x256_b2: 16.686, hopper_128x256_b2_stream: 16.829, hopper_128x128_a2: 17.693, hopper_128x128: 18.136, hopper_128x144: 18.367, hopper_128x160: 19.373, hopper_128x128_b2_stream: 19.546, hopper_128x128_b2: 19.550, hopper_128x160_a2: 19.961, hopper_64x128_twice: 20.131, hopper_128x96_a2: 20.638, hopper_128x96: 20.812, hopper_128x192_b2: 21.207, hopper_128x192: 21.506, hopper_128x192_a2: 21.519, hopper_128x96_b2: 21.647, hopper_128x64: 21.936, hopper_64x128_turns: 23.019, hopper_128x64_b2: 23.404, hopper_64x64_twice: 24.284, hopper_128x224_b2: 24.702, hopper_128x192_b2_stream: 24.956, hopper_64x128_a2: 26.571, hopper_64x128: 26.600}
    release: "0.1.0"
    date: 2026-12-31T16:56:57Z
  - problem: matmul m=2048 n=2048 k=2048 type=f32
    chosen: hopper_wide_f32_128x256_resident
    timings_us: {hopper_wide_f32_128x256_resident: 340.480, hopper_wide_f32_128x256: 342.624, hopper_wide_f32_128x256_stream: 344.016, hopper_wide_unfused: 356.640, hopper_wide_f32_128x128: 357.088, hopper_wide_f32_128x128_stream: 369.816, hopper_wide_f32_128x128_resident: 371.328, hopper_wide_f32_128x64: 373.841, hopper_wide_f32_64x64: 416.838, hopper_wide_f32_32x64: 495.293, portable_matmul_128x128: 510.530, portable_matmul_64x64: 716.761}
    release: "0.1.0"
    date: 2026-12-31T16:56:57Z
  - problem: matmul m=2048 n=2048 k=2048 type=f64
    chosen: hopper_wide_f64_128x128
    timings_us: {hopper_wide_f64_128x128: 324.160, hopper_wide_f64_128x128_resident: 326.624, hopper_wide_f64_128x64_stream: 327.008, hopper_wide_f64_128x128_stream: 328.960, hopper_wide_f64_128x64_resident: 332.192, hopper_wide_f64_128x64: 345.760, hopper_wide_f64_64x64: 367.159, hopper_wide_unfused: 381.827, hopper_wide_f64_64x96_stream: 382.261, hopper_wide_f64_64x96_resident: 421.954, hopper_wide_f64_32x64: 472.706}
    release: "0.1.0"
    date: 2026-12-31T16:56:57Z
  - problem: matmul m=4096 n=4096 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 206.696, hopper_128x256_a2: 207.352, hopper_128x256: 207.880, hopper_128x208_b2: 210.784, hopper_128x208: 212.112, hopper_128x256_b2_stream: 213.408, hopper_128x256_group: 222.243, hopper_128x192_b2_stream: 223.159, hopper_128x224_b2: 223.562, hopper_128x160_turns: 225.411, hopper_128x128_turns_a2: 225.704, hopper_128x256_ab2_group: 226.656, hopper_128x160_turns_b2: 228.542, hopper_128x128_turns: 228.890, hopper_128x128_a2: 230.061, hopper_128x160_turns_a2: 231.746, hopper_128x128: 232.167, hopper_128x160: 233.394, hopper_128x192_b2: 233.449, hopper_128x192: 233.614, hopper_128x160_a2: 234.987, hopper_128x128_turns_b2: 236.580, hopper_128x192_a2: 236.635, hopper_128x144: 238.887, hopper_128x128_b2: 242.366, hopper_128x128_b2_stream: 242.750, hopper_128x192_b2_group: 251.813, hopper_128x192_group: 253.150}
    release: "0.1.0"
    date: 2026-12-31T16:56:58Z
  - problem: matmul m=4096 n=4096 k=4096 type=f16
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 212.696, hopper_128x128_turns_a2: 215.384, hopper_128x256: 217.440, hopper_128x256_a2: 217.896, hopper_128x256_b2: 217.896, hopper_128x128_turns_b2: 221.130, hopper_128x128_b2_stream: 222.555, hopper_128x128_a2: 223.432, hopper_128x128: 223.879, hopper_128x256_b2_stream: 224.248, hopper_128x128_b2: 225.002, hopper_128x208_b2: 227.081, hopper_128x224_b2: 230.601, hopper_128x192_a2: 234.725, hopper_128x192: 236.938, hopper_128x256_ab2_group: 237.843, hopper_128x192_group: 252.494, hopper_128x160_turns_a2: 258.949, hopper_128x256_group: 259.267, hopper_128x160_a2: 263.810, hopper_256x160_a2: 265.872, hopper_128x128_group: 271.035, hopper_128x208: 275.746, hopper_64x192_group: 287.799, hopper_128x96_b2: 301.444, hopper_128x160_turns: 302.651, hopper_128x160: 313.699, hopper_128x96_a2: 316.616}
    release: "0.1.0"
    date: 2026-12-31T16:56:58Z
  - problem: matmul m=4096 n=4096 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 111.328, hopper_128x128_b2: 117.520, hopper_128x128_b2_stream: 119.968, hopper_128x192: 121.416, hopper_128x160_a2: 121.469, hopper_128x192_b2: 121.560, hopper_128x144: 125.920, hopper_128x256_b2: 126.957, hopper_128x256_a2: 127.100, hopper_128x128: 130.211, hopper_128x128_a2: 132.348, hopper_128x192_b2_stream: 132.779, hopper_128x128_group: 133.146, hopper_128x96_a2: 134.103, hopper_128x192_a2: 134.486, hopper_128x256_b2_stream: 134.645, hopper_128x224_b2: 135.762, hopper_128x160: 136.129, hopper_128x96: 136.512, hopper_128x256_ab2_group: 140.595, hopper_128x96_b2: 141.871, hopper_128x256_group: 142.350, hopper_128x192_b2_group: 143.594, hopper_128x192_group: 144.439, hopper_64x128_twice: 150.485, hopper_64x128_turns_group: 160.630, hopper_128x64: 161.220}
    release: "0.1.0"
    date: 2026-12-31T16:56:59Z
  - problem: matmul m=4096 n=4096 k=4096 type=f32
    chosen: hopper_wide_f32_128x256_stream
    timings_us: {hopper_wide_f32_128x256_stream: 2558.432, hopper_wide_f32_128x256_resident: 2632.336, hopper_wide_f32_128x256: 2642.656, hopper_wide_unfused: 2700.480, hopper_wide_f32_128x128: 2741.008, hopper_wide_f32_128x64: 2762.106, hopper_wide_f32_128x128_stream: 2789.888, hopper_wide_f32_128x128_resident: 2807.178, hopper_wide_f32_64x64: 3060.343, hopper_wide_f32_32x64: 3545.084, portable_matmul_128x128: 3845.869, portable_matmul_64x64: 5492.620}
    release: "0.1.0"
    date: 2026-12-31T16:56:59Z
  - problem: matmul m=4096 n=4096 k=4096 type=f64
    chosen: hopper_wide_f64_128x128_stream
    timings_us: {hopper_wide_f64_128x128_stream: 2615.824, hopper_wide_f64_128x64_stream: 2629.296, hopper_wide_f64_128x128: 2663.328, hopper_wide_f64_128x128_resident: 2677.120, hopper_wide_f64_128x64_resident: 2692.464, hopper_wide_f64_128x64: 2963.327, hopper_wide_unfused: 3015.788, hopper_wide_f64_64x64: 3076.004, hopper_wide_f64_64x96_stream: 3093.269, hopper_wide_f64_64x96_resident: 3124.465, hopper_wide_f64_32x64: 3699.360}
    release: "0.1.0"
    date: 2026-12-31T16:56:59Z
