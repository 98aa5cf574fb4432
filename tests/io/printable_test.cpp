#include "gatework/io/printable.hpp"

#include <doctest/doctest.h>

namespace gatework::test {
namespace {

TEST_CASE("control characters and bad bytes are spelled out, and other text is kept") {
  CHECK(printable("é語 \x1B[2J\n\xFF\u009B") == R"(é語 \x1b[2J\x0a\xff\u009b)");
}

TEST_CASE("a long excerpt is cut between characters") {
  CHECK(excerpt(std::string(47, 'a') + "éé") == "'" + std::string(47, 'a') + "é...'");
}

}  // namespace
}  // namespace gatework::test
