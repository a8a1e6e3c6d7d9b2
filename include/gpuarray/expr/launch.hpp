#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <vector>

#include <gpuarray/base/plans.hpp>
#include <gpuarray/expr/lowering.hpp>
#include <gpuarray/runtime/operation.hpp>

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

  [[nodiscard]] std::vector<walk> walks_over(const dims& shape) const {
    std::vector<walk> walks;
    walks.reserve(uses.size());
    for (const use& each : uses) walks.push_back(walk_over(shape, *each.elements));
    return walks;
  }
};

/// Runs a formula, whose type it knows, over one piece of a nest.
using piece_runner = void (*)(const backend::queue& on, const void* formula,
                              const loop_nest& piece);

template <bool Transposed, class Formula, class... Outputs>
void run_piece(const backend::queue& on, const void* formula, const loop_nest& piece) {
  if constexpr (Transposed) {
    backend::run_transposed<Outputs...>(on, *static_cast<const Formula*>(formula), piece);
  } else {
    backend::run_elementwise<Outputs...>(on, *static_cast<const Formula*>(formula), piece);
  }
}

/// Not a template, so that a file compiles it once for all its expressions. `patches` may be null.
[[gnu::noinline]] inline void launch_pieces(const char* name, const void* formula,
                                            const launch_operands& operands, piece_runner rows,
                                            piece_runner patches) {
  const dims& shape = operands.uses.front().elements->shape;
  const loop_nest nest = plan_elementwise(shape, operands.walks_over(shape));
  const auto transposed = patches != nullptr ? plan_transposed(nest) : std::nullopt;
  const piece_runner run = transposed ? patches : rows;
  operation work(name, shape, operands.uses);
  for_each_piece(transposed ? *transposed : nest, narrow::indices_and_offsets,
                 [&](const loop_nest& piece) { run(work.launch(), formula, piece); });
}

/// Runs `formula` at each element of the outputs. Only `MayTranspose` compiles the second kernel.
template <bool MayTranspose, class... Outputs, class Formula>
void launch_elementwise(const char* name, const Formula& formula, const launch_operands& operands) {
  launch_pieces(name, &formula, operands, run_piece<false, Formula, Outputs...>,
                MayTranspose ? run_piece<MayTranspose, Formula, Outputs...> : nullptr);
}

/// Copies bits, so that all types of one size share a kernel.
template <class T, bool MayTranspose = false>
void copy_elements(const region& to, const region& from) {
  using bits = unsigned_of<sizeof(T)>;
  launch_elementwise<MayTranspose, bits>("copy", call<to_outputs<bits>, input<bits>>{},
                                         {writing(to), reading(from)});
}

}  // namespace GPUARRAY_NAMESPACE::detail
