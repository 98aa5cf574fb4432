// gatework export
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "console.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/nlp/exporting.hpp"
#include "tasks.hpp"

namespace gatework::cli {

void run(const Export& command) {
  require_classifier("export", command.model);
  Console console(command.output);
  const auto backend = make_backend();
  const std::vector<std::string> files =
      export_model(console.load(command.model, "", *backend), command.destination);
  console.note(printable(fmt::format("wrote {}", fmt::join(files, " and "))));
  if (command.output.json) print_json({{"files", files}});
}

}  // namespace gatework::cli
