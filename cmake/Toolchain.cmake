# Compilers and flags, gathered in the cogens_internal target, and in cogens::kernel_options for outside learners.

include(${CMAKE_CURRENT_LIST_DIR}/Kernels.cmake)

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
set(same_bits "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-tree-slp-vectorize;-fno-fast-math;-fno-math-errno>")
if(COGENS_WITH_CUDA)
  list(APPEND same_bits
    "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--default-stream=per-thread;--Werror=cross-execution-space-call>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-ffp-contract=off>")
endif()

target_compile_options(cogens_internal INTERFACE "${same_bits}"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wconversion;-Wshadow>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${COGENS_WERROR}>>:-Werror>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(cogens_internal INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)  # false alarms in std::string
endif()

# Two slips in a rule that would give wrong numbers are errors. Scalar code computes `0.1 * x` in double, and SIMD code in
# float; and nvcc only warns of a call to a constexpr function of the host, such as std::max, which a GPU cannot make.
add_library(cogens_kernel_options INTERFACE)
add_library(cogens::kernel_options ALIAS cogens_kernel_options)
target_compile_options(cogens_kernel_options INTERFACE "${same_bits}"
  "$<$<COMPILE_LANGUAGE:CXX>:-O2;-Werror=double-promotion>" "$<$<COMPILE_LANGUAGE:CUDA>:--diag-error=20013,20015>")
target_compile_features(cogens_kernel_options INTERFACE cxx_std_20)
target_include_directories(cogens_kernel_options INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
set_target_properties(cogens_kernel_options PROPERTIES COGENS_SOURCES ${PROJECT_SOURCE_DIR})

if(COGENS_SANITIZE)
  # Not in SIMD objects, where the instrumentation would leave shared functions out of line.
  set(sanitized $<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<BOOL:$<TARGET_PROPERTY:COGENS_SIMD>>>>)
  add_compile_options("$<${sanitized}:-fsanitize=${COGENS_SANITIZE};-fno-sanitize-recover=all;-g1;-O1>")
  # A sanitizer calls dlopen from its own library, which heeds the program's RPATH but not its RUNPATH.
  set(sanitizer_link_options -fsanitize=${COGENS_SANITIZE} -fno-sanitize-recover=all LINKER:--disable-new-dtags)
  add_link_options(${sanitizer_link_options})
endif()

if(COGENS_WITH_CUDA)
  # `native` fails on a machine with no GPU. Turing's PTX serves any GPU that is not named.
  set(cuda_architectures 75-virtual 80-real 90-real)
  if(DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(cuda_architectures ${CMAKE_CUDA_ARCHITECTURES})
  elseif(DEFINED ENV{CUDAARCHS})
    set(cuda_architectures $ENV{CUDAARCHS})
  endif()
  set_target_properties(cogens_kernel_options PROPERTIES
    COGENS_NVCC ${CMAKE_CUDA_COMPILER} COGENS_CUDA_ARCHITECTURES "${cuda_architectures}")
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_RUNTIME_LIBRARY None)
  cogens_enable_cuda()
  # Static, so that the program starts on a machine with no driver; named, so that a project without CUDA can link to us.
  find_package(CUDAToolkit REQUIRED GLOBAL)
  target_link_libraries(cogens_internal INTERFACE $<LINK_ONLY:CUDA::cudart_static>)
else()
  message(STATUS "cogens: building without the GPU backend, which needs nvcc 12 or newer")
endif()
