#include "gatework/core/lstm_record.hpp"

#include <cmath>
#include <utility>

#include "gatework/core/layers/lstm.hpp"
#include "gatework/kernels/maths/lstm_cell.hpp"

namespace gatework {
namespace {

struct Probe {
  const Lstm& lstm;
  Index layer;
  Index direction;

  // This direction's part of a matrix that has `each` columns for a unit.
  [[nodiscard]] std::vector<float> read(Backend& backend, ConstMatrix matrix, Index each) const {
    const Index width = each * lstm.settings().hidden;
    return download(backend, matrix.column_range(direction * width, width));
  }
};

// The tape has each step's gates and the cell before it, from which the cell gives c and h again.
void read_values(Backend& backend, const Probe& probe, LstmRecord& record) {
  const Index hidden = record.hidden;
  const std::vector<float> gates = probe.read(backend, probe.lstm.gates().view(), 4);
  const std::vector<float> c_prev = probe.read(backend, probe.lstm.previous_cells().view(), 1);
  for (std::vector<float>& values : record.values) values.resize(c_prev.size());
  for (Index first = 0; first < std::ssize(c_prev); first += hidden) {
    for (Index gate = 0; gate < 4; ++gate) {
      std::copy_n(&gates[4 * first + gate * hidden], hidden, &record.values[gate][first]);
    }
  }
  const auto at = [&](int quantity, std::size_t index) -> double {
    return record.values[quantity][index];
  };
  for (std::size_t index = 0; index < c_prev.size(); ++index) {
    const auto next =
        maths::cell_forward<double>({at(LstmRecord::i, index), at(LstmRecord::f, index),
                                     at(LstmRecord::g, index), at(LstmRecord::o, index)},
                                    c_prev[index]);
    record.values[LstmRecord::c][index] = next.c;
    record.values[LstmRecord::h][index] = next.h;
  }
}

void read_gradients(Network& network, const Probe& probe, ConstMatrix d_output,
                    LstmRecord& record) {
  Backend& backend = network.backend();
  const std::vector<float> da = probe.read(backend, probe.lstm.gates().view(), 4);
  for (Index position = 0; position < record.positions(); ++position) {
    double squares = 0;
    for (const double one :
         std::span(da).subspan(position * 4 * record.hidden, 4 * record.hidden)) {
      squares += one * one;
    }
    record.gradient.push_back(std::sqrt(squares));
  }
  const std::vector<float> y = probe.read(backend, network.output_of(probe.layer), 1);
  const std::vector<float> dy = probe.read(backend, d_output, 1);
  record.effect.resize(record.hidden);
  for (std::size_t at = 0; at < y.size(); ++at) record.effect[at % record.hidden] += y[at] * dy[at];
}

}  // namespace

std::vector<LstmRecord> record_lstms(Network& network, std::span<const float> score) {
  const ConstMatrix output = network.forward({.probing = true});
  const std::vector<LayerSummary> layers = network.summary();
  std::vector<Probe> probes;
  std::vector<LstmRecord> records;
  for (Index at = 0; at < std::ssize(layers); ++at) {
    const auto* lstm = layers[at].as<Lstm>();
    if (lstm == nullptr) continue;
    for (Index direction = 0; direction < (lstm->settings().bidirectional ? 2 : 1); ++direction) {
      probes.push_back({*lstm, at, direction});
      records.push_back(
          {layers[at].name, direction == 1, layers[at].input, lstm->settings().hidden});
      read_values(network.backend(), probes.back(), records.back());
    }
  }
  if (score.empty()) return records;
  const Tensor d_output = tensor_of(network.backend(), score, output.rows, output.columns);
  network.backward(d_output.view());
  for (std::size_t at = 0; at < records.size(); ++at) {
    const bool is_last = probes[at].layer + 1 == std::ssize(layers);
    read_gradients(network, probes[at],
                   is_last ? d_output.view() : network.gradient_at(probes[at].layer), records[at]);
  }
  return records;
}

void UnitStatistics::add(const LstmRecord& record, std::span<UnitStatistics> units) {
  for (Index first = 0; first < record.positions() * record.hidden; first += record.hidden) {
    for (Index unit = 0; unit < record.hidden; ++unit) {
      UnitStatistics& statistics = units[unit];
      ++statistics.count_;
      for (int gate = 0; gate < 4; ++gate) {
        const float value = record.values[gate][first + unit];
        const float openness = gate == LstmRecord::g ? (value + 1) / 2 : value;
        statistics.low_[gate] += openness < 0.05F ? 1 : 0;
        statistics.high_[gate] += openness > 0.95F ? 1 : 0;
      }
      statistics.kept_ *= std::clamp(record.values[LstmRecord::f][first + unit], 1e-7F, 1 - 1e-7F);
      if (statistics.kept_ < 1e-200)
        statistics.log_kept_ += std::log(std::exchange(statistics.kept_, 1));
      statistics.lowest_ = std::min(statistics.lowest_, record.values[LstmRecord::h][first + unit]);
      statistics.highest_ =
          std::max(statistics.highest_, record.values[LstmRecord::h][first + unit]);
    }
  }
}

double UnitStatistics::memory_length() const {
  return count_ == 0 ? 0 : -count_ / (log_kept_ + std::log(kept_));
}

}  // namespace gatework
