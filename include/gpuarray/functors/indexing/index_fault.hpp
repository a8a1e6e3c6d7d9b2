#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/intrinsics.hpp>

// How a kernel tells the host of a bad index or value.
namespace GPUARRAY_NAMESPACE::detail {

/// The first index that a kernel found out of range, or value that it refused. It lives in
/// pinned memory.
struct index_fault {
  static constexpr int clear = 0;
  static constexpr int being_written = 1;
  static constexpr int reported = 2;
  static constexpr std::int64_t no_axis = -1;

  int state = clear;
  bool is_unsigned = false;
  const char* name = nullptr;
  std::int64_t index = 0;
  std::int64_t extent = 0;
  int* alarm = nullptr;  ///< a word of device memory to set too, or null

  /// For any number of device threads. `call` is a string literal of the host's.
  template <class Index>
  GPUARRAY_DEVICE void report(const char* call, Index bad, std::int64_t length) {
    if (!backend::claim(&state, clear, being_written)) return;
    name = call;
    index = static_cast<std::int64_t>(bad);
    is_unsigned = std::is_unsigned_v<Index>;
    extent = length;
    if (alarm != nullptr) *alarm = 1;
    backend::publish(&state, reported);
  }

  /// Reports a `value_error`. `text` is a string literal of the host's. It is a template so that
  /// only kernels compile it.
  template <class Character>
  GPUARRAY_DEVICE void refuse(const Character* text) {
    report(text, 0, no_axis);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
