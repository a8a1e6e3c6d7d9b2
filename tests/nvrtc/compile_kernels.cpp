// Compiles with NVRTC every kernel that some object files would launch. It needs no GPU.
// Usage: compile_kernels COMPUTE_CAPABILITY OBJECT...
#include <algorithm>
#include <cstddef>
#include <cstring>
#include <exception>
#include <fstream>
#include <iostream>
#include <map>
#include <regex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gpuarray/jit/compiler.hpp>

namespace {

namespace detail = gpuarray::detail;
namespace jit = detail::jit;

using kernels_by_name = std::map<std::string, std::vector<jit::spelled_kernel>>;

kernels_by_name kernels_of(std::span<char*> objects) {
  std::set<std::string> spellings;
  for (const char* const path : objects) {
    std::ifstream object(path, std::ios::binary);
    for (std::string text; std::getline(object, text, '\0');) {
      if (text.find("kernel_spelling() [") != std::string::npos) spellings.insert(text);
    }
  }
  kernels_by_name found;
  for (const std::string& spelling : spellings) {
    const jit::spelled_kernel kernel(spelling);
    found[kernel.name].push_back(kernel);
  }
  return found;
}

/// The first takes the way that it takes in a program. To save time, the rest go many at once.
bool compile_family(const std::vector<jit::spelled_kernel>& family, int gpu) {
  bool is_right = !jit::compile_kernel(family.front(), gpu).code.empty();
  constexpr std::size_t at_once = 50;
  for (std::size_t first = 1; first < family.size(); first += at_once) {
    auto program = jit::program_for(family.front());
    program.instances.clear();
    if (CUDART_VERSION >= 13000) program.options.emplace_back("--Ofast-compile=max");
    program.options.emplace_back("--ptxas-options=-O0");
    std::multiset<std::vector<std::size_t>> host_sizes;
    for (std::size_t k = first; k < std::min(first + at_once, family.size()); ++k) {
      program.instances.push_back(family[k].instance);
      host_sizes.insert(family[k].parameter_bytes);
    }
    const auto compiled = detail::compile(program, gpu);
    std::multiset<std::vector<std::size_t>> device_sizes;
    for (const auto& each : detail::kernels_in(compiled.ptx))
      device_sizes.insert(each.parameter_bytes);
    std::cout << compiled.log;
    is_right = is_right && host_sizes == device_sizes;
  }
  return is_right;
}

/// Names each kernel of the embedded headers that nothing asks for.
bool has_every_family(const kernels_by_name& found) {
  const std::regex definition(R"(__global__[^{;]*?(\w+_kernel)\()");
  bool is_whole = true;
  for (const auto& [path, text] : jit::device_headers().all) {
    for (std::cregex_iterator each(text, text + std::strlen(text), definition), end; each != end;
         ++each) {
      if (found.contains(each->str(1))) continue;
      std::cout << each->str(1) << " of " << path << " is not asked for\n";
      is_whole = false;
    }
  }
  return is_whole;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (argc < 3) throw gpuarray::value_error("usage: compile_kernels COMPUTE_CAPABILITY OBJECT...");
  const kernels_by_name found = kernels_of(arguments.subspan(2));
  bool is_right = has_every_family(found);
  for (const auto& [name, family] : found) {
    const bool agrees = compile_family(family, std::stoi(arguments[1]));
    std::cout << name << ": " << family.size() << (agrees ? "\n" : ", whose arguments differ\n")
              << std::flush;
    is_right = is_right && agrees;
  }
  std::cout << found.size() << " families\n";
  return is_right ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
