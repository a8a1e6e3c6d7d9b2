#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <tuple>
#include <utility>
#include <vector>

#include <gpuarray/array/misuse.hpp>
#include <gpuarray/ops/algorithm.hpp>
#include <gpuarray/ops/indexing/take.hpp>

namespace GPUARRAY_NAMESPACE {

/// What `parts` gives.
template <class... Es>
struct part_list {
  std::tuple<Es...> operands;
};

namespace detail {

/// The shape of parts that are joined along `axis`.
inline dims joined_shape(const char* name, const std::vector<dims>& parts, std::int64_t axis) {
  if (parts.empty()) throw value_error(message(name, ": there is nothing to join"));
  const dims& first = parts.front();
  const int along = checked_axis(name, axis, first.size());
  const axis_set others = ~axis_set{1U << along};
  dims shape = first;
  shape[along] = 0;
  for (const dims& part : parts) {
    if (part.size() != first.size() || select(part, others) != select(first, others)) {
      throw shape_error(
          message(name, ": shapes ", first, " and ", part, " differ outside axis ", along));
    }
    if (__builtin_add_overflow(shape[along], part[along], &shape[along])) {
      throw shape_error(message(name, ": the length of axis ", along, " overflows 64 bits"));
    }
  }
  check_shape(name, shape);
  return shape;
}

/// A join. Each part first gets the axes that `arrange(layout, shape of the first part)` gives it.
template <class Arrange>
struct joining {
  const char* name;
  std::int64_t axis;
  Arrange arrange;

  template <class T>
  device_array<T> operator()(std::initializer_list<handle<T>> parts) const {
    std::vector<region> regions;
    for (const handle<T>& part : parts) regions.push_back(region_of(part));
    return copied<T>(std::move(regions));
  }

  template <operand E>
  auto operator()(const std::vector<E>& parts) const {
    std::vector<region> regions;
    regions.reserve(parts.size());
    for (const E& part : parts) regions.push_back(stored(name, part));
    return copied<value_t<E>>(std::move(regions));
  }

  template <class... Es>
  auto operator()(const part_list<Es...>& parts) const {
    const dims& first = std::get<0>(parts.operands).shape();
    const auto each = [&](const layout& own) { return arrange(own, first); };
    const auto join = [&](const auto&... part) {
      using T = promoted_t<value_t<Es>...>;
      const dims shape = joined_shape(name, {part.shape()...}, axis);
      return detail::as_expression<T, true>(from<compute_t<T>>(shape, 0, part...));
    };
    return unless_marked<Es...>(
        name, std::apply(
                  [&](const auto&... part) {
                    return join(detail::as_expression<value_t<decltype(part)>, true>(
                        detail::arranged<false>(detail::as_elementwise(term_of(part)), each))...);
                  },
                  parts.operands));
  }

 private:
  template <class T>
  [[nodiscard]] device_array<T> copied(std::vector<region> parts) const {
    std::vector<dims> shapes;
    shapes.reserve(parts.size());
    const dims first = parts.empty() ? dims{} : parts.front().shape;
    for (region& part : parts) {
      part = part.with(arrange(part, first));
      shapes.push_back(part.shape);
    }
    device_array<T> result(uninitialized{name}, joined_shape(name, shapes, axis));
    const int along = checked_axis(name, axis, result.ndim());
    copy_batch copies;
    copies.uses.push_back(writing(region_of(result)));
    std::int64_t start = 0;
    for (const region& part : parts) {
      const region to = slice_along(region_of(result), along, start, part.shape[along]);
      start += part.shape[along];
      if (part.size() == 0) continue;
      copies.uses.push_back(reading(part));
      copies.add(to, part);
    }
    if (copies.size() <= tuning::few_copies) {
      copy_batch::run<T>(copies, name);
    } else {
      copy_batch::run<T, tuning::many_copies>(copies, name);
    }
    return result;
  }

  /// The term of the parts that lie from `start` on. Each is fetched along the whole axis, and a
  /// choice keeps it where it belongs. A formula gets clamped indices, so that it only meets its
  /// own values.
  template <class T, class Part, class... Rest>
  [[nodiscard]] auto from(const dims& shape, std::int64_t start, const Part& part,
                          const Rest&... rest) const {
    const int along = checked_axis(name, axis, shape.size());
    constexpr bounds rule = is_bare<typename Part::term_type> ? bounds::bounded : bounds::clamped;
    auto own = detail::taken(name, part, coordinates<rule>(-start, shape[along]), along);
    const std::int64_t end = start + part.shape(along);
    layout past_end{shape, layout{}.strides_over(shape), -end};
    past_end.strides[along] = 1;
    if constexpr (sizeof...(Rest) == 0) {
      return term_of(own);
    } else {
      return detail::combine(make_node(name, shape), choosing<T>{}, positions(past_end),
                             std::move(own), from<T>(shape, end, rest...));
    }
  }
};

inline auto concatenating(std::int64_t axis) {
  const auto as_it_is = [](const layout& part, const dims& /*first*/) { return part; };
  return joining<decltype(as_it_is)>{"concatenate", axis, as_it_is};
}

inline auto stacking(std::int64_t axis) {
  const auto with_axis = [axis](const layout& part, const dims& first) {
    if (first.size() == max_rank) {
      throw shape_error(message("stack: shape ", first, " already has ", max_rank, " axes"));
    }
    const axis_set added{1U << checked_axis("stack", axis, first.size() + 1)};
    if (part.shape != first) {
      throw shape_error(message("stack: shapes ", first, " and ", part.shape, " differ"));
    }
    return with_new_axes(part, added, first.size() + 1);
  };
  return joining<decltype(with_axis)>{"stack", axis, with_axis};
}

}  // namespace detail

namespace since_0_2 {

/// Operands of any types, for a join. It shares the memory of arrays.
template <operand... Es>
  requires(sizeof...(Es) > 0)
[[nodiscard]] part_list<detail::held<Es>...> parts(const Es&... es) {
  return {{es...}};
}

}  // namespace since_0_2

/// Joins arrays and views of one element type along an axis that they have.
template <class T>
[[nodiscard]] device_array<T> concatenate(std::initializer_list<detail::handle<T>> all,
                                          std::int64_t axis = 0) {
  return detail::concatenating(axis)(all);
}

template <operand E>
[[nodiscard]] auto concatenate(const std::vector<E>& all, std::int64_t axis = 0) {
  return detail::concatenating(axis)(all);
}

/// The types promote. It is lazy if a part is marked.
template <class... Es>
  requires(sizeof...(Es) > 0)
[[nodiscard]] auto concatenate(const part_list<Es...>& all, std::int64_t axis = 0) {
  return detail::concatenating(axis)(all);
}

/// Joins operands of one shape along a new axis.
template <class T>
[[nodiscard]] device_array<T> stack(std::initializer_list<detail::handle<T>> all,
                                    std::int64_t axis = 0) {
  return detail::stacking(axis)(all);
}

template <operand E>
[[nodiscard]] auto stack(const std::vector<E>& all, std::int64_t axis = 0) {
  return detail::stacking(axis)(all);
}

template <class... Es>
  requires(sizeof...(Es) > 0)
[[nodiscard]] auto stack(const part_list<Es...>& all, std::int64_t axis = 0) {
  return detail::stacking(axis)(all);
}

#define GPUARRAY_ADVISE_ON_JOIN(name)                                                        \
  template <int Unused = 0>                                                                  \
  auto name(std::initializer_list<detail::any_operand> /*all*/, std::int64_t /*axis*/ = 0) { \
    GPUARRAY_ADVISE(Unused,                                                                  \
                    "braces join arrays and views of one type; for others write ga::" #name  \
                    "(ga::parts(x, y), axis)");                                              \
  }                                                                                          \
  template <int Unused = 0, class... Rest>                                                   \
  auto name(detail::any_operand /*first*/, detail::any_operand /*second*/, const Rest&...) { \
    GPUARRAY_ADVISE(Unused, "put the arrays in braces, as in ga::" #name "({x, y}, axis)");  \
  }

// NOLINTBEGIN(readability-named-parameter)
GPUARRAY_ADVISE_ON_JOIN(concatenate)
GPUARRAY_ADVISE_ON_JOIN(stack)
// NOLINTEND(readability-named-parameter)

#undef GPUARRAY_ADVISE_ON_JOIN

}  // namespace GPUARRAY_NAMESPACE
