# A project that uses an installed hipBLASLt. HIP_HEADERS and HIP_LIBRARY say where HIP is.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C CXX)

find_package(hipblaslt 1.0 REQUIRED)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 11)
add_compile_options(-Wall -Wextra -Werror -pedantic)
link_libraries(roc::hipblaslt)
configure_file(abi.c abi.cpp COPYONLY)

add_library(hip INTERFACE)
target_include_directories(hip SYSTEM INTERFACE ${HIP_HEADERS})

add_executable(abi_c abi.c)
add_executable(abi_c_hip abi.c)
add_executable(abi_cxx abi.cpp)
add_executable(abi_cxx_hip abi.cpp)
target_compile_definitions(abi_c PRIVATE GEMMD_HIPBLASLT_WITHOUT_HIP)
target_compile_definitions(abi_cxx PRIVATE GEMMD_HIPBLASLT_WITHOUT_HIP GEMMD_HIPBLASLT_LEAN
                                           WITHOUT_PREFIX)
target_compile_definitions(abi_c_hip PRIVATE WITHOUT_PREFIX)
target_link_libraries(abi_c_hip hip)
target_link_libraries(abi_cxx_hip hip)

add_executable(ext_program ext_program.cpp)
target_link_libraries(ext_program hip ${HIP_LIBRARY})

add_executable(program program.cpp)
target_compile_definitions(program PRIVATE __HIP_PLATFORM_AMD__)
target_link_libraries(program hip ${HIP_LIBRARY})
