// Adds a layer of one's own, and checks its backward pass against finite differences.
#include <cstdio>

#include "gatework/core/gradient_check.hpp"
#include "gatework/core/layers/affine.hpp"
#include "gatework/core/layers/lstm.hpp"
#include "gatework/kernels/devices.hpp"

using namespace gatework;

// y = x + tanh(x W + b). Written with a Backend's operations, it runs on every device.
class Residual final : public Layer {
 public:
  static constexpr std::string_view kind = "residual";
  struct Settings {};

  Residual(const Site& site, Settings /*settings*/)
      : backend_(site.backend()),
        shape_(site.input),
        affine_{backend_,
                site.add({.name = "weights",
                          .rows = shape_.width,
                          .columns = shape_.width,
                          .initialiser = glorot(shape_.width, shape_.width)}),
                site.add({.name = "bias", .columns = shape_.width})},
        branch_(backend_) {}

  [[nodiscard]] Shape output() const override { return shape_; }

  void forward(const Forward& at) override {
    const Matrix branch = branch_.resize(at.y.rows, at.y.columns);
    affine_.forward(at.x, branch);
    backend_.activate(Activation::tanh, branch, branch);
    backend_.copy(at.x, at.y);
    backend_.add_scaled(branch, 1, at.y);
  }

  // dx = dy + (dy * tanh') W^T
  void backward(const Backward& at) override {
    backend_.activate_back(Activation::tanh, branch_.view(), at.dy, branch_.view());
    affine_.backward(at.pass, at.x, branch_.view(), at.dx);
    if (at.dx.data != nullptr) backend_.add_scaled(at.dy, 1, at.dx);
  }

 private:
  Backend& backend_;
  Shape shape_;
  Affine affine_;
  Tensor branch_;
};

// With this line, recipes and load_network know the layer by its kind.
const LayerRegistration registration(LayerSpec::of<Residual>());

int main() {
  const auto backend = make_backend();
  Network network(*backend, {.features = 2});
  network.add<Lstm>({.hidden = 6, .all_steps = true});
  network.add<Residual>();
  network.parameters().initialise(1);

  const std::vector<std::int64_t> offsets = {0, 3, 4};
  const std::vector<float> features = {0.5F, -1, 0.2F, 0.9F, -0.7F, 0.1F, 1, 0.3F};
  bool is_right = true;
  for (const auto& [name, error] :
       check_gradients(network, Examples{.offsets = offsets, .features = features})) {
    std::printf("%-24s %.1e\n", name.c_str(), error);
    is_right = is_right && error < 3e-3;
  }
  return is_right ? 0 : 1;
}
