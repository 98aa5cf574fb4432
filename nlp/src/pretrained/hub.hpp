// The files of a pretrained model: in a folder, or in Hugging Face's cache, which its own libraries
// share. Whatever the cache has is used without asking the hub.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "gatework/core/trainer.hpp"

namespace gatework {

class ModelFiles {
 public:
  // `name` is a folder, if there is one of that name. An empty revision is the main branch.
  ModelFiles(std::string name, const std::string& revision, TaskProgress on_progress);

  // Downloads it if need be. None if the model has no such file.
  std::optional<std::filesystem::path> find(const std::string& file);

  // Once a file has been found. Empty for a folder.
  [[nodiscard]] const std::string& commit() const { return commit_; }

 private:
  struct Remote {
    std::string url;
    std::string hash;
    std::int64_t size = 0;
  };

  // Learns the commit as well.
  std::optional<Remote> ask_about(const std::string& file);
  void download(const Remote& remote, const std::string& file, const std::filesystem::path& to);
  [[noreturn]] void fail(std::string_view problem) const;

  std::string name_;
  std::string revision_;
  std::string commit_;
  std::filesystem::path cache_;  // the model's part of it; none for a folder
  TaskProgress on_progress_;
};

}  // namespace gatework
