# The tests hold libgemmd's objects, and a second copy would know none of their handles.
foreach(name IN ITEMS copies imports)
  add_executable(test_interop_${name} test_${name}.c ../support/own_runtime.c
                                      $<TARGET_OBJECTS:interop>)
  target_link_libraries(test_interop_${name} PRIVATE runtime service_support)
endforeach()
target_link_options(test_interop_copies PRIVATE LINKER:--wrap=gemmd_submit,--wrap=gemmd_replay)
target_link_options(test_interop_imports PRIVATE
                    LINKER:--wrap=gemmd_buffer_import,--wrap=gemmd_poll)
add_service_test(interop_copies "${DEVICES}" test_interop_copies)
add_service_test(interop_imports hipsim test_interop_imports)
