// error: use_take_or_put_for_indices
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

auto misuse(ga::device_array<float>& a, const ga::device_array<int>& rows) {
  return a(rows, ga::_);
}
