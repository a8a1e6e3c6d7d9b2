#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/functors/linalg/entries.hpp>
#include <gpuarray/ops/algorithm.hpp>
#include <gpuarray/plan/matrices.hpp>

// From operands to flat stacks: regions of shape (count, rows, cols), on which the solvers work.
namespace GPUARRAY_NAMESPACE {
namespace linalg {

/// Which half of a matrix a call reads, with the diagonal.
enum class triangle : std::uint8_t { lower, upper };
inline constexpr triangle lower = triangle::lower;
inline constexpr triangle upper = triangle::upper;

/// Whether an orthogonal factor has only the vectors that rebuild the matrix, or is square.
enum class basis : std::uint8_t { reduced, complete };
inline constexpr basis reduced = basis::reduced;
inline constexpr basis complete = basis::complete;

}  // namespace linalg

namespace detail::solvers {

/// Integers are solved in `double`, and 16-bit floats in `float`.
template <class T>
using solvable_t =
    std::conditional_t<std::is_integral_v<T>, double, std::conditional_t<sizeof(T) == 2, float, T>>;

/// The element type of a call on these operands.
template <class... Es>
using common_t = promoted_t<solvable_t<value_t<Es>>...>;

/// A shape whose last two axes are matrices.
struct stack_shape {
  stack_shape(const char* name, const dims& shape) {
    if (shape.size() < 2) {
      throw shape_error(message(name, ": shape ", shape, " is not a matrix or a stack of them"));
    }
    stack = select(shape, axis_set::all(shape.size() - 2));
    rows = shape[-2];
    cols = shape[-1];
  }

  [[nodiscard]] std::int64_t count() const { return stack.product(); }
  [[nodiscard]] std::int64_t shorter() const { return min_of(rows, cols); }

  /// The shape of this stack with `each` in place of a matrix.
  [[nodiscard]] dims of(const dims& each) const {
    dims shape = stack;
    for (const std::int64_t extent : each) shape.push_back(extent);
    return shape;
  }

  dims stack;
  std::int64_t rows;
  std::int64_t cols;
};

inline stack_shape square_shape(const char* name, const dims& shape) {
  const stack_shape result(name, shape);
  if (result.rows == result.cols) return result;
  throw shape_error(message(name, ": the matrices of shape ", shape, " are not square"));
}

/// The values of `e` as T. Even a call that would not wait at this size is kept out of graphs, so
/// that a program does not stop working when its matrices grow.
template <class T, class E>
region input(const char* name, const E& e) {
  forbid_recording(name);
  return stored_as<T>(name, e);
}

inline region transposed(const region& stack) { return stack.with(transposed_matrices(stack)); }

/// Vectors as matrices of one column.
inline region as_columns(region vectors) {
  vectors.add_axis(1, 1);
  return vectors;
}

/// Matrices, broadcast over `stack`. They are copied only if they are not evenly spaced.
template <class T>
region flat_stack(const char* name, const region& elements, const dims& stack) {
  dims shape = stack;
  shape.push_back(elements.shape[-2]);
  shape.push_back(elements.shape[-1]);
  check_shape(name, shape, sizeof(T));
  const region spread = elements.with({shape, elements.strides_over(shape), elements.offset});
  const dims flat{stack.product(), shape[-2], shape[-1]};
  if (const auto in_place = reshaped(spread, flat)) return elements.with(*in_place);
  return as_shape(packed<T>(name, spread), flat);
}

template <class T>
region flat_stack(const char* name, const region& elements) {
  return flat_stack<T>(name, elements, stack_shape(name, elements.shape).stack);
}

/// A new array as a flat stack.
template <class T>
region flat_result(const device_array<T>& array, const dims& flat) {
  return as_shape(region_of(array), flat);
}

/// For kernels. A region without memory gives a null `first`, which stands for "not wanted".
template <class T>
matrices<stored_t<T>> matrices_in(const region& flat) {
  if (flat.rank() == 0) return {};
  return {flat.memory ? first_element<stored_t<T>>(flat) : nullptr,
          flat.shape[0],
          flat.shape[1],
          flat.shape[2],
          flat.strides[0],
          flat.strides[1],
          flat.strides[2]};
}

/// Uninitialised matrices in the order of the libraries.
template <class T>
region new_column_major(const char* name, const dims& flat) {
  return transposed(allocate(name, {flat[0], flat[2], flat[1]}, sizeof(T)));
}

/// Column-major memory in which a library writes, as `Work`, what belongs in `target`. It is the
/// target itself where that will do.
template <class T, class Work = T>
region stand_in_for(const char* name, const region& target) {
  if (!target.memory) return target;
  const bool suits = std::is_same_v<T, Work> && transposed(target).is_contiguous();
  return suits ? target : new_column_major<Work>(name, target.shape);
}

/// Copies or converts a stand-in into its target, unless they are the same memory.
template <class T, class Work = T>
void deliver([[maybe_unused]] const char* name, const region& target, const region& stand_in) {
  if constexpr (std::is_same_v<T, Work>) {
    if (target.memory != stand_in.memory) copy_strided<T>(target, stand_in);
  } else {
    assign<T, false>(name, target, device_view<const Work>(stand_in));
  }
}

/// Calls `function(k, i, j)` on the device for each entry of the flat stack `model`.
template <class Function>
void for_each_entry(const char* name, const region& model, const use_list& uses,
                    const Function& function) {
  const bool runs_down = magnitude(model.strides[1]) < magnitude(model.strides[2]);
  const std::int64_t length = model.shape[runs_down ? 1 : 2];
  if (model.size() == 0) return;
  operation work(name, model.shape, uses);
  backend::run_each_index(
      work.launch(), model.size() / length * ceil_div(length, backend::task_run),
      at_entries<Function, backend::task_run>{model.shape[1], model.shape[2], runs_down, function},
      static_cast<int>(min_of(length, std::int64_t{backend::task_run})));
}

template <class T>
void set_identity(const char* name, const region& flat) {
  if (!flat.memory) return;
  for_each_entry(name, flat, {writing(flat)}, write_identity<stored_t<T>>{matrices_in<T>(flat)});
}

}  // namespace detail::solvers
}  // namespace GPUARRAY_NAMESPACE
