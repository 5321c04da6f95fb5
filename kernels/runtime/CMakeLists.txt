add_library(runtime STATIC cuda.c hip.c launcher.c runtime.c)
target_link_libraries(runtime PUBLIC proto_archive ${CMAKE_DL_LIBS})
