find_package(CURL 7.85 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB sources CONFIGURE_DEPENDS src/*/*.cpp)
list(FILTER sources EXCLUDE REGEX http_module)
gatework_library(nlp ${sources})
gatework_embed(gatework_nlp stop_words ${PROJECT_SOURCE_DIR}/data/stop-words.txt)
target_link_libraries(gatework_nlp
  PUBLIC gatework::io
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          PkgConfig::re2 PkgConfig::utf8proc PkgConfig::xxhash)
# Hashing a short word costs less than a call into a shared library.
set_source_files_properties(src/features/hashed_terms.cpp PROPERTIES COMPILE_DEFINITIONS XXH_INLINE_ALL)

gatework_module(gatework_http src/pretrained/http_module.cpp)
target_include_directories(gatework_http PRIVATE src)
target_link_libraries(gatework_http PRIVATE CURL::libcurl fmt::fmt OpenSSL::Crypto)
add_dependencies(gatework_nlp gatework_http)
