// Running a loop with wider vectors than every x86-64 processor has.
#pragma once

namespace anywarp::rand {

#ifdef __x86_64__
template <auto kFunction, class... Arguments>
[[gnu::target("avx2")]] void with_avx2(Arguments&&... arguments) {
  kFunction(arguments...);
}
#endif

/// Calls a function that is always inlined, as its loops' callees must be too.
template <auto kFunction, class... Arguments>
void vectorised(Arguments&&... arguments) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return with_avx2<kFunction>(arguments...);
#endif
  kFunction(arguments...);
}

}  // namespace anywarp::rand
