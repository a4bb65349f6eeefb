// What can be made from one source file. Each function returns the files that were read, source
// first, and throws StepFailed after reporting the source's errors.
#pragma once

#include <string>

#include "cc/options.h"
#include "cc/steps.h"

namespace anywarp::cc {

/// One source file, with the options and the steps of the build that it belongs to.
struct SourceUnit {
  const Options& options;
  const Input& input;
  Steps& steps;
};

Words compile_object(const SourceUnit& unit, const std::string& output);
Words compile_ptx(const SourceUnit& unit, const std::string& output);
Words compile_image(const SourceUnit& unit, const std::string& output);
Words preprocess(const SourceUnit& unit, const std::string& output);
Words list_dependencies(const SourceUnit& unit);

}  // namespace anywarp::cc
