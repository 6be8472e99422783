# Compilers and flags, gathered in the cogens_internal target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

set(COGENS_WITH_CUDA OFF)
if(COGENS_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
    if(nvcc_banner MATCHES "release (1[2-9]|[2-9][0-9])\\.")
      set(COGENS_WITH_CUDA ON)
    endif()
  endif()
endif()

add_library(cogens_internal INTERFACE)
target_include_directories(cogens_internal INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)

# The same bits everywhere need every rounding to be the one that the source spells out. Without the second flag,
# g++ 12 still fuses multiplications and additions when it vectorises straight-line code.
target_compile_options(cogens_internal INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-tree-slp-vectorize;-fno-fast-math;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wconversion;-Wshadow>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${COGENS_WERROR}>>:-Werror>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(cogens_internal INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)  # false alarms in std::string
endif()

if(COGENS_SANITIZE)
  # Not in SIMD objects, where the instrumentation would leave shared functions out of line.
  set(sanitized $<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<BOOL:$<TARGET_PROPERTY:COGENS_SIMD>>>>)
  add_compile_options("$<${sanitized}:-fsanitize=${COGENS_SANITIZE};-fno-sanitize-recover=all;-g1;-O1>")
  # A sanitizer calls dlopen from its own library, which heeds the program's RPATH but not its RUNPATH.
  add_link_options(-fsanitize=${COGENS_SANITIZE} -fno-sanitize-recover=all LINKER:--disable-new-dtags)
endif()

if(COGENS_WITH_CUDA)
  # `native` fails on a machine with no GPU. Turing's PTX serves any GPU that is not named.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90-real)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_RUNTIME_LIBRARY None)
  enable_language(CUDA)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # as in Debian 12: it does not know nvcc's flag
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  # Static, so that the program starts on a machine with no driver; named, so that a project without CUDA can link to us.
  find_package(CUDAToolkit REQUIRED GLOBAL)
  target_link_libraries(cogens_internal INTERFACE $<LINK_ONLY:CUDA::cudart_static>)
  target_compile_options(cogens_internal INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--default-stream=per-thread;--Werror=cross-execution-space-call>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-ffp-contract=off>")
else()
  message(STATUS "cogens: building without the GPU backend, which needs nvcc 12 or newer")
endif()
