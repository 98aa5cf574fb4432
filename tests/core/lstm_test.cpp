// Every back end's LSTM against the double-precision reference.
#include <doctest/doctest.h>

#include "reference/reference_lstm.hpp"
#include "support/backends.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

using reference::Values;

Values widen(const std::vector<float>& values) { return {values.begin(), values.end()}; }

struct Case {
  Lstm::Settings lstm;
  int inputs = 0;
  std::vector<int> lengths;
  int vocabulary = 0;  // if not 0, the inputs come from an embedding
  float gradient = 1;  // the size of the one at the output
};

class Trial {
 public:
  Trial(const Case& shape, std::uint32_t seed)
      : shape_(shape),
        random_(seed),
        input_(shape.vocabulary > 0 ? Input{.vocabulary = shape.vocabulary}
                                    : Input{.features = shape.inputs}),
        examples_(random_, input_, shape.lengths) {
    const int hidden = shape.lstm.hidden;
    const int directions = shape.lstm.bidirectional ? 2 : 1;
    table_ = draw(random_, shape.vocabulary * shape.inputs);
    w_ = draw(random_, shape.inputs * 4 * hidden * directions, 2 / std::sqrt(shape.inputs));
    u_ = draw(random_, hidden * 4 * hidden * directions, 1 / std::sqrt(hidden));
    b_ = draw(random_, 4 * hidden * directions);

    Values x = widen(examples_.features);
    for (const int token : examples_.tokens) {
      x.insert(x.end(), &table_[token * shape.inputs],
               &table_[token * shape.inputs] + shape.inputs);
    }
    const reference::Lstm lstm = {shape.inputs, hidden,    directions, shape.lstm.all_steps,
                                  widen(w_),    widen(u_), widen(b_)};
    y_ = reference::forward(lstm, shape.lengths, x);
    dy_ = draw(random_, std::ssize(y_), shape.gradient);
    d_ = reference::backward(lstm, shape.lengths, x, widen(dy_));
    d_table_.resize(table_.size());
    for (std::size_t at = 0; !table_.empty() && at < x.size(); ++at) {
      d_table_[examples_.tokens[at / shape.inputs] * shape.inputs + at % shape.inputs] += d_.x[at];
    }
  }

  void check(Backend& backend) const {
    INFO("hidden ", shape_.lstm.hidden, ", inputs ", shape_.inputs, ", batch ",
         shape_.lengths.size(), ", vocabulary ", shape_.vocabulary, ", bidirectional ",
         shape_.lstm.bidirectional, ", all steps ", shape_.lstm.all_steps);
    Network network(backend, input_);
    Parameters& parameters = network.parameters();
    if (!table_.empty()) {
      network.add<Embedding>({.width = shape_.inputs});
      parameters["embedding1.table"].change().upload(table_);
    }
    network.add<Lstm>(shape_.lstm);
    parameters["lstm1.input_weights"].change().upload(w_);
    parameters["lstm1.recurrent_weights"].change().upload(u_);
    parameters["lstm1.bias"].change().upload(b_);

    const double rounding = rounding_in(for_gradients(backend.precision()));
    CHECK_LT(largest_error(forward(network, examples_, {}), y_),
             5e-6 + rounding_in(backend.precision()));
    if (backend.precision() == Precision::int8) return;  // which trains as `mixed`
    CHECK_LT(largest_error(forward(network, examples_, training), y_), 5e-6 + rounding);
    const std::vector<float> dx = backward(network, dy_);
    // A gradient also has six deviations of its own product's rounding, for evenly spread terms.
    const double own = rounding > 0 ? 6 * spacing_of(Precision::mixed) * std::sqrt(0.5) : 0;
    // A narrow tape rounds each of a term's factors to half of bfloat16's last digit.
    const bool is_narrow = !table_.empty() && backend.offers_narrow_tape(shape_.lstm.hidden);
    const double allowed = 2e-5 + rounding + own + (is_narrow ? 0x1p-8 : 0);
    const auto error_of = [&](const char* name, const Values& expected) {
      return relative_error(parameters[name].gradient().download(), expected);
    };
    CHECK_LT(error_of("lstm1.input_weights", d_.w), allowed);
    CHECK_LT(error_of("lstm1.recurrent_weights", d_.u), allowed);
    CHECK_LT(error_of("lstm1.bias", d_.b), allowed);
    CHECK_LT(table_.empty() ? relative_error(dx, d_.x) : error_of("embedding1.table", d_table_),
             allowed);
  }

 private:
  // Six deviations of the error in a gate's input. Each factor of each term is off by up to half
  // a spacing of its operand's largest value; x and h are within 1.
  [[nodiscard]] double rounding_in(Precision precision) const {
    if (precision == Precision::fp32) return 0;
    const auto variance = [](int terms, const std::vector<float>& weights) {
      const double largest = largest_error(weights, std::vector(weights.size(), 0.0));
      return 2 * terms * largest * largest / 12;
    };
    return 6 * spacing_of(precision) *
           std::sqrt(variance(shape_.inputs, w_) + variance(shape_.lstm.hidden, u_));
  }

  Case shape_;
  Random random_;
  Input input_;
  RandomExamples examples_;
  std::vector<float> table_, w_, u_, b_, dy_;
  Values y_, d_table_;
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
      check_everywhere({.lstm = {hidden, (variant & 1) != 0, (variant & 2) != 0},
                        .inputs = 1 + static_cast<int>(random.below(70)),
                        .lengths = draw_lengths(random, batch, longest),
                        .vocabulary = (variant & 4) != 0 ? 50 : 0},
                       random.next());
    }
  }
}

TEST_CASE("an LSTM matches the reference over 5,000 steps, beside sequences of 0 and 1" *
          doctest::test_suite("long")) {
  check_everywhere({.lstm = {7, true, true}, .inputs = 3, .lengths = {1, 5000, 0, 2}});
  check_everywhere(
      {.lstm = {100, false, false}, .inputs = 5, .lengths = {0, 5000, 1}, .vocabulary = 9});
}

TEST_CASE("an LSTM matches the reference on more sequences than its threads hold at a time") {
  Random random(12);
  std::vector<int> lengths = draw_lengths(random, 210, 3);
  lengths.insert(lengths.end(), 230, 1);
  for (const int threads : {1, 3}) {
    check_everywhere({.lstm = {24, true, true}, .inputs = 2, .lengths = lengths}, 1, threads);
    check_everywhere({.lstm = {160, false, false}, .inputs = 2, .lengths = lengths}, 2, threads);
  }
}

TEST_CASE("an LSTM matches the reference when its tape is too large for the caches") {
  // Over 2 million gate values from tokens, in whole cache lines, are stored past the caches.
  check_everywhere(
      {.lstm = {32, true, false}, .inputs = 3, .lengths = std::vector(70, 240), .vocabulary = 30});
}

TEST_CASE("an LSTM matches the reference with 2,048 hidden units" * doctest::test_suite("long")) {
  const Trial trial({.lstm = {2048, false, true}, .inputs = 3, .lengths = {3, 2}}, 1);
  for_each_precision([&](Backend& backend) {
    // The textbook loop would take several times as long, through the same products.
    if (backend.schedule(2048) == Schedule::fused) trial.check(backend);
  });
}

TEST_CASE("a gradient of 1e-20 keeps its digits") {
  check_everywhere({.lstm = {37, true, true}, .inputs = 5, .lengths = {9, 4}, .gradient = 1e-20F});
  check_everywhere(
      {.lstm = {32}, .inputs = 5, .lengths = {9, 4}, .vocabulary = 6, .gradient = 1e-20F});
}

TEST_CASE("sequences that are all empty give the zero state and no gradient") {
  check_everywhere({.lstm = {7, true, false}, .inputs = 3, .lengths = {0, 0}});
  check_everywhere({.lstm = {7, true, true}, .inputs = 3, .lengths = {0}, .vocabulary = 4});
  check_everywhere({.lstm = {7, false, false}, .inputs = 3, .lengths = {}});
}

TEST_CASE("an LSTM matches the reference when threads divide its hidden units") {
  check_everywhere({.lstm = {300, false, true}, .inputs = 600, .lengths = {9, 2}}, 1, 3);
  check_everywhere({.lstm = {300, true, false}, .inputs = 4, .lengths = {8, 0, 1}}, 2, 5);
  check_everywhere({.lstm = {320, false, true}, .inputs = 4, .lengths = {9, 2}, .vocabulary = 5});
}

}  // namespace
}  // namespace gatework::test
