# Installs the package, moves it, and builds and runs the example rule against it, as a user would.

set(scratch ${BUILD}/package_test)
file(REMOVE_RECURSE ${scratch})

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${scratch} RESULT_VARIABLE status OUTPUT_VARIABLE out ERROR_VARIABLE err)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN}: ${status}\n${out}\n${err}")
  endif()
  set(out "${out}" PARENT_SCOPE)
endfunction()

function(digest variable)
  run(${ARGN} --agents 500 --json)
  string(JSON found GET "${out}" digest)
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

function(expect_equal a b)
  if(NOT ${a} STREQUAL ${b})
    message(FATAL_ERROR "the digest of ${a} is ${${a}}, but that of ${b} is ${${b}}")
  endif()
endfunction()

file(COPY ${EXAMPLE}/ DESTINATION ${scratch}/example)
run(${CMAKE_COMMAND} --install ${BUILD} --component cogens --prefix ${scratch}/first)
set(prefix "${scratch}/moved here")
file(RENAME ${scratch}/first ${prefix})

digest(built ${BUILD}/cogens run operant)
digest(installed ${prefix}/${BINDIR}/cogens run operant)
expect_equal(built installed)

# Flags that would change the bits, if the package's own did not prevail.
run(${CMAKE_COMMAND} -S example -B example/build -G ${GENERATOR} -DCMAKE_PREFIX_PATH=${prefix}
  -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_FLAGS=-ffp-contract=fast)
run(${CMAKE_COMMAND} --build example/build)

set(program example/build/reward_penalty)
digest(usual ${program} run reward-penalty --out results)
run(${program} replay results 499)
digest(portable ${program} run reward-penalty --simd portable)
expect_equal(usual portable)

file(REMOVE_RECURSE ${scratch})
