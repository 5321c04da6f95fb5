add_hopper_code(model f32 kernels.cu)
add_hopper_code(model f64 kernels.cu -DKERNEL_DOUBLE)
add_hopper_code(model elementwise elementwise.cu)
add_hopper_code(model few_tokens few_tokens.cu)
