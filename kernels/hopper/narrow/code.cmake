add_hopper_code(narrow stream matmul.cu)
add_hopper_code(narrow widen widen.cu)
add_hopper_code(narrow quantised quantised.cu)
