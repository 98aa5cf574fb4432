// All that a command gives besides its results on standard output: notes, warnings and a progress
// bar on standard error, and perhaps a page.
#pragma once

#include <string_view>

#include "commands.hpp"
#include "report/page.hpp"

namespace gatework::cli {

class Console {
 public:
  // Throws if a page is wanted and could not be written, so that no work is wasted.
  explicit Console(OutputFlags flags);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  void note(std::string_view line);
  // Shown even under --quiet.
  void warn(std::string_view line);
  // Says which columns were read, what became of the rows, and what to check.
  void report(const ReadReport& read);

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

 private:
  void erase_bar();

  OutputFlags flags_;
  bool is_terminal_;
  bool bar_shown_ = false;
  double last_line_seconds_ = 0;
};

}  // namespace gatework::cli
