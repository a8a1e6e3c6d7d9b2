#pragma once

#include <initializer_list>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <gpuarray/base/plans.hpp>
#include <gpuarray/expr/lowering.hpp>
#include <gpuarray/runtime/operation.hpp>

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

/// `may_overlap`, or the finer `conflicts_elementwise`.
using conflict_test = bool (*)(const footprint& target, const footprint& source);

/// Where a launch writes: into the targets, or, for one that conflicts with an input, into a
/// stand-in that `commit` copies over. So an assignment acts as if its right side came first.
template <class... Outputs>
class safe_targets {
 public:
  static constexpr std::size_t count = sizeof...(Outputs);

  [[gnu::noinline]] safe_targets(const region* const* targets, const region_list& inputs,
                                 conflict_test conflicts)
      : targets_(targets), inputs_(inputs) {
    for (std::size_t k = 0; k < count; ++k) {
      written_[k] = targets[k];
      for (const region* input : inputs) {
        if (input->base == nullptr || !conflicts(*targets[k], *input)) continue;
        written_[k] =
            &stand_ins_[k].emplace(allocate(dense_like(*targets[k]), targets[k]->itemsize));
        break;
      }
    }
  }
  safe_targets(const safe_targets&) = delete;
  safe_targets& operator=(const safe_targets&) = delete;
  [[gnu::noinline]] ~safe_targets() = default;

  const region& operator[](std::size_t k) const { return *written_[k]; }
  [[nodiscard]] launch_operands operands() const { return {written_, count, inputs_}; }

  [[gnu::noinline]] void commit() const {
    std::size_t k = 0;
    ((stand_ins_[k] ? copy_elements<Outputs>(*targets_[k], *written_[k]) : void(), ++k), ...);
  }

 private:
  const region* const* targets_;
  const region_list& inputs_;
  const region* written_[count];
  std::optional<region> stand_ins_[count];
};

}  // namespace GPUARRAY_NAMESPACE::detail
