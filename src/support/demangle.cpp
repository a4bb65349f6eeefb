#include "support/demangle.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace anywarp::support {

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> readable(
      __cxxabiv1::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return readable != nullptr ? readable.get() : name;
}

}  // namespace anywarp::support
