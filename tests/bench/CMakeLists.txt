set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_library(benchmark_harness STATIC common/harness.c)
target_link_libraries(benchmark_harness PUBLIC private_daemon)

add_executable(bench_cpu rows/cpu.c rows/rows_case.c)
target_link_libraries(bench_cpu PRIVATE benchmark_harness PkgConfig::OPENBLAS)

add_executable(bench_rows rows/rows.c rows/rows_case.c)
target_link_libraries(bench_rows PRIVATE benchmark_harness)
configure_file(rows/rows_torch.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/rows_torch.py COPYONLY)

add_executable(bench_overheads latency/counting.c latency/overheads.c)
target_link_libraries(bench_overheads PRIVATE benchmark_harness daemon)

add_executable(bench_disturbance latency/disturbance.c)
target_link_libraries(bench_disturbance PRIVATE benchmark_harness)

add_executable(bench_long_loads latency/long_loads.c)
target_link_libraries(bench_long_loads PRIVATE benchmark_harness)

add_executable(bench_estimates cost_model/estimates.c)
target_link_libraries(bench_estimates PRIVATE benchmark_harness)

add_executable(bench_portable matmul/portable.c)
target_link_libraries(bench_portable PRIVATE benchmark_harness)

add_executable(bench_recovery latency/recovery.c)
target_link_libraries(bench_recovery PRIVATE benchmark_harness)

# These sources take the place of their copies in the library, with the rates as variables.
add_executable(fit_rates cost_model/fit_rates.c common/shape_list.c
               ${PROJECT_SOURCE_DIR}/kernels/hopper/batched/tiles.c
               ${PROJECT_SOURCE_DIR}/kernels/hopper/matmul/cost.c
               ${PROJECT_SOURCE_DIR}/kernels/hopper/tokens/cost.c
               ${PROJECT_SOURCE_DIR}/kernels/hopper/wide/schedule.c)
target_compile_options(fit_rates PRIVATE -include tests/bench/cost_model/fitted_rate.h)
target_link_libraries(fit_rates PRIVATE benchmark_harness families)

add_executable(first_result_gemmd latency/first_result.c latency/first_result_gemmd.c)
target_link_libraries(first_result_gemmd PRIVATE libgemmd)

add_library(run_loop MODULE python/run_loop.c)
target_link_libraries(run_loop PRIVATE libgemmd)

add_library(benchmark_process OBJECT processes/data.c processes/process.c)
target_link_libraries(benchmark_process PUBLIC benchmark_harness)
add_executable(benchmark_process_gemmd processes/backend_gemmd.c)
target_link_libraries(benchmark_process_gemmd PRIVATE benchmark_process)

add_executable(bench_crowd processes/main.c processes/cases.c common/mps.c
                           processes/results.c processes/group.c)
target_link_libraries(bench_crowd PRIVATE benchmark_harness)
add_dependencies(bench_crowd benchmark_process_gemmd)

add_executable(with_mps common/mps.c common/with_mps.c)
target_link_libraries(with_mps PRIVATE benchmark_harness)

# The rest need cuBLASLt, which only the benchmarks use.
find_program(GEMMD_NVCC nvcc PATHS /usr/local/cuda/bin NO_CACHE)
get_filename_component(cuda_bin "${GEMMD_NVCC}" DIRECTORY)
find_path(CUDA_INCLUDE cublasLt.h HINTS ${cuda_bin}/../include)
find_library(CUBLASLT NAMES cublasLt libcublasLt.so.13 libcublasLt.so.12 HINTS ${cuda_bin}/../lib64)
find_library(CUDART NAMES cudart libcudart.so.13 libcudart.so.12 HINTS ${cuda_bin}/../lib64)
if(NOT CUDA_INCLUDE OR NOT CUBLASLT OR NOT CUDART OR GEMMD_SANITIZE)
  return()
endif()

add_library(cublaslt_baseline STATIC common/cublaslt.c)
target_include_directories(cublaslt_baseline SYSTEM PUBLIC ${CUDA_INCLUDE})
target_link_libraries(cublaslt_baseline PUBLIC ${CUBLASLT} ${CUDART})

add_executable(first_result_cublaslt latency/first_result.c latency/first_result_cublaslt.c)
target_link_libraries(first_result_cublaslt PRIVATE cublaslt_baseline)

add_custom_command(
  OUTPUT plain_rows.o
  COMMAND ${GEMMD_NVCC} -c -O2 -arch=sm_80 -gencode=arch=compute_80,code=sm_90 -Xcompiler=-fPIC
          -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/processes/plain_rows.cu -o plain_rows.o
  DEPENDS processes/plain_rows.cu processes/plain_rows.h)
add_executable(benchmark_process_cublaslt processes/backend_cublaslt.c plain_rows.o)
set_target_properties(benchmark_process_cublaslt PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(benchmark_process_cublaslt PRIVATE benchmark_process cublaslt_baseline)
add_dependencies(bench_crowd benchmark_process_cublaslt)

add_library(cublaslt_comparison STATIC common/comparison.c)
target_link_libraries(cublaslt_comparison PUBLIC benchmark_harness cublaslt_baseline)
foreach(name IN ITEMS latency other_program replay startup)
  add_executable(bench_${name} latency/${name}.c)
  target_link_libraries(bench_${name} PRIVATE cublaslt_comparison)
endforeach()

# These time the shared libraries, which must not take the harness's copy of libgemmd for their own.
add_library(gemmd_hipblaslt_calls STATIC common/gemmd_hipblaslt.c)
target_compile_definitions(gemmd_hipblaslt_calls PRIVATE GEMMD_HIPBLASLT_WITHOUT_HIP)
target_link_libraries(gemmd_hipblaslt_calls PUBLIC roc::hipblaslt libgemmd_interop)
add_executable(bench_interop common/mps.c latency/interop.c)
target_link_libraries(bench_interop PRIVATE benchmark_harness cublaslt_baseline
                                            gemmd_hipblaslt_calls runtime)
target_link_options(bench_interop PRIVATE LINKER:--exclude-libs,ALL)
add_executable(interop_process latency/interop_process.c)
target_link_libraries(interop_process PRIVATE cublaslt_baseline gemmd_hipblaslt_calls)
add_executable(bench_interop_processes latency/interop_processes.c)
target_link_libraries(bench_interop_processes PRIVATE benchmark_harness cublaslt_baseline)
add_dependencies(bench_interop_processes interop_process)

add_library(matmul_measurement STATIC matmul/candidate.c matmul/candidate_cublaslt.c
            matmul/candidate_gemmd.c matmul/fixture.c matmul/measure.c matmul/options.c
            matmul/verifier.c matmul/workload.c)
target_link_libraries(matmul_measurement PUBLIC benchmark_harness cublaslt_baseline
                                                ${CMAKE_DL_LIBS})

add_executable(bench_shapes common/shape_list.c matmul/shapes.c)
target_link_libraries(bench_shapes PRIVATE matmul_measurement)
configure_file(matmul/shapes.csv ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/shapes.csv COPYONLY)

add_executable(bench_tuning common/shape_list.c matmul/tuning.c)
target_link_libraries(bench_tuning PRIVATE matmul_measurement)

add_executable(bench_features matmul/features.c)
target_link_libraries(bench_features PRIVATE matmul_measurement)

add_executable(bench_block_scales matmul/block_scales.c)
target_link_libraries(bench_block_scales PRIVATE matmul_measurement)
