// The example's model and one of its products, with drawn weights. The baseline is a copy of the
// weights' bytes.
#include <cstdint>
#include <string>

#include <gpuarray/nn.hpp>

#include "../examples/gpt2/model.hpp"
#include "moving.hpp"

namespace gpt2_jobs {
namespace {

using ga::slice, ga::_;

constexpr gpt2::sizes sizes;
constexpr std::int64_t weight_bytes = 2 * std::int64_t{124'000'000};

gpt2::model<ga::bfloat16> drawn_model(std::int64_t batch) {
  ga::random::generator rng(1);
  return {sizes, batch, [&](const std::string& name, const ga::dims& shape) {
            const bool is_gain = shape.size() == 1 && name.ends_with("weight");
            return rng.normal<ga::bfloat16>(shape, is_gain ? 1 : 0, 0.02);
          }};
}

/// One token after 512 others, as a graph. It must give what reading them all at once does.
void time_token(benchmark::State& state, std::int64_t batch) {
  if (!bench::on_gpu) return bench::skip(state, "a CPU has no fast products of 16 bits");
  constexpr std::int64_t context = 512;
  auto model = drawn_model(batch);
  const auto text = moving::random_ids({batch, context + 1}, sizes.words);
  const auto expected = model.read(text);
  auto logits = ga::zeros_like(expected);
  const ga::graph step([&] {
    model.rewind(context);
    logits = model.read(text(_, slice(context, _)));
  });
  step.launch();
  bench::expect_close(logits, expected, 5e-2);
  moving::against_copy(state, weight_bytes, [&] { step.launch(); });
}

JOB(gpt2_token) { time_token(state, 1); }
JOB(gpt2_token_8) { time_token(state, 8); }
JOB(gpt2_token_64) { time_token(state, 64); }

/// Each text must give what it does alone.
JOB(gpt2_prefill) {
  if (!bench::on_gpu) return bench::skip(state, "a CPU has no fast products of 16 bits");
  auto model = drawn_model(8);
  const auto text = moving::random_ids({8, sizes.context}, sizes.words);
  bench::expect_close(model.read(text)(slice(-1, _)), drawn_model(1).read(text(slice(-1, _))),
                      5e-2);
  moving::against_copy(state, weight_bytes, [&] {
    model.rewind();
    benchmark::DoNotOptimize(model.read(text));
  });
}

/// A graph of `count` products, whose weights together are at least twice an H100's cache.
template <class T = ga::bfloat16, class Weight = T>
void time_cold_rows(benchmark::State& state, std::int64_t count, std::int64_t rows, std::int64_t in,
                    std::int64_t out, bool is_transposed) {
  if (!bench::on_gpu) return bench::skip(state, "a CPU has no fast products of 16 bits");
  ga::random::generator rng(1);
  const auto x = rng.normal<T>({count, rows, in});
  const ga::device_array stored = ga::astype<Weight>(rng.normal<float>({count, in, out}, 0, 10));
  const auto weights = is_transposed ? stored.reshape({count, out, in}).mT() : stored(_);
  auto y = ga::zeros<T>({count, rows, out});
  const ga::graph products([&] {
    for (std::int64_t k = 0; k < count; ++k) y(k) = ga::matmul(x(k), weights(k));
  });
  products.launch();
  bench::expect_close(
      ga::astype<float>(y).eval(),
      ga::matmul(ga::astype<float>(x).eval(), ga::astype<float>(weights).eval()).eval(), 1e-2);
  moving::against_copy(state, stored.nbytes(), [&] { products.launch(); });
}

JOB(cold_rows) { time_cold_rows(state, 32, 1, 3072, 768, false); }
JOB(cold_rows_transposed) { time_cold_rows(state, 32, 1, 3072, 768, true); }
JOB(cold_rows_8) { time_cold_rows(state, 32, 8, 768, 3072, false); }
JOB(cold_rows_8_transposed) { time_cold_rows(state, 4, 8, 4096, 4096, true); }
JOB(cold_rows_large) { time_cold_rows(state, 2, 1, 4096, 14336, false); }
JOB(cold_rows_large_transposed) { time_cold_rows(state, 2, 1, 14336, 4096, true); }
JOB(cold_rows_f32) { time_cold_rows<float>(state, 8, 4, 2048, 2048, false); }
JOB(cold_rows_i8) { time_cold_rows<ga::bfloat16, std::int8_t>(state, 8, 1, 4096, 4096, true); }

}  // namespace
}  // namespace gpt2_jobs
