// Trains a 784-256-10 network on MNIST, or Fashion-MNIST, with hand-written gradients and Adam.
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>

#include <gpuarray.hpp>

namespace ga = gpuarray;

namespace {

constexpr int pixels = 784, hidden_units = 256, classes = 10, batch_size = 128, epochs = 5;

struct parameter {
  ga::device_array<float> value;
  ga::device_array<float> mean = ga::zeros_like(value);         // of recent gradients
  ga::device_array<float> mean_square = ga::zeros_like(value);  // likewise

  // Adam: three outputs from one kernel.
  void descend(const ga::device_array<float>& gradient, const ga::device_array<float>& rate) {
    const auto m = 0.9 * mean + 0.1 * gradient;
    const auto v = 0.999 * mean_square + 0.001 * ga::square(gradient);
    ga::tie(mean, mean_square, value).assign(m, v, value - rate * m / (ga::sqrt(v) + 1e-8));
  }
};

struct network {
  ga::random::generator& rng;
  parameter w1{rng.normal<float>({pixels, hidden_units}, 0, std::sqrt(2.0 / pixels))};
  parameter w2{rng.normal<float>({hidden_units, classes}, 0, std::sqrt(2.0 / hidden_units))};
  parameter b1{ga::zeros<float>(hidden_units)};
  parameter b2{ga::zeros<float>(classes)};
  ga::device_array<std::uint8_t> class_numbers = ga::arange<std::uint8_t>(classes);

  // Each layer is one launch.
  [[nodiscard]] ga::device_array<float> hidden(const ga::device_array<float>& x) const {
    return ga::relu(ga::matmul(x, w1.value) + b1.value);
  }
  [[nodiscard]] ga::device_array<float> scores(const ga::device_array<float>& h) const {
    return ga::matmul(h, w2.value) + b2.value;
  }

  // One step down the mean cross-entropy of a batch.
  void learn(const ga::device_array<float>& x, const ga::device_array<std::uint8_t>& labels,
             const ga::device_array<float>& rate) {
    const ga::device_array h = hidden(x);
    const auto is_right = labels(ga::_, ga::newaxis) == class_numbers;
    const ga::device_array d_scores = (ga::softmax(scores(h)) - is_right) / batch_size;
    const ga::device_array d_h = ga::matmul(d_scores, w2.value.T()) * (h > 0);
    w2.descend(ga::matmul(h.T(), d_scores), rate);
    b2.descend(ga::sum(d_scores, 0), rate);
    w1.descend(ga::matmul(x.T(), d_h), rate);
    b1.descend(ga::sum(d_h, 0), rate);
  }
};

void show_progress(int epoch, std::int64_t done, std::int64_t steps) {
  constexpr int width = 20;
  if (done * width / steps == (done - 1) * width / steps) return;
  const std::string bar(done * width / steps, '#');
  std::printf("\repoch %d/%d [%-*s]", epoch, epochs, width, bar.c_str());
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::fputs(
        "usage: mnist_train DIR\n"
        "DIR holds {train,t10k}-{images-idx3,labels-idx1}-ubyte.gz, from\n"
        "https://github.com/cvdfoundation/mnist or Debian's package dataset-fashion-mnist\n",
        stderr);
    return 2;
  }
  std::printf("mnist_train on the %s back end\n", ga::backend_name());
  const auto load = [&](const char* name) {
    return ga::load<std::uint8_t>(std::filesystem::path(argv[1]) / name);
  };
  const auto images = load("train-images-idx3-ubyte.gz").reshape({-1, pixels});
  const auto labels = load("train-labels-idx1-ubyte.gz");
  const ga::device_array test_x = load("t10k-images-idx3-ubyte.gz").reshape({-1, pixels}) / 255.F;
  const auto test_labels = load("t10k-labels-idx1-ubyte.gz");

  ga::random::generator rng(42);
  network net{rng};
  const std::int64_t steps = labels.size() / batch_size;
  auto order = ga::empty<std::int64_t>(steps * batch_size);
  auto steps_taken = ga::zeros<int>({});

  // A graph fixes host values, so all that changes from step to step lives on the device.
  const ga::graph step([&] {
    const auto batch = ga::take(order.reshape({steps, batch_size}), steps_taken % steps, 0);
    steps_taken += 1;
    const auto t = steps_taken.astype<float>();
    const auto falling_rate = 0.004 * (1 - t / (epochs * steps));
    const auto unbiasing = ga::sqrt(1 - ga::pow(0.999, t)) / (1 - ga::pow(0.9, t));
    net.learn(ga::take(images, batch, 0) / 255.F, ga::take(labels, batch),
              falling_rate * unbiasing);
  });

  double accuracy = 0;
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    const auto start = std::chrono::steady_clock::now();
    order.assign(rng.permutation(labels.size())(ga::slice(0, order.size())));
    for (std::int64_t done = 1; done <= steps; ++done) {
      step.launch();
      show_progress(epoch, done, steps);
    }
    ga::synchronize();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    accuracy = 100 * ga::mean(ga::argmax(net.scores(net.hidden(test_x)), 1) == test_labels).item();
    std::printf(" %.1f ms, test accuracy %.2f%%, %.3f MiB in use\n", time.count(), accuracy,
                static_cast<double>(ga::memory_stats().in_use) / (1 << 20));
  }
  std::printf("the test accuracy is %s 97.5%%\n", accuracy >= 97.5 ? "at least" : "below");
} catch (const ga::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
