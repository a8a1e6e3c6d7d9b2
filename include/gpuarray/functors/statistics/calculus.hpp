#pragma once

#include <cstdint>

#include <gpuarray/formula/arithmetic.hpp>
#include <gpuarray/functors/typed.hpp>
#include <gpuarray/shape/lines.hpp>

// Areas and slopes, for `trapezoid` and `gradient`.
namespace GPUARRAY_NAMESPACE::detail {

/// `to - from`. Integers are subtracted exactly, so that timestamps keep their digits and unsigned
/// values may fall.
template <class Real, class T>
GPUARRAY_DEVICE Real change_between(T from, T to) {
  if constexpr (is_inexact<T>) {
    using wide = compute_t<promoted_t<T, Real>>;
    return convert<Real>(convert<wide>(to) - convert<wide>(from));
  } else {
    using arithmetic::wrapping;
    return to < from ? -convert<Real>(wrapping(from) - wrapping(to))
                     : convert<Real>(wrapping(to) - wrapping(from));
  }
}

/// The area under a straight line, from its two heights and its width or its two ends.
template <class Result>
struct area_under_line {
  using real = compute_t<Result>;
  static constexpr const char* name = "trapezoid";
  static constexpr bool pure = true;

  template <class Y0, class Y1, class... Xs>
  using signature = types<Result, Result, Result, strong_t<Xs>...>;

  GPUARRAY_DEVICE real operator()(real y0, real y1, real width) const {
    return width * (y0 + y1) / 2;
  }

  template <class X>
  GPUARRAY_DEVICE real operator()(real y0, real y1, X x0, X x1) const {
    return (*this)(y0, y1, change_between<real>(x0, x1));
  }
};

template <class Real>
struct even_gaps {
  Real width;

  GPUARRAY_DEVICE Real operator()(std::int64_t /*interval*/) const { return width; }
};

template <class Real, class X>
struct gaps_between {
  const X* coordinates;

  GPUARRAY_DEVICE Real operator()(std::int64_t interval) const {
    return change_between<Real>(coordinates[interval], coordinates[interval + 1]);
  }
};

/// The slope at each sample of the parabola through it and its two nearest neighbours.
template <class T, class Result, class Gaps>
struct slope_at_samples {
  using real = compute_t<Result>;

  const T* samples;
  Result* slopes;
  lines shape;
  Gaps gap;
  bool has_straight_ends;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    const std::int64_t k = i / shape.inner % shape.length;
    slopes[i] = convert<Result>(slope(samples + i - k * shape.inner, k));
  }

  [[nodiscard]] GPUARRAY_DEVICE real slope(const T* line, std::int64_t k) const {
    const auto rise = [&](std::int64_t from, std::int64_t to) {
      return change_between<real>(line[from * shape.inner], line[to * shape.inner]);
    };
    const std::int64_t last = shape.length - 1;
    if (has_straight_ends && k == 0) return rise(0, 1) / gap(0);
    if (has_straight_ends && k == last) return rise(last - 1, last) / gap(last - 1);
    const std::int64_t middle = k == 0 ? 1 : k == last ? last - 1 : k;
    const real before = gap(middle - 1);
    const real after = gap(middle);
    // Between even gaps the middle sample has no weight, so a NaN there does not count.
    if (k == middle && before == after) return rise(k - 1, k + 1) / (2 * before);
    const real first = rise(middle - 1, middle) / before;
    const real second = rise(middle, middle + 1) / after;
    if (k == middle) return (first * after + second * before) / (before + after);
    const real bend = (second - first) / (before + after);
    return k == 0 ? first - bend * before : second + bend * after;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
