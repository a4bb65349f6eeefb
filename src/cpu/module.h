// A loaded PTX module: its variables in memory, and its kernels.
#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "cpu/device.h"
#include "cpu/tiers/tiers.h"
#include "jit/kernel_cache.h"
#include "lower/texture_uses.h"
#include "ptx/argument_words.h"
#include "ptx/layout.h"

namespace anywarp::cpu {

class Module;

/// A symbol as the source spells it.
std::string demangle(const std::string& name);

/// A kernel. It lives as long as its module.
class Function {
 public:
  Function(Module& module, const ptx::Function& kernel);

  [[nodiscard]] Module& module() const { return module_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] std::string readable_name() const { return demangle(name_); }
  [[nodiscard]] const ptx::KernelLayout& layout() const { return layout_; }
  [[nodiscard]] const lower::TextureUses& texture_uses() const { return texture_uses_; }
  [[nodiscard]] std::span<const ptx::ArgumentWord> argument_words() const {
    return argument_words_;
  }

  /// Compiles their first code if need be, or waits for the thread that does. Throws ptx::Error or
  /// Error.
  Tiers& tiers(const jit::Specialization& specialization);
  /// How many such blocks one multiprocessor keeps going at once; 0 if one is too large.
  [[nodiscard]] unsigned resident_blocks(unsigned threads, std::size_t dynamic_shared_bytes) const;

  std::atomic<std::size_t> max_dynamic_shared_bytes;
  std::atomic<int> preferred_carveout = -1;
  std::atomic<CUkernel> kernel_handle = nullptr;  ///< if it was reached through a library
  /// For the deprecated calls that set a launch up piece by piece.
  struct NextLaunch {
    abi::BlockShape block;
    unsigned shared_bytes = 0;
    std::vector<std::byte> parameters;
  } next_launch;

 private:
  Module& module_;
  const ptx::Function& syntax_;
  const std::string name_;
  const ptx::KernelLayout layout_;
  const lower::TextureUses texture_uses_;
  const std::vector<ptx::ArgumentWord> argument_words_;
  std::mutex mutex_;
  std::map<jit::Specialization, Tiers> tiers_;
};

/// Safe to use from several threads.
class Module : public std::enable_shared_from_this<Module> {
 public:
  /// Throws ptx::Error or Error.
  Module(Device& device, std::string_view text);

  Device& device() { return device_; }
  [[nodiscard]] const std::shared_ptr<jit::KernelCache>& kernel_cache() const {
    return kernel_cache_;
  }
  [[nodiscard]] const ptx::Module& syntax() const { return *syntax_; }
  [[nodiscard]] std::byte* globals() const { return globals_.start(); }
  [[nodiscard]] std::byte* constants() const { return constants_.start(); }
  [[nodiscard]] std::size_t constant_bytes() const {
    return layout_.constant_bytes - layout_.constant_gaps;
  }
  /// Whether it lies among the .const variables.
  [[nodiscard]] bool is_constant(std::uint64_t address) const {
    return address - reinterpret_cast<std::uintptr_t>(constants()) < layout_.constant_bytes;
  }

  /// These give null if there is no such thing. Throw Error for a kernel that no GPU could hold.
  Function* find_function(std::string_view name);
  Function* function_at(std::uint64_t address);
  [[nodiscard]] std::span<std::byte> find_variable(std::string_view name) const;

 private:
  /// Zeroed device memory.
  class Arena {
   public:
    Arena(Memory& memory, std::size_t bytes, bool is_managed = false);
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena();
    [[nodiscard]] std::byte* start() const { return start_; }

   private:
    Memory& memory_;
    std::byte* allocation_ = nullptr;
    std::byte* start_ = nullptr;
  };

  Function* function_for(const ptx::Function* kernel);
  [[nodiscard]] std::span<std::byte> memory_of(const ptx::Variable& variable) const;

  Device& device_;
  const std::shared_ptr<const ptx::Module> syntax_;
  const ptx::ModuleLayout layout_;
  const Arena globals_;
  const Arena constants_;
  const std::shared_ptr<jit::KernelCache> kernel_cache_;  ///< a compile may outlast the module
  std::mutex mutex_;
  std::map<const ptx::Function*, Function> functions_;
};

}  // namespace anywarp::cpu
