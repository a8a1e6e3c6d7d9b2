// Loads library.cu and other_version.cpp, whose paths are its arguments, by dlopen.
#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <stdexcept>

#include "library.hpp"

namespace {

template <class Result>
Result call(const char* path, const char* symbol) {
  void* const plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void* const function = plugin != nullptr ? dlsym(plugin, symbol) : nullptr;
  if (function == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Result (*)()>(function)();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  int failures = 0;
  const auto expect = [&](const char* what, bool holds) {
    std::printf("%s: %s\n", holds ? "passed" : "FAILED", what);
    failures += holds ? 0 : 1;
  };
  const auto& plugin = call<const library&>(argv[1], "_Z5firstv");

  auto a = gpuarray::zeros<int>(1000);
  expect("a plugin shares the program's count", plugin.in_use() == 4000);
  expect("another version has its own", call<std::int64_t>(argv[2], "other_in_use") == 0);

  gpuarray::graph step([&] { plugin.increment(a); });
  expect("a plugin's work does not run while it is recorded", plugin.sum(a) == 0);
  step.launch();
  step.launch();
  expect("the graph holds it", plugin.sum(a) == 2000);
  return failures;
}
