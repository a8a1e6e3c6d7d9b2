# How our own examples, tests and benchmarks are compiled. None of it reaches a consumer.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

set(GPUARRAY_SANITIZE "" CACHE STRING "Sanitizers for the CPU back end: address,undefined or thread")
if(GPUARRAY_SANITIZE)
  if(NOT GPUARRAY_BACKEND STREQUAL "cpu")
    message(FATAL_ERROR "gpuarray: GPUARRAY_SANITIZE is for the CPU; on a GPU use compute-sanitizer")
  endif()
  add_compile_options(-fsanitize=${GPUARRAY_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${GPUARRAY_SANITIZE})
endif()
# These two compile slowly. The address sanitizer still finds a bad access, but not a null
# reference that is never read.
if(GPUARRAY_SANITIZE MATCHES "address")
  add_compile_options(-fno-sanitize=null,object-size)
endif()
if(GPUARRAY_SANITIZE MATCHES "thread")  # It cannot see how these two synchronise their threads.
  set(GPUARRAY_WITH_OPENMP OFF)
  set(GPUARRAY_WITH_CBLAS OFF)
endif()

set(GPUARRAY_FILES_PER_UNIT 1 CACHE STRING "How many files of a program are compiled as one")
include("${CMAKE_CURRENT_LIST_DIR}/join_sources.cmake")

# The modules, such as fft, whose headers a source includes.
function(_gpuarray_modules_of result source)
  file(STRINGS "${source}" modules REGEX "^#include <gpuarray/(fft|linalg|nn|safetensors|sparse|text)\\.hpp>")
  list(TRANSFORM modules REPLACE ".*/(.*)\\.hpp.*" "\\1")
  set(${result} ${modules} PARENT_SCOPE)
endfunction()

# The sources in this folder, in its subfolder named after the back end, and in any others given.
# One whose module lacks its library is left out, and named now and among the tests.
function(gpuarray_glob_sources result)
  set(patterns "")
  foreach(folder . ${gpuarray_backend} ${ARGN})
    list(APPEND patterns ${folder}/*.cu ${folder}/*.cpp)
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${patterns})
  foreach(source IN LISTS sources)
    _gpuarray_modules_of(modules "${source}")
    foreach(module IN LISTS modules)
      if(gpuarray_${module}_lacks)
        list(REMOVE_ITEM sources "${source}")
        message(STATUS "gpuarray: skipping ${source}, which needs ${gpuarray_${module}_lacks}")
        set(name "${source}/needs_${gpuarray_${module}_lacks}")
        add_test(NAME "${name}" COMMAND "${CMAKE_COMMAND}" -E true)
        set_tests_properties("${name}" PROPERTIES SKIP_RETURN_CODE 0)
      endif()
    endforeach()
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# A .cu file serves both back ends: GPUARRAY_LANGUAGE says whether it is compiled as CUDA or C++.
function(gpuarray_add_program name)
  set(sources ${ARGN})
  if(GPUARRAY_FILES_PER_UNIT GREATER 1 AND ARGC GREATER 2)
    gpuarray_join_sources(sources ${name} ${GPUARRAY_FILES_PER_UNIT})
  endif()
  if(GPUARRAY_LANGUAGE STREQUAL "CXX")
    set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  endif()
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE gpuarray::gpuarray)
  foreach(source IN LISTS ARGN)
    _gpuarray_modules_of(modules "${source}")
    list(TRANSFORM modules PREPEND gpuarray::)
    target_link_libraries(${name} PRIVATE ${modules})
  endforeach()
  target_compile_options(${name} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
endfunction()
