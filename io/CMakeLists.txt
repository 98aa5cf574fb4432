find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET pugixml)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

gatework_library(io
  src/delimited/delimited.cpp
  src/delimited/dialect.cpp
  src/delimited/record.cpp
  src/delimited/stray_quotes.cpp
  src/json/json.cpp
  src/json/json_document.cpp
  src/json/json_text.cpp
  src/recipes/recipe_file.cpp
  src/streams/archive.cpp
  src/streams/byte_stream.cpp
  src/streams/gunzip.cpp
  src/streams/text_stream.cpp
  src/tables/class_folders.cpp
  src/tables/folder.cpp
  src/tables/open_file.cpp
  src/tables/plain_text.cpp
  src/tables/table.cpp
  src/text/printable.cpp
  src/text/unicode.cpp
  src/workbook/workbook.cpp
  src/workbook/workbook_cells.cpp
  src/workbook/workbook_parts.cpp)
target_link_libraries(gatework_io
  PUBLIC gatework::core
  PRIVATE Iconv::Iconv $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PkgConfig::archive PkgConfig::pugixml
          PkgConfig::re2 PkgConfig::utf8proc tomlplusplus::tomlplusplus ZLIB::ZLIB)
