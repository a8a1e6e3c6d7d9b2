// Reads the records that generate.py writes.
#pragma once

#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace numpy {

struct record {
  std::string_view type;
  std::string_view name;
  const char* words;
};

inline std::vector<std::string> look_up(std::span<const record> records, std::string_view type,
                                        std::string_view name) {
  for (const record& candidate : records) {
    if (candidate.type == type && candidate.name == name) {
      std::istringstream in(candidate.words);
      std::vector<std::string> words;
      for (std::string word; in >> word;) {
        words.push_back(word);
      }
      return words;
    }
  }
  throw std::out_of_range("no record of " + std::string(name) + " for " + std::string(type));
}

}  // namespace numpy
