# Rewrites the links of the installed Markdown pages, which are written for the source tree, and
# installs the other files that they name. It is part of install_for_prefix.cmake, and uses its
# variables.

# Paths in the source tree that are installed under another name, and where.
set(moved_from client-lib/examples client-lib/include proto/gemmd/ proto/gemmd.proto
               config/gemmd.yaml packaging/kubernetes)
set(moved_to "${DOC_DIR}/examples" "${INCLUDE_DIR}" "${INCLUDE_DIR}/gemmd/" "${DOC_DIR}/gemmd.proto"
             "${DOC_DIR}/gemmd.yaml" "${DOC_DIR}/kubernetes")

# Any other path keeps its place under the folder of the docs.
function(find_installed_path path result)
  foreach(from to IN ZIP_LISTS moved_from moved_to)
    if(path MATCHES "^${from}(.*)")
      set(${result} "${to}${CMAKE_MATCH_1}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${result} "${DOC_DIR}/${path}" PARENT_SCOPE)
endfunction()

# Adds to `linked` the paths that the page names and that no other rule installs.
function(rewrite_page page)
  file(READ "${source}/${page}" text)
  cmake_path(GET page PARENT_PATH folder)
  # A bracket inside an element would break CMake's lists.
  string(REPLACE "](" "<link>" text "${text}")
  string(REGEX MATCHALL "<link>[^)#:\n]+[)#]" links "${text}")
  list(REMOVE_DUPLICATES links)
  foreach(link IN LISTS links)
    string(REGEX MATCH "<link>(.*)(.)" link "${link}")
    set(end "${CMAKE_MATCH_2}")
    cmake_path(APPEND folder "${CMAKE_MATCH_1}" OUTPUT_VARIABLE path)
    cmake_path(NORMAL_PATH path)
    find_installed_path("${path}" installed)
    if(installed STREQUAL "${DOC_DIR}/${path}" AND NOT path MATCHES "^docs/|^[^/]*\\.md$")
      list(APPEND linked "${path}")
    endif()
    file(RELATIVE_PATH relative "${DOC_DIR}/${folder}" "${installed}")
    string(REPLACE "${link}" "](${relative}${end}" text "${text}")
  endforeach()
  string(REPLACE "<link>" "](" text "${text}")
  file(WRITE "$ENV{DESTDIR}${DOC_DIR}/${page}" "${text}")
  set(linked "${linked}" PARENT_SCOPE)
endfunction()

file(GLOB pages RELATIVE "${source}" "${source}/docs/*.md")
set(linked "")
foreach(page IN ITEMS README.md CHANGELOG.md ${pages})
  rewrite_page("${page}")
endforeach()
list(REMOVE_DUPLICATES linked)
foreach(path IN LISTS linked)
  cmake_path(GET path PARENT_PATH folder)
  file(INSTALL "${source}/${path}" DESTINATION "${DOC_DIR}/${folder}" PATTERN __pycache__ EXCLUDE)
endforeach()
