// `explore`, and the pages that it and --report write.
#include <filesystem>

#include "cli/program.hpp"

namespace gatework::test {
namespace {

const std::string small = " --set embedding1.width=8 --set lstm1.hidden=4 --epochs 2 ";

// The page must have its parts, draw only with numbers, and need nothing from outside.
void check_page(const std::string& page, std::initializer_list<std::string> parts) {
  check_mentions(page, {"<!doctype html>", "default-src 'none'", "<svg"});
  check_mentions(page, parts);
  for (const char* wrong :
       {"<script", "<img", "<i>", "href=", "\x1b", "nan\"", "nan ", "inf\"", "inf "}) {
    CHECK_MESSAGE(page.find(wrong) == std::string::npos, wrong);
  }
}

TEST_CASE_FIXTURE(Program, "explore sums up in the terminal and as JSON") {
  check_mentions(succeed("explore \"$SAMPLE\"").out,
                 {"300 rows read", "base rate", "telling of 'fake'"});
  const Json found = json("explore \"$SAMPLE\"");
  CHECK_EQ(found["labels"], Json{{"fake", 150}, {"real", 150}});
  CHECK_EQ(found["rows"]["used"], 300);
  CHECK(found["shortcuts"].is_array());
}

TEST_CASE_FIXTURE(Program,
                  "markup in a text, a label, a column or a file's name stays text on every page") {
  std::string table = "<i>text,<img src=x>,<script>label\n";
  for (int row = 0; row < 200; ++row) {
    const int label = row % 2;
    table += fmt::format("</td></svg><script>x</script> {{{{title}}}} \x1b[31m {},{},<i>{}'\n",
                         row / 2 % 90, label, label);
  }
  folder.write("<i>.csv", table);
  const std::string data = " '<i>.csv' --text '<i>text' --label '<script>label' ";
  const Outcome summary = succeed("explore" + data + "-o explore.html");
  CHECK_EQ((summary.out + summary.err).find('\x1b'), std::string::npos);
  succeed("train" + data + small + "--set 'text.strip=<img>' -o m --report train.html");
  succeed("eval m" + data + "--report eval.html");
  const std::string text = "&lt;/svg&gt;&lt;script&gt;x&lt;/script&gt; {{title}} \\x1b";
  check_page(read_file(folder.path("explore.html")), {text, "&lt;img src=x&gt;", "conflicting"});
  check_page(read_file(folder.path("train.html")), {text, "Loss", "lstm1", "&lt;img&gt;"});
  check_page(read_file(folder.path("eval.html")), {text, "ROC", "Calibration", "&lt;i&gt;.csv:"});
}

TEST_CASE_FIXTURE(Program, "pages are drawn from the least data that a command takes") {
  folder.write("one.csv", "text,label\n?,a\n");
  succeed("explore one.csv -o one.html --drop-words '?'");
  check_page(read_file(folder.path("one.html")), {"too few rows"});
  folder.write("two.csv", "text,label\nword word,a\nword,b\n");
  succeed("train two.csv --epochs 1 -o m --report train.html");
  check_page(read_file(folder.path("train.html")), {"0 to test"});
  succeed("eval m one.csv --report eval.html");
  check_page(read_file(folder.path("eval.html")), {"two classes"});
  succeed("bench --batch 1 --steps 1 --hidden 1 --seconds 0 --report bench.html");
  check_page(read_file(folder.path("bench.html")), {"cpu fused", "cpu stepwise"});
}

TEST_CASE_FIXTURE(Program, "a page never replaces data or a model, and says so before any work") {
  folder.write("data.csv", "text,label\nword,a\n");
  fail(1, "explore data.csv -o data.csv", {"data.csv", "not a page"});
  folder.write("index.html", "<!doctype html><title>Mine</title>");
  fail(1, "explore data.csv -o index.html", {"index.html", "not a page"});
  fail(1, "train \"$SAMPLE\" -o m --report ./m", {"same file"});
  fail(1, "train \"$SAMPLE\" -o m --report no/such.html", {"no/such.html"});
  CHECK_FALSE(std::filesystem::exists(folder.path("m")));
  succeed("explore data.csv -o page.html");
  succeed("explore data.csv -o page.html");
}

TEST_CASE_FIXTURE(Program, "train warns of a shortcut, and a model goes on stripping it") {
  std::string table = "text,label\n";
  for (int row = 0; row < 200; ++row) {
    table += fmt::format("{} item {},{}\n", row % 2 == 0 ? "wire" : "blog", row / 2, row % 2);
  }
  folder.write("a.csv", table);
  folder.write("drop.txt", "BLOG\n");
  check_mentions(succeed("train a.csv -o m -q" + small).err, {"token 'wire' (100%)", "--strip"});
  const Outcome cleaned = succeed("train a.csv -o m --strip 'w.re,?' --drop-list drop.txt" + small);
  CHECK_EQ(cleaned.err.find("token '"), std::string::npos);
  CHECK_EQ(json("predict m --input 'wire item blog 7'"), json("predict m --input 'item 7'"));
}

TEST_CASE_FIXTURE(Program, "eval warns when the labels look reversed") {
  succeed("train \"$SAMPLE\" -o m --set embedding1.width=8 --set lstm1.hidden=4");
  CHECK_EQ(succeed("eval m \"$SAMPLE\" -q").err, "");
  check_mentions(succeed("eval m \"$SAMPLE\" --label-map fake=real,real=fake").err, {"reversed"});
}

}  // namespace
}  // namespace gatework::test
