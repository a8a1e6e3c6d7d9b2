#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include <gpuarray/support/config.hpp>

namespace GPUARRAY_NAMESPACE {

/// The base of everything that gpuarray throws.
struct GPUARRAY_SHARED error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Shapes that do not fit each other, or a size that overflows.
struct GPUARRAY_SHARED shape_error : error {
  using error::error;
};

/// An index or axis out of range.
struct GPUARRAY_SHARED index_error : error {
  using error::error;
};

/// Any other bad argument.
struct GPUARRAY_SHARED value_error : error {
  using error::error;
};

struct GPUARRAY_SHARED out_of_memory : error {
  using error::error;
};

struct GPUARRAY_SHARED io_error : error {
  using error::error;
};

/// A failure reported by CUDA or one of its libraries.
class GPUARRAY_SHARED device_error : public error {
 public:
  device_error(const std::string& what, int status) : error(what), status_(status) {}

  /// The library's own code: a cudaError_t, cublasStatus_t or nvrtcResult.
  [[nodiscard]] int status() const noexcept { return status_; }

 private:
  int status_;
};

namespace detail {

[[gnu::noinline]] inline void append(std::string& text, const char* part) { text += part; }

template <class Part>
[[gnu::noinline]] void append(std::string& text, const Part& part) {
  if constexpr (std::is_convertible_v<Part, std::string_view>) {
    text += part;
  } else if constexpr (std::is_arithmetic_v<Part>) {
    char digits[32];
    if constexpr (std::is_floating_point_v<Part>) {
      std::snprintf(digits, sizeof digits, "%g", static_cast<double>(part));
    } else if constexpr (std::is_signed_v<Part>) {
      std::snprintf(digits, sizeof digits, "%lld", static_cast<long long>(part));
    } else {
      std::snprintf(digits, sizeof digits, "%llu", static_cast<unsigned long long>(part));
    }
    detail::append(text, static_cast<const char*>(digits));
  } else {
    text += to_string(part);
  }
}

/// Joins strings, numbers and shapes, without the compile time of <sstream>. It is not marked cold,
/// since GCC would then optimise for size whatever follows a call that prints or saves.
template <class... Parts>
[[gnu::noinline]] std::string message(const Parts&... parts) {
  std::string text;
  (detail::append(text, parts), ...);
  return text;
}

/// For destructors. Cleaning up fails only after a fatal device fault, which the next call reports,
/// or once CUDA has shut down at exit.
template <class Action>
void ignoring_errors(const Action& action) noexcept {
  try {
    action();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace detail
}  // namespace GPUARRAY_NAMESPACE
