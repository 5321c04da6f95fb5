add_hopper_code(gemv matmul matmul.cu)
