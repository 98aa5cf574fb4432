# What `cmake --install`, CPack and a wheel hold.
include(CMakePackageConfigHelpers)

foreach(module gatework_cuda gatework_http gatework_mpi)
  if(TARGET ${module})
    list(APPEND modules ${module})
    set_target_properties(${module} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endforeach()

if(GATEWORK_PORTABLE)
  # The program must be at a known place relative to its libraries, so the command is a launcher.
  # The one that auditwheel would write does not find the program after `pip install --user`.
  file(CONFIGURE OUTPUT launcher.py CONTENT [[
#!python
import os
import sys
from importlib.util import find_spec

package = os.path.dirname(find_spec("gatework").origin)
os.execv(os.path.join(package, "gatework"), sys.argv)
]])
  install(PROGRAMS ${PROJECT_BINARY_DIR}/launcher.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME gatework)
  install(TARGETS gatework _native ${modules} DESTINATION gatework)
  return()
elseif(SKBUILD)  # The program and the package each find the modules near themselves.
  install(TARGETS gatework DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(TARGETS ${modules} DESTINATION ${SKBUILD_DATA_DIR}/${GATEWORK_MODULES})
  install(TARGETS _native ${modules} DESTINATION gatework)
  return()
endif()

if(TARGET gatework)
  install(TARGETS gatework)
endif()
if(modules)
  install(TARGETS ${modules} DESTINATION ${GATEWORK_MODULES})
endif()
set(configuration ${CMAKE_INSTALL_LIBDIR}/cmake/gatework)
foreach(name kernels core io nlp series)
  if(TARGET gatework_${name})
    set_target_properties(gatework_${name} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS gatework_${name} EXPORT ${name} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(DIRECTORY ${name}/include/ TYPE INCLUDE)
    install(EXPORT ${name} NAMESPACE gatework:: DESTINATION ${configuration})
  endif()
endforeach()
configure_package_config_file(cmake/gatework-config.cmake.in gatework-config.cmake
                              INSTALL_DESTINATION ${configuration} PATH_VARS GATEWORK_MODULES)
write_basic_package_version_file(gatework-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/gatework-config.cmake
              ${PROJECT_BINARY_DIR}/gatework-config-version.cmake DESTINATION ${configuration})
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(FILES data/README.md data/sample.csv DESTINATION ${CMAKE_INSTALL_DOCDIR}/data)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gatework project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libarchive-dev, libfmt-dev, libpugixml-dev, libre2-dev, libtomlplusplus-dev, libutf8proc-dev, libxxhash-dev, pkg-config, zlib1g-dev")
include(CPack)
