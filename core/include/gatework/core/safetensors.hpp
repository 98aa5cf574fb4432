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

  // Of any shape. The writer keeps them.
  void add_array(const std::string& name, std::vector<Index> shape, std::vector<float> values) {
    arrays_[name] = {std::move(shape), std::move(values)};
  }
  // All that another holds, with a prefix on each name.
  void add_part(const std::string& prefix, SafetensorsWriter part);

  void leave_out_checksum() { has_checksum_ = false; }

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
  std::map<std::string, std::pair<std::vector<Index>, std::vector<float>>> arrays_;
  std::map<std::string, std::string> texts_;
  bool has_checksum_ = true;
};

// Every accessor throws an Error that names the file if it does not hold what is asked for.
class SafetensorsFile {
 public:
  // Checks each tensor's size and offsets, and the checksum if there is one.
  explicit SafetensorsFile(std::string path,
                           std::string remedy = "copy it again from its source, or train it again");
  // One entry of the metadata, without reading the tensors. Empty if it cannot be read.
  static std::string peek(const std::string& path, const std::string& key);

  // Throws unless the path can be written, and is free or holds a file with this `format` in its
  // metadata, however damaged the rest. `kind` is for the message, as in "a model".
  static void check_replaceable(const std::string& path, std::string_view format,
                                std::string_view kind);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool has_checksum() const;
  [[nodiscard]] bool has(const std::string& name) const { return entries_.contains(name); }
  [[nodiscard]] std::vector<std::string> names() const;
  // What has this prefix on its name, without it.
  [[nodiscard]] SafetensorsFile part(const std::string& prefix) const;
  [[nodiscard]] std::span<const char> bytes() const { return bytes_; }
  // Empty if the key is missing.
  [[nodiscard]] std::string metadata(const std::string& key) const;
  [[nodiscard]] std::string_view text(const std::string& name) const;
  [[nodiscard]] std::span<const float> floats(const std::string& name) const;
  [[nodiscard]] const std::vector<Index>& shape(const std::string& name) const;
  // A copy of one that must have this shape. Other programs' files may have 16-bit floats.
  [[nodiscard]] std::vector<float> copy(const std::string& name,
                                        const std::vector<Index>& shape) const;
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

  SafetensorsFile() = default;
  void open_header();
  void require_shape(const std::string& name, const std::vector<Index>& wanted) const;
  void map_file();
  void read_header(std::string_view header, std::span<const char> data);
  [[nodiscard]] const Entry& entry(const std::string& name) const;
  [[nodiscard]] const Entry& entry(const std::string& name, std::string_view type) const;

  std::string path_;
  std::string remedy_;  // for damage
  std::shared_ptr<const char> mapping_;
  std::span<const char> bytes_;
  std::map<std::string, std::string> metadata_;
  std::map<std::string, Entry> entries_;
};

}  // namespace gatework
