// A tensor in the page cache, beside the same array as a .npy file.
#include <unistd.h>

#include <filesystem>
#include <string>

#include <gpuarray/io/save.hpp>
#include <gpuarray/safetensors.hpp>

#include "harness.hpp"

JOB(load_safetensors) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / ("gpuarray-" + std::to_string(getpid()));
  fs::create_directory(folder);
  const auto values = bench::random(bench::large);
  ga::save(folder / "array", values);
  ga::safetensors_writer out(folder / "tensors");
  out.add("a", values);
  out.close();

  ga::device_array<float> loaded;
  const auto ours = [&] { loaded = ga::safetensors_reader(folder / "tensors").load<float>("a"); };
  ours();
  bench::expect_close(loaded, values, 0);
  bench::compare(state, 1, ours, [&] { loaded = ga::load<float>(folder / "array"); });
  fs::remove_all(folder);
}
