// Adds two vectors: no kernel to write, no launch shape to choose, no memory to free.
#include <iostream>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

int main() try {
  std::cout << "vector_add on the " << ga::backend_name() << " back end\n";

  const auto x = ga::arange<int>(4096);
  const auto y = ga::ones<int>(4096);
  const ga::device_array z = x + y;  // One kernel.

  std::cout << "x     = " << x << '\n';
  std::cout << "y     = " << y << '\n';
  std::cout << "x + y = " << z << '\n';
} catch (const ga::error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
