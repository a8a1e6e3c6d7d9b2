#pragma once

#include <cstdint>

#include <gpuarray/backend/cpu/elementwise.hpp>
#include <gpuarray/backend/cpu/reduce.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Runs each reduction over a row and then the whole formula, while the row is in the cache.
template <class... Outputs, class Formula>
void run_fused_rows(const queue& on, const Formula& unfilled, const fused_rows_plan& plan) {
  submit(on, [=] {
    using writer_type = tile_writer<Formula, Outputs...>;
    loop_nest output_row = plan.row;
    output_row.extents[0] = plan.output_cols;
    const tiling tiles(plan.row);
    const tiling output_tiles(output_row);

    const auto run_row = [&](writer_type& writer, const cursor<writer_type::operands>& home) {
      Formula formula = unfilled;
      compute_reductions(formula, [&](const auto& reduction, auto first) {
        tile_reader<typename decltype(reduction.operand)::inputs> reader(sizeof...(Outputs) +
                                                                         first);
        return merge_pairwise(reduction.reducer, 0, tiles.count(), [&](std::int64_t index) {
          const tile part = tiles[index];
          return reduce_tile(reduction.reducer, part.size(), part.col,
                             [operand = reduction.operand, inputs = reader.read(part, home)](
                                 int i) { return evaluate(operand, inputs, i); });
        });
      });
      for (std::int64_t i = 0; i < output_tiles.count(); ++i) {
        writer.write(formula, output_tiles[i], home);
      }
    };
    parallel_for(plan.rows.size(), plan.rows.size() * plan.row.size(),
                 [&](std::int64_t begin, std::int64_t end) {
                   writer_type writer;
                   for (std::int64_t row = begin; row < end; ++row) {
                     run_row(writer, cursor<writer_type::operands>{}.moved(plan.rows, row));
                   }
                 });
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
