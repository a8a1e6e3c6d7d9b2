// Comes first in each file of the suite under gpuarray::jit. A call that needs nvcc then throws
// instead of failing to compile, so that the file's other cases run.
#pragma once

#include <gpuarray/backend/needs_cuda.hpp>

// It is no std::exception, so that no check takes it for an error that it expects.
struct needs_nvcc {};

template <>
struct gpuarray::detail::backend::needs_cuda<true> {
  needs_cuda() { throw needs_nvcc{}; }
};
