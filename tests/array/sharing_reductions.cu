// Named parts under reductions, in fused rows and around products.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <gpuarray/core.hpp>
#include <gpuarray/ops/products/linear_algebra.hpp>

#include "support/call_counter.hpp"
#include "support/checks.hpp"
#include "support/layouts.hpp"
#include "support/naive_array.hpp"
#include "support/piece_limit.hpp"
#include "support/property.hpp"

using namespace support;
using ga::keepdims;

namespace {

using floats = ga::device_array<float>;

constexpr tolerance rounding{.relative = 2e-5, .absolute = 1e-7};

template <class Operand>
naive_array model_of(const Operand& x) {
  const auto values = x.to_host();
  const ga::dims& shape = x.shape();
  return {{shape.begin(), shape.end()}, {values.begin(), values.end()}};
}

// The sums of formula(index) along an axis.
template <class Formula>
naive_array sums_of(const integers& shape, int axis, bool keeps_dims, Formula formula) {
  return naive_reduce(naive_tabulate(shape, formula), {axis}, keeps_dims, [](const auto& group) {
    return std::accumulate(group.begin(), group.end(), 0.0);
  });
}

verdict matches(const floats& y, const naive_array& model, tolerance allowed = {}) {
  const auto expected = [&](std::size_t i) { return model.values[i]; };
  return follows(y, to_dims(model.shape), expected, allowed);
}

// A matrix to be reduced along `axis`, with enough lines for several blocks.
struct lines {
  int64_t length;
  int axis;

  [[nodiscard]] bool fuses() const { return length <= (axis == 0 ? 256 : 16384); }

  [[nodiscard]] floats samples(int64_t seed) const {
    const int64_t count = 3 + (10000 / length);
    return tabulate<float>(axis == 0 ? ga::dims{length, count} : ga::dims{count, length},
                           [seed](int64_t i) { return 2 * noise(i + (seed << 32)); });
  }
};

constexpr std::array<lines, 9> every_kind_of_line{
    {{1, 1}, {7, 1}, {1000, 1}, {16384, 1}, {16385, 1}, {1, 0}, {7, 0}, {256, 0}, {1000, 0}}};

// Lines that fuse take one kernel, which computes what is counted once for each element. Others
// show their temporaries.
template <class Statement>
void check_cost(const lines& kind, call_counter& counted, int64_t calls, Statement statement) {
  counted.new_calls();
  if (kind.fuses()) {
    CHECK(is_one_kernel(statement));
    CHECK(counted.new_calls() == calls);
  } else {
    CHECK(ga::profile(statement).temporary_bytes() > 0);
  }
}

// It has a counted part inside both reductions, and another between them.
auto written_softmax(call_counter& counted, const floats& x, int axis) {
  const auto scores = counted(x * 2);
  const auto powers = counted(ga::exp(scores - ga::max(scores, axis, keepdims)));
  return powers / ga::sum(powers, axis, keepdims);
}

naive_array softmax_model(const floats& of, int axis) {
  const naive_array x = model_of(of);
  const auto power = [&](const integers& i) { return std::exp(2 * x[i]); };
  const naive_array sums = sums_of(x.shape, axis, true, power);
  return naive_tabulate(x.shape, [&](const integers& i) { return power(i) / sums[i]; });
}

int64_t products_in(const ga::profile_report& profile) {
  const auto& steps = profile.operations();
  return std::count_if(steps.begin(), steps.end(),
                       [](const auto& step) { return step.name == "matmul"; });
}

}  // namespace

TEST_CASE("a named part under a reduction is computed once for each element") {
  call_counter counted;
  for (const ga::dims& shape : std::vector<ga::dims>{{0, 7}, {1, 1}, {301, 37}, {3, 20011}}) {
    for (const laid_out& x : every_layout(shape[0], shape[1])) {
      const naive_array model = model_of(x.view);
      const auto u = counted(x.view + 1);
      for (const int axis : {0, 1}) {
        INFO(text(x.layout, ' ', shape, ", axis ", axis));
        const naive_array expected = sums_of(model.shape, axis, false, [&](const integers& i) {
          return (model[i] + 1) * (model[i] + 2);
        });
        for (const int64_t limit : {ga::detail::settings().piece_limit, int64_t{1000}}) {
          const piece_limit_scope pieces(limit);
          CHECK(matches(ga::sum(u * u + u, axis), expected));
          CHECK(counted.new_calls() == shape.product());
        }
      }
    }
  }
}

TEST_CASE("a softmax written with names computes each of them once") {
  call_counter counted;
  for (const lines& kind : every_kind_of_line) {
    INFO("length ", kind.length, ", axis ", kind.axis);
    floats x = kind.samples(0);
    const naive_array expected = softmax_model(x, kind.axis);
    {
      const piece_limit_scope pieces(4096);
      CHECK(matches(written_softmax(counted, x, kind.axis), expected, rounding));
    }
    check_cost(kind, counted, 2 * x.size(), [&] { x = written_softmax(counted, x, kind.axis); });
    CHECK(matches(x, expected, rounding));
  }
  counted.new_calls();
  CHECK(holds(written_softmax(counted, constant({0, 7}, 0), 1), {0, 7}, {}));
  CHECK(counted.new_calls() == 0);
}

TEST_CASE("two softmaxes of one type are added without being mixed up") {
  call_counter counted;
  for (const lines& kind : every_kind_of_line) {
    INFO("length ", kind.length, ", axis ", kind.axis);
    const floats a = kind.samples(0);
    const floats b = kind.samples(1);
    const auto first = written_softmax(counted, a, kind.axis);
    const auto second = written_softmax(counted, b, kind.axis);
    const auto across = written_softmax(counted, a, 1 - kind.axis);
    const naive_array of_a = softmax_model(a, kind.axis);
    const auto added_to = [&](const naive_array& other) {
      return naive_tabulate(of_a.shape, [&](const integers& i) { return of_a[i] + 2 * other[i]; });
    };
    auto y = ga::empty_like(a);

    check_cost(kind, counted, 4 * y.size(), [&] { y = first + 2 * second; });
    CHECK(matches(y, added_to(softmax_model(b, kind.axis)), rounding));
    check_cost(kind, counted, 2 * y.size(), [&] { y = first + 2 * first; });
    CHECK(matches(y, added_to(of_a), rounding));
    y = first + 2 * across;
    CHECK(matches(y, added_to(softmax_model(a, 1 - kind.axis)), rounding));
  }
}

TEST_CASE("a layer norm and the residual that it normalises come from one kernel") {
  call_counter counted;
  for (const lines& kind : every_kind_of_line) {
    INFO("length ", kind.length, ", axis ", kind.axis);
    floats x = kind.samples(0);
    const floats update = kind.samples(1);
    const naive_array old = model_of(x);
    const naive_array change = model_of(update);
    auto y = ga::empty_like(x);

    const auto residual = counted(x + update);
    const auto centered = counted(residual - ga::mean(residual, kind.axis, keepdims));
    const auto scale = ga::rsqrt(ga::mean(centered * centered, kind.axis, keepdims) + 1e-5F);
    check_cost(kind, counted, 2 * x.size(),
               [&] { ga::tie(x, y).assign(residual, centered * scale); });

    const auto length = static_cast<double>(kind.length);
    const auto residual_at = [&](const integers& i) { return old[i] + change[i]; };
    const naive_array sums = sums_of(old.shape, kind.axis, true, residual_at);
    const auto centered_at = [&](const integers& i) { return residual_at(i) - sums[i] / length; };
    const naive_array squares = sums_of(old.shape, kind.axis, true, [&](const integers& i) {
      return centered_at(i) * centered_at(i);
    });
    const auto normalised_at = [&](const integers& i) {
      return centered_at(i) / std::sqrt(squares[i] / length + 1e-5);
    };
    CHECK(matches(x, naive_tabulate(old.shape, residual_at), rounding));
    CHECK(matches(y, naive_tabulate(old.shape, normalised_at), {1e-5, 1e-5}));
  }
}

TEST_CASE("the nearest centre is one kernel when its differences are named") {
  constexpr int64_t count = 1003;
  constexpr int64_t centers = 7;
  call_counter counted;
  for (const int64_t width : {2, 3, 32}) {
    CAPTURE(width);
    const auto c = tabulate<float>({centers, width}, [&](int64_t i) { return i / width * 4; });
    const auto p = tabulate<float>({count, 1, width}, [&](int64_t i) {
      return static_cast<double>(i / width % centers * 4) + noise(i);
    });
    const auto difference = counted(p - c);
    const auto distances = ga::sum(difference * difference, 2);
    auto nearest = ga::empty<int64_t>(count);
    CHECK(is_one_kernel([&] { nearest = ga::argmin(distances, 1); }));
    CHECK(counted.new_calls() == count * centers * width);
    CHECK(follows(nearest, count, [](int64_t i) { return i % centers; }));
  }
}

TEST_CASE("named parts of one type stay apart in a reduction of a short reduction") {
  constexpr int64_t count = 1003;
  constexpr int64_t centers = 7;
  const auto x = small_integers({count, 1, 3});
  const auto first = small_integers({centers, 3}, 1);
  const auto second = small_integers({centers, 3}, 2);
  const auto u = ga::square(x - first);
  const auto v = ga::square(x - second);
  const floats expected = ga::max(ga::sum(u.eval() * u.eval() - v.eval(), 2).eval(), 1);

  auto y = ga::empty<float>(count);
  CHECK(is_one_kernel([&] { y = ga::max(ga::sum(u * u - v, 2), 1); }));
  CHECK(matches(y, model_of(expected)));
}

TEST_CASE("a named product is multiplied once, however deeply it is reused") {
  const auto c = tabulate<float>({16, 16}, [](int64_t i) { return noise(i) / 8; });
  const auto start = tabulate<float>({16, 16}, [](int64_t i) { return noise(i + 256) / 2; });
  const auto f = [&](const auto& v) { return ga::matmul(v, v) + c; };
  floats by_steps = start;
  for (int step = 0; step < 6; ++step) by_steps = f(by_steps).eval();

  auto y = ga::empty_like(c);
  const auto profile = ga::profile([&] { y = f(f(f(f(f(f(start)))))); });
  CHECK(profile.launches() == 6);
  CHECK(profile.temporary_bytes() > 0);
  CHECK(matches(y, model_of(by_steps), {1e-3, 1e-4}));
}

TEST_CASE("a layer that is both a factor and a term is multiplied once") {
  const auto x = small_integers({5, 16});
  const auto w = small_integers({16, 16}, 1);
  const auto bias = small_integers(16, 2);
  const auto hidden = ga::relu(ga::matmul(x, w) + bias);
  const floats stored = hidden;
  const floats expected = ga::matmul(stored, w) + stored;

  auto y = ga::empty_like(x);
  CHECK(products_in(ga::profile([&] { y = ga::matmul(hidden, w) + hidden; })) == 2);
  CHECK(matches(y, model_of(expected)));
}
