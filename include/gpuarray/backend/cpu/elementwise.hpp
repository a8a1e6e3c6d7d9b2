#pragma once

#include <cstdint>

#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/backend/cpu/program.hpp>
#include <gpuarray/backend/cpu/stream.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Whether most operands are slices, whose rows a tile of several would have to copy together.
inline bool has_separate_rows(const loop_nest& nest) {
  if (nest.rank() < 2 || nest.extents[0] < tuning::cpu_own_tile_cols) return false;
  std::size_t sliced = 0;
  for (const strided_operand& each : nest.operands) {
    if (magnitude(each.strides[0]) > 1) return false;
    sliced += each.strides[1] != 0 && each.strides[1] != nest.extents[0] ? 1 : 0;
  }
  return 2 * sliced > nest.operands.size();
}

template <class... Outputs, class Formula>
void write_tiles(const Formula& formula, const tiling& tiles, std::int64_t begin,
                 std::int64_t end) {
  reader_for<Formula> reader;
  for (std::int64_t i = begin; i < end; ++i) {
    const tile part = tiles.at(i);
    write_tile<false, Outputs...>(formula, part, reader.read(part, sizeof...(Outputs)));
  }
}

template <class... Outputs, class... Kinds>
void write_tiles(const program<Kinds...>& parts, const tiling& tiles, std::int64_t begin,
                 std::int64_t end) {
  tile_machine machine(parts, codes_of<false, Outputs...>(parts), tiles.nest());
  for (std::int64_t i = begin; i < end; ++i) machine.write(tiles.at(i));
}

template <class... Outputs, class Formula>
void run_elementwise(const queue& on, const Formula& formula, const loop_nest& nest,
                     std::int64_t tile_cols = tuning::cpu_tile_elements) {
  submit(on, [formula, nest, tile_cols] {
    const tiling tiles(nest, tile_cols, !has_separate_rows(nest));
    parallel_for(tiles.count(), nest.size(), [&](std::int64_t begin, std::int64_t end) {
      write_tiles<Outputs...>(formula, tiles, begin, end);
    });
  });
}

template <class Formula>
inline constexpr bool heeds_alarm = true;

/// The work that may set `alarm` has run by now.
template <class... Outputs, class Formula>
void run_unless_alarmed(const queue& on, const Formula& formula, const loop_nest& nest,
                        const int* alarm) {
  if (alarm == nullptr || *alarm == 0) run_elementwise<Outputs...>(on, formula, nest);
}

/// Runs a nest from `plan_transposed`, in narrow tiles if the second axis can fill them.
template <class... Outputs, class Formula>
void run_transposed(const queue& on, const Formula& formula, const loop_nest& nest) {
  const std::int64_t filling = tuning::cpu_tile_elements / nest.extents[1];
  const std::int64_t least = tuning::cpu_transposed_tile_cols;
  run_elementwise<Outputs...>(on, formula, nest, max_of(filling, least));
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
