#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

const Wording* chosen_wording = nullptr;

}  // namespace

void use_wording(const Wording* wording) { chosen_wording = wording; }
const Wording* wording_in_use() { return chosen_wording; }

std::string Setting::name() const {
  if (chosen_wording == nullptr) return std::string(field);
  for (const auto& [known, own_name] : chosen_wording->names) {
    if (known.field == field) return std::string(own_name);
  }
  return {};
}

std::string Setting::with(std::string_view value) const {
  std::string words = name();
  if (!words.empty())
    words.append(chosen_wording ? chosen_wording->before_value : " = ").append(value);
  return words;
}

std::string advice(std::string_view pattern, std::initializer_list<std::string> names) {
  std::string words;
  for (const std::string& name : names) {
    if (name.empty()) return {};
    const std::size_t gap = pattern.find("{}");
    words.append(pattern.substr(0, gap)).append(name);
    pattern.remove_prefix(gap + 2);
  }
  return words.append(pattern);
}

}  // namespace gatework
