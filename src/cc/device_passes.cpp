#include "cc/device_passes.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>

#include "cc/commands.h"
#include "cc/device_symbols.h"
#include "cc/interface.h"
#include "cc/ptx_header.h"
#include "cc/refusals.h"
#include "support/internal_error.h"

namespace anywarp::cc {

DevicePasses::DevicePasses(const SourceUnit& unit)
    : unit_(unit), reading_mark_(unit.steps.temporary("reads-architecture")) {
  const std::vector<Image>& images = unit.options.images;
  jobs_.reserve(images.size());
  for (const Image& image : images) {
    if (!image.is_optional || unit.options.builds_optional_images)
      jobs_.push_back({.image = &image});
  }
  const auto for_cpu = std::ranges::find(jobs_, &image_for_cpu(images), &Job::image);
  support::ensure(for_cpu != jobs_.end(), "the CPU device's image is always built");
  first_ = &*for_cpu;
  start(*first_, {"-mllvm", "-anywarp-mark-architecture-reading=" + reading_mark_});
}

void DevicePasses::start(Job& job, const Words& flags) {
  const Architecture& architecture = job.image->architecture;
  job.ptx_file = unit_.steps.temporary(architecture.name() + ".ptx");
  job.interface_file = unit_.steps.temporary("interface");
  job.side_table_file = unit_.steps.temporary("side-table");
  Words goal = {"-mllvm", "-anywarp-interface=" + job.interface_file};
  append(goal, ptx_goal(job.ptx_file, job.side_table_file));
  append(goal, flags);
  job.pass.emplace(unit_, device_command(unit_.options, unit_.input, architecture), goal);
}

bool DevicePasses::source_reads_architecture() const {
  return unit_.steps.dry() || std::filesystem::exists(reading_mark_);
}

bool DevicePasses::needs_own_pass(const Job& job) const {
  const Architecture& architecture = job.image->architecture;
  constexpr unsigned kFirstWithBfloat16Sums = 90;
  const ptx::Requirements first = first_result_ ? first_result_->requirements : ptx::Requirements();
  // Our own headers choose other instructions below sm_80, and for bfloat16. A suffix defines
  // macros that source can test without expanding them, which the first pass would not notice.
  return first_->image->architecture != kCpuArchitecture || architecture < kTuring ||
         architecture.reach != abi::Reach::kAllLater || source_reads_architecture() ||
         (architecture == kTuring && first.needs_sm80) ||
         (architecture.number >= kFirstWithBfloat16Sums && first.has_bfloat16_fma);
}

void DevicePasses::run_passes() {
  constexpr std::chrono::milliseconds kPollingInterval(2);
  while (true) {
    const auto is_running = [](const Job& job) { return job.pass && !job.pass->has_ended(); };
    const auto running = static_cast<unsigned>(std::ranges::count_if(jobs_, is_running));
    const auto has_failed = [](Job& job) {
      return job.pass && job.pass->has_ended() && !job.image->is_optional && !job.pass->succeeds();
    };
    if (std::ranges::any_of(jobs_, has_failed)) return;
    if (!first_result_ && first_->pass->has_ended() && first_->pass->succeeds()) {
      first_result_ = result_of(*first_);
    }
    const auto next = std::ranges::find_if(
        jobs_, [&](const Job& job) { return !job.pass && needs_own_pass(job); });
    if (next == jobs_.end() && running == 0) return;
    if (next != jobs_.end() && running < unit_.options.parallel_passes) {
      start(*next);
    } else {
      std::this_thread::sleep_for(kPollingInterval);
    }
  }
}

CompiledImage DevicePasses::result_of(const Job& job) const {
  CompiledImage result{.image = job.image,
                       .ptx = unit_.steps.read(job.ptx_file),
                       .interface = unit_.steps.read(job.interface_file),
                       .side_table = abi::read_side_table(unit_.steps.read(job.side_table_file))};
  result.requirements = ptx::requirements_of(result.ptx);
  return result;
}

bool DevicePasses::is_usable_on_turing(const CompiledImage& result) const {
  return !result.requirements.needs_sm80 && agree(result, *first_result_) &&
         (unit_.options.relocatable ||
          describe_undefined(result.side_table, unit_.input.path).empty());
}

std::vector<CompiledImage> DevicePasses::compile() {
  run_passes();
  if (!std::ranges::all_of(passes(), &Pass::succeeds) || !first_result_) return {};
  std::vector<CompiledImage> results;
  for (Job& job : jobs_) {
    if (job.pass && !job.pass->succeeds()) continue;
    support::ensure(job.pass || !needs_own_pass(job),
                    "only an image that would come out the same is a copy of the first");
    CompiledImage result = job.pass && &job != first_ ? result_of(job) : *first_result_;
    if (job.image->is_optional && !is_usable_on_turing(result)) continue;
    result.image = job.image;
    result.ptx = with_header_for(result.ptx, result.requirements, job.image->architecture);
    // A copy has the first image's mistakes, and those are reported.
    if (job.image->is_optional && job.pass &&
        !describe_refusals(unit_.options, {*job.image, result.ptx, unit_.input.path}, true)
             .empty()) {
      continue;
    }
    results.push_back(std::move(result));
  }
  return results;
}

std::vector<Pass*> DevicePasses::passes() {
  std::vector<Pass*> passes;
  for (Job& job : jobs_) {
    if (job.pass && !job.image->is_optional) passes.push_back(&*job.pass);
  }
  return passes;
}

}  // namespace anywarp::cc
