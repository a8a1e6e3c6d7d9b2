// Elementwise work on complex numbers. Listed values are NumPy's.
#include <doctest/doctest.h>

#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>
#include <vector>

#include <gpuarray/complex.hpp>

#include "support/checks.hpp"
#include "support/complex.hpp"

using namespace support;

namespace {

using ga::complex128, ga::complex64;
using singles = ga::device_array<complex64>;
using doubles = ga::device_array<complex128>;

struct escape_time {
  GPUARRAY_FN int operator()(ga::device_complex<float> c) const {
    int steps = 0;
    for (auto z = c; steps < 50 && abs(z) <= 2; z = z * z + c) ++steps;
    return steps;
  }
};

struct turned {
  GPUARRAY_FN auto operator()(ga::device_complex<double> z, double angle) const {
    return conj(z) * exp(ga::device_complex<double>(0, angle)) / 2;
  }
};

// Points in every quadrant, near 0, far from it, and on both sides of each branch cut.
template <class T>
std::vector<T> hard_points() {
  std::vector<T> points;
  for (const double x : {-30.0, -2.0, -0.75, -1e-6, -0.0, 0.0, 1e-6, 0.5, 3.0}) {
    for (const double y : {-30.0, -1.5, -1e-6, -0.0, 0.0, 0.25, 2.0}) {
      if (x != 0 || y != 0) points.push_back(static_cast<T>(complex128(x, y)));
    }
  }
  return points;
}

// Every pair of zeros, subnormals, poles, numbers whose squares or powers overflow, infinities and
// NaN.
template <class T>
std::vector<T> extreme_points() {
  using limits = std::numeric_limits<typename T::value_type>;
  std::vector<double> parts;
  for (const double part :
       std::vector<double>{0, limits::denorm_min(), 1e-20, 0.705, 1, 12, 88.9, 709.9, 1e20,
                           limits::max(), infinity, not_a_number}) {
    parts.insert(parts.end(), {part, -part});
  }
  std::vector<T> points;
  for (const double x : parts) {
    for (const double y : parts) points.push_back(static_cast<T>(complex128(x, y)));
  }
  return points;
}

}  // namespace

TEST_CASE("complex types promote as in NumPy") {
  static_assert(std::is_same_v<ga::result_type_t<complex64, float>, complex64>);
  static_assert(std::is_same_v<ga::result_type_t<double, complex64>, complex128>);
  static_assert(std::is_same_v<ga::result_type_t<complex64, std::int16_t>, complex64>);
  static_assert(std::is_same_v<ga::result_type_t<int, complex64>, complex128>);
  static_assert(std::is_same_v<ga::result_type_t<ga::half, complex64>, complex64>);
  static_assert(ga::can_cast_v<float, complex64> && !ga::can_cast_v<complex64, double>);

  const ga::device_array<float> x{1, 2};
  const singles z{1i, 2};
  static_assert(has_elements<decltype(z * 2.5), complex64>);
  static_assert(has_elements<decltype(z * 1i), complex64>);
  static_assert(has_elements<decltype(x * 1i), complex64>);
  static_assert(has_elements<decltype(counting(2) * 1i), complex128>);
  static_assert(has_elements<decltype(ga::abs(z)), float>);
  static_assert(has_elements<decltype(ga::angle(z)), float>);
  static_assert(has_elements<decltype(ga::polar(x, 1.0)), complex64>);
  CHECK(holds(x * 1i + z, 2, {{0, 2}, {2, 2}}));
}

TEST_CASE_TEMPLATE("complex arithmetic is one kernel on any layout", T, complex64, complex128) {
  const int64_t rows = 67;
  const int64_t cols = 131;
  const auto a = small_complexes<T>({rows, cols});
  const auto b = small_complexes<T>({cols, rows}, 1);
  const auto row = small_integers(cols);
  auto out = ga::empty<T>({rows, cols});
  CHECK(is_one_kernel([&] { out = a * ga::conj(b.T()) - row * 2i + -a; }));
  CHECK(follows(out, {rows, cols}, [&](int64_t i) {
    const auto other = std::conj(small_complex((i % cols * rows) + (i / cols), 1));
    const auto shift = static_cast<double>(small_integer(i % cols)) * 2i;
    return (small_complex(i) * other) - shift - small_complex(i);
  }));
}

TEST_CASE("named complex parts are computed once, whether they are one node or several") {
  const auto a = small_complexes<complex128>(3000);
  const auto b = small_complexes<complex128>(3000, 1);
  const auto u = a * a + a;
  const auto v = b * b + b;
  doubles out(3000);
  ga::device_array<double> sizes(3000);
  CHECK(
      is_one_kernel([&] { ga::tie(out, sizes).assign(u * u + v * v, ga::real(u * ga::conj(u))); }));
  const auto part = [](int64_t i, int64_t seed) {
    return (small_complex(i, seed) * small_complex(i, seed)) + small_complex(i, seed);
  };
  CHECK(follows(out, 3000,
                [&](int64_t i) { return (part(i, 0) * part(i, 0)) + (part(i, 1) * part(i, 1)); }));
  CHECK(follows(sizes, 3000, [&](int64_t i) { return std::norm(part(i, 0)); }));
}

TEST_CASE("no square overflows or underflows in a quotient or a size") {
  const singles z{3e30 + 4e30i, 3e-30 - 4e-30i, -4.0 + 3i};
  CHECK(holds_only(z / z, 3, 1, {1e-6}));
  CHECK(holds(ga::abs(z), 3, {5e30F, 5e-30F, 5}, {1e-6}));
  CHECK(holds(singles{1.0 - 2i, 0, 10i} / singles{0, 0, 1.0 + 2i}, 3,
              {{infinity, -infinity}, {not_a_number, not_a_number}, {4, 2}}));
}

TEST_CASE("roots keep the side of their cut, and whole powers are exact") {
  const singles cut{complex64(-9, 0.F), complex64(-9, -0.F)};
  CHECK(holds(ga::sqrt(cut), 2, {{0, 3}, {0, -3}}));
  CHECK(holds(ga::pow(doubles{0, 0, 0, 1i, 1.0 + 1i, 2i}, doubles{0, 3, -1, 2, 9, -2}), 6,
              {1, 0, {not_a_number, not_a_number}, -1, {16, 16}, -0.25}));
  CHECK(holds(ga::pow(doubles{1i, -4}, doubles{1i, 0.5}), 2, {0.20787957635076193, 2i}, {1e-15}));
}

TEST_CASE_TEMPLATE("complex functions agree with wider ones", T, complex64, complex128) {
  using wide = std::complex<long double>;
  using limits = std::numeric_limits<typename T::value_type>;
  std::vector<T> points = hard_points<T>();
  bool is_extreme = false;
  SUBCASE("by the branch cuts") {}
  SUBCASE("at the ends of the range") {
    points = extreme_points<T>();
    is_extreme = true;
  }
  const auto z = ga::to_device(points);
  const auto close_to = [&](const ga::device_array<T>& values, wide (*exact)(wide),
                            double ulps = 8) {
    return follows(values, z.shape(), [&](int64_t i) { return exact(wide(points[i])); },
                   {ulps * limits::epsilon(), ulps * limits::denorm_min()});
  };
  std::vector out(6, ga::device_array<T>(z.shape()));
  const auto all = ga::tie(out[0], out[1], out[2], out[3], out[4], out[5]);

  all.assign(ga::sin(z), ga::cos(z), ga::tan(z), ga::sinh(z), ga::cosh(z), ga::tanh(z));
  CHECK(close_to(out[0], [](wide w) { return std::sin(w); }));
  CHECK(close_to(out[1], [](wide w) { return std::cos(w); }));
  CHECK(close_to(out[2], [](wide w) { return std::tan(w); }));
  CHECK(close_to(out[3], [](wide w) { return std::sinh(w); }));
  CHECK(close_to(out[4], [](wide w) { return std::cosh(w); }));
  CHECK(close_to(out[5], [](wide w) { return std::tanh(w); }));

  all.assign(ga::asin(z), ga::acos(z), ga::atan(z), ga::asinh(z), ga::acosh(z), ga::atanh(z));
  CHECK(close_to(out[0], [](wide w) { return std::asin(w); }));
  CHECK(close_to(out[1], [](wide w) { return std::acos(w); }));
  CHECK(close_to(out[2], [](wide w) { return std::atan(w); }));
  CHECK(close_to(out[3], [](wide w) { return std::asinh(w); }));
  CHECK(close_to(out[4], [](wide w) { return std::acosh(w); }));
  CHECK(close_to(out[5], [](wide w) { return std::atanh(w); }));

  all.assign(ga::exp(z), ga::exp2(z), ga::log(z), ga::log2(z), ga::log10(z), ga::rsqrt(z));
  CHECK(close_to(out[0], [](wide w) { return std::exp(w); }));
  CHECK(close_to(out[2], [](wide w) { return std::log(w); }));
  if (is_extreme) return;  // The C standard says nothing of the others there.
  CHECK(close_to(out[1], [](wide w) { return std::pow(2.0L, w); }, 32));
  CHECK(close_to(out[3], [](wide w) { return std::log(w) / std::log(2.0L); }));
  CHECK(close_to(out[4], [](wide w) { return std::log10(w); }));
  CHECK(close_to(out[5], [](wide w) { return 1.0L / std::sqrt(w); }));
}

TEST_CASE("expm1 and log1p keep the digits of small complex numbers") {
  const doubles z{1e-20 - 2e-20i, 3.0 + 1i};
  CHECK(holds(ga::expm1(z), 2, {1e-20 - 2e-20i, std::exp(3.0 + 1i) - 1.0}, {1e-15}));
  CHECK(holds(ga::log1p(z), 2, {1e-20 - 2e-20i, std::log(4.0 + 1i)}, {1e-15}));
}

TEST_CASE("complex numbers are classified, rounded and compared by both parts") {
  const singles z{3.0 - 4i, complex64(1, not_a_number), complex64(-infinity, 2.5F), 0};
  CHECK(holds(ga::isnan(z) + 2 * ga::isinf(z) + 4 * ga::isfinite(z) + 8 * (z == z) + 16 * !z, 4,
              {12, 1, 10, 28}));
  CHECK(holds(ga::sign(z), 4, {{0.6F, -0.8F}, {not_a_number, not_a_number}, -1, 0}, {1e-6}));
  CHECK(holds(ga::round(ga::nan_to_num(z, {.nan = 7, .neginf = -9})), 4,
              {{3, -4}, {1, 7}, {-9, 2}, 0}));
  CHECK(holds(ga::where(z != 0, 1i, z), 4, {{0, 1}, {0, 1}, {0, 1}, 0}));
  CHECK(holds(ga::isclose(z, z + 1e-5i), 4, {true, false, false, false}));
  CHECK(ga::allclose(z(0), 3.00001 - 4i));
}

TEST_CASE("real and imag are views of an array, and lazy for an expression") {
  singles z{{1.0 + 2i, 3.0 + 4i}, {5.0 + 6i, 7.0 + 8i}};
  CHECK(holds(ga::imag(z.T()(1)), 2, {4, 8}));
  ga::imag(z) = ga::real(z).T();
  ga::real(z(0)) = 0;
  CHECK(holds(z, {2, 2}, {{0, 1}, {0, 5}, {5, 3}, {7, 7}}));
  z = ga::imag(z);
  CHECK(holds(z, {2, 2}, {1, 5, 3, 7}));
  CHECK(holds(ga::imag(z * 2i), {2, 2}, {2, 10, 6, 14}));
  static_assert(std::is_same_v<decltype(ga::real(std::as_const(z))), ga::device_view<const float>>);
}

TEST_CASE("a real operand counts as complex with no imaginary part") {
  const ga::device_array<double> x{2, -3};
  CHECK(ga::real(x).data() == x.data());
  CHECK(holds(ga::conj(x) + ga::imag(x), 2, {2, -3}));
  CHECK(holds(ga::angle(x), 2, {0, std::numbers::pi}));
  CHECK(holds(ga::polar(ga::abs(x), ga::angle(x * 1i)), 2, {2i, -3i}, {1e-15}));
}

TEST_CASE("astype keeps the real part of a complex number, and its truth is that of either") {
  const doubles z{1.5 + 2i, 3i, 0};
  CHECK(holds(z.astype<int>(), 3, {1, 0, 0}));
  CHECK(holds(z.astype<complex64>().astype<bool>(), 3, {true, true, false}));
}

TEST_CASE("a functor takes and gives device_complex") {
  CHECK(holds(ga::map(escape_time{}, singles{0, 1i, 1, 3}), 4, {50, 50, 2, 0}));
  const auto result = ga::map(turned{}, doubles{2.0 + 4i}, std::numbers::pi / 2);
  static_assert(has_elements<decltype(result), complex128>);
  CHECK(holds(result, 1, {2.0 + 1i}, {1e-15}));
}

TEST_CASE("complex numbers print as NumPy's do") {
  const double nan = not_a_number;
  CHECK(text(singles{1.0 + 2i, 3.5 - 4i}) == "[1. +2.j 3.5-4.j]");
  CHECK(text(doubles{{1.25 + 20i, -3i}, {nan, complex128(1, infinity)}}) ==
        "[[ 1.25+20.j -0.   -3.j]\n"
        " [  nan +0.j  1.  +infj]]");
  CHECK(text(doubles{1e-7 + 1i, 2.0 + 1e10i}) == "[1.e-07+1.e+00j 2.e+00+1.e+10j]");
  CHECK(text(doubles{complex128(1, nan), 1.5 + 2.25i}) == "[1.  +nanj 1.5+2.25j]");
  const doubles alone{1.5 - 2i, 3i, complex128(-0.0, 1e20), complex128(nan, nan)};
  CHECK(text(alone(0), alone(1), alone(2), alone(3)) == "(1.5-2j)3j(-0+1e+20j)(nan+nanj)");
}
