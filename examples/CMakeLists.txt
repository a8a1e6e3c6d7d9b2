gpuarray_glob_sources(sources)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  gpuarray_add_program(${name} ${source})
endforeach()

add_custom_target(run_examples
  COMMAND vector_add
  COMMAND doublify
  COMMAND mnist_layer
  USES_TERMINAL)
