// numpy/read_back.py has the Python package write and read every type and shape.
#include <doctest/doctest.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <gpuarray/safetensors.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"
#include "support/files.hpp"
#include "support/full_disk.hpp"
#include "support/with_file.hpp"

namespace {

using namespace std::string_literals;
using namespace support;

std::string file_of(const std::string& header, const std::string& elements) {
  return ga::detail::little_endian(header.size(), 8) + header + elements;
}

std::string entry(const char* name, const char* shape, const char* offsets,
                  const char* dtype = "U8") {
  return text('"', name, R"(":{"dtype":")", dtype, R"(","shape":)", shape, R"(,"data_offsets":)",
              offsets, "}");
}

ga::safetensors_reader opened(const std::string& bytes) {
  return ga::safetensors_reader(scratch_file(bytes).path);
}

verdict is_refused(const std::string& bytes, const char* phrase) {
  return throws<ga::io_error>([&] { return opened(bytes); }, {"safetensors_reader", phrase});
}

struct with_writer : with_file {
  ga::safetensors_writer writer{file.path};

  explicit with_writer(const ga::dims& shape) : with_file(shape) { writer.add("a", whole); }
};

}  // namespace

TEST_CASE("a tensor loads from any offset, and converts") {
  std::string header = "{" + entry("a", "[2]", "[0,8]", "F32") + "}";
  header.resize(55, ' ');
  const auto in = opened(file_of(header, "\0\0\xc0\x3f\0\0\0\xc0"s));
  CHECK(holds(in.load<float>("a"), 2, {1.5, -2}));
  CHECK(holds(in.load<ga::bfloat16>("a"), 2, {1.5, -2}));
  CHECK(in.metadata().empty());
  CHECK(throws<ga::io_error>([&] { return in.load<int>("a"); }, {"tensor 'a'", "float32"}));
  CHECK(throws<ga::io_error>([&] { return in.info("b"); }, {"tensor 'b'", "no such tensor"}));
}

TEST_CASE("a tensor that no array can hold does no harm to the others") {
  const auto in = opened(file_of(
      text(R"({"__metadata__":null,)", entry("small", "[2]", "[2,4]", "F8_E4M3"), ",",
           entry("deep", "[1,1,1,1,1,1,1,1,1]", "[4,5]"), ",",
           entry("vast", "[0,4611686018427387904,4]", "[5,5]"), ",",
           R"("b":{"note":[{"shape":-1}],"shape":[],"data_offsets":[0,2],"dtype":"BF16"}})"),
      "\xc0\x3fxyz"));
  CHECK(in.names() == std::vector<std::string>{"small", "deep", "vast", "b"});
  CHECK(in.info("b").dtype == "bfloat16");
  CHECK(holds(in.load<double>("b"), {}, {1.5}));
  CHECK(throws<ga::io_error>([&] { return in.load<float>("small"); }, {"F8_E4M3"}));
  CHECK(throws<ga::io_error>([&] { return in.load<float>("deep"); }, {"axes"}));
  CHECK(throws<ga::io_error>([&] { return in.load<float>("vast"); }, {"overflows"}));
}

TEST_CASE("a damaged safetensors file is refused with its cause") {
  const std::string a = entry("a", "[2]", "[0,2]");
  const std::map<std::string, const char*> causes{
      {entry("a", "[3]", "[0,2]"), "takes 3 bytes"},
      {entry("a", "[1099511627776]", "[0,1099511627776]"), "truncated"},
      {entry("a", "[4294967296,4294967296]", "[0,2]"), "overflows"},
      {entry("a", "[1]", "[0,1]"), "goes on"},
      {entry("a", "[1]", "[1,2]"), "gap"},
      {a + "," + entry("b", "[1]", "[1,2]"), "overlaps"},
      {a + "," + a, "'a' twice"},
      {entry("a", "[2]", "[2,0]"), "a start and then an end"},
      {entry("a", "[-2]", "[0,2]"), "whole numbers"},
      {entry("a", "[2.0]", "[0,2]"), "whole numbers"},
      {entry("a", "[[2]]", "[0,2]"), "whole numbers"},
      {entry("a", "2", "[0,2]"), "in a list"},
      {R"("a":{"dtype":"U8","shape":[2]})", "no data_offsets"},
      {R"("a":{"dtype":8})", "not a string"},
      {R"("a":[])", "not a JSON object"},
      {a + R"(,"__metadata__":{"step":3})", "strings to strings"},
      {a + ",", "not JSON"},
      {entry("\xff", "[2]", "[0,2]"), "UTF-8"}};
  for (const auto& each : causes) {
    INFO(each.first);
    CHECK(is_refused(file_of("{" + each.first + "}", "xy"), each.second));
  }
  const std::string whole = file_of("{" + a + "}", "xy");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    CHECK(is_refused(whole.substr(0, size), "truncated"));
  }
  CHECK(is_refused("", "empty"));
  CHECK(is_refused(file_of("[]", ""), "not a JSON object"));
  CHECK(is_refused("version 1\noid sha256:0\nsize 548105171\n", "Git LFS"));
  CHECK(is_refused("PK\3\4\0\0\10\10"s, "ZIP"));
  CHECK(is_refused("\x93NUMPY\1\0"s, "not safetensors"));
}

TEST_CASE("safetensors_writer takes the values of views at once, and aligns them") {
  const scratch_file file("old");
  auto a = counting<std::int8_t>({1, 3});
  ga::safetensors_writer out(file.path, {{"k", "v"}});
  out.add("b", a);
  out.add("a", counting<std::int16_t>({2, 2}).T());
  a = 9;
  CHECK(content_of(file.path) == "old");
  out.close();
  CHECK(content_of(file.path) ==
        file_of(R"({"__metadata__":{"k":"v"},)"
                R"("b":{"data_offsets":[8,11],"dtype":"I8","shape":[1,3]},)"
                R"("a":{"data_offsets":[0,8],"dtype":"I16","shape":[2,2]}})",
                "\0\0\2\0\1\0\3\0\0\1\2"s));
  CHECK(throws<ga::io_error>([&] { out.close(); }, {"closed"}));
}

TEST_CASE("a tensor of several chunks comes back whole") {
  const scratch_file file("");
  const auto values = counting<int>(1'300'001);
  ga::safetensors_writer out(file.path);
  out.add("flag", constant<bool>(1, 1));
  out.add("values", values);
  out.close();
  CHECK(ga::safetensors_reader(file.path).load<int>("values").to_host() == values.to_host());
}

TEST_CASE("a refused tensor leaves the writer usable") {
  const scratch_file file("old");
  ga::safetensors_writer out(file.path);
  const auto a = counting(2);
  out.add("a", a);
  CHECK(throws<ga::value_error>([&] { out.add("a", a); }, {"already"}));
  CHECK(throws<ga::value_error>([&] { out.add("\xff", a); }, {"UTF-8"}));
  CHECK(throws<ga::value_error>([&] { out.add("__metadata__", a); }, {"reserved"}));
  CHECK(throws<ga::io_error>([&] { out.add("z", ga::device_array<ga::complex128>(1)); },
                             {"complex128"}));
  ga::detail::settings().allocations_before_failure = 0;
  CHECK(throws<ga::out_of_memory>([&] { out.add("b", a); }, {}));
  out.close();
  CHECK(ga::safetensors_reader(file.path).names() == std::vector<std::string>{"a"});
  CHECK(throws<ga::value_error>([&] { return ga::safetensors_writer(file.path, {{"k", "\xff"}}); },
                                {"UTF-8"}));
  CHECK(throws<ga::io_error>([] { return ga::safetensors_writer("/dev/null"); }, {"regular file"}));
}

TEST_CASE("a failed or abandoned safetensors_writer leaves the old file whole") {
  const scratch_file file("old");
  ga::safetensors_writer(file.path).add("a", counting(100));
  CHECK(is_untouched(file));
  for (const rlim_t room : {100, 420}) {
    ga::safetensors_writer out(file.path);
    const auto a = counting(100);
    const auto save = [&] {
      out.add("a", a);
      out.close();
    };
    CHECK(runs_out_of_room(room, save, room == 100 ? "add" : "close"));
    CHECK(is_untouched(file));
    CHECK(throws<ga::io_error>([&] { out.close(); }, {"given up"}));
  }
}

TEST_CASE("a failed allocation changes nothing in safetensors, and leaves a writer open") {
  const auto in = opened(file_of("{" + entry("a", "[2]", "[0,2]") + "}", "\1\2"));
  CHECK(fails_cleanly([&](operands& o) { o.whole = in.load<int>("a"); }));
  CHECK(fails_cleanly<with_writer>([](with_writer& o) {
    o.writer.add("b", o.whole.T());
    o.writer.close();
  }));
}
