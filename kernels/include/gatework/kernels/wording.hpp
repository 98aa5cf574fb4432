// How a message names a setting: as a field in C++, a flag on the command line, or an argument in
// Python. The name is chosen as the message is made, so no text is ever rewritten.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace gatework {

struct Setting {
  std::string_view field;  // its name in C++

  // In the wording that is in use. Both are empty if that has no such setting.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string with(std::string_view value) const;
};

// An interface's own names, for those of the settings that it has.
struct Wording {
  std::span<const std::pair<Setting, std::string_view>> names;
  std::string_view before_value;
};

// For the whole process, so call it before any other thread starts. Null, the default, is C++'s.
void use_wording(const Wording* wording);
const Wording* wording_in_use();

// `pattern` with a name in place of each {}. It is empty if any name is, since nobody could follow
// such advice.
std::string advice(std::string_view pattern, std::initializer_list<std::string> names);

namespace setting {

constexpr Setting cpu_device = {"Device::cpu"};
constexpr Setting resume = {"Checkpointing::resume"};

constexpr Setting delimiter = {"TableOptions::delimiter"};
constexpr Setting encoding = {"TableOptions::encoding"};
constexpr Setting default_encoding = {"leave it empty"};
constexpr Setting escape = {"TableOptions::escape = true"};
constexpr Setting lines = {"TableOptions::lines = true"};
constexpr Setting no_header = {"TableOptions::header = false"};
constexpr Setting no_quoting = {"TableOptions::quoting = false"};

constexpr Setting text = {"ReadOptions::text"};
constexpr Setting label = {"ReadOptions::label"};
constexpr Setting label_map = {"ReadOptions::label_map"};
constexpr Setting drop_labels = {"ReadOptions::drop_labels"};
constexpr Setting skip_bad_rows = {"ReadOptions::skip_bad_rows = true"};
constexpr Setting split_by = {"ReadOptions::split_by"};

constexpr Setting train = {"DataSources::train"};
constexpr Setting test = {"DataSources::test"};
constexpr Setting valid_fraction = {"DataSources::valid_fraction"};
constexpr Setting test_fraction = {"DataSources::test_fraction"};
constexpr Setting vectors = {"DataSources::vectors"};

constexpr Setting target = {"forecast.target"};
constexpr Setting horizon = {"forecast.horizon"};
constexpr Setting window = {"forecast.window"};
constexpr Setting time = {"the recipe's time"};
constexpr Setting group = {"the recipe's group"};
constexpr Setting features = {"the recipe's features"};

constexpr Setting any_recipe_change = {"change_recipe()"};
constexpr Setting recipe_change = {"the change"};  // which the message goes on to quote
constexpr Setting strip = {"TextRules::strip"};
constexpr Setting drop_words = {"TextRules::drop_words"};
constexpr Setting encoder = {"EncoderRules::name"};
constexpr Setting first_token_output = {"EncoderOutput::first"};
constexpr Setting moved_encoder = {"LoadOptions::encoder"};
constexpr Setting explain = {"explain()"};
constexpr Setting whole_confusion = {"Evaluation::confusion()"};

}  // namespace setting
}  // namespace gatework
