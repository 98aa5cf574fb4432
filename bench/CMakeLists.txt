find_package(benchmark REQUIRED)

add_executable(layer_bench layer_bench.cpp)
gatework_configure(layer_bench)
target_link_libraries(layer_bench PRIVATE gatework::short_waits gatework::core benchmark::benchmark_main)

foreach(name article_bench reading_bench)
  add_executable(${name} ${name}.cpp)
  gatework_configure(${name})
  target_link_libraries(${name} PRIVATE gatework::short_waits gatework::nlp benchmark::benchmark fmt::fmt)
endforeach()
