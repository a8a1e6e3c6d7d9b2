#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <gpuarray/core.hpp>
#include <gpuarray/ops/rearranging/join.hpp>
#include <gpuarray/ops/rearranging/pad.hpp>
#include <gpuarray/ops/rearranging/repeat.hpp>
#include <gpuarray/ops/rearranging/shift.hpp>

#include "support/call_counter.hpp"
#include "support/checks.hpp"
#include "support/each_route.hpp"
#include "support/piece_limit.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;

template <class Operand>
constexpr bool stays_lazy =
    !std::is_same_v<decltype(std::declval<const Operand&>().T()), ga::device_view<const float>>;

int64_t wrap(int64_t x, int64_t length) { return (x % length + length) % length; }

}  // namespace

TEST_CASE_FIXTURE(each_route, "a short reduction inside another may stand beside a move") {
  const auto a = counting<float>({5, 40});
  const auto parts = counting<float>({5, 40, 3});
  const auto sums = ga::sum(ga::roll(ga::lazy(a), 1, 1) * ga::sum(parts, 2), 1);
  const auto stored = ga::sum(ga::roll(a, 1, 1) * ga::sum(parts, 2).eval(), 1);
  CHECK(is_one_kernel([&, into = a(_, 0).eval()]() mutable { into = sums; }));
  CHECK(holds(sums, {5}, stored.to_host()));
}

TEST_CASE("the mark passes to every expression, and ends with eval") {
  const auto a = counting<float>({2, 2});
  const auto u = ga::lazy(a);
  static_assert(!stays_lazy<decltype(a + a)>);
  static_assert(stays_lazy<decltype(a + u)> && stays_lazy<decltype(ga::softmax(u))> &&
                stays_lazy<decltype(ga::sum(u, 0))> && stays_lazy<decltype(ga::matmul(a, u))> &&
                stays_lazy<decltype(ga::logsumexp(u, 0))> &&
                stays_lazy<decltype(ga::iota(2) * 1.F)>);
  static_assert(!stays_lazy<decltype(u.eval())>);
  static_assert(has_elements<decltype(ga::iota(3)), int64_t>);
  CHECK(holds(ga::iota(4)(slice(_, _, -2)), 2, {3, 1}));
  CHECK(ga::iota(-1).shape() == ga::dims{0});
}

TEST_CASE("a marked slice follows the memory, and a plain one is a snapshot") {
  auto a = counting<float>(3);
  const auto snapshot = (a * 2)(slice(1, _));
  const auto formula = (ga::lazy(a) * 2)(slice(1, _));
  a = 5;
  CHECK(holds(snapshot, 2, {2, 4}));
  CHECK(holds(formula, 2, {10, 10}));
  a = floats{1, 2};
  CHECK(holds(formula, 2, {10, 10}));
}

TEST_CASE("views of a marked expression store nothing") {
  const auto a = counting<float>({2, 3});
  const floats row{10, 20, 30};
  const auto e = ga::lazy(a) + row;
  CHECK(launches_only(0, [&] { return ga::flip(e.T(), 0)(newaxis, 1).reshape(-1); }));
  CHECK(holds(e.T(), {3, 2}, {10, 13, 21, 24, 32, 35}));
  CHECK(holds(ga::flip(e, 1)(-1), 3, {35, 24, 13}));
  CHECK(holds(ga::diagonal(e, 1), 2, {21, 35}));
  CHECK(holds(ga::squeeze(ga::expand_dims(e(0), 1)), 3, {10, 21, 32}));
  CHECK(holds(ga::broadcast_to(e(_, slice(1)), {2, 2}), {2, 2}, {10, 10, 13, 13}));
  CHECK(throws<ga::index_error>([&] { return e(2); }, {"2", "(2, 3)"}));
  CHECK(throws<ga::shape_error>([&] { return e.reshape(4); }, {"reshape", "(2, 3)"}));

  auto flat = ga::empty<float>(6);
  CHECK(is_one_kernel([&] { flat = ga::ravel(e.T()); }));
  CHECK(holds(flat, 6, {10, 13, 21, 24, 32, 35}));
}

TEST_CASE_FIXTURE(each_route,
                  "a periodic stencil is one kernel, on rows of any length and with any offsets") {
  for (const int64_t limit : {int64_t{1} << 31, int64_t{1000}}) {
    for (const ga::dims& shape : {ga::dims{70, 600}, ga::dims{300, 3}, ga::dims{1, 7}}) {
      CAPTURE(limit);
      CAPTURE(shape);
      const piece_limit_scope pieces(limit);
      auto field = counting<float>(shape);
      const auto u = ga::lazy(field);
      const auto stencil = ga::roll(u, 1, 0) + ga::roll(u, -2, 1) * 2 - ga::roll(u, {1, 1}, {0, 1});
      const auto expected = [&](int64_t i) {
        const auto at = [&](int64_t down, int64_t across) {
          return wrap(i / shape[1] + down, shape[0]) * shape[1] + wrap(i + across, shape[1]);
        };
        return at(-1, 0) + 2 * at(0, 2) - at(-1, -1);
      };
      auto next = ga::empty_like(field);
      CHECK((limit < field.size() * 2 || is_one_kernel([&] { next = stencil; })));
      field = stencil;
      CHECK(follows(field, shape, expected));
    }
  }
}

TEST_CASE("many short rows fold alike, backwards and in 64 bits too") {
  for (const int64_t limit : {int64_t{1} << 31, int64_t{1000}}) {
    for (const int64_t n : {2, 3, 41, 167, 168}) {
      CAPTURE(limit);
      CAPTURE(n);
      const auto stored = counting<float>({3, 7, n});
      const auto a = ga::lazy(ga::flip(stored, 2));
      const piece_limit_scope pieces(limit);
      const auto at = [&](int64_t row, int64_t col) { return row * n + n - 1 - col; };
      const auto padded = [&](int64_t i, std::optional<int64_t> beyond) {
        const int64_t row = i / (n + 3) % 8 - 1;
        const int64_t col = i % (n + 3) - 2;
        const int64_t nearest =
            at(i / (n + 3) / 8 * 7 + std::max<int64_t>(row, 0), std::clamp<int64_t>(col, 0, n - 1));
        return row < 0 || col < 0 || col >= n ? beyond.value_or(nearest) : nearest;
      };
      CHECK(follows(ga::pad(a, {{0, 0}, {1, 0}, {2, 1}}, -1), {3, 8, n + 3},
                    [&](int64_t i) { return padded(i, -1); }));
      CHECK(follows(ga::pad(a, {{0, 0}, {1, 0}, {2, 1}}, ga::pad_mode::edge), {3, 8, n + 3},
                    [&](int64_t i) { return padded(i, std::nullopt); }));
      const auto rolled = ga::roll(a, {1, 1}, {0, 2});
      const auto rolled_at = [&](int64_t row, int64_t col) {
        return at(wrap(row - 7, 21), wrap(col - 1, n));
      };
      CHECK(follows(ga::flip(rolled, 2), {3, 7, n},
                    [&](int64_t i) { return rolled_at(i / n, n - 1 - i % n); }));
      CHECK(follows(ga::repeat(rolled, 2, 2), {3, 7, 2 * n},
                    [&](int64_t i) { return rolled_at(i / 2 / n, i / 2 % n); }));
    }
  }
}

TEST_CASE_FIXTURE(each_route, "moves of moves, in every width of element") {
  const auto check = []<class T>(T /*type*/) {
    const auto a = tabulate<T>({5, 300}, [](int64_t i) { return i % 101; });
    const auto moved = ga::pad(ga::roll(ga::lazy(a), 7, 1), {{1, 0}, {0, 2}}, 9)(_, slice(1, _));
    CHECK(follows(moved, {6, 301}, [](int64_t i) {
      const int64_t col = i % 301 + 1;
      return i < 301 || col >= 300 ? 9 : ((i / 301 - 1) * 300 + wrap(col - 7, 300)) % 101;
    }));
  };
  check(std::uint8_t{});
  check(ga::half{});
  check(double{});
}

TEST_CASE_FIXTURE(each_route,
                  "equal slices of a costly part are computed once, and shifted ones once each") {
  const auto a = counting<float>(1000);
  call_counter counted;
  const auto f = counted(ga::lazy(a) * 2);
  auto y = ga::empty<float>(999);
  const auto combine = [&](slice first, slice second) { y = f(first) * f(second); };
  CHECK(is_one_kernel([&] { combine(slice(1, _), slice(1, 1000)); }));
  CHECK(counted.new_calls() == 999);
  CHECK(follows(y, 999, [](int64_t i) { return 4 * (i + 1) * (i + 1); }));
  CHECK(is_one_kernel([&] { combine(slice(1, _), slice(-1)); }));
  CHECK(counted.new_calls() == 2 * 999);
  CHECK(follows(y, 999, [](int64_t i) { return 4 * (i + 1) * i; }));

  // Of the sixteen slices in a fourth difference, five differ.
  auto flat = ga::empty<float>(996);
  CHECK(is_one_kernel([&] { flat = ga::diff(ga::diff(ga::diff(ga::diff(f)))); }));
  CHECK(counted.new_calls() == 5 * 996);
  CHECK(holds_only(flat, 996, 0));
}

TEST_CASE_FIXTURE(each_route, "named rolls of one type are not mixed up") {
  const auto a = counting<float>({3, 3});
  const auto u = ga::lazy(a);
  const auto down = (ga::roll(u, -1, 0) - u) * 2;
  const auto across = (ga::roll(u, -1, 1) - u) * 2;
  auto y = ga::empty_like(a);
  CHECK(is_one_kernel([&] { y = down * down + across; }));
  CHECK(holds(y, {3, 3}, {38, 38, 32, 38, 38, 32, 146, 146, 140}));
  const auto grown = ga::exp2(ga::roll(u(0), 1, 0));
  const auto other = ga::exp2(ga::roll(u(1), 2, 0));
  CHECK(holds(grown * grown - other, 3, {0, -31, -4}));
}

TEST_CASE_FIXTURE(each_route, "a functor runs only where its part is chosen") {
  const auto a = counting<float>({3, 40});
  call_counter counted;
  const auto f = counted(ga::lazy(a));
  CHECK(holds_only(ga::pad(f, 2, -1)(0), 44, -1));
  CHECK(counted.new_calls() == 0);
  const floats both = ga::concatenate(ga::parts(a, f), 1);
  CHECK(counted.new_calls() == a.size());
  CHECK(follows(both, {3, 80}, [](int64_t i) { return i / 80 * 40 + i % 40; }));
}

TEST_CASE_FIXTURE(each_route, "a reduction or a product under a move is computed once") {
  const floats a{{1, 2}, {3, 5}};
  const auto square = ga::matmul(ga::lazy(a), a);
  auto y = ga::empty_like(a);
  CHECK(ga::profile([&] { y = square.T() - ga::roll(square, 1, 0); }).launches() == 2);
  CHECK(holds(y, {2, 2}, {-11, -13, 5, 19}));
  CHECK(is_one_kernel([&] { y = ga::matmul(ga::lazy(a).T(), a); }));
  CHECK(holds(y, {2, 2}, {10, 17, 17, 29}));

  // Transposed, a row's maximum is no longer one value for each row.
  const auto moved = (ga::lazy(a) - ga::max(a, 1, ga::keepdims)).T();
  CHECK(holds(moved - ga::min(moved, 1, ga::keepdims), {2, 2}, {1, 0, 0, 0}));
}

TEST_CASE_FIXTURE(each_route, "moves fuse into reductions, rows and ties") {
  constexpr int64_t n = 300;
  const auto a = tabulate<float>({n, n}, [](int64_t i) { return i % n; });
  const auto u = ga::lazy(a);
  auto sums = ga::empty<float>(n);
  CHECK(is_one_kernel([&] { sums = ga::sum(ga::tril(u), 1); }));
  CHECK(follows(sums, n, [](int64_t row) { return row * (row + 1) / 2; }));
  const auto rolled = ga::roll(u, 5, 1);
  CHECK(is_one_kernel([&] { sums = ga::max(rolled, 0); }));
  CHECK(follows(sums, n, [](int64_t col) { return wrap(col - 5, n); }));
  auto y = ga::empty_like(a);
  auto z = ga::empty_like(a);
  CHECK(is_one_kernel(
      [&] { ga::tie(y, z).assign(rolled - ga::max(rolled, 1, ga::keepdims), rolled); }));
  CHECK(follows(y, {n, n}, [](int64_t i) { return wrap(i - 5, n) - (n - 1); }));
  CHECK(follows(z, {n, n}, [](int64_t i) { return wrap(i - 5, n); }));
}

TEST_CASE_FIXTURE(each_route, "on overlap the smaller side is copied") {
  constexpr int64_t n = 40;
  auto d = counting<float>({n, n});
  const auto temporaries = [](const auto& work) { return ga::profile(work).temporary_bytes() / 4; };
  CHECK(temporaries([&] { d = d - (d(_, 3, newaxis) + d(5)); }) == 2 * n);
  CHECK(follows(d, {n, n}, [](int64_t /*i*/) { return -3 - 5 * n; }));
  CHECK(ga::profile([&] { d += d(_, 3, newaxis) * d(5); }).launches() == 2);

  d = counting<float>({n, n});
  CHECK(temporaries([&] { d = ga::roll(ga::flip(ga::lazy(d)(1)), 1, 0) + d; }) == n);
  CHECK(follows(d, {n, n}, [](int64_t i) { return i + n + wrap(-i, n); }));

  d = counting<float>({n, n});
  CHECK(temporaries([&] { d(0) = ga::roll(ga::lazy(d), 1)(0); }) == n);
  CHECK(follows(d(0), n, [](int64_t i) { return wrap(i - 1, n * n); }));
}

// A part for each mention would take a lattice-Boltzmann step past the limit on a kernel's
// arguments.
TEST_CASE("a program fetches a named roll once, however often it is mentioned") {
  namespace detail = ga::detail;
  const auto r = ga::roll(ga::lazy(counting<int>({4, 50})), {1, 2}, {0, 1});
  const auto sum = term_of(r + r + r + r + r + r + r + r + r);
  detail::evaluation temporaries(*sum.at);
  std::size_t parts = 0;
  detail::lowering<std::remove_const_t<decltype(sum)>, detail::inlined::nothing>(temporaries, sum)
      .run<detail::job::elementwise>(ga::max_rank,
                                     [&](const auto& formula, const auto& /*inputs*/) {
                                       if constexpr (requires { formula.parts; })
                                         parts = formula.parts.size();
                                     });
  CHECK(parts == 2);
}
