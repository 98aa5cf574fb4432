find_package(Eigen3 REQUIRED NO_MODULE)
find_package(xsimd REQUIRED)

gatework_library(kernels
  src/backend.cpp src/buffer.cpp src/cuda_loader.cpp src/devices.cpp src/machine.cpp src/modules.cpp
  src/profiler.cpp src/wording.cpp src/stepwise_recurrence.cpp src/cpu/host_backend.cpp)
target_link_libraries(gatework_kernels PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
set_property(SOURCE src/modules.cpp PROPERTY COMPILE_DEFINITIONS
  MODULES_FROM_PROGRAM="../${GATEWORK_MODULES}")
if(NOT PROJECT_IS_TOP_LEVEL)
  target_link_options(gatework_kernels INTERFACE
                      $<BUILD_INTERFACE:LINKER:-rpath,${CMAKE_RUNTIME_OUTPUT_DIRECTORY}>)
endif()

# Compiles the CPU kernels for one instruction set. The copy gets namespaces of its own, Eigen's
# included: the linker would otherwise keep one of each inline function, and a processor without
# AVX-512 might be handed the AVX-512 one.
function(add_cpu_kernels isa)
  set(target gatework_cpu_${isa})
  add_library(${target} OBJECT
    src/cpu/attention.cpp src/cpu/cpu_backend.cpp src/cpu/dropout.cpp src/cpu/eigen_products.cpp
    src/cpu/fused_backward.cpp src/cpu/fused_forward.cpp src/cpu/operands.cpp src/cpu/panels.cpp
    src/cpu/running_batch.cpp src/cpu/stream_kernels.cpp src/cpu/tile.cpp src/cpu/tiled_products.cpp)
  gatework_configure(${target})
  target_include_directories(${target} PRIVATE include src src/cpu/isa/${isa})
  target_link_libraries(${target} PRIVATE Eigen3::Eigen xsimd OpenMP::OpenMP_CXX)
  target_compile_definitions(${target} PRIVATE
    GATEWORK_ISA=${isa} Eigen=Eigen_${isa} EIGEN_DONT_PARALLELIZE EIGEN_NO_DEBUG)
  # Optimised in debug builds too, so that small standard functions are inlined and not shared.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Debug>:-O2> ${ARGN})
  if(NOT isa STREQUAL baseline)  # That copy of the same sources keeps every sanitizer's checks.
    target_compile_options(${target} PRIVATE ${GATEWORK_INNER_LOOP_OPTIONS})
  endif()
  target_sources(gatework_kernels PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# Alone, so that what is inlined in Eigen does not depend on the other kernels.
set_property(SOURCE src/cpu/eigen_products.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
add_cpu_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_cpu_kernels(avx2 -mavx2 -mfma -mprfchw)
  set(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mprfchw)
  add_cpu_kernels(avx512 ${avx512})
  add_cpu_kernels(avx512_vnni ${avx512} -mavx512vnni)
  # Editors and the linter see one copy of the kernels. .ci/run lints the others' isa.hpp.
  set_target_properties(gatework_cpu_baseline gatework_cpu_avx2 gatework_cpu_avx512
                        PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

# For programs, which unlike libraries may choose how the process's OpenMP threads wait.
add_library(gatework_short_waits INTERFACE)
add_library(gatework::short_waits ALIAS gatework_short_waits)
if(OpenMP_gomp_LIBRARY)
  find_library(static_openmp libgomp.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} NO_CACHE)
  if(static_openmp)
    target_sources(gatework_short_waits INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/src/cpu/short_waits.cpp)
    # Whole, so that no part of it comes from the shared copy that the libraries ask for.
    target_link_options(gatework_short_waits INTERFACE
                        "LINKER:--whole-archive,${static_openmp},--no-whole-archive")
  endif()
endif()
