find_package(CLI11 REQUIRED)

add_executable(gatework
  arguments.cpp console.cpp main.cpp tasks.cpp training_session.cpp
  bench.cpp compare.cpp eval.cpp explore.cpp export.cpp info.cpp inspect.cpp predict.cpp profile.cpp
  recipes.cpp serve.cpp train.cpp
  forecast.cpp language.cpp sequences.cpp)
gatework_configure(gatework)
target_link_libraries(gatework
  PRIVATE gatework::short_waits gatework_server CLI11::CLI11 fmt::fmt)
foreach(module gatework_cuda gatework_mpi)
  if(TARGET ${module})
    add_dependencies(gatework ${module})
  endif()
endforeach()
# CLI11 is confined to this file. It runs once, and takes twice as long to compile at -O3.
if(GATEWORK_SANITIZE)
  set_property(SOURCE arguments.cpp PROPERTY COMPILE_OPTIONS -O0)
else()
  set_property(SOURCE arguments.cpp PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
endif()
