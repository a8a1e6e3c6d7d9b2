// Continues a text with GPT-2, whose definition is in gpt2/model.hpp. FOLDER holds config.json,
// model.safetensors and vocab.json of the public model openai-community/gpt2, or of a larger one.
// Usage: gpt2 FOLDER PROMPT [TOKENS [TOP_K [SEED]]]
// With a TOP_K of 1, the default, it takes the likeliest token each time.
#include <cstdint>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>

#include <gpuarray/nn.hpp>
#include <gpuarray/safetensors.hpp>

#include "gpt2/files.hpp"

namespace ga = gpuarray;

#ifdef GPUARRAY_BACKEND_CUDA
using number = ga::bfloat16;
#else
using number = float;  // A CPU has no fast products of 16 bits.
#endif

int main(int argc, char** argv) try {
  if (argc < 3 || argc > 6) {
    throw std::invalid_argument("usage: gpt2 FOLDER PROMPT [TOKENS [TOP_K [SEED]]]");
  }
  const auto argument = [&](int k, std::int64_t otherwise) -> std::int64_t {
    if (k >= argc) return otherwise;
    const std::string text = argv[k];
    if (text.empty() || text.size() > 18 || text.find_first_not_of("0123456789") < text.size()) {
      throw std::invalid_argument("'" + text + "' is not a count");
    }
    return std::stoll(text);
  };
  const std::int64_t wanted = argument(3, 40);
  const std::int64_t top_k = argument(4, 1);
  ga::random::generator rng(argument(5, 0));

  const gpt2::tokenizer tokenizer(argv[1]);
  const gpt2::sizes sizes = gpt2::read_sizes(argv[1]);
  const auto prompt = tokenizer.encode(argv[2]);
  if (prompt.empty() || std::ssize(prompt) + wanted > sizes.context) {
    throw std::invalid_argument("the prompt needs at least one token, and the whole text at most " +
                                std::to_string(sizes.context));
  }
  if (top_k < 1) throw std::invalid_argument("TOP_K must be at least 1");

  auto model = gpt2::read_model<number>(argv[1]);
  gpt2::tokens next = gpt2::choose(model.read(ga::to_device(prompt)(ga::newaxis)), top_k, rng);
  const ga::graph step([&] { next = gpt2::choose(model.read(next), top_k, rng); });

  std::cout << argv[2];
  const std::int64_t end_of_text = sizes.words - 1;
  for (std::int64_t made = 0; made < wanted; ++made) {
    if (made > 0) step.launch();
    const std::int64_t id = next.item();
    if (id == end_of_text) break;
    std::cout << tokenizer.decode(id) << std::flush;
  }
  std::cout << '\n';
} catch (const std::exception& failure) {
  std::cerr << "gpt2: " << failure.what() << '\n';
  return 1;
}
