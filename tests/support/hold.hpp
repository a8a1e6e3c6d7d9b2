// Makes a race between CUDA streams happen every time:
//
//   with_holds([](hold& held) {
//     held.block(stream);
//     ...  // work that would go wrong if it overtook the stream
//     CHECK(held.release());
//   });
#pragma once

#include <cuda_runtime_api.h>
#include <doctest/doctest.h>

#include <atomic>
#include <chrono>
#include <thread>

#include <gpuarray/core.hpp>

namespace support {

class hold {
 public:
  explicit hold(bool for_real) : released_(!for_real) {}
  hold(const hold&) = delete;
  hold& operator=(const hold&) = delete;

  ~hold() {
    released_ = true;
    cudaDeviceSynchronize();
  }

  // Nothing queued on the stream from now on starts before `release`.
  void block(cudaStream_t stream) {
    REQUIRE(cudaLaunchHostFunc(stream, wait, this) == cudaSuccess);
  }
  void block(const gpuarray::stream& stream) { block(stream.native()); }

  [[nodiscard]] bool is_released() const { return released_; }

  // First lets other streams run ahead. False if a call has waited for the held stream meanwhile.
  bool release() {
    if (!released_) std::this_thread::sleep_for(std::chrono::milliseconds(30));
    released_ = true;
    return !timed_out_;
  }

 private:
  static void wait(void* self) {
    hold& held = *static_cast<hold*>(self);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    while (!held.released_ && !held.timed_out_) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      held.timed_out_ = std::chrono::steady_clock::now() > deadline;
    }
  }

  std::atomic<bool> released_;
  std::atomic<bool> timed_out_{false};
};

// The first run holds nothing. It loads the kernels, since loading one may wait for the device.
template <class Scenario>
void with_holds(Scenario scenario) {
  for (const bool for_real : {false, true}) {
    INFO("held: ", for_real);
    hold held(for_real);
    scenario(held);
  }
}

}  // namespace support
