#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/array/expr/lazy.hpp>
#include <gpuarray/formula/routes.hpp>

// Moves that fold any number of axes: reshaping, padding, tiling, and rolling along several.
namespace GPUARRAY_NAMESPACE::detail {

/// One axis of a source, whose place `extent` coordinates take.
struct folded_axis {
  std::int64_t extent;
  folding fold = folding::none;
  std::int64_t period = 1;
  std::int64_t shift = 0;
};

struct remapping {
  const char* name;
  dims shape;  ///< of the result, which has as many elements as the folded axes
  small_vector<folded_axis, max_rank> axes;
  std::int64_t first_position = 0;
  std::uint64_t fill = 0;

  /// No axis of `source` is folded yet.
  remapping(const char* operation, const dims& result, const dims& source)
      : name(operation), shape(result) {
    for (const std::int64_t extent : source) axes.push_back({extent});
  }

  [[gnu::noinline]] layout operator()(const layout& leaf, fetch_plan<unravelling>& plan) const {
    auto& [folded, rank] = plan.route;
    plan.fill = fill;
    for (int k = static_cast<int>(axes.size()) - 1, own = leaf.rank() - 1; k >= 0; --k, --own) {
      const std::int64_t stride = own >= 0 ? leaf.strides[own] : 0;
      const auto [extent, given, period, shift] = axes[k];
      const folding fold = stride == 0 && given != folding::bounded ? folding::none : given;
      if (fold == folding::none && rank > 0 && folded[rank - 1].fold == folding::none &&
          stride == folded[rank - 1].stride * folded[rank - 1].extent) {
        folded[rank - 1].extent *= extent;
      } else if (fold != folding::none || extent != 1) {
        folded[rank++] = {max_of<std::int64_t>(extent, 1), period, shift, stride, {}, {}, fold};
      }
    }
    for (int k = 0; k < rank; ++k) {
      folded[k].extent = max_of<std::int64_t>(folded[k].extent, 1);
      prepare_division(folded[k], 0, folded[k].extent);
      if (folded[k].fold >= folding::divided) prepare_division(folded[k], 1, folded[k].period);
    }
    return {shape, layout::row_major(shape).strides, first_position};
  }

 private:
  static void prepare_division(unravelling::axis& of, int which, std::int64_t divisor) {
    int exponent = 31;
    while (exponent < 62 && std::int64_t{1} << (exponent - 31) < divisor) ++exponent;
    of.exponents[which] = static_cast<std::uint8_t>(exponent);
    of.multipliers[which] =
        static_cast<std::uint32_t>(((std::int64_t{1} << exponent) - 1) / divisor + 1);
  }
};

template <class E>
auto remapped(const E& e, const remapping& how) {
  node model(how.name, how.shape);
  return detail::as_expression<value_t<E>, true>(
      detail::fetched<unravelling>(model, detail::as_elementwise(term_of(e)), how));
}

/// A marked `e` in another shape of the same size.
template <class E>
auto reshaped_lazily(const char* name, const E& e, const dims& shape) {
  if constexpr (std::is_same_v<typename E::term_type,
                               term<input<stored_t<value_t<E>>>, direct_wiring<from_array>>>) {
    return detail::make_arranged(e,
                                 [&](const layout& /*all*/) { return layout::row_major(shape); });
  } else {
    return detail::remapped(e, {name, shape, e.shape()});
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
