# cogens_choose_architectures(<variable> <nvcc> <every GPU?>)
#
# Sets the variable to a value for CMAKE_CUDA_ARCHITECTURES, and may set <variable>_EXTRA to a flag for nvcc.
# Machine code ("real") runs under any driver of the toolkit's
# major version, on its own generation of GPU. PTX ("virtual") runs on any later GPU, but the driver must compile it, and
# so must be as new as the toolkit.
function(cogens_choose_architectures variable nvcc every_gpu)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "[0-9]+" known "${known}")

  if(every_gpu)
    set(wanted 75 80 90 100 110 120)  # Turing; Ampere and Ada; Hopper; three kinds of Blackwell
  else()
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE present ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" wanted "${present}")
    list(TRANSFORM wanted REPLACE "\\." "")
    list(FILTER wanted EXCLUDE REGEX "^[1-6].$")  # older than Volta
  endif()

  set(chosen "")
  foreach(architecture IN LISTS wanted)
    if(architecture IN_LIST known)
      list(APPEND chosen ${architecture}-real)
    endif()
  endforeach()
  if(NOT chosen)
    # As on a cluster's login node. Hopper's machine code comes from Ampere's PTX, which saves compiling the source again.
    set(chosen 80)
    set(${variable}_EXTRA --generate-code=arch=compute_80,code=sm_90 PARENT_SCOPE)
  endif()
  list(REMOVE_DUPLICATES chosen)
  set(${variable} 75-virtual ${chosen} PARENT_SCOPE)
endfunction()
