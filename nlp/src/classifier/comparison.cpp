#include "gatework/nlp/comparison.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <filesystem>

#include <fmt/core.h>

#include "examples/source.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void refuse_pipes(const DataSources& sources) {
  for (const auto* list : {&sources.train, &sources.valid, &sources.test}) {
    for (const std::string& source : *list) {
      const std::string path = path_of_source(source);
      std::error_code reported_on_opening;
      if (path != "-" && !std::filesystem::is_other(path, reported_on_opening)) continue;
      throw Error(fmt::format(
          "compare reads its data once for each recipe, and {} can be read only once; save it to a "
          "file first",
          path == "-" ? "standard input" : printable(path)));
    }
  }
}

Score score_of(const Evaluation& evaluation) {
  const ConfusionMatrix& confusion = evaluation.confusion();
  return {confusion.total(), evaluation.outcomes().log_loss(), confusion.accuracy()};
}

Entry majority_entry(const TrainingData& data) {
  const std::vector<std::int64_t>& counts = data.model.class_rows;
  Prediction floor = {data.model.class_shares()};
  floor.label = std::ranges::max_element(counts) - counts.begin();
  const auto evaluate = [&](const EncodedRows& rows) {
    Evaluation evaluation(data.model.schema.classes);
    for (const std::int32_t label : rows.labels) evaluation.add(floor, label, nullptr);
    return evaluation;
  };
  return {"majority", evaluate(data.test), score_of(evaluate(data.valid))};
}

class Referee {
 public:
  struct Trained {
    TrainingData data;
    Classifier classifier;
    double seconds;
  };

  Referee(DataSources sources, Backend& backend)
      : sources_(std::move(sources)), backend_(backend) {}

  Trained train(const Recipe& recipe, const TrainingObserver& observer) {
    if (!texts_ || !texts_->suits(recipe)) read_for(recipe);
    const Clock::time_point start = Clock::now();
    const bool is_first = result.entries.empty();
    if (is_first) split_ = split_rows(*texts_, recipe);
    const std::string vectors = recipe.find<EmbeddingRules>() != nullptr ? sources_.vectors : "";
    TrainingData data =
        fit_and_encode(*texts_, split_, recipe, {vectors, &backend_, observer.on_task});
    if (is_first) set_the_floor(data);
    Classifier classifier = Classifier::create(data, backend_);
    classifier.train(data, {observer});
    const double seconds = reading_seconds_ + seconds_since(start);
    return {std::move(data), std::move(classifier), seconds};
  }

  void enter(const Classifier& entrant, std::span<const TrainingData* const> data, double seconds) {
    Classifier classifier(entrant.ensemble(), backend_);
    std::vector<const EncodedRows*> valid;
    for (const TrainingData* own : data) valid.push_back(&own->valid);
    const Score score = score_of(classifier.evaluate(valid));
    Evaluation test = classifier.fill_scorecard(data);
    result.entries.push_back({classifier.name(), std::move(test), score, seconds,
                              measure_speed(classifier), classifier.file_size(),
                              classifier.precision()});
    const auto rank = [](Score any) { return std::pair(-any.accuracy, any.loss); };
    if (score.examples == 0) return;
    if (result.best && rank(result.entries[result.winner].validation) <= rank(score)) return;
    result.winner = result.entries.size() - 1;
    result.best = std::move(classifier);
  }

  Comparison result;

 private:
  void read_for(const Recipe& recipe) {
    const Clock::time_point start = Clock::now();
    texts_.emplace(sources_, recipe, backend_.threads());
    reading_seconds_ = seconds_since(start);
    const Index rows =
        std::ssize(split_.train) + std::ssize(split_.valid) + std::ssize(split_.test);
    if (result.entries.empty() || rows == texts_->corpus.size()) return;
    texts_.reset();
    throw Error("the data has changed since it was first read");
  }

  void set_the_floor(const TrainingData& data) {
    if (data.test.size() == 0) {
      throw Error("there are no test rows to compare on; give more data" +
                  advice(", {} or {}", {setting::test.name(), setting::test_fraction.name()}));
    }
    result = {data.reports, data.audit, {data.train.size(), data.valid.size(), data.test.size()}};
    for (ReadReport& report : result.reports) report.cut_rows = 0;  // which depends on the recipe
    result.entries.push_back(majority_entry(data));
  }

  double measure_speed(Classifier& classifier) const {
    ReadOptions options = sources_.options;
    options.model = classifier.schema();
    ExampleReader reader(sources_.train, options, ReadPurpose::predict);
    std::deque<std::string> storage;
    std::vector<Texts> examples;
    while (const Example* example = examples.size() < 600 ? reader.next() : nullptr) {
      Texts& texts = examples.emplace_back();
      for (const std::string_view text : example->texts)
        texts.push_back(storage.emplace_back(text));
      texts.resize(classifier.schema().text.size());
    }
    const std::size_t half = examples.size() / 2;
    classifier.predict_all(std::span(examples).first(half));
    const Clock::time_point start = Clock::now();
    classifier.predict_all(std::span(examples).subspan(half));
    return (examples.size() - half) / seconds_since(start);
  }

  DataSources sources_;
  Backend& backend_;
  std::optional<TextData> texts_;
  double reading_seconds_ = 0;
  Split split_;
};

}  // namespace

Contest plan_contest(std::vector<std::string> names, std::span<const std::string> changes) {
  if (names.empty()) {
    for (const BuiltInRecipe& recipe : built_in_recipes()) {
      if (parse_recipe(recipe.toml, "").find<EncoderRules>() == nullptr)
        names.emplace_back(recipe.name);
    }
    names.emplace_back("blend");
  }
  std::vector<std::string> unused(changes.begin(), changes.end());
  const auto load = [&](const std::string& name) {
    const Recipe plain = load_recipe(name);
    std::vector<std::string> own(changes.begin(), changes.end());
    std::erase_if(own, [&](const std::string& change) { return !can_change(plain, change); });
    for (const std::string& change : own) std::erase(unused, change);
    return load_recipe(name, own);
  };
  Contest contest;
  for (const std::string& name : names) {
    if (name == "blend") {
      contest.blended = {load("default"), load("tfidf-svm")};
    } else {
      contest.recipes.push_back(load(name));
    }
  }
  if (unused.empty()) return contest;
  throw Error(fmt::format("none of the recipes has a key for {}", excerpts(unused)));
}

Comparison compare(DataSources sources, const Contest& contest, Backend& backend,
                   const std::function<TrainingObserver(const Recipe&)>& observer_for) {
  if (sources.options.table.memory == nullptr) refuse_pipes(sources);
  Referee referee(std::move(sources), backend);
  std::vector<std::string> failures;
  std::vector<Referee::Trained> parts;
  const auto is_among = [](const Recipe& recipe, const std::vector<Recipe>& list) {
    return std::ranges::count(list, format_recipe(recipe), format_recipe) > 0;
  };
  std::vector<Recipe> all = contest.recipes;
  std::ranges::copy_if(contest.blended, std::back_inserter(all),
                       [&](const Recipe& part) { return !is_among(part, contest.recipes); });
  for (const Recipe& recipe : all) {
    try {
      Referee::Trained one = referee.train(recipe, observer_for(recipe));
      if (is_among(recipe, contest.recipes)) {
        referee.enter(one.classifier, std::array<const TrainingData*, 1>{&one.data}, one.seconds);
      }
      if (is_among(recipe, contest.blended)) parts.push_back(std::move(one));
    } catch (const Error& error) {
      // One that the next recipe meets as well, before any has got going, is the data's.
      const bool is_repeated = !failures.empty() && failures.back().ends_with(error.what());
      if (all.size() == 1 || (is_repeated && referee.result.entries.empty())) throw;
      failures.push_back(fmt::format("{} is left out: {}", printable(recipe.name), error.what()));
    }
  }
  if (parts.size() > 1 && parts[0].data.valid.size() > 0) {
    std::vector<const Classifier*> classifiers;
    std::vector<const TrainingData*> data;
    double seconds = 0;
    for (const Referee::Trained& part : parts) {
      classifiers.push_back(&part.classifier);
      data.push_back(&part.data);
      seconds += part.seconds;
    }
    referee.enter(Classifier::blend(classifiers, data), data, seconds);
  } else if (!contest.blended.empty()) {
    failures.emplace_back("the blend is left out: it needs both its models, and validation rows");
  }
  if (referee.result.entries.size() < 2) throw Error(failures.at(0));
  referee.result.failures = failures;
  return std::move(referee.result);
}

}  // namespace gatework
