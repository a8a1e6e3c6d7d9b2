// What the generated programs run in. It hands them each case's data, and writes their outputs for
// Python to judge. records.py describes the files.
#pragma once

#include <any>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <gpuarray/complex.hpp>
#include <gpuarray/ops/indexing/subscripts.hpp>
#include <gpuarray/ops/rearranging/join.hpp>
#include <gpuarray/ops/rearranging/pad.hpp>
#include <gpuarray/ops/rearranging/repeat.hpp>
#include <gpuarray/ops/rearranging/shift.hpp>
#include <gpuarray/ops/statistics/nan_reductions.hpp>

#include "../../support/setting_scope.hpp"

namespace ga = gpuarray;

namespace oracle {

// The numbers are an axis, a start, a stop and a step.
template <class Operand>
auto sliced(const Operand& e, const ga::dims& n) {
  return ga::swapaxes(ga::swapaxes(e, 0, n[0])(ga::slice(n[1], n[2], n[3])), 0, n[0]);
}

inline ga::dims dims(const std::vector<std::int64_t>& numbers) {
  ga::dims result;
  for (const std::int64_t number : numbers) result.push_back(number);
  return result;
}

inline std::string text(const std::vector<std::int64_t>& codes) {
  std::string result;
  for (const std::int64_t code : codes) result += static_cast<char>(code);
  return result;
}

// The functions of recurrences.py.
struct halving {
  GPUARRAY_FN double operator()(double state, double x) const { return (state / 2) + x; }
};

struct reflecting {
  GPUARRAY_FN float operator()(float state, float x, float y) const {
    return std::fabs(state - x) + y;
  }
};

struct hashing {
  GPUARRAY_FN std::uint32_t operator()(std::uint32_t state, std::uint32_t x) const {
    return (state * 31) + x;
  }
};

// All cases are uploaded together and downloaded at the end, so the host never waits in between.
// A missing order between streams can then show, and processes share a GPU well.
class cases {
 public:
  explicit cases(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path);
    for (std::string line; std::getline(file, line);) {
      std::istringstream words(line);
      int id = 0;
      std::string name;
      std::string type;
      std::size_t size = 0;
      words >> id >> name >> type >> size;
      record& entry = records_[id][name];
      for (std::int64_t extent = 0; words >> extent;) entry.shape.push_back(extent);
      entry.bytes.resize(size);
      file.read(entry.bytes.data(), static_cast<std::streamsize>(size));
    }
  }

  void run(void (*program)(cases&), const std::string& path) {
    for (const auto& [id, records] : records_) {
      current_ = id;
      const support::large_routes routes(id % 2 == 0);
      auto& share = ga::detail::settings().peeled_share;
      const support::setting_scope<std::int64_t> borders(share, id % 4 == 0 ? 1 : share);
      try {
        program(*this);
      } catch (const std::exception& error) {
        throw std::runtime_error("case " + std::to_string(id) + " threw: " + error.what());
      }
    }
    std::ostringstream content;
    for (const auto& write : outputs_) write(content);
    std::ofstream(path, std::ios::binary) << content.str();
  }

  template <class T>
  ga::device_array<T> input(const std::string& name) {
    std::any& array = records_.at(current_).at(name).array;
    if (!array.has_value()) {
      for (auto& [id, records] : records_) records.at(name).template upload<T>();
    }
    return std::move(*std::any_cast<std::shared_ptr<ga::device_array<T>>>(array));
  }

  template <class T>
  void output(const std::string& name, ga::device_array<T>& array) {
    const auto kept = std::make_shared<ga::device_array<T>>(std::move(array));
    outputs_.emplace_back([kept, name, id = current_](std::ostream& out) {
      out << id << ' ' << name << ' ' << ga::detail::dtype_name<T>();
      for (const std::int64_t extent : kept->shape()) out << ' ' << extent;
      out << '\n';
      const auto count = static_cast<std::size_t>(kept->size());
      const auto values = std::make_unique<T[]>(count);
      kept->copy_to(std::span(values.get(), count));
      out.write(reinterpret_cast<const char*>(values.get()), kept->nbytes());
    });
  }

  // The steps are those of layouts.py.
  template <class T>
  ga::device_view<T> view(const std::string& name, ga::device_array<T>& array) const {
    enum move : std::uint8_t { slice, index, new_axis, reshape, transpose };
    const std::vector<std::int64_t> steps = numbers(name);
    ga::device_view<T> v = array;
    for (auto next = steps.begin(); next != steps.end();) {
      const std::int64_t kind = *next++;
      ga::dims n;
      for (std::int64_t count = *next++; count > 0; --count) n.push_back(*next++);
      if (kind == slice) v.rebind(sliced(v, n));
      if (kind == index) v.rebind(v(n[0]));
      if (kind == new_axis) v.rebind(v(ga::newaxis));
      if (kind == reshape) v.rebind(v.reshape(n));
      if (kind == transpose) v.rebind(ga::transpose(v, n));
    }
    return v;
  }

  [[nodiscard]] std::vector<std::int64_t> numbers(const std::string& name) const {
    const std::string& bytes = records_.at(current_).at(name).bytes;
    std::vector<std::int64_t> result(bytes.size() / sizeof(std::int64_t));
    bytes.copy(reinterpret_cast<char*>(result.data()), bytes.size());
    return result;
  }

  [[nodiscard]] std::int64_t number(const std::string& name) const { return numbers(name).at(0); }

  [[nodiscard]] ga::dims axes(const std::string& name) const { return dims(numbers(name)); }

  [[nodiscard]] const ga::stream& stream(const std::string& name) const {
    return streams_.at(number(name));
  }

  void launch(const std::string& name, const ga::graph& graph) const {
    for (const std::int64_t choice : numbers(name)) {
      const ga::stream_scope on(streams_.at(choice));
      graph.launch();
    }
  }

  template <class T, class Operand>
  static void expect_type(const std::string& name, const Operand& /*operand*/) {
    using actual = typename Operand::value_type;
    if constexpr (!std::is_same_v<actual, T>) {
      throw std::runtime_error(name + " is " + ga::detail::dtype_name<actual>() + ", not " +
                               ga::detail::dtype_name<T>());
    }
  }

 private:
  struct record {
    ga::dims shape;
    std::string bytes;
    std::any array;

    template <class T>
    void upload() {
      const std::size_t count = bytes.size() / sizeof(T);
      const auto values = std::make_unique<T[]>(count);
      bytes.copy(reinterpret_cast<char*>(values.get()), bytes.size());
      array = std::make_shared<ga::device_array<T>>(
          ga::to_device(std::span(values.get(), count), shape));
    }
  };

  std::map<int, std::map<std::string, record>> records_;
  int current_ = 0;
  std::vector<ga::stream> streams_ = std::vector<ga::stream>(3);
  std::vector<std::function<void(std::ostream&)>> outputs_;
};

// Each argument names a program, which reads NAME.in and writes NAME.out. A failure ends the
// process, since the device may be unusable after it.
inline int run(const std::map<std::string, void (*)(cases&)>& programs, int argc, char** argv) {
  // Fresh memory is often zero by luck, which would hide an element that nothing wrote.
  ga::detail::settings().poison = true;
  try {
    for (const std::string& name : std::vector<std::string>(argv + 1, argv + argc)) {
      cases(name + ".in").run(programs.at(name), name + ".out");
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return 0;
}

}  // namespace oracle
