find_package(CURL 7.85 REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET pugixml)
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
  src/printable.cpp
  src/recipe/building.cpp
  src/recipe/keys.cpp
  src/recipe/recipe.cpp
  src/recipe/toml.cpp
  src/table/archive.cpp
  src/table/byte_stream.cpp
  src/table/class_folders.cpp
  src/table/delimited.cpp
  src/table/dialect.cpp
  src/table/folder.cpp
  src/table/gunzip.cpp
  src/table/json.cpp
  src/table/json_document.cpp
  src/table/json_text.cpp
  src/table/open_file.cpp
  src/table/plain_text.cpp
  src/table/record.cpp
  src/table/stray_quotes.cpp
  src/table/table.cpp
  src/table/text_stream.cpp
  src/table/workbook.cpp
  src/table/workbook_cells.cpp
  src/table/workbook_parts.cpp
  src/tokens/stop_words.cpp
  src/tokens/tokenizer.cpp
  src/tokens/vocabulary.cpp
  src/tokens/words.cpp
  src/unicode.cpp)
gatework_embed(gatework_nlp stop_words ${PROJECT_SOURCE_DIR}/data/stop-words.txt)
file(GLOB recipes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/recipes/*.toml)
gatework_embed(gatework_nlp recipes ${recipes})
target_link_libraries(gatework_nlp
  PUBLIC gatework::core
  PRIVATE Iconv::Iconv $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PkgConfig::archive PkgConfig::pugixml
          PkgConfig::re2 PkgConfig::utf8proc PkgConfig::xxhash tomlplusplus::tomlplusplus ZLIB::ZLIB)
# Hashing a short word costs less than a call into a shared library.
set_source_files_properties(src/tokens/vocabulary.cpp src/encoding/hashed_terms.cpp
                            PROPERTIES COMPILE_DEFINITIONS XXH_INLINE_ALL)

gatework_module(gatework_http src/pretrained/http_module.cpp)
target_include_directories(gatework_http PRIVATE src)
target_link_libraries(gatework_http PRIVATE CURL::libcurl fmt::fmt OpenSSL::Crypto)
add_dependencies(gatework_nlp gatework_http)
