find_package(benchmark REQUIRED)

foreach(name article_bench encoder_bench head_search layer_bench learner_bench profile_bench
             reading_bench)
  add_executable(${name} ${name}.cpp)
  gatework_configure(${name})
  target_link_libraries(${name} PRIVATE gatework::short_waits gatework::nlp benchmark::benchmark_main fmt::fmt)
endforeach()
