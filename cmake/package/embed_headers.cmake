# Writes the one source of the library behind gpuarray::jit, which holds the text of every header that
# device code may include. Usage: cmake -Dinclude_dir=... -Doutput=... -P embed_headers.cmake
cmake_minimum_required(VERSION 3.25)

set(stand_in gpuarray/jit/standard_library.hpp)
file(GLOB_RECURSE pending RELATIVE "${include_dir}" "${include_dir}/gpuarray/formula/*.hpp"
     "${include_dir}/gpuarray/functors/*.hpp")
list(APPEND pending gpuarray/jit/kernels.hpp ${stand_in})

set(done "")
set(entries "")
while(pending)
  list(POP_FRONT pending header)
  if(header IN_LIST done)
    continue()
  endif()
  list(APPEND done ${header})
  if(header MATCHES "^gpuarray/")
    file(READ "${include_dir}/${header}" text)
    string(REGEX MATCHALL "\n#include <[^ >]+>" included "${text}")
    list(TRANSFORM included REPLACE ".*<(.*)>" "\\1")
    list(APPEND pending ${included})
  else()
    set(text "#include <${stand_in}>\n")
  endif()
  string(APPEND entries "{\"${header}\", R\"header(${text})header\"},\n")
endwhile()

# The compiler's options and the cache's format count too.
file(SHA256 "${include_dir}/gpuarray/jit/compiler.hpp" compiler)
file(SHA256 "${include_dir}/gpuarray/interop/nvrtc.hpp" options)
string(SHA256 digest "${compiler}${options}${entries}")

file(WRITE "${output}" "#define GPUARRAY_BUILDS_JIT_LIBRARY
#include <gpuarray/core.hpp>
#include <gpuarray/jit/loader.hpp>

gpuarray::detail::jit::embedded_headers gpuarray::detail::jit::device_headers() {
  static constexpr source_header all[] = {\n${entries}};
  return {all, \"${digest}\"};
}
")
