// With GPUARRAY_CHECK_STALE=1, an expression whose operand has been written since it was built is
// refused.
#include <doctest/doctest.h>

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gpuarray.hpp>

#include "support/checks.hpp"
#include "support/on_stream.hpp"
#include "support/setting_scope.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;
using view = ga::device_view<const float>;

template <class Call>
verdict is_refused(Call call) {
  return throws<ga::value_error>(call, {"eval()"});
}

template <class Operand>
verdict is_stale(const Operand& e) {
  return is_refused([&] { return e.eval(); });
}

// Most tests share this one type of expression.
auto plus_one(const view& x) { return x + 1; }

// A row of a tridiagonal sweep, as it is written in NumPy. Here `inverse` is a formula, so the
// second product would see the new c.
struct sweep {
  floats c = constant(4, 2);
  floats d = constant(4, 8);

  void run() {
    const auto inverse = 1 / (c * c);
    c *= inverse;
    d *= inverse;
  }
};

}  // namespace

TEST_CASE("a sweep that reuses a stale inverse is refused before it writes") {
  const stale_check_scope check(true);
  sweep row;
  std::string message;
  try {
    row.run();
  } catch (const ga::value_error& error) {
    message = error.what();
  }
  CAPTURE(message);
  const auto says = [&](const char* phrase) { return message.find(phrase) != std::string::npos; };
  CHECK(says("eval()"));
  CHECK(says("written by operator*"));
  CHECK(holds_only(row.c, 4, 0.5));
  CHECK(holds_only(row.d, 4, 8));
}

TEST_CASE("eval() mends the sweep") {
  const stale_check_scope check(true);
  sweep row;
  const auto inverse = (1 / (row.c * row.c)).eval();
  row.c *= inverse;
  row.d *= inverse;
  CHECK(holds_only(row.c, 4, 0.5));
  CHECK(holds_only(row.d, 4, 2));
}

TEST_CASE("without the check an expression reads what its operands hold now") {
  const stale_check_scope check(false);
  sweep row;
  row.run();
  CHECK(holds_only(row.d, 4, 32));
}

// ctest runs this once more, with the variable set.
TEST_CASE("GPUARRAY_CHECK_STALE decides whether stale expressions are refused") {
  const char* const value = std::getenv("GPUARRAY_CHECK_STALE");
  const bool is_asked_for = value != nullptr && std::string_view(value) == "1";
  sweep row;
  CHECK(static_cast<bool>(is_refused([&] { row.run(); })) == is_asked_for);
  CHECK(holds_only(row.d, 4, is_asked_for ? 8 : 32));
}

TEST_CASE("every way of writing an operand makes an expression stale") {
  const stale_check_scope check(true);
  auto a = constant({2, 2}, 1);
  auto other = constant({2, 2}, 2);
  const ga::device_array<int> rows{1};
  const std::vector<float> values{4, 3, 2, 1};
  const ga::graph recorded([&] { a = plus_one(other); });
  ga::random::generator random(1);
  const std::vector<std::pair<std::string, std::function<void()>>> writes{
      {"assignment", [&] { a = plus_one(other); }},
      {"assignment in place", [&] { a = plus_one(a); }},
      {"assignment through a temporary", [&] { a = plus_one(a.T()); }},
      {"copy", [&] { a = other; }},
      {"fill", [&] { a = 3; }},
      {"fill with zeros", [&] { a = 0; }},
      {"tie", [&] { ga::tie(other, a).assign(1, 2); }},
      {"one element of a view", [&] { a.T()(1, 0) = 5; }},
      {"reduction", [&] { a(0) = ga::sum(other, 0); }},
      {"fused rows", [&] { a = other - ga::sum(other, 1, ga::keepdims); }},
      {"copy_from", [&] { a.copy_from(values); }},
      {"copy_from into a column", [&] { a(_, 1).copy_from(std::vector<float>{1, 2}); }},
      {"sort", [&] { a.assign(ga::sort(a)); }},
      {"random", [&] { a.assign(random.uniform<float>(a.shape())); }},
      {"matmul", [&] { a = ga::matmul(other, other); }},
      {"gemm", [&] { ga::gemm(1, other, other, 1, a); }},
      {"put", [&] { ga::put(a, rows, 7); }},
      {"add_at", [&] { ga::add_at(a, rows, 7); }},
      {"another stream", [&] { on(ga::stream(), [&] { a = 3; }); }},
      {"graph", [&] { recorded.launch(); }}};
  for (const auto& write : writes) {
    INFO(write.first);
    const auto e = plus_one(a);
    CHECK_NOTHROW(static_cast<void>(e.eval()));
    write.second();
    CHECK(is_stale(e));
    ga::synchronize();  // A write is not forgotten once it has finished.
    CHECK(is_stale(e));
  }
}

TEST_CASE("every way of evaluating a stale expression is refused, and writes nothing") {
  const stale_check_scope check(true);
  auto a = constant({2, 2}, 1);
  auto y = constant({2, 2}, -1);
  auto z = constant({2, 2}, -1);
  const auto e = plus_one(a);
  const auto total = ga::sum(a);
  const auto squared = ga::matmul(a, a);
  a = 2;
  CHECK(is_refused([&] { y = e; }));
  CHECK(is_refused([&] { y = e * e + e; }));
  CHECK(is_refused([&] { ga::tie(y, z).assign(a, e); }));
  CHECK(is_refused([&] { y(0) = ga::sum(e, 0); }));
  CHECK(is_refused([&] { y = a - ga::sum(e, 1, ga::keepdims); }));
  CHECK(is_refused([&] { y = ga::matmul(e, a); }));
  CHECK(is_refused([&] { y = squared; }));
  CHECK(is_refused([&] { return total.item(); }));
  CHECK(is_refused([&] { return e.to_host(); }));
  CHECK(is_refused([&] { return ga::graph([&] { y = e; }); }));
  CHECK(holds_only(y, {2, 2}, -1));
  CHECK(holds_only(z, {2, 2}, -1));

  auto smaller = constant(3, -1);
  CHECK(is_refused([&] { smaller = e; }));
  CHECK(holds_only(smaller, 3, -1));
}

TEST_CASE("a stale part is found beside a fresh one that is just like it") {
  const stale_check_scope check(true);
  auto a = constant(3, 1);
  const auto early = plus_one(a);
  a = 2;
  const auto late = plus_one(a);
  CHECK(is_stale(late * late + early));
  CHECK(is_stale(early * late + late));
  CHECK(holds_only(late * late + late, 3, 12));
}

TEST_CASE("a statement may write what it reads, once for each expression") {
  const stale_check_scope check(true);
  auto x = constant(3, 0);
  for (int step = 0; step < 3; ++step) x = plus_one(x);
  const ga::graph step([&] {
    x = plus_one(x);
    x = plus_one(x);
  });
  step.launch();
  step.launch();
  const auto e = plus_one(x);
  x = e;
  CHECK(is_refused([&] { x = e; }));
  CHECK(holds_only(x, 3, 8));
}

TEST_CASE("reads, earlier writes and new memory leave an expression fresh") {
  const stale_check_scope check(true);
  auto a = constant(3, 1);
  const view older = a;
  a = 2;
  const auto e = plus_one(older);
  auto y = e.eval();
  y = e;
  CHECK(holds_only(a, 3, 2));
  a(slice(1, 1)) = 9;
  // The expression keeps the old memory, which nothing writes.
  a = constant(3, 5);
  a = 6;
  CHECK(holds_only(e, 3, 3));
}

TEST_CASE("only a write to an element that an expression reads makes it stale") {
  // More lines than the log of an array's uses keeps apart.
  constexpr int64_t n = 100;
  const stale_check_scope check(true);
  for (const bool by_columns : {false, true}) {
    CAPTURE(by_columns);
    auto a = constant({n, n}, 1);
    const ga::device_view<float> lines = by_columns ? a.T() : a(ellipsis);
    const auto untouched = plus_one(lines(n / 2));
    const auto touched = plus_one(lines(0));
    lines(0, n - 1) = 2;
    for (int64_t k = 1; k < n; ++k) {
      if (k != n / 2) lines(k) = 3;
    }
    CHECK(holds_only(untouched, n, 2));
    CHECK(is_stale(touched));
  }

  auto a = constant(n, 1);
  const auto even = plus_one(a(slice(0, _, 2)));
  a(slice(1, _, 2)) = 2;
  CHECK(holds_only(even, n / 2, 2));
  a(n - 2) = 2;
  CHECK(is_stale(even));
}
