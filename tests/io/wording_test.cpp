#include "gatework/kernels/wording.hpp"

#include <memory>

#include <doctest/doctest.h>

#include "io/tables.hpp"

namespace gatework::test {
namespace {

// The fault of a row that is not UTF-8.
std::string bad_byte_fault() {
  return parse_table("text\ncaf\xE9\n", {.skip_bad_bytes = true}).faults.at(0);
}

// Goes back to C++'s wording when the result is destroyed.
auto worded(const Wording& wording) {
  use_wording(&wording);
  const auto restore = [](const Wording* /*used*/) { use_wording(nullptr); };
  return std::unique_ptr<const Wording, decltype(restore)>(&wording);
}

TEST_CASE("advice names a field, unless an interface has chosen its own wording") {
  const std::string problem = "the byte 0xE9 is not valid UTF-8";
  const std::string as_in = problem + "; name the file's encoding, as in ";
  CHECK_EQ(bad_byte_fault(), as_in + "TableOptions::encoding = windows-1252 for CSV from Excel");

  const std::pair<Setting, std::string_view> names[] = {{setting::encoding, "/charset"}};
  const Wording own = {names, ":"};
  const auto in_use = worded(own);
  CHECK_EQ(bad_byte_fault(), as_in + "/charset:windows-1252 for CSV from Excel");
}

TEST_CASE("advice is left out where the interface lacks its setting") {
  const Wording nameless;
  const auto in_use = worded(nameless);
  CHECK_EQ(bad_byte_fault(), "the byte 0xE9 is not valid UTF-8");
}

TEST_CASE("a user's text in advice stays as it is") {
  CHECK_EQ(advice("pass {}, or {}", {setting::text.with("{} --text"), setting::label.name()}),
           "pass ReadOptions::text = {} --text, or ReadOptions::label");
}

}  // namespace
}  // namespace gatework::test
