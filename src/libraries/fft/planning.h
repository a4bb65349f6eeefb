// The many ways to make a plan or to ask for the size of its work area.
//
// That size is always 0: temporary arrays come from the heap while a transform runs.
#pragma once

#include "libraries/fft/plan.h"

namespace anywarp::fft {

void make_plan(Plan& plan, const Problem& problem, std::size_t* work_size);
void get_size(Plan& plan, const Problem& problem, std::size_t* work_size);

// `kUse` is one of those two.
template <auto kUse, class Int>
void given_many(cufftHandle handle, int rank, const Int* n, const Int* inembed, Int istride,
                Int idist, const Int* onembed, Int ostride, Int odist, cufftType type, Int batch,
                std::size_t* work_size) {
  Plan& plan = plan_of(handle);
  kUse(plan,
       problem_of(elements_of(type), rank, n, batch, {inembed, istride, idist},
                  {onembed, ostride, odist}),
       work_size);
}

template <auto kUse>
void given_types(cufftHandle handle, int rank, const long long* n, const long long* inembed,
                 long long istride, long long idist, cudaDataType input, const long long* onembed,
                 long long ostride, long long odist, cudaDataType output, long long batch,
                 std::size_t* work_size, cudaDataType execution) {
  Plan& plan = plan_of(handle);
  kUse(plan,
       problem_of(elements_of(input, output, execution), rank, n, batch, {inembed, istride, idist},
                  {onembed, ostride, odist}),
       work_size);
}

Problem basic_problem(cufftType type, std::initializer_list<int> n, int batch = 1);

template <auto kUse>
void given_1d(cufftHandle handle, int nx, cufftType type, int batch, std::size_t* work_size) {
  Plan& plan = plan_of(handle);
  kUse(plan, basic_problem(type, {nx}, batch), work_size);
}

template <auto kUse>
void given_2d(cufftHandle handle, int nx, int ny, cufftType type, std::size_t* work_size) {
  Plan& plan = plan_of(handle);
  kUse(plan, basic_problem(type, {nx, ny}), work_size);
}

template <auto kUse>
void given_3d(cufftHandle handle, int nx, int ny, int nz, cufftType type, std::size_t* work_size) {
  Plan& plan = plan_of(handle);
  kUse(plan, basic_problem(type, {nx, ny, nz}), work_size);
}

void plan_1d(cufftHandle* handle, int nx, cufftType type, int batch);
void plan_2d(cufftHandle* handle, int nx, int ny, cufftType type);
void plan_3d(cufftHandle* handle, int nx, int ny, int nz, cufftType type);
void plan_many(cufftHandle* handle, int rank, const int* n, const int* inembed, int istride,
               int idist, const int* onembed, int ostride, int odist, cufftType type, int batch);

void estimate_1d(int nx, cufftType type, int batch, std::size_t* work_size);
void estimate_2d(int nx, int ny, cufftType type, std::size_t* work_size);
void estimate_3d(int nx, int ny, int nz, cufftType type, std::size_t* work_size);
void estimate_many(int rank, const int* n, const int* inembed, int istride, int idist,
                   const int* onembed, int ostride, int odist, cufftType type, int batch,
                   std::size_t* work_size);

void get_planned_size(cufftHandle handle, std::size_t* work_size);
void set_auto_allocation(cufftHandle handle, int is_automatic);
void set_work_area(cufftHandle handle, void* area);
void set_work_areas(cufftHandle handle, void** areas);
void set_work_area_policy(cufftHandle handle, cufftXtWorkAreaPolicy policy, std::size_t* work_size);

}  // namespace anywarp::fft
