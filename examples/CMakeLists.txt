gpuarray_glob_sources(sources)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  gpuarray_add_program(${name} ${source})
endforeach()

if(TARGET gpuarray::distributed)
  gpuarray_add_program(distributed_heat distributed/distributed_heat.cu)
  target_link_libraries(distributed_heat PRIVATE gpuarray::distributed)
endif()

add_custom_target(run_examples
  COMMAND vector_add
  COMMAND doublify
  COMMAND mnist_layer
  USES_TERMINAL)
