// Which device `auto` takes, and what becomes of a card that cannot be used.
#include "emulated_card.hpp"

namespace gatework::test {
namespace {

// The length of a pipe is not known, so it counts as a large job.
struct Piped : EmulatedCard {
  Outcome with_pipe(const std::string& arguments) {
    const std::string before = std::exchange(environment, "cat \"$SAMPLE\" | " + environment);
    Outcome outcome = succeed(arguments + " --json");
    environment = before;
    return outcome;
  }
  Json device_with_pipe(const std::string& arguments) {
    return Json::parse(with_pipe(arguments).out)["device"];
  }
};

TEST_CASE_FIXTURE(Piped,
                  "auto takes the GPU for a large job, and does not start CUDA for a small") {
  CHECK(log_of(train_small).kernels.empty());
  CHECK(log_of("eval m \"$SAMPLE\"").kernels.empty());
  CHECK(log_of("predict m \"$SAMPLE\"").kernels.empty());
  CHECK(log_of("predict m --input 'Council budget vote'").kernels.empty());
  CHECK_EQ(device_with_pipe("eval m -"), "cuda");
  CHECK_EQ(device_with_pipe("train -" + small_recipe), "cuda");
}

TEST_CASE_FIXTURE(Piped, "auto does not start CUDA for TF-IDF, however large the job") {
  environment = "cat \"$SAMPLE\" | " + environment;
  CHECK(log_of("train - -o m --recipe tfidf-svm").kernels.empty());
  CHECK(log_of("eval m -").kernels.empty());
}

TEST_CASE_FIXTURE(Piped, "auto warns of a card that cannot be used, and cuda is an error") {
  succeed(train_small + "--device cpu");
  const std::pair<const char*, const char*> faults[] = {{"taken", "compute mode"},
                                                        {"full", "stop other work"},
                                                        {"old-driver", "update the NVIDIA driver"},
                                                        {"old-for-ptx", "update the NVIDIA driver"},
                                                        {"pascal", "compute capability 7.5"},
                                                        {"wrong", "disagree with the CPU"}};
  for (const auto& fault : faults) {
    INFO(std::string(fault.first));
    use_card(fault.first);
    for (const std::string& command : {"train -" + small_recipe, std::string("eval m -")}) {
      const Outcome outcome = with_pipe(command + " --quiet");
      CHECK_EQ(Json::parse(outcome.out)["device"], "cpu");
      check_mentions(outcome.err, {"warning: using the CPU", fault.second});
    }
    fail(1, train_small + "--device cuda", {fault.second});
  }
}

TEST_CASE_FIXTURE(Piped, "auto passes over a card with little room, which cuda may still ask for") {
  use_card("nearly-full");
  const Outcome outcome = with_pipe("train -" + small_recipe);
  CHECK_EQ(Json::parse(outcome.out)["device"], "cpu");
  check_mentions(outcome.err, {"warning: using the CPU", "1 GiB"});
  CHECK_EQ(json(train_small + "--device cuda")["device"], "cuda");
}

TEST_CASE_FIXTURE(Piped, "a driver with no card is nothing to warn of") {
  use_card("absent");
  const Outcome outcome = with_pipe("train -" + small_recipe);
  CHECK_EQ(Json::parse(outcome.out)["device"], "cpu");
  CHECK_EQ(outcome.err.find("GPU"), std::string::npos);
  fail(1, train_small + "--device cuda", {"no card", "--device cpu"});
}

}  // namespace
}  // namespace gatework::test
