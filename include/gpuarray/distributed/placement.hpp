#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include <gpuarray/distributed/mpi_group.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Which GPU a rank uses. It is dealt one only once, and never in place of the user's choice.
class placement {
 public:
  /// Every rank of `node` calls it. `current` is the calling thread's device, among `count`.
  int choose(const mpi_group& node, std::optional<int> named, int current, int count) {
    // Threads start on device 0, so only another rank's choice shows that 0 was chosen too.
    const auto chose = node.gather("communicator", device_ == none && current != 0 ? 1 : 0);
    if (named) {
      device_ = *named;
    } else if (current != 0 || thread_ == syscall(SYS_gettid)) {
      device_ = current;
    } else if (device_ == none) {
      device_ = std::count(chose.begin(), chose.end(), 1) > 0 ? 0 : node.rank() % count;
    }
    thread_ = syscall(SYS_gettid);
    return device_;
  }

 private:
  static constexpr int none = -1;

  std::atomic<int> device_{none};
  std::atomic<long> thread_{0};  // on which `device_` was made current
};

GPUARRAY_SHARED inline placement& this_rank() {
  static placement instance;
  return instance;
}

}  // namespace GPUARRAY_NAMESPACE::detail
