#include <csignal>
#include <cstdio>
#include <new>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "commands.hpp"
#include "console.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/wording.hpp"

namespace {

using namespace gatework;

constexpr std::pair<Setting, std::string_view> flag_names[] = {
    {setting::cpu_device, "--device cpu"},
    {setting::resume, "--resume"},
    {setting::delimiter, "--delimiter"},
    {setting::encoding, "--encoding"},
    {setting::default_encoding, "leave the flag out"},
    {setting::escape, "--escape"},
    {setting::lines, "--lines"},
    {setting::no_header, "--no-header"},
    {setting::no_quoting, "--no-quoting"},
    {setting::text, "--text"},
    {setting::label, "--label"},
    {setting::label_map, "--label-map"},
    {setting::drop_labels, "--drop-label"},
    {setting::skip_bad_rows, "--skip-bad-rows"},
    {setting::split_by, "--split-by"},
    {setting::train, "gatework train"},
    {setting::test, "--test"},
    {setting::valid_fraction, "--valid-fraction"},
    {setting::test_fraction, "--test-fraction"},
    {setting::vectors, "--vectors"},
    {setting::target, "--target"},
    {setting::horizon, "--horizon"},
    {setting::window, "--window"},
    {setting::time, "--time"},
    {setting::group, "--group"},
    {setting::features, "--features"},
    {setting::any_recipe_change, "--set"},
    {setting::recipe_change, "--set"},
    {setting::strip, "--strip"},
    {setting::drop_words, "--drop-words"},
    {setting::encoder, "--encoder"},
    {setting::first_token_output, "--set encoder.output=first"},
    {setting::moved_encoder, "--encoder"},
    {setting::explain, "predict --explain"},
    {setting::whole_confusion, "--json"}};
constexpr Wording as_flags = {flag_names, " "};

struct CommandVisitor {
  int operator()(const cli::Finished& finished) const { return finished.status; }
  int operator()(const auto& command) const {
    cli::run(command);
    return 0;
  }
};

// The next file to be opened would take a closed stream's number, and what is printed would go
// into it. One that is open for reading holds the place, and fails every write.
void hold_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

int run(int count, char** arguments) {
  try {
    const int status = std::visit(CommandVisitor{}, cli::parse_arguments(count, arguments));
    cli::flush_results();
    return status;
  } catch (const std::system_error&) {
    cli::flush_results();  // which names the fault, if it was in printing them
    throw;
  }
}

}  // namespace

int main(int count, char** arguments) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file that hits a size limit is an error like a full disk
  std::signal(SIGPIPE, SIG_DFL);  // a closed pipe ends it quietly, whatever its parent had set
  hold_closed_streams();
  use_wording(&as_flags);
  try {
    return run(count, arguments);
  } catch (const std::bad_alloc&) {
    std::fputs("gatework: out of memory; use less data, or smaller batches or layers\n", stderr);
  } catch (const std::exception& error) {
    std::fflush(stdout);
    // If the first rank has met the same fault, its end stops the others before they repeat it.
    const int rank = launched_as().rank;
    if (rank > 0) std::this_thread::sleep_for(std::chrono::seconds(3));
    const std::string who = rank > 0 ? fmt::format("rank {}: ", rank) : "";
    std::fprintf(stderr, "gatework: %s%s\n", who.c_str(), printable_lines(error.what()).c_str());
  }
  return 1;
}
