// What gatework.Network is made of. Its Python side has already checked and packed the examples.
#include <fmt/core.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "gatework/core/inference.hpp"
#include "gatework/core/network_file.hpp"
#include "gatework/core/onnx.hpp"
#include "gatework/core/trainer.hpp"

namespace gatework::python {
namespace {

template <class T>
std::span<const T> span_of(const Given<T>& array) {
  return {array.data(), array.size()};
}

// The fields of `Packed` in _sequences.py. An array that is not wanted is empty.
using Packed = std::tuple<Given<std::int64_t>, Given<std::int32_t>, Given<float>,
                          Given<std::int32_t>, Given<float>, bool>;

Examples view_of(const Packed& packed) {
  const auto& [offsets, tokens, features, labels, targets, per_step] = packed;
  return {.offsets = span_of(offsets),
          .tokens = span_of(tokens),
          .features = span_of(features),
          .labels = span_of(labels),
          .targets = span_of(targets),
          .per_step = per_step};
}

TrainingSettings settings_of(const nb::dict& given) {
  const auto whole = [&](const char* name) { return nb::cast<int>(given[name]); };
  const auto real = [&](const char* name) { return nb::cast<double>(given[name]); };
  return {.epochs = whole("epochs"),
          .batch_size = whole("batch_size"),
          .adam = {.learning_rate = real("learning_rate"),
                   .clip_norm = real("clip_norm"),
                   .weight_decay = real("weight_decay")},
          .seed = nb::cast<std::uint32_t>(given["seed"]),
          .learning_rate_decay = real("learning_rate_decay"),
          .patience = whole("patience"),
          .calibrate = false,
          .truncation = whole("truncation")};
}

class BoundNetwork {
 public:
  static std::unique_ptr<BoundNetwork> create(const std::string& steps, std::uint32_t seed,
                                              const std::string& precision,
                                              const std::string& device, int threads) {
    auto made = std::make_unique<BoundNetwork>();
    made->backend_ = open_device(device, threads);
    made->network_ = std::make_unique<Network>(*made->backend_, parse_steps(steps));
    made->network_->prefer(precision_named(precision));
    made->network_->parameters().initialise(seed);
    return made;
  }

  static std::unique_ptr<BoundNetwork> load(const std::string& path, const std::string& precision,
                                            const std::string& device, int threads) {
    auto made = std::make_unique<BoundNetwork>();
    made->backend_ = open_device(device, threads);
    made->network_ = load_network(path, *made->backend_, &made->notes);
    if (!precision.empty()) made->network_->prefer(precision_named(precision));
    if (made->network_->reads_one_sequence()) return made;
    throw Error(path + " has several inputs or a bag, and a Network reads one sequence");
  }

  [[nodiscard]] std::string steps() const { return format_steps(network_->steps()); }
  [[nodiscard]] std::string precision() const {
    return std::string(name_of(network_->precision()));
  }

  // Each layer's name and description, whether it has an output at every step, the width of that,
  // and its number of weights.
  [[nodiscard]] auto summary() const {
    std::vector<std::tuple<std::string, std::string, bool, Index, Index>> rows;
    for (const LayerSummary& layer : network_->summary()) {
      rows.emplace_back(layer.name, layer.description, layer.output.rows != Rows::sequences,
                        layer.output.width, layer.parameter_count());
    }
    return rows;
  }

  // report(epoch, the share of it that is done, seconds, scores) has the training loss and
  // accuracy, and at the end of an epoch any of the validation examples'. Returns the epoch that is
  // kept.
  using Report = std::function<void(int, double, double, std::vector<double>)>;
  int fit(const std::string& loss, const Packed& training, const Packed& validation,
          const nb::dict& given, const Report& on_progress, const Report& on_epoch) {
    const TrainingSettings settings = settings_of(given);
    const auto tell = [](const Report& report) {
      return [&report](const EpochReport& at) {
        heed_signals();
        std::vector scores = {at.training.loss, at.training.accuracy};
        if (at.validation)
          scores.insert(scores.end(), {at.validation->loss, at.validation->accuracy});
        report(at.epoch, at.done, at.seconds, scores);
      };
    };
    return unlocked(mutex_, [&] {
      const std::unique_ptr<Network> before = network_->replica(*backend_);
      try {
        const std::vector<EpochReport> history =
            train(*network_, *loss_named(loss), view_of(training), view_of(validation), settings,
                  {.on_progress = tell(on_progress), .on_epoch = tell(on_epoch)});
        return kept_epoch(history, settings).epoch;
      } catch (const Error&) {  // It may have diverged.
        network_->parameters().share(before->parameters());
        network_->parameters().clear_gradients();
        throw;
      }
    });
  }

  nb::object predict(const Packed& packed, bool as_probabilities) {
    const Examples examples = view_of(packed);
    Index width = network_->output().width;
    std::vector<float> rows = unlocked(mutex_, [&] {
      require_finite_numbers(examples, network_->batch().input(), "sequence");
      std::vector<float> all;
      for_each_batch(*network_, examples, {0, examples.size()}, [&] {
        all.append_range(download(*backend_, network_->forward()));
        heed_signals();
      });
      if (!as_probabilities) return all;
      return network_->calibration().probabilities({1, width, std::move(all)});
    });
    if (as_probabilities) width = gatework::classes_of(width);
    const Index count = std::ssize(rows) / width;
    return to_array(std::move(rows), {count, width});
  }

  std::tuple<double, double> evaluate(const std::string& loss, const Packed& packed) {
    const Examples examples = view_of(packed);
    return unlocked(mutex_, [&] {
      require_finite_numbers(examples, network_->batch().input(), "sequence");
      const Score score = gatework::evaluate(*network_, *loss_named(loss), examples);
      return std::tuple(score.loss, score.accuracy);
    });
  }

  nb::dict weights() {
    return to_dict(unlocked(mutex_, [&] {
      StateDict all;
      for (const Parameter& one : network_->parameters()) {
        all[one.name()] = {{one.values().rows(), one.values().columns()}, one.values().download()};
      }
      return all;
    }));
  }

  void set_weights(const std::string& name, const Given<float>& values) {
    unlocked(mutex_, [&] { network_->parameters()[name].change().upload(span_of(values)); });
  }

  BoundStream stream(bool as_probabilities) {
    return unlocked(mutex_, [&] {
      BoundStream bound = {streams_.make(*network_)};
      if (as_probabilities) bound.to_probabilities = network_->calibration();
      return bound;
    });
  }

  void save(const std::string& path, const std::string& its_notes) {
    unlocked(mutex_, [&] { save_network(*network_, path, its_notes); });
  }

  void export_onnx(const std::string& path, bool as_probabilities) {
    unlocked(mutex_, [&] { write_onnx(to_onnx_with_state(*network_, as_probabilities), path); });
  }

  nb::dict recurrent_weights() {
    return to_dict(unlocked(mutex_, [&] { return export_lstms(*network_); }));
  }

  std::string notes;  // of the file that it came from

 private:
  [[nodiscard]] std::unique_ptr<Loss> loss_named(const std::string& name) const {
    if (name == "cross_entropy") return std::make_unique<CrossEntropyLoss>(*backend_);
    if (name == "absolute_error") return std::make_unique<AbsoluteErrorLoss>(*backend_);
    return std::make_unique<SquaredErrorLoss>(*backend_);
  }

  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Network> network_;
  StreamSource streams_;
  std::mutex mutex_;
};

}  // namespace

void bind_network(nb::module_& module) {
  nb::class_<BoundNetwork>(module, "Network")
      .def_static("create", &BoundNetwork::create)
      .def_static("load", &BoundNetwork::load)
      .def_ro("notes", &BoundNetwork::notes)
      .def_prop_ro("steps", &BoundNetwork::steps)
      .def_prop_ro("precision", &BoundNetwork::precision)
      .def("summary", &BoundNetwork::summary)
      .def("fit", &BoundNetwork::fit)
      .def("predict", &BoundNetwork::predict)
      .def("evaluate", &BoundNetwork::evaluate)
      .def("weights", &BoundNetwork::weights)
      .def("set_weights", &BoundNetwork::set_weights)
      .def("stream", &BoundNetwork::stream)
      .def("save", &BoundNetwork::save)
      .def("export_onnx", &BoundNetwork::export_onnx)
      .def("recurrent_weights", &BoundNetwork::recurrent_weights);
}

}  // namespace gatework::python
