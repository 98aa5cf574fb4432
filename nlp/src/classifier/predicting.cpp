// A Classifier's predictions.
#include <algorithm>
#include <cmath>
#include <deque>

#include "classifier/pipeline.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/nlp/classifier.hpp"

namespace gatework {
namespace {

Evaluation empty_evaluation(const ModelDescription& model) {
  const bool is_weighted = model.recipe.class_weights != "none";
  return Evaluation(model.schema.classes,
                    is_weighted ? std::vector<std::int64_t>() : model.class_rows);
}

}  // namespace

Votes Classifier::votes(std::span<const EncodedRows* const> rows) {
  if (rows.size() != models().size()) throw Error("a blend needs rows for each of its models");
  Votes all = {std::ssize(models()), logits_for(std::ssize(classes()))};
  all.logits.resize(rows[0]->size() * all.voters * all.columns);
  for (Index voter = 0; voter < all.voters; ++voter) {
    const Votes own = predictors_[voter].logits(*rows[voter]);
    for (Index row = 0; row < rows[0]->size(); ++row) {
      std::copy_n(&own.logits[row * all.columns], all.columns,
                  &all.logits[(row * all.voters + voter) * all.columns]);
    }
  }
  return all;
}

std::vector<Prediction> Classifier::predict(std::span<const EncodedRows* const> rows) {
  const std::vector<float> all = ensemble_.blend.probabilities(votes(rows));
  if (!std::ranges::all_of(all, [](float value) { return std::isfinite(value); })) {
    throw Error("the model's scores are not numbers; train it again with a lower learning rate");
  }
  const std::size_t count = classes().size();
  const std::vector<float> shares = models()[0].class_shares();
  std::vector<Prediction> predictions(rows[0]->size(), {.uninformed = true, .cut = true});
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    Prediction& prediction = predictions[row];
    for (std::size_t at = 0; at < models().size(); ++at) {
      if (rows[at]->is_informed[row]) prediction.uninformed = false;
      if (!rows[at]->is_cut[row] || models()[at].featurizer->reads_past_limit()) {
        prediction.cut = false;
      }
    }
    std::vector<float>& probabilities = prediction.probabilities;
    probabilities.assign_range(prediction.uninformed ? std::span(shares)
                                                     : std::span(all).subspan(row * count, count));
    prediction.label = std::ranges::max_element(probabilities) - probabilities.begin();
  }
  return predictions;
}

Prediction Classifier::predict(std::span<const std::string_view> texts) {
  return std::move(predict_all(std::array{Texts(texts.begin(), texts.end())}).front());
}

std::vector<Prediction> Classifier::predict_all(std::span<const Texts> examples) {
  std::vector<Prediction> all;
  predict_all(examples, [&](std::span<const Prediction> batch) { all.append_range(batch); });
  return all;
}

void Classifier::predict_all(std::span<const Texts> examples,
                             const std::function<void(std::span<const Prediction>)>& on_batch) {
  if (examples.empty()) return;
  Pipeline pipeline(*this, on_batch);
  for (const Texts& texts : examples) pipeline.add(CleanTexts(by_column(texts)).example());
  pipeline.flush();
}

ReadReport Classifier::stream(const std::vector<std::string>& sources, ReadOptions options,
                              ReadPurpose purpose,
                              const std::function<void(const Example&)>& on_example,
                              const std::function<void(std::span<const Prediction>)>& on_batch) {
  Pipeline pipeline(*this, on_batch);
  options.model = schema();
  bool is_answering = false;
  options.table.on_wait = [&, then = options.table.on_wait] {
    is_answering = true;
    pipeline.flush();
    is_answering = false;
    if (then) then();
  };
  ExampleReader reader(sources, options, purpose);
  // The rows before one that cannot be read still get their answers.
  const auto next = [&] {
    try {
      return reader.next();
    } catch (const Error&) {
      if (!is_answering) pipeline.flush();
      throw;
    }
  };
  while (const Example* example = next()) {
    on_example(*example);
    pipeline.add(*example);
  }
  pipeline.flush();
  if (purpose == ReadPurpose::eval) reader.require_usable_rows();
  ReadReport report = reader.report();
  report.cut_rows = pipeline.cut_rows();
  report.rest_is_read = models()[0].featurizer->reads_past_limit();
  return report;
}

ReadReport Classifier::predict(const std::vector<std::string>& sources, const ReadOptions& options,
                               const std::function<void(const Answer&)>& use) {
  struct Row {
    std::shared_ptr<const std::string> file;
    std::int64_t line;
    std::string fault;
  };
  std::shared_ptr<const std::string> file;
  std::deque<Row> waiting;
  const auto keep = [&](const Example& example) {
    if (!file || *file != example.file) file = std::make_shared<std::string>(example.file);
    waiting.push_back({file, example.line, std::string(example.fault)});
  };
  const auto give = [&](std::span<const Prediction> batch) {
    Answer answer;
    for (const Prediction& prediction : batch) {
      static_cast<Prediction&>(answer) = prediction;
      answer.file = *waiting.front().file;
      answer.line = waiting.front().line;
      answer.fault = waiting.front().fault;
      use(answer);
      waiting.pop_front();
    }
  };
  return stream(sources, options, ReadPurpose::predict, keep, give);
}

Evaluation Classifier::evaluate(const std::vector<std::string>& sources,
                                const ReadOptions& options) {
  Evaluation evaluation = empty_evaluation(models()[0]);
  std::deque<std::pair<std::int32_t, Passage>> waiting;
  const auto keep = [&](const Example& example) {
    waiting.emplace_back(example.label, passage_of(example));
  };
  const auto score = [&](std::span<const Prediction> batch) {
    for (const Prediction& prediction : batch) {
      evaluation.add(prediction, waiting.front().first, &waiting.front().second);
      waiting.pop_front();
    }
  };
  evaluation.report = stream(sources, options, ReadPurpose::eval, keep, score);
  return evaluation;
}

Evaluation Classifier::evaluate(std::span<const EncodedRows* const> rows) {
  Evaluation evaluation = empty_evaluation(models()[0]);
  const std::vector<Prediction> predictions = predict(rows);
  const EncodedRows& first = *rows[0];
  for (Index row = 0; row < first.size(); ++row) {
    const Passage passage = first.passages.empty() ? Passage{} : first.passages[row];
    evaluation.add(predictions[row], first.labels[row],
                   first.passages.empty() ? nullptr : &passage);
  }
  return evaluation;
}

}  // namespace gatework
