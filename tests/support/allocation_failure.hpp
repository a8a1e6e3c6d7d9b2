// Fails the first allocation of an operation, then the second, and so on until it needs no more:
//
//   CHECK(fails_cleanly([](operands& o) { o.resized = o.x + 1; }));
//
// Each time it must throw out_of_memory, change nothing, keep no memory, and work when tried again.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"

namespace support {

template <class Array>
std::string bytes_in_array(const Array& array) {
  const auto values = array.to_host();
  return text(array.shape())
      .append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0]));
}

// What an operation may use and change. The values are small integers, so every sum is exact.
struct operands {
  using description = std::map<std::string, std::string>;

  ga::device_array<float> x;
  ga::device_array<float> y;                                  // has the shape of x
  ga::device_array<float> resized = counting<float>({7, 1});  // has the shape of no result
  ga::device_array<int> whole = tabulate<int>({6, 6}, [](int64_t i) { return i % 5; });
  ga::device_array<int> indices = tabulate<int>(6, [](int64_t i) { return i * 3 % 4; });
  ga::managed_array<float> managed{1, 2, 3};
  ga::pinned_array<float> pinned{4, 5, 6};
  ga::random::generator rng{7};
  std::string result;

  explicit operands(const ga::dims& shape)
      : x(tabulate<float>(shape, [](int64_t i) { return i % 7; })),
        y(tabulate<float>(shape, [](int64_t i) { return i % 5; })) {}

  template <class T, class Allocator>
  void keep(const ga::device_array<T, Allocator>& array) {
    result += bytes_in_array(array);
  }

  [[nodiscard]] description describe() const {
    return {{"x", bytes_in_array(x)},
            {"y", bytes_in_array(y)},
            {"resized", bytes_in_array(resized)},
            {"whole", bytes_in_array(whole)},
            {"indices", bytes_in_array(indices)},
            {"managed", bytes_in_array(managed)},
            {"pinned", bytes_in_array(pinned)},
            {"the generator", bytes_in_array(ga::random::generator(rng).uniform<float>(4))},
            {"the result", result}};
  }

  [[nodiscard]] std::vector<const void*> addresses() const {
    return {x.data(), y.data(), resized.data(), whole.data(), managed.data(), pinned.data()};
  }
};

// The name of the first part that differs, or nothing.
inline std::string difference(const operands::description& a, const operands::description& b) {
  for (const auto& [name, bytes] : a) {
    if (b.at(name) != bytes) return name;
  }
  return {};
}

// `State` is `operands`, or derives from it to describe more.
template <class State = operands>
verdict fails_cleanly(const std::type_identity_t<std::function<void(State&)>>& operation,
                      const ga::dims& shape = {48, 48}) {
  int64_t& countdown = ga::detail::settings().allocations_before_failure;
  State undisturbed(shape);
  operation(undisturbed);
  const auto expected = undisturbed.describe();

  for (int64_t earlier = 0;; ++earlier) {
    const auto fault = [&](const auto&... parts) {
      return verdict{text("after allocation ", earlier + 1, " failed, ", parts...)};
    };
    State state(shape);
    const auto before = state.describe();
    const auto addresses = state.addresses();
    const int64_t in_use = ga::memory_stats().in_use;

    countdown = earlier;
    const verdict threw = throws<ga::out_of_memory>([&] { operation(state); }, {"asked for"});
    if (std::exchange(countdown, -1) >= 0) {
      if (earlier == 0) return {"nothing was allocated"};
      const std::string part = difference(expected, state.describe());
      return {part.empty() ? part : part + " differs between two runs without a failure"};
    }
    if (!threw) return fault(threw);
    if (const int64_t kept = ga::memory_stats().in_use - in_use; kept != 0) {
      return fault(kept, " more bytes are in use");
    }
    if (state.addresses() != addresses) return fault("an array has other memory");
    if (const auto part = difference(before, state.describe()); !part.empty()) {
      return fault(part, " has changed");
    }
    try {
      operation(state);
    } catch (const ga::error& error) {
      return fault("a retry threw: ", error.what());
    }
    if (const auto part = difference(expected, state.describe()); !part.empty()) {
      return fault("a retry got ", part, " wrong");
    }
  }
}

}  // namespace support
