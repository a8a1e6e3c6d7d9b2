#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <gpuarray/array/eval/copy_batch.hpp>
#include <gpuarray/runtime/memory/transfer.hpp>

// An assignment acts as if its right side came first. Where the two sides conflict, one is copied.
namespace GPUARRAY_NAMESPACE::detail {

/// `may_overlap`, or the finer `conflicts_elementwise`.
using conflict_test = bool (*)(const footprint& target, const footprint& source);

/// The inputs of a launch, of which some may give way to copies.
class safe_inputs {
 public:
  safe_inputs(const region_list& inputs, conflict_test conflicts)
      : inputs_(&inputs), conflicts_(conflicts) {}
  safe_inputs(const safe_inputs&) = delete;
  safe_inputs& operator=(const safe_inputs&) = delete;
  [[gnu::noinline]] ~safe_inputs() = default;

  [[nodiscard]] const region_list& list() const { return *inputs_; }

  /// Copies those that conflict with `target`, unless that takes `limit` bytes or more. `copy` is
  /// for elements of the target's size.
  GPUARRAY_PREBUILT bool protect_from(const region& target, std::int64_t limit, batch_copier copy) {
    region_list exposed;
    for (const region* input : *inputs_) {
      if (input->base == nullptr || !conflicts_(target, *input)) continue;
      bool is_new = true;
      for (const region* known : exposed) is_new = is_new && !(*known == *input);
      if (!is_new) continue;
      exposed.push_back(input);
      limit -= to_copy(*input, target).nbytes();
      if (limit <= 0) return false;
    }
    if (!exposed.empty()) replace_all(exposed, target, copy);
    return true;
  }

 private:
  /// The part of `input` to copy, without repeats. A fetch has its strides built in, and another
  /// element size has no kernel, so for those it is all the bytes that they span.
  [[gnu::cold]] static region to_copy(region input, const region& target) {
    if (input.is_fetched || input.itemsize != target.itemsize) {
      const byte_range span = input.range();
      return {{{span.end - span.begin, 1, span.begin - input.address()}, input.data(), 1, true},
              input.memory};
    }
    for (int axis = 0; axis < input.rank(); ++axis) {
      if (input.strides[axis] == 0) input.shape[axis] = 1;
    }
    return input;
  }

  [[gnu::cold]] void replace_all(const region_list& exposed, const region& target,
                                 batch_copier copy) {
    if (inputs_ != &own_) {
      own_ = *inputs_;
      inputs_ = &own_;
      copies_ = small_vector<region, 1>(own_.size());
    }
    copy_batch batch;
    for (const region* input : exposed) {
      const region from = to_copy(*input, target);
      const region made = allocate(dense_like(from), from.itemsize);
      const layout same = from.is_fetched
                              ? layout{input->shape, input->strides, -from.offset / input->itemsize}
                              : layout{input->shape, made.strides_over(input->shape)};
      const region& stand_in =
          replace(*input, {{same, made.base, input->itemsize, input->is_fetched}, made.memory});
      if (from.is_fetched) {
        copy_contiguous(made, from);
      } else {
        batch.add(made, from);
        batch.uses.push_back(writing(stand_in));
        batch.uses.push_back(reading(*input));
      }
    }
    if (batch.size() > 0) copy(batch, "copy");
  }

  /// Every mention of `input` gives way to `by`, and the result is where that is kept.
  const region& replace(const region& input, const region& by) {
    std::size_t kept = 0;
    for (std::size_t k = 0; k < own_.size(); ++k) {
      if (*own_[k] == input) own_[k] = &(copies_[kept = k] = by);
    }
    return copies_[kept];
  }

  const region_list* inputs_;
  conflict_test conflicts_;
  region_list own_;
  small_vector<region, 1> copies_;  // one for each input, so that none moves
};

/// Where a launch writes: into the targets, or, for one that is no larger than the inputs that it
/// conflicts with, into a stand-in that `commit` copies over.
template <class... Outputs>
class safe_targets {
 public:
  static constexpr std::size_t count = sizeof...(Outputs);

  [[gnu::noinline]] safe_targets(const region* const* targets, const region_list& inputs,
                                 conflict_test conflicts)
      : targets_(targets), inputs_(inputs, conflicts) {
    for (std::size_t k = 0; k < count; ++k) {
      const region& target = *targets[k];
      written_[k] = inputs_.protect_from(target, target.nbytes(), copiers[k])
                        ? &target
                        : &stand_ins_[k].emplace(allocate(dense_like(target), target.itemsize));
    }
  }
  safe_targets(const safe_targets&) = delete;
  safe_targets& operator=(const safe_targets&) = delete;
  [[gnu::noinline]] ~safe_targets() = default;

  [[nodiscard]] launch_operands operands() const { return {written_, count, inputs_.list()}; }

  [[gnu::noinline]] void commit() const {
    for (std::size_t k = 0; k < count; ++k) {
      if (stand_ins_[k]) copy_by(copiers[k], *targets_[k], *written_[k]);
    }
  }

 private:
  static constexpr batch_copier copiers[] = {&copy_batch::run<bits_t<Outputs>>...};

  const region* const* targets_;
  safe_inputs inputs_;
  const region* written_[count];
  std::optional<region> stand_ins_[count];
};

}  // namespace GPUARRAY_NAMESPACE::detail
