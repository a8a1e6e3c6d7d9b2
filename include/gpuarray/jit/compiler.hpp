#pragma once

#include <span>
#include <string>
#include <string_view>

#include <gpuarray/interop/nvrtc.hpp>
#include <gpuarray/interop/ptx.hpp>
#include <gpuarray/jit/disk_cache.hpp>
#include <gpuarray/jit/spelling.hpp>

// From a kernel's spelling to its code. None of it needs a GPU.
namespace GPUARRAY_NAMESPACE::detail::jit {

/// The headers that device code may include, as they were when the program was built.
struct embedded_headers {
  std::span<const source_header> all;
  std::string_view digest;
};

/// cmake/package/embed_headers.cmake writes its definition.
embedded_headers device_headers();

struct kernel_image {
  std::string symbol;
  std::string code;
};

/// It includes every formula and functor, since any may be among the kernel's arguments.
inline source_program program_for(const spelled_kernel& kernel) {
  source_program program{"compiling a kernel",
                         "#include <gpuarray/jit/kernels.hpp>\n",
                         {"--device-as-default-execution-space", "--device-int128",
                          "-DGPUARRAY_BACKEND_CUDA", message("-DCUDART_VERSION=", CUDART_VERSION)}};
  for (const source_header& header : device_headers().all) {
    const std::string_view path = header.name;
    if ((path.starts_with("gpuarray/formula/") || path.starts_with("gpuarray/functors/")) &&
        path.ends_with(".hpp")) {
      program.source += message("#include <", path, ">\n");
    }
    program.headers.push_back(header);
  }
  // g++ spells names as seen from the back end, and clang a specialisation as it was written.
  program.source += "using namespace gpuarray::detail;\nusing namespace backend;\n";
  program.instances.push_back(kernel.instance);
  return program;
}

inline kernel_image compile_kernel(const spelled_kernel& kernel, int gpu) {
  const compiled_source compiled = compile(program_for(kernel), gpu);
  const small_vector<kernel_signature> made = kernels_in(compiled.ptx);
  if (made.size() != 1 || made.front().parameter_bytes != kernel.parameter_bytes) {
    throw device_error(
        message("compiling a kernel: NVRTC and the host compiler disagree on the size of an ",
                "argument, as they do under -fpack-struct, in ", kernel.instance),
        NVRTC_ERROR_COMPILATION);
  }
  return {made.front().symbol, compiled.image()};
}

/// Everything that the code depends on.
inline std::string cache_key(const spelled_kernel& kernel, int gpu) {
  int major = 0;
  int minor = 0;
  check_nvrtc(nvrtcVersion(&major, &minor), "reading NVRTC's version");
  std::string key = message(device_headers().digest, " CUDA ", CUDART_VERSION, " NVRTC ", major,
                            ".", minor, " ", architecture_option(gpu), " ", kernel.instance);
  for (const std::size_t bytes : kernel.parameter_bytes) key += message(" ", bytes);
  return key;
}

inline kernel_image cached_or_compiled(const spelled_kernel& kernel, int gpu,
                                       const disk_cache& cache) {
  const std::string key = cache_key(kernel, gpu);
  if (const auto stored = cache.find(key)) {
    const std::size_t end = stored->find('\n');
    return {stored->substr(0, end), stored->substr(end + 1)};
  }
  kernel_image image = compile_kernel(kernel, gpu);
  cache.store(key, image.symbol + '\n' + image.code);
  return image;
}

}  // namespace GPUARRAY_NAMESPACE::detail::jit
