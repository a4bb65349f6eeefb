// Tells anywarp-cc whether source reads the value of __CUDA_ARCH__; see cc/device_passes.h.
#pragma once

namespace clang {
class Preprocessor;
}

namespace anywarp::cc {

/// If asked to on the command line, makes a file as soon as the source does.
void watch_architecture_reading(clang::Preprocessor& preprocessor);

}  // namespace anywarp::cc
