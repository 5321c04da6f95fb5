file(GLOB kernel_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/portable/*.hip)
add_library(hipsim MODULE devices.cpp fibres.cpp graphs.cpp memory.cpp modules.cpp programs.cpp
                          streams.cpp ${kernel_sources})
target_link_libraries(hipsim PRIVATE Threads::Threads)
set_target_properties(hipsim PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_sources(hipsim PRIVATE everyday.cpp)

set(as_kernel -include tests/hipsim/target_sim.h)
set_source_files_properties(${kernel_sources} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "${as_kernel}")
set_source_files_properties(modules.cpp PROPERTIES COMPILE_OPTIONS "${as_kernel}")
# It jumps between stacks, and tells the sanitizer so itself.
set_source_files_properties(fibres.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
