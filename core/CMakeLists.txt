find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_path(protozero_folder protozero/pbf_writer.hpp REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

gatework_library(core
  src/adam.cpp src/attribution.cpp src/batch.cpp src/batch_order.cpp src/benchmark.cpp
  src/checkpoint.cpp src/device_check.cpp src/digest.cpp src/finite.cpp src/gradient_check.cpp
  src/inference.cpp src/initialisers.cpp src/large_vector.cpp src/layer_timing.cpp src/loss.cpp
  src/lstm_record.cpp src/lstm_stack.cpp src/metrics.cpp src/motion_meter.cpp src/network.cpp
  src/network_building.cpp src/parameters.cpp src/path_lock.cpp src/random.cpp src/ranks.cpp
  src/replacement_file.cpp src/safetensors.cpp src/state_dict.cpp src/teamwork.cpp src/tensor.cpp
  src/trainer.cpp src/transformer.cpp src/votes.cpp
  src/layers/dropout.cpp src/layers/embedding.cpp src/layers/lstm.cpp
  src/layers/projection_cache.cpp
  src/learners/gaussians.cpp src/learners/leaderboard.cpp src/learners/learners.cpp
  src/learners/linear.cpp src/learners/moments.cpp src/learners/neighbours.cpp src/learners/pca.cpp
  src/learners/tree_grower.cpp src/learners/trees.cpp
  src/onnx/graph.cpp src/onnx/onnx.cpp)
target_include_directories(gatework_core PRIVATE ${protozero_folder})
target_compile_definitions(gatework_core PRIVATE EIGEN_DONT_PARALLELIZE)
target_link_libraries(gatework_core
  PUBLIC gatework::kernels
  PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          OpenMP::OpenMP_CXX PkgConfig::xxhash)

if(GATEWORK_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(MPI_CXX_FOUND)
  gatework_module(gatework_mpi src/mpi_module.cpp)
  target_include_directories(gatework_mpi PRIVATE include ../kernels/include)
  target_link_libraries(gatework_mpi PRIVATE MPI::MPI_CXX)
else()
  message(STATUS "No MPI: building without training on several processes")
endif()
