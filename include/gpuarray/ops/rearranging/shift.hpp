#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include <gpuarray/array/expr/math.hpp>
#include <gpuarray/ops/indexing/take.hpp>

// Shifted or masked elements of one operand. Each call gives a new array unless that is marked.
namespace GPUARRAY_NAMESPACE {
namespace detail {

template <class E>
auto triangle_of(const char* name, const E& e, std::int64_t offset, bool is_lower) {
  if (e.ndim() == 0) throw shape_error(message(name, ": shape () has no axes"));
  // As in NumPy, a vector stands for each row of a square.
  const dims square{e.shape(e.ndim() > 1 ? -2 : -1), e.shape(-1)};
  const std::int64_t near = min_of(max_of(offset, -square[0]), square[1]);
  auto beyond =
      positions(is_lower ? layout{square, {-1, 1}, -near - 1} : layout{square, {1, -1}, near - 1});
  using T = value_t<E>;
  auto made = detail::node_over(name, beyond, e);
  return unless_marked<E>(name, detail::as_expression<T, true>(detail::combine(
                                    std::move(made), choosing<compute_t<T>>{}, std::move(beyond), e,
                                    constant<compute_t<T>>{})));
}

/// Where the first element of a rolled axis comes from.
inline std::int64_t rolled_start(std::int64_t length, std::int64_t shift, std::int64_t start = 0) {
  return length == 0 ? 0 : (start + length - shift % length) % length;
}

inline remapping rolling(const dims& shape, const dims& shifts, const dims& axes) {
  if (shifts.size() != axes.size() && shifts.size() != 1 && axes.size() != 1) {
    throw value_error(message("roll: the shifts ", shifts, " do not match the axes ", axes));
  }
  remapping how{"roll", shape, shape};
  for (int i = 0; i < (axes.size() == 1 ? shifts : axes).size(); ++i) {
    folded_axis& axis = how.axes[checked_axis("roll", axes[i % axes.size()], shape.size())];
    const std::int64_t start = rolled_start(axis.extent, shifts[i % shifts.size()], axis.shift);
    axis = start == 0 ? folded_axis{axis.extent}
                      : folded_axis{axis.extent, folding::wrapped, axis.extent, start};
  }
  return how;
}

/// Shifts the row-major positions. Wrapping the outermost axis brings back those past the end.
inline remapping rolling_flat(const dims& shape, std::int64_t shift) {
  remapping how{"roll", shape, shape};
  how.first_position = rolled_start(shape.product(), shift);
  for (folded_axis& axis : how.axes) {
    if (axis.extent <= 1) continue;
    axis = {axis.extent, folding::wrapped, axis.extent};
    break;
  }
  return how;
}

}  // namespace detail

/// Moves the elements by each of `shifts` along the matching one of `axes`. Those that leave at one
/// end enter at the other. A single shift or axis stands for all.
template <operand E>
[[nodiscard]] auto roll(const E& e, const dims& shifts, const dims& axes) {
  return detail::unless_marked<E>("roll",
                                  detail::remapped(e, detail::rolling(e.shape(), shifts, axes)));
}

/// Along one axis, which takes no division.
template <operand E, detail::integer Axis>
[[nodiscard]] auto roll(const E& e, std::int64_t shift, Axis axis) {
  using namespace detail;
  const int along = checked_axis("roll", to_index(axis), e.ndim());
  const std::int64_t length = e.shape(along);
  return unless_marked<E>(
      "roll",
      detail::taken("roll", e, coordinates<bounds::rotated>(rolled_start(length, shift), length),
                    along));
}

/// With no axis, in row-major order.
template <operand E>
[[nodiscard]] auto roll(const E& e, std::int64_t shift, std::optional<std::int64_t> axis = {}) {
  using namespace detail;
  return unless_marked<E>("roll", detail::remapped(e, axis ? rolling(e.shape(), shift, *axis)
                                                           : rolling_flat(e.shape(), shift)));
}

/// Each element less the one before it along `axis`. For bools, whether they differ.
template <operand E>
[[nodiscard]] auto diff(const E& e, std::int64_t axis = -1) {
  using namespace detail;
  const int along = checked_axis("diff", axis, e.ndim());
  const auto from = [&](std::int64_t start) {
    return detail::make_arranged(e, [&](layout all) {
      all.shape[along] = max_of<std::int64_t>(all.shape[along] - 1, 0);
      all.offset += all.shape[along] > 0 ? start * all.strides[along] : 0;
      return all;
    });
  };
  using difference =
      std::conditional_t<std::is_same_v<value_t<E>, bool>, op::not_equal, op::subtract>;
  return unless_marked<E>("diff", detail::apply(difference{}, from(1), from(0)));
}

/// Zeros above diagonal `offset` of the last two axes.
template <operand E>
[[nodiscard]] auto tril(const E& e, std::int64_t offset = 0) {
  return detail::triangle_of("tril", e, offset, true);
}

/// Zeros below it.
template <operand E>
[[nodiscard]] auto triu(const E& e, std::int64_t offset = 0) {
  return detail::triangle_of("triu", e, offset, false);
}

}  // namespace GPUARRAY_NAMESPACE
