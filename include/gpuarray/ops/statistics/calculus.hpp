#pragma once

#include <cstdint>
#include <optional>

#include <gpuarray/array/expr/reductions.hpp>
#include <gpuarray/functors/statistics/calculus.hpp>
#include <gpuarray/ops/algorithm.hpp>

// Integrals and derivatives of samples.
namespace GPUARRAY_NAMESPACE {

struct gradient_options {
  /// 1 for a line through two samples at each end, 2 for a parabola through three.
  int edge_order = 1;
};

namespace detail {

/// The start (0) or the end (1) of each interval between neighbours along `axis`.
template <class T>
device_view<const T> interval_ends(const region& samples, int axis, int end) {
  const std::int64_t length = samples.shape[axis];
  return device_view<const T>(length == 0 ? samples : slice_along(samples, axis, end, length - 1));
}

template <class Result, class T, class... Xs>
auto summed_areas(const region& heights, int axis, const Xs&... xs) {
  const auto areas = detail::apply(area_under_line<Result>{}, interval_ends<T>(heights, axis, 0),
                                   interval_ends<T>(heights, axis, 1), xs...);
  return folded<Result, summing>(make_request("trapezoid", areas.shape(), axis), areas, 0);
}

/// Coordinates along `axis` of samples of `shape`, with as many axes as those.
inline layout coordinates_over(const layout& x, const dims& shape, int axis) {
  const int rank = shape.size();
  bool fits = x.rank() <= rank;
  if (fits) {
    const axis_set added = x.rank() == 1 ? ~axis_set{1U << axis} : axis_set::all(rank - x.rank());
    const layout spread = with_new_axes(x, added, rank);
    for (int i = 0; i < rank; ++i) {
      fits = fits && (spread.shape[i] == shape[i] ||
                      (i != axis && (spread.shape[i] == 1 || shape[i] == 1)));
    }
    if (fits) return spread;
  }
  throw shape_error(message("trapezoid: coordinates of shape ", x.shape, " do not match axis ",
                            axis, " of shape ", shape));
}

inline int gradient_axis(const dims& shape, std::optional<std::int64_t> axis, int edge_order) {
  if (!axis && shape.size() != 1) {
    throw shape_error(message("gradient: shape ", shape, " is not of one axis, so name an axis"));
  }
  const int along = checked_axis("gradient", axis.value_or(0), shape.size());
  if (edge_order != 1 && edge_order != 2) {
    throw value_error(message("gradient: edge_order ", edge_order, " is neither 1 nor 2"));
  }
  if (shape[along] <= edge_order) {
    throw shape_error(message("gradient: axis ", along, " of shape ", shape, " has fewer than ",
                              edge_order + 1, " samples"));
  }
  return along;
}

template <class E, class Gaps>
auto slopes_along(const E& e, int axis, int edge_order, use_list uses, const Gaps& gaps) {
  using T = value_t<E>;
  const region samples = contiguous("gradient", e);
  device_array<statistic_t<E>> slopes(uninitialized{"gradient"}, e.shape());
  uses.push_back(writing(region_of(slopes)));
  uses.push_back(reading(samples));
  for_each_position(
      "gradient", e.shape(), uses,
      slope_at_samples<stored_t<T>, stored_t<statistic_t<E>>, Gaps>{
          first_element<const T>(samples), first_element<statistic_t<E>>(region_of(slopes)),
          lines_along(e.shape(), axis), gaps, edge_order == 1});
  return slopes;
}

}  // namespace detail

namespace since_0_2 {

/// The integral along `axis` of samples that lie `dx` apart. It is lazy, but evaluates an
/// expression at once.
template <operand Y>
auto trapezoid(const Y& y, double dx = 1, std::int64_t axis = -1) {
  using namespace detail;
  const int along = checked_axis("trapezoid", axis, y.ndim());
  return summed_areas<statistic_t<Y>, value_t<Y>>(stored("trapezoid", y), along,
                                                  convert<compute_t<statistic_t<Y>>>(dx));
}

/// The samples lie at `x`, which has one axis or broadcasts against `y`.
template <operand Y, operand X>
auto trapezoid(const Y& y, const X& x, std::int64_t axis = -1) {
  using namespace detail;
  const int along = checked_axis("trapezoid", axis, y.ndim());
  const region places = region_of(rearranged(
      view_of(x), [&](const layout& all) { return coordinates_over(all, y.shape(), along); }));
  return summed_areas<rules::quotient<promoted_t<value_t<Y>, value_t<X>>>, value_t<Y>>(
      stored("trapezoid", y), along, interval_ends<value_t<X>>(places, along, 0),
      interval_ends<value_t<X>>(places, along, 1));
}

/// The derivative along `axis`, which only a vector may leave out, of samples `spacing` apart.
template <operand E>
[[nodiscard]] auto gradient(const E& e, double spacing = 1, std::optional<std::int64_t> axis = {},
                            gradient_options options = {}) {
  using real = detail::compute_t<detail::statistic_t<E>>;
  return detail::slopes_along(e, detail::gradient_axis(e.shape(), axis, options.edge_order),
                              options.edge_order, {},
                              detail::even_gaps<real>{detail::convert<real>(spacing)});
}

/// The samples lie at `coordinates`, which has one axis.
template <operand E, operand X>
[[nodiscard]] auto gradient(const E& e, const X& coordinates, std::optional<std::int64_t> axis = {},
                            gradient_options options = {}) {
  using namespace detail;
  static_assert(!is_complex<value_t<X>>, "gpuarray: gradient needs real coordinates");
  const int along = gradient_axis(e.shape(), axis, options.edge_order);
  if (coordinates.shape() != dims{e.shape(along)}) {
    throw shape_error(message("gradient: coordinates of shape ", coordinates.shape(),
                              " do not match axis ", along, " of shape ", e.shape()));
  }
  const region places = contiguous("gradient", coordinates);
  return slopes_along(
      e, along, options.edge_order, {reading(places)},
      gaps_between<compute_t<statistic_t<E>>, value_t<X>>{first_element<const value_t<X>>(places)});
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
