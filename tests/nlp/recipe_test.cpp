#include "gatework/nlp/recipe.hpp"

#include <doctest/doctest.h>

#include "gatework/core/layers/lstm.hpp"
#include "gatework/kernels/devices.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace gatework::test {
namespace {

const std::string embedding = "[[layers]]\nkind = \"embedding\"\nwidth = 4\n";

Recipe changed(const std::vector<std::string>& changes) { return load_recipe("bilstm", changes); }

TEST_CASE("the bilstm recipe has its published settings") {
  const Recipe recipe = load_recipe("bilstm");
  CHECK_EQ(recipe.text.min_length, 4);
  CHECK_EQ(recipe.text.max_length, 15);
  CHECK_EQ(recipe.text.max_tokens, 4405);
  CHECK_GT(recipe.text.stop_words.size(), 100);
  CHECK_EQ(recipe.training.batch_size, 64);
  CHECK_EQ(recipe.training.epochs, 2);
  CHECK_EQ(recipe.training.adam.epsilon, 1e-7);
}

// As Keras counts them, layer by layer.
TEST_CASE("the published recipes have their numbers of parameters") {
  const auto backend = make_backend();
  const auto count = [&](const char* name, const std::vector<Input>& inputs) {
    return build_network(load_recipe(name), inputs, *backend)->parameters().count();
  };
  CHECK_EQ(count("bilstm", {Input{1000}}), 128'000 + 263'168 + 32'896 + 129);
  CHECK_EQ(count("stacked-lstm", {Input{1000}}),
           100'000 + 117'248 + 131'584 + 66'048 + 131'328 + 257);
  CHECK_EQ(count("average", {Input{2000}}), 6000 + 128 + 66);
  CHECK_EQ(count("average", {{2000}, {2000}}), 2 * (6000 + 128) + 2080 + 66);
}

TEST_CASE("layers in an impossible order are refused by name") {
  const auto backend = make_backend();
  const auto refuses = [&](const std::vector<std::string>& kinds,
                           std::initializer_list<std::string> words) {
    std::string toml = embedding;
    for (const std::string& kind : kinds) toml += "[[layers]]\nkind = \"" + kind + "\"\n";
    check_refusal([&] { build_network(parse_recipe(toml, "r"), {{5}, {5}}, *backend); }, words);
  };
  refuses({"join"}, {"join1", "one vector"});
  refuses({"mean", "join", "join"}, {"join2"});
  refuses({"mean", "join", "maximum"}, {"maximum1", "sequence"});
}

TEST_CASE("lists keep any text through writing and reading, and a change adds to them") {
  const std::vector<std::string> patterns = {R"(\("it's\))", "a\nb", "[\"x\"]"};
  const Recipe recipe = changed({"text.strip=" + patterns[0], "text.strip=" + patterns[1],
                                 "text.strip=" + patterns[2], "text.tokens=unpunctuated"});
  const Recipe copy = parse_recipe(format_recipe(recipe), "copy");
  CHECK((copy.text.strip == patterns));
  CHECK((copy.text.tokens == TokenKind::unpunctuated));
  check_refusal([] { changed({"text.tokens=words"}); }, {"tokens", "words_and_marks"});
}

TEST_CASE("a recipe with changes is written and read back with the same values") {
  const Recipe recipe = parse_recipe(
      format_recipe(changed({"lstm1.hidden=7", "lstm1.bidirectional=false", "training.beta1=0",
                             "training.learning_rate=3e-5", "training.seed=4000000000"})),
      "copy");
  const Lstm::Settings lstm = *recipe.find<Layers>()->at(1).settings<Lstm>();
  CHECK_EQ(lstm.hidden, 7);
  CHECK_FALSE(lstm.bidirectional);
  CHECK_EQ(recipe.training.adam.beta1, 0);
  CHECK_EQ(recipe.training.adam.learning_rate, 3e-5);
  CHECK_EQ(recipe.training.seed, 4'000'000'000U);
  CHECK_EQ(recipe.name, "bilstm");
}

TEST_CASE("a recipe file's stop words are found beside it, and its folder is not kept") {
  ScratchFolder folder;
  folder.write("mine/stop.txt", "alpha\nbeta\n");
  const Recipe recipe = load_recipe(folder.write(
      "mine/small.toml", "\xEF\xBB\xBF[text]\r\nstop_words = \"stop.txt\"\r\n" + embedding));
  CHECK((recipe.text.stop_words == std::vector<std::string>{"alpha", "beta"}));
  CHECK_EQ(recipe.stop_list, "stop.txt");
  CHECK_EQ(recipe.name, "small");
}

TEST_CASE("a mistake in a recipe is refused with its line and the choices") {
  const auto refuses = [](const std::string& toml, std::initializer_list<std::string> words) {
    check_refusal([&] { parse_recipe(toml, "r.toml"); }, words);
  };
  refuses(embedding + "wide = 3\n", {"r.toml:4", "embedding1", "'wide'", "width"});
  refuses(embedding + "[trainig]\n", {"r.toml:4", "'trainig'", "learner, training"});
  refuses(embedding + "[training]\nepochs = 1.5\n", {"r.toml:5", "epochs", "whole number"});
  refuses(embedding + "[training]\nlearning_rate = nan\n", {"r.toml:5", "learning_rate"});
  refuses(embedding + "[text]\nlowercase = 1\n", {"r.toml:5", "true or false"});
  refuses(embedding + "[[layers]]\nkind = \"convolution\"\n",
          {"r.toml:4", "'convolution'", "lstm"});
  refuses(embedding + "[[layers]]\nkind = \"lstm\"\n", {"r.toml:4", "lstm1", "hidden"});
  refuses("text = 3\n" + embedding, {"r.toml:1", "[table]"});
  refuses("layers = [1]", {"r.toml:1", "kind"});
  refuses("[text\n", {"r.toml:1", "not TOML"});
  refuses("", {"r.toml", "[[layers]]"});
}

TEST_CASE("a key of [training] needs no prefix") {
  CHECK_EQ(changed({"learning_rate=0.25"}).training.adam.learning_rate, 0.25);
}

TEST_CASE("a recipe's file is read whatever its name, unless a built-in one has that name") {
  ScratchFolder folder;
  for (const char* name : {"R.TOML", "recipe.txt", "bilstm"}) {
    CHECK(load_recipe(folder.write(name, built_in_recipe("tfidf-pa").toml)).find<TfidfRules>() !=
          nullptr);
  }
  check_refusal([] { load_recipe("MISSING.TOML"); }, {"MISSING.TOML", "No such file"});
}

TEST_CASE("a mistake in a change or a recipe's name is refused with the choices") {
  check_refusal([] { changed({"hidden=3"}); }, {"write lstm1.hidden"});
  check_refusal([] { changed({"lstm.hidden=3"}); }, {"write lstm1.hidden"});
  check_refusal([] { changed({"lr=3"}); }, {"'lr'", "learning_rate"});
  check_refusal([] { changed({"convolution.size=3"}); }, {"SECTION.KEY", "lstm1, "});
  check_refusal([] { changed({"epochs"}); }, {"KEY=VALUE"});
  check_refusal([] { changed({"lstm1.size=3"}); }, {"'size'", "hidden"});
  check_refusal([] { changed({"lstm1.hidden=0"}); }, {"hidden", "from 1"});
  check_refusal([] { changed({"lstm1.hidden=many"}); }, {"'many'", "number"});
  check_refusal([] { load_recipe("lstm"); }, {"'lstm'", "bilstm", ".toml"});
}

}  // namespace
}  // namespace gatework::test
