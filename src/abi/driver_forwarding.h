// Defines a function of the driver API without spelling its parameters.
#pragma once

#include <cuda.h>

/// Defines the function `name`, which is declared already, as a call of `target` with `first` and
/// then its own arguments. A friend of a template can do that, since the template can name the
/// parameters as a pack. For use outside any namespace.
// NOLINTBEGIN(*-macro-parentheses, *-identifier-naming)
#define ANYWARP_FORWARD(name, target, first)                                              \
  template <class Function>                                                               \
  struct Forward_##name;                                                                  \
  template <class... Parameters>                                                          \
  struct Forward_##name<CUresult(Parameters...)> {                                        \
    friend CUresult name(Parameters... arguments) { return target(first, arguments...); } \
  };                                                                                      \
  template struct Forward_##name<decltype(name)>;                                         \
  [[gnu::used]] static auto* const kept_##name = &name;

#define ANYWARP_PER_THREAD(function, second_form) \
  extern "C" [[gnu::visibility("default")]] decltype(function) second_form;
#include <anywarp/driver_per_thread.inc>
// NOLINTEND(*-macro-parentheses, *-identifier-naming)
