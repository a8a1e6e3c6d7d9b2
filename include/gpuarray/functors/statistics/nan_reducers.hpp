#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include <gpuarray/formula/reducers.hpp>

// Reducers of floating values that pass over NaN.
namespace GPUARRAY_NAMESPACE::detail {

// A variable, because device code may not call numeric_limits.
template <class T>
inline constexpr T no_number = std::numeric_limits<T>::quiet_NaN();

/// Replaces each NaN by the identity.
template <class T, class Combine>
struct fold_of_numbers : fold<T, Combine> {
  [[nodiscard]] GPUARRAY_DEVICE T add(T total, T value, std::int64_t /*index*/) const {
    return this->merge(total, arithmetic::is_nan(value) ? this->identity : value);
  }
};

/// NaN loses to every number, which makes it the identity.
template <bool Largest>
struct extreme_number {
  static constexpr bool pure = true;

  template <class T>
  GPUARRAY_DEVICE static bool beats(T value, T best) {
    return !(Largest ? value <= best : value >= best) && !arithmetic::is_nan(value);
  }

  template <class T>
  GPUARRAY_DEVICE T operator()(T best, T value) const {
    return beats(value, best) ? value : best;
  }
};

template <class T>
struct mean_of_numbers {
  struct state {
    T count;
    T total;
  };
  using result = T;
  static constexpr bool pure = true;
  static constexpr bool reports_index = false;

  [[nodiscard]] GPUARRAY_DEVICE state start() const { return {}; }

  [[nodiscard]] GPUARRAY_DEVICE state add(state s, T value, std::int64_t /*index*/) const {
    const bool skips = arithmetic::is_nan(value);
    return merge(s, {skips ? T{0} : T{1}, skips ? T{0} : value});
  }

  [[nodiscard]] GPUARRAY_DEVICE state merge(state a, state b) const {
    return {a.count + b.count, a.total + b.total};
  }

  [[nodiscard]] GPUARRAY_DEVICE T finish(state s) const { return s.total / s.count; }
};

/// Unlike `var`, NumPy's `nanvar` gives NaN whenever no degree of freedom is left.
template <class T, template <class> class Finish>
struct deviations_of_numbers {
  using all_values = deviations<T, as_it_is>;
  using state = typename all_values::state;
  using result = T;
  static constexpr bool pure = true;
  static constexpr bool reports_index = false;

  T lost_degrees;

  [[nodiscard]] GPUARRAY_DEVICE state start() const { return {}; }

  template <class Value>
  [[nodiscard]] GPUARRAY_DEVICE state add(state s, Value value, std::int64_t index) const {
    return arithmetic::is_nan(value) ? s : all_values{}.add(s, value, index);
  }

  [[nodiscard]] GPUARRAY_DEVICE state merge(state a, state b) const {
    return all_values{}.merge(a, b);
  }

  [[nodiscard]] GPUARRAY_DEVICE T finish(state s) const {
    return s.count > lost_degrees ? Finish<T>{s.count - lost_degrees}(s.squares) : no_number<T>;
  }
};

/// The index of the first largest or smallest number, or -1 if there is none.
template <class T, bool Largest>
struct extreme_number_index {
  using order = extreme_number<Largest>;
  using state = typename extreme_index<T, Largest>::state;
  using result = std::int64_t;
  static constexpr bool pure = true;
  static constexpr bool reports_index = true;

  [[nodiscard]] GPUARRAY_DEVICE state start() const { return {0, no_number<T>}; }

  [[nodiscard]] GPUARRAY_DEVICE state add(state best, T value, std::int64_t index) const {
    return order::beats(value, best.value) ? state{index, value} : best;
  }

  [[nodiscard]] GPUARRAY_DEVICE state merge(state a, state b) const {
    const bool second =
        b.index < a.index ? !order::beats(a.value, b.value) : order::beats(b.value, a.value);
    return second ? b : a;
  }

  [[nodiscard]] GPUARRAY_DEVICE std::int64_t finish(state best) const {
    return arithmetic::is_nan(best.value) ? -1 : best.index;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
