include("${PROJECT_SOURCE_DIR}/cmake/dependencies.cmake")
gpuarray_require_benchmark()

gpuarray_glob_sources(sources)
gpuarray_add_program(gpuarray_benchmarks ${sources})
target_include_directories(gpuarray_benchmarks PRIVATE .)
target_link_libraries(gpuarray_benchmarks PRIVATE benchmark::benchmark_main)

add_custom_target(run_benchmarks COMMAND gpuarray_benchmarks USES_TERMINAL)
