# The CUDA back end is a module that programs load on demand. The tests build the same sources as
# plain C++, whether or not there is an nvcc.
set(sources attention.cu blas.cu cuda_backend.cu fused_recurrence.cu marks.cu peak.cu pooling.cu
            stream.cu sums.cu)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/src/)
set(GATEWORK_CUDA_SOURCES ${sources} PARENT_SCOPE)

if(NOT GATEWORK_CUDA)
  return()
endif()
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  # Asked first, because an nvcc that does not know these architectures would stop CMake.
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner)
endif()
if(banner MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)
  # The sources are compiled once, to PTX for 7.5, and only that is assembled for each kind of card
  # that nvcc knows. The module keeps the PTX too, which the driver assembles for any other kind.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES OFF)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
    string(REGEX MATCHALL "sm_(75|80|86|90|100|120)" cards "${known}")
    list(REMOVE_DUPLICATES cards)
    list(JOIN cards "," cards)
    set(architectures --gpu-architecture=compute_75 --gpu-code=compute_75,${cards})
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit)
endif()
if(NOT TARGET CUDA::cublas)
  message(STATUS "No CUDA Toolkit 12 or later with cuBLAS: building without the CUDA back end. "
                 "An nvcc that refuses this GCC needs an older one, named in CUDAHOSTCXX")
  return()
endif()

gatework_module(gatework_cuda ${sources})
target_link_libraries(gatework_cuda PRIVATE gatework::kernels CUDA::cublas ${CMAKE_DL_LIBS})
# nvcc stops at C++20, and so must the headers of kernels/ that these sources include. Its host
# compiler may be an older GCC, whose C++ library could not link gatework::kernels.
set_target_properties(gatework_cuda PROPERTIES CUDA_STANDARD 20 LINKER_LANGUAGE CXX)
# Rounding as on the CPU: multiply-adds only where the source has them, and denormals flushed.
target_compile_options(gatework_cuda PRIVATE
  ${architectures} --extended-lambda --expt-relaxed-constexpr --fmad=false --ftz=true
  -Xptxas=--warn-on-spills,--warn-on-local-memory-usage
  "$<$<BOOL:${GATEWORK_WERROR}>:--Werror=all-warnings;-Xptxas=--warning-as-error>")
# The linter reads these sources through the tests' build of them.
set_target_properties(gatework_cuda PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
