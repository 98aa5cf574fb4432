// A data frame comes as its columns, each an array of numbers or a list of texts. It is then read
// as a file would be.
#include "gatework/series/forecaster.hpp"

#include <fmt/format.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <nlohmann/json.hpp>

#include "bindings.hpp"
#include "report/forecasts.hpp"

namespace gatework::python {
namespace {

using Names = std::vector<std::string>;

class FrameText {
 public:
  FrameText(Names names, const nb::list& columns, std::size_t rows)
      : table_{std::move(names), std::vector<std::string_view>(rows * columns.size())},
        letters_(columns.size()) {
    for (std::size_t at = 0; at < columns.size(); ++at) {
      std::string& letters = letters_[at];
      std::vector<std::size_t> starts = {0};
      const auto add = [&](const auto& cell) {
        fmt::format_to(std::back_inserter(letters), "{}", cell);
        starts.push_back(letters.size());
      };
      if (Given<double> numbers; nb::try_cast(columns[at], numbers, false)) {
        std::ranges::for_each(std::span(numbers.data(), numbers.size()), add);
      } else {
        std::ranges::for_each(nb::cast<Names>(columns[at]), add);
      }
      if (starts.size() != rows + 1) throw Error("the columns must all have the same length");
      for (std::size_t row = 0; row < rows; ++row) {
        table_.fields[row * columns.size() + at] = {letters.data() + starts[row],
                                                    letters.data() + starts[row + 1]};
      }
    }
  }
  FrameText(const FrameText&) = delete;
  FrameText& operator=(const FrameText&) = delete;

  // Messages name a row as in "data:12", counting from 1.
  [[nodiscard]] DataSources sources() const {
    return {.train = {"data"}, .options = {.table = {.memory = &table_}}};
  }

 private:
  MemoryTable table_;
  Names letters_;  // of each column
};

struct BoundForecaster {
  std::unique_ptr<Backend> backend;
  std::optional<Forecaster> model;
  std::string training;  // as JSON
  std::mutex mutex;

  [[nodiscard]] SeriesSet read(const FrameText& frame) const {
    const DataSources sources = frame.sources();
    return model->read(sources.train, sources.options);
  }
};

std::unique_ptr<BoundForecaster> train_forecaster(const FrameText& frame, const std::string& recipe,
                                                  const Names& changes, const std::string& device,
                                                  int threads,
                                                  const std::function<void(std::string)>& say) {
  const nb::gil_scoped_release release;
  const ForecastData data =
      read_forecast_data(frame.sources(), ForecastRecipe::load(recipe, changes));
  auto bound = std::make_unique<BoundForecaster>();
  bound->backend =
      open_device(device, threads, [&] { return Forecaster::training_operations(data); });
  Forecaster& model = bound->model.emplace(data, *bound->backend);
  Names warnings = data.set.report.warnings;
  TrainingObserver observer = training_observer(say, TaskKind::forecast);
  observer.on_warning = [&warnings](const std::string& line) { warnings.push_back(line); };
  const std::vector<EpochReport> history = model.train(data, {observer});
  const ForecastScores scores = model.evaluate(data.set);
  report::Json json = report::describe_training(data, model, history, scores);
  warnings.append_range(scores.warnings());
  json["warnings"] = warnings;
  bound->training = report::dump(json);
  return bound;
}

std::unique_ptr<BoundForecaster> load_forecaster(const std::string& path, const std::string& device,
                                                 int threads) {
  const nb::gil_scoped_release release;
  auto bound = std::make_unique<BoundForecaster>();
  bound->backend = open_device(device, threads, [] { return 0; });
  bound->model = Forecaster::load(path, *bound->backend);
  return bound;
}

nb::tuple forecast(BoundForecaster& bound, const FrameText& frame) {
  const Outlook outlook = unlocked(bound.mutex, [&] {
    const SeriesSet set = bound.read(frame);
    Outlook found = bound.model->predict(set);
    found.warnings.append_range(set.report.warnings);
    return found;
  });
  Names groups;
  std::vector<TimeValue> times;
  std::vector<double> numbers;
  for (const ForecastStep& step : outlook.steps) {
    groups.push_back(step.group);
    if (step.time) times.push_back(*step.time);
    for (const auto [value, low, high] : step.estimates)
      numbers.insert(numbers.end(), {value, low, high});
  }
  const std::vector<Index> shape = {std::ssize(groups),
                                    std::ssize(bound.model->recipe().rules.target), 3};
  return nb::make_tuple(groups, times, to_array(std::move(numbers), shape), outlook.warnings);
}

std::string forecast_scores(BoundForecaster& bound, const FrameText& frame) {
  return unlocked(bound.mutex, [&] {
    const SeriesSet set = bound.read(frame);
    const ForecastScores scores = bound.model->evaluate(set);
    if (scores.forecasts == 0) bound.model->refuse_unscored(set);
    report::Json json = report::to_json(scores, bound.model->recipe().rules);
    for (const std::string& warning : set.report.warnings) json["warnings"].push_back(warning);
    return report::dump(json);
  });
}

}  // namespace

void bind_forecaster(nb::module_& module) {
  nb::class_<FrameText>(module, "Frame").def(nb::init<Names, const nb::list&, std::size_t>());
  nb::class_<BoundForecaster>(module, "Forecaster")
      .def_static("train", train_forecaster)
      .def_static("load", load_forecaster)
      .def_ro("training", &BoundForecaster::training)
      .def_prop_ro("rules",
                   [](const BoundForecaster& bound) {
                     return report::dump(report::describe_rules(*bound.model));
                   })
      .def("predict", forecast)
      .def("evaluate", forecast_scores)
      .def("save", [](BoundForecaster& bound, const std::string& path) {
        unlocked(bound.mutex, [&] { bound.model->save(path); });
      });
}

}  // namespace gatework::python
