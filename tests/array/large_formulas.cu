// Formulas that are deep, or that read many arrays, are one kernel. Each is written once, for
// operands and for the host's doubles alike.
#include <doctest/doctest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"
#include "support/layouts.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;

// Several blocks, and a ragged last pack.
constexpr int64_t length = 2051;

template <int Times, class Function, class Value>
auto nested(const Function& f, const Value& value) {
  if constexpr (Times == 1) {
    return f(value);
  } else {
    return f(nested<Times - 1>(f, value));
  }
}

// One Runge-Kutta step. It passes the new x, y and z to `out`.
template <class Value, class Out>
void lorenz_step(const Value& x, const Value& y, const Value& z, Out out) {
  constexpr double h = 0.01;
  const auto slopes = [](const auto& a, const auto& b, const auto& c) {
    return std::tuple{10 * (b - a), a * (28 - c) - b, a * b - 8.0 / 3 * c};
  };
  auto [dx1, dy1, dz1] = slopes(x, y, z);
  auto [dx2, dy2, dz2] = slopes(x + h / 2 * dx1, y + h / 2 * dy1, z + h / 2 * dz1);
  auto [dx3, dy3, dz3] = slopes(x + h / 2 * dx2, y + h / 2 * dy2, z + h / 2 * dz2);
  auto [dx4, dy4, dz4] = slopes(x + h * dx3, y + h * dy3, z + h * dz3);
  out(x + h / 6 * (dx1 + 2 * dx2 + 2 * dx3 + dx4), y + h / 6 * (dy1 + 2 * dy2 + 2 * dy3 + dy4),
      z + h / 6 * (dz1 + 2 * dz2 + 2 * dz3 + dz4));
}

struct direction {
  std::array<int, 3> step;
  double weight;
};

// The directions of D2Q9 or D3Q19. Their weights go by their squared lengths.
std::vector<direction> lattice(int rank, const std::array<double, 3>& weights) {
  std::vector<direction> directions;
  for (int k = 0; k < (rank == 2 ? 9 : 27); ++k) {
    const int x = (k % 3) - 1;
    const int y = (k / 3 % 3) - 1;
    const int z = rank == 2 ? 0 : (k / 9) - 1;
    const int squared = (x * x) + (y * y) + (z * z);
    if (squared < 3) directions.push_back({{x, y, z}, weights[static_cast<std::size_t>(squared)]});
  }
  return directions;
}

// A lattice Boltzmann collision. The components of the velocity have one type, as do the outputs.
template <class Value, class Out, std::size_t... K>
void collide(const std::vector<direction>& directions, const std::vector<Value>& f, Out out,
             std::index_sequence<K...> /*directions*/) {
  auto density = (... + f[K]);
  auto ux = (... + (directions[K].step[0] * f[K])) / density;
  auto uy = (... + (directions[K].step[1] * f[K])) / density;
  auto uz = (... + (directions[K].step[2] * f[K])) / density;
  auto energy = 1.5 * (ux * ux + uy * uy + uz * uz);
  const auto relaxed = [&](const direction& d, const Value& old) {
    auto along = 3 * (d.step[0] * ux + d.step[1] * uy + d.step[2] * uz);
    return old + 1.2 * (d.weight * density * (1 + along + 0.5 * along * along - energy) - old);
  };
  out(relaxed(directions[K], f[K])...);
}

template <std::size_t... K>
void check_collision(const std::vector<direction>& directions, std::index_sequence<K...> each) {
  REQUIRE(directions.size() == sizeof...(K));
  const auto start = [&](std::size_t k, int64_t i) {
    return directions[k].weight * (1 + noise((static_cast<int64_t>(k) * length) + i) / 4);
  };
  std::vector<floats> f;
  f.reserve(directions.size());
  for (std::size_t k = 0; k < directions.size(); ++k) {
    f.push_back(tabulate<float>(length, [&](int64_t i) { return start(k, i); }));
  }
  const auto outputs = ga::tie(f[K]...);
  const auto assign = [&](const auto&... results) { outputs.assign(results...); };
  CHECK(is_one_kernel([&] { collide(directions, f, assign, each); }));

  std::vector<std::vector<double>> expected;
  const auto note = [&](auto... results) { expected.push_back({results...}); };
  for (int64_t i = 0; i < length; ++i) collide(directions, std::vector{start(K, i)...}, note, each);
  for (std::size_t k = 0; k < f.size(); ++k) {
    CAPTURE(k);
    CHECK(follows(f[k], length, [&](std::size_t i) { return expected[i][k]; }, {1e-5}));
  }
}

// Each term has its own weight, so that taking one for another shows.
template <class Term, std::size_t... K>
auto weighted_sum(const Term& term, std::index_sequence<K...> /*terms*/) {
  return (... + (static_cast<int>(K + 1) * term(K)));
}

template <std::size_t Count, class Term>
auto weighted_sum(const Term& term) {
  return weighted_sum(term, std::make_index_sequence<Count>{});
}

// Distinct arrays, and their elements on the host.
class many_arrays {
 public:
  many_arrays(int64_t count, const ga::dims& shape) {
    for (int64_t seed = 0; seed < count; ++seed) arrays_.push_back(small_integers(shape, seed));
  }

  const floats& operator()(std::size_t k) const { return arrays_[k]; }

  static auto at(int64_t i) {
    return [i](std::size_t k) { return small_integer(i, static_cast<int64_t>(k)); };
  }

 private:
  std::vector<floats> arrays_;
};

// The sums of the rows of `e`, whose element i is formula(i), are one kernel.
template <class Operand, class Formula>
void check_row_sums(const Operand& e, Formula formula) {
  const int64_t cols = e.shape(1);
  auto sums = ga::empty<float>(e.shape(0));
  CHECK(is_one_kernel([&] { sums = ga::sum(e, 1); }));
  CHECK(follows(sums, sums.shape(), [&](int64_t row) {
    int64_t total = 0;
    for (int64_t col = 0; col < cols; ++col) total += formula((row * cols) + col);
    return total;
  }));
}

}  // namespace

TEST_CASE("ten nested steps of the logistic map are one kernel") {
  const auto logistic = [](const auto& v) { return 2.5 * v * (1 - v); };
  auto x = constant(length, 0.7);
  CHECK(is_one_kernel([&] { x = nested<10>(logistic, x); }));
  CHECK(holds_only(x, length, 0.600097, {.absolute = 1e-6}));
}

TEST_CASE("eight nested Newton steps are one kernel") {
  // The larger roots are still far off after eight steps, so a step too few or too many shows.
  const auto square = [](int64_t i) { return 1 + (i * i); };
  const auto newton = [](const auto& target) {
    return nested<8>([&](const auto& x) { return x - (x * x - target) / (2 * x); }, target);
  };
  const auto squares = tabulate<float>(length, square);
  auto roots = ga::empty_like(squares);
  CHECK(is_one_kernel([&] { roots = newton(squares); }));
  const auto expected = [&](int64_t i) { return newton(static_cast<double>(square(i))); };
  CHECK(follows(roots, length, expected, {1e-5}));
}

TEST_CASE("a Runge-Kutta step of the Lorenz system is one kernel, in place") {
  const auto start = [](int64_t axis, int64_t i) { return 16 * noise((axis * length) + i); };
  auto x = tabulate<float>(length, [&](int64_t i) { return start(0, i); });
  auto y = tabulate<float>(length, [&](int64_t i) { return start(1, i); });
  auto z = tabulate<float>(length, [&](int64_t i) { return start(2, i); });
  const auto assign = [&](const auto&... results) { ga::tie(x, y, z).assign(results...); };
  CHECK(is_one_kernel([&] { lorenz_step(x, y, z, assign); }));

  std::vector<std::array<double, 3>> expected;
  const auto note = [&](double a, double b, double c) { expected.push_back({a, b, c}); };
  for (int64_t i = 0; i < length; ++i) lorenz_step(start(0, i), start(1, i), start(2, i), note);
  constexpr tolerance rounding{.absolute = 1e-5};
  CHECK(follows(x, length, [&](std::size_t i) { return expected[i][0]; }, rounding));
  CHECK(follows(y, length, [&](std::size_t i) { return expected[i][1]; }, rounding));
  CHECK(follows(z, length, [&](std::size_t i) { return expected[i][2]; }, rounding));
}

TEST_CASE("a D2Q9 collision is one kernel, in place") {
  check_collision(lattice(2, {4.0 / 9, 1.0 / 9, 1.0 / 36}), std::make_index_sequence<9>{});
}

TEST_CASE("a D3Q19 collision is one kernel, in place") {
  check_collision(lattice(3, {1.0 / 3, 1.0 / 18, 1.0 / 36}), std::make_index_sequence<19>{});
}

TEST_CASE("a sum of 64 arrays is one kernel") {
  const many_arrays arrays(64, length);
  auto y = ga::empty<float>(length);
  CHECK(is_one_kernel([&] { y = weighted_sum<64>(arrays); }));
  CHECK(follows(y, length, [](int64_t i) { return weighted_sum<64>(many_arrays::at(i)); }));
}

TEST_CASE("a stencil of 125 points is one kernel") {
  constexpr int64_t n = 13;
  constexpr int64_t padded = n + 4;
  const auto u = small_integers({padded, padded, padded});
  const auto shifted = [&](std::size_t point) {
    const auto from = [](int64_t start) { return slice(start, start + n); };
    const auto k = static_cast<int64_t>(point);
    return u(from(k / 25), from(k / 5 % 5), from(k % 5));
  };
  auto y = ga::empty<float>({n, n, n});
  CHECK(is_one_kernel([&] { y = weighted_sum<125>(shifted); }));
  CHECK(follows(y, y.shape(), [](int64_t i) {
    return weighted_sum<125>([i](std::size_t point) {
      const auto k = static_cast<int64_t>(point);
      const int64_t plane = (i / n / n) + (k / 25);
      const int64_t row = (i / n % n) + (k / 5 % 5);
      return small_integer((((plane * padded) + row) * padded) + (i % n) + (k % 5));
    });
  }));
}

TEST_CASE("a sum of 20 views is right whichever of their axes are short") {
  for (const ga::dims& shape : std::vector<ga::dims>{{1, 1, 1, 1},
                                                     {1, 1, 1, 255},
                                                     {1, 1, 1, 256},
                                                     {1, 1, 1, 2051},
                                                     {1, 1, 7, 5},
                                                     {1, 1, 8, 5},
                                                     {1, 1, 9, 33},
                                                     {1, 2, 3, 777},
                                                     {1, 21, 3, 3},
                                                     {21, 2, 3, 3},
                                                     {2, 2, 3, 777},
                                                     {2, 3, 17, 5}}) {
    CAPTURE(shape);
    // Padding keeps the axes from merging, and shows a write out of place.
    const ga::dims padded{shape[0], shape[1] + 1, shape[2] + 1, shape[3] + 19};
    const auto u = small_integers(padded);
    const auto window = [&](auto& of, std::size_t shift) {
      const auto first = static_cast<int64_t>(shift);
      return of(_, slice(-1), slice(-1), slice(first, first + shape[3]));
    };
    auto y = constant(padded, -1);
    CHECK(is_one_kernel(
        [&] { window(y, 0) = weighted_sum<20>([&](std::size_t k) { return window(u, k); }); }));
    CHECK(follows(y, padded, [&](int64_t i) {
      const int64_t row = i / padded[3];
      const bool is_inside = i % padded[3] < shape[3] && row % padded[2] < shape[2] &&
                             row / padded[2] % padded[1] < shape[1];
      const auto term = [i](std::size_t k) { return small_integer(i + static_cast<int64_t>(k)); };
      return is_inside ? weighted_sum<20>(term) : -1;
    }));
  }
}

TEST_CASE("a reduction that reuses a sum of 20 arrays is one kernel") {
  const auto formula = [](const auto& terms) {
    auto total = weighted_sum<20>(terms);
    return total * terms(0) + total;
  };
  check_row_sums(formula(many_arrays(20, {301, 37})),
                 [&](int64_t i) { return formula(many_arrays::at(i)); });
}

TEST_CASE("a reduction of 40 arrays is one kernel") {
  check_row_sums(weighted_sum<40>(many_arrays(40, {301, 37})),
                 [](int64_t i) { return weighted_sum<40>(many_arrays::at(i)); });
}
