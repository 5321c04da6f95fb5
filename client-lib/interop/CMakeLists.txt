add_library(interop OBJECT bounce.c error.c imports.c map.c outputs.c program_runtime.c stream.c)
target_include_directories(interop PUBLIC ../include)

add_library(libgemmd_interop SHARED $<TARGET_OBJECTS:interop>)
target_link_libraries(libgemmd_interop PUBLIC libgemmd PRIVATE ops runtime Threads::Threads)
target_link_options(libgemmd_interop PRIVATE LINKER:--as-needed)
if(NOT GEMMD_SANITIZE)
  target_link_options(libgemmd_interop PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(libgemmd_interop PROPERTIES OUTPUT_NAME gemmd-interop
                                                  VERSION ${PROJECT_VERSION} SOVERSION 0)
