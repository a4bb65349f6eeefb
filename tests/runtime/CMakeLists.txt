set(flags)
foreach(flag ${ANYWARP_SANITIZE_FLAGS})
  # A comma separates flags after -Xcompiler.
  string(REGEX REPLACE "=.*" "=" option ${flag})
  string(REPLACE "," ",${option}" flag ${flag})
  list(APPEND flags -Xcompiler ${flag})
endforeach()

anywarp_cuda_test(runtime_api
  SOURCES harness.cpp device.cpp memory.cpp streams.cu launches.cu progress.cu faults.cu
          driver.cpp libraries.cpp graphs.cu owners.cu textures.cu layouts.cpp grid_barrier.cu
          frees.cu blocking.cu kernel_handles.cu pointers.cu
  FLAGS ${flags})
anywarp_cuda_program(runtime_plugin SOURCES plugin.cu FLAGS ${flags} -shared)
add_dependencies(runtime_api runtime_plugin)
anywarp_cuda_test(runtime_nested
  SOURCES harness.cpp nested.cu nested_other.cu managed.cu per_thread.cpp
  FLAGS ${flags} -rdc=true --default-stream per-thread)
anywarp_script_tests(runtime)

# Everything must also get on with a single worker, and with more workers than cores.
foreach(program runtime_api runtime_nested)
  get_test_property(${program}.cpu ENVIRONMENT environment)
  foreach(threads 1 7)
    add_test(NAME ${program}.threads${threads} COMMAND ${PROJECT_BINARY_DIR}/tests/${program})
    set_tests_properties(${program}.threads${threads} PROPERTIES TIMEOUT 300
      ENVIRONMENT "${environment};ANYWARP_THREADS=${threads}")
  endforeach()
endforeach()
