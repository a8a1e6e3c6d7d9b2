// Everyday statements of kinds that no other job covers. The baseline is a copy of their bytes.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include <gpuarray.hpp>

#include "moving.hpp"

namespace moving::everyday {
namespace {

using floats = ga::device_array<float>;

template <class T>
void time_statement(benchmark::State& state, const ga::device_array<T>& out, index bytes_read,
                    const std::function<void()>& ours,
                    const std::function<double(index)>& expected) {
  ours();
  expect_elements(out.to_host(), expected, 100);
  against_copy(state, bytes_read + out.nbytes(), ours);
}

double sum_over(index count, const std::function<double(index)>& term) {
  double total = 0;
  for (index k = 0; k < count; ++k) total += term(k);
  return total;
}

JOB(everyday_cross_entropy) {
  const auto logits = bench::random({side, side});
  const auto labels = random_ids(side, side);
  const auto rows = ga::arange<index>(side);
  auto loss = ga::empty<float>(side);
  const auto ours = [&] { loss = ga::logsumexp(logits, 1) - logits(rows, labels); };
  time_statement(
      state, loss, logits.nbytes(), ours, [x = logits.to_host(), y = labels.to_host()](index row) {
        return std::log(sum_over(side, [&](index k) { return std::exp(x[row * side + k]); })) -
               x[row * side + y[row]];
      });
}

JOB(everyday_batch_norm) {
  constexpr index channels = 256;
  constexpr index plane = index{64} * 64;
  constexpr index count = size / channels;
  const auto images = bench::random({count / plane, channels, 64, 64});
  auto out = ga::empty_like(images);
  const auto ours = [&] {
    out = (images - ga::mean(images, {0, 2, 3}, ga::keepdims)) *
          ga::rsqrt(ga::var(images, {0, 2, 3}, ga::keepdims) + 1e-5F);
  };
  time_statement(state, out, 2 * images.nbytes(), ours, [x = images.to_host()](index at) {
    const auto value = [&](index k) -> double {
      return x[(k / plane * channels + at / plane % channels) * plane + k % plane];
    };
    const double mean = sum_over(count, value) / count;
    const double variance =
        sum_over(count, [&](index k) { return value(k) * value(k); }) / count - mean * mean;
    return (x[at] - mean) / std::sqrt(variance + 1e-5);
  });
}

JOB(everyday_swiglu) {
  constexpr index half = side / 2;
  const auto both = bench::random({side, side});
  auto out = ga::empty<float>({side, half});
  const auto ours = [&] {
    const auto gate = both(_, slice(half));
    out = gate * ga::sigmoid(gate) * both(_, slice(half, _));
  };
  time_statement(state, out, both.nbytes(), ours, [x = both.to_host()](index k) {
    const index at = k / half * side + k % half;
    return x[at] / (1 + std::exp(-x[at])) * x[at + half];
  });
}

JOB(everyday_max_pool) {
  constexpr index half = side / 2;
  const auto image = bench::random({side, side});
  auto out = ga::empty<float>({half, half});
  const auto ours = [&] { out = ga::max(image.reshape(half, 2, half, 2), {1, 3}); };
  time_statement(state, out, image.nbytes(), ours, [x = image.to_host()](index k) {
    const index at = 2 * (k / half * side + k % half);
    return std::max({x[at], x[at + 1], x[at + side], x[at + side + 1]});
  });
}

JOB(everyday_quantise_rows) {
  const auto weights = bench::random({side, side});
  auto out = ga::empty<std::int8_t>({side, side});
  const auto ours = [&] {
    out = ga::round(weights * (127 / ga::max(ga::abs(weights), 1, ga::keepdims)))
              .astype<std::int8_t>();
  };
  time_statement(state, out, weights.nbytes(), ours, [x = weights.to_host()](index k) {
    const auto row = x.begin() + k / side * side;
    return std::rint(x[k] * (127 / *std::max_element(row, row + side)));
  });
}

JOB(everyday_luminance) {
  const ga::device_array pixels = random_ids({side, side, 3}, 256).astype<std::uint8_t>();
  const floats shares{0.299F, 0.587F, 0.114F};
  auto out = ga::empty<float>({side, side});
  const auto ours = [&] { out = ga::sum(pixels * shares, -1); };
  time_statement(state, out, pixels.nbytes(), ours, [x = pixels.to_host()](index k) {
    return 0.299 * x[3 * k] + 0.587 * x[3 * k + 1] + 0.114 * x[3 * k + 2];
  });
}

/// The areas that all pairs of boxes share. A box is its lower corner, then its upper one less 1/2.
JOB(everyday_box_overlaps) {
  const auto boxes = bench::random({side, 4});
  auto out = ga::empty<float>({side, side});
  const auto shared = [&](int axis) {
    const auto low = boxes(_, axis);
    const auto high = boxes(_, axis + 2);
    return ga::maximum(
        ga::minimum(high(_, newaxis), high) + 0.5F - ga::maximum(low(_, newaxis), low), 0);
  };
  const auto ours = [&] { out = shared(0) * shared(1); };
  time_statement(state, out, boxes.nbytes(), ours, [x = boxes.to_host()](index k) {
    const auto along = [&](index axis) {
      const float* const a = &x[k / side * 4 + axis];
      const float* const b = &x[k % side * 4 + axis];
      return std::max(std::min(a[2], b[2]) + 0.5F - std::max(a[0], b[0]), 0.F);
    };
    return along(0) * along(1);
  });
}

JOB(everyday_table_lookup) {
  const auto table = bench::random(256);
  const ga::device_array pixels = random_ids(size, 256).astype<std::uint8_t>();
  auto out = ga::empty<float>(size);
  const auto ours = [&] { out = ga::lazy(table)(pixels); };
  time_statement(state, out, pixels.nbytes(), ours,
                 [t = table.to_host(), x = pixels.to_host()](index k) { return t[x[k]]; });
}

JOB(everyday_moving_mean) {
  constexpr index window = 16;
  const auto signal = bench::random(size);
  auto out = ga::empty<float>(size - window + 1);
  const auto ours = [&] { out = ga::mean(ga::sliding_window_view(signal, window), -1); };
  time_statement(state, out, signal.nbytes(), ours, [x = signal.to_host()](index at) {
    return sum_over(window, [&](index k) { return x[at + k]; }) / window;
  });
}

/// The mean of each text's vectors, but for its padding.
JOB(everyday_masked_mean) {
  constexpr index length = 512;
  constexpr index width = 1024;
  constexpr index texts = size / length / width;
  const auto vectors = bench::random({texts, length, width});
  const ga::device_array<bool> is_word = bench::random({texts, length, 1}) < 0.8F;
  auto out = ga::empty<float>({texts, width});
  const auto ours = [&] { out = ga::sum(vectors * is_word, 1) / ga::sum(is_word, 1); };
  time_statement(
      state, out, vectors.nbytes(), ours,
      [x = vectors.to_host(), mask = is_word.to_host()](index at) {
        const index first = at / width * length;
        const auto weight = [&](index k) { return mask[first + k] ? 1. : 0.; };
        return sum_over(length,
                        [&](index k) { return weight(k) * x[(first + k) * width + at % width]; }) /
               sum_over(length, weight);
      });
}

}  // namespace
}  // namespace moving::everyday
