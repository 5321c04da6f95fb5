# The daemon as an operator meets it: who gets in, its watchdog, systemd and the package.
foreach(name IN ITEMS access gpu_access watchdog)
  add_executable(test_${name} service/test_${name}.c)
  target_link_libraries(test_${name} PRIVATE service_support)
endforeach()
add_service_test(access cpu test_access)
set(gpu_devices ${DEVICES})
list(REMOVE_ITEM gpu_devices cpu)
add_service_test(gpu_access "${gpu_devices}" test_gpu_access)
add_service_test(watchdog hipsim test_watchdog)

function(add_python_test name devices file)
  add_service_test(${name} "${devices}" with_daemon ${GEMMD_PYTHON} -B
                   ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endfunction()

add_python_test(systemd "${DEVICES}" service/test_systemd.py)
add_python_test(namespaces "${DEVICES}" service/test_namespaces.py)
add_python_test(gemmctl_doctor hipsim service/test_gemmctl_doctor.py)
add_python_test(gemmctl_reload cpu service/test_gemmctl_reload.py)

add_test(NAME unit.deployment
         COMMAND ${GEMMD_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/packaging/test_deployment.py)

# What is built with a sanitizer can be linked only with it.
if(NOT GEMMD_SANITIZE)
  add_python_test(package cpu packaging/test_package.py)

  add_executable(list_solutions release/list_solutions.c)
  target_link_libraries(list_solutions PRIVATE families)
  add_service_test(releases hipsim with_daemon --config "tuning: manual" ${GEMMD_PYTHON} -B
                   ${CMAKE_CURRENT_SOURCE_DIR}/release/test_releases.py)
endif()
