// The program with a GPU, which is the emulated one unless a test says otherwise, and without.
#include <filesystem>
#include <sstream>

#include "cli/program.hpp"
#include "gatework/kernels/devices.hpp"

namespace gatework::test {
namespace {

const std::string emulated = "GATEWORK_CUDA_MODULE=" + built_file("libemulated_cuda.so");
const std::string train_small =
    "train \"$SAMPLE\" -o m --set embedding1.width=8 --set lstm1.hidden=12 --epochs 1 "
    "--set ngrams.max_rows=2000 ";
const std::string predict = "predict m --input 'Council budget vote' ";

double chance_of_fake(const Json& prediction) { return prediction["probabilities"]["fake"]; }

void check_models_move_between_devices(Program& program) {
  const Json on_gpu = program.json(train_small);
  CHECK_EQ(on_gpu["device"], "cuda");
  CHECK_EQ(on_gpu["kernels"], "fused");
  const double gpu_model_on_cpu = chance_of_fake(program.json(predict + "--device cpu"));
  const Json on_cpu = program.json(train_small + "--device cpu");
  const double cpu_model_on_gpu = chance_of_fake(program.json(predict + "--device cuda"));
  CHECK_LT(std::abs(gpu_model_on_cpu - cpu_model_on_gpu), 1e-5);
  CHECK_LT(std::abs(on_gpu["history"][0]["loss"].get<double>() -
                    on_cpu["history"][0]["loss"].get<double>()),
           1e-6);
}

TEST_CASE_FIXTURE(Program, "auto takes the GPU, and a model from either device runs on the other") {
  environment = emulated;
  check_models_move_between_devices(*this);
}

TEST_CASE("the same holds on a real card" * doctest::skip(!find_cuda().usable)) {
  Program program;
  program.environment = "";
  check_models_move_between_devices(program);
  CHECK_EQ(program.json(train_small + "--tf32")["device"], "cuda");
}

TEST_CASE_FIXTURE(Program, "without a GPU, asking for one is a clear error and auto uses the CPU") {
  fail(1, train_small + "--device cuda", {"cannot use CUDA", "--device cpu"});
  CHECK_EQ(json(train_small)["device"], "cpu");
  environment = "GATEWORK_CUDA_MODULE=/no/module.so";
  fail(1, train_small + "--device cuda", {"cannot be loaded", "/no/module.so"});
  check_mentions(succeed("info").out, {"cannot be loaded"});
}

TEST_CASE_FIXTURE(Program, "a hidden size past the fused kernel's runs stepwise, and says so") {
  environment = emulated;
  CHECK_EQ(json(train_small + "--set lstm1.hidden=129 --set text.max_tokens=2")["kernels"],
           "stepwise");
}

TEST_CASE_FIXTURE(Program, "running out of the card's memory says what to lower") {
  environment = emulated;
  fail(1, train_small + "--set lstm1.hidden=20000", {"memory", "emulated card", "lower"});
}

TEST_CASE_FIXTURE(Program, "TF32 is off unless asked for, and then changes the result a little") {
  environment = emulated;
  const auto loss = [&](const std::string& flag) {
    return json(train_small + flag)["history"][0]["loss"].get<double>();
  };
  const double difference = std::abs(loss("--tf32") - loss(""));
  CHECK_GT(difference, 0);
  CHECK_LT(difference, 1e-3);
}

TEST_CASE_FIXTURE(Program,
                  "removing any one barrier stops the program before its first real work") {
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
      if (line.find("__syncthreads()") == std::string::npos) continue;
      const std::string barrier = fmt::format("{}:{}", file.path().filename().string(), number);
      const Outcome outcome = without(barrier);
      CHECK_MESSAGE(outcome.status != 0, barrier);
      ++barriers;
      if (outcome.err.find("disagree with the CPU") != std::string::npos) ++caught_by_comparison;
    }
  }
  CHECK_GE(barriers, 3);
  CHECK_GE(caught_by_comparison, 1);
  CHECK_FALSE(std::filesystem::exists(folder.path("m")));
  CHECK_EQ(without("fused_lstm.cu:1").status, 0);  // where there is none
}

TEST_CASE_FIXTURE(Program, "bench times every device and schedule, and compares them") {
  environment = emulated;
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
