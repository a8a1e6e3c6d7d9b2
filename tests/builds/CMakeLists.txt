# Two shared libraries in one program. On CUDA the second holds only older PTX, so that its kernels
# differ from the first's although their names agree.
if(gpuarray_backend STREQUAL "cpu")
  set_source_files_properties(library.cu PROPERTIES LANGUAGE CXX)
  set(visibilities hidden)
else()
  set(visibilities hidden default)
endif()

add_library(two_libraries_main OBJECT two_libraries.cpp)
target_link_libraries(two_libraries_main PUBLIC gpuarray::gpuarray doctest::doctest)

function(add_link_order name)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE two_libraries_main ${ARGN})
  add_test(NAME builds/${name} COMMAND ${name})
  set_tests_properties(builds/${name} PROPERTIES LABELS builds ${exclusive})
endfunction()

foreach(visibility IN LISTS visibilities)
  foreach(name first second)
    add_library(${name}_${visibility} SHARED library.cu)
    target_link_libraries(${name}_${visibility} PRIVATE gpuarray::gpuarray)
    target_compile_definitions(${name}_${visibility} PRIVATE LIBRARY_NAME=${name})
    set_target_properties(${name}_${visibility} PROPERTIES
      CXX_VISIBILITY_PRESET ${visibility} CUDA_VISIBILITY_PRESET ${visibility})
  endforeach()
  set_target_properties(second_${visibility} PROPERTIES CUDA_ARCHITECTURES 75-virtual)
  add_link_order(two_libraries_${visibility} first_${visibility} second_${visibility})
  add_link_order(two_libraries_${visibility}_reversed second_${visibility} first_${visibility})
endforeach()

# Plugins. One of them finds a config.hpp with another version before the real one.
set(config "${PROJECT_SOURCE_DIR}/include/gpuarray/support/config.hpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${config}")
file(READ "${config}" text)
string(REGEX REPLACE "define GPUARRAY_VERSION [0-9]+" "define GPUARRAY_VERSION 1" text "${text}")
file(CONFIGURE OUTPUT other/gpuarray/support/config.hpp CONTENT "@text@" @ONLY)
add_library(other_version MODULE other_version.cpp)
target_include_directories(other_version BEFORE PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/other")
target_link_libraries(other_version PRIVATE gpuarray::gpuarray)

add_executable(plugins plugins.cpp)
target_link_libraries(plugins PRIVATE gpuarray::gpuarray ${CMAKE_DL_LIBS})
add_dependencies(plugins first_hidden other_version)
add_test(NAME builds/plugins
  COMMAND plugins $<TARGET_FILE:first_hidden> $<TARGET_FILE:other_version>)
set_tests_properties(builds/plugins PROPERTIES LABELS builds ${exclusive})

if(gpuarray_backend STREQUAL "cpu")
  add_library(own_overloads OBJECT own_overloads.cpp)
  target_link_libraries(own_overloads PRIVATE gpuarray::gpuarray)
endif()
