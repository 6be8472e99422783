# Each library is the installed one if there is one, and otherwise a pinned release, fetched into the build folder.
#
# Only their headers are used. So the program and the wheel need none of them to run, and a conda environment that
# happens to be active at build time need not stay so.

include(FetchContent)

function(cogens_fetch package version debian repository tag)
  if(NOT COGENS_FETCH)
    message(FATAL_ERROR "cogens needs ${package} ${version}: install ${debian}, or set COGENS_FETCH=ON")
  endif()
  message(STATUS "cogens: ${package} ${version} (${debian}) is not installed; fetching ${tag}")
  FetchContent_Declare(${package} ${ARGN} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON GIT_SUBMODULES "")
  FetchContent_MakeAvailable(${package})
  string(TOLOWER ${package} name)
  set(fetched ${${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

# cogens_headers(<package> <version> <its target> <Debian package> <repository> <tag> <include folder in that>)
# Sets <package>_headers to the include folders, and gives them to cogens_internal.
function(cogens_headers package version target debian repository tag folder)
  if(NOT TARGET ${target})
    find_package(${package} ${version} CONFIG QUIET)
  endif()
  if(TARGET ${target})
    get_target_property(headers ${target} INTERFACE_INCLUDE_DIRECTORIES)
  else()
    cogens_fetch(${package} ${version} ${debian} ${repository} ${tag} SOURCE_SUBDIR headers-only)
    set(headers ${fetched}/${folder})
  endif()
  target_include_directories(cogens_internal SYSTEM INTERFACE ${headers})
  set(${package}_headers ${headers} PARENT_SCOPE)
endfunction()

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)  # it has no CMake package
if(RANDOM123_INCLUDE_DIR AND NOT TARGET Random123::Random123)
  add_library(Random123::Random123 INTERFACE IMPORTED)
  target_include_directories(Random123::Random123 INTERFACE ${RANDOM123_INCLUDE_DIR})
endif()

set(github https://github.com)
cogens_headers(hwy 1.0.3 hwy::hwy libhwy-dev ${github}/google/highway.git 1.0.3 .)
cogens_headers(fmt 9 fmt::fmt libfmt-dev ${github}/fmtlib/fmt.git 9.1.0 include)
cogens_headers(CLI11 2.1 CLI11::CLI11 libcli11-dev ${github}/CLIUtils/CLI11.git v2.1.2 include)
cogens_headers(tomlplusplus 3.3 tomlplusplus::tomlplusplus libtomlplusplus-dev ${github}/marzer/tomlplusplus.git v3.3.0 include)
cogens_headers(nlohmann_json 3.11 nlohmann_json::nlohmann_json nlohmann-json3-dev ${github}/nlohmann/json.git v3.11.2 include)
cogens_headers(Eigen3 3.4 Eigen3::Eigen libeigen3-dev https://gitlab.com/libeigen/eigen.git 3.4.0 .)
cogens_headers(Random123 1.14 Random123::Random123 librandom123-dev ${github}/DEShawResearch/random123.git v1.14.0 include)
cogens_headers(Boost 1.74 Boost::headers libboost-dev ${github}/boostorg/math.git boost-1.83.0 include)
target_compile_definitions(cogens_internal INTERFACE FMT_HEADER_ONLY)
target_include_directories(cogens_kernel_options SYSTEM INTERFACE "$<BUILD_INTERFACE:${hwy_headers}>")

find_package(Threads REQUIRED)
target_link_libraries(cogens_internal INTERFACE Threads::Threads)

if(COGENS_TESTS AND NOT TARGET GTest::gtest_main)
  find_package(GTest 1.12 CONFIG QUIET)
  if(NOT GTest_FOUND)
    option(INSTALL_GTEST "" OFF)
    option(BUILD_GMOCK "" OFF)
    cogens_fetch(GTest 1.12 libgtest-dev ${github}/google/googletest.git release-1.12.1)
  endif()
endif()
