add_library(gatework_kernels INTERFACE)
add_library(gatework::kernels ALIAS gatework_kernels)
target_include_directories(gatework_kernels INTERFACE include)
