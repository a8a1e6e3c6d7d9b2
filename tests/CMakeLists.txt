include("${PROJECT_SOURCE_DIR}/cmake/dependencies.cmake")
gpuarray_require_doctest()

set(checks "${PROJECT_SOURCE_DIR}/cmake/checks")
if(gpuarray_backend STREQUAL "cuda")  # Some tests read, or use up, the GPU's free memory.
  set(exclusive RESOURCE_LOCK gpu)
endif()

# The doctest suite: one program, and one ctest entry for each of its files.
gpuarray_glob_sources(sources array runtime ops/* io interop jit)
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(suite_settings INTERFACE)
target_include_directories(suite_settings INTERFACE .)
target_link_libraries(suite_settings INTERFACE doctest::doctest)
target_compile_definitions(suite_settings INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS FMT_HEADER_ONLY
  GPUARRAY_RELEASED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/released")
gpuarray_add_program(gpuarray_tests ${support} ${sources})
target_link_libraries(gpuarray_tests PRIVATE suite_settings)

foreach(source IN LISTS sources)
  add_test(NAME ${source} COMMAND gpuarray_tests --source-file=*tests/${source})
  set_tests_properties(${source} PROPERTIES
    LABELS suite ${exclusive} SKIP_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()

add_test(NAME environment/check_stale COMMAND gpuarray_tests --test-case=GPUARRAY_CHECK_STALE*)
set_tests_properties(environment/check_stale PROPERTIES LABELS suite ${exclusive}
  ENVIRONMENT GPUARRAY_CHECK_STALE=1 FAIL_REGULAR_EXPRESSION "test cases: +0 ")

if(gpuarray_backend STREQUAL "cuda")
  add_custom_target(sanitize USES_TERMINAL VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E env "CUDA_HOME=${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}"
            "${CMAKE_CURRENT_SOURCE_DIR}/sanitize.sh" "$<TARGET_FILE:gpuarray_tests>")
  add_dependencies(sanitize gpuarray_tests)
endif()

file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/CTestCustom.cmake" CONTENT
  "set(CTEST_CUSTOM_POST_TEST [[\"${CMAKE_COMMAND}\" \"-Dsuite=$<TARGET_FILE:gpuarray_tests>\" \
-P \"${checks}/list_skipped.cmake\"]])\n" CONDITION "$<CONFIG:${CMAKE_BUILD_TYPE}>")

file(GLOB outputs CONFIGURE_DEPENDS examples/*.txt)
foreach(expected IN LISTS outputs)
  cmake_path(GET expected STEM name)
  file(GLOB_RECURSE source "${PROJECT_SOURCE_DIR}/examples/${name}.cu")
  if(source AND NOT TARGET ${name})  # It is for the other back end, or lacks a library.
    continue()
  endif()
  add_test(NAME examples/${name} COMMAND "${CMAKE_COMMAND}"
    "-Dexample=$<TARGET_FILE:${name}>" "-Dexpected=${expected}" -P "${checks}/example_output.cmake")
  set_tests_properties(examples/${name} PROPERTIES
    LABELS examples ${exclusive} SKIP_REGULAR_EXPRESSION "^-- Skipped")
endforeach()

add_subdirectory(builds)
add_subdirectory(programs)
add_subdirectory(distributed)
if(gpuarray_backend STREQUAL "cuda")
  add_subdirectory(nvrtc)
endif()

# Misuse that must not compile. Only front ends run, so no GPU is needed.
set(includes "$<TARGET_PROPERTY:gpuarray::gpuarray,INTERFACE_INCLUDE_DIRECTORIES>")
set(definitions "$<TARGET_PROPERTY:gpuarray::gpuarray,INTERFACE_COMPILE_DEFINITIONS>")
set(flags -std=c++20 "-I$<JOIN:${includes},$<SEMICOLON>-I>" "-D$<JOIN:${definitions},$<SEMICOLON>-D>")
file(GLOB misuses CONFIGURE_DEPENDS compile_errors/*.cu compile_errors/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${misuses})
foreach(source IN LISTS misuses)
  cmake_path(GET source STEM name)
  file(STRINGS "${source}" only_cuda REGEX "^// backend: cuda")
  if(gpuarray_backend STREQUAL "cpu" AND only_cuda)
    continue()
  elseif(gpuarray_backend STREQUAL "cuda" AND source MATCHES "\\.cu$")
    set(compiler "${CMAKE_CUDA_COMPILER}" --extended-lambda --ptx -o ${name}.ptx)
    if(CMAKE_CUDA_HOST_COMPILER)
      list(APPEND compiler -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
    endif()
  else()
    set(compiler "${CMAKE_CXX_COMPILER}" -fsyntax-only -x c++)
  endif()
  add_test(NAME compile_errors/${name} COMMAND "${CMAKE_COMMAND}"
    "-Dcommand=${compiler};${flags}" "-Dsource=${source}" -P "${checks}/compile_error.cmake")
  set_tests_properties(compile_errors/${name} PROPERTIES LABELS compile_errors)
endforeach()
