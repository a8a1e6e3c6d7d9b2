#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/formula/arithmetic.hpp>
#include <gpuarray/plan/product_rule.hpp>

// The last step of a product: scaling, adding and the activation.
namespace GPUARRAY_NAMESPACE::detail {

/// Turns a sum of products of T into an element of the result, by a `product_rule`.
template <class T, class Output>
struct epilogue {
  using sum_type = product_sum_t<T>;

  sum_type alpha;
  sum_type beta;
  activation activate;

  explicit epilogue(const product_rule& rule)
      : alpha(as_sum(rule.alpha)), beta(as_sum(rule.beta)), activate(rule.activate) {}

  /// Sums of integers are unsigned, and a negative `double` has no conversion to those.
  static sum_type as_sum(double scale) {
    using exact = std::conditional_t<is_inexact<T>, double, std::int64_t>;
    return convert<sum_type>(static_cast<exact>(scale));
  }

  GPUARRAY_DEVICE Output operator()(sum_type sum, const Output* addend) const {
    if (!is_complex<T> || alpha != 1) sum *= alpha;  // a complex 1 would spread NaN
    if (beta != 0) sum += beta * convert<sum_type>(*addend);
    return convert<Output>(activated(convert<compute_t<T>>(sum)));
  }

  [[nodiscard]] GPUARRAY_DEVICE compute_t<T> activated(compute_t<T> x) const {
    if constexpr (is_floating<T>) {
      if (activate == activation::gelu) return arithmetic::gelu(x);
    }
    if constexpr (!is_complex<T>) {
      if (activate == activation::relu) return arithmetic::maximum(x, compute_t<T>{0});
    }
    return x;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
