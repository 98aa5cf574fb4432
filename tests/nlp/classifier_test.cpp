#include "gatework/nlp/classifier.hpp"

#include <array>
#include <csignal>
#include <filesystem>

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include "gatework/kernels/devices.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"

namespace gatework::test {
namespace {

namespace fs = std::filesystem;

Prediction predict(Classifier& classifier, std::string_view text) {
  return classifier.predict(std::array{text});
}

// A small model of three classes, each with its own words.
struct Trained {
  static Recipe small_recipe() {
    const std::vector<std::string> changes = {"embedding1.width=4", "lstm1.hidden=3",
                                              "dense1.units=8",     "text.max_tokens=5",
                                              "training.epochs=60", "training.learning_rate=0.03"};
    return load_recipe("bilstm", changes);
  }

  ScratchFolder folder;
  std::string rows = folder.write("rows.csv",
                                  "story,kind\nheavy rain,weather\nrain clouds,weather\n"
                                  "late goal,sport\nprices rise,économie\n");
  std::unique_ptr<Backend> backend = make_backend();
  TrainingData data = read_training_data(
      {.train = {rows}, .options = {.text = {"story"}, .label = "kind"}}, small_recipe());
  Classifier classifier = Classifier::create(data, *backend);
  std::string model = folder.path("model.safetensors");

  Trained() {
    classifier.train(data);
    classifier.save(model);
  }
};

TEST_CASE_FIXTURE(Trained, "a model gives the same scores and the same file after loading") {
  Classifier loaded = Classifier::load(model, *backend);
  const Prediction prediction = predict(loaded, "A LATE goal!");
  CHECK_EQ(loaded.classes().at(prediction.label), "sport");
  CHECK_EQ(largest_error(prediction.probabilities, predict(classifier, "late goal").probabilities),
           0);
  CHECK_EQ(loaded.evaluate({rows}, {}).confusion().accuracy(), 1);  // by the columns that it keeps
  loaded.save(folder.path("again"));
  CHECK((read_file(folder.path("again")) == read_file(model)));
}

TEST_CASE("every recipe scores a text alike in training, alone, in a file and after loading") {
  ScratchFolder folder;
  const std::string sample = source_file("data/sample.csv");
  const auto backend = make_backend();
  for (const BuiltInRecipe& built_in : built_in_recipes()) {
    INFO(built_in.name);
    std::vector<std::string> changes = {"training.epochs=1", "text.max_tokens=9",
                                        "text.strip=[Tt]he"};
    if (parse_recipe(built_in.toml, "").find<EncoderRules>() != nullptr) {
      changes.push_back("encoder.name=" + source_file("tests/golden/tiny-bert"));
    }
    const TrainingData data =
        read_training_data({.train = {sample}, .test = {sample}},
                           load_recipe(std::string(built_in.name), changes), backend.get());
    Classifier trained = Classifier::create(data, *backend);
    trained.train_and_save(data, folder.path("m"));
    Classifier loaded = Classifier::load(folder.path("m"), *backend);
    std::vector<float> alone;
    ExampleReader reader({sample}, {}, ReadPurpose::predict);
    while (const Example* row = reader.next())
      alone.push_back(loaded.predict(row->texts).probabilities[0]);
    std::vector<float> in_file;
    trained.predict({sample}, {},
                    [&](const Prediction& one) { in_file.push_back(one.probabilities[0]); });
    CHECK_LT(largest_error(alone, in_file), 1e-6);
    const auto other_backend = make_backend({.threads = 1});
    CHECK_EQ(Classifier(loaded.ensemble(), *other_backend).predict(Texts{"a cure"}).probabilities,
             predict(trained, "a cure").probabilities);
    CHECK_LT(std::abs(trained.evaluate(data.test).outcomes().log_loss() -
                      loaded.evaluate({sample}, {}).outcomes().log_loss()),
             1e-6);
    CHECK_EQ(predict(loaded, "budget").probabilities,
             loaded.predict(std::array<std::string_view, 2>{"", "budget"}).probabilities);
  }
}

TEST_CASE("the default recipe learns many classes in a script without spaces") {
  const std::vector<std::string> signs = {"雨", "雪", "風", "雲", "晴"};
  Random random(1);
  std::string table = "text,label\n";
  for (int row = 0; row < 300; ++row) {
    for (int at = 0; at < 6; ++at)
      table += at == row % 6 ? signs[row % 5] : std::array{"今", "天", "大", "有"}[random.below(4)];
    table += "。," + std::to_string(row % 5) + "\n";
  }
  ScratchFolder folder;
  const auto backend = make_backend();
  const std::vector<std::string> changes = {"lstm1.hidden=8", "embedding1.width=8",
                                            "training.epochs=6"};
  const TrainingData data = read_training_data({.train = {folder.write("a.csv", table)}},
                                               load_recipe("default", changes));
  Classifier classifier = Classifier::create(data, *backend);
  classifier.train(data);
  CHECK_EQ(classifier.evaluate(data.test).confusion().accuracy(), 1);
  CHECK(predict(classifier, "слово。").uninformed);
}

TEST_CASE("an evaluation keeps its surest mistakes, and warns of reversed or lopsided answers") {
  const auto evaluate = [](auto chance_of_second) {
    Evaluation evaluation({"fake", "real"});
    for (int row = 0; row < 100; ++row) {
      const float p = chance_of_second(row % 2, row / 1000.0F);
      const Passage passage = {std::to_string(row)};
      evaluation.add({{1 - p, p}, p > 0.5 ? 1 : 0}, row % 2, &passage);
    }
    return evaluation;
  };
  CHECK(evaluate([](int label, float drift) { return 0.1F + 0.7F * label + drift; })
            .warnings()
            .empty());
  const Evaluation reversed =
      evaluate([](int label, float drift) { return 0.8F - 0.7F * label + drift; });
  check_mentions(reversed.warnings().at(0), {"reversed", "100.0%", "ReadOptions::label_map"});
  const Evaluation lopsided = evaluate([](int /*label*/, float drift) { return 0.8F + drift; });
  check_mentions(lopsided.warnings().at(0), {"lopsided", "100% are 'real'", "50%"});
  REQUIRE_EQ(lopsided.mistakes().size(), 20);
  CHECK_EQ(lopsided.mistakes().front().passage.place, "98");
  CHECK_EQ(lopsided.mistakes().back().passage.place, "60");
}

TEST_CASE(
    "lopsided answers are blamed on imbalance if the ranking is good and training was uneven") {
  const auto warning = [](float separation, const std::vector<std::int64_t>& training_rows) {
    Evaluation evaluation({"fake", "real"}, training_rows);
    for (int row = 0; row < 100; ++row) {
      const float p = 0.6F + separation * (row % 2) + row / 1000.0F;
      evaluation.add({{1 - p, p}, 1}, row % 2, nullptr);
    }
    return evaluation.warnings().at(0);
  };
  check_mentions(warning(0.2F, {5, 95}), {"AUC of 1.00", "95% of the training", "class_weights"});
  check_mentions(warning(0.2F, {50, 50}), {"AUC of 1.00", "wrong place"});
  check_mentions(warning(0, {50, 50}), {"learnt little"});
  CHECK_EQ(warning(0.2F, {5, 95}).find("learnt little"), std::string::npos);
  CHECK_EQ(warning(0, {50, 50}).find("class_weights"), std::string::npos);
}

TEST_CASE("an evaluation names the classes that have no rows, and those never predicted") {
  Evaluation evaluation({"fake", "real", "satire"});
  CHECK(evaluation.warnings().empty());
  for (const std::int32_t label : {0, 1, 1})
    evaluation.add({{0.1F, 0.8F, 0.1F}, 1}, label, nullptr);
  REQUIRE_EQ(evaluation.warnings().size(), 2);
  check_mentions(evaluation.warnings()[0], {"no scored row has the label 'satire'"});
  check_mentions(evaluation.warnings()[1], {"never predicts 'fake'"});
}

TEST_CASE_FIXTURE(Trained, "a text with no known word gets the training rows' class shares") {
  const Prediction prediction = predict(classifier, "entirely novel 123");
  CHECK(prediction.uninformed);
  CHECK_EQ(largest_error(prediction.probabilities, std::array{0.25, 0.5, 0.25}), 0);
  CHECK_FALSE(predict(classifier, "rain").uninformed);
}

TEST_CASE_FIXTURE(Trained, "scoring beside the reading changes no answer, and survives an error") {
  const char* texts[] = {"late goal", "heavy rain", "prices rise", "rain goal", "nothing known"};
  std::string lines;
  for (int row = 0; row < 20'001; ++row) lines.append(texts[row % 7 % 5]).append("\n");
  const std::string file = folder.write("many.txt", lines);
  const auto answers_on = [&](int threads) {
    const auto own = make_backend({.threads = threads});
    Classifier loaded = Classifier::load(model, *own);
    const auto refuse = [](const Answer& /*answer*/) { throw Error("no room for answers"); };
    check_refusal([&] { loaded.predict({file}, {}, refuse); }, {"no room"});
    std::vector<std::pair<std::int64_t, std::vector<float>>> all;
    loaded.predict({file}, {}, [&](const Answer& answer) {
      all.emplace_back(answer.line, answer.probabilities);
    });
    return all;
  };
  const auto in_turn = answers_on(1);
  CHECK_EQ(in_turn.size(), 20'001);
  CHECK((answers_on(2) == in_turn));
}

TEST_CASE_FIXTURE(Trained, "every row of a long file is answered in order, and cut rows counted") {
  std::string lines;
  for (int row = 0; row < 3000; ++row) lines += "late goal\nrain rain rain rain rain rain\n";
  Index row = 0;
  Index in_place = 0;
  const ReadReport report =
      classifier.predict({folder.write("many.txt", lines)}, {}, [&](const Prediction& prediction) {
        const bool second = row++ % 2 == 1;
        if (prediction.label == (second ? 1 : 0) && prediction.cut == second) ++in_place;
      });
  CHECK_EQ(in_place, 6000);
  CHECK_EQ(report.cut_rows, 3000);
}

TEST_CASE_FIXTURE(Trained,
                  "a model that is cut off anywhere, or has any byte changed, is refused") {
  const std::string whole = read_file(model);
  const auto refuses = [&](const std::string& contents) {
    const std::string path = folder.write("bad.safetensors", contents);
    check_refusal([&] { Classifier::load(path, *backend); }, {"bad.safetensors"});
  };
  Random random(1);
  for (std::size_t at = 0; at < whole.size(); at += at < 16 ? 1 : 1 + random.below(16)) {
    INFO("at byte ", at);
    refuses(whole.substr(0, at));
    std::string changed = whole;
    changed[at] ^= 1 << random.below(8);
    refuses(changed);
  }
  refuses(whole + "x");
}

TEST_CASE_FIXTURE(Trained, "other files are named as not being models") {
  check_refusal([&] { Classifier::load(rows, *backend); }, {"rows.csv", "not a model"});
  check_refusal([&] { Classifier::load(folder.path("none"), *backend); }, {"none", "No such file"});
  const std::string other = source_file("tests/golden/binary_adam.safetensors");
  check_refusal([&] { Classifier::load(other, *backend); }, {"not a gatework model"});
}

TEST_CASE_FIXTURE(Trained, "a save that runs out of room leaves the old model and no other file") {
  const std::string before = read_file(model);
  rlimit limit = {};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small = {1000, limit.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::string message;
  try {
    classifier.save(model);
  } catch (const Error& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &limit);
  check_mentions(message, {"cannot write", "model.safetensors"});
  CHECK((read_file(model) == before));
  CHECK_EQ(std::distance(fs::directory_iterator(folder.path("")), {}), 2);
}

TEST_CASE_FIXTURE(Trained, "saving keeps a link and a private mode, and replaces only models") {
  fs::permissions(model, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(model, folder.path("link"));
  classifier.save(folder.path("link"));
  CHECK(fs::is_symlink(folder.path("link")));
  CHECK((fs::status(model).permissions() == (fs::perms::owner_read | fs::perms::owner_write)));
  check_refusal([&] { classifier.save(rows); }, {"rows.csv", "not a model"});
  const std::string foreign =
      folder.write("other", read_file(source_file("tests/golden/binary_adam.safetensors")));
  check_refusal([&] { classifier.save(foreign); }, {"other", "not a model"});
  const std::string whole = read_file(model);
  CHECK_NOTHROW(classifier.save(folder.write("cut", whole.substr(0, whole.size() - 100))));
  // So little is left that it could be any program's.
  check_refusal([&] { classifier.save(folder.write("stub", whole.substr(0, 100))); }, {"stub"});
  check_refusal([&] { classifier.save(folder.path("")); }, {"ordinary file"});
  check_refusal([&] { classifier.save(folder.path("no/such")); }, {"no/such", "No such file"});
}

// The first two scores are from tests/golden/score_model.py, and the rest from the models' writer.
TEST_CASE("models of format version 1 open and give their scores") {
  const auto backend = make_backend();
  const std::array<std::string_view, 2> texts = {"Council approves the 2031 BUDGET",
                                                 "Secret miracle cure works, officials say"};
  for (const auto& [name, chance_of_real] : {std::pair{"default", 0.42530145},
                                             {"average", 0.17825569},
                                             {"tfidf", 0.27006000},
                                             {"head", 0.52769202},
                                             {"random_forest", 0.27763659},
                                             {"gradient_boosting", 0.39186883},
                                             {"qda", 0.02220131},
                                             {"neighbours", 0.41165218},
                                             {"blend", 0.34667921}}) {
    Classifier classifier = Classifier::load(
        source_file(fmt::format("tests/golden/format_1_{}.safetensors", name)), *backend);
    CHECK((classifier.classes() == std::vector<std::string>{"fake", "real"}));
    CHECK_LT(std::abs(classifier.predict(texts).probabilities[1] - chance_of_real), 1e-5);
  }
}

}  // namespace
}  // namespace gatework::test
