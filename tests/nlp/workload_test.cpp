// The estimates of a job's size by which `auto` chooses a device, and how busy a GPU's blocks are.
#include "gatework/nlp/workload.hpp"

#include <filesystem>
#include <fstream>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "gatework/core/trainer.hpp"
#include "gatework/kernels/devices.hpp"
#include "gatework/nlp/classifier.hpp"
#include "support/files.hpp"

namespace gatework::test {
namespace {

using Strings = std::vector<std::string>;

TEST_CASE("a job's bytes are those of its files and folders, and a pipe has no end") {
  const ScratchFolder folder;
  std::filesystem::create_directories(folder.path("all/fake"));
  std::ofstream(folder.path("all/fake/one.txt")) << std::string(100, 'x');
  std::ofstream(folder.path("all/two.csv")) << std::string(20, 'x');
  CHECK_EQ(bytes_in(Strings{folder.path("all"), "real=" + folder.path("all/two.csv")}), 140);
  CHECK_EQ(bytes_in(Strings{folder.path("missing.csv")}), 0);
  CHECK_EQ(bytes_in(Strings{"-"}), endless_bytes);
}

TEST_CASE("a job's operations are those of the products that a GPU would do") {
  // Two epochs of 48 hidden^2 in each direction, for each of 1,000 tokens.
  CHECK_EQ(training_operations(load_recipe("bilstm"), 5000), 2 * 2 * 48.0 * 128 * 128 * 1000);
  CHECK_GT(training_operations(load_recipe("encoder-forest"), 5000), 1e10);
  CHECK_EQ(training_operations(load_recipe("tfidf-svm"), endless_bytes), 0);
  CHECK_EQ(training_operations(load_recipe("average"), endless_bytes), 0);

  CHECK_EQ(prediction_operations(source_file("tests/golden/format_1_tfidf.safetensors"), 5000), 0);
  const std::string blend = source_file("tests/golden/format_1_blend.safetensors");
  CHECK_EQ(prediction_operations(source_file("data/sample.csv"), 5000), 0);
  CHECK_GT(prediction_operations(blend, 5000), 0);
}

// Each of a batch's sequences has a block, and a launch lasts as long as its longest sequence. A
// batch that is run in parts has a launch for each.
double busy_share(const std::string& recipe, int pool, const TrainingData& data) {
  const auto backend = make_backend({.threads = 1});
  const Classifier classifier = Classifier::create(data, *backend);
  TrainingSettings settings = data.model.recipe.training;
  settings.length_pool = pool;
  const std::vector<Examples> inputs = data.train.view();
  const Network& network = *classifier.models()[0].scorer->network();
  const auto order = draw_batches(network, inputs, settings, 1);
  double busy = 0;
  double held = 0;
  for (std::span<const std::int32_t> left = order; !left.empty();) {
    const auto batch = left.first(std::min<std::size_t>(settings.batch_size, left.size()));
    left = left.subspan(batch.size());
    for (auto rest = batch; !rest.empty();) {
      const auto part = network.first_that_fit(inputs, rest, settings.max_batch_tokens);
      rest = rest.subspan(part.size());
      Index longest = 0;
      for (const std::int32_t example : part) {
        busy += network.length_of(inputs, example);
        longest = std::max(longest, network.length_of(inputs, example));
      }
      held += longest * std::ssize(batch);
    }
  }
  MESSAGE(fmt::format("{}, pool {}: {:.1f}% busy", recipe, pool, 100 * busy / held));
  return busy / held;
}

TEST_CASE("batches of similar length keep a GPU's blocks busy for half of their idle time on ISOT" *
          doctest::skip(!has_real_data())) {
  const DataSources isot = {
      .train = {"real=" + real_data("isot/True.csv"), "fake=" + real_data("isot/Fake.csv")},
      .valid_fraction = 0,
      .test_fraction = 0};
  for (const std::string recipe : {"bilstm", "default"}) {
    const TrainingData data = read_training_data(isot, load_recipe(recipe), nullptr);
    const double at_random = busy_share(recipe, 0, data);
    const double small_pool = busy_share(recipe, 10, data);
    CHECK_GT(small_pool, at_random);
    const double large_pool = busy_share(recipe, 100, data);
    CHECK_GT(large_pool, small_pool);
    CHECK_LT(1 - large_pool, (1 - at_random) / 2);
  }
}

}  // namespace
}  // namespace gatework::test
