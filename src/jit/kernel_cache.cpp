#include "jit/kernel_cache.h"

#include <llvm/Config/llvm-config.h>

#include <cstring>
#include <future>
#include <mutex>

#include "jit/cache_key.h"
#include "jit/loader.h"
#include "jit/machine.h"
#include "jit/pipeline.h"
#include "support/disk_cache.h"
#include "support/internal_error.h"

namespace anywarp::jit {

namespace {

constexpr std::string_view kCacheKind = "kernel";
constexpr std::string_view kTimeKind = "time";

std::optional<Code> load_cached(const support::Hash& key) {
  const std::optional<std::string> bytes = support::load(kCacheKind, key);
  if (!bytes) return std::nullopt;
  support::ensure(bytes->size() > sizeof(CodeFacts), "a cached kernel has its facts and its code");
  Code code{.object = bytes->substr(sizeof(CodeFacts))};
  std::memcpy(&code.facts, bytes->data(), sizeof(CodeFacts));
  return code;
}

void cache(const support::Hash& key, const Code& code) {
  const std::string facts(reinterpret_cast<const char*>(&code.facts), sizeof(CodeFacts));
  support::store(kCacheKind, key, facts + code.object);
}

struct LoadedCode {
  LoadedCode(Code code, const std::string& name, const Services& services)
      : object(std::move(code.object), name, services, code.facts.debuggable != 0),
        kernel{.run = object.block_function(),
               .state_bytes = code.facts.state_bytes,
               .may_yield = code.facts.may_yield != 0,
               .is_quick = code.facts.is_quick != 0,
               .can_be_tuned = code.facts.can_be_tuned != 0,
               .instructions = code.facts.instructions,
               .rival_widths = code.facts.rival_widths,
               .words = {code.facts.words.begin(),
                         std::ranges::find(code.facts.words, abi::ParameterWord{})}} {}

  const LoadedObject object;
  const KernelCode kernel;
};

struct CacheEntry {
  std::shared_future<const KernelCode*> task;  ///< empty until someone starts it, or if it failed
  std::unique_ptr<const LoadedCode> loaded;    ///< null until the task has succeeded
};

}  // namespace

struct KernelCache::State {
  const std::shared_ptr<const ptx::Module> module;
  const Services services;
  const Options options;
  const support::Hash key = module_key(*module, options);

  /// Guards the entries. None is ever erased, so references to them stay good without it.
  std::mutex mutex;
  std::map<const ptx::Function*, std::map<Specialization, CacheEntry>> entries;

  [[nodiscard]] std::optional<Code> stored_code(std::string_view name,
                                                const Specialization& specialization) const {
    if (!options.dump_folder.empty()) return std::nullopt;
    return load_cached(kernel_key(key, name, specialization));
  }

  [[nodiscard]] Code code_for(const std::string& name, const Specialization& specialization) const {
    if (auto stored = stored_code(name, specialization)) return *std::move(stored);
    Code code = compile(*module, name, specialization, options);
    cache(kernel_key(key, name, specialization), code);
    return code;
  }

  /// Carries out the entry's task, or waits for it. `code` is its code, if that has been read.
  const KernelCode& obtain(const ptx::Function& kernel, const Specialization& specialization,
                           std::optional<Code> code) {
    support::ensure(module->find_kernel(kernel.name) == &kernel,
                    "a cache is asked only for its own module's kernels");
    std::packaged_task<const KernelCode*()> own_task;
    std::unique_lock lock(mutex);
    CacheEntry& entry = entries[&kernel][specialization];
    if (!entry.task.valid()) {
      own_task = std::packaged_task<const KernelCode*()>(
          [&] { return fill(entry, std::string(kernel.name), specialization, std::move(code)); });
      entry.task = own_task.get_future();
    }
    const std::shared_future<const KernelCode*> task = entry.task;
    lock.unlock();
    if (own_task.valid()) own_task();
    return *task.get();
  }

  const KernelCode* fill(CacheEntry& entry, const std::string& name,
                         const Specialization& specialization, std::optional<Code> code) {
    try {
      const support::KernelInHand in_hand(name);
      auto loaded = std::make_unique<LoadedCode>(
          code ? *std::move(code) : code_for(name, specialization), name, services);
      const std::scoped_lock lock(mutex);
      support::ensure(entry.loaded == nullptr, "code that may be running is never replaced");
      entry.loaded = std::move(loaded);
      return &entry.loaded->kernel;
    } catch (...) {
      // The cause may pass, as a lack of memory does.
      const std::scoped_lock lock(mutex);
      entry.task = {};
      throw;
    }
  }
};

KernelCache::KernelCache(std::shared_ptr<const ptx::Module> module, Services services,
                         Options options)
    : state_(new State{.module = std::move(module),
                       .services = std::move(services),
                       .options = std::move(options)}) {}

KernelCache::~KernelCache() = default;

const KernelCode& KernelCache::kernel(const ptx::Function& kernel,
                                      const Specialization& specialization) {
  return state_->obtain(kernel, specialization, std::nullopt);
}

const KernelCode* KernelCache::finished_kernel(const ptx::Function& kernel,
                                               const Specialization& specialization) {
  const std::scoped_lock lock(state_->mutex);
  const CacheEntry& entry = state_->entries[&kernel][specialization];
  return entry.loaded != nullptr ? &entry.loaded->kernel : nullptr;
}

const KernelCode* KernelCache::stored_kernel(const ptx::Function& kernel,
                                             const Specialization& specialization) {
  if (const KernelCode* finished = finished_kernel(kernel, specialization)) return finished;
  const support::KernelInHand in_hand(kernel.name);
  std::optional<Code> code = state_->stored_code(kernel.name, specialization);
  return code ? &state_->obtain(kernel, specialization, std::move(code)) : nullptr;
}

std::chrono::nanoseconds KernelCache::time_without(const ptx::Function& kernel,
                                                   const Specialization& specialization) {
  const auto text = support::load(kTimeKind, kernel_key(state_->key, kernel.name, specialization));
  return std::chrono::nanoseconds(text ? std::stoll(*text) : 0);
}

bool KernelCache::store_time_without(const ptx::Function& kernel,
                                     const Specialization& specialization,
                                     std::chrono::nanoseconds time) {
  return support::store(kTimeKind, kernel_key(state_->key, kernel.name, specialization),
                        std::to_string(time.count()));
}

bool KernelCache::was_asked_for(const ptx::Function& kernel) {
  const std::scoped_lock lock(state_->mutex);
  return state_->entries.contains(&kernel);
}

const ptx::Module& KernelCache::module() const { return *state_->module; }

const Options& KernelCache::options() const { return state_->options; }

std::optional<SourceLine> KernelCache::source_line(const void* instruction) {
  const std::scoped_lock lock(state_->mutex);
  for (const auto& [kernel, specializations] : state_->entries) {
    for (const auto& [specialization, entry] : specializations) {
      if (entry.loaded == nullptr) continue;
      if (auto line = entry.loaded->object.source_line(instruction)) return line;
    }
  }
  return std::nullopt;
}

const Host& host() {
  static const Host& description = *new Host{.cpu = Machine::host().cpu,
                                             .llvm_version = LLVM_VERSION_STRING,
                                             .simd_lanes = Machine::host().costs.lanes};
  return description;
}

}  // namespace anywarp::jit
