// How much arithmetic a job would give a GPU, told from its recipe and the size of its files before
// any is read. It is for DeviceChoice, and is right to within a factor of a few.
#pragma once

#include <span>
#include <string>

#include "gatework/nlp/recipe.hpp"

namespace gatework {

// For text that has no known end, such as a pipe's or a server's.
constexpr double endless_bytes = 1e15;

// Of sources that are each PATH, "-" or LABEL=PATH.
double bytes_in(std::span<const std::string> sources);

// Both count floating-point operations for that many bytes of text. They give 0 for TF-IDF and for
// layers that only look up and pool vectors.
double training_operations(const Recipe& recipe, double bytes);
double prediction_operations(const std::string& model_path, double bytes);

}  // namespace gatework
