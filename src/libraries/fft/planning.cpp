#include "libraries/fft/planning.h"

#include "libraries/common/call.h"
#include "libraries/fft/devices.h"

namespace anywarp::fft {
namespace {

using libraries::require;

/// There is one size for each device.
void report_no_work_area(const Plan& plan, std::size_t* work_size) {
  require(work_size != nullptr, CUFFT_INVALID_VALUE);
  std::fill_n(work_size, std::max<std::size_t>(plan.devices.size(), 1), 0);
}

void create_made(cufftHandle* handle, const Problem& problem) {
  require(handle != nullptr, CUFFT_INVALID_VALUE);
  *handle = add_plan({.transform = std::make_shared<Transform>(problem)});
}

void estimate(const Problem& /*problem*/, std::size_t* work_size) {
  report_no_work_area({}, work_size);
}

}  // namespace

Problem basic_problem(cufftType type, std::initializer_list<int> n, int batch) {
  return problem_of(elements_of(type), n.size(), n.begin(), batch);
}

void make_plan(Plan& plan, const Problem& problem, std::size_t* work_size) {
  require(plan.transform == nullptr, CUFFT_INVALID_PLAN);
  require(work_size != nullptr, CUFFT_INVALID_VALUE);
  if (!plan.devices.empty()) require_spreadable(problem, plan.devices.size());
  plan.transform = std::make_shared<Transform>(problem);
  report_no_work_area(plan, work_size);
}

void get_size(Plan& plan, const Problem& problem, std::size_t* work_size) {
  if (!plan.devices.empty()) require_spreadable(problem, plan.devices.size());
  report_no_work_area(plan, work_size);
}

void plan_1d(cufftHandle* handle, int nx, cufftType type, int batch) {
  create_made(handle, basic_problem(type, {nx}, batch));
}

void plan_2d(cufftHandle* handle, int nx, int ny, cufftType type) {
  create_made(handle, basic_problem(type, {nx, ny}));
}

void plan_3d(cufftHandle* handle, int nx, int ny, int nz, cufftType type) {
  create_made(handle, basic_problem(type, {nx, ny, nz}));
}

void plan_many(cufftHandle* handle, int rank, const int* n, const int* inembed, int istride,
               int idist, const int* onembed, int ostride, int odist, cufftType type, int batch) {
  create_made(handle, problem_of(elements_of(type), rank, n, batch, {inembed, istride, idist},
                                 {onembed, ostride, odist}));
}

void estimate_1d(int nx, cufftType type, int batch, std::size_t* work_size) {
  estimate(basic_problem(type, {nx}, batch), work_size);
}

void estimate_2d(int nx, int ny, cufftType type, std::size_t* work_size) {
  estimate(basic_problem(type, {nx, ny}), work_size);
}

void estimate_3d(int nx, int ny, int nz, cufftType type, std::size_t* work_size) {
  estimate(basic_problem(type, {nx, ny, nz}), work_size);
}

void estimate_many(int rank, const int* n, const int* inembed, int istride, int idist,
                   const int* onembed, int ostride, int odist, cufftType type, int batch,
                   std::size_t* work_size) {
  estimate(problem_of(elements_of(type), rank, n, batch, {inembed, istride, idist},
                      {onembed, ostride, odist}),
           work_size);
}

void get_planned_size(cufftHandle handle, std::size_t* work_size) {
  report_no_work_area(made_plan_of(handle), work_size);
}

void set_auto_allocation(cufftHandle handle, int /*is_automatic*/) { plan_of(handle); }

void set_work_area(cufftHandle handle, void* /*area*/) { plan_of(handle); }

void set_work_areas(cufftHandle handle, void** areas) {
  made_plan_of(handle);
  require(areas != nullptr, CUFFT_INVALID_VALUE);
}

void set_work_area_policy(cufftHandle handle, cufftXtWorkAreaPolicy policy,
                          std::size_t* /*work_size*/) {
  made_plan_of(handle);
  require(policy == CUFFT_WORKAREA_MINIMAL, CUFFT_INVALID_PLAN);
}

}  // namespace anywarp::fft
