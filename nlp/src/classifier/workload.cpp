#include "gatework/nlp/workload.hpp"

#include <algorithm>
#include <filesystem>

#include "examples/source.hpp"
#include "gatework/core/operations.hpp"
#include "gatework/core/safetensors.hpp"
#include "gatework/kernels/devices.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

namespace fs = std::filesystem;

constexpr double bytes_a_token = 5;
constexpr double encoder_operations = 2e7;  // for each token, in one as small as MiniLM

// What cannot be read counts for nothing here. Its reader will say what is wrong.
double bytes_at(const std::string& path) {
  std::error_code unreadable;
  if (path == "-" || fs::is_other(path, unreadable)) return endless_bytes;
  const auto size_of = [](const fs::path& file) {
    std::error_code not_a_file;
    const std::uintmax_t size = fs::file_size(file, not_a_file);
    return not_a_file ? 0 : static_cast<double>(size);
  };
  double bytes = size_of(path);
  for (fs::recursive_directory_iterator entry(path, unreadable); !unreadable && entry != end(entry);
       entry.increment(unreadable)) {
    bytes += size_of(entry->path());
  }
  return bytes;
}

double layer_operations(const Recipe& recipe) {
  if (recipe.find<EmbeddingRules>() == nullptr) return 0;
  const auto backend = make_backend({.threads = 1});
  return operations_per_position(*build_network(recipe, {{.vocabulary = 1}}, *backend));
}

// A frozen encoder reads each text once, however many passes the layers make.
double operations_of(const Recipe& recipe, double passes, double bytes) {
  const double each = (recipe.find<EncoderRules>() != nullptr ? encoder_operations : 0) +
                      passes * layer_operations(recipe);
  return each * bytes / bytes_a_token;
}

}  // namespace

double bytes_in(std::span<const std::string> sources) {
  double bytes = 0;
  for (const std::string& source : sources) bytes += bytes_at(path_of_source(source));
  return bytes;
}

double training_operations(const Recipe& recipe, double bytes) {
  return operations_of(recipe, likely_passes(recipe.training), bytes);
}

// Each model in the file has a recipe, and a tensor of vote weights under the same prefix.
double prediction_operations(const std::string& model_path, double bytes) try {
  constexpr std::string_view sign = "vote_weights";
  const SafetensorsFile file(model_path);
  double operations = 0;
  for (const std::string& name : file.names()) {
    if (!name.ends_with(sign)) continue;
    const SafetensorsFile model = file.part(name.substr(0, name.size() - sign.size()));
    operations += operations_of(parse_recipe(model.metadata("recipe"), model_path), 1, bytes);
  }
  return operations;
} catch (const Error&) {
  return 0;  // loading it will say what is wrong
}

}  // namespace gatework
