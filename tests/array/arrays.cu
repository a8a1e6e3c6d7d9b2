// Shapes, construction, value semantics, the creation functions and host transfers.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;
using sum_of_floats = decltype(std::declval<floats>() + std::declval<floats>());

static_assert(std::is_same_v<floats, ga::device_array<float, ga::device_allocator<float>>>);
static_assert(std::is_nothrow_move_constructible_v<floats>);
static_assert(std::is_nothrow_destructible_v<floats>);
static_assert(std::is_same_v<decltype(floats().size()), int64_t>);
static_assert(std::is_same_v<decltype(floats().shape(0)), int64_t>);
static_assert(std::is_same_v<decltype(std::declval<const floats&>().data()), const float*>);

static_assert(ga::operand<floats> && ga::operand<ga::device_view<const float>>);
static_assert(ga::operand<sum_of_floats>);
static_assert(!ga::operand<float> && !ga::operand<std::vector<float>> && !ga::operand<ga::dims>);

static_assert(!std::is_constructible_v<bool, ga::device_array<bool>>);
static_assert(!std::is_constructible_v<bool, ga::device_view<bool>>);
static_assert(!std::is_constructible_v<float, sum_of_floats>);

}  // namespace

TEST_CASE("the back end is the one that the compiler implies") {
#if defined(__NVCC__) || defined(GPUARRAY_JIT)
  CHECK(std::string(ga::backend_name()) == "cuda");
#else
  CHECK(std::string(ga::backend_name()) == "cpu");
#endif
}

TEST_CASE("dims is a short list of integers") {
  const ga::dims shape{std::size_t{2}, 3, int64_t{1} << 33};
  CHECK(shape.size() == 3);
  CHECK(shape[1] == 3);
  CHECK(shape[-3] == 2);
  CHECK(ga::dims{4, 5}[-1] == 5);
  CHECK(shape.product() == int64_t{6} << 33);
  CHECK(std::vector<int64_t>(shape.begin(), shape.end()) ==
        std::vector<int64_t>{2, 3, int64_t{1} << 33});

  const ga::dims from_integer = 7;
  CHECK(from_integer == ga::dims{7});
  CHECK(from_integer != ga::dims{7, 1});
  CHECK(ga::dims{2, 3} != ga::dims{3, 2});
  CHECK(ga::dims{}.product() == 1);

  CHECK(text(ga::dims{2, 3}) == "(2, 3)");
  CHECK(text(ga::dims{5}) == "(5,)");
  CHECK(text(ga::dims{}) == "()");
}

TEST_CASE("a default array is empty and has no memory") {
  const floats a;
  CHECK(holds(a, {0}, {}));
  CHECK(a.data() == nullptr);
  CHECK(a.nbytes() == 0);
}

TEST_CASE("a size or a shape gives zeros") {
  CHECK(holds_only(floats(1000), {1000}, 0));
  CHECK(holds_only(floats(std::size_t{3}), {3}, 0));
  const floats b(ga::dims{2, 3});
  CHECK(holds_only(b, {2, 3}, 0));
  CHECK(holds_only(ga::device_array<int64_t>(b.shape()), {2, 3}, 0));
  CHECK(holds_only(floats(ga::dims{}), {}, 0));
}

TEST_CASE("braces are values, and their depth is the rank") {
  using ints = ga::device_array<int>;
  CHECK(holds(ints{1000}, {1}, {1000}));
  CHECK(holds(ints{2, 3}, {2}, {2, 3}));
  CHECK(holds(ints{{1, 2, 3}}, {1, 3}, {1, 2, 3}));
  CHECK(holds(ints{{1}, {2}}, {2, 1}, {1, 2}));
  CHECK(holds(floats{{1, 2, 3}, {4, 5, 6}}, {2, 3}, {1, 2, 3, 4, 5, 6}));
  CHECK(holds(ints{{{1, 2}}, {{3, 4}}, {{5, 6}}}, {3, 1, 2}, {1, 2, 3, 4, 5, 6}));
  CHECK(holds(ga::device_array<bool>{true, false}, {2}, {true, false}));
}

TEST_CASE("any contiguous host range makes an array") {
  const std::vector<float> vector{1, 2, 3, 4, 5, 6};
  const std::array<int64_t, 2> array{2, 3};
  CHECK(holds(floats(vector), {6}, vector));
  CHECK(holds(floats(std::span(vector).subspan(4)), {2}, {5, 6}));
  CHECK(holds(ga::device_array<int64_t>(array), {2}, {2, 3}));
  CHECK(holds(ga::to_device(vector), {6}, vector));
  CHECK(holds(ga::to_device(vector, {3, 2}), {3, 2}, vector));
  CHECK(holds(ga::to_device(std::vector<float>{}), {0}, {}));
  static_assert(std::is_same_v<decltype(ga::to_device(array)), ga::device_array<int64_t>>);
}

TEST_CASE("an array describes itself") {
  const auto a = counting<double>({2, 3, 4});
  CHECK(a.ndim() == 3);
  CHECK(a.size() == 24);
  CHECK(a.shape(0) == 2);
  CHECK(a.shape(-1) == 4);
  CHECK(a.nbytes() == 192);
  CHECK(a.strides() == ga::dims{12, 4, 1});
  CHECK(a.is_contiguous());

  const auto scalar = constant({}, 2.5);
  CHECK(scalar.ndim() == 0);
  CHECK(scalar.size() == 1);
  CHECK(scalar.item() == 2.5F);
  CHECK(constant({1, 1, 1}, 7).item() == 7);
}

TEST_CASE("copying an array copies its elements") {
  floats a{1, 2, 3};
  const floats constructed = a;
  const floats evaluated = a.eval();
  floats assigned(ga::dims{2, 2});
  assigned = a;
  a.copy_from(std::vector<float>{7, 8, 9});
  CHECK(holds(a, {3}, {7, 8, 9}));
  CHECK(holds(constructed, {3}, {1, 2, 3}));
  CHECK(holds(evaluated, {3}, {1, 2, 3}));
  CHECK(holds(assigned, {3}, {1, 2, 3}));
}

TEST_CASE("moving an array hands over its memory and leaves shape (0,)") {
  floats a{{1, 2}, {3, 4}};
  const float* const memory = a.data();
  floats b = std::move(a);
  CHECK(b.data() == memory);
  // NOLINTBEGIN(bugprone-use-after-move,clang-analyzer-cplusplus.Move): the state is specified.
  CHECK(holds(a, {0}, {}));
  a = std::move(b);
  CHECK(holds(b, {0}, {}));
  // NOLINTEND(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  CHECK(a.data() == memory);
  CHECK(holds(a, {2, 2}, {1, 2, 3, 4}));
}

TEST_CASE("arrays survive swapping and self-assignment") {
  floats a{1, 2};
  floats b{3, 4, 5};
  std::swap(a, b);
  const floats& same = a;
  a = same;
  CHECK(holds(a, {3}, {3, 4, 5}));
  CHECK(holds(b, {2}, {1, 2}));
}

TEST_CASE("an array deduces its element type from an operand") {
  const floats c{{1, 2, 3}, {4, 5, 6}};
  const ga::device_array doubled = c * 2;
  const ga::device_array row = c(1);
  static_assert(std::is_same_v<decltype(doubled), const floats>);
  static_assert(std::is_same_v<decltype(row), const floats>);
  static_assert(std::is_same_v<decltype(ga::eval(c * 2)), floats>);
  CHECK(holds(doubled, {2, 3}, {2, 4, 6, 8, 10, 12}));
  CHECK(holds(row, {3}, {4, 5, 6}));
  CHECK(holds(ga::eval(c * 2), {2, 3}, {2, 4, 6, 8, 10, 12}));
  CHECK(ga::to_host(c * 2) == std::vector<float>{2, 4, 6, 8, 10, 12});
}

TEST_CASE("empty, zeros, ones and full") {
  static_assert(std::is_same_v<decltype(ga::ones<float>(1)), floats>);
  CHECK(ga::empty<int>({4, 5}).shape() == ga::dims{4, 5});
  CHECK(holds_only(ga::zeros<float>({4, 5}), {4, 5}, 0));
  CHECK(holds_only(ga::ones<float>(4097), {4097}, 1));
  CHECK(holds_only(ga::full<float>({3, 1, 2}, -2.5), {3, 1, 2}, -2.5));
  CHECK(holds_only(ga::full<float>({}, 5), {}, 5));
  CHECK(holds_only(ga::ones<float>({2, 0}), {2, 0}, 1));
  CHECK(holds_only(ga::ones<bool>(19), {19}, 1));
  constexpr int64_t beyond_double = (int64_t{1} << 62) + 1;
  CHECK(holds(ga::full<int64_t>(1, beyond_double), {1}, {beyond_double}));
}

TEST_CASE("the like functions take the shape and type of any operand") {
  const auto a = counting<float>({2, 3});
  static_assert(std::is_same_v<decltype(ga::empty_like(a.T())), floats>);
  static_assert(std::is_same_v<decltype(ga::zeros_like(a > 0)), ga::device_array<bool>>);
  static_assert(std::is_same_v<decltype(ga::full_like(a, 7.0)), floats>);
  CHECK(ga::empty_like(a).shape() == ga::dims{2, 3});
  CHECK(holds_only(ga::zeros_like(a.T()), {3, 2}, 0));
  CHECK(holds_only(ga::ones_like(a * 2), {2, 3}, 1));
  CHECK(holds_only(ga::full_like(a(0), 7.0), {3}, 7));
}

TEST_CASE("arange stops before its end") {
  CHECK(holds(ga::arange<int>(4), {4}, {0, 1, 2, 3}));
  CHECK(holds(ga::arange<int>(-2, 1), {3}, {-2, -1, 0}));
  CHECK(holds(ga::arange<int>(1, 10, 3), {3}, {1, 4, 7}));
  CHECK(holds(ga::arange<int>(1, 11, 3), {4}, {1, 4, 7, 10}));
  CHECK(holds(ga::arange<int>(5, 0, -2), {3}, {5, 3, 1}));
  CHECK(holds(ga::arange<int>(3, 3), {0}, {}));
  CHECK(holds(ga::arange<int>(-4), {0}, {}));
  CHECK(holds(ga::arange<float>(0, 1, 0.25), {4}, {0, 0.25, 0.5, 0.75}));
  CHECK(follows(ga::arange<int>(1000003), {1000003}, [](int64_t i) { return i; }));
}

TEST_CASE("arange is exact at the ends of the integer types") {
  CHECK(holds(ga::arange<int>(-2000000000, 2000000001, 2000000000), {3},
              {-2000000000, 0, 2000000000}));
  constexpr int64_t start = (int64_t{1} << 62) + 1;
  CHECK(holds(ga::arange<int64_t>(start, start + 3), {3}, {start, start + 1, start + 2}));
}

TEST_CASE("linspace includes both ends") {
  CHECK(holds(ga::linspace<double>(0, 1, 5), {5}, {0, 0.25, 0.5, 0.75, 1}));
  CHECK(holds(ga::linspace<double>(2, -2, 3), {3}, {2, 0, -2}));
  CHECK(holds(ga::linspace<double>(3, 9, 1), {1}, {3}));
  CHECK(holds(ga::linspace<double>(3, 9, 0), {0}, {}));
  // 49 * (1.0 / 49) falls short of 1.
  CHECK(ga::linspace<double>(0, 1, 50)(-1).item() == 1);
}

TEST_CASE("eye is the identity matrix") {
  CHECK(follows(ga::eye<float>(67), {67, 67}, [](int64_t i) { return i / 67 == i % 67; }));
  CHECK(holds(ga::eye<float>(1), {1, 1}, {1}));
  CHECK(holds(ga::eye<float>(0), {0, 0}, {}));
}

TEST_CASE_TEMPLATE("to_device takes back what to_host gives", T, bool, std::int8_t, std::uint16_t,
                   int, std::uint64_t, ga::half, ga::bfloat16, float, double) {
  const auto formula = [](int64_t i) { return i % 3; };
  const auto a = tabulate<T>({5, 7}, formula);
  static_assert(std::is_same_v<decltype(a.to_host()), std::vector<T>>);
  CHECK(std::cmp_equal(a.nbytes(), 35 * sizeof(T)));
  CHECK(follows(ga::to_device(a.to_host()), {35}, formula));
}

TEST_CASE("copy_from and copy_to keep the shape and the memory") {
  floats a(ga::dims{2, 2});
  const float* const memory = a.data();
  a.copy_from(std::array<float, 4>{1, 2, 3, 4});
  CHECK(holds(a, {2, 2}, {1, 2, 3, 4}));
  CHECK(a.data() == memory);

  std::vector<float> host(6, -1);
  a.copy_to(std::span(host).subspan(1, 4));
  CHECK(host == std::vector<float>{-1, 1, 2, 3, 4, -1});
}

TEST_CASE("copy_from and copy_to follow the strides of a view") {
  auto a = counting<float>({2, 3});
  std::vector<float> host(6);
  a.T().copy_to(host);
  CHECK(host == std::vector<float>{0, 3, 1, 4, 2, 5});
  a(_, 1).copy_from(std::vector<float>{-1, -2});
  CHECK(holds(a, {2, 3}, {0, -1, 2, 3, -2, 5}));
}

TEST_CASE("a long transfer is complete, and its host range free, on return") {
  // Long enough to be staged in several parts, the last one ragged.
  constexpr int64_t count = 20000003;
  std::vector<int> host(count);
  std::iota(host.begin(), host.end(), 0);
  auto a = ga::empty<int>(count);
  a.copy_from(host);
  std::fill(host.begin(), host.end(), -1);
  CHECK(follows(a, {count}, [](int64_t i) { return i; }));
}
