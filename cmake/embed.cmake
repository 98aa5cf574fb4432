# gatework_embed(TARGET NAME FILE...) compiles text files into a target. It writes "NAME.inc",
# a list of {"file name without its extension", "contents"} pairs to #include in an initialiser.

function(gatework_embed target name)
  set(entries "")
  foreach(file IN LISTS ARGN)
    get_filename_component(stem ${file} NAME_WE)
    file(READ ${file} contents)
    string(APPEND entries "{\"${stem}\", R\"embedded(${contents})embedded\"},\n")
  endforeach()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  file(WRITE ${folder}/${name}.new "${entries}")
  file(COPY_FILE ${folder}/${name}.new ${folder}/${name}.inc ONLY_IF_DIFFERENT)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
