#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/ops/indexing/take_along_axis.hpp>

// Writing by index takes two steps, so that nothing is written before every index is checked.
namespace GPUARRAY_NAMESPACE {
namespace detail {

inline constexpr std::int64_t no_row = -1;

/// Turns indices into rows. For `put`, it also enters each as a writer of its row.
template <class Index>
struct find_rows {
  const Index* indices;
  std::int64_t* rows;
  std::int64_t* last_writers;
  std::int64_t extent;
  index_fault* fault;
  const char* name;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    const auto size = static_cast<std::uint64_t>(extent);
    const Index index = indices[i];
    const auto row = convert<std::uint64_t>(index) + (arithmetic::is_negative(index) ? size : 0);
    rows[i] = row < size ? static_cast<std::int64_t>(row) : no_row;
    if (row >= size) {
      fault->report(name, index, extent);
    } else if (last_writers != nullptr) {
      last_writers[row] = 0;
    }
  }
};

struct find_last_writers {
  const std::int64_t* rows;
  std::int64_t* last_writers;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    if (rows[i] != no_row) backend::atomic_max(last_writers + rows[i], i);
  }
};

/// A loop nest over the target's first row, the values and the indices, as a kernel can hold it.
struct scatter_loops {
  struct offsets {
    std::int64_t target;
    std::int64_t value;
    std::int64_t index;
  };

  int rank;
  std::int64_t extents[max_rank] = {};
  offsets strides[max_rank] = {};

  explicit scatter_loops(const loop_nest& nest) : rank(nest.rank()) {
    for (int axis = 0; axis < rank; ++axis) {
      const auto stride = [&](int operand) { return nest.operands[operand].strides[axis]; };
      extents[axis] = nest.extents[axis];
      strides[axis] = {stride(0), stride(1), stride(2)};
    }
  }

  GPUARRAY_DEVICE offsets operator()(std::int64_t position) const {
    offsets at{};
    for (int axis = 0; axis < rank; ++axis) {
      const std::int64_t rest = axis + 1 < rank ? position / extents[axis] : 0;
      const std::int64_t step = position - rest * extents[axis];
      at.target += step * strides[axis].target;
      at.value += step * strides[axis].value;
      at.index += step * strides[axis].index;
      position = rest;
    }
    return at;
  }
};

template <class T, bool Adds>
struct write_rows {
  T* target;
  std::int64_t row_stride;
  const T* values;
  const std::int64_t* rows;
  const std::int64_t* last_writers;
  scatter_loops locate;

  GPUARRAY_DEVICE void operator()(std::int64_t position) const {
    const scatter_loops::offsets at = locate(position);
    const std::int64_t row = rows[at.index];
    if (row == no_row) return;
    T* const place = target + row * row_stride + at.target;
    if constexpr (Adds) {
      backend::atomic_add(place, values[at.value]);
    } else if (last_writers[row] == at.index) {
      *place = values[at.value];
    }
  }
};

/// The shape of `target[indices]`.
inline dims scattered_shape(const char* name, const dims& target, const dims& indices) {
  if (target.empty() || target.size() - 1 + indices.size() > max_rank) {
    throw shape_error(message(name, ": shape ", target, " has no first axis, or with indices of ",
                              "shape ", indices, " gives more than ", max_rank, " axes"));
  }
  dims shape = indices;
  for (int axis = 1; axis < target.size(); ++axis) shape.push_back(target[axis]);
  check_shape(name, shape);
  return shape;
}

template <class T, class Index, bool Adds>
void scatter(const char* name, const dims& shape, const region& target, const region& indices,
             const region& values) {
  using std::int64_t;
  const region rows = allocate(name, indices.shape, sizeof(int64_t));
  // Only the entries that some index names are ever touched.
  const region last_writers = allocate(name, Adds ? 0 : target.shape[0], sizeof(int64_t));
  auto* const row = first_element<int64_t>(rows);
  auto* const last_writer = first_element<int64_t>(last_writers);
  const use marks{&last_writers, true, rows.nbytes()};
  checking_indices([&](index_fault* fault) {
    for_each_position(name, rows.shape, {writing(rows), marks, reading(indices)},
                      find_rows<Index>{first_element<const Index>(indices), row, last_writer,
                                       target.shape[0], fault, name});
  });
  if (shape.product() == 0) return;
  if constexpr (!Adds) {
    for_each_position(name, rows.shape, {marks, reading(rows)},
                      find_last_writers{row, last_writer});
  }
  const region first_row = target.with(without_axes(target, {1U}));
  const region broadcast =
      rows.with(with_new_axes(rows, ~axis_set::all(rows.rank()), shape.size()));
  const loop_nest nest = make_nest(
      shape,
      {strided_over(shape, first_row), strided_over(shape, values), strided_over(shape, broadcast)},
      row_major_order(shape.size()));
  for_each_position(
      name, shape,
      {{&target, true, shape.product() * target.itemsize},
       reading(values),
       reading(rows),
       {&last_writers, false, rows.nbytes()}},
      write_rows<T, Adds>{first_element<T>(target), target.strides[0],
                          first_element<const T>(values), row, last_writer, scatter_loops(nest)});
}

template <bool Adds, class Target, class Indices, class Values>
void write_at(const char* name, Target& destination, const Indices& indices, const Values& values) {
  using T = value_t<Target>;
  static_assert(integer<value_t<Indices>>, "gpuarray: indices must be integers; use astype first");
  if constexpr (check_writable<writable<Target>>()) {
    const region& target = region_of(destination);
    const dims shape = scattered_shape(name, target.shape, indices.shape());
    if constexpr (operand<Values>) check_broadcasts_to(name, values.shape(), shape);
    check_target(name, target);
    region source = stored_as<T>(name, values);
    if (may_overlap(target, source)) {
      const region copy = allocate(name, source.shape, sizeof(T));
      copy_strided<T>(copy, source);
      source = copy;
    }
    // Copies share a kernel by size, and so do sums of integers, which wrap.
    using written = std::conditional_t<Adds && !integer<T>, T, bits_t<T>>;
    scatter<written, value_t<Indices>, Adds>(name, shape, target, contiguous(name, indices),
                                             source);
  }
}

}  // namespace detail

/// `destination[indices] = values` along axis 0. Where an index repeats, the last value stays.
/// Indices are checked as by `take`, before anything is written.
template <operand Destination, operand Indices, detail::operand_or_scalar Values>
void put(Destination&& destination, const Indices& indices, const Values& values) {
  detail::write_at<false>("put", destination, indices, values);
}

/// As `put`, but it adds, and repeats accumulate, in no fixed order.
template <operand Destination, operand Indices, detail::operand_or_scalar Values>
void add_at(Destination&& destination, const Indices& indices, const Values& values) {
  detail::write_at<true>("add_at", destination, indices, values);
}

}  // namespace GPUARRAY_NAMESPACE
