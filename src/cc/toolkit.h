// What build systems ask of nvcc about itself and its toolkit.
#pragma once

#include <string>

#include "cc/options.h"

namespace anywarp::cc {

/// Where CUDA_HOME would point: bin/nvcc, include and lib64.
std::string toolkit_path(std::string_view relative = {});

/// The flag that puts the toolkit's libraries on the linker's search path.
std::string toolkit_library_flag();

/// Whether -lNAME is one of NVIDIA's libraries that the toolkit has only a stand-in for.
bool is_absent_library(const std::string& name);

/// For --version.
std::string version_text();

/// The lines that -v and --dryrun begin with.
std::string settings_text(const Options& options);

}  // namespace anywarp::cc
