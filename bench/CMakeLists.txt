find_package(benchmark REQUIRED)

add_executable(layer_bench layer_bench.cpp)
gatework_configure(layer_bench)
target_link_libraries(layer_bench PRIVATE gatework::short_waits gatework::core benchmark::benchmark_main)

add_executable(article_bench article_bench.cpp)
gatework_configure(article_bench)
target_link_libraries(article_bench PRIVATE gatework::short_waits gatework::nlp benchmark::benchmark fmt::fmt)
