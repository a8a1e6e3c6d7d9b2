# Joins .cu files into a few units, so that headers are parsed, and common templates compiled, once
# for each unit. CMake's own unity build would have the files' private names clash; here each file
# gets a namespace, after the headers of them all.

# Replaces the .cu files in `list_name` by units named after `program`, of `per_unit` files each.
function(gpuarray_join_sources list_name program per_unit)
  set(result "")
  set(joinable "")
  foreach(source IN LISTS ${list_name})
    cmake_path(ABSOLUTE_PATH source)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    file(READ "${source}" code)
    if(NOT source MATCHES "\\.cu$" OR "\n${code}" MATCHES "\n#(if|define).*\n#include"
       OR code MATCHES "\n(namespace [a-z_:]+ {|template <>|TYPE_TO_STRING|int main)")
      list(APPEND result "${source}")  # It configures its headers, or needs the global scope.
    elseif(code MATCHES "#include <gpuarray.hpp>")
      list(PREPEND joinable "${source}")  # Side by side, so that fewer units parse CUB.
    else()
      list(APPEND joinable "${source}")
    endif()
  endforeach()

  set(number 0)
  while(joinable)
    set(headers "")
    set(bodies "")
    set(folders "")
    foreach(place RANGE 1 ${per_unit})
      if(NOT joinable)
        break()
      endif()
      list(POP_FRONT joinable source)
      file(STRINGS "${source}" includes REGEX "^#include (<.*>|\".*\\.hpp\")")
      list(APPEND headers ${includes})
      cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE name)
      string(MAKE_C_IDENTIFIER "${name}" name)
      string(APPEND bodies "namespace ${name} {\n#include \"${source}\"\n}\n")
      cmake_path(GET source PARENT_PATH folder)
      list(APPEND folders "${folder}")
    endforeach()
    list(REMOVE_DUPLICATES headers)
    list(JOIN headers "\n" headers)
    math(EXPR number "${number} + 1")
    set(unit "${CMAKE_CURRENT_BINARY_DIR}/${program}_${number}.cu")
    file(CONFIGURE OUTPUT "${unit}" CONTENT "@headers@\n@bodies@" @ONLY)
    list(REMOVE_DUPLICATES folders)
    set_source_files_properties("${unit}" PROPERTIES INCLUDE_DIRECTORIES "${folders}")
    list(PREPEND result "${unit}")  # They take longest, so they start first.
  endwhile()
  set(${list_name} ${result} PARENT_SCOPE)
endfunction()
