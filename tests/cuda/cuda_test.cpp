// The program with a GPU, which is the emulated one unless a test says otherwise, and without.
#include <filesystem>
#include <sstream>

#include "emulated_card.hpp"
#include "gatework/kernels/devices.hpp"

namespace gatework::test {
namespace {

const std::string predict = "predict m --input 'Council budget vote' ";

double chance_of_fake(const Json& prediction) { return prediction["probabilities"]["fake"]; }

void check_models_move_between_devices(Program& program) {
  const Json on_gpu = program.json(train_small + "--precision fp32 --device cuda");
  CHECK_EQ(on_gpu["device"], "cuda");
  CHECK_EQ(on_gpu["kernels"], "fused");
  const double gpu_model_on_cpu = chance_of_fake(program.json(predict + "--device cpu"));
  const Json on_cpu = program.json(train_small + "--precision fp32 --device cpu");
  const double cpu_model_on_gpu = chance_of_fake(program.json(predict + "--device cuda"));
  CHECK_LT(std::abs(gpu_model_on_cpu - cpu_model_on_gpu), 1e-5);
  CHECK_LT(std::abs(on_gpu["history"][0]["loss"].get<double>() -
                    on_cpu["history"][0]["loss"].get<double>()),
           1e-6);
}

TEST_CASE_FIXTURE(EmulatedCard, "a model from either device runs on the other") {
  check_models_move_between_devices(*this);
}

TEST_CASE("the same holds on a real card" * doctest::skip(!find_cuda().usable)) {
  Program program;
  program.environment = "";
  check_models_move_between_devices(program);
  CHECK_EQ(program.json(train_small + "--device cuda --precision mixed")["device"], "cuda");
}

TEST_CASE_FIXTURE(Program, "without a GPU, asking for one is a clear error and auto uses the CPU") {
  fail(1, train_small + "--device cuda", {"cannot use CUDA", "--device cpu"});
  CHECK_EQ(json(train_small)["device"], "cpu");
  environment = "GATEWORK_CUDA_MODULE=/no/module.so";
  fail(1, train_small + "--device cuda", {"cannot be loaded", "/no/module.so"});
  check_mentions(succeed("info").out, {"cannot be loaded"});
}

TEST_CASE_FIXTURE(EmulatedCard,
                  "a hidden size past the fused kernel's runs stepwise, and says so") {
  CHECK_EQ(
      json(train_small + "--device cuda --set lstm1.hidden=129 --set text.max_tokens=2")["kernels"],
      "stepwise");
}

TEST_CASE_FIXTURE(EmulatedCard, "running out of the card's memory says what to lower") {
  fail(1, train_small + "--device cuda --set lstm1.hidden=20000",
       {"memory", "emulated card", "lower"});
}

TEST_CASE_FIXTURE(EmulatedCard,
                  "mixed takes tensor cores where there are any, and says what it ran") {
  const auto train = [&](const std::string& flags) {
    const Json report = json(train_small + "--device cuda " + flags);
    return std::pair<std::string, double>(report["precision"], report["history"][0]["loss"]);
  };
  const auto exact = train("--precision fp32");
  const auto mixed = train("--precision mixed");
  CHECK_EQ(exact.first, "fp32");
  CHECK_EQ(mixed.first, "mixed");
  CHECK_GT(std::abs(mixed.second - exact.second), 0);
  CHECK_LT(std::abs(mixed.second - exact.second), 1e-3);
  CHECK_EQ(json(predict + "--device cuda --precision int8")["precision"], "mixed");
  CHECK((train("--set training.precision=fp32 --tf32") == mixed));
  use_card("turing");
  CHECK((train("--precision mixed") == exact));
}

TEST_CASE_FIXTURE(EmulatedCard, "a card of real size passes the start-up trial in mixed") {
  use_card("large");
  succeed("train \"$SAMPLE\" -o m --recipe tfidf-svm --device cuda --tf32");
}

TEST_CASE_FIXTURE(EmulatedCard,
                  "removing any one barrier stops the program before its first real work") {
  const std::string emulated = environment;
  const auto without = [&](const std::string& barrier) {
    environment = "ulimit -c 0; " + emulated + " GATEWORK_REMOVE_BARRIER=" + barrier;
    return run(train_small + "--device cuda");
  };
  int barriers = 0;
  int caught_by_comparison = 0;
  for (const auto& file : std::filesystem::directory_iterator(source_file("cuda/src"))) {
    std::istringstream lines(read_file(file.path()));
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
      if (!line.contains("__syncthreads()")) continue;
      const std::string barrier = fmt::format("{}:{}", file.path().filename().string(), number);
      const Outcome outcome = without(barrier);
      CHECK_MESSAGE(outcome.status != 0, barrier);
      ++barriers;
      if (outcome.err.contains("disagree with the CPU")) ++caught_by_comparison;
    }
  }
  CHECK_GE(barriers, 4);
  CHECK_GE(caught_by_comparison, 1);
  CHECK_FALSE(std::filesystem::exists(folder.path("m")));
  CHECK_EQ(without("fused_recurrence.cu:1").status, 0);  // where there is none
}

TEST_CASE_FIXTURE(EmulatedCard, "bench times every device and schedule, and compares them") {
  const Json report = json("bench --batch 3 --steps 4 --hidden 8,130 --seconds 0.001");
  std::vector<std::string> found;
  for (const Json& result : report["results"]) {
    if (result["ragged"]) continue;
    found.push_back(fmt::format("{} {} {}", result["hidden"].get<int>(),
                                result["device"].get<std::string>(),
                                result["kernels"].get<std::string>()));
    CHECK_EQ(result.contains("speedup"), result["device"] == "cuda");
  }
  CHECK((found == std::vector<std::string>{"8 cpu fused", "8 cpu stepwise", "8 cuda fused",
                                           "8 cuda stepwise", "130 cpu fused", "130 cpu stepwise",
                                           "130 cuda stepwise"}));
  CHECK(report.contains("gpu_overtakes"));
}

}  // namespace
}  // namespace gatework::test
