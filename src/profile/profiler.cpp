#include "profile/profiler.h"

#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "findings/results_file.h"
#include "profile/block_counter.h"
#include "support/internal_error.h"
#include "support/pool.h"

namespace anywarp::profile {
namespace {

using findings::Json;

struct KernelCounts {
  std::string readable_name;
  std::uint64_t launches = 0;
  std::map<std::pair<std::string, unsigned>, Tally> lines;
};

Json json_of(const Sample& sample) {
  Json json = {{"kind", sample.kind},
               {"lanes", sample.lanes},
               {"cost", sample.cost},
               {"warp", sample.warp},
               {"block", sample.block}};
  if (sample.size != 0) json.update({{"size", sample.size}, {"offsets", sample.addresses}});
  return json;
}

Json json_of(const KernelCounts& kernel) {
  Json lines = Json::array();
  for (const auto& [place, tally] : kernel.lines) {
    Json counts = Json::object();
    for (std::size_t index = 0; index < kCounters; ++index) {
      counts[kCounterNames[index]] = tally.counts[index];
    }
    Json samples = Json::array();
    for (const Sample& sample : tally.samples) samples.push_back(json_of(sample));
    lines.push_back(
        {{"file", place.first}, {"line", place.second}, {"counts", counts}, {"samples", samples}});
  }
  return {{"name", kernel.readable_name}, {"launches", kernel.launches}, {"lines", lines}};
}

/// Of one function of a library.
struct CallCounts {
  std::uint64_t calls = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  std::chrono::nanoseconds time{};
};

class LaunchCounter final : public cpu::GridObserver {
 public:
  LaunchCounter(std::mutex& totals_mutex, KernelCounts& totals, BlockCounter model)
      : totals_mutex_(totals_mutex), totals_(totals), model_(std::move(model)) {}
  LaunchCounter(const LaunchCounter&) = delete;
  LaunchCounter& operator=(const LaunchCounter&) = delete;

  ~LaunchCounter() override {
    const std::scoped_lock lock(totals_mutex_);
    totals_.launches += blocks_.all().empty() ? 0 : 1;
    for (const BlockCounter& block : blocks_.all()) {
      block.for_each_tally([&](const abi::Site& site, const Tally& tally) {
        totals_.lines[{site.file, site.line}].add(tally);
      });
    }
  }

  cpu::BlockObserver& enter(const abi::BlockContext& context, const cpu::Task& /*task*/) override {
    const std::scoped_lock lock(mutex_);
    BlockCounter& block = blocks_.take(model_);
    block.enter(context);
    return block;
  }

  bool leave(const abi::BlockContext& context,
             std::optional<abi::BlockStatus> /*status*/) override {
    const std::scoped_lock lock(mutex_);
    support::ensure(context.observer != nullptr, "a block leaves only after it has entered");
    blocks_.give_back(
        *static_cast<BlockCounter*>(static_cast<cpu::BlockObserver*>(context.observer)));
    return true;
  }

 private:
  std::mutex& totals_mutex_;
  KernelCounts& totals_;
  const BlockCounter model_;
  std::mutex mutex_;
  support::Pool<BlockCounter> blocks_;
};

class Profiler final : public cpu::Observer {
 public:
  explicit Profiler(const std::string& folder)
      : Observer({.tool = abi::Tool::kProfile}), file_(folder) {}

 private:
  std::unique_ptr<cpu::GridObserver> watch(cpu::Function& function, const cpu::LaunchShape& shape,
                                           const jit::KernelCode& code) override {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = kernels_.try_emplace(function.name());
    if (is_new) {
      entry->second.readable_name = function.readable_name();
      in_order_.push_back(&entry->second);
    }
    return std::make_unique<LaunchCounter>(mutex_, entry->second,
                                           BlockCounter(function, shape, code));
  }

  void native_use(const cpu::Task& /*task*/, const char* function, const abi::NativeRange& range,
                  abi::NativeUse how, const char* /*argument*/) override {
    using enum abi::NativeUse;
    const std::scoped_lock lock(mutex_);
    CallCounts& counts = library_calls_[function];
    if (how != kWrite) counts.bytes_read += range.length * range.pieces;
    if (how == kWrite || how == kUpdate) counts.bytes_written += range.length * range.pieces;
  }

  void native_ran(const cpu::Task& /*task*/, const char* function, cpu::Clock::duration time,
                  bool is_done) override {
    const std::scoped_lock lock(mutex_);
    CallCounts& counts = library_calls_[function];
    counts.calls += is_done ? 1 : 0;
    counts.time += time;
  }

  void process_ends() override {
    const std::scoped_lock lock(mutex_);
    for (const KernelCounts* kernel : in_order_) {
      if (kernel->launches > 0) file_.add(json_of(*kernel));
    }
    for (const auto& [function, counts] : library_calls_) {
      file_.add({{"function", function},
                 {"counts",
                  {{"calls", counts.calls},
                   {"bytes_read", counts.bytes_read},
                   {"bytes_written", counts.bytes_written},
                   {"nanoseconds", counts.time.count()}}}});
    }
  }

  findings::ResultsFile file_;
  std::mutex mutex_;
  std::map<std::string, KernelCounts> kernels_;
  std::map<std::string_view, CallCounts> library_calls_;
  std::vector<const KernelCounts*> in_order_;  ///< of their first launches
};

}  // namespace

cpu::Observer& make_profiler(const std::string& folder) {
  // Never destroyed: the program's own static destructors may still use the device.
  return *new Profiler(folder);
}

}  // namespace anywarp::profile
