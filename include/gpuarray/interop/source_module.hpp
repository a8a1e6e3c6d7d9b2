#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <gpuarray/interop/launch.hpp>
#include <gpuarray/interop/nvrtc.hpp>
#include <gpuarray/interop/ptx.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Compiled source, loaded on the device that was current.
struct loaded_module {
  loaded_module(const std::string& source, const std::vector<std::string>& options) {
    const compiled_source compiled =
        compile({"source_module", source, options}, backend::compute_capability(device));
    log = compiled.log;
    kernels = kernels_in(compiled.ptx);
    bind();
    check_driver(driver().load_module(&handle, compiled.image().data()),
                 "source_module: loading the code");
  }
  loaded_module(const loaded_module&) = delete;
  loaded_module& operator=(const loaded_module&) = delete;

  /// Its kernels may still be running, on any stream.
  ~loaded_module() {
    ignoring_errors([&] {
      const device_scope on_its_device(device);
      drain_device("source_module");
      driver().unload_module(handle);
    });
  }

  /// Gives this thread the context that the driver's calls work on.
  void bind() const {
    if (const int current = backend::current_device(); current != device) {
      throw value_error(message("source_module: it was compiled for device ", device,
                                " but device ", current, " is current"));
    }
    backend::set_device(device);
  }

  int device = backend::current_device();
  CUmodule handle = nullptr;
  small_vector<kernel_signature> kernels;
  std::string log;
};

}  // namespace detail

/// A kernel of a `source_module`, which it keeps alive.
class source_kernel {
 public:
  /// As `launch` does, but nothing is converted: a `float` parameter takes `2.F`, not `2` or `2.0`.
  /// A wrong count or size of arguments throws. Const arrays and read-only views count as reads.
  template <class... Arguments>
  void operator()(const launch_shape& shape, Arguments&&... arguments) const {
    static_assert(
        ((operand<Arguments> || std::is_trivially_copyable_v<std::remove_cvref_t<Arguments>>) &&
         ...),
        "gpuarray: a kernel takes arrays, views and trivially copyable values");
    check_sizes({(operand<Arguments> ? sizeof(void*) : sizeof(Arguments))...});
    module_->bind();
    detail::kernel_call call("source_kernel");
    [&]<std::size_t... K>(std::index_sequence<K...>) {
      call.run(function_, shape, call.pass<detail::writable<Arguments>>(K, arguments)...);
    }(std::index_sequence_for<Arguments...>{});
    if (auto* recorder = detail::this_thread().recorder)
      recorder->contents.resources.push_back(module_);
  }

  template <class... Arguments>
  void operator()(const launch_extent& grid, const launch_extent& block,
                  Arguments&&... arguments) const {
    (*this)(launch_shape{grid, block}, arguments...);
  }

 private:
  friend class source_module;

  source_kernel(std::shared_ptr<detail::loaded_module> from,
                const detail::kernel_signature& signature)
      : module_(std::move(from)), signature_(&signature) {
    module_->bind();
    detail::check_driver(
        detail::driver().find_function(&function_, module_->handle, signature.symbol.c_str()),
        "kernel: loading it");
  }

  void check_sizes(std::initializer_list<std::size_t> given) const {
    const auto& [symbol, name, expected] = *signature_;
    if (given.size() != expected.size()) {
      throw value_error(detail::message(name, ": the kernel takes ", expected.size(),
                                        " arguments, not ", given.size()));
    }
    for (std::size_t k = 0; k < expected.size(); ++k) {
      if (given.begin()[k] == expected[k]) continue;
      throw value_error(detail::message(name, ": argument ", k + 1, " has ", given.begin()[k],
                                        " bytes, but its parameter has ", expected[k]));
    }
  }

  std::shared_ptr<detail::loaded_module> module_;
  const detail::kernel_signature* signature_;
  CUfunction function_ = nullptr;
};

/// CUDA C++ compiled at run time, for the current device. It needs no nvcc, but `-lnvrtc`.
/// Copies share the code. The last of them to go, its kernels and graphs included, waits for the
/// device.
class source_module {
 public:
  /// `options` are NVRTC's, such as "-DN=4". A failure throws `device_error` with the compiler's
  /// log.
  explicit source_module(const std::string& source, const std::vector<std::string>& options = {})
      : module_(std::make_shared<detail::loaded_module>(source, options)) {}

  /// Moving copies, so that no module is ever left empty.
  source_module(const source_module&) = default;
  source_module& operator=(const source_module&) = default;
  ~source_module() = default;

  /// The compiler's warnings.
  [[nodiscard]] const std::string& log() const { return module_->log; }

  /// By its name in the source: "doublify", "filters::blur", or "scale<float>" if the source
  /// instantiates that.
  [[nodiscard]] source_kernel kernel(const std::string& name) const {
    detail::small_vector<const detail::kernel_signature*> matches;
    std::string others;
    for (const detail::kernel_signature& each : module_->kernels) {
      if (each.name == name) matches.push_back(&each);
      others += (others.empty() ? "" : ", ") + each.name;
    }
    if (matches.size() != 1) {
      throw value_error(detail::message("kernel: ", matches.size(), " kernels are named \"", name,
                                        "\"; the module has: ", others));
    }
    return {module_, *matches.front()};
  }

 private:
  std::shared_ptr<detail::loaded_module> module_;
};

}  // namespace GPUARRAY_NAMESPACE
