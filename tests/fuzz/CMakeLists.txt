pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Without libFuzzer they are only compiled, which keeps them up to date.
foreach(name model_fuzzer table_fuzzer vectors_fuzzer)
  if(GATEWORK_FUZZ)
    add_executable(${name} ${name}.cpp)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${name}.cpp)
  endif()
  gatework_configure(${name})
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE gatework::nlp PkgConfig::xxhash)
endforeach()
