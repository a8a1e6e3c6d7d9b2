// Reads a folder with config.json, model.safetensors and vocab.json, as the model's makers share
// it.
#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <regex>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include <gpuarray/safetensors.hpp>

#include "model.hpp"

namespace gpt2 {

inline nlohmann::json read_json(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot open " + path.string());
  return nlohmann::json::parse(file);
}

inline sizes read_sizes(const std::filesystem::path& folder) {
  const auto config = read_json(folder / "config.json");
  return {config.at("n_layer"), config.at("n_head"), config.at("n_embd"), config.at("n_positions"),
          config.at("vocab_size")};
}

template <class T>
model<T> read_model(const std::filesystem::path& folder, std::int64_t batch = 1) {
  const ga::safetensors_reader file(folder / "model.safetensors");
  // A model that was saved with its output layer has this before each name.
  const std::string prefix =
      std::ranges::count(file.names(), "transformer.wte.weight") > 0 ? "transformer." : "";
  return {
      read_sizes(folder), batch, [&](const std::string& name, const ga::dims& shape) {
        auto weights = file.load<T>(prefix + name);
        if (weights.shape() == shape) return weights;
        throw std::runtime_error("config.json gives " + name + " the shape " + to_string(shape));
      }};
}

/// Byte-pair encoding. It takes every character beyond ASCII for a letter, so next to other marks
/// it may cut a text into other pieces than the makers' tokenizer.
class tokenizer {
 public:
  explicit tokenizer(const std::filesystem::path& folder) {
    const auto vocabulary = read_json(folder / "vocab.json");
    pieces_.resize(vocabulary.size());
    for (const auto& entry : vocabulary.items()) {
      const std::int64_t id = entry.value();
      ids_[pieces_.at(id) = bytes_of(entry.key())] = id;
    }
  }

  [[nodiscard]] const std::string& decode(std::int64_t id) const { return pieces_.at(id); }

  [[nodiscard]] std::vector<std::int64_t> encode(const std::string& text) const {
    static const std::regex word(
        "'(s|t|re|ve|m|ll|d)| ?[^\\x01-@\\[-`{-\\x7f]+| ?\\d+| ?[^\\s]"
        "[!-/:-@\\[-`{-~]*|\\s+(?!\\S)|\\s+");
    std::vector<std::int64_t> ids;
    for (std::sregex_iterator at(text.begin(), text.end(), word), end; at != end; ++at) {
      for (const std::string& piece : merged(at->str())) ids.push_back(ids_.at(piece));
    }
    return ids;
  }

 private:
  /// The vocabulary spells each byte that is not printable as a character from 256 on.
  static std::string bytes_of(const std::string& spelled) {
    std::string bytes;
    for (std::size_t at = 0; at < spelled.size(); ++at) {
      int code = static_cast<unsigned char>(spelled[at]);
      if (code >= 0xc0) code = (code & 0x1f) << 6 | (spelled.at(++at) & 0x3f);
      if (code >= 256) code = code <= 288 ? code - 256 : code <= 322 ? code - 162 : 173;
      bytes += static_cast<char>(code);
    }
    return bytes;
  }

  /// Joins neighbours while the vocabulary has them, those with the lowest id first.
  [[nodiscard]] std::vector<std::string> merged(const std::string& word) const {
    std::vector<std::string> parts;
    for (const char byte : word) parts.emplace_back(1, byte);
    while (true) {
      auto best = parts.end();
      std::int64_t lowest = INT64_MAX;
      for (auto at = parts.begin(); at + 1 != parts.end(); ++at) {
        const auto found = ids_.find(at[0] + at[1]);
        if (found == ids_.end() || found->second >= lowest) continue;
        lowest = found->second;
        best = at;
      }
      if (best == parts.end()) return parts;
      *best += best[1];
      parts.erase(best + 1);
    }
  }

  std::vector<std::string> pieces_;
  std::unordered_map<std::string, std::int64_t> ids_;
};

}  // namespace gpt2
