// What the program writes: it arrives whole or is an error.
#include <array>

#include <unistd.h>

#include "cli/program.hpp"

namespace gatework::test {
namespace {

const std::string train_tiny =
    "train \"$SAMPLE\" -o m --set embedding1.width=4 --set lstm1.hidden=4 "
    "--set text.max_tokens=4 --recipe bilstm --epochs 1 ";

TEST_CASE_FIXTURE(Program, "results that cannot be written are an error in every command") {
  succeed(train_tiny);
  for (const std::string& command : std::vector<std::string>{
           train_tiny, "eval m \"$SAMPLE\"", "predict m \"$SAMPLE\"",
           "predict m \"$SAMPLE\" --json", "predict m --input cure", "explore \"$SAMPLE\"",
           "compare \"$SAMPLE\" --recipes tfidf-pa",
           "inspect m --input 'the secret miracle cure said government'",
           "profile \"$SAMPLE\" --recipe average --tokens 500 --trace t",
           "bench --batch 1 --steps 1 --hidden 4 --seconds 0", "serve m --port 0",
           "export m -o m.onnx --json", "info", "info m", "recipes", "--help", "--version"}) {
    fail(1, command + " >/dev/full", {"cannot write the results: No space left"});
  }
  fail(1, train_tiny + ">&-", {"cannot write the results"});
}

TEST_CASE_FIXTURE(Program, "results that are cut off by a filling disk are an error") {
  succeed(train_tiny);
  environment = "ulimit -f 2; " + environment;
  fail(1, "predict m \"$SAMPLE\" >answers", {"cannot write the results: File too large"});
}

TEST_CASE_FIXTURE(Program,
                  "a closed pipe ends the program quietly, even if its signal is ignored") {
  succeed(train_tiny);
  std::array<int, 2> ends = {};
  REQUIRE_EQ(pipe(ends.data()), 0);
  close(ends[0]);
  environment = "trap '' PIPE; " + environment;
  for (const char* command : {"predict m \"$SAMPLE\"", "recipes", "serve m --port 0"}) {
    const Outcome outcome = run(fmt::format("{} >&{}", command, ends[1]));
    CHECK_NE(outcome.status, 0);
    CHECK_EQ(outcome.err, "");
  }
  close(ends[1]);
}

TEST_CASE_FIXTURE(Program, "escape sequences in a file's name never reach the terminal") {
  const std::string name = "a\x1b[2Jb";
  succeed(train_tiny);
  folder.write(name + ".csv", read_file(source_file("data/sample.csv")));
  folder.write(name + ".bad", "text,label\n\"never closed,real\n");
  folder.write(name + ".model", read_file(folder.path("m")));
  for (const std::string command :
       {"explore '{0}.csv' -o '{0}.html'", "explore '{0}.bad'", "explore '{0}.missing'",
        "train '{0}.csv' -o '{0}.new' --recipe tfidf-pa", "train '{0}.csv' -o '{0}.bad'",
        "train '{0}.csv' -o '{0}/m'", "train '{0}.csv' -o n --recipe '{0}.bad'", "eval m '{0}.csv'",
        "predict m '{0}.csv'", "predict '{0}.csv' --input a", "export '{0}.model' -o '{0}.onnx'",
        "info m '{0}'"}) {
    const Outcome outcome = run(fmt::format(fmt::runtime(command), name));
    INFO(command);
    CHECK_EQ((outcome.out + outcome.err).find('\x1b'), std::string::npos);
    check_mentions(outcome.out + outcome.err, {"a\\x1b[2Jb"});
  }
}

}  // namespace
}  // namespace gatework::test
