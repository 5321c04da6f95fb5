add_library(ops STATIC ops/call.c ops/kernel_args.c ops/overlap.c ops/rules.c ops/shape.c)
target_link_libraries(ops PUBLIC proto_archive m)

add_library(families STATIC cpu/blas.c cpu/family.c cpu/matmul.c cpu/rows.c portable/family.c
                            hopper/family.c)
target_include_directories(families SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIRS})
target_compile_options(families PRIVATE -O3)
target_link_libraries(families PUBLIC ops ${CMAKE_DL_LIBS})

add_library(reference STATIC reference/judge.c reference/matmul.c reference/numbers.c
                             reference/rows.c reference/sample.c)
target_link_libraries(reference PUBLIC proto_archive m PRIVATE PkgConfig::OPENBLAS)
