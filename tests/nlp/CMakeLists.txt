find_package(nlohmann_json REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)

gatework_tests(nlp
  ../io/delimited_test.cpp
  ../io/formats_test.cpp
  ../io/printable_test.cpp
  ../io/wording_test.cpp
  classifier_test.cpp
  corpus_test.cpp
  encoder_test.cpp
  examples_test.cpp
  explanation_test.cpp
  exploration_test.cpp
  keras_test.cpp
  labels_test.cpp
  real_data_test.cpp
  recipe_test.cpp
  round_trip_test.cpp
  split_test.cpp
  stages_test.cpp
  tfidf_test.cpp
  tokenizer_test.cpp
  training_data_test.cpp
  word_vectors_test.cpp
  workload_test.cpp)
target_link_libraries(nlp_tests PRIVATE gatework::nlp nlohmann_json::nlohmann_json PkgConfig::archive)
