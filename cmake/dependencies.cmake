# doctest and Google Benchmark, for our own programs only: the system's copy, else a pinned
# release, else the distribution's package, for machines that reach nothing but its mirror.
# Everything lands in the build folder, and nothing needs root.
include_guard()

set(GPUARRAY_DOCTEST_URL "https://github.com/doctest/doctest/archive/refs/tags/v2.4.9.tar.gz"
    CACHE STRING "doctest's source archive")
set(GPUARRAY_BENCHMARK_URL "https://github.com/google/benchmark/archive/refs/tags/v1.7.1.tar.gz"
    CACHE STRING "Google Benchmark's source archive")

# Unpacks the archive's one top folder as `destination`, which stays absent on failure.
function(_gpuarray_download url destination)
  set(scratch "${destination}-download")
  file(DOWNLOAD "${url}" "${scratch}/archive"
       STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 5 TIMEOUT 20)
  list(POP_FRONT status failed)
  if(NOT failed)  # A proxy may answer with a page of its own, so unpacking can fail too.
    set(status "not an archive")
    execute_process(COMMAND "${CMAKE_COMMAND}" -E tar xf archive
                    WORKING_DIRECTORY "${scratch}" RESULT_VARIABLE failed ERROR_QUIET)
  endif()
  file(GLOB top "${scratch}/*/CMakeLists.txt")
  if(failed OR NOT top)
    message(STATUS "gpuarray: could not download ${url}: ${status}")
  else()
    cmake_path(GET top PARENT_PATH top)
    file(RENAME "${top}" "${destination}")
  endif()
  file(REMOVE_RECURSE "${scratch}")
endfunction()

# Unpacks `stem`-dev, and the shared library that it links, as `destination`.
function(_gpuarray_unpack_debian stem destination)
  find_program(apt_get apt-get NO_CACHE)
  if(NOT apt_get)
    return()
  endif()
  message(STATUS "gpuarray: unpacking the distribution's ${stem}-dev")

  # The system's package lists may be stale or absent, and only root can refresh them.
  set(scratch "${destination}-download")
  file(MAKE_DIRECTORY "${scratch}/lists/partial")
  set(options -o "Dir::State::Lists=${scratch}/lists" -o "Dir::Cache=${scratch}"
              -o Acquire::Languages=none -o Acquire::Retries=1 -o Acquire::http::Timeout=15)
  execute_process(COMMAND apt-get ${options} update OUTPUT_QUIET ERROR_QUIET)
  execute_process(COMMAND apt-cache ${options} depends --important ${stem}-dev
                  OUTPUT_VARIABLE family ERROR_QUIET)
  string(REGEX MATCHALL "${stem}[^ \n]*" packages "${family}")
  execute_process(COMMAND apt-get ${options} download ${stem}-dev ${packages}
                  WORKING_DIRECTORY "${scratch}" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(NOT failed)
    file(GLOB archives "${scratch}/*.deb")
    foreach(archive IN LISTS archives)
      execute_process(COMMAND dpkg-deb --extract "${archive}" "${destination}"
                      COMMAND_ERROR_IS_FATAL ANY)
    endforeach()
  endif()
  file(REMOVE_RECURSE "${scratch}")
endfunction()

function(_gpuarray_fetch url debian_stem destination)
  if(NOT EXISTS "${destination}")
    _gpuarray_download("${url}" "${destination}")
  endif()
  if(NOT EXISTS "${destination}")
    _gpuarray_unpack_debian(${debian_stem} "${destination}")
  endif()
  if(NOT EXISTS "${destination}")
    message(FATAL_ERROR "gpuarray: ${debian_stem} is not installed and could not be downloaded. "
                        "Install it, or add its prefix to CMAKE_PREFIX_PATH.")
  endif()
endfunction()

# Only the header is used: Debian's CMake package for it cannot be moved.
function(gpuarray_require_doctest)
  set(copy "${PROJECT_BINARY_DIR}/_deps/doctest")
  find_path(doctest_include doctest/doctest.h NO_CACHE)
  if(NOT doctest_include)
    _gpuarray_fetch("${GPUARRAY_DOCTEST_URL}" doctest "${copy}")
    find_path(doctest_include doctest/doctest.h PATHS "${copy}" "${copy}/usr/include"
              NO_CACHE REQUIRED)
  endif()
  message(STATUS "gpuarray: doctest from ${doctest_include}")
  add_library(doctest::doctest INTERFACE IMPORTED)
  target_include_directories(doctest::doctest INTERFACE "${doctest_include}")
endfunction()

function(gpuarray_require_benchmark)
  set(copy "${PROJECT_BINARY_DIR}/_deps/benchmark")
  find_package(benchmark CONFIG QUIET)
  if(NOT benchmark_FOUND)
    _gpuarray_fetch("${GPUARRAY_BENCHMARK_URL}" libbenchmark "${copy}")
    if(EXISTS "${copy}/CMakeLists.txt")
      set(BENCHMARK_ENABLE_TESTING OFF)
      set(BENCHMARK_ENABLE_INSTALL OFF)
      set(BENCHMARK_ENABLE_WERROR OFF)
      set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
      add_subdirectory("${copy}" "${copy}-build" EXCLUDE_FROM_ALL SYSTEM)
      set(benchmark_DIR "${copy}")
    else()
      find_package(benchmark CONFIG REQUIRED PATHS "${copy}/usr")
    endif()
  endif()
  message(STATUS "gpuarray: Google Benchmark from ${benchmark_DIR}")
endfunction()
