#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <gpuarray/backend/cpu/short_rows.hpp>
#include <gpuarray/backend/cpu/staging.hpp>
#include <gpuarray/formula/fetch.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// What a slot of a program holds. Positions have no values until a formula needs them.
struct slot_contents {
  const void* values;
  tile_view positions = {};
};

/// A slot from one element on, as a pack.
template <class T>
struct run_of {
  const T* values;
  spaced positions;

  run_of(const slot_contents& slot, int row, int col, int cols)
      : values(slot.values ? static_cast<const T*>(slot.values) + (row * cols + col) : nullptr),
        positions{slot.positions.address + row * slot.positions.row_stride +
                      col * slot.positions.col_stride,
                  slot.positions.col_stride} {}

  [[nodiscard]] bool is_spaced() const { return values == nullptr; }
  [[nodiscard]] T get(int j) const { return values ? values[j] : static_cast<T>(positions.get(j)); }
};

/// Whether a fetch takes the rows of a tile one by one, and so takes positions without values.
inline bool fetches_by_row(const tile& part) { return part.cols >= tuning::cpu_fetch_run; }

template <class Function>
inline constexpr bool unravels = false;
template <class T>
inline constexpr bool unravels<fetch<T, unravelling>> = true;

/// `sources` point to `slot_contents`. The last pack of a row steps back to end with it. That of a
/// tile of short rows may pass its end, but not that of its slots.
template <class Body>
void fetch_part(const void* body, const tile& part, const void* const* sources, void* result) {
  constexpr int width = tuning::cpu_fetch_run;
  using value = typename source<typename Body::result>::value_type;
  const bool by_row = fetches_by_row(part);
  const int cols = by_row ? part.cols : part.size();
  const auto& function = static_cast<const Body*>(body)->function;
  const auto slot = [&](std::size_t k) -> auto& {
    return *static_cast<const slot_contents*>(sources[k]);
  };
  if constexpr (unravels<decltype(Body::function)>) {
    const auto positions = [&](int row) { return run_of<std::int64_t>(slot(1), row, 0, cols); };
    if (has_short_rows(function.route, part.size(), positions(0))) {
      const short_row_fetch rows(function, run_of<std::int64_t>(slot(0), 0, 0, cols).get(0));
      for (int row = 0; row * cols < part.size(); ++row) {
        rows.load(positions(row), cols, static_cast<value*>(result) + row * cols);
      }
      return;
    }
  }
  const auto fetch_run = [&]<std::size_t... K, class... Ts>(
                             int row, int col,
                             const fields<std::index_sequence<K...>, const Ts*...>& /*inputs*/) {
    const auto loaded =
        function.template of_packs<width>(cols - col, run_of<Ts>(slot(K), row, col, cols)...);
    value* const to = static_cast<value*>(result) + (row * cols + col);
    for (int j = 0; j < width; ++j) to[j] = loaded.get(j);
  };
  for (int row = 0; row * cols < part.size(); ++row) {
    for (int col = 0; col < cols; col += width) {
      fetch_run(row, by_row ? min_of(col, cols - width) : col,
                typename reader_for<Body>::pointers{});
    }
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
