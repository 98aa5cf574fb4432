// A text classifier, which is saved as one file.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/nlp/predictor.hpp"

namespace gatework {

// One example: a text for each of the model's columns, such as a title and a body; or the body
// alone.
using Texts = std::vector<std::string_view>;

// The prediction for a row of a file. The views are valid during the call that is given it.
struct Answer : Prediction {
  std::string_view file;
  std::int64_t line = 0;
  std::string_view fault;  // why the row was skipped; the prediction is then that of an empty text
};

struct TrainingResult : Learning {
  Evaluation test;  // which may be of no rows
  // Those of `test`; or without such rows, those of the scorecard.
  std::vector<std::string> warnings;
  bool was_finished = false;  // by an earlier run, so that there was nothing to resume
};

// An Ensemble, with one thread's working memory. The Backend must outlive it.
class Classifier {
 public:
  // Each thread makes its own from the same ensemble, whose weights they then share. Their Backends
  // must be of the same kind as the ensemble's own.
  Classifier(Ensemble ensemble, Backend& backend);
  // Ready for `train`.
  static Classifier create(const TrainingData& data, Backend& backend) {
    return {{{Model::create(data, backend)}}, backend};
  }
  static Classifier load(const std::string& path, Backend& backend,
                         const LoadOptions& options = {}) {
    return {Ensemble::load(path, backend, options), backend};
  }
  // A weighted sum of trained classifiers' logits, fitted on the validation rows. Each has its
  // data, and all of those are one split of the same sources.
  static Classifier blend(std::span<const Classifier* const> parts,
                          std::span<const TrainingData* const> data);

  // Throws if `save` would: the path cannot be written, or holds something that is not a model.
  static void check_destination(const std::string& path) { check_model_destination(path); }
  // A failure leaves what was at `path` as it was.
  void save(const std::string& path) const;
  [[nodiscard]] Index file_size() const { return ensemble_.contents().size(); }

  // Throws unless the data has this classifier's own features and classes, as that from
  // `encode_for` does. Other classifiers from the same ensemble keep their weights.
  TrainingResult train(const TrainingData& data, const TrainingOptions& options = {});
  // For long runs, as `train_into_file` describes. It becomes any finished model that is kept.
  TrainingResult train_and_save(const TrainingData& data, const std::string& path,
                                TrainingOptions options = {}, const PathLock* lock = nullptr);
  static std::string checkpoint_of(const std::string& path) { return checkpoint_path(path); }

  Prediction predict(std::span<const std::string_view> texts);
  std::vector<Prediction> predict_all(std::span<const Texts> examples);
  // The same, a batch at a time.
  void predict_all(std::span<const Texts> examples,
                   const std::function<void(std::span<const Prediction>)>& on_batch);
  // Calls `use` for each row of the sources in order, blank and skipped ones too, and before it
  // waits for a pipe, for all that it has read. Memory does not grow with their size.
  ReadReport predict(const std::vector<std::string>& sources, const ReadOptions& options,
                     const std::function<void(const Answer&)>& use);
  Evaluation evaluate(const std::vector<std::string>& sources, const ReadOptions& options);
  // Of the same rows for each model.
  Evaluation evaluate(std::span<const EncodedRows* const> rows);
  Evaluation evaluate(const EncodedRows& rows) { return evaluate(std::array{&rows}); }
  // Evaluates on the test rows of each model's data, and keeps the score for the file. `train` and
  // `blend` do this themselves.
  Evaluation fill_scorecard(std::span<const TrainingData* const> data);

  // A text for each column, from a lone body or from one for each already. Throws for any other
  // count.
  [[nodiscard]] Texts by_column(std::span<const std::string_view> texts) const;
  // The same for a file's row, which may have any number of texts. Those past the last column are
  // joined to it, in `storage`.
  [[nodiscard]] Texts by_column(const Example& example, std::string& storage) const;
  // Of the column of this name, in any case. Throws if the model reads no such column.
  [[nodiscard]] std::size_t column_named(std::string_view name) const;
  // For each of its columns, the place among a table's of the one with its name, or else -1.
  [[nodiscard]] std::vector<Index> find_columns(const Texts& names) const;

  [[nodiscard]] const Ensemble& ensemble() const { return ensemble_; }
  [[nodiscard]] Backend& backend() const { return *backend_; }
  // The recipe's, or "blend".
  [[nodiscard]] std::string name() const;
  [[nodiscard]] const DataSchema& schema() const { return models()[0].schema; }
  [[nodiscard]] const std::vector<std::string>& classes() const { return schema().classes; }
  // Class k's label as a number or a truth value, if the labels were such.
  [[nodiscard]] LabelValue label(std::size_t k) const { return models()[0].label(k); }
  [[nodiscard]] const std::vector<std::int64_t>& class_rows() const {
    return models()[0].class_rows;
  }
  [[nodiscard]] const std::optional<Scorecard>& scorecard() const { return ensemble_.scorecard; }
  [[nodiscard]] std::span<const Model> models() const { return ensemble_.models; }
  // One for each model.
  [[nodiscard]] std::span<Predictor> predictors() { return predictors_; }
  [[nodiscard]] const std::vector<float>& blend_weights() const {
    return ensemble_.blend.weights();
  }
  // The first that is a network with a recurrent layer, or null.
  [[nodiscard]] const Model* recurrent_model() const;
  // The narrowest that any of its models predicts in.
  [[nodiscard]] Precision precision() const;
  [[nodiscard]] bool can_explain() const;

 private:
  class Pipeline;

  TrainingResult conclude(Learning learning, const TrainingData& data);
  Votes votes(std::span<const EncodedRows* const> rows);
  std::vector<Prediction> predict(std::span<const EncodedRows* const> rows);
  ReadReport stream(const std::vector<std::string>& sources, ReadOptions options,
                    ReadPurpose purpose, const std::function<void(const Example&)>& on_example,
                    const std::function<void(std::span<const Prediction>)>& on_batch);

  Ensemble ensemble_;
  Backend* backend_;
  std::vector<Predictor> predictors_;
};

// An example's texts as a file's reader would give them: trimmed, and in NFC. Throws unless they
// are valid UTF-8.
class CleanTexts {
 public:
  explicit CleanTexts(const Texts& texts);
  CleanTexts(const CleanTexts&) = delete;
  CleanTexts& operator=(const CleanTexts&) = delete;

  [[nodiscard]] Example example() const { return {.texts = texts_}; }

 private:
  std::vector<std::string> composed_;
  Texts texts_;
};

}  // namespace gatework
