#include "console.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "gatework/nlp/printable.hpp"
#include "text_table.hpp"

namespace gatework::cli {
namespace {

std::size_t terminal_width() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string describe(const RowCounts& rows) {
  std::string text = counted(rows.read, "row") + " read";
  if (rows.skipped() == 0) return text;
  std::vector<std::string> reasons;
  for (const auto& [count, reason] : {std::pair{rows.blank_text, "with a blank text"},
                                      {rows.blank_label, "with a blank label"},
                                      {rows.broken, "broken"},
                                      {rows.rare_label, "with a rare label"}}) {
    if (count > 0) reasons.push_back(fmt::format("{} {}", grouped(count), reason));
  }
  return fmt::format("{}, {} used; skipped {}", text, grouped(rows.used()),
                     fmt::join(reasons, ", "));
}

}  // namespace

Console::Console(OutputFlags flags)
    : quiet_(flags.quiet), is_terminal_(isatty(STDERR_FILENO) != 0) {}

Console::~Console() { erase_bar(); }

void Console::erase_bar() {
  if (std::exchange(bar_shown_, false)) std::fputs("\r\x1b[K", stderr);
}

void Console::note(std::string_view line) {
  erase_bar();
  last_line_seconds_ = 0;
  if (!quiet_) fmt::print(stderr, "{}\n", line);
}

void Console::warn(std::string_view line) {
  erase_bar();
  fmt::print(stderr, "warning: {}\n", line);
}

void Console::report(const ReadReport& report) {
  for (const ChosenColumns& columns : report.columns) {
    if (columns.text.empty()) continue;
    note(fmt::format("{}: text from {}{}", columns.file, excerpts(columns.text),
                     columns.label.empty() ? "" : "; label from " + excerpt(columns.label)));
  }
  note(describe(report.rows));
  if (report.cut_rows > 0) {
    warn(counted(report.cut_rows, "row") + " cut short at the recipe's text.max_tokens");
  }
  for (const std::string& warning : report.warnings) warn(warning);
}

void Console::show(const Progress& progress) {
  if (quiet_ || progress.done >= 1) return;
  const auto left = std::llround(progress.seconds * (1 / progress.done - 1));
  const std::string status = fmt::format("{:3.0f}%  {}  {}:{:02} left", 100 * progress.done,
                                         progress.detail, left / 60, left % 60);
  if (is_terminal_) {
    constexpr int width = 16;
    const int filled = static_cast<int>(progress.done * width);
    const std::string line = fmt::format("{} [{:#<{}}{:.<{}}] {}", progress.title, "", filled, "",
                                         width - filled, status);
    fmt::print(stderr, "\r{}\x1b[K", line.substr(0, terminal_width() - 1));
    bar_shown_ = true;
  } else if (progress.seconds >= last_line_seconds_ + 10) {
    fmt::print(stderr, "{}  {}\n", progress.title, status);
    last_line_seconds_ = progress.seconds;
  }
}

}  // namespace gatework::cli
