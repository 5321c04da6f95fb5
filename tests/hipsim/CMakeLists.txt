file(GLOB kernel_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/portable/*.hip)
# These are the same on every chip.
file(GLOB pack_sources CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/kernels/portable/matrix/packed/matrix_pack_*.hip)
list(APPEND kernel_sources ${pack_sources})
add_library(hipsim MODULE cdna.cpp devices.cpp everyday.cpp fibres.cpp graphs.cpp matrix_cores.cpp memory.cpp
                          modules.cpp programs.cpp streams.cpp virtual_memory.cpp
                          ${kernel_sources})
target_link_libraries(hipsim PRIVATE Threads::Threads)
target_compile_options(hipsim PRIVATE -O2 -g1)
set_target_properties(hipsim PROPERTIES CXX_VISIBILITY_PRESET hidden)
# Kernels use thread-local storage all the time. With descriptors that needs no call of
# __tls_get_addr(), which the sanitizers intercept at a cost of up to half the simulator's time.
if(GEMMD_SANITIZE AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64
   AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(hipsim PRIVATE -mtls-dialect=gnu2)
endif()

# Kernels change stacks at each barrier, which ThreadSanitizer cannot follow. It does see the
# streams, through which the daemon's threads are ordered.
set(unfollowed -fno-sanitize=thread)
set(as_kernel -include tests/hipsim/target_sim.h ${unfollowed})
set_source_files_properties(${kernel_sources} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "${as_kernel}")
# It jumps between stacks, and tells the sanitizer so itself.
set_source_files_properties(fibres.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
# The models do most of the arithmetic, and touch no memory of a kernel's but its sums.
set_source_files_properties(matrix_cores.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=all")

file(GLOB cdna_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/portable/matrix/cdna/*.hip)
set_source_files_properties(${cdna_sources} PROPERTIES COMPILE_OPTIONS
                            -includetests/hipsim/cdna_sim.h)
set(chips gfx90a gfx942 gfx950 gfx1100 gfx1201 sm_80)
if(GEMMD_SANITIZE MATCHES thread)
  set(chips gfx942 gfx1100) # the tests of races use no other
endif()
foreach(chip IN LISTS chips)
  matrix_sources_of(${chip} matrix_sources)
  list(TRANSFORM matrix_sources PREPEND ${PROJECT_SOURCE_DIR}/)
  list(REMOVE_ITEM matrix_sources ${pack_sources})
  set_source_files_properties(${matrix_sources} PROPERTIES LANGUAGE CXX)
  add_library(hipsim_${chip} OBJECT ${matrix_sources})
  target_compile_options(hipsim_${chip} PRIVATE -include tests/hipsim/machine_sim.h -O1 -g1
                                                -fno-strict-aliasing -DMATRIX_CHIP=${chip}
                                                ${unfollowed})
  # The sanitized tests run little on these two, so a quick build matters more.
  if(GEMMD_SANITIZE MATCHES address AND chip MATCHES "gfx90a|gfx1100")
    target_compile_options(hipsim_${chip} PRIVATE -Og)
  endif()
  target_link_libraries(hipsim PRIVATE hipsim_${chip})
endforeach()

foreach(chip IN ITEMS gfx1100 gfx1201)
  add_executable(test_banks_${chip} banks.cpp)
  target_compile_options(test_banks_${chip} PRIVATE -include tests/hipsim/machine_sim.h -O1 -g1
                                                    -fno-strict-aliasing -DMATRIX_CHIP=${chip})
  add_test(NAME unit.banks_of_${chip} COMMAND test_banks_${chip})
endforeach()

add_library(hipforward MODULE everyday.cpp forward.c)
target_link_libraries(hipforward PRIVATE ${CMAKE_DL_LIBS})

# Only a GPU can run the one that forwards, so a call that it lacks would otherwise show late.
add_test(NAME unit.hip_substitutes_have_the_same_calls
         COMMAND bash -c [[calls() { nm -D --defined-only "$1" | grep -o ' T hip[A-Z].*'; }
                           calls "$0" | grep hipMalloc && diff <(calls "$0") <(calls "$1")]]
                 $<TARGET_FILE:hipsim> $<TARGET_FILE:hipforward>)
