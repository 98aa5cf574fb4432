gatework_tests(series tasks_test.cpp)
target_link_libraries(series_tests PRIVATE gatework::nlp gatework::series)
