// A libFuzzer target for every parser: .npy, IDX, gzip and .npz, through the public calls.
// Whatever the bytes, io_error is the only allowed failure, and the calls must agree.
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gpuarray/io/npz_reader.hpp>

namespace ga = gpuarray;

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

template <class Call>
auto unless_refused(Call call) -> std::optional<decltype(call())> {
  try {
    return call();
  } catch (const ga::io_error&) {
    return std::nullopt;
  }
}

// `load(T{})` loads as T.
template <class Info, class Load>
void exercise(Info info, Load load) {
  const auto described = unless_refused(info);
  const auto reals = unless_refused([&] { return load(double{}); });
  if (!described) return require(!reals);
  const auto integers = unless_refused([&] { return load(std::int16_t{}); });
  if (reals) require(reals->shape() == described->shape);
  if (!integers) return;
  require(reals && integers->shape() == described->shape);
  const auto expected = integers->to_host();
  require(reals && reals->to_host() == std::vector<double>(expected.begin(), expected.end()));
}

std::string file_holding(const std::uint8_t* bytes, std::size_t size) {
  static const int file = memfd_create("input", 0);
  require(ftruncate(file, static_cast<off_t>(size)) == 0);
  require(std::cmp_equal(pwrite(file, bytes, size, 0), size));
  return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string path = file_holding(bytes, size);
  exercise([&] { return ga::file_info(path); }, [&]<class T>(T) { return ga::load<T>(path); });
  if (const auto archive = unless_refused([&] { return ga::npz_reader(path); })) {
    for (const auto& name : archive->names()) {
      exercise([&] { return archive->info(name); },
               [&]<class T>(T) { return archive->load<T>(name); });
    }
  }
  return 0;
}
