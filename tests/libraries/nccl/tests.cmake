foreach(name random_calls communicators)
  anywarp_cuda_test(libraries_nccl_${name} SOURCES nccl/${name}.cu FLAGS -O1 LIBRARIES -lnccl)
endforeach()
anywarp_cuda_test(libraries_nccl_faults SOURCES nccl/faults.cu FLAGS -O1 LIBRARIES -lnccl CPU_ONLY)
set(random_calls ${PROJECT_BINARY_DIR}/tests/libraries_nccl_random_calls)
set(communicators ${PROJECT_BINARY_DIR}/tests/libraries_nccl_communicators)

# nccl_test(NAME [VARIABLE=VALUE...] COMMAND...): a run with several CPU devices or processes.
function(nccl_test name)
  add_test(NAME libraries_nccl.${name} COMMAND env ANYWARP_DEVICE=cpu
    ANYWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache ${ARGN})
  set_tests_properties(libraries_nccl.${name} PROPERTIES TIMEOUT 300)
endfunction()

nccl_test(communicators ANYWARP_CPU_DEVICES=5 ${communicators})
nccl_test(one_thread ANYWARP_CPU_DEVICES=4 ${random_calls} 2 200)
nccl_test(threads ANYWARP_CPU_DEVICES=3 ${random_calls} 3 100 threads)
nccl_test(one_worker ANYWARP_CPU_DEVICES=3 ANYWARP_THREADS=1 ${random_calls} 4 60 threads)
nccl_test(small_channels ANYWARP_CPU_DEVICES=20 ${random_calls} 5 10)
nccl_test(processes ${random_calls} 6 100 processes 3)
anywarp_checked_test(libraries_nccl.check_communicators env ANYWARP_CPU_DEVICES=3 ${communicators})
anywarp_checked_test(libraries_nccl.check_threads
  env ANYWARP_CPU_DEVICES=3 ${random_calls} 7 40 threads)
anywarp_checked_test(libraries_nccl.check_processes ${random_calls} 8 40 processes 2)

add_test(NAME libraries_nccl.from_c
  COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/from_c.sh)
set_tests_properties(libraries_nccl.from_c PROPERTIES TIMEOUT 300
  ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin)
