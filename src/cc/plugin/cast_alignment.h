// With nvcc, a cast to `float4*` promises that type's alignment.
#pragma once

namespace clang {
class Decl;
}

namespace anywarp::cc {

/// Rewrites the casts in the device functions that the declaration is or holds.
void trust_cast_alignments(clang::Decl& declaration);

}  // namespace anywarp::cc
