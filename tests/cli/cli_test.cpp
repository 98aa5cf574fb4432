#include <sstream>

#include "cli/program.hpp"

namespace gatework::test {
namespace {

const std::string train_small =
    "train \"$SAMPLE\" -o m --recipe bilstm --set embedding1.width=16 --set lstm1.hidden=24 ";

TEST_CASE_FIXTURE(Program, "the quick start trains, says that it means nothing, and predicts") {
  const Outcome training = succeed("train \"$SAMPLE\" -o m");
  check_mentions(training.err, {"300 rows read", "epoch 1/", "fused", "means nothing"});
  check_mentions(training.out, {"test accuracy", "precision", "actual \\ predicted"});
  CHECK_EQ(training.err.find('\r'), std::string::npos);
  CHECK(succeed("predict m --input 'Secret miracle cure'").out.starts_with("fake\t"));
  check_mentions(succeed("info m").out, {"default", "lstm1", "148,224"});
}

TEST_CASE_FIXTURE(Program, "train and eval report their fields as JSON") {
  const Json training = json(train_small + "--kernels stepwise --epochs 3");
  CHECK_EQ(training["rows"], Json{{"read", 300}, {"used", 300}, {"skipped", 0}, {"cut", 0}});
  CHECK_EQ(training["split"], Json{{"train", 240}, {"valid", 30}, {"test", 30}});
  CHECK_EQ(training["kernels"], "stepwise");
  CHECK_EQ(training["history"].size(), 3);
  CHECK(training["history"][2].contains("valid_loss"));
  CHECK(training["test"]["accuracy"].is_number());

  const Json scores = json("eval m \"$SAMPLE\"");
  const auto confusion = scores["confusion"].get<std::vector<std::vector<int>>>();
  CHECK_EQ(confusion[0][0] + confusion[0][1], 150);
  CHECK_EQ(scores["accuracy"], (confusion[0][0] + confusion[1][1]) / 300.0);
  CHECK_EQ(scores["rows"]["used"], 300);
  CHECK_EQ(scores["majority_rate"], 0.5);
  CHECK_LE(scores["accuracy_interval"][0], scores["accuracy"]);
  for (const char* key : {"macro_f1", "auc", "log_loss", "calibration_error"})
    CHECK(scores[key].is_number());
}

TEST_CASE_FIXTURE(Program, "fractions of 0 turn splits off, and given files take their place") {
  const Json all = json(train_small + "--valid-fraction 0 --test-fraction 0");
  CHECK_EQ(all["split"], Json{{"train", 300}, {"valid", 0}, {"test", 0}});
  CHECK_FALSE(all.contains("test"));
  const Outcome overlap = succeed(train_small + "--test \"$SAMPLE\" --quiet");
  check_mentions(overlap.err, {"270 of the 300 test rows"});
  CHECK_EQ(overlap.err.find("epoch"), std::string::npos);
}

TEST_CASE_FIXTURE(Program, "the model file has the same bits on 1, 2 and 5 threads") {
  const auto model = [&](const std::string& flags) {
    succeed("train \"$SAMPLE\" -o m --epochs 2 " + flags);
    return read_file(folder.path("m"));
  };
  const std::string alone = model("--threads 1");
  CHECK((model("--threads 2") == alone));
  CHECK((model("--threads 5") == alone));
  CHECK((model("--seed 2") != alone));
}

TEST_CASE_FIXTURE(Program, "predict answers each row in order, as it would the text alone") {
  succeed(train_small);
  folder.write("rows.csv", "title,text\nCouncil budget,Secret cure\n\"\",?\n");
  std::istringstream lines(succeed("predict m - --json <rows.csv").out);
  Json first;
  Json second;
  lines >> first >> second;
  const Json alone = json("predict m --input 'Council budget' --input 'Secret cure'");
  CHECK_LT(std::abs(first["probabilities"]["fake"].get<double>() -
                    alone["probabilities"]["fake"].get<double>()),
           1e-6);
  CHECK_FALSE(first.contains("warning"));
  CHECK_EQ(second["probabilities"], Json{{"fake", 0.5}, {"real", 0.5}});
  CHECK(second.contains("warning"));
}

TEST_CASE_FIXTURE(Program, "a failed training says why, exits with 1 and spares the old model") {
  succeed(train_small);
  const std::string before = read_file(folder.path("m"));
  folder.write("one.csv", "text,label\nsome words,real\nmore words,real\n");
  folder.write("digits.csv", "text,label\n1 2,real\n3 4,fake\n");
  fail(1, "train missing.csv -o m", {"missing.csv", "No such file"});
  fail(1, train_small + "--text story", {"'story'", "'title'"});
  fail(1, "train one.csv -o m", {"one.csv", "'real'", "two classes"});
  fail(1, "train digits.csv -o m", {"no training row has a word"});
  fail(1, train_small + "--set training.learning_rate=1e30", {"NaN", "learning rate"});
  fail(1, train_small + "--set lstm1.hidden=1000000", {"memory"});
  CHECK((read_file(folder.path("m")) == before));
  fail(1, "train \"$SAMPLE\" -o one.csv", {"one.csv", "not a model"});
}

TEST_CASE_FIXTURE(Program, "eval and predict refuse what they cannot answer") {
  succeed(train_small);
  folder.write("cut", read_file(folder.path("m")).substr(0, 5000));
  folder.write("other.csv", "text,label\nsome words,satire\n");
  folder.write("empty.csv", "text,label\n");
  fail(1, "predict cut --input x", {"cut", "cut off"});
  fail(1, "eval m other.csv", {"other.csv:2", "'satire'"});
  fail(1, "eval m empty.csv", {"empty.csv", "no rows"});
  fail(1, "predict m --input a --input b --input c", {"'title'", "3 texts"});
  fail(1, "predict m --input \"$(printf '\\377')\"", {"UTF-8"});
  fail(1, "predict m --input news >/dev/full", {"cannot write"});
}

TEST_CASE_FIXTURE(Program, "a wrong call exits with 2 and points to the help") {
  fail(2, "", {"train", "predict"});
  fail(2, "trian", {"trian", "--help"});
  fail(2, "train \"$SAMPLE\"", {"--output", "train --help"});
  fail(2, train_small + "--kernels quick", {"quick", "stepwise"});
  fail(2, train_small + "--epochs 0", {"--epochs"});
  fail(2, "predict m", {"--input"});
  check_mentions(succeed("train --help").out, {"--recipe"});
}

TEST_CASE_FIXTURE(Program, "a printed recipe trains the same model as the built-in one") {
  check_mentions(succeed("recipes").out, {"bilstm"});
  succeed("recipes bilstm >bilstm.toml");
  succeed(train_small);
  const std::string built_in = read_file(folder.path("m"));
  succeed("train \"$SAMPLE\" -o m --recipe bilstm.toml" +
          train_small.substr(train_small.find(" --set")));
  CHECK((read_file(folder.path("m")) == built_in));
}

TEST_CASE_FIXTURE(Program, "bench without a GPU gives the CPU's half and says why") {
  check_mentions(succeed("bench --batch 2 --steps 3 --hidden 4 --seconds 0").out,
                 {"GPU: not timed, as ", "stepwise", "GFLOP/s"});
  const Json results =
      json("bench --lengths 2,6,1 --lengths 5 --hidden 4 --kernels fused --seconds 0")["results"];
  REQUIRE_EQ(results.size(), 2);
  CHECK_EQ(results[0]["batch"], 3);
  CHECK_EQ(results[0]["steps"], 3);
  CHECK_EQ(results[1]["ragged"], false);
  const double flops =
      results[0]["gflops"].get<double>() * results[0]["train_ms"].get<double>() * 1e6;
  CHECK_LT(std::abs(flops - 9 * 3 * 2 * (4 + 4) * 16), 1e-6);
  fail(1, "bench --batch 100000 --steps 100000", {"memory"});
}

TEST_CASE_FIXTURE(Program, "info describes the machine") {
  const Json machine = json("info");
  CHECK_EQ(machine["instruction_sets"].back(), "baseline");
  CHECK_GE(machine["threads"].get<int>(), 1);
}

TEST_CASE("bilstm learns ISOT's titles from real files" * doctest::skip(!has_real_data())) {
  Program program;
  const Json result = program.json(fmt::format(
      "train '{}' -o m --recipe bilstm --epochs 1 --set lstm1.hidden=16 --set embedding1.width=16 "
      "--test '{}'",
      real_data("isot-titles/train.csv"), real_data("isot-titles/test.csv")));
  CHECK_EQ(result["rows"]["read"], 30'947);
  CHECK_GT(result["test"]["accuracy"].get<double>(), 0.9);
}

}  // namespace
}  // namespace gatework::test
