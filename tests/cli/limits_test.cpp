// Input past each stated limit is refused, under a cap on memory that the input would break.
#include "cli/program.hpp"

namespace gatework::test {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr bool can_cap_memory = false;  // the sanitizer reserves terabytes of addresses
#else
constexpr bool can_cap_memory = true;
#endif

struct Capped : Program {
  // `source` is a shell command that may never end.
  void refuses(const std::string& source, const std::string& arguments,
               std::initializer_list<std::string> words) {
    environment = fmt::format(
        "ulimit -v 700000; ({}) 2>/dev/null | OMP_NUM_THREADS=2 CUDA_VISIBLE_DEVICES=", source);
    fail(1, arguments, words);
  }
};

const std::string endless_word = "tr '\\0' a </dev/zero";

TEST_CASE_FIXTURE(Capped, "a field that never ends is refused" * doctest::skip(!can_cap_memory)) {
  refuses("(printf 'text,label\\n\"'; " + endless_word + ") | gzip -1", "explore -", {"64 MiB"});
  refuses(endless_word + " | gzip -1", "explore -", {"64 MiB"});
  refuses("printf '{\"text\": \"'; " + endless_word, "explore -", {"64 MiB"});
  refuses("echo text,label; tr '\\0' ' ' </dev/zero", "explore -", {":2:", "64 MiB"});
  refuses("echo text,label; while head -c 9000000 /dev/zero && printf ,; do :; done", "explore -",
          {":2:", "256 MiB"});
  refuses(endless_word, "train \"$SAMPLE\" -o m --vectors -", {"64 MiB"});
}

TEST_CASE_FIXTURE(Capped, "endless columns, classes and nesting are refused" *
                              doctest::skip(!can_cap_memory)) {
  refuses("yes a, | tr -d '\\n'", "explore -", {"10,000"});
  refuses("echo text,label; seq -f 'word,class%.0f' 1 inf", "explore -", {"1,000"});
  refuses("printf '{\"text\": '; tr '\\0' '[' </dev/zero", "explore -", {"64"});
}

TEST_CASE_FIXTURE(Capped, "a model or a batch that cannot fit is refused" *
                              doctest::skip(!can_cap_memory)) {
  refuses("true", "train \"$SAMPLE\" -o m --set lstm1.hidden=30000", {"memory", "lower"});
  refuses("echo text,label; echo word,a; yes word | head -400000 | tr '\\n' ' '; echo ,b",
          "train - -o m --set text.max_tokens=400000", {"memory", "token limit"});
}

TEST_CASE_FIXTURE(Program,
                  "a batch too large for memory is run in parts" * doctest::skip(!can_cap_memory)) {
  std::string table = "text,label\n";
  for (int row = 0; row < 40; ++row) {
    for (int word = 0; word < (row == 0 ? 100'000 : 20'000); ++word) table += "word ";
    table += fmt::format("{},{}\n", row, row % 2);
  }
  folder.write("long.csv", table);
  environment = "ulimit -v 500000; OMP_NUM_THREADS=2 CUDA_VISIBLE_DEVICES=";
  const std::string train =
      "train long.csv -o m --recipe bilstm --epochs 1 --valid-fraction 0 --test-fraction 0 "
      "--set lstm1.hidden=16 --set text.max_tokens=100000 ";
  CHECK_EQ(json(train)["history"][0]["tokens"], 880'000);
  fail(1, train + "--set training.max_batch_tokens=1000000", {"memory"});
}

TEST_CASE_FIXTURE(Program, "under ulimit -d, data goes to scratch files sooner" *
                               doctest::skip(!can_cap_memory)) {
  std::string table = "text,label\n";
  for (int row = 0; row < 400; ++row) {
    for (int word = 0; word < 10'000; ++word) table += "zz ";
    table += fmt::format("{},{}\n", row, row % 2);
  }
  folder.write("long.csv", table);
  const std::string train = "train long.csv -o m --recipe tfidf-pa --set text.max_tokens=20000";
  environment = "ulimit -d 102400; OMP_NUM_THREADS=2 CUDA_VISIBLE_DEVICES=";
  CHECK_EQ(json("info")["memory"], 100 << 20);
  succeed(train);
  environment += " TMPDIR=missing";
  fail(1, train, {"scratch file"});
}

}  // namespace
}  // namespace gatework::test
