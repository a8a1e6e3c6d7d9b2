// Listed values are those of NumPy 2.2, unless a comment says otherwise.
#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include <gpuarray.hpp>

#include "support/allocation_failure.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;

floats with_ties() { return {{2, not_a_number, -0.0F, 5}, {0, 2, not_a_number, 2}}; }

}  // namespace

TEST_CASE("descending sorts put NaN first, and keep the order of equals") {
  const floats a = with_ties();
  constexpr float nan = not_a_number;
  CHECK(holds(ga::sort(a, ga::descending), {2, 4}, {nan, 5, 2, 0, nan, 2, 2, 0}));
  CHECK(holds(ga::sort(a.T(), -2, ga::descending), {4, 2}, {nan, nan, 5, 2, 2, 2, 0, 0}));
  CHECK(holds(ga::argsort(a, ga::descending), {2, 4}, {1, 3, 0, 2, 2, 1, 3, 0}));
  CHECK(holds(ga::argsort(a, 0, ga::descending), {2, 4}, {0, 0, 1, 0, 1, 1, 0, 1}));
  CHECK(holds(ga::sort(floats(ga::dims{3, 0}), ga::descending), {3, 0}, {}));
  CHECK(throws<ga::index_error>([&] { return ga::sort(a, 2, ga::descending); }, {"sort", "2"}));
  for (const int64_t n : {10, 10000}) {
    const auto zeros = tabulate<float>(n, [](int64_t i) { return i < 3 ? -0.0F : 0.0F; });
    const std::vector<float> sorted = ga::sort(zeros, ga::descending).to_host();
    CHECK((std::signbit(sorted[2]) && !std::signbit(sorted[3])));
    CHECK(follows(ga::argsort(zeros, ga::descending), n, [](int64_t i) { return i; }));
  }
}

TEST_CASE("partition puts one element in its sorted place") {
  const floats a{{7, 1, 4}, {not_a_number, 3, 2}};
  CHECK(holds(ga::partition(a, 1), {2, 3}, {1, 4, 7, 2, 3, not_a_number}));
  CHECK(holds(ga::partition(a, -2, 0), {2, 3}, {7, 1, 2, not_a_number, 3, 4}));
  CHECK(holds(ga::partition(floats(), 3), 0, {}));
  CHECK(throws<ga::value_error>([&] { return ga::partition(a, 3); }, {"partition", "3", "(2, 3)"}));
  CHECK(throws<ga::value_error>([&] { return ga::partition(a, -3, 0); }, {"partition", "-3"}));
}

TEST_CASE("unique_all and unique_inverse lead back to the elements") {
  const floats a = with_ties();
  const auto [values, indices, inverse, counts] = ga::unique_all(a);
  CHECK(holds(values, 5, {0, 2, 5, not_a_number, not_a_number}));
  CHECK(holds(indices, 5, {2, 0, 3, 1, 6}));
  CHECK(holds(inverse, {2, 4}, {1, 3, 0, 2, 0, 1, 4, 1}));
  CHECK(holds(counts, 5, {2, 3, 1, 1, 1}));
  const auto turned = ga::unique_inverse(a.T());
  CHECK(holds(turned.values, 5, {0, 2, 5, not_a_number, not_a_number}));
  CHECK(holds(turned.inverse_indices, {4, 2}, {1, 0, 3, 1, 0, 4, 2, 1}));
  CHECK(holds(ga::unique_all(a(0, 0)).inverse_indices, {}, {0}));
  CHECK(holds(ga::unique_all(floats(ga::dims{0, 2})).inverse_indices, {0, 2}, {}));

  const auto many = ga::unique_all(tabulate<float>(70000, [](int64_t i) { return -(i % 700); }));
  CHECK(follows(many.indices, 700, [](int64_t i) { return 699 - i; }));
  CHECK(follows(many.inverse_indices, 70000, [](int64_t i) { return 699 - i % 700; }));
  CHECK(holds_only(many.counts, 700, 100));
}

TEST_CASE("isin compares as == does") {
  const floats a = with_ties();
  CHECK(holds(ga::isin(a, floats{{5, not_a_number}, {0, 7}}), {2, 4},
              {false, false, true, true, true, false, false, false}));
  CHECK(holds(ga::isin(a(_, 0), {2, 9}), 2, {true, false}));
  CHECK(holds(ga::isin(counting(3), floats{0.5, 2}), 3, {false, false, true}));
  CHECK(holds_only(ga::isin(a, floats()), {2, 4}, 0));
  CHECK(holds(ga::isin(floats(), a), 0, {}));
}

TEST_CASE("digitize takes edges that rise or fall") {
  const floats x{-1, 0, 1, 2, 3, 4, not_a_number};
  const floats edges{0, 1, 1, 3};
  CHECK(holds(ga::digitize(x, edges), 7, {0, 1, 3, 3, 4, 4, 4}));
  CHECK(holds(ga::digitize(x, edges, {.right = true}), 7, {0, 0, 1, 3, 3, 4, 4}));
  CHECK(holds(ga::digitize(x, ga::flip(edges)), 7, {4, 3, 1, 1, 0, 0, 0}));
  CHECK(holds(ga::digitize(x, ga::flip(edges), {.right = true}), 7, {4, 4, 3, 1, 1, 0, 0}));
  CHECK(holds(ga::digitize(floats{1, 2, 3}, floats{2, 2}), 3, {0, 2, 2}));
  CHECK(holds_only(ga::digitize(x, floats()), 7, 0));
  CHECK(throws<ga::value_error>([&] { return ga::digitize(x, floats{0, 2, 1}); },
                                {"digitize", "rise and fall"}));
  CHECK(throws<ga::shape_error>([&] { return ga::digitize(x, with_ties()); },
                                {"digitize", "(2, 4)"}));
}

TEST_CASE("quantile takes several fractions") {
  const floats a{{1, 2, 4, 7}, {11, 16, 22, 30}, {0, -1, 5, 2}};
  CHECK(holds(ga::quantile(a, {0, 0.25, 0.875}, -1), {3, 3},
              {1, 11, -1, 1.75, 14.75, -0.25, 5.875, 27, 3.875}));
  CHECK(holds(ga::quantile(a, {0.5, 0.75}), 2, {4.5, 12.25}));
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wbraced-scalar-init"
#endif
  CHECK(holds(ga::quantile(a, {0.5}), {}, {4.5}));
#ifdef __clang__
#pragma clang diagnostic pop
#endif
  CHECK(holds(ga::quantile(a, std::vector{0.5}), 1, {4.5}));
  CHECK(holds(ga::quantile(a, std::vector<double>(), 1), {0, 3}, {}));
  CHECK(holds_only(ga::quantile(with_ties(), {0, 1}, 1), {2, 2}, not_a_number));
  CHECK(throws<ga::value_error>([&] { return ga::quantile(a, {0.5, 2}); }, {"quantile", "2 is"}));

  std::vector<double> many;
  for (int k = 0; k <= 64; ++k) many.push_back(k / 64.0);
  const floats ends{{0, 64}, {164, 100}};
  ga::device_array<double> result(ga::dims{65, 2});
  const ga::graph step([&] { result = ga::quantile(ends, many, 1); });
  step.launch();
  CHECK(follows(result, {65, 2}, [](int64_t i) { return i / 2 + i % 2 * 100; }));
}

TEST_CASE("nanmedian and nanquantile rank the numbers of each line") {
  constexpr float nan = not_a_number;
  const floats a{{1, nan, 3, -2}, {nan, nan, -nan, nan}, {4, 0.5, -nan, 4}};
  CHECK(holds(ga::nanmedian(a, -1), 3, {1, nan, 4}));
  CHECK(holds(ga::nanmedian(a), {}, {2}));
  CHECK(holds(ga::nanquantile(a, 0.25, 0), 4, {1.75, 0.5, 3, -0.5}));
  CHECK(holds(ga::nanquantile(a, {0.25, 1}, 1), {2, 3}, {-0.5, nan, 2.25, 3, nan, 4}));
  CHECK(holds(ga::nanmedian(floats()), {}, {nan}));
  CHECK(throws<ga::value_error>([&] { return ga::nanquantile(a, -1); }, {"nanquantile", "-1"}));
}

TEST_CASE("searches that wait refuse a graph") {
  const floats a{1, 2};
  CHECK(throws<ga::value_error>([&] { return ga::graph([&] { return ga::unique_all(a); }); },
                                {"unique_all", "graph"}));
  CHECK(throws<ga::value_error>([&] { return ga::graph([&] { return ga::digitize(a, a); }); },
                                {"digitize", "graph"}));
}

TEST_CASE("a failed allocation changes nothing in a search") {
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::unique_all(o.x).counts); }));
  CHECK(fails_cleanly([](operands& o) { o.x = ga::sort(o.x, ga::descending); }));
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::unique_inverse(o.x.T()).inverse_indices); }));
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::digitize(o.x, floats{5, 3, 1})); }));
  CHECK(fails_cleanly([](operands& o) { o.result = text(ga::isin(o.x, o.y)); }, {3, 4}));
  CHECK(fails_cleanly([](operands& o) { o.x = ga::nanmedian(o.x, 0); }));
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::nanquantile(o.x, {0.25, 1}, 1)); }));
}
