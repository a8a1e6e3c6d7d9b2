include("${PROJECT_SOURCE_DIR}/cmake/dependencies.cmake")
gpuarray_require_benchmark()

gpuarray_glob_sources(sources)
if(gpuarray_backend STREQUAL "cuda")
  file(GLOB variants CONFIGURE_DEPENDS variants/*.cu)
  list(PREPEND sources ${variants})  # They take longest to compile.
endif()
gpuarray_add_program(gpuarray_benchmarks ${sources})
target_include_directories(gpuarray_benchmarks PRIVATE .)
target_link_libraries(gpuarray_benchmarks PRIVATE benchmark::benchmark_main)
if(gpuarray_backend STREQUAL "cuda")
  add_subdirectory(jit)
endif()

# Without Python there are no peers and no chart, but the jobs still run beside their baselines.
find_program(GPUARRAY_PYTHON NAMES python3 python DOC "The Python that holds the benchmarks' peers")
if(GPUARRAY_PYTHON)
  set(scoreboard "${GPUARRAY_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/scoreboard/run.py")
endif()
add_custom_target(run_benchmarks COMMAND ${scoreboard} "$<TARGET_FILE:gpuarray_benchmarks>"
                  USES_TERMINAL)
