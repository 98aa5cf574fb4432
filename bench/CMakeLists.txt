find_package(benchmark REQUIRED)

foreach(name article_bench encoder_bench head_search layer_bench learner_bench profile_bench
             reading_bench stream_bench)
  add_executable(${name} ${name}.cpp)
  gatework_configure(${name})
  target_link_libraries(${name} PRIVATE gatework::short_waits gatework::nlp benchmark::benchmark_main fmt::fmt)
endforeach()

# Its rival is Eigen as compiled for this machine, in a namespace apart from the libraries' Eigen.
find_package(Eigen3 REQUIRED NO_MODULE)
target_link_libraries(stream_bench PRIVATE Eigen3::Eigen)
target_compile_definitions(stream_bench PRIVATE Eigen=Eigen_native EIGEN_STACK_ALLOCATION_LIMIT=0)
target_compile_options(stream_bench PRIVATE -march=native -ffp-contract=fast)
