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
    timings_us: {hopper_64x128_split_half: 14.981, hopper_64x128: 15.891, hopper_64x96: 15.957, hopper_64x128_a2: 16.157, hopper_64x64_half: 16.211, hopper_64x160: 16.438, hopper_64x64_split_twice: 16.464, hopper_64x64: 16.851, hopper_64x128_stream: 16.957, hopper_64x128_sliced: 17.918, hopper_64x224: 19.954, portable_matrix_half_16x64_stream: 24.712, hopper_64x128_turns_group: 24.760, portable_matrix_half_16x64_split: 25.436, portable_matrix_half_64x64_stream: 25.874, portable_matrix_half_64x64_split: 26.575, hopper_64x192_group: 30.251, hopper_128x192_group: 32.633, hopper_128x192_b2_group: 32.726, hopper_128x128_group: 32.793}
    release: "0.1.0"
    date: 2026-12-31T14:19:22Z
  - problem: matmul m=6144 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x96
    timings_us: {hopper_64x96: 15.713, hopper_64x128: 15.887, hopper_64x64_half: 15.945, hopper_64x128_split_half: 16.011, hopper_64x128_a2: 16.013, hopper_64x160: 16.755, hopper_64x128_stream: 16.771, hopper_64x64: 17.022, hopper_64x64_split_twice: 17.080, hopper_64x128_sliced: 18.129, hopper_64x224: 19.986, portable_matrix_half_16x64_stream: 26.129, portable_matrix_half_16x64_split: 26.852, portable_matrix_half_64x64_stream: 27.395, portable_matrix_half_64x64_split: 28.478, hopper_64x128_turns_group: 30.456, hopper_64x192_group: 30.767, hopper_128x128_group: 32.229, hopper_128x192_group: 33.082, hopper_128x192_b2_group: 41.274}
    release: "0.1.0"
    date: 2026-12-31T14:19:23Z
  - problem: matmul m=6144 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x96
    timings_us: {hopper_64x96: 15.835, hopper_64x64_half: 16.013, hopper_64x128: 16.191, hopper_64x128_a2: 16.379, hopper_64x64: 17.013, hopper_64x64_split_twice: 17.139, hopper_64x160: 17.344, hopper_64x128_stream: 17.390, hopper_64x128_split_half: 17.698, hopper_64x128_sliced: 19.058, hopper_64x224: 20.501, hopper_64x128_turns_group: 28.030, portable_matrix_half_64x64_stream: 28.638, portable_matrix_half_64x64_split: 29.159, hopper_128x128_group: 32.943, hopper_64x192_group: 33.254, hopper_128x192_group: 34.048, portable_matrix_half_16x64_stream: 35.680, hopper_128x192_b2_group: 36.124}
    release: "0.1.0"
    date: 2026-12-31T14:19:23Z
  - problem: matmul m=6144 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x96
    timings_us: {hopper_64x96: 16.075, hopper_64x64: 17.043, hopper_64x128: 17.092, hopper_64x128_a2: 17.301, hopper_64x64_split_twice: 18.001, hopper_64x128_stream: 18.235, hopper_64x64_half: 18.299, hopper_64x160: 18.439, hopper_64x128_sliced: 19.182, hopper_64x128_split_half: 21.455, hopper_64x224: 21.898, portable_matrix_half_64x64_split: 30.176, portable_matrix_half_64x64_stream: 30.187, hopper_64x128_turns_group: 31.016, hopper_128x128_group: 31.303, hopper_64x192_group: 33.434, hopper_128x192_group: 35.704, portable_matrix_half_128x128_stream: 37.188, hopper_128x192_b2_group: 40.527}
    release: "0.1.0"
    date: 2026-12-31T14:19:23Z
  - problem: matmul m=6144 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 18.192, hopper_64x96: 19.052, hopper_64x128: 19.107, hopper_64x64_twice: 19.623, hopper_128x96: 20.163, hopper_64x160: 20.430, hopper_128x128_split: 20.593, hopper_64x64_b2: 21.259, hopper_64x64_turns: 21.721, hopper_128x128_sliced: 21.886, hopper_128x128: 22.262, hopper_64x64: 22.280, hopper_64x128_a2: 22.676, hopper_64x224: 24.105, hopper_64x128_stream: 26.977, hopper_128x160: 26.980, hopper_128x160_a2: 27.209, hopper_64x64_half: 29.179, hopper_64x128_turns_group: 30.384, hopper_128x192: 31.616, hopper_128x192_a2: 31.701, hopper_64x192_group: 34.597, hopper_128x128_group: 35.387, hopper_128x256: 40.229, portable_matrix_half_128x128_stream: 40.247, hopper_128x256_a2: 40.420, hopper_128x192_group: 44.600, hopper_128x192_b2_group: 45.029, hopper_128x256_group: 49.627, hopper_128x256_ab2_group: 49.800}
    release: "0.1.0"
    date: 2026-12-31T14:19:24Z
  - problem: matmul m=6144 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x96
    timings_us: {hopper_128x96: 22.610, hopper_128x128: 24.594, hopper_128x128_b2: 24.764, hopper_128x128_b2_stream: 25.622, hopper_128x192_b2_stream: 26.233, hopper_64x224: 27.249, hopper_64x128_twice: 27.888, hopper_64x96: 28.463, hopper_128x160: 29.378, hopper_128x256_b2_stream: 29.414, hopper_128x64: 29.544, hopper_64x128_turns: 30.086, hopper_64x128: 30.341, hopper_64x64_turns: 30.624, hopper_128x160_a2: 31.005, hopper_64x64_twice: 31.616, hopper_64x64_b2: 32.445, hopper_64x64: 32.449, hopper_128x192: 32.895, hopper_128x192_b2: 33.085, hopper_128x192_a2: 33.429, hopper_64x192_group: 33.595, hopper_64x128_a2: 34.327, hopper_64x160: 34.700, hopper_64x128_stream: 35.124, hopper_128x128_group: 36.468, hopper_128x224_b2: 37.225, hopper_64x64_half: 40.568, hopper_64x128_turns_group: 40.645, hopper_128x256: 41.393, hopper_128x256_b2: 41.737, hopper_128x256_a2: 41.839}
    release: "0.1.0"
    date: 2026-12-31T14:19:24Z
  - problem: matmul m=6144 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x192
    timings_us: {hopper_128x192: 37.072, hopper_128x192_b2: 37.456, hopper_128x192_a2: 38.165, hopper_128x96: 39.803, hopper_128x224_b2: 41.264, hopper_128x128_b2_stream: 42.258, hopper_128x192_b2_stream: 43.375, hopper_128x256: 44.401, hopper_128x128_turns: 44.661, hopper_128x256_a2: 44.824, hopper_128x256_b2: 44.840, hopper_128x128: 45.334, hopper_128x128_turns_b2: 45.697, hopper_128x64: 45.958, hopper_128x256_b2_stream: 46.478, hopper_64x224: 46.522, hopper_64x128_turns: 46.663, hopper_128x128_b2: 46.717, hopper_64x128: 46.728, hopper_128x192_group: 46.939, hopper_128x128_turns_a2: 47.254, hopper_128x192_b2_group: 47.281, hopper_64x128_twice: 48.344, hopper_64x160: 49.093, hopper_64x192_group: 51.426, hopper_64x128_a2: 51.480, hopper_64x64_twice: 52.277, hopper_128x160_turns: 54.241, hopper_128x160_turns_b2: 54.610, hopper_256x160_a2: 55.299, hopper_64x128_turns_group: 55.304, hopper_128x160: 55.776}
    release: "0.1.0"
    date: 2026-12-31T14:19:24Z
  - problem: matmul m=6144 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 74.104, hopper_128x128_turns_b2: 74.512, hopper_128x192: 74.672, hopper_128x192_b2: 75.016, hopper_128x128: 75.416, hopper_128x192_a2: 75.704, hopper_128x128_b2: 76.433, hopper_128x128_turns_a2: 76.569, hopper_128x192_b2_stream: 79.118, hopper_128x96: 79.118, hopper_128x128_b2_stream: 79.696, hopper_128x256_b2_stream: 81.336, hopper_128x224_b2: 83.095, hopper_128x192_b2_group: 84.259, hopper_128x192_group: 85.610, hopper_64x128_twice: 88.406, hopper_128x160_turns_b2: 88.474, hopper_128x160_turns: 88.669, hopper_128x128_group: 89.527, hopper_128x160: 90.317, hopper_128x160_turns_a2: 91.439, hopper_128x160_a2: 91.830, hopper_128x256_b2: 92.127, hopper_64x192_group: 92.357, hopper_128x256: 92.527, hopper_128x256_a2: 92.858, hopper_64x224: 93.011, hopper_64x160: 97.396, hopper_128x256_ab2_group: 103.488, hopper_64x128_turns: 105.043, hopper_64x128_a2: 106.292, hopper_128x256_group: 106.802}
    release: "0.1.0"
    date: 2026-12-31T14:19:25Z
  - problem: matmul m=6144 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 147.976, hopper_128x128_turns_a2: 148.272, hopper_128x256_b2: 148.696, hopper_128x192: 152.500, hopper_128x160_turns: 153.536, hopper_128x128_b2: 153.744, hopper_128x192_b2_stream: 154.056, hopper_128x192_a2: 154.088, hopper_128x256_a2: 154.505, hopper_128x256_b2_stream: 155.048, hopper_128x256: 155.341, hopper_128x192_b2: 156.360, hopper_128x128_turns_b2: 156.544, hopper_128x160: 157.212, hopper_128x128: 157.496, hopper_128x256_group: 158.031, hopper_128x192_group: 158.399, hopper_128x96: 158.582, hopper_128x256_ab2_group: 158.766, hopper_128x160_turns_b2: 158.866, hopper_128x192_b2_group: 158.967, hopper_128x160_turns_a2: 159.201, hopper_128x128_b2_stream: 160.203, hopper_128x160_a2: 161.907, hopper_128x224_b2: 168.808, hopper_64x224: 169.493, hopper_64x192_group: 172.685, hopper_128x128_group: 174.589, hopper_256x160_a2: 180.671, hopper_64x128_twice: 184.999, hopper_64x160: 194.055, hopper_64x128_turns: 216.311}
    release: "0.1.0"
    date: 2026-12-31T14:19:25Z
  - problem: matmul m=4096 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 10.960, hopper_64x128_split_half: 11.472, hopper_64x64_split_twice: 11.619, hopper_64x64_half: 11.871, hopper_64x64: 12.285, hopper_64x96: 12.642, hopper_64x64_split: 13.196, hopper_64x128_stream: 13.271, hopper_64x128_a2: 14.040, hopper_64x128: 14.358, hopper_64x128_sliced: 15.413, hopper_64x64_sliced: 15.786, hopper_64x160: 16.464, portable_matrix_half_16x64_split: 19.124, portable_matrix_half_16x64_stream: 19.147, portable_matrix_half_64x64_split: 19.747, portable_matrix_half_64x64_stream: 20.309, hopper_64x224: 21.652, hopper_64x128_turns_group: 27.766, hopper_64x192_group: 31.448, hopper_128x128_group: 31.523}
    release: "0.1.0"
    date: 2026-12-31T14:19:26Z
  - problem: matmul m=4096 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 11.592, hopper_64x64_split_twice: 11.608, hopper_64x128_split_half: 11.776, hopper_64x96: 12.289, hopper_64x64: 12.305, hopper_64x64_half: 12.345, hopper_64x64_split: 12.443, hopper_64x128_a2: 13.254, hopper_64x128: 13.382, hopper_64x128_stream: 13.629, hopper_64x160: 15.266, hopper_64x128_sliced: 15.682, hopper_64x64_sliced: 15.687, portable_matrix_half_16x64_stream: 19.277, hopper_64x224: 19.368, portable_matrix_half_16x64_split: 19.457, portable_matrix_half_64x64_stream: 20.079, portable_matrix_half_64x64_split: 20.473, hopper_64x128_turns_group: 26.387, hopper_128x128_group: 26.982, hopper_64x192_group: 27.138}
    release: "0.1.0"
    date: 2026-12-31T14:19:26Z
  - problem: matmul m=4096 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 11.443, hopper_64x64_split_twice: 12.086, hopper_64x64: 12.165, hopper_64x64_split: 12.198, hopper_64x96: 12.293, hopper_64x128_split_half: 12.743, hopper_64x64_half: 13.058, hopper_64x128_a2: 13.425, hopper_64x128: 13.436, hopper_64x128_stream: 13.788, hopper_64x160: 15.106, hopper_64x64_sliced: 15.661, hopper_64x128_sliced: 15.767, hopper_64x224: 19.424, portable_matrix_half_64x64_stream: 21.158, portable_matrix_half_64x64_split: 21.389, portable_matrix_half_16x64_stream: 23.595, portable_matrix_half_16x64_split: 23.658, hopper_64x128_turns_group: 27.289, hopper_64x192_group: 28.155, hopper_128x128_group: 32.724}
    release: "0.1.0"
    date: 2026-12-31T14:19:26Z
  - problem: matmul m=4096 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 12.159, hopper_64x64_split_twice: 12.418, hopper_64x64_split: 12.603, hopper_64x64_split_half: 12.833, hopper_64x96: 13.147, hopper_64x128_stream: 14.428, hopper_64x128: 14.471, hopper_64x128_a2: 14.540, hopper_64x64_sliced: 15.157, hopper_64x64_half: 15.286, hopper_64x128_sliced: 15.689, hopper_64x160: 15.754, hopper_64x128_split_half: 15.836, hopper_64x224: 20.353, portable_matrix_half_64x64_split: 21.902, portable_matrix_half_64x64_stream: 22.193, portable_matrix_half_128x128_split: 25.024, portable_matrix_half_128x128_stream: 25.111, hopper_64x128_turns_group: 26.036, hopper_128x128_group: 26.845, hopper_64x192_group: 27.593}
    release: "0.1.0"
    date: 2026-12-31T14:19:27Z
  - problem: matmul m=4096 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 13.388, hopper_128x64_split: 14.055, hopper_64x64: 14.721, hopper_128x64: 15.017, hopper_64x128: 15.642, hopper_64x96: 15.776, hopper_128x128_split: 15.958, hopper_64x64_half: 16.675, hopper_64x64_split_twice: 16.680, hopper_64x128_stream: 16.712, hopper_64x160: 16.981, hopper_128x128_sliced: 17.401, hopper_64x128_a2: 17.580, hopper_64x128_sliced: 17.847, hopper_128x96: 18.163, hopper_64x224: 21.465, hopper_128x128: 21.604, hopper_64x128_split_half: 21.696, hopper_128x160: 26.188, hopper_128x160_a2: 26.491, portable_matrix_half_128x128_split: 26.581, portable_matrix_half_128x128_stream: 27.026, hopper_64x128_turns_group: 27.248, portable_matrix_half_64x64_split: 27.860, portable_matrix_half_64x64_stream: 28.129, hopper_128x192_a2: 30.761, hopper_128x192: 30.863, hopper_128x128_group: 33.354, hopper_64x192_group: 33.879, hopper_128x192_group: 44.009}
    release: "0.1.0"
    date: 2026-12-31T14:19:27Z
  - problem: matmul m=4096 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 17.224, hopper_64x128: 18.445, hopper_128x128_b2_stream: 18.482, hopper_128x128_split: 19.808, hopper_128x96: 19.893, hopper_64x160: 20.452, hopper_64x64_twice: 20.590, hopper_64x128_a2: 21.721, hopper_64x64: 22.082, hopper_128x128_b2_sliced: 22.286, hopper_64x64_turns: 22.345, hopper_128x128_sliced: 22.819, hopper_64x224: 22.855, hopper_128x128: 22.897, hopper_128x192_b2_stream: 22.966, hopper_128x128_b2: 23.200, hopper_64x64_b2: 23.663, hopper_128x256_b2_stream: 24.153, hopper_64x96: 24.419, hopper_64x128_stream: 26.651, hopper_128x160: 27.706, hopper_128x160_a2: 27.841, hopper_64x64_half: 28.232, hopper_64x128_turns_group: 29.514, hopper_128x192: 32.081, hopper_128x192_b2: 32.118, hopper_128x192_a2: 32.709, hopper_64x192_group: 33.814, hopper_128x128_group: 36.312, hopper_128x224_b2: 36.627, portable_matrix_half_128x128_stream: 37.811, portable_matrix_half_128x128_split: 37.949}
    release: "0.1.0"
    date: 2026-12-31T14:19:27Z
  - problem: matmul m=4096 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 25.495, hopper_128x128_b2: 25.826, hopper_128x160: 28.840, hopper_64x128_twice: 29.340, hopper_128x160_a2: 29.463, hopper_128x64: 30.632, hopper_128x128_b2_stream: 31.499, hopper_64x128: 31.571, hopper_128x256_b2_stream: 32.114, hopper_64x128_turns: 32.150, hopper_128x192: 33.679, hopper_128x192_b2: 33.823, hopper_128x192_a2: 33.833, hopper_128x192_b2_stream: 33.967, hopper_64x160: 33.988, hopper_64x128_a2: 34.355, hopper_64x64_twice: 35.240, hopper_128x96: 35.995, hopper_128x128_group: 36.916, hopper_128x224_b2: 37.783, hopper_64x96: 38.578, hopper_64x128_turns_group: 41.244, hopper_128x256_a2: 41.600, hopper_128x256: 41.697, hopper_128x256_b2: 42.179, hopper_64x128_stream: 42.931, hopper_64x224: 43.036, hopper_64x64_turns: 44.000, hopper_64x64: 44.885, hopper_128x192_group: 45.194, hopper_128x192_b2_group: 45.748, hopper_64x64_b2: 45.942}
    release: "0.1.0"
    date: 2026-12-31T14:19:27Z
  - problem: matmul m=4096 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 48.746, hopper_128x256: 48.426, hopper_128x128_turns: 49.200, hopper_128x256_a2: 49.242, hopper_128x128_turns_b2: 49.510, hopper_128x128: 49.782, hopper_128x128_turns_a2: 50.843, hopper_128x128_b2: 50.883, hopper_128x128_b2_stream: 54.433, hopper_128x256_b2_stream: 55.601, hopper_64x128_twice: 55.888, hopper_128x192_b2_stream: 56.416, hopper_128x96: 56.576, hopper_128x160_turns: 56.950, hopper_128x256_group: 57.223, hopper_128x160: 57.283, hopper_256x160_a2: 57.991, hopper_128x160_turns_b2: 58.458, hopper_128x160_a2: 58.685, hopper_128x160_turns_a2: 58.758, hopper_128x256_ab2_group: 61.762, hopper_128x128_group: 62.035, hopper_64x128_a2: 65.926, hopper_128x192: 67.154, hopper_64x224: 67.241, hopper_64x128_turns: 67.935, hopper_128x192_b2: 68.229, hopper_64x128: 68.896, hopper_128x192_a2: 69.116, hopper_128x64: 71.199, hopper_64x160: 71.219, hopper_128x224_b2: 78.206}
    release: "0.1.0"
    date: 2026-12-31T14:19:28Z
  - problem: matmul m=4096 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 98.389, hopper_128x128_turns_a2: 98.064, hopper_128x256: 98.272, hopper_128x256_a2: 98.795, hopper_128x256_b2: 98.901, hopper_128x128: 100.901, hopper_128x128_turns_b2: 101.360, hopper_128x128_b2_stream: 102.733, hopper_128x192_b2_stream: 103.974, hopper_128x128_b2: 104.583, hopper_128x256_b2_stream: 105.158, hopper_128x256_ab2_group: 106.177, hopper_128x256_group: 106.299, hopper_128x192_b2: 107.871, hopper_128x192: 109.277, hopper_128x192_a2: 109.587, hopper_128x96: 114.880, hopper_128x160_turns: 116.995, hopper_128x192_b2_group: 117.327, hopper_256x160_a2: 117.582, hopper_128x192_group: 117.704, hopper_128x160_turns_a2: 117.704, hopper_128x160_a2: 118.866, hopper_128x128_group: 119.520, hopper_128x160_turns_b2: 119.664, hopper_128x160: 119.797, hopper_64x128_twice: 121.546, hopper_128x224_b2: 122.133, hopper_64x224: 123.273, hopper_64x192_group: 132.353, hopper_64x128: 137.369, hopper_64x160: 141.444}
    release: "0.1.0"
    date: 2026-12-31T14:19:28Z
  - problem: matmul m=28672 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_twice
    timings_us: {hopper_64x64_twice: 57.468, hopper_64x64_x4: 57.736, hopper_64x224: 58.280, hopper_64x64_turns: 58.732, hopper_64x128_stream: 59.357, hopper_64x64: 59.436, hopper_64x96: 59.531, hopper_64x64_half: 59.816, portable_matrix_half_16x64: 60.070, hopper_64x128_twice: 60.404, hopper_64x160: 60.671, hopper_64x128_a2: 61.075, hopper_64x128: 61.795, hopper_64x128_turns: 62.262, portable_matrix_half_16x64_stream: 65.223, portable_matrix_half_64x64: 65.286, hopper_64x128_turns_group: 69.672, hopper_128x256_ab2_group: 70.195, hopper_128x256_group: 70.448, hopper_128x128_group: 71.065, portable_matrix_half_64x64_stream: 71.129, hopper_64x192_group: 77.707, portable_matrix_half_128x128_stream: 82.378, hopper_128x192_group: 83.019, hopper_128x192_b2_group: 96.406}
    release: "0.1.0"
    date: 2026-12-31T14:19:29Z
  - problem: matmul m=28672 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_twice
    timings_us: {hopper_64x64_twice: 57.888, hopper_64x128_stream: 58.381, hopper_64x64_x4: 58.525, hopper_64x64_turns: 58.739, hopper_64x224: 58.787, hopper_64x64: 59.165, hopper_64x96: 59.587, hopper_64x128_a2: 59.721, hopper_64x128_turns: 59.798, hopper_64x64_half: 60.168, hopper_64x128_twice: 60.488, portable_matrix_half_16x64: 60.494, hopper_64x160: 61.433, hopper_64x128: 62.219, portable_matrix_half_64x64: 65.458, hopper_128x256_group: 68.416, hopper_128x128_group: 69.438, portable_matrix_half_16x64_stream: 69.662, hopper_64x128_turns_group: 69.732, hopper_128x256_ab2_group: 70.563, portable_matrix_half_64x64_stream: 74.505, hopper_64x192_group: 80.305, hopper_128x192_group: 80.887, portable_matrix_half_128x128_stream: 81.711, hopper_128x192_b2_group: 95.415}
    release: "0.1.0"
    date: 2026-12-31T14:19:29Z
  - problem: matmul m=28672 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_twice
    timings_us: {hopper_64x64_twice: 59.144, hopper_64x224: 59.508, hopper_64x64_turns: 59.748, hopper_64x64: 60.116, hopper_64x128_twice: 60.615, hopper_64x128_a2: 60.652, hopper_64x128_stream: 60.872, hopper_64x96: 61.208, hopper_64x128: 61.498, hopper_64x64_x4: 61.674, hopper_64x64_half: 62.284, hopper_64x128_turns: 62.372, hopper_64x160: 63.126, portable_matrix_half_64x64: 67.330, hopper_128x256_ab2_group: 70.058, hopper_128x256_group: 70.580, hopper_128x128_group: 70.989, hopper_64x128_turns_group: 71.510, portable_matrix_half_64x64_stream: 75.370, portable_matrix_half_16x64_stream: 79.887, hopper_128x192_group: 83.642, portable_matrix_half_128x128_stream: 83.938, hopper_64x192_group: 84.171, hopper_128x192_b2_group: 94.136}
    release: "0.1.0"
    date: 2026-12-31T14:19:29Z
  - problem: matmul m=28672 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x224
    timings_us: {hopper_64x224: 60.004, hopper_64x64_twice: 61.264, hopper_64x128_a2: 61.696, hopper_64x64_turns: 61.832, hopper_64x64: 62.196, hopper_64x96: 62.332, hopper_64x128_twice: 62.692, hopper_64x128_turns: 62.746, hopper_64x128_stream: 63.379, hopper_64x160: 63.492, hopper_64x128: 64.011, hopper_64x64_half: 68.173, portable_matrix_half_64x64: 69.811, hopper_64x128_turns_group: 71.174, hopper_128x256_ab2_group: 71.190, hopper_128x256_group: 71.458, hopper_128x128_group: 71.888, hopper_64x64_x4: 75.149, portable_matrix_half_64x64_stream: 82.036, hopper_64x192_group: 82.101, hopper_128x192_group: 87.658, portable_matrix_half_128x128_stream: 89.264, hopper_128x192_b2_group: 97.749}
    release: "0.1.0"
    date: 2026-12-31T14:19:30Z
  - problem: matmul m=28672 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns_a2
    timings_us: {hopper_128x128_turns_a2: 65.180, hopper_128x128: 65.840, hopper_128x128_turns: 66.308, hopper_128x256_a2: 67.316, hopper_128x256: 67.536, hopper_64x160: 67.584, hopper_64x224: 68.368, hopper_64x128_twice: 69.612, hopper_64x128_turns: 72.885, hopper_128x64: 73.071, hopper_128x96: 73.208, hopper_64x96: 73.596, hopper_128x128_group: 73.669, hopper_128x160_turns_a2: 73.968, hopper_64x128: 74.339, hopper_128x160_a2: 74.404, hopper_64x64_b2: 74.469, hopper_128x160: 74.735, hopper_128x160_turns: 74.905, hopper_128x256_ab2_group: 75.794, hopper_64x64_twice: 75.956, hopper_128x256_group: 76.319, hopper_64x64: 78.606, hopper_64x64_turns: 78.897, hopper_64x128_a2: 80.166, hopper_64x128_stream: 82.413, hopper_64x128_turns_group: 83.221, portable_matrix_half_128x128: 86.704, hopper_128x192_a2: 88.215, hopper_128x192: 88.296, hopper_64x192_group: 90.114, portable_matrix_half_128x128_stream: 96.870}
    release: "0.1.0"
    date: 2026-12-31T14:19:30Z
  - problem: matmul m=28672 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x224_b2
    timings_us: {hopper_128x224_b2: 94.389, hopper_128x256_b2_stream: 100.640, hopper_128x128_b2_stream: 101.163, hopper_128x160_turns_b2: 101.365, hopper_128x160_turns: 101.547, hopper_128x160: 101.867, hopper_128x192_b2_stream: 103.276, hopper_128x256_b2: 103.509, hopper_128x256: 105.864, hopper_128x160_turns_a2: 106.295, hopper_128x128_turns_b2: 107.332, hopper_128x128_b2: 107.530, hopper_128x256_a2: 107.775, hopper_64x224: 108.265, hopper_128x160_a2: 108.556, hopper_128x128_turns: 109.535, hopper_128x96: 111.260, hopper_128x128: 113.078, hopper_128x128_turns_a2: 115.258, hopper_64x160: 116.423, hopper_128x256_group: 116.924, hopper_128x256_ab2_group: 117.053, hopper_128x192_b2: 117.146, hopper_64x128_twice: 118.614, hopper_64x128_turns_group: 121.680, hopper_128x192: 121.703, hopper_128x64: 122.903, hopper_128x192_a2: 123.428, hopper_64x128_turns: 124.104, hopper_64x128: 125.561, hopper_128x128_group: 126.202, hopper_64x192_group: 127.064}
    release: "0.1.0"
    date: 2026-12-31T14:19:31Z
  - problem: matmul m=28672 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 184.696, hopper_128x128_turns_b2: 185.608, hopper_128x224_b2: 188.824, hopper_128x128: 190.832, hopper_128x192_b2_stream: 192.568, hopper_128x128_b2_stream: 192.856, hopper_128x128_b2: 193.124, hopper_128x256_b2_stream: 194.212, hopper_128x192: 194.300, hopper_128x128_turns_a2: 194.440, hopper_64x224: 195.037, hopper_128x160_turns: 198.826, hopper_128x192_a2: 198.896, hopper_128x160_turns_b2: 200.405, hopper_128x160_turns_a2: 201.651, hopper_256x160_a2: 202.967, hopper_128x192_b2: 203.037, hopper_128x160: 203.195, hopper_128x160_a2: 206.089, hopper_128x256: 207.932, hopper_128x256_a2: 208.125, hopper_128x192_group: 208.405, hopper_128x128_group: 210.002, hopper_128x96: 210.212, hopper_128x192_b2_group: 213.037, hopper_128x256_b2: 213.125, hopper_64x128_twice: 213.879, hopper_128x256_group: 220.844, hopper_64x192_group: 220.862, hopper_128x256_ab2_group: 221.090, hopper_64x160: 223.949, hopper_64x128_turns: 234.055}
    release: "0.1.0"
    date: 2026-12-31T14:19:31Z
  - problem: matmul m=28672 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 353.824, hopper_128x160_turns_b2: 358.528, hopper_128x128_turns_b2: 363.744, hopper_128x256: 369.152, hopper_128x256_b2_stream: 370.208, hopper_128x128_b2_stream: 370.336, hopper_128x160: 370.523, hopper_128x256_a2: 371.240, hopper_128x224_b2: 371.276, hopper_128x256_b2: 371.814, hopper_128x160_turns_a2: 372.818, hopper_128x256_ab2_group: 374.001, hopper_128x192_b2_stream: 378.125, hopper_128x256_group: 378.556, hopper_128x128: 379.093, hopper_128x128_b2: 381.747, hopper_64x224: 384.903, hopper_128x160_a2: 385.764, hopper_128x192: 389.565, hopper_128x192_b2: 392.398, hopper_256x160_a2: 395.303, hopper_128x192_a2: 395.697, hopper_128x128_turns_a2: 396.164, hopper_128x128_turns: 400.503, hopper_128x192_group: 401.686, hopper_128x192_b2_group: 406.922, hopper_64x192_group: 414.776, hopper_128x128_group: 446.513, hopper_128x96: 461.504, hopper_64x160: 468.783, hopper_64x128_twice: 526.485, hopper_64x128_turns_group: 562.131}
    release: "0.1.0"
    date: 2026-12-31T14:19:31Z
  - problem: matmul m=28672 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 691.200, hopper_128x160_turns_b2: 690.560, hopper_128x160_turns_a2: 694.112, hopper_128x192_b2_stream: 718.164, hopper_128x256_b2_stream: 718.624, hopper_256x160_a2: 719.584, hopper_128x128_turns_b2: 723.522, hopper_128x224_b2: 724.871, hopper_128x256_a2: 726.620, hopper_128x256_b2: 726.688, hopper_128x256: 727.786, hopper_128x160: 730.665, hopper_128x256_ab2_group: 730.738, hopper_128x192: 732.962, hopper_128x192_b2: 733.472, hopper_128x128_b2_stream: 734.930, hopper_128x256_group: 735.185, hopper_128x128_b2: 738.683, hopper_128x160_a2: 739.522, hopper_128x192_a2: 750.164, hopper_128x192_group: 751.622, hopper_128x192_b2_group: 754.064, hopper_128x128_turns_a2: 755.558, hopper_64x224: 801.625, hopper_128x128: 804.505, hopper_64x192_group: 804.978, hopper_128x128_turns: 862.198, hopper_128x96: 916.320, hopper_128x128_group: 920.621, hopper_64x160: 1047.416, hopper_64x128: 1198.083, hopper_64x128_twice: 1221.700}
    release: "0.1.0"
    date: 2026-12-31T14:19:32Z
  - problem: matmul m=4096 n=1 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 31.109, hopper_64x128_stream: 32.035, hopper_64x128_sliced: 32.795, hopper_64x64_sliced: 33.021, hopper_64x64_split_twice: 33.384, hopper_64x128_split_half: 34.107, hopper_64x64_split_half: 34.469, hopper_64x64_half: 35.476, hopper_64x64: 36.601, hopper_64x96: 37.918, portable_matrix_half_64x64_split: 43.113, portable_matrix_half_16x64_split: 43.412, portable_matrix_half_64x64_stream: 43.868, portable_matrix_half_16x64_stream: 44.689, hopper_64x128_a2: 45.490, hopper_64x128: 45.824, hopper_64x160: 48.708, portable_matrix_half_128x128_split: 49.281, portable_matrix_half_128x128_stream: 51.207, hopper_64x128_turns_group: 53.725, hopper_128x128_group: 61.961, hopper_64x224: 66.132, hopper_64x192_group: 69.943}
    release: "0.1.0"
    date: 2026-12-31T14:19:32Z
  - problem: matmul m=4096 n=16 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 30.715, hopper_64x64: 31.646, hopper_64x128_stream: 31.701, hopper_64x96: 32.249, hopper_64x64_split_half: 33.086, hopper_64x64_split_twice: 33.856, hopper_64x64_sliced: 34.217, hopper_64x128_sliced: 34.328, hopper_64x64_half: 35.992, hopper_64x128_split_half: 36.768, hopper_64x128_a2: 37.280, hopper_64x128: 37.290, portable_matrix_half_16x64_split: 43.138, portable_matrix_half_16x64_stream: 45.005, portable_matrix_half_64x64_split: 45.038, hopper_64x160: 45.047, portable_matrix_half_64x64_stream: 46.937, portable_matrix_half_128x128_split: 50.343, portable_matrix_half_128x128_stream: 52.628, hopper_64x128_turns_group: 54.723, hopper_64x224: 60.538, hopper_128x128_group: 64.686, hopper_64x192_group: 66.127}
    release: "0.1.0"
    date: 2026-12-31T14:19:33Z
  - problem: matmul m=4096 n=32 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 31.037, hopper_64x64: 31.971, hopper_64x128_stream: 32.451, hopper_64x64_split_half: 33.240, hopper_64x64_sliced: 33.624, hopper_64x96: 33.836, hopper_64x128_sliced: 34.029, hopper_64x64_split_twice: 34.501, hopper_64x128_split_half: 35.514, hopper_64x128: 37.373, hopper_64x64_half: 38.209, hopper_64x128_a2: 38.584, hopper_64x160: 44.479, portable_matrix_half_64x64_split: 45.321, portable_matrix_half_64x64_stream: 47.491, portable_matrix_half_128x128_split: 50.776, hopper_64x128_turns_group: 54.527, portable_matrix_half_128x128_stream: 54.624, portable_matrix_half_16x64_split: 58.203, hopper_128x128_group: 58.262, portable_matrix_half_16x64_stream: 59.811, hopper_64x224: 60.454, hopper_64x192_group: 66.215}
    release: "0.1.0"
    date: 2026-12-31T14:19:33Z
  - problem: matmul m=4096 n=64 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 31.870, hopper_64x64: 32.670, hopper_64x128_stream: 33.520, hopper_64x64_sliced: 33.632, hopper_64x96: 34.781, hopper_64x64_split_twice: 34.841, hopper_64x64_split_half: 34.962, hopper_64x128_sliced: 35.013, hopper_64x128: 39.415, hopper_64x128_a2: 41.363, hopper_64x128_split_half: 42.525, hopper_64x64_half: 44.122, hopper_64x160: 44.903, portable_matrix_half_64x64_split: 46.364, portable_matrix_half_64x64_stream: 49.310, portable_matrix_half_128x128_split: 52.723, hopper_64x128_turns_group: 55.084, portable_matrix_half_128x128_stream: 57.948, hopper_64x224: 60.140, hopper_128x128_group: 62.064, hopper_64x192_group: 65.060}
    release: "0.1.0"
    date: 2026-12-31T14:19:33Z
  - problem: matmul m=4096 n=128 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x64_split
    timings_us: {hopper_128x64_split: 36.131, hopper_64x64_b2: 35.909, hopper_128x128_split: 37.869, hopper_128x128_sliced: 38.517, hopper_64x128_sliced: 39.304, hopper_64x64: 40.464, hopper_128x64: 41.567, hopper_64x128: 43.448, hopper_64x96: 47.016, hopper_64x128_stream: 48.568, hopper_64x160: 49.200, hopper_64x128_a2: 50.157, hopper_64x64_half: 50.233, hopper_64x64_split_twice: 51.233, hopper_128x96: 54.255, hopper_64x128_turns_group: 56.315, portable_matrix_half_128x128_split: 56.499, hopper_64x128_split_half: 60.683, portable_matrix_half_128x128_stream: 63.489, hopper_64x224: 64.170, hopper_64x192_group: 66.219, hopper_128x128: 68.462, portable_matrix_half_64x64_stream: 71.981, hopper_128x128_group: 82.637, hopper_128x160: 83.972, hopper_128x160_a2: 84.718, hopper_128x192: 100.320}
    release: "0.1.0"
    date: 2026-12-31T14:19:34Z
  - problem: matmul m=4096 n=256 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 50.748, hopper_128x128_b2_stream: 51.240, hopper_128x128_split: 52.744, hopper_128x128_b2_sliced: 53.340, hopper_128x128_sliced: 53.864, hopper_128x192_b2_stream: 54.427, hopper_128x256_b2_stream: 54.492, hopper_64x128: 59.043, hopper_64x160: 59.666, hopper_64x128_turns_group: 62.513, hopper_128x96: 62.564, hopper_64x64_twice: 63.751, hopper_64x128_a2: 65.916, hopper_64x64_turns: 70.296, hopper_64x64: 73.412, hopper_64x192_group: 74.364, hopper_64x224: 74.465, hopper_64x64_b2: 74.928, hopper_128x128: 75.374, hopper_128x128_b2: 75.711, hopper_64x96: 76.537, hopper_128x128_group: 86.105, hopper_128x160: 90.198, hopper_128x160_a2: 90.384, hopper_64x128_stream: 90.855, hopper_128x192_b2: 105.839, hopper_128x192: 106.521, hopper_128x192_a2: 107.077, hopper_128x192_group: 116.426, hopper_128x192_b2_group: 120.697, hopper_128x224_b2: 122.137, hopper_128x256: 139.412}
    release: "0.1.0"
    date: 2026-12-31T14:19:34Z
  - problem: matmul m=4096 n=512 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 88.091, hopper_128x128_b2: 89.232, hopper_128x256_b2_stream: 98.421, hopper_128x64: 99.424, hopper_128x128_b2_stream: 99.504, hopper_128x128_group: 99.595, hopper_64x128: 99.914, hopper_64x128_twice: 102.786, hopper_128x160: 103.299, hopper_128x160_a2: 104.757, hopper_64x128_turns: 105.293, hopper_128x192_b2_stream: 105.851, hopper_64x128_turns_group: 112.039, hopper_128x192: 115.503, hopper_64x160: 115.549, hopper_128x192_a2: 117.907, hopper_128x192_b2: 120.129, hopper_128x96: 126.294, hopper_128x192_group: 127.662, hopper_64x128_a2: 127.969, hopper_128x192_b2_group: 128.220, hopper_64x96: 129.553, hopper_128x224_b2: 133.861, hopper_64x192_group: 141.473, hopper_64x64_twice: 143.011, hopper_64x128_stream: 146.510, hopper_128x256: 151.125, hopper_128x256_a2: 151.581, hopper_64x224: 151.922, hopper_128x256_b2: 152.902, hopper_64x64: 157.825, hopper_64x64_b2: 158.794}
    release: "0.1.0"
    date: 2026-12-31T14:19:34Z
  - problem: matmul m=4096 n=1024 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 166.592, hopper_128x128_turns: 169.616, hopper_128x256_a2: 169.928, hopper_128x256_b2: 170.304, hopper_128x128: 172.368, hopper_128x128_b2: 173.163, hopper_128x128_turns_b2: 175.442, hopper_128x256_group: 176.196, hopper_128x128_turns_a2: 176.448, hopper_128x192_b2_stream: 176.498, hopper_128x256_b2_stream: 180.152, hopper_128x256_ab2_group: 180.192, hopper_128x128_group: 181.710, hopper_128x128_b2_stream: 181.845, hopper_128x96: 192.537, hopper_256x160_a2: 197.599, hopper_128x160_turns_b2: 201.571, hopper_128x160_turns: 201.789, hopper_128x160_turns_a2: 204.286, hopper_128x160: 204.688, hopper_128x160_a2: 204.822, hopper_64x128_twice: 206.951, hopper_64x192_group: 234.454, hopper_128x192: 239.079, hopper_128x192_a2: 240.890, hopper_128x192_b2: 240.890, hopper_64x128_turns: 245.096, hopper_128x192_group: 248.884, hopper_64x224: 249.990, hopper_64x128_a2: 250.677, hopper_128x192_b2_group: 253.292, hopper_128x64: 253.644}
    release: "0.1.0"
    date: 2026-12-31T14:19:35Z
  - problem: matmul m=4096 n=2048 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 348.032, hopper_128x256_a2: 349.504, hopper_128x256_b2: 350.240, hopper_128x256_b2_stream: 351.968, hopper_128x256_ab2_group: 352.352, hopper_128x128_turns_b2: 353.055, hopper_128x256_group: 356.236, hopper_128x128_turns: 357.827, hopper_128x192_b2_stream: 358.852, hopper_128x128_b2: 359.135, hopper_128x128_turns_a2: 362.422, hopper_128x128: 362.670, hopper_128x192_a2: 390.524, hopper_128x128_group: 392.291, hopper_128x192: 393.246, hopper_128x192_b2: 394.554, hopper_128x128_b2_stream: 402.496, hopper_128x192_b2_group: 403.815, hopper_128x192_group: 420.004, hopper_128x96: 427.462, hopper_128x160_turns: 441.354, hopper_128x160_turns_b2: 442.203, hopper_128x160: 444.253, hopper_256x160_a2: 444.748, hopper_128x160_turns_a2: 447.929, hopper_128x160_a2: 454.362, hopper_128x224_b2: 466.663, hopper_64x224: 476.738, hopper_64x192_group: 503.602, hopper_64x160: 515.479, hopper_64x128: 540.576, hopper_64x128_twice: 554.856}
    release: "0.1.0"
    date: 2026-12-31T14:19:35Z
  - problem: matmul m=10240 n=1 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64_twice
    timings_us: {hopper_64x64_twice: 43.238, hopper_64x128_stream: 43.510, hopper_64x160: 43.840, hopper_64x224: 44.035, hopper_64x96: 45.280, hopper_64x128_a2: 47.653, hopper_64x128: 48.138, portable_matrix_half_16x64_split: 51.208, hopper_64x128_turns_group: 51.804, hopper_64x64_turns: 52.004, hopper_64x64: 52.368, hopper_64x64_half: 52.750, hopper_128x128_group: 55.904, portable_matrix_half_64x64_split: 56.587, hopper_64x192_group: 57.101, portable_matrix_half_16x64_stream: 57.434, portable_matrix_half_64x64_stream: 61.816, portable_matrix_half_16x64: 61.872, hopper_128x192_b2_group: 68.424, hopper_128x192_group: 69.126, portable_matrix_half_128x128_stream: 69.997, hopper_128x256_group: 71.145, hopper_128x256_ab2_group: 72.210}
    release: "0.1.0"
    date: 2026-12-31T14:19:36Z
  - problem: matmul m=10240 n=16 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 42.912, hopper_64x64_twice: 43.059, hopper_64x160: 43.242, hopper_64x224: 44.710, hopper_64x96: 45.466, hopper_64x64_turns: 47.834, hopper_64x128: 48.658, hopper_64x64: 48.997, hopper_64x64_half: 50.855, portable_matrix_half_16x64_split: 52.084, hopper_64x128_a2: 53.615, hopper_64x128_turns_group: 54.447, hopper_64x192_group: 55.991, portable_matrix_half_64x64_split: 56.778, portable_matrix_half_16x64_stream: 57.355, hopper_128x128_group: 57.867, portable_matrix_half_64x64_stream: 62.004, portable_matrix_half_16x64: 63.323, hopper_128x192_b2_group: 65.475, portable_matrix_half_64x64: 66.231, hopper_128x256_group: 66.833, portable_matrix_half_128x128_stream: 69.913, hopper_128x192_group: 70.035, hopper_128x256_ab2_group: 71.418}
    release: "0.1.0"
    date: 2026-12-31T14:19:36Z
  - problem: matmul m=10240 n=32 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x160
    timings_us: {hopper_64x160: 43.152, hopper_64x64_twice: 43.144, hopper_64x128_stream: 43.355, hopper_64x96: 45.813, hopper_64x224: 46.144, hopper_64x64: 48.291, hopper_64x64_turns: 48.772, hopper_64x128: 49.724, hopper_64x64_half: 52.316, hopper_64x128_a2: 52.989, hopper_128x128_group: 53.128, hopper_64x192_group: 56.378, hopper_64x128_turns_group: 56.886, portable_matrix_half_64x64_split: 58.644, portable_matrix_half_64x64_stream: 63.674, hopper_128x192_group: 65.887, hopper_128x256_group: 66.817, portable_matrix_half_64x64: 66.865, hopper_128x192_b2_group: 67.356, hopper_128x256_ab2_group: 72.284, portable_matrix_half_16x64_stream: 73.107, portable_matrix_half_128x128_stream: 73.188}
    release: "0.1.0"
    date: 2026-12-31T14:19:36Z
  - problem: matmul m=10240 n=64 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x160
    timings_us: {hopper_64x160: 43.958, hopper_64x128_stream: 44.842, hopper_64x64_twice: 45.920, hopper_64x96: 46.637, hopper_64x224: 49.360, hopper_64x64: 50.188, hopper_64x64_turns: 50.252, hopper_64x128: 53.063, hopper_128x128_group: 53.276, hopper_64x192_group: 53.566, hopper_64x128_turns_group: 54.192, hopper_64x128_a2: 54.527, hopper_64x64_half: 61.524, portable_matrix_half_64x64_split: 62.169, hopper_128x192_group: 66.863, hopper_128x192_b2_group: 66.985, portable_matrix_half_64x64_stream: 68.191, portable_matrix_half_64x64: 69.816, hopper_128x256_group: 71.287, hopper_128x256_ab2_group: 74.156, portable_matrix_half_128x128_stream: 78.954}
    release: "0.1.0"
    date: 2026-12-31T14:19:37Z
  - problem: matmul m=10240 n=128 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x96
    timings_us: {hopper_128x96: 50.352, hopper_64x160: 51.491, hopper_128x128: 53.763, hopper_128x160: 54.650, hopper_128x160_a2: 55.398, hopper_64x128_twice: 57.405, hopper_64x96: 57.464, hopper_64x224: 57.936, hopper_64x192_group: 60.023, hopper_64x128_stream: 61.223, hopper_64x64_b2: 61.617, hopper_128x192: 62.719, hopper_128x128_group: 63.028, hopper_128x192_a2: 63.776, hopper_64x128: 63.920, hopper_64x64_turns: 63.933, hopper_64x128_turns: 64.242, hopper_64x64: 64.635, hopper_128x64: 66.131, hopper_64x128_a2: 67.516, hopper_64x64_twice: 69.477, hopper_128x192_group: 73.572, hopper_64x128_turns_group: 75.192, hopper_64x64_half: 80.067, hopper_128x256: 80.140, hopper_128x256_a2: 80.717, portable_matrix_half_128x128_stream: 85.999, hopper_128x192_b2_group: 86.675, hopper_128x256_ab2_group: 91.707, hopper_128x256_group: 92.672, hopper_64x64_x4: 107.690}
    release: "0.1.0"
    date: 2026-12-31T14:19:37Z
  - problem: matmul m=10240 n=256 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160
    timings_us: {hopper_128x160: 67.605, hopper_128x160_a2: 70.389, hopper_128x192_b2_stream: 71.803, hopper_128x256_b2_stream: 73.093, hopper_128x128_b2_stream: 74.197, hopper_128x192_a2: 74.852, hopper_128x192: 75.342, hopper_128x192_b2: 75.451, hopper_64x160: 76.106, hopper_128x96: 79.218, hopper_128x224_b2: 81.076, hopper_128x192_b2_group: 81.396, hopper_128x192_group: 82.501, hopper_128x256: 88.669, hopper_128x256_a2: 88.977, hopper_128x256_b2: 89.261, hopper_64x128_turns: 93.274, hopper_64x224: 93.992, hopper_128x64: 94.084, hopper_128x128_turns_b2: 95.144, hopper_64x192_group: 95.235, hopper_128x128_b2: 96.375, hopper_128x128_turns: 96.432, hopper_64x128: 96.911, hopper_128x256_ab2_group: 96.922, hopper_128x256_group: 98.039, hopper_128x128: 98.518, hopper_64x128_turns_group: 98.712, hopper_64x128_twice: 101.779, hopper_64x128_stream: 103.705, hopper_64x64: 105.860, hopper_64x96: 106.464}
    release: "0.1.0"
    date: 2026-12-31T14:19:37Z
  - problem: matmul m=10240 n=512 k=8192 type=bf16 trans_a=T
    chosen: hopper_256x160_a2
    timings_us: {hopper_256x160_a2: 128.864, hopper_128x160_turns: 127.936, hopper_128x160: 128.400, hopper_128x160_turns_b2: 129.448, hopper_128x160_turns_a2: 131.016, hopper_128x160_a2: 131.768, hopper_64x160: 135.680, hopper_128x128_b2_stream: 136.135, hopper_128x192_b2_stream: 136.671, hopper_128x256_b2_stream: 137.419, hopper_64x224: 141.401, hopper_64x128: 142.652, hopper_128x192: 149.787, hopper_128x192_a2: 150.388, hopper_128x96: 151.542, hopper_128x192_group: 152.209, hopper_128x128_turns_b2: 152.485, hopper_128x192_b2: 152.534, hopper_128x128_turns: 152.680, hopper_64x128_turns: 153.135, hopper_128x128_b2: 153.607, hopper_64x128_twice: 153.672, hopper_128x128: 154.192, hopper_128x128_turns_a2: 157.686, hopper_128x128_group: 160.303, hopper_128x64: 161.229, hopper_128x192_b2_group: 161.392, hopper_64x192_group: 164.138, hopper_128x224_b2: 164.382, hopper_64x128_turns_group: 165.211, hopper_64x128_stream: 185.267, hopper_64x96: 185.917}
    release: "0.1.0"
    date: 2026-12-31T14:19:38Z
  - problem: matmul m=10240 n=1024 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 252.576, hopper_256x160_a2: 253.152, hopper_128x128_turns: 254.928, hopper_128x128_turns_a2: 258.144, hopper_128x128: 258.208, hopper_128x192_b2_stream: 261.568, hopper_128x128_turns_b2: 261.661, hopper_128x160_turns_b2: 262.519, hopper_128x160_turns_a2: 262.916, hopper_128x160: 263.906, hopper_128x128_b2: 267.440, hopper_128x128_b2_stream: 267.506, hopper_128x160_a2: 267.771, hopper_128x256_b2_stream: 269.488, hopper_64x224: 270.941, hopper_128x224_b2: 271.337, hopper_128x96: 274.673, hopper_128x128_group: 275.300, hopper_128x256_group: 283.491, hopper_128x256_ab2_group: 285.439, hopper_128x256_b2: 286.463, hopper_128x192_b2_group: 286.925, hopper_128x256: 287.586, hopper_128x256_a2: 289.600, hopper_128x192: 290.888, hopper_128x192_b2: 292.110, hopper_64x192_group: 295.149, hopper_128x192_a2: 295.776, hopper_128x192_group: 295.974, hopper_64x160: 346.966, hopper_64x128_twice: 351.325, hopper_64x128_stream: 392.409}
    release: "0.1.0"
    date: 2026-12-31T14:19:38Z
  - problem: matmul m=10240 n=2048 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256_b2_stream
    timings_us: {hopper_128x256_b2_stream: 501.920, hopper_128x160_turns_b2: 502.688, hopper_128x256: 504.960, hopper_256x160_a2: 505.088, hopper_128x256_b2: 505.479, hopper_128x256_a2: 506.208, hopper_128x192_b2_stream: 507.793, hopper_128x256_ab2_group: 508.327, hopper_128x160_turns: 508.434, hopper_128x160_turns_a2: 509.574, hopper_128x256_group: 511.072, hopper_128x128_turns_b2: 514.736, hopper_128x160: 523.280, hopper_128x128_b2_stream: 524.740, hopper_128x192_b2: 526.983, hopper_128x128_turns_a2: 528.834, hopper_128x160_a2: 528.834, hopper_128x192: 531.042, hopper_128x192_a2: 532.323, hopper_128x128_b2: 532.715, hopper_128x192_group: 536.845, hopper_128x192_b2_group: 539.871, hopper_128x224_b2: 543.075, hopper_128x128_turns: 576.328, hopper_128x128: 581.276, hopper_128x128_group: 627.168, hopper_128x96: 637.065, hopper_64x224: 653.015, hopper_64x192_group: 690.397, hopper_64x160: 703.570, hopper_64x128_twice: 856.979, hopper_64x128_stream: 862.035}
    release: "0.1.0"
    date: 2026-12-31T14:19:38Z
  - problem: matmul m=8192 n=1 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 34.538, hopper_64x64_split_twice: 34.589, hopper_64x64_half: 35.622, hopper_64x128: 35.962, hopper_64x128_sliced: 35.987, hopper_64x128_a2: 36.479, hopper_64x128_stream: 36.919, hopper_64x160: 36.938, hopper_64x128_split_half: 38.335, hopper_64x96: 42.469, portable_matrix_half_16x64_split: 46.099, hopper_64x224: 46.514, portable_matrix_half_16x64_stream: 49.050, hopper_64x128_turns_group: 49.245, hopper_128x128_group: 50.887, portable_matrix_half_64x64_split: 51.151, hopper_64x192_group: 51.447, portable_matrix_half_64x64_stream: 53.410, portable_matrix_half_16x64: 58.651, portable_matrix_half_64x64: 59.060, hopper_128x192_group: 64.030, hopper_128x256_group: 64.540, hopper_128x192_b2_group: 64.634, hopper_128x256_ab2_group: 64.691, portable_matrix_half_128x128_stream: 66.383}
    release: "0.1.0"
    date: 2026-12-31T14:19:39Z
  - problem: matmul m=8192 n=16 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 34.320, hopper_64x64_split_twice: 34.717, hopper_64x128: 35.152, hopper_64x64_half: 35.306, hopper_64x160: 35.432, hopper_64x128_a2: 35.914, hopper_64x128_sliced: 36.351, hopper_64x128_stream: 37.431, hopper_64x128_split_half: 37.676, hopper_64x96: 38.595, hopper_64x224: 39.985, hopper_64x128_turns_group: 43.671, portable_matrix_half_16x64_split: 47.027, portable_matrix_half_16x64_stream: 49.116, portable_matrix_half_64x64_split: 49.763, hopper_128x128_group: 50.196, portable_matrix_half_64x64_stream: 51.335, hopper_64x192_group: 52.292, portable_matrix_half_16x64: 58.164, portable_matrix_half_128x128_split: 58.241, portable_matrix_half_64x64: 60.531, portable_matrix_half_128x128_stream: 61.028, hopper_128x192_group: 61.630, hopper_128x192_b2_group: 64.999, hopper_128x256_group: 65.032, hopper_128x256_ab2_group: 66.318}
    release: "0.1.0"
    date: 2026-12-31T14:19:39Z
  - problem: matmul m=8192 n=32 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 33.712, hopper_64x64_split_twice: 34.647, hopper_64x64_half: 35.079, hopper_64x128: 35.127, hopper_64x128_a2: 35.721, hopper_64x160: 36.210, hopper_64x128_stream: 36.494, hopper_64x128_sliced: 36.662, hopper_64x128_split_half: 37.008, hopper_64x224: 40.176, hopper_64x96: 40.904, portable_matrix_half_16x64_split: 48.520, hopper_64x128_turns_group: 48.693, portable_matrix_half_64x64_split: 50.009, hopper_128x128_group: 50.600, hopper_64x192_group: 50.851, portable_matrix_half_64x64_stream: 53.536, portable_matrix_half_128x128_split: 57.692, portable_matrix_half_16x64: 58.029, portable_matrix_half_64x64: 59.786, portable_matrix_half_128x128_stream: 62.249, hopper_128x192_group: 62.772, hopper_128x192_b2_group: 63.041, hopper_128x256_group: 64.912, portable_matrix_half_16x64_stream: 66.623, hopper_128x256_ab2_group: 66.846}
    release: "0.1.0"
    date: 2026-12-31T14:19:40Z
  - problem: matmul m=8192 n=64 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 35.245, hopper_64x128: 36.133, hopper_64x128_a2: 36.424, hopper_64x64_split_twice: 36.696, hopper_64x160: 37.573, hopper_64x128_stream: 37.966, hopper_64x64_half: 38.048, hopper_64x128_sliced: 38.636, hopper_64x96: 40.819, hopper_64x224: 43.543, hopper_64x128_split_half: 43.945, hopper_64x128_turns_group: 44.031, hopper_128x128_group: 50.696, hopper_64x192_group: 51.946, portable_matrix_half_64x64_split: 52.541, portable_matrix_half_64x64_stream: 57.431, portable_matrix_half_128x128_split: 60.965, hopper_128x192_group: 61.394, portable_matrix_half_64x64: 61.517, hopper_128x192_b2_group: 62.585, hopper_128x256_ab2_group: 65.239, hopper_128x256_group: 65.593, portable_matrix_half_128x128_stream: 66.907}
    release: "0.1.0"
    date: 2026-12-31T14:19:40Z
  - problem: matmul m=8192 n=128 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128_split
    timings_us: {hopper_128x128_split: 40.648, hopper_128x64: 40.960, hopper_64x128: 42.352, hopper_128x96: 42.740, hopper_64x64_b2: 44.176, hopper_64x64_twice: 44.687, hopper_128x128_sliced: 44.777, hopper_128x128: 45.560, hopper_64x160: 45.731, hopper_64x128_a2: 47.524, hopper_64x64: 48.226, hopper_64x224: 48.234, hopper_64x64_turns: 48.927, hopper_64x128_turns_group: 50.044, hopper_64x128_stream: 52.033, hopper_128x128_group: 52.686, hopper_64x96: 52.751, hopper_128x160_a2: 53.371, hopper_128x160: 54.039, hopper_64x192_group: 55.547, hopper_64x64_half: 56.648, hopper_128x192: 60.953, hopper_128x192_a2: 62.388, portable_matrix_half_128x128_split: 65.348, portable_matrix_half_128x128_stream: 72.555, hopper_128x192_group: 73.476, hopper_128x192_b2_group: 75.131, hopper_128x256: 79.143, hopper_128x256_a2: 79.477, hopper_128x256_group: 90.614, hopper_128x256_ab2_group: 91.723}
    release: "0.1.0"
    date: 2026-12-31T14:19:40Z
  - problem: matmul m=8192 n=256 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 53.158, hopper_128x128_b2: 53.827, hopper_128x128_b2_stream: 57.562, hopper_128x192_b2_stream: 58.048, hopper_128x256_b2_stream: 58.519, hopper_64x128_twice: 59.322, hopper_128x160: 60.535, hopper_128x160_a2: 61.918, hopper_128x128_group: 65.147, hopper_128x64: 65.323, hopper_128x192_b2: 66.374, hopper_128x192: 67.554, hopper_64x128_turns: 68.539, hopper_128x192_a2: 69.658, hopper_64x128_turns_group: 69.955, hopper_64x128: 70.177, hopper_64x160: 74.803, hopper_128x224_b2: 75.450, hopper_128x96: 76.205, hopper_64x128_a2: 76.697, hopper_64x64_twice: 78.936, hopper_128x192_group: 80.291, hopper_128x192_b2_group: 81.323, hopper_64x96: 82.894, hopper_128x256_b2: 83.089, hopper_128x256: 83.696, hopper_128x256_a2: 84.519, hopper_64x64_b2: 88.693, hopper_64x192_group: 88.726, hopper_64x64_turns: 88.848, hopper_64x128_stream: 90.318, hopper_64x224: 90.459}
    release: "0.1.0"
    date: 2026-12-31T14:19:41Z
  - problem: matmul m=8192 n=512 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 100.965, hopper_128x256_a2: 101.611, hopper_128x256_b2: 101.685, hopper_128x128_turns: 102.400, hopper_128x128: 102.469, hopper_128x128_turns_b2: 104.366, hopper_128x128_b2: 104.874, hopper_128x256_ab2_group: 105.072, hopper_128x256_b2_stream: 105.094, hopper_128x128_turns_a2: 106.153, hopper_128x256_group: 106.836, hopper_128x128_b2_stream: 108.027, hopper_128x192_b2_stream: 109.196, hopper_64x128_twice: 110.718, hopper_128x96: 112.526, hopper_128x128_group: 113.607, hopper_256x160_a2: 115.250, hopper_128x160_turns: 116.815, hopper_128x160: 119.418, hopper_128x160_turns_b2: 119.429, hopper_128x160_a2: 121.424, hopper_128x160_turns_a2: 121.744, hopper_64x192_group: 126.629, hopper_64x128: 128.118, hopper_128x64: 129.364, hopper_64x224: 134.182, hopper_64x128_turns: 137.523, hopper_128x192_b2: 138.405, hopper_128x192: 138.857, hopper_128x192_a2: 140.489, hopper_64x160: 142.243, hopper_64x128_turns_group: 149.024}
    release: "0.1.0"
    date: 2026-12-31T14:19:41Z
  - problem: matmul m=8192 n=1024 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 202.272, hopper_128x128_turns: 199.856, hopper_128x128_turns_b2: 200.960, hopper_128x256_a2: 202.256, hopper_128x128: 203.424, hopper_128x128_b2: 205.584, hopper_128x256_b2_stream: 205.837, hopper_128x192_b2_stream: 207.457, hopper_128x128_b2_stream: 207.963, hopper_128x256: 208.032, hopper_128x128_turns_a2: 209.566, hopper_128x192: 220.230, hopper_128x192_b2: 220.822, hopper_128x256_group: 221.240, hopper_128x192_a2: 222.268, hopper_128x256_ab2_group: 222.687, hopper_128x128_group: 224.412, hopper_128x192_b2_group: 233.751, hopper_128x96: 235.982, hopper_128x192_group: 236.766, hopper_64x224: 237.428, hopper_256x160_a2: 243.788, hopper_128x160_turns: 243.805, hopper_128x160: 248.109, hopper_128x160_turns_b2: 248.161, hopper_128x160_turns_a2: 248.928, hopper_128x160_a2: 250.827, hopper_128x224_b2: 255.567, hopper_64x192_group: 257.693, hopper_64x128_twice: 292.559, hopper_64x160: 301.812, hopper_64x128_a2: 323.627}
    release: "0.1.0"
    date: 2026-12-31T14:19:41Z
  - problem: matmul m=8192 n=2048 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 419.056, hopper_128x128_turns_a2: 417.760, hopper_128x128_turns_b2: 418.016, hopper_128x128_b2_stream: 419.200, hopper_128x128_turns: 424.288, hopper_128x128_b2: 424.800, hopper_128x128: 437.079, hopper_128x256_a2: 449.964, hopper_128x160_turns_b2: 451.856, hopper_128x256_b2_stream: 452.677, hopper_128x224_b2: 453.676, hopper_128x160_turns_a2: 454.283, hopper_128x160_a2: 454.890, hopper_128x160: 455.032, hopper_128x160_turns: 456.282, hopper_128x256_b2: 456.817, hopper_128x256_group: 458.637, hopper_128x256_ab2_group: 460.136, hopper_128x192_b2_stream: 461.671, hopper_128x192_b2: 464.526, hopper_128x192: 469.380, hopper_128x192_b2_group: 470.308, hopper_128x192_group: 473.521, hopper_64x224: 474.342, hopper_128x192_a2: 475.341, hopper_128x128_group: 482.336, hopper_128x96: 483.122, hopper_64x192_group: 498.969, hopper_256x160_a2: 505.143, hopper_64x160: 670.753, hopper_64x128_stream: 676.106, hopper_64x128_a2: 701.055}
    release: "0.1.0"
    date: 2026-12-31T14:19:42Z
  - problem: matmul m=6144 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 9.113, hopper_64x128_split_half: 9.633, hopper_64x64_split_twice: 10.116, hopper_64x64: 10.505, hopper_64x96: 12.552, hopper_64x128_stream: 13.130, hopper_64x128_sliced: 14.093, hopper_64x128: 14.394, hopper_64x128_a2: 14.406, hopper_narrow_16x64: 15.612, hopper_narrow_32x128: 15.842, hopper_narrow_8x64: 15.978, hopper_narrow_32x64: 16.845, hopper_64x160: 17.086, hopper_narrow_64x128: 17.284, hopper_64x224: 18.455, hopper_128x128_group: 22.009, hopper_64x128_turns_group: 22.133, hopper_64x192_group: 28.420}
    release: "0.1.0"
    date: 2026-12-31T14:19:42Z
  - problem: matmul m=6144 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x128_split_half
    timings_us: {hopper_64x128_split_half: 9.590, hopper_64x64_split_twice: 9.924, hopper_64x64_half: 10.004, hopper_64x64: 10.076, hopper_64x96: 11.043, hopper_64x128_stream: 12.321, hopper_64x128_a2: 12.355, hopper_64x128: 12.388, hopper_64x128_sliced: 14.016, hopper_narrow_16x64: 14.223, hopper_narrow_32x128: 14.394, hopper_64x160: 14.610, hopper_narrow_32x64: 15.296, hopper_64x224: 18.183, hopper_narrow_64x128: 18.398, hopper_narrow_8x64: 21.379, hopper_64x128_turns_group: 24.479, hopper_128x128_group: 24.692, hopper_64x192_group: 25.951}
    release: "0.1.0"
    date: 2026-12-31T14:19:42Z
  - problem: matmul m=6144 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 10.280, hopper_64x64_half: 10.686, hopper_64x64_split_twice: 11.209, hopper_64x96: 11.451, hopper_64x128_split_half: 12.206, hopper_64x128_a2: 12.290, hopper_64x128: 12.378, hopper_64x128_stream: 13.217, hopper_64x128_sliced: 13.917, hopper_64x160: 14.969, hopper_64x224: 17.792, hopper_narrow_64x128: 19.093, hopper_narrow_32x64: 23.276, hopper_128x128_group: 23.798, hopper_narrow_128x128: 23.808, hopper_64x128_turns_group: 23.944, hopper_narrow_32x128: 24.094, hopper_128x192_group: 24.879, hopper_128x192_b2_group: 31.863, hopper_64x192_group: 32.277}
    release: "0.1.0"
    date: 2026-12-31T14:19:43Z
  - problem: matmul m=6144 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 11.200, hopper_64x64_twice: 11.716, hopper_64x96: 12.669, hopper_128x96: 13.004, hopper_64x64_turns: 13.113, hopper_64x128: 13.449, hopper_64x64_b2: 13.698, hopper_64x64: 13.823, hopper_128x128: 13.988, hopper_64x128_a2: 14.287, hopper_128x128_split: 14.747, hopper_64x160: 15.336, hopper_128x128_sliced: 16.095, hopper_64x64_half: 16.187, hopper_128x160: 16.999, hopper_128x160_a2: 17.042, hopper_64x128_stream: 17.064, hopper_64x224: 18.216, hopper_128x192: 18.857, hopper_128x192_a2: 18.934, hopper_128x256: 22.837, hopper_128x256_a2: 23.104, hopper_narrow_128x128: 23.645, hopper_64x128_turns_group: 25.505, hopper_128x128_group: 26.044, hopper_narrow_64x128: 29.681, hopper_64x192_group: 29.760, hopper_128x192_group: 34.126, hopper_128x192_b2_group: 34.663, hopper_128x256_group: 38.652, hopper_128x256_ab2_group: 39.250}
    release: "0.1.0"
    date: 2026-12-31T14:19:43Z
  - problem: matmul m=6144 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x192
    timings_us: {hopper_128x192: 22.186, hopper_128x192_b2: 22.285, hopper_128x192_b2_stream: 22.438, hopper_128x192_a2: 22.637, hopper_128x224_b2: 24.032, hopper_128x96: 24.445, hopper_128x256: 25.776, hopper_128x256_b2: 25.971, hopper_128x256_a2: 26.327, hopper_128x64: 26.881, hopper_128x128: 27.208, hopper_128x128_b2: 27.240, hopper_128x256_b2_stream: 27.385, hopper_128x128_b2_stream: 27.547, hopper_64x128_twice: 27.912, hopper_64x64_twice: 28.389, hopper_64x64_turns: 32.776, hopper_64x128_turns: 33.127, hopper_128x160: 33.917, hopper_128x160_a2: 34.400, hopper_64x128: 35.387, hopper_64x64: 35.552, hopper_64x128_a2: 35.885, hopper_128x192_b2_group: 36.268, hopper_64x224: 36.465, hopper_64x64_b2: 37.131, hopper_64x128_turns_group: 37.222, hopper_128x192_group: 37.349, hopper_64x128_stream: 37.464, hopper_128x256_ab2_group: 38.209, hopper_64x96: 39.220, hopper_128x128_group: 39.753}
    release: "0.1.0"
    date: 2026-12-31T14:19:43Z
  - problem: matmul m=6144 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 81.392, hopper_128x256: 80.555, hopper_128x256_a2: 81.835, hopper_128x192: 84.363, hopper_128x192_a2: 85.013, hopper_128x192_b2: 86.450, hopper_128x256_b2_stream: 86.529, hopper_128x128: 86.549, hopper_128x128_b2: 86.654, hopper_128x128_b2_stream: 89.592, hopper_128x192_b2_stream: 89.694, hopper_128x160_a2: 92.121, hopper_64x128_twice: 92.224, hopper_128x160: 92.882, hopper_128x256_ab2_group: 96.557, hopper_128x224_b2: 96.614, hopper_128x96: 96.693, hopper_128x256_group: 97.067, hopper_128x192_b2_group: 100.822, hopper_128x192_group: 104.690, hopper_128x128_group: 105.382, hopper_128x64: 109.727, hopper_64x128_turns_group: 118.836, hopper_64x64_turns: 125.835, hopper_64x224: 128.489, hopper_64x128_turns: 130.293, hopper_64x64_twice: 137.462, hopper_64x128: 140.593, hopper_64x128_a2: 140.740, hopper_64x128_stream: 141.693, hopper_64x64: 142.033, hopper_64x160: 144.949}
    release: "0.1.0"
    date: 2026-12-31T14:19:44Z
  - problem: matmul m=4096 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 6.877, hopper_64x64_split_twice: 7.593, hopper_64x64: 7.705, hopper_64x64_half: 7.815, hopper_64x128_split_half: 7.883, hopper_64x64_split: 8.046, hopper_narrow_16x64: 10.104, hopper_64x128_stream: 10.131, hopper_narrow_8x64: 10.193, hopper_64x96: 10.973, hopper_64x128_sliced: 11.200, hopper_64x64_sliced: 11.216, hopper_narrow_32x64: 11.787, hopper_64x128_a2: 12.953, hopper_64x128: 12.993, hopper_narrow_64x128: 14.587, hopper_narrow_32x128: 14.712, hopper_64x160: 15.250}
    release: "0.1.0"
    date: 2026-12-31T14:19:44Z
  - problem: matmul m=4096 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 7.003, hopper_64x64_split_twice: 7.529, hopper_64x128_split_half: 7.669, hopper_64x64: 7.911, hopper_64x64_half: 7.920, hopper_64x64_split: 8.125, hopper_64x128_stream: 9.955, hopper_64x96: 10.356, hopper_narrow_16x64: 10.715, hopper_narrow_32x64: 11.365, hopper_narrow_32x128: 11.374, hopper_64x64_sliced: 11.720, hopper_64x128: 11.764, hopper_64x128_sliced: 11.801, hopper_64x128_a2: 12.176, hopper_64x160: 14.359, hopper_narrow_64x128: 14.451, hopper_narrow_8x64: 20.987}
    release: "0.1.0"
    date: 2026-12-31T14:19:44Z
  - problem: matmul m=4096 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 8.155, hopper_64x64_split_twice: 8.477, hopper_64x64_split_half: 8.522, hopper_64x64_split: 8.984, hopper_64x64_half: 9.137, hopper_64x128_split_half: 9.882, hopper_64x128_stream: 10.636, hopper_64x96: 10.644, hopper_64x64_sliced: 12.045, hopper_64x128_sliced: 12.067, hopper_64x128: 12.126, hopper_64x128_a2: 12.184, hopper_64x160: 14.687, hopper_narrow_64x128: 16.332, hopper_64x224: 17.850, hopper_narrow_128x128: 19.676, hopper_narrow_32x128: 23.794, hopper_64x128_turns_group: 23.897, hopper_128x128_group: 24.090, hopper_narrow_32x64: 24.181}
    release: "0.1.0"
    date: 2026-12-31T14:19:45Z
  - problem: matmul m=4096 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 9.106, hopper_64x64: 9.253, hopper_128x64: 9.720, hopper_128x64_split: 9.896, hopper_64x64_half: 10.147, hopper_64x64_split_twice: 10.826, hopper_64x96: 11.036, hopper_128x128_split: 11.531, hopper_64x128_stream: 11.546, hopper_128x96: 11.776, hopper_64x128_split_half: 12.438, hopper_64x128: 12.438, hopper_64x128_a2: 12.668, hopper_128x128_sliced: 13.257, hopper_128x128: 13.454, hopper_64x128_sliced: 13.630, hopper_64x160: 14.611, hopper_128x160: 16.487, hopper_128x160_a2: 16.989, hopper_64x224: 18.030, hopper_128x192: 18.404, hopper_128x192_a2: 18.674, hopper_narrow_64x128: 19.842, hopper_narrow_128x128: 19.851, hopper_128x256: 22.817, hopper_128x256_a2: 23.075, hopper_64x128_turns_group: 26.013, hopper_128x128_group: 27.023, hopper_64x192_group: 31.152}
    release: "0.1.0"
    date: 2026-12-31T14:19:45Z
  - problem: matmul m=4096 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 16.026, hopper_128x128_b2: 16.440, hopper_128x128_b2_stream: 16.499, hopper_64x128_twice: 17.280, hopper_128x160: 18.558, hopper_128x64: 18.794, hopper_128x160_a2: 19.245, hopper_128x192: 20.459, hopper_64x64_twice: 20.958, hopper_128x192_b2: 21.127, hopper_128x192_a2: 21.406, hopper_128x192_b2_stream: 22.668, hopper_128x256_b2_stream: 22.921, hopper_128x96: 22.928, hopper_128x224_b2: 22.996, hopper_64x128_turns: 23.207, hopper_64x64_turns: 23.210, hopper_128x256: 23.820, hopper_64x128: 24.527, hopper_128x256_a2: 24.602, hopper_128x256_b2: 24.651, hopper_64x64: 24.975, hopper_64x128_a2: 25.121, hopper_64x64_b2: 26.402, hopper_64x128_stream: 26.776, hopper_128x128_group: 26.876, hopper_64x160: 29.037, hopper_64x64_half: 29.352, hopper_64x96: 29.618, hopper_64x128_turns_group: 30.951, hopper_128x192_group: 33.443, hopper_128x192_b2_group: 35.526}
    release: "0.1.0"
    date: 2026-12-31T14:19:45Z
  - problem: matmul m=4096 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 53.802, hopper_128x256_b2: 54.083, hopper_128x256_a2: 54.291, hopper_128x128: 57.165, hopper_128x128_b2: 57.856, hopper_128x256_b2_stream: 60.262, hopper_128x128_b2_stream: 60.814, hopper_128x192: 60.834, hopper_128x192_b2: 61.017, hopper_128x192_a2: 61.557, hopper_128x192_b2_stream: 62.543, hopper_64x128_twice: 62.624, hopper_128x256_ab2_group: 68.399, hopper_128x224_b2: 69.094, hopper_128x96: 69.203, hopper_128x256_group: 69.615, hopper_128x160: 70.006, hopper_128x160_a2: 71.350, hopper_128x128_group: 72.998, hopper_128x64: 74.423, hopper_128x192_b2_group: 77.166, hopper_128x192_group: 78.638, hopper_64x64_turns: 83.825, hopper_64x128_turns_group: 84.994, hopper_64x128_turns: 86.000, hopper_64x64_twice: 88.161, hopper_64x224: 91.221, hopper_64x128: 93.240, hopper_64x128_a2: 93.625, hopper_64x64: 94.105, hopper_64x128_stream: 94.105, hopper_64x64_b2: 96.550}
    release: "0.1.0"
    date: 2026-12-31T14:19:46Z
  - problem: matmul m=28672 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 31.291, hopper_64x64_twice: 31.401, hopper_64x224: 31.511, hopper_64x64: 31.931, hopper_64x128: 32.608, hopper_64x128_a2: 32.725, hopper_64x128_turns: 33.009, hopper_64x128_twice: 33.422, hopper_64x128_stream: 33.739, hopper_64x64_half: 33.918, hopper_64x96: 35.868, hopper_64x160: 37.056, hopper_narrow_8x64: 43.476, hopper_128x128_group: 43.714, hopper_64x128_turns_group: 44.311, hopper_narrow_32x128: 44.384, hopper_narrow_16x64: 44.393, hopper_128x256_ab2_group: 45.550, hopper_128x256_group: 46.220, hopper_narrow_64x128: 55.695, hopper_narrow_32x64: 55.892, hopper_64x192_group: 56.989, hopper_128x192_group: 57.567, hopper_128x192_b2_group: 65.574, hopper_narrow_128x128: 77.201}
    release: "0.1.0"
    date: 2026-12-31T14:19:46Z
  - problem: matmul m=28672 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_turns
    timings_us: {hopper_64x64_turns: 31.582, hopper_64x64_twice: 31.749, hopper_64x224: 32.057, hopper_64x64: 32.066, hopper_64x128_a2: 32.773, hopper_64x128: 33.099, hopper_64x128_twice: 33.379, hopper_64x128_turns: 33.527, hopper_64x64_half: 34.114, hopper_64x128_stream: 34.211, hopper_64x96: 36.244, hopper_64x160: 36.900, hopper_narrow_16x64: 42.954, hopper_narrow_32x128: 43.379, hopper_128x256_group: 44.562, hopper_64x128_turns_group: 44.585, hopper_128x128_group: 44.964, hopper_128x256_ab2_group: 46.563, hopper_narrow_32x64: 47.173, hopper_narrow_64x128: 55.232, hopper_64x192_group: 55.556, hopper_128x192_group: 55.986, hopper_128x192_b2_group: 63.929, hopper_narrow_8x64: 67.784, hopper_narrow_128x128: 77.728}
    release: "0.1.0"
    date: 2026-12-31T14:19:47Z
  - problem: matmul m=28672 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_twice
    timings_us: {hopper_64x64_twice: 32.505, hopper_64x224: 32.987, hopper_64x64_turns: 33.047, hopper_64x64: 33.575, hopper_64x128_a2: 33.957, hopper_64x128_twice: 34.000, hopper_64x128_turns: 34.142, hopper_64x128: 34.354, hopper_64x128_stream: 35.933, hopper_64x64_half: 36.016, hopper_64x96: 37.444, hopper_64x160: 38.121, hopper_64x128_turns_group: 43.656, hopper_128x128_group: 44.273, hopper_128x256_ab2_group: 44.807, hopper_128x256_group: 45.696, hopper_128x192_group: 53.985, hopper_narrow_64x128: 54.998, hopper_64x192_group: 55.293, hopper_128x192_b2_group: 61.261, hopper_narrow_128x128: 73.925, hopper_narrow_32x64: 75.892}
    release: "0.1.0"
    date: 2026-12-31T14:19:47Z
  - problem: matmul m=28672 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 36.688, hopper_64x128_twice: 37.691, hopper_128x256: 37.779, hopper_128x256_a2: 37.816, hopper_128x64: 39.605, hopper_64x64_twice: 40.789, hopper_64x224: 41.116, hopper_128x96: 41.132, hopper_128x160: 41.993, hopper_64x64_turns: 42.068, hopper_128x160_a2: 42.929, hopper_64x64_b2: 44.089, hopper_64x64: 44.303, hopper_64x160: 44.678, hopper_64x128_turns: 45.330, hopper_128x256_group: 46.501, hopper_64x128_stream: 46.672, hopper_64x128: 47.234, hopper_128x192: 47.806, hopper_64x128_turns_group: 47.999, hopper_128x192_a2: 48.325, hopper_64x96: 49.058, hopper_64x128_a2: 49.165, hopper_128x128_group: 49.304, hopper_128x256_ab2_group: 49.844, hopper_64x64_half: 53.432, hopper_128x192_group: 60.674, hopper_64x192_group: 65.717, hopper_narrow_128x128: 69.273, hopper_128x192_b2_group: 72.332}
    release: "0.1.0"
    date: 2026-12-31T14:19:47Z
  - problem: matmul m=28672 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x224_b2
    timings_us: {hopper_128x224_b2: 104.907, hopper_128x128: 106.576, hopper_128x128_b2: 107.221, hopper_128x256_b2_stream: 110.197, hopper_128x128_b2_stream: 110.645, hopper_128x192: 111.707, hopper_128x192_b2_stream: 112.002, hopper_128x192_a2: 112.772, hopper_128x192_b2: 113.080, hopper_128x256: 113.175, hopper_128x256_b2: 113.376, hopper_64x128_twice: 114.039, hopper_128x160: 116.491, hopper_128x256_a2: 117.379, hopper_128x160_a2: 118.149, hopper_128x128_group: 122.034, hopper_128x96: 125.622, hopper_128x64: 130.466, hopper_128x192_group: 131.520, hopper_128x256_ab2_group: 132.657, hopper_128x192_b2_group: 132.835, hopper_128x256_group: 137.477, hopper_64x128_turns_group: 146.407, hopper_64x224: 152.471, hopper_64x64_turns: 155.017, hopper_64x128_turns: 158.156, hopper_64x64_twice: 166.351, hopper_64x160: 166.481, hopper_64x128: 169.596, hopper_64x128_stream: 171.242, hopper_64x64: 171.408, hopper_64x128_a2: 172.818}
    release: "0.1.0"
    date: 2026-12-31T14:19:48Z
  - problem: matmul m=28672 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256_b2_stream
    timings_us: {hopper_128x256_b2_stream: 397.056, hopper_128x256: 397.024, hopper_128x256_a2: 397.376, hopper_128x224_b2: 410.592, hopper_128x192_b2_stream: 418.496, hopper_128x128_b2_stream: 420.000, hopper_128x192_a2: 423.796, hopper_128x128: 424.327, hopper_128x192: 424.787, hopper_128x128_b2: 426.097, hopper_128x192_b2: 426.238, hopper_128x160_a2: 430.274, hopper_128x160: 432.221, hopper_64x128_twice: 433.106, hopper_128x256_b2: 435.159, hopper_128x256_ab2_group: 440.469, hopper_128x256_group: 445.495, hopper_128x128_group: 455.726, hopper_128x96: 464.044, hopper_128x192_b2_group: 467.195, hopper_128x192_group: 467.761, hopper_64x128_turns_group: 521.355, hopper_128x64: 576.471, hopper_64x64_turns: 612.366, hopper_64x224: 639.552, hopper_64x128_turns: 644.366, hopper_64x64: 684.863, hopper_64x128_a2: 690.279, hopper_64x128_stream: 692.120, hopper_64x128: 696.969, hopper_64x160: 698.031, hopper_64x64_b2: 704.474}
    release: "0.1.0"
    date: 2026-12-31T14:19:48Z
  - problem: matmul m=4096 n=1 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 18.478, hopper_64x64_split: 18.558, hopper_64x128_split_half: 18.633, hopper_64x64_split_twice: 18.702, hopper_64x128_stream: 19.943, hopper_64x64_half: 21.441, hopper_64x64_sliced: 21.707, hopper_64x64: 22.086, hopper_64x128_sliced: 22.251, hopper_64x96: 34.750, hopper_narrow_64x128: 35.466, hopper_64x128_turns_group: 39.755, hopper_narrow_16x64: 39.819, hopper_narrow_8x64: 39.987, hopper_64x128: 41.358, hopper_64x128_a2: 41.609, hopper_narrow_32x64: 43.709, hopper_64x160: 50.991, hopper_narrow_32x128: 52.187}
    release: "0.1.0"
    date: 2026-12-31T14:19:49Z
  - problem: matmul m=4096 n=16 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 17.960, hopper_64x64_split_half: 18.443, hopper_64x64_split_twice: 18.473, hopper_64x64_half: 19.740, hopper_64x128_stream: 19.776, hopper_64x64: 20.039, hopper_64x128_split_half: 20.788, hopper_64x64_sliced: 21.704, hopper_64x128_sliced: 22.501, hopper_64x96: 29.473, hopper_narrow_64x128: 32.593, hopper_64x128: 34.957, hopper_64x128_a2: 35.039, hopper_narrow_16x64: 35.913, hopper_64x128_turns_group: 38.341, hopper_narrow_32x64: 39.204, hopper_128x128_group: 40.766, hopper_64x160: 43.140, hopper_narrow_32x128: 44.295, hopper_narrow_8x64: 64.579}
    release: "0.1.0"
    date: 2026-12-31T14:19:49Z
  - problem: matmul m=4096 n=64 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 18.629, hopper_64x64_split_half: 18.875, hopper_64x64_split_twice: 19.488, hopper_64x64: 19.683, hopper_64x128_stream: 20.882, hopper_64x64_sliced: 21.588, hopper_64x128_split_half: 22.213, hopper_64x128_sliced: 23.287, hopper_64x64_half: 23.452, hopper_64x96: 30.007, hopper_64x128_a2: 35.361, hopper_64x128: 35.727, hopper_narrow_64x128: 36.711, hopper_64x128_turns_group: 41.450, hopper_128x128_group: 41.525, hopper_narrow_32x128: 42.768, hopper_64x160: 43.383, hopper_narrow_128x128: 45.387, hopper_narrow_32x64: 46.617}
    release: "0.1.0"
    date: 2026-12-31T14:19:49Z
  - problem: matmul m=4096 n=128 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64_split
    timings_us: {hopper_128x64_split: 20.706, hopper_64x64_b2: 21.964, hopper_128x128_split: 22.469, hopper_64x64: 22.674, hopper_128x128_sliced: 24.240, hopper_128x64: 25.367, hopper_64x64_half: 26.721, hopper_64x128_sliced: 27.109, hopper_64x64_split_twice: 27.210, hopper_64x128_split_half: 30.021, hopper_64x128_stream: 30.270, hopper_64x96: 31.350, hopper_128x96: 33.178, hopper_64x128: 36.512, hopper_64x128_a2: 36.739, hopper_128x128: 39.262, hopper_64x160: 44.417, hopper_64x128_turns_group: 44.629, hopper_narrow_128x128: 49.377, hopper_128x160: 49.967, hopper_128x128_group: 50.590, hopper_128x160_a2: 50.619, hopper_narrow_64x128: 54.017, hopper_128x192: 56.789, hopper_128x192_a2: 57.160}
    release: "0.1.0"
    date: 2026-12-31T14:19:50Z
  - problem: matmul m=4096 n=512 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 49.403, hopper_128x128_b2: 49.547, hopper_64x128_twice: 54.136, hopper_128x128_b2_stream: 56.238, hopper_128x256_b2_stream: 58.620, hopper_128x64: 59.254, hopper_128x160: 59.277, hopper_128x192_b2_stream: 59.820, hopper_128x160_a2: 60.806, hopper_128x128_group: 61.873, hopper_128x192: 65.870, hopper_128x192_a2: 65.986, hopper_128x192_b2: 66.620, hopper_64x64_twice: 70.098, hopper_64x128_turns_group: 73.449, hopper_128x224_b2: 73.611, hopper_128x96: 74.384, hopper_64x64_turns: 75.405, hopper_64x128_turns: 77.297, hopper_64x64: 77.746, hopper_64x128: 78.271, hopper_64x128_a2: 78.940, hopper_128x256: 79.067, hopper_128x256_a2: 80.094, hopper_128x256_b2: 80.100, hopper_128x192_b2_group: 82.713, hopper_64x64_b2: 83.243, hopper_128x192_group: 83.791, hopper_64x128_stream: 85.401, hopper_64x96: 95.050, hopper_64x160: 95.616, hopper_128x256_group: 99.249}
    release: "0.1.0"
    date: 2026-12-31T14:19:50Z
  - problem: matmul m=4096 n=2048 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 189.960, hopper_128x256_b2: 190.888, hopper_128x256_a2: 192.624, hopper_128x128_b2_stream: 201.488, hopper_128x256_b2_stream: 201.510, hopper_128x128_b2: 203.056, hopper_128x128: 203.264, hopper_128x192_b2_stream: 204.099, hopper_128x256_ab2_group: 210.365, hopper_128x128_group: 211.142, hopper_128x192: 213.110, hopper_128x192_a2: 215.268, hopper_128x256_group: 215.751, hopper_128x192_b2: 216.510, hopper_128x96: 239.537, hopper_64x128_twice: 242.920, hopper_128x192_b2_group: 243.093, hopper_128x192_group: 243.248, hopper_128x224_b2: 243.680, hopper_128x160: 246.597, hopper_128x64: 251.551, hopper_128x160_a2: 251.568, hopper_64x128_turns_group: 262.892, hopper_64x64_turns: 304.458, hopper_64x64: 314.193, hopper_64x128_turns: 324.895, hopper_64x128_stream: 327.760, hopper_64x224: 328.969, hopper_64x128: 331.903, hopper_64x128_a2: 333.232, hopper_64x64_b2: 344.970, hopper_64x160: 362.767}
    release: "0.1.0"
    date: 2026-12-31T14:19:50Z
  - problem: matmul m=512 n=512 k=512 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.911, hopper_64x64_b2: 3.959, hopper_64x96: 4.243, hopper_128x64: 4.273, hopper_64x64_half: 4.349, hopper_64x128: 4.368, hopper_64x128_a2: 4.438, hopper_64x160: 4.767, hopper_128x96: 4.810, hopper_64x64_split_twice: 4.831, hopper_128x128: 4.831, hopper_128x128_b2: 4.961, hopper_64x224: 4.963, hopper_64x64_split: 5.085, hopper_128x64_split: 5.111, hopper_64x64_split_half: 5.319, hopper_64x128_split_half: 5.527, hopper_128x160: 5.540, hopper_64x128_stream: 5.674, hopper_128x160_a2: 5.877, hopper_128x192: 6.232, hopper_128x128_split: 6.299, hopper_128x192_b2: 6.331, hopper_128x192_a2: 6.486, hopper_128x128_sliced: 6.850, hopper_128x128_b2_stream: 6.868, hopper_128x128_b2_sliced: 6.924, hopper_128x224_b2: 7.126, portable_matrix_half_16x64: 7.133, hopper_64x64_sliced: 7.232, hopper_128x256: 7.241, hopper_128x256_a2: 7.296}
    release: "0.1.0"
    date: 2026-12-31T14:19:51Z
  - problem: matmul m=512 n=512 k=512 type=f16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.904, hopper_128x64: 4.411, hopper_64x64_half: 4.529, hopper_64x128_a2: 4.699, hopper_64x128: 4.807, hopper_64x96: 4.952, hopper_128x128: 5.218, hopper_128x96: 5.315, hopper_64x64_split_half: 5.321, hopper_64x64_split_twice: 5.476, hopper_128x128_b2: 5.550, hopper_64x160: 5.623, hopper_64x64_split: 5.666, hopper_128x64_split: 5.822, hopper_64x128_split_half: 6.105, hopper_64x128_stream: 6.393, hopper_64x224: 6.424, hopper_128x160: 6.683, hopper_128x192: 6.750, hopper_128x160_a2: 6.913, hopper_128x128_split: 7.070, hopper_128x192_a2: 7.359, hopper_128x224_b2: 8.039, hopper_128x256: 8.078, hopper_128x128_b2_sliced: 8.123, hopper_128x128_b2_stream: 8.175, hopper_128x256_b2: 8.198, hopper_128x128_sliced: 8.216, hopper_128x256_a2: 8.270, hopper_64x64_sliced: 8.300, portable_matrix_half_16x64: 8.514, hopper_64x128_sliced: 8.832}
    release: "0.1.0"
    date: 2026-12-31T14:19:51Z
  - problem: matmul m=512 n=512 k=512 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.592, hopper_64x64_b2: 3.745, hopper_64x64_half: 3.786, hopper_128x64: 3.952, hopper_64x96: 4.260, hopper_64x128: 4.269, hopper_128x96: 4.561, hopper_64x128_a2: 4.755, hopper_64x160: 4.886, hopper_128x128: 4.922, hopper_64x64_split_half: 4.976, hopper_64x64_split_twice: 5.001, hopper_128x64_split: 5.004, hopper_64x64_split: 5.127, hopper_128x128_b2: 5.303, hopper_64x224: 5.533, hopper_128x160: 5.592, hopper_128x160_a2: 5.706, hopper_128x192: 5.745, hopper_64x128_split_half: 6.063, hopper_128x192_a2: 6.077, hopper_128x192_b2: 6.098, hopper_128x224_b2: 6.649, hopper_128x256_b2: 6.934, hopper_128x256: 6.997, hopper_128x128_split: 7.150, hopper_128x256_a2: 7.170, hopper_128x128_sliced: 7.423, hopper_64x64_sliced: 7.591, hopper_64x128_sliced: 7.596, hopper_128x128_b2_sliced: 7.861}
    release: "0.1.0"
    date: 2026-12-31T14:19:51Z
  - problem: matmul m=512 n=512 k=512 type=f32
    chosen: hopper_wide_f32_32x64
    timings_us: {hopper_wide_f32_32x64: 11.314, hopper_wide_f32_64x64: 12.014, hopper_wide_unfused: 13.352, hopper_wide_f32_128x128: 15.696, hopper_wide_f32_128x64: 15.738, hopper_wide_f32_128x128_stream: 19.326, hopper_wide_f32_128x256: 20.077, portable_matmul_64x64: 37.611}
    release: "0.1.0"
    date: 2026-12-31T14:19:51Z
  - problem: matmul m=512 n=512 k=512 type=f64
    chosen: hopper_wide_f64_64x64
    timings_us: {hopper_wide_f64_64x64: 11.611, hopper_wide_f64_32x64: 11.793, hopper_wide_f64_128x64: 14.979, hopper_wide_f64_64x96_stream: 15.276, hopper_wide_f64_128x64_stream: 15.370, hopper_wide_f64_128x128: 16.539, hopper_wide_unfused: 16.896, hopper_wide_f64_64x96_resident: 19.240, hopper_wide_f64_128x128_stream: 21.069, hopper_wide_f64_128x64_resident: 22.902}
    release: "0.1.0"
    date: 2026-12-31T14:19:51Z
  - problem: matmul m=1024 n=1024 k=1024 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 6.679, hopper_64x128: 6.806, hopper_64x128_stream: 6.889, hopper_64x128_a2: 7.030, hopper_128x96: 7.108, hopper_64x64_twice: 7.515, hopper_128x128: 7.630, hopper_64x160: 7.813, hopper_128x128_b2: 7.820, hopper_64x64_turns: 8.090, hopper_64x224: 8.450, hopper_128x160: 8.756, hopper_128x160_a2: 9.329, hopper_64x96: 9.793, hopper_64x64: 9.802, hopper_128x128_b2_stream: 9.895, hopper_128x192: 9.938, hopper_64x64_half: 10.031, hopper_128x128_split: 10.174, hopper_128x192_b2: 10.328, hopper_128x192_a2: 10.366, hopper_64x64_b2: 10.667, hopper_128x224_b2: 11.677, hopper_128x256: 12.121, hopper_128x256_b2: 12.551, hopper_128x128_sliced: 12.612, hopper_128x256_a2: 12.662, hopper_128x128_b2_sliced: 12.894, portable_matrix_half_64x64: 13.403, hopper_128x256_b2_stream: 15.224, hopper_128x192_b2_stream: 15.367, hopper_256x160_a2: 16.282}
    release: "0.1.0"
    date: 2026-12-31T14:19:52Z
  - problem: matmul m=1024 n=1024 k=1024 type=f16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 6.697, hopper_64x128: 6.802, hopper_64x128_stream: 6.852, hopper_64x128_a2: 7.003, hopper_64x64_twice: 7.149, hopper_128x128: 7.707, hopper_128x128_b2: 7.828, hopper_128x96: 8.163, hopper_64x64_turns: 8.305, hopper_128x160: 9.235, hopper_64x64: 9.451, hopper_64x160: 9.701, hopper_64x64_half: 9.748, hopper_128x160_a2: 9.830, hopper_128x128_b2_stream: 9.902, hopper_128x192: 10.136, hopper_64x224: 10.221, hopper_128x128_split: 10.230, hopper_128x192_a2: 10.438, hopper_64x96: 11.148, hopper_128x224_b2: 11.375, hopper_128x256: 12.401, hopper_128x256_b2: 12.571, hopper_128x256_a2: 12.668, hopper_128x128_sliced: 12.829, hopper_128x128_b2_sliced: 13.319, portable_matrix_half_64x64: 13.977, hopper_128x256_b2_stream: 15.174, hopper_256x160_a2: 17.237, hopper_64x128_turns_group: 18.374, hopper_128x128_group: 18.613, hopper_64x192_group: 19.707}
    release: "0.1.0"
    date: 2026-12-31T14:19:52Z
  - problem: matmul m=1024 n=1024 k=1024 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 5.611, hopper_64x64_twice: 5.618, hopper_128x96: 5.661, hopper_128x128: 5.797, hopper_64x64_turns: 5.915, hopper_128x128_b2: 6.086, hopper_64x128_stream: 6.321, hopper_64x128: 6.462, hopper_128x160: 6.525, hopper_64x128_a2: 6.657, hopper_64x160: 6.673, hopper_128x160_a2: 6.967, hopper_64x224: 7.142, hopper_64x64: 7.145, hopper_128x192: 7.198, hopper_128x192_b2: 7.388, hopper_128x192_a2: 7.450, hopper_64x64_half: 7.787, hopper_128x224_b2: 7.995, hopper_64x64_b2: 8.038, hopper_64x96: 8.341, hopper_128x256: 8.449, hopper_128x256_b2: 8.624, hopper_128x256_a2: 8.883, hopper_128x128_split: 8.893, hopper_128x128_b2_stream: 9.032, hopper_128x192_b2_stream: 11.385, hopper_128x128_b2_sliced: 12.174, hopper_128x128_sliced: 12.178, hopper_128x256_b2_stream: 12.258, hopper_64x128_turns_group: 16.882, hopper_64x192_group: 18.394}
    release: "0.1.0"
    date: 2026-12-31T14:19:53Z
  - problem: matmul m=1024 n=1024 k=1024 type=f32
    chosen: hopper_wide_f32_128x128
    timings_us: {hopper_wide_f32_128x128: 50.918, hopper_wide_f32_128x64: 51.040, hopper_wide_f32_128x128_stream: 55.085, hopper_wide_unfused: 55.117, hopper_wide_f32_128x256_stream: 57.203, hopper_wide_f32_64x64: 57.292, hopper_wide_f32_128x256: 66.702, hopper_wide_f32_32x64: 67.899, hopper_wide_f32_128x128_resident: 94.170, portable_matmul_64x64: 101.044}
    release: "0.1.0"
    date: 2026-12-31T14:19:53Z
  - problem: matmul m=1024 n=1024 k=1024 type=f64
    chosen: hopper_wide_f64_128x64_resident
    timings_us: {hopper_wide_f64_128x64_resident: 44.739, hopper_wide_f64_128x64_stream: 44.726, hopper_wide_f64_128x64: 46.419, hopper_wide_f64_128x128: 46.531, hopper_wide_f64_64x64: 50.301, hopper_wide_f64_128x128_stream: 51.561, hopper_wide_f64_64x96_stream: 54.989, hopper_wide_unfused: 60.564, hopper_wide_f64_32x64: 66.165, hopper_wide_f64_64x96_resident: 71.798, hopper_wide_f64_128x128_resident: 80.917}
    release: "0.1.0"
    date: 2026-12-31T14:19:53Z
  - problem: matmul m=2048 n=2048 k=2048 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 25.052, hopper_128x256_a2: 25.426, hopper_128x256_b2: 25.468, hopper_128x256_b2_stream: 25.590, hopper_128x128_turns: 25.606, hopper_128x128_turns_a2: 25.722, hopper_128x128_turns_b2: 26.443, hopper_128x128: 26.673, hopper_128x128_b2: 27.974, hopper_128x160_turns: 29.692, hopper_128x160_turns_b2: 30.003, hopper_64x128_twice: 30.104, hopper_128x128_b2_stream: 30.148, hopper_128x160_turns_a2: 30.229, hopper_256x160_a2: 30.395, hopper_128x160_a2: 30.718, hopper_128x160: 30.815, hopper_64x128_turns: 31.498, hopper_128x96: 31.744, hopper_64x128_a2: 31.910, hopper_64x128: 31.954, hopper_128x192_b2_stream: 33.183, hopper_128x64: 34.161, hopper_128x192_b2: 34.528, hopper_128x192: 34.896, hopper_128x192_a2: 35.248, hopper_64x160: 35.850, hopper_128x256_group: 36.476, hopper_128x256_ab2_group: 36.759, hopper_128x128_group: 37.034, hopper_64x128_stream: 38.302, hopper_64x224: 38.545}
    release: "0.1.0"
    date: 2026-12-31T14:19:54Z
  - problem: matmul m=2048 n=2048 k=2048 type=f16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 25.431, hopper_128x256_a2: 25.678, hopper_128x256_b2: 25.755, hopper_128x256_b2_stream: 25.828, hopper_128x128_turns_a2: 26.229, hopper_128x128_turns_b2: 27.036, hopper_128x128_turns: 27.051, hopper_128x128: 27.073, hopper_128x128_b2: 28.163, hopper_128x128_b2_stream: 30.387, hopper_64x128_turns: 30.761, hopper_64x128_twice: 30.772, hopper_64x128_a2: 31.585, hopper_256x160_a2: 31.592, hopper_64x128: 32.298, hopper_128x64: 33.424, hopper_128x160_turns_a2: 34.709, hopper_128x192_a2: 35.237, hopper_128x192: 35.255, hopper_128x160_a2: 35.565, hopper_128x160_turns: 35.594, hopper_128x160: 36.680, hopper_128x256_group: 37.112, hopper_64x64_twice: 37.306, hopper_64x128_stream: 37.724, hopper_128x224_b2: 40.527, hopper_128x256_ab2_group: 40.743, hopper_128x128_group: 41.380, hopper_64x64: 42.254, hopper_64x64_turns: 43.445, hopper_128x96: 44.920, hopper_64x224: 46.381}
    release: "0.1.0"
    date: 2026-12-31T14:19:54Z
  - problem: matmul m=2048 n=2048 k=2048 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 16.048, hopper_128x256_a2: 16.379, hopper_128x256_b2: 16.446, hopper_128x256_b2_stream: 16.528, hopper_128x128: 17.299, hopper_128x128_b2_stream: 18.043, hopper_128x128_b2: 18.204, hopper_64x128_twice: 18.326, hopper_128x160: 19.987, hopper_128x160_a2: 20.164, hopper_128x96: 20.334, hopper_128x64: 20.881, hopper_64x64_twice: 21.792, hopper_128x192_b2: 22.030, hopper_128x192_a2: 22.362, hopper_128x192: 22.516, hopper_64x128_turns: 23.997, hopper_64x64_turns: 24.174, hopper_128x192_b2_stream: 24.373, hopper_128x224_b2: 24.605, hopper_64x128: 26.601, hopper_64x128_a2: 26.868, hopper_128x256_group: 27.087, hopper_128x256_ab2_group: 27.412, hopper_64x128_stream: 28.805, hopper_64x64: 29.040, hopper_64x224: 30.276, hopper_64x64_b2: 30.514, hopper_64x128_turns_group: 30.736, hopper_64x160: 31.409, hopper_128x128_group: 33.179, hopper_64x96: 33.224}
    release: "0.1.0"
    date: 2026-12-31T14:19:54Z
  - problem: matmul m=2048 n=2048 k=2048 type=f32
    chosen: hopper_wide_f32_128x256_resident
    timings_us: {hopper_wide_f32_128x256_resident: 340.800, hopper_wide_f32_128x256: 342.048, hopper_wide_f32_128x256_stream: 342.288, hopper_wide_unfused: 355.024, hopper_wide_f32_128x128: 357.808, hopper_wide_f32_128x64: 367.588, hopper_wide_f32_128x128_stream: 369.184, hopper_wide_f32_128x128_resident: 371.296, hopper_wide_f32_64x64: 416.517, hopper_wide_f32_32x64: 488.713, portable_matmul_128x128: 501.831, portable_matmul_64x64: 713.951}
    release: "0.1.0"
    date: 2026-12-31T14:19:55Z
  - problem: matmul m=2048 n=2048 k=2048 type=f64
    chosen: hopper_wide_f64_128x128
    timings_us: {hopper_wide_f64_128x128: 318.336, hopper_wide_f64_128x64_stream: 321.056, hopper_wide_f64_128x128_stream: 321.568, hopper_wide_f64_128x128_resident: 321.600, hopper_wide_f64_128x64_resident: 324.928, hopper_wide_f64_128x64: 336.800, hopper_wide_f64_64x64: 358.146, hopper_wide_unfused: 361.300, hopper_wide_f64_64x96_stream: 373.199, hopper_wide_f64_64x96_resident: 413.448, hopper_wide_f64_32x64: 430.451}
    release: "0.1.0"
    date: 2026-12-31T14:19:55Z
  - problem: matmul m=4096 n=4096 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 195.928, hopper_128x128_turns_a2: 198.240, hopper_128x256_b2: 199.224, hopper_128x256: 200.760, hopper_128x256_a2: 201.904, hopper_128x256_b2_stream: 204.432, hopper_128x128: 206.376, hopper_128x256_ab2_group: 208.641, hopper_128x128_b2: 211.912, hopper_128x128_turns_b2: 212.595, hopper_128x256_group: 213.781, hopper_128x128_b2_stream: 214.734, hopper_128x192_b2_stream: 216.370, hopper_128x160_turns_a2: 216.711, hopper_128x224_b2: 217.430, hopper_128x160_turns: 217.790, hopper_128x160_turns_b2: 219.641, hopper_128x160_a2: 223.343, hopper_128x192_b2: 223.433, hopper_128x160: 224.835, hopper_128x192: 227.765, hopper_128x192_a2: 229.724, hopper_128x192_b2_group: 239.933, hopper_128x192_group: 242.701, hopper_256x160_a2: 246.763, hopper_128x128_group: 254.582, hopper_128x96: 260.621, hopper_64x192_group: 272.142, hopper_64x224: 292.561, hopper_64x160: 300.703, hopper_64x128_twice: 309.492, hopper_64x128_turns: 315.495}
    release: "0.1.0"
    date: 2026-12-31T14:19:56Z
  - problem: matmul m=4096 n=4096 k=4096 type=f16
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 215.024, hopper_128x128_turns_a2: 216.176, hopper_128x128_turns_b2: 216.416, hopper_128x256: 219.800, hopper_128x256_a2: 221.088, hopper_128x256_b2: 221.400, hopper_128x128: 222.191, hopper_128x128_b2_stream: 225.174, hopper_128x128_b2: 226.354, hopper_128x256_b2_stream: 226.944, hopper_128x256_ab2_group: 234.107, hopper_128x224_b2: 247.547, hopper_128x160_turns_a2: 249.727, hopper_128x192_a2: 250.301, hopper_128x192: 252.349, hopper_128x256_group: 254.447, hopper_128x160_a2: 256.480, hopper_128x128_group: 258.414, hopper_128x160_turns: 262.462, hopper_64x128: 265.724, hopper_128x160: 265.986, hopper_128x192_group: 267.757, hopper_64x128_twice: 268.609, hopper_64x128_turns: 279.050, hopper_256x160_a2: 282.147, hopper_64x128_stream: 291.670, hopper_64x192_group: 306.373, hopper_64x128_a2: 309.716, hopper_128x64: 311.946, hopper_128x96: 329.942, hopper_64x128_turns_group: 344.874, hopper_64x224: 368.231}
    release: "0.1.0"
    date: 2026-12-31T14:19:56Z
  - problem: matmul m=4096 n=4096 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 109.136, hopper_128x256_b2: 109.112, hopper_128x256_a2: 110.840, hopper_128x128: 116.272, hopper_128x256_b2_stream: 116.496, hopper_128x128_b2: 116.528, hopper_64x128_twice: 117.468, hopper_128x128_b2_stream: 119.324, hopper_128x224_b2: 120.055, hopper_128x192_b2_stream: 126.369, hopper_128x256_ab2_group: 126.468, hopper_128x128_group: 127.129, hopper_128x192_b2: 127.776, hopper_128x192_a2: 128.887, hopper_128x192: 128.915, hopper_128x64: 129.084, hopper_128x256_group: 130.687, hopper_128x160: 130.757, hopper_128x192_b2_group: 130.757, hopper_128x192_group: 131.348, hopper_128x160_a2: 132.824, hopper_128x96: 136.270, hopper_64x128_turns_group: 138.970, hopper_64x64_turns: 155.170, hopper_64x224: 160.050, hopper_64x128_turns: 160.908, hopper_64x128_stream: 164.536, hopper_64x128_a2: 165.549, hopper_64x64_twice: 166.168, hopper_64x64: 167.152, hopper_64x128: 167.630, hopper_64x64_b2: 168.150}
    release: "0.1.0"
    date: 2026-12-31T14:19:56Z
  - problem: matmul m=4096 n=4096 k=4096 type=f32
    chosen: hopper_wide_f32_128x256_stream
    timings_us: {hopper_wide_f32_128x256_stream: 2557.888, hopper_wide_f32_128x256_resident: 2627.424, hopper_wide_f32_128x256: 2639.888, hopper_wide_unfused: 2692.592, hopper_wide_f32_128x128: 2738.096, hopper_wide_f32_128x64: 2767.350, hopper_wide_f32_128x128_stream: 2789.168, hopper_wide_f32_128x128_resident: 2834.351, hopper_wide_f32_64x64: 3059.996, hopper_wide_f32_32x64: 3569.708, portable_matmul_128x128: 3874.283, portable_matmul_64x64: 5533.760}
    release: "0.1.0"
    date: 2026-12-31T14:19:57Z
  - problem: matmul m=4096 n=4096 k=4096 type=f64
    chosen: hopper_wide_f64_128x128_stream
    timings_us: {hopper_wide_f64_128x128_stream: 2466.976, hopper_wide_f64_128x64_stream: 2489.904, hopper_wide_f64_128x128: 2526.848, hopper_wide_f64_128x128_resident: 2540.944, hopper_wide_f64_128x64_resident: 2815.825, hopper_wide_f64_128x64: 2879.264, hopper_wide_f64_64x96_stream: 2925.827, hopper_wide_f64_64x64: 2966.662, hopper_wide_unfused: 2968.988, hopper_wide_f64_64x96_resident: 3190.347, hopper_wide_f64_32x64: 3387.643}
    release: "0.1.0"
    date: 2026-12-31T14:19:57Z
