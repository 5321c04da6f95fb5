foreach(part IN ITEMS amax gather normalise softmax tiled transform)
  add_hopper_code(rows ${part} ${part}.cu)
endforeach()
