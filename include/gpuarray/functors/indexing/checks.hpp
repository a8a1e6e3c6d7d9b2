#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/formula/routes.hpp>
#include <gpuarray/functors/indexing/index_fault.hpp>
#include <gpuarray/functors/typed.hpp>

// Following indices, and reporting one that is out of range.
namespace GPUARRAY_NAMESPACE::detail {

/// A route for single elements, which reports an index that it cannot follow.
template <bounds... Rules>
struct reporting_route {
  using result = tuple<>;
  static constexpr bool pure = false;

  along_axes<Rules...> route;
  const char* name;
  index_fault* fault;  ///< or null

  /// Adds the steps of the indices to `offset`, and says whether all were in range.
  template <class... Indices>
  GPUARRAY_DEVICE bool follow(std::int64_t& offset, Indices... indices) const {
    int k = 0;
    return (step<Rules>(k++, indices, offset) && ...);
  }

  template <class... Indices>
  GPUARRAY_DEVICE result operator()(Indices... indices) const {
    std::int64_t ignored = 0;
    follow(ignored, indices...);
    return {};
  }

 private:
  template <bounds Rule, class Index>
  GPUARRAY_DEVICE bool step(int k, Index index, std::int64_t& offset) const {
    const auto [length, stride] = route.axes[k];
    const std::uint64_t place = place_of<Rule>(index, static_cast<std::uint64_t>(length));
    if (place < static_cast<std::uint64_t>(length)) {
      offset += static_cast<std::int64_t>(place) * stride;
      return true;
    }
    if (fault != nullptr) fault->report(name, +index, length);
    return false;
  }
};

/// Passes indices on, and reports one that is out of range.
struct reporting_index : uniform<false, std::type_identity_t> {
  static constexpr const char* name = "take";
  static constexpr bool pure = false;

  reporting_route<bounds::checked> check;

  template <class Index>
  GPUARRAY_DEVICE Index operator()(Index index) const {
    check(index);
    return index;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
