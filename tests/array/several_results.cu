// A functor that returns ga::results gives every output of a tie from one call.
#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/call_counter.hpp"
#include "support/checks.hpp"
#include "support/layouts.hpp"
#include "support/piece_limit.hpp"

using namespace support;

namespace {

using view = ga::device_view<const float>;

struct sum_and_difference {
  note_call note;

  GPUARRAY_FN auto operator()(float a, float b) const { return ga::results(note(a + b), a - b); }
};

struct of_every_width {
  note_call note;

  GPUARRAY_FN auto operator()(float x, int k) const {
    return ga::results(note(k) > 0, k, x * 2, 1e12 + x, k * 3);
  }
};

// Most tests share this one type of statement.
void write_both(call_counter& counted, const ga::device_view<float>& sums,
                const ga::device_view<float>& differences, const view& a, const view& b) {
  ga::tie(sums, differences).assign(ga::map(sum_and_difference{counted.functor()}, a, b));
}

}  // namespace

TEST_CASE("a lambda with two results steps two arrays in place") {
  const auto step = [] GPUARRAY_FN(float x, float v) { return ga::results(x + v, v - x); };
  ga::device_array<float> x{1, 2, 3};
  ga::device_array<float> v{10, 20, 30};
  CHECK(is_one_kernel([&] { ga::tie(x, v).assign(ga::map(step, x, v)); }));
  CHECK(holds(x, {3}, {11, 22, 33}));
  CHECK(holds(v, {3}, {9, 18, 27}));

  // A named map is lazy, like any other expression.
  const auto next = ga::map(step, x, v);
  const ga::graph advance([&] { ga::tie(x, v).assign(next); });
  advance.launch();
  advance.launch();
  CHECK(holds(x, {3}, {18, 36, 54}));
  CHECK(holds(v, {3}, {-22, -44, -66}));
}

TEST_CASE("one call gives every result, on any layout") {
  call_counter counted;
  for (const ga::dims& shape :
       std::vector<ga::dims>{{0, 7}, {1, 1}, {3, 5}, {67, 131}, {9, 4099}}) {
    for (const laid_out& a : every_layout(shape[0], shape[1])) {
      for (const int64_t limit : {ga::detail::settings().piece_limit, int64_t{1000}}) {
        INFO(text(a.layout, ' ', shape, ", piece limit ", limit));
        const auto b = small_integers(shape[1], 1);
        auto sums = ga::empty<float>(shape);
        const auto differences = ga::empty<float>({shape[1], shape[0]}).T();
        const auto values = a.view.to_host();
        const auto b_at = [&](std::size_t i) {
          return static_cast<float>(small_integer(static_cast<int64_t>(i) % shape[1], 1));
        };

        const piece_limit_scope pieces(limit);
        const auto profile =
            ga::profile([&] { write_both(counted, sums, differences, a.view, b); });
        CHECK(profile.temporary_bytes() == 0);
        CHECK(counted.new_calls() == shape.product());
        CHECK(follows(sums, shape, [&](std::size_t i) { return values[i] + b_at(i); }));
        CHECK(follows(differences, shape, [&](std::size_t i) { return values[i] - b_at(i); }));
      }
    }
  }
}

TEST_CASE("results have any types, and convert as in an assignment") {
  for (const int64_t n : {1, 17, 4099}) {
    CAPTURE(n);
    call_counter counted;
    call_counter counted_part;
    const auto x = small_integers<ga::half>(n);
    const auto k = small_integers<int>(n, 1);
    auto positive = ga::empty<bool>(n);
    auto narrowed = ga::empty<std::int8_t>(n);
    auto doubled = ga::empty<ga::half>(n);
    auto wide = ga::empty<double>(n);
    auto tripled = ga::empty<float>(n);
    const auto part = counted_part(k + 1);
    CHECK(is_one_kernel([&] {
      ga::tie(positive, narrowed, doubled, wide, tripled)
          .assign(ga::map(of_every_width{counted.functor()}, x, part * part - part));
    }));
    CHECK(counted.new_calls() == n);
    CHECK(counted_part.new_calls() == n);

    const auto k_at = [](int64_t i) { return (small_integer(i, 1) + 1) * small_integer(i, 1); };
    CHECK(follows(positive, n, [&](int64_t i) { return k_at(i) > 0; }));
    CHECK(follows(narrowed, n, k_at));
    CHECK(follows(doubled, n, [](int64_t i) { return 2 * small_integer(i); }));
    CHECK(follows(wide, n, [](int64_t i) { return 1'000'000'000'000 + small_integer(i); }));
    CHECK(follows(tripled, n, [&](int64_t i) { return 3 * k_at(i); }));
  }
}

TEST_CASE("other right sides may stand beside several results") {
  constexpr int64_t n = 2051;
  call_counter counted;
  auto a = small_integers(n);
  auto b = small_integers(n, 1);
  auto before = ga::empty<int>(n);
  auto after = ga::empty<double>(n);
  const auto both = ga::map(sum_and_difference{counted.functor()}, a, b);
  CHECK(is_one_kernel([&] { ga::tie(before, a, b, after).assign(7, both, a * b); }));
  CHECK(counted.new_calls() == n);
  CHECK(holds_only(before, n, 7));
  CHECK(follows(a, n, [](int64_t i) { return small_integer(i) + small_integer(i, 1); }));
  CHECK(follows(b, n, [](int64_t i) { return small_integer(i) - small_integer(i, 1); }));
  CHECK(follows(after, n, [](int64_t i) { return small_integer(i) * small_integer(i, 1); }));
}

TEST_CASE("the arguments of a map with several results may hold row reductions") {
  call_counter counted;
  const auto x = counting<float>({50, 100});
  auto sums = ga::empty_like(x);
  auto differences = ga::empty_like(x);
  const auto least = ga::min(x, -1, ga::keepdims);
  CHECK(is_one_kernel([&] {
    ga::tie(sums, differences).assign(ga::map(sum_and_difference{counted.functor()}, x, least));
  }));
  CHECK(counted.new_calls() == x.size());
  CHECK(follows(sums, x.shape(), [](int64_t i) { return i + (i / 100 * 100); }));
  CHECK(follows(differences, x.shape(), [](int64_t i) { return i % 100; }));
}

TEST_CASE("several results see the old values of outputs that they read shifted") {
  constexpr int64_t n = 5003;
  call_counter counted;
  auto a = small_integers(n + 1);
  auto b = small_integers(n + 1, 1);
  write_both(counted, a(slice(1, _)), b(slice(-1)), a(slice(-1)), b(slice(1, _)));
  CHECK(counted.new_calls() == n);
  CHECK(follows(a, n + 1, [](int64_t i) {
    return i == 0 ? small_integer(0) : small_integer(i - 1) + small_integer(i, 1);
  }));
  CHECK(follows(b, n + 1, [](int64_t i) {
    return i == n ? small_integer(n, 1) : small_integer(i) - small_integer(i + 1, 1);
  }));
}

TEST_CASE("several results broadcast to their outputs, and bad outputs are left alone") {
  call_counter counted;
  auto sums = constant({2, 3}, 0);
  auto differences = constant({2, 3}, 0);
  auto other = constant({3, 2}, 0);
  const auto row = counting<float>(3);
  write_both(counted, sums, differences, row, constant({}, 10));

  const auto longer = counting<float>(4);
  CHECK(throws<ga::shape_error>([&] { write_both(counted, sums, differences, longer, longer); },
                                {"(4,)", "(2, 3)"}));
  CHECK(throws<ga::shape_error>([&] { write_both(counted, sums, other, row, row); },
                                {"(2, 3)", "(3, 2)"}));
  CHECK(throws<ga::value_error>([&] { write_both(counted, sums, sums, row, row); }, {"overlap"}));
  CHECK(holds(sums, {2, 3}, {10, 11, 12, 10, 11, 12}));
  CHECK(holds(differences, {2, 3}, {-10, -9, -8, -10, -9, -8}));
}
