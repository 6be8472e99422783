# Each library is the installed one if there is one, and otherwise a pinned release, fetched into the build folder.

include(FetchContent)

# cogens_dependency(<package> <version> <target> <Debian package> <repository> <tag> [<include folder>])
# With an include folder, the library is only headers, and its own build is not used.
function(cogens_dependency package version target debian repository tag)
  if(NOT TARGET ${target})
    find_package(${package} ${version} CONFIG QUIET GLOBAL)
  endif()
  if(TARGET ${target})
    return()
  endif()
  if(NOT COGENS_FETCH)
    message(FATAL_ERROR "cogens needs ${package} ${version}: install ${debian}, or set COGENS_FETCH=ON")
  endif()
  message(STATUS "cogens: ${package} (${debian}) is not installed; fetching ${tag}")
  if(ARGN)
    set(headers_only SOURCE_SUBDIR headers-only)
  endif()
  FetchContent_Declare(${package} SYSTEM ${headers_only}
    GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON GIT_SUBMODULES "")
  FetchContent_MakeAvailable(${package})
  string(TOLOWER ${package} name)
  if(ARGN)
    cogens_headers(${target} ${${name}_SOURCE_DIR}/${ARGN})
  elseif(NOT TARGET ${target})
    add_library(${target} ALIAS ${name})
  endif()
endfunction()

function(cogens_headers target folder)
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${folder})
endfunction()

foreach(extra HWY_ENABLE_CONTRIB HWY_ENABLE_EXAMPLES HWY_ENABLE_INSTALL HWY_ENABLE_TESTS INSTALL_GTEST BUILD_GMOCK)
  option(${extra} "" OFF)
endforeach()

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)  # it has no CMake package
if(RANDOM123_INCLUDE_DIR)
  cogens_headers(Random123::Random123 ${RANDOM123_INCLUDE_DIR})
endif()

set(github https://github.com)
cogens_dependency(hwy 1.0.3 hwy::hwy libhwy-dev ${github}/google/highway.git 1.0.3)
cogens_dependency(fmt 9 fmt::fmt libfmt-dev ${github}/fmtlib/fmt.git 9.1.0)
cogens_dependency(CLI11 2.1 CLI11::CLI11 libcli11-dev ${github}/CLIUtils/CLI11.git v2.1.2 include)
cogens_dependency(tomlplusplus 3.3 tomlplusplus::tomlplusplus libtomlplusplus-dev ${github}/marzer/tomlplusplus.git v3.3.0 include)
cogens_dependency(nlohmann_json 3.11 nlohmann_json::nlohmann_json nlohmann-json3-dev ${github}/nlohmann/json.git v3.11.2 include)
cogens_dependency(Eigen3 3.4 Eigen3::Eigen libeigen3-dev https://gitlab.com/libeigen/eigen.git 3.4.0 .)
cogens_dependency(Random123 1.14 Random123::Random123 librandom123-dev ${github}/DEShawResearch/random123.git v1.14.0 include)
cogens_dependency(Boost 1.74 Boost::headers libboost-dev ${github}/boostorg/math.git boost-1.83.0 include)
if(COGENS_TESTS)
  cogens_dependency(GTest 1.12 GTest::gtest_main libgtest-dev ${github}/google/googletest.git release-1.12.1)
endif()

find_package(Threads REQUIRED)
target_link_libraries(cogens_kernel_options INTERFACE $<BUILD_INTERFACE:hwy::hwy>)

# nvcc cannot compile fmt or toml++, and has no need to: it sees only numerics/, learners/ and kernels/.
target_link_libraries(cogens_internal INTERFACE Threads::Threads hwy::hwy fmt::fmt tomlplusplus::tomlplusplus
  nlohmann_json::nlohmann_json Eigen3::Eigen Random123::Random123 Boost::headers)
