find_package(nlohmann_json REQUIRED)

gatework_tests(cli cli_test.cpp interruption_test.cpp limits_test.cpp outputs_test.cpp
  overwriting_test.cpp pages_test.cpp)
add_dependencies(cli_tests gatework)
target_link_libraries(cli_tests PRIVATE gatework::core nlohmann_json::nlohmann_json)
