#pragma once

#include <cstdint>

#include <gpuarray/runtime/deferred.hpp>

namespace GPUARRAY_NAMESPACE {

/// What arrays, temporaries and allocators hold, in all kinds of memory and on all devices.
struct memory_statistics {
  std::int64_t in_use = 0;       ///< bytes, as they were asked for
  std::int64_t peak = 0;         ///< the most of `in_use` since `reset_peak_memory()`
  std::int64_t allocations = 0;  ///< how many have been made, freed ones included
};

inline memory_statistics memory_stats() {
  const detail::memory_ledger& ledger = detail::ledger();
  return {ledger.in_use, ledger.peak, ledger.allocations};
}

/// The current device's memory. What the pool has cached is not free until `trim_memory()`.
inline memory_capacity memory_info() { return detail::backend::capacity(); }

inline void reset_peak_memory() { detail::ledger().peak = detail::ledger().in_use.load(); }

/// Waits for the devices, and gives back cached memory, workspaces and library handles.
inline void trim_memory() {
  detail::forbid_recording("trim_memory");
  detail::deferred().trim();
  detail::pools().trim();
  detail::after_waiting();
}

namespace detail {

template <integer Bytes>
std::int64_t checked_limit(const char* name, Bytes bytes) {
  if (to_index(bytes) < 0) throw value_error(message(name, ": ", bytes, " bytes is negative"));
  return to_index(bytes);
}

}  // namespace detail

/// An allocation that would take `memory_stats().in_use` over `bytes` throws `out_of_memory`.
template <detail::integer Bytes>
void set_memory_limit(Bytes bytes) {
  detail::ledger().limit = detail::checked_limit("set_memory_limit", bytes);
}

/// Allows `bytes` of managed memory in all, be that more or less than the GPU has free.
template <detail::integer Bytes>
void set_managed_limit(Bytes bytes) {
  detail::ledger().managed_limit = detail::checked_limit("set_managed_limit", bytes);
}

/// Takes back `set_memory_limit` and `set_managed_limit`.
inline void reset_memory_limits() {
  detail::ledger().limit = detail::memory_ledger::unlimited;
  detail::ledger().managed_limit = detail::memory_ledger::what_is_free;
}

}  // namespace GPUARRAY_NAMESPACE
