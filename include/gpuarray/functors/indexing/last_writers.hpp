#pragma once

#include <cstdint>

#include <gpuarray/functors/indexing/checks.hpp>
#include <gpuarray/support/numbers.hpp>

// Where indices name one place several times, the last of them must be the one that writes.
namespace GPUARRAY_NAMESPACE::detail {

/// The number of the last index that names each place. With far fewer indices than places, it is a
/// hash table.
struct last_writers {
  std::int64_t* writers = nullptr;
  unsigned long long* keys = nullptr;  ///< each a place plus one, or 0
  std::uint64_t slot_mask = 0;

  /// Every place must be entered by one launch before the next looks for it. It is a template so
  /// that only kernels compile it.
  template <integer Place>
  [[nodiscard]] GPUARRAY_DEVICE std::int64_t* find(Place place, bool enters) const {
    if (keys == nullptr) return writers + place;
    const auto key = place + 1ULL;
    for (std::uint64_t slot = key * 0x9e3779b97f4a7c15U >> 24;; ++slot) {
      auto* const held = keys + (slot & slot_mask);
      if (enters ? backend::claim(held, 0ULL, key) || backend::claim(held, key, key)
                 : *held == key) {
        return writers + (slot & slot_mask);
      }
    }
  }
};

/// A first launch checks the indices and enters their places, and a second claims those.
template <bounds... Rules>
struct find_last_writers {
  using result = tuple<>;
  static constexpr bool pure = false;

  reporting_route<Rules...> to_place;
  last_writers table;  ///< empty if no index can collide
  bool claims = false;

  template <class... Indices>
  GPUARRAY_DEVICE result operator()(std::int64_t writer, Indices... indices) const {
    std::int64_t place = 0;
    if (!to_place.follow(place, indices...) || table.writers == nullptr) return {};
    if (claims) {
      backend::atomic_max(table.find(place, false), writer);
    } else {
      *table.find(place, true) = 0;
    }
    return {};
  }

  template <class... Indices>
  [[nodiscard]] GPUARRAY_DEVICE bool is_last(std::int64_t writer, Indices... indices) const {
    std::int64_t place = 0;
    return table.writers == nullptr ||
           (to_place.follow(place, indices...) && *table.find(place, false) == writer);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
