// The expected values are scikit-learn's, from tests/golden/make_sklearn_golden.py.
#include "gatework/core/learners.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "gatework/core/pca.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"

namespace gatework::test {
namespace {

// They run on the host, whatever the device.
const bool is_repeat = device_under_test() != Device::cpu;

struct Points {
  SafetensorsFile golden{source_file("tests/golden/learners.safetensors")};
  std::vector<std::int64_t> offsets = std::vector<std::int64_t>(1501);
  std::vector<std::int32_t> labels;
  Task task = {{.features = 4}};

  void use(Index classes) {
    std::iota(offsets.begin(), offsets.end(), 0);
    labels = integers(golden.floats(fmt::format("y{}", classes)));
    task.classes = classes;
  }
  [[nodiscard]] Examples part(Index first, Index count = 1500) const {
    return {std::span(offsets).first(count + 1),
            {},
            golden.floats("x").subspan(4 * first, 4 * count),
            std::span(labels).subspan(first, count)};
  }
};

template <class Use>
void for_each_candidate(Use use) {
  for (int kind = static_cast<int>(LearnerKind::logistic);
       kind < static_cast<int>(LearnerKind::best); ++kind) {
    INFO(learner_names[kind]);
    use(static_cast<LearnerKind>(kind));
  }
}

TEST_CASE_FIXTURE(Points,
                  "each learner is within a point of scikit-learn's" * doctest::skip(is_repeat)) {
  for (const Index classes : {2, 3}) {
    use(classes);
    for_each_candidate([&](LearnerKind kind) {
      const Votes votes = fit_learner({kind}, task, part(0), 2)->score(part(1500), 2);
      const double expected = golden.floats(fmt::format("{}{}", name_of(kind), classes))[0];
      CHECK_LT(std::abs(Calibration().score(votes, {part(1500).labels}).accuracy - expected), 0.01);
    });
  }
}

TEST_CASE_FIXTURE(Points, "a learner is the same on any threads, and after saving" *
                              doctest::skip(is_repeat)) {
  use(3);
  const ScratchFolder folder;
  for_each_candidate([&](LearnerKind kind) {
    const LearnerSettings settings = {.kind = kind, .trees = 7};
    SafetensorsWriter writer;
    const auto on_three = fit_learner(settings, task, part(0, 300), 3);
    on_three->write(writer);
    writer.write(folder.path("learner"), false);
    const auto loaded = read_learner(settings, task, SafetensorsFile(folder.path("learner")));
    CHECK_EQ(largest_error(loaded->score(part(300), 3).logits,
                           fit_learner(settings, task, part(0, 300))->score(part(300), 1).logits),
             0);
  });
}

TEST_CASE_FIXTURE(Points, "learners cope with equal rows and with a class that has none" *
                              doctest::skip(is_repeat)) {
  use(3);
  const std::vector<float> same(12, 0.5F);
  const std::vector<std::int32_t> some = {2, 0, 2};
  const Examples examples = {std::span(offsets).first(4), {}, same, some};
  for_each_candidate([&](LearnerKind kind) {
    const std::vector<float> chances =
        Calibration().probabilities(fit_learner({kind}, task, examples)->score(examples, 1));
    CHECK_GT(chances[2], chances[1]);
  });
}

TEST_CASE_FIXTURE(Points, "cross-validation ranks the learners on held-out rows" *
                              doctest::skip(is_repeat)) {
  use(2);
  const auto standings = rank_learners({.trees = 20, .folds = 4}, task, part(0, 600), 2);
  REQUIRE_EQ(standings.size(), 13);
  CHECK(standings.back().kind == LearnerKind::majority);
  CHECK(std::ranges::is_sorted(standings, std::greater(), &Standing::accuracy));
  // A tree is never wrong on the rows that it has learnt from.
  CHECK_LT(std::ranges::find(standings, LearnerKind::tree, &Standing::kind)->accuracy, 0.99);
  CHECK_EQ(standings[0].accuracy,
           rank_learners({.trees = 20, .folds = 4}, task, part(0, 600), 1)[0].accuracy);
}

TEST_CASE("a tree whose nodes lead outside it is refused") {
  const ScratchFolder folder;
  for (const std::vector<float>& nodes :
       {std::vector<float>{0, 0, 2, -1, 1, 0}, {4, 0, 1, -1, 1, 0}, {-3, 1, 0, -1, 1, 0}}) {
    SafetensorsWriter writer;
    writer.add_array("trees.nodes", {2, 3}, nodes);
    writer.write(folder.path("tree"), false);
    check_refusal(
        [&] {
          read_learner({LearnerKind::tree}, {{.features = 4}},
                       SafetensorsFile(folder.path("tree")));
        },
        {"damaged"});
  }
}

TEST_CASE_FIXTURE(Points, "principal components are scikit-learn's") {
  const float* x = golden.floats("x").data();
  const Pca pca = Pca::fit({x, 3000, 4, 4}, 3);
  std::vector<float> found(60);
  pca.apply({x, 20, 4, 4}, found.data());
  CHECK_LT(largest_error(found, golden.floats("pca")), 1e-5);
  CHECK_LT(largest_error(pca.shares, golden.floats("pca_shares")), 1e-5);
  check_refusal([&] { Pca::fit({x, 3000, 4, 4}, 5); }, {"1 to 4"});
}

}  // namespace
}  // namespace gatework::test
