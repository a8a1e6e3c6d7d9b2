#pragma once

#include <gpuarray/formula/fetch.hpp>
#include <gpuarray/plan/program.hpp>

// What is known of a formula without running it.
namespace GPUARRAY_NAMESPACE::detail {

/// Whether computing a formula again costs no more than keeping its value.
template <class Formula>
inline constexpr bool is_trivial = true;
template <class Function, class Indices, class... Arguments>
inline constexpr bool is_trivial<indexed_call<Function, Indices, Arguments...>> =
    is_cheap<Function> && ((Arguments::operations == 0) && ...);

/// Whether it has only cheap operations and divisions.
template <class Formula>
inline constexpr bool is_light = true;
template <class Function, class Indices, class... Arguments>
inline constexpr bool is_light<indexed_call<Function, Indices, Arguments...>> =
    (is_cheap<Function> || is_division<Function>) && (is_light<Arguments> && ...);

/// A small number that mostly differs between formulas that differ.
template <class Formula>
inline constexpr int fingerprint = Formula::inputs::size;
template <class Function, std::size_t... I, class... Arguments>
inline constexpr int fingerprint<indexed_call<Function, std::index_sequence<I...>, Arguments...>> =
    ((is_float_sum<Function> ? 2
      : is_cheap<Function>   ? 3
                             : 5) +
     ... + ((2 * int{I} + 7) * fingerprint<Arguments>)) %
    8191;

/// A step without its types, so that one function can read every wiring.
struct step_outline {
  const int* links;
  const input_format* formats;
  int link_count;
  work needs;
  bool per_row;
  bool fetches;
  bool is_light;
};

template <class Inputs>
struct formats_of;
template <class... Ts>
struct formats_of<type_list<Ts...>> {
  static constexpr input_format values[sizeof...(Ts) + 1] = {format_of<Ts>..., input_format::bits};
};

template <class Body, class Links>
inline constexpr step_outline outline_of{
    Links::values,    formats_of<typename Body::inputs>::values,
    Links::size,      work_of<Body>,
    is_per_row<Body>, is_fetch<Body>,
    is_light<Body>};

}  // namespace GPUARRAY_NAMESPACE::detail
