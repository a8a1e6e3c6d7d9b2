#pragma once

#include <cstddef>
#include <memory>

#include <gpuarray/array/eval/evaluation.hpp>
#include <gpuarray/array/eval/survey.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Gives the values of a stored step in memory.
using step_resolver = const region& (*)(evaluation&, const edge&);

/// The nodes that one kernel computes, each once, and the memory that they read. Finding them
/// stores whatever needs a launch of its own.
class census {
 public:
  /// Memory, or else an earlier part.
  struct source {
    const region* elements;
    int part;
  };

  struct part {
    int step;
    const node* at;
    const edge* reached_by;  ///< null for the last part, which is the term itself
    small_vector<source, 8> sources = {};
  };

  /// The arrays have an entry for each step, and the last is for `root`. Without `resolvers`
  /// nothing is stored, and those nodes count as parts.
  GPUARRAY_PREBUILT census(evaluation& temporaries, const node& root, int count,
                           const step_outline* steps, const role* roles,
                           const step_resolver* resolvers)
      : temporaries_(temporaries), steps_(steps), roles_(roles), resolvers_(resolvers) {
    add({count - 1, &root, nullptr});
  }

  /// Each comes after its sources.
  [[nodiscard]] const small_vector<part, 2>& parts() const { return parts_; }
  [[nodiscard]] work needs(const part& of) const { return steps_[of.step].needs; }

  [[nodiscard]] const part& first_of(int step) const {
    const part* found = parts_.begin();
    while (found->step != step) ++found;
    return *found;
  }

  /// The inputs of a `let`, which has one for each mention. Each step must be one part.
  GPUARRAY_PREBUILT void list_mentions(region_list& inputs) const {
    for (int step = 0; step <= parts_[parts_.size() - 1].step; ++step) {
      if (roles_[step] != role::computed) continue;
      for (const source& each : first_of(step).sources) {
        if (each.elements != nullptr) inputs.push_back(each.elements);
      }
    }
  }

  /// Fills in a program, which loads each array once. It computes each node once too, though a
  /// named roll is a step for each mention. `kinds` has a number for each step.
  GPUARRAY_PREBUILT void write(program_parts& to, region_list& inputs, const int* kinds,
                               const std::shared_ptr<const void>& last_body, bool in_rows) const {
    small_vector<int, 16> numbers;
    for (const part& each : parts_) {
      const part* same = parts_.begin();
      while (same->at != each.at || kinds[same->step] != kinds[each.step]) ++same;
      numbers.push_back(same == &each ? static_cast<int>(to.parts.size())
                                      : int{numbers[same - parts_.begin()]});
      if (same != &each) continue;
      const step_outline& step = steps_[each.step];
      const bool is_last = each.reached_by == nullptr;
      to.parts.push_back({kinds[each.step],
                          is_last ? last_body : each.reached_by->body,
                          step.needs == work::row_reduction,
                          in_rows && !is_last && step.per_row,
                          {}});
      for (std::size_t i = 0; i < each.sources.size(); ++i) {
        const auto [elements, earlier] = each.sources[i];
        to.parts.back().sources.push_back(elements == nullptr
                                              ? numbers[earlier]
                                              : ~number_of(*elements, step.formats[i], to, inputs));
      }
    }
  }

 private:
  int add(part found) {
    for (std::size_t known = 0; known < parts_.size(); ++known) {
      if (parts_[known].step == found.step && parts_[known].at->has_values_of(*found.at)) {
        return static_cast<int>(known);
      }
    }
    if (roles_[found.step] == role::computed) add_sources(found, *found.at);
    parts_.push_back(std::move(found));
    return static_cast<int>(parts_.size()) - 1;
  }

  /// Goes from left to right through the nodes that the formula of a part spells out.
  void add_sources(part& of, const node& at) {
    for (const edge& next : at.edges) {
      if (!next.from) {
        of.sources.push_back({&next.elements, 0});
      } else if (!next.body) {
        add_sources(of, *next.from);
      } else if (const int step = steps_[of.step].links[of.sources.size()];
                 roles_[step] == role::stored && resolvers_ != nullptr) {
        of.sources.push_back({&resolvers_[step](temporaries_, next), 0});
      } else {
        of.sources.push_back({nullptr, add({step, next.from.get(), &next})});
      }
    }
  }

  static int number_of(const region& elements, input_format format, program_parts& in,
                       region_list& inputs) {
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      if (*inputs[k] == elements && inputs[k]->memory == elements.memory &&
          in.inputs[k] == format) {
        return static_cast<int>(k);
      }
    }
    inputs.push_back(&elements);
    in.inputs.push_back(format);
    return static_cast<int>(inputs.size()) - 1;
  }

  evaluation& temporaries_;
  const step_outline* steps_;
  const role* roles_;
  const step_resolver* resolvers_;
  small_vector<part, 2> parts_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
