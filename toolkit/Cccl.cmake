# Thrust, CUB and libcu++, unmodified, from their makers' Apache-licensed package. It has CCCL 3.2
# as of September 2025. In 3.0, four headers may only be used with NVIDIA's GPUs; the releases since
# open NVIDIA's driver by its file name, so only `anywarp run` would lead them to the CPU device.
# The headers are the same on every platform.
anywarp_wheel(CCCL cuda-cccl==0.2.1 PLATFORM manylinux_2_26_x86_64
  SHA256 51e7e9c3f73e4410fe9fa0216798cd23a9c26ad8bdb601c5a1cb9b6cde96d291
  PATTERNS cuda/cccl/headers/include)
if(CCCL_IS_NEW)
  file(REMOVE_RECURSE ${ANYWARP_INCLUDE_DIR}/cccl ${ANYWARP_INCLUDE_DIR}/nv)
endif()

set(cccl_headers ${CCCL_UNPACKED}/cuda/cccl/headers/include)
file(COPY ${cccl_headers}/ DESTINATION ${ANYWARP_INCLUDE_DIR}/cccl PATTERN *.py EXCLUDE)
file(COPY ${cccl_headers}/nv DESTINATION ${ANYWARP_INCLUDE_DIR} PATTERN *.py EXCLUDE)

# The package lacks CCCL's CMake files, so these give the targets that projects link.
include(CMakePackageConfigHelpers)
foreach(package CCCL CUB libcudacxx Thrust)
  string(TOLOWER ${package} name)
  set(config ${ANYWARP_TOOLKIT}/lib/cmake/${name}/${name}-config)
  configure_file(cccl-config.cmake ${config}.cmake COPYONLY)
  write_basic_package_version_file(${config}-version.cmake VERSION 3.2.0
                                   COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
endforeach()
