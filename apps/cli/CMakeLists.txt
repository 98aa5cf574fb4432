find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(gatework
  arguments.cpp console.cpp main.cpp results.cpp
  bench.cpp eval.cpp explore.cpp info.cpp predict.cpp recipes.cpp train.cpp)
gatework_configure(gatework)
target_link_libraries(gatework
  PRIVATE gatework::short_waits gatework_report CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
if(TARGET gatework_cuda)
  add_dependencies(gatework gatework_cuda)
endif()
