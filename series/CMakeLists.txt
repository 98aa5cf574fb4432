find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)

file(GLOB sources CONFIGURE_DEPENDS src/*/*.cpp)
gatework_library(series ${sources})
target_compile_definitions(gatework_series PRIVATE EIGEN_DONT_PARALLELIZE)
target_link_libraries(gatework_series
  PUBLIC gatework::io
  PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          OpenMP::OpenMP_CXX PkgConfig::re2)
# Otherwise a loop that chooses between two floats is not vectorised.
target_compile_options(gatework_series PRIVATE -fno-trapping-math)
