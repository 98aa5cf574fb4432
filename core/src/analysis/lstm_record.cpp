#include "gatework/core/lstm_record.hpp"

#include <cmath>
#include <utility>

#include "gatework/core/layers/recurrent.hpp"
#include "gatework/kernels/maths/all_cells.hpp"

namespace gatework {
namespace {

struct Probe {
  const Recurrent& recurrent;
  Index layer;
  Index direction;

  // This direction's part of a matrix that has `each` columns for a unit.
  [[nodiscard]] std::vector<float> read(Backend& backend, ConstMatrix matrix, Index each) const {
    const Index width = each * recurrent.settings().hidden;
    return download(backend, matrix.column_range(direction * width, width));
  }
};

// The tape has each step's gates and what was carried to it, from which the cell gives c and h
// again.
template <class ItsCell>
void read_values(Backend& backend, const Probe& probe, LstmRecord& record) {
  const Index hidden = record.hidden;
  const std::vector<float> gates =
      probe.read(backend, probe.recurrent.gates().view(), ItsCell::gates);
  std::vector<float> c_prev(gates.size() / ItsCell::gates);
  if (ItsCell::carries) c_prev = probe.read(backend, probe.recurrent.previous_cells().view(), 1);
  record.values.assign(quantities_of(record.cell).size(), std::vector<float>(c_prev.size()));
  for (Index first = 0; first < std::ssize(c_prev); first += hidden) {
    for (Index gate = 0; gate < ItsCell::gates; ++gate) {
      std::copy_n(&gates[ItsCell::gates * first + gate * hidden], hidden,
                  &record.values[gate][first]);
    }
  }
  for (std::size_t at = 0; at < c_prev.size(); ++at) {
    maths::Recorded<ItsCell, double> recorded = {};
    for (Index gate = 0; gate < ItsCell::gates; ++gate) recorded[gate] = record.values[gate][at];
    const auto next = ItsCell::forward(recorded, double{c_prev[at]});
    if (record.cell == Cell::lstm) record.values[LstmRecord::c][at] = next.c;
    record.values.back()[at] = next.h;
  }
}

std::vector<float> read_self_weights(Backend& backend, const Probe& probe) {
  const ConstMatrix u = probe.recurrent.recurrent_weights().values().view();
  const Index hidden = probe.recurrent.settings().hidden;
  return download(backend, {u.row(probe.direction * hidden), hidden, 1, u.stride + 1});
}

// Both gated cells have the gate that keeps as their second.
float share_kept(const LstmRecord& record, Index at) {
  if (record.cell != Cell::rnn) return record.values[1][at];
  return std::abs(record.self_weights[at % record.hidden]) *
         maths::tanh_slope(record.values[0][at]);
}

void read_gradients(Network& network, const Probe& probe, ConstMatrix d_output,
                    LstmRecord& record) {
  Backend& backend = network.backend();
  const Index gates = maths::layout_of(record.cell).gates;
  const std::vector<float> da = probe.read(backend, probe.recurrent.gates().view(), gates);
  for (Index position = 0; position < record.positions(); ++position) {
    double squares = 0;
    for (const double one :
         std::span(da).subspan(position * gates * record.hidden, gates * record.hidden)) {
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

std::span<const Quantity> quantities_of(Cell cell) {
  static constexpr Quantity h = {"h", "the hidden state"};
  static constexpr Quantity lstm[] = {{"i", "how much to write", true},
                                      {"f", "how much to keep", true},
                                      {"g", "what to write"},
                                      {"o", "how much to show", true},
                                      {"c", "the cell"},
                                      h};
  static constexpr Quantity gru[] = {{"r", "how much of the past to consult", true},
                                     {"z", "how much to keep", true},
                                     {"n", "what to write"},
                                     h};
  if (cell == Cell::lstm) return lstm;
  if (cell == Cell::gru) return gru;
  return {&h, 1};
}

std::span<const Quantity> gates_of(Cell cell) {
  return quantities_of(cell).first(maths::layout_of(cell).gates);
}

std::vector<LstmRecord> record_lstms(Network& network, std::span<const float> score) {
  const ConstMatrix output = network.forward({.probing = true});
  const std::vector<LayerSummary> layers = network.summary();
  std::vector<Probe> probes;
  std::vector<LstmRecord> records;
  for (Index at = 0; at < std::ssize(layers); ++at) {
    const auto* layer = layers[at].as<Recurrent>();
    if (layer == nullptr) continue;
    const Index hidden = layer->settings().hidden;
    for (Index direction = 0; direction < layer->output().width / hidden; ++direction) {
      probes.push_back({*layer, at, direction});
      records.push_back({layers[at].name, direction == 1, layers[at].input, hidden, layer->cell()});
      maths::with_cell(layer->cell(), [&]<class ItsCell>(ItsCell /*any*/) {
        read_values<ItsCell>(network.backend(), probes.back(), records.back());
      });
      if (layer->cell() != Cell::rnn) continue;
      records.back().self_weights = read_self_weights(network.backend(), probes.back());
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
  const std::span<const Quantity> gates = gates_of(record.cell);
  for (Index first = 0; first < record.positions() * record.hidden; first += record.hidden) {
    for (Index unit = 0; unit < record.hidden; ++unit) {
      UnitStatistics& statistics = units[unit];
      ++statistics.count_;
      for (std::size_t gate = 0; gate < gates.size(); ++gate) {
        const float value = record.values[gate][first + unit];
        const float openness = gates[gate].is_share ? value : (value + 1) / 2;
        statistics.low_[gate] += openness < 0.05F ? 1 : 0;
        statistics.high_[gate] += openness > 0.95F ? 1 : 0;
      }
      statistics.kept_ *= std::clamp(share_kept(record, first + unit), 1e-7F, 1 - 1e-7F);
      if (statistics.kept_ < 1e-200)
        statistics.log_kept_ += std::log(std::exchange(statistics.kept_, 1));
      statistics.lowest_ = std::min(statistics.lowest_, record.values.back()[first + unit]);
      statistics.highest_ = std::max(statistics.highest_, record.values.back()[first + unit]);
    }
  }
}

double UnitStatistics::memory_length() const {
  return count_ == 0 ? 0 : -count_ / (log_kept_ + std::log(kept_));
}

}  // namespace gatework
