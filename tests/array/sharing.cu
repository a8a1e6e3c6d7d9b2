// A part named with auto is computed once for each element, and is never taken for another part.
#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/call_counter.hpp"
#include "support/checks.hpp"
#include "support/layouts.hpp"
#include "support/on_threads.hpp"
#include "support/piece_limit.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;
using view = ga::device_view<const float>;

// It reuses a name at two levels. Like the next, it takes numbers too, to give the reference.
template <class Part>
auto polynomial(const Part& u) {
  const auto w = u * u + u;
  return w * w - u;
}

template <class Part>
auto combine(const Part& p, const Part& q, const Part& r) {
  return p * q + r * p - q;
}

// Most tests share this one type of statement. Its names have died by the time it is evaluated.
auto polynomial_of(call_counter& counted, const view& x) {
  const auto u = counted(x + 1);
  return polynomial(u);
}

int64_t polynomial_at(int64_t i) { return polynomial(small_integer(i) + 1); }

// Assigning the polynomial of x computes its innermost part once for each element.
void check_polynomial(const view& x, bool in_one_kernel) {
  call_counter counted;
  auto y = ga::empty_like(x);
  const auto assign = [&] { y = polynomial_of(counted, x); };
  if (in_one_kernel) {
    CHECK(is_one_kernel(assign));
  } else {
    CHECK(ga::profile(assign).temporary_bytes() == 0);
  }
  CHECK(counted.new_calls() == x.size());
  const auto values = x.to_host();
  CHECK(follows(y, x.shape(), [&](std::size_t i) { return polynomial(values[i] + 1); }));
}

}  // namespace

TEST_CASE("a named part is computed once for each element, on any layout") {
  for (const ga::dims& shape :
       std::vector<ga::dims>{{0, 7}, {1, 1}, {3, 5}, {64, 64}, {67, 131}, {9, 4099}}) {
    for (const laid_out& x : every_layout(shape[0], shape[1])) {
      INFO(text(x.layout, ' ', shape));
      check_polynomial(x.view, shape.product() > 0);
      const piece_limit_scope pieces(1000);
      check_polynomial(x.view, false);
    }
  }
}

TEST_CASE("parts of one type are told apart, whichever of them a statement uses") {
  constexpr int64_t n = 1031;
  const auto a = small_integers(n);
  const auto b = small_integers(n, 1);
  std::array<call_counter, 4> counted;
  // The first differs from the others in its array, its scalar and only its functor.
  const std::array parts{counted[0](a * 2), counted[1](b * 2), counted[2](a * 3),
                         counted[3](a * 2)};
  const auto part_at = [](std::size_t k, int64_t i) {
    return small_integer(i, k == 1 ? 1 : 0) * (k == 2 ? 3 : 2);
  };
  auto y = ga::empty_like(a);
  for (std::size_t choice = 0; choice < 64; ++choice) {
    const std::size_t p = choice / 16;
    const std::size_t q = choice / 4 % 4;
    const std::size_t r = choice % 4;
    INFO("parts ", p, ", ", q, " and ", r);
    CHECK(is_one_kernel([&] { y = combine(parts[p], parts[q], parts[r]); }));
    CHECK(follows(y, n,
                  [&](int64_t i) { return combine(part_at(p, i), part_at(q, i), part_at(r, i)); }));
    for (std::size_t k = 0; k < counted.size(); ++k) {
      CHECK(counted[k].new_calls() == (k == p || k == q || k == r ? n : 0));
    }
  }
}

TEST_CASE("a condition chooses between built-in parts that differ in one thing") {
  constexpr int64_t n = 33;
  const auto a = tabulate<float>({n, n}, noise);
  const view same = a;
  // All but the last start at the address of `a`.
  const std::array<view, 5> others{a, a.T(), a(0), a(_, slice(1)), ga::flip(a)};
  auto y = ga::empty_like(a);
  for (const view& other : others) {
    const auto values = ga::broadcast_to(other, a.shape()).to_host();
    for (const float scale : {1.F, 0.5F}) {
      for (const bool takes_u : {true, false}) {
        INFO(text("shape ", other.shape(), ", strides ", other.strides(), ", scale ", scale));
        const auto u = ga::exp(same * 1.F);
        const auto v = ga::exp(other * scale);
        CHECK(is_one_kernel([&] { y = u * (takes_u ? u : v) + v; }));
        const auto expected = [&](int64_t i) {
          const double u_at = std::exp(noise(i));
          const double v_at = std::exp(values[static_cast<std::size_t>(i)] * scale);
          return (u_at * (takes_u ? u_at : v_at)) + v_at;
        };
        CHECK(follows(y, a.shape(), expected, {1e-5}));
      }
    }
  }
}

TEST_CASE("the outputs of a tie share parts of every width") {
  for (const int64_t n : {0, 1, 15, 16, 17, 4099}) {
    CAPTURE(n);
    const auto halves = tabulate<ga::half>(n, [](int64_t i) { return i % 101; });
    const auto bytes = tabulate<std::int8_t>(n, [](int64_t i) { return i % 41 - 20; });
    const auto doubles =
        tabulate<double>(n, [](int64_t i) { return 1'000'000'000'000 + small_integer(i); });
    std::array<call_counter, 3> counted;
    // A name adds no rounding: this one stays in float, beyond the integers that a half holds.
    const auto unrounded = halves * halves + halves;
    const auto wrapped = counted[0](bytes * bytes);
    const auto negative = counted[1](wrapped < 0);
    const auto wide = counted[2](doubles + unrounded);

    auto as_half = ga::empty_like(halves);
    auto as_byte = ga::empty_like(bytes);
    auto as_double = ga::empty_like(doubles);
    auto as_bool = ga::empty<bool>(n);
    CHECK(launches_only(n > 0 ? 1 : 0, [&] {
      ga::tie(as_half, as_byte, as_double, as_bool)
          .assign(unrounded - halves * halves, wrapped, ga::where(negative, wide, wide + wrapped),
                  !negative);
    }));
    for (call_counter& each : counted) CHECK(each.new_calls() == n);

    const auto wrapped_at = [](int64_t i) {
      return static_cast<std::int8_t>((i % 41 - 20) * (i % 41 - 20));
    };
    CHECK(follows(as_half, n, [](int64_t i) { return i % 101; }));
    CHECK(follows(as_byte, n, wrapped_at));
    CHECK(follows(as_bool, n, [&](int64_t i) { return wrapped_at(i) >= 0; }));
    CHECK(follows(as_double, n, [&](int64_t i) {
      return 1'000'000'000'000 + small_integer(i) + (i % 101) * (i % 101 + 1) +
             (wrapped_at(i) < 0 ? 0 : wrapped_at(i));
    }));
  }
}

TEST_CASE("outputs that are whole parts may be strided, read again, or one part twice") {
  constexpr int64_t n = 2500;
  const auto u_at = [](int64_t i) { return (small_integer(i) + 1) * small_integer(i, 1); };
  const auto v_at = [](int64_t i) { return (small_integer(i) + 1) * small_integer(i, 2); };
  const auto b = small_integers(n, 1);
  const auto c = small_integers(n, 2);
  for (int choice = 0; choice < 8; ++choice) {
    const int64_t step = choice % 2 + 1;
    const bool in_place = choice / 2 % 2 == 1;
    const bool twice = choice / 4 == 1;
    INFO("step ", step, ", in place ", in_place, ", twice ", twice);
    auto a = small_integers(n);
    auto out = constant({4, n * step}, 99);
    const auto row = [&](int64_t k) { return out(k, slice(0, _, step)); };
    const auto first = in_place ? a(_) : row(0);
    const auto u = a * b + b;
    const auto v = a * c + c;
    const auto p = u * v + u;
    const auto q = v * u + v;
    ga::tie(first, row(1), row(2), row(3)).assign(u, twice ? u : v, p, q);
    CHECK(follows(first, n, u_at));
    CHECK(follows(row(1), n, [&](int64_t i) { return twice ? u_at(i) : v_at(i); }));
    CHECK(follows(row(2), n, [&](int64_t i) { return u_at(i) * (v_at(i) + 1); }));
    CHECK(follows(row(3), n, [&](int64_t i) { return v_at(i) * (u_at(i) + 1); }));
    if (step == 2) CHECK(holds_only(out(_, slice(1, _, 2)), {4, n}, 99));
  }
}

TEST_CASE("names that lived at one address in turn are different parts") {
  call_counter counted;
  const auto a = small_integers(100);
  const auto b = small_integers(100, 1);
  std::optional u(counted(a * 2));
  const auto first = *u * *u;
  u.emplace(counted(b * 2));
  const auto second = *u * *u;
  CHECK(follows(first - second, 100, [](int64_t i) {
    return 4 * (small_integer(i) * small_integer(i) - small_integer(i, 1) * small_integer(i, 1));
  }));
  CHECK(counted.new_calls() == 200);
}

TEST_CASE("a named part may be copied or moved after a formula has used it") {
  call_counter counted;
  const auto x = small_integers(100);
  auto u = counted(view(x) + 1);
  const auto before = polynomial(u);
  const auto copy = u;
  const auto moved = std::move(u);
  for (const auto& e : {before, polynomial(copy), polynomial(moved)}) {
    CHECK(follows(e, 100, polynomial_at));
    CHECK(counted.new_calls() == 100);
  }
}

TEST_CASE("named parts keep their arrays for as long as a formula uses them") {
  call_counter counted;
  const auto before = ga::memory_stats().in_use;
  {
    const auto e = polynomial_of(counted, small_integers(1000));
    const auto reuse = constant(1000, 99);
    CHECK(follows(e, 1000, polynomial_at));
  }
  CHECK(ga::memory_stats().in_use == before);
}

TEST_CASE("a named part keeps no values between statements, or between launches of a graph") {
  call_counter counted;
  auto x = small_integers(1000);
  auto y = ga::empty_like(x);
  const auto e = polynomial_of(counted, x);
  const ga::graph step([&] { y = polynomial_of(counted, x); });
  CHECK(counted.new_calls() == 0);
  for (const float value : {1.F, 2.F}) {
    x = value;
    CHECK(holds_only(e, 1000, polynomial(value + 1)));
    CHECK(counted.new_calls() == 1000);
    step.launch();
    CHECK(holds_only(y, 1000, polynomial(value + 1)));
    CHECK(counted.new_calls() == 1000);
  }
}

TEST_CASE("several threads build on one named part, and evaluate one formula") {
  constexpr int64_t n = 500;
  constexpr int rounds = 20;
  call_counter counted;
  const auto x = small_integers(n);
  const auto u = counted(view(x) + 1);
  const auto common = polynomial_of(counted, x);
  std::array<std::string, 4> faults;
  on_threads(4, [&](int thread) {
    for (int round = 0; round < rounds; ++round) {
      faults[thread] += follows(polynomial(u), n, polynomial_at).fault;
      faults[thread] += follows(common, n, polynomial_at).fault;
    }
  });
  for (const std::string& fault : faults) CHECK(verdict{fault});
  CHECK(counted.new_calls() == n * rounds * 2 * std::ssize(faults));
}

TEST_CASE("a named part may read the output, and only a shift needs a temporary") {
  constexpr int64_t n = 5003;
  call_counter counted;
  for (const int64_t shift : {0, 1, -1}) {
    CAPTURE(shift);
    auto x = small_integers(n + 2);
    const auto e = polynomial_of(counted, x(slice(1 + shift, n + 1 + shift)));
    const auto profile = ga::profile([&] { x(slice(1, -1)) = e; });
    CHECK((profile.temporary_bytes() > 0) == (shift != 0));
    CHECK(counted.new_calls() == n);
    CHECK(follows(x, n + 2, [&](int64_t i) {
      return i == 0 || i > n ? small_integer(i) : polynomial_at(i + shift);
    }));
  }
}
