pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)

add_library(gatework_server STATIC
  address.cpp answers.cpp form_page.cpp http.cpp requests.cpp server.cpp workers.cpp)
gatework_configure(gatework_server)
target_link_libraries(gatework_server PUBLIC gatework_report PRIVATE fmt::fmt PkgConfig::microhttpd)
