add_hopper_code(tokens matmul matmul.cu)
