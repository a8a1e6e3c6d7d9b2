#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <gpuarray/array/expr/softmax.hpp>
#include <gpuarray/functors/random/further_distributions.hpp>
#include <gpuarray/functors/random/weights.hpp>
#include <gpuarray/ops/counting/scan.hpp>
#include <gpuarray/ops/indexing/take.hpp>
#include <gpuarray/ops/random/random.hpp>

// The members of `random::generator` that core.hpp leaves out.
namespace GPUARRAY_NAMESPACE::detail {

struct further_draws {
  template <class T>
  static device_array<T> exponential(random::generator& from, const dims& shape, double scale) {
    static_assert(is_floating<T>, "gpuarray: exponential needs a floating type");
    check_parameter<T>("exponential", "scale", scale);
    const exponential_distribution<T> rule{static_cast<compute_t<T>>(scale)};
    return from.draw<T>("exponential", shape, rule);
  }

  template <class T>
  static device_array<T> gamma(random::generator& from, const dims& shape, double k, double scale) {
    static_assert(is_floating<T>, "gpuarray: gamma needs a floating type");
    check_parameter<T>("gamma", "k", k);
    check_parameter<T>("gamma", "scale", scale);
    return from.draw<T>("gamma", shape, gamma_distribution<T>(k, scale));
  }

  template <class T>
  static device_array<T> poisson(random::generator& from, const dims& shape, double rate) {
    static_assert(!std::is_same_v<T, bool>, "gpuarray: poisson needs an integer or floating type");
    // As in NumPy, ten standard deviations above the mean must fit.
    const bool fits =
        rate >= 0 && rate + 10 * std::sqrt(rate) <= convert<double>(std::numeric_limits<T>::max());
    if (!fits) refuse<T>("poisson", "rate", rate);
    if (rate < large_poisson_distribution<T>::least_rate) {
      return from.draw<T>("poisson", shape, small_poisson_distribution<T>{rate});
    }
    return from.draw<T>("poisson", shape, large_poisson_distribution<T>{rate});
  }

  template <class E>
  static auto choice(random::generator& from, const dims& shape, const E& probabilities) {
    using index = dependent_t<std::int64_t, E>;
    using total = dependent_t<std::uint64_t, E>;
    constexpr const char* name = "choice";
    check_shape(name, shape, sizeof(index));
    const std::int64_t size = probabilities.size();
    if (probabilities.ndim() != 1 || size == 0) {
      throw shape_error(message(name, ": probabilities of shape ", probabilities.shape(),
                                " are not one axis with at least one element"));
    }
    const device_array<total> totals =
        scanned<true>(name, detail::apply(as_weight{}, probabilities), 0);
    const double slack = std::sqrt(convert<double>(std::numeric_limits<statistic_t<E>>::epsilon()));
    checking_indices([&](index_fault* fault) {
      for_each_position(
          name, size, {reading(region_of(totals))},
          check_totals<total>{totals.data(), size, static_cast<total>((1 - slack) * as_weight::one),
                              static_cast<total>((1 + slack) * as_weight::one), fault});
    });
    return from.draw<index>(name, shape, weighted_distribution<index>{totals.data(), size},
                            &region_of(totals));
  }

  template <class E>
  static auto categorical(random::generator& from, const E& logits) {
    using real = dependent_t<float, E>;
    constexpr const char* name = "categorical";
    if (logits.ndim() == 0 || logits.shape(-1) == 0) {
      throw shape_error(message(name, ": logits of shape ", logits.shape(),
                                " have no last axis to choose along"));
    }
    const philox_sequence before = from.next();
    try {
      const auto noise = from.draw<real>(name, logits.shape(), gumbel_distribution<real>{});
      // Large logits would swallow the noise, so each row loses its maximum first.
      const auto rows = make_request(name, logits.shape(), -1, keepdims);
      return gpuarray::argmax(less_offset(rows, logits) + noise, -1).eval();
    } catch (...) {
      from.next() = before;
      throw;
    }
  }

 private:
  template <class T>
  [[noreturn]] static void refuse(const char* name, const char* parameter, double value) {
    throw value_error(
        message(name, ": cannot draw ", dtype_name<T>(), " with ", parameter, " ", value));
  }

  template <class T>
  static void check_parameter(const char* name, const char* parameter, double value) {
    if (value < 0 || !std::isfinite(static_cast<compute_t<T>>(value)))
      refuse<T>(name, parameter, value);
  }
};

template <class Unused>
struct include_gpuarray_hpp_for_this_draw : further_draws {};

}  // namespace GPUARRAY_NAMESPACE::detail
