// What copies in streams and copies in graphs have in common.
#pragma once

#include "runtime/driver_table.h"

namespace anywarp::runtime {

/// Throws Failure.
CUDA_MEMCPY3D describe(const cudaMemcpy3DParms& p);
cudaMemcpy3DParms parameters_of(const CUDA_MEMCPY3D& d);
/// An address in a variable. `host_kind` is the direction that has the other side on the host.
void* part_of(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind,
              cudaMemcpyKind host_kind);

}  // namespace anywarp::runtime
