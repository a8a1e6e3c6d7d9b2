#pragma once

#include <nvrtc.h>

#include <cstddef>
#include <string>
#include <vector>

#include <gpuarray/support/errors.hpp>
#include <gpuarray/support/on_exit.hpp>
#include <gpuarray/support/small_vector.hpp>

namespace GPUARRAY_NAMESPACE::detail {

inline void check_nvrtc(nvrtcResult status, const char* attempt, const std::string& log = {}) {
  if (status == NVRTC_SUCCESS) return;
  throw device_error(
      message(attempt, ": ", nvrtcGetErrorString(status), log.empty() ? "" : "\n", log), status);
}

/// Machine code if NVRTC knows the GPU, since a driver older than NVRTC rejects its PTX. Otherwise
/// the newest PTX that the GPU can run. 90 stands for compute capability 9.0.
inline std::string architecture_option(int gpu) {
  constexpr const char* attempt = "listing NVRTC's architectures";
  int count = 0;
  check_nvrtc(nvrtcGetNumSupportedArchs(&count), attempt);
  small_vector<int> ascending;
  while (std::ssize(ascending) < count) ascending.push_back(0);
  check_nvrtc(nvrtcGetSupportedArchs(ascending.begin()), attempt);
  int nearest = gpu;
  for (const int known : ascending) {
    if (known <= gpu) nearest = known;
  }
  return message("--gpu-architecture=", nearest == gpu ? "sm_" : "compute_", nearest);
}

/// A header that NVRTC finds in memory.
struct source_header {
  const char* name;
  const char* text;
};

struct source_program {
  const char* attempt;  ///< what an error's message starts with
  std::string source;
  std::vector<std::string> options = {};
  std::vector<source_header> headers = {};
  std::vector<std::string> instances = {};  ///< of kernel templates, such as `scale<float>`
};

struct compiled_source {
  std::string ptx;
  std::string machine_code;  ///< empty if the driver has to compile the PTX
  std::string log;

  [[nodiscard]] const std::string& image() const {
    return machine_code.empty() ? ptx : machine_code;
  }
};

/// It needs no GPU.
inline compiled_source compile(const source_program& given, int gpu) {
  const auto check = [&](nvrtcResult status) { check_nvrtc(status, given.attempt); };
  const std::string architecture = architecture_option(gpu);
  small_vector<const char*> flags{architecture.c_str()};
  bool names_standard = false;
  for (const std::string& option : given.options) {
    flags.push_back(option.c_str());
    names_standard = names_standard || option.starts_with("-std") || option.starts_with("--std");
  }
  if (!names_standard) flags.push_back("--std=c++20");
  small_vector<const char*> names;
  small_vector<const char*> texts;
  for (const auto& [name, text] : given.headers) {
    names.push_back(name);
    texts.push_back(text);
  }

  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, given.source.c_str(), "source", static_cast<int>(names.size()),
                           texts.begin(), names.begin()));
  const on_exit cleanup([&] { nvrtcDestroyProgram(&program); });
  for (const std::string& each : given.instances)
    check(nvrtcAddNameExpression(program, each.c_str()));
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    if (size > 0) check(get(program, bytes.data()));
    return bytes;
  };

  const nvrtcResult status =
      nvrtcCompileProgram(program, static_cast<int>(flags.size()), flags.begin());
  std::string log = fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  if (!log.empty()) log.pop_back();  // the terminator
  check_nvrtc(status, given.attempt, log);
  return {fetch(nvrtcGetPTXSize, nvrtcGetPTX), fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN), log};
}

}  // namespace GPUARRAY_NAMESPACE::detail
