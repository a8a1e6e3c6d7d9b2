#include <doctest/doctest.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#include <gpuarray/io/load.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"
#include "support/files.hpp"

namespace {

using namespace std::string_literals;
using namespace support;

template <class T>
ga::device_array<T> load_bytes(const std::string& bytes) {
  return ga::load<T>(scratch_file(bytes).path);
}

template <class T = float>
verdict is_refused(const std::string& bytes, const char* phrase) {
  return throws<ga::io_error>([&] { return load_bytes<T>(bytes); },
                              {"load: ", "gpuarray-test-", phrase});
}

// Little-endian, as every machine with CUDA is.
template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string npy_with(const std::string& header, const std::string& payload = "", char version = 1) {
  const auto length = bytes_of<std::uint64_t>({header.size() + 1}).substr(0, version == 1 ? 2 : 4);
  return "\x93NUMPY"s + version + '\0' + length + header + '\n' + payload;
}

std::string dictionary(const std::string& type, const std::string& shape,
                       const char* fortran = "False") {
  return text("{'descr': '", type, "', 'fortran_order': ", fortran, ", 'shape': ", shape, ", }");
}

std::string npy(const std::string& type, const std::string& shape, const std::string& payload) {
  return npy_with(dictionary(type, shape), payload);
}

template <class T>
std::string npy_vector(const std::string& type, const std::vector<T>& values) {
  return npy(type, text("(", values.size(), ",)"), bytes_of(values));
}

std::string gzipped([[maybe_unused]] const std::string& bytes) {
#ifdef GPUARRAY_NO_ZLIB
  return "\x1f\x8b";
#else
  const scratch_file file("");
  gzFile out = gzopen(file.path.c_str(), "wb1");
  gzwrite(out, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(out);
  return content_of(file.path);
#endif
}

std::vector<int> first_integers(std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

std::string three_integers() { return npy_vector<int>("<i4", {0, 1, 2}); }

}  // namespace

TEST_CASE("load reads .npy versions 1 to 3") {
  for (const char version : {'\1', '\2', '\3'}) {
    const auto file = npy_with(dictionary("<i4", "(3,)"), bytes_of<int>({0, 1, 2}), version);
    CHECK(holds(load_bytes<int>(file), 3, {0, 1, 2}));
  }
  const auto long_header = dictionary("|u1", "(1,)") + std::string(70000, ' ');
  CHECK(holds(load_bytes<int>(npy_with(long_header, "\7", 2)), 1, {7}));
}

TEST_CASE("load reads any spelling of the .npy header") {
  const auto file = npy_with(R"( {"shape":( 1L ,2L ),"fortran_order":False,"descr":"u1"})", "\1\2");
  CHECK(holds(load_bytes<int>(file), {1, 2}, {1, 2}));
}

TEST_CASE("load reads every stored type in either byte order") {
  const auto check = [](const std::string& type, const char* name, std::string bytes,
                        double value) {
    CAPTURE(type);
    CHECK(holds(load_bytes<double>(npy(">" + type, "(1,)", bytes)), 1, {value}));
    std::reverse(bytes.begin(), bytes.end());
    const scratch_file file(npy("<" + type, "(1,)", bytes));
    CHECK(holds(ga::load<double>(file.path), 1, {value}));
    CHECK(ga::file_info(file.path).dtype == name);
  };
  check("b1", "bool", "\1", 1);
  check("i1", "int8", "\xfe", -2);
  check("u1", "uint8", "\xfe", 254);
  check("i2", "int16", "\xff\xfe", -2);
  check("u2", "uint16", "\xff\xfe", 65534);
  check("i4", "int32", "\0\0\1\2"s, 258);
  check("u4", "uint32", "\xff\xff\xff\xfe", 4294967294);
  check("i8", "int64", "\xff\xff\xff\xff\xff\xff\xff\xfe", -2);
  check("u8", "uint64", "\x80\0\0\0\0\0\0\0"s, 0x1p63);
  check("f2", "float16", "\xc1\0"s, -2.5);
  check("f4", "float32", "\xc0\x20\0\0"s, -2.5);
  check("f8", "float64", "\xc0\x04\0\0\0\0\0\0"s, -2.5);
}

TEST_CASE("load reads NumPy's letters and names for types") {
  const auto type_of = [](const char* code) {
    return ga::file_info(scratch_file(npy(code, "(0,)", "")).path).dtype;
  };
  CHECK(type_of("?") == "bool");
  CHECK(type_of("b") == "int8");
  CHECK(type_of("|B") == "uint8");
  CHECK(type_of("=i") == "int32");
  CHECK(type_of("<Q") == "uint64");
  CHECK(type_of("int") == "int64");
  CHECK(type_of("half") == "float16");
  CHECK(holds(load_bytes<double>(npy_vector<double>("<d", {1.5})), 1, {1.5}));
  CHECK(holds(load_bytes<double>(npy_vector<double>("float64", {1.5})), 1, {1.5}));
  CHECK(holds(load_bytes<int>(npy(">h", "(1,)", "\1\2")), 1, {258}));
  CHECK(is_refused(npy("D", "(0,)", ""), "complex128"));
  for (const char* code : {"float63", "l q", "<", "x"}) {
    CHECK(is_refused(npy(code, "(0,)", ""), "unknown"));
  }
}

TEST_CASE("load reads rank 0, rank 8 and empty arrays") {
  CHECK(holds(load_bytes<int>(npy("|u1", "()", "\5")), {}, {5}));
  CHECK(holds(load_bytes<int>(npy("|u1", "(1, 1, 1, 2, 1, 1, 1, 1)", "\5\6")),
              {1, 1, 1, 2, 1, 1, 1, 1}, {5, 6}));
  CHECK(holds(load_bytes<int>(npy("|u1", "(0, 3)", "")), {0, 3}, {}));
  CHECK(holds(load_bytes<int>(npy_with(dictionary("|u1", "(3, 0)", "True"))), {3, 0}, {}));
  CHECK(holds(load_bytes<int>(npy_with(dictionary("|u1", "()", "True"), "\5")), {}, {5}));
}

TEST_CASE("load turns Fortran order into row-major") {
  const auto small = npy_with(dictionary("|u1", "(2, 3)", "True"), "\1\4\2\5\3\6");
  CHECK(holds(load_bytes<int>(small), {2, 3}, {1, 2, 3, 4, 5, 6}));

  const auto large = npy_with(dictionary("<i4", "(101, 103, 211)", "True"),
                              bytes_of(first_integers(std::size_t{101} * 103 * 211)));
  CHECK(follows(load_bytes<int>(large), {101, 103, 211},
                [](int64_t i) { return i / 211 / 103 + 101 * (i / 211 % 103 + 103 * (i % 211)); }));
}

TEST_CASE("load reads a file of several chunks with no launch and no second device copy") {
  const scratch_file file(npy_vector("<i4", first_integers(2500001)));
  CHECK(follows(ga::load<int>(file.path), 2500001, [](int64_t i) { return i; }));

  ga::reset_peak_memory();
  const auto before = ga::memory_stats().in_use;
  CHECK(ga::profile([&] { return ga::load<int>(file.path); }).launches() == 0);
  CHECK(ga::memory_stats().peak - before < 11000000);
}

TEST_CASE("load converts, and refuses, in any chunk of a large file") {
  auto values = first_integers(2500001);
  CHECK(
      follows(load_bytes<double>(npy_vector("<i4", values)), 2500001, [](int64_t i) { return i; }));
  values[2000000] = -5;
  CHECK(is_refused<std::uint32_t>(npy_vector("<i4", values), "-5 would change"));
  CHECK(is_refused("\0\0\x08\1\0\x40\0\0"s + std::string((1 << 22) + 1, 'x'), "goes on after"));
}

TEST_CASE("load grows an array only with what gzip really holds" * doctest::skip(no_zlib)) {
  const auto elements = bytes_of(std::vector<int>(5000000, 7));
  const auto before = ga::memory_stats().in_use;
  ga::reset_peak_memory();
  CHECK(
      holds_only(load_bytes<int>(gzipped(npy("<i4", "(5, 1000000)", elements))), {5, 1000000}, 7));
  CHECK(ga::memory_stats().peak - before < 23000000);

  ga::reset_peak_memory();
  const auto boast = npy("<i4", "(1099511627776,)", elements.substr(0, 3000000));
  CHECK(is_refused(gzipped(boast), "truncated"));
  CHECK(ga::memory_stats().peak - before < 9 * 3000000);
}

TEST_CASE("load refuses Fortran order over the limit before reading it" * doctest::skip(no_zlib)) {
  // Reading would find that the elements are missing.
  const auto boast = gzipped(npy_with(dictionary("|u1", "(4096, 4096)", "True")));
  ga::set_memory_limit(ga::memory_stats().in_use + 50000000);
  CHECK(throws<ga::out_of_memory>([&] { return load_bytes<int>(boast); },
                                  {"67108864", "set_memory_limit"}));
  CHECK(is_refused<std::uint8_t>(boast, "truncated"));
  ga::set_memory_limit(INT64_MAX);
}

TEST_CASE("a failed allocation changes nothing in load") {
  const auto loads_cleanly = [](const std::string& bytes) {
    const scratch_file file(bytes);
    return fails_cleanly([&](operands& o) { o.whole = ga::load<int>(file.path); });
  };
  const auto chunks = npy_vector("<i4", std::vector<int>(600000, 7));
  CHECK(loads_cleanly(npy_vector("<i4", first_integers(5))));
  CHECK(loads_cleanly(npy_with(dictionary("|u1", "(2, 3)", "True"), "\1\4\2\5\3\6")));
  CHECK(loads_cleanly(chunks));
  // Long enough for the array to grow on the way.
  if (!no_zlib) CHECK(loads_cleanly(gzipped(npy_vector("<i4", std::vector<int>(4200000, 7)))));
}

TEST_CASE("load reads every IDX type") {
  CHECK(holds(load_bytes<int>("\0\0\x08\2\0\0\0\1\0\0\0\2\xfe\3"s), {1, 2}, {254, 3}));
  CHECK(holds(load_bytes<int>("\0\0\x09\1\0\0\0\1\xfe"s), 1, {-2}));
  CHECK(holds(load_bytes<int>("\0\0\x0b\1\0\0\0\1\xff\xfe"s), 1, {-2}));
  CHECK(holds(load_bytes<int>("\0\0\x0c\0\0\0\1\2"s), {}, {258}));
  CHECK(holds(load_bytes<float>("\0\0\x0d\0\xc0\x20\0\0"s), {}, {-2.5F}));
  CHECK(holds(load_bytes<float>("\0\0\x0e\0\xc0\x04\0\0\0\0\0\0"s), {}, {-2.5F}));
}

TEST_CASE("load reads from a pipe") {
  const auto bytes = three_integers();
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  REQUIRE(write(ends[1], bytes.data(), bytes.size()) == std::ssize(bytes));
  close(ends[1]);
  CHECK(holds(ga::load<int>(text("/dev/fd/", ends[0])), 3, {0, 1, 2}));
  close(ends[0]);
}

TEST_CASE("load rounds floats and keeps integers") {
  CHECK(holds(load_bytes<float>(npy_vector<double>("<f8", {0.1, 1e300})), 2, {0.1F, infinity}));
  CHECK(holds(load_bytes<ga::half>(npy_vector<float>("<f4", {2049})), 1, {2048}));
  CHECK(holds(load_bytes<std::uint8_t>(npy_vector<int64_t>("<i8", {0, 255})), 2, {0, 255}));
  CHECK(holds(load_bytes<float>(npy_vector<int>("<i4", {1 << 30})), 1, {0x1p30F}));
  CHECK(holds(load_bytes<bool>(npy_vector<int>("<i4", {0, 1})), 2, {false, true}));
}

TEST_CASE("load takes any nonzero byte of a bool for true") {
  const auto file = npy("|b1", "(4,)", "\0\1\2\xff"s);
  CHECK(holds(load_bytes<int>(file), 4, {0, 1, 1, 1}));
  bool values[4];
  load_bytes<bool>(file).copy_to(values);
  CHECK(std::memcmp(values, "\0\1\1\1", 4) == 0);
}

TEST_CASE("load refuses to change a value") {
  CHECK(is_refused<int>(npy_vector<float>("<f4", {1}), "astype"));
  CHECK(is_refused<bool>(npy("<f4", "(0,)", ""), "float32"));
  CHECK(is_refused<std::uint8_t>(npy_vector<int>("<i4", {1, 256}), "256 would change in uint8"));
  CHECK(is_refused<std::uint64_t>(npy("|i1", "(1,)", "\xff"), "-1"));
  CHECK(is_refused<int64_t>(npy_vector<std::uint64_t>("<u8", {UINT64_MAX}), "551615"));
  CHECK(is_refused<float>(npy_vector<int>("<i4", {16777217}), "16777217"));
  CHECK(is_refused<double>(npy_vector<int64_t>("<i8", {INT64_MAX}), "775807"));
  CHECK(is_refused<ga::half>(npy_vector<int>("<i4", {70000}), "70000"));
  CHECK(is_refused<bool>(three_integers(), "2 would change in bool"));
}

TEST_CASE("real and complex files load as complex, but complex ones never as real") {
  const std::string one_number = npy("<c8", "()", bytes_of<float>({1.5, -2}));
  CHECK(holds(load_bytes<ga::complex128>(one_number), {}, {{1.5, -2}}));
  CHECK(holds(load_bytes<ga::complex128>(npy_vector<int>("<i4", {7})), 1, {7}));
  CHECK(is_refused(one_number, "complex64, which does not convert to float32"));
}

TEST_CASE("load refuses other types by name") {
  CHECK(is_refused(npy("<c32", "()", std::string(32, '\0')), "complex256"));
  CHECK(is_refused(npy("<f16", "()", std::string(16, '\0')), "float128"));
  CHECK(is_refused(npy("|O", "(1,)", "pickle"), "object"));
  CHECK(is_refused(npy("<U3", "(0,)", ""), "string"));
  CHECK(is_refused(npy("<M8[ns]", "(0,)", ""), "datetime64"));
  CHECK(is_refused(npy_with("{'descr': [('a', '<f4')], 'shape': ()}"), "structured"));
  CHECK(is_refused("\0\0\x0a\0\0"s, "type code 10"));
}

TEST_CASE("load says why it cannot use a path") {
  CHECK(throws<ga::io_error>([] { return ga::load<float>("absent.npy"); },
                             {"load: absent.npy: No such file"}));
  CHECK(throws<ga::io_error>([] { return ga::file_info("absent.npy"); }, {"file_info: absent"}));
  CHECK(throws<ga::io_error>([] { return ga::load<float>("."); }, {"directory"}));
  CHECK(is_refused("", "empty"));
  CHECK(is_refused("1,2,3\n4,5,6\n", "neither .npy nor IDX"));
  CHECK(is_refused("PK\3\4", ".npz"));
}

TEST_CASE("load refuses a malformed header") {
  for (const char* shape : {"(3)", "(-3,)", "(3,,)", "(,)", "[3]", "(1.5,)", "(1 2)", "(3,",
                            "(99999999999999999999,)"}) {
    CAPTURE(shape);
    CHECK(is_refused(npy("|u1", shape, "\1\2\3"), "malformed"));
  }
  for (const char* header : {"", "{", "{}", "{'descr", "{'descr': ''}", "{'fortran_order': 1}",
                             "{'descr': '|u1', 'shape': ()}", "{'other': ()}"}) {
    CAPTURE(header);
    CHECK(is_refused(npy_with(header, "\1"), "malformed"));
  }
  CHECK(is_refused(npy_with(dictionary("|u1", "()") + "x", "\1"), "malformed"));
  CHECK(is_refused(npy_with(dictionary("|u1", "()"), "\1", 4), "version 4.0"));
  CHECK(is_refused(npy("|u1", "(1, 1, 1, 1, 1, 1, 1, 1, 1)", "\1"), "more than 8 axes"));
  CHECK(is_refused("\0\0\x08\1\0\0\0\1\1\2"s, "goes on after"));
}

TEST_CASE("load allocates nothing on the word of a header") {
  const auto allocations = ga::memory_stats().allocations;
  CHECK(is_refused(npy("<f4", "(4294967296, 4294967296)", ""), "overflows"));
  CHECK(is_refused(npy("<f4", "(0, 4294967296, 4294967296)", ""), "overflows"));
  CHECK(is_refused(npy("<c16", "(576460752303423488,)", ""), "overflows"));
  CHECK(is_refused(npy("<f4", "(1099511627776,)", "\1\2\3\4"), "only 4 follow"));
  CHECK(is_refused("\x93NUMPY\2\0\xff\xff\xff\xff{"s, "4294967295"));
  CHECK(is_refused("\x93NUMPY\1\0\xff\xff{"s, "truncated"));
  if (!no_zlib) CHECK(is_refused(gzipped(npy("<f4", "(1099511627776,)", "\1\2")), "truncated"));
  CHECK(ga::memory_stats().allocations == allocations);
}

TEST_CASE("load refuses a file cut at any byte") {
  for (const auto& whole :
       {three_integers(), "\0\0\x0b\1\0\0\0\2\0\1\0\2"s, gzipped(three_integers())}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      CAPTURE(size);
      CHECK(is_refused(whole.substr(0, size), ""));
    }
  }
}

TEST_CASE("file_info gives the shape and type" * doctest::skip(no_zlib)) {
  const auto info = ga::file_info(scratch_file(gzipped(npy(">i2", "(1, 2)", "abcd"))).path);
  CHECK(info.shape == ga::dims{1, 2});
  CHECK(info.dtype == "int16");
}

TEST_CASE("load reads gzip" * doctest::skip(no_zlib)) {
  const auto plain = npy_vector("<i4", first_integers(2500001));
  CHECK(follows(load_bytes<int>(gzipped(plain)), 2500001, [](int64_t i) { return i; }));

  const auto members =
      gzipped(three_integers().substr(0, 20)) + gzipped("") + gzipped(three_integers().substr(20));
  CHECK(holds(load_bytes<int>(members + std::string(9, '\0')), 3, {0, 1, 2}));

  for (const std::size_t zeros : {1, 200000}) {
    const auto padded = gzipped(three_integers().substr(0, 20)) + std::string(zeros, '\0') +
                        gzipped(three_integers().substr(20));
    CHECK(holds(load_bytes<int>(padded), 3, {0, 1, 2}));
  }
}

TEST_CASE("load never gives wrong values from damaged gzip" * doctest::skip(no_zlib)) {
  const auto whole = gzipped(three_integers() + "what follows an array is ignored");
  CHECK(is_refused(std::string(whole).replace(whole.size() - 8, 4, "\1\2\3\4"), "damaged"));
  for (std::size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    CAPTURE(bit);
    auto damaged = whole;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    // Some bits, such as those of the time stamp, do not matter.
    if (!is_refused<int>(damaged, "")) CHECK(holds(load_bytes<int>(damaged), 3, {0, 1, 2}));
  }
}

TEST_CASE("load reads files that other programs wrote (needs GPUARRAY_DATA)" *
          doctest::skip(no_data())) {
  CHECK(holds(ga::load<double>(public_file("npy/python3.npy")), 2, {1, 1}));
  CHECK(holds(ga::load<double>(public_file("npy/win64python2.npy")), 2, {1, 1}));
  CHECK(follows(ga::load<double>(public_file("npy/example_f64_big_endian_fortran.npy")), {2, 3, 4},
                [](int64_t i) { return i; }));

  const auto skeleton = ga::load<int>(public_file("npy/bw_text_skeleton.npy"));
  const auto pixels = skeleton.to_host();
  CHECK(skeleton.shape() == ga::dims{333, 516});
  CHECK(std::accumulate(pixels.begin(), pixels.end(), 0) == 7644);

  const auto is_refused_as = [](const char* name, const char* type) {
    return throws<ga::io_error>([&] { return ga::load<double>(public_file(name)); }, {name, type});
  };
  CHECK(is_refused_as("npy/py3-objarr.npy", "object"));
  CHECK(is_refused_as("npy/stable-loc-scale-sample-data.npy", "structured"));
  CHECK(is_refused_as("npy/example_c64_big_endian_standard.npy", "complex128"));
  CHECK(follows(ga::load<ga::complex128>(public_file("npy/example_c64_big_endian_standard.npy")),
                {2, 3, 4}, [](auto i) { return ga::complex128(1, -1) * static_cast<double>(i); }));
}

TEST_CASE("load reads MNIST (needs GPUARRAY_DATA and zlib)" * doctest::skip(no_data() || no_zlib)) {
  const auto labels = ga::load<int>(public_file("mnist/t10k-labels-idx1-ubyte.gz"));
  CHECK(holds(labels(slice(0, 10)), 10, {7, 2, 1, 0, 4, 1, 4, 9, 5, 9}));

  const auto images = ga::load<std::uint8_t>(public_file("mnist/t10k-images-idx3-ubyte.gz"));
  const auto pixels = images.to_host();
  CHECK(images.shape() == ga::dims{10000, 28, 28});
  CHECK(std::accumulate(pixels.begin(), pixels.end(), 0) == 264923200);
}
