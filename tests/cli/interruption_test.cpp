// Training that is stopped, or runs out of disk.
#include <array>
#include <csignal>
#include <filesystem>

#include <unistd.h>

#include "cli/program.hpp"

namespace gatework::test {
namespace {

namespace fs = std::filesystem;

const std::string long_run =
    "train \"$SAMPLE\" --set embedding1.width=16 --set lstm1.hidden=8 --set text.max_tokens=8 "
    "--set training.patience=0 --epochs 120 ";

// Sends the signal once standard error has shown `cue`. Returns how the process ended.
int interrupt(Program& program, const std::string& arguments, const std::string& cue, int signal) {
  std::array<int, 2> ends = {};
  REQUIRE_EQ(pipe(ends.data()), 0);
  const std::string line = program.shell_line("exec env " + program.environment, arguments);
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    std::signal(SIGINT, SIG_DFL);
    execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
    _exit(127);
  }
  close(ends[1]);
  std::string shown;
  for (char byte = 0; !shown.ends_with(cue) && read(ends[0], &byte, 1) == 1;) shown += byte;
  kill(child, signal);
  int status = 0;
  waitpid(child, &status, 0);
  close(ends[0]);
  return status;
}

TEST_CASE_FIXTURE(Program,
                  "after SIGINT, SIGTERM and SIGKILL in turn, --resume gives the same file") {
  succeed(long_run + "-o whole");
  succeed("train \"$SAMPLE\" -o m --recipe average --epochs 1");
  const std::string old_model = read_file(folder.path("m"));
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    const char* flags = signal == SIGINT ? "-o m" : "-o m --resume";
    const int status = interrupt(*this, long_run + flags, "tokens/s)", signal);
    CHECK((WIFSIGNALED(status) && WTERMSIG(status) == signal));
    CHECK((read_file(folder.path("m")) == old_model));
  }
  fail(1, long_run + "-o m --resume --batch-size 7", {"cannot resume", "batch_size = 7"});
  fail(1, long_run + "-o m --resume --valid \"$SAMPLE\"", {"cannot resume", "other data"});
  const Outcome resumed = succeed(long_run + "-o m --resume --threads 1");
  check_mentions(resumed.err, {"resuming after epoch"});
  CHECK_EQ(resumed.err.find("epoch 3/"), std::string::npos);
  CHECK((read_file(folder.path("m")) == read_file(folder.path("whole"))));
  CHECK_FALSE(fs::exists(folder.path("m.checkpoint")));
}

TEST_CASE_FIXTURE(Program,
                  "with no room for checkpoints training still ends, and with none for the model "
                  "it never starts") {
  const std::string short_run = "train \"$SAMPLE\" --recipe average --epochs 2 -o m";
  succeed(short_run);
  const std::string model = read_file(folder.path("m"));
  fs::remove(folder.path("m"));
  const auto limit_files_to = [&](std::size_t bytes) {
    environment = fmt::format("ulimit -f {}; CUDA_VISIBLE_DEVICES=", bytes / 512);
  };
  limit_files_to(model.size() + 5000);
  check_mentions(succeed(short_run).err, {"epoch 1 has no checkpoint"});
  CHECK((read_file(folder.path("m")) == model));
  limit_files_to(model.size() / 2);
  const Outcome refused = run(short_run);
  CHECK_EQ(refused.status, 1);
  check_mentions(refused.err, {"cannot write m"});
  CHECK_EQ(refused.err.find("epoch 1"), std::string::npos);
  CHECK((read_file(folder.path("m")) == model));
}

}  // namespace
}  // namespace gatework::test
