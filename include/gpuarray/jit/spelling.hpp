#pragma once

#include <cstddef>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <gpuarray/support/errors.hpp>

// Takes apart what `backend::kernel_spelling` gives. Compilers differ in what lies between the
// parts:
//
//   ... {"sum_kernel"} ... parameter_sizes<96, 4> ... kernel_arguments<float, std::pair<int, int>>
//   ...
namespace GPUARRAY_NAMESPACE::detail::jit {

class spelled_kernel {
 public:
  explicit spelled_kernel(std::string_view spelling)
      : name(enclosed(spelling, "{\"", '"')),
        instance(message(name, "<", enclosed(spelling, "kernel_arguments<", '>'), ">")) {
    std::istringstream sizes{std::string(enclosed(spelling, "parameter_sizes<", '>'))};
    for (std::string each; std::getline(sizes, each, ',');)
      parameter_bytes.push_back(std::stoul(each));
  }

  std::string name;
  std::string instance;  ///< with its template arguments
  std::vector<std::size_t> parameter_bytes;

 private:
  /// From after the first `opening` to the `closing` that lies in no further angle brackets.
  static std::string_view enclosed(std::string_view text, std::string_view opening, char closing) {
    if (const std::size_t at = text.find(opening); at != std::string_view::npos) {
      const std::string_view rest = text.substr(at + opening.size());
      for (std::size_t end = 0, depth = 0; end < rest.size(); ++end) {
        if (depth == 0 && rest[end] == closing) return rest.substr(0, end);
        if (rest[end] == '<') ++depth;
        if (rest[end] == '>') --depth;
      }
    }
    throw value_error(message("gpuarray::jit needs g++ or clang, and cannot read how this file's ",
                              "compiler names a kernel: ", text));
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::jit
