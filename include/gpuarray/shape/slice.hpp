#pragma once

#include <cstdint>
#include <optional>

#include <gpuarray/shape/layout.hpp>

namespace GPUARRAY_NAMESPACE {

/// The type of `_`: a whole axis, or a bound left out of a slice.
struct whole_t {};
struct newaxis_t {};
struct ellipsis_t {};

inline constexpr whole_t
    _{};  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)
inline constexpr newaxis_t newaxis{};
inline constexpr ellipsis_t ellipsis{};

/// Python's `start:stop:step`, with `_` for a part left out.
struct slice {
  struct bound : std::optional<std::int64_t> {
    constexpr bound(whole_t /*left_out*/) {}
    template <detail::integer I>
    constexpr bound(I value) : optional(detail::to_index(value)) {}
  };

  explicit constexpr slice(bound to) : slice(_, to) {}
  constexpr slice(bound from, bound to, bound by = _) : start(from), stop(to), step(by) {}

  bound start;
  bound stop;
  bound step;
};

namespace detail {

/// One argument of `a(...)`.
struct subscript {
  enum class form : std::uint8_t { index, range, new_axis, rest };

  template <integer I>
  subscript(I index) : kind(form::index), range(index, _) {}
  subscript(const slice& part) : kind(form::range), range(part) {}
  subscript(whole_t /*tag*/) : kind(form::range) {}
  subscript(newaxis_t /*tag*/) : kind(form::new_axis) {}
  subscript(ellipsis_t /*tag*/) : kind(form::rest) {}

  form kind;
  slice range{_, _};
};

GPUARRAY_PREBUILT void add_sliced_axis(layout& to, const slice& part, std::int64_t extent,
                                       std::int64_t stride) {
  const std::int64_t step = part.step.value_or(1);
  if (step == 0) throw value_error("slice: the step cannot be zero");
  const std::int64_t low = step > 0 ? 0 : -1;
  const std::int64_t high = low + extent;
  const auto place = [&](const slice::bound& given, std::int64_t otherwise) {
    if (!given) return otherwise;
    const std::int64_t index = *given < 0 ? *given + extent : *given;
    if (index < low) return low;
    return index > high ? high : index;
  };
  const std::int64_t start = place(part.start, step > 0 ? low : high);
  const std::int64_t distance = place(part.stop, step > 0 ? high : low) - start;
  const std::int64_t direction = step > 0 ? 1 : -1;
  const std::int64_t count = distance * direction > 0 ? (distance - direction) / step + 1 : 0;
  if (count > 0) to.offset += start * stride;
  to.add_axis(count, count > 1 ? stride * step : stride);
}

/// How many axes of their operand a list of subscripts names.
template <class Subscripts>
int named_axes(const Subscripts& subscripts) {
  int named = 0;
  for (const subscript& item : subscripts) {
    named += item.kind == subscript::form::index || item.kind == subscript::form::range ? 1 : 0;
  }
  return named;
}

/// NumPy's basic indexing.
template <class Subscripts>
layout indexed(const layout& from, const Subscripts& subscripts) {
  using form = subscript::form;
  const int named = named_axes(subscripts);
  int ellipses = 0;
  for (const subscript& item : subscripts) ellipses += item.kind == form::rest ? 1 : 0;
  if (ellipses > 1) throw index_error("index: only one ellipsis is allowed");
  if (named > from.rank()) {
    throw index_error(message("index: ", named, " indices are too many for shape ", from.shape));
  }

  layout result{{}, {}, from.offset};
  int axis = 0;
  const auto keep_axes = [&](int count) {
    for (; count > 0; --count, ++axis) result.add_axis(from.shape[axis], from.strides[axis]);
  };
  for (const subscript& item : subscripts) {
    if (item.kind == form::new_axis) {
      result.add_axis(1, 0);
    } else if (item.kind == form::rest) {
      keep_axes(from.rank() - named);
    } else if (item.kind == form::range) {
      add_sliced_axis(result, item.range, from.shape[axis], from.strides[axis]);
      ++axis;
    } else {
      const std::int64_t index = item.range.start.value_or(0);
      const std::int64_t extent = from.shape[axis];
      if (index < -extent || index >= extent) {
        throw index_error(message("index: ", index, " is out of range for axis ", axis,
                                  " of shape ", from.shape));
      }
      result.offset += (index < 0 ? index + extent : index) * from.strides[axis++];
    }
  }
  keep_axes(from.rank() - axis);
  return result;
}

}  // namespace detail
}  // namespace GPUARRAY_NAMESPACE
