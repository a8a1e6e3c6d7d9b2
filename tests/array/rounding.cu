// Values that a careless order of rounding, or a fused multiply-add, would spoil.
#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <limits>

#include <gpuarray.hpp>

#include "support/checks.hpp"
#include "support/layouts.hpp"

using namespace support;
using ga::keepdims;

namespace {

using floats = ga::device_array<float>;
using doubles = ga::device_array<double>;

constexpr double endless = std::numeric_limits<double>::infinity();
constexpr double least_double = std::numeric_limits<double>::denorm_min();

struct scale_down {
  GPUARRAY_FN float operator()(float x) const { return x * 0.3F; }
};

}  // namespace

TEST_CASE("the softmax of huge scaled scores is exact, whether or not its rows fuse") {
  for (const int64_t length : {3, 1000, 20000}) {
    CAPTURE(length);
    const auto x = tabulate<float>({4, length}, [&](int64_t i) {
      const int64_t row = i / length;
      return -3e10 - (2e10 * static_cast<double>(i % length)) - (1e9 * static_cast<double>(row));
    });
    const auto is_first = [&](const floats& y) {
      return follows(y, x.shape(), [&](int64_t i) { return i % length == 0 ? 1 : 0; });
    };
    CHECK(is_first(ga::softmax(x * 0.3F)));
    CHECK(is_first(ga::softmax(ga::map(scale_down{}, x))));
    CHECK(is_first(ga::softmax(x * 0.3F + x * 0.7F)));
    CHECK(is_first(ga::exp(ga::log_softmax(-(x * -0.3F)))));
    CHECK(is_first(ga::exp(x * 0.3F - ga::max(x * 0.3F, -1, keepdims))));
    const auto scores = x * 0.3F;
    CHECK(is_first(ga::exp(scores + -ga::max(scores, -1, keepdims))));
  }
}

TEST_CASE_TEMPLATE("a product less itself is zero", T, float, double) {
  const auto x = tabulate<T>(1000, [](int64_t i) { return noise(i) + 0.1; });
  const ga::device_array stored = x * x;
  const auto named = x * x;
  const auto longer = ga::abs(x) * ga::abs(x);
  CHECK(holds_only(x * x - stored, 1000, 0));
  CHECK(holds_only(stored - ga::square(x), 1000, 0));
  CHECK(holds_only(named + -stored, 1000, 0));
  CHECK(holds_only(-stored + longer, 1000, 0));
}

TEST_CASE("a difference of zero divides as any zero does") {
  constexpr float infinite = std::numeric_limits<float>::infinity();
  const floats divisors{2,     -2, infinite, -infinite, std::numeric_limits<float>::denorm_min(),
                        -3e38F};
  const auto quotients = (divisors(0) - 2) / divisors;
  CHECK(holds(1 / quotients, {6}, {infinite, -infinite, infinite, -infinite, infinite, -infinite}));
  CHECK(ga::isnan((divisors(0) - 2) / (divisors(1) + 2)).item());
}

TEST_CASE_TEMPLATE("hypot holds at every scale, where squares overflow or vanish", T, float,
                   double) {
  using limits = std::numeric_limits<T>;
  constexpr int count = limits::max_exponent - limits::min_exponent - 2;
  const auto scale = [](int64_t i) {
    return std::ldexp(1.1, limits::min_exponent + static_cast<int>(i) - 1);
  };
  const auto x = tabulate<T>(count, scale);
  CHECK(follows(ga::hypot(3 * x, -4 * x).eval(), {count}, [&](int64_t i) { return 5 * scale(i); },
                {8 * limits::epsilon()}));
}

TEST_CASE("linspace and arange round as NumPy does") {
  CHECK(holds(ga::linspace<int>(-8, 8, 7), {7}, {-8, -6, -3, 0, 2, 5, 8}));
  CHECK(holds(ga::linspace<double>(0, 2 * least_double, 6), {6},
              {0, 0, least_double, least_double, 2 * least_double, 2 * least_double}));
  CHECK(ga::arange<double>(-0.30000000000000004, 0.15, 0.1)(3).item() == 0);
  CHECK(holds(ga::arange<double>(2., 5., endless), {1}, {2}));
  CHECK(holds(ga::arange<double>(0., -1e-300, -1e300), {1}, {0}));
  CHECK(ga::arange<double>(2., 5., -endless).size() == 0);
}

TEST_CASE("a histogram may have the least range or the greatest") {
  CHECK(holds(ga::histogram(floats{0, 1e-38F, 2e-38F}, 10), {10}, {1, 0, 0, 0, 1, 0, 0, 0, 0, 1}));
  CHECK(holds(ga::histogram(doubles{0, 1e-310, 4e-310}, 2), {2}, {2, 1}));
  CHECK(holds(ga::histogram(floats{-3e38F, 1e38F, 3e38F}, 4), {4}, {1, 0, 1, 1}));
}

TEST_CASE("floor_divide does not round a large quotient up") {
  CHECK(holds(ga::floor_divide(floats{654785}, 0.1F), {1}, {6547849}));
}

TEST_CASE_TEMPLATE("the median of two equal values is that value", T, float, double) {
  using limits = std::numeric_limits<T>;
  for (const T value :
       {limits::denorm_min(), -3 * limits::denorm_min(), limits::max(), limits::lowest()}) {
    CHECK(ga::median(ga::full<T>(2, value)).item() == value);
    CHECK(ga::quantile(ga::full<T>(2, value), 0.3).item() == value);
  }
}

TEST_CASE("searchsorted compares integers of mixed signs exactly") {
  constexpr std::uint64_t large = std::uint64_t{1} << 60;
  const ga::device_array<std::uint64_t> table{large, large + 1, large + 2};
  const ga::device_array<int64_t> sought{-1, large + 1, large + 2};
  CHECK(holds(ga::searchsorted(table, sought), {3}, {0, 1, 2}));
  CHECK(holds(ga::searchsorted(sought, table, ga::side::right), {3}, {1, 2, 3}));
}

TEST_CASE("gelu keeps the digits of its tail, also after a product") {
  constexpr float at_minus_five = -2.2917962e-7F;
  const floats x{-std::numeric_limits<float>::infinity(), -5};
  CHECK(holds(ga::gelu(x), {2}, {0, at_minus_five}, {1e-5}));
  for (const int64_t n : {4, 256}) {
    CHECK(holds_only(ga::gelu(ga::matmul(ga::eye<float>(n), constant({n, n}, -5))), {n, n},
                     at_minus_five, {1e-5}));
  }
}

TEST_CASE("logsumexp and log_softmax keep terms that the largest would swallow") {
  const double small = std::exp(-50.0);
  const doubles x{{0, -50}, {-50, 0}};
  CHECK(holds(ga::logsumexp(x, 1), {2}, {small, small}, {1e-14}));
  CHECK(holds(ga::log_softmax(x), {2, 2}, {-small, -50, -50, -small}, {1e-14}));
  CHECK(holds(ga::logsumexp(doubles{0, 0, 0}), {}, {std::log(3.0)}, {1e-14}));
}

TEST_CASE("a bound of clip that no element could pass need not fit") {
  const ga::device_array<std::uint8_t> bytes{0, 9, 255};
  static_assert(has_elements<decltype(ga::clip(bytes, -1, 300)), std::uint8_t>);
  CHECK(holds(ga::clip(bytes, -1, 300), {3}, {0, 9, 255}));
  CHECK(holds(ga::clip(bytes, 5, int64_t{1} << 40), {3}, {5, 9, 255}));
  CHECK(throws<ga::value_error>([&] { return ga::clip(bytes, 300, 400); }, {"clip", "300"}));
}
