add_library(client OBJECT
  src/buffer.c src/caller.c src/conn.c src/error.c src/failures.c src/gate.c src/handles.c
  src/link.c src/owned_fds.c src/plan.c src/published.c src/queue.c src/recovery.c src/resumption.c src/sequence.c
  src/transfer.c src/wait.c)
target_include_directories(client PUBLIC include)
target_link_libraries(client PUBLIC proto Threads::Threads)

add_library(libgemmd SHARED)
target_link_libraries(libgemmd PRIVATE client proto)
target_include_directories(libgemmd INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(libgemmd PROPERTIES OUTPUT_NAME gemmd VERSION ${PROJECT_VERSION} SOVERSION 0)

add_subdirectory(interop)
add_subdirectory(hipblaslt)

# The archive holds one pre-linked object whose inner names are local, so that they cannot clash
# with a program's own.
set(prelinked ${CMAKE_CURRENT_BINARY_DIR}/gemmd.o)
add_custom_command(
  OUTPUT ${prelinked}
  COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:client> $<TARGET_OBJECTS:proto> -o ${prelinked}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${prelinked}
  DEPENDS client proto $<TARGET_OBJECTS:client> $<TARGET_OBJECTS:proto>
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(libgemmd_static STATIC ${prelinked})
target_link_libraries(libgemmd_static INTERFACE PkgConfig::PROTOBUF_C Threads::Threads)
target_include_directories(libgemmd_static INTERFACE include)
set_target_properties(libgemmd_static PROPERTIES OUTPUT_NAME gemmd LINKER_LANGUAGE C
                      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

# What gemmctl shares with the tests and benchmarks. It reaches into the library for the admin
# connection, so it links the library's objects.
add_library(tooling STATIC gemmctl/admin.c gemmctl/placement.c)
target_link_libraries(tooling PUBLIC client ops reference)

add_library(commands STATIC
  gemmctl/adjust.c gemmctl/ask.c gemmctl/bench.c gemmctl/bench_flags.c gemmctl/bench_print.c
  gemmctl/bench_recipes.c gemmctl/cli.c gemmctl/command_words.c gemmctl/counters.c gemmctl/explain.c
  gemmctl/doctor.c gemmctl/doctor_devices.c gemmctl/doctor_socket.c gemmctl/reload.c
  gemmctl/file_matmul.c gemmctl/file_request.c gemmctl/file_rows.c gemmctl/flags.c gemmctl/json.c
  gemmctl/listings.c gemmctl/npy.c gemmctl/npy_header.c gemmctl/problem_file.c
  gemmctl/problem_includes.c gemmctl/problem_keys.c gemmctl/problem_yaml.c gemmctl/progress.c
  gemmctl/prometheus.c gemmctl/publishing.c gemmctl/retune.c gemmctl/safetensors.c
  gemmctl/selftest.c gemmctl/selftest_print.c gemmctl/snapshot.c gemmctl/stats.c gemmctl/table.c
  gemmctl/text.c gemmctl/tuning.c gemmctl/view.c gemmctl/whole_file.c)
target_link_libraries(commands PUBLIC tooling tuning_table PkgConfig::CJSON)

add_executable(gemmctl gemmctl/main.c)
target_link_libraries(gemmctl PRIVATE commands)

add_subdirectory(blas)
add_subdirectory(python)

foreach(example IN ITEMS first_matmul layer)
  add_executable(${example} examples/${example}.c)
  target_link_libraries(${example} PRIVATE libgemmd m)
  target_compile_options(${example} PRIVATE -pedantic) # holds the header to strict C11
  set_target_properties(${example} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_executable(mpi_blocks examples/mpi_blocks.c)
  target_link_libraries(mpi_blocks PRIVATE libgemmd MPI::MPI_C)
  set_target_properties(mpi_blocks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endif()
