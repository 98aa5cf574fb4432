// A kind of layer with its settings, as data: what a recipe lists, and a network is built from.
#pragma once

#include <any>
#include <map>
#include <memory>

#include "gatework/core/keys.hpp"
#include "gatework/core/layer.hpp"

namespace gatework {

class LayerSpec {
 public:
  template <class Kind>
  static LayerSpec of(Kind::Settings settings = {}) {
    using Settings = Kind::Settings;
    LayerSpec spec;
    spec.kind = Kind::kind;
    spec.settings_ = std::move(settings);
    if constexpr (requires(Settings any) { any.keys(); }) {
      spec.keys_ = [](std::any& own) { return std::any_cast<Settings&>(own).keys(); };
    }
    spec.can_be_stored = spec.keys_ != nullptr || std::is_empty_v<Settings>;
    if constexpr (std::is_base_of_v<Layer, Kind>) {
      spec.reads_token_rows = Kind::reads_token_rows;
      spec.suits_recipes = Kind::suits_recipes;
      spec.make_ = [](const Site& site, const std::any& own) -> std::unique_ptr<Layer> {
        return std::make_unique<Kind>(site, std::any_cast<const Settings&>(own));
      };
    }
    return spec;
  }

  // Null if it is of another kind.
  template <class Kind>
  [[nodiscard]] auto* settings(this auto& self) {
    return self.kind == Kind::kind ? std::any_cast<typename Kind::Settings>(&self.settings_)
                                   : nullptr;
  }
  // They point into this.
  [[nodiscard]] std::vector<Key> keys() { return keys_ ? keys_(settings_) : std::vector<Key>(); }
  [[nodiscard]] std::unique_ptr<Layer> make(const Site& site) const;
  // Whether its kind stands for this class among the `layer_kinds`.
  [[nodiscard]] bool is_registered() const;

  std::string_view kind;
  bool can_be_stored = false;  // it has keys, or needs none
  bool reads_token_rows = false;
  bool suits_recipes = true;

 private:
  LayerSpec() = default;

  std::any settings_;
  std::vector<Key> (*keys_)(std::any&) = nullptr;
  std::unique_ptr<Layer> (*make_)(const Site&, const std::any&) = nullptr;
};

// The kinds that recipes and network files can name, each with its default settings.
const std::map<std::string_view, LayerSpec>& layer_kinds();

// Adds to those. A layer's header ends with a line such as
//
//   inline const LayerRegistration dense_registration(LayerSpec::of<Dense>());
struct LayerRegistration {
  explicit LayerRegistration(const LayerSpec& spec);
};

}  // namespace gatework
