# gpuarray::jit, with the host compiler.
set(GPUARRAY_LANGUAGE CXX)

add_library(jit_families OBJECT families.cpp)
target_link_libraries(jit_families PRIVATE gpuarray::jit)
gpuarray_add_program(compile_kernels compile_kernels.cpp)
target_link_libraries(compile_kernels PRIVATE gpuarray::jit)
add_dependencies(compile_kernels jit_families)
string(REGEX MATCH "[0-9]+" architecture "${CMAKE_CUDA_ARCHITECTURES};90")
add_test(NAME nvrtc/families COMMAND compile_kernels ${architecture} $<TARGET_OBJECTS:jit_families>)

gpuarray_add_program(jit_compiler ../support/main.cpp compiler.cpp)
target_link_libraries(jit_compiler PRIVATE gpuarray::jit suite_settings)
add_test(NAME nvrtc/compiler COMMAND jit_compiler)
set_tests_properties(nvrtc/families nvrtc/compiler PROPERTIES LABELS nvrtc)

# The suite once more. It takes as long to build as the first, so it is built only when named.
list(FILTER sources EXCLUDE REGEX "^cuda/(own_kernels|planted_faults|program_limits)|\\.cpp$")
list(TRANSFORM sources PREPEND ../)
gpuarray_add_program(gpuarray_jit_tests main.cpp first_use.cpp ${sources})
set_target_properties(gpuarray_jit_tests PROPERTIES EXCLUDE_FROM_ALL ON)
target_link_libraries(gpuarray_jit_tests PRIVATE gpuarray::jit suite_settings)
target_compile_options(gpuarray_jit_tests PRIVATE "-include${CMAKE_CURRENT_SOURCE_DIR}/needs_nvcc.hpp")
