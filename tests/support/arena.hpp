// Drawn views for the property tests. All those of a case lie in one array, so they can overlap,
// and one transfer shows both a wrong result and a stray write.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <type_traits>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"
#include "support/naive_array.hpp"
#include "support/property.hpp"

namespace support {

// A view of `shape`: take a row-major block at `offset`, slice its axes, then transpose it.
struct placement {
  integers shape;
  int64_t offset = 0;
  integers block;
  integers starts;
  integers steps;
  integers order;  // Axis k of the view is axis order[k] of the block.

  [[nodiscard]] std::size_t position(const integers& index) const {
    int64_t total = offset;
    for (std::size_t k = 0; k < shape.size(); ++k) {
      const auto axis = static_cast<std::size_t>(order[k]);
      int64_t term = starts[axis] + (index[k] * steps[axis]);
      for (std::size_t inner = axis + 1; inner < block.size(); ++inner) {
        term *= block[inner];
      }
      total += term;
    }
    return static_cast<std::size_t>(total);
  }
};

// Place the views, then fill(), then use them.
template <class T>
class arena {
 public:
  explicit arena(trial& t) : trial_(&t) {}

  // A view that shares no element with those placed before it.
  placement place(const integers& shape) {
    placement p = draw_layout(shape);
    p.offset = ((size_ / 16) + 1) * 16;
    if (!trial_->is_plain() && trial_->one_in(2)) {
      p.offset += trial_->between(1, 15);
    }
    return record(p);
  }

  // A view that often overlaps `other`: exactly, shifted, or with a layout of its own.
  placement place_near(const placement& other, const integers& shape) {
    if (trial_->is_plain() || trial_->one_in(2)) {
      return place(shape);
    }
    placement p = shape == other.shape && trial_->one_in(2) ? other : draw_layout(shape);
    const int64_t shift = trial_->pick({0, 0, 1, -1, trial_->between(0, product(other.block))});
    p.offset = std::max<int64_t>(other.offset + shift, 0);
    return record(p);
  }

  // Draws every element from the integers of [low, high].
  void fill(int64_t low, int64_t high) {
    // The margin catches a write just past the last view.
    expected_.resize(static_cast<std::size_t>(size_) + 16);
    for (double& value : expected_) {
      value = static_cast<double>(trial_->between(low, high));
    }
    device_ = tabulate<T>(expected_.size(), [&](int64_t i) { return expected_at(i); });
  }

  [[nodiscard]] ga::device_view<T> view(const placement& p) {
    ga::device_view<T> v =
        device_(slice(p.offset, p.offset + product(p.block))).reshape(to_dims(p.block));
    for (std::size_t k = 0; k < p.shape.size(); ++k) {
      const auto axis = static_cast<std::size_t>(p.order[k]);
      const int64_t stop = p.starts[axis] + (p.shape[k] * p.steps[axis]);
      const slice selection = stop < 0 ? slice(p.starts[axis], _, p.steps[axis])
                                       : slice(p.starts[axis], stop, p.steps[axis]);
      v.rebind(ga::swapaxes(ga::swapaxes(v, 0, p.order[k])(selection), 0, p.order[k]));
    }
    return ga::transpose(v, to_dims(p.order));
  }

  [[nodiscard]] naive_array read(const placement& p) const {
    return naive_tabulate(p.shape, [&](const integers& i) { return expected_[p.position(i)]; });
  }

  // Records that the view should now hold formula(index).
  template <class Formula>
  void expect(const placement& p, Formula formula) {
    for_each_index(p.shape, [&](const integers& i) { expected_[p.position(i)] = formula(i); });
  }

  [[nodiscard]] verdict is_as_expected(tolerance allowed = {}) const {
    const auto expected = [&](int64_t i) { return expected_at(i); };
    return follows(device_, device_.shape(), expected, allowed);
  }

 private:
  // Integers go through int64_t so that narrowing them wraps, as it does in an assignment.
  [[nodiscard]] auto expected_at(int64_t i) const {
    using wide = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
    return static_cast<wide>(expected_[static_cast<std::size_t>(i)]);
  }

  placement draw_layout(const integers& shape) {
    trial& t = *trial_;
    const std::size_t rank = shape.size();
    placement p{shape, 0, shape, integers(rank, 0), integers(rank, 1), t.permutation(rank)};
    if (t.is_plain() || t.one_in(2)) {
      std::sort(p.order.begin(), p.order.end());
    }
    for (std::size_t k = 0; k < rank; ++k) {
      const auto axis = static_cast<std::size_t>(p.order[k]);
      // About one axis of each kind, or a block of rank 8 would be thousands of times its view.
      const auto sometimes = [&] { return !t.is_plain() && t.one_in(rank + 2); };
      const int64_t step = sometimes() ? t.between(2, 3) : 1;
      const int64_t margin = sometimes() ? t.pick({1, 2, 4}) : 0;
      const int64_t span = shape[k] == 0 ? 0 : ((shape[k] - 1) * step) + 1;
      const bool is_reversed = span > 0 && sometimes();
      p.block[axis] = span + margin;
      p.starts[axis] = t.between(0, margin) + (is_reversed ? span - 1 : 0);
      p.steps[axis] = is_reversed ? -step : step;
    }
    return p;
  }

  placement record(const placement& p) {
    size_ = std::max(size_, p.offset + product(p.block));
    trial_->note("view ", to_dims(p.shape), ": block ", to_dims(p.block), " at ", p.offset,
                 ", starts ", to_dims(p.starts), ", steps ", to_dims(p.steps), ", transposed by ",
                 to_dims(p.order));
    return p;
  }

  trial* trial_;
  int64_t size_ = 0;
  std::vector<double> expected_;
  ga::device_array<T> device_;
};

}  // namespace support
