include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(gemmd-hipblaslt SHARED descriptors.c free.c half_scalars.c handle.c log.c matmul.c
            numerics.c plans.c pointer_arrays.c product.c request.c rows.c session.c transform.c
            vocabulary.c)
add_library(roc::hipblaslt ALIAS gemmd-hipblaslt)
target_include_directories(gemmd-hipblaslt PUBLIC include INTERFACE include/hipblaslt)
target_compile_definitions(gemmd-hipblaslt PRIVATE GEMMD_HIPBLASLT_WITHOUT_HIP)
target_link_libraries(gemmd-hipblaslt PRIVATE libgemmd_interop ops Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(gemmd-hipblaslt PRIVATE LINKER:--as-needed,--exclude-libs,ALL)
if(NOT GEMMD_SANITIZE)
  target_link_options(gemmd-hipblaslt PRIVATE LINKER:--no-undefined)
endif()
# The second folder is for when it is loaded under hipBLASLt's name.
set_target_properties(gemmd-hipblaslt PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                                 INSTALL_RPATH "$ORIGIN;$ORIGIN/..")

# What bears hipBLASLt's own names has folders to itself, so that both can be installed.
set(HEADER_DIR ${CMAKE_INSTALL_INCLUDEDIR}/gemmd-hipblaslt)
set(PACKAGE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/hipblaslt-gemmd)
set(made ${CMAKE_CURRENT_BINARY_DIR})
file(RELATIVE_PATH LIB_TO_HEADERS ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR}/gemmd-hipblaslt)
file(STRINGS include/hipblaslt/hipblaslt-version.h numbers REGEX "VERSION_(MAJOR|MINOR|PATCH)")
string(REGEX MATCHALL "[0-9]+" numbers "${numbers}")
list(JOIN numbers . API_VERSION)

configure_file(hipblaslt-config.cmake.in hipblaslt-config.cmake @ONLY)
configure_file(gemmd-hipblaslt.pc.in gemmd-hipblaslt.pc @ONLY)
write_basic_package_version_file(hipblaslt-config-version.cmake VERSION ${API_VERSION}
                                 COMPATIBILITY AnyNewerVersion)
file(MAKE_DIRECTORY ${made}/gemmd-hipblaslt)
foreach(name IN ITEMS libhipblaslt.so libhipblaslt.so.1)
  file(CREATE_LINK ../libgemmd-hipblaslt.so.0 ${made}/gemmd-hipblaslt/${name} SYMBOLIC)
endforeach()

install(TARGETS gemmd-hipblaslt LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY ${made}/gemmd-hipblaslt DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/ DESTINATION ${HEADER_DIR})
install(FILES ${made}/hipblaslt-config.cmake ${made}/hipblaslt-config-version.cmake
        DESTINATION ${PACKAGE_DIR})
install(FILES ${made}/gemmd-hipblaslt.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
