find_package(nlohmann_json REQUIRED)
find_path(mustache_folder kainjow/mustache.hpp REQUIRED)

add_library(gatework_report STATIC
  cloud.cpp diagram.cpp highlights.cpp html.cpp json.cpp page.cpp plot.cpp
  sections.cpp sentences.cpp tables.cpp text_table.cpp
  bench_page.cpp explore_page.cpp forecasts.cpp inspect_pages.cpp model_pages.cpp)
gatework_configure(gatework_report)
file(GLOB assets CONFIGURE_DEPENDS assets/*)
gatework_embed(gatework_report assets ${assets})
target_include_directories(gatework_report PUBLIC .. PRIVATE ${mustache_folder})
target_link_libraries(gatework_report PUBLIC gatework::nlp gatework::series nlohmann_json::nlohmann_json PRIVATE fmt::fmt)
