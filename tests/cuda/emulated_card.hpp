// The program with the emulated card, and what that card's log says it did.
#pragma once

#include <filesystem>
#include <map>
#include <sstream>

#include "cli/program.hpp"

namespace gatework::test {

inline const std::string small_recipe =
    " -o m --set embedding1.width=8 --set lstm1.hidden=12 --epochs 1 --set ngrams.max_rows=2000 ";
inline const std::string train_small = "train \"$SAMPLE\"" + small_recipe;

struct CardLog {
  struct Work {
    std::string kind;    // kernel, product, copy or clear
    std::string kernel;  // its address
    int blocks = 0;
    int atomics = 0;
  };

  std::map<std::string, std::string> kernels;  // the names of all that exist, by address
  std::vector<Work> work;

  [[nodiscard]] bool is(const Work& one, std::string_view name) const {
    return one.kind == "kernel" && kernels.at(one.kernel).contains(name);
  }
};

struct EmulatedCard : Program {
  EmulatedCard() { use_card("usual"); }

  // emulation/card.cpp lists the kinds.
  void use_card(const std::string& kind) {
    environment = fmt::format("GATEWORK_CUDA_MODULE={} GATEWORK_EMULATED_CARD={}",
                              built_file("libemulated_cuda.so"), kind);
  }

  // Of a run that succeeds. It has no kernels unless the module was loaded.
  CardLog log_of(const std::string& arguments) {
    std::filesystem::remove(folder.path("log"));
    const std::string before =
        std::exchange(environment, environment + " GATEWORK_EMULATION_LOG=log");
    succeed(arguments);
    environment = before;
    CardLog log;
    if (!std::filesystem::exists(folder.path("log"))) return log;
    std::istringstream lines(read_file(folder.path("log")));
    for (std::string word; lines >> word;) {
      if (word == "kernel") {
        lines >> word;
        std::getline(lines, log.kernels[word]);
      } else if (word == "work") {
        lines >> log.work.emplace_back().kind;
      } else {
        lines >> log.work.back().kernel >> log.work.back().blocks >> log.work.back().atomics;
      }
    }
    return log;
  }
};

}  // namespace gatework::test
