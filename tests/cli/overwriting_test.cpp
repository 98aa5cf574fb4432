// Training replaces only what its user means it to.
#include <filesystem>

#include "cli/program.hpp"
#include "gatework/core/path_lock.hpp"

namespace gatework::test {
namespace {

namespace fs = std::filesystem;

const std::string network = " -o m --recipe average --set embedding1.width=4 --epochs 2 ";
const std::string learner = " -o m --recipe tfidf-pa ";

TEST_CASE_FIXTURE(Program,
                  "--resume leaves a finished model alone, and succeeds only if it is this one") {
  std::string table = read_file(source_file("data/sample.csv"));
  folder.write("new.csv", table.replace(table.find("cure"), 4, "curse"));
  for (const std::string& flags : {network, learner}) {
    fs::remove(folder.path("m"));
    const Json first = json("train \"$SAMPLE\" --resume" + flags);
    const auto written = fs::last_write_time(folder.path("m"));
    const Outcome again = succeed("train \"$SAMPLE\" --resume --threads 1 --json" + flags);
    check_mentions(again.err, {"m is finished already"});
    CHECK_EQ(Json::parse(again.out)["test"], first["test"]);
    for (const char* other : {"new.csv", "\"$SAMPLE\" --seed 2", "\"$SAMPLE\" --test new.csv"}) {
      fail(1, fmt::format("train {} --resume {}", other, flags),
           {"m is a finished model from other data or settings", "leave out --resume"});
    }
    CHECK((fs::last_write_time(folder.path("m")) == written));
  }
}

TEST_CASE_FIXTURE(Program, "--resume spares a model that does not record where it came from") {
  const std::string old = read_file(source_file("tests/golden/format_1_average.safetensors"));
  folder.write("m", old);
  fail(1, "train \"$SAMPLE\" --resume" + network, {"does not record"});
  CHECK((read_file(folder.path("m")) == old));
}

TEST_CASE_FIXTURE(Program, "a second run towards one model is refused, by any name for it") {
  fs::create_symlink("m", folder.path("link"));
  folder.write("m", "");
  {
    const PathLock first_run(folder.path("m"));
    fail(1, "train \"$SAMPLE\"" + network, {"another run is training the model m"});
    fail(1, "train \"$SAMPLE\" -o ./link", {"another run"});
    fail(1, "compare \"$SAMPLE\" --recipes tfidf-pa -o m", {"another run"});
    succeed("train \"$SAMPLE\" --recipe tfidf-pa -o other");
  }
  succeed("train \"$SAMPLE\"" + learner);
  for (const auto& entry : fs::directory_iterator(folder.path(""))) {
    CHECK_NE(entry.path().extension(), ".lock");
  }
}

std::string safetensors(const std::string& header, std::size_t data_size) {
  const std::uint64_t size = header.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof size) + header +
         std::string(data_size, 'x');
}

TEST_CASE_FIXTURE(Program, "another program's safetensors file is spared, whole or damaged") {
  const std::string floats = R"({"checksum":{"dtype":"F32","shape":[4],"data_offsets":[0,16]}})";
  const std::string bytes = R"({"checksum":{"dtype":"U8","shape":[16],"data_offsets":[0,16]}})";
  for (const std::string& theirs :
       {safetensors(floats, 16), safetensors(bytes, 16), safetensors(floats, 3)}) {
    folder.write("m", theirs);
    fail(1, "train \"$SAMPLE\"" + learner, {"m exists and is not a model of gatework's"});
    CHECK((read_file(folder.path("m")) == theirs));
  }
  folder.write("m", safetensors(floats, 16));
  fail(1, "info m", {"not a gatework model"});
}

TEST_CASE_FIXTURE(Program, "a damaged model of gatework's is replaced") {
  succeed("train \"$SAMPLE\"" + learner);
  const std::string whole = read_file(folder.path("m"));
  folder.write("m", whole.substr(0, whole.size() / 2));
  succeed("train \"$SAMPLE\"" + learner);
  CHECK((read_file(folder.path("m")) == whole));
}

}  // namespace
}  // namespace gatework::test
