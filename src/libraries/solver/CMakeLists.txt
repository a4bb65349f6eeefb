anywarp_cuda_library(cusolver libcusolver.so.12)

# Eigen is slow to compile, so one file includes it, and is built apart from the others.
find_path(EIGEN_INCLUDE_DIR Eigen/SparseLU PATH_SUFFIXES eigen3 REQUIRED)
target_include_directories(anywarp_cusolver SYSTEM PRIVATE ${EIGEN_INCLUDE_DIR})
set_source_files_properties(sparse/factors.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "EIGEN_MPL2_ONLY;EIGEN_DONT_PARALLELIZE;EIGEN_NO_DEBUG")
