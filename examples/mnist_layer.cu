// A dense layer of 256 inputs and 10 outputs: gemv for one sample, and matmul for the whole batch.
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <vector>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

namespace {

ga::device_array<float> from_rand(const ga::dims& shape) {
  std::vector<float> values(shape.product());
  for (float& value : values)
    value = static_cast<float>(std::rand()) / static_cast<float>(RAND_MAX);
  return ga::to_device(values, shape);
}

void print(const char* label, const ga::device_view<const float>& scores) {
  std::cout << label << ':';
  for (const float score : scores.to_host()) std::cout << ' ' << score;
  std::cout << '\n';
}

}  // namespace

int main() try {
  std::cout << "mnist_layer on the " << ga::backend_name() << " back end\n";
  const auto batch = from_rand({128, 256});
  const auto weights = from_rand({256, 10});
  auto scores = ga::empty<float>({128, 10});

  // One gemv fills one row. The transposed weights are a view: nothing is copied.
  const auto one_sample = [&] { ga::gemv(1, weights.T(), batch(0), 0, scores(0)); };
  one_sample();
  print("sample 0 by gemv", scores(0));

  const auto whole_batch = [&] { scores = ga::matmul(batch, weights); };
  whole_batch();
  print("sample 0 by matmul", scores(0));
  print("sample 127 by matmul", scores(127));

  // ga::time warms up first, so starting CUDA and cuBLAS is not counted.
  std::cout << "one sample takes " << ga::time(one_sample).median.count() << " us\n";
  std::cout << "the batch takes " << ga::time(whole_batch).median.count() << " us\n";
  std::cout << "memory in use: " << ga::memory_stats().in_use / 1024 << " KiB\n";
} catch (const ga::error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
