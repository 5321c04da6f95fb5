file(GLOB OPS_SOURCES CONFIGURE_DEPENDS ops/*.c)
add_library(ops STATIC ${OPS_SOURCES})
target_link_libraries(ops PUBLIC proto_archive m)

file(GLOB CHOICE_SOURCES CONFIGURE_DEPENDS choice/*.c)
add_library(choice STATIC ${CHOICE_SOURCES})
target_link_libraries(choice PUBLIC ops)

file(GLOB FAMILY_SOURCES CONFIGURE_DEPENDS cpu/*.c portable/*.c portable/*/*.c
     portable/*/*/*.c hopper/*.c hopper/*/*.c resident/*.c)
add_library(families STATIC ${FAMILY_SOURCES})
target_include_directories(families SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIRS})
# Loops that choose between floats become vectors only if nobody minds the exception flags.
target_compile_options(families PRIVATE -fno-trapping-math)
# A sanitizer's checks prevent that, so with them -O3 would only slow the build.
if(NOT GEMMD_SANITIZE)
  target_compile_options(families PRIVATE -O3)
endif()
target_link_libraries(families PUBLIC ops Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB JUDGE_SOURCES CONFIGURE_DEPENDS reference/*.c)
list(FILTER JUDGE_SOURCES EXCLUDE REGEX "/blas\\.c$")
add_library(judge STATIC ${JUDGE_SOURCES})
# GCC would pass each value and its error through memory, to make a vector of the two.
target_compile_options(judge PRIVATE -fno-tree-slp-vectorize)
if(GEMMD_SANITIZE)
  target_compile_options(judge PRIVATE -O2)
endif()
target_link_libraries(judge PUBLIC proto_archive m)

# The judge with OpenBLAS for large products. Its weak reference alone would not fetch the function.
add_library(reference STATIC reference/blas.c)
target_link_libraries(reference PUBLIC judge PRIVATE PkgConfig::OPENBLAS)
target_link_options(reference INTERFACE LINKER:--undefined=multiply_by_blas)
