#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <new>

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
    std::fprintf(stderr, "gatework: %s\n", error.what());
  }
  return 1;
}
