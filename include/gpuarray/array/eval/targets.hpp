#pragma once

#include <cstddef>
#include <optional>

#include <gpuarray/array/eval/launch.hpp>

namespace GPUARRAY_NAMESPACE::detail {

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
