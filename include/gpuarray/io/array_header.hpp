#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <type_traits>

#include <gpuarray/shape/dims.hpp>
#include <gpuarray/support/errors.hpp>
#include <gpuarray/types/complex.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// NumPy's letter for a kind of element.
constexpr char kind_for(encoding bits) {
  switch (bits) {
    case encoding::boolean:
      return 'b';
    case encoding::signed_integer:
      return 'i';
    case encoding::unsigned_integer:
      return 'u';
    case encoding::ieee:
    case encoding::bfloat:
      return 'f';
    case encoding::complex:
      return 'c';
  }
  __builtin_unreachable();
}

/// How a file encodes one element, in NumPy's terms.
struct stored_type {
  char kind;  // 'b'ool, 'i'nt, 'u'int, 'f'loat or 'c'omplex
  int size;
  std::endian byte_order;
  bool is_bfloat = false;  // which NumPy lacks

  template <element T>
  [[nodiscard]] static constexpr stored_type of() {
    return {kind_for(element_traits<T>::encoded_as), sizeof(T), std::endian::native,
            std::is_same_v<T, bfloat16>};
  }

  template <element T>
  [[nodiscard]] constexpr bool is() const {
    return kind == of<T>().kind && size == of<T>().size && is_bfloat == of<T>().is_bfloat;
  }

  /// Calls `action(T{})` for the element type T that this is. False if it is none.
  template <class Action>
  bool visit(Action action) const {  // NOLINT(modernize-use-nodiscard): few callers can fail
    return visit_among<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                       std::uint16_t, std::uint32_t, std::uint64_t, half, bfloat16, float, double,
                       complex64, complex128>(action);
  }

  /// NumPy's name, also for the types that no array can hold.
  [[nodiscard]] std::string name() const {
    const std::int64_t bits = std::int64_t{size} * 8;
    switch (kind) {
      case 'b':
        return size == 1 ? "bool" : message("bool", bits);
      case 'i':
        return message("int", bits);
      case 'u':
        return message("uint", bits);
      case 'f':
        return message(is_bfloat ? "bfloat" : "float", bits);
      case 'c':
        return message("complex", bits);
      case 'S':
      case 'U':
        return "string";
      case 'O':
        return "object (a Python pickle)";
      case 'M':
        return "datetime64";
      case 'm':
        return "timedelta64";
      case 'V':
        return "void";
      default:
        return "unknown";
    }
  }

 private:
  template <class... Types, class Action>
  bool visit_among(Action& action) const {
    return ((is<Types>() && (action(Types{}), true)) || ...);
  }
};

/// What any format says about the elements that follow its header.
struct array_header {
  stored_type type{};
  dims shape;
  bool column_major = false;
  bool ends_file = false;  // Whether anything after the elements is a sign of damage.
};

inline void add_extent(dims& shape, std::int64_t extent) {
  if (shape.size() == max_rank) {
    throw io_error(message("the array has more than ", max_rank, " axes"));
  }
  shape.push_back(extent);
}

}  // namespace GPUARRAY_NAMESPACE::detail
