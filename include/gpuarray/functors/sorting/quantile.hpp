#pragma once

#include <cmath>
#include <cstdint>

#include <gpuarray/functors/sorting/search.hpp>
#include <gpuarray/plan/ranks.hpp>
#include <gpuarray/shape/lines.hpp>
#include <gpuarray/types/key_order.hpp>

// Quantiles, from sorted lines or from the two elements around each.
namespace GPUARRAY_NAMESPACE::detail {

enum class nan_rule : std::uint8_t { spoils_line, is_skipped };

/// Fractions travel in a launch's arguments, so that they need no transfer and can be recorded.
inline constexpr int fractions_per_launch = 32;

/// The value at `place` in a sorted line, from the element at or before it. `next()` gives the
/// following one, and is called only if `place` is not whole.
template <class Result, class T, class Next>
GPUARRAY_DEVICE Result interpolated(double place, T lower, const Next& next) {
  using real = compute_t<Result>;
  const auto weight = static_cast<real>(arithmetic::unfused_sum(place, -std::floor(place)));
  const auto a = convert<real>(lower);
  if (weight == 0) return convert<Result>(a);
  const auto b = convert<real>(next());
  const real gap = b - a;
  if (weight == real{0.5} && std::isfinite(a + b)) return convert<Result>((a + b) / 2);
  if (weight == real{0.5} || !std::isfinite(gap)) {
    return convert<Result>(a * (1 - weight) + b * weight);
  }
  // Starting from the nearer end, as NumPy does, keeps the result between the two.
  return convert<Result>(weight < real{0.5} ? a + gap * weight : b - gap * (1 - weight));
}

/// The values at some fractions of the way along each sorted line, a row of results for each.
template <class T, class Result>
struct interpolate_lines {
  const T* sorted;
  Result* results;
  lines shape;
  nan_rule nans;
  double fractions[fractions_per_launch] = {};

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    const T* const line = sorted + i % shape.outer * shape.length;
    std::int64_t count = shape.length;
    if (const T last = line[count - 1]; arithmetic::is_nan(convert<compute_t<Result>>(last))) {
      count = nans == nan_rule::is_skipped ? sorted_table<T>{line, count}.place_of(last, side::left)
                                           : 0;
      if (count == 0) {
        results[i] = convert<Result>(last);
        return;
      }
    }
    const double place = quantile_place(fractions[i / shape.outer], count);
    const auto below = static_cast<std::int64_t>(place);
    results[i] = interpolated<Result>(place, line[below], [&] { return line[below + 1]; });
  }
};

/// The same from the brackets of lines that were not sorted.
template <class T, class Result>
struct interpolate_brackets {
  const bracket* brackets;
  Result* results;
  lines shape;
  nan_rule nans;
  few_fractions fractions;
  key_order<bits_t<T>> order;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    const std::int64_t row = i / shape.outer;
    const bracket found = brackets[i % shape.outer * fractions.count + row];
    if (found.numbers < (nans == nan_rule::is_skipped ? 1 : shape.length)) {
      results[i] = convert<Result>(NAN);
      return;
    }
    const auto number = [&](std::uint64_t key) {
      return bit_cast<T>(order.bits_of(static_cast<bits_t<T>>(key)));
    };
    results[i] = interpolated<Result>(quantile_place(fractions.values[row], found.numbers),
                                      number(found.lower), [&] { return number(found.upper); });
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
