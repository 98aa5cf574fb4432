# The settings that all of the project's targets share.

function(gatework_configure target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  # Clang's analyser looks inside the sources of a batch only if its file has this name.
  set_target_properties(${target} PROPERTIES UNITY_BUILD_FILENAME_PREFIX UnifiedSource)
  target_compile_definitions(${target} PRIVATE GATEWORK_VERSION="${PROJECT_VERSION}")
  # Without -ffp-contract=off the compiler may fuse a*b+c in one copy of a formula and not in
  # another, and results would then depend on how rows are divided among threads.
  set(options -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
  if(GATEWORK_WERROR)
    list(APPEND options -Werror)
  endif()
  if(GATEWORK_SANITIZE)
    list(APPEND options -fsanitize=${GATEWORK_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=${GATEWORK_SANITIZE})
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
endfunction()

# Options for the inner loops in which the sanitized tests spend their time. Below -O2, or with these
# checks, vectors stay in memory, and a product takes twenty times as long. Every load and store is
# still checked, and so are indices, shifts and signed overflow.
if(GATEWORK_SANITIZE MATCHES "address")
  set(GATEWORK_INNER_LOOP_OPTIONS -O2 -fno-sanitize-address-use-after-scope
                                  -fno-sanitize=alignment,null,object-size,pointer-overflow,vptr)
endif()

# gatework_library(core a.cpp b.cpp) makes gatework::core from the current folder.
function(gatework_library name)
  add_library(gatework_${name} STATIC ${ARGN})
  add_library(gatework::${name} ALIAS gatework_${name})
  gatework_configure(gatework_${name})
  target_include_directories(gatework_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
  target_link_libraries(gatework_${name} PRIVATE fmt::fmt)
endfunction()

# A shared library that gatework loads when it is wanted, and finds beside the program.
function(gatework_module target)
  add_library(${target} MODULE ${ARGN})
  gatework_configure(${target})
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()
