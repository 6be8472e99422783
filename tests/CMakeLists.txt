include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM test_sources device_engine_test.cpp)
add_executable(cogens_tests ${test_sources})
target_link_libraries(cogens_tests PRIVATE cogens cogens_internal GTest::gtest_main)
target_compile_definitions(cogens_tests PRIVATE COGENS_PROGRAM="$<TARGET_FILE:cogens_cli>" COGENS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(cogens_tests cogens_cli)

if(TARGET cogens_mpi)
  set_source_files_properties(mpi_test.cpp PROPERTIES COMPILE_DEFINITIONS COGENS_MPIEXEC="${MPIEXEC_EXECUTABLE}")
endif()

if(COGENS_WITH_CUDA)
  # The GPU's engine, built by the host compiler for Thrust's sequential system.
  target_sources(cogens_tests PRIVATE device_engine_test.cpp)
  list(TRANSFORM CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES APPEND /cccl OUTPUT_VARIABLE cccl_folders)
  target_include_directories(cogens_tests SYSTEM PRIVATE ${cccl_folders} ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_compile_definitions(cogens_tests PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
endif()

gtest_discover_tests(cogens_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

# A program of its own, since rules join the list of learners.
add_executable(cogens_rule_tests rules/rule_test.cpp support.cpp)
target_link_libraries(cogens_rule_tests PRIVATE cogens cogens_internal GTest::gtest_main)
target_include_directories(cogens_rule_tests PRIVATE .)
cogens_add_rule(cogens_rule_tests RewardPenalty ../examples/reward_penalty/reward_penalty.hpp)
cogens_add_rule(cogens_rule_tests Walk rules/walk.hpp)
# The linter need see the adapter only once.
get_directory_property(unlinted BUILDSYSTEM_TARGETS)
list(FILTER unlinted INCLUDE REGEX "^cogens_rule_tests_")
list(FILTER unlinted EXCLUDE REGEX "Walk_(portable|registration)")
set_target_properties(${unlinted} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
gtest_discover_tests(cogens_rule_tests DISCOVERY_MODE PRE_TEST)

if(COGENS_INSTALL AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME Package.BuildsAnOutsideRule
    COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DEXAMPLE=${PROJECT_SOURCE_DIR}/examples/reward_penalty
      "-DGENERATOR=${CMAKE_GENERATOR}" -DCOMPILER=${CMAKE_CXX_COMPILER} -DBINDIR=${CMAKE_INSTALL_BINDIR}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/check_package.cmake)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  get_property(simd_objects GLOBAL PROPERTY COGENS_SIMD_OBJECTS)
  add_test(NAME Build.SimdObjectsShareNoCode
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=${simd_objects}" -P ${CMAKE_CURRENT_SOURCE_DIR}/check_target_symbols.cmake)
endif()
