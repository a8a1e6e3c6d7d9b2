#pragma once

#include <gpuarray/backend/needs_cuda.hpp>

// Stands in for the algorithms on CUB, which only nvcc compiles.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <class Bits, class... Arguments>
bool prefers_brackets(const Arguments&... /*arguments*/) {
  return false;
}

GPUARRAY_NEEDS_CUDA(run_sort)
GPUARRAY_NEEDS_CUDA(run_argsort)
GPUARRAY_NEEDS_CUDA(run_top_k)
GPUARRAY_NEEDS_CUDA(run_partition)
GPUARRAY_NEEDS_CUDA(run_brackets)
GPUARRAY_NEEDS_CUDA(run_scan)
GPUARRAY_NEEDS_CUDA(run_select)
GPUARRAY_NEEDS_CUDA(run_select_positions)

}  // namespace GPUARRAY_NAMESPACE::detail::backend
