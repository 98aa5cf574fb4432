// A setting with a name and a range. It is declared once, and from that it is read and written in
// recipes and in network files.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace gatework {

struct Key {
  using Texts = std::vector<std::string>;
  // The first stands for anything in a file that is none of the others.
  using Value = std::variant<std::monostate, bool, std::int64_t, float, double, std::string, Texts>;

  // An enumeration, which is written as one of its names.
  struct Choice {
    template <class Enum>
    Choice(Enum& value, std::span<const std::string_view> all)
        : names(all),
          get([&value] { return static_cast<int>(value); }),
          set([&value](int number) { value = static_cast<Enum>(number); }) {}

    std::span<const std::string_view> names;
    std::function<int()> get;
    std::function<void(int)> set;
  };

  std::string_view name;
  std::variant<bool*, int*, std::uint32_t*, float*, double*, std::string*, Texts*, Choice> target;
  // For numbers.
  double lowest = 0;
  double highest = 0;
  bool required = false;

  [[nodiscard]] Value get() const;
  // Throws, saying what the key takes, unless the value suits it. A list keeps its earlier entries.
  void set(const Value& value) const;
};

// For a width or a count of units, which has no default.
inline Key size_key(std::string_view name, int& value) {
  return {name, &value, 1, 1'000'000, true};
}

}  // namespace gatework
