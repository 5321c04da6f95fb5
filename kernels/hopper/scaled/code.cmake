add_hopper_code(scaled single_128 persistent.cu -DKERNEL_KIND=single -DCOL_COUNT=128)
add_hopper_code(scaled single_112 persistent.cu -DKERNEL_KIND=single -DCOL_COUNT=112)
add_hopper_code(scaled group_128 persistent.cu -DKERNEL_KIND=group -DCOL_COUNT=128)
add_hopper_code(scaled split split.cu)
