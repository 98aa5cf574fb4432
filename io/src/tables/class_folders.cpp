// Train/Fake and fake/politics have one shape, so only the names can tell which level is the class.
#include "tables/class_folders.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <vector>

#include <fmt/format.h>
#include <re2/re2.h>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

using Tree = std::map<std::string, std::set<std::string>>;  // each top folder's subfolders

bool names_training_part(const std::string& name) {
  static const RE2 pattern("(?i)(.*[^a-z])?train(ing)?([^a-z].*|set|data)?");
  return RE2::FullMatch(name, pattern);
}

bool names_held_out_part(const std::string& name) {
  static const RE2 pattern(
      "(?i)(.*[^a-z])?(test(ing)?|val(id|idation)?|dev|eval)([^a-z].*|set|data)?");
  return RE2::FullMatch(name, pattern);
}

bool names_class(const std::string& name) {
  static const RE2 pattern(
      "(?i)(fake|real|true|false|legit|(non-?)?rumou?rs?|satire|spam|ham|pos(itive)?|neg(ative)?|"
      "0|1)([ _-]?news)?");
  return RE2::FullMatch(name, pattern);
}

bool names_date(const std::string& name) {
  static const RE2 pattern(R"(\d{4}[\d_-]*)");
  return RE2::FullMatch(name, pattern);
}

// Whether the subfolders repeat from one top folder to the next, or there is just one top folder.
bool has_classes_below(const Tree& tree) {
  std::map<std::string, std::size_t> repeats;
  for (const auto& [top, subfolders] : tree) {
    if (names_class(top)) return false;
    for (const std::string& name : subfolders) {
      if (!names_date(name)) ++repeats[name];
    }
  }
  const auto is_class = [&](const auto& entry) {
    return entry.second == tree.size() || names_class(entry.first);
  };
  return std::ranges::count_if(repeats, is_class) > 1;
}

std::string labelled(const std::string& folder, const std::vector<std::string>& names) {
  std::vector<std::string> arguments;
  for (const std::string& name : names | std::views::take(4)) {
    arguments.push_back(fmt::format("{1}={0}/{1}", folder, printable(name)));
  }
  return fmt::format("{}{}", fmt::join(arguments, " "), names.size() > 4 ? " ..." : "");
}

}  // namespace

std::string doubt_class_folders(const std::string& root,
                                std::span<const std::filesystem::path> files) {
  Tree tree;
  for (const std::filesystem::path& file : files) {
    const auto depth = std::distance(file.begin(), file.end());
    if (depth > 1) tree[*file.begin()];
    if (depth > 2) tree[*file.begin()].insert(*std::next(file.begin()));
  }
  const auto tops = std::views::keys(tree) | std::ranges::to<std::vector>();
  const auto training = std::ranges::find_if(tops, names_training_part);
  const auto held_out = std::ranges::find_if(tops, names_held_out_part);
  const bool is_split = training != tops.end() && held_out != tops.end() && training != held_out;
  if (!is_split && !has_classes_below(tree)) return {};

  const auto path_of = [&](const std::string& top) { return root + "/" + printable(top); };
  const std::string& first = is_split ? *training : tops.front();
  std::string call = setting::train.with(path_of(first));
  if (is_split) call += " " + setting::test.with(path_of(*held_out));
  const std::vector<std::string> below(tree[first].begin(), tree[first].end());
  return fmt::format(
      "{}, so {} may not be classes; name the folders that hold the classes, as in `{}`, "
      "or, if these are the classes, label them, as in `{}`",
      below.empty() ? "the subfolders are named like the parts of a split"
                    : fmt::format("the folders {} are one level further down", excerpts(below)),
      excerpts(tops), call, labelled(root, tops));
}

}  // namespace gatework
