#include "gatework/core/layer_spec.hpp"

// The build lists every header of layers/ in this file, so that each registers its kinds.
#include "all_layers.inc"

namespace gatework {
namespace {

std::map<std::string_view, LayerSpec>& registry() {
  static std::map<std::string_view, LayerSpec> kinds;
  return kinds;
}

}  // namespace

std::unique_ptr<Layer> LayerSpec::make(const Site& site) const {
  if (make_ == nullptr) throw Error(site.name + " is not a layer");
  return make_(site, settings_);
}

bool LayerSpec::is_registered() const {
  return registry().contains(kind) && registry().at(kind).make_ == make_;
}

const std::map<std::string_view, LayerSpec>& layer_kinds() { return registry(); }

LayerRegistration::LayerRegistration(const LayerSpec& spec) { registry().emplace(spec.kind, spec); }

}  // namespace gatework
