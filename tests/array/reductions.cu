// Values, axes, accuracy and cost of every reduction.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>
#include <vector>

#include <gpuarray/core.hpp>
#include <gpuarray/ops/rearranging/views.hpp>

#include "support/checks.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;

constexpr tolerance rounding{.relative = 1e-6};

struct common_bits {
  GPUARRAY_FN int operator()(int a, int b) const { return a & b; }
};

static_assert(has_elements<decltype(ga::argmax(floats())), int64_t>);
static_assert(has_elements<decltype(ga::count_nonzero(floats())), int64_t>);
static_assert(has_elements<decltype(ga::any(floats())), bool>);
static_assert(has_elements<decltype(ga::stddev(floats())), float>);
static_assert(has_elements<decltype(ga::norm(ga::device_array<int>())), double>);
static_assert(has_elements<decltype(ga::sum(ga::device_array<ga::bfloat16>())), ga::bfloat16>);
static_assert(std::is_same_v<decltype(ga::array_equal(floats(), floats())), bool>);

}  // namespace

TEST_CASE("a reduction takes no axis, one, or several") {
  const auto a = counting<float>({2, 3, 2});
  CHECK(holds(ga::sum(a), {}, {66}));
  CHECK(holds(ga::sum(a, 0), {3, 2}, {6, 8, 10, 12, 14, 16}));
  CHECK(holds(ga::sum(a, 1), {2, 2}, {6, 9, 24, 27}));
  CHECK(holds(ga::sum(a, -1), {2, 3}, {1, 5, 9, 13, 17, 21}));
  CHECK(holds(ga::sum(a, {0, 2}), {3}, {14, 22, 30}));
  CHECK(holds(ga::sum(a, {-1, 0}), {3}, {14, 22, 30}));
  CHECK(holds(ga::sum(a, {0, 1, 2}), {}, {66}));
  CHECK(follows(ga::sum(a, ga::dims{}), {2, 3, 2}, [](int64_t i) { return i; }));
  CHECK(ga::sum(constant({}, 5)).item() == 5);
}

TEST_CASE("keepdims leaves the reduced axes with length 1") {
  const auto a = counting<float>({2, 3, 2});
  CHECK(holds(ga::sum(a, {0, 2}, ga::keepdims), {1, 3, 1}, {14, 22, 30}));
  const ga::dims kept{2, 1, 2};
  CHECK(ga::prod(a, 1, ga::keepdims).shape() == kept);
  CHECK(ga::min(a, 1, ga::keepdims).shape() == kept);
  CHECK(ga::max(a, 1, ga::keepdims).shape() == kept);
  CHECK(ga::mean(a, 1, ga::keepdims).shape() == kept);
  CHECK(ga::var(a, 1, ga::keepdims).shape() == kept);
  CHECK(ga::stddev(a, 1, ga::keepdims).shape() == kept);
  CHECK(ga::all(a, 1, ga::keepdims).shape() == kept);
  CHECK(ga::any(a, 1, ga::keepdims).shape() == kept);
  CHECK(ga::count_nonzero(a, 1, ga::keepdims).shape() == kept);
  CHECK(ga::norm(a, 1, ga::keepdims).shape() == kept);
  CHECK(ga::logsumexp(a, 1, ga::keepdims).shape() == kept);
  CHECK(ga::argmin(a, 1, ga::keepdims).shape() == kept);
  CHECK(ga::argmax(a, 1, ga::keepdims).shape() == kept);
}

TEST_CASE("products, extremes and their positions") {
  const floats a{{3, -1, 4}, {-2, -5, -1}};
  CHECK(ga::prod(a).item() == 120);
  CHECK(holds(ga::prod(a, 0), {3}, {-6, 5, -4}));
  CHECK(ga::min(a).item() == -5);
  CHECK(holds(ga::min(a, 0), {3}, {-2, -5, -1}));
  CHECK(holds(ga::max(a, 1), {2}, {4, -1}));
  CHECK(ga::argmin(a).item() == 4);
  CHECK(holds(ga::argmax(a, -1), {2}, {2, 2}));
  // A position counts in the operand's row-major order, whatever the order in memory.
  CHECK(ga::argmax(a.T()).item() == 4);
}

TEST_CASE("means, deviations and norms") {
  const floats a{{1, 2, 6}, {3, 6, 6}};
  CHECK(ga::mean(a).item() == 4);
  CHECK(holds(ga::mean(a, 1), {2}, {3, 5}));
  CHECK(holds(ga::var(a), {}, {26.F / 6}, rounding));
  CHECK(holds(ga::var(a, 0), {3}, {1, 4, 0}, rounding));
  CHECK(holds(ga::var(a, 1, ga::ddof(1)), {2}, {7, 3}, rounding));
  CHECK(holds_only(ga::var(constant({1, 2}, 3), 0, ga::ddof(1)), {2}, not_a_number));
  CHECK(holds(ga::stddev(a, 0), {3}, {1, 2, 0}, rounding));
  CHECK(holds(ga::stddev(a, 1, ga::ddof(1)), {2}, {std::sqrt(7.F), std::sqrt(3.F)}, rounding));
  CHECK(holds(ga::norm(a), {}, {std::sqrt(122.F)}, rounding));
  CHECK(holds(ga::norm(a, 1), {2}, {std::sqrt(41.F), 9}, rounding));
}

TEST_CASE("all, any and count_nonzero ask for nonzero") {
  const floats a{{0, -0.F, 0.25F}, {0, not_a_number, -3}};
  CHECK_FALSE(ga::all(a).item());
  CHECK(ga::any(a).item());
  CHECK(holds(ga::all(a, 0), {3}, {false, false, true}));
  CHECK(holds(ga::any(a, 0), {3}, {false, true, true}));
  CHECK(holds(ga::count_nonzero(a, 1), {2}, {1, 2}));
}

TEST_CASE("logsumexp neither overflows nor loses infinities") {
  const floats a{{0, 0},        {1000, 1000},           {-1000, -1000},   {-infinity, 3},
                 {infinity, 3}, {-infinity, -infinity}, {not_a_number, 3}};
  const float log2 = std::numbers::ln2_v<float>;
  CHECK(holds(ga::logsumexp(a, 1), {7},
              {log2, 1000 + log2, -1000 + log2, 3, infinity, -infinity, not_a_number}, rounding));
  CHECK(holds_only(ga::logsumexp(constant({300, 1000}, 90)), {}, 90 + std::log(3e5), rounding));
}

TEST_CASE("an empty reduction gives its identity") {
  const floats none;
  CHECK(ga::sum(none).item() == 0);
  CHECK(ga::prod(none).item() == 1);
  CHECK(ga::all(none).item());
  CHECK_FALSE(ga::any(none).item());
  CHECK(ga::count_nonzero(none).item() == 0);
  CHECK(ga::norm(none).item() == 0);
  CHECK(std::isnan(ga::var(none).item()));
}

TEST_CASE("reduce takes the library's operations and the user's") {
  const ga::device_array<int> a{{0b0111, 0b1110}, {0b1101, 0b0110}};
  CHECK(ga::reduce(a, ga::plus{}, 0).item() == 40);
  CHECK(ga::reduce(a, common_bits{}, -1).item() == 0b0100);
  CHECK(holds(ga::reduce(a, common_bits{}, -1, 0), {2}, {0b0101, 0b0110}));
  CHECK(ga::reduce(counting(0), common_bits{}, -1).item() == -1);
  const auto one_bit_missing =
      tabulate<int>(1000003, [](int64_t i) { return i == 777777 ? 5 : 7; });
  CHECK(ga::reduce(one_bit_missing, common_bits{}, -1).item() == 5);
}

TEST_CASE("each of the library's operations for reduce is the one that it names") {
  const ga::device_array<int> a{0b0111, 0b1110, 0b0110};
  CHECK(ga::reduce(a, ga::multiplies{}, 1).item() == 7 * 14 * 6);
  CHECK(ga::reduce(a, ga::bit_and{}, -1).item() == 0b0110);
  CHECK(ga::reduce(a, ga::bit_or{}, 0).item() == 0b1111);
  CHECK(ga::reduce(a(slice(2)).eval(), ga::bit_xor{}, 0).item() == 0b1001);
  CHECK(ga::reduce(a, ga::greatest{}, 0).item() == 14);
  CHECK(ga::reduce(a, ga::least{}, 99).item() == 6);
  const ga::device_array<bool> flags{{true, true, false}, {true, false, false}};
  CHECK(holds(ga::reduce(flags, ga::logical_and{}, true, 0), 3, {true, false, false}));
  CHECK(holds(ga::reduce(flags, ga::logical_or{}, false, 0), 3, {true, true, false}));
}

TEST_CASE("allclose and array_equal answer as NumPy does") {
  const floats a{1, 100, infinity};
  const floats b{1, 101, infinity};
  const floats nans{not_a_number};
  CHECK(ga::allclose(a, b, 0.02, 0));
  CHECK(ga::allclose(a, b, 0, 1));
  CHECK_FALSE(ga::allclose(a, b, 0.001, 0.5));
  CHECK(ga::allclose(floats{1000, 0}, floats{1000.009F, 9e-9F}));
  CHECK_FALSE(ga::allclose(floats{1000}, floats{1000.011F}));
  CHECK_FALSE(ga::allclose(floats{0}, floats{2e-8F}));
  // The relative tolerance scales the second argument.
  CHECK(ga::allclose(floats{1}, floats{2}, 0.5, 0));
  CHECK_FALSE(ga::allclose(floats{2}, floats{1}, 0.5, 0));
  CHECK_FALSE(ga::allclose(floats{1}, floats{infinity}, 0.5, 0));
  CHECK_FALSE(ga::allclose(nans, nans, 1, 1));

  CHECK(ga::array_equal(a, a));
  CHECK_FALSE(ga::array_equal(a, b));
  CHECK_FALSE(ga::array_equal(nans, nans));
  CHECK_FALSE(ga::array_equal(constant(3, 1), constant(1, 1)));
  CHECK_FALSE(ga::array_equal(constant(3, 1), constant(2, 1)));
}

TEST_CASE("NaN propagates, and the first one is the extreme") {
  const floats a{2, not_a_number, 9, not_a_number, -4};
  const auto far_apart = tabulate<float>(
      3000001, [](int64_t i) { return i % 1000000 == 765432 ? not_a_number : noise(i); });
  for (const floats* x : {&a, &far_apart}) {
    const int64_t first = x == &a ? 1 : 765432;
    CHECK(std::isnan(ga::max(*x).item()));
    CHECK(std::isnan(ga::min(*x).item()));
    CHECK(std::isnan(ga::sum(*x).item()));
    CHECK(std::isnan(ga::var(*x).item()));
    CHECK(ga::argmax(*x).item() == first);
    CHECK(ga::argmin(*x).item() == first);
  }
}

TEST_CASE("ties go to the first index") {
  const auto sawtooth = tabulate<float>(3000000, [](int64_t i) { return (i + 500) % 1000; });
  CHECK(ga::argmax(sawtooth).item() == 499);
  CHECK(ga::argmin(sawtooth).item() == 500);
  CHECK(ga::argmax(ga::flip(sawtooth, 0)).item() == 500);
  CHECK(holds_only(ga::argmax(sawtooth.reshape({-1, 1000}), 0), {1000}, 0));
}

TEST_CASE("every row finds its own first extreme, whatever its length") {
  constexpr int64_t rows = 700;
  for (const int64_t cols : {2, 17, 31, 32, 45, 300, 512, 513, 1100}) {
    const auto steps = tabulate<float>({rows, cols}, [&](int64_t i) {
      const float peak = i / cols % 3 == 0 ? not_a_number : 1;
      return i % cols >= i / cols % cols ? peak : -infinity;
    });
    CAPTURE(cols);
    CHECK(follows(ga::argmax(steps, 1), {rows}, [&](int64_t row) { return row % cols; }));
  }
}

TEST_CASE("overlapping windows reduce like any other rows") {
  constexpr int64_t count = 1 << 21;
  const auto signal = tabulate<float>(count + 19, [](int64_t i) { return i % 20; });
  const auto windows = ga::sliding_window_view(signal, 20);
  CHECK(holds_only(ga::sum(windows, 1), count, 190));
  CHECK(follows(ga::argmax(windows, 1), count, [](int64_t i) { return 19 - i % 20; }));
}

TEST_CASE("an extreme may equal the value that a search starts from") {
  const auto lowest = constant(5000, -std::numeric_limits<double>::infinity());
  CHECK(ga::max(lowest).item() == -infinity);
  CHECK(ga::argmax(lowest).item() == 0);
  constexpr int64_t highest = std::numeric_limits<int64_t>::max();
  CHECK(ga::min(ga::device_array<int64_t>{highest, highest - 1}).item() == highest - 1);
}

TEST_CASE("integers and bools accumulate in 64 bits") {
  const auto big = constant<int>(3, 1 << 30);
  CHECK(ga::sum(big).item() == 3221225472);
  CHECK(ga::mean(big).item() == 1 << 30);
  CHECK(ga::norm(constant<int>(4, 1 << 30)).item() == 0x1p31);
  CHECK(ga::var(ga::device_array<int>{2000000000, 2000000001}).item() == 0.25);
  CHECK(ga::prod(constant<std::uint8_t>(5, 200)).item() == 320000000000U);

  const auto m = ga::arange<int>(1000) >= 400;
  static_assert(has_elements<decltype(ga::sum(m)), int64_t>);
  CHECK(ga::sum(m).item() == 600);
  CHECK(ga::mean(m).item() == 0.6);
  CHECK(ga::sum(~m).item() == 400);
}

TEST_CASE("two-byte floats accumulate in float") {
  auto x = ga::full<ga::half>({2, 4096}, 30000);
  x(_, slice(2048, _)) *= -1;
  CHECK(holds(ga::sum(x, 1), {2}, {0, 0}));
  CHECK(holds(ga::mean(ga::ones<ga::half>(70000)), {}, {1}));
  CHECK(holds_only(ga::sum(constant<ga::bfloat16>({4096, 3}, 1), 0), {3}, 4096));
}

TEST_CASE("a float sum does not stall at 2^24") {
  CHECK(ga::sum(ga::ones<float>(1 << 25)).item() == 33554432);
  CHECK(holds_only(ga::sum(ga::ones<float>({1 << 25, 2}), 0), {2}, 33554432));
}

TEST_CASE("a long float sum stays accurate along either axis") {
  constexpr int64_t n = int64_t{1} << 21;
  const double expected = static_cast<double>(0.1F) * n;
  CHECK(holds_only(ga::sum(constant({2, n}, 0.1), 1), {2}, expected, {.relative = 1e-5}));
  CHECK(holds_only(ga::sum(constant({n, 2}, 0.1), 0), {2}, expected, {.relative = 1e-5}));
}

TEST_CASE("a variance survives a mean of 1e8") {
  // Each column cycles through 16 evenly spaced values, all exact in float.
  const auto cycle = [](int64_t i) { return 100000000 + (i / 3 % 16 * 64); };
  constexpr double variance = 64.0 * 64 * (16 * 16 - 1) / 12;
  for (const int64_t rows : {16, 4096, 160000}) {
    CAPTURE(rows);
    const auto narrow = tabulate<float>({rows, 3}, cycle);
    CHECK(holds_only(ga::var(narrow), {}, variance, {.relative = 1e-2}));
    CHECK(holds_only(ga::var(narrow, 0), {3}, variance, {.relative = 1e-2}));
    const auto wide = tabulate<double>({rows, 3}, cycle);
    CHECK(holds_only(ga::var(wide), {}, variance, {.relative = 1e-9}));
    CHECK(holds_only(ga::var(wide, 0), {3}, variance, {.relative = 1e-9}));
  }
}

TEST_CASE("a sum gives the same bits on every run") {
  const auto x = tabulate<float>({1531, 1373}, [](int64_t i) { return std::exp(9 * noise(i)); });
  for (const ga::dims& axes : {ga::dims{0}, ga::dims{1}, ga::dims{0, 1}}) {
    CAPTURE(axes);
    const auto first = ga::sum(x, axes).to_host();
    for (int run = 0; run < 5; ++run) {
      CHECK(ga::sum(x, axes).to_host() == first);
    }
  }
}

TEST_CASE("a reduction is lazy, and nothing is cached between assignments") {
  auto x = constant(4, 1);
  const auto old = ga::sum(x);
  const auto kept = old.eval();
  x = 2;
  CHECK(old.item() == 8);
  CHECK(kept.item() == 4);
  CHECK(launches_only(0, [&] { CHECK(ga::sum(x).size() == 1); }));
}

TEST_CASE("a reduction is computed once, however often it appears or is broadcast") {
  const auto x = constant({512, 256}, 2);
  auto y = ga::empty_like(x);
  auto sums = ga::empty<float>(256);
  const auto total = ga::sum(x, 0);
  const auto alone = ga::profile([&] { sums = total; });
  const auto thrice = ga::profile([&] { y = (x + total) * total - total; });
  CHECK(thrice.launches() == alone.launches() + 1);
  CHECK(thrice.temporary_bytes() <= alone.temporary_bytes() + sums.nbytes());
  CHECK(holds_only(y, {512, 256}, (1026 * 1024) - 1024));

  // These have the type of the three above, but are not the same reduction.
  y = (x + ga::sum(x, 0)) * ga::sum(x, {0, 1}) - ga::sum(constant({3, 256}, 1), 0);
  CHECK(holds_only(y, {512, 256}, (1026.0 * 262144) - 3, rounding));
}

TEST_CASE("scratch stays under 1% of a large input, which is never stored") {
  for (const ga::dims& shape : {ga::dims{2048, 2048}, ga::dims{400000, 10}, ga::dims{3, 1400000}}) {
    const auto a = ga::full<float>(shape, 3);
    const auto b = ga::ones<float>(shape);
    for (const ga::dims& axes : {ga::dims{0}, ga::dims{1}, ga::dims{0, 1}}) {
      INFO("shape ", shape, ", axes ", axes);
      floats error;
      const auto profile = ga::profile([&] { error = ga::sum(ga::square(a - b), axes); });
      CHECK(profile.launches() <= 2);
      CHECK(profile.temporary_bytes() < a.nbytes() / 100);
      const int64_t terms = a.size() / error.size();
      CHECK(holds_only(error, error.shape(), 4 * static_cast<double>(terms)));
    }
  }
}

TEST_CASE("an argmax over ten columns is one kernel") {
  const auto scores = tabulate<float>({5003, 10}, [](int64_t i) { return i % 10 == i / 10 % 7; });
  auto labels = ga::empty<int64_t>(5003);
  CHECK(is_one_kernel([&] { labels = ga::argmax(scores, 1); }));
  CHECK(follows(labels, {5003}, [](int64_t i) { return i % 7; }));
}

TEST_CASE("the short reduction inside another may be empty") {
  const auto none = ga::zeros<float>({5, 40, 0});
  CHECK(holds_only(ga::sum(ga::prod(none, 2), 1), 5, 40));
  CHECK(holds_only(ga::sum(ga::prod(none, 2), 0), 40, 5));
}

TEST_CASE("a reduction of a short reduction is one kernel") {
  constexpr int64_t count = 5003;
  for (const int64_t centers : {1, 7, 64, 67}) {
    CAPTURE(centers);
    const auto c = counting<float>({centers, 3});
    // The centers are 3 apart on every axis, and each point is within 1 of its own.
    const auto p = tabulate<float>(
        {count, 3}, [&](int64_t i) { return static_cast<double>(i % (3 * centers)) + noise(i); });
    auto nearest = ga::empty<int64_t>(count);
    CHECK(is_one_kernel(
        [&] { nearest = ga::argmin(ga::sum(ga::square(p(_, newaxis, _) - c), 2), 1); }));
    CHECK(follows(nearest, {count}, [&](int64_t i) { return i % centers; }));
  }
}
