#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <gpuarray/functors/linalg/numbers.hpp>

// Norms that neither overflow nor underflow, and condition numbers.
namespace GPUARRAY_NAMESPACE::detail::solvers {

enum class norm_kind : std::uint8_t { numbered, frobenius, nuclear };

/// Which norm of a matrix is meant.
struct matrix_order {
  constexpr matrix_order(double value) : number(value) {}
  explicit constexpr matrix_order(norm_kind named) : kind(named) {}

  /// Whether it is the largest or the least singular value.
  [[nodiscard]] bool is_spectral() const { return std::fabs(number) == 2; }
  [[nodiscard]] bool needs_svd() const { return is_spectral() || kind == norm_kind::nuclear; }

  norm_kind kind = norm_kind::numbered;
  double number = 0;
};

/// The root of a sum of squares of magnitudes. Large and small ones are scaled and added apart, as
/// Blue proposed, so that one pass neither overflows nor underflows.
template <class T>
struct euclidean_norm {
  struct state {
    T small;
    T middling;
    T large;
  };
  using result = T;
  static constexpr bool pure = true;
  static constexpr bool reports_index = false;

  static constexpr bool is_single = std::is_same_v<T, float>;
  static constexpr T bound = static_cast<T>(is_single ? 0x1p40 : 0x1p450);
  static constexpr T scale = static_cast<T>(is_single ? 0x1p88 : 0x1p600);

  [[nodiscard]] GPUARRAY_DEVICE state start() const { return {}; }

  [[nodiscard]] GPUARRAY_DEVICE state add(state s, T size, std::int64_t /*index*/) const {
    const bool is_small = size < 1 / bound;
    const bool is_large = size > bound;
    const T small = (is_small ? size : 0) * scale;
    const T middling = is_small || is_large ? 0 : size;
    const T large = (is_large ? size : 0) * (1 / scale);
    return merge(s, {small * small, middling * middling, large * large});
  }

  [[nodiscard]] GPUARRAY_DEVICE state merge(state a, state b) const {
    return {a.small + b.small, a.middling + b.middling, a.large + b.large};
  }

  [[nodiscard]] GPUARRAY_DEVICE T finish(state s) const {
    if (s.large > 0) return std::sqrt(s.large + s.middling / scale / scale) * scale;
    if (s.middling == 0) return std::sqrt(s.small) / scale;
    return std::sqrt(s.middling + s.small / scale / scale);
  }
};

/// A norm of any other order. It takes powers of ratios to the dominant magnitude, so that none
/// overflows.
template <class T>
struct power_norm {
  struct state {
    T leader;
    T sum;
  };
  using result = T;
  static constexpr bool pure = true;
  static constexpr bool reports_index = false;

  T order;

  [[nodiscard]] GPUARRAY_DEVICE state start() const { return {order < 0 ? highest<T> : T{0}, 0}; }

  [[nodiscard]] GPUARRAY_DEVICE state add(state s, T size, std::int64_t /*index*/) const {
    return merge(s, {size, order == 1 ? size : order == 0 && size == 0 ? T{0} : T{1}});
  }

  [[nodiscard]] GPUARRAY_DEVICE state merge(state a, state b) const {
    if (is_plain_sum()) return {0, a.sum + b.sum};
    const bool first_leads =
        has_nan(a.leader) || (order < 0 ? a.leader < b.leader : a.leader > b.leader);
    const state ahead = first_leads ? a : b;
    const state behind = first_leads ? b : a;
    if (!is_finite(order)) return ahead;
    const T weight =
        behind.leader == ahead.leader ? T{1} : std::pow(behind.leader / ahead.leader, order);
    return {ahead.leader, ahead.sum + behind.sum * weight};
  }

  [[nodiscard]] GPUARRAY_DEVICE T finish(state s) const {
    if (is_plain_sum()) return s.sum;
    return is_finite(order) ? s.leader * std::pow(s.sum, 1 / order) : s.leader;
  }

  [[nodiscard]] GPUARRAY_DEVICE bool is_plain_sum() const { return order == 0 || order == 1; }
};

/// The 2-norm and the nuclear norm of an inverse follow from the singular values of the matrix.
template <class T>
struct condition_number {
  using real = real_t<T>;

  matrix_order order;
  matrices<real> norms;       ///< of the matrices, or without `inverse_norms` their singular values
  const real* inverse_norms;  ///< or null
  matrices<T> factors;        ///< LU, if the matrices are square
  real* results;

  GPUARRAY_DEVICE void operator()(std::int64_t k) const {
    // Rounding seldom leaves a singular value of 0, even where `det` is 0 and `inv` throws.
    bool is_singular = false;
    for (std::int64_t i = 0; i < factors.rows; ++i) {
      is_singular = is_singular || is_zero(factors(k, i, i));
    }
    const real value = !is_singular ? of_regular(k) : order.number == -2 ? real{0} : highest<real>;
    results[k] = has_nan(norms(k, 0)) ? not_a_number<real> : has_nan(value) ? highest<real> : value;
  }

  [[nodiscard]] GPUARRAY_DEVICE real of_regular(std::int64_t k) const {
    const real first = norms(k, 0);
    const real last = norms(k, norms.rows - 1);
    if (inverse_norms != nullptr) return first * inverse_norms[k];
    if (order.kind != norm_kind::nuclear) return order.number > 0 ? first / last : last / first;
    real sum = 0;
    real sum_of_inverses = 0;
    for (std::int64_t i = 0; i < norms.rows; ++i) {
      sum += norms(k, i) / first;
      sum_of_inverses += first / norms(k, i);
    }
    return sum * sum_of_inverses;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::solvers
