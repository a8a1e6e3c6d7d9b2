#include <sys/stat.h>

#include <cstdint>
#include <fstream>
#include <limits>
#include <string>
#include <thread>
#include <vector>

#include <gpuarray/complex.hpp>
#include <gpuarray/text.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"
#include "support/files.hpp"
#include "support/with_file.hpp"

using namespace support;

namespace {

using names = std::vector<std::string>;
constexpr double missing = not_a_number;

template <class T = double>
ga::device_array<T> table_in(const std::string& content, const ga::text_options& options = {}) {
  return ga::load_text<T>(scratch_file(content).path, options);
}

names names_in(const std::string& content, const ga::text_options& options = {}) {
  return ga::text_columns(scratch_file(content).path, options);
}

template <class T = double>
verdict is_refused(const std::string& content, std::initializer_list<const char*> phrases,
                   const ga::text_options& options = {}) {
  return throws<ga::io_error>([&] { return table_in<T>(content, options); }, phrases);
}

std::string replaced(const std::string& content, char old, const std::string& by) {
  std::string result;
  for (const char c : content) result += c == old ? by : std::string(1, c);
  return result;
}

std::string repeated(const std::string& part, int count) {
  std::string result;
  while (count-- > 0) result += part;
  return result;
}

// The table, as other programs and people would save it.
std::vector<std::string> other_forms_of(const std::string& csv) {
  const std::string with_commas = replaced(replaced(csv, ',', ";"), '.', ",");
  const std::string bare = replaced(csv, '"', "");
  const std::string quoted = '"' + replaced(replaced(bare, ',', R"(",")"), '\n', "\"\n\"");
  return {replaced(csv, ',', ";"),
          replaced(csv, ',', "\t"),
          replaced(csv, ',', " , "),
          replaced(csv, ',', ", "),
          with_commas,
          replaced(with_commas, ';', "\t"),
          quoted.substr(0, quoted.size() - 1),
          replaced(csv, '\n', "\r\n"),
          replaced(csv, '\n', "\r"),
          replaced(csv, '\n', "\n\n"),
          csv.substr(0, csv.size() - 1),
          "\xef\xbb\xbf" + csv,
          "Survey of 2024, part 2\n\n# by hand; \"twice\n" + csv + "# end\n",
          "Messung vom 3. Mai\n" + with_commas};
}

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  const std::string csv = "time,\"mean level\",count\n1,-2.5,30\n2,0.25,40\n";
  std::vector<std::string> forms = other_forms_of(csv);
  forms.insert(forms.end(),
               {csv, "  time \"mean level\"\tcount \n 1  -2.5 30\n\t2 .25   40 \n",
                "Title,,\n,,\ntime,mean level,count\n+1,-25E-1,3D+01\n2.,0.25,40 # last\n",
                "sep=;\ntime;mean level;count\n1;-2,5;30\n2;0,25;4,0e1#last\n",
                "# time,mean level,count\n1,-2.5,30\n#9,9,9\n2,0.25,40\n"});
  for (const std::string& form : forms) {
    CAPTURE(form);
    CHECK(holds(table_in(form), {2, 3}, {1, -2.5, 30, 2, 0.25, 40}));
    CHECK(names_in(form) == names{"time", "mean level", "count"});
  }
}

TEST_CASE("a table always has two axes") {
  CHECK(holds(table_in("7"), {1, 1}, {7}));
  CHECK(holds(table_in("Air temperature\n1.5\n2\n"), {2, 1}, {1.5, 2}));
  CHECK(names_in("Air temperature\n1.5\n2\n") == names{"Air temperature"});
  CHECK(holds(table_in("1 2 3\n"), {1, 3}, {1, 2, 3}));
  CHECK(table_in("").shape() == ga::dims{0, 0});
  CHECK(table_in("# # only a remark\n# \n", {.delimiter = ' '}).shape() == ga::dims{0, 0});
  CHECK(table_in("first name,age\n").shape() == ga::dims{0, 2});
  CHECK(names_in("first name,age\n") == names{"first name", "age"});
  CHECK(names_in("# a remark\n1,2\n").empty());
}

TEST_CASE("missing and extreme values in text") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  CHECK(holds(table_in("NaN,na,-INF,+Infinity\n1e400,-1e-400,0.001e311,\n"), {2, 4},
              {missing, missing, -inf, inf, inf, 0, 1e308, missing}));
  CHECK(holds(table_in<float>("1e39 1e-46 1e-45 1e99999999999999999999"), {1, 4},
              {infinity, 0, std::numeric_limits<float>::denorm_min(), infinity}));
  CHECK(holds(table_in("1.#INF,-1.#INF00,1.#QNAN0\n0,-1.#IND00e+000,5\n"), {2, 3},
              {inf, -inf, missing, 0, missing, 5}));
  CHECK(is_refused("0;1,#INF;5\n", {"line 1"}));
  CHECK(is_refused("0,1.#J\n", {"'1.#J' is not a number"}));
  CHECK(holds(table_in("1\t\t3\n\t\t\n"), {2, 3}, {1, missing, 3, missing, missing, missing}));
  CHECK(holds(table_in("a,b\n,\n1,2\n"), {2, 2}, {missing, missing, 1, 2}));
  CHECK(holds(table_in("name,v\nbob,\nann,3\n", {.columns = {1}}), {2, 1}, {missing, 3}));
  CHECK(names_in("name,v\nbob,\nann,3\n") == names{"name", "v"});
  CHECK(holds(table_in("bob,\n,3\n", {.columns = {1}}), {2, 1}, {missing, 3}));
  CHECK(holds(table_in("code,v\nA1,\n12,3\n", {.columns = {1}}), {2, 1}, {missing, 3}));
  CHECK(holds(table_in(",a\n0,5\n", {.columns = {0}}), {1, 1}, {0}));
}

TEST_CASE("integers in text are exact or refused") {
  CHECK(holds(table_in<std::uint8_t>("7,200"), {1, 2}, {7, 200}));
  CHECK(holds(table_in<int64_t>("9007199254740993 -9223372036854775808 +1"), {1, 3},
              {9007199254740993, INT64_MIN, 1}));
  CHECK(holds(table_in<std::uint64_t>("18446744073709551615 -0"), {1, 2}, {UINT64_MAX, 0}));
  CHECK(holds(table_in<bool>("0,1"), {1, 2}, {false, true}));
  CHECK(is_refused<std::uint8_t>("300", {"line 1, column 1", "'300'", "uint8"}));
  CHECK(is_refused<std::uint64_t>("1,-1", {"column 2", "uint64"}));
  CHECK(is_refused<int64_t>("9223372036854775808", {"int64"}));
  CHECK(is_refused<bool>("2", {"bool"}));
  CHECK(is_refused<int>("1,2\n3,4.5\n", {"line 2, column 2", "int32"}));
  CHECK(is_refused<int>("1,2\n3,\n", {"line 2, column 2", "empty"}));
  CHECK(is_refused("1+2j", {"float64"}));
}

TEST_CASE("columns that are not wanted may hold anything") {
  const std::string people =
      "name,born,\"height \"\"m\"\"\",note\n"
      "\"Lee, Ann\",2001-03-04 12:00,1.5,\"two\nlines; 3\"\n"
      "flat #5,,1.75,\"5\" nails\n"
      "Zoë,#N/A,2,a;b\n";
  CHECK(holds(table_in(people, {.columns = {2, -2}}), {3, 2}, {1.5, 1.5, 1.75, 1.75, 2, 2}));
  CHECK(names_in(people) == names{"name", "born", "height \"m\"", "note"});
  CHECK(names_in(people, {.columns = {-1, 0}}) == names{"note", "name"});
  CHECK(is_refused(people, {"line 2, column 1", "'Lee, Ann'", "columns"}));
  CHECK(is_refused(people, {"4 cells", "columns"}, {.columns = {4}}));
}

TEST_CASE("no row of text is dropped in silence") {
  CHECK(is_refused("1,2\n3\n", {"load_text", "line 2, column 2", "1 cells"}));
  CHECK(is_refused("1,2\r\n\r\n3,4,5\r\n", {"line 3, column 3"}));
  CHECK(is_refused("a,b\n1,oops\n3,4\n", {"line 2, column 2", "'oops'", "skip_rows"}));
  CHECK(is_refused("a,b\n1,oops\n3,4\n", {"line 2, column 2"}, {.columns = {1}}));
  CHECK(is_refused("1,2\nx,y\n3,4\n", {"line 2, column 1"}));
  CHECK(is_refused("t,v\nN/A,N/A\n1,2\n", {"line 2, column 1", "'N/A'"}));
  CHECK(is_refused("v\nnull\n-\n3\n", {"line 2", "'null'"}));
  CHECK(is_refused("***** *****\n1 2\n", {"line 1"}));
  CHECK(holds(table_in("t,v\ns,-\n---,---\n1,2\n"), {1, 2}, {1, 2}));
  CHECK(holds(table_in<ga::complex64>("1+2J\n3\n"), {2, 1}, {{1, 2}, {3, 0}}));
  CHECK(is_refused("x y\n-0.1E+01-0.5E+01\n 0.1E+01 0.2E+01\n", {"line 2"}));
  CHECK(is_refused("x\n−1.5e-3\n2.5e-3\n", {"line 2"}));
  CHECK(is_refused("x\n5 kg\n6\n", {"line 2"}));
  CHECK(is_refused("x;y\n1,#INF;<NA>\n2,5;3\n", {"line 2"}));
  CHECK(is_refused("day,v\nMon,#VALUE!\nTue,2\n", {"line 2", "'#VALUE!'"}, {.columns = {1}}));
  CHECK(is_refused("a;b\n1;2\n#NV;3\n", {"line 3", "comment"}));
  CHECK(is_refused("a,b\n1,2\n#N/A Invalid,n/a\n", {"line 3", "comment"}));
  CHECK(is_refused("1\n#WERT!\n", {"line 2", "comment"}));
  CHECK(is_refused("1,2\n#####,#####\n", {"line 2", "comment"}));
  CHECK(holds(table_in("#X,Y\n1.# remark\n2.\n#TODO\n"), {2, 1}, {1, 2}));
  CHECK(holds(table_in("time,2m wind\n--,--\n1,2\n"), {1, 2}, {1, 2}));
  CHECK(is_refused("1.2.3\n4\n", {"line 1", "'1.2.3'"}));
  CHECK(is_refused("1.234,5;2.345,6\n9,5;3,5\n", {"line 1"}));
  CHECK(is_refused("a|b\n1|2\n", {"line 2", "delimiter"}));
  CHECK(is_refused("ann,red\nbob,blue\n", {"no number"}));
  CHECK(is_refused("1,2\n3,\"4\n5,6\n", {"line 2, column 2", "quote"}));
  CHECK(is_refused("1,\"a\n2,\"b\"\n", {"line 1", "quote"}, {.delimiter = ',', .columns = {0}}));
  CHECK(is_refused("1,2\n#N/A,4\n", {"line 2", "comment"}));
  CHECK(is_refused("1,#N/A\n", {"'#N/A' is not a number"}));
  CHECK(is_refused(repeated("1\n", 500) + "7,8\n", {"line 501"}));
  CHECK(is_refused("1\n", {"1 lines", "skip_rows"}, {.skip_rows = 2}));
  CHECK(holds(table_in("a|b\n1|2\n", {.delimiter = '|'}), {1, 2}, {1, 2}));
  CHECK(holds(table_in("id,2019\n\n1,2\n", {.skip_rows = 1}), {1, 2}, {1, 2}));
}

TEST_CASE("ambiguous text names the option that settles it") {
  const std::string prices = "price\n1,5\n2,25\n";
  CHECK(is_refused(prices, {"line 2", "delimiter", "decimal"}));
  CHECK(holds(table_in(prices, {.decimal = ','}), {2, 1}, {1.5, 2.25}));
  CHECK(holds(table_in(prices, {.delimiter = ';'}), {2, 1}, {1.5, 2.25}));
  CHECK(holds(table_in(prices, {.delimiter = ','}), {2, 2}, {1, 5, 2, 25}));

  CHECK(is_refused("1,000\t2\n", {"line 1, column 1", "thousands", "decimal"}));
  CHECK(is_refused("a\tb\n\t24,092\n", {"line 2, column 2", "thousands"}));
  CHECK(is_refused("a;b\n1,5;2\n2,5\n", {"delimiter"}, {.columns = {0}}));
  CHECK(holds(table_in("1,000\t2\n3\t4,5\n"), {2, 2}, {1, 2, 3, 4.5}));
  CHECK(is_refused("1,5;2\n1.000;3\n", {"line 2, column 1", "thousands"}));
  CHECK(is_refused("1.5;2\n1,000;3\n", {"line 2, column 1", "'1,000'"}));
  CHECK(is_refused("a\tb\n1 000\t2\n3 000\t4\n", {"line 2", "spaces", "tabs"}));
  CHECK(is_refused("a,b\n1 000,2\n3 000,4\n", {"line 2", "spaces", "commas"}));
  CHECK(is_refused("price\n1 000\n2 500,25\n", {"line 2", "'1 000'", "delimiter"}));
  CHECK(holds(table_in("price\n1 000\n", {.delimiter = ' '}), {1, 2}, {1, 0}));
  CHECK(holds(table_in("n m\n1 200\n"), {1, 2}, {1, 200}));
  CHECK(is_refused("Price [EUR]\tn\n1 000,5\t2\n", {"spaces", "tabs"}));
  CHECK(is_refused("Jan 1 2020,$5\nJan 2 2020,$6\n", {"spaces", "delimiter"}, {.columns = {1}}));
  CHECK(is_refused("Room 1\t5%\nRoom 2\t6%\n", {"spaces", "delimiter"}, {.columns = {1}}));
  CHECK(is_refused<ga::complex128>("(1,2) (3,4)\n(5,6) (7,8)\n", {"line 1", "not a number"}));
  CHECK(is_refused("\"1,5\",2\n", {"decimal"}));
  CHECK(holds(table_in("\"1,5\",2\n", {.delimiter = ',', .decimal = ','}), {1, 2}, {1.5, 2}));

  CHECK(is_refused("1,5;a\n", {"semicolons", "commas", "delimiter"}, {.columns = {0}}));
  CHECK(is_refused("Results, final\n1,5;a\n", {"delimiter"}, {.columns = {0}}));
  CHECK(holds(table_in("v;w\n1,5;a\n", {.columns = {0}}), {1, 1}, {1.5}));

  const std::string colours = "red,1\n#00ff00,2\n";
  CHECK(is_refused(colours, {"line 2", "comment"}, {.columns = {1}}));
  CHECK(is_refused("name,v\n#00ff00,\n", {"line 2", "comment"}, {.columns = {1}}));
  CHECK(holds(table_in(colours, {.columns = {1}, .comment = '\0'}), {2, 1}, {1, 2}));
  CHECK(holds(table_in(colours, {.columns = {1}, .comment = '#'}), {1, 1}, {1}));
  CHECK(throws<ga::io_error>([] { return names_in("Title\n1.5,2\n"); }, {"1 names", "2 cells"}));
}

TEST_CASE("what is not UTF-8 text is refused by name") {
  CHECK(is_refused(std::string("\xff\xfe"
                               "1\0,\0",
                               6),
                   {"UTF-16"}));
  CHECK(is_refused(std::string("1\0,\0", 4), {"line 1", "UTF-16"}));
  CHECK(is_refused("1\n" + std::string((64U << 20U) + 1, '2'), {"line 2", "64 MiB"}));
  CHECK(throws<ga::io_error>([] { return ga::load_text<int>("no/such.csv"); }, {"no/such.csv"}));
  CHECK(throws<ga::value_error>([] { return table_in("1", {.delimiter = '.'}); }, {"delimiter"}));
  CHECK(throws<ga::value_error>([] { return table_in("1", {.skip_rows = -1}); }, {"skip_rows"}));
}

TEST_CASE("line ends may fall anywhere among the blocks of a pipe") {
  const scratch_file file("");
  const fs::path pipe = file.folder / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  const std::jthread writer([&] { std::ofstream(pipe) << repeated("1;2\r\n", 70000) << "3;x"; });
  CHECK(throws<ga::io_error>([&] { return ga::load_text<int>(pipe); }, {"line 70001, column 2"}));
}

TEST_CASE("save_text round-trips") {
  const scratch_file file("old");
  const auto values = tabulate<double>(
      {300, 400}, [](int64_t i) { return ga::detail::bit_cast<double>(scramble(i)); });
  ga::save_text(file.path, values);
  CHECK(holds(ga::load_text<double>(file.path), {300, 400}, values.to_host()));

  ga::save_text(file.path, counting<float>({2, 3}).T() * 0.1F);
  CHECK(content_of(file.path) == "0,0.3\n0.1,0.4\n0.2,0.5\n");
  ga::save_text(file.path, ga::device_array<std::int8_t>{-7, 65});
  CHECK(content_of(file.path) == "-7\n65\n");

  const auto halves = tabulate<ga::half>({50, 1}, noise);
  ga::save_text(file.path, halves);
  const auto expected = halves.to_host();
  CHECK(holds(ga::load_text<ga::half>(file.path), {50, 1}, {expected.begin(), expected.end()}));

  const std::vector<ga::complex64> numbers{{1, -2}, {1e-20F, 3e20F}, {infinity, not_a_number}};
  ga::save_text(file.path, ga::to_device(numbers));
  CHECK(holds(ga::load_text<ga::complex64>(file.path), {3, 1}, numbers));
  CHECK(holds(table_in<ga::complex128>(" (1e+0-2e-1j) 3i 4"), {1, 3}, {{1, -0.2}, {0, 3}, {4, 0}}));

  const std::string before = content_of(file.path);
  CHECK(throws<ga::shape_error>([&] { ga::save_text(file.path, counting({2, 2, 2})); }));
  CHECK(content_of(file.path) == before);
}

TEST_CASE("text may be compressed (needs zlib)" * doctest::skip(no_zlib)) {
  const scratch_file file("");
  const fs::path packed = file.folder / "table.csv.gz";
  ga::save_text(packed, counting({50000, 2}));
  const std::string bytes = content_of(packed);
  CHECK(bytes.starts_with("\x1f\x8b"));
  CHECK(follows(table_in<int>(bytes), {50000, 2}, [](int64_t i) { return i; }));
  CHECK(is_refused(bytes.substr(0, bytes.size() - 9), {"after line", "truncated"}));
}

TEST_CASE("public tables in every form (needs GPUARRAY_DATA)" * doctest::skip(no_data())) {
  const auto co2 = ga::load_text<double>(public_file("tables/co2.csv"));
  REQUIRE(co2.shape() == ga::dims{2284, 2});
  CHECK(ga::sum(ga::isnan(co2)).item() == 59);
  CHECK(agrees(ga::sum(ga::where(ga::isnan(co2(_, 1)), 0.0, co2(_, 1))).item() / (2284 - 59),
               340.1422471910, {1e-12}));
  for (const char* name : {"tables/co2.csv", "tables/longley.csv"}) {
    const auto clean = ga::load_text<double>(public_file(name));
    for (const std::string& form : other_forms_of(content_of(public_file(name)))) {
      CAPTURE(form.substr(0, 100));
      CHECK(holds(table_in(form), clean.shape(), clean.to_host()));
      CHECK(names_in(form) == ga::text_columns(public_file(name)));
    }
  }

  const std::string norris = content_of(public_file("tables/Norris.dat"));
  CHECK(is_refused(norris, {"skip_rows"}));
  const auto points = table_in(norris, {.skip_rows = 60});
  REQUIRE(points.shape() == ga::dims{36, 2});
  CHECK(holds(points(1), {2}, {338.8, 337.4}));
}

TEST_CASE("a failed allocation changes nothing in reading or writing a table") {
  const std::string tall = repeated("1,2,3\n", 200000);
  CHECK(fails_cleanly([](operands& o) { o.keep(table_in("a,b\n1,2\n3,4\n")); }));
  CHECK(fails_cleanly([&](operands& o) { o.keep(table_in(tall)); }));
  CHECK(fails_cleanly<with_file>([](with_file& o) { ga::save_text(o.file.path, o.x.T() * 0.1F); }));
}
