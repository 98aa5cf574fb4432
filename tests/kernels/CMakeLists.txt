gatework_tests(kernels maths_test.cpp operations_test.cpp precision_test.cpp sums_test.cpp
               transformer_test.cpp)
target_link_libraries(kernels_tests PRIVATE gatework::core)

if(TARGET gatework_cpu_avx2 AND NOT GATEWORK_SANITIZE)
  foreach(isa avx2 avx512 avx512_vnni)
    add_test(NAME ${isa}_code_is_private
             COMMAND ${CMAKE_COMMAND} -DISA=${isa} -DNM=${CMAKE_NM}
                     "-DOBJECTS=$<TARGET_OBJECTS:gatework_cpu_${isa}>"
                     -P ${CMAKE_CURRENT_SOURCE_DIR}/private_code.cmake)
  endforeach()
endif()
