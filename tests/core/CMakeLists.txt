gatework_tests(core
  allocation_test.cpp batch_order_test.cpp benchmark_test.cpp finite_test.cpp gradient_test.cpp
  insight_test.cpp learners_test.cpp recurrent_test.cpp state_test.cpp stream_test.cpp metrics_test.cpp network_test.cpp network_file_test.cpp
  pytorch_test.cpp repeatability_test.cpp targets_test.cpp trainer_test.cpp
  ../reference/reference_recurrence.cpp ../reference/reference_test.cpp)
target_link_libraries(core_tests PRIVATE gatework::core)
target_link_options(core_tests PRIVATE LINKER:--wrap=malloc,--wrap=_Znwm,--wrap=posix_memalign)
