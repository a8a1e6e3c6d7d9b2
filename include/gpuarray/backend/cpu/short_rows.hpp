#pragma once

#include <cstdint>

#include <gpuarray/backend/cpu/tuning.hpp>
#include <gpuarray/formula/routes.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Whether `count` positions run along an innermost axis so short that most packs would cross a
/// fold. The first two stand for the rest.
template <class Positions>
bool has_short_rows(const unravelling& route, int count, const Positions& positions) {
  return route.rank > 1 && route.axes[0].extent >= tuning::cpu_shortest_listed_row &&
         route.axes[0].extent <= count / tuning::cpu_fewest_listed_rows &&
         magnitude(positions.get(1) - positions.get(0)) <= 1;
}

/// Every row folds alike, so this finds the place of each column once, and that of a row as it
/// enters it.
template <class T>
class short_row_fetch {
 public:
  short_row_fetch(const fetch<T, unravelling>& whole, std::int64_t source)
      : of_rows_(whole), source_(source), length_(whole.route.axes[0].extent) {
    auto of_columns = whole;
    of_columns.route.rank = 1;
    for (std::int64_t col = 0; col < length_; ++col) columns_[col] = of_columns.locate(0, col);
    --of_rows_.route.rank;
    for (int k = 0; k < of_rows_.route.rank; ++k) of_rows_.route.axes[k] = whole.route.axes[k + 1];
  }

  template <class Positions, class Value>
  void load(const Positions positions, int count, Value* to) const {
    const auto length = static_cast<std::uint64_t>(length_);
    for (int j = 0; j < count;) {
      const std::uint64_t index = positions.get(j) / length;
      const one_place row = of_rows_.locate(source_, index);
      for (; j < count; ++j) {
        const std::uint64_t col = positions.get(j) - index * length;
        if (col >= length) break;
        const one_place column = columns_[col];
        to[j] = of_rows_.load({row.address + column.address, row.exists && column.exists});
      }
    }
  }

 private:
  fetch<T, unravelling> of_rows_;
  std::int64_t source_;
  std::int64_t length_;
  one_place columns_[tuning::cpu_tile_elements / tuning::cpu_fewest_listed_rows];
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
