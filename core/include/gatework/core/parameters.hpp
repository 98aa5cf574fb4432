// The weights of a network and their gradients, in one store.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gatework/core/initialisers.hpp"
#include "gatework/core/tensor.hpp"

namespace gatework {

// How one parameter's updates differ from the optimiser's own.
struct AdamOverrides {
  float rate_factor = 1;
  // In place of the optimiser's, unless it is 0. Adam moves a row as far for one faint gradient as
  // for a strong one; an epsilon above the faint ones keeps rare rows from learning noise.
  float epsilon = 0;

  bool operator==(const AdamOverrides&) const = default;
};

class Parameter {
 public:
  struct Settings {
    std::string name;
    Index rows = 1;
    Index columns = 1;
    Initialiser initialiser = zeros();
    bool trainable = true;
    bool sparse = false;  // a batch gives a gradient to only the rows that it `touch`es
    AdamOverrides adam;
  };

  // Given an `original`, it allocates no values, and must then `share` that one's.
  Parameter(Backend& backend, Settings settings, const Parameter* original = nullptr);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const std::string& name() const { return settings_.name; }
  [[nodiscard]] Index size() const { return settings_.rows * settings_.columns; }

  // An optimiser that was made before does not notice.
  void set_trainable(bool trainable) { settings_.trainable = trainable; }

  [[nodiscard]] const Tensor& values() const { return *values_; }
  // For a Backend's products.
  [[nodiscard]] Weights weights();
  // The only way to write to the values, so that whatever was derived from them is renewed.
  Tensor& change();
  // Takes the other's values as its own, with no copy until one of the two changes them.
  void share(const Parameter& other);
  // How often they have changed; 0 until they are first set.
  [[nodiscard]] std::uint64_t version() const { return version_; }

  // Backward passes add to it, and an optimiser's step clears it. It is made on first use.
  Tensor& gradient();
  void touch(std::span<const std::int32_t> rows);
  [[nodiscard]] std::span<const std::int32_t> touched_rows() const { return touched_rows_; }
  void forget_touched_rows();

 private:
  void own_packed_copy();

  Backend& backend_;
  Settings settings_;
  std::shared_ptr<Tensor> values_;
  Tensor gradient_;
  std::shared_ptr<PackedCopy> for_forward_;  // shared only while it is fresh, and so only read
  PackedCopy for_backward_;
  std::uint64_t version_ = 0;
  std::vector<std::int32_t> touched_rows_;
  std::vector<bool> is_touched_;
};

class Parameters {
 public:
  // With an `original` that it is about to `share`, it never holds a second set of values.
  explicit Parameters(Backend& backend, const Parameters* original = nullptr)
      : backend_(backend), original_(original) {}

  // The reference stays valid for as long as the store.
  Parameter& add(Parameter::Settings settings);
  // Gives each parameter its starting values.
  void initialise(std::uint32_t seed);
  // Or else the values of a store that was built in the same way, on a back end of the same kind,
  // which must outlive this. Threads can then predict side by side with one set of weights.
  void share(const Parameters& other);
  // Throws if one has had neither.
  void require_values() const;

  void clear_gradients();

  // Throws, listing the names, if there is none of this name.
  Parameter& operator[](std::string_view name);
  [[nodiscard]] auto begin(this auto& self) { return self.all_.begin(); }
  [[nodiscard]] auto end(this auto& self) { return self.all_.end(); }

  [[nodiscard]] Backend& backend() const { return backend_; }
  // Of single numbers.
  [[nodiscard]] Index count() const;
  // Differs whenever any value may have changed.
  [[nodiscard]] std::uint64_t version() const;

 private:
  Backend& backend_;
  const Parameters* original_;
  std::deque<Parameter> all_;
};

}  // namespace gatework
