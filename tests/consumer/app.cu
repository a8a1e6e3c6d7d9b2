// Touches every library that the targets must bring along: the runtime, BLAS and zlib.
#include <iostream>

#include <gpuarray.hpp>

namespace ga = gpuarray;

ga::device_array<float> read_input(const char* path);

int main(int argc, char** argv) {
  std::cout << ga::backend_name() << '\n';
  try {
    const auto x = argc > 1 ? read_input(argv[1]) : ga::arange<float>(4);
    auto y = ga::zeros<float>(2);
    ga::gemv(1.F, ga::ones<float>({2, 4}), x + 1, 0.F, y);
    std::cout << y(0).item() << '\n';
  } catch (const ga::error& error) {
    std::cout << error.what() << '\n';
    return 1;
  }
}
