// A running XXH3-128 hash.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>

struct XXH3_state_s;

namespace gatework {

class Dataset;

class Digest {
 public:
  using Bytes = std::array<unsigned char, 16>;

  Digest();

  template <class T>
  void add(std::span<const T> values) {
    add_bytes(std::as_bytes(values));
  }

  void add_examples(const Dataset& dataset);

  [[nodiscard]] Bytes bytes() const;
  [[nodiscard]] std::string hex() const;

 private:
  void add_bytes(std::span<const std::byte> bytes);

  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace gatework
