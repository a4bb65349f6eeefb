# Thrust, CUB and libcu++, unmodified, from their makers' Apache-licensed package. It has CCCL 3.2
# as of September 2025. In 3.0, four headers may only be used with NVIDIA's GPUs; the releases since
# open NVIDIA's driver by its file name, so only `anywarp run` would lead them to the CPU device.
set(cccl_package cuda-cccl==0.2.1)
set(cccl_sha256 51e7e9c3f73e4410fe9fa0216798cd23a9c26ad8bdb601c5a1cb9b6cde96d291)
set(ANYWARP_CCCL_WHEEL "" CACHE FILEPATH "A copy of the wheel ${cccl_package}, to build offline")

set(unpacked ${CMAKE_CURRENT_BINARY_DIR}/cccl)

if(NOT EXISTS ${unpacked}/${cccl_sha256})
  file(REMOVE_RECURSE ${unpacked})
  set(wheel ${ANYWARP_CCCL_WHEEL})
  if(NOT wheel)
    # The headers are the same on every platform.
    execute_process(
      COMMAND python3 -m pip download --quiet --disable-pip-version-check --no-deps
              --only-binary=:all: --platform manylinux_2_26_x86_64 --python-version 3.11
              --dest ${unpacked} ${cccl_package}
      RESULT_VARIABLE failure)
    if(failure)
      message(FATAL_ERROR "pip cannot download ${cccl_package}; name a copy in ANYWARP_CCCL_WHEEL")
    endif()
    file(GLOB wheel ${unpacked}/*.whl)
  endif()
  file(SHA256 ${wheel} found)
  if(NOT found STREQUAL cccl_sha256)
    message(FATAL_ERROR "${wheel} is not ${cccl_package}: its SHA-256 is ${found}")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${unpacked} PATTERNS cuda/cccl/headers/include)
  file(REMOVE_RECURSE ${ANYWARP_INCLUDE_DIR}/cccl ${ANYWARP_INCLUDE_DIR}/nv)
  file(TOUCH ${unpacked}/${cccl_sha256})
endif()

set(cccl_headers ${unpacked}/cuda/cccl/headers/include)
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
