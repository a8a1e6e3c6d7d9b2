# A project of its own: docs/reference/dlpack.md has the commands.
cmake_minimum_required(VERSION 3.25)
project(activation LANGUAGES CXX)

if(GPUARRAY_BACKEND STREQUAL "cpu")
  set_source_files_properties(activation.cu PROPERTIES LANGUAGE CXX)
else()
  set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "GPU architectures")
  enable_language(CUDA)
endif()

add_subdirectory(../.. gpuarray)  # or find_package(gpuarray REQUIRED)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(activation NOMINSIZE NB_SUPPRESS_WARNINGS activation.cu)
target_include_directories(activation SYSTEM PRIVATE "${DLPACK_INCLUDE_DIR}")
target_link_libraries(activation PRIVATE gpuarray::gpuarray)
