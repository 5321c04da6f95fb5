set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzzers)

add_library(fuzz_support STATIC cpu_worker.c tool_files.c)
target_link_libraries(fuzz_support PUBLIC daemon commands)

add_custom_target(fuzzers)
foreach(name IN ITEMS config frames npy plan problem_file publishing ring safetensors
                      tuning_table)
  add_executable(fuzz_${name} fuzz_${name}.c no_kernels.c)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

target_link_options(fuzz_config PRIVATE LINKER:--wrap=getpwnam,--wrap=getgrnam)
target_link_options(fuzz_publishing PRIVATE LINKER:--wrap=child_send,--wrap=draw_published_id)
foreach(name IN ITEMS npy problem_file safetensors)
  target_link_options(fuzz_${name} PRIVATE LINKER:--wrap=fatal)
endforeach()
