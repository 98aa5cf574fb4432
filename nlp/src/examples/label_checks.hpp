// Looks over all the labels that were read, for signs that they are not what the user meant.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "examples/labels.hpp"

namespace gatework {

// Throws if nearly every row has a label of its own.
void refuse_distinct_labels(const LabelSet& labels, std::string_view sources);

// Warnings: of labels that look alike, of -1 beside 0 and 1, and of labels to drop that no row has.
std::vector<std::string> doubt_labels(const LabelSet& labels);

}  // namespace gatework
