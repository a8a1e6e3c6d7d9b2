#pragma once

#include <nvrtc.h>

#include <cstddef>
#include <string>
#include <vector>

#include <gpuarray/support/errors.hpp>
#include <gpuarray/support/on_exit.hpp>
#include <gpuarray/support/small_vector.hpp>

namespace GPUARRAY_NAMESPACE::detail {

inline void check_nvrtc(nvrtcResult status, const std::string& log = {}) {
  if (status == NVRTC_SUCCESS) return;
  throw device_error(
      message("source_module: ", nvrtcGetErrorString(status), log.empty() ? "" : "\n", log),
      status);
}

/// Machine code if NVRTC knows the GPU, since a driver older than NVRTC rejects its PTX. Otherwise
/// the newest PTX that the GPU can run. 90 stands for compute capability 9.0.
inline std::string architecture_option(int gpu) {
  int count = 0;
  check_nvrtc(nvrtcGetNumSupportedArchs(&count));
  small_vector<int> ascending;
  while (std::ssize(ascending) < count) ascending.push_back(0);
  check_nvrtc(nvrtcGetSupportedArchs(ascending.begin()));
  int nearest = gpu;
  for (const int known : ascending) {
    if (known <= gpu) nearest = known;
  }
  return message("--gpu-architecture=", nearest == gpu ? "sm_" : "compute_", nearest);
}

struct compiled_source {
  std::string ptx;
  std::string machine_code;  ///< empty if the driver has to compile the PTX
  std::string log;
};

/// It needs no GPU.
inline compiled_source compile(const std::string& source, const std::vector<std::string>& options,
                               int gpu) {
  const std::string architecture = architecture_option(gpu);
  small_vector<const char*> flags{architecture.c_str()};
  bool names_standard = false;
  for (const std::string& option : options) {
    flags.push_back(option.c_str());
    names_standard = names_standard || option.starts_with("-std") || option.starts_with("--std");
  }
  if (!names_standard) flags.push_back("--std=c++20");

  nvrtcProgram program = nullptr;
  check_nvrtc(nvrtcCreateProgram(&program, source.c_str(), "source", 0, nullptr, nullptr));
  const on_exit cleanup([&] { nvrtcDestroyProgram(&program); });
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check_nvrtc(get_size(program, &size));
    std::string bytes(size, '\0');
    if (size > 0) check_nvrtc(get(program, bytes.data()));
    return bytes;
  };

  const nvrtcResult status =
      nvrtcCompileProgram(program, static_cast<int>(flags.size()), flags.begin());
  std::string log = fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  if (!log.empty()) log.pop_back();  // the terminator
  check_nvrtc(status, log);
  return {fetch(nvrtcGetPTXSize, nvrtcGetPTX), fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN), log};
}

}  // namespace GPUARRAY_NAMESPACE::detail
