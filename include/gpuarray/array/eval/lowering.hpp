#pragma once

#include <atomic>
#include <cstdint>
#include <forward_list>
#include <utility>

#include <gpuarray/formula/formula.hpp>
#include <gpuarray/runtime/memory/allocate.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Names a reduction or product, and all copies of it.
using node_id = std::uint64_t;

GPUARRAY_SHARED inline node_id new_node_id() {
  static std::atomic<node_id> last{0};
  return ++last;
}

/// The temporaries of one assignment.
class evaluation {
 public:
  [[nodiscard]] const region* find(node_id id) const {
    for (const temporary& known : temporaries_) {
      if (known.id == id) return &known.values;
    }
    return nullptr;
  }

  /// The values of a node that needs a launch of its own, computed when first asked for.
  template <class Node>
  const region& resolve(const Node& node) {
    if (const region* known = find(node.id())) return *known;
    using T = compute_t<typename Node::value_type>;
    region values = allocate(node.name(), shape_of(node), sizeof(T));
    node.template store<T>(values, *this);
    temporaries_.push_front({node.id(), std::move(values)});
    return temporaries_.front().values;
  }

 private:
  struct temporary {
    node_id id;
    region values;
  };

  std::forward_list<temporary> temporaries_;
};

/// Which reductions stay inside a formula. Everything else that needs a launch is resolved first.
enum class inlined : std::uint8_t { nothing, row_reductions, other_reductions };

using region_list = small_vector<const region*, 8>;

/// What lowering a tree into a formula finds beside it.
struct lowering {
  struct reduction {
    node_id id;
    const dims* operand_shape;
    const dims* shape;
    axis_set axes;
    std::size_t first_input;
    std::size_t end_input;
  };

  evaluation& temporaries;
  region_list inputs = {};
  small_vector<reduction> reductions = {};
};

}  // namespace GPUARRAY_NAMESPACE::detail
