// error: more than 256 parts
#include <utility>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

template <int Number>
struct own_type {
  GPUARRAY_FN float operator()(float x) const { return x; }
};

// Each reduction is a part, and so is what it reduces.
template <int First, int Count>
auto sums(const ga::device_array<float>& a) {
  if constexpr (Count == 1) {
    return ga::sum(ga::map(own_type<First>{}, a));
  } else {
    return sums<First, Count / 2>(a) + sums<First + (Count / 2), Count - (Count / 2)>(a);
  }
}

void misuse(const ga::device_array<float>& a) { sums<0, 129>(a); }
