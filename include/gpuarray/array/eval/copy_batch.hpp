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
  [[gnu::cold]] void run(const char* name) const {
    operation work(name, uses.front().elements->shape, uses);
    for (std::size_t done = 0; done < size(); done += Most) {
      backend::run_copies<bits_t<T>>(work.launch(), &nests_[done],
                                     min_of<std::size_t>(size() - done, Most),
                                     std::integral_constant<int, Most>{});
    }
  }

 private:
  small_vector<loop_nest, 2> nests_;
};

/// `copy_batch::run` for some type.
using batch_copier = void (copy_batch::*)(const char* name) const;

[[gnu::cold]] GPUARRAY_PREBUILT void copy_by(batch_copier copy, const region& to,
                                             const region& from) {
  copy_batch one;
  one.add(to, from);
  one.uses = {writing(to), reading(from)};
  (one.*copy)("copy");
}

}  // namespace GPUARRAY_NAMESPACE::detail
