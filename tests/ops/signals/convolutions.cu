// Listed values are NumPy's and SciPy's, and drawn cases meet a naive sum.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <gpuarray/ops/signals/convolve.hpp>

#include "support/allocation_failure.hpp"
#include "support/arena.hpp"
#include "support/checks.hpp"
#include "support/layouts.hpp"
#include "support/naive_array.hpp"
#include "support/property.hpp"

using namespace support;

namespace {

using enum ga::convolve_mode;
using floats = ga::device_array<float>;

// Each product goes to its place in the full convolution of two matrices.
naive_array full_convolution(const naive_array& a, const naive_array& k) {
  const int64_t cols = a.shape[1] + k.shape[1] - 1;
  naive_array sums{{a.shape[0] + k.shape[0] - 1, cols}, {}};
  sums.values.resize(static_cast<std::size_t>(product(sums.shape)));
  const double* weight = k.values.data();
  for_each_index(k.shape, [&](const integers& tap) {
    const double* value = a.values.data();
    for (int64_t row = 0; row < a.shape[0]; ++row) {
      double* const to = sums.values.data() + ((row + tap[0]) * cols) + tap[1];
      for (int64_t col = 0; col < a.shape[1]; ++col) to[col] += *weight * *value++;
    }
    ++weight;
  });
  return sums;
}

// The result is the middle of the full convolution, as much of it as the mode asks for.
template <class T>
verdict is_convolution(const ga::device_view<const T>& result, const naive_array& a,
                       const naive_array& k, ga::convolve_mode mode) {
  const naive_array all = full_convolution(a, k);
  integers shape = mode == same ? a.shape : all.shape;
  for (std::size_t axis = 0; mode == valid && axis < 2; ++axis) {
    shape[axis] = std::abs(a.shape[axis] - k.shape[axis]) + 1;
  }
  return follows(result, to_dims(shape), [&](int64_t i) {
    return static_cast<int64_t>(all[{(i / shape[1]) + ((all.shape[0] - shape[0]) / 2),
                                     (i % shape[1]) + ((all.shape[1] - shape[1]) / 2)}]);
  });
}

// Vectors are matrices of one row here.
template <class T>
verdict convolves(trial& t, const integers& signal, const integers& window, bool is_line) {
  auto mode = static_cast<ga::convolve_mode>(t.below(3));
  if (mode == valid && (signal[0] - window[0]) * (signal[1] - window[1]) < 0) mode = full;
  t.note("mode ", static_cast<int>(mode));
  arena<T> memory(t);
  const placement a = memory.place(signal);
  const placement k = memory.place(window);
  memory.fill(-3, 3);
  naive_array x = memory.read(a);
  naive_array w = memory.read(k);
  if (!is_line)
    return is_convolution<T>(ga::convolve2d(memory.view(a), memory.view(k), mode), x, w, mode);
  if (window[1] > signal[1]) std::swap(x, w);
  return is_convolution<T>(ga::convolve(memory.view(a)(0), memory.view(k)(0), mode)(newaxis), x, w,
                           mode);
}

// Windows have every remainder of a thread's taps, and some take several chunks and shares.
template <class T>
verdict convolves_lines(trial& t) {
  const int64_t length = t.pick({t.between(1, 40), t.between(1, 700), t.between(3800, 8000)});
  const int64_t taps = t.one_in(6) ? t.between(200, 900) : t.between(1, 40);
  return convolves<T>(t, {1, length}, {1, t.one_in(10) ? std::min<int64_t>(length, 900) : taps},
                      true);
}

template <class T>
verdict convolves_images(trial& t) {
  const integers signal = t.one_in(5) ? integers{t.between(1, 4), t.between(300, 1200)}
                                      : integers{t.between(1, 140), t.between(1, 140)};
  const auto side = [&] { return t.pick({1, 3, 5, t.between(2, 14), t.between(2, 40)}); };
  const integers window{side(), side()};
  return convolves<T>(t, t.one_in(2) ? signal : integers{signal[1], signal[0]}, window, false);
}

}  // namespace

TEST_CASE("convolutions of drawn vectors are the naive sums") {
  for_all({3, 0}, convolves_lines<float>);
  for_all({1, 0}, convolves_lines<double>);
  for_all({1, 0}, convolves_lines<std::int8_t>);
}

TEST_CASE("convolutions of drawn matrices are the naive sums") {
  for_all({3, 0}, convolves_images<float>);
  for_all({1, 0}, convolves_images<double>);
  for_all({1, 0}, convolves_images<std::int8_t>);
}

TEST_CASE("a window may be far larger than what a block holds") {
  // With constant operands, each result counts the places where they overlap.
  const auto overlap = [](int64_t i, int64_t length, int64_t taps) {
    return std::min({i + 1, taps, length + taps - 1 - i});
  };
  CHECK(follows(ga::convolve(constant(30000, 1), constant(20000, 1)), 49999,
                [&](int64_t i) { return overlap(i, 30000, 20000); }));
  CHECK(follows(ga::convolve2d(constant({100, 90}, 1), constant({95, 80}, 1)), {194, 169},
                [&](int64_t i) { return overlap(i / 169, 100, 95) * overlap(i % 169, 90, 80); }));
  CHECK(holds_only(ga::correlate(constant(100002, 1), constant(100000, 1)), 3, 100000));
}

TEST_CASE("the modes of convolve and correlate place an even window as NumPy does") {
  const floats a{1, 2, 3, 4, 5, 6};
  const floats v{1, 10, 100, 1000};
  CHECK(holds(ga::convolve(a, v), 9, {1, 12, 123, 1234, 2345, 3456, 4560, 5600, 6000}));
  CHECK(holds(ga::convolve(a, v, same), 6, {12, 123, 1234, 2345, 3456, 4560}));
  CHECK(holds(ga::convolve(v, a, same), 6, {12, 123, 1234, 2345, 3456, 4560}));
  CHECK(holds(ga::correlate(a, v), 3, {4321, 5432, 6543}));
  CHECK(holds(ga::correlate(v, a), 3, {6543, 5432, 4321}));
  CHECK(holds(ga::correlate(a, v, same), 6, {2100, 3210, 4321, 5432, 6543, 654}));
  CHECK(holds(ga::correlate(v, a, same), 6, {654, 6543, 5432, 4321, 3210, 2100}));
  CHECK(holds(ga::correlate(v, a, full), 9, {6, 65, 654, 6543, 5432, 4321, 3210, 2100, 1000}));
  CHECK(holds(ga::convolve(v, a(1)), 4, {2, 20, 200, 2000}));
}

TEST_CASE("the modes of convolve2d are SciPy's") {
  const floats a{{1, 2, 3}, {4, 5, 6}};
  const floats k{{1, 10}, {100, 1000}};
  CHECK(holds(ga::convolve2d(a, k), {3, 4},
              {1, 12, 23, 30, 104, 1245, 2356, 3060, 400, 4500, 5600, 6000}));
  CHECK(holds(ga::convolve2d(a, k, same), {2, 3}, {1, 12, 23, 104, 1245, 2356}));
  CHECK(holds(ga::convolve2d(k, a, same), {2, 2}, {12, 23, 1245, 2356}));
  CHECK(holds(ga::convolve2d(k, a, valid), {1, 2}, {1245, 2356}));
  CHECK(holds_only(ga::convolve2d(a, constant({0, 2}, 1)), {1, 4}, 0));
  CHECK(holds(ga::convolve2d(constant({0, 2}, 1), k, same), {0, 2}, {}));
}

TEST_CASE("a NaN spoils only its window") {
  constexpr float nan = not_a_number;
  CHECK(
      holds(ga::convolve(floats{1, 2, nan, 4, 5, 6}, floats{1, 1}), 7, {1, 3, nan, nan, 9, 11, 6}));
  const auto image =
      tabulate<float>({70, 70}, [](int64_t i) { return i == (35 * 70) + 35 ? not_a_number : 0; });
  for (const int64_t side : {3, 5, 13}) {
    CHECK(follows(ga::convolve2d(image, constant({side, side}, 1), same), {70, 70}, [&](int64_t i) {
      return std::max(std::abs((i / 70) - 35), std::abs((i % 70) - 35)) <= side / 2 ? nan : 0;
    }));
  }
}

TEST_CASE("a weight that is not finite meets the padding in SciPy, and not in NumPy") {
  constexpr float nan = not_a_number;
  constexpr float inf = infinity;
  const floats a{1, 2, 3, 4};
  CHECK(holds(ga::convolve(a, floats{inf, 1}), 5, {inf, inf, inf, inf, 4}));
  CHECK(holds(ga::convolve(a, floats{1, 1, nan}, same), 4, {3, nan, nan, nan}));
  CHECK(holds(ga::correlate(floats{inf, 1}, a, full), 5, {inf, inf, inf, inf, 1}));
  CHECK(holds(ga::convolve2d(a(newaxis), floats{inf, 1}(newaxis)), {1, 5},
              {inf, inf, inf, inf, nan}));
}

TEST_CASE("convolutions promote, and take expressions") {
  const ga::device_array<std::int8_t> small{100, 100};
  CHECK(holds(ga::convolve(small, small), 3, {16, 32, 16}));
  CHECK(holds(ga::convolve(small, floats{0, 1} + 0.5F), 3, {50, 200, 150}));
  const ga::device_array<bool> flags{true, true, false, false};
  CHECK(holds(ga::convolve(flags, flags, same), 4, {true, true, false, false}));
  // A sum in `half` would stop at 2048.
  const auto ones = constant<ga::half>(4096, 1);
  CHECK(ga::convolve(ones, ones)(4095).item() == 4096.F);
}

TEST_CASE("correlate conjugates its second operand") {
  using z = ga::complex128;
  const ga::device_array<z> a{z(1, 1), z(2), z(3, -1)};
  const ga::device_array<z> v{z(0, 1), z(1, 2)};
  CHECK(holds(ga::convolve(a, v), 4, {z(-1, 1), z(-1, 5), z(3, 7), z(5, 5)}));
  CHECK(holds(ga::correlate(a, v), 2, {z(3, -5), z(1, -9)}));
  CHECK(holds(ga::correlate(v, a, full), 4, {z(-1, 3), z(1, 9), z(3, 5), z(3, 1)}));
}

TEST_CASE("convolutions say what is wrong with their arguments") {
  const auto a = counting<float>({2, 3});
  CHECK(throws<ga::shape_error>([&] { return ga::convolve(a, a(0)); },
                                {"convolve", "(2, 3)", "vectors"}));
  CHECK(throws<ga::value_error>([&] { return ga::correlate(a(0), floats()); },
                                {"correlate", "empty"}));
  CHECK(
      throws<ga::shape_error>([&] { return ga::convolve2d(a, a(0)); }, {"convolve2d", "matrices"}));
  CHECK(throws<ga::shape_error>([&] { return ga::convolve2d(a, a.T(), valid); },
                                {"valid", "(3, 2)"}));
  CHECK(throws<ga::shape_error>([&] { return ga::convolve2d(a(slice(0)), a(slice(0))); },
                                {"convolve2d", "negative"}));
}

TEST_CASE("convolve2d is one kernel, and a graph works out its convolutions afresh") {
  auto image = constant({40, 40}, 1);
  const auto box = constant({3, 3}, 1);
  floats blurred;
  CHECK(is_one_kernel([&] { blurred = ga::convolve2d(image, box, valid); }));
  auto line = ga::empty<float>(1600);
  const ga::graph step([&] {
    blurred = ga::convolve2d(image, box, valid);
    line = ga::convolve(image.reshape(1600), image.reshape(1600), same);
  });
  image.copy_from(std::vector<float>(1600, 2));
  step.launch();
  CHECK(holds_only(blurred, {38, 38}, 18));
  CHECK(follows(line, 1600, [](int64_t i) { return 4 * (1600 - std::abs(i - 800)); }));
}

TEST_CASE("a failed allocation changes nothing in a convolution") {
  CHECK(fails_cleanly([](operands& o) { o.x = ga::convolve(o.x, floats{0, 1} + 0.5F, same); }, 99));
  CHECK(fails_cleanly([](operands& o) { o.x = ga::convolve2d(o.x, o.y, same); }, {9, 8}));
  // Few results of a long window, which a GPU sums in parts or as a reduction.
  CHECK(fails_cleanly(
      [](operands& o) { o.x = ga::convolve2d(o.x, o.y(slice(9, _), slice(9, _)), valid); },
      {100, 90}));
  CHECK(fails_cleanly([](operands& o) { o.x = ga::correlate(o.x, o.y); }, 100000));
}
