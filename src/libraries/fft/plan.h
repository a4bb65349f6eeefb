// What a cufftHandle stands for, and its settings.
#pragma once

#include <cufftXt.h>

#include <map>
#include <memory>
#include <vector>

#include "libraries/fft/transform.h"

namespace anywarp::fft {

struct Callback {
  void* function = nullptr;  ///< a device function's address, or null for none
  void* caller_info = nullptr;
  std::size_t shared_bytes = 0;
};

struct Plan {
  std::shared_ptr<const Transform> transform;  ///< null until the plan is made
  CUstream stream = nullptr;
  std::vector<int> devices;  ///< from cufftXtSetGPUs, and otherwise empty
  std::map<cufftProperty, long long> properties;
  Callback load;
  Callback store;
  CUfunction callback_kernel = nullptr;
};

/// Refuses a handle that is unknown or destroyed.
Plan& plan_of(cufftHandle handle);
/// Also refuses one that has only been created.
Plan& made_plan_of(cufftHandle handle);
cufftHandle add_plan(Plan plan);

void create(cufftHandle* handle);
void destroy(cufftHandle handle);
void set_stream(cufftHandle handle, cudaStream_t stream);

void set_plan_property(cufftHandle handle, cufftProperty property, long long value);
void get_plan_property(cufftHandle handle, cufftProperty property, long long* value);
void reset_plan_property(cufftHandle handle, cufftProperty property);

void get_version(int* version);
void get_property(libraryPropertyType type, int* value);

}  // namespace anywarp::fft
