// What the program asks of a card, counted in the emulation's log.
#include <set>

#include "emulated_card.hpp"

namespace gatework::test {
namespace {

TEST_CASE_FIXTURE(EmulatedCard, "the start-up trial runs every kernel, and draws on every queue") {
  use_card("large");
  // TF-IDF itself gives the card nothing to do.
  const CardLog log = log_of("train \"$SAMPLE\" -o m --recipe tfidf-svm --device cuda");
  std::set<std::string> launched;
  std::set<std::string> drew_from_queue;
  for (const CardLog::Work& work : log.work) {
    launched.insert(work.kernel);
    // A team draws once after each group, so more draws than teams means that one took two.
    const int team =
        log.is(work, "TensorMatrix<512") ? 16 : (log.is(work, "TensorMatrix<256") ? 4 : 1);
    if (work.atomics > work.blocks / team) drew_from_queue.insert(work.kernel);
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
  CHECK_EQ(fused, 18);
  CHECK_GT(log.kernels.size(), 30);
}

TEST_CASE_FIXTURE(EmulatedCard, "a stepwise loop that comes again is replayed as a graph") {
  const auto graphs_in = [&](const std::string& arguments) {
    const CardLog log = log_of(arguments + " --device cuda --kernels stepwise");
    return std::ranges::count(log.work, "graph", &CardLog::Work::kind);
  };
  // One run is checked against the CPU, and two more are timed, each with two passes.
  CHECK_EQ(graphs_in("bench --lengths 3,2 --hidden 8 --seconds 0"), 4);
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
