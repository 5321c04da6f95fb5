pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# add_skipped_test(<name> <reason>), in the place of a test that this build lacks the means for.
function(add_skipped_test name reason)
  add_test(NAME ${name} COMMAND sh -c [[echo "skipped: $0" && exit 77]] ${reason})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

foreach(architecture IN LISTS ALL_ARCHITECTURES)
  if(NOT KERNEL_SUMMARY MATCHES ${architecture})
    add_skipped_test(unit.kernels_for_${architecture} "no compiler here builds for ${architecture}")
  endif()
endforeach()

add_subdirectory(hipsim)

# This needs the sanitizer's runtime to be a library of its own, as GCC's is.
if(GEMMD_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  add_library(leak_roots OBJECT support/leak_roots.c)
  target_sources(daemon_main INTERFACE $<TARGET_OBJECTS:leak_roots>)
endif()

add_library(private_daemon STATIC support/admin_calls.c support/daemon.c support/restarts.c)
target_link_libraries(private_daemon PUBLIC tooling)
add_dependencies(private_daemon gemmd hipforward hipsim)

add_library(service_support STATIC support/draw.c support/service.c support/sharing.c
                                   support/tuned_service.c support/wire_client.c)
target_link_libraries(service_support PUBLIC private_daemon PkgConfig::CMOCKA)

# A generic target's source is that of gfx1100 or gfx1201. The sanitizers slow the simulator
# greatly, so they take one chip of each kind: gfx90a's loops are gfx942's, and gfx1100's gfx1201's.
string(REPLACE " " ";" tested_chips "${KERNEL_SUMMARY}")
list(FILTER tested_chips EXCLUDE REGEX "sm_90a|generic")
if(GEMMD_SANITIZE)
  list(REMOVE_ITEM tested_chips gfx90a gfx1100)
endif()
list(JOIN tested_chips " " tested_chips)
set_source_files_properties(support/service.c PROPERTIES
                            COMPILE_DEFINITIONS TESTED_CHIPS="${tested_chips}")

foreach(name IN ITEMS read_published with_daemon)
  add_executable(${name} support/${name}.c)
  target_link_libraries(${name} PRIVATE private_daemon)
endforeach()

add_executable(static_cxx_client service/static_cxx_client.cpp)
target_link_libraries(static_cxx_client PRIVATE libgemmd_static)
target_compile_options(static_cxx_client PRIVATE -pedantic -Wconversion -Wold-style-cast)
set_target_properties(static_cxx_client PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)

foreach(name IN ITEMS config formats judge overlap planned_shapes problem_key samples share
                     shipped_tables slices stages)
  add_executable(test_${name} unit/test_${name}.c)
  target_link_libraries(test_${name} PRIVATE service_support daemon)
  add_test(NAME unit.${name} COMMAND test_${name})
endforeach()

add_executable(test_merge unit/test_merge.c)
target_link_libraries(test_merge PRIVATE service_support daemon)
add_test(NAME unit.merge COMMAND test_merge)

add_executable(test_head unit/test_head.c fuzz/no_kernels.c)
target_link_libraries(test_head PRIVATE daemon PkgConfig::CMOCKA)
target_link_options(test_head PRIVATE LINKER:--wrap=request_prepare LINKER:--wrap=request_bind_again
                                      LINKER:--wrap=problems_generation)
add_test(NAME unit.head COMMAND test_head)

add_executable(test_pipeline unit/test_pipeline.c unit/stream_player.c)
target_link_libraries(test_pipeline PRIVATE service_support daemon)
add_test(NAME unit.pipeline COMMAND test_pipeline)

# The archive hides libgemmd's inner names, many of which the daemon has too.
add_executable(test_ring unit/test_ring.c unit/inner_worker.c fuzz/no_kernels.c)
target_link_libraries(test_ring PRIVATE libgemmd_static daemon PkgConfig::CMOCKA)
target_link_options(test_ring PRIVATE LINKER:--wrap=mmap LINKER:--wrap=munmap)
add_test(NAME unit.ring COMMAND test_ring)

add_executable(test_scheduler unit/test_scheduler.c fuzz/no_kernels.c)
target_link_libraries(test_scheduler PRIVATE daemon PkgConfig::CMOCKA)
target_link_options(test_scheduler PRIVATE LINKER:--wrap=launch_heads)
add_test(NAME unit.scheduler COMMAND test_scheduler)

add_executable(test_user_caps unit/test_user_caps.c fuzz/no_kernels.c)
target_link_libraries(test_user_caps PRIVATE daemon PkgConfig::CMOCKA)
target_link_options(test_user_caps PRIVATE LINKER:--wrap=request_prepare)
add_test(NAME unit.user_caps COMMAND test_user_caps)

foreach(name IN ITEMS wgmma_launches rows_launches call_class hopper_solutions)
  add_executable(test_${name} unit/test_${name}.c unit/launch_checks.c)
  target_link_libraries(test_${name} PRIVATE service_support choice families)
  add_test(NAME unit.${name} COMMAND test_${name})
endforeach()
target_sources(test_wgmma_launches PRIVATE unit/product_checks.c)

add_executable(test_gemv_launches unit/test_gemv_launches.c)
target_link_libraries(test_gemv_launches PRIVATE service_support daemon families)
add_test(NAME unit.gemv_launches COMMAND test_gemv_launches)

add_executable(test_attention_launches unit/test_attention_launches.c)
target_link_libraries(test_attention_launches PRIVATE service_support families)
add_test(NAME unit.attention_launches COMMAND test_attention_launches)

foreach(name IN ITEMS bench_line tuning_table)
  add_executable(test_${name} unit/test_${name}.c)
  target_link_libraries(test_${name} PRIVATE service_support commands)
  add_test(NAME unit.${name} COMMAND test_${name})
endforeach()

if(BUILDS_NVIDIA)
  find_program(GEMMD_NVCC nvcc PATHS /usr/local/cuda/bin NO_CACHE)
  foreach(registers IN ITEMS 32 128)
    add_test(NAME unit.spills_with_${registers}_registers
             COMMAND ${PROJECT_SOURCE_DIR}/scripts/compile-tuned ${GEMMD_NVCC} -cubin -arch=sm_90
                     -maxrregcount=${registers} ${CMAKE_CURRENT_SOURCE_DIR}/unit/spills.cu -o
                     spills_${registers}.cubin)
  endforeach()
  set_tests_properties(unit.spills_with_32_registers PROPERTIES WILL_FAIL ON)
else()
  add_skipped_test(unit.spills "no compiler here builds for sm_90a")
endif()

# add_service_test(<name> <devices> <command>...). A test on a GPU is skipped where there is none.
# OpenBLAS's threads are told to sleep as soon as they are idle. By default they first spin for tens
# of milliseconds, at the start of each program and after each product of the reference.
function(add_service_test name devices)
  foreach(device IN LISTS devices)
    if(device STREQUAL "hipsim" AND NOT KERNEL_SUMMARY MATCHES gfx942)
      add_skipped_test(${device}.${name} "no compiler here builds for gfx942")
    else()
      add_test(NAME ${device}.${name} COMMAND ${ARGN})
      set_tests_properties(${device}.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
                           ENVIRONMENT "GEMMD_TEST_DEVICE=${device};OPENBLAS_THREAD_TIMEOUT=4")
    endif()
  endforeach()
endfunction()

# Sanitizers and GPU drivers fight over the address space.
set(DEVICES cpu hipsim)
if(NOT GEMMD_SANITIZE)
  list(APPEND DEVICES gpu)
endif()

set(SERVICE_TESTS bad_input buffers drawn epilogues groups huge lifecycle matmul processes protocol
                  queues rows staging tensor_cores transform types narrow_weights wide_floats
                  terms
                  merging monitoring plan_options interop limits published recovery soak sequences
                  store tuning waits lost_replies refused_restores stopped_clients model_operations
                  joined few_tokens tokens interruptions)
foreach(name IN LISTS SERVICE_TESTS ITEMS cpu_threads gpu_trouble matrix_cores several_gpus users
                                         greedy_users attention_kernels block_scales batched)
  add_executable(test_${name} service/test_${name}.c)
  target_link_libraries(test_${name} PRIVATE service_support)
endforeach()
foreach(name IN LISTS SERVICE_TESTS)
  add_service_test(${name} "${DEVICES}" test_${name})
endforeach()
target_sources(test_interop PRIVATE support/own_runtime.c)
target_link_libraries(test_interop PRIVATE interop)
target_sources(test_soak PRIVATE support/soak_client.c)
target_sources(test_stopped_clients PRIVATE support/stop_points.c)
target_link_options(test_lost_replies PRIVATE LINKER:--wrap=frame_send)
target_link_options(test_refused_restores PRIVATE LINKER:--wrap=link_call LINKER:--wrap=pthread_create)
target_link_libraries(test_store PRIVATE PkgConfig::SQLITE)
target_compile_definitions(test_gpu_trouble PRIVATE GEMMD_KERNELS="${KERNEL_SUMMARY}")
add_service_test(cpu_threads cpu test_cpu_threads)
add_service_test(gpu_trouble hipsim test_gpu_trouble)
list(FILTER DEVICES EXCLUDE REGEX cpu)
add_service_test(matrix_cores "${DEVICES}" test_matrix_cores)
# By far the longest test starts first, so that the others run beside it.
set_tests_properties(hipsim.matrix_cores PROPERTIES COST 1000 TIMEOUT 1200)
add_service_test(attention_kernels "${DEVICES}" test_attention_kernels)
if(gpu IN_LIST DEVICES)
  add_service_test(block_scales gpu test_block_scales)
  add_service_test(batched gpu test_batched)
endif()
list(PREPEND DEVICES cpu)
add_service_test(several_gpus hipsim test_several_gpus)
add_service_test(users cpu test_users)
add_service_test(greedy_users "${DEVICES}" test_greedy_users)

set(wrapped malloc calloc realloc aligned_alloc strdup mmap memfd_create ftruncate socket socketpair
            eventfd epoll_create1 sendmsg recvmsg pthread_create)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
add_library(failing OBJECT support/failing.c)
target_link_options(failing INTERFACE ${wrapped} LINKER:--export-dynamic-symbol=test_call_fails)
add_executable(gemmd_failing)
target_link_libraries(gemmd_failing PRIVATE failing daemon_main)
add_executable(test_failing_calls service/test_failing_calls.c)
target_link_libraries(test_failing_calls PRIVATE failing service_support)
add_dependencies(test_failing_calls gemmd_failing)
# In a folder that the bundle leaves out.
set_target_properties(gemmd_failing test_failing_calls PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/failing)
add_service_test(failing_calls "cpu;hipsim" test_failing_calls)

# The system's own Python comes first, since that is the one that its NumPy package serves.
find_program(GEMMD_PYTHON python3 HINTS /usr/bin)
foreach(name IN ITEMS npy bench buffers problem_files reports selftest tuning)
  set(devices ${DEVICES})
  # The sanitizers already see each of the simulator's kernels in matrix_cores.
  if(GEMMD_SANITIZE AND name STREQUAL selftest)
    set(devices cpu)
  endif()
  add_service_test(gemmctl_${name} "${devices}" with_daemon --config "tuning: manual"
                   ${GEMMD_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/service/test_gemmctl_${name}.py)
endforeach()

# Code objects are checked in the folder that has compiled them.
if(KERNEL_SUMMARY MATCHES gfx942 AND NOT GEMMD_KERNELS_FROM)
  add_test(NAME unit.code_objects
           COMMAND ${GEMMD_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/unit/test_code_objects.py
                   ${CODE_DIR} ${PROJECT_SOURCE_DIR} ${AMD_CLANG} ${CMAKE_C_COMPILER})
  add_test(NAME unit.cdna_code COMMAND ${GEMMD_PYTHON} -B
           ${CMAKE_CURRENT_SOURCE_DIR}/unit/test_cdna_code.py ${CODE_DIR} ${AMD_CLANG})
elseif(NOT GEMMD_KERNELS_FROM)
  add_skipped_test(unit.code_objects "no compiler here builds for gfx942")
endif()

add_test(NAME unit.checks
         COMMAND ${GEMMD_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/checks/test_checks.py)

include(resident.cmake)
include(frontends.cmake)
include(deployment.cmake)
include(races.cmake)
add_subdirectory(bench)
add_subdirectory(hipblaslt)
add_subdirectory(interop)
