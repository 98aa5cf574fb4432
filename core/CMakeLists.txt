find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

gatework_library(core
  src/adam.cpp src/batch.cpp src/benchmark.cpp src/checkpoint.cpp src/device_check.cpp
  src/inference.cpp src/initialisers.cpp src/layer_timing.cpp src/loss.cpp src/metrics.cpp
  src/network.cpp src/network_building.cpp src/parameters.cpp src/random.cpp
  src/replacement_file.cpp src/safetensors.cpp src/tensor.cpp src/trainer.cpp src/votes.cpp
  src/layers/dropout.cpp src/layers/embedding.cpp src/layers/lstm.cpp
  src/layers/projection_cache.cpp)
target_link_libraries(gatework_core
  PUBLIC gatework::kernels
  PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json PkgConfig::xxhash)
