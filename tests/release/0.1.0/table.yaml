# Tuning results, for 'gemmctl tuning import'.
---
format: 1
devices:
- architecture: gfx942
  chip: HIP stand-in on the CPU
  compute_units: 2
  problems:
  - problem: matmul m=48 n=32 k=16 type=f16
    chosen: portable_matmul_64x64
    timings_us: {portable_matmul_64x64: 172.319, portable_matmul_general: 205.176, portable_matmul_128x128: 424.271}
    release: "0.1.0"
    date: 2026-12-31T22:04:40Z
  - problem: layernorm m=8 n=64 type=f16 gamma.type=f16
    chosen: portable_layernorm
    timings_us: {portable_layernorm: 238.272}
    release: "0.1.0"
    date: 2026-12-31T22:04:40Z
  - problem: matmul m=48 n=32 k=16 type=bf16 activation=gelu bias.type=bf16
    chosen: portable_matmul_64x64
    timings_us: {portable_matmul_64x64: 256.048, portable_matmul_128x128: 546.608, portable_matmul_general: 571.831}
    release: "0.1.0"
    date: 2026-12-31T22:04:40Z
- architecture: sm_90
  chip: "10de:2335"
  compute_units: 132
  problems:
  - problem: matmul m=4096 n=16 k=4096 type=bf16 trans_a=T a.ld=4104 bias.type=f32 unaligned=b,d
    chosen: hopper_64x64
    timings_us: {hopper_64x64: 12.345, hopper_64x96: wrong, hopper_64x128: faulted}
    date: 2026-01-31T12:00:00Z
- architecture: gfx90a
  problems:
  - problem: softmax m=64 n=1000 type=f16
    chosen: a_retired_solution
    timings_us: {a_retired_solution: 3.500}
