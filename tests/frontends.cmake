# The tests of the front ends over libgemmd: the BLAS preload, the Python package and the examples.

# ./dev test makes this, with NumPy's wheel, ml_dtypes and pytest.
set(GEMMD_VENV ${PROJECT_SOURCE_DIR}/build/venv CACHE PATH "The virtual environment for the tests")
set(venv_python ${GEMMD_VENV}/bin/python)

add_library(tripwire MODULE support/tripwire.c)

set(launch with_daemon ${CMAKE_COMMAND} -E env GEMMD_TEST_WHEEL_PYTHON=${venv_python})
set(blas_devices ${DEVICES})
if(GEMMD_SANITIZE)
  # The library does the same on every device, and the sanitized simulator would take minutes.
  set(blas_devices cpu)
endif()
if(GEMMD_SANITIZE MATCHES address)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
                  OUTPUT_VARIABLE asan_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND launch GEMMD_TEST_PRELOAD=${asan_runtime})
endif()
set(script ${launch} ${GEMMD_PYTHON} -B)
add_service_test(blas "${blas_devices}" ${script} ${CMAKE_CURRENT_LIST_DIR}/service/test_blas.py)
list(REMOVE_ITEM blas_devices hipsim) # on which Netlib's many small calls take minutes
add_service_test(blas_netlib "${blas_devices}" ${script}
                 ${CMAKE_CURRENT_LIST_DIR}/service/test_blas_netlib.py)
add_service_test(gemmctl_exec cpu ${script} ${CMAKE_CURRENT_LIST_DIR}/service/test_gemmctl_exec.py)

# The package has no C of its own, and the leaks of an MPI library are not ours to judge.
if(GEMMD_SANITIZE)
  return()
endif()

add_service_test(python "${DEVICES}" with_daemon ${venv_python} -B -m pytest -q -rfEs
                 -p no:cacheprovider ${CMAKE_CURRENT_LIST_DIR}/python)

add_service_test(minilm "${DEVICES}" with_daemon ${venv_python} -B -m pytest -q -rfEs
                 -p no:cacheprovider ${CMAKE_CURRENT_LIST_DIR}/minilm)

# ./dev test makes this too. Importing PyTorch takes seconds, so one process runs all of these.
set(GEMMD_TORCH_PYTHON ${PROJECT_SOURCE_DIR}/build/torch/bin/python CACHE FILEPATH
    "A Python with PyTorch and transformers")
add_service_test(torch "cpu;gpu" with_daemon --config "tuning: manual" ${GEMMD_TORCH_PYTHON} -B -m
                 pytest -q -rfEs -p no:cacheprovider -p no:logging ${CMAKE_CURRENT_LIST_DIR}/torch)

# The variables let Open MPI run as root and on few cores, as MPICH does anyway.
set(for_mpi ${CMAKE_COMMAND} -E env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
            OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

add_service_test(ways_in cpu ${for_mpi} GEMMD_BUILD=${PROJECT_BINARY_DIR} ${GEMMD_PYTHON} -B
                 ${CMAKE_CURRENT_LIST_DIR}/packaging/test_ways_in.py ${venv_python}
                 ${GEMMD_TORCH_PYTHON})

find_program(GEMMD_MPIRUN mpirun)
if(TARGET mpi_blocks AND GEMMD_MPIRUN)
  add_service_test(mpi_blocks "${DEVICES}" with_daemon ${for_mpi} ${GEMMD_MPIRUN} -n 4
                   $<TARGET_FILE:mpi_blocks> 203)
  list(TRANSFORM DEVICES APPEND .mpi_blocks OUTPUT_VARIABLE mpi_tests)
  set_tests_properties(${mpi_tests} PROPERTIES FAIL_REGULAR_EXPRESSION "loaded by [^1]|^1 ranks")
else()
  add_skipped_test(cpu.mpi_blocks "there is no MPI")
endif()
