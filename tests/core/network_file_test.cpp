// Saving, loading and replicating whole networks.
#include "gatework/core/network_file.hpp"

#include <doctest/doctest.h>

#include "gatework/core/inference.hpp"
#include "gatework/core/trainer.hpp"
#include "gatework/kernels/devices.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

// y = factor * x. This is all that a layer of one's own needs, to be saved and loaded.
class Scale : public Layer {
 public:
  static constexpr std::string_view kind = "scale";
  struct Settings {
    float factor = 1;

    std::vector<Key> keys() { return {{"factor", &factor, -10, 10}}; }
  };

  Scale(const Site& site, Settings settings)
      : backend_(site.backend()), shape_(site.input), factor_(settings.factor) {}

  [[nodiscard]] Shape output() const override { return shape_; }
  void forward(const Forward& at) override { apply(at.x, at.y); }
  void backward(const Backward& at) override { apply(at.dy, at.dx); }

 private:
  void apply(ConstMatrix from, Matrix to) {
    backend_.zero(to);
    backend_.add_scaled(from, factor_, to);
  }

  Backend& backend_;
  Shape shape_;
  float factor_;
};

const LayerRegistration scale_registration(LayerSpec::of<Scale>());

struct UnregisteredScale : Scale {
  static constexpr std::string_view kind = "unregistered";
  using Scale::Scale;
};

struct Namesake : Scale {
  using Scale::Scale;
};

// Two inputs that are joined, and a bag that votes.
struct Branched {
  Branched() {
    network.add<Embedding>({.width = 4, .trainable = false, .range = 0.5F});
    network.add<Lstm>({.hidden = 3, .bidirectional = true, .recurrent_dropout = 0.25F});
    network.add_input({.features = 2});
    network.add<Maximum>();
    network.join();
    network.add<Dropout>({0.1F});
    network.add<Dense>({.units = 1});
    network.add_input({.vocabulary = 5, .bag = true});
    network.add<Embedding>({.width = 1, .adam = {.rate_factor = 3}});
  }

  void finish() {
    network.vote();
    network.parameters().initialise(2);
    network.set_calibration(Calibration({0.25F, 2}));
  }

  ScratchFolder folder;
  std::string path = folder.path("network.safetensors");
  std::unique_ptr<Backend> backend = make_backend();
  Network network{*backend, {.vocabulary = 5}};
  std::vector<std::int64_t> offsets = {0, 2, 3};
  std::vector<std::int32_t> tokens = {4, 1, 2};
  std::vector<float> numbers = {0.5F, -1, 2, 0.25F, 1, 3};
  std::vector<std::int32_t> labels = {0, 1};
  std::vector<Examples> inputs = {
      {.offsets = offsets, .tokens = tokens, .labels = labels},
      {.offsets = offsets, .features = numbers},
      {.offsets = offsets, .tokens = tokens, .weights = std::span(numbers).first(3)}};
};

TEST_CASE_FIXTURE(Branched, "a loaded network predicts, and goes on training, as the saved one") {
  network.add<Scale>({.factor = -0.3F});
  network.add<Dropout>({0.99F});  // the end of its range, and as a float a little more
  finish();
  network.prefer(Precision::mixed);
  network.parameters()["dense1.bias"].set_trainable(false);
  save_network(network, path);
  const std::unique_ptr<Network> loaded = load_network(path, *backend);
  CHECK((predict(*loaded, inputs) == predict(network, inputs)));
  CHECK((loaded->calibration().weights() == std::vector{0.25F, 2.0F}));
  CHECK((loaded->preferred_precision() == Precision::mixed));
  for (Network* one : {&network, loaded.get()}) train(*one, inputs, {}, {.epochs = 3});
  CHECK((all_values(*loaded) == all_values(network)));
}

TEST_CASE_FIXTURE(Branched, "a network file of format 1 still opens whole") {
  finish();
  const auto stored = load_network(source_file("tests/golden/network_1.safetensors"), *backend);
  CHECK_LT(largest_error(predict(*stored, inputs), predict(network, inputs)), 1e-5);
  CHECK((stored->calibration().weights() == std::vector{0.25F, 2.0F}));
}

TEST_CASE_FIXTURE(Branched, "a network that could not be loaded again is not saved") {
  check_refusal([&] { save_network(network, path); }, {"no values"});
  SUBCASE("with a layer that is not registered") {
    network.add<UnregisteredScale>();
    finish();
    check_refusal([&] { save_network(network, path); }, {"unregistered", "LayerRegistration"});
  }
  SUBCASE("with a layer that has another's kind") {
    network.add<Namesake>();
    finish();
    check_refusal([&] { save_network(network, path); }, {"scale", "kind of its own"});
  }
  SUBCASE("with a setting outside its key's range") {
    network.add<Scale>({.factor = 11});
    finish();
    check_refusal([&] { save_network(network, path); }, {"factor", "-10 to 10"});
  }
  CHECK_FALSE(std::filesystem::exists(path));
}

TEST_CASE_FIXTURE(Branched, "other files are neither loaded as networks nor replaced by them") {
  finish();
  const std::string model = read_file(source_file("tests/golden/format_1_tfidf.safetensors"));
  folder.write("network.safetensors", model);
  check_refusal([&] { load_network(path, *backend); }, {"not one from save_network"});
  check_refusal([&] { save_network(network, path); }, {"a network"});
  CHECK_EQ(read_file(path), model);

  const auto refuses = [&](const char* steps, std::initializer_list<std::string> words) {
    SafetensorsWriter writer;
    writer.set_metadata("format", "gatework network");
    writer.set_metadata("format_version", "1");
    writer.set_metadata("steps", steps);
    writer.write(path);
    check_refusal([&] { load_network(path, *backend); }, words);
  };
  refuses("[", {"damaged"});
  refuses(R"(["join"])", {"begin with an input"});
  refuses(R"([{"vocabulary": 0, "features": 2, "bag": false}, {"kind": "spread", "keys": {}}])",
          {"spread1 needs a row for each token"});
  refuses(R"([{"kind": "teleport"}])", {"no layer \"teleport\""});
  refuses(R"([{"kind": "dense", "keys": {"colour": 1}}])", {"dense has no key \"colour\""});
  refuses(R"([{"kind": "dense", "keys": {"units": -1}}])", {"units must be"});
}

TEST_CASE_FIXTURE(Branched, "making a replica allocates no second set of weights") {
  finish();
  const auto bytes_for = [&](const std::function<void()>& make) {
    Profiler profiler(*backend);
    {
      const Zone zone("making");
      make();
    }
    return profiler.finish().phases.at(0).bytes;
  };
  CHECK_GT(bytes_for([&] { const Network other(*backend, network.steps()); }), 0);
  CHECK_EQ(bytes_for([&] { std::ignore = network.replica(*backend); }), 0);
}

TEST_CASE_FIXTURE(Branched, "a replica shares the weights until one of the two is trained") {
  finish();
  const auto other_backend = make_backend();
  const std::unique_ptr<Network> replica = network.replica(*other_backend);
  const auto place_of = [](Network& any) {
    return any.parameters()["dense1.weights"].values().view().data;
  };
  CHECK_EQ(place_of(*replica), place_of(network));
  const std::vector<float> before = predict(network, inputs);
  train(network, inputs, {}, {});
  CHECK((predict(network, inputs) != before));
  CHECK((predict(*replica, inputs) == before));
}

}  // namespace
}  // namespace gatework::test
