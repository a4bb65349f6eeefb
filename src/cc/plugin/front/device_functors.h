// Lets traits such as std::is_invocable see a class's __device__ members.
//
// nvcc chooses among overloads without regard to where they run. Clang rules out a __device__
// function when the caller is a host function, and counts a function's own signature as such a
// caller, though nothing there is ever evaluated. Traits ask their questions in the signatures of
// plain function templates, so they would answer "no" for every device functor, in silence.
#pragma once

namespace clang {
class Sema;
}

namespace anywarp::cc {

/// From now on, a host function counts as __host__ __device__ while such a class is substituted
/// into its signature or constraints, or into an alias that it uses.
void see_device_members_in_signatures(clang::Sema& sema);

}  // namespace anywarp::cc
