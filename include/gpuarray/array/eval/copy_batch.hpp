#pragma once

#include <cstddef>
#include <type_traits>

#include <gpuarray/array/eval/launch.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Copies that share launches. They have one element size, and none writes what another touches.
class copy_batch {
 public:
  /// The regions that `add` has been given, or larger ones around them.
  use_list uses;

  [[gnu::cold]] GPUARRAY_PREBUILT void add(const region& to, const region& from) {
    const dims& shape = to.shape;
    for_each_piece(plan_elementwise(shape, {strided_over(shape, to), strided_over(shape, from)}),
                   narrow::indices_and_offsets,
                   [&](const loop_nest& piece) { nests_.push_back(piece); });
  }

  [[nodiscard]] std::size_t size() const { return nests_.size(); }

  /// `Most` at a time. It copies bits, so that all types of one size share a kernel.
  template <class T, int Most = tuning::few_copies>
  [[gnu::cold]] static void run(const copy_batch& batch, const char* name) {
    operation work(name, batch.uses.front().elements->shape, batch.uses);
    for (std::size_t done = 0; done < batch.size(); done += Most) {
      backend::run_copies<bits_t<T>>(work.launch(), &batch.nests_[done],
                                     min_of<std::size_t>(batch.size() - done, Most),
                                     std::integral_constant<int, Most>{});
    }
  }

 private:
  small_vector<loop_nest, 2> nests_;
};

/// `copy_batch::run` for some type. Under --expt-relaxed-constexpr, nvcc would look for a pointer
/// to a member in device code.
using batch_copier = void (*)(const copy_batch& batch, const char* name);

[[gnu::cold]] GPUARRAY_PREBUILT void copy_by(batch_copier copy, const region& to,
                                             const region& from) {
  copy_batch one;
  one.add(to, from);
  one.uses = {writing(to), reading(from)};
  copy(one, "copy");
}

}  // namespace GPUARRAY_NAMESPACE::detail
