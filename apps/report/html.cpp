#include "report/html.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <kainjow/mustache.hpp>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework::report {
namespace {

namespace mustache = kainjow::mustache;

constexpr std::pair<std::string_view, std::string_view> assets[] = {
#include "assets.inc"
};

}  // namespace

struct TemplateData {
  static mustache::data of(const Fields& fields) {
    mustache::data data;
    for (const auto& [name, value] : fields.strings_) data.set(name, value);
    for (const auto& [name, value] : fields.flags_) data.set(name, value);
    std::unordered_map<std::string, mustache::list> lists;
    for (std::size_t at = 0; at < fields.entries_.size(); ++at) {
      lists[fields.list_names_[at]].push_back(of(fields.entries_[at]));
    }
    for (const auto& [name, list] : lists) data.set(name, list);
    return data;
  }
};

Fields& Fields::text(std::string name, std::string_view value) {
  std::string one_line(value);
  std::ranges::replace(one_line, '\n', ' ');
  return verbatim(std::move(name), printable(one_line));
}

Fields& Fields::verbatim(std::string name, std::string_view value) {
  strings_.emplace_back(std::move(name), mustache::html_escape(std::string(value)));
  return *this;
}

Fields& Fields::number(std::string name, double value) {
  return text(std::move(name), fmt::format("{:.4g}", value));
}

Fields& Fields::flag(std::string name, bool value) {
  flags_.emplace_back(std::move(name), value);
  return *this;
}

Fields& Fields::html(std::string name, const Html& value) {
  strings_.emplace_back(std::move(name), value.markup());
  return *this;
}

Fields& Fields::item(std::string name, Fields entry) {
  list_names_.push_back(std::move(name));
  entries_.push_back(std::move(entry));
  return *this;
}

Html render(std::string_view asset, const Fields& fields) {
  mustache::data data = TemplateData::of(fields);
  std::string source;
  for (const auto& [name, contents] : assets) {
    if (name == asset) source = contents;
    data.set(fmt::format("{}_file", name),
             mustache::partial([text = contents] { return std::string(text); }));
  }
  mustache::mustache pattern(source);
  pattern.set_custom_escape([](const std::string& already_escaped) { return already_escaped; });
  Html html;
  html.markup_ = pattern.render(data);
  if (source.empty() || !pattern.is_valid()) {
    throw Error(
        fmt::format("the template {} is missing or wrong: {}", asset, pattern.error_message()));
  }
  return html;
}

}  // namespace gatework::report
