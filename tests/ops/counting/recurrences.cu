#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

#include <gpuarray.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"
#include "support/piece_limit.hpp"

using namespace support;

namespace recurrence_tests {

using floats = ga::device_array<float>;
using words = ga::device_array<std::uint32_t>;
using word_view = ga::device_view<const std::uint32_t>;

// Exact, and it tells any two orders of steps apart.
struct mix {
  GPUARRAY_FN std::uint32_t operator()(std::uint32_t y, std::uint32_t a, std::uint8_t b) const {
    return y * 31 + (a ^ b);
  }
};

struct add {
  template <class Y, class X>
  GPUARRAY_FN auto operator()(Y y, X x) const {
    return y + x;
  }
};

struct decay {
  GPUARRAY_FN ga::bfloat16 operator()(float y, float rate, float x) const {
    return static_cast<ga::bfloat16>(rate * y + x);
  }
};

words scrambled(const ga::dims& shape) {
  return tabulate<std::uint32_t>(shape, [](int64_t i) { return scramble(i); });
}

// `a` has the whole shape, and the other operand has `other`.
verdict mixes_in_order(const word_view& a, const ga::dims& other, int axis) {
  const auto b = counting<std::uint8_t>(other);
  const auto lines = ga::detail::lines_along(a.shape(), axis);
  const auto initial = scrambled(ga::detail::select(a.shape(), ~ga::detail::axis_set{1U << axis}));
  const auto starts = initial.to_host();
  const auto bytes = ga::broadcast_to(b, a.shape()).to_host();
  auto y = a.to_host();
  for (int64_t i = 0; i < a.size(); ++i) {
    const int64_t line = i / (lines.inner * lines.length) * lines.inner + i % lines.inner;
    const bool is_first = i / lines.inner % lines.length == 0;
    y[i] = mix{}(is_first ? starts[line] : y[i - lines.inner], y[i], bytes[i]);
  }
  return follows(ga::scan(mix{}, initial, axis, a, b), a.shape(), [&](int64_t i) { return y[i]; });
}

TEST_CASE("scan runs each line in order, along any axis of any view") {
  for (const ga::dims& shape : std::vector<ga::dims>{{1, 1},
                                                     {1, 5000},
                                                     {3, 700},
                                                     {37, 300},
                                                     {9000, 19},
                                                     {70001, 3},
                                                     {5, 33, 3},
                                                     {2, 3, 4, 41}}) {
    const words a = scrambled(shape);
    for (int axis = 0; axis < shape.size(); ++axis) {
      CAPTURE(shape);
      CAPTURE(axis);
      CHECK(mixes_in_order(a, shape, axis));
      CHECK(mixes_in_order(ga::flip(a), shape[-1], axis));
      CHECK(mixes_in_order(a.T(), a.T().shape(), axis));
    }
  }
  const piece_limit_scope pieces(64);
  const words a = scrambled({20, 30, 7});
  for (const int axis : {0, 1, 2}) CHECK(mixes_in_order(a, {30, 1}, axis));
}

TEST_CASE("scan gives the type that its function returns, and broadcasts the initial values") {
  const floats a{{1, 2, 3}, {4, 5, 6}};
  static_assert(has_elements<decltype(ga::scan(add{}, 0, 0, a)), float>);
  static_assert(has_elements<decltype(ga::scan(add{}, 0.0, 0, a)), double>);
  CHECK(holds(ga::scan(add{}, 10, -1, a), {2, 3}, {11, 13, 16, 14, 19, 25}));
  CHECK(holds(ga::scan(add{}, floats{100}, 0, -a), {2, 3}, {99, 98, 97, 95, 93, 91}));
  CHECK(holds(ga::scan(add{}, a(1), 0, a), {2, 3}, {5, 7, 9, 9, 12, 15}));
  CHECK(holds(ga::flip(ga::scan(add{}, 0, 0, ga::flip(a(0)))), 3, {6, 5, 3}));
  CHECK(holds(ga::scan(add{}, 0, 1, floats(ga::dims{2, 0})), {2, 0}, {}));
  floats y;
  CHECK(is_one_kernel([&] { y = ga::scan(add{}, a(0), 1, a.T()); }));
}

TEST_CASE("the function of a scan sees a 16-bit result as it was stored") {
  const auto x = constant<ga::bfloat16>({2, 300}, 1);
  const ga::device_array<ga::half> rates{{ga::half(1.0F)}, {ga::half(0.0F)}};
  CHECK(follows(ga::scan(decay{}, 0, 1, rates, x), {2, 300}, [](int64_t i) {
    return i >= 300 ? 1 : i < 256 ? i + 1 : 256;
  }));
}

TEST_CASE("scan can be recorded") {
  floats a{1, 1, 1};
  const ga::graph step([&] { a(ellipsis) = ga::scan(add{}, 0, 0, a); });
  step.launch();
  step.launch();
  CHECK(holds(a, 3, {1, 3, 6}));
}

TEST_CASE("scan names a bad axis, shape or initial value") {
  const floats a(ga::dims{2, 3});
  CHECK(throws<ga::index_error>([&] { return ga::scan(add{}, 0, 2, a); }, {"scan", "axis 2"}));
  CHECK(throws<ga::index_error>([&] { return ga::scan(add{}, 0, 0, a(0, 0)); }, {"scan"}));
  CHECK(throws<ga::shape_error>([&] { return ga::scan(add{}, a(0), 1, a); },
                                {"scan", "(3,)", "(2,)"}));
  const auto bytes = counting<std::uint8_t>(2);
  CHECK(throws<ga::shape_error>([&] { return ga::scan(mix{}, 0, 0, scrambled(3), bytes); },
                                {"scan", "(3,)", "(2,)"}));
  CHECK(throws<ga::value_error>([&] { return ga::scan(mix{}, -1, 0, scrambled(2), bytes); },
                                {"scan", "-1", "uint32"}));
}

TEST_CASE("a failed allocation changes nothing in a recurrence") {
  CHECK(fails_cleanly([](operands& o) { o.x = ga::scan(add{}, o.x(0), 1, o.x.T()); }));
  CHECK(fails_cleanly([](operands& o) { o.x = ga::scan(add{}, floats{100}, 0, -o.x); }));
}

}  // namespace recurrence_tests
