#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/array/regions.hpp>
#include <gpuarray/backend/algorithms.hpp>
#include <gpuarray/shape/lines.hpp>
#include <gpuarray/types/key_order.hpp>

// What the algorithms share.
namespace GPUARRAY_NAMESPACE::detail {

/// `T`, but unknown until `Parameter` is, so that only programs that use a call compile its
/// kernels.
template <class T, class Parameter>
using dependent_t = std::conditional_t<std::is_void_v<Parameter>, void, T>;

inline void check_one_axis(const char* name, const dims& shape) {
  if (shape.size() != 1) throw shape_error(message(name, ": shape ", shape, " is not of one axis"));
}

/// Calls `run(workspace)`: a dry run, and then one with the scratch memory that it asked for.
template <class Run>
void run_algorithm(const char* name, const dims& shape, use_list uses, const Run& run) {
  std::int64_t bytes = 0;
  run(backend::workspace::dry_run(active_stream().queue(), bytes));
  const region scratch = allocate(name, bytes, 1);
  uses.push_back(as_scratch(scratch));
  operation work(name, shape, uses);
  run(backend::workspace(work.launch(), scratch.data()));
}

}  // namespace GPUARRAY_NAMESPACE::detail
