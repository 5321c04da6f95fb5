add_hopper_code(batched matmul matmul.cu)
