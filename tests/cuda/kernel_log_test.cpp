// What the program asks of a card, counted in the emulation's log.
#include <set>

#include "emulated_card.hpp"

namespace gatework::test {
namespace {

TEST_CASE_FIXTURE(EmulatedCard, "the start-up trial runs every kernel, and draws on every queue") {
  // TF-IDF itself gives the card nothing to do.
  const CardLog log = log_of("train \"$SAMPLE\" -o m --recipe tfidf-svm --device cuda");
  std::set<std::string> launched;
  std::set<std::string> drew_from_queue;
  for (const CardLog::Work& work : log.work) {
    launched.insert(work.kernel);
    // A block draws once after each sequence, so more draws than blocks means that one took two.
    if (work.atomics > work.blocks) drew_from_queue.insert(work.kernel);
  }
  int fused = 0;
  for (const auto& kernel : log.kernels) {
    const auto& [address, name] = kernel;
    INFO(kernel.second);
    // This one is only timed. It has no result that could be wrong.
    if (name.contains("measure_peak")) continue;
    CHECK(launched.contains(address));
    if (!name.contains("fused_kernel")) continue;
    CHECK(drew_from_queue.contains(address));
    ++fused;
  }
  CHECK_EQ(fused, 24);
  CHECK_GT(log.kernels.size(), 30);
}

TEST_CASE_FIXTURE(EmulatedCard, "a step of `default` queues fewer than 35 pieces of work") {
  const CardLog log = log_of(
      "train \"$SAMPLE\" -o m --epochs 1 --set text.max_tokens=3 --set training.batch_size=4 --set "
      "training.averaging=0 --device cuda");
  // A step ends with Adam's launch. The median is of those that record no history.
  std::vector<std::map<std::string, int>> steps(1);
  for (const CardLog::Work& work : log.work) {
    ++steps.back()[work.kind];
    ++steps.back()["all"];
    if (log.is(work, "adam_all")) steps.emplace_back();
  }
  REQUIRE_GT(steps.size(), 20);
  std::ranges::sort(steps, {}, [](const auto& step) { return step.at("all"); });
  auto& usual = steps[steps.size() / 2];
  MESSAGE(fmt::format("{} kernels, {} products, {} copies and {} clearings", usual["kernel"],
                      usual["product"], usual["copy"], usual["clear"]));
  CHECK_LT(usual["all"], 35);
}

}  // namespace
}  // namespace gatework::test
