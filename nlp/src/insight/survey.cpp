#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "gatework/io/unicode.hpp"
#include "gatework/nlp/inspection.hpp"

namespace gatework {
namespace {

constexpr std::size_t most_excitements = 3;

struct SurveyRow {
  std::string place;
  std::vector<std::string> texts;
};

class Surveyor {
 public:
  explicit Surveyor(Predictor& predictor) : predictor_(predictor) { predictor.drop_waiting(); }

  void add(const Example& example) {
    predictor_.add(example);
    rows_.push_back({fmt::format("{}:{}", example.file, example.line),
                     {example.texts.begin(), example.texts.end()}});
    for (const std::string_view text : example.texts) bytes_ += text.size();
    if (bytes_ > 48 << 10 || rows_.size() == 1024) run_batch();
  }

  Survey finish(const ReadReport& report) {
    run_batch();
    result_.report = report;
    result_.report.cut_rows = cut_rows_;
    return std::move(result_);
  }

 private:
  void run_batch() {
    if (rows_.empty()) return;
    const EncodedRows encoded = predictor_.take();
    cut_rows_ += encoded.count_cut();
    Network& network = *predictor_.scorer()->network();
    network.load_all(encoded.view());
    result_.tokens += network.positions();
    const std::vector<LstmRecord> records = record_lstms(network);
    result_.layers.resize(records.size());
    for (std::size_t at = 0; at < records.size(); ++at) {
      LayerSurvey& layer = result_.layers[at];
      layer.add(records[at]);
      for (std::size_t row = 0; row < rows_.size(); ++row) {
        const auto& offsets = encoded.inputs[records[at].input].rows.offsets;
        add_peaks(records[at], row, {offsets[row], offsets[row + 1]}, layer);
      }
    }
    rows_.clear();
    readings_.clear();
    bytes_ = 0;
  }

  void add_peaks(const LstmRecord& record, std::size_t row, Range positions, LayerSurvey& layer) {
    const std::vector<float>& h = record.values.back();
    for (Index unit = 0; unit < record.hidden && positions.size() > 0; ++unit) {
      const auto value = [&](Index position) { return h[position * record.hidden + unit]; };
      Index peak = positions.begin;
      for (Index at = peak; at < positions.end; ++at) {
        peak = std::abs(value(at)) > std::abs(value(peak)) ? at : peak;
      }
      std::vector<Excitement>& best = layer.excitements[unit];
      const auto rank = std::ranges::find_if(
          best, [&](const Excitement& any) { return std::abs(any.h) < std::abs(value(peak)); });
      if (rank == best.end() && best.size() == most_excitements) continue;
      best.insert(rank, quote(row, record.input, peak - positions.begin, value(peak)));
      best.resize(std::min(best.size(), most_excitements));
    }
  }

  Excitement quote(std::size_t row, Index input, Index position, float h) {
    constexpr Index reach = 60;  // bytes
    const Texts texts(rows_[row].texts.begin(), rows_[row].texts.end());
    if (!readings_.contains(row))
      readings_.emplace(row, predictor_.read_closely({.texts = texts}, texts));
    const Reading& reading = readings_.at(row);
    const Span span = reading.spans[input][reading.traces[input].read[position]];
    const std::string_view text = texts[span.column];
    const auto boundary = [&](Index at) {
      at = std::clamp<Index>(at, 0, std::ssize(text));
      while (at < std::ssize(text) && unicode::is_continuation(text[at])) ++at;
      return at;
    };
    const auto part = [&](Index from, Index to) {
      return std::string(text.substr(from, to - from));
    };
    return {h, rows_[row].place, part(boundary(span.bytes.begin - reach), span.bytes.begin),
            part(span.bytes.begin, span.bytes.end),
            part(span.bytes.end, boundary(span.bytes.end + reach))};
  }

  Predictor& predictor_;
  Survey result_;
  std::vector<SurveyRow> rows_;
  std::size_t bytes_ = 0;
  std::int64_t cut_rows_ = 0;
  std::map<std::size_t, Reading> readings_;  // of those rows that have been quoted
};

}  // namespace

void LayerSurvey::add(const LstmRecord& record) {
  name = record.name;
  direction = record.direction();
  cell = record.cell;
  units.resize(record.hidden);
  excitements.resize(record.hidden);
  UnitStatistics::add(record, units);
}

Index LayerSurvey::dead_units() const {
  return std::ranges::count_if(units, &UnitStatistics::is_dead);
}

std::vector<double> LayerSurvey::memory_lengths() const {
  std::vector<double> lengths(units.size());
  std::ranges::transform(units, lengths.begin(), &UnitStatistics::memory_length);
  std::ranges::sort(lengths);
  return lengths;
}

std::vector<LayerSurvey> layer_surveys(const Inspection& inspection) {
  std::vector<LayerSurvey> layers(inspection.layers.size());
  for (std::size_t at = 0; at < layers.size(); ++at) layers[at].add(inspection.layers[at]);
  return layers;
}

Survey survey(Classifier& classifier, const std::vector<std::string>& sources,
              ReadOptions options) {
  Surveyor surveyor(classifier.predictors()[model_with_lstm(classifier)]);
  options.model = classifier.schema();
  ExampleReader reader(sources, options, ReadPurpose::predict);
  while (const Example* example = reader.next()) surveyor.add(*example);
  reader.require_usable_rows();
  Survey result = surveyor.finish(reader.report());
  if (result.tokens == 0) throw Error("no row has a word that the model reads");
  return result;
}

}  // namespace gatework
