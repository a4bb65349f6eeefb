#include "profile/profiler.h"

#include <llvm/Support/JSON.h>

#include <list>
#include <map>
#include <mutex>

#include "findings/results_file.h"
#include "profile/block.h"

namespace anywarp::profile {
namespace {

using llvm::json::OStream;

struct KernelCounts {
  std::string readable_name;
  std::uint64_t launches = 0;
  std::map<std::pair<std::string, unsigned>, Tally> lines;
};

void write_sample(OStream& json, const Sample& sample) {
  json.attribute("kind", sample.kind);
  json.attribute("lanes", sample.lanes);
  json.attribute("cost", sample.cost);
  json.attribute("warp", sample.warp);
  json.attribute("block", llvm::json::Array(sample.block));
  if (sample.size == 0) return;
  json.attribute("size", sample.size);
  json.attribute("offsets", llvm::json::Array(sample.addresses));
}

void write_kernel(OStream& json, const KernelCounts& kernel) {
  findings::write_text(json, "name", kernel.readable_name);
  json.attribute("launches", kernel.launches);
  json.attributeArray("lines", [&] {
    for (const auto& [place, tally] : kernel.lines) {
      json.object([&] {
        findings::write_text(json, "file", place.first);
        json.attribute("line", place.second);
        json.attributeObject("counts", [&] {
          for (std::size_t index = 0; index < kCounters; ++index)
            json.attribute(kCounterNames[index], tally.counts[index]);
        });
        json.attributeArray("samples", [&] {
          for (const Sample& sample : tally.samples)
            json.object([&] { write_sample(json, sample); });
        });
      });
    }
  });
}

class Grid final : public cpu::GridObserver {
 public:
  Grid(std::mutex& totals_mutex, KernelCounts& totals, Block model)
      : totals_mutex_(totals_mutex), totals_(totals), model_(std::move(model)) {}
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;

  ~Grid() override {
    const std::scoped_lock lock(totals_mutex_);
    totals_.launches += blocks_.empty() ? 0 : 1;
    for (const Block& block : blocks_) {
      block.for_each_tally([&](const abi::Site& site, const Tally& tally) {
        totals_.lines[{site.file, site.line}].add(tally);
      });
    }
  }

  cpu::BlockObserver& enter(const abi::BlockContext& context, const cpu::Task& /*task*/) override {
    const std::scoped_lock lock(mutex_);
    if (spares_.empty()) spares_.push_back(&blocks_.emplace_back(model_));
    Block& block = *spares_.back();
    spares_.pop_back();
    block.enter(context);
    return block;
  }

  bool leave(const abi::BlockContext& context,
             std::optional<abi::BlockStatus> /*status*/) override {
    const std::scoped_lock lock(mutex_);
    spares_.push_back(static_cast<Block*>(static_cast<cpu::BlockObserver*>(context.observer)));
    return true;
  }

 private:
  std::mutex& totals_mutex_;
  KernelCounts& totals_;
  const Block model_;
  std::mutex mutex_;
  std::list<Block> blocks_;
  std::vector<Block*> spares_;
};

class Profiler final : public cpu::Observer {
 public:
  explicit Profiler(const std::string& folder)
      : Observer({.tool = abi::Tool::kProfile}), file_(folder) {}

 private:
  std::unique_ptr<cpu::GridObserver> watch(cpu::Function& function, const cpu::LaunchShape& shape,
                                           const jit::Kernel& code) override {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = kernels_.try_emplace(function.name());
    if (is_new) {
      entry->second.readable_name = function.readable_name();
      in_order_.push_back(&entry->second);
    }
    return std::make_unique<Grid>(mutex_, entry->second, Block(function, shape, code));
  }

  void process_ends() override {
    const std::scoped_lock lock(mutex_);
    for (const KernelCounts* kernel : in_order_) {
      if (kernel->launches > 0) file_.add([&](OStream& json) { write_kernel(json, *kernel); });
    }
  }

  findings::ResultsFile file_;
  std::mutex mutex_;
  std::map<std::string, KernelCounts> kernels_;
  std::vector<const KernelCounts*> in_order_;  ///< of their first launches
};

}  // namespace

cpu::Observer& make_profiler(const std::string& folder) {
  // Never destroyed: the program's own static destructors may still use the device.
  return *new Profiler(folder);
}

}  // namespace anywarp::profile
