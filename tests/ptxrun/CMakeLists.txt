# The stand-in CUDA runtime, and its own tests. It is built for this machine's CPU, which is several times faster.

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(ptxrun SHARED ${sources})
target_compile_features(ptxrun PRIVATE cxx_std_20)
target_include_directories(ptxrun SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(ptxrun PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(ptxrun PRIVATE <algorithm> <atomic> <functional> <map> <memory> <mutex> <optional> <string> <vector>)

# Optimised in every configuration, and with every rounding as the source spells it out.
target_compile_options(ptxrun PRIVATE
  -O2 -ftree-vectorize -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-semantic-interposition
  -Wall -Wextra -Wno-missing-field-initializers $<IF:$<CXX_COMPILER_ID:GNU>,-Wno-restrict,-Wno-pass-failed> -march=native)

# The library takes the name, and the symbol version, of the toolkit's own.
set(soname libcudart.so.${CUDAToolkit_VERSION_MAJOR})
file(CONFIGURE OUTPUT exports.map CONTENT "${soname} { global: cuda*; __cuda*; ptxrunTakeCounts; local: *; };\n")
target_link_options(ptxrun PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
set_target_properties(ptxrun PROPERTIES
  OUTPUT_NAME cudart SOVERSION ${CUDAToolkit_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)

add_subdirectory(tests)
