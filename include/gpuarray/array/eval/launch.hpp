#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <vector>

#include <gpuarray/array/eval/lowering.hpp>
#include <gpuarray/plan/elementwise.hpp>
#include <gpuarray/runtime/operation.hpp>
#include <gpuarray/support/callback.hpp>

// From a formula and its regions to elementwise kernels.
namespace GPUARRAY_NAMESPACE::detail {

/// The operands of one launch, in the order of its loop nests.
struct launch_operands {
  use_list uses;

  launch_operands(std::initializer_list<use> outputs_then_inputs) : uses(outputs_then_inputs) {}

  [[gnu::noinline]] launch_operands(const region* const* outputs, std::size_t output_count,
                                    const region_list& inputs) {
    for (std::size_t k = 0; k < output_count; ++k) uses.push_back(writing(*outputs[k]));
    for (const region* input : inputs) uses.push_back(reading(*input));
  }

  [[nodiscard]] std::vector<strided_operand> over(const dims& shape) const {
    std::vector<strided_operand> strided;
    strided.reserve(uses.size());
    for (const use& each : uses) strided.push_back(strided_over(shape, *each.elements));
    return strided;
  }
};

/// Not a template, so that a file compiles it once for all its expressions.
[[gnu::noinline]] inline void launch_pieces(
    const char* name, const launch_operands& operands, bool may_transpose,
    callback<void(const backend::queue& on, const loop_nest& piece, bool transposed)> run) {
  const dims& shape = operands.uses.front().elements->shape;
  const loop_nest nest = plan_elementwise(shape, operands.over(shape));
  const auto transposed = may_transpose ? plan_transposed(nest) : std::nullopt;
  operation work(name, shape, operands.uses);
  for_each_piece(
      transposed ? *transposed : nest, narrow::indices_and_offsets,
      [&](const loop_nest& piece) { run(work.launch(), piece, transposed.has_value()); });
}

/// Runs `formula` at each element of the outputs. Only `MayTranspose` compiles the second kernel.
template <bool MayTranspose, class... Outputs, class Formula>
void launch_elementwise(const char* name, const Formula& formula, const launch_operands& operands) {
  const auto run = [&](const backend::queue& on, const loop_nest& piece,
                       [[maybe_unused]] bool transposed) {
    if constexpr (MayTranspose) {
      if (transposed) return backend::run_transposed<Outputs...>(on, formula, piece);
    }
    backend::run_elementwise<Outputs...>(on, formula, piece);
  };
  launch_pieces(name, operands, MayTranspose, run);
}

/// Copies bits, so that all types of one size share a kernel.
template <class T, bool MayTranspose = false>
void copy_elements(const region& to, const region& from) {
  using bits = unsigned_of<sizeof(T)>;
  launch_elementwise<MayTranspose, bits>("copy", call<to_outputs<bits>, input<bits>>{},
                                         {writing(to), reading(from)});
}

}  // namespace GPUARRAY_NAMESPACE::detail
