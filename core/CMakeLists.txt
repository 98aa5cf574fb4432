find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_path(protozero_folder protozero/pbf_writer.hpp REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB sources CONFIGURE_DEPENDS src/*/*.cpp)
list(FILTER sources EXCLUDE REGEX mpi_module)
gatework_library(core ${sources})
file(GLOB layers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include
     include/gatework/core/layers/*.hpp)
list(TRANSFORM layers REPLACE ".+" "#include \"\\0\"\n")
list(JOIN layers "" layers)
file(CONFIGURE OUTPUT embedded/all_layers.inc CONTENT "${layers}")
target_include_directories(gatework_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded ${protozero_folder})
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
  gatework_module(gatework_mpi src/training/mpi_module.cpp)
  target_include_directories(gatework_mpi PRIVATE include ../kernels/include)
  target_link_libraries(gatework_mpi PRIVATE MPI::MPI_CXX)
else()
  message(STATUS "No MPI: building without training on several processes")
endif()
