#pragma once

#include <gpuarray/support/config.hpp>

// The error for a call whose kernel this file cannot have.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// A class, so that the message appears once however many kernels a file asks for.
template <bool Called>
struct needs_cuda {
  static_assert(!Called,
                "gpuarray: this call may launch a kernel, so compile this file as CUDA: name it "
                ".cu, or set its LANGUAGE property to CUDA in CMake");
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend

#define GPUARRAY_NEEDS_CUDA(function)                            \
  template <class... Outputs, class... Arguments>                \
  void function(const Arguments&... /*arguments*/) {             \
    static_cast<void>(needs_cuda<(sizeof...(Arguments) > 0)>{}); \
  }
