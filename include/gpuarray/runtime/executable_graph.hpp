#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include <gpuarray/runtime/operation.hpp>

// CUDA allows destroying a graph whose launches have not ended. But with driver 580, kernels that
// start early may then wait for ever, once later graphs run on other streams. So a graph stays
// until its launches are over.
namespace GPUARRAY_NAMESPACE::detail {

/// Graphs that their users have dropped, and that may still be running.
class retired_graphs {
 public:
  GPUARRAY_SHARED static retired_graphs& instance() {
    static auto* const graphs = new retired_graphs;
    return *graphs;
  }

  void add(backend::graph_handle handle, epoch_list launches) {
    {
      const std::lock_guard lock(mutex_);
      graphs_.push_back({std::move(handle), std::move(launches)});
    }
    destroy_finished();
  }

  [[nodiscard]] std::size_t size() {
    const std::lock_guard lock(mutex_);
    return graphs_.size();
  }

 private:
  struct retired {
    backend::graph_handle handle;
    epoch_list launches;
  };

  retired_graphs() {
    pools().on_trim([] { instance().destroy_finished(); });
  }

  void destroy_finished() {
    const std::lock_guard lock(mutex_);
    graphs_.erase_if([](retired& each) { return all_finished(each.launches); });
  }

  std::mutex mutex_;
  small_vector<retired, 1> graphs_;
};

/// The back end's graph, and the streams that may still be running it.
class executable_graph {
 public:
  explicit executable_graph(backend::graph_handle handle) : handle_(std::move(handle)) {}
  executable_graph(const executable_graph&) = delete;
  executable_graph& operator=(const executable_graph&) = delete;

  ~executable_graph() {
    ignoring_errors([&] { retired_graphs::instance().add(handle_, launches_.pending()); });
  }

  void launch(const use_list& uses, std::int64_t times) {
    operation work("graph", {}, uses);
    while (times-- > 0) backend::launch_graph(work.launch(), handle_);
    if (!work.queue().recording) launches_.note(active_stream(), {}, false);
  }

 private:
  backend::graph_handle handle_;
  use_log launches_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
