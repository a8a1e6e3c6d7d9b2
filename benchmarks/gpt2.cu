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

/// A graph of 32 products of one row. Their weights are three times an H100's cache.
void time_cold_rows(benchmark::State& state, bool is_transposed) {
  if (!bench::on_gpu) return bench::skip(state, "a CPU has no fast products of 16 bits");
  using array = ga::device_array<ga::bfloat16>;
  constexpr std::int64_t count = 32;
  constexpr std::int64_t in = 4 * sizes.width;
  constexpr std::int64_t out = sizes.width;
  ga::random::generator rng(1);
  const array x = rng.normal<ga::bfloat16>({count, 1, in});
  const array stored = rng.normal<ga::bfloat16>({count, in, out});
  const auto weights = is_transposed ? stored.reshape({count, out, in}).mT() : stored(_);
  array y = ga::zeros<ga::bfloat16>({count, 1, out});
  const ga::graph products([&] {
    for (std::int64_t k = 0; k < count; ++k) y(k) = ga::matmul(x(k), weights(k));
  });
  products.launch();
  bench::expect_close(y.astype<float>(),
                      ga::matmul(x.astype<float>().eval(), weights.astype<float>().eval()), 1e-2);
  moving::against_copy(state, stored.nbytes(), [&] { products.launch(); });
}

JOB(cold_rows) { time_cold_rows(state, false); }
JOB(cold_rows_transposed) { time_cold_rows(state, true); }

}  // namespace
}  // namespace gpt2_jobs
