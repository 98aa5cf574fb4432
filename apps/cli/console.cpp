#include "console.hpp"

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/ioctl.h>
#include <unistd.h>

#include "gatework/io/printable.hpp"
#include "report/sentences.hpp"
#include "report/text_table.hpp"

namespace gatework::cli {
namespace {

std::size_t terminal_width() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

void print_json(const Json& json) { fmt::print("{}\n", report::dump(json)); }

void print_json_from(std::string_view file, std::int64_t line, Json json) {
  if (!file.empty()) {
    json["file"] = file;
    json["line"] = line;
  }
  print_json(json);
}

void flush_results() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  throw Error(fmt::format("cannot write the results: {}", std::strerror(errno)));
}

Console::Console(OutputFlags flags, bool is_silent)
    : flags_(std::move(flags)), is_silent_(is_silent), is_terminal_(isatty(STDERR_FILENO) != 0) {
  if (is_silent) flags_ = {.quiet = true};
  if (wants_page()) report::Page::check_destination(flags_.page);
}

Console::~Console() { erase_bar(); }

void Console::erase_bar() {
  if (std::exchange(bar_shown_, false)) std::fputs("\r\x1b[K", stderr);
}

void Console::note(std::string_view line) {
  erase_bar();
  last_line_seconds_ = 0;
  if (!flags_.quiet) fmt::print(stderr, "{}\n", printable_lines(line));
}

void Console::warn(std::string_view line) {
  erase_bar();
  flush_results();
  if (!is_silent_) fmt::print(stderr, "warning: {}\n", printable_lines(line));
}

void Console::warn_all(std::span<const std::string> lines) {
  for (const std::string& line : lines) warn(line);
}

void Console::report(const ReadReport& read) {
  for (const ChosenColumns& columns : read.columns) note(report::describe(columns));
  note(report::describe(read.rows));
  const std::string cut =
      counted(read.cut_rows, "row") + " cut short at the recipe's text.max_tokens";
  if (read.cut_rows > 0 && read.rest_is_read) note(cut + ", though its n-grams read them whole");
  if (read.cut_rows > 0 && !read.rest_is_read) warn(cut);
  warn_all(read.warnings);
}

void Console::report(std::span<const ReadReport> reports, const Audit& audit) {
  for (const ReadReport& read : reports) report(read);
  if (const std::string text = report::shortcut_warning(audit); !text.empty()) warn(text);
}

void Console::require_other_than_page(const std::string& path) const {
  const auto resolved = [](const std::string& any) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(any));
  };
  if (wants_page() && resolved(flags_.page) == resolved(path)) {
    throw Error("--report and --output name the same file; give each its own");
  }
}

void Console::write(const report::Page& page) {
  page.write(flags_.page);
  flush_results();
  note("wrote " + printable(flags_.page));
}

void Console::show(const Progress& progress) {
  if (flags_.quiet || progress.done >= 1) return erase_bar();
  const auto left = std::llround(progress.seconds * (1 / progress.done - 1));
  const std::string status = fmt::format("{:3.0f}%  {}  {}:{:02} left", 100 * progress.done,
                                         progress.detail, left / 60, left % 60);
  const std::string title = printable(progress.title);
  if (is_terminal_) {
    constexpr int width = 16;
    const int filled = static_cast<int>(progress.done * width);
    const std::string line =
        fmt::format("{} [{:#<{}}{:.<{}}] {}", title, "", filled, "", width - filled, status);
    fmt::print(stderr, "\r{}\x1b[K", line.substr(0, terminal_width() - 1));
    bar_shown_ = true;
  } else if (progress.seconds >= last_line_seconds_ + 10) {
    fmt::print(stderr, "{}  {}\n", title, status);
    last_line_seconds_ = progress.seconds;
  }
}

TaskProgress Console::tasks() {
  return [this](std::string_view task, double done) {
    const auto now = std::chrono::steady_clock::now();
    if (task != task_) {
      task_ = task;
      task_start_ = now;
      task_shown_at_ = 0;
      if (!is_terminal_ && done < 1) note(task);
    }
    const double seconds = std::chrono::duration<double>(now - task_start_).count();
    if (done < 1 && seconds < task_shown_at_ + 0.1) return;
    task_shown_at_ = seconds;
    show({task, done, seconds});
  };
}

TrainingObserver Console::observer(int epochs, const std::string& prefix, TaskKind task) {
  const auto title = [=](const EpochReport& at) {
    return fmt::format("{}epoch {}/{}", prefix, at.epoch, epochs);
  };
  const auto on_progress = [this, title, task](const EpochReport& at) {
    show({title(at), at.done, at.seconds,
          fmt::format("loss {:.4f}  {}", at.training.loss, report::describe_speed(at, task))});
  };
  const auto on_epoch = [this, title, task](const EpochReport& at) {
    note(fmt::format("{}  {}", title(at), report::describe(at, task)));
  };
  return {on_progress, on_epoch, [this](const std::string& line) { note(line); },
          [this](const std::string& line) { warn(line); }, tasks()};
}

Classifier Console::load(const std::string& model, const std::string& encoder, Backend& backend) {
  return Classifier::load(model, backend, {encoder, tasks()});
}

void Console::note_precision(const Classifier& classifier) {
  note(fmt::format("predicting in the precision {}", name_of(classifier.precision())));
}

}  // namespace gatework::cli
