find_package(Boost REQUIRED COMPONENTS context)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)

set_source_files_properties(${GATEWORK_CUDA_SOURCES} PROPERTIES LANGUAGE CXX)
gatework_module(emulated_cuda
  ${GATEWORK_CUDA_SOURCES}
  emulation/card.cpp emulation/cublas.cpp emulation/runtime.cpp emulation/threads.cpp)
target_include_directories(emulated_cuda PRIVATE emulation)
target_link_libraries(emulated_cuda PRIVATE gatework::kernels Boost::context Eigen3::Eigen fmt::fmt)
# Kernels view shared memory and packed weights as several types, as CUDA allows. Unoptimised, they
# would be too slow to test.
target_compile_options(emulated_cuda PRIVATE -fno-strict-aliasing $<$<CONFIG:Debug>:-O1>)
if(GATEWORK_INNER_LOOP_OPTIONS)  # The stand-ins for the card and for cuBLAS, and not the kernels.
  set_property(SOURCE emulation/cublas.cpp emulation/threads.cpp
               PROPERTY COMPILE_OPTIONS ${GATEWORK_INNER_LOOP_OPTIONS})
endif()
# AddressSanitizer's check for a use after return more than doubles the time of the emulation's fibers.
if(GATEWORK_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(emulated_cuda PRIVATE --param=asan-use-after-return=0)
endif()

gatework_tests(cuda bench_test.cpp cuda_test.cpp device_choice_test.cpp kernel_log_test.cpp)
add_dependencies(cuda_tests gatework emulated_cuda)
target_link_libraries(cuda_tests PRIVATE nlohmann_json::nlohmann_json)

# The conformance suite again, on the emulation and on a card. Without a card that one is skipped.
foreach(suite kernels core)
  gatework_discover_tests(${suite}_on_emulated_cuda ${suite}_tests ENVIRONMENT GATEWORK_TEST_DEVICE=cuda
    ENVIRONMENT_MODIFICATION GATEWORK_CUDA_MODULE=set:$<TARGET_FILE:emulated_cuda>)
  if(NOT GATEWORK_SANITIZE)
    add_test(NAME ${suite}_on_a_card COMMAND ${suite}_tests)
    set_tests_properties(${suite}_on_a_card PROPERTIES
      ENVIRONMENT GATEWORK_TEST_DEVICE=cuda SKIP_RETURN_CODE 77)
  endif()
endforeach()
add_test(NAME recipes_on_emulated_cuda COMMAND nlp_tests "--test-case=*Keras*,*Hugging Face*")
set_tests_properties(recipes_on_emulated_cuda PROPERTIES ENVIRONMENT
  "GATEWORK_TEST_DEVICE=cuda;GATEWORK_CUDA_MODULE=$<TARGET_FILE:emulated_cuda>")
