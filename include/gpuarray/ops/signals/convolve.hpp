#pragma once

#include <cstdint>
#include <utility>

#include <gpuarray/array/expr/complex_parts.hpp>
#include <gpuarray/functors/convolution.hpp>
#include <gpuarray/ops/algorithm.hpp>
#include <gpuarray/ops/products/summed_products.hpp>
#include <gpuarray/ops/signals/convolve_mode.hpp>
#include <gpuarray/plan/convolution.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// The results of one axis. With `same`, an even window reaches further back than ahead.
inline convolution_axis results_in_mode(const char* name, convolve_mode mode, std::int64_t length,
                                        std::int64_t taps) {
  switch (mode) {
    case convolve_mode::full:
      return {length + taps - 1, length, taps, 1 - taps};
    case convolve_mode::same:
      return {length, length, taps, -(taps / 2)};
    case convolve_mode::valid:
      return {length - taps + 1, length, taps, 0};
  }
  throw value_error(
      message(name, ": the mode ", static_cast<int>(mode), " is not full, same or valid"));
}

/// A few results with no padding, as one reduction over a view of all the windows.
template <class T>
void store_few_windows(const char* name, const region& target, const region& signal,
                       const region& weights) {
  const int rank = target.rank();
  layout windows{target.shape, signal.strides, signal.offset};
  for (int axis = 0; axis < rank; ++axis)
    windows.add_axis(weights.shape[axis], signal.strides[axis]);
  store_summed_products<T>(name, target.with(with_new_axes(target, ~axis_set::all(rank), 2 * rank)),
                           signal.with(windows),
                           weights.with(with_new_axes(weights, axis_set::all(rank), 2 * rank)));
}

/// Slides `weights`, as they stand, over `signal`. Both have one axis, and then `rows` is the
/// default, or both have two.
template <class T>
device_array<T> window_sums(const char* name, const region& signal, const region& weights,
                            convolution_axis rows, convolution_axis cols) {
  using stored = stored_t<T>;
  const bool is_line = signal.rank() == 1;
  device_array<T> result(uninitialized{name},
                         is_line ? dims{cols.results} : dims{rows.results, cols.results});
  const region& target = region_of(result);
  if (target.size() == 0 || signal.size() == 0 || weights.size() == 0) {
    zero_fresh(target);
    return result;
  }
  bool is_padded = false;
  for (int axis = -target.rank(); axis < 0; ++axis) {
    convolution_axis& along = axis == -1 ? cols : rows;
    along.result_stride = target.strides[axis];
    along.signal_stride = signal.strides[axis];
    along.tap_stride = weights.strides[axis];
    is_padded = is_padded || along.results + along.taps - 1 > along.length;
  }
  if (!is_padded && target.size() <= tuning::convolution_few_results) {
    store_few_windows<stored>(name, target, signal, weights);
    return result;
  }

  const convolution_plan<stored> plan{first_element<T>(target),
                                      first_element<const T>(signal),
                                      first_element<const T>(weights),
                                      rows,
                                      cols,
                                      is_line || !is_inexact<T>};
  const use_list uses{writing(target), reading(signal), reading(weights)};
  run_algorithm(name, target.shape, uses,
                [&](backend::workspace room) { backend::run_convolution(room, plan); });
  if constexpr (is_inexact<T>) {
    const std::int64_t unpadded = cols.length - cols.taps + 1;
    if (is_line)
      for_each_position(name, cols.results - unpadded, uses,
                        sum_without_padding<stored>{plan, unpadded});
  }
  return result;
}

inline region flipped_region(const region& elements) {
  return elements.with(flipped(elements, axis_set::all(elements.rank())));
}

inline void check_signals(const char* name, const dims& a, const dims& v) {
  if (a.size() > 1 || v.size() > 1)
    throw shape_error(message(name, ": shapes ", a, " and ", v, " are not both vectors"));
  if (a.product() == 0 || v.product() == 0)
    throw value_error(message(name, ": of shapes ", a, " and ", v, ", neither may be empty"));
}

/// The longer of `a` and `v` is the signal. `correlate` gives a `v` that it has reversed.
template <class T>
device_array<T> line_convolution(const char* name, region a, region v, convolve_mode mode,
                                 bool is_correlation) {
  for (region* each : {&a, &v}) {
    if (each->rank() == 0) each->add_axis(1, 0);
  }
  const bool is_swapped = v.size() > a.size();
  if (is_swapped) std::swap(a, v);
  convolution_axis along = results_in_mode(name, mode, a.size(), v.size());
  // NumPy then correlates the other way round and reverses the result, which moves its middle.
  if (is_correlation && is_swapped && mode == convolve_mode::same) along.start = (1 - v.size()) / 2;
  return window_sums<T>(name, a, flipped_region(v), {}, along);
}

/// Whether the second is the signal, which it is only where `valid` needs that.
inline bool check_images(const dims& a, const dims& k, convolve_mode mode) {
  if (a.size() != 2 || k.size() != 2)
    throw shape_error(message("convolve2d: shapes ", a, " and ", k, " are not both matrices"));
  if (mode != convolve_mode::valid || (a[0] >= k[0] && a[1] >= k[1])) return false;
  if (a[0] <= k[0] && a[1] <= k[1]) return true;
  throw shape_error(message("convolve2d: in mode valid, one of shapes ", a, " and ", k,
                            " must be at least as long as the other on both axes"));
}

}  // namespace detail

namespace since_0_2 {

/// The sums of `a[m] * v[n - m]` for two vectors, at once. Being direct sums, they confine a NaN to
/// the results whose window holds it.
template <operand A, operand V>
[[nodiscard]] auto convolve(const A& a, const V& v, convolve_mode mode = convolve_mode::full) {
  using namespace detail;
  using T = promoted_t<value_t<A>, value_t<V>>;
  constexpr const char* name = "convolve";
  check_signals(name, a.shape(), v.shape());
  return line_convolution<T>(name, stored_as<T>(name, a), stored_as<T>(name, v), mode, false);
}

/// The sums of `a[n + m] * conj(v[m])`.
template <operand A, operand V>
[[nodiscard]] auto correlate(const A& a, const V& v, convolve_mode mode = convolve_mode::valid) {
  using namespace detail;
  using T = promoted_t<value_t<A>, value_t<V>>;
  constexpr const char* name = "correlate";
  check_signals(name, a.shape(), v.shape());
  return line_convolution<T>(name, stored_as<T>(name, a),
                             flipped_region(stored_as<T>(name, conjugate_if_complex(v))), mode,
                             true);
}

/// SciPy's, for two matrices, with zeros around `a`. With `same` the result has the shape of `a`.
template <operand A, operand K>
[[nodiscard]] auto convolve2d(const A& a, const K& k, convolve_mode mode = convolve_mode::full) {
  using namespace detail;
  using T = promoted_t<value_t<A>, value_t<K>>;
  constexpr const char* name = "convolve2d";
  const bool is_swapped = check_images(a.shape(), k.shape(), mode);
  region signal = stored_as<T>(name, a);
  region weights = stored_as<T>(name, k);
  if (is_swapped) std::swap(signal, weights);
  return window_sums<T>(name, signal, flipped_region(weights),
                        results_in_mode(name, mode, signal.shape[0], weights.shape[0]),
                        results_in_mode(name, mode, signal.shape[1], weights.shape[1]));
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
