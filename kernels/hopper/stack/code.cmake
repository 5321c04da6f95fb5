add_hopper_code(stack copy_lines copy_lines.cu)
