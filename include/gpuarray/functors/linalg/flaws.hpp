#pragma once

#include <cstdint>

#include <gpuarray/backend/intrinsics.hpp>

// How a solver's kernel tells the host of a bad matrix.
namespace GPUARRAY_NAMESPACE::detail::solvers {

enum class flaw : std::uint8_t { singular, indefinite, unconverged, not_finite, bad_pivot };
inline constexpr int flaw_count = 5;

/// Keeps the largest code, which names the first bad matrix and its flaw.
struct flaw_report {
  std::int64_t* code;
  std::int64_t count;

  GPUARRAY_DEVICE void operator()(std::int64_t matrix, flaw cause) const {
    backend::atomic_max(code, (count - matrix) * flaw_count + static_cast<int>(cause));
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::solvers
