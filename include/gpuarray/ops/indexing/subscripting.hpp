#pragma once

#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include <gpuarray/ops/indexing/extract.hpp>
#include <gpuarray/ops/indexing/scatter.hpp>
#include <gpuarray/ops/indexing/take.hpp>
#include <gpuarray/shape/subscripts.hpp>

// Reads and writes the elements that subscripts pick, when some of those are arrays.
namespace GPUARRAY_NAMESPACE::detail {

template <class E>
concept mask = operand<E> && std::is_same_v<value_t<E>, bool>;

/// Adds a subscript to `in`. The tuple holds it if it is a mask or an index, and is otherwise
/// empty.
template <class Subscript>
auto noted(mixed_subscripts& in, const Subscript& item) {
  if constexpr (mask<Subscript>) {
    in.add_array(item.ndim());
    return std::tuple<held<Subscript>>(item);
  } else if constexpr (index_operand<Subscript>) {
    in.add_array(1);
    return std::tuple(detail::as_index(item));
  } else {
    in.add(item);
    return std::tuple();
  }
}

template <class... Subscripts>
auto arrays_among(mixed_subscripts& in, const Subscripts&... items) {
  // Braces evaluate from left to right.
  std::tuple<decltype(detail::noted(in, items))...> each{detail::noted(in, items)...};
  return std::apply([](const auto&... one) { return std::tuple_cat(one...); }, each);
}

/// Throws unless a mask has the shape of the axes from `first` on.
inline void check_mask(const dims& of_mask, const dims& source, int first) {
  for (int axis = 0; axis < of_mask.size(); ++axis) {
    if (of_mask[axis] == source[first + axis]) continue;
    throw index_error(message("index: a mask of shape ", of_mask, " does not match shape ", source,
                              " from axis ", first, ": ", of_mask[axis],
                              " != ", source[first + axis]));
  }
}

inline dims joint_shape(std::initializer_list<dims> indices) {
  dims shape;
  try {
    for (const dims& each : indices) shape = broadcast_shapes("index", shape, each);
  } catch (const shape_error& mismatch) {
    throw index_error(mismatch.what());
  }
  return shape;
}

/// The subscripts of a source of some shape.
template <class... Arrays>
class subscripting {
 public:
  static constexpr bool has_mask = (mask<Arrays> || ...);
  static constexpr bool is_one_mask = has_mask && sizeof...(Arrays) == 1;
  static constexpr bool is_marked = (marked<Arrays> || ...);

  subscripting(const dims& source, mixed_subscripts plain, std::tuple<Arrays...> arrays)
      : plain_(std::move(plain)),
        arrays_(std::move(arrays)),
        shape_(plain_(layout::row_major(source)).shape),
        axes_(plain_.first_axes(source.size())),
        place_(plain_.place(source.size())) {
    int k = 0;
    const auto check = [&]<class Array>([[maybe_unused]] const Array& array) {
      if constexpr (mask<Array>) check_mask(array.shape(), shape_, static_cast<int>(axes_[k]));
      ++k;
    };
    std::apply([&](const auto&... each) { (check(each), ...); }, arrays_);
  }

  /// The marked expression of the elements that indices pick.
  template <class E>
  [[nodiscard]] auto read(const E& e) const {
    return with_indices(shape_, axes_, [&](const picking& how, const auto&... indices) {
      return detail::gathered(how, detail::make_arranged(e, plain_), indices...);
    });
  }

  /// For subscripts with a mask. It waits for the device.
  template <class T>
  [[nodiscard]] device_array<T> snapshot(const region& whole) const {
    const region elements = whole.with(plain_(whole));
    if constexpr (is_one_mask) {
      if (std::get<0>(arrays_).ndim() == elements.rank()) {
        return selection("index", std::get<0>(arrays_))
            .template pick<T>(packed<T>("index", elements));
      }
    }
    const auto [shape, axes] = with_flat_masks();
    const auto source = device_view<const T>(elements).reshape(shape);
    return with_indices(shape, axes, [&](const picking& how, const auto&... indices) {
      return filled<T>("index", how.shape, detail::gathered(how, source, indices...));
    });
  }

  template <class T, class Change, class Values>
  void write(const region& whole, const Values& values) const {
    const region elements = whole.with(plain_(whole));
    const auto [shape, axes] = with_flat_masks();
    const auto write_into = [&, &flat = shape, &indexed = axes](const region& target) {
      with_indices(flat, indexed, [&](const picking& how, const auto&... indices) {
        scattering{target, how, is_one_mask}.write<T, Change>(values, indices...);
      });
    };
    if (const auto in_place = reshaped(elements, shape))
      return write_into(elements.with(*in_place));
    if constexpr (has_mask) {
      check_target("index", elements);
      const region copy = packed<T>("index", elements);
      write_into(as_shape(copy, shape));
      copy_strided<T>(elements, copy);
    }
  }

  /// For one mask: the elements that the plain subscripts pick, and the mask broadcast to them.
  template <class T>
  [[nodiscard]] auto under_mask(const region& whole) const {
    const auto aligned = [&](layout own) {
      while (axes_[0] + own.rank() < shape_.size()) own.add_axis(1, 0);
      return own;
    };
    return std::pair(device_view<T>(whole.with(plain_(whole))),
                     detail::make_arranged(std::get<0>(arrays_), aligned));
  }

 private:
  /// The shape in which the axes of each mask are one, and the axis of each array in it.
  [[nodiscard]] std::pair<dims, dims> with_flat_masks() const {
    dims shape;
    dims axes;
    for (int axis = 0; axis < shape_.size();) {
      const bool is_indexed = axes.size() < axes_.size() && axes_[axes.size()] == axis;
      const int end = axis + (is_indexed ? plain_.axes_of(axes.size()) : 1);
      if (is_indexed) axes.push_back(shape.size());
      for (shape.push_back(1); axis < end; ++axis) shape[-1] *= shape_[axis];
    }
    return {shape, axes};
  }

  template <class Array>
  static auto index_of(const Array& array) {
    if constexpr (mask<Array>) {
      return detail::index_by<bounds::bounded>(detail::nonzero_positions("index", array));
    } else {
      return array;
    }
  }

  /// Calls `use(picking, indices...)`, once each mask has become an index.
  template <class Use>
  auto with_indices(const dims& source, const dims& axes, const Use& use) const {
    const auto pick = [&](const auto&... indices) {
      const dims index_shape = joint_shape({indices.values.shape()...});
      return use(picking::at("index", source, axes, index_shape, place_), indices...);
    };
    return std::apply([&](const auto&... arrays) { return pick(index_of(arrays)...); }, arrays_);
  }

  mixed_subscripts plain_;
  std::tuple<Arrays...> arrays_;
  dims shape_;  // after the plain subscripts
  dims axes_;
  int place_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
