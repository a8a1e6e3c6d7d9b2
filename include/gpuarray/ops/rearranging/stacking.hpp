#pragma once

#include <cstdint>
#include <initializer_list>
#include <tuple>
#include <vector>

#include <gpuarray/ops/rearranging/join.hpp>

// NumPy's joins that choose the axis themselves.
namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Gives parts at least `rank` axes. The new ones come first, or else last.
inline auto joining_at_rank(const char* name, std::int64_t axis, int rank, bool come_first) {
  const auto raise = [=](const layout& part, const dims& /*first*/) {
    if (part.rank() >= rank) return part;
    return with_new_axes(
        part, come_first ? axis_set::all(rank - part.rank()) : ~axis_set::all(part.rank()), rank);
  };
  return joining<decltype(raise)>{name, axis, raise};
}

template <class T>
int first_rank(std::initializer_list<handle<T>> all) {
  return all.size() == 0 ? 0 : shape_of(*all.begin()).size();
}

template <class E>
int first_rank(const std::vector<E>& all) {
  return all.empty() ? 0 : all.front().ndim();
}

template <class... Es>
int first_rank(const part_list<Es...>& all) {
  return std::get<0>(all.operands).ndim();
}

template <class T>
auto each_flat(std::initializer_list<handle<T>> all) {
  std::vector<device_view<const T>> flat;
  for (const handle<T>& part : all)
    flat.push_back(gpuarray::ravel(device_view<const T>(region_of(part))));
  return flat;
}

template <class E>
auto each_flat(const std::vector<E>& all) {
  std::vector<device_view<const value_t<E>>> flat;
  flat.reserve(all.size());
  for (const E& part : all) flat.emplace_back(gpuarray::ravel(part));
  return flat;
}

template <class... Es>
auto each_flat(const part_list<Es...>& all) {
  return std::apply([](const auto&... part) { return gpuarray::parts(gpuarray::ravel(part)...); },
                    all.operands);
}

template <class Parts>
concept joinable = requires(const Parts& all) { detail::first_rank(all); };

}  // namespace detail

namespace since_0_2 {

// Each takes braces, a std::vector or `parts`, as `concatenate` does.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUARRAY_JOIN_BY(name, ...)                                                  \
  template <detail::joinable Parts>                                                  \
  [[nodiscard]] auto name(const Parts& all) {                                        \
    return __VA_ARGS__;                                                              \
  }                                                                                  \
  template <class T>                                                                 \
  [[nodiscard]] device_array<T> name(std::initializer_list<detail::handle<T>> all) { \
    return __VA_ARGS__;                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
GPUARRAY_JOIN_BY(vstack, detail::joining_at_rank("vstack", 0, 2, true)(all))
GPUARRAY_JOIN_BY(hstack, detail::joining_at_rank("hstack", detail::first_rank(all) > 1 ? 1 : 0, 1, true)(all))
GPUARRAY_JOIN_BY(column_stack, detail::joining_at_rank("column_stack", 1, 2, false)(all))
GPUARRAY_JOIN_BY(append, detail::joining_at_rank("append", 0, 0, true)(detail::each_flat(all)))
// clang-format on

#undef GPUARRAY_JOIN_BY

template <detail::joinable Parts>
[[nodiscard]] auto append(const Parts& all, std::int64_t axis) {
  return detail::joining_at_rank("append", axis, 0, true)(all);
}

template <class T>
[[nodiscard]] device_array<T> append(std::initializer_list<detail::handle<T>> all,
                                     std::int64_t axis) {
  return detail::joining_at_rank("append", axis, 0, true)(all);
}

/// NumPy's own spelling. With no axis, both are flattened.
template <operand A, operand B, detail::integer... Axis>
  requires(sizeof...(Axis) <= 1)
[[nodiscard]] auto append(const A& a, const B& values, Axis... axis) {
  return since_0_2::append(since_0_2::parts(a, values), axis...);
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
