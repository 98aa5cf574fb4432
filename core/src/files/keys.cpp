#include "gatework/core/keys.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

template <class T>
Key::Value value_at(const T* target) {
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) return std::int64_t{*target};
  return *target;
}

Key::Value value_at(const Key::Choice& choice) { return std::string(choice.names[choice.get()]); }

template <class T>
const T& require(const Key& key, const Key::Value& value, std::string_view wanted) {
  if (const T* found = std::get_if<T>(&value)) return *found;
  throw Error(fmt::format("{} must be {}", key.name, wanted));
}

void assign(const Key& key, const Key::Value& value, bool* target) {
  *target = require<bool>(key, value, "true or false");
}

void assign(const Key& key, const Key::Value& value, std::string* target) {
  *target = require<std::string>(key, value, "text in quotes");
}

void assign(const Key& key, const Key::Value& value, Key::Texts* target) {
  if (const auto* texts = std::get_if<Key::Texts>(&value)) return target->append_range(*texts);
  target->push_back(require<std::string>(key, value, "text in quotes"));
}

void assign(const Key& key, const Key::Value& value, const Key::Choice& choice) {
  const auto* name = std::get_if<std::string>(&value);
  const auto found = std::ranges::find(choice.names, name == nullptr ? "" : *name);
  if (found == choice.names.end()) {
    throw Error(fmt::format("{} must be one of {}", key.name, fmt::join(choice.names, ", ")));
  }
  choice.set(found - choice.names.begin());
}

template <class Number>
void assign(const Key& key, const Key::Value& value, Number* target) {
  constexpr bool is_whole = std::is_integral_v<Number>;
  double number = NAN;
  if (const auto* whole = std::get_if<std::int64_t>(&value)) number = *whole;
  if (const auto* real = std::get_if<double>(&value); real && !is_whole) number = *real;
  const bool is_in_range = number >= key.lowest && number <= key.highest;
  if (!is_in_range) {
    throw Error(fmt::format("{} must be a {}number from {} to {}", key.name,
                            is_whole ? "whole " : "", key.lowest, key.highest));
  }
  *target = static_cast<Number>(number);
}

}  // namespace

Key::Value Key::get() const {
  return std::visit([](const auto& any) { return value_at(any); }, target);
}

void Key::set(const Value& value) const {
  std::visit([&](const auto& any) { assign(*this, value, any); }, target);
}

}  // namespace gatework
