#include <cstdint>

#include "harness.hpp"
#include "product_baselines.hpp"

namespace {

using floats = ga::device_array<float>;
using bfloats = ga::device_array<ga::bfloat16>;

constexpr int cube_side = bench::on_gpu ? 8192 : 1024;
constexpr baseline::product_size cube{cube_side, cube_side, cube_side};

/// Of both signs, so that relu has work to do and the hardware draws its usual power.
floats centred(const ga::dims& shape) { return bench::random(shape) - 0.5; }

std::uint16_t* bits(bfloats& a) { return reinterpret_cast<std::uint16_t*>(a.data()); }

/// Runs both once and checks that they agree before timing them.
template <class Ours, class Baseline>
void check_and_compare(benchmark::State& state, double target, const floats& result,
                       const floats& expected, const Ours& ours, const Baseline& theirs) {
  ours();
  theirs();
  bench::expect_close(result, expected);
  bench::compare(state, target, ours, theirs);
}

}  // namespace

JOB(gemv) {
  constexpr int side = bench::side;
  const floats a = centred({side, side});
  const floats x = centred(side);
  floats y(side);
  floats expected(side);
  check_and_compare(
      state, bench::target(1.02), y, expected, [&] { ga::gemv(1, a, x, 0, y); },
      [&] { baseline::gemv(expected.data(), a.data(), x.data(), side, side); });
}

JOB(gemm_f32) {
  const floats a = centred({cube_side, cube_side});
  const floats b = centred(a.shape());
  floats c(a.shape());
  floats expected(a.shape());
  check_and_compare(
      state, bench::target(1.02), c, expected, [&] { ga::gemm(1, a, b, 0, c); },
      [&] { baseline::gemm(expected.data(), a.data(), b.data(), cube); });
}

JOB(gemm_bf16) {
  bfloats a = centred({cube_side, cube_side});
  bfloats b = centred(a.shape());
  bfloats c(a.shape());
  bfloats expected(a.shape());
  const auto ours = [&] { c = ga::matmul(a, b); };
  const auto theirs = [&] { baseline::gemm_bf16(bits(expected), bits(a), bits(b), cube); };
  ours();
  theirs();
  bench::expect_close(floats(c), floats(expected), 0x1p-7);
  bench::compare(state, bench::gpu_only_target(1.02), ours, theirs);
}

// The baseline is the bare product.
JOB(dense_bf16_bias_relu) {
  constexpr auto size = bench::on_gpu ? baseline::product_size{65536, 1024, 4096} : cube;
  bfloats x = centred({size.rows, size.depth});
  bfloats w = centred({size.depth, size.cols});
  const bfloats b = centred(size.cols);
  bfloats h(ga::dims{size.rows, size.cols});
  bfloats bare(h.shape());
  const auto ours = [&] { h = ga::relu(ga::matmul(x, w) + b); };
  const auto theirs = [&] { baseline::gemm_bf16(bits(bare), bits(x), bits(w), size); };
  ours();
  theirs();
  bench::expect_close(floats(h), floats(ga::relu(bare + b)), 0x1p-7);
  bench::compare(state, bench::gpu_only_target(1.05), ours, theirs);
}

JOB(layer_gemv) {
  const floats w = centred({10, 256});
  const floats x = centred(256);
  floats y(10);
  floats expected(10);
  check_and_compare(
      state, bench::gpu_only_target(1.20), y, expected, [&] { y = ga::matmul(w, x); },
      [&] {
        baseline::small_layer(expected.data(), w.data(), x.data(), nullptr, 0, {10, 256, 1});
      });
}

JOB(layer_gemv_bias_relu) {
  const floats w = centred({10, 256});
  const floats x = centred(256);
  const floats b = centred(10);
  floats y(10);
  floats expected(10);
  check_and_compare(
      state, bench::gpu_only_target(1.20), y, expected, [&] { y = ga::relu(ga::matmul(w, x) + b); },
      [&] {
        baseline::small_layer(expected.data(), w.data(), x.data(), b.data(), 10, {10, 256, 1});
      });
}

JOB(layer_batch_bias_relu) {
  const floats x = centred({128, 256});
  const floats w = centred({256, 10});
  const floats b = centred(10);
  floats y(ga::dims{128, 10});
  floats expected(y.shape());
  check_and_compare(
      state, bench::gpu_only_target(1.30), y, expected, [&] { y = ga::relu(ga::matmul(x, w) + b); },
      [&] {
        baseline::small_layer(expected.data(), x.data(), w.data(), b.data(), 10, {128, 256, 10});
      });
}
