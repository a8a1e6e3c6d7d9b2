#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include <gpuarray.hpp>
#include <gpuarray/support/on_exit.hpp>

#include "support/allocation_failure.hpp"
#include "support/lines.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;
using ints = ga::device_array<int>;

bool nan_last(double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

void argsort_line(line& values) {
  std::vector<int> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int i, int j) {
    return i < j ? !nan_last(values[j], values[i]) : nan_last(values[i], values[j]);
  });
  values.assign(order.begin(), order.end());
}

void sort_line(line& values) {
  line order = values;
  argsort_line(order);
  for (double& place : order) place = values[static_cast<int>(place)];
  values = order;
}

// Many ties, with zeros, infinities and NaNs of both signs.
naive_array awkward(const integers& shape) {
  const float special[] = {0.0F, -0.0F, infinity, -infinity, not_a_number, -not_a_number};
  std::uint64_t drawn = 0;
  return naive_tabulate(shape, [&](const integers&) {
    const std::uint64_t bits = scramble(drawn++);
    return bits % 2000 < 6 ? special[bits % 2000] : static_cast<float>(bits % 201) - 100;
  });
}

template <class T>
ga::device_array<T> on_device(const naive_array& a) {
  return tabulate<T>(to_dims(a.shape), [&](int64_t i) { return a.values[i]; });
}

verdict sort_property(trial& t) {
  const drawn_lines<float> a(t, -500, 500);
  return matches(ga::sort(a.view, a.axis), along_lines(a.values, a.axis, sort_line));
}

verdict argsort_property(trial& t) {
  const drawn_lines<int> a(t, -20, 20);
  return matches(ga::argsort(a.view, a.axis), along_lines(a.values, a.axis, argsort_line));
}

}  // namespace

TEST_CASE("sort and argsort default to the last axis, and take any operand") {
  const floats a{{3, 1, 2}, {0, 5, 0}};
  CHECK(holds(ga::sort(a), {2, 3}, {1, 2, 3, 0, 0, 5}));
  CHECK(holds(ga::sort(-a, -2), {2, 3}, {-3, -5, -2, 0, -1, 0}));
  CHECK(holds(ga::argsort(a), {2, 3}, {1, 2, 0, 0, 2, 1}));
  CHECK(holds(ga::sort(ga::broadcast_to(a(0), {2, 3})), {2, 3}, {1, 2, 3, 1, 2, 3}));
  CHECK(holds(ga::sort(floats(ga::dims{0, 3})), {0, 3}, {}));
  CHECK(throws<ga::index_error>([&] { return ga::sort(a, 2); }, {"sort", "axis 2"}));
  CHECK(throws<ga::index_error>([&] { return ga::argsort(a(0, 0)); }, {"argsort", "rank 0"}));
  const auto huge = ga::broadcast_to(a(0, 0), 1LL << 32);
  CHECK(throws<ga::shape_error>([&] { return ga::sort(huge); }, {"sort", "4294967296"}));
}

TEST_CASE("NaNs of either sign sort last") {
  for (const int64_t n : {1000, 100000}) {
    const auto a = tabulate<float>(n, [](int64_t i) {
      return i == 3 ? -not_a_number : i == 7 ? not_a_number : static_cast<float>(i);
    });
    const auto skipping = [](int64_t i) { return i + (i >= 3 ? 1 : 0) + (i >= 6 ? 1 : 0); };
    CHECK(follows(ga::sort(a), n, [&](int64_t i) {
      return i < n - 2 ? static_cast<float>(skipping(i)) : not_a_number;
    }));
    CHECK(follows(ga::argsort(a), n, [&](int64_t i) {
      return i < n - 2 ? skipping(i) : i == n - 2 ? 3 : 7;
    }));
  }
}

TEST_CASE("every way of sorting is stable, and orders special values alike") {
  const auto check = [](const integers& shape) {
    INFO(to_dims(shape));
    const naive_array values = awkward(shape);
    const floats a = on_device<float>(values);
    const naive_array expected = along_lines(values, 1, sort_line);
    const floats sorted = ga::sort(a);
    CHECK(matches(sorted, expected));
    const auto same_sign = [](float x, double y) {
      return x != 0 || std::signbit(x) == std::signbit(y);
    };
    const std::vector<float> host = sorted.to_host();
    CHECK(std::equal(host.begin(), host.end(), expected.values.begin(), same_sign));
    CHECK(matches(ga::argsort(a), along_lines(values, 1, argsort_line)));
  };
  for (const int64_t length : {1, 2, 9, 10, 17, 28, 100}) check({999, length});
  for (const int64_t length : {1024, 2305, 4608, 4609}) check({9, length});
  check({2, 20000});
  const piece_limit_scope pieces(15000);
  check({8, 4700});
}

TEST_CASE("the largest value of a type sorts like any other") {
  const auto check = [](auto largest) {
    using T = decltype(largest);
    const auto a = tabulate<T>({3, 20}, [&](int64_t i) { return i % 2 == 0 ? largest : T{1}; });
    CHECK(follows(ga::sort(a) == largest, {3, 20}, [](int64_t i) { return i % 20 >= 10; }));
    CHECK(follows(ga::argsort(a), {3, 20},
                  [](int64_t i) { return 2 * (i % 10) + (i % 20 < 10 ? 1 : 0); }));
  };
  check(std::numeric_limits<int>::max());
  check(std::numeric_limits<int64_t>::max());
}

TEST_CASE("short floats sort by value") {
  for (const int64_t n : {3000, 20000}) {
    const naive_array values = awkward({2, n});
    CHECK(matches(ga::sort(on_device<ga::half>(values)), along_lines(values, 1, sort_line)));
  }
}

TEST_CASE("top_k gives the largest first, and the first of equals") {
  const floats a{{1, 7, 7, -2}, {0, not_a_number, 3, 9}};
  const auto [values, indices] = ga::top_k(a, 3);
  CHECK(holds(values, {2, 3}, {7, 7, 1, not_a_number, 9, 3}));
  CHECK(holds(indices, {2, 3}, {1, 2, 0, 1, 3, 2}));
  CHECK(holds(ga::top_k(counting(9000), 2).values, 2, {8999, 8998}));
  CHECK(holds(ga::top_k(a, 0).indices, {2, 0}, {}));
  CHECK(throws<ga::value_error>([&] { return ga::top_k(a, 5); }, {"top_k", "5", "(2, 4)"}));
  CHECK(throws<ga::value_error>([&] { return ga::top_k(a, -1); }, {"top_k", "-1"}));
}

TEST_CASE("median and quantile interpolate") {
  const floats a{{10, 7, 4}, {3, 2, 1}};
  CHECK(holds(ga::median(a), {}, {3.5}));
  CHECK(holds(ga::median(a, 0), 3, {6.5, 4.5, 2.5}));
  CHECK(holds(ga::median(a, -1), 2, {7, 2}));
  CHECK(holds(ga::quantile(a, 0.25), {}, {2.25}));
  CHECK(holds(ga::quantile(a, 0.875, 1), 2, {9.25, 2.75}));
  CHECK(holds(ga::quantile(a, 1, 1), 2, {10, 3}));
  CHECK(holds(ga::median(floats{{1, not_a_number, 2}, {1, infinity, infinity}}, 1), 2,
              {not_a_number, infinity}));
  CHECK(holds(ga::median(floats(ga::dims{0, 1}), 0), 1, {not_a_number}));
  CHECK(throws<ga::value_error>([&] { return ga::quantile(a, 1.5); }, {"quantile", "1.5"}));
  CHECK(throws<ga::value_error>([&] { return ga::quantile(a, not_a_number); }, {"nan"}));
  CHECK(throws<ga::index_error>([&] { return ga::median(a, 2); }, {"median", "axis 2"}));
}

TEST_CASE("unique merges NaNs, and unique_counts does not") {
  const floats a{{2, not_a_number, -0.0F}, {0, 2, -not_a_number}};
  CHECK(holds(ga::unique(a), 3, {0, 2, not_a_number}));
  const auto [values, counts] = ga::unique_counts(a);
  CHECK(holds(values, 4, {0, 2, not_a_number, not_a_number}));
  CHECK(holds(counts, 4, {2, 2, 1, 1}));
  CHECK(holds(ga::unique_counts(floats()).counts, 0, {}));
  const auto many = ga::unique_counts(tabulate<float>(70000, [](int64_t i) { return i % 700; }));
  CHECK(follows(many.values, 700, [](int64_t i) { return i; }));
  CHECK(holds_only(many.counts, 700, 100));
}

TEST_CASE("searchsorted finds either side, in the common type") {
  const floats table{1, 2, 2, 5, not_a_number};
  const floats sought{{2, 0}, {9, not_a_number}};
  CHECK(holds(ga::searchsorted(table, sought), {2, 2}, {1, 0, 4, 4}));
  CHECK(holds(ga::searchsorted(table, sought, ga::side::left), {2, 2}, {1, 0, 4, 4}));
  CHECK(holds(ga::searchsorted(table, sought.T(), ga::side::right), {2, 2}, {3, 4, 0, 5}));
  CHECK(holds(ga::searchsorted(ints{1, 2, 3}, 2.5), {}, {2}));
  CHECK(holds(ga::searchsorted(floats(), table), 5, {0, 0, 0, 0, 0}));
  CHECK(throws<ga::shape_error>([&] { return ga::searchsorted(sought, table); }, {"(2, 2)"}));
}

TEST_CASE("a graph replays sorts on new values") {
  floats a(ga::dims{3, 5000});
  floats sorted(a.shape());
  ga::device_array<int64_t> order(a.shape());
  const ga::graph step([&] {
    sorted.assign(ga::sort(a));
    order.assign(ga::argsort(a));
  });
  const naive_array values = awkward({3, 5000});
  a.assign(on_device<float>(values));
  step.launch();
  CHECK(matches(sorted, along_lines(values, 1, sort_line)));
  CHECK(matches(order, along_lines(values, 1, argsort_line)));
  const auto waiting = [&] { return ga::graph([&] { a.assign(ga::unique(a)); }); };
  CHECK(throws<ga::value_error>(waiting, {"unique", "graph"}));
}

TEST_CASE("a failed allocation changes nothing in sorting and searching") {
  // Lines that fit in a block, and lines that need scratch.
  for (const ga::dims& shape : {ga::dims{48, 48}, ga::dims{2, 4100}}) {
    CAPTURE(shape);
    CHECK(fails_cleanly([](operands& o) { o.x = ga::sort(o.x); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.x = ga::sort(-o.x, 0); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.keep(ga::argsort(o.x)); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.keep(ga::top_k(o.x, 3).indices); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.x = ga::median(o.x); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.x = ga::quantile(o.x, 0.25, 1); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.x = ga::unique(o.x); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.keep(ga::unique_counts(o.x).counts); }, shape));
  }
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::searchsorted(floats{1, 3}, o.x.T())); }));
}

TEST_CASE("property: sort of views") { for_all({4, 2}, sort_property); }
TEST_CASE("property: argsort of views") { for_all({4, 1}, argsort_property); }

TEST_CASE("what argsort works in counts toward the limit on memory") {
  const auto x = ga::zeros<float>(1 << 20);
  const ga::detail::on_exit restore(ga::reset_memory_limits);
  ga::set_memory_limit(ga::memory_stats().in_use + (2 * x.nbytes()) + 1000);
  CHECK(throws<ga::out_of_memory>([&] { return ga::argsort(x); }, {"set_memory_limit"}));
}
