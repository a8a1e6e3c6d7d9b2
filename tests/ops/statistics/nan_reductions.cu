// Listed values are those of NumPy 2.2, unless a comment says otherwise. The oracle draws the lazy
// reductions in every type and kernel.
#include <doctest/doctest.h>

#include <cstdint>

#include <gpuarray.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;

constexpr float gap = not_a_number;

floats with_gaps() { return {{1, gap, 3, -2}, {gap, gap, gap, gap}, {4, 0.5, gap, 4}}; }

}  // namespace

TEST_CASE("nan reductions pass over NaN") {
  const floats a = with_gaps();
  CHECK(holds(ga::nansum(a, 1), 3, {2, 0, 8.5}));
  CHECK(holds(ga::nansum(a), {}, {10.5}));
  CHECK(holds(ga::nanprod(a, -1), 3, {-6, 1, 8}));
  CHECK(holds(ga::nanmin(a, 1), 3, {-2, gap, 0.5}));
  CHECK(holds(ga::nanmax(a, 0), 4, {4, 0.5, 3, 4}));
  CHECK(holds(ga::nanmean(a, 1), 3, {0.6666667F, gap, 2.8333333F}, {1e-6}));
  CHECK(holds(ga::nanmean(a, {0, 1}), {}, {1.75}));
  CHECK(holds(ga::nanvar(a, 1), 3, {4.2222223F, gap, 2.7222223F}, {1e-6}));
  CHECK(holds(ga::nanvar(a, 0, ga::ddof(1)), 4, {4.5, gap, gap, 18}));
  CHECK(holds(ga::nanstd(a, 1, ga::ddof(1)), 3, {2.5166116F, gap, 2.020726F}, {1e-6}));
  CHECK(holds(ga::nanvar(floats{1, infinity, gap}), {}, {gap}));
}

TEST_CASE("nan reductions of too few numbers") {
  const floats none;
  CHECK(holds(ga::nansum(none), {}, {0}));
  CHECK(holds(ga::nanmean(none), {}, {gap}));
  CHECK(holds(ga::nanvar(floats{gap, 3}, ga::ddof(1)), {}, {gap}));
  CHECK(holds(ga::nanvar(floats{1, 2}, ga::ddof(2)), {}, {gap}));
  CHECK(throws<ga::value_error>([&] { return ga::nanmax(none); }, {"nanmax", "empty"}));
  CHECK(throws<ga::value_error>([&] { return ga::nanargmin(none); }, {"nanargmin", "empty"}));
}

TEST_CASE("one number among many NaNs is found") {
  for (const int64_t place : {0, 4321, 99999}) {
    const auto x = tabulate<float>(100000, [&](int64_t i) { return i == place ? -5 : gap; });
    CHECK(holds(ga::nanargmax(x), {}, {place}));
    CHECK(holds(ga::nanmax(x), {}, {-5}));
    CHECK(holds(ga::nanmean(x), {}, {-5}));
    CHECK(holds(ga::nanvar(x), {}, {0}));
  }
}

TEST_CASE("nanargmin and nanargmax give the first, and refuse a line of NaNs") {
  const floats b{{1, gap, 3, -2}, {4, 0.5, gap, 4}};
  CHECK(holds(ga::nanargmax(b, -1), 2, {2, 0}));
  CHECK(holds(ga::nanargmin(b, 0), 4, {0, 1, 0, 0}));
  CHECK(holds(ga::nanargmin(b), {}, {3}));
  CHECK(holds(ga::nanargmin(floats(ga::dims{0, 2}), 1), 0, {}));
  CHECK(holds(ga::nanargmax(floats{gap, -infinity}), {}, {1}));  // NumPy points at the NaN
  CHECK(throws<ga::value_error>([] { return ga::nanargmax(with_gaps(), 1); },
                                {"nanargmax", "all NaN"}));
  CHECK(throws<ga::value_error>([] { return ga::nanargmin(floats{gap}); }, {"all NaN"}));
  CHECK(throws<ga::value_error>([&] { return ga::graph([&] { return ga::nanargmin(b); }); },
                                {"nanargmin", "graph"}));
}

TEST_CASE("nan reductions fuse with their rows") {
  floats a = with_gaps();
  CHECK(is_one_kernel([&] { a = a - ga::nanmax(a, -1, ga::keepdims); }));
  CHECK(holds(a, {3, 4}, {-2, gap, 0, -5, gap, gap, gap, gap, 0, -3.5, gap, 0}));
}

TEST_CASE("nan reductions have the types of their relatives") {
  const auto whole = counting(4);
  static_assert(has_elements<decltype(ga::nanprod(whole)), int64_t>);
  static_assert(has_elements<decltype(ga::nanmin(whole)), int>);
  static_assert(has_elements<decltype(ga::nanstd(whole)), double>);
  static_assert(has_elements<decltype(ga::nanmean(ga::device_array<ga::half>())), ga::half>);
  CHECK(holds(ga::nansum(whole), {}, {6}));
}

TEST_CASE("a failed allocation changes nothing in a nan reduction") {
  // Few results of many terms need scratch.
  for (const ga::dims& shape : {ga::dims{48, 48}, ga::dims{2, 150000}}) {
    CAPTURE(shape);
    CHECK(fails_cleanly([](operands& o) { o.keep(ga::nanmean(o.x, 1).eval()); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.keep(ga::nanvar(o.x, 1).eval()); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.keep(ga::nanargmin(o.x, 1)); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.keep(ga::nanargmax(o.x)); }, shape));
  }
  CHECK(fails_cleanly([](operands& o) { o.x = o.x - ga::nanmax(o.x, -1, ga::keepdims); },
                      {2, 150000}));
}
