// `gatework bench --compare`: this machine's CPU beside a result from a machine with a GPU.
#include <fstream>

#include "emulated_card.hpp"

namespace gatework::test {
namespace {

struct TwoMachines : EmulatedCard {
  Json there = json("bench --lengths 5,2,9 --lengths 4,4 --hidden 8 --kernels fused --seconds 0");

  TwoMachines() { environment = Program().environment; }

  std::string compare_with(const Json& report) {
    std::ofstream(folder.path("there.json")) << report;
    return "bench --compare there.json --kernels fused --seconds 0 ";
  }
};

TEST_CASE_FIXTURE(TwoMachines,
                  "bench times another machine's sizes, and sets the two side by side") {
  there["gpu"] = "<b>card\x1b[2J";
  for (Json& result : there["results"])
    result["train_ms"] = result["device"] == "cuda" ? 1e-5 : 2e-5;
  const Json both = json(compare_with(there));
  std::vector<std::string> rows;
  double here_ms = 0;
  for (const Json& result : both["results"]) {
    rows.push_back(fmt::format("{} {} {}", result["tokens"].get<int>(),
                               result["machine"].get<std::string>(),
                               result["device"].get<std::string>()));
    if (result["machine"] == "this") {
      here_ms = result["train_ms"];
    } else {
      const double ms = result["device"] == "cuda" ? 1e-5 : 2e-5;
      CHECK(result["speedup"].get<double>() == doctest::Approx(here_ms / ms));
    }
  }
  CHECK((rows == std::vector<std::string>{"16 this cpu", "16 other cpu", "16 other cuda",
                                          "8 this cpu", "8 other cpu", "8 other cuda"}));
  CHECK_EQ(both["gpu_overtakes"]["on_device"]["tokens"], 8);

  const Outcome shown = succeed(compare_with(there) + "--report page.html");
  check_mentions(shown.out, {"Other machine's GPU: <b>card", "other", "speed-up", "is ahead"});
  CHECK_EQ(shown.out.find('\x1b'), std::string::npos);
  check_mentions(read_file(folder.path("page.html")), {"&lt;b&gt;card", "other cuda fused"});
}

TEST_CASE_FIXTURE(TwoMachines, "a file that is no result of bench is refused by name") {
  fail(1, "bench --compare missing.json", {"missing.json", "No such file"});
  fail(1, "bench --compare .", {"directory"});
  fail(1, "bench --compare \"$SAMPLE\"", {"sample.csv", "bench --json"});
  fail(1, compare_with(Json::array()), {"there.json", "bench --json"});
  fail(2, compare_with(there) + "--batch 4", {"--compare", "--batch"});
  const auto with = [&](const char* key, const Json& value) {
    Json changed = there;
    changed["results"][0][key] = value;
    return compare_with(changed);
  };
  fail(1, with("batch", -1), {"there.json", "batch must be"});
  fail(1, with("train_ms", 0), {"there.json", "train_ms must be"});
  fail(1, with("tokens", 17), {"there.json", "lengths"});
  fail(1, with("device", "tpu"), {"there.json", "cpu or cuda"});
}

}  // namespace
}  // namespace gatework::test
