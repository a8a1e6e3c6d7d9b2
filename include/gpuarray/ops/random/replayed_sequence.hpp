#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include <gpuarray/functors/random/philox.hpp>
#include <gpuarray/functors/random/samples.hpp>
#include <gpuarray/runtime/memory/allocate.hpp>
#include <gpuarray/runtime/operation.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// One graph's copy of a generator's position. Each replay moves it on, and the host sets it only
/// if something else has drawn since. It is a template so that only drawing compiles its kernel.
template <class Move = move_sequence>
class replayed_sequence final : public replayed_state {
 public:
  explicit replayed_sequence(std::shared_ptr<philox_sequence> next) : next_(std::move(next)) {
    follows = next_.get();
  }

  /// The one that the graph being recorded has for `next`.
  static replayed_sequence& of(const std::shared_ptr<philox_sequence>& next) {
    auto& states = this_thread().recorder->contents.states;
    for (const auto& known : states) {
      if (known->follows == next.get()) return static_cast<replayed_sequence&>(*known);
    }
    states.push_back(std::make_shared<replayed_sequence>(next));
    return static_cast<replayed_sequence&>(*states.back());
  }

  [[nodiscard]] const region& memory() const { return memory_; }
  [[nodiscard]] sequence_source source() const { return {{0, blocks_}, place()}; }
  void advance(std::uint64_t blocks) { blocks_ += blocks; }

  void finish_recording() override { move_to(source()); }

  void before_launch(std::int64_t times) override {
    if (!is_set_ || on_device_.seed != next_->seed || on_device_.position != next_->position) {
      move_to({*next_});
    }
    next_->position += blocks_ * static_cast<std::uint64_t>(times);
    on_device_ = *next_;
    is_set_ = true;
  }

 private:
  [[nodiscard]] philox_sequence* place() const {
    return reinterpret_cast<philox_sequence*>(memory_.data());
  }

  void move_to(const sequence_source& to) const {
    operation work("random", {}, {writing(memory_)});
    backend::run_each_index(work.launch(), 1, Move{place(), to});
  }

  std::shared_ptr<philox_sequence> next_;
  region memory_ = allocate(layout::row_major(1), sizeof(philox_sequence), memory_kind::device,
                            accounting::internal, lifetime::between_launches);
  std::uint64_t blocks_ = 0;  // that one replay draws
  philox_sequence on_device_{};
  bool is_set_ = false;
};

}  // namespace GPUARRAY_NAMESPACE::detail
