#pragma once

#include <cxxabi.h>

#include <cstddef>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <gpuarray/support/on_exit.hpp>
#include <gpuarray/support/small_vector.hpp>

// Reads the kernels' signatures from PTX. The driver can list parameters only from CUDA 12.4 on.
namespace GPUARRAY_NAMESPACE::detail {

struct kernel_signature {
  std::string symbol;
  std::string name;  ///< as in the source, with its namespace and template arguments
  std::vector<std::size_t> parameter_bytes;
};

/// `_Z5scaleIfEvPT_` gives `scale<float>`. The symbol of an `extern "C"` kernel is its name.
inline std::string source_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  char* const text = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
  if (text == nullptr) return symbol;
  const on_exit cleanup([text] { std::free(text); });
  std::string_view name = text;
  if (name.starts_with("void ")) name.remove_prefix(5);
  int depth = 0;  // of parentheses, from the end back to the start of the parameters
  do {
    if (name.back() == ')') ++depth;
    if (name.back() == '(') --depth;
    name.remove_suffix(1);
  } while (depth > 0);
  return std::string(name);
}

/// Of a declaration such as `.param .u64 .ptr .align 1 x` or `.param .align 4 .b8 y[12]`.
inline std::size_t declared_bytes(const std::string& declaration) {
  std::size_t bits = 0;
  for (std::size_t dot = 0; bits == 0 && (dot = declaration.find('.', dot)) != std::string::npos;) {
    dot += 2;
    bits = std::strtoul(declaration.c_str() + dot, nullptr, 10);
  }
  const std::size_t bracket = declaration.find('[');
  if (bracket == std::string::npos) return bits / 8;
  return bits / 8 * std::strtoul(declaration.c_str() + bracket + 1, nullptr, 10);
}

inline small_vector<kernel_signature> kernels_in(const std::string& ptx) {
  constexpr std::string_view keyword = ".entry ";
  small_vector<kernel_signature> kernels;
  for (std::size_t at = 0; (at = ptx.find(keyword, at)) != std::string::npos;) {
    at += keyword.size();
    const std::size_t open = ptx.find('(', at);
    const std::size_t close = ptx.find(')', open);
    const std::string symbol = ptx.substr(at, open - at);
    kernels.push_back({symbol, source_name(symbol), {}});
    for (at = ptx.find(".param", open); at < close; at = ptx.find(".param", at + 1)) {
      const std::string declaration = ptx.substr(at, ptx.find_first_of(",)", at) - at);
      kernels.back().parameter_bytes.push_back(declared_bytes(declaration));
    }
    at = close;
  }
  return kernels;
}

}  // namespace GPUARRAY_NAMESPACE::detail
