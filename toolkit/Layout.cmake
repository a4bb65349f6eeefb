# The programs and libraries that build systems look for in a CUDA toolkit.
set(libraries ${ANYWARP_TOOLKIT}/lib)
file(MAKE_DIRECTORY ${ANYWARP_TOOLKIT}/bin ${libraries}/stubs ${ANYWARP_TOOLKIT}/nvvm/libdevice
  ${ANYWARP_TOOLKIT}/run/cpu)
file(CREATE_LINK ../../../bin/anywarp-cc ${ANYWARP_TOOLKIT}/bin/nvcc SYMBOLIC)
file(CREATE_LINK lib ${ANYWARP_TOOLKIT}/lib64 SYMBOLIC)
file(CREATE_LINK ../../libmath.bc ${ANYWARP_TOOLKIT}/nvvm/libdevice/libdevice.10.bc SYMBOLIC)
file(CREATE_LINK ../include ${ANYWARP_TOOLKIT}/nvvm/include SYMBOLIC)
file(CREATE_LINK ../lib ${ANYWARP_TOOLKIT}/nvvm/lib64 SYMBOLIC)

file(CREATE_LINK ../../libanywarp_cudart.a ${libraries}/libcudart_static.a SYMBOLIC)
foreach(name anywarp_cudart anywarp_cpu anywarp_rtc)
  file(CREATE_LINK ../../lib${name}.so ${libraries}/lib${name}.so SYMBOLIC)
endforeach()
# Linker scripts. The library has no soname, so a program records its path and needs no run path.
file(CONFIGURE OUTPUT ${libraries}/libcudart.so CONTENT "INPUT(libanywarp_cudart.so)\n")
file(CONFIGURE OUTPUT ${libraries}/libcuda.so
     CONTENT "INPUT(libcudart_static.a AS_NEEDED(-lstdc++ -lm))\n")

foreach(name nvrtc nvvm nvJitLink)
  file(CONFIGURE OUTPUT ${libraries}/lib${name}.so CONTENT "INPUT(libanywarp_rtc.so)\n")
  file(CREATE_LINK lib${name}.so ${libraries}/lib${name}_static.a SYMBOLIC)
endforeach()

# The names that programs load. `anywarp run` puts run/ on the loader's path, and unless a GPU is
# used, run/cpu/.
foreach(name nvrtc.so.13 nvrtc.so nvvm.so.4 nvvm.so nvJitLink.so.13 nvJitLink.so)
  file(CREATE_LINK ../../libanywarp_rtc.so ${ANYWARP_TOOLKIT}/run/lib${name} SYMBOLIC)
endforeach()
foreach(suffix so so.1)
  file(CREATE_LINK ../../../libanywarp_cpu.so ${ANYWARP_TOOLKIT}/run/cpu/libcuda.${suffix} SYMBOLIC)
endforeach()
foreach(suffix so so.13)
  file(CREATE_LINK ../../../libanywarp_cudart.so ${ANYWARP_TOOLKIT}/run/cpu/libcudart.${suffix}
       SYMBOLIC)
endforeach()
# For a machine with a GPU and no toolkit, where clients look under CUDA_HOME.
file(CREATE_LINK ../../libanywarp_cudart.so ${libraries}/libcudart.so.13 SYMBOLIC)
configure_file(python/sitecustomize.py ${ANYWARP_TOOLKIT}/python/sitecustomize.py COPYONLY)

# What these hold in NVIDIA's toolkit is in our runtime or in our headers.
foreach(name cudadevrt culibos nvToolsExt nvtx3interop nvrtc-builtins_static)
  file(CONFIGURE OUTPUT ${libraries}/lib${name}.a CONTENT "!<arch>\n")
endforeach()

# stand_in(NAME TEXT): a library with no functions, which makes the linker show the text.
function(stand_in name text)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.s)
  file(CONFIGURE OUTPUT ${source}
       CONTENT ".section .gnu.warning\n.string \"${text}\"\n.section .note.GNU-stack\n")
  # If the list has changed, the file may be a link to another library.
  add_custom_command(OUTPUT ${libraries}/lib${name}.so DEPENDS ${source} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E rm -f ${libraries}/lib${name}.so
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-mc -filetype=obj ${source} -o ${libraries}/lib${name}.so)
  set(stand_ins ${stand_ins} ${libraries}/lib${name}.so PARENT_SCOPE)
endfunction()

# With these, a project still configures, and builds those of its targets that call none of them.
file(STRINGS absent_libraries.txt families)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS absent_libraries.txt)
foreach(family ${families})
  string(REGEX MATCHALL "[^: ]+" names ${family})
  list(POP_FRONT names title first)
  stand_in(${first} "anywarp does not provide ${title}")
  foreach(name ${names})
    file(CREATE_LINK lib${first}.so ${libraries}/lib${name}.so SYMBOLIC)
  endforeach()
  foreach(name ${first} ${names})
    file(CREATE_LINK lib${first}.so ${libraries}/lib${name}_static.a SYMBOLIC)
  endforeach()
endforeach()
add_custom_target(anywarp_stand_ins ALL DEPENDS ${stand_ins})
