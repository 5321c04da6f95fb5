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
    timings_us: {hopper_64x128_split_half: 14.751, hopper_64x96: 15.695, hopper_64x128: 15.727, hopper_64x64_half: 15.990, hopper_64x128_a2: 16.486, hopper_64x64_split_twice: 16.521, hopper_64x64: 16.639, hopper_64x128_stream: 16.714, hopper_64x160: 17.041, hopper_64x128_sliced: 17.426, hopper_64x224: 20.815, hopper_64x128_turns_group: 25.696, hopper_128x128_group: 30.463, hopper_64x192_group: 32.992}
    release: "0.1.0"
    date: 2026-12-26T20:55:35Z
  - problem: matmul m=6144 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x128_split_half
    timings_us: {hopper_64x128_split_half: 15.609, hopper_64x96: 15.637, hopper_64x128: 15.756, hopper_64x64_half: 16.001, hopper_64x128_a2: 16.297, hopper_64x64_split_twice: 16.560, hopper_64x160: 16.837, hopper_64x128_stream: 17.031, hopper_64x64: 17.085, hopper_64x128_sliced: 18.134, hopper_64x224: 20.464, hopper_64x128_turns_group: 27.870, hopper_128x128_group: 32.068, hopper_64x192_group: 32.504}
    release: "0.1.0"
    date: 2026-12-26T20:55:36Z
  - problem: matmul m=6144 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x96
    timings_us: {hopper_64x96: 15.498, hopper_64x128: 15.867, hopper_64x64_half: 16.009, hopper_64x128_a2: 16.683, hopper_64x128_split_half: 17.087, hopper_64x64: 17.106, hopper_64x128_stream: 17.263, hopper_64x64_split_twice: 17.366, hopper_64x160: 17.805, hopper_64x128_sliced: 18.955, hopper_64x224: 21.317, hopper_64x128_turns_group: 30.883, hopper_128x128_group: 32.302, hopper_64x192_group: 32.923, hopper_128x192_group: 37.293}
    release: "0.1.0"
    date: 2026-12-26T20:55:36Z
  - problem: matmul m=6144 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x96
    timings_us: {hopper_64x96: 15.791, hopper_64x128: 16.716, hopper_64x64: 17.088, hopper_64x128_stream: 17.636, hopper_64x128_a2: 17.733, hopper_64x64_half: 17.755, hopper_64x64_split_twice: 17.790, hopper_64x160: 17.944, hopper_64x128_sliced: 18.574, hopper_64x128_split_half: 20.691, hopper_64x224: 22.164, hopper_64x128_turns_group: 29.188, hopper_128x128_group: 31.112, hopper_64x192_group: 33.053, hopper_128x192_b2_group: 36.898, hopper_128x192_group: 38.309}
    release: "0.1.0"
    date: 2026-12-26T20:55:36Z
  - problem: matmul m=6144 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 18.494, hopper_64x96: 18.944, hopper_64x128: 19.241, hopper_64x64_twice: 19.513, hopper_128x96: 19.872, hopper_128x128_split: 21.220, hopper_64x64_b2: 21.252, hopper_128x128_sliced: 21.667, hopper_64x160: 22.107, hopper_64x64_turns: 22.193, hopper_64x128_a2: 22.496, hopper_128x128: 22.810, hopper_64x64: 23.217, hopper_64x224: 24.234, hopper_64x128_stream: 26.865, hopper_128x160_a2: 27.871, hopper_64x64_half: 29.356, hopper_64x128_turns_group: 30.272, hopper_128x192_a2: 32.039, hopper_64x192_group: 35.326, hopper_128x128_group: 35.705, hopper_128x256: 40.568, hopper_128x256_a2: 40.741, hopper_128x192_group: 43.943, hopper_128x192_b2_group: 44.105}
    release: "0.1.0"
    date: 2026-12-26T20:55:37Z
  - problem: matmul m=6144 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x96
    timings_us: {hopper_128x96: 22.160, hopper_128x128: 24.150, hopper_128x128_b2: 24.352, hopper_128x128_b2_stream: 24.910, hopper_128x192_b2_stream: 26.263, hopper_64x128_twice: 27.492, hopper_64x224: 27.740, hopper_64x96: 27.951, hopper_128x64: 28.896, hopper_128x256_b2_stream: 29.444, hopper_128x160_a2: 29.614, hopper_64x128: 29.667, hopper_64x64_turns: 31.477, hopper_64x64_twice: 31.704, hopper_64x64_b2: 31.814, hopper_64x64: 32.061, hopper_128x192_b2: 32.625, hopper_128x192_a2: 33.656, hopper_64x160: 33.932, hopper_64x128_a2: 34.050, hopper_64x128_stream: 34.768, hopper_64x192_group: 35.912, hopper_128x224_b2: 37.040, hopper_128x128_group: 37.105, hopper_64x128_turns_group: 39.747, hopper_64x64_half: 40.936, hopper_128x256_b2: 41.435, hopper_128x256_a2: 41.776, hopper_128x256: 41.971, hopper_128x192_group: 45.517, hopper_128x192_b2_group: 45.558, hopper_256x160_a2: 52.371}
    release: "0.1.0"
    date: 2026-12-26T20:55:37Z
  - problem: matmul m=6144 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x192_b2
    timings_us: {hopper_128x192_b2: 36.491, hopper_128x192_a2: 37.296, hopper_128x96: 38.925, hopper_128x224_b2: 40.048, hopper_128x128_b2_stream: 41.139, hopper_128x192_b2_stream: 41.819, hopper_128x256_b2: 43.442, hopper_128x256_a2: 43.625, hopper_128x256: 43.911, hopper_128x128_turns: 44.056, hopper_128x128_turns_b2: 44.153, hopper_128x64: 44.628, hopper_128x128: 44.973, hopper_64x224: 45.226, hopper_128x256_b2_stream: 45.539, hopper_128x128_b2: 45.625, hopper_128x128_turns_a2: 46.165, hopper_64x128: 46.278, hopper_64x128_twice: 47.157, hopper_128x192_b2_group: 48.181, hopper_64x160: 49.189, hopper_128x192_group: 50.435, hopper_64x128_a2: 51.659, hopper_64x64_twice: 52.969, hopper_64x96: 52.985, hopper_64x192_group: 53.492, hopper_128x160_turns: 54.522, hopper_256x160_a2: 54.657, hopper_128x160_turns_b2: 54.764, hopper_64x128_turns_group: 54.883, hopper_128x160_turns_a2: 55.530, hopper_128x256_ab2_group: 55.670}
    release: "0.1.0"
    date: 2026-12-26T20:55:37Z
  - problem: matmul m=6144 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns_b2
    timings_us: {hopper_128x128_turns_b2: 73.968, hopper_128x128_turns: 73.608, hopper_128x192_b2: 74.792, hopper_128x128_turns_a2: 74.848, hopper_128x128: 75.000, hopper_128x192_a2: 75.008, hopper_128x128_b2: 76.664, hopper_128x192_b2_stream: 79.011, hopper_128x96: 79.218, hopper_128x128_b2_stream: 79.347, hopper_128x256_b2_stream: 83.509, hopper_128x224_b2: 83.878, hopper_128x192_group: 87.224, hopper_128x192_b2_group: 87.955, hopper_128x160_turns_b2: 88.814, hopper_128x160_turns: 89.416, hopper_64x128_twice: 90.096, hopper_128x128_group: 90.113, hopper_64x224: 91.283, hopper_128x160_turns_a2: 91.635, hopper_128x160_a2: 92.590, hopper_128x256_b2: 92.727, hopper_128x256: 92.873, hopper_64x192_group: 93.389, hopper_128x256_a2: 93.845, hopper_64x160: 94.120, hopper_64x128: 104.293, hopper_128x256_group: 106.761, hopper_64x128_a2: 108.318, hopper_128x256_ab2_group: 108.688, hopper_64x128_stream: 116.728, hopper_256x160_a2: 118.242}
    release: "0.1.0"
    date: 2026-12-26T20:55:38Z
  - problem: matmul m=6144 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 145.832, hopper_128x128_turns_a2: 145.176, hopper_128x256: 145.488, hopper_128x256_b2: 145.824, hopper_128x256_a2: 147.368, hopper_128x192_b2: 147.776, hopper_128x128: 148.908, hopper_128x128_turns_b2: 149.121, hopper_128x192_a2: 150.578, hopper_128x256_b2_stream: 151.134, hopper_128x160_turns_b2: 151.707, hopper_128x160_turns: 152.804, hopper_128x192_b2_stream: 153.475, hopper_128x128_b2_stream: 153.671, hopper_128x160_turns_a2: 154.473, hopper_128x128_b2: 155.128, hopper_128x160_a2: 155.504, hopper_128x96: 157.796, hopper_128x256_group: 158.238, hopper_128x192_b2_group: 158.369, hopper_128x256_ab2_group: 159.121, hopper_128x192_group: 159.334, hopper_64x192_group: 166.438, hopper_128x224_b2: 166.732, hopper_128x128_group: 168.418, hopper_64x224: 173.230, hopper_64x128_twice: 174.048, hopper_256x160_a2: 176.896, hopper_64x160: 181.135, hopper_64x128: 199.712, hopper_64x128_turns_group: 200.530, hopper_64x128_stream: 211.349}
    release: "0.1.0"
    date: 2026-12-26T20:55:38Z
  - problem: matmul m=4096 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x128_split_half
    timings_us: {hopper_64x128_split_half: 11.283, hopper_64x64_split_half: 10.984, hopper_64x64_split_twice: 11.475, hopper_64x64: 12.632, hopper_64x96: 13.001, hopper_64x64_split: 13.100, hopper_64x128_stream: 13.442, hopper_64x64_half: 14.018, hopper_64x128: 14.317, hopper_64x128_a2: 14.629, hopper_64x128_sliced: 15.631, hopper_64x64_sliced: 16.101, hopper_64x160: 17.068, hopper_64x224: 22.355, hopper_64x128_turns_group: 28.449, hopper_64x192_group: 31.327}
    release: "0.1.0"
    date: 2026-12-26T20:55:38Z
  - problem: matmul m=4096 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 10.730, hopper_64x128_split_half: 11.530, hopper_64x64_split_twice: 11.575, hopper_64x64_split: 12.226, hopper_64x96: 12.299, hopper_64x64: 12.420, hopper_64x64_half: 12.630, hopper_64x128_stream: 13.512, hopper_64x128: 13.532, hopper_64x128_a2: 14.036, hopper_64x128_sliced: 15.235, hopper_64x160: 15.362, hopper_64x64_sliced: 15.659, hopper_64x224: 19.827, hopper_64x128_turns_group: 27.174, hopper_64x192_group: 30.924}
    release: "0.1.0"
    date: 2026-12-26T20:55:39Z
  - problem: matmul m=4096 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 11.177, hopper_64x64_split_twice: 12.049, hopper_64x64: 12.062, hopper_64x64_split: 12.086, hopper_64x96: 12.371, hopper_64x128_split_half: 12.549, hopper_64x64_half: 12.625, hopper_64x128_stream: 13.201, hopper_64x128: 13.727, hopper_64x128_a2: 14.016, hopper_64x64_sliced: 15.227, hopper_64x160: 15.555, hopper_64x128_sliced: 15.576, hopper_64x224: 19.470, hopper_64x128_turns_group: 26.721, hopper_128x128_group: 28.499, hopper_64x192_group: 30.241}
    release: "0.1.0"
    date: 2026-12-26T20:55:39Z
  - problem: matmul m=4096 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 11.896, hopper_64x64_split: 12.358, hopper_64x64_split_twice: 12.431, hopper_64x64_split_half: 12.523, hopper_64x96: 13.247, hopper_64x128_stream: 14.160, hopper_64x128: 14.424, hopper_64x64_half: 14.671, hopper_64x64_sliced: 14.911, hopper_64x128_a2: 15.180, hopper_64x128_split_half: 15.407, hopper_64x128_sliced: 15.473, hopper_64x160: 16.462, hopper_64x224: 20.546, hopper_64x128_turns_group: 28.330, hopper_128x128_group: 29.555, hopper_64x192_group: 31.277}
    release: "0.1.0"
    date: 2026-12-26T20:55:40Z
  - problem: matmul m=4096 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 12.856, hopper_128x64_split: 13.814, hopper_64x64: 14.075, hopper_128x64: 14.680, hopper_64x128: 14.788, hopper_64x96: 14.862, hopper_128x128_split: 15.322, hopper_64x128_a2: 16.157, hopper_64x128_stream: 16.261, hopper_64x64_split_twice: 16.305, hopper_64x64_half: 16.319, hopper_64x128_sliced: 16.616, hopper_64x160: 16.792, hopper_128x128_sliced: 17.088, hopper_128x96: 17.705, hopper_64x128_split_half: 20.706, hopper_64x224: 20.852, hopper_128x128: 20.956, hopper_128x160_a2: 26.396, hopper_64x128_turns_group: 27.896, hopper_128x192_a2: 30.845, hopper_64x192_group: 31.169, hopper_128x128_group: 35.069}
    release: "0.1.0"
    date: 2026-12-26T20:55:40Z
  - problem: matmul m=4096 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 16.900, hopper_64x128: 17.505, hopper_128x128_b2_stream: 18.007, hopper_64x64_twice: 18.791, hopper_128x96: 19.175, hopper_128x128_split: 19.489, hopper_64x160: 19.491, hopper_64x128_a2: 20.803, hopper_128x128_sliced: 21.955, hopper_128x128: 22.125, hopper_64x224: 22.282, hopper_64x64_turns: 22.342, hopper_128x192_b2_stream: 22.391, hopper_64x64_b2: 22.407, hopper_128x128_b2: 22.437, hopper_64x64: 22.919, hopper_128x256_b2_stream: 23.019, hopper_64x96: 24.464, hopper_64x128_stream: 26.212, hopper_128x160_a2: 27.239, hopper_64x64_half: 27.913, hopper_64x128_turns_group: 28.694, hopper_128x192_b2: 31.943, hopper_128x192_a2: 32.176, hopper_64x192_group: 32.523, hopper_128x224_b2: 36.010, hopper_128x128_group: 36.533, hopper_128x256: 40.340, hopper_128x256_b2: 40.806, hopper_128x256_a2: 40.858, hopper_128x192_b2_group: 45.516, hopper_128x192_group: 45.576}
    release: "0.1.0"
    date: 2026-12-26T20:55:41Z
  - problem: matmul m=4096 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 25.088, hopper_128x128_b2: 25.557, hopper_128x64: 29.056, hopper_64x128_twice: 29.141, hopper_128x160_a2: 29.752, hopper_128x128_b2_stream: 30.814, hopper_64x128: 31.360, hopper_128x256_b2_stream: 31.725, hopper_64x160: 32.772, hopper_128x192_b2: 33.172, hopper_128x192_b2_stream: 33.987, hopper_64x128_a2: 34.198, hopper_128x192_a2: 34.201, hopper_64x64_twice: 34.745, hopper_128x96: 35.284, hopper_64x96: 36.874, hopper_128x128_group: 37.085, hopper_128x224_b2: 37.918, hopper_128x256: 41.266, hopper_128x256_b2: 41.552, hopper_128x256_a2: 41.702, hopper_64x128_turns_group: 41.777, hopper_64x128_stream: 42.202, hopper_64x224: 42.345, hopper_64x64_turns: 42.613, hopper_64x64: 43.278, hopper_64x64_b2: 44.836, hopper_128x192_group: 45.633, hopper_128x192_b2_group: 46.394, hopper_256x160_a2: 52.404, hopper_64x192_group: 52.873, hopper_64x64_half: 53.148}
    release: "0.1.0"
    date: 2026-12-26T20:55:41Z
  - problem: matmul m=4096 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 47.862, hopper_128x256: 47.648, hopper_128x128_turns: 48.266, hopper_128x256_a2: 48.406, hopper_128x128: 48.733, hopper_128x128_turns_b2: 49.270, hopper_128x128_turns_a2: 49.388, hopper_128x128_b2: 49.558, hopper_128x128_b2_stream: 53.019, hopper_128x256_b2_stream: 55.299, hopper_64x128_twice: 55.856, hopper_128x192_b2_stream: 56.099, hopper_128x160_turns: 56.191, hopper_128x160_turns_b2: 56.558, hopper_128x96: 57.272, hopper_128x160_turns_a2: 57.528, hopper_256x160_a2: 57.862, hopper_128x160_a2: 58.773, hopper_128x256_ab2_group: 59.481, hopper_128x256_group: 61.827, hopper_64x128_a2: 63.550, hopper_64x128: 64.743, hopper_128x128_group: 64.822, hopper_64x224: 64.972, hopper_64x160: 65.811, hopper_128x192_b2: 67.371, hopper_128x192_a2: 67.764, hopper_128x64: 73.505, hopper_64x128_turns_group: 75.897, hopper_64x128_stream: 76.192, hopper_128x224_b2: 76.900, hopper_64x192_group: 77.162}
    release: "0.1.0"
    date: 2026-12-26T20:55:41Z
  - problem: matmul m=4096 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns_a2
    timings_us: {hopper_128x128_turns_a2: 97.301, hopper_128x256: 97.056, hopper_128x256_b2: 97.813, hopper_128x256_a2: 98.069, hopper_128x128_turns_b2: 99.808, hopper_128x128: 99.963, hopper_128x128_b2: 101.274, hopper_128x128_turns: 101.735, hopper_128x128_b2_stream: 105.217, hopper_128x256_b2_stream: 105.745, hopper_128x192_b2_stream: 106.565, hopper_128x256_ab2_group: 106.980, hopper_128x256_group: 107.250, hopper_128x192_b2: 108.227, hopper_128x192_a2: 108.328, hopper_128x160_turns_b2: 116.965, hopper_128x160_turns: 118.133, hopper_64x128_twice: 118.324, hopper_256x160_a2: 118.436, hopper_128x192_b2_group: 118.683, hopper_128x160_turns_a2: 119.470, hopper_128x96: 120.334, hopper_128x160_a2: 120.447, hopper_128x128_group: 123.457, hopper_64x224: 124.243, hopper_128x192_group: 125.063, hopper_128x224_b2: 125.153, hopper_64x192_group: 133.554, hopper_64x160: 134.104, hopper_64x128: 134.733, hopper_64x128_turns_group: 145.190, hopper_64x128_a2: 147.200}
    release: "0.1.0"
    date: 2026-12-26T20:55:42Z
  - problem: matmul m=28672 n=1 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x224
    timings_us: {hopper_64x224: 56.844, hopper_64x64_twice: 57.032, hopper_64x128_stream: 57.280, hopper_64x64_turns: 58.192, hopper_64x64_half: 59.055, hopper_64x128_a2: 59.344, hopper_64x64: 59.646, hopper_64x128_twice: 60.149, hopper_64x160: 60.300, hopper_64x96: 60.564, hopper_64x128: 60.796, hopper_64x128_turns_group: 67.079, hopper_128x256_group: 69.267, hopper_128x128_group: 69.898, hopper_128x256_ab2_group: 70.417, hopper_64x192_group: 79.719, hopper_128x192_group: 83.799, hopper_128x192_b2_group: 91.457}
    release: "0.1.0"
    date: 2026-12-26T20:55:42Z
  - problem: matmul m=28672 n=16 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x224
    timings_us: {hopper_64x224: 57.152, hopper_64x64_twice: 57.452, hopper_64x128_stream: 57.512, hopper_64x64_turns: 58.284, hopper_64x64: 58.784, hopper_64x96: 59.296, hopper_64x128_twice: 59.408, hopper_64x128_a2: 59.970, hopper_64x64_half: 60.363, hopper_64x128: 60.435, hopper_64x160: 63.622, hopper_128x256_group: 69.144, hopper_128x128_group: 69.610, hopper_128x256_ab2_group: 70.702, hopper_64x128_turns_group: 73.110, hopper_64x192_group: 78.632, hopper_128x192_group: 85.399, hopper_128x192_b2_group: 97.560}
    release: "0.1.0"
    date: 2026-12-26T20:55:42Z
  - problem: matmul m=28672 n=32 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x224
    timings_us: {hopper_64x224: 57.772, hopper_64x128_stream: 58.072, hopper_64x64_twice: 58.348, hopper_64x64_turns: 58.636, hopper_64x64: 59.040, hopper_64x128_twice: 59.210, hopper_64x128_a2: 59.444, hopper_64x96: 60.051, hopper_64x64_half: 62.219, hopper_64x128: 63.003, hopper_64x160: 63.432, hopper_128x128_group: 67.516, hopper_128x256_group: 70.298, hopper_128x256_ab2_group: 72.013, hopper_64x128_turns_group: 74.091, hopper_64x192_group: 79.809, hopper_128x192_group: 80.165, hopper_128x192_b2_group: 94.772}
    release: "0.1.0"
    date: 2026-12-26T20:55:43Z
  - problem: matmul m=28672 n=64 k=4096 type=bf16 trans_a=T
    chosen: hopper_64x224
    timings_us: {hopper_64x224: 58.076, hopper_64x128_a2: 60.260, hopper_64x64_twice: 60.396, hopper_64x128_stream: 60.488, hopper_64x128_twice: 61.068, hopper_64x96: 61.500, hopper_64x128: 61.732, hopper_64x64: 61.941, hopper_64x64_turns: 62.007, hopper_64x160: 63.036, hopper_64x64_half: 68.859, hopper_128x128_group: 69.758, hopper_128x256_group: 70.305, hopper_128x256_ab2_group: 73.498, hopper_64x128_turns_group: 74.568, hopper_64x192_group: 81.339, hopper_128x192_group: 82.335, hopper_128x192_b2_group: 96.400}
    release: "0.1.0"
    date: 2026-12-26T20:55:43Z
  - problem: matmul m=28672 n=128 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns_a2
    timings_us: {hopper_128x128_turns_a2: 63.504, hopper_128x128: 65.260, hopper_128x256_a2: 65.484, hopper_128x256: 65.528, hopper_128x128_turns: 65.764, hopper_64x224: 67.196, hopper_64x128_twice: 68.470, hopper_64x160: 69.111, hopper_128x64: 69.873, hopper_64x64_b2: 70.587, hopper_64x128: 70.651, hopper_128x160_turns_a2: 71.665, hopper_128x160_turns: 72.387, hopper_128x160_a2: 72.776, hopper_128x96: 72.865, hopper_128x256_ab2_group: 73.311, hopper_128x256_group: 73.335, hopper_64x96: 73.441, hopper_128x128_group: 74.957, hopper_64x64_turns: 75.590, hopper_64x64_twice: 75.930, hopper_64x128_turns_group: 80.130, hopper_64x64: 80.868, hopper_64x128_stream: 84.388, hopper_64x128_a2: 84.647, hopper_128x192_a2: 84.882, hopper_64x192_group: 86.780, hopper_128x192_group: 95.099, hopper_64x64_half: 99.389, hopper_128x192_b2_group: 123.666}
    release: "0.1.0"
    date: 2026-12-26T20:55:43Z
  - problem: matmul m=28672 n=256 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x224_b2
    timings_us: {hopper_128x224_b2: 91.509, hopper_128x128_b2_stream: 97.195, hopper_128x160_turns_b2: 97.259, hopper_128x256_b2_stream: 97.376, hopper_128x160_turns: 97.515, hopper_128x192_b2_stream: 99.339, hopper_128x256_b2: 100.344, hopper_128x128_turns_b2: 101.339, hopper_128x256: 101.922, hopper_128x256_a2: 102.700, hopper_128x128_b2: 102.963, hopper_128x160_turns_a2: 103.329, hopper_128x160_a2: 104.816, hopper_64x224: 105.388, hopper_128x128_turns: 106.303, hopper_128x96: 109.746, hopper_128x128: 110.295, hopper_64x128: 111.816, hopper_128x256_group: 112.274, hopper_128x128_turns_a2: 112.525, hopper_128x192_b2: 113.257, hopper_128x256_ab2_group: 113.669, hopper_64x128_twice: 114.378, hopper_64x160: 114.401, hopper_64x128_turns_group: 117.386, hopper_128x64: 118.747, hopper_128x192_a2: 119.880, hopper_128x128_group: 120.314, hopper_64x192_group: 122.041, hopper_256x160_a2: 122.499, hopper_128x192_b2_group: 126.605, hopper_128x192_group: 129.819}
    release: "0.1.0"
    date: 2026-12-26T20:55:44Z
  - problem: matmul m=28672 n=512 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns_b2
    timings_us: {hopper_128x128_turns_b2: 181.240, hopper_128x128_turns: 180.480, hopper_128x128_turns_a2: 183.688, hopper_128x224_b2: 184.864, hopper_128x128: 187.064, hopper_128x160_turns_b2: 190.283, hopper_128x192_b2: 190.716, hopper_128x192_b2_stream: 190.751, hopper_128x128_b2: 191.097, hopper_128x160_turns_a2: 192.136, hopper_64x224: 192.257, hopper_128x128_b2_stream: 192.534, hopper_128x160_turns: 193.576, hopper_128x160_a2: 194.681, hopper_128x192_a2: 194.975, hopper_64x160: 196.896, hopper_128x256_b2_stream: 197.589, hopper_64x128_twice: 199.943, hopper_128x256: 200.064, hopper_128x256_b2: 200.514, hopper_128x128_group: 203.284, hopper_256x160_a2: 203.561, hopper_128x256_a2: 203.890, hopper_128x96: 203.890, hopper_128x192_group: 206.868, hopper_128x192_b2_group: 207.698, hopper_128x256_ab2_group: 212.528, hopper_128x256_group: 213.411, hopper_64x192_group: 218.864, hopper_64x128_turns_group: 220.647, hopper_64x128: 231.155, hopper_64x128_stream: 258.801}
    release: "0.1.0"
    date: 2026-12-26T20:55:44Z
  - problem: matmul m=28672 n=1024 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 345.856, hopper_128x160_turns_b2: 347.824, hopper_128x128_b2_stream: 359.456, hopper_128x256: 360.832, hopper_128x256_b2_stream: 363.712, hopper_128x224_b2: 364.380, hopper_128x256_a2: 366.112, hopper_128x256_group: 366.620, hopper_128x192_b2_stream: 367.809, hopper_128x128_b2: 371.588, hopper_128x256_ab2_group: 371.903, hopper_128x128: 373.723, hopper_128x160_a2: 374.422, hopper_128x160_turns_a2: 376.907, hopper_128x128_turns: 379.986, hopper_64x224: 380.441, hopper_128x128_turns_a2: 382.295, hopper_128x192_b2: 382.890, hopper_128x128_turns_b2: 383.170, hopper_128x256_b2: 384.219, hopper_128x192_a2: 388.208, hopper_256x160_a2: 392.512, hopper_128x192_group: 396.956, hopper_128x192_b2_group: 401.189, hopper_128x96: 401.959, hopper_64x160: 402.939, hopper_128x128_group: 403.254, hopper_64x192_group: 407.033, hopper_64x128: 480.510, hopper_64x128_stream: 504.373, hopper_64x128_twice: 513.121, hopper_64x128_turns_group: 538.943}
    release: "0.1.0"
    date: 2026-12-26T20:55:45Z
  - problem: matmul m=28672 n=2048 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 703.520, hopper_128x160_turns_a2: 706.912, hopper_128x128_turns_a2: 718.848, hopper_128x128_turns_b2: 722.240, hopper_128x160_a2: 734.464, hopper_256x160_a2: 740.734, hopper_128x256_a2: 746.390, hopper_128x256_b2: 746.656, hopper_128x128_b2: 748.763, hopper_128x256_ab2_group: 756.354, hopper_128x192_a2: 757.631, hopper_128x192_b2: 757.813, hopper_128x192_b2_group: 763.215, hopper_128x224_b2: 766.536, hopper_128x160_turns_b2: 770.076, hopper_128x192_group: 772.667, hopper_64x224: 784.710, hopper_128x256_b2_stream: 793.031, hopper_128x128: 794.600, hopper_128x128_turns: 797.374, hopper_128x256: 802.483, hopper_128x192_b2_stream: 802.592, hopper_128x128_b2_stream: 808.249, hopper_64x192_group: 815.840, hopper_128x256_group: 825.438, hopper_128x128_group: 882.698, hopper_128x96: 885.216, hopper_64x160: 899.595, hopper_64x128_stream: 1102.725, hopper_64x128: 1119.184, hopper_64x128_turns_group: 1146.957, hopper_64x128_twice: 1183.050}
    release: "0.1.0"
    date: 2026-12-26T20:55:45Z
  - problem: matmul m=4096 n=1 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 30.505, hopper_64x128_stream: 31.191, hopper_64x128_sliced: 31.650, hopper_64x64_split_half: 32.320, hopper_64x64_sliced: 32.720, hopper_64x64_split_twice: 33.083, hopper_64x64_half: 33.582, hopper_64x64: 35.059, hopper_64x128_split_half: 35.183, hopper_64x96: 35.740, hopper_64x128: 42.944, hopper_64x128_a2: 43.811, hopper_64x160: 52.589, hopper_64x128_turns_group: 57.361, hopper_128x128_group: 63.813, hopper_64x224: 72.069, hopper_64x192_group: 75.921}
    release: "0.1.0"
    date: 2026-12-26T20:55:45Z
  - problem: matmul m=4096 n=16 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 30.110, hopper_64x128_stream: 31.157, hopper_64x64: 31.287, hopper_64x64_split_half: 31.927, hopper_64x96: 32.471, hopper_64x128_sliced: 32.702, hopper_64x64_split_twice: 33.328, hopper_64x64_sliced: 33.379, hopper_64x64_half: 35.174, hopper_64x128_split_half: 36.776, hopper_64x128: 37.637, hopper_64x128_a2: 39.188, hopper_64x160: 45.633, hopper_64x128_turns_group: 51.341, hopper_64x224: 59.765, hopper_128x128_group: 61.841, hopper_64x192_group: 65.910}
    release: "0.1.0"
    date: 2026-12-26T20:55:46Z
  - problem: matmul m=4096 n=32 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 30.217, hopper_64x64: 31.077, hopper_64x128_stream: 31.449, hopper_64x64_split_half: 32.411, hopper_64x128_sliced: 32.891, hopper_64x64_sliced: 32.905, hopper_64x96: 32.975, hopper_64x64_split_twice: 33.203, hopper_64x128_split_half: 35.091, hopper_64x64_half: 36.764, hopper_64x128: 38.355, hopper_64x128_a2: 40.038, hopper_64x160: 46.362, hopper_64x128_turns_group: 55.992, hopper_64x224: 59.307, hopper_128x128_group: 61.897, hopper_64x192_group: 65.389}
    release: "0.1.0"
    date: 2026-12-26T20:55:46Z
  - problem: matmul m=4096 n=64 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 31.666, hopper_64x64: 32.119, hopper_64x128_stream: 32.894, hopper_64x64_sliced: 33.570, hopper_64x64_split_half: 33.584, hopper_64x128_sliced: 33.819, hopper_64x64_split_twice: 34.634, hopper_64x96: 37.341, hopper_64x128_split_half: 42.736, hopper_64x128: 43.318, hopper_64x64_half: 44.683, hopper_64x128_a2: 44.719, hopper_64x160: 50.267, hopper_64x128_turns_group: 59.897, hopper_128x128_group: 63.300, hopper_64x224: 64.660, hopper_64x192_group: 70.388}
    release: "0.1.0"
    date: 2026-12-26T20:55:47Z
  - problem: matmul m=4096 n=128 k=14336 type=bf16 trans_a=T
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 34.965, hopper_128x64_split: 35.659, hopper_128x128_split: 37.224, hopper_128x128_sliced: 37.445, hopper_64x128_sliced: 38.128, hopper_64x64: 39.388, hopper_128x64: 42.521, hopper_64x128: 42.596, hopper_64x96: 45.606, hopper_64x160: 47.747, hopper_64x128_a2: 47.940, hopper_64x128_stream: 48.675, hopper_64x64_half: 49.158, hopper_64x64_split_twice: 49.620, hopper_128x96: 54.556, hopper_64x128_turns_group: 55.119, hopper_64x128_split_half: 57.759, hopper_64x224: 63.199, hopper_64x192_group: 66.113, hopper_128x128: 67.175, hopper_128x128_group: 81.152, hopper_128x160_a2: 83.770}
    release: "0.1.0"
    date: 2026-12-26T20:55:47Z
  - problem: matmul m=4096 n=256 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 48.694, hopper_128x128_b2_stream: 49.392, hopper_128x128_split: 50.323, hopper_64x128: 50.749, hopper_128x128_sliced: 51.008, hopper_128x192_b2_stream: 52.432, hopper_128x256_b2_stream: 52.633, hopper_64x128_turns_group: 58.576, hopper_64x160: 59.670, hopper_128x96: 61.717, hopper_64x64_twice: 62.504, hopper_64x128_a2: 64.839, hopper_64x64_turns: 70.782, hopper_128x128_b2: 71.782, hopper_128x128: 72.623, hopper_64x64_b2: 73.230, hopper_64x224: 74.504, hopper_64x192_group: 74.590, hopper_64x64: 75.071, hopper_64x96: 76.205, hopper_128x128_group: 83.655, hopper_64x64_half: 86.263, hopper_64x128_stream: 87.970, hopper_128x160_a2: 88.778, hopper_128x192_b2: 104.325, hopper_128x192_a2: 104.926, hopper_128x192_group: 115.504, hopper_128x192_b2_group: 117.585, hopper_128x224_b2: 120.440, hopper_128x256: 136.728}
    release: "0.1.0"
    date: 2026-12-26T20:55:47Z
  - problem: matmul m=4096 n=512 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 88.885, hopper_128x128_b2: 89.387, hopper_128x64: 94.741, hopper_128x128_b2_stream: 94.997, hopper_64x128_twice: 97.195, hopper_64x128: 97.904, hopper_128x256_b2_stream: 98.144, hopper_128x128_group: 100.193, hopper_128x192_b2_stream: 101.455, hopper_128x160_a2: 104.124, hopper_64x128_turns_group: 107.273, hopper_64x160: 114.387, hopper_64x64_twice: 120.295, hopper_64x128_a2: 122.014, hopper_128x192_b2: 122.573, hopper_128x192_a2: 123.109, hopper_128x96: 124.449, hopper_128x192_group: 127.598, hopper_128x192_b2_group: 128.670, hopper_64x96: 129.530, hopper_128x224_b2: 133.439, hopper_64x192_group: 136.699, hopper_64x128_stream: 143.925, hopper_64x224: 145.823, hopper_128x256: 147.431, hopper_128x256_a2: 148.459, hopper_128x256_b2: 149.888, hopper_64x64_turns: 150.513, hopper_64x64_b2: 157.158, hopper_128x256_ab2_group: 157.214, hopper_128x256_group: 158.319, hopper_64x64: 165.969}
    release: "0.1.0"
    date: 2026-12-26T20:55:48Z
  - problem: matmul m=4096 n=1024 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 173.664, hopper_128x256: 174.296, hopper_128x128_b2: 176.272, hopper_128x128_turns_b2: 177.120, hopper_128x128_turns_a2: 177.248, hopper_128x192_b2_stream: 179.479, hopper_128x256_a2: 179.563, hopper_128x128_turns: 180.343, hopper_128x128_b2_stream: 181.440, hopper_128x256_b2_stream: 181.952, hopper_128x128: 182.105, hopper_128x128_group: 186.662, hopper_128x256_ab2_group: 187.323, hopper_128x256_group: 189.712, hopper_128x96: 199.421, hopper_256x160_a2: 204.504, hopper_128x160_turns_b2: 207.214, hopper_128x160_turns: 207.960, hopper_128x160_turns_a2: 208.570, hopper_128x160_a2: 209.637, hopper_64x128_twice: 212.026, hopper_128x64: 233.408, hopper_64x192_group: 236.983, hopper_64x160: 237.390, hopper_128x192_b2: 244.811, hopper_64x128_turns_group: 245.150, hopper_64x128: 246.251, hopper_128x192_a2: 248.285, hopper_64x224: 252.317, hopper_128x192_b2_group: 260.314, hopper_128x192_group: 261.737, hopper_64x128_a2: 265.533}
    release: "0.1.0"
    date: 2026-12-26T20:55:48Z
  - problem: matmul m=4096 n=2048 k=14336 type=bf16 trans_a=T
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 347.616, hopper_128x128: 346.816, hopper_128x256_a2: 350.240, hopper_128x128_turns: 350.976, hopper_128x256_ab2_group: 352.480, hopper_128x256_group: 353.120, hopper_128x128_group: 376.273, hopper_128x256_b2_stream: 382.083, hopper_128x128_turns_b2: 382.573, hopper_128x256: 385.128, hopper_128x128_turns_a2: 385.548, hopper_128x192_b2: 389.224, hopper_128x128_b2: 391.394, hopper_128x192_b2_stream: 392.724, hopper_128x192_a2: 394.684, hopper_128x192_group: 400.774, hopper_128x192_b2_group: 400.949, hopper_128x128_b2_stream: 406.060, hopper_128x96: 410.365, hopper_256x160_a2: 430.491, hopper_128x160_turns: 433.326, hopper_128x160_turns_b2: 433.991, hopper_128x160_turns_a2: 436.931, hopper_128x160_a2: 439.802, hopper_128x224_b2: 450.897, hopper_64x224: 452.682, hopper_64x192_group: 490.905, hopper_64x128_twice: 513.551, hopper_64x128: 522.582, hopper_64x128_turns_group: 527.587, hopper_64x128_stream: 536.547, hopper_64x160: 542.953}
    release: "0.1.0"
    date: 2026-12-26T20:55:49Z
  - problem: matmul m=10240 n=1 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 42.246, hopper_64x160: 43.248, hopper_64x64_twice: 43.277, hopper_64x224: 43.875, hopper_64x96: 45.555, hopper_64x64_turns: 50.760, hopper_64x128_turns_group: 50.792, hopper_64x128_a2: 51.213, hopper_64x128: 51.301, hopper_64x64_half: 52.130, hopper_64x64: 52.407, hopper_64x192_group: 56.204, hopper_128x128_group: 57.945, hopper_128x192_b2_group: 64.696, hopper_128x192_group: 65.143, hopper_128x256_group: 65.350, hopper_128x256_ab2_group: 68.525}
    release: "0.1.0"
    date: 2026-12-26T20:55:49Z
  - problem: matmul m=10240 n=16 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x128_stream
    timings_us: {hopper_64x128_stream: 42.061, hopper_64x160: 42.045, hopper_64x64_twice: 42.557, hopper_64x224: 44.365, hopper_64x96: 45.869, hopper_64x64_turns: 47.322, hopper_64x64: 48.190, hopper_64x64_half: 49.467, hopper_64x128: 49.927, hopper_128x128_group: 51.089, hopper_64x128_a2: 52.456, hopper_64x128_turns_group: 53.088, hopper_64x192_group: 56.083, hopper_128x192_group: 65.522, hopper_128x192_b2_group: 65.835, hopper_128x256_group: 66.276, hopper_128x256_ab2_group: 67.923}
    release: "0.1.0"
    date: 2026-12-26T20:55:49Z
  - problem: matmul m=10240 n=32 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x160
    timings_us: {hopper_64x160: 42.131, hopper_64x128_stream: 42.410, hopper_64x64_twice: 43.005, hopper_64x224: 45.411, hopper_64x96: 45.907, hopper_64x64_turns: 48.770, hopper_64x64: 49.035, hopper_64x128: 52.977, hopper_64x64_half: 53.061, hopper_64x192_group: 53.359, hopper_64x128_turns_group: 53.501, hopper_64x128_a2: 53.940, hopper_128x128_group: 55.834, hopper_128x192_group: 65.767, hopper_128x192_b2_group: 65.994, hopper_128x256_group: 70.085, hopper_128x256_ab2_group: 70.964}
    release: "0.1.0"
    date: 2026-12-26T20:55:49Z
  - problem: matmul m=10240 n=64 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x160
    timings_us: {hopper_64x160: 42.518, hopper_64x128_stream: 43.872, hopper_64x64_twice: 44.467, hopper_64x96: 46.445, hopper_64x224: 48.500, hopper_64x64: 49.450, hopper_64x64_turns: 49.928, hopper_64x128_turns_group: 51.855, hopper_64x128: 53.073, hopper_64x128_a2: 53.111, hopper_64x192_group: 54.074, hopper_128x128_group: 56.811, hopper_64x64_half: 59.872, hopper_128x192_group: 63.584, hopper_128x192_b2_group: 67.258, hopper_128x256_group: 70.243, hopper_128x256_ab2_group: 72.750}
    release: "0.1.0"
    date: 2026-12-26T20:55:50Z
  - problem: matmul m=10240 n=128 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x96
    timings_us: {hopper_128x96: 47.878, hopper_64x160: 49.482, hopper_128x128: 52.090, hopper_128x160_a2: 54.197, hopper_64x96: 54.338, hopper_64x128_twice: 54.607, hopper_64x224: 54.946, hopper_64x64_b2: 56.066, hopper_64x192_group: 56.950, hopper_64x128_stream: 58.684, hopper_128x128_group: 59.126, hopper_64x128: 60.944, hopper_128x64: 61.284, hopper_128x192_a2: 61.412, hopper_64x64: 62.097, hopper_64x64_turns: 62.526, hopper_64x64_twice: 62.852, hopper_64x128_a2: 66.962, hopper_128x192_group: 70.220, hopper_64x128_turns_group: 75.758, hopper_64x64_half: 77.678, hopper_128x256: 77.762, hopper_128x256_a2: 77.883, hopper_128x192_b2_group: 82.102, hopper_128x256_ab2_group: 88.901, hopper_128x256_group: 89.810}
    release: "0.1.0"
    date: 2026-12-26T20:55:50Z
  - problem: matmul m=10240 n=256 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160_a2
    timings_us: {hopper_128x160_a2: 66.204, hopper_128x192_b2_stream: 68.492, hopper_128x256_b2_stream: 69.904, hopper_128x128_b2_stream: 69.944, hopper_128x192_b2: 72.936, hopper_128x192_a2: 73.784, hopper_128x224_b2: 78.387, hopper_64x160: 79.387, hopper_128x96: 80.122, hopper_128x192_group: 80.686, hopper_128x192_b2_group: 82.276, hopper_128x256_b2: 86.242, hopper_128x256: 87.353, hopper_128x256_a2: 87.704, hopper_64x192_group: 89.909, hopper_128x64: 91.926, hopper_128x128_turns_b2: 92.353, hopper_64x128: 92.524, hopper_128x128_b2: 93.037, hopper_64x224: 93.259, hopper_128x128: 95.020, hopper_128x128_turns: 95.883, hopper_64x128_turns_group: 96.336, hopper_128x256_ab2_group: 97.054, hopper_64x128_twice: 97.165, hopper_128x256_group: 98.926, hopper_128x128_turns_a2: 101.593, hopper_64x64_twice: 103.320, hopper_64x96: 104.815, hopper_64x128_stream: 106.311, hopper_256x160_a2: 107.730, hopper_64x128_a2: 108.106}
    release: "0.1.0"
    date: 2026-12-26T20:55:50Z
  - problem: matmul m=10240 n=512 k=8192 type=bf16 trans_a=T
    chosen: hopper_256x160_a2
    timings_us: {hopper_256x160_a2: 126.520, hopper_128x160_turns: 125.808, hopper_128x160_turns_b2: 127.296, hopper_128x160_a2: 128.224, hopper_128x160_turns_a2: 128.408, hopper_128x128_b2_stream: 132.480, hopper_64x160: 133.214, hopper_128x256_b2_stream: 133.526, hopper_64x224: 134.725, hopper_128x192_b2_stream: 135.859, hopper_64x128: 137.978, hopper_128x192_b2: 146.505, hopper_128x128_turns: 147.885, hopper_128x96: 148.937, hopper_128x192_a2: 148.970, hopper_128x128_turns_b2: 150.071, hopper_128x128: 150.465, hopper_128x128_b2: 150.498, hopper_128x128_turns_a2: 153.143, hopper_64x128_twice: 154.917, hopper_128x64: 157.152, hopper_128x128_group: 157.924, hopper_128x192_group: 158.154, hopper_128x192_b2_group: 158.499, hopper_64x192_group: 163.280, hopper_128x224_b2: 167.207, hopper_64x96: 175.011, hopper_128x256: 182.602, hopper_128x256_b2: 183.703, hopper_64x128_a2: 184.393, hopper_64x128_stream: 184.951, hopper_64x128_turns_group: 185.214}
    release: "0.1.0"
    date: 2026-12-26T20:55:51Z
  - problem: matmul m=10240 n=1024 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 251.808, hopper_128x128_turns_b2: 252.080, hopper_128x160_turns_b2: 252.160, hopper_128x160_turns_a2: 254.416, hopper_128x128_b2_stream: 255.521, hopper_128x128: 256.203, hopper_128x128_b2: 256.305, hopper_128x256_b2_stream: 257.200, hopper_128x192_b2_stream: 257.260, hopper_128x160_a2: 258.032, hopper_128x224_b2: 261.726, hopper_128x128_turns_a2: 262.988, hopper_256x160_a2: 263.874, hopper_128x160_turns: 266.159, hopper_128x128_group: 268.171, hopper_64x224: 274.683, hopper_64x160: 276.933, hopper_128x96: 280.070, hopper_128x256: 291.663, hopper_128x256_b2: 294.800, hopper_128x192_b2: 295.721, hopper_128x256_a2: 295.857, hopper_128x192_a2: 296.028, hopper_64x192_group: 297.528, hopper_128x256_ab2_group: 298.039, hopper_128x256_group: 299.710, hopper_128x192_group: 300.631, hopper_128x192_b2_group: 301.653, hopper_64x128_twice: 323.578, hopper_64x128_turns_group: 383.758, hopper_128x64: 397.738, hopper_64x128_stream: 398.454}
    release: "0.1.0"
    date: 2026-12-26T20:55:51Z
  - problem: matmul m=10240 n=2048 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x160_turns
    timings_us: {hopper_128x160_turns: 496.832, hopper_128x256_b2_stream: 498.496, hopper_128x256_b2: 502.144, hopper_128x256: 502.880, hopper_128x256_a2: 504.096, hopper_256x160_a2: 505.088, hopper_128x160_a2: 507.154, hopper_128x256_ab2_group: 507.816, hopper_128x256_group: 509.594, hopper_128x128_turns_a2: 511.789, hopper_128x128_turns: 523.850, hopper_128x160_turns_b2: 524.686, hopper_128x128_b2: 524.791, hopper_128x160_turns_a2: 527.335, hopper_128x128_turns_b2: 527.893, hopper_128x192_b2: 528.451, hopper_128x224_b2: 528.869, hopper_128x192_a2: 529.949, hopper_128x128: 533.714, hopper_128x192_b2_stream: 537.443, hopper_128x192_group: 541.208, hopper_128x128_b2_stream: 542.010, hopper_128x192_b2_group: 545.704, hopper_64x224: 564.631, hopper_128x128_group: 575.715, hopper_128x96: 611.477, hopper_64x160: 628.522, hopper_64x192_group: 642.813, hopper_64x128_twice: 764.042, hopper_64x128_turns_group: 782.167, hopper_64x128_stream: 825.423, hopper_64x128: 829.257}
    release: "0.1.0"
    date: 2026-12-26T20:55:52Z
  - problem: matmul m=8192 n=1 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 33.589, hopper_64x64_split_twice: 33.685, hopper_64x128_sliced: 35.147, hopper_64x128_a2: 35.333, hopper_64x128_stream: 35.525, hopper_64x128: 35.663, hopper_64x160: 35.720, hopper_64x128_split_half: 36.154, hopper_64x64_half: 36.886, hopper_64x96: 41.809, hopper_64x224: 42.744, hopper_64x128_turns_group: 46.298, hopper_64x192_group: 50.986, hopper_128x128_group: 52.172, hopper_128x192_b2_group: 62.687, hopper_128x192_group: 64.924, hopper_128x256_group: 66.387, hopper_128x256_ab2_group: 68.828}
    release: "0.1.0"
    date: 2026-12-26T20:55:52Z
  - problem: matmul m=8192 n=16 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 33.344, hopper_64x64_split_twice: 33.669, hopper_64x128: 34.483, hopper_64x64_half: 34.683, hopper_64x128_a2: 34.997, hopper_64x128_stream: 35.567, hopper_64x160: 35.752, hopper_64x128_split_half: 35.919, hopper_64x128_sliced: 36.070, hopper_64x224: 40.614, hopper_64x96: 42.734, hopper_64x128_turns_group: 48.716, hopper_128x128_group: 51.161, hopper_64x192_group: 51.745, hopper_128x192_group: 62.887, hopper_128x256_group: 66.570, hopper_128x256_ab2_group: 66.792, hopper_128x192_b2_group: 66.862}
    release: "0.1.0"
    date: 2026-12-26T20:55:52Z
  - problem: matmul m=8192 n=32 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 33.173, hopper_64x64_split_twice: 34.144, hopper_64x128: 34.571, hopper_64x64_half: 35.102, hopper_64x128_a2: 35.424, hopper_64x128_sliced: 35.993, hopper_64x160: 36.096, hopper_64x128_stream: 36.580, hopper_64x128_split_half: 36.608, hopper_64x96: 41.800, hopper_64x224: 42.378, hopper_64x128_turns_group: 44.720, hopper_64x192_group: 50.860, hopper_128x128_group: 51.400, hopper_128x192_b2_group: 62.811, hopper_128x192_group: 63.333, hopper_128x256_group: 64.576, hopper_128x256_ab2_group: 66.729}
    release: "0.1.0"
    date: 2026-12-26T20:55:53Z
  - problem: matmul m=8192 n=64 k=8192 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 34.883, hopper_64x128: 35.488, hopper_64x64_split_twice: 36.064, hopper_64x128_a2: 36.861, hopper_64x160: 37.192, hopper_64x64_half: 37.683, hopper_64x128_stream: 37.808, hopper_64x128_sliced: 38.716, hopper_64x128_split_half: 41.848, hopper_64x96: 42.407, hopper_64x128_turns_group: 43.783, hopper_64x224: 45.255, hopper_128x128_group: 50.473, hopper_64x192_group: 51.967, hopper_128x192_group: 63.536, hopper_128x192_b2_group: 64.347, hopper_128x256_group: 66.362, hopper_128x256_ab2_group: 69.285}
    release: "0.1.0"
    date: 2026-12-26T20:55:53Z
  - problem: matmul m=8192 n=128 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128_split
    timings_us: {hopper_128x128_split: 38.784, hopper_128x64: 38.829, hopper_64x128: 41.629, hopper_64x64_twice: 41.651, hopper_64x64_b2: 41.861, hopper_128x128_sliced: 42.672, hopper_128x128: 42.823, hopper_128x96: 43.435, hopper_64x160: 45.160, hopper_64x128_a2: 45.960, hopper_64x224: 46.449, hopper_64x128_turns_group: 47.093, hopper_64x64_turns: 47.448, hopper_64x64: 47.469, hopper_64x96: 49.634, hopper_64x128_stream: 49.838, hopper_128x160_a2: 51.439, hopper_64x192_group: 54.189, hopper_64x64_half: 54.855, hopper_128x128_group: 54.968, hopper_128x192_a2: 60.136, hopper_128x192_group: 71.298, hopper_128x192_b2_group: 72.603, hopper_128x256: 77.347, hopper_128x256_a2: 77.567, hopper_128x256_ab2_group: 89.959, hopper_128x256_group: 90.056}
    release: "0.1.0"
    date: 2026-12-26T20:55:53Z
  - problem: matmul m=8192 n=256 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 50.931, hopper_128x128_b2: 51.430, hopper_128x128_b2_stream: 55.562, hopper_128x192_b2_stream: 56.653, hopper_64x128_twice: 57.670, hopper_128x256_b2_stream: 58.726, hopper_128x160_a2: 59.871, hopper_128x128_group: 62.825, hopper_128x64: 62.825, hopper_128x192_b2: 64.443, hopper_128x192_a2: 67.157, hopper_64x128: 67.485, hopper_64x128_turns_group: 69.671, hopper_64x160: 71.917, hopper_128x224_b2: 73.254, hopper_64x128_a2: 73.648, hopper_128x96: 73.909, hopper_128x192_b2_group: 73.996, hopper_64x64_twice: 76.182, hopper_64x96: 77.011, hopper_128x192_group: 77.419, hopper_128x256: 81.971, hopper_128x256_b2: 82.466, hopper_128x256_a2: 83.335, hopper_64x64_turns: 85.253, hopper_64x192_group: 86.791, hopper_64x64_b2: 87.139, hopper_64x128_stream: 88.008, hopper_64x64: 89.024, hopper_64x224: 89.726, hopper_128x256_ab2_group: 93.422, hopper_128x256_group: 93.977}
    release: "0.1.0"
    date: 2026-12-26T20:55:54Z
  - problem: matmul m=8192 n=512 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 97.227, hopper_128x256_b2: 98.203, hopper_128x128_turns: 98.667, hopper_128x256_a2: 99.056, hopper_128x128: 99.515, hopper_128x128_turns_b2: 100.075, hopper_128x128_b2: 100.999, hopper_128x192_b2_stream: 101.606, hopper_128x256_group: 102.170, hopper_128x128_turns_a2: 102.181, hopper_128x256_ab2_group: 104.619, hopper_128x128_b2_stream: 104.768, hopper_128x128_group: 105.715, hopper_128x256_b2_stream: 105.747, hopper_128x96: 108.601, hopper_64x128_twice: 109.122, hopper_256x160_a2: 112.305, hopper_128x160_turns: 112.710, hopper_128x160_turns_b2: 112.891, hopper_128x160_a2: 115.765, hopper_128x160_turns_a2: 116.276, hopper_128x64: 117.895, hopper_64x192_group: 120.897, hopper_64x128: 121.642, hopper_64x160: 122.717, hopper_64x224: 124.463, hopper_64x128_turns_group: 129.776, hopper_128x192_b2: 134.598, hopper_128x192_a2: 136.216, hopper_64x128_a2: 141.944, hopper_128x192_b2_group: 146.085, hopper_64x128_stream: 146.969}
    release: "0.1.0"
    date: 2026-12-26T20:55:54Z
  - problem: matmul m=8192 n=1024 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 199.808, hopper_128x256: 198.960, hopper_128x128_turns_a2: 200.480, hopper_128x256_b2: 200.928, hopper_128x256_a2: 201.136, hopper_128x128: 201.824, hopper_128x128_turns_b2: 204.717, hopper_128x128_b2: 206.282, hopper_128x256_group: 206.660, hopper_128x256_b2_stream: 207.262, hopper_128x128_b2_stream: 209.480, hopper_128x256_ab2_group: 211.234, hopper_128x192_b2_stream: 211.406, hopper_128x192_a2: 222.685, hopper_128x128_group: 223.751, hopper_128x192_b2: 224.800, hopper_128x192_group: 230.767, hopper_128x96: 231.025, hopper_128x192_b2_group: 231.076, hopper_64x224: 233.122, hopper_256x160_a2: 239.261, hopper_128x160_turns: 241.702, hopper_128x160_turns_b2: 243.164, hopper_128x160_turns_a2: 246.500, hopper_128x160_a2: 247.325, hopper_64x192_group: 249.560, hopper_128x224_b2: 255.509, hopper_64x128_twice: 257.642, hopper_64x160: 265.379, hopper_64x128_turns_group: 304.307, hopper_64x128_a2: 308.468, hopper_64x128: 310.618}
    release: "0.1.0"
    date: 2026-12-26T20:55:55Z
  - problem: matmul m=8192 n=2048 k=8192 type=bf16 trans_a=T
    chosen: hopper_128x256_b2_stream
    timings_us: {hopper_128x256_b2_stream: 412.672, hopper_128x128_turns_b2: 409.312, hopper_128x128_b2_stream: 413.792, hopper_128x128_b2: 414.720, hopper_128x192_b2_stream: 419.648, hopper_128x224_b2: 439.672, hopper_128x160_turns_b2: 440.274, hopper_128x160_turns_a2: 440.522, hopper_128x256_a2: 441.300, hopper_128x256: 441.442, hopper_128x160_a2: 443.035, hopper_128x256_b2: 443.814, hopper_128x128_turns_a2: 444.451, hopper_128x256_group: 444.982, hopper_128x128_turns: 445.867, hopper_128x160_turns: 448.192, hopper_128x256_ab2_group: 450.151, hopper_64x224: 450.682, hopper_128x128: 451.283, hopper_128x192_b2: 452.983, hopper_128x192_a2: 454.257, hopper_128x192_b2_group: 465.125, hopper_128x192_group: 465.408, hopper_128x128_group: 485.197, hopper_128x96: 485.940, hopper_256x160_a2: 502.932, hopper_64x192_group: 513.482, hopper_64x160: 583.220, hopper_64x128: 635.188, hopper_64x128_turns_group: 642.728, hopper_64x128_stream: 659.862, hopper_64x128_twice: 667.261}
    release: "0.1.0"
    date: 2026-12-26T20:55:55Z
  - problem: matmul m=6144 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_half
    timings_us: {hopper_64x64_half: 8.893, hopper_64x128_split_half: 9.481, hopper_64x64_split_twice: 9.814, hopper_64x64: 10.215, hopper_64x96: 12.170, hopper_64x128_stream: 12.333, hopper_narrow_16x64: 13.464, hopper_64x128_a2: 13.799, hopper_64x128_sliced: 13.959, hopper_narrow_32x128: 13.977, hopper_64x128: 14.054, hopper_narrow_32x64: 14.859, hopper_64x160: 15.104, hopper_narrow_8x64: 15.675, hopper_narrow_64x128: 17.050, hopper_64x224: 18.302, hopper_64x128_turns_group: 22.507, hopper_128x128_group: 22.971}
    release: "0.1.0"
    date: 2026-12-26T20:55:55Z
  - problem: matmul m=6144 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x128_split_half
    timings_us: {hopper_64x128_split_half: 9.455, hopper_64x64_half: 9.810, hopper_64x64_split_twice: 9.883, hopper_64x64: 10.083, hopper_64x96: 10.802, hopper_64x128_a2: 12.103, hopper_64x128_stream: 12.315, hopper_64x128: 12.374, hopper_64x128_sliced: 13.932, hopper_narrow_16x64: 14.012, hopper_narrow_32x128: 14.375, hopper_64x160: 14.561, hopper_narrow_32x64: 15.088, hopper_narrow_64x128: 17.546, hopper_64x224: 17.958, hopper_128x128_group: 24.602, hopper_64x128_turns_group: 24.714}
    release: "0.1.0"
    date: 2026-12-26T20:55:56Z
  - problem: matmul m=6144 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 10.138, hopper_64x64_half: 10.509, hopper_64x64_split_twice: 11.236, hopper_64x96: 11.315, hopper_64x128_split_half: 12.141, hopper_64x128: 12.361, hopper_64x128_a2: 12.472, hopper_64x128_stream: 13.138, hopper_64x128_sliced: 14.003, hopper_64x160: 14.782, hopper_64x224: 18.467, hopper_narrow_64x128: 19.075, hopper_narrow_128x128: 23.042, hopper_64x128_turns_group: 23.760, hopper_128x128_group: 24.720, hopper_128x192_group: 31.129}
    release: "0.1.0"
    date: 2026-12-26T20:55:56Z
  - problem: matmul m=6144 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 11.229, hopper_64x64_twice: 11.651, hopper_64x96: 12.846, hopper_128x96: 12.897, hopper_64x128: 12.945, hopper_64x64_b2: 13.049, hopper_64x64_turns: 13.199, hopper_64x64: 13.780, hopper_64x128_a2: 13.952, hopper_128x128: 14.163, hopper_128x128_split: 14.423, hopper_64x160: 15.232, hopper_64x64_half: 15.885, hopper_128x128_sliced: 15.898, hopper_64x128_stream: 16.929, hopper_128x160_a2: 17.454, hopper_64x224: 18.384, hopper_128x192_a2: 18.930, hopper_128x256: 22.928, hopper_128x256_a2: 22.997, hopper_narrow_128x128: 23.820, hopper_64x128_turns_group: 25.373, hopper_128x128_group: 26.417, hopper_64x192_group: 31.200, hopper_128x192_b2_group: 33.296, hopper_128x192_group: 34.145}
    release: "0.1.0"
    date: 2026-12-26T20:55:56Z
  - problem: matmul m=6144 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x192_b2
    timings_us: {hopper_128x192_b2: 22.480, hopper_128x192_b2_stream: 22.517, hopper_128x192_a2: 22.756, hopper_128x224_b2: 23.995, hopper_128x96: 24.722, hopper_128x256: 26.037, hopper_128x256_b2: 26.412, hopper_128x256_a2: 26.491, hopper_128x128_b2: 27.317, hopper_128x64: 27.386, hopper_128x128: 27.570, hopper_128x256_b2_stream: 27.938, hopper_128x128_b2_stream: 27.959, hopper_64x64_twice: 28.132, hopper_64x128_twice: 28.388, hopper_64x64_turns: 33.545, hopper_128x160_a2: 35.128, hopper_64x128: 35.381, hopper_64x128_a2: 36.131, hopper_64x64: 36.387, hopper_64x224: 36.787, hopper_128x192_b2_group: 36.794, hopper_128x192_group: 36.921, hopper_64x64_b2: 37.256, hopper_64x128_stream: 37.353, hopper_64x128_turns_group: 37.710, hopper_128x256_ab2_group: 38.580, hopper_64x96: 39.135, hopper_128x128_group: 40.722, hopper_128x256_group: 40.783, hopper_64x160: 42.622, hopper_64x64_half: 43.376}
    release: "0.1.0"
    date: 2026-12-26T20:55:56Z
  - problem: matmul m=6144 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 80.264, hopper_128x256_b2: 80.444, hopper_128x256_a2: 80.756, hopper_128x192_b2: 83.792, hopper_128x192_a2: 84.760, hopper_128x128_b2: 86.016, hopper_128x128: 86.168, hopper_128x256_b2_stream: 86.853, hopper_128x192_b2_stream: 87.752, hopper_128x128_b2_stream: 87.991, hopper_64x128_twice: 90.423, hopper_128x160_a2: 92.889, hopper_128x224_b2: 93.068, hopper_128x96: 96.365, hopper_128x256_ab2_group: 98.377, hopper_128x256_group: 99.379, hopper_128x192_b2_group: 103.300, hopper_128x128_group: 103.976, hopper_128x192_group: 106.048, hopper_64x128_turns_group: 118.600, hopper_128x64: 119.910, hopper_64x64_turns: 125.732, hopper_64x224: 129.063, hopper_64x64_twice: 136.991, hopper_64x128: 138.147, hopper_64x128_a2: 139.123, hopper_64x128_stream: 139.354, hopper_64x64: 141.024, hopper_64x64_b2: 141.384, hopper_64x160: 143.028, hopper_64x192_group: 154.389, hopper_64x96: 156.598}
    release: "0.1.0"
    date: 2026-12-26T20:55:57Z
  - problem: matmul m=4096 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 6.707, hopper_64x64: 7.657, hopper_64x128_split_half: 7.689, hopper_64x64_half: 7.729, hopper_64x64_split_twice: 7.741, hopper_64x64_split: 7.995, hopper_64x128_stream: 9.384, hopper_narrow_8x64: 9.532, hopper_narrow_16x64: 9.753, hopper_64x96: 10.451, hopper_64x128_sliced: 10.566, hopper_64x64_sliced: 10.963, hopper_narrow_32x64: 11.364, hopper_64x128: 11.866, hopper_64x128_a2: 11.884, hopper_narrow_32x128: 13.426, hopper_narrow_64x128: 13.747, hopper_64x160: 14.596}
    release: "0.1.0"
    date: 2026-12-26T20:55:57Z
  - problem: matmul m=4096 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 6.750, hopper_64x64_split_twice: 7.456, hopper_64x64: 7.489, hopper_64x128_split_half: 7.511, hopper_64x64_half: 7.702, hopper_64x64_split: 8.044, hopper_64x128_stream: 10.058, hopper_64x96: 10.577, hopper_narrow_32x64: 11.141, hopper_narrow_32x128: 11.279, hopper_64x64_sliced: 11.718, hopper_64x128_sliced: 11.733, hopper_64x128: 11.745, hopper_64x128_a2: 11.772, hopper_narrow_16x64: 13.771, hopper_narrow_64x128: 14.211, hopper_64x160: 14.389, hopper_narrow_8x64: 21.385}
    release: "0.1.0"
    date: 2026-12-26T20:55:57Z
  - problem: matmul m=4096 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 8.020, hopper_64x64_split_half: 8.349, hopper_64x64_split_twice: 8.527, hopper_64x64_split: 8.863, hopper_64x64_half: 9.046, hopper_64x128_split_half: 9.906, hopper_64x128_stream: 10.482, hopper_64x96: 10.501, hopper_64x64_sliced: 11.635, hopper_64x128_sliced: 11.726, hopper_64x128_a2: 11.998, hopper_64x128: 12.157, hopper_64x160: 14.420, hopper_narrow_64x128: 15.925, hopper_64x224: 17.796, hopper_narrow_128x128: 19.017, hopper_128x128_group: 20.774, hopper_64x128_turns_group: 23.646, hopper_narrow_32x128: 23.707, hopper_narrow_32x64: 23.796}
    release: "0.1.0"
    date: 2026-12-26T20:55:58Z
  - problem: matmul m=4096 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_b2
    timings_us: {hopper_64x64_b2: 9.098, hopper_64x64: 9.069, hopper_128x64: 9.919, hopper_128x64_split: 10.155, hopper_64x64_half: 10.277, hopper_64x64_split_twice: 10.905, hopper_64x96: 11.508, hopper_128x128_split: 11.656, hopper_64x128_stream: 11.804, hopper_128x96: 11.869, hopper_64x128: 12.373, hopper_64x128_split_half: 12.451, hopper_128x128_sliced: 12.983, hopper_64x128_a2: 13.082, hopper_64x128_sliced: 13.976, hopper_128x128: 14.085, hopper_64x160: 15.023, hopper_128x160_a2: 16.917, hopper_64x224: 18.368, hopper_128x192_a2: 19.175, hopper_narrow_128x128: 19.932, hopper_narrow_64x128: 19.969, hopper_128x256: 22.790, hopper_128x256_a2: 22.975, hopper_64x128_turns_group: 23.188, hopper_128x128_group: 26.434}
    release: "0.1.0"
    date: 2026-12-26T20:55:58Z
  - problem: matmul m=4096 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 15.878, hopper_128x128_b2: 16.112, hopper_128x128_b2_stream: 16.184, hopper_64x128_twice: 16.922, hopper_128x64: 18.819, hopper_128x160_a2: 19.375, hopper_64x64_twice: 20.050, hopper_128x192_a2: 20.449, hopper_128x192_b2: 20.800, hopper_128x192_b2_stream: 21.813, hopper_128x256_b2_stream: 22.153, hopper_128x96: 22.707, hopper_128x224_b2: 22.719, hopper_64x64_turns: 22.957, hopper_128x256: 23.388, hopper_128x256_b2: 23.941, hopper_64x128: 24.504, hopper_128x256_a2: 24.636, hopper_64x128_a2: 24.839, hopper_64x64: 24.890, hopper_64x64_b2: 26.125, hopper_64x128_stream: 26.446, hopper_128x128_group: 28.148, hopper_64x160: 28.495, hopper_64x96: 29.180, hopper_64x64_half: 29.530, hopper_64x128_turns_group: 30.463, hopper_128x192_b2_group: 34.885, hopper_128x192_group: 35.946, hopper_64x224: 35.994, hopper_128x256_group: 37.673, hopper_128x256_ab2_group: 38.972}
    release: "0.1.0"
    date: 2026-12-26T20:55:58Z
  - problem: matmul m=4096 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 52.656, hopper_128x256_b2: 52.877, hopper_128x256_a2: 52.922, hopper_128x128_b2: 56.467, hopper_128x128: 56.838, hopper_128x256_b2_stream: 59.030, hopper_128x128_b2_stream: 59.535, hopper_128x192_b2: 59.880, hopper_128x192_a2: 59.986, hopper_64x128_twice: 60.584, hopper_128x192_b2_stream: 60.850, hopper_128x256_ab2_group: 66.421, hopper_128x224_b2: 66.978, hopper_128x96: 68.844, hopper_128x128_group: 69.050, hopper_128x160_a2: 69.223, hopper_128x256_group: 71.235, hopper_128x64: 75.763, hopper_128x192_b2_group: 76.514, hopper_128x192_group: 78.120, hopper_64x128_turns_group: 78.406, hopper_64x64_turns: 82.430, hopper_64x64_twice: 85.093, hopper_64x224: 89.342, hopper_64x128: 90.458, hopper_64x128_a2: 90.717, hopper_64x128_stream: 91.460, hopper_64x64: 92.085, hopper_64x64_b2: 93.685, hopper_64x160: 97.463, hopper_64x96: 104.189, hopper_64x64_half: 113.167}
    release: "0.1.0"
    date: 2026-12-26T20:55:58Z
  - problem: matmul m=28672 n=1 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x224
    timings_us: {hopper_64x224: 30.576, hopper_64x64_twice: 31.001, hopper_64x64_turns: 31.417, hopper_64x64: 31.518, hopper_64x128_twice: 31.973, hopper_64x128_a2: 32.391, hopper_64x128: 32.466, hopper_64x64_half: 33.635, hopper_64x128_stream: 34.051, hopper_64x96: 35.183, hopper_64x160: 36.530, hopper_128x256_ab2_group: 43.264, hopper_narrow_16x64: 43.374, hopper_narrow_32x128: 43.648, hopper_128x256_group: 43.743, hopper_narrow_8x64: 43.963, hopper_64x128_turns_group: 44.342, hopper_128x128_group: 46.474, hopper_64x192_group: 53.436, hopper_128x192_group: 53.596, hopper_narrow_32x64: 57.691, hopper_narrow_64x128: 59.778, hopper_128x192_b2_group: 64.426, hopper_narrow_128x128: 85.405}
    release: "0.1.0"
    date: 2026-12-26T20:55:59Z
  - problem: matmul m=28672 n=16 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x224
    timings_us: {hopper_64x224: 31.010, hopper_64x64_twice: 31.305, hopper_64x64_turns: 31.397, hopper_64x64: 31.790, hopper_64x128_a2: 32.322, hopper_64x128_twice: 32.464, hopper_64x128: 32.844, hopper_64x64_half: 33.246, hopper_64x128_stream: 33.487, hopper_64x96: 35.576, hopper_64x160: 36.374, hopper_narrow_16x64: 41.851, hopper_128x256_group: 42.289, hopper_narrow_32x128: 42.923, hopper_128x256_ab2_group: 42.932, hopper_64x128_turns_group: 43.206, hopper_128x128_group: 43.343, hopper_narrow_32x64: 45.591, hopper_narrow_64x128: 54.753, hopper_128x192_group: 55.122, hopper_64x192_group: 58.438, hopper_128x192_b2_group: 65.351, hopper_narrow_8x64: 67.157, hopper_narrow_128x128: 83.858}
    release: "0.1.0"
    date: 2026-12-26T20:55:59Z
  - problem: matmul m=28672 n=64 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x224
    timings_us: {hopper_64x224: 31.813, hopper_64x64_twice: 32.565, hopper_64x64_turns: 32.658, hopper_64x64: 33.077, hopper_64x128_a2: 33.337, hopper_64x128_twice: 33.627, hopper_64x128: 34.372, hopper_64x128_stream: 34.770, hopper_64x64_half: 36.773, hopper_64x96: 37.007, hopper_64x160: 38.598, hopper_128x256_ab2_group: 45.500, hopper_128x128_group: 45.533, hopper_128x256_group: 46.525, hopper_64x128_turns_group: 47.494, hopper_narrow_64x128: 55.590, hopper_64x192_group: 55.842, hopper_128x192_group: 57.344, hopper_128x192_b2_group: 66.077, hopper_narrow_128x128: 75.941}
    release: "0.1.0"
    date: 2026-12-26T20:56:00Z
  - problem: matmul m=28672 n=128 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 35.895, hopper_128x256_a2: 37.031, hopper_128x256: 37.086, hopper_64x128_twice: 37.109, hopper_128x64: 38.638, hopper_64x64_twice: 39.703, hopper_64x224: 40.014, hopper_128x96: 40.078, hopper_128x160_a2: 41.626, hopper_64x64_turns: 42.159, hopper_64x64_b2: 42.756, hopper_64x64: 43.105, hopper_64x160: 43.908, hopper_128x256_group: 45.649, hopper_64x128_stream: 46.484, hopper_64x128: 46.861, hopper_128x128_group: 47.274, hopper_128x256_ab2_group: 47.485, hopper_128x192_a2: 47.853, hopper_64x128_a2: 48.569, hopper_64x96: 49.056, hopper_64x128_turns_group: 51.186, hopper_64x64_half: 52.702, hopper_128x192_group: 61.633, hopper_64x192_group: 65.394, hopper_narrow_128x128: 68.558, hopper_128x192_b2_group: 73.287}
    release: "0.1.0"
    date: 2026-12-26T20:56:00Z
  - problem: matmul m=28672 n=512 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x224_b2
    timings_us: {hopper_128x224_b2: 100.960, hopper_128x128_b2: 105.093, hopper_128x128: 105.685, hopper_128x256_b2_stream: 107.216, hopper_128x128_b2_stream: 108.299, hopper_128x192_b2: 109.344, hopper_128x192_b2_stream: 109.809, hopper_128x256: 110.195, hopper_128x256_b2: 110.828, hopper_64x128_twice: 111.332, hopper_128x192_a2: 112.375, hopper_128x256_a2: 114.707, hopper_128x160_a2: 116.395, hopper_128x128_group: 116.524, hopper_128x96: 123.579, hopper_128x192_b2_group: 127.411, hopper_128x256_ab2_group: 130.376, hopper_128x192_group: 131.243, hopper_128x64: 132.134, hopper_128x256_group: 132.239, hopper_64x128_turns_group: 141.427, hopper_64x64_turns: 153.064, hopper_64x224: 156.521, hopper_64x64_twice: 164.033, hopper_64x160: 165.299, hopper_64x128: 168.311, hopper_64x128_a2: 169.201, hopper_64x128_stream: 170.408, hopper_64x64_b2: 170.760, hopper_64x64: 171.229, hopper_64x96: 193.284, hopper_64x192_group: 194.503}
    release: "0.1.0"
    date: 2026-12-26T20:56:00Z
  - problem: matmul m=28672 n=2048 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 390.816, hopper_128x256_b2_stream: 390.528, hopper_128x256_b2: 392.192, hopper_128x256_a2: 393.984, hopper_128x224_b2: 399.296, hopper_128x192_b2_stream: 407.328, hopper_128x128_b2: 407.775, hopper_128x128_b2_stream: 410.280, hopper_128x192_b2: 412.714, hopper_128x192_a2: 412.714, hopper_128x128: 415.465, hopper_128x160_a2: 418.958, hopper_64x128_twice: 424.144, hopper_128x256_ab2_group: 427.354, hopper_128x128_group: 428.942, hopper_128x256_group: 430.564, hopper_128x192_b2_group: 450.673, hopper_128x192_group: 458.151, hopper_128x96: 464.643, hopper_64x128_turns_group: 510.080, hopper_128x64: 589.667, hopper_64x64_turns: 602.720, hopper_64x224: 626.497, hopper_64x64: 673.451, hopper_64x128_a2: 675.533, hopper_64x64_b2: 679.202, hopper_64x160: 681.565, hopper_64x128: 683.470, hopper_64x128_stream: 683.717, hopper_64x192_group: 712.856, hopper_64x64_half: 725.098, hopper_64x96: 761.822}
    release: "0.1.0"
    date: 2026-12-26T20:56:01Z
  - problem: matmul m=4096 n=1 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 18.240, hopper_64x64_split_twice: 18.521, hopper_64x128_split_half: 19.952, hopper_64x64_split: 20.241, hopper_64x128_stream: 21.943, hopper_64x64: 23.098, hopper_64x64_half: 23.273, hopper_64x64_sliced: 23.335, hopper_64x128_sliced: 24.168, hopper_narrow_64x128: 34.771, hopper_64x96: 36.817, hopper_64x128: 40.185, hopper_64x128_a2: 40.569, hopper_narrow_8x64: 42.578, hopper_narrow_16x64: 43.086, hopper_narrow_32x64: 46.451, hopper_narrow_32x128: 55.698}
    release: "0.1.0"
    date: 2026-12-26T20:56:01Z
  - problem: matmul m=4096 n=16 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split_half
    timings_us: {hopper_64x64_split_half: 17.510, hopper_64x64_split: 18.061, hopper_64x128_split_half: 18.160, hopper_64x64_split_twice: 18.371, hopper_64x64_half: 19.860, hopper_64x128_stream: 20.072, hopper_64x64: 20.220, hopper_64x64_sliced: 21.296, hopper_64x128_sliced: 22.709, hopper_64x96: 29.774, hopper_narrow_64x128: 35.238, hopper_64x128: 35.611, hopper_64x128_a2: 35.804, hopper_narrow_16x64: 37.025, hopper_narrow_32x64: 40.383, hopper_narrow_32x128: 42.122, hopper_narrow_8x64: 64.538}
    release: "0.1.0"
    date: 2026-12-26T20:56:01Z
  - problem: matmul m=4096 n=64 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_split
    timings_us: {hopper_64x64_split: 18.573, hopper_64x64_split_half: 18.550, hopper_64x64: 19.480, hopper_64x64_split_twice: 19.712, hopper_64x128_stream: 20.517, hopper_64x64_sliced: 21.350, hopper_64x128_split_half: 22.109, hopper_64x128_sliced: 22.688, hopper_64x64_half: 22.862, hopper_64x96: 29.506, hopper_64x128: 35.204, hopper_64x128_a2: 35.551, hopper_narrow_64x128: 36.674, hopper_128x128_group: 38.280, hopper_64x128_turns_group: 39.567, hopper_narrow_32x128: 42.546, hopper_narrow_128x128: 46.136, hopper_narrow_32x64: 46.294}
    release: "0.1.0"
    date: 2026-12-26T20:56:02Z
  - problem: matmul m=4096 n=128 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x64_split
    timings_us: {hopper_128x64_split: 20.546, hopper_64x64_b2: 21.086, hopper_64x64: 22.192, hopper_128x128_split: 22.218, hopper_128x128_sliced: 23.239, hopper_128x64: 25.470, hopper_64x128_sliced: 25.796, hopper_64x64_half: 25.923, hopper_64x64_split_twice: 26.285, hopper_64x128_split_half: 28.032, hopper_64x128_stream: 29.202, hopper_64x96: 30.643, hopper_128x96: 33.049, hopper_64x128: 35.720, hopper_64x128_a2: 36.398, hopper_64x128_turns_group: 37.506, hopper_128x128: 39.571, hopper_64x160: 44.252, hopper_narrow_128x128: 48.498, hopper_128x128_group: 48.722, hopper_128x160_a2: 50.099, hopper_narrow_64x128: 52.285}
    release: "0.1.0"
    date: 2026-12-26T20:56:02Z
  - problem: matmul m=4096 n=512 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x128
    timings_us: {hopper_128x128: 47.632, hopper_128x128_b2: 47.997, hopper_64x128_twice: 52.512, hopper_128x128_b2_stream: 52.941, hopper_128x256_b2_stream: 55.050, hopper_128x128_group: 56.386, hopper_128x192_b2_stream: 56.585, hopper_128x160_a2: 57.329, hopper_128x64: 59.456, hopper_128x192_b2: 62.366, hopper_128x192_a2: 63.017, hopper_64x64_twice: 65.316, hopper_128x224_b2: 69.283, hopper_64x128_turns_group: 69.841, hopper_128x96: 71.907, hopper_64x64_turns: 72.884, hopper_64x128: 73.934, hopper_64x128_a2: 75.163, hopper_64x64: 75.243, hopper_128x256: 75.429, hopper_128x256_b2: 75.927, hopper_128x256_a2: 77.562, hopper_64x64_b2: 77.628, hopper_128x192_group: 78.891, hopper_64x128_stream: 80.964, hopper_128x192_b2_group: 81.781, hopper_64x64_half: 89.589, hopper_64x96: 90.293, hopper_64x160: 90.705, hopper_128x256_group: 95.861, hopper_128x256_ab2_group: 96.379, hopper_64x192_group: 124.619}
    release: "0.1.0"
    date: 2026-12-26T20:56:02Z
  - problem: matmul m=4096 n=2048 k=14336 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 186.752, hopper_128x256_b2: 187.752, hopper_128x256_a2: 188.264, hopper_128x256_b2_stream: 192.024, hopper_128x128_b2: 198.440, hopper_128x192_b2_stream: 202.132, hopper_128x128_b2_stream: 202.556, hopper_128x128: 202.952, hopper_128x128_group: 205.971, hopper_128x256_ab2_group: 209.810, hopper_128x192_b2: 212.818, hopper_128x192_a2: 215.259, hopper_128x256_group: 217.772, hopper_64x128_twice: 230.386, hopper_128x192_group: 241.391, hopper_128x192_b2_group: 241.744, hopper_128x96: 244.522, hopper_128x224_b2: 248.290, hopper_128x160_a2: 251.103, hopper_64x128_turns_group: 266.089, hopper_128x64: 309.416, hopper_64x64_turns: 310.655, hopper_64x64: 325.941, hopper_64x128_stream: 332.098, hopper_64x128_a2: 339.670, hopper_64x128: 341.775, hopper_64x224: 341.988, hopper_64x64_b2: 350.055, hopper_64x160: 366.544, hopper_64x64_twice: 378.362, hopper_64x96: 382.962, hopper_64x192_group: 397.488}
    release: "0.1.0"
    date: 2026-12-26T20:56:03Z
  - problem: matmul m=512 n=512 k=512 type=bf16 trans_a=T
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.951, hopper_64x64_b2: 4.130, hopper_64x96: 4.369, hopper_64x128: 4.409, hopper_64x64_half: 4.440, hopper_128x64: 4.491, hopper_64x128_a2: 4.770, hopper_128x96: 4.904, hopper_64x160: 4.959, hopper_128x128: 5.291, hopper_64x64_split_half: 5.295, hopper_64x64_split_twice: 5.354, hopper_64x224: 5.667, hopper_64x64_split: 5.759, hopper_128x128_b2: 5.769, hopper_128x64_split: 5.924, hopper_64x128_stream: 6.044, hopper_64x128_split_half: 6.162, hopper_128x128_split: 6.350, hopper_128x160_a2: 6.641, hopper_128x192_a2: 6.651, hopper_128x192_b2: 6.683, hopper_128x224_b2: 7.379, hopper_128x128_sliced: 7.386, hopper_128x256: 7.440, hopper_128x128_b2_stream: 7.513, hopper_64x128_sliced: 7.797, hopper_128x256_b2: 8.044, hopper_128x256_a2: 8.049, hopper_128x192_b2_stream: 8.179, hopper_64x64_sliced: 8.223, hopper_256x160_a2: 10.388}
    release: "0.1.0"
    date: 2026-12-26T20:56:03Z
  - problem: matmul m=512 n=512 k=512 type=f16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.951, hopper_128x64: 4.395, hopper_64x64_half: 4.432, hopper_64x64_split_half: 5.222, hopper_64x64_split_twice: 5.310, hopper_128x128_b2: 5.394, hopper_64x96: 5.605, hopper_64x64_split: 5.622, hopper_64x128_a2: 5.740, hopper_64x128: 5.807, hopper_128x64_split: 5.844, hopper_128x96: 5.987, hopper_64x128_split_half: 6.193, hopper_128x128: 6.203, hopper_64x160: 6.246, hopper_64x128_stream: 6.372, hopper_128x128_split: 6.741, hopper_64x224: 6.761, hopper_128x160_a2: 7.091, hopper_128x192_a2: 7.336, hopper_128x224_b2: 7.666, hopper_128x128_b2_stream: 7.813, hopper_128x128_sliced: 7.897, hopper_64x64_sliced: 7.927, hopper_128x256: 8.054, hopper_64x128_sliced: 8.070, hopper_128x256_b2: 8.172, hopper_128x256_a2: 8.208, hopper_256x160_a2: 10.993}
    release: "0.1.0"
    date: 2026-12-26T20:56:03Z
  - problem: matmul m=512 n=512 k=512 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 3.520, hopper_64x64_b2: 3.665, hopper_64x64_half: 3.769, hopper_128x64: 3.895, hopper_64x96: 4.181, hopper_64x128: 4.289, hopper_128x96: 4.340, hopper_64x128_a2: 4.465, hopper_64x64_split_half: 4.580, hopper_64x64_split_twice: 4.650, hopper_128x128: 4.886, hopper_64x160: 4.903, hopper_128x64_split: 4.968, hopper_128x128_b2: 5.013, hopper_64x64_split: 5.133, hopper_64x224: 5.418, hopper_128x192_b2: 5.760, hopper_128x160_a2: 5.805, hopper_64x128_split_half: 5.841, hopper_128x192_a2: 5.902, hopper_128x224_b2: 6.219, hopper_128x256: 6.407, hopper_128x256_a2: 6.697, hopper_128x256_b2: 6.724, hopper_128x128_split: 7.139, hopper_128x128_sliced: 7.436, hopper_64x128_sliced: 7.616, hopper_64x64_sliced: 7.913, hopper_narrow_32x64: 8.105}
    release: "0.1.0"
    date: 2026-12-26T20:56:04Z
  - problem: matmul m=512 n=512 k=512 type=f32
    chosen: hopper_wide_f32_32x64
    timings_us: {hopper_wide_f32_32x64: 11.238, hopper_wide_f32_64x64: 11.984, hopper_wide_unfused: 13.387, hopper_wide_f32_128x64: 15.828, hopper_wide_f32_128x128: 15.955, hopper_wide_f32_128x256: 20.164}
    release: "0.1.0"
    date: 2026-12-26T20:56:04Z
  - problem: matmul m=512 n=512 k=512 type=f64
    chosen: hopper_wide_f64_32x64
    timings_us: {hopper_wide_f64_32x64: 11.884, hopper_wide_f64_64x64: 11.753, hopper_wide_f64_128x64: 15.891, hopper_wide_f64_128x128: 17.109, hopper_wide_unfused: 17.249, hopper_wide_f64_128x64_resident: 23.305}
    release: "0.1.0"
    date: 2026-12-26T20:56:04Z
  - problem: matmul m=1024 n=1024 k=1024 type=bf16 trans_a=T
    chosen: hopper_64x128
    timings_us: {hopper_64x128: 6.590, hopper_64x128_stream: 6.600, hopper_128x64: 6.791, hopper_64x128_a2: 6.968, hopper_128x96: 7.077, hopper_64x64_twice: 7.193, hopper_128x128: 7.483, hopper_64x160: 7.685, hopper_128x128_b2: 7.910, hopper_64x64_turns: 8.211, hopper_64x224: 8.298, hopper_64x64: 9.419, hopper_64x96: 9.545, hopper_128x160_a2: 9.587, hopper_128x128_split: 9.873, hopper_128x128_b2_stream: 9.960, hopper_64x64_half: 9.997, hopper_128x192_b2: 10.296, hopper_64x64_b2: 10.524, hopper_128x192_a2: 10.612, hopper_128x224_b2: 11.508, hopper_128x128_sliced: 12.404, hopper_128x256: 12.419, hopper_128x256_b2: 12.838, hopper_128x256_a2: 12.920, hopper_128x256_b2_stream: 15.326, hopper_128x192_b2_stream: 15.356, hopper_256x160_a2: 16.435, hopper_64x128_turns_group: 18.985, hopper_128x128_group: 21.203, hopper_64x192_group: 21.375, hopper_128x192_group: 23.397}
    release: "0.1.0"
    date: 2026-12-26T20:56:04Z
  - problem: matmul m=1024 n=1024 k=1024 type=f16
    chosen: hopper_128x64
    timings_us: {hopper_128x64: 6.807, hopper_64x64_twice: 7.171, hopper_64x128: 7.571, hopper_64x128_stream: 7.865, hopper_64x128_a2: 8.218, hopper_128x128_b2: 8.288, hopper_128x96: 8.370, hopper_128x128: 8.438, hopper_64x64_turns: 8.440, hopper_64x160: 9.050, hopper_64x64: 9.519, hopper_128x128_b2_stream: 9.996, hopper_64x224: 10.269, hopper_64x64_half: 10.308, hopper_128x128_split: 10.435, hopper_128x160_a2: 10.838, hopper_128x192_a2: 10.908, hopper_128x224_b2: 11.867, hopper_64x96: 11.919, hopper_128x256: 12.665, hopper_128x128_sliced: 12.795, hopper_128x256_b2: 12.856, hopper_128x256_a2: 13.277, hopper_128x256_b2_stream: 16.034, hopper_256x160_a2: 17.648, hopper_64x128_turns_group: 23.391, hopper_64x192_group: 24.843, hopper_128x128_group: 25.767, hopper_128x192_group: 26.395}
    release: "0.1.0"
    date: 2026-12-26T20:56:05Z
  - problem: matmul m=1024 n=1024 k=1024 type=f8 trans_a=T d.type=bf16
    chosen: hopper_64x64_twice
    timings_us: {hopper_64x64_twice: 5.631, hopper_128x64: 5.780, hopper_128x96: 5.876, hopper_128x128: 5.974, hopper_64x64_turns: 6.089, hopper_64x128: 6.406, hopper_128x128_b2: 6.462, hopper_64x128_stream: 6.541, hopper_64x128_a2: 6.693, hopper_64x160: 7.205, hopper_128x160_a2: 7.288, hopper_64x64: 7.406, hopper_64x224: 7.410, hopper_128x192_b2: 7.772, hopper_128x192_a2: 7.872, hopper_64x64_b2: 8.061, hopper_128x224_b2: 8.103, hopper_64x64_half: 8.105, hopper_128x256: 8.407, hopper_64x96: 8.451, hopper_128x256_a2: 8.859, hopper_128x256_b2: 8.969, hopper_128x128_split: 9.068, hopper_128x128_b2_stream: 9.393, hopper_128x192_b2_stream: 11.494, hopper_128x128_sliced: 12.149, hopper_128x256_b2_stream: 12.480, hopper_128x128_group: 18.336, hopper_64x128_turns_group: 19.174}
    release: "0.1.0"
    date: 2026-12-26T20:56:05Z
  - problem: matmul m=1024 n=1024 k=1024 type=f32
    chosen: hopper_wide_f32_128x64
    timings_us: {hopper_wide_f32_128x64: 51.309, hopper_wide_f32_128x128: 51.264, hopper_wide_unfused: 56.141, hopper_wide_f32_64x64: 58.147, hopper_wide_f32_128x256: 67.209, hopper_wide_f32_32x64: 69.048, portable_matmul_64x64: 100.304}
    release: "0.1.0"
    date: 2026-12-26T20:56:05Z
  - problem: matmul m=1024 n=1024 k=1024 type=f64
    chosen: hopper_wide_f64_128x64_resident
    timings_us: {hopper_wide_f64_128x64_resident: 44.179, hopper_wide_f64_128x64: 45.851, hopper_wide_f64_128x128: 46.149, hopper_wide_f64_64x64: 49.389, hopper_wide_unfused: 59.725, hopper_wide_f64_32x64: 64.087, hopper_wide_f64_128x128_resident: 79.297}
    release: "0.1.0"
    date: 2026-12-26T20:56:05Z
  - problem: matmul m=2048 n=2048 k=2048 type=bf16 trans_a=T
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 24.924, hopper_128x256_a2: 25.320, hopper_128x256_b2: 25.464, hopper_128x128_turns_a2: 25.582, hopper_128x256_b2_stream: 25.606, hopper_128x128: 25.992, hopper_128x128_turns: 26.192, hopper_128x128_turns_b2: 26.374, hopper_128x128_b2: 27.661, hopper_64x128_twice: 29.390, hopper_128x160_turns: 29.535, hopper_128x160_turns_b2: 29.819, hopper_128x128_b2_stream: 30.256, hopper_256x160_a2: 30.596, hopper_128x160_turns_a2: 30.600, hopper_128x160_a2: 30.754, hopper_64x128: 31.628, hopper_64x128_a2: 31.733, hopper_128x96: 32.325, hopper_128x192_b2_stream: 33.324, hopper_128x64: 33.737, hopper_64x160: 35.098, hopper_128x192_b2: 35.106, hopper_128x192_a2: 35.458, hopper_128x256_group: 37.186, hopper_64x64_twice: 37.279, hopper_64x128_stream: 37.668, hopper_64x224: 38.664, hopper_128x256_ab2_group: 38.992, hopper_128x224_b2: 40.166, hopper_128x128_group: 40.546, hopper_64x128_turns_group: 41.064}
    release: "0.1.0"
    date: 2026-12-26T20:56:06Z
  - problem: matmul m=2048 n=2048 k=2048 type=f16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 25.368, hopper_128x256_b2: 25.582, hopper_128x256_a2: 25.624, hopper_128x256_b2_stream: 25.754, hopper_128x128_turns_a2: 26.182, hopper_128x128_turns: 26.186, hopper_128x128: 26.347, hopper_128x128_turns_b2: 26.888, hopper_128x128_b2: 27.726, hopper_64x128_twice: 30.198, hopper_128x128_b2_stream: 30.384, hopper_256x160_a2: 32.057, hopper_128x64: 33.767, hopper_128x192_a2: 35.279, hopper_128x160_a2: 35.614, hopper_128x160_turns_a2: 35.674, hopper_128x160_turns: 36.940, hopper_64x128: 36.957, hopper_64x64_twice: 37.001, hopper_64x128_a2: 38.110, hopper_128x256_ab2_group: 38.715, hopper_128x224_b2: 40.074, hopper_64x128_stream: 40.428, hopper_128x96: 40.666, hopper_64x64: 41.332, hopper_128x256_group: 41.739, hopper_64x64_turns: 43.074, hopper_64x224: 45.884, hopper_128x128_group: 46.715, hopper_64x160: 46.787, hopper_64x64_half: 50.586, hopper_128x192_group: 55.400}
    release: "0.1.0"
    date: 2026-12-26T20:56:06Z
  - problem: matmul m=2048 n=2048 k=2048 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256
    timings_us: {hopper_128x256: 15.724, hopper_128x256_b2: 16.036, hopper_128x256_a2: 16.072, hopper_128x256_b2_stream: 16.207, hopper_128x128: 16.953, hopper_64x128_twice: 17.655, hopper_128x128_b2: 17.760, hopper_128x128_b2_stream: 17.833, hopper_128x96: 20.397, hopper_128x160_a2: 20.424, hopper_128x64: 21.042, hopper_64x64_twice: 21.603, hopper_128x192_b2: 22.102, hopper_128x192_a2: 22.242, hopper_128x192_b2_stream: 24.092, hopper_64x64_turns: 24.198, hopper_128x224_b2: 24.570, hopper_64x128: 26.172, hopper_64x128_a2: 26.698, hopper_128x256_group: 28.022, hopper_64x128_stream: 28.507, hopper_64x64: 29.214, hopper_64x224: 29.770, hopper_64x64_b2: 30.023, hopper_128x256_ab2_group: 30.069, hopper_128x128_group: 30.908, hopper_64x160: 31.644, hopper_64x64_half: 32.485, hopper_64x96: 33.354, hopper_64x128_turns_group: 34.220, hopper_128x192_group: 36.687, hopper_128x192_b2_group: 36.830}
    release: "0.1.0"
    date: 2026-12-26T20:56:07Z
  - problem: matmul m=2048 n=2048 k=2048 type=f32
    chosen: hopper_wide_f32_128x256
    timings_us: {hopper_wide_f32_128x256: 340.912, hopper_wide_unfused: 353.120, hopper_wide_f32_128x128: 355.152, hopper_wide_f32_128x64: 371.776, hopper_wide_f32_64x64: 417.353, hopper_wide_f32_32x64: 494.266, portable_matmul_128x128: 506.565, portable_matmul_64x64: 715.049}
    release: "0.1.0"
    date: 2026-12-26T20:56:07Z
  - problem: matmul m=2048 n=2048 k=2048 type=f64
    chosen: hopper_wide_f64_128x128_resident
    timings_us: {hopper_wide_f64_128x128_resident: 312.032, hopper_wide_f64_128x128: 314.368, hopper_wide_f64_128x64_resident: 319.552, hopper_wide_f64_128x64: 332.256, hopper_wide_f64_64x64: 351.849, hopper_wide_unfused: 358.772, hopper_wide_f64_32x64: 420.236}
    release: "0.1.0"
    date: 2026-12-26T20:56:07Z
  - problem: matmul m=4096 n=4096 k=4096 type=bf16 trans_a=T
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 193.040, hopper_128x128_turns_b2: 194.256, hopper_128x256_b2: 196.616, hopper_128x256: 197.264, hopper_128x256_a2: 197.720, hopper_128x256_b2_stream: 201.056, hopper_128x128: 202.029, hopper_128x128_turns_a2: 202.207, hopper_128x128_b2_stream: 203.312, hopper_128x128_b2: 203.740, hopper_128x256_group: 206.466, hopper_128x256_ab2_group: 208.676, hopper_128x192_b2_stream: 209.674, hopper_128x160_turns_a2: 212.204, hopper_128x160_turns_b2: 213.914, hopper_128x160_turns: 216.284, hopper_128x160_a2: 216.837, hopper_128x224_b2: 217.050, hopper_128x192_b2: 219.492, hopper_128x192_a2: 228.027, hopper_128x192_b2_group: 238.255, hopper_128x128_group: 241.284, hopper_128x192_group: 243.511, hopper_256x160_a2: 248.643, hopper_128x96: 256.822, hopper_64x160: 260.635, hopper_64x192_group: 265.963, hopper_64x224: 269.509, hopper_64x128_turns_group: 287.399, hopper_64x128: 296.843, hopper_64x128_twice: 299.765, hopper_64x128_stream: 313.058}
    release: "0.1.0"
    date: 2026-12-26T20:56:08Z
  - problem: matmul m=4096 n=4096 k=4096 type=f16
    chosen: hopper_128x128_turns
    timings_us: {hopper_128x128_turns: 210.640, hopper_128x128_turns_a2: 211.440, hopper_128x128_turns_b2: 211.792, hopper_128x256: 214.608, hopper_128x128: 215.036, hopper_128x256_a2: 215.456, hopper_128x128_b2_stream: 216.371, hopper_128x256_b2_stream: 219.168, hopper_128x128_b2: 219.755, hopper_128x256_b2: 221.037, hopper_128x256_ab2_group: 222.889, hopper_128x224_b2: 234.570, hopper_128x192_a2: 239.271, hopper_128x256_group: 241.443, hopper_128x160_turns_a2: 250.828, hopper_128x160_a2: 256.170, hopper_256x160_a2: 271.323, hopper_128x160_turns: 275.401, hopper_64x128_twice: 300.295, hopper_128x192_group: 301.061, hopper_64x128: 322.251, hopper_64x128_stream: 322.946, hopper_128x96: 329.338, hopper_64x128_a2: 337.529, hopper_128x128_group: 340.058, hopper_128x64: 340.557, hopper_64x224: 386.748, hopper_64x160: 413.315, hopper_64x64_twice: 428.968, hopper_64x64_turns: 449.481, hopper_64x64: 452.401, hopper_64x192_group: 467.894}
    release: "0.1.0"
    date: 2026-12-26T20:56:08Z
  - problem: matmul m=4096 n=4096 k=4096 type=f8 trans_a=T d.type=bf16
    chosen: hopper_128x256_b2
    timings_us: {hopper_128x256_b2: 109.224, hopper_128x256: 109.784, hopper_128x128: 117.816, hopper_128x128_b2_stream: 119.080, hopper_128x224_b2: 119.488, hopper_64x128_twice: 120.344, hopper_128x256_a2: 121.376, hopper_128x192_b2_stream: 123.455, hopper_128x256_group: 124.328, hopper_128x256_ab2_group: 125.518, hopper_128x192_b2: 126.296, hopper_128x128_group: 127.851, hopper_128x128_b2: 128.248, hopper_128x192_a2: 128.375, hopper_128x160_a2: 128.930, hopper_128x256_b2_stream: 131.517, hopper_128x96: 134.755, hopper_128x192_b2_group: 145.658, hopper_128x192_group: 145.785, hopper_128x64: 148.609, hopper_64x128_turns_group: 151.672, hopper_64x64_turns: 173.621, hopper_64x64_twice: 183.889, hopper_64x64_b2: 191.729, hopper_64x224: 193.427, hopper_64x128_stream: 194.982, hopper_64x128: 196.062, hopper_64x128_a2: 196.141, hopper_64x160: 198.395, hopper_64x64: 198.617, hopper_64x192_group: 204.140, hopper_64x96: 217.423}
    release: "0.1.0"
    date: 2026-12-26T20:56:08Z
  - problem: matmul m=4096 n=4096 k=4096 type=f32
    chosen: hopper_wide_f32_128x256
    timings_us: {hopper_wide_f32_128x256: 2650.176, hopper_wide_unfused: 2695.888, hopper_wide_f32_128x128: 2741.856, hopper_wide_f32_128x64: 2829.888, hopper_wide_f32_64x64: 3034.739, hopper_wide_f32_32x64: 3490.447, portable_matmul_128x128: 3788.843, portable_matmul_64x64: 5377.484}
    release: "0.1.0"
    date: 2026-12-26T20:56:09Z
  - problem: matmul m=4096 n=4096 k=4096 type=f64
    chosen: hopper_wide_f64_128x128_resident
    timings_us: {hopper_wide_f64_128x128_resident: 2481.248, hopper_wide_f64_128x128: 2471.584, hopper_wide_f64_128x64_resident: 2500.624, hopper_wide_f64_128x64: 2578.864, hopper_wide_unfused: 2646.000, hopper_wide_f64_64x64: 2804.695, hopper_wide_f64_32x64: 3230.567}
    release: "0.1.0"
    date: 2026-12-26T20:56:09Z
