// Attention. The baseline is the same formula with its scores stored.
#include <cmath>
#include <cstdint>
#include <limits>

#include <gpuarray/nn.hpp>

#include "harness.hpp"

namespace attention_jobs {
namespace {

using ga::_, ga::newaxis;

/// `shape` is that of the queries.
template <class T>
void time_attention(benchmark::State& state, ga::dims shape, std::int64_t keys, bool causal) {
  using array = ga::device_array<T>;
  if (!bench::on_gpu) shape[0] = shape[1] = 1;
  const std::int64_t queries = shape[2];
  const array q = bench::random(shape) * 4 - 2;
  shape[2] = keys;
  const array k = bench::random(shape) * 4 - 2;
  const array v = bench::random(shape);
  const auto columns = ga::arange<std::int64_t>(keys);
  const ga::device_array<bool> is_seen =
      columns <= ga::arange<std::int64_t>(queries)(_, newaxis) + (causal ? keys - queries : keys);
  const double scale = 1 / std::sqrt(shape[3]);

  array ours;
  array stored;
  const auto attend = [&] { ours = ga::nn::attention(q, k, v, {.causal = causal}); };
  const auto write_out = [&] {
    const array scores = ga::matmul(q, k.mT()) * scale;
    stored = ga::matmul(
        ga::softmax(ga::where(is_seen, scores, -std::numeric_limits<float>::infinity())), v);
  };
  attend();
  write_out();
  bench::expect_close(ours.template astype<float>(), stored.template astype<float>(), 2e-2);
  bench::compare(state, 0, attend, write_out);
}

using ga::bfloat16;

JOB(attention_causal) { time_attention<bfloat16>(state, {8, 12, 1024, 64}, 1024, true); }
JOB(attention_full_128) { time_attention<bfloat16>(state, {4, 16, 2048, 128}, 2048, false); }
JOB(attention_causal_256) { time_attention<bfloat16>(state, {2, 8, 2048, 256}, 2048, true); }
JOB(attention_causal_f32) { time_attention<float>(state, {8, 12, 1024, 64}, 1024, true); }
JOB(attention_one_query) { time_attention<bfloat16>(state, {1, 12, 1, 64}, 512, false); }
JOB(attention_long_cache) { time_attention<bfloat16>(state, {1, 8, 1, 128}, 65536, false); }
JOB(attention_batch_64) { time_attention<bfloat16>(state, {64, 12, 1, 64}, 512, false); }

}  // namespace
}  // namespace attention_jobs
