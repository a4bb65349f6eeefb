#include "jit/program.h"

#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>

#include <cstring>
#include <mutex>

#include "jit/loader.h"
#include "jit/machine.h"
#include "jit/pipeline.h"
#include "support/disk_cache.h"

namespace anywarp::jit {

namespace {

constexpr std::string_view kCacheKind = "kernel";

std::string to_text(const abi::TextureKinds& kinds) {
  std::string text;
  for (const auto& [offset, kind] : kinds.in_parameters)
    text += fmt::format("{}={} ", offset, kind.id());
  for (const abi::TextureKind kind : kinds.elsewhere) text += fmt::format("{} ", kind.id());
  return text;
}

std::optional<Code> load_cached(const support::Hash& key) {
  const std::optional<std::string> bytes = support::load(kCacheKind, key);
  if (!bytes) return std::nullopt;
  Code code{.object = bytes->substr(sizeof(CodeFacts))};
  std::memcpy(&code.facts, bytes->data(), sizeof(CodeFacts));
  return code;
}

void cache(const support::Hash& key, const Code& code) {
  const std::string facts(reinterpret_cast<const char*>(&code.facts), sizeof(CodeFacts));
  support::store(kCacheKind, key, facts + code.object);
}

}  // namespace

struct Program::State {
  struct Entry {
    std::mutex compiling;
    std::unique_ptr<LoadedObject> object;  ///< set under both locks
    Kernel kernel;
  };

  std::shared_ptr<const ptx::Module> module;
  Services services;
  Options options;
  support::Hash key;
  std::mutex lock;
  std::map<std::pair<std::string, Specialization>, Entry> entries;

  [[nodiscard]] Code code_for(const std::string& name, const Specialization& specialization) const {
    const abi::BlockShape& block = specialization.block;
    const support::Hash kernel_key =
        key.with(name)
            .with(fmt::format("{} {} {} {}", block.x, block.y, block.z, specialization.stack_bytes))
            .with(to_text(specialization.textures));
    if (auto cached = options.dump_folder.empty() ? load_cached(kernel_key) : std::nullopt)
      return *std::move(cached);
    Code code = compile(*module, name, specialization, options);
    cache(kernel_key, code);
    return code;
  }
};

Program::Program(std::shared_ptr<const ptx::Module> module, std::string_view text,
                 Services services)
    : Program(std::move(module), text, std::move(services), Options::from_environment()) {}

Program::Program(std::shared_ptr<const ptx::Module> module, std::string_view text,
                 Services services, Options options)
    : state_(std::make_unique<State>()) {
  const Machine& machine = Machine::host();
  state_->key = support::hash(text).with(
      fmt::format("{} {} {} {} {} {} {} {}", compiler_fingerprint(), LLVM_VERSION_STRING,
                  machine.cpu, machine.features, options.width, options.analyses,
                  static_cast<int>(options.tool), options.seed));
  state_->module = std::move(module);
  state_->services = std::move(services);
  state_->options = std::move(options);
}

Program::~Program() = default;

const Kernel& Program::kernel(const std::string& name, const Specialization& specialization) {
  State::Entry& entry = [&]() -> State::Entry& {
    const std::scoped_lock lock(state_->lock);
    return state_->entries[{name, specialization}];
  }();
  const std::scoped_lock compiling(entry.compiling);
  if (entry.object == nullptr) {
    Code code = state_->code_for(name, specialization);
    auto object = std::make_unique<LoadedObject>(std::move(code.object), name, state_->services,
                                                 code.facts.debuggable != 0);
    entry.kernel = {.run = object->block_function(),
                    .state_bytes = code.facts.state_bytes,
                    .may_yield = code.facts.may_yield != 0};
    const std::scoped_lock lock(state_->lock);
    entry.object = std::move(object);
  }
  return entry.kernel;
}

std::optional<SourceLine> Program::source_line(const void* instruction) {
  const std::scoped_lock lock(state_->lock);
  for (const auto& [key, entry] : state_->entries) {
    if (auto line = entry.object ? entry.object->source_line(instruction) : std::nullopt)
      return line;
  }
  return std::nullopt;
}

const Host& host() {
  static const Host& description = *new Host{.cpu = Machine::host().cpu,
                                             .llvm_version = LLVM_VERSION_STRING,
                                             .simd_lanes = Machine::host().lanes};
  return description;
}

}  // namespace anywarp::jit
