// Named tensors in the safetensors format: the header's size, a JSON header, then raw data.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/core/parameters.hpp"

namespace gatework {

class SafetensorsWriter {
 public:
  void set_metadata(const std::string& key, std::string value) {
    metadata_[key] = std::move(value);
  }
  // Stored as a tensor of bytes.
  void add_text(const std::string& name, std::string text) { texts_[name] = std::move(text); }
  // These are read when the file is written.
  void add(const std::string& name, const Tensor& tensor) { tensors_.emplace_back(name, &tensor); }
  void add(const Parameters& parameters);
  void add_floats(const std::string& name, std::span<const float> values) {
    floats_[name] = values;
  }

  // Of the file, in bytes.
  [[nodiscard]] Index size() const;

  // Ends the file with a tensor named "checksum": the XXH3-128 hash of every byte before it.
  // A failure leaves what was at `path` as it was. `sync` is as in ReplacementFile::commit.
  void write(const std::string& path, bool sync = true) const;

 private:
  // The header, and the size of the data after it.
  [[nodiscard]] std::pair<std::string, Index> lay_out() const;

  std::map<std::string, std::string> metadata_;
  std::vector<std::pair<std::string, const Tensor*>> tensors_;
  std::map<std::string, std::span<const float>> floats_;
  std::map<std::string, std::string> texts_;
};

// Every accessor throws an Error that names the file if it does not hold what is asked for.
class SafetensorsFile {
 public:
  // Checks each tensor's size and offsets, and the checksum if there is one.
  explicit SafetensorsFile(std::string path,
                           std::string remedy = "copy it again from its source, or train it again");

  // Whether a file begins as this format does, however damaged the rest.
  static bool starts_like_one(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool has_checksum() const;
  // Empty if the key is missing.
  [[nodiscard]] std::string metadata(const std::string& key) const;
  [[nodiscard]] std::string_view text(const std::string& name) const;
  [[nodiscard]] std::span<const float> floats(const std::string& name) const;
  // Fills a tensor, or each parameter, from the one of its name, which must have its shape.
  void load(const std::string& name, Tensor& tensor) const;
  void load(Parameters& parameters) const;

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  struct Entry {
    std::string type;
    std::vector<Index> shape;
    std::span<const char> bytes;
  };

  void map_file();
  void read_header(std::string_view header, std::span<const char> data);
  [[nodiscard]] const Entry& entry(const std::string& name, std::string_view type) const;

  std::string path_;
  std::string remedy_;  // for damage
  std::shared_ptr<const char> mapping_;
  std::span<const char> bytes_;
  std::map<std::string, std::string> metadata_;
  std::map<std::string, Entry> entries_;
};

}  // namespace gatework
