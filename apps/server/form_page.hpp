// The page that people see: a form, and above it any verdict.
#pragma once

#include "gatework/nlp/explanation.hpp"
#include "report/page.hpp"

namespace gatework::server {

// `texts` has one for each column, or none. A verdict that has no words shows none.
report::Page form_page(const Classifier& classifier, const Texts& texts = {},
                       const Explanation* verdict = nullptr, const std::string& problem = "");

}  // namespace gatework::server
