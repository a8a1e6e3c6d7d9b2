#pragma once

#include <cstdint>

#include <gpuarray/functors/elementwise.hpp>

// The formula of `cross`.
namespace GPUARRAY_NAMESPACE::detail {

/// Component `which` of a cross product. Both products are rounded, so that parallel vectors give
/// exactly zero.
struct cross_component {
  static constexpr const char* name = "cross";
  static constexpr bool pure = true;

  template <class Index, class... Ts>
  using signature =
      types<rules::not_bool<promoted_t<Ts...>>, std::int32_t, always<promoted_t<Ts...>, Ts>...>;

  template <class T>
  GPUARRAY_DEVICE auto operator()(std::int32_t which, T ax, T ay, T az, T bx, T by, T bz) const {
    const auto pick = [which](T x, T y, T z) {
      const T later = which == 1 ? y : z;
      return which == 0 ? x : later;
    };
    return op::subtract{}(op::multiply{}(pick(ay, az, ax), pick(bz, bx, by)),
                          op::multiply{}(pick(az, ax, ay), pick(by, bz, bx)));
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
