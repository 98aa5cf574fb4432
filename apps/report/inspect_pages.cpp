// The two pages of `inspect`.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "gatework/io/printable.hpp"
#include "report/charts.hpp"
#include "report/json.hpp"
#include "report/pages.hpp"
#include "report/sentences.hpp"
#include "report/tables.hpp"
#include "report/text_table.hpp"

namespace gatework::report {
namespace {

// Two letters for each value, from ? to ~: its asinh, at 4,095 levels between -limit and limit.
Json pack(const std::vector<float>& values) {
  float largest = 1e-6F;
  for (const float value : values) largest = std::max(largest, std::abs(value));
  const float limit = std::asinh(largest);
  std::string letters;
  letters.reserve(2 * values.size());
  for (const float value : values) {
    const long step = std::lround((std::asinh(value) / limit + 1) * 2047);
    letters.append({static_cast<char>('?' + step / 64), static_cast<char>('?' + step % 64)});
  }
  return {{"limit", limit}, {"letters", std::move(letters)}};
}

Json data_for_script(const Inspection& inspection, std::span<const LayerSurvey> surveys) {
  Json json = {{"tokens", Json::array()}, {"separator", inspection.is_of_characters ? "" : " "}};
  for (const std::string& token : inspection.tokens) {
    json["tokens"].push_back(inspection.is_of_characters && token == "\n" ? "↵" : printable(token));
  }
  for (std::size_t at = 0; at < surveys.size(); ++at) {
    const LstmRecord& record = inspection.layers[at];
    if (record.positions() == 0) continue;
    Json layer = {{"name", fmt::format("{} {}", record.name, record.direction())},
                  {"first", inspection.first_tokens[record.input]},
                  {"steps", record.positions()},
                  {"hidden", record.hidden},
                  {"effect", record.effect},
                  {"gradient", record.gradient}};
    for (const UnitStatistics& unit : surveys[at].units)
      layer["memory"].push_back(unit.memory_length());
    for (std::size_t k = 0; k < record.values.size(); ++k) {
      const auto [name, meaning, is_share] = quantities_of(record.cell)[k];
      layer["values"][name] = pack(record.values[k]);
      layer["values"][name].update({{"meaning", meaning}, {"is_share", is_share}});
    }
    json["layers"].push_back(std::move(layer));
  }
  return json;
}

Html gradient_plot(const Inspection& inspection) {
  Plot plot = {.x = {"token", Axis::Scale::whole}, .y = {"norm", Axis::Scale::logarithmic}};
  for (const LstmRecord& record : inspection.layers) {
    Series& series =
        plot.series.emplace_back(Series{fmt::format("{} {}", record.name, record.direction())});
    for (Index at = 0; at < record.positions(); ++at) {
      if (record.gradient[at] == 0) continue;  // it has no place on this scale
      series.points.emplace_back(inspection.first_tokens[record.input] + at + 1,
                                 record.gradient[at]);
    }
  }
  return draw(plot);
}

Html course_plot(const Inspection& inspection) {
  return draw({.x = {"tokens read", Axis::Scale::whole, {0}},
               .y = {"probability", Axis::Scale::percent, {0, 1}},
               .series = {{inspection.classes[inspection.prediction.label],
                           {inspection.course.begin(), inspection.course.end()}}},
               .style = Plot::Style::dotted_lines});
}

Html memory_plot(std::span<const LayerSurvey> layers) {
  Plot plot = {.x = {"units, from the shortest memory", Axis::Scale::whole},
               .y = {"steps", Axis::Scale::logarithmic}};
  for (const LayerSurvey& layer : layers) {
    const std::vector<double> lengths = layer.memory_lengths();
    if (lengths.back() == 0) continue;
    Series& series = plot.series.emplace_back(Series{layer.title()});
    for (const double length : lengths)
      series.points.emplace_back(series.points.size() + 1, length);
  }
  return draw(plot);
}

Html unit_list(const LayerSurvey& layer) {
  Fields fields;
  for (std::size_t unit = 0; unit < layer.units.size(); ++unit) {
    Fields entry;
    entry.text("number", std::to_string(unit))
        .text("memory", fmt::format("{:.1f}", layer.units[unit].memory_length()))
        .flag("is_dead", layer.units[unit].is_dead());
    for (const Excitement& one : layer.excitements[unit]) {
      entry.item("passages", Fields()
                                 .text("h", fmt::format("{:+.2f}", one.h))
                                 .flag("is_negative", one.h < 0)
                                 .text("place", one.place)
                                 .text("before", one.before)
                                 .text("token", one.token)
                                 .text("after", one.after));
    }
    fields.item("units", entry);
  }
  return render("units", fields);
}

const char* score_of(const Inspection& inspection) {
  if (inspection.is_of_characters) return "the text's log-probability";
  return inspection.classes.empty() ? "the sum of the last step's output"
                                    : "the verdict's log-odds";
}

std::string title_of_all(std::span<const LayerSurvey> layers) {
  const auto is_as_first = [&](const LayerSurvey& any) { return any.cell == layers[0].cell; };
  return std::ranges::all_of(layers, is_as_first) ? title_of(layers[0].cell) : "network";
}

}  // namespace

Page inspection_page(const Inspection& inspection) {
  const Prediction& verdict = inspection.prediction;
  const bool has_verdict = !inspection.classes.empty();
  std::string subtitle =
      counted(std::ssize(inspection.tokens), inspection.is_of_characters ? "character" : "token");
  if (has_verdict) {
    subtitle +=
        fmt::format(" read. The verdict is {}, at {}.", excerpt(inspection.classes[verdict.label]),
                    percent(verdict.probabilities[verdict.label], 1));
  }
  const std::vector<LayerSurvey> surveys = layer_surveys(inspection);
  Page page("Inside the " + title_of_all(surveys), subtitle);
  if (const char* warning = warning_of(verdict)) page.add(warnings({warning}));
  page.add(render("gates", Fields()
                               .verbatim("data", dump(data_for_script(inspection, surveys)))
                               .text("score", score_of(inspection))));
  page.add_script("gates_script");

  page.section("Along the text");
  std::vector<Html> figures;
  if (has_verdict) {
    figures.push_back(figure("The verdict as the text is read", course_plot(inspection),
                             "Each point is the prediction for the text cut off there."));
  }
  figures.push_back(
      figure("The gradient that reaches each step", gradient_plot(inspection),
             "At the gates' inputs. A steady fall away from where a direction ends is a "
             "vanishing gradient, and a steady rise an exploding one."));
  figures.push_back(figure("Memory lengths", memory_plot(surveys),
                           "From the share that each unit keeps at a step."));
  page.add(grid(figures));
  page.section("Saturation and memory", unit_legend);
  page.add(table(unit_table(surveys)));
  return page;
}

Page survey_page(const Survey& survey, const std::string& command) {
  Page page(
      "The " + title_of_all(survey.layers) + "'s units",
      fmt::format("{}, with {}", describe(survey.report.rows), counted(survey.tokens, "token")));
  page.add(warnings(survey.report.warnings));
  page.section("Saturation and memory", unit_legend);
  page.add(table(unit_table(survey.layers)));
  page.add(figure("Memory lengths", memory_plot(survey.layers)));
  page.section("What excites each unit",
               "The tokens at which its h was furthest from 0, each from another row. A backward "
               "direction has read what follows the token.");
  for (const LayerSurvey& layer : survey.layers) {
    page.add(folded(layer.title(), unit_list(layer)));
  }
  page.add_command(command);
  return page;
}

}  // namespace gatework::report
