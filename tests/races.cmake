# What ./dev test runs under ThreadSanitizer: the target "races" builds the tests with that label.
if(NOT GEMMD_SANITIZE MATCHES thread)
  return()
endif()

add_custom_target(races)

function(add_race_tests devices)
  foreach(name IN LISTS ARGN)
    add_dependencies(races test_${name})
    add_service_test(${name}.races "${devices}" ${CMAKE_CURRENT_SOURCE_DIR}/support/without-races
                     $<TARGET_FILE:test_${name}>)
    list(TRANSFORM devices APPEND .${name}.races OUTPUT_VARIABLE added)
    set_tests_properties(${added} PROPERTIES LABELS races)
  endforeach()
endfunction()

add_race_tests("cpu;hipsim" interruptions monitoring published queues sequences soak waits)
# A worker takes seconds to start on the watched simulator, and most of these start many.
add_race_tests(cpu buffers lifecycle lost_replies processes protocol recovery ring stopped_clients
               store)
add_race_tests(hipsim interop interop_launches interop_streams merging staging tuning)
