#pragma once

#include <cmath>
#include <cstdint>

#include <gpuarray/formula/arithmetic.hpp>

// What kernels accumulate. `formula/formula.hpp` says what a reducer must offer.
namespace GPUARRAY_NAMESPACE::detail {

struct as_it_is {
  template <class Total>
  GPUARRAY_DEVICE auto operator()(Total total) const {
    return total;
  }
};

template <class T>
struct divided_by {
  T divisor;
  GPUARRAY_DEVICE T operator()(T total) const { return total / divisor; }
};

template <class T>
struct root_after_dividing_by {
  T divisor;
  GPUARRAY_DEVICE T operator()(T total) const { return std::sqrt(total / divisor); }
};

/// Unlike `+`, it lets the compiler fuse a product into the sum, since a total has no exact value
/// to keep.
struct summing {
  static constexpr bool pure = true;

  template <class X, class Y>
  GPUARRAY_DEVICE auto operator()(X x, Y y) const {
    return arithmetic::wrapping(x) + arithmetic::wrapping(y);
  }
};

/// Combines values by an associative, commutative operation, and applies `Finish` to the total.
template <class T, class Combine, class Finish = as_it_is>
struct fold {
  using state = T;
  using result = T;
  static constexpr bool pure = Combine::pure;
  static constexpr bool reports_index = false;

  T identity;
  Combine combine = {};
  Finish finisher = {};

  [[nodiscard]] GPUARRAY_DEVICE T start() const { return identity; }
  [[nodiscard]] GPUARRAY_DEVICE T merge(T a, T b) const { return convert<T>(combine(a, b)); }
  template <class Value>
  [[nodiscard]] GPUARRAY_DEVICE T add(T total, Value value, std::int64_t /*index*/) const {
    return merge(total, convert<T>(value));
  }
  [[nodiscard]] GPUARRAY_DEVICE T finish(T total) const { return finisher(total); }
};

/// The log of a sum whose largest terms are 1. Those are counted apart, since adding them would
/// round away the small terms that decide the log.
template <class T>
struct log_of_sum {
  struct state {
    T ones;
    T others;
  };
  using result = T;
  static constexpr bool pure = true;
  static constexpr bool reports_index = false;

  [[nodiscard]] GPUARRAY_DEVICE state start() const { return {}; }

  [[nodiscard]] GPUARRAY_DEVICE state add(state s, T value, std::int64_t /*index*/) const {
    return merge(s, {value == 1 ? T{1} : T{0}, value == 1 ? T{0} : value});
  }

  [[nodiscard]] GPUARRAY_DEVICE state merge(state a, state b) const {
    return {a.ones + b.ones, a.others + b.others};
  }

  [[nodiscard]] GPUARRAY_DEVICE T finish(state s) const {
    return std::log1p(s.ones - 1 + s.others);
  }
};

/// The sum of squared deviations, by Welford's update. It works on differences from the first value
/// seen, so a large mean costs no digits.
template <class T, class Finish>
struct deviations {
  struct state {
    T count;
    T origin;
    T mean;  // less the origin
    T squares;
  };
  using result = T;
  static constexpr bool pure = true;
  static constexpr bool reports_index = false;

  Finish finisher;

  [[nodiscard]] GPUARRAY_DEVICE state start() const { return {}; }

  template <class Value>
  [[nodiscard]] GPUARRAY_DEVICE state add(state s, Value value, std::int64_t /*index*/) const {
    if (s.count == 0) s.origin = convert<T>(value);
    const T x = convert<T>(value) - s.origin;
    const T step = x - s.mean;
    s.count += 1;
    s.mean += step * arithmetic::share_of_one(s.count);
    s.squares += step * (x - s.mean);
    return s;
  }

  [[nodiscard]] GPUARRAY_DEVICE state merge(state a, state b) const {
    if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
    const T count = a.count + b.count;
    const T step = (b.origin - a.origin) + (b.mean - a.mean);
    const T shift = step * (b.count * arithmetic::share_of_one(count));
    return {count, a.origin, a.mean + shift, a.squares + b.squares + step * shift * a.count};
  }

  [[nodiscard]] GPUARRAY_DEVICE T finish(state s) const { return finisher(s.squares); }
};

/// The index of the first NaN, or else of the first largest or smallest value.
template <class T, bool Largest>
struct extreme_index {
  struct state {
    std::int64_t index;
    T value;
  };
  using result = std::int64_t;
  static constexpr bool pure = true;
  static constexpr bool reports_index = true;

  /// Index 0 is right if nothing beats this value, for then every element equals it.
  [[nodiscard]] GPUARRAY_DEVICE state start() const {
    return {0, Largest ? lowest<T> : highest<T>};
  }

  [[nodiscard]] GPUARRAY_DEVICE state add(state best, T value, std::int64_t index) const {
    return beats(value, best.value) ? state{index, value} : best;
  }

  [[nodiscard]] GPUARRAY_DEVICE state merge(state a, state b) const {
    const bool second = b.index < a.index ? !beats(a.value, b.value) : beats(b.value, a.value);
    return second ? b : a;
  }

  [[nodiscard]] GPUARRAY_DEVICE std::int64_t finish(state best) const { return best.index; }

 private:
  GPUARRAY_DEVICE static bool beats(T value, T best) {
    return !(Largest ? value <= best : value >= best) && !arithmetic::is_nan(best);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
