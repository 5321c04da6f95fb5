find_program(PROTOC_C protoc-c REQUIRED)
set(GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED_DIR})
include_directories(SYSTEM ${GENERATED_DIR})

# Adds the C code for <name>.proto, in the current folder, to a target.
function(target_protobuf target name)
  set(outputs ${GENERATED_DIR}/${name}.pb-c.c ${GENERATED_DIR}/${name}.pb-c.h)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${PROTOC_C} --c_out=${GENERATED_DIR} -I${CMAKE_CURRENT_SOURCE_DIR}
            -I${PROJECT_SOURCE_DIR}/proto ${CMAKE_CURRENT_SOURCE_DIR}/${name}.proto
    DEPENDS ${name}.proto ${PROJECT_SOURCE_DIR}/proto/gemmd.proto)
  target_sources(${target} PRIVATE ${outputs})
endfunction()
