#pragma once

#include <cstdint>

#include <gpuarray/backend/cpu/evaluate.hpp>
#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/backend/cpu/stream.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class... Outputs, class Formula>
void run_elementwise(const queue& on, const Formula& root, const loop_nest& nest,
                     std::int64_t tile_cols = tuning::cpu_tile_elements) {
  submit(on, [formula = unrounded(root), nest, tile_cols] {
    const tiling tiles(nest, tile_cols);
    parallel_for(tiles.count(), nest.size(), [&](std::int64_t begin, std::int64_t end) {
      writer_for<decltype(formula), Outputs...> writer;
      for (std::int64_t i = begin; i < end; ++i) writer.write(formula, tiles.at(i));
    });
  });
}

/// Runs a nest from `plan_transposed`, in narrow tiles if the second axis can fill them.
template <class... Outputs, class Formula>
void run_transposed(const queue& on, const Formula& formula, const loop_nest& nest) {
  const std::int64_t filling = tuning::cpu_tile_elements / nest.extents[1];
  const std::int64_t least = tuning::cpu_transposed_tile_cols;
  run_elementwise<Outputs...>(on, formula, nest, max_of(filling, least));
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
