# The jobs that gpuarray::jit can run, built only when named. The harness and the baselines stay
# with nvcc. They are linked last, so that a kernel which both sides use is NVRTC's.
file(GLOB baselines ../cuda/*_baselines.cu)
add_library(gpuarray_jit_baselines STATIC EXCLUDE_FROM_ALL ../harness.cu ${baselines})
target_include_directories(gpuarray_jit_baselines PUBLIC ..)
target_link_libraries(gpuarray_jit_baselines PUBLIC gpuarray::cuda benchmark::benchmark_main)

set(GPUARRAY_LANGUAGE CXX)
set(jobs attention contractions elementwise fft linalg moving moving_related pairs products
         products_related reductions signals together)
list(TRANSFORM jobs REPLACE ".+" "../\\0.cu")
gpuarray_add_program(gpuarray_jit_benchmarks ${jobs})
set_target_properties(gpuarray_jit_benchmarks PROPERTIES EXCLUDE_FROM_ALL ON)
target_link_libraries(gpuarray_jit_benchmarks PRIVATE gpuarray::jit gpuarray_jit_baselines)

gpuarray_add_program(jit_first_use first_use.cpp)
target_link_libraries(jit_first_use PRIVATE gpuarray::jit)
