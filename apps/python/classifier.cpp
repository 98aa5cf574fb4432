// Texts come as one flat list, with the same number of them for each example.
#include "gatework/nlp/classifier.hpp"

#include <utility>

#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <nlohmann/json.hpp>

#include "bindings.hpp"
#include "gatework/nlp/exporting.hpp"
#include "gatework/nlp/workload.hpp"
#include "report/json.hpp"
#include "report/pages.hpp"

namespace gatework::python {
namespace {

using Strings = std::vector<std::string>;

struct Held {
  std::unique_ptr<Backend> backend;
  std::optional<Classifier> classifier;
  std::string training;  // as JSON
  std::mutex mutex;
};

// Views of the strings' own UTF-8. One that has none raises Python's usual error.
Texts texts_of(const nb::list& strings) {
  Texts texts;
  for (const nb::handle one : strings) {
    Py_ssize_t size = 0;
    const char* bytes = PyUnicode_AsUTF8AndSize(one.ptr(), &size);
    if (bytes == nullptr) throw nb::python_error();
    texts.emplace_back(bytes, size);
  }
  return texts;
}

std::vector<Texts> examples_of(const nb::list& strings, std::size_t each) {
  const Texts flat = texts_of(strings);
  std::vector<Texts> examples;
  for (std::size_t at = 0; each > 0 && at + each <= flat.size(); at += each) {
    examples.emplace_back(flat.begin() + at, flat.begin() + at + each);
  }
  return examples;
}

// The label is the table's last column.
ReadOptions options_for(const MemoryTable& table) {
  return {.text = {table.columns.begin(), table.columns.end() - 1},
          .label = table.columns.back(),
          .table = {.memory = &table}};
}

std::unique_ptr<Held> train(const Recipe& recipe, const Strings& columns, const nb::list& fields,
                            bool text_labels, const std::string& vectors, const std::string& device,
                            int threads, const std::function<void(std::string)>& say) {
  const MemoryTable table = {columns, texts_of(fields)};
  const nb::gil_scoped_release release;
  auto held = std::make_unique<Held>();
  held->backend = open_device(device, threads, [&] {
    double bytes = 0;
    for (const std::string_view field : table.fields) bytes += field.size();
    return training_operations(recipe, bytes);
  });
  ReadOptions options = options_for(table);
  options.text_labels = text_labels;
  const TrainingObserver observer = training_observer(say, TaskKind::text);
  const TrainingData data =
      read_training_data({.train = {"X"}, .options = options, .vectors = vectors}, recipe,
                         held->backend.get(), observer.on_task);
  heed_signals();
  const TrainingResult result =
      held->classifier.emplace(Classifier::create(data, *held->backend)).train(data, {observer});
  report::Json json = report::to_json(static_cast<const Learning&>(result));
  json["rows"] = report::to_json(data.reports[0]);
  json["shortcuts"] = report::to_json(data.audit);
  json["warnings"] = data.reports[0].warnings;
  for (const std::string& warning : result.warnings) json["warnings"].push_back(warning);
  if (data.test.size() > 0) json["test"] = report::to_json(result.test);
  held->training = report::dump(json);
  return held;
}

std::unique_ptr<Held> load(const std::string& path, const std::string& encoder,
                           const std::string& device, int threads, const std::string& precision) {
  const nb::gil_scoped_release release;
  auto held = std::make_unique<Held>();
  held->backend =
      open_device(device, threads, [&] { return prediction_operations(path, endless_bytes); });
  if (!precision.empty()) held->backend->set_precision(precision_named(precision));
  held->classifier = Classifier::load(
      path, *held->backend,
      {encoder, [](std::string_view /*task*/, double /*done*/) { heed_signals(); }});
  return held;
}

nb::object probabilities(Held& held, const nb::list& flat, std::size_t each) {
  const std::vector<Texts> examples = examples_of(flat, each);
  std::vector<float> all;
  unlocked(held.mutex, [&] {
    held.classifier->predict_all(examples, [&](std::span<const Prediction> batch) {
      for (const Prediction& one : batch) all.append_range(one.probabilities);
      if (all.size() < examples.size() * held.classifier->classes().size()) heed_signals();
    });
  });
  return to_array(std::move(all), {std::ssize(examples), std::ssize(held.classifier->classes())});
}

std::vector<LabelValue> labels_of(const Held& held) {
  std::vector<LabelValue> labels(held.classifier->classes().size());
  for (std::size_t k = 0; k < labels.size(); ++k) labels[k] = held.classifier->label(k);
  return labels;
}

// Each label's class, as `eval` finds it, or -1 for a blank one; and any warnings.
std::pair<std::vector<std::int32_t>, Strings> classes_of(const Held& held, const Texts& labels) {
  MemoryTable table = {{"text", "label"}};
  for (const std::string_view label : labels)
    table.fields.insert(table.fields.end(), {"text", label});
  ReadOptions options = options_for(table);
  const DataSchema& schema = held.classifier->schema();
  options.model = {
      .label_map = schema.label_map, .classes = schema.classes, .label_type = schema.label_type};
  ExampleReader reader({"y"}, options, ReadPurpose::eval);
  std::vector<std::int32_t> classes(labels.size(), -1);
  while (const Example* example = reader.next()) classes[example->line - 1] = example->label;
  return {classes, reader.report().warnings};
}

// A blend has none.
std::optional<Recipe> recipe_of(const Held& held) {
  const std::span<const Model> models = held.classifier->models();
  return models.size() == 1 ? std::optional(models.front().recipe) : std::nullopt;
}

std::string explanation(Held& held, const nb::list& strings) {
  const Texts texts = texts_of(strings);
  return unlocked(held.mutex, [&] {
    Classifier& classifier = *held.classifier;
    return report::dump(
        report::to_json(explain(classifier, texts), classifier.by_column(texts), classifier));
  });
}

nb::dict inspection(Held& held, const nb::list& strings, const std::string& page) {
  const Texts texts = texts_of(strings);
  Inspection found = unlocked(held.mutex, [&] {
    Inspection result = inspect(*held.classifier, texts);
    if (!page.empty()) report::inspection_page(result).write(page);
    return result;
  });
  nb::dict result;
  result["tokens"] = found.tokens;
  result["layers"] = to_python(std::move(found.layers));
  return result;
}

nb::dict inputs_for_onnx(Held& held, const nb::list& flat, std::size_t each) {
  const std::vector<Texts> examples = examples_of(flat, each);
  auto inputs = unlocked(held.mutex, [&] { return onnx_inputs(*held.classifier, examples); });
  nb::dict result;
  for (auto& [name, input] : inputs) {
    const std::vector<std::int64_t>& numbers = input.integers;
    if (name.starts_with("lengths")) {
      result[name.c_str()] = to_array<std::int32_t>({numbers.begin(), numbers.end()}, input.shape);
    } else {
      result[name.c_str()] = name == "bag_weights" ? to_array(input.floats, input.shape)
                                                   : to_array(numbers, input.shape);
    }
  }
  return result;
}

void bind_recipe(nb::module_& module) {
  const auto parse = [](const std::string& toml, const Strings& stop_words,
                        const Strings& changes) {
    Recipe recipe = parse_recipe(toml, "the model's recipe");
    recipe.text.stop_words = stop_words;
    return change_recipe(std::move(recipe), changes);
  };
  nb::class_<Recipe>(module, "Recipe")
      .def_static("load", [](const std::string& name,
                             const Strings& changes) { return load_recipe(name, changes); })
      .def_static("parse", parse)
      .def_prop_ro("toml", [](const Recipe& recipe) { return format_recipe(recipe); })
      .def_prop_ro("stop_words", [](const Recipe& recipe) { return recipe.text.stop_words; });
  Strings names;
  for (const BuiltInRecipe& recipe : built_in_recipes()) names.emplace_back(recipe.name);
  module.attr("built_in_recipes") = names;
}

}  // namespace

void bind_classifier(nb::module_& module) {
  bind_recipe(module);
  nb::class_<Held>(module, "Classifier")
      .def_static("train", train)
      .def_static("load", load)
      .def_ro("training", &Held::training)
      .def_prop_ro("name", [](const Held& held) { return held.classifier->name(); })
      .def_prop_ro(
          "precision",
          [](const Held& held) { return std::string(name_of(held.classifier->precision())); })
      .def_prop_ro("labels", labels_of)
      .def_prop_ro("recipe", recipe_of)
      .def_prop_ro("columns", [](const Held& held) { return held.classifier->schema().text; })
      .def("find_columns", [](const Held& held,
                              const Texts& names) { return held.classifier->find_columns(names); })
      .def("classes_of", classes_of)
      .def("probabilities", probabilities)
      .def("explain", explanation)
      .def("inspect", inspection)
      .def("onnx_inputs", inputs_for_onnx)
      .def("export",
           [](Held& held, const std::string& path) {
             unlocked(held.mutex, [&] { export_model(*held.classifier, path); });
           })
      .def("save", [](Held& held, const std::string& path) {
        unlocked(held.mutex, [&] { held.classifier->save(path); });
      });
}

}  // namespace gatework::python
