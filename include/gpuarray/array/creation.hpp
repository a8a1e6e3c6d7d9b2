#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <gpuarray/array/rearrange.hpp>
#include <gpuarray/functors/progression.hpp>

namespace GPUARRAY_NAMESPACE {

/// Uninitialised.
template <element T>
[[nodiscard]] device_array<T> empty(const dims& shape) {
  return {detail::uninitialized{"empty", detail::lifetime::between_launches}, shape};
}

template <element T>
[[nodiscard]] device_array<T> zeros(const dims& shape) {
  device_array<T> result(detail::uninitialized{"zeros"}, shape);
  detail::zero_fresh(region_of(result));
  return result;
}

namespace detail {

template <class T, class E>
device_array<T> filled(const char* name, const dims& shape, const E& e) {
  device_array<T> result(uninitialized{name}, shape);
  assign<T, false>(name, region_of(result), e);
  return result;
}

template <class T, class Wide>
device_array<T> counted(const char* name, std::int64_t count, const progression<T, Wide>& rule) {
  return filled<T>(name, count, detail::apply(rule, positions(count)));
}

inline std::int64_t steps_between(double start, double stop, double step) {
  const double count = std::ceil((stop - start) / step);
  if (std::isnan(count) || count >= 0x1p63) {
    throw value_error(
        message("arange: cannot count the steps of ", step, " from ", start, " to ", stop));
  }
  // A quotient of 0 may only have underflowed, as it does for an infinite step.
  const bool heads_for_stop = step > 0 ? start < stop : start > stop;
  return heads_for_stop ? max_of<std::int64_t>(static_cast<std::int64_t>(count), 1) : 0;
}

/// Unsigned, because the distance may not fit in 64 signed bits.
template <class Start, class Stop>
std::int64_t steps_between(Start start, Stop stop, std::int64_t step) {
  const auto bits = [](auto value) { return convert<std::uint64_t>(value); };
  // Unary plus turns bool and char into the integers that cmp_less takes.
  if (step > 0 ? !std::cmp_less(+start, +stop) : !std::cmp_less(+stop, +start)) return 0;
  const std::uint64_t distance = step > 0 ? bits(stop) - bits(start) : bits(start) - bits(stop);
  return to_index((distance - 1) / (step > 0 ? bits(step) : 0 - bits(step)) + 1);
}

/// `count` steps from `start` to `stop`, both included.
template <class T>
progression<T, double> even_steps(const char* name, double start, double stop, std::int64_t count) {
  if (count < 0) throw value_error(message(name, ": the count ", count, " is negative"));
  if (count <= 1) return {start, 0};
  const auto gaps = static_cast<double>(count - 1);
  const double step = (stop - start) / gaps;
  return {start, step != 0 ? step : stop - start, count - 1, stop, step != 0 ? 1 : gaps};
}

/// The widest floating type among some numbers, or `Otherwise` if they are all whole.
template <class Otherwise, class... Numbers>
using deduced_t =
    std::conditional_t<(is_floating<Numbers> || ...), promoted_t<weak<Numbers>...>, Otherwise>;

}  // namespace detail

template <element T, detail::scalar Number>
[[nodiscard]] device_array<T> full(const dims& shape, Number value) {
  return detail::filled<T>("full", shape, value);
}

template <element T>
[[nodiscard]] device_array<T> ones(const dims& shape) {
  return detail::filled<T>("ones", shape, 1);
}

template <operand E>
[[nodiscard]] auto empty_like(const E& e) {
  return empty<detail::value_t<E>>(e.shape());
}

template <operand E>
[[nodiscard]] auto zeros_like(const E& e) {
  return zeros<detail::value_t<E>>(e.shape());
}

template <operand E>
[[nodiscard]] auto ones_like(const E& e) {
  return ones<detail::value_t<E>>(e.shape());
}

template <operand E, detail::scalar Number>
[[nodiscard]] auto full_like(const E& e, Number value) {
  return full<detail::value_t<E>>(e.shape(), value);
}

/// `start`, `start + step` and so on, short of `stop`.
template <element T, detail::scalar Start, detail::scalar Stop, detail::scalar Step = int>
[[nodiscard]] device_array<T> arange(Start start, Stop stop, Step step = 1) {
  using detail::convert;
  constexpr bool exact =
      std::is_integral_v<Start> && std::is_integral_v<Stop> && std::is_integral_v<Step>;
  using wide = std::conditional_t<exact, std::int64_t, double>;
  detail::check_assignable<std::conditional_t<exact, bool, double>, T>();
  const detail::progression<T, wide> rule{convert<wide>(start), convert<wide>(step)};
  if (rule.step == 0) throw value_error("arange: the step cannot be zero");
  if constexpr (exact) {
    return detail::counted("arange", detail::steps_between(start, stop, rule.step), rule);
  } else {
    return detail::counted(
        "arange", detail::steps_between(rule.start, convert<double>(stop), rule.step), rule);
  }
}

template <element T, detail::scalar Stop>
[[nodiscard]] device_array<T> arange(Stop stop) {
  return arange<T>(0, stop);
}

/// `count` evenly spaced values, both ends included. Integer types round down.
template <element T>
[[nodiscard]] device_array<T> linspace(double start, double stop, std::int64_t count = 50) {
  return detail::counted("linspace", count, detail::even_steps<T>("linspace", start, stop, count));
}

// These deduce the type. Their first template parameter keeps them out of calls that name one.

/// An `int` gives `int64_t`, as a Python integer does.
template <int Unused = 0, detail::scalar Number>
[[nodiscard]] auto full(const dims& shape, Number value) {
  using T = std::conditional_t<std::is_same_v<Number, int>, std::int64_t, Number>;
  return gpuarray::full<T>(shape, value);
}

template <int Unused = 0, detail::scalar Start, detail::scalar Stop, detail::scalar Step = int>
[[nodiscard]] auto arange(Start start, Stop stop, Step step = 1) {
  using T = detail::deduced_t<std::int64_t, Start, Stop, Step>;
  if constexpr (std::is_integral_v<T>) {
    const auto checked = [](auto value) { return detail::convert_scalar<T>("arange", value); };
    return gpuarray::arange<T>(checked(start), checked(stop), checked(step));
  } else {
    return gpuarray::arange<T>(start, stop, step);
  }
}

template <int Unused = 0, detail::scalar Stop>
[[nodiscard]] auto arange(Stop stop) {
  return gpuarray::arange(0, stop);
}

template <int Unused = 0, detail::scalar Start, detail::scalar Stop>
[[nodiscard]] auto linspace(Start start, Stop stop, std::int64_t count = 50) {
  return gpuarray::linspace<detail::deduced_t<double, Start, Stop>>(start, stop, count);
}

/// Ones on diagonal `offset`, and zeros elsewhere.
template <element T>
[[nodiscard]] device_array<T> eye(std::int64_t rows, std::int64_t cols, std::int64_t offset = 0) {
  device_array<T> result(detail::uninitialized{"eye"}, {rows, cols});
  detail::zero_fresh(region_of(result));
  diagonal(result, offset) = 1;
  return result;
}

template <element T>
[[nodiscard]] device_array<T> eye(std::int64_t n) {
  return eye<T>(n, n);
}

}  // namespace GPUARRAY_NAMESPACE
