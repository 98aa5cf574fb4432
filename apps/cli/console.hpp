// A command's output: results on standard output; notes, warnings and a progress bar on standard
// error; and perhaps a page.
#pragma once

#include <chrono>
#include <string_view>

#include "commands.hpp"
#include "gatework/nlp/classifier.hpp"
#include "report/json.hpp"
#include "report/page.hpp"

namespace gatework::cli {

using report::Json;
using report::to_json;

// On one line of standard output.
void print_json(const Json& json);
// With the place of the row that it answers. A text from --input has no file.
void print_json_from(std::string_view file, std::int64_t line, Json json);
// Sends what has been printed to standard output. Throws if any of it could not be written.
void flush_results();

class Console {
 public:
  // Throws if a page is wanted and could not be written, so that no work is wasted.
  explicit Console(OutputFlags flags, bool is_silent = false);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  // These two make any text safe for a terminal.
  void note(std::string_view line);
  // Shown even under --quiet.
  void warn(std::string_view line);
  void warn_all(std::span<const std::string> lines);
  // Says which columns were read, what became of the rows, and what to check.
  void report(const ReadReport& read);
  void report(std::span<const ReadReport> reports, const Audit& audit);

  // Throws if that is where the page is to go.
  void require_other_than_page(const std::string& path) const;
  [[nodiscard]] bool wants_page() const { return !flags_.page.empty(); }
  void write(const report::Page& page);

  struct Progress {
    std::string_view title;
    double done;  // from 0 to 1
    double seconds;
    std::string_view detail;
  };
  // A bar that is redrawn on a terminal, and elsewhere a line every ten seconds.
  void show(const Progress& progress);
  // These show their progress here. The observer's lines begin with `prefix`.
  TaskProgress tasks();
  TrainingObserver observer(int epochs, const std::string& prefix = "",
                            TaskKind task = TaskKind::text);
  Classifier load(const std::string& model, const std::string& encoder, Backend& backend);
  void note_precision(const Classifier& classifier);

 private:
  void erase_bar();

  OutputFlags flags_;
  bool is_silent_;
  bool is_terminal_;
  bool bar_shown_ = false;
  double last_line_seconds_ = 0;
  std::string task_;
  std::chrono::steady_clock::time_point task_start_;
  double task_shown_at_ = 0;
};

}  // namespace gatework::cli
