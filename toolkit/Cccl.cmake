# Thrust, CUB and libcu++, unmodified, from their makers' package: the release that CUDA 13.0 has.
set(cccl_package nvidia-cuda-cccl==13.0.85)
set(cccl_sha256 e0da7ad981f3a8aff08241b5bfc1af868742a63e2762f53a5171c492ef242649)
set(ANYWARP_CCCL_WHEEL "" CACHE FILEPATH "A copy of the wheel ${cccl_package}, to build offline")

set(cccl_folders include/cccl include/nv lib/cmake/cccl lib/cmake/cub lib/cmake/libcudacxx
                 lib/cmake/thrust)
set(unpacked ${CMAKE_CURRENT_BINARY_DIR}/cccl)

if(NOT EXISTS ${unpacked}/${cccl_sha256})
  file(REMOVE_RECURSE ${unpacked})
  set(wheel ${ANYWARP_CCCL_WHEEL})
  if(NOT wheel)
    # The headers are the same on every platform.
    execute_process(
      COMMAND python3 -m pip download --quiet --disable-pip-version-check --no-deps
              --only-binary=:all: --platform manylinux2014_x86_64 --dest ${unpacked} ${cccl_package}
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
  file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${unpacked})
  list(TRANSFORM cccl_folders PREPEND ${ANYWARP_TOOLKIT}/ OUTPUT_VARIABLE old_copies)
  file(REMOVE_RECURSE ${old_copies})
  file(TOUCH ${unpacked}/${cccl_sha256})
endif()

foreach(folder ${cccl_folders})
  file(COPY ${unpacked}/nvidia/cu13/${folder}/ DESTINATION ${ANYWARP_TOOLKIT}/${folder})
endforeach()
