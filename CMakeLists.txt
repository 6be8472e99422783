cmake_minimum_required(VERSION 3.25)
project(cogens VERSION 0.1.0 LANGUAGES CXX)

option(COGENS_CUDA "Build the GPU backend if nvcc is found" ON)
option(COGENS_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(COGENS_FETCH "Fetch pinned copies of the libraries that are not installed" ON)
option(COGENS_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Learners.cmake)

add_library(cogens STATIC
  src/cpu/host_engine.cpp
  src/cpu/targets.cpp
  src/ensemble/backend.cpp
  src/ensemble/batch.cpp
  src/ensemble/replay.cpp
  src/ensemble/run.cpp
  src/ensemble/simulate.cpp
  src/ensemble/verify.cpp
  src/learners/column.cpp
  src/learners/data_problem.cpp
  src/learners/fast_data.cpp
  src/learners/proof_setup.cpp
  src/learners/rare_setup.cpp
  src/learners/registry.cpp
  src/learners/selection_setup.cpp
  src/reference/data.cpp
  src/reference/drift.cpp
  src/reference/program.cpp
  src/reference/selection.cpp
  src/reproduce/artas_claims.cpp
  src/reproduce/lab.cpp
  src/reproduce/oldl_claims.cpp
  src/reproduce/reproduce.cpp
  src/results/agent_rows.cpp
  src/results/folder.cpp
  src/results/output_file.cpp
  src/results/stored.cpp
  src/results/summary_json.cpp
  src/results/tables.cpp
  src/results/text.cpp
  src/statistics/estimates.cpp
  src/statistics/fits.cpp
  src/statistics/proof.cpp
  src/statistics/rare.cpp
  src/statistics/summary.cpp
  src/statistics/tally.cpp
  src/study/cell.cpp
  src/study/cell_text.cpp
  src/study/data_set.cpp
  src/study/files.cpp
  src/study/grid.cpp
  src/study/records.cpp
  src/study/settings.cpp
  src/study/study.cpp
  src/study/table_layout.cpp
  src/theory/lock_in.cpp
  src/theory/rewards.cpp
  src/theory/selection_theory.cpp
  $<IF:$<BOOL:${COGENS_WITH_CUDA}>,kernels/gpu.cu,kernels/no_cuda.cpp>)
add_library(cogens::cogens ALIAS cogens)
target_include_directories(cogens PUBLIC include)
target_compile_features(cogens PUBLIC cxx_std_20)
set_source_files_properties(src/ensemble/run.cpp PROPERTIES COMPILE_DEFINITIONS COGENS_VERSION="${PROJECT_VERSION}")
target_link_libraries(cogens PRIVATE cogens_internal)

cogens_add_learner(oldl Oldl src/learners/oldl_problem.cpp src/learners/oldl_rewards.cpp src/reference/oldl.cpp)
cogens_add_learner(dl Dl src/learners/dl_fit.cpp src/learners/dl_problem.cpp src/reference/dl.cpp)
cogens_add_learner(operant Operant)
cogens_add_learner(artas Artas src/learners/artas_problem.cpp src/study/bdf.cpp src/study/built_in_fonts.cpp
  src/study/puzzle.cpp src/reference/action_selection.cpp src/reference/art.cpp src/reference/artas.cpp)

add_executable(cogens_cli src/cli/breakdown.cpp src/cli/claim_lines.cpp src/cli/fit_lines.cpp src/cli/main.cpp src/cli/pictures.cpp src/cli/progress_bar.cpp
  src/cli/report.cpp src/cli/show.cpp src/cli/theory_lines.cpp)
target_link_libraries(cogens_cli PRIVATE cogens cogens_internal CLI11::CLI11)
set_target_properties(cogens_cli PROPERTIES OUTPUT_NAME cogens)

if(COGENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
