# A project as one would write it for nvcc.
cmake_minimum_required(VERSION 3.25)
project(user CXX)

include(CheckLanguage)
check_language(CUDA)
enable_language(CUDA)
find_package(CUDAToolkit 13.0 REQUIRED)

add_library(separable STATIC twice.cu caller.cu)
set_target_properties(separable PROPERTIES POSITION_INDEPENDENT_CODE ON
  CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON CUDA_ARCHITECTURES "60-real;75-virtual")

add_executable(static_runtime main.cpp)
target_link_libraries(static_runtime separable CUDA::toolkit CUDA::nvtx3 CUDA::cuda_driver CUDA::cublas)

add_executable(shared_runtime main.cpp)
set_target_properties(shared_runtime PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
target_link_libraries(shared_runtime separable CUDA::cudart)

add_executable(no_kernels no_kernels.cpp)
target_link_libraries(no_kernels CUDA::cudart_static)

add_library(as_ptx OBJECT twice.cu)
set_target_properties(as_ptx PROPERTIES
  CUDA_SEPARABLE_COMPILATION ON CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES native)

add_executable(needs_cufft EXCLUDE_FROM_ALL no_kernels.cpp)
target_compile_options(needs_cufft PRIVATE -include cufft.h)
target_link_libraries(needs_cufft CUDA::cufft)
