#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include <gpuarray/support/errors.hpp>

namespace GPUARRAY_NAMESPACE {

/// A GPU's architecture. It prints as 9.0, and is 0.0 on the CPU.
struct capability {
  int major = 0;
  int minor = 0;

  friend auto operator<=>(const capability&, const capability&) = default;

  friend std::string to_string(const capability& of) {
    return detail::message(of.major, ".", of.minor);
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const capability& of) {
    return out << to_string(of);
  }
};

struct device_attribute {
  std::string name;  ///< on CUDA, the enumerator without its prefix `cudaDevAttr`
  std::int64_t value = 0;
};

/// What never changes about a device. It prints with one attribute a line.
struct device_info {
  int index = 0;
  std::string name;
  std::int64_t total_memory = 0;  ///< bytes
  capability compute_capability;
  std::vector<device_attribute> attributes;

  /// Throws `value_error` if the device has no such attribute.
  [[nodiscard]] std::int64_t attribute(const std::string& wanted) const {
    for (const device_attribute& each : attributes) {
      if (each.name == wanted) return each.value;
    }
    throw value_error(detail::message("attribute: ", name, " has no attribute \"", wanted, "\""));
  }

  friend std::string to_string(const device_info& device) {
    std::string text = detail::message("device ", device.index, ": ", device.name,
                                       "\n  compute capability: ", device.compute_capability,
                                       "\n  total memory: ", device.total_memory >> 20, " MiB\n");
    for (const device_attribute& each : device.attributes) {
      text += detail::message("  ", each.name, ": ", each.value, "\n");
    }
    return text;
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const device_info& device) {
    return out << to_string(device);
  }
};

}  // namespace GPUARRAY_NAMESPACE
