#pragma once

#include <cstdint>

#include <gpuarray/array/expr/outline.hpp>
#include <gpuarray/array/expr/wiring.hpp>
#include <gpuarray/support/numbers.hpp>

// What the type of a term tells about the kernel that computes it.
namespace GPUARRAY_NAMESPACE::detail {

/// Which steps stay inside a kernel, though they need a launch. The others are stored first.
enum class inlined : std::uint8_t { nothing, row_reductions, one_reduction, one_launch };

enum class role : std::uint8_t {
  unused,
  stored,    ///< before the kernel, which loads it
  computed,  ///< in the kernel
  nested,    ///< a short reduction or a product in the kernel, whose operands it does not cover
};

/// The steps of a wiring, and after them the term's own formula.
template <int Count>
struct survey {
  role roles[Count] = {};
  /// The steps that a `let` binds, and for each step its number among them.
  int bound[Count] = {};
  int binding_of[Count] = {};
  int first_input[Count] = {};
  int bindings = 0;
  int inputs = 0;
  double unshared_inputs = 0;  ///< if each use of a step counted, which may pass any integer

  bool has_view = false;
  bool has_fetch = false;
  bool reads_positions = false;  ///< as every fetch does
  bool is_light = true;          ///< every step that it computes, but the last
  bool views_rows = false;  ///< a `keepdims` reduction has moved, and so has no value for each row
  bool repeats = false;     ///< some bound step is used twice
  int row_reductions = 0;
  int other_reductions = 0;
  int nestable = -1;     ///< the step that `inlined::one_reduction` means
  int last_launch = -1;  ///< the one that `inlined::one_launch` means
  /// For each step, how often the computed ones read it.
  int mentions[Count] = {};
  /// For each step, whether it reads two arrays, which may then be broadcast against each other,
  /// and whether it reads a view, which makes that likely.
  bool may_pair[Count] = {};
  bool reads_view[Count] = {};

  constexpr survey(const step_outline (&steps)[Count], inlined keeps) {
    double uses[Count] = {};
    uses[Count - 1] = 1;
    for (int k = Count - 1; k >= 0; --k) {
      if (uses[k] == 0) continue;
      roles[k] = role_of(steps[k].needs, keeps);
      repeats = repeats || (uses[k] > 1 && is_bound(k));
      row_reductions += steps[k].needs == work::row_reduction ? 1 : 0;
      has_fetch = has_fetch || steps[k].fetches;
      is_light = is_light && (k == Count - 1 || !is_bound(k) || steps[k].is_light);
      if (steps[k].needs == work::view) {
        has_view = true;
        views_rows = views_rows || steps[steps[k].links[0]].needs == work::row_reduction;
      }
      other_reductions += steps[k].needs == work::reduction ? 1 : 0;
      if (last_launch < 0 && steps[k].needs == work::own_launch) last_launch = k;
      count_uses(k, steps[k], uses);
    }
    find_pairs(steps);
    find_nestable(steps);
    if (keeps == inlined::one_reduction && nestable >= 0) roles[nestable] = role::nested;
    if (keeps == inlined::one_launch && last_launch >= 0) roles[last_launch] = role::nested;
    for (int k = 0; k < Count; ++k) {
      if (is_bound(k)) bind(k, steps[k]);
    }
  }

  [[nodiscard]] constexpr bool is_bound(int link) const {
    return link >= 0 && (roles[link] == role::computed || roles[link] == role::nested);
  }

  /// Whether reducing step `k` is worth code for pairs. With `keepdims` it is mostly a row's
  /// statistic, which has row fusion.
  [[nodiscard]] constexpr bool expects_pairs(bool keeps_dims, int k = Count - 1) const {
    return may_pair[k] && (!keeps_dims || reads_view[k]);
  }

  /// Where input `number` of step `k` comes from, as a `binding` says it.
  [[nodiscard]] constexpr int source(int k, const step_outline& step, int number) const {
    if (is_bound(step.links[number])) return binding_of[step.links[number]];
    int input = first_input[k];
    for (int i = 0; i < number; ++i) input += is_bound(step.links[i]) ? 0 : 1;
    return ~input;
  }

 private:
  static constexpr role role_of(work needs, inlined keeps) {
    if (needs == work::elementwise) return role::computed;
    if (needs == work::row_reduction && keeps == inlined::row_reductions) return role::computed;
    return role::stored;
  }

  constexpr void count_uses(int k, const step_outline& step, double (&uses)[Count]) {
    if (roles[k] != role::computed) unshared_inputs += uses[k];
    for (int i = 0; roles[k] == role::computed && i < step.link_count; ++i) {
      const int link = step.links[i];
      has_view = has_view || link == from_view;
      reads_positions = reads_positions || step.formats[i] == input_format::position;
      (link < 0 ? unshared_inputs : uses[link]) += uses[k];
      if (link >= 0) ++mentions[link];
    }
  }

  constexpr void find_pairs(const step_outline (&steps)[Count]) {
    int arrays[Count] = {};
    for (int k = 0; k < Count; ++k) {
      for (int i = 0; i < steps[k].link_count; ++i) {
        const int link = steps[k].links[i];
        if (link >= 0 && steps[link].needs != work::elementwise) continue;
        arrays[k] = min_of(arrays[k] + (link < 0 ? 1 : arrays[link]), 2);
        reads_view[k] = reads_view[k] || (link < 0 ? link == from_view : reads_view[link]);
      }
      may_pair[k] = arrays[k] == 2;
    }
  }

  /// The reduction that is likeliest to be large, if no other is as likely.
  constexpr void find_nestable(const step_outline (&steps)[Count]) {
    for (int k = 0, best = 0; k < Count; ++k) {
      if (roles[k] == role::unused) continue;
      int claim = 0;
      if (steps[k].needs == work::reduction) claim = may_pair[k] ? 4 : 2;
      if (steps[k].needs == work::row_reduction && may_pair[k]) claim = reads_view[k] ? 3 : 1;
      if (claim >= best) nestable = claim > best ? k : -1;
      best = max_of(best, claim);
    }
  }

  constexpr void bind(int k, const step_outline& step) {
    binding_of[k] = bindings;
    bound[bindings++] = k;
    first_input[k] = inputs;
    for (int i = 0; roles[k] == role::computed && i < step.link_count; ++i) {
      inputs += is_bound(step.links[i]) ? 0 : 1;
    }
  }
};

template <class Term, inlined Inlined, class Steps = typename Term::wiring_type::steps>
struct surveyed;

template <class Term, inlined Inlined, class... Steps>
struct surveyed<Term, Inlined, type_list<Steps...>> {
  static constexpr int count = sizeof...(Steps) + 1;
  static constexpr step_outline steps[count] = {
      outline_of<typename Steps::body, typename Steps::links_type>...,
      outline_of<typename Term::formula_type, typename Term::wiring_type::links_type>};
  static constexpr survey<count> facts{steps, Inlined};

  template <int K>
  using body_at = type_at<K, typename Steps::body..., typename Term::formula_type>;
};

template <class Term, inlined Inlined = inlined::nothing>
inline constexpr const auto& facts_of = surveyed<Term, Inlined>::facts;

}  // namespace GPUARRAY_NAMESPACE::detail
