# The public targets. They are made on the consumer's machine, by the same code for find_package
# and add_subdirectory, because what they link depends on what is installed there.

set(GPUARRAY_BACKEND auto CACHE STRING "What gpuarray::gpuarray means: auto, cuda or cpu")
option(GPUARRAY_WITH_OPENMP "Use OpenMP in the CPU back end when it is found" ON)
option(GPUARRAY_WITH_CBLAS "Use a tuned CBLAS in the CPU back end when one is found" ON)
option(GPUARRAY_WITH_ZLIB "Read compressed files when zlib is found" ON)

enable_language(CXX)  # A CUDA-only project still needs it to find libraries.
include("${CMAKE_CURRENT_LIST_DIR}/cblas.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/distributed.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/jit.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules.cmake")

function(_gpuarray_define_headers include_dir)
  add_library(gpuarray::headers INTERFACE IMPORTED GLOBAL)
  target_include_directories(gpuarray::headers INTERFACE "${include_dir}")
  # The folder that uses it may have no language but CUDA.
  target_compile_features(gpuarray::headers INTERFACE "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>")

  # Shared libraries export the state anyway, and for them the option would change how symbols bind.
  set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
  set(state "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/shared_state.list")
  target_link_options(gpuarray::headers INTERFACE
    "$<${is_program}:$<HOST_LINK:LINKER:--dynamic-list=${state}>>")

  set(Threads_FIND_QUIETLY ON)
  find_package(Threads REQUIRED)
  target_link_libraries(gpuarray::headers INTERFACE Threads::Threads)

  if(GPUARRAY_WITH_ZLIB)
    find_package(ZLIB QUIET)
  endif()
  if(GPUARRAY_WITH_ZLIB AND ZLIB_FOUND)
    target_link_libraries(gpuarray::headers INTERFACE ZLIB::ZLIB)
    set(zlib_summary "zlib" PARENT_SCOPE)
  else()
    target_compile_definitions(gpuarray::headers INTERFACE GPUARRAY_NO_ZLIB)
    set(zlib_summary "no zlib" PARENT_SCOPE)
  endif()
endfunction()

function(_gpuarray_define_cpu)
  add_library(gpuarray::cpu INTERFACE IMPORTED GLOBAL)
  target_link_libraries(gpuarray::cpu INTERFACE gpuarray::headers)
  target_compile_definitions(gpuarray::cpu INTERFACE GPUARRAY_BACKEND_CPU)

  set(openmp "no OpenMP")
  if(GPUARRAY_WITH_OPENMP)
    find_package(OpenMP QUIET COMPONENTS CXX)
    if(OpenMP_CXX_FOUND)
      target_link_libraries(gpuarray::cpu INTERFACE OpenMP::OpenMP_CXX)
      set(openmp "OpenMP")
    endif()
  endif()

  set(cblas "no CBLAS")
  if(GPUARRAY_WITH_CBLAS)
    _gpuarray_find_cblas(cblas_found)
    if(cblas_found)
      target_include_directories(gpuarray::cpu SYSTEM INTERFACE "${GPUARRAY_CBLAS_INCLUDE_DIR}")
      target_link_libraries(gpuarray::cpu INTERFACE "${GPUARRAY_CBLAS_LIBRARY}")
      target_compile_definitions(gpuarray::cpu INTERFACE GPUARRAY_HAS_CBLAS)
      cmake_path(GET GPUARRAY_CBLAS_LIBRARY STEM cblas)
    endif()
  endif()
  set(cpu_summary "${openmp}, ${cblas}" PARENT_SCOPE)
endfunction()

# Needs the toolkit but not the CUDA language: .cpp files can hold and transfer arrays.
function(_gpuarray_define_cuda)
  find_package(CUDAToolkit 12.2 QUIET)
  if(NOT CUDAToolkit_FOUND)
    return()
  endif()
  foreach(library cudart cublas cublasLt nvrtc)
    if(NOT TARGET CUDA::${library})
      message(STATUS "gpuarray: the CUDA toolkit lacks ${library}")
      return()
    endif()
  endforeach()

  # CUDA::nvrtc would link the driver too, and a program could not start to say that it is missing.
  add_library(gpuarray::cuda INTERFACE IMPORTED GLOBAL)
  target_link_libraries(gpuarray::cuda INTERFACE gpuarray::headers
    CUDA::cudart CUDA::cublas CUDA::cublasLt "${CUDA_nvrtc_LIBRARY}" ${CMAKE_DL_LIBS})
  target_compile_definitions(gpuarray::cuda INTERFACE GPUARRAY_BACKEND_CUDA)
  target_compile_options(gpuarray::cuda INTERFACE
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>")

  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # The first to know that nvcc has C++20.
    target_compile_options(gpuarray::cuda INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>")
  else()
    target_compile_features(gpuarray::cuda INTERFACE cuda_std_20)
  endif()

  # CUDA 13 keeps CUB and Thrust where only nvcc looks.
  foreach(directory IN LISTS CUDAToolkit_INCLUDE_DIRS)
    if(IS_DIRECTORY "${directory}/cccl")
      target_include_directories(gpuarray::cuda SYSTEM INTERFACE "${directory}/cccl")
    endif()
  endforeach()
  set(cuda_summary "CUDA ${CUDAToolkit_VERSION}" PARENT_SCOPE)
  set(nvcc "${CUDAToolkit_NVCC_EXECUTABLE}" PARENT_SCOPE)
endfunction()

# Sets gpuarray_backend to the choice, cuda or cpu.
function(gpuarray_define_targets include_dir)
  if(NOT GPUARRAY_BACKEND MATCHES "^(auto|cuda|cpu)$")
    message(FATAL_ERROR "gpuarray: GPUARRAY_BACKEND is '${GPUARRAY_BACKEND}', not auto, cuda or cpu")
  endif()
  set(nvcc "")
  _gpuarray_define_headers("${include_dir}")
  _gpuarray_define_cpu()
  _gpuarray_define_cuda()
  if(TARGET gpuarray::cuda)
    _gpuarray_define_jit("${include_dir}")
  endif()

  if(NOT GPUARRAY_BACKEND STREQUAL "auto")
    set(backend ${GPUARRAY_BACKEND})
  elseif(CMAKE_CUDA_COMPILER_LOADED)
    set(backend cuda)
  else()
    set(backend cpu)
  endif()
  if(NOT TARGET gpuarray::${backend})
    message(FATAL_ERROR
      "gpuarray: the CUDA back end needs the CUDA toolkit, 12.2 or later, with cuBLAS and NVRTC. "
      "Set CUDAToolkit_ROOT to its folder, or choose the CPU with -DGPUARRAY_BACKEND=cpu.")
  endif()
  add_library(gpuarray::gpuarray INTERFACE IMPORTED GLOBAL)
  target_link_libraries(gpuarray::gpuarray INTERFACE gpuarray::${backend})
  set(gpuarray_backend ${backend} PARENT_SCOPE)

  message(STATUS "gpuarray: using the ${backend} back end (${${backend}_summary}, ${zlib_summary})")
  if(backend STREQUAL "cpu" AND GPUARRAY_BACKEND STREQUAL "auto" AND nvcc)
    message(STATUS
      "gpuarray: ${nvcc} is installed. For the GPU, link gpuarray::jit, or put your array code in "
      ".cu files and add, before gpuarray is found or added:\n"
      "     set(CMAKE_CUDA_ARCHITECTURES native)  # or the GPU's number, such as 90 for an H100\n"
      "     enable_language(CUDA)")
  endif()
  _gpuarray_define_distributed(${backend})
  foreach(module fft linalg nn safetensors sparse text)
    _gpuarray_define_module(${module} ${backend})
    set(gpuarray_${module}_lacks "${gpuarray_${module}_lacks}" PARENT_SCOPE)
  endforeach()
endfunction()
