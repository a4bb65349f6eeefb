// A PTX kernel as thread IR (see abi/thread_ir.h).
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "abi/events.h"
#include "abi/texture.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace anywarp::ptx {
struct Module;
}

namespace anywarp::lower {

/// The kernel and the functions it reaches, with no data layout or triple. Throws ptx::Error if
/// there is no such kernel, or if it reaches PTX that is malformed or unsupported. With
/// `flush_mode`, the code is only right in the mode of flush_mode.h, which the kernel must allow.
/// `stack_bytes` is how much each function may take with `alloca`.
std::unique_ptr<llvm::Module> lower_kernel(llvm::LLVMContext& context, const ptx::Module& module,
                                           const std::string& kernel, bool flush_mode = false,
                                           std::size_t stack_bytes = 1024,
                                           const abi::TextureKinds& textures = {},
                                           abi::Tool tool = abi::Tool::kNone);

}  // namespace anywarp::lower
