#pragma once

#include <cstddef>
#include <cstdint>

#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/backend/cuda/kernels/indexer.hpp>
#include <gpuarray/backend/cuda/kernels/operand_access.hpp>
#include <gpuarray/plan/loop_nest.hpp>

// Turns loop nests into what kernels take: packings, operands and indexers.
namespace GPUARRAY_NAMESPACE::detail::backend {

inline divider make_divider(std::int64_t divisor) {
  if (divisor <= 1) return {1, 1, 0};
  const int shift = shift_to_cover(divisor);
  const auto excess = static_cast<std::uint64_t>((std::int64_t{1} << shift) - divisor);
  return {static_cast<std::uint32_t>(divisor),
          static_cast<std::uint32_t>((excess << 32) / divisor + 1),
          static_cast<std::uint32_t>(shift)};
}

/// Whether every step of `operand`, but those along `pack_axis`, keeps its packs aligned.
inline bool keeps_alignment(const strided_operand& operand, int width, int pack_axis = -1) {
  std::int64_t misaligned = operand.origin & (width * operand.itemsize - 1);
  for (int axis = 0; axis < operand.strides.size(); ++axis) {
    if (axis != pack_axis) misaligned |= operand.strides[axis] & (width - 1);
  }
  return misaligned == 0;
}

/// A repeated element, or a position, suits a pack of any kind.
enum class pack_load : std::uint8_t { wide, any, elements };

/// The best way to take packs of `operand` along `axis`. A fetch loads single elements.
inline pack_load best_load(const strided_operand& operand, int width, int axis = 0) {
  if (operand.is_fetched) return pack_load::elements;
  if (operand.strides[axis] == 0 || operand.is_position) return pack_load::any;
  const bool wide = operand.strides[axis] == 1 && keeps_alignment(operand, width, axis);
  return wide ? pack_load::wide : pack_load::elements;
}

/// The same along the first axis of `inner`, which runs inside the loops of `outer`.
inline pack_load best_load(const strided_operand& inner, const strided_operand& outer, int width) {
  const pack_load best = best_load(inner, width);
  return best == pack_load::wide && !keeps_alignment(outer, width) ? pack_load::elements : best;
}

/// If `interleaved`, up to `threads` neighbouring threads interleave their packs.
inline packing make_packing(std::int64_t cols, int width, bool interleaved = false,
                            int threads = 1) {
  const int gap_shift = interleaved ? shift_to_cover(ceil_div(cols, width), threads) : 0;
  return {static_cast<int>(cols), width, gap_shift};
}

/// Moves the packs of a long, interleaved row so that warps start on whole sectors of `output`. A
/// sector that two warps share is read from memory before it is written.
inline packing aligned_with(const strided_operand& output, int axis, packing row) {
  if (row.gap() < warp_size || row.cols < tuning::lead_least_cols) return row;
  const std::int64_t first = output.origin / output.itemsize;
  for (int lead = 0; lead < warp_size; ++lead) {
    if ((first - lead * output.strides[axis]) % warp_size != 0) continue;
    row.lead = lead;
    break;
  }
  return row;
}

inline std::int64_t packs_in(const packing& row) {
  return ceil_div(std::int64_t{row.cols} + row.lead, std::int64_t{row.width} << row.gap_shift)
         << row.gap_shift;
}

/// For packs of `operand` along `axis`. `moved` is what enclosing loops add to its origin.
inline operand_access make_access(const strided_operand& operand, int axis, pack_load best,
                                  const packing& row, std::intptr_t moved = 0) {
  const std::int64_t step = operand.strides[axis] * row.gap();
  const auto full_if = [&](bool possible) { return possible ? row.width : INT32_MAX; };
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a position input has an offset for an address
  return {reinterpret_cast<char*>(operand.origin + moved), step * operand.itemsize,
          full_if(best == pack_load::wide && row.gap_shift == 0), full_if(step == warp_size)};
}

template <class Offset, int N>
void copy_strides(Offset (&strides)[N], const loop_nest& nest, int axis, std::int64_t scale = 1) {
  for (int k = 0; k < N; ++k) {
    strides[k] = static_cast<Offset>(nest.operands[k].strides[axis] * scale);
  }
}

/// Describes the loops of `nest` from `first_axis` on, of which `row` packs the first.
template <int N, class Offset>
void fill_indexer(indexer<N, Offset>& to, const loop_nest& nest, const packing& row,
                  int first_axis = 0) {
  to.row = row;
  to.rank = nest.rank() - first_axis;
  std::int64_t packs = packs_in(row);
  for (int axis = 0; axis < to.rank; ++axis) {
    const std::int64_t extent = axis == 0 ? packs : nest.extents[first_axis + axis];
    if (axis > 0) packs *= extent;
    if (axis + 1 < to.rank) to.extents[axis] = make_divider(extent);
    copy_strides(to.strides[axis], nest, first_axis + axis);
  }
  to.packs = static_cast<std::uint32_t>(packs);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
