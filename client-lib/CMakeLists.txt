file(GLOB CLIENT_SOURCES CONFIGURE_DEPENDS src/*.c)
add_library(client OBJECT ${CLIENT_SOURCES})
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
add_library(tooling STATIC gemmctl/base/admin.c gemmctl/bench/placement.c)
target_link_libraries(tooling PUBLIC client ops reference)

file(GLOB COMMAND_SOURCES CONFIGURE_DEPENDS gemmctl/*/*.c)
list(FILTER COMMAND_SOURCES EXCLUDE REGEX "/(admin|placement)[.]c$")
add_library(commands STATIC ${COMMAND_SOURCES})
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
