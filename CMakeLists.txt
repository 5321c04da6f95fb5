cmake_minimum_required(VERSION 3.21)
project(gemmd VERSION 0.2.0 LANGUAGES C CXX)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(FATAL_ERROR "gemmd is for 64-bit Linux only")
endif()

option(GEMMD_TESTS "Build the tests and benchmarks" ON)
option(GEMMD_FUZZ "Build the libFuzzer targets, which needs clang" OFF)
option(GEMMD_WERROR "Treat warnings as errors" OFF)
set(GEMMD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(GEMMD_ARCHITECTURES all CACHE STRING
    "The GPU kernels to compile: all, native, none, or a list such as sm_90a,gfx942")
set(GEMMD_KERNELS_FROM "" CACHE PATH "Another build folder, whose compiled GPU kernels to use")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_definitions(_GNU_SOURCE GEMMD_RELEASE="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wvla -Wno-missing-field-initializers
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>
                    $<$<BOOL:${GEMMD_WERROR}>:-Werror>)
if(GEMMD_FUZZ)
  set(GEMMD_SANITIZE fuzzer-no-link,address,undefined)
endif()
if(GEMMD_SANITIZE)
  # These builds take longer than their tests. A report needs only line numbers, and only the
  # reference and the simulator ask for more than -O1.
  add_compile_options(-fsanitize=${GEMMD_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -g1 -O1)
  # A function's clones for wider vectors have the same source, so one is enough to check. The
  # loader would also pick among them before ThreadSanitizer is ready for that code.
  add_compile_options("-Dtarget_clones(...)=")
  add_link_options(-fsanitize=${GEMMD_SANITIZE})
endif()
if(GEMMD_SANITIZE MATCHES thread)
  add_compile_definitions(GEMMD_SANITIZE_THREADS)
endif()
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/proto)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)

include(cmake/protobuf.cmake)
add_subdirectory(proto)
add_subdirectory(kernels)
add_subdirectory(kernels/runtime)
add_subdirectory(daemon)
add_subdirectory(client-lib)
add_subdirectory(packaging)
if(GEMMD_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(GEMMD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
