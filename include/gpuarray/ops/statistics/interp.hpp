#pragma once

#include <optional>

#include <gpuarray/functors/statistics/interp.hpp>
#include <gpuarray/ops/sorting/search.hpp>

namespace GPUARRAY_NAMESPACE {

/// What `interp` gives outside its points, in place of the first and the last value.
struct interp_options {
  std::optional<double> left = std::nullopt;
  std::optional<double> right = std::nullopt;
};

namespace since_0_2 {

/// The value at each `x` of the straight lines that join the points (`xp`, `fp`). `xp` must rise,
/// which is not checked.
template <detail::operand_or_scalar X, operand Xp, operand Fp>
[[nodiscard]] device_array<double> interp(const X& x, const Xp& xp, const Fp& fp,
                                          const interp_options& options = {}) {
  using namespace detail;
  constexpr const char* name = "interp";
  if (xp.ndim() != 1 || xp.shape() != fp.shape()) {
    throw shape_error(message(name, ": xp and fp need one axis of one length, but have shapes ",
                              xp.shape(), " and ", fp.shape()));
  }
  if (xp.size() == 0) throw value_error(message(name, ": xp and fp are empty"));
  const region points = contiguous(name, xp);
  const region heights = contiguous(name, fp);
  const piecewise_line<value_t<Xp>, value_t<Fp>> line{
      table_in<value_t<Xp>>(points),
      first_element<const value_t<Fp>>(heights),
      {options.left.has_value(), options.left.value_or(0)},
      {options.right.has_value(), options.right.value_or(0)}};
  return looked_up<double>(name, x, {reading(points), reading(heights)}, line);
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
