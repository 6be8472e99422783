# Fails if an object file built for a SIMD target defines a function that other files could link to, besides its entry
# point. The linker might choose that copy for code that runs on any CPU.
if(NOT OBJECTS)
  message(FATAL_ERROR "no object files were given")
endif()
foreach(object IN LISTS OBJECTS)
  execute_process(COMMAND ${NM} --defined-only --extern-only --demangle ${object} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " [TW] [^\n]+" functions "${symbols}")
  list(FILTER functions EXCLUDE REGEX "cogens::avx[0-9]+_kernels<|N_AVX[23]")
  if(functions)
    message(FATAL_ERROR "${object} exports ${functions}; mark it COGENS_INLINE")
  endif()
endforeach()
