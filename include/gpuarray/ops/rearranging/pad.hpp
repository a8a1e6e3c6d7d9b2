#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

#include <gpuarray/ops/indexing/take.hpp>

namespace GPUARRAY_NAMESPACE {

/// What surrounds `[1, 2, 3]`, by two on each side.
enum class pad_mode : std::uint8_t {
  edge,       ///< 1 1 and 3 3
  reflect,    ///< 3 2 and 2 1
  symmetric,  ///< 2 1 and 3 2
  wrap,       ///< 2 3 and 1 2
};

/// The widths for one axis.
struct pad_width {
  pad_width(detail::integer auto at_start, detail::integer auto at_end)
      : before(detail::to_index(at_start)), after(detail::to_index(at_end)) {}

  std::int64_t before;
  std::int64_t after;
};

namespace detail {

/// A pair for each axis, or one for all. An element outside has no place yet.
inline remapping padding(const dims& shape, std::initializer_list<pad_width> widths) {
  if (widths.size() != 1 && std::cmp_not_equal(widths.size(), shape.size())) {
    throw value_error(
        message("pad: ", widths.size(), " pairs of widths do not match shape ", shape));
  }
  remapping how{"pad", shape, shape};
  for (int axis = 0; axis < shape.size(); ++axis) {
    const auto [before, after] = widths.begin()[axis % widths.size()];
    if (before < 0 || after < 0)
      throw value_error(message("pad: the width ", dims{before, after}, " is negative"));
    std::int64_t& extent = how.shape[axis];
    if (__builtin_add_overflow(extent, before, &extent) ||
        __builtin_add_overflow(extent, after, &extent)) {
      throw shape_error(message("pad: the width ", dims{before, after}, " overflows 64 bits"));
    }
    if (extent > shape[axis]) how.axes[axis] = {extent, folding::bounded, shape[axis], -before};
  }
  check_shape("pad", how.shape);
  return how;
}

inline remapping padding(const dims& shape, const dims& width) {
  if (width.empty() || width.size() > 2 || width[0] < 0 || width[-1] < 0) {
    throw value_error(message("pad: the width ", width, " is not one or two counts"));
  }
  return padding(shape, {pad_width(width[0], width[-1])});
}

/// Maps each element outside to one inside. An empty axis has none, and stays as it is.
inline remapping by_mode(remapping how, pad_mode mode) {
  for (auto& [extent, fold, period, shift] : how.axes) {
    if (fold == folding::none || period == 0) continue;
    if (mode == pad_mode::edge || period == 1) {
      fold = folding::clamped;
      continue;
    }
    fold = mode == pad_mode::wrap      ? folding::wrapped
           : mode == pad_mode::reflect ? folding::reflected
                                       : folding::mirrored;
    if (mode != pad_mode::wrap) period = 2 * (mode == pad_mode::reflect ? period - 1 : period);
    shift = (shift % period + period) % period;
  }
  return how;
}

template <class E>
auto padded(const E& e, const remapping& how, pad_mode mode) {
  for (const folded_axis& axis : how.axes) {
    if (axis.period == 0)
      throw value_error(message("pad: only a value can extend an empty axis of shape ", e.shape()));
  }
  return unless_marked<E>("pad", detail::remapped(e, by_mode(how, mode)));
}

/// A fetch from memory fills in the value itself. A formula is padded by its edge first, and a
/// choice then puts the value outside.
template <class E, scalar Value>
auto padded(const E& e, const remapping& how, Value value) {
  using T = value_t<E>;
  const T border = checked_scalar<T>("pad", value);
  if constexpr (is_bare<std::remove_cvref_t<decltype(term_of(e))>> &&
                sizeof(T) <= sizeof how.fill) {
    remapping with_border = how;
    with_border.fill = detail::bit_cast<bits_t<T>>(border);
    return unless_marked<E>("pad", detail::remapped(e, with_border));
  } else {
    auto inside =
        detail::remapped(positions(layout{e.shape(), layout{}.strides_over(e.shape()), -1}), how);
    return unless_marked<E>(
        "pad",
        detail::as_expression<T, true>(detail::combine(
            make_node("pad", how.shape), choosing<compute_t<T>>{}, std::move(inside),
            detail::remapped(e, by_mode(how, pad_mode::edge)), as_argument<T>("pad", border))));
  }
}

template <class T>
concept border = scalar<T> || std::is_same_v<T, pad_mode>;

}  // namespace detail

/// Surrounds every axis with a value, or by a `pad_mode`. The width is one count, or
/// `{before, after}`. It gives a new array unless `e` is marked.
template <operand E, detail::border Border = int>
[[nodiscard]] auto pad(const E& e, const dims& width, Border with = 0) {
  return detail::padded(e, detail::padding(e.shape(), width), with);
}

/// With a pair of widths for each axis.
template <operand E, detail::border Border = int>
[[nodiscard]] auto pad(const E& e, std::initializer_list<pad_width> widths, Border with = 0) {
  return detail::padded(e, detail::padding(e.shape(), widths), with);
}

}  // namespace GPUARRAY_NAMESPACE
