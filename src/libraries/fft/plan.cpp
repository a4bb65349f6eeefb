#include "libraries/fft/plan.h"

#include <climits>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "libraries/common/call.h"
#include "libraries/common/version.h"

namespace anywarp::fft {
namespace {

using libraries::require;

/// cuFFT's handles are numbers, so libraries::Handles cannot hold them.
struct PlanTable {
  std::shared_mutex mutex;
  std::unordered_map<cufftHandle, Plan> plans;
  cufftHandle newest = 0;
};

/// Never destroyed, since a program's static destructors may still destroy its plans.
PlanTable& plan_table() {
  static PlanTable& table = *new PlanTable;
  return table;
}

/// Both only guide how NVIDIA's library plans, so they are kept and have no effect.
void require_known(cufftProperty property) {
  require(property == NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT ||
              property == NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS,
          CUFFT_INVALID_VALUE);
}

}  // namespace

Plan& plan_of(cufftHandle handle) {
  const std::shared_lock lock(plan_table().mutex);
  const auto found = plan_table().plans.find(handle);
  require(found != plan_table().plans.end(), CUFFT_INVALID_PLAN);
  return found->second;
}

Plan& made_plan_of(cufftHandle handle) {
  Plan& plan = plan_of(handle);
  require(plan.transform != nullptr, CUFFT_INVALID_PLAN);
  return plan;
}

cufftHandle add_plan(Plan plan) {
  libraries::current_context();
  PlanTable& table = plan_table();
  const std::scoped_lock lock(table.mutex);
  do {
    table.newest = table.newest % INT_MAX + 1;
  } while (table.plans.contains(table.newest));
  table.plans.emplace(table.newest, std::move(plan));
  return table.newest;
}

void create(cufftHandle* handle) {
  require(handle != nullptr, CUFFT_INVALID_VALUE);
  *handle = add_plan({});
}

void destroy(cufftHandle handle) {
  if (handle == CUFFT_PLAN_NULL) return;
  const std::scoped_lock lock(plan_table().mutex);
  require(plan_table().plans.erase(handle) == 1, CUFFT_INVALID_PLAN);
}

void set_stream(cufftHandle handle, cudaStream_t stream) { plan_of(handle).stream = stream; }

void set_plan_property(cufftHandle handle, cufftProperty property, long long value) {
  Plan& plan = plan_of(handle);
  if (property == ANYWARP_CUFFT_CALLBACK_KERNEL) {
    plan.callback_kernel = reinterpret_cast<CUfunction>(value);
    return;
  }
  require_known(property);
  require(plan.transform == nullptr, CUFFT_NOT_SUPPORTED);
  plan.properties[property] = value;
}

void get_plan_property(cufftHandle handle, cufftProperty property, long long* value) {
  const Plan& plan = plan_of(handle);
  require(value != nullptr, CUFFT_INVALID_VALUE);
  require_known(property);
  const auto found = plan.properties.find(property);
  *value = found != plan.properties.end() ? found->second : 0;
}

void reset_plan_property(cufftHandle handle, cufftProperty property) {
  Plan& plan = plan_of(handle);
  require_known(property);
  require(plan.transform == nullptr, CUFFT_NOT_SUPPORTED);
  plan.properties.erase(property);
}

void get_version(int* version) {
  require(version != nullptr, CUFFT_INVALID_VALUE);
  *version = CUFFT_VERSION;
}

void get_property(libraryPropertyType type, int* value) {
  libraries::give_version_part({CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH}, type, value,
                               CUFFT_INVALID_VALUE, CUFFT_INVALID_TYPE);
}

}  // namespace anywarp::fft
