// Turns columns into a network's inputs. A number is standardised, and a category is one-hot.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "gatework/core/safetensors.hpp"
#include "gatework/series/frame.hpp"

namespace gatework {

struct Feature {
  std::string name;  // of its column
  double mean = 0;
  double deviation = 1;
  std::vector<std::string> categories;  // none for a number. Any other value is all zeros

  [[nodiscard]] Index width() const { return std::max<Index>(std::ssize(categories), 1); }
};

// The commonest are kept.
constexpr std::size_t most_categories = 64;

struct Features {
  std::vector<Feature> columns;

  // From those rows alone.
  static Features fit(const Frame& frame, std::span<const Index> columns,
                      std::span<const Index> training_rows);
  static Features read(const SafetensorsFile& file);
  void write(SafetensorsWriter& writer) const;

  [[nodiscard]] Index width() const;
  [[nodiscard]] std::vector<std::string> names() const;
};

// A frame's rows under some Features.
class EncodedFeatures {
 public:
  // Warnings go to the frame's report.
  EncodedFeatures(Frame& frame, const Features& features);

  // Appends one series, [steps x width], from the row of each step, or -1 for a gap. A missing
  // value is the last known one of that series; before the first, it is 0, which is the mean.
  void append_series(std::span<const Index> rows, std::vector<float>& to) const;
  // Of the cells.
  [[nodiscard]] Index missing() const { return missing_; }

 private:
  void encode_numbers(const Frame& frame, const Feature& feature, Index first);
  void encode_categories(Frame& frame, const Feature& feature, Index first);

  Index width_;
  LargeVector<float> values_;  // [rows x width], with NaN where one is missing
  Index missing_ = 0;
};

}  // namespace gatework
