# What needs a process of its own, such as start-up and exit.
gpuarray_glob_sources(programs)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  gpuarray_add_program(program_${name} "${source}")
  target_include_directories(program_${name} PRIVATE ..)
  target_link_libraries(program_${name} PRIVATE ${CMAKE_DL_LIBS})
  add_test(NAME programs/${name} COMMAND program_${name})
  set_tests_properties(programs/${name} PROPERTIES LABELS programs ${exclusive})
endforeach()

if(gpuarray_backend STREQUAL "cuda")
  target_compile_options(program_fast_math PRIVATE --use_fast_math)
endif()

if(TARGET program_gpt2)
  add_test(NAME programs/gpt2_public COMMAND program_gpt2 public)
  set_tests_properties(programs/gpt2_public PROPERTIES
    LABELS programs ${exclusive} SKIP_REGULAR_EXPRESSION "^Skipped")
endif()
