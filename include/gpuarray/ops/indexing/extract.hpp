#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/array/expr/reductions.hpp>
#include <gpuarray/array/transfers.hpp>
#include <gpuarray/functors/counting/positions.hpp>
#include <gpuarray/ops/algorithm.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// The true elements of a mask, counted so that a result takes no more memory than it needs. CUB
/// counts in int, so the mask is cut into pieces.
class selection {
 public:
  template <operand Mask>
  selection(const char* name, const Mask& mask) : name_(name) {
    forbid_recording(name);
    const region flags = flags_of(name, mask);
    const std::int64_t most = settings().piece_limit / 2;
    for (std::int64_t start = 0; start < mask.size(); start += most) {
      const region part = flat_part(flags, start, most);
      const std::int64_t kept = count_in<Mask>(part);
      if (kept > 0) pieces_.push_back({part, start, total_, kept});
      total_ += kept;
    }
  }

  /// `source` is contiguous.
  template <class T>
  [[nodiscard]] device_array<T> pick(const region& source) const {
    using bits = bits_t<T>;
    return fill<T>(source, [&](backend::workspace space, const piece& part, void* to) {
      backend::run_select(space, first_element<const bool>(part.flags), part.flags.size(),
                          first_element<const bits>(source) + part.start, static_cast<bits*>(to),
                          part.kept);
    });
  }

  template <class Index>
  [[nodiscard]] device_array<Index> positions() const {
    return fill<Index>({}, [&](backend::workspace space, const piece& part, Index* to) {
      backend::run_select_positions(space, first_element<const bool>(part.flags), part.flags.size(),
                                    Index{part.start}, to, part.kept);
    });
  }

 private:
  struct piece {
    region flags;
    std::int64_t start;
    std::int64_t kept_before;
    std::int64_t kept;
  };

  template <class Mask>
  static region flags_of(const char* name, const Mask& mask) {
    if constexpr (std::is_same_v<value_t<Mask>, bool>) {
      return contiguous(name, mask);
    } else {
      return contiguous(name, mask.template astype<bool>());
    }
  }

  /// Counts eight flags at once where alignment allows, which saves a third of the time.
  template <class Mask>
  static std::int64_t count_in(const region& flags) {
    const std::int64_t words = flags.address() % 8 == 0 ? flags.size() / 8 : 0;
    const device_view<const dependent_t<std::uint64_t, Mask>> body(
        region{{layout::row_major(words), flags.data(), 8}, flags.memory});
    const device_view<const dependent_t<bool, Mask>> rest(
        flat_part(flags, 8 * words, flags.size()));
    return (words > 0 ? gpuarray::sum(gpuarray::map(add_bytes{}, body)).item() : 0) +
           (rest.size() > 0 ? gpuarray::count_nonzero(rest).item() : 0);
  }

  template <class T, class Select>
  device_array<T> fill(const region& source, const Select& select_into) const {
    device_array<T> result(uninitialized{name_}, total_);
    for (const piece& part : pieces_) {
      run_algorithm(name_, part.flags.shape,
                    {{&region_of(result), true, part.flags.size() * std::int64_t{sizeof(T)}},
                     reading(part.flags),
                     {&source, false, part.flags.size() * source.itemsize}},
                    [&](backend::workspace space) {
                      select_into(space, part,
                                  first_element<T>(region_of(result)) + part.kept_before);
                    });
    }
    return result;
  }

  const char* name_;
  small_vector<piece, 1> pieces_;
  std::int64_t total_ = 0;
};

template <class E>
auto nonzero_positions(const char* name, const E& e) {
  return selection(name, e).template positions<dependent_t<std::int64_t, E>>();
}

}  // namespace detail

/// The elements of `e` where `mask`, of the same size, is not zero. Both count in row-major order.
/// It waits for the device, to learn the size of the result.
template <operand Mask, operand E>
[[nodiscard]] auto extract(const Mask& mask, const E& e) {
  if (mask.size() != e.size()) {
    throw shape_error(detail::message("extract: a mask of shape ", mask.shape(),
                                      " differs in size from shape ", e.shape()));
  }
  const detail::selection chosen("extract", mask);
  return chosen.pick<detail::value_t<E>>(detail::contiguous("extract", e));
}

/// The row-major positions of the elements that are not zero. It waits for the device.
template <operand E>
[[nodiscard]] device_array<std::int64_t> flatnonzero(const E& e) {
  return detail::nonzero_positions("flatnonzero", e);
}

}  // namespace GPUARRAY_NAMESPACE
