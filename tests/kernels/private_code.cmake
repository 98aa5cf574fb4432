# Fails if the kernels for one instruction set define a function that the linker could hand to
# code for another. Every function that they export must have the set's name in its own.
execute_process(COMMAND ${NM} --defined-only --extern-only ${OBJECTS}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] [^\n]+" functions "${symbols}")
if(NOT functions)
  message(FATAL_ERROR "no functions found in ${OBJECTS}")
endif()
list(FILTER functions EXCLUDE REGEX "${ISA}|__clang_call_terminate")
if(functions)
  list(JOIN functions "\n" functions)
  message(FATAL_ERROR "built for ${ISA}, but shared with the other builds:\n${functions}")
endif()
