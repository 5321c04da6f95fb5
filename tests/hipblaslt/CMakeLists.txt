add_library(hipblaslt_support STATIC call.c ../support/own_runtime.c)
target_link_libraries(hipblaslt_support PUBLIC service_support roc::hipblaslt ${CMAKE_DL_LIBS})
target_compile_definitions(hipblaslt_support PUBLIC GEMMD_HIPBLASLT_WITHOUT_HIP)
# The tests hold libgemmd's objects, which the library must not take for its own.
target_link_options(hipblaslt_support INTERFACE LINKER:--exclude-libs,ALL)

foreach(name IN ITEMS results sessions statuses)
  add_executable(test_hipblaslt_${name} test_${name}.c)
  target_link_libraries(test_hipblaslt_${name} PRIVATE hipblaslt_support)
  add_service_test(hipblaslt_${name} "${DEVICES}" test_hipblaslt_${name})
endforeach()

foreach(name IN ITEMS ext user_arguments)
  add_executable(test_hipblaslt_${name} test_${name}.cpp ext_support.c)
  target_link_libraries(test_hipblaslt_${name} PRIVATE hipblaslt_support)
  add_service_test(hipblaslt_${name} "${DEVICES}" test_hipblaslt_${name})
endforeach()

add_executable(test_hipblaslt_elements test_elements.cpp)
target_link_libraries(test_hipblaslt_elements PRIVATE reference roc::hipblaslt)
target_compile_definitions(test_hipblaslt_elements PRIVATE GEMMD_HIPBLASLT_WITHOUT_HIP)
add_test(NAME unit.hipblaslt_elements COMMAND test_hipblaslt_elements)

# Another project cannot link a library that was built with sanitizers.
find_path(GEMMD_HIP_HEADERS hip/hip_runtime_api.h HINTS ${PROJECT_BINARY_DIR}/tools/usr/include
          PATHS /opt/rocm/include)
if(GEMMD_SANITIZE)
  return()
elseif(GEMMD_HIP_HEADERS)
  add_service_test(hipblaslt_installed hipsim with_daemon ${GEMMD_PYTHON} -B
                   ${CMAKE_CURRENT_SOURCE_DIR}/test_installed.py ${CMAKE_COMMAND} ${GEMMD_HIP_HEADERS})
else()
  add_skipped_test(hipsim.hipblaslt_installed "there are no HIP headers")
endif()
