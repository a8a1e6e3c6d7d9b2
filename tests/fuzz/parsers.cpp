// A libFuzzer target for every parser: .npy, IDX, gzip, .npz, safetensors, tables and Matrix
// Market. Whatever the bytes, io_error is the only allowed failure, and the calls must agree.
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
#include <gpuarray/io/text/market_reader.hpp>
#include <gpuarray/safetensors.hpp>
#include <gpuarray/text.hpp>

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

template <class Reader>
void exercise_archive(const std::string& path) {
  const auto archive = unless_refused([&] { return Reader(path); });
  if (!archive) return;
  for (const auto& name : archive->names()) {
    exercise([&] { return archive->info(name); },
             [&]<class T>(T) { return archive->template load<T>(name); });
  }
}

void exercise_table(const std::string& path, const ga::text_options& options) {
  const auto names = unless_refused([&] { return ga::text_columns(path, options); });
  const auto reals = unless_refused([&] { return ga::load_text<double>(path, options); });
  const auto integers = unless_refused([&] { return ga::load_text<std::int16_t>(path, options); });
  if (reals && names && !names->empty() && options.delimiter) {
    require(reals->shape(1) == std::ssize(*names));
  }
  if (!integers) return;
  const auto expected = integers->to_host();
  require(reals && reals->shape() == integers->shape() &&
          reals->to_host() == std::vector<double>(expected.begin(), expected.end()));
}

// It stops at the entries, since a valid file may ask for any number of empty rows.
template <class T>
void exercise_matrix(const std::string& path) {
  unless_refused([&] {
    const auto source = ga::detail::open_decompressed(path);
    ga::detail::text::line_reader lines(*source);
    const ga::detail::text::market_reader<T> file(lines);
    for (const std::int64_t key : file.keys) require(key >= 0 && key < file.shape.product());
    require(file.keys.size() == file.values.size());
    return true;
  });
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
  exercise_archive<ga::npz_reader>(path);
  exercise_archive<ga::safetensors_reader>(path);
  exercise_table(path, {});
  exercise_table(path, {.delimiter = size % 2 == 0 ? ' ' : ';', .columns = {-1, 1}});
  exercise_matrix<double>(path);
  exercise_matrix<std::int8_t>(path);
  return 0;
}
