// error: cannot be written to
#include <ranges>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse(const ga::device_array<int>& a) {
  auto numbers = std::views::iota(0, 4);
  a.copy_to(numbers);
}
