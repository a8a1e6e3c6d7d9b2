# gpuarray::jit: the CUDA back end for a host compiler. Behind it is one small static library, which
# is built only for those who link it.

function(_gpuarray_define_jit include_dir)
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_headers.cmake")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/gpuarray_jit.cpp")
  file(GLOB_RECURSE headers "${include_dir}/gpuarray/*")
  add_custom_command(OUTPUT "${source}" DEPENDS "${script}" ${headers} VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-Dinclude_dir=${include_dir}" "-Doutput=${source}" -P "${script}"
    COMMENT "Embedding gpuarray's device headers")

  add_library(gpuarray_jit STATIC EXCLUDE_FROM_ALL "${source}")
  target_link_libraries(gpuarray_jit PRIVATE gpuarray::cuda)
  target_compile_definitions(gpuarray_jit PRIVATE GPUARRAY_JIT)
  target_compile_options(gpuarray_jit PRIVATE "$<$<CONFIG:>:-O2>")  # Every launch runs through it.
  # Its source is not there until it is built, which would upset editors.
  set_target_properties(gpuarray_jit PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF)

  # It is imported, so that a user's exported target may link it.
  add_library(gpuarray::jit INTERFACE IMPORTED GLOBAL)
  target_link_libraries(gpuarray::jit INTERFACE gpuarray_jit gpuarray::cuda)
  target_compile_definitions(gpuarray::jit INTERFACE GPUARRAY_JIT)
  # The host compiler reads the kernels' `#pragma unroll`.
  target_compile_options(gpuarray::jit INTERFACE "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-unknown-pragmas>")
endfunction()
