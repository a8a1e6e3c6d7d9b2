// The suite's main under gpuarray::jit. doctest cannot skip a case that has begun, so it lists one
// that needs nvcc as failed. The last line and the exit status tell the two apart.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>

#include <gpuarray/core.hpp>

#include "needs_nvcc.hpp"

namespace {

constexpr const char* excuse = "Skipped: the rest of this case needs nvcc";

struct tally : doctest::IReporter {
  static inline int passed = 0;
  static inline int skipped = 0;
  static inline int failed = 0;
  bool threw_another = false;

  explicit tally(const doctest::ContextOptions& /*options*/) {}

  void test_case_start(const doctest::TestCaseData& /*test*/) override { threw_another = false; }
  void test_case_exception(const doctest::TestCaseException& thrown) override {
    threw_another = threw_another || thrown.error_string != excuse;
  }
  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    const bool is_excused =
        stats.failure_flags == doctest::TestCaseFailureReason::Exception && !threw_another;
    ++(stats.testCaseSuccess ? passed : is_excused ? skipped : failed);
  }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*stats*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*check*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}
};

}  // namespace

REGISTER_EXCEPTION_TRANSLATOR(const needs_nvcc& /*thrown*/) { return excuse; }
REGISTER_LISTENER("tally", 1, tally);

int main(int argc, char** argv) {
  gpuarray::detail::settings().poison = true;
  doctest::Context(argc, argv).run();
  std::cout << tally::passed << " cases passed, " << tally::failed << " failed, and "
            << tally::skipped << " were skipped since they need nvcc\n";
  return tally::failed == 0 && tally::passed > 0 ? 0 : 1;
}
