# cogens_add_learner(<name> <Type>)
#
# Registers the built-in learner declared in src/learners/<name>.cpp, and compiles cogens::<Type>, from
# include/cogens/learners/<name>.hpp, for every target.
function(cogens_add_learner name type)
  cogens_add_kernels(cogens ${name} ${type} cogens/learners/${name}.hpp cogens_internal)
  set_property(GLOBAL APPEND_STRING PROPERTY COGENS_REGISTERED "COGENS_REGISTER(${name})\n")
endfunction()

function(cogens_write_registry)
  get_property(registered GLOBAL PROPERTY COGENS_REGISTERED)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/registered_learners.inc CONTENT "${registered}")
endfunction()
cmake_language(DEFER CALL cogens_write_registry)
