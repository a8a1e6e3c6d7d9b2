// save and .npz archives. numpy/read_back.py has NumPy read every type and shape.
#include <doctest/doctest.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include <gpuarray/io/npz_reader.hpp>
#include <gpuarray/io/npz_writer.hpp>
#include <gpuarray/io/save.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"
#include "support/files.hpp"
#include "support/full_disk.hpp"
#include "support/with_file.hpp"

namespace {

using namespace std::string_literals;
using namespace support;

using name_list = std::vector<std::string>;

std::vector<ga::compression> methods() {
  if (no_zlib) return {ga::compression::stored};
  return {ga::compression::stored, ga::compression::deflated};
}

std::string archive_of_b(ga::compression method) {
  const scratch_file file("");
  ga::npz_writer out(file.path, method);
  out.add("b", counting(3));
  out.close();
  return content_of(file.path);
}

struct with_archive : with_file {
  ga::npz_writer archive{file.path};

  explicit with_archive(const ga::dims& shape) : with_file(shape) { archive.add("a", whole); }
};

ga::device_array<int> load_b(const std::string& archive) {
  return ga::npz_reader(scratch_file(archive).path).load<int>("b");
}

verdict b_is_refused(const std::string& archive, const char* phrase = "") {
  return throws<ga::io_error>([&] { return load_b(archive); }, {"npz_reader", phrase});
}

std::string patched(std::string archive, const char* signature, int offset, const char* bytes) {
  return archive.replace(archive.find(signature) + offset, std::string(bytes).size(), bytes);
}

}  // namespace

TEST_CASE("save writes the bytes that NumPy does") {
  const scratch_file file("old");
  ga::save(file.path, counting<std::int16_t>(2));
  CHECK(content_of(file.path) ==
        "\x93NUMPY\1\0v\0{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }"s +
            std::string(60, ' ') + "\n\0\0\1\0"s);
}

TEST_CASE("save takes views and expressions") {
  const scratch_file file("");
  const auto reloaded = [&](const auto& operand) {
    ga::save(file.path, operand);
    return ga::load<int>(file.path);
  };
  const auto a = counting({2, 3});
  CHECK(holds(reloaded(a.T()), {3, 2}, {0, 3, 1, 4, 2, 5}));
  CHECK(holds(reloaded(a(1)), 3, {3, 4, 5}));
  CHECK(holds(reloaded(a(1, 2)), {}, {5}));
  CHECK(holds(reloaded(a(slice(0, 0))), {0, 3}, {}));
  CHECK(holds(reloaded(a(0) + 10), 3, {10, 11, 12}));
}

TEST_CASE("save streams an array with no second copy") {
  const scratch_file file("");
  const auto a = counting(2500001);
  const auto before = ga::memory_stats().allocations;
  ga::save(file.path, a(slice(1, _)));
  CHECK(ga::memory_stats().allocations == before);
  CHECK(follows(ga::load<int>(file.path), 2500000, [](int64_t i) { return i + 1; }));
}

TEST_CASE("save keeps a file's permissions and the links to it") {
  const scratch_file file("old");
  const auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(file.path, mode);
  fs::create_symlink("file", file.folder / "link");
  ga::save(file.folder / "link", counting(3));
  CHECK(fs::is_symlink(file.folder / "link"));
  CHECK(fs::status(file.path).permissions() == mode);
  CHECK(holds(ga::load<int>(file.path), 3, {0, 1, 2}));
}

TEST_CASE("save writes to a pipe") {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  ga::save(text("/dev/fd/", ends[1]), counting(3));
  CHECK(holds(ga::load<int>(text("/dev/fd/", ends[0])), 3, {0, 1, 2}));
  close(ends[0]);
  close(ends[1]);
}

TEST_CASE("save refuses an open file that has lost its name") {
  const scratch_file file("old");
  const int number = open(file.path.c_str(), O_WRONLY | O_CLOEXEC);
  REQUIRE(number >= 0);
  const auto save = [&] { ga::save(text("/dev/fd/", number), counting(3)); };
  save();
  CHECK(throws<ga::io_error>(save, {"save: ", "deleted or replaced"}));
  CHECK(holds(ga::load<int>(file.path), 3, {0, 1, 2}));
  close(number);
}

TEST_CASE("a failed save says why, and leaves the old file whole") {
  const scratch_file file("old");
  const auto a = counting(100000);
  CHECK(runs_out_of_room(5000, [&] { ga::save(file.path, a); }, "save: "));
  CHECK(throws<ga::io_error>([&] { ga::save(file.path, ga::device_array<ga::bfloat16>()); },
                             {"save: ", "bfloat16", "astype<float>"}));
  CHECK(throws<ga::io_error>([&] { ga::save(file.folder / "no/a.npy", a); }, {"No such file"}));
  CHECK(throws<ga::io_error>([&] { ga::save(file.folder, a); }, {"Is a directory"}));
  CHECK(throws<ga::io_error>([&] { ga::save("", a); }, {"No such file"}));
  CHECK(throws<ga::value_error>([&] { return ga::graph([&] { ga::save(file.path, a); }); }));
  CHECK(is_untouched(file));
}

TEST_CASE("an archive gives back its members, in any order") {
  for (const auto method : methods()) {
    const scratch_file file("old");
    ga::npz_writer out(file.path, method);
    out.add("zeros", ga::zeros<int>(1000));
    out.add("b", counting(3));
    out.add("layer/größe.npy", counting({700, 1001}));
    CHECK(content_of(file.path) == "old");
    out.close();
    CHECK((fs::file_size(file.path) < 2000000) == (method == ga::compression::deflated));

    const ga::npz_reader in(file.path);
    CHECK(in.names() == name_list{"zeros", "b", "layer/größe.npy"});
    CHECK(in.info("zeros").shape == ga::dims{1000});
    CHECK(in.info("zeros").dtype == "int32");
    CHECK(follows(in.load<int>("layer/größe.npy"), {700, 1001}, [](int64_t i) { return i; }));
    CHECK(holds(in.load<double>("b"), 3, {0, 1, 2}));
    CHECK(throws<ga::io_error>([&] { return in.load<int>("c"); }, {"'c'", "no such member"}));
  }
}

TEST_CASE("npz_writer goes on after refusing a name or a type") {
  const scratch_file file("");
  const auto a = counting(3);
  ga::npz_writer out(file.path);
  out.add("a", a);
  CHECK(throws<ga::value_error>([&] { out.add("a", a); }, {"npz_writer::add", "already"}));
  CHECK(throws<ga::value_error>([&] { out.add(std::string(65532, 'x'), a); }, {"65531"}));
  for (const auto& name : {"a\0b"s, "\xe4"s, "\x80"s, "\xc0\xaf"s, "\xed\xa0\x80"s, "\xff"s}) {
    CHECK(throws<ga::value_error>([&] { out.add(name, a); }, {"UTF-8"}));
  }
  CHECK(throws<ga::io_error>([&] { out.add("b", ga::device_array<ga::bfloat16>()); }, {"astype"}));
  out.add("b", a);
  out.close();
  CHECK(throws<ga::io_error>([&] { out.add("c", a); }, {"closed"}));
  CHECK(ga::npz_reader(file.path).names() == name_list{"a", "b"});
}

TEST_CASE("an archive that fails or is not closed leaves the old file whole") {
  const scratch_file file("old");
  const auto a = counting(100000);
  for (const auto method : methods()) {
    ga::npz_writer(file.path, method).add("a", a);

    ga::npz_writer in_add(file.path, method);
    CHECK(runs_out_of_room(5000, [&] { in_add.add("a", a); }, "npz_writer::add"));
    CHECK(throws<ga::io_error>([&] { in_add.close(); }, {"a write failed"}));

    ga::npz_writer in_close(file.path, method);
    in_close.add("a", a);
    CHECK(runs_out_of_room(5000, [&] { in_close.close(); }, "npz_writer::close"));
    CHECK(is_untouched(file));
  }
}

TEST_CASE("a failed allocation changes nothing in saving, and leaves an archive open") {
  CHECK(fails_cleanly<with_file>([](with_file& o) { ga::save(o.file.path, o.whole.T()); }));
  CHECK(fails_cleanly<with_archive>([](with_archive& o) {
    o.archive.add("b", o.whole.T());
    o.archive.close();
  }));
  const std::string archive = archive_of_b(methods().back());
  CHECK(fails_cleanly([&](operands& o) { o.whole = load_b(archive); }));
}

TEST_CASE("npz_reader names what is wrong with an archive") {
  const auto whole = archive_of_b(ga::compression::stored);
  CHECK(b_is_refused("1,2,3\n", "no ZIP archive"));
  CHECK(b_is_refused(patched(whole, "\x93NUMPY", 128, "\7"), "checksum"));
  CHECK(b_is_refused(patched(whole, "PK\1\2", 8, "\1"), "encrypted"));
  CHECK(b_is_refused(patched(whole, "PK\1\2", 10, "\x0c"), "method 12"));
  CHECK(b_is_refused(patched(whole, "PK\1\2", 55, "\1"), "recorded size"));
  CHECK(b_is_refused(patched(whole, "PK\3\4", 30, "c"), "another name"));
  CHECK(b_is_refused(patched(whole, "PK\6\6", 16, "\1"), "several parts"));
  CHECK(b_is_refused(patched(whole, "PK\6\6", 36, "\1"), "the limit is 1048576"));
  CHECK(b_is_refused(patched(whole, "PK\6\6", 55, "\xff"), "2^63"));
  CHECK(holds(load_b(patched(whole, "PK\5\6", 20, "\7") + "comment"), 3, {0, 1, 2}));
}

TEST_CASE("npz_reader never gives wrong values from a cut or damaged archive") {
  for (const auto method : methods()) {
    const auto whole = archive_of_b(method);
    for (std::size_t at = 0; at < whole.size(); ++at) {
      CAPTURE(at);
      CHECK(b_is_refused(whole.substr(0, at)));
      auto damaged = whole;
      damaged[at] = static_cast<char>(damaged[at] ^ (1 << at % 8));
      // Some bytes, such as those of the date, do not matter.
      if (!b_is_refused(damaged)) CHECK(holds(load_b(damaged), 3, {0, 1, 2}));
    }
  }
}

TEST_CASE("npz_reader reads archives that other programs wrote (needs GPUARRAY_DATA and zlib)" *
          doctest::skip(no_data() || no_zlib)) {
  const auto total = [](const ga::device_array<double>& array) {
    const auto values = array.to_host();
    return std::accumulate(values.begin(), values.end(), 0.0);
  };
  const ga::npz_reader carex(public_file("npy/carex_20_data.npz"));
  const auto a = carex.load<double>("A");
  CHECK(a.shape() == ga::dims{421, 421});
  CHECK(a(0, 1).item() == -0.37813874788494073);
  CHECK(a(1, 0).item() == -54.792311993935144);
  CHECK(carex.info("R").dtype == "uint8");
  CHECK(total(carex.load<double>("R")) == 211);

  const ga::npz_reader fftpack(public_file("npy/scipy_fftpack_test.npz"));
  CHECK(throws<ga::io_error>([&] { return fftpack.load<double>("__version__"); }, {"string"}));
  CHECK(total(fftpack.load<double>("x0")) == 55);
  CHECK(fftpack.load<double>("__globals__").size() == 0);

  const ga::npz_reader objects(public_file("npy/py3-objarr.npz"));
  CHECK(throws<ga::io_error>([&] { return objects.load<double>(objects.names().at(0)); },
                             {"object"}));
}
