// From files to a dictionary and encoded rows.
#include "gatework/nlp/training_data.hpp"

#include <array>

#include <doctest/doctest.h>

#include "gatework/kernels/devices.hpp"
#include "gatework/nlp/classifier.hpp"
#include "io/tables.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace gatework::test {
namespace {

using TokenIds = LargeVector<std::int32_t>;

struct Reader {
  TrainingData read(const char* recipe, const std::string& rows, const Strings& changes = {},
                    const std::string& test_rows = "") {
    sources.train = {folder.write("train.csv", "text,label\n" + rows)};
    if (!test_rows.empty()) sources.test = {folder.write("test.csv", "text,label\n" + test_rows)};
    return read_training_data(sources, load_recipe(recipe, changes));
  }

  ScratchFolder folder;
  DataSources sources = {.valid_fraction = 0, .test_fraction = 0};
};

Strings entries_of(const TrainingData& data) {
  return data.model.dictionary().vocabularies.at(0).words();
}

TEST_CASE_FIXTURE(Reader, "the vocabulary is of training rows up to the cut, most frequent first") {
  const TrainingData data = read("bilstm", "zinc yarn their zinc late,real\nxray,fake\n",
                                 {"text.max_tokens=3"}, "held yarn held zinc,fake\n");
  CHECK(entries_of(data) == Strings{"zinc", "xray", "yarn"});
  CHECK(data.test.inputs.at(0).rows.tokens == TokenIds{2});  // unknown words count toward the limit
  CHECK(data.reports.at(0).cut_rows == 1);
  CHECK(data.reports.at(1).cut_rows == 1);
}

TEST_CASE_FIXTURE(Reader, "a capped vocabulary sends other words to the unknown token") {
  const TrainingData data =
      read("average", "zinc yarn zinc,real\nxray,fake\n", {"vocabulary.max_words=2"});
  CHECK(entries_of(data) == Strings{"unknown word", "zinc"});
  CHECK(data.train.inputs.at(0).rows.tokens == TokenIds{1, 0, 1, 0});
  CHECK(data.train.is_informed == std::vector{true, false});
}

TEST_CASE_FIXTURE(Reader, "an unseen word still has its shape, its beginning and its ending") {
  const TrainingData data = read("default", "Élan élan,real\nÉlite2 Sedan Human,fake\nUlan,fake\n",
                                 {}, "Élastoplan ÉLAN,fake\n");
  const EncodedRows::Input& input = data.test.inputs.at(0);
  const auto pieces_at = [&](int position) {
    Strings pieces;
    for (const auto id : input.lexicon->pieces(input.rows.tokens.at(position)))
      pieces.push_back(entries_of(data).at(id));
    return pieces;
  };
  CHECK(pieces_at(0) == Strings{"unknown word", "first éla", "last lan", "shape Xxxxx"});
  CHECK(pieces_at(1) == Strings{"élan", "first éla", "last lan"});
}

TEST_CASE_FIXTURE(Reader, "n-grams read past the token limit, and weigh rare ones more") {
  const TrainingData data =
      read("default", "a b,real\na c,fake\na c,fake\n",
           {"text.max_tokens=1", "ngrams.characters=0"}, "z b z c z c,fake\n");
  // Of the test row's n-grams, training had only b, in one row of three, and c, in two.
  const double b = 1 + std::log(4 / 2.0);
  const double c = (1 + std::log(2.0)) * (1 + std::log(4 / 3.0));
  const double length =
      std::sqrt(2 * (b * b + c * c));  // each is there as spelled and in lower case
  CHECK_LT(largest_error(data.test.inputs.at(1).weights,
                         std::array{b / length, b / length, c / length, c / length}),
           1e-6);
}

TEST_CASE_FIXTURE(Reader, "class weights are balanced, or given by name") {
  const auto weights = [&](const std::string& setting) {
    return read("average", "x1,a\nx2,a\nx3,a\nx4,b\n", {"training.class_weights=" + setting})
        .model.recipe.training.class_weights;
  };
  CHECK(weights("none").empty());
  CHECK_LT(largest_error(weights("balanced"), std::array{4 / 6.0, 2.0}), 1e-6);
  CHECK(weights("B=2.5") == std::vector{1.0F, 2.5F});
  for (const char* wrong : {"c=2", "a=0", "a=2x", "even"}) {
    check_refusal([&] { weights(wrong); }, {"class_weights", wrong, "'a', 'b'"});
  }
}

TEST_CASE_FIXTURE(Reader, "vectors fill the embedding, and a word without one is zero") {
  sources.vectors =
      folder.write("v.txt", "the 9 9\nZinc 7 7\nkite 1 2\nzinc 3 4\nYarn 5 6\nlate 8 8\n");
  const TrainingData data =
      read("stacked-lstm", "zinc yarn zinc,real\nxray,fake\n", {"vocabulary.vector_words=3"});
  CHECK(entries_of(data) == Strings{"unknown word", "zinc", "xray", "yarn", "kite"});
  REQUIRE(data.pretrained.has_value());
  CHECK(data.pretrained->covered_words == 2);
  CHECK(data.pretrained->training_words == 3);
  const auto backend = make_backend();
  Classifier classifier = Classifier::create(data, *backend);
  classifier.train(data);
  CHECK(classifier.models()[0].scorer->network()->parameters().begin()->values().download() ==
        std::vector<float>{0, 0, 3, 4, 0, 0, 5, 6, 1, 2});
  check_refusal([&] { read("stacked-lstm", "uno,real\ndos,fake\n"); },
                {"v.txt", "none of its 6 words"});
}

TEST_CASE_FIXTURE(Reader, "without vectors, a frozen embedding is trained, and that is said") {
  TrainingData data = read("stacked-lstm", "zinc,real\nxray,fake\n");
  CHECK(data.model.recipe.embedding()->trainable);
  check_mentions(data.reports.at(0).warnings.at(0), {"DataSources::vectors", "its own"});
}

TEST_CASE_FIXTURE(Reader, "groups that leave nothing to hold out are refused") {
  std::string rows;
  for (int row = 0; row < 40; ++row)
    rows += "word " + std::to_string(row) + (row % 2 == 0 ? ",a\n" : ",b\n");
  sources = {.options = {.split_by = "label"}};
  check_refusal([&] { read("default", rows); }, {"ReadOptions::split_by = 'label'", "too few"});
  sources.options.split_by = "outlet";
  check_refusal([&] { read("default", rows); }, {"'outlet'", "ReadOptions::split_by", "'text'"});
}

}  // namespace
}  // namespace gatework::test
