#pragma once

// Each job again in other types, sizes and alignments. Its baseline is the usual job, scaled to the
// same number of bytes.
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>

#include "harness.hpp"

namespace bench {

using index = std::int64_t;

/// A job that has been set up and checked.
struct workload {
  index bytes;
  std::function<void()> run;
};

/// Values that the host can compute for any index, and that every floating type holds exactly. They
/// repeat after a prime number of elements, so that the host can sum billions of them too.
struct pattern {
  static constexpr index period = 1000003;

  index start;
  float unit;

  GPUARRAY_FN float operator()(index i) const {
    return static_cast<float>(scramble((start + i) % period) >> 56 | 1U) * unit;
  }
};

/// An array, and what it held when it was made.
template <class T>
struct known {
  ga::device_view<T> view;
  pattern at;
};

/// Makes a job's arrays in the manner of one variant.
struct workshop {
  index scale = 1;
  index shortfall = 0;
  bool unaligned = false;
  index made = 0;

  /// The lengths of an array's first axis, and of the others.
  [[nodiscard]] index outer(index usual) const { return usual * scale - shortfall; }
  [[nodiscard]] index inner(index usual) const { return usual - shortfall; }

  /// Unaligned arrays start one, two and three elements late by turns, so that no shift suits all.
  template <class T>
  ga::device_view<T> empty(const ga::dims& shape) {
    const index late = unaligned ? made % 3 + 1 : 0;
    ++made;
    return ga::empty<T>(late + shape.product())(ga::slice(late, ga::_)).reshape(shape);
  }

  /// Values between 0 and 1, or whole bytes.
  template <class T>
  known<T> filled(const ga::dims& shape) {
    const known<T> result{empty<T>(shape), {made * 7919, sizeof(T) == 1 ? 1 : 0x1p-8F}};
    // A table of indices for the whole array would not fit beside the largest ones.
    const auto flat = ga::ravel(result.view);
    const auto once = ga::map(result.at, ga::arange<index>(pattern::period)).template astype<T>();
    const index whole = flat.size() / pattern::period * pattern::period;
    flat(ga::slice(whole)).reshape({whole / pattern::period, pattern::period}) = once;
    flat(ga::slice(whole, ga::_)) = once(ga::slice(flat.size() - whole));
    return result;
  }
};

/// Throws unless elements from all over `result`, the first and last among them, are `expected(i)`.
template <class T>
void expect_samples(const ga::device_view<T>& result,
                    const std::function<double(index)>& expected) {
  constexpr index samples = 61;
  constexpr double tolerance = sizeof(T) == 2 ? 1e-3 : 1e-5;
  const auto flat = ga::ravel(result);
  for (index k = 0; k <= samples; ++k) {
    const index i = (flat.size() - 1) * k / samples;
    const auto found = static_cast<double>(flat(i).item());
    const double wanted = expected(i);
    const bool close = std::abs(found - wanted) <= tolerance * (std::abs(wanted) + 0.01);
    if (!close) {
      throw std::runtime_error("element " + std::to_string(i) + " is " + std::to_string(found) +
                               ", not " + std::to_string(wanted));
    }
  }
}

/// Runs a job once and checks its `result`.
template <class T>
workload checked(index bytes, const std::function<void()>& run, const ga::device_view<T>& result,
                 const std::function<double(index)>& expected) {
  run();
  expect_samples(result, expected);
  return {bytes, run};
}

using set_up = workload (*)(workshop);

/// A job in its usual type, and in the two others if memory bounds it.
struct family {
  const char* name;
  set_up usual;
  set_up in_double = nullptr;
  set_up in_half = nullptr;
};

/// Registers `name/odd`, `name/unaligned`, `name/tenfold`, `name/double` and `name/half`.
bool register_variants(std::initializer_list<family> jobs) noexcept;

}  // namespace bench

// NOLINTNEXTLINE(bugprone-macro-parentheses): it names a template
#define IN_EVERY_TYPE(job) {#job, job<float>, job<double>, job<ga::half>}
