find_package(doctest REQUIRED)

add_library(test_support STATIC support/backends.cpp support/files.cpp support/main.cpp)
gatework_configure(test_support)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC doctest::doctest fmt::fmt gatework::kernels)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                                        PRIVATE GATEWORK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Under the sanitizers the tests of this suite would double the time of core_tests.
if(GATEWORK_SANITIZE)
  set(test_filter --test-suite-exclude=long)
endif()

# Registers each of a program's tests with CTest, as "PREFIX: its name", with any further properties.
function(gatework_discover_tests prefix program)
  discover_tests(COMMAND ${program}
    DISCOVERY_ARGS --list-test-cases --no-skip
    DISCOVERY_MATCH "^([^[=].*)$"
    DISCOVERY_PROPERTIES ENVIRONMENT GATEWORK_TEST_DEVICE=cpu
    TEST_NAME "${prefix}: \\1"
    TEST_ARGS "--only=\\1" ${test_filter}
    TEST_PROPERTIES SKIP_RETURN_CODE 77 SKIP_REGULAR_EXPRESSION "test cases: +0 [|]" ${ARGN})
endfunction()

# gatework_tests(core a.cpp b.cpp) makes the program core_tests.
function(gatework_tests name)
  add_executable(${name}_tests ${ARGN})
  gatework_configure(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE gatework::short_waits test_support)
  gatework_discover_tests(${name} ${name}_tests)
endfunction()

add_subdirectory(kernels)
add_subdirectory(core)
if(GATEWORK_INNER_LOOP_OPTIONS)
  set_property(SOURCE reference/reference_recurrence.cpp TARGET_DIRECTORY core_tests
               PROPERTY COMPILE_OPTIONS ${GATEWORK_INNER_LOOP_OPTIONS})
endif()
if(GATEWORK_PROGRAM)
  add_subdirectory(nlp)
  add_subdirectory(series)
  add_subdirectory(cli)
  add_subdirectory(cuda)
  add_subdirectory(fuzz)
endif()
