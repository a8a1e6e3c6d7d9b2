#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "baselines.hpp"
#include "harness.hpp"

namespace {

using bench::gpu_only_target, bench::large, bench::side, bench::target;
using ga::_, ga::keepdims, ga::newaxis, ga::slice;

JOB(sum) {
  const auto a = bench::random(large);
  ga::device_array<float> total = ga::sum(a);
  auto expected = ga::zeros_like(total);
  const auto by_hand = [&] { baseline::sum(expected.data(), a.data(), large); };
  by_hand();
  bench::expect_close(total, expected);
  bench::compare(state, target(1.02), [&] { total = ga::sum(a); }, by_hand);
}

/// The baseline is twice a plain sum.
JOB(squared_error) {
  const auto a = bench::random(large);
  const auto b = bench::random(large);
  ga::device_array<float> total = ga::sum(ga::square(a - b));
  auto expected = ga::zeros_like(total);
  baseline::sum(expected.data(), ga::square(a - b).eval().data(), large);
  bench::expect_close(total, expected);
  bench::compare(
      state, target(1.03), [&] { total = ga::sum(ga::square(a - b)); },
      [&] { baseline::sum(expected.data(), a.data(), large); }, 2);
}

void compare_axis_sums(benchmark::State& state, int axis,
                       decltype(baseline::sum_rows) sum_by_hand) {
  const auto a = bench::random({side, side});
  ga::device_array<float> totals = ga::sum(a, axis);
  auto expected = ga::zeros_like(totals);
  const auto by_hand = [&] { sum_by_hand(expected.data(), a.data(), side, side); };
  by_hand();
  bench::expect_close(totals, expected);
  bench::compare(state, target(1.03), [&] { totals = ga::sum(a, axis); }, by_hand);
}

JOB(sum_rows) { compare_axis_sums(state, 1, baseline::sum_rows); }
JOB(sum_columns) { compare_axis_sums(state, 0, baseline::sum_columns); }

JOB(argmax_10) {
  const auto scores = bench::random({large / 16, 10});
  ga::device_array labels = ga::argmax(scores, 1);
  auto expected = ga::zeros_like(labels);
  const auto by_hand = [&] { baseline::argmax_10(expected.data(), scores.data(), large / 16); };
  by_hand();
  bench::expect_close(labels.astype<float>(), expected.astype<float>(), 0);
  bench::compare(state, target(1.15), [&] { labels = ga::argmax(scores, 1); }, by_hand);
}

constexpr std::int64_t features = 4096;

JOB(softmax) {
  const auto x = bench::random({large / features, features});
  auto y = ga::zeros_like(x);
  auto expected = ga::zeros_like(x);
  const auto written_out = [&] {
    const auto e = ga::exp(x - ga::max(x, -1, keepdims));
    y = e / ga::sum(e, -1, keepdims);
  };
  const auto by_hand = [&] { baseline::softmax_4096(expected.data(), x.data(), x.shape(0)); };
  written_out();
  by_hand();
  bench::expect_close(y, expected);
  bench::compare(state, target(1.05), written_out, by_hand);
}

JOB(layernorm) {
  const auto x = bench::random({large / features, features});
  const auto gain = bench::random(features);
  const auto bias = bench::random(features);
  auto y = ga::zeros_like(x);
  const auto written_out = [&] {
    const auto centered = x - ga::mean(x, -1, keepdims);
    const auto variance = ga::mean(ga::square(centered), -1, keepdims);
    y = centered / ga::sqrt(variance + 1e-5F) * gain + bias;
  };
  written_out();

  auto row = x(-1).to_host();
  const auto gains = gain.to_host();
  const auto biases = bias.to_host();
  const double mean = std::accumulate(row.begin(), row.end(), 0.0) / features;
  double variance = 0;
  for (const float value : row) variance += (value - mean) * (value - mean) / features;
  for (std::int64_t c = 0; c < features; ++c) {
    row[c] =
        static_cast<float>((row[c] - mean) / std::sqrt(variance + 1e-5) * gains[c] + biases[c]);
  }
  bench::expect_close(y(-1), ga::to_device(row));
  bench::compare(state, target(1.07), written_out, [&] {
    if constexpr (bench::on_gpu) {
      baseline::copy(y.data(), x.data(), large);
    } else {
      baseline::layernorm(y.data(), x.data(), gain.data(), bias.data(), x.shape(0), features);
    }
  });
}

/// On a GPU the baseline is a copy of as many floats as there are distances.
JOB(nearest_center) {
  constexpr std::int64_t k = 64;
  constexpr std::int64_t checked = 100;
  const auto points = bench::random({large / k, 3});
  const auto centers = bench::random({k, 3});
  auto nearest = ga::zeros<std::int64_t>(large / k);
  const auto assign = [&] {
    nearest = ga::argmin(ga::sum(ga::square(points(_, newaxis, _) - centers), 2), 1);
  };
  assign();

  const auto p = points(slice(-checked, _)).to_host();
  const auto c = centers.to_host();
  std::vector<float> expected;
  for (std::int64_t i = 0; i < 3 * checked; i += 3) {
    std::vector<float> distances;
    for (std::int64_t j = 0; j < 3 * k; j += 3) {
      distances.push_back(std::hypot(p[i] - c[j], p[i + 1] - c[j + 1], p[i + 2] - c[j + 2]));
    }
    const auto best = std::min_element(distances.begin(), distances.end());
    expected.push_back(static_cast<float>(best - distances.begin()));
  }
  bench::expect_close(nearest.astype<float>()(slice(-checked, _)), ga::to_device(expected), 0);

  const auto from = bench::random(large);
  auto to = ga::empty_like(from);
  bench::compare(state, target(0.70), assign, [&] {
    if constexpr (bench::on_gpu) {
      baseline::copy(to.data(), from.data(), large);
    } else {
      baseline::nearest_center(nearest.data(), points.data(), centers.data(), large / k, k);
    }
  });
}

JOB(small_sum_to_host) {
  const auto a = bench::random(4096);
  float total = ga::sum(a).item();
  const float expected = baseline::small_sum_to_host(a.data(), a.size());
  bench::expect_close(ga::to_device({total}), ga::to_device({expected}));
  bench::compare(
      state, gpu_only_target(1.15), [&] { total = ga::sum(a).item(); },
      [&] { total = baseline::small_sum_to_host(a.data(), a.size()); });
}

}  // namespace
