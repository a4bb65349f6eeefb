// What can be made from one source file. Each function returns the files that were read, source
// first, and throws StepFailed after reporting the source's errors.
#pragma once

#include <string>

#include "cc/options.h"
#include "cc/steps.h"

namespace anywarp::cc {

struct Unit {
  const Options& options;
  const Input& input;
  Steps& steps;
};

Words compile_object(const Unit& unit, const std::string& output);
Words compile_ptx(const Unit& unit, const std::string& output);
Words compile_image(const Unit& unit, const std::string& output);
Words preprocess(const Unit& unit, const std::string& output);
Words list_dependencies(const Unit& unit);

}  // namespace anywarp::cc
