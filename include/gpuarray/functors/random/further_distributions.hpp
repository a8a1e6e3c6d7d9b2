#pragma once

#include <cmath>
#include <cstdint>

#include <gpuarray/backend/intrinsics.hpp>
#include <gpuarray/formula/arithmetic.hpp>
#include <gpuarray/functors/random/distributions.hpp>

// The distributions that core.hpp leaves out.
namespace GPUARRAY_NAMESPACE::detail {

template <class T>
struct exponential_distribution {
  using result = floating_sample<T>;

  compute_t<T> scale;

  GPUARRAY_DEVICE result operator()(const philox_block& bits) const {
    result drawn;
    for (int i = 0; i < result::size; ++i) {
      drawn.values[i] = convert<T>(scale * -std::log1p(-fraction<compute_t<T>>(bits, i)));
    }
    return drawn;
  }
};

/// More bits for a value that needs them. They follow from its own block, so each value takes one
/// block of the sequence however often it is rejected.
GPUARRAY_DEVICE philox_block following(const philox_block& bits) {
  return philox(bits, 0x243f6a8885a308d3U);  // any key serves
}

/// By Marsaglia and Tsang, "A simple method for generating gamma variables".
template <class T>
class gamma_distribution {
 public:
  using result = sample<T, 1>;

  /// The method needs k >= 1. For a smaller one it draws for k + 1, and shrinks the value.
  gamma_distribution(double k, double scale)
      : centre_((k < 1 ? k + 1 : k) - 1.0 / 3),
        spread_(1 / (3 * std::sqrt(centre_))),
        shrinking_(k > 0 && k < 1 ? 1 / k : 0),
        scale_(k > 0 ? scale : 0) {}

  GPUARRAY_DEVICE result operator()(philox_block bits) const {
    for (;; bits = following(bits)) {
      const double normal = normal_distribution<double>{0, 1}(bits).values[0];
      bits = following(bits);
      const double root = 1 + spread_ * normal;
      if (root <= 0) continue;
      const double cube = root * root * root;
      const double square = normal * normal;
      const double chance = 1 - fraction<double>(bits, 0);
      if (chance < 1 - 0.0331 * square * square ||
          std::log(chance) < square / 2 + centre_ * (1 - cube + std::log(cube))) {
        const double factor = shrinking_ > 0 ? std::pow(fraction<double>(bits, 1), shrinking_) : 1;
        return {{convert<T>(centre_ * cube * factor * scale_)}};
      }
    }
  }

 private:
  double centre_;
  double spread_;
  double shrinking_;
  double scale_;
};

/// Adds up the probabilities from 0, which takes about `rate` steps.
template <class T>
struct small_poisson_distribution {
  using result = sample<T, 2>;

  double rate;
  double of_zero = std::exp(-rate);

  GPUARRAY_DEVICE result operator()(const philox_block& bits) const {
    result drawn;
    for (int i = 0; i < result::size; ++i) {
      const auto chance = fraction<double>(bits, i);
      int count = 0;
      // Rounding may leave the total short of 1, so it stops once the terms no longer count.
      for (double term = of_zero, total = term; total <= chance && term > 0x1p-56;) {
        term *= rate / ++count;
        total = arithmetic::add(total, term);
      }
      drawn.values[i] = convert<T>(static_cast<double>(count));
    }
    return drawn;
  }
};

/// By Hormann, "The transformed rejection method for generating Poisson random variables", whose
/// letters these are.
template <class T>
struct large_poisson_distribution {
  using result = sample<T, 1>;
  static constexpr double least_rate = 10;

  double rate;
  double b = 0.931 + 2.53 * std::sqrt(rate);
  double a = -0.059 + 0.02483 * b;
  double inverse_alpha = 1.1239 + 1.1328 / (b - 3.4);
  double v_r = 0.9277 - 3.6224 / (b - 2);

  GPUARRAY_DEVICE double log_probability(double k) const {
    if (k < 1000) return k * std::log(rate) - rate - backend::log_gamma(k + 1);
    // Stirling's series, arranged so that no large terms cancel.
    const double gap = rate - k;
    return k * std::log1p(gap / k) - gap - std::log(2 * arithmetic::pi<double> * k) / 2 -
           1 / (12 * k);
  }

  GPUARRAY_DEVICE result operator()(philox_block bits) const {
    for (;; bits = following(bits)) {
      const double u = fraction<double>(bits, 0) - 0.5;
      const double v = 1 - fraction<double>(bits, 1);
      const double u_s = 0.5 - std::fabs(u);
      const double k = std::floor((2 * a / u_s + b) * u + rate + 0.43);
      if (k < 0 || (u_s < 0.013 && v > u_s)) continue;
      if ((u_s >= 0.07 && v <= v_r) ||
          std::log(v * inverse_alpha / (a / (u_s * u_s) + b)) <= log_probability(k)) {
        return {{convert<T>(k)}};
      }
    }
  }
};

/// An index, as often as its share of the last of some running `totals`.
template <class Index>
struct weighted_distribution {
  using result = sample<Index, 2>;

  const std::uint64_t* totals;
  Index size;

  GPUARRAY_DEVICE result operator()(const philox_block& bits) const {
    result drawn;
    for (int i = 0; i < result::size; ++i) {
      const auto point =
          static_cast<std::uint64_t>(__uint128_t{long_word(bits, i)} * totals[size - 1] >> 64);
      Index low = 0;
      for (Index high = size - 1; low < high;) {
        const Index middle = low + (high - low) / 2;
        if (totals[middle] <= point) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      drawn.values[i] = low;
    }
    return drawn;
  }
};

/// Noise for logits, after which the largest wins with its probability under softmax.
template <class Real>
struct gumbel_distribution {
  using result = sample<Real, 4>;

  GPUARRAY_DEVICE result operator()(const philox_block& bits) const {
    result drawn;
    for (int i = 0; i < result::size; ++i) {
      // The winners come from near 0, where a float has room for all 32 bits.
      const Real chance = (static_cast<Real>(bits.words[i]) + Real{0.5}) * Real{0x1p-32};
      drawn.values[i] = -std::log(-std::log1p(-std::fmin(chance, 1 - Real{0x1p-24})));
    }
    return drawn;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
