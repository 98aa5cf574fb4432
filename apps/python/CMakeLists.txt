find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS classifier.cpp forecaster.cpp module.cpp network.cpp stack.cpp stream.cpp)
gatework_configure(_native)
target_link_libraries(_native PRIVATE gatework_report fmt::fmt)
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

# With PYTHONPATH=build/python, the package works where it is built.
set(package ${PROJECT_BINARY_DIR}/python/gatework)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package}
                                         BUILD_RPATH ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(GLOB sources CONFIGURE_DEPENDS gatework/*.py gatework/*.pyi)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
