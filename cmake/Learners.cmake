# cogens_add_learner(<name> <Type>)
#
# Registers the learner declared in src/learners/<name>.cpp, and compiles cogens::<Type>, from
# include/cogens/learners/<name>.hpp, for every target.

set(COGENS_SIMD_TARGETS "")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(COGENS_SIMD_TARGETS avx2 avx512)
  set(COGENS_FLAGS_avx2 -march=haswell -maes -mtune=generic)
  set(COGENS_FLAGS_avx512 -march=skylake-avx512 -mtune=generic)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(COGENS_SIMD_TARGETS neon)
  set(COGENS_FLAGS_neon -march=armv8-a+crypto)  # Highway asks for it, though no such instruction is used
endif()

function(cogens_add_target_object name type target source)
  set(object cogens_${name}_${target})
  add_library(${object} OBJECT ${source})
  target_link_libraries(${object} PRIVATE cogens_internal)
  target_compile_definitions(${object} PRIVATE COGENS_LEARNER=${type} COGENS_TARGET_KERNELS=${target}_kernels
    COGENS_LEARNER_HEADER="cogens/learners/${name}.hpp")
  # Otherwise g++ leaves a learner's lambdas out of line once its loop has a large stack frame.
  target_compile_options(${object} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-finline-limit=20000;--param=large-stack-frame=1000000;--param=large-function-insns=100000>")
  if(target IN_LIST COGENS_SIMD_TARGETS)
    set_target_properties(${object} PROPERTIES COGENS_SIMD ON)
    target_compile_definitions(${object} PRIVATE COGENS_SIMD)
    # Optimised in every configuration, so that no inline function is left out of line with these instructions in it.
    target_compile_options(${object} PRIVATE -O2 ${COGENS_FLAGS_${target}})
    set_property(GLOBAL APPEND PROPERTY COGENS_SIMD_OBJECTS $<TARGET_OBJECTS:${object}>)
  endif()
  target_sources(cogens PRIVATE $<TARGET_OBJECTS:${object}>)
endfunction()

function(cogens_add_learner name type)
  foreach(target portable ${COGENS_SIMD_TARGETS})
    cogens_add_target_object(${name} ${type} ${target} src/cpu/target.cpp)
  endforeach()
  cogens_add_target_object(${name} ${type} gpu_layout src/cpu/gpu_layout.cpp)
  if(COGENS_WITH_CUDA)
    cogens_add_target_object(${name} ${type} cuda kernels/target.cu)
  else()
    cogens_add_target_object(${name} ${type} no_cuda kernels/no_cuda_target.cpp)
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY COGENS_REGISTERED "COGENS_REGISTER(${name})\n")
endfunction()

function(cogens_write_registry)
  get_property(registered GLOBAL PROPERTY COGENS_REGISTERED)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/registered_learners.inc CONTENT "${registered}")
endfunction()
cmake_language(DEFER CALL cogens_write_registry)
