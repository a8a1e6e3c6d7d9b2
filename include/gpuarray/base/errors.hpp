#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>
#include <type_traits>

#include <gpuarray/base/config.hpp>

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

template <class Part>
void append(std::string& text, const Part& part) {
  if constexpr (requires { text.append(part); }) {
    text.append(part);
  } else if constexpr (std::is_integral_v<Part>) {
    text += std::to_string(part);
  } else if constexpr (std::is_floating_point_v<Part>) {
    char digits[32];
    std::snprintf(digits, sizeof digits, "%g", static_cast<double>(part));
    text += digits;
  } else {
    text += to_string(part);
  }
}

/// Joins strings, numbers and shapes, without the compile time of <sstream>.
template <class... Parts>
[[gnu::cold, gnu::noinline]] std::string message(const Parts&... parts) {
  std::string text;
  (detail::append(text, parts), ...);
  return text;
}

}  // namespace detail
}  // namespace GPUARRAY_NAMESPACE
