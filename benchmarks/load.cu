// A .npy file in the page cache, of 1 GiB on a GPU. load_with_cupy.py times the same job.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <string>

#include <gpuarray/io/load.hpp>
#include <gpuarray/io/save.hpp>

#include "harness.hpp"

namespace {

namespace fs = std::filesystem;

// The plain way: the whole file into host memory, and that to the device.
ga::device_array<float> read_then_upload(const fs::path& path) {
  constexpr std::streamsize bytes = bench::large * sizeof(float);
  const auto values = std::make_unique_for_overwrite<float[]>(bench::large);
  std::ifstream(path)
      .seekg(-bytes, std::ios::end)
      .read(reinterpret_cast<char*>(values.get()), bytes);
  return ga::to_device(std::span(values.get(), bench::large));
}

}  // namespace

JOB(load_npy) {
  const auto path = fs::temp_directory_path() / ("gpuarray-" + std::to_string(getpid()) + ".npy");
  ga::save(path, bench::random(bench::large));
  auto loaded = ga::load<float>(path);
  bench::expect_close(loaded, read_then_upload(path), 0);
  bench::compare(
      state, 1, [&] { loaded = ga::load<float>(path); }, [&] { loaded = read_then_upload(path); });
  fs::remove(path);
}
