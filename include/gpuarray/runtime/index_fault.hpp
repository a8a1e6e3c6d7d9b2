#pragma once

#include <cstdint>
#include <string>

#include <gpuarray/functors/indexing/index_fault.hpp>
#include <gpuarray/support/errors.hpp>

// Turns what a kernel has reported into an error.
namespace GPUARRAY_NAMESPACE::detail {

inline bool is_reported(const index_fault& fault) {
  return __atomic_load_n(&fault.state, __ATOMIC_ACQUIRE) == index_fault::reported;
}

[[noreturn, gnu::cold]] GPUARRAY_PREBUILT void clear_and_throw(index_fault& fault,
                                                               const char* circumstance) {
  const index_fault found = fault;
  __atomic_store_n(&fault.state, index_fault::clear, __ATOMIC_RELEASE);
  if (found.extent == index_fault::no_axis) throw value_error(message(found.name, circumstance));
  const std::string index =
      found.is_unsigned ? message(static_cast<std::uint64_t>(found.index)) : message(found.index);
  throw index_error(message(found.name, ": index ", index,
                            " is out of range for an axis of length ", found.extent, circumstance));
}

/// Throws once for each report.
inline void throw_if_reported(index_fault& fault, const char* circumstance = "") {
  if (is_reported(fault)) clear_and_throw(fault, circumstance);
}

}  // namespace GPUARRAY_NAMESPACE::detail
