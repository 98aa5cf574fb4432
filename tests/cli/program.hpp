// Runs the `gatework` program as a user would, in a scratch folder.
#pragma once

#include <cstdlib>
#include <string>

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace gatework::test {

using Json = nlohmann::json;

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

struct Program {
  ScratchFolder folder;
  std::string environment = "CUDA_VISIBLE_DEVICES=";  // hides any real card

  // `arguments` go through the shell, where $SAMPLE is the project's sample data.
  [[nodiscard]] std::string shell_line(const std::string& before,
                                       const std::string& arguments) const {
    return fmt::format("cd '{}' && SAMPLE='{}' && {} '{}' {}", folder.path(""),
                       source_file("data/sample.csv"), before, built_file("gatework"), arguments);
  }

  Outcome run(const std::string& arguments) {
    // NOLINTBEGIN(bugprone-command-processor): the tests use a shell's pipes and redirections
    const int status =
        std::system(fmt::format("{{ {}; }} >'{}' 2>'{}'", shell_line(environment, arguments),
                                folder.path(".out"), folder.path(".err"))
                        .c_str());
    // NOLINTEND(bugprone-command-processor)
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(folder.path(".out")),
            read_file(folder.path(".err"))};
  }

  Outcome succeed(const std::string& arguments) {
    Outcome outcome = run(arguments);
    REQUIRE_MESSAGE(outcome.status == 0, arguments, ": ", outcome.err);
    return outcome;
  }

  Json json(const std::string& arguments) {
    return Json::parse(succeed(arguments + " --json").out);
  }

  void fail(int status, const std::string& arguments, std::initializer_list<std::string> words) {
    INFO(arguments);
    const Outcome outcome = run(arguments);
    CHECK_EQ(outcome.status, status);
    CHECK_EQ(outcome.out, "");
    check_mentions(outcome.err, words);
  }
};

}  // namespace gatework::test
