// What is wrong with an address that a kernel or the host has used, in the user's words.
#pragma once

#include <string>

#include "cpu/device.h"

namespace anywarp::cpu {

/// Whether it lies in the program's ordinary memory, which a GPU cannot reach.
bool is_plain_host_memory(Device& device, const void* address);

/// For an access by one of the device's kernels. It starts with "illegal memory access".
std::string describe_illegal_access(Device& device, const void* address);

/// From now on, a host that faults on device memory is told so before the fault takes its course.
void explain_host_faults(Machine& machine);

}  // namespace anywarp::cpu
