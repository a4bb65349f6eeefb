// A whole command line, carried out.
#pragma once

#include <string>

#include "cc/options.h"

namespace anywarp::cc {

/// Throws Error, or StepFailed.
void build(const Options& given);

/// What `build` names the program that it links.
std::string program_path(const Options& options);

/// What a build made in memory: an executable, or the output of NVRTC.
struct BuildProduct {
  std::string image;
  Words files_read;  ///< by the compiler and by the linker
};

/// Links in memory, and leaves no file.
BuildProduct build_program(const Options& given);

}  // namespace anywarp::cc
