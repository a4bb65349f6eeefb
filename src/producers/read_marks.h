// Marks as facts in the syntax tree.
#pragma once

#include "ptx/module.h"

namespace anywarp::producers {

/// Sets the fields that the marks of marks.h stand for, and takes the marks out of the code, so
/// that no tool counts them. Throws ptx::Error for a mark that is malformed.
void read_marks(ptx::Module& module);

}  // namespace anywarp::producers
