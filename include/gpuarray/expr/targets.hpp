#pragma once

#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <gpuarray/base/plans.hpp>
#include <gpuarray/expr/lowering.hpp>
#include <gpuarray/runtime/operation.hpp>

namespace GPUARRAY_NAMESPACE::detail {

using region_list = std::vector<const region*>;

/// The operands of one launch, in the order of its loop nests.
struct launch_operands {
  std::vector<use> uses;

  explicit launch_operands(std::vector<use> outputs_then_inputs)
      : uses(std::move(outputs_then_inputs)) {}

  launch_operands(const region* const* outputs, std::size_t output_count,
                  const region_list& inputs) {
    uses.reserve(output_count + inputs.size());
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

/// Runs `formula` at each element of the outputs. Only `MayTranspose` compiles the second kernel.
template <bool MayTranspose, class... Outputs, class Formula>
void launch_elementwise(const char* name, const Formula& formula, launch_operands operands) {
  const dims& shape = operands.uses.front().elements->shape;
  const loop_nest nest = plan_elementwise(shape, operands.walks_over(shape));
  operation work(name, shape, std::move(operands.uses));
  if constexpr (MayTranspose) {
    if (const auto transposed = plan_transposed(nest)) {
      return for_each_piece(*transposed, narrow::indices_and_offsets, [&](const loop_nest& piece) {
        backend::run_transposed<Outputs...>(work.launch(), formula, piece);
      });
    }
  }
  for_each_piece(nest, narrow::indices_and_offsets, [&](const loop_nest& piece) {
    backend::run_elementwise<Outputs...>(work.launch(), formula, piece);
  });
}

/// Copies bits, so that all types of one size share a kernel.
template <class T, bool MayTranspose = false>
void copy_elements(const region& to, const region& from) {
  using bits = unsigned_of<sizeof(T)>;
  launch_elementwise<MayTranspose, bits>("copy", call<to_outputs<bits>, input<bits>>{},
                                         launch_operands({writing(to), reading(from)}));
}

/// `may_overlap`, or the finer `conflicts_elementwise`.
using conflict_test = bool (*)(const footprint& target, const footprint& source);

/// Where a launch writes: into the targets, or, for one that conflicts with an input, into a
/// stand-in that `commit` copies over. So an assignment acts as if its right side came first.
template <class... Outputs>
class safe_targets {
 public:
  static constexpr std::size_t count = sizeof...(Outputs);

  safe_targets(const region* const* targets, const region_list& inputs, conflict_test conflicts)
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
  ~safe_targets() = default;

  const region& operator[](std::size_t k) const { return *written_[k]; }
  [[nodiscard]] launch_operands operands() const { return {written_, count, inputs_}; }

  void commit() const {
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
