#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <new>
#include <thread>

#include <fmt/core.h>

#include "commands.hpp"
#include "gatework/kernels/error.hpp"

namespace {

using namespace gatework;

struct Runner {
  int operator()(const cli::Finished& finished) const { return finished.status; }
  int operator()(const auto& command) const {
    cli::run(command);
    if (std::fflush(stdout) != 0) {
      throw Error(fmt::format("cannot write the results: {}", std::strerror(errno)));
    }
    return 0;
  }
};

}  // namespace

int main(int count, char** arguments) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file that hits a size limit is an error like a full disk
  try {
    return std::visit(Runner{}, cli::parse_arguments(count, arguments));
  } catch (const std::bad_alloc&) {
    std::fputs("gatework: out of memory; use less data, or smaller batches or layers\n", stderr);
  } catch (const std::exception& error) {
    std::fflush(stdout);
    // If the first rank has met the same fault, its end stops the others before they repeat it.
    const int rank = launched_as().rank;
    if (rank > 0) std::this_thread::sleep_for(std::chrono::seconds(3));
    const std::string who = rank > 0 ? fmt::format("rank {}: ", rank) : "";
    std::fprintf(stderr, "gatework: %s%s\n", who.c_str(), error.what());
  }
  return 1;
}
