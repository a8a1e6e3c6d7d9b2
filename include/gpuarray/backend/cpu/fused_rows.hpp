#pragma once

#include <cstdint>

#include <gpuarray/backend/cpu/accumulate.hpp>
#include <gpuarray/backend/cpu/evaluate.hpp>
#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/backend/cpu/stream.hpp>
#include <gpuarray/plan/fused_rows.hpp>

// A band is one row of tiles: several short rows in one tile, or one long row in several.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <class Reducer, class Value>
void reduce_band(const Reducer& reducer, const tiling& tiles, std::int64_t band,
                 tile_values<Value> values_of, row_results& results) {
  if (tiles.across() == 1) {
    const tile part = tiles.at(band);
    typename Reducer::state totals[tuning::cpu_tile_elements];
    reduce_rows(reducer, values_of(part), part, 0, totals);
    for (int row = 0; row < part.rows; ++row) results.set(row, reducer.finish(totals[row]));
  } else {
    const auto total = merge_pairwise(reducer, 0, tiles.across(), [&](std::int64_t i) {
      const tile part = tiles.at(band * tiles.across() + i);
      return reduce_values(reducer, values_of(part), part.cols, part.col);
    });
    results.set(0, reducer.finish(total));
  }
}

/// Runs each reduction over a band and then the whole formula, while the band is in the cache.
template <class... Outputs, class Formula>
void run_bands(Formula formula, const tiling& tiles, std::int64_t output_cols, std::int64_t begin,
               std::int64_t end) {
  row_results results[Formula::reductions];
  writer_for<Formula, Outputs...> writer;
  for (std::int64_t band = begin; band < end; ++band) {
    formula.template visit_reductions<0>([&]<class Reduced>(const Reduced& reduction, int first) {
      if (reduction.repeats) return;
      using operand = typename Reduced::operand_type;
      tile_evaluator<operand> evaluator;
      const auto values_of = [&](const tile& part) {
        return evaluator.values(reduction.operand, part, sizeof...(Outputs) + first, results);
      };
      reduce_band(reduction.reducer, tiles, band, tile_values<result_of<operand>>(values_of),
                  results[reduction.number]);
    });
    for (std::int64_t i = 0; i < ceil_div(output_cols, tuning::cpu_tile_elements); ++i) {
      tile part = tiles.at(band * tiles.across() + i);
      if (output_cols == 1) part.cols = 1;
      writer.write(formula, part, results);
    }
  }
}

template <class... Outputs, class Formula>
void run_fused_rows(const queue& on, const Formula& formula, const fused_rows_plan& plan) {
  submit(on, [formula, nest = join(plan.row, plan.rows), output_cols = plan.output_cols] {
    const tiling tiles(nest);
    const std::int64_t bands = tiles.count() / tiles.across();
    parallel_for(bands, nest.size(), [&](std::int64_t begin, std::int64_t end) {
      run_bands<Outputs...>(unrounded(formula), tiles, output_cols, begin, end);
    });
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
