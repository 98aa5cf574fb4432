find_package(CURL 7.85 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

gatework_library(nlp
  src/classifier/adopted_vectors.cpp
  src/classifier/classifier.cpp
  src/classifier/comparison.cpp
  src/classifier/evaluation.cpp
  src/classifier/exporting.cpp
  src/classifier/model.cpp
  src/classifier/model_file.cpp
  src/classifier/pipeline.cpp
  src/classifier/predicting.cpp
  src/classifier/training.cpp
  src/classifier/training_data.cpp
  src/classifier/workload.cpp
  src/corpus/corpus.cpp
  src/corpus/row_facts.cpp
  src/corpus/split.cpp
  src/corpus/text_hash.cpp
  src/encoding/dictionary.cpp
  src/encoding/encoder.cpp
  src/encoding/hashed_terms.cpp
  src/encoding/listed_terms.cpp
  src/encoding/pieces.cpp
  src/encoding/terms.cpp
  src/encoding/tfidf_encoder.cpp
  src/encoding/token_encoder.cpp
  src/encoding/vector_encoder.cpp
  src/encoding/word_vectors.cpp
  src/examples/cells.cpp
  src/examples/columns.cpp
  src/examples/examples.cpp
  src/examples/label_checks.cpp
  src/examples/label_values.cpp
  src/examples/labels.cpp
  src/examples/source.cpp
  src/examples/unread_text.cpp
  src/exploration/audit.cpp
  src/exploration/exploration.cpp
  src/exploration/phrases.cpp
  src/insight/explanation.cpp
  src/insight/inspection.cpp
  src/insight/profiling.cpp
  src/insight/survey.cpp
  src/pretrained/bert_weights.cpp
  src/pretrained/hub.cpp
  src/pretrained/sentence_model.cpp
  src/pretrained/word_pieces.cpp
  src/recipe/building.cpp
  src/recipe/keys.cpp
  src/recipe/recipe.cpp
  src/tokens/stop_words.cpp
  src/tokens/tokenizer.cpp
  src/tokens/vocabulary.cpp
  src/tokens/words.cpp)
gatework_embed(gatework_nlp stop_words ${PROJECT_SOURCE_DIR}/data/stop-words.txt)
file(GLOB recipes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/recipes/*.toml)
gatework_embed(gatework_nlp recipes ${recipes})
target_link_libraries(gatework_nlp
  PUBLIC gatework::io
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          PkgConfig::re2 PkgConfig::utf8proc PkgConfig::xxhash)
# Hashing a short word costs less than a call into a shared library.
set_source_files_properties(src/tokens/vocabulary.cpp src/encoding/hashed_terms.cpp
                            PROPERTIES COMPILE_DEFINITIONS XXH_INLINE_ALL)

gatework_module(gatework_http src/pretrained/http_module.cpp)
target_include_directories(gatework_http PRIVATE src)
target_link_libraries(gatework_http PRIVATE CURL::libcurl fmt::fmt OpenSSL::Crypto)
add_dependencies(gatework_nlp gatework_http)
