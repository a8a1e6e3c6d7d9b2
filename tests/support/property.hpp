// Runs seeded property tests. GPUARRAY_PROPERTY_CASES sets how many cases all the properties draw
// between them, and GPUARRAY_PROPERTY_SEED which ones.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <initializer_list>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"
#include "support/naive_array.hpp"
#include "support/piece_limit.hpp"

namespace support {

inline ga::dims to_dims(const integers& list) {
  ga::dims result;
  for (const int64_t value : list) {
    result.push_back(value);
  }
  return result;
}

// Shapes that between them reach every schedule of the GPU: rows for teams of 1 to 1024 threads
// and one too long to fuse, whole and ragged packs and tiles, and reductions in two stages.
inline const std::vector<integers>& landmark_shapes() {
  static const std::vector<integers> shapes{
      {1000, 1},  {2001, 3},  {701, 10}, {301, 16},   {130, 29},   {64, 64},
      {65, 127},  {128, 192}, {67, 256}, {33, 500},   {9, 1024},   {7, 2047},
      {5, 4095},  {3, 4096},  {3, 8191}, {2, 16384},  {2, 16385},  {4095, 5},
      {16385, 3}, {259, 132}, {70001},   {3, 70, 67}, {66, 3, 68}, {5, 40, 7, 33}};
  return shapes;
}

// One case of a property: its random choices, and a description of them to print if it fails.
class trial {
 public:
  // The first cases go through the landmark shapes `sweeps` times with contiguous, aligned
  // operands, and as often again with drawn layouts. The rest draw their shapes.
  trial(std::uint64_t seed, int64_t number, int64_t sweeps) : state_(scramble(seed) + number) {
    state_ = scramble(state_);
    const auto landmarks = static_cast<int64_t>(landmark_shapes().size());
    if (number < 2 * sweeps * landmarks) {
      shape_ = landmark_shapes()[static_cast<std::size_t>(number % landmarks)];
      sweep_ = number / landmarks % sweeps;
      is_plain_ = number < sweeps * landmarks;
    } else {
      shape_ = draw_shape();
      is_plain_ = one_in(8);
    }
    note("shape ", to_dims(shape_));
  }

  [[nodiscard]] const integers& shape() const { return shape_; }
  [[nodiscard]] bool is_plain() const { return is_plain_; }
  [[nodiscard]] bool is_landmark() const { return sweep_ >= 0; }
  [[nodiscard]] int64_t sweep() const { return sweep_; }
  [[nodiscard]] const std::string& description() const { return description_; }

  template <class... Parts>
  void note(const Parts&... parts) {
    description_ += text("\n  ", parts...);
  }

  // Both ends are included.
  int64_t between(int64_t low, int64_t high) {
    const auto span = static_cast<std::uint64_t>(high - low) + 1;
    return low + static_cast<int64_t>(scramble(state_++) % span);
  }

  std::size_t below(std::size_t count) { return scramble(state_++) % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  int64_t pick(std::initializer_list<int64_t> list) { return list.begin()[below(list.size())]; }

  integers permutation(std::size_t count) {
    integers order(count);
    std::iota(order.begin(), order.end(), 0);
    for (; count > 1; --count) {
      std::swap(order[count - 1], order[below(count)]);
    }
    return order;
  }

  // Often the shape itself, otherwise one that broadcasts to it.
  integers operand_shape(integers shape) {
    if (!is_plain_ && one_in(3)) {
      shape.erase(shape.begin(), shape.begin() + (one_in(2) ? 0 : between(0, std::ssize(shape))));
      std::replace_if(shape.begin(), shape.end(), [&](int64_t) { return one_in(3); }, 1);
    }
    return shape;
  }

 private:
  integers draw_shape() {
    if (one_in(100)) {
      return landmark_shapes()[below(landmark_shapes().size())];
    }
    const bool is_wide = one_in(8);
    integers shape(static_cast<std::size_t>(is_wide ? between(1, 3) : between(0, 8)), 1);
    int64_t room = is_wide ? 12000 : 1000;
    for (const int64_t axis : permutation(shape.size())) {
      const int64_t wanted = is_wide ? pick({3, 10, 16, 32, 63, 64, 65, 128, between(17, 600)})
                                     : pick({1, 2, 2, 3, 4, 8, between(5, 17)});
      const int64_t extent = std::min(wanted, room);
      room /= extent;
      shape[static_cast<std::size_t>(axis)] = one_in(100) ? 0 : extent;
    }
    return shape;
  }

  std::uint64_t state_;
  integers shape_;
  int64_t sweep_ = -1;
  bool is_plain_ = false;
  std::string description_;
};

inline int64_t from_environment(const char* name, int64_t otherwise) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value == nullptr ? otherwise : std::stoll(value);
}

struct effort {
  int64_t percent;  // This property's share of the drawn cases.
  int64_t sweeps;   // See trial.
};

// Checks property(trial&), which returns a verdict, and stops at the first case that fails.
template <class Property>
void for_all(effort wanted, Property property) {
  const int64_t seed = from_environment("GPUARRAY_PROPERTY_SEED", 1);
  const int64_t drawn = from_environment("GPUARRAY_PROPERTY_CASES", 4000) * wanted.percent / 100;
  const int64_t cases = (2 * wanted.sweeps * std::ssize(landmark_shapes())) + drawn;
  for (int64_t number = 0; number < cases; ++number) {
    trial t(static_cast<std::uint64_t>(seed), number, wanted.sweeps);
    int64_t piece_limit = ga::detail::settings().piece_limit;
    if (!t.is_landmark() && t.one_in(10)) {
      piece_limit = 64 + (product(t.shape()) / t.between(1, 8));
      t.note("piece limit ", piece_limit);
    }
    const piece_limit_scope pieces(piece_limit);
    const large_routes routes(t.is_landmark() || number % 2 == 0);
    verdict outcome;
    try {
      outcome = property(t);
    } catch (const std::exception& error) {
      outcome = {text("it threw: ", error.what())};
    }
    INFO("GPUARRAY_PROPERTY_SEED=", seed, ", case ", number, ":", t.description());
    REQUIRE(outcome);
  }
}

}  // namespace support
