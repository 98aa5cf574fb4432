// Every back end's recurrent layers against the double-precision reference.
#include <doctest/doctest.h>

#include "reference/reference_recurrence.hpp"
#include "support/backends.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

using reference::Values;

Values widen(const std::vector<float>& values) { return {values.begin(), values.end()}; }

struct Case {
  Recurrent::Settings layer;
  int inputs = 0;
  std::vector<int> lengths;
  int vocabulary = 0;  // if not 0, the inputs come from an embedding
  float gradient = 1;  // the size of the one at the output
  Cell cell = Cell::lstm;
  bool has_state = false;
};

class Trial {
 public:
  Trial(const Case& shape, std::uint32_t seed)
      : shape_(shape),
        random_(seed),
        input_(shape.vocabulary > 0 ? Input{.vocabulary = shape.vocabulary}
                                    : Input{.features = shape.inputs}),
        examples_(random_, input_, shape.lengths) {
    const int hidden = shape.layer.hidden;
    const int directions = shape.layer.bidirectional ? 2 : 1;
    table_ = draw(random_, shape.vocabulary * shape.inputs);
    reference::Layer layer = {.inputs = shape.inputs,
                              .hidden = hidden,
                              .directions = directions,
                              .all_steps = shape.layer.all_steps,
                              .cell = name_of(shape.cell)};
    const int columns = layer.gates() * hidden * directions;
    w_ = draw(random_, shape.inputs * columns, 2 / std::sqrt(shape.inputs));
    u_ = draw(random_, hidden * columns, 1 / std::sqrt(hidden));
    b_ = draw(random_, columns);
    b_reset_ = draw(random_, shape.cell == Cell::gru ? hidden * directions : 0);
    const Index states = shape.has_state ? std::ssize(shape.lengths) * layer.state_width() : 0;
    state_ = draw(random_, states);
    d_state_ = draw(random_, states, shape.gradient);

    Values x = widen(examples_.features);
    for (const int token : examples_.tokens) {
      x.insert(x.end(), &table_[token * shape.inputs],
               &table_[token * shape.inputs] + shape.inputs);
    }
    layer.w = widen(w_);
    layer.u = widen(u_);
    layer.b = widen(b_);
    layer.b_reset = widen(b_reset_);
    layer.state = widen(state_);
    y_ = reference::forward(layer, shape.lengths, x);
    if (shape.has_state) final_state_ = reference::final_state(layer, shape.lengths, x);
    dy_ = draw(random_, std::ssize(y_), shape.gradient);
    d_ = reference::backward(layer, shape.lengths, x, widen(dy_), widen(d_state_));
    d_table_.resize(table_.size());
    for (std::size_t at = 0; !table_.empty() && at < x.size(); ++at) {
      d_table_[examples_.tokens[at / shape.inputs] * shape.inputs + at % shape.inputs] += d_.x[at];
    }
  }

  void check(Backend& backend) const {
    INFO(title_of(shape_.cell), ", state ", shape_.has_state, ", hidden ", shape_.layer.hidden,
         ", inputs ", shape_.inputs, ", batch ", shape_.lengths.size(), ", vocabulary ",
         shape_.vocabulary, ", bidirectional ", shape_.layer.bidirectional, ", all steps ",
         shape_.layer.all_steps);
    Network network(backend, input_);
    Parameters& parameters = network.parameters();
    if (!table_.empty()) {
      network.add<Embedding>({.width = shape_.inputs});
      parameters["embedding1.table"].change().upload(table_);
    }
    network.add(recurrent_layer(shape_.cell, shape_.layer));
    const std::string name = std::string(name_of(shape_.cell)) + "1.";
    parameters[name + "input_weights"].change().upload(w_);
    parameters[name + "recurrent_weights"].change().upload(u_);
    parameters[name + "bias"].change().upload(b_);
    if (!b_reset_.empty()) parameters[name + "reset_bias"].change().upload(b_reset_);

    const double rounding = rounding_in(for_gradients(backend.precision()));
    check_forward(network, {}, 5e-6 + rounding_in(backend.precision()));
    if (backend.precision() == Precision::int8) return;  // which trains as `mixed`
    check_forward(network, training, 5e-6 + rounding);
    Tensor d_state(backend);
    if (shape_.has_state) d_state = tensor_of(backend, d_state_, network.state_width());
    const std::vector<float> dx = backward(network, dy_, d_state.view());
    // A gradient also has six deviations of its own product's rounding, for evenly spread terms.
    const double own = rounding > 0 ? 6 * spacing_of(Precision::mixed) * std::sqrt(0.5) : 0;
    // A narrow tape rounds each of a term's factors to half of bfloat16's last digit.
    const bool is_narrow = !table_.empty() && backend.offers_narrow_tape(shape_.layer.hidden);
    const double allowed = 2e-5 + rounding + own + (is_narrow ? 0x1p-8 : 0);
    const auto error_of = [&](const std::string& parameter, const Values& expected) {
      return relative_error(parameters[parameter].gradient().download(), expected);
    };
    CHECK_LT(error_of(name + "input_weights", d_.w), allowed);
    CHECK_LT(error_of(name + "recurrent_weights", d_.u), allowed);
    CHECK_LT(error_of(name + "bias", d_.b), allowed);
    if (!b_reset_.empty()) CHECK_LT(error_of(name + "reset_bias", d_.b_reset), allowed);
    if (shape_.has_state) CHECK_LT(relative_error(d_state.download(), d_.state), allowed);
    CHECK_LT(table_.empty() ? relative_error(dx, d_.x) : error_of("embedding1.table", d_table_),
             allowed);
  }

 private:
  void check_forward(Network& network, Pass pass, double allowed) const {
    if (!shape_.has_state) {
      CHECK_LT(largest_error(forward(network, examples_, pass), y_), allowed);
      return;
    }
    Tensor state = tensor_of(network.backend(), state_, network.state_width());
    network.load_all(examples_);
    CHECK_LT(
        largest_error(download(network.backend(), network.forward_from(state.view(), pass)), y_),
        allowed);
    CHECK_LT(largest_error(state.download(), final_state_), allowed);
  }

  // Six deviations of the error in a gate's input. Each factor of each term is off by up to half
  // a spacing of its operand's largest value; x and h are within 1.
  [[nodiscard]] double rounding_in(Precision precision) const {
    if (precision == Precision::fp32) return 0;
    const auto variance = [](int terms, const std::vector<float>& weights) {
      const double largest = largest_error(weights, std::vector(weights.size(), 0.0));
      return 2 * terms * largest * largest / 12;
    };
    return 6 * spacing_of(precision) *
           std::sqrt(variance(shape_.inputs, w_) + variance(shape_.layer.hidden, u_));
  }

  Case shape_;
  Random random_;
  Input input_;
  RandomExamples examples_;
  std::vector<float> table_, w_, u_, b_, b_reset_, state_, dy_, d_state_;
  Values y_, final_state_, d_table_;
  reference::Gradients d_;
};

void check_everywhere(const Case& shape, std::uint32_t seed = 1, int threads = 2) {
  const Trial trial(shape, seed);
  for_each_precision([&](Backend& backend) { trial.check(backend); }, threads);
}

TEST_CASE("an LSTM matches the reference on random ragged batches") {
  Random random(11);
  for (const int hidden : {1, 7, 100, 128, 300}) {
    for (int variant = 0; variant < 8; ++variant) {
      const int batch = variant == 0 ? 1 : (variant == 1 ? 130 : 2 + random.below(128));
      const int longest = std::max(3, (hidden > 100 ? 200 : 1200) / batch);
      check_everywhere({.layer = {hidden, (variant & 1) != 0, (variant & 2) != 0},
                        .inputs = 1 + static_cast<int>(random.below(70)),
                        .lengths = draw_lengths(random, batch, longest),
                        .vocabulary = (variant & 4) != 0 ? 50 : 0},
                       random.next());
    }
  }
}

TEST_CASE("an LSTM matches the reference over 5,000 steps, beside sequences of 0 and 1" *
          doctest::test_suite("long")) {
  check_everywhere({.layer = {7, true, true}, .inputs = 3, .lengths = {1, 5000, 0, 2}});
  check_everywhere(
      {.layer = {100, false, false}, .inputs = 5, .lengths = {0, 5000, 1}, .vocabulary = 9});
}

TEST_CASE("an LSTM matches the reference on more sequences than its threads hold at a time") {
  Random random(12);
  std::vector<int> lengths = draw_lengths(random, 210, 3);
  lengths.insert(lengths.end(), 230, 1);
  for (const int threads : {1, 3}) {
    check_everywhere({.layer = {24, true, true}, .inputs = 2, .lengths = lengths}, 1, threads);
    check_everywhere({.layer = {160, false, false}, .inputs = 2, .lengths = lengths}, 2, threads);
  }
}

TEST_CASE("an LSTM matches the reference when its tape is too large for the caches") {
  // Over 2 million gate values from tokens, in whole cache lines, are stored past the caches.
  check_everywhere(
      {.layer = {32, true, false}, .inputs = 3, .lengths = std::vector(70, 240), .vocabulary = 30});
}

TEST_CASE("an LSTM matches the reference with 2,048 hidden units" * doctest::test_suite("long")) {
  const Trial trial({.layer = {2048, false, true}, .inputs = 3, .lengths = {3, 2}}, 1);
  for_each_precision([&](Backend& backend) {
    // The textbook loop would take several times as long, through the same products.
    if (backend.schedule(2048) == Schedule::fused) trial.check(backend);
  });
}

TEST_CASE("a gradient of 1e-20 keeps its digits") {
  check_everywhere({.layer = {37, true, true}, .inputs = 5, .lengths = {9, 4}, .gradient = 1e-20F});
  check_everywhere(
      {.layer = {32}, .inputs = 5, .lengths = {9, 4}, .vocabulary = 6, .gradient = 1e-20F});
}

TEST_CASE("sequences that are all empty give the zero state and no gradient") {
  check_everywhere({.layer = {7, true, false}, .inputs = 3, .lengths = {0, 0}});
  check_everywhere({.layer = {7, true, true}, .inputs = 3, .lengths = {0}, .vocabulary = 4});
  check_everywhere({.layer = {7, false, false}, .inputs = 3, .lengths = {}});
}

TEST_CASE("an LSTM matches the reference when threads divide its hidden units") {
  check_everywhere({.layer = {300, false, true}, .inputs = 600, .lengths = {9, 2}}, 1, 3);
  check_everywhere({.layer = {300, true, false}, .inputs = 4, .lengths = {8, 0, 1}}, 2, 5);
  check_everywhere({.layer = {320, false, true}, .inputs = 4, .lengths = {9, 2}, .vocabulary = 5});
}

// Between them, the sizes end a register's worth of gates at every kind of place in a panel.
void check_cell(Cell cell) {
  Random random(13);
  int variant = 0;
  for (const int hidden : {1, 7, 20, 23, 32, 45, 64, 70, 100, 128, 135, 192}) {
    const int batch = 1 + static_cast<int>(random.below(hidden < 100 ? 40 : 9));
    check_everywhere({.layer = {hidden, variant % 2 == 0, variant % 4 < 2},
                      .inputs = 1 + static_cast<int>(random.below(20)),
                      .lengths = draw_lengths(random, batch, 9),
                      .vocabulary = hidden % 32 == 0 || variant == 1 ? 20 : 0,
                      .cell = cell},
                     random.next());
    ++variant;
  }
}

TEST_CASE("a GRU matches the reference on random ragged batches") { check_cell(Cell::gru); }
TEST_CASE("a plain RNN matches the reference on random ragged batches") { check_cell(Cell::rnn); }

TEST_CASE("each cell's final state and its first state's gradient match the reference") {
  Random random(14);
  for (const Cell cell : {Cell::lstm, Cell::gru, Cell::rnn}) {
    const auto check = [&](Recurrent::Settings layer, std::vector<int> lengths, int vocabulary) {
      check_everywhere({layer, 3, std::move(lengths), vocabulary, 1, cell, true}, random.next());
    };
    check({21, true, true}, {3, 0, 8, 1, 2}, 0);
    check({32, true, false}, {0, 5, 1, 4}, 7);
    check({130, false, false}, {2, 0, 3}, 0);
    check({5, false, true}, draw_lengths(random, 300, 2), 0);
    check({5, false, false}, {0, 0}, 0);
  }
}

TEST_CASE("a GRU and an RNN match the reference when threads divide their hidden units") {
  check_everywhere({{310, true, true}, 4, {6, 0, 1}, 0, 1, Cell::gru, true}, 1, 3);
  check_everywhere({{530, false, true}, 4, {6, 1}, 0, 1, Cell::rnn, true}, 2, 3);
}

TEST_CASE("a GRU matches the reference when its tape is too large for the caches" *
          doctest::test_suite("long")) {
  check_everywhere({{32, true, false}, 3, std::vector(100, 240), 30, 1, Cell::gru});
}

}  // namespace
}  // namespace gatework::test
