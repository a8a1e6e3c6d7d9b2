#pragma once

#include <string_view>

#include <gpuarray/support/config.hpp>

// The error for a call whose kernel this file cannot have.
#if GPUARRAY_USES_NVRTC
#define GPUARRAY_ABOUT_JIT "gpuarray::jit compiles neither your own functors nor calls on CUB"
#else
#define GPUARRAY_ABOUT_JIT "For most calls, linking gpuarray::jit does too"
#endif

namespace GPUARRAY_NAMESPACE::detail::backend {

/// A class, so that the message appears once however many kernels a file asks for.
template <bool Called>
struct needs_cuda {
  static_assert(!Called,
                "gpuarray: this call may launch a kernel, so compile this file as CUDA: name it "
                ".cu, or set its LANGUAGE property to CUDA in CMake. " GPUARRAY_ABOUT_JIT);
};

/// NVRTC has the library's headers, and not the user's.
template <class Functor>
constexpr bool is_own_functor() {
  return std::string_view(__PRETTY_FUNCTION__).find("= gpuarray::") != std::string_view::npos;
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend

#undef GPUARRAY_ABOUT_JIT

#define GPUARRAY_NEEDS_CUDA(function)                            \
  template <class... Outputs, class... Arguments>                \
  void function(const Arguments&... /*arguments*/) {             \
    static_cast<void>(needs_cuda<(sizeof...(Arguments) > 0)>{}); \
  }
