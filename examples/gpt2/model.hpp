// GPT-2. One definition reads a prompt, takes single tokens, and is recorded in a graph.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <gpuarray/nn.hpp>

namespace gpt2 {

namespace ga = gpuarray;
using ga::_, ga::slice;
using tokens = ga::device_array<std::int64_t>;

/// The defaults are those of the smallest model.
struct sizes {
  std::int64_t layers = 12;
  std::int64_t heads = 12;
  std::int64_t width = 768;
  std::int64_t context = 1024;
  std::int64_t words = 50257;
};

template <class T>
class model {
 public:
  using array = ga::device_array<T>;
  /// Gives the weights of a name and a shape.
  using source = std::function<array(const std::string&, const ga::dims&)>;

  model(const sizes& of, std::int64_t batch, const source& weights)
      : heads_(of.heads),
        words_(weights("wte.weight", {of.words, of.width})),
        places_(weights("wpe.weight", {of.context, of.width})),
        last_norm_(weights, "ln_f", of.width) {
    for (std::int64_t k = 0; k < of.layers; ++k) {
      const std::string name = "h." + std::to_string(k);
      blocks_.push_back({{weights, name + ".ln_1", of.width},
                         {weights, name + ".attn.c_attn", of.width, 3 * of.width},
                         {weights, name + ".attn.c_proj", of.width, of.width},
                         {weights, name + ".ln_2", of.width},
                         {weights, name + ".mlp.c_fc", of.width, 4 * of.width},
                         {weights, name + ".mlp.c_proj", 4 * of.width, of.width},
                         ga::zeros<T>({2, batch, of.heads, of.context, of.width / of.heads})});
    }
  }

  /// Appends `ids`, of shape (batch, count), to each text, and gives the logits of its next token.
  ga::device_array<float> read(const ga::device_view<const std::int64_t>& ids) {
    const std::int64_t batch = ids.shape(0);
    const std::int64_t count = ids.shape(1);
    const tokens positions = length_ + ga::arange<std::int64_t>(count);
    array x = words_(ids) + places_(positions);
    length_ += count;
    for (block& each : blocks_) {
      const array mixed = each.mix(each.first_norm(x));
      const auto qkv = ga::transpose(mixed.reshape({batch, count, 3, heads_, -1}), {2, 0, 3, 1, 4});
      each.cache(_, _, _, positions) = qkv(slice(1, _));
      const auto heard =
          ga::nn::attention(qkv(0), each.cache(0), each.cache(1), length_, {.causal = true});
      x += each.merge(ga::swapaxes(heard, 1, 2).reshape(x.shape()));
      x += each.narrow(ga::gelu(each.widen(each.second_norm(x))));
    }
    return ga::matmul(last_norm_(x(_, -1)), words_.T());
  }

  /// Forgets all but the first tokens of each text.
  void rewind(std::int64_t length = 0) { length_ = length; }

 private:
  struct norm {
    norm(const source& weights, const std::string& name, std::int64_t width)
        : gain(weights(name + ".weight", width)), bias(weights(name + ".bias", width)) {}

    auto operator()(const auto& x) const { return ga::nn::layer_norm(x, gain, bias); }

    array gain;
    array bias;
  };

  struct linear {
    linear(const source& weights, const std::string& name, std::int64_t in, std::int64_t out)
        : matrix(weights(name + ".weight", {in, out})), bias(weights(name + ".bias", out)) {}

    auto operator()(const auto& x) const { return ga::matmul(x, matrix) + bias; }

    array matrix;
    array bias;
  };

  struct block {
    norm first_norm;
    linear mix;
    linear merge;
    norm second_norm;
    linear widen;
    linear narrow;
    array cache;  // the keys and the values so far
  };

  std::int64_t heads_;
  array words_;
  array places_;
  norm last_norm_;
  std::vector<block> blocks_;
  // It lives on the device, so that each launch of a graph goes on from the last.
  tokens length_ = ga::zeros<std::int64_t>({});
};

/// One token for each row of `logits`, among the `k` likeliest. The shape is (batch, 1).
inline tokens choose(const ga::device_array<float>& logits, std::int64_t k,
                     ga::random::generator& rng) {
  if (k == 1) return ga::argmax(logits, -1, ga::keepdims);
  const auto [values, indices] = ga::top_k(logits, k);
  return ga::take_along_axis(indices, rng.categorical(values)(_, ga::newaxis), -1);
}

}  // namespace gpt2
