// Classifies the 10000 test images of MNIST with one trained layer.
#include <cstdint>
#include <filesystem>
#include <iostream>

#include <gpuarray.hpp>

namespace ga = gpuarray;
namespace fs = std::filesystem;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: mnist_classify DIR\n"
                 "DIR holds t10k-images-idx3-ubyte.gz and t10k-labels-idx1-ubyte.gz, from\n"
                 "https://github.com/cvdfoundation/mnist\n";
    return 2;
  }
  std::cout << "mnist_classify on the " << ga::backend_name() << " back end\n";

  const fs::path data = argv[1];
  const auto images = ga::load<std::uint8_t>(data / "t10k-images-idx3-ubyte.gz");
  const auto labels = ga::load<std::uint8_t>(data / "t10k-labels-idx1-ubyte.gz");

  const fs::path examples = fs::path(__FILE__).parent_path();
  const auto weights = ga::load<float>(examples / "mnist_weights.npy");  // (784, 10)
  const auto bias = ga::load<float>(examples / "mnist_bias.npy");        // (10,)

  const auto pixels = images.reshape({-1, 784}) / 255.F;
  const ga::device_array scores = ga::matmul(pixels, weights) + bias;
  const auto correct = ga::sum(ga::argmax(scores, 1) == labels).item();

  std::cout << "scores of the first image:\n" << scores(0) << '\n';
  std::cout << correct << " of " << labels.size() << " images are classified correctly\n";
} catch (const ga::error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
