#include <cstdint>
#include <vector>

#include "baselines.hpp"
#include "harness.hpp"

namespace {

using bench::large, bench::side, bench::target;
using ga::_, ga::slice;

/// Runs both ways of filling an array of `shape`, checks that they agree, and times them.
template <class Ours, class Baseline>
void compare_into(benchmark::State& state, double gpu_target, const ga::dims& shape,
                  const Ours& ours, const Baseline& baseline) {
  ga::device_array<float> out(shape);
  ga::device_array<float> expected(shape);
  ours(out);
  baseline(expected.data());
  bench::expect_close(out, expected);
  bench::compare(state, target(gpu_target), [&] { ours(out); }, [&] { baseline(out.data()); });
}

JOB(add) {
  const auto a = bench::random(large);
  const auto b = bench::random(large);
  compare_into(
      state, 1.02, large, [&](auto& out) { out = a + b; },
      [&](float* out) { baseline::add(out, a.data(), b.data(), large); });
}

JOB(doublify) {
  auto a = bench::random(large);
  auto b = a;
  a *= 2;
  baseline::doublify(b.data(), large);
  bench::expect_close(a, b);
  bench::compare(
      state, target(1.02), [&] { a *= 2; }, [&] { baseline::doublify(a.data(), large); });
}

JOB(chain) {
  const auto a = bench::random(large);
  const auto b = bench::random(large);
  const auto c = bench::random(large);
  compare_into(
      state, 1.02, large, [&](auto& out) { out = a * b + c * ga::exp(-a * a); },
      [&](float* out) { baseline::chain(out, a.data(), b.data(), c.data(), large); });
}

/// On a GPU the baseline adds floats over the same bytes.
JOB(add_f16) {
  const ga::device_array<ga::half> a = bench::random(2 * large);
  const ga::device_array<ga::half> b = bench::random(2 * large);
  auto out = ga::empty_like(a);
  const auto x = bench::random(large);
  const auto y = bench::random(large);
  auto sums = ga::empty_like(x);
  out = a + b;
  bench::expect_close(out.astype<float>(), a.astype<float>() + b.astype<float>(), 1e-3);
  bench::compare(
      state, target(1.02), [&] { out = a + b; },
      [&] {
        if constexpr (bench::on_gpu) {
          baseline::add(sums.data(), x.data(), y.data(), large);
        } else {
          baseline::add(out.data(), a.data(), b.data(), out.size());
        }
      });
}

JOB(normalize_u8) {
  const auto pixels = (bench::random(large) * 256).astype<std::uint8_t>().eval();
  compare_into(
      state, 1.05, large, [&](auto& out) { out = (pixels / 255.F - 0.1307F) / 0.3081F; },
      [&](float* out) { baseline::normalize(out, pixels.data(), large); });
}

JOB(bias_row) {
  const auto a = bench::random({side, side});
  const auto bias = bench::random(side);
  compare_into(
      state, 1.02, a.shape(), [&](auto& out) { out = a + bias; },
      [&](float* out) { baseline::add_row(out, a.data(), bias.data(), side, side); });
}

JOB(center_xyz) {
  const auto points = bench::random({large / 4, 3});
  const auto center = bench::random(3);
  compare_into(
      state, 1.05, points.shape(), [&](auto& out) { out = points - center; },
      [&](float* out) { baseline::center_xyz(out, points.data(), center.data(), large / 4); });
}

JOB(add_transposed) {
  const auto a = bench::random({side, side});
  const auto b = bench::random({side, side});
  compare_into(
      state, 1.02, a.shape(), [&](auto& out) { out = a + b.T(); },
      [&](float* out) { baseline::add_transposed(out, a.data(), b.data(), side); });
}

JOB(nhwc_to_nchw) {
  constexpr std::int64_t pixels = std::int64_t{256} * 256;
  constexpr std::int64_t images = large / (pixels * 64);
  const auto a = bench::random({images, 256, 256, 64});
  compare_into(
      state, 1.05, {images, 64, 256, 256}, [&](auto& out) { out = ga::transpose(a, {0, 3, 1, 2}); },
      [&](float* out) { baseline::transpose_planes(out, a.data(), images, 64, pixels); });
}

JOB(stencil) {
  const auto u = bench::random({side, side});
  auto next = ga::zeros_like(u);
  const slice inner(1, -1);
  const slice before(_, -2);
  const slice after(2, _);
  const auto step = [&] {
    next(inner, inner) =
        0.25F * (u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after));
  };
  step();
  const auto rows = u(slice(-3, _)).to_host();
  std::vector<float> expected(side);
  for (std::int64_t c = 1; c < side - 1; ++c) {
    expected[c] = (rows[c] + rows[2 * side + c] + rows[side + c - 1] + rows[side + c + 1]) / 4;
  }
  bench::expect_close(next(-2), ga::to_device(expected));
  bench::compare(state, target(1.15), step, [&] {
    if constexpr (bench::on_gpu) {
      baseline::copy(next.data(), u.data(), large);
    } else {
      baseline::stencil(next.data(), u.data(), side);
    }
  });
}

JOB(adam) {
  const baseline::adam_rates k;
  const auto g = bench::random(large);
  auto m = bench::random(large);
  auto v = bench::random(large);
  auto p = bench::random(large);
  const auto step = [&] {
    const auto mean = k.beta1 * m + (1 - k.beta1) * g;
    const auto square = k.beta2 * v + (1 - k.beta2) * g * g;
    ga::tie(m, v, p).assign(mean, square, p - k.rate * mean / (ga::sqrt(square) + k.epsilon));
  };
  {
    std::vector expected{m, v, p};
    baseline::adam(expected[0].data(), expected[1].data(), expected[2].data(), g.data(), k, large);
    step();
    bench::expect_close(m, expected[0]);
    bench::expect_close(v, expected[1]);
    bench::expect_close(p, expected[2]);
  }
  bench::compare(state, target(1.02), step,
                 [&] { baseline::adam(m.data(), v.data(), p.data(), g.data(), k, large); });
}

constexpr int small = 4096;

JOB(small_add) {
  const auto x = ga::arange<int>(small);
  const auto y = ga::ones<int>(small);
  ga::device_array<int> z = x + y;
  bench::expect_close(z.astype<float>(), ga::arange<float>(1, small + 1), 0);
  bench::compare(
      state, bench::gpu_only_target(1.05), [&] { z = x + y; },
      [&] { baseline::small_add(z.data(), x.data(), y.data(), small); });
}

/// Its result dies within the call, and so is listed as a temporary.
JOB(small_add_alloc) {
  const auto x = ga::arange<int>(small);
  const auto y = ga::ones<int>(small);
  bench::expect_close((x + y).eval().astype<float>(), ga::arange<float>(1, small + 1), 0);
  bench::compare(
      state, bench::gpu_only_target(1.10), [&] { const ga::device_array<int> z = x + y; },
      [&] { baseline::small_add_alloc(x.data(), y.data(), small); });
}

}  // namespace
