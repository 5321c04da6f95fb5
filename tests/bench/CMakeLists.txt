set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_library(timing STATIC timing.c)
target_link_libraries(timing PUBLIC private_daemon)

add_executable(bench_cpu cpu.c rows_case.c)
target_link_libraries(bench_cpu PRIVATE timing PkgConfig::OPENBLAS)

add_executable(bench_rows rows.c rows_case.c rows_torch.c)
target_link_libraries(bench_rows PRIVATE timing)
configure_file(rows_torch.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/rows_torch.py COPYONLY)

add_executable(bench_overheads counting.c overheads.c)
target_link_libraries(bench_overheads PRIVATE timing daemon)

add_executable(bench_disturbance disturbance.c)
target_link_libraries(bench_disturbance PRIVATE timing)

add_executable(bench_estimates estimates.c)
target_link_libraries(bench_estimates PRIVATE timing)

add_executable(bench_recovery recovery.c)
target_link_libraries(bench_recovery PRIVATE timing)

# These two sources take the place of their copies in the library, with the rates as variables.
add_executable(fit_rates fit_rates.c shape_list.c survey.c
               ${PROJECT_SOURCE_DIR}/kernels/hopper/matmul/cost.c
               ${PROJECT_SOURCE_DIR}/kernels/hopper/wide/schedule.c)
target_compile_options(fit_rates PRIVATE -include tests/bench/fitted_rate.h)
target_link_libraries(fit_rates PRIVATE timing families)

add_executable(first_result_gemmd first_result.c first_result_gemmd.c)
target_link_libraries(first_result_gemmd PRIVATE libgemmd)

add_library(run_loop MODULE run_loop.c)
target_link_libraries(run_loop PRIVATE libgemmd)

add_library(crowd_member OBJECT crowd_check.c crowd_data.c crowd_member.c)
target_link_libraries(crowd_member PUBLIC timing)
add_executable(crowd_member_gemmd crowd_caller_gemmd.c)
target_link_libraries(crowd_member_gemmd PRIVATE crowd_member)

add_executable(bench_crowd crowd.c crowd_cases.c crowd_mps.c crowd_results.c crowd_team.c)
target_link_libraries(bench_crowd PRIVATE timing)
add_dependencies(bench_crowd crowd_member_gemmd)

add_executable(with_mps crowd_mps.c with_mps.c)
target_link_libraries(with_mps PRIVATE timing)

# The peer is cuBLASLt, which only the benchmarks use.
find_program(GEMMD_NVCC nvcc PATHS /usr/local/cuda/bin NO_CACHE)
get_filename_component(cuda_bin "${GEMMD_NVCC}" DIRECTORY)
find_path(CUDA_INCLUDE cublasLt.h HINTS ${cuda_bin}/../include)
find_library(CUBLASLT NAMES cublasLt libcublasLt.so.13 libcublasLt.so.12 HINTS ${cuda_bin}/../lib64)
find_library(CUDART NAMES cudart libcudart.so.13 libcudart.so.12 HINTS ${cuda_bin}/../lib64)
if(NOT CUDA_INCLUDE OR NOT CUBLASLT OR NOT CUDART OR GEMMD_SANITIZE)
  return()
endif()

add_library(peer STATIC peer.c)
target_include_directories(peer SYSTEM PUBLIC ${CUDA_INCLUDE})
target_link_libraries(peer PUBLIC ${CUBLASLT} ${CUDART})

add_executable(first_result_cublaslt first_result.c first_result_cublaslt.c)
target_link_libraries(first_result_cublaslt PRIVATE peer)

add_executable(crowd_member_cublaslt crowd_caller_cublaslt.c)
target_link_libraries(crowd_member_cublaslt PRIVATE crowd_member peer)
add_dependencies(bench_crowd crowd_member_cublaslt)

add_library(contest STATIC contest.c)
target_link_libraries(contest PUBLIC timing peer)
foreach(name IN ITEMS latency other_program replay startup)
  add_executable(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE contest)
endforeach()

add_executable(bench_interop crowd_mps.c interop.c $<TARGET_OBJECTS:interop>)
target_link_libraries(bench_interop PRIVATE contest)

add_library(race STATIC answer.c compare.c entrant.c entrant_ours.c entrant_theirs.c expected.c
                        health.c options.c pool.c race.c rig.c workload.c)
target_link_libraries(race PUBLIC timing peer ${CMAKE_DL_LIBS})

add_executable(bench_shapes floor.c shape_list.c shapes.c)
target_link_libraries(bench_shapes PRIVATE race)
configure_file(shapes.csv ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/shapes.csv COPYONLY)

add_executable(bench_tuning shape_list.c tuning.c)
target_link_libraries(bench_tuning PRIVATE race)

add_executable(bench_features feature_list.c features.c)
target_link_libraries(bench_features PRIVATE race)
