find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET pugixml)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB sources CONFIGURE_DEPENDS src/*/*.cpp)
gatework_library(io ${sources})
file(GLOB recipes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/recipes/*.toml)
gatework_embed(gatework_io recipes ${recipes})
target_link_libraries(gatework_io
  PUBLIC gatework::core
  PRIVATE Iconv::Iconv $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PkgConfig::archive PkgConfig::pugixml
          PkgConfig::re2 PkgConfig::utf8proc PkgConfig::xxhash tomlplusplus::tomlplusplus ZLIB::ZLIB)
# Hashing a short word costs less than a call into a shared library.
set_source_files_properties(src/text/vocabulary.cpp PROPERTIES COMPILE_DEFINITIONS XXH_INLINE_ALL)
