#pragma once

#include <cstdint>

#include <gpuarray/array/expr/complex_parts.hpp>
#include <gpuarray/array/expr/reductions.hpp>
#include <gpuarray/array/rearrange.hpp>
#include <gpuarray/functors/cross.hpp>

// Products that read each element only once or twice. They are expressions, so they fuse.
namespace GPUARRAY_NAMESPACE {
namespace detail {

/// A marked `e` with `axis` at the end.
template <class E>
auto with_vectors_last(const char* name, const E& e, std::int64_t axis) {
  const int along = checked_axis(name, axis, e.ndim());
  return detail::make_arranged(e, [&](const layout& all) { return moved_last(all, along); });
}

/// Throws unless the shapes, less `axis` of each, broadcast. Gives the rank of what they make.
inline int check_vector_stacks(const char* name, const dims& a, const dims& b, std::int64_t axis) {
  const auto stack = [&](const dims& shape) {
    return select(shape, ~axis_set{1U << checked_axis(name, axis, shape.size())});
  };
  const int rank = broadcast_shapes(name, stack(a), stack(b)).size();
  if (a[axis] == b[axis]) return rank;
  throw shape_error(message(name, ": shapes ", a, " and ", b, " differ along axis ", axis, ": ",
                            a[axis], " != ", b[axis]));
}

/// `e`, with a mark only if one of `Operands` has one.
template <class... Operands, class E>
auto marked_like(const E& e) {
  return detail::as_expression<value_t<E>, (marked<Operands> || ...)>(term_of(e));
}

/// Unlike `sum`, it keeps the type of the products.
template <class E>
auto summed_in_own_type(const char* name, const E& terms, const dims& axes) {
  return folded<value_t<E>, summing>(make_request(name, terms.shape(), axes), terms, 0);
}

}  // namespace detail

namespace since_0_2 {

/// The sum of `diagonal(e, offset, row_axis, col_axis)`. No other element is computed.
template <operand E>
auto trace(const E& e, std::int64_t offset = 0, std::int64_t row_axis = 0,
           std::int64_t col_axis = 1) {
  using namespace detail;
  if (e.ndim() < 2)
    throw shape_error(message("trace: shape ", e.shape(), " has fewer than two axes"));
  checked_axes("trace", {row_axis, col_axis}, e.ndim());
  auto line = marked_like<E>(gpuarray::diagonal(gpuarray::lazy(e), offset, row_axis, col_axis));
  return folded<total_t<value_t<E>>, summing>(make_request("trace", line.shape(), -1), line, 0);
}

/// The sums of `conj(a) * b` along `axis`, which counts in each operand. The other axes broadcast.
template <operand A, operand B>
auto vecdot(const A& a, const B& b, std::int64_t axis = -1) {
  using namespace detail;
  check_vector_stacks("vecdot", a.shape(), b.shape(), axis);
  return summed_in_own_type(
      "vecdot",
      marked_like<A, B>(conjugate_if_complex(with_vectors_last("vecdot", a, axis)) *
                        with_vectors_last("vecdot", b, axis)),
      -1);
}

/// The sum of `conj(a) * b`, with the elements of both in row-major order.
template <operand A, operand B>
auto vdot(const A& a, const B& b) {
  using namespace detail;
  if (a.size() != b.size()) {
    throw shape_error(message("vdot: shapes ", a.shape(), " and ", b.shape(),
                              " differ in size: ", a.size(), " != ", b.size()));
  }
  // Strides give wider loads than a lazy reshape does.
  const auto like_a = [&] {
    if constexpr (in_memory<B>) {
      return b.reshape(a.shape());
    } else {
      return gpuarray::lazy(b).reshape(a.shape());
    }
  };
  return summed_in_own_type("vdot", marked_like<A, B>(conjugate_if_complex(a) * like_a()),
                            every_axis(a.ndim()));
}

/// The cross products of the vectors of three components along `axis`, which counts in each operand
/// and in the result. The other axes broadcast.
template <operand A, operand B>
auto cross(const A& a, const B& b, std::int64_t axis = -1) {
  using namespace detail;
  const int last = check_vector_stacks("cross", a.shape(), b.shape(), axis);
  if (a.shape(axis) != 3) {
    throw shape_error(message("cross: shapes ", a.shape(), " and ", b.shape(), " have ",
                              a.shape(axis), " components along axis ", axis, ", not 3"));
  }
  const int along = checked_axis("cross", axis, last + 1);
  // It has length 1 at `along`, so each component of the result sees all six.
  const auto component = [&](const auto& e, int which) {
    return detail::make_arranged(e, [&](layout all) {
      const int own = checked_axis("cross", axis, all.rank());
      all.offset += which * all.strides[own];
      const axis_set added = axis_set::all(last + 1 - all.rank());
      return with_new_axes(with_new_axes(without_axes(all, {1U << own}), added, last),
                           {1U << along}, last + 1);
    });
  };
  const layout numbers = with_new_axes(layout::row_major(3), ~axis_set{1U << along}, last + 1);
  return marked_like<A, B>(detail::apply(cross_component{}, positions(numbers), component(a, 0),
                                         component(a, 1), component(a, 2), component(b, 0),
                                         component(b, 1), component(b, 2)));
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
