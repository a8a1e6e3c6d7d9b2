#pragma once

#include <cstdint>

#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/backend/cpu/program.hpp>
#include <gpuarray/backend/cpu/stream.hpp>
#include <gpuarray/plan/fused_rows.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

inline void run_bands(const queue& on, const program_parts& parts, const part_code* codes,
                      const fused_rows_plan& plan) {
  submit(on, [parts, codes, nest = join(plan.row, plan.rows), output_cols = plan.output_cols] {
    const tiling tiles(nest);
    const std::int64_t bands = tiles.count() / tiles.across();
    parallel_for(bands, nest.size(), [&](std::int64_t begin, std::int64_t end) {
      tile_machine machine(parts, codes, nest, tiles.across());
      for (std::int64_t band = begin; band < end; ++band)
        machine.run_band(tiles, band, output_cols);
    });
  });
}

template <class... Outputs, class... Kinds>
void run_fused_rows(const queue& on, const program<Kinds...>& parts, const fused_rows_plan& plan) {
  run_bands(on, parts, codes_of<true, Outputs...>(parts), plan);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
