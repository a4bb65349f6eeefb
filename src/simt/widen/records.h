// Accesses for which each lane has its own place: up to 16 bytes are moved at once for a lane, and
// shuffles sort the fields of those *records* into a vector for each. For four floats that is one
// load and one shuffle for a lane, where four gathers would be four loads and as many insertions.
//
// Shuffles are cheap only within 16 bytes of a register. So records are loaded straight into the
// part of the register in which their lanes belong:
//
//     loaded                       sorted
//     x0 y0 z0 w0 | x4 y4 z4 w4    x0 x1 x2 x3 | x4 x5 x6 x7
//     x1 y1 z1 w1 | x5 y5 z5 w5    y0 y1 y2 y3 | y4 y5 y6 y7
//     ...                          ...
#pragma once

#include "simt/widen/gang.h"

namespace anywarp::simt {

/// Whether records of such fields can be used here. Asking counts as using, since they are
/// rationed.
bool affords_records(Gang& gang, std::uint64_t field_bytes);

/// A vector of `type` for each of the `count` fields that start at the access's address.
Parts load_records(Gang& gang, const llvm::Instruction& access, llvm::Type* type, unsigned count);

/// Stores a vector for each field, if all lanes are on. Otherwise it runs `partial`.
void store_records(Gang& gang, const llvm::Instruction& access, const Parts& fields,
                   llvm::function_ref<llvm::Value*()> partial);

}  // namespace anywarp::simt
