// The example's model. With GPUARRAY_GPT2 naming the public model's folder, it checks that too.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include <gpuarray/nn.hpp>
#include <gpuarray/safetensors.hpp>

#include "../../../examples/gpt2/files.hpp"

namespace ga = gpuarray;

namespace {

using ga::_, ga::slice;
using ids = std::vector<std::int64_t>;

void expect(bool condition, const std::string& what) {
  if (!condition) throw std::runtime_error("wrong: " + what);
}

void check_drawn_model() {
  ga::random::generator rng(1);
  gpt2::model<float> model({2, 3, 48, 32, 101}, 2, [&](const std::string&, const ga::dims& shape) {
    return rng.normal<float>(shape, 0, 0.3);
  });
  const auto text = rng.integers<std::int64_t>({2, 20}, 0, 101);
  const auto at_once = model.read(text);
  const auto agrees = [&](const ga::device_array<float>& logits) {
    return ga::max(ga::abs(logits - at_once)).item() < 1e-4 && ga::stddev(logits).item() > 0.1;
  };

  model.rewind();
  expect(!agrees(model.read(text(_, slice(11)))), "the logits do not depend on the text");
  ga::device_array<float> logits;
  for (int k = 11; k < 20; ++k) logits = model.read(text(_, slice(k, k + 1)));
  expect(agrees(logits), "single tokens");

  model.rewind(5);
  auto place = ga::full<std::int64_t>(1, 5);
  logits = 0;
  ga::graph([&] {
    logits = model.read(text(_, place).eval());
    place += 1;
  }).launch(15);
  expect(agrees(logits), "the graph");
}

void check_public_model(const std::string& folder) {
  const gpt2::tokenizer tokenizer(folder);
  const ids prompt = tokenizer.encode("Alan Turing theorized that computers would one day become");
  expect(prompt == ids{36235, 39141, 18765, 1143, 326, 9061, 561, 530, 1110, 1716}, "the prompt");

  auto model = gpt2::read_model<float>(folder);
  const auto logits = model.read(ga::to_device(prompt)(ga::newaxis));
  // By NumPy, in double.
  const ga::device_array<float> best{-102.806689F, -103.792217F, -104.113526F};
  const auto [values, indices] = ga::top_k(logits, 3);
  expect(indices.to_host() == ids{262, 257, 366}, "the likeliest tokens");
  expect(ga::max(ga::abs(values - best)).item() < 2e-3, "their logits");

  ga::random::generator rng(0);
  gpt2::tokens next = gpt2::choose(logits, 1, rng);
  const ga::graph step([&] { next = gpt2::choose(model.read(next), 1, rng); });
  for (const std::int64_t id : {262, 749,  3665, 8217, 319,  262, 5440, 13,   198,  198,
                                464, 3644, 318,  257,  4572, 326, 460,  1620, 3716, 16765}) {
    expect(next.item() == id, "token " + std::to_string(id));
    step.launch();
  }
}

}  // namespace

int main(int argc, char** /*argv*/) try {
  const char* const folder = std::getenv("GPUARRAY_GPT2");
  if (argc == 1) {
    check_drawn_model();
  } else if (folder != nullptr) {
    check_public_model(folder);
  } else {
    std::cout << "Skipped: GPUARRAY_GPT2 is not set\n";
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
