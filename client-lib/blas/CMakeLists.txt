include(GNUInstallDirs)

add_library(gemmd-blas SHARED blocks.c call.c transfer.c cblas.c fortran.c offload.c own_blas.c route.c
                              session.c settings.c tally.c)
target_link_libraries(gemmd-blas PRIVATE libgemmd Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(gemmd-blas PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS gemmd-blas LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# gemmctl exec finds the library from its own place.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_sources(gemmctl PRIVATE ../gemmctl/exec.c ../gemmctl/program.c)
target_compile_definitions(gemmctl PRIVATE INSTALLED_BIN_TO_LIB="${bin_to_lib}")
add_dependencies(gemmctl gemmd-blas)
