// A tokenizer's forms without regard to case.
#pragma once

#include <vector>

#include "gatework/io/unicode.hpp"
#include "gatework/nlp/vocabulary.hpp"

namespace gatework {

struct WordList {
  explicit WordList(const Vocabulary& forms) {
    for (std::int32_t form = 0; form < forms.size(); ++form) {
      of_form.push_back(words.add(unicode::lower(forms.word(form))));
    }
  }

  Vocabulary words;
  std::vector<std::int32_t> of_form;
};

}  // namespace gatework
