cmake_minimum_required(VERSION 3.22)
project(gatework VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "An LSTM engine and a news classifier built on it")

option(GATEWORK_CUDA "Build the CUDA back end if nvcc is found" ON)
option(GATEWORK_TESTS "Build the tests" OFF)
option(GATEWORK_BENCHMARKS "Build the benchmarks" OFF)
option(GATEWORK_WERROR "Treat compiler warnings as errors" OFF)
option(GATEWORK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GATEWORK_FUZZ "Link the fuzzers with libFuzzer, which needs Clang" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/targets.cmake)
include(cmake/embed.cmake)

find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)

add_subdirectory(kernels)
add_subdirectory(cuda)
add_subdirectory(core)
add_subdirectory(nlp)
add_subdirectory(apps/report)
add_subdirectory(apps/cli)

if(GATEWORK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(GATEWORK_BENCHMARKS)
  add_subdirectory(bench)
endif()
