gatework_tests(core
  gradient_test.cpp lstm_test.cpp pytorch_test.cpp
  ../reference/reference_lstm.cpp ../reference/reference_test.cpp)
target_link_libraries(core_tests PRIVATE gatework::core)
