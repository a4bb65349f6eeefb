#include "jit/machine.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <stdexcept>

#include "jit/mask_moves.h"

namespace anywarp::jit {

namespace {

constexpr simt::CpuCosts kAvx2{.name = "AVX2", .lanes = 8};
constexpr simt::CpuCosts kAvx512{.name = "AVX-512",
                                 .lanes = 16,
                                 .registers = 32,
                                 .has_mask_registers = true,
                                 .smallest_masked_bytes = 1};

Machine detect() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();  // for the statements of code built with -G
  // It takes an eighth of the code generator's time, and the CPU reorders instructions anyway.
  llvm::cl::getRegisteredOptions().lookup("disable-post-ra")->addOccurrence(0, "", "true");
  protect_mask_moves();
  const llvm::StringMap<bool> has = llvm::sys::getHostCPUFeatures();
  std::vector<std::string> features;
  for (const auto& [name, present] : has) features.push_back((present ? "+" : "-") + name.str());
  llvm::sort(features);

  Machine machine{.cpu = llvm::sys::getHostCPUName().str()};
  // Before AVX2 and FMA, some arithmetic is done by library functions that expect subnormals.
  machine.has_flush_mode = has.lookup("avx2") && has.lookup("fma") && has.lookup("f16c");
  if (has.lookup("avx2")) {
    machine.costs = kAvx2;
    // Where the gather instruction is no faster than scalar loads, it is still far shorter.
    features.emplace_back("+fast-gather");
  }
  if (has.lookup("avx512bw") && has.lookup("avx512vl")) {
    machine.costs = kAvx512;
    features.emplace_back("-prefer-256-bit");
  }
  machine.features = llvm::join(features, ",");
  return machine;
}

}  // namespace

const Machine& Machine::host() {
  // Never destroyed: kernels may be compiled while the process exits.
  static const Machine& machine = *new Machine(detect());
  return machine;
}

std::unique_ptr<llvm::TargetMachine> Machine::code_generator() const {
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) throw std::runtime_error(error);
  llvm::TargetOptions options;
  // A CPU fetches a short loop in one piece only if it lies within one such stretch of bytes.
  options.LoopAlignment = 32;
  // PTX says where products are fused.
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, cpu, features, options, llvm::Reloc::PIC_,
                                  llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
}

}  // namespace anywarp::jit
