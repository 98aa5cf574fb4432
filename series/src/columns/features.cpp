#include "gatework/series/features.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "columns/numbers.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/vocabulary.hpp"

namespace gatework {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Feature, name, mean, deviation, categories)

namespace {

// The commonest first.
std::vector<std::string> categories_in(const Frame& frame, Index column,
                                       std::span<const Index> rows) {
  Vocabulary met;
  std::vector<std::pair<Index, std::string>> tallies;
  for (const Index row : rows) {
    const std::string_view cell = frame.cell(column, row);
    const std::int32_t number = met.add(cell);
    if (number == std::ssize(tallies)) tallies.emplace_back(0, cell);
    --tallies[number].first;
  }
  std::erase_if(tallies, [](const auto& tally) { return is_missing(tally.second); });
  std::ranges::sort(tallies);
  return tallies | std::views::values | std::views::take(most_categories) |
         std::ranges::to<std::vector>();
}

}  // namespace

Features Features::fit(const Frame& frame, std::span<const Index> columns,
                       std::span<const Index> training_rows) {
  Features features;
  for (const Index column : columns) {
    Feature& feature = features.columns.emplace_back(frame.names()[column]);
    if (!holds_numbers(frame, column, training_rows)) {
      feature.categories = categories_in(frame, column, training_rows);
      continue;
    }
    const std::vector<double> all = read_numbers(frame, column);
    const Spread spread =
        spread_of(training_rows | std::views::transform([&](Index row) { return all[row]; }) |
                  std::ranges::to<std::vector>());
    feature.mean = spread.mean;
    if (spread.deviation > 0) feature.deviation = spread.deviation;
  }
  return features;
}

Features Features::read(const SafetensorsFile& file) try {
  return {nlohmann::json::parse(file.metadata("features")).get<std::vector<Feature>>()};
} catch (const nlohmann::json::exception&) {
  file.fail("its list of features cannot be read");
}

void Features::write(SafetensorsWriter& writer) const {
  writer.set_metadata("features", nlohmann::json(columns).dump());
}

Index Features::width() const {
  return std::ranges::fold_left(std::views::transform(columns, &Feature::width), 0, std::plus());
}

std::vector<std::string> Features::names() const {
  return std::views::transform(columns, &Feature::name) | std::ranges::to<std::vector>();
}

EncodedFeatures::EncodedFeatures(Frame& frame, const Features& features)
    : width_(features.width()), values_(frame.rows() * width_) {
  Index first = 0;
  for (const Feature& feature : features.columns) {
    if (feature.categories.empty()) {
      encode_numbers(frame, feature, first);
    } else {
      encode_categories(frame, feature, first);
    }
    for (Index row = 0; row < frame.rows(); ++row) {
      missing_ += std::isnan(values_[row * width_ + first]) && !frame.is_blank(row) ? 1 : 0;
    }
    first += feature.width();
  }
}

void EncodedFeatures::encode_numbers(const Frame& frame, const Feature& feature, Index first) {
  constexpr double limit = 1e6;  // in deviations; it keeps a wild value's products finite
  const std::vector<double> numbers =
      read_numbers(frame, frame.column(feature.name, setting::features));
  for (Index row = 0; row < frame.rows(); ++row) {
    values_[row * width_ + first] =
        std::clamp((numbers[row] - feature.mean) / feature.deviation, -limit, limit);
  }
}

void EncodedFeatures::encode_categories(Frame& frame, const Feature& feature, Index first) {
  const Index column = frame.column(feature.name, setting::features);
  const Vocabulary known(feature.categories);
  std::vector<Index> unknown_rows;
  for (Index row = 0; row < frame.rows(); ++row) {
    float* own = &values_[row * width_ + first];
    const std::int32_t category = known.find(frame.cell(column, row));
    if (category != Vocabulary::unknown) {
      own[category] = 1;
    } else if (is_missing(frame.cell(column, row))) {
      std::fill_n(own, feature.width(), NAN);
    } else {
      unknown_rows.push_back(row);
    }
  }
  if (unknown_rows.empty()) return;
  frame.report.warnings.push_back(fmt::format(
      "{}: {} is not among the {} categories that the model has for {}, and counts as none of them "
      "(rows like it: {})",
      frame.place(unknown_rows[0]), excerpt(frame.cell(column, unknown_rows[0])), feature.width(),
      excerpt(feature.name), unknown_rows.size()));
}

void EncodedFeatures::append_series(std::span<const Index> rows, std::vector<float>& to) const {
  std::vector<float> known(width_);
  for (const Index row : rows) {
    for (Index at = 0; row >= 0 && at < width_; ++at) {
      if (const float value = values_[row * width_ + at]; !std::isnan(value)) known[at] = value;
    }
    to.append_range(known);
  }
}

}  // namespace gatework
