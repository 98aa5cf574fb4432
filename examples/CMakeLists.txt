# A project of its own, given an installed gatework:  cmake -S examples -B build-examples
cmake_minimum_required(VERSION 4.4)
project(gatework_examples LANGUAGES CXX)

if(NOT TARGET gatework::core)
  find_package(gatework REQUIRED)
endif()
enable_testing()

foreach(name forecast own_layer)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE gatework::core)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

if(TARGET gatework::nlp)
  add_executable(classify classify.cpp)
  target_link_libraries(classify PRIVATE gatework::nlp)
  add_test(NAME classify COMMAND classify ${CMAKE_CURRENT_SOURCE_DIR}/../data/sample.csv
                                 "Secret miracle cure that doctors hide")
  set_tests_properties(classify PROPERTIES PASS_REGULAR_EXPRESSION "^fake")
endif()
